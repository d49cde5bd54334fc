//! `roomwatch serve`: the embedded host, on a file, until it is told to stop.

use std::{io::Write, path::PathBuf, process::ExitCode};

use crate::{
    host::{self, Options, Protocol},
    store::Store,
};

#[derive(clap::Args)]
pub struct Args {
    /// The port on 127.0.0.1; 0 takes any that is free
    #[arg(long, value_name = "N", default_value_t = 3001)]
    port: u16,
    /// The folder for the database [default: `host` in roomwatch's data folder]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// The version of GRP to serve
    #[arg(long, value_name = "VERSION", value_enum, default_value_t)]
    protocol: Protocol,
    /// Let rooms take any number of messages, whatever their settings say
    #[arg(long)]
    no_message_caps: bool,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let data = match args.data {
        Some(data) => data,
        None => Store::locate()?.data.join("host"),
    };
    let asked_to_stop = super::signal::stop()?;
    let running = host::start(Options {
        data: Some(data.clone()),
        port: args.port,
        protocol: args.protocol,
        message_caps: !args.no_message_caps,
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

Create a room:
  curl {origin}/api/rooms -H 'X-GRP-Accept-Protocol: {version}' -d '{{\"about\": \"Plan the release\"}}'
Watch it as its creator, with the url and creator_token from the answer:
  GRP_TOKEN=CREATOR_TOKEN roomwatch URL
Seat an agent, with the grp command line:
  grp join URL",
        file.display()
    )?;

    tokio::select! {
        () = asked_to_stop => {}
        failure = running.failure() => return Err(failure),
    }
    running.stop().await;
    Ok(ExitCode::SUCCESS)
}
