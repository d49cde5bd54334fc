//! Being told to stop.

/// Ends on SIGINT or SIGTERM, which from this call on no longer kill the process.
#[cfg(unix)]
pub fn stop() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};

    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

/// Ends too when the terminal closes, for a command that has something to give up first.
#[cfg(unix)]
pub fn stop_or_hang_up() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};

    let stop = stop()?;
    let hangup = (!is_under_nohup()).then(|| signal(SignalKind::hangup())).transpose()?;
    Ok(async move {
        let Some(mut hangup) = hangup else { return stop.await };
        tokio::select! {
            () = stop => {}
            _ = hangup.recv() => {}
        }
    })
}

/// `nohup` has SIGHUP ignored, and listening for it would undo that. Only Linux says so safely.
#[cfg(unix)]
fn is_under_nohup() -> bool {
    const SIGHUP_BIT: u64 = 1;
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    let ignored = mask.and_then(|mask| u64::from_str_radix(mask.trim(), 16).ok());
    ignored.is_some_and(|ignored| ignored & SIGHUP_BIT != 0)
}

#[cfg(windows)]
pub use stop as stop_or_hang_up;

#[cfg(windows)]
pub fn stop() -> std::io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { _ = interrupt.recv().await })
}
