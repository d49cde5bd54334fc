//! Being told to stop, and stopping for a while.

pub use platform::{Signals, suspend};

#[cfg(unix)]
mod platform {
    use std::io;

    use tokio::signal::unix::{Signal, SignalKind, signal};

    pub struct Signals {
        interrupt: Signal,
        terminate: Signal,
        hangup: Signal,
    }

    impl Signals {
        pub fn listen() -> io::Result<Self> {
            Ok(Self {
                interrupt: signal(SignalKind::interrupt())?,
                terminate: signal(SignalKind::terminate())?,
                hangup: signal(SignalKind::hangup())?,
            })
        }

        pub async fn told_to_stop(&mut self) {
            tokio::select! {
                _ = self.interrupt.recv() => {}
                _ = self.terminate.recv() => {}
                _ = self.hangup.recv() => {}
            }
        }

        /// A Ctrl-C typed in the editor reaches this process too, and was not meant for it.
        pub fn forget_interrupts(&mut self) -> io::Result<()> {
            self.interrupt = signal(SignalKind::interrupt())?;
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

        pub async fn told_to_stop(&mut self) {
            tokio::signal::ctrl_c().await.ok();
        }

        pub fn forget_interrupts(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }

    /// There is no job control here.
    pub fn suspend() {}
}
