//! Being told to stop, and stopping for a while.

pub use platform::{Signals, suspend};

pub enum Told {
    Stop,
    /// The process was stopped from outside, and something else may have had the terminal.
    Continue,
}

#[cfg(unix)]
mod platform {
    use std::io;

    use tokio::signal::unix::{Signal, SignalKind, signal};

    use super::Told;

    pub struct Signals {
        terminate: Signal,
        hangup: Signal,
        keyboard: Keyboard,
    }

    /// What keys at the terminal bring about, while it is not in raw mode.
    struct Keyboard {
        interrupt: Signal,
        quit: Signal,
        resume: Signal,
    }

    impl Keyboard {
        fn listen() -> io::Result<Self> {
            Ok(Self {
                interrupt: signal(SignalKind::interrupt())?,
                quit: signal(SignalKind::quit())?,
                resume: signal(SignalKind::from_raw(rustix::process::Signal::CONT.as_raw()))?,
            })
        }
    }

    impl Signals {
        pub fn listen() -> io::Result<Self> {
            Ok(Self {
                terminate: signal(SignalKind::terminate())?,
                hangup: signal(SignalKind::hangup())?,
                keyboard: Keyboard::listen()?,
            })
        }

        pub async fn next(&mut self) -> Told {
            tokio::select! {
                _ = self.terminate.recv() => Told::Stop,
                _ = self.hangup.recv() => Told::Stop,
                _ = self.keyboard.interrupt.recv() => Told::Stop,
                _ = self.keyboard.quit.recv() => Told::Stop,
                _ = self.keyboard.resume.recv() => Told::Continue,
            }
        }

        /// A Ctrl-C typed in the editor reaches this process too, and was not meant for it.
        pub fn forget_interrupts(&mut self) -> io::Result<()> {
            self.keyboard = Keyboard::listen()?;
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
