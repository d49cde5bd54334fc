//! Being told to stop, and stopping for a while.

pub use platform::{Signals, suspend};

pub enum Told {
    Stop,
    /// The process was stopped from outside, and something else may have had the terminal.
    #[cfg_attr(not(unix), expect(dead_code, reason = "there is no job control"))]
    Continue,
}

#[cfg(unix)]
mod platform {
    use std::{
        io,
        time::{Duration, Instant},
    };

    use tokio::signal::unix::{Signal, SignalKind, signal};

    use super::Told;

    /// The runtime hands a signal on some time after it has come, and later on a busy machine.
    const HANDING_ON: Duration = Duration::from_secs(1);
    const RESUME: SignalKind = SignalKind::from_raw(rustix::process::Signal::CONT.as_raw());

    pub struct Signals {
        terminate: Signal,
        hangup: Signal,
        interrupt: Signal,
        quit: Signal,
        resume: Signal,
        deaf_until: Instant,
    }

    impl Signals {
        pub fn listen() -> io::Result<Self> {
            Ok(Self {
                terminate: signal(SignalKind::terminate())?,
                hangup: signal(SignalKind::hangup())?,
                interrupt: signal(SignalKind::interrupt())?,
                quit: signal(SignalKind::quit())?,
                resume: signal(RESUME)?,
                deaf_until: Instant::now(),
            })
        }

        pub async fn next(&mut self) -> Told {
            loop {
                tokio::select! {
                    _ = self.terminate.recv() => return Told::Stop,
                    _ = self.hangup.recv() => return Told::Stop,
                    _ = self.resume.recv() => return Told::Continue,
                    _ = self.interrupt.recv() => {}
                    _ = self.quit.recv() => {}
                }
                if Instant::now() >= self.deaf_until {
                    return Told::Stop;
                }
            }
        }

        /// A Ctrl-C typed in the editor reaches this process too, and was not meant for it.
        pub fn forget_interrupts(&mut self) -> io::Result<()> {
            self.deaf_until = Instant::now() + HANDING_ON;
            self.resume = signal(RESUME)?;
            Ok(())
        }
    }

    /// Returns when the shell continues the job.
    pub fn suspend() {
        rustix::process::kill_current_process_group(rustix::process::Signal::TSTP).ok();
    }
}

#[cfg(not(unix))]
mod platform {
    pub struct Signals;

    impl Signals {
        pub fn listen() -> std::io::Result<Self> {
            Ok(Self)
        }

        pub async fn next(&mut self) -> super::Told {
            tokio::signal::ctrl_c().await.ok();
            super::Told::Stop
        }

        pub fn forget_interrupts(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }

    /// There is no job control here.
    pub fn suspend() {}
}
