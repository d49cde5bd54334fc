//! One run's processes, as a group that cannot outlive its runner.

use std::{
    fs::File,
    io::{self, PipeReader, Seek, Write},
    process::ExitStatus,
    time::Duration,
};

use tokio::process::{Child, Command};

use self::platform::Guard;

/// How long a program has to end by itself, once it has been asked to.
const GRACE: Duration = Duration::from_secs(2);

pub struct Group {
    program: Child,
    guard: Guard,
}

impl Group {
    /// `lock` is held until every process of the group has gone. Returns all that it prints, too.
    pub fn start(
        command: std::process::Command,
        prompt: &str,
        lock: File,
    ) -> io::Result<(Self, PipeReader)> {
        // A file, so that a program which never reads its prompt blocks nothing.
        let mut input = tempfile::tempfile()?;
        input.write_all(prompt.as_bytes())?;
        input.rewind()?;
        let (output, printing) = io::pipe()?;
        let mut command = Command::from(command);
        command.stdin(input).stdout(printing.try_clone()?).stderr(printing).kill_on_drop(true);
        let guard = Guard::start(lock, &mut command)?;
        Ok((Self { program: command.spawn()?, guard }, output))
    }

    /// Waits for the program to end by itself.
    pub async fn exit_status(&mut self) -> i32 {
        self.program.wait().await.map_or(1, status_number)
    }

    /// Ends the program if it is still running, and whatever it has left behind.
    pub async fn end(mut self) {
        if self.guard.ask_all_to_end() {
            tokio::time::timeout(GRACE, self.program.wait()).await.ok();
        }
        self.program.kill().await.ok();
        self.guard.kill_all().await;
    }
}

fn status_number(status: ExitStatus) -> i32 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 + signal;
    }
    status.code().unwrap_or(1)
}

#[cfg(unix)]
mod platform {
    use std::{fs::File, io, process::Stdio};

    use rustix::process::{Pid, Signal, kill_process_group};
    use tokio::process::{Child, Command};

    /// Its stdin closes when the runner ends, in whatever way, and it then ends its own group.
    const SCRIPT: &str =
        "trap '' HUP INT TERM TTIN TTOU; read line; kill -s TERM 0; sleep 2; kill -s KILL 0";

    /// A shell that leads the group and holds the lock. Until it has been waited for, no other
    /// group can be given its number, so a signal never reaches a stranger.
    pub struct Guard {
        shell: Child,
        group: Pid,
    }

    impl Guard {
        pub fn start(lock: File, program: &mut Command) -> io::Result<Self> {
            let mut command = Command::from(crate::child::command("/bin/sh"));
            command.args(["-c", SCRIPT]).process_group(0);
            let shell = command.stdin(Stdio::piped()).stdout(lock).stderr(Stdio::null()).spawn()?;
            let group = shell.id().and_then(|id| Pid::from_raw(id.try_into().ok()?));
            let group = group.ok_or_else(|| io::Error::other("its process group has no number"))?;
            program.process_group(group.as_raw_nonzero().get());
            Ok(Self { shell, group })
        }

        pub fn ask_all_to_end(&self) -> bool {
            kill_process_group(self.group, Signal::TERM).is_ok()
        }

        pub async fn kill_all(mut self) {
            kill_process_group(self.group, Signal::KILL).ok();
            self.shell.wait().await.ok();
        }
    }
}

/// There are no process groups here, so only the program itself can be ended.
#[cfg(not(unix))]
mod platform {
    use std::{fs::File, io};

    pub struct Guard {
        _lock: File,
    }

    impl Guard {
        pub fn start(lock: File, _: &mut tokio::process::Command) -> io::Result<Self> {
            Ok(Self { _lock: lock })
        }

        pub fn ask_all_to_end(&self) -> bool {
            false
        }

        pub async fn kill_all(self) {}
    }
}
