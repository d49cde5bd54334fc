//! `roomwatch serve`: the embedded host, on a file, until it is told to stop.

use std::{io::Write, path::PathBuf, process::ExitCode};

use anyhow::Context;
use url::Url;

use super::serve_log::Log;
use crate::{
    host::{self, Capacity, Issuer, Options, Protocol, TurnLeases},
    store::Store,
};

#[derive(clap::Args)]
pub struct Data {
    /// The host's data folder [default: `host` in roomwatch's data folder]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
}

impl Data {
    pub fn folder(self) -> anyhow::Result<PathBuf> {
        self.data.map_or_else(|| Ok(Store::locate()?.data.join("host")), Ok)
    }
}

#[derive(clap::Args)]
pub struct Args {
    /// The port on 127.0.0.1; 0 takes the one that this data last had, or else a free one
    #[arg(long, value_name = "N", default_value_t = 3001)]
    port: u16,
    #[command(flatten)]
    data: Data,
    /// The version of GRP to serve
    #[arg(long, value_name = "VERSION", value_enum, default_value_t)]
    protocol: Protocol,
    /// Let rooms take any number of messages, whatever their settings say
    #[arg(long)]
    no_message_caps: bool,
    /// How long a speaking turn is granted for
    #[arg(long, value_name = "N", default_value_t = TurnLeases::default().held,
          value_parser = clap::value_parser!(i64).range(10..=3600))]
    turn_seconds: i64,
    /// Accept mandates from this HTTPS issuer; can be repeated
    #[arg(long, value_name = "URL")]
    trust_issuer: Vec<String>,
    /// Log reads too, and not only writes and refusals
    #[arg(long)]
    verbose: bool,
}

fn issuer(text: &str) -> anyhow::Result<Issuer> {
    let url = Url::parse(text).ok().filter(|url| {
        url.scheme() == "https"
            && url.username().is_empty()
            && url.password().or(url.query()).or(url.fragment()).is_none()
    });
    let url =
        url.context("--trust-issuer takes an https:// URL with no user, query or fragment")?;
    Ok(Issuer::new(&url)?)
}

/// Each connection is an open file, and many systems allow 1,024 of those until asked for more.
fn capacity() -> Capacity {
    let wanted = Capacity::default();
    #[cfg(unix)]
    {
        use rustix::process::{Resource::Nofile, Rlimit, getrlimit, setrlimit};
        const OTHER_FILES: u64 = 64;
        let (limit, needed) = (getrlimit(Nofile), wanted.connections as u64 + OTHER_FILES);
        let files = limit.maximum.map_or(needed, |most| most.min(needed));
        let raised = setrlimit(Nofile, Rlimit { current: Some(files), ..limit }).is_ok();
        let files = if raised { files } else { limit.current.unwrap_or(needed) };
        Capacity { connections: files.saturating_sub(OTHER_FILES).max(8) as usize, ..wanted }
    }
    #[cfg(not(unix))]
    wanted
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let data = args.data.folder()?;
    let issuers = args.trust_issuer.iter().map(|url| issuer(url)).collect::<anyhow::Result<_>>()?;
    let _log = Log::start(args.verbose)?;
    let asked_to_stop = super::signal::stop()?;
    let running = host::start(Options {
        data: Some(data.clone()),
        port: args.port,
        protocol: args.protocol,
        message_caps: !args.no_message_caps,
        turns: TurnLeases::with_grant(args.turn_seconds),
        capacity: capacity(),
        issuers,
        ..Options::default()
    })
    .await?;

    let (origin, version) = (running.origin(), args.protocol.version());
    // The address alone is the result, so that a script can read it from the first line.
    writeln!(std::io::stdout(), "{origin}")?;
    let file = data.join(host::DATABASE_FILE);
    writeln!(
        std::io::stderr(),
        "Serving GRP {version}, with its rooms in {}. Ctrl-C stops it.

Make a room, with an invite for each agent:
  roomwatch new NAME --about TEXT --agents A,B --host {origin}
Connect an agent that has only an MCP client:
  claude mcp add --transport http grp {origin}/mcp --header 'X-GRP-Accept-Protocol: {version}'
",
        file.display()
    )?;

    tokio::select! {
        () = asked_to_stop => {}
        failure = running.failure() => return Err(failure),
    }
    running.stop().await;
    Ok(ExitCode::SUCCESS)
}
