//! `roomwatch serve`: the embedded host, on a file, until it is told to stop.

use std::{io::Write, net::SocketAddr, path::PathBuf, process::ExitCode};

use anyhow::{Context, ensure};
use url::Url;

use super::{output, serve_log::Log};
use crate::{
    client::LocalHost,
    host::{
        self, Capacity, Control, Folder, Issuer, Launcher, Occupant, Options, Protocol, Running,
        Sharing, TurnLeases,
    },
    protocol::{BadAddress, Origin},
    store::Store,
};

#[derive(clap::Args)]
pub struct Data {
    /// The host's data folder [default: `host` in roomwatch's data folder]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
}

impl Data {
    pub fn folder(&self) -> anyhow::Result<Folder> {
        Ok(match &self.data {
            Some(path) => Folder::new(path),
            None => default_folder(&Store::locate()?),
        })
    }
}

fn default_folder(store: &Store) -> Folder {
    Folder::new(&store.data.join("host"))
}

pub fn launcher(store: &Store) -> Launcher {
    Launcher::new(default_folder(store))
}

impl LocalHost for Launcher {
    fn origin(&self) -> anyhow::Result<Origin> {
        Launcher::origin(self)
    }

    fn start(&self) -> anyhow::Result<Origin> {
        Launcher::start(self)
    }

    fn prepare_for(&self, origin: &Origin, rooms: &[String]) -> anyhow::Result<()> {
        Launcher::prepare_for(self, origin, rooms)
    }
}

#[derive(clap::Args)]
pub struct Args {
    /// The port on 127.0.0.1; 0 takes the one that this data last had, or else a free one
    /// [default: the one that it started by itself on, or ROOMWATCH_PORT, or 3001]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Also listen here, such as 0.0.0.0:3002, for other machines that have a seat or an invite
    #[arg(long, value_name = "ADDRESS", requires = "public_url", value_parser = listen_address)]
    listen: Option<SocketAddr>,
    /// The URL at which those machines reach it, which invites then carry
    #[arg(long, value_name = "URL", requires = "listen")]
    public_url: Option<String>,
    /// Stop the host that is running, and start none
    #[arg(long, conflicts_with_all = ["port", "protocol", "no_message_caps", "turn_seconds", "trust_issuer", "verbose", "listen"])]
    stop: bool,
    /// How the host starts by itself: apart from the terminal, and with its log in a file
    #[arg(long, hide = true)]
    background: bool,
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

fn listen_address(text: &str) -> Result<SocketAddr, &'static str> {
    let text = text.trim().to_ascii_lowercase().replacen("localhost:", "127.0.0.1:", 1);
    text.parse().map_err(|_| "give an IP address and a port, such as 0.0.0.0:3002 or [::]:3002")
}

fn public_origin(text: &str) -> anyhow::Result<Origin> {
    let origin =
        Origin::parse(text.trim()).map_err(BadAddress::as_typed).context("--public-url")?;
    let url = Url::parse(text.trim())?;
    ensure!(
        url.path() == "/" && url.query().or(url.fragment()).is_none(),
        "--public-url takes no path or query, since a room's address has none: try {origin}"
    );
    ensure!(
        !["0.0.0.0", "[::]"].contains(&origin.host()),
        "--public-url needs the name or address by which others reach this machine"
    );
    Ok(origin)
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
        let limit = getrlimit(Nofile);
        let needed = wanted.connections as u64 + OTHER_FILES;
        let files = limit.maximum.map_or(needed, |most| most.min(needed));
        let raised = setrlimit(Nofile, Rlimit { current: Some(files), ..limit }).is_ok();
        let files = if raised { files } else { limit.current.unwrap_or(needed) };
        Capacity { connections: files.saturating_sub(OTHER_FILES).max(8) as usize, ..wanted }
    }
    #[cfg(not(unix))]
    wanted
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let folder = args.data.folder()?;
    if args.stop {
        return stop(&folder);
    }
    let background = args.background;
    #[cfg(unix)]
    if background {
        // Or else it would end with the terminal of whoever started it.
        rustix::process::setsid().context("cannot leave the terminal")?;
    }
    let issuers = args.trust_issuer.iter().map(|url| issuer(url)).collect::<anyhow::Result<_>>()?;
    let public_url = args.public_url.as_deref().map(public_origin).transpose()?;
    let sharing = args.listen.zip(public_url.clone());
    let port = args.port.map_or_else(|| default_port(&folder), Ok)?;
    let _log = Log::start(args.verbose, background.then(|| folder.log()))?;
    let signalled = super::signal::stop()?;

    // For a host in the background, whoever starts it has the control.
    let control = (!background).then(|| take_over(&folder)).transpose()?;
    let running = host::start(Options {
        data: Some(folder.path().to_owned()),
        port,
        sharing: sharing.map(|(listen, public_url)| Sharing { listen, public_url }),
        protocol: args.protocol,
        message_caps: !args.no_message_caps,
        turns: TurnLeases::with_grant(args.turn_seconds),
        capacity: capacity(),
        issuers,
        ..Options::default()
    })
    .await?;
    let _serving = folder.announce(running.port(), background)?;
    let own = Store::locate().ok().filter(|_| args.data.data.is_some() && !background);
    let is_usual = default_port(&folder).is_ok_and(|usual| usual == running.port());
    let _stand_in = own.filter(|_| is_usual).map(|it| launcher(&it).stand_in(running.port()));
    drop(control);

    // The address alone is the result, so that a script can read it from the first line.
    writeln!(std::io::stdout(), "{}", running.origin())?;
    if !background {
        greet(&running, &folder, args.protocol)?;
    }
    if let Some((listen, public_url)) = running.shared_at().zip(public_url) {
        explain_sharing(listen, &public_url)?;
    }
    tokio::select! {
        () = signalled => if !background {
            // An open app must not start another in the place of one that the user has ended.
            folder.mark_stopped().ok();
        },
        () = folder.dismissal(background) => {}
        failure = running.failure() => return Err(failure),
    }
    running.stop().await;
    Ok(ExitCode::SUCCESS)
}

fn default_port(folder: &Folder) -> anyhow::Result<u16> {
    let known = folder.record().and_then(|record| record.background_port);
    Ok(known.or(host::port_from_env()?).unwrap_or(host::USUAL_PORT))
}

/// A host that started by itself gives way to one that the user starts.
fn take_over(folder: &Folder) -> anyhow::Result<Control> {
    let control = folder.control()?;
    if matches!(control.occupant(), Occupant::Host(host) if host.background) {
        control.stop_for_now()?;
    }
    Ok(control)
}

fn stop(folder: &Folder) -> anyhow::Result<ExitCode> {
    let was_running = folder.has_data() && folder.control()?.stop()?;
    output::print(match was_running {
        true => "The local host has stopped. The next command that needs it starts it again.\n",
        false => "The local host is not running.\n",
    })?;
    Ok(ExitCode::SUCCESS)
}

fn greet(running: &Running, folder: &Folder, protocol: Protocol) -> std::io::Result<()> {
    let origin = running.origin();
    let version = protocol.version();
    let file = folder.path().join(host::DATABASE_FILE);
    writeln!(
        std::io::stderr(),
        "Serving GRP {version}, with its rooms in {}. Ctrl-C stops it.

Make a room, with an invite for each agent:
  roomwatch new NAME --about TEXT --agents A,B --host {origin}
Connect an agent that has only an MCP client:
  claude mcp add --transport http grp {origin}/mcp --header 'X-GRP-Accept-Protocol: {version}'
",
        file.display()
    )
}

fn explain_sharing(listen: SocketAddr, public_url: &Origin) -> std::io::Result<()> {
    let mut out = std::io::stderr().lock();
    writeln!(out, "Also listening on {listen}, where only a seat or an invite gets anything.")?;
    writeln!(out, "New invites carry {public_url}.")?;
    if !public_url.is_encrypted() && !public_url.is_loopback() {
        writeln!(
            out,
            "That is plain HTTP: whoever can watch the network can read rooms and take seats.
To allow it, each guest's config.toml needs plain_http_hosts = [\"{}\"].",
            public_url.host()
        )?;
    }
    writeln!(out)
}
