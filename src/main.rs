use std::process::ExitCode;

fn main() -> std::io::Result<ExitCode> {
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build()?;
    let status = runtime.block_on(roomwatch::cli::run());
    // A comparison that is still being refined is not worth waiting for.
    runtime.shutdown_background();
    Ok(status)
}
