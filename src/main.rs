use std::process::ExitCode;

fn main() -> std::io::Result<ExitCode> {
    // Each followed room holds a stream and a lock open, and some systems start with 256 files.
    #[cfg(unix)]
    {
        use rustix::process::{Resource, getrlimit, setrlimit};
        let mut limit = getrlimit(Resource::Nofile);
        limit.current =
            limit.current.map(|now| now.max(limit.maximum.unwrap_or(u64::MAX).min(10_240)));
        setrlimit(Resource::Nofile, limit).ok();
    }
    roomwatch::cli::run()
}
