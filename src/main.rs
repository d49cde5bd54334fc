use std::process::ExitCode;

#[tokio::main]
async fn main() -> ExitCode {
    roomwatch::cli::run().await
}
