//! Arguments and the headless commands.

mod acting;
mod agents;
mod approved;
mod asking;
mod audit;
mod backup;
mod blame;
mod check;
mod context;
mod diff;
mod export;
mod gate;
mod inbox;
mod join;
mod mcp;
mod organization;
mod output;
mod progress;
mod recap;
mod record;
mod restore;
mod review;
mod rooms;
mod run;
mod say;
mod search;
mod serve;
mod serve_log;
mod show;
mod signal;
mod status;
mod team;
mod typed;
mod verify;
mod versions;
mod vote;
mod watch;
mod why;
mod writing;

use std::{path::PathBuf, process::ExitCode};

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::{client::Failure, demo::Scene, protocol::Disposition, team::Undone};

const AFTER_HELP: &str = "\
A ROOM is a URL such as https://HOST/r/SLUG, or a saved room's name or slug.

Credentials come from a seat saved by `roomwatch join`, or from GRP_TOKEN and
GRP_ROOM_PASSWORD when exactly one room is named. No flag takes a secret.

Exit status: 0 fine, 1 a finding or a refusal, 2 an error, 3 a write whose
outcome is unknown.

Start with `roomwatch demo`. In the app, ? shows every key.";

#[derive(Parser)]
#[command(name = "roomwatch", version, about, after_help = AFTER_HELP, args_conflicts_with_subcommands = true)]
struct Cli {
    /// Rooms to watch; with none, the list of saved rooms
    #[arg(value_name = "ROOM")]
    rooms: Vec<String>,
    /// Send no write at all
    #[arg(long)]
    read_only: bool,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Open the app on a built-in host with scripted agents
    Demo {
        #[arg(value_enum, default_value_t)]
        scene: Scene,
        /// Send no write at all
        #[arg(long)]
        read_only: bool,
    },
    /// Say what needs you in all saved rooms; exits 1 if anything does
    Inbox(inbox::Args),
    /// Say what has happened since you last looked
    Recap(recap::Args),
    /// Find words or a phrase in the saved rooms, with no network; exits 1 if nothing matches
    Search(search::Args),
    /// Make a private room, and print an invite for each agent
    New(team::NewArgs),
    /// Start each agent's program whenever the room needs it, and open the app
    Run(run::Args),
    /// Print an invite for each of these agents or people
    Invite(team::InviteArgs),
    /// Take a seat in a room, or in every room of a `grp org` folder, and save it
    Join(join::Args),
    /// Serve one agent's seat to its program, as MCP tools on stdio
    Mcp(mcp::Args),
    /// List the saved rooms
    Rooms(rooms::ListArgs),
    /// Give a saved room a name of your choosing
    Rename(rooms::RenameArgs),
    /// Remove a room's seat and all that is stored of it
    Forget(rooms::ForgetArgs),
    /// Print a room's conversation, work, reviews, turn and decisions
    Status(status::Args),
    /// Say why a room is stuck; exits 1 if it is
    Why(why::Args),
    /// Print what each agent is doing; with a name, its calls
    Agents(agents::Args),
    /// Print what changed between two versions of an artifact, as a patch or in words
    Diff(diff::Args),
    /// Print who wrote each line of an artifact, and in which version
    Blame(blame::Args),
    /// Print the exact bytes of an artifact's version
    Show(show::Args),
    /// Exit 0 only if these are the approved bytes of an artifact
    Approved(approved::Args),
    /// Post a message once, waiting for the turn where one is needed
    Say(say::Args),
    /// Approve the open round, only if it pins the bytes that you name
    Approve(review::Args),
    /// Request changes in the open round, only if it pins the bytes that you name
    RequestChanges(review::Args),
    /// Cast a ballot on a decision
    Vote(vote::Args),
    /// Follow a room, and append what happens to a file
    Record(record::Args),
    /// Open the app on a saved room's past, or on a recording, with no network
    Replay {
        /// A saved room, or a file that `roomwatch record` wrote
        #[arg(value_name = "ROOM|FILE")]
        file: PathBuf,
    },
    /// Print an account of a room in Markdown, or write a record for an auditor
    Export(export::Args),
    /// Check a room's signed receipts, or a folder that `export --to` wrote
    Verify(verify::Args),
    /// Check what a host declares, and whether it negotiates
    Check(check::Args),
    /// Run the local host in the foreground, share it with other machines, or stop it
    Serve(serve::Args),
    /// Copy the local host's data, even while it runs
    Backup(backup::Args),
    /// Bring the local host's rooms back from a backup: all of them, or one
    Restore(restore::Args),
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page, in roff
    Man,
}

impl Command {
    /// It changes which seats this machine has, or the host that they are on.
    fn is_the_users_own(&self) -> bool {
        use Command::*;
        matches!(self, New(_) | Run(_) | Invite(_) | Join(_) | Rename(_) | Forget(_))
            || matches!(self, Serve(_) | Backup(_) | Restore(_))
    }
}

pub fn run() -> std::io::Result<ExitCode> {
    let cli = parse().unwrap_or_else(|error| without_secrets(error).exit());
    // The allocator keeps a heap for each thread. A window's rooms would wander between two
    // threads, and over the hours each heap would grow to hold them all.
    let workers = if cli.command.is_none() { 1 } else { 2 };
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(workers).enable_all().build()?;
    let status = runtime.block_on(carry_out(cli));
    // A comparison that is still being refined is not worth waiting for.
    runtime.shutdown_background();
    Ok(status)
}

async fn carry_out(Cli { rooms, read_only, command }: Cli) -> ExitCode {
    let result = match command {
        Some(command) if command.is_the_users_own() && acting::is_agent() => Err(acting::refusal()),
        None => watch::rooms(&rooms, read_only).await,
        Some(Command::Demo { scene, read_only }) => watch::demo(scene, read_only).await,
        Some(Command::Inbox(args)) => inbox::run(args).await,
        Some(Command::Recap(args)) => recap::run(args).await,
        Some(Command::New(args)) => team::new(args).await,
        Some(Command::Run(args)) => run::run(args).await,
        Some(Command::Invite(args)) => team::invite(args).await,
        Some(Command::Rooms(args)) => rooms::list(args),
        Some(Command::Rename(args)) => rooms::rename(args),
        Some(Command::Forget(args)) => rooms::forget(args),
        Some(Command::Join(args)) => join::run(args).await,
        Some(Command::Mcp(args)) => mcp::run(args).await,
        Some(Command::Status(args)) => status::run(args).await,
        Some(Command::Why(args)) => why::run(args).await,
        Some(Command::Agents(args)) => agents::run(args).await,
        Some(Command::Diff(args)) => diff::run(args).await,
        Some(Command::Blame(args)) => blame::run(args).await,
        Some(Command::Show(args)) => show::run(args).await,
        Some(Command::Approved(args)) => approved::run(args).await,
        Some(Command::Say(args)) => say::run(args).await,
        Some(Command::Approve(args)) => review::run(args, Disposition::Approve).await,
        Some(Command::RequestChanges(args)) => {
            review::run(args, Disposition::ChangesRequested).await
        }
        Some(Command::Vote(args)) => vote::run(args).await,
        Some(Command::Record(args)) => record::run(args).await,
        Some(Command::Replay { file }) => watch::replay(&file).await,
        Some(Command::Export(args)) => export::run(args).await,
        Some(Command::Verify(args)) => verify::run(args).await,
        Some(Command::Check(args)) => check::run(args).await,
        Some(Command::Serve(args)) => serve::run(args).await,
        Some(Command::Search(args)) => search::run(args),
        Some(Command::Backup(args)) => backup::run(args),
        Some(Command::Restore(args)) => restore::run(args),
        Some(Command::Completions { shell }) => generated(|text| {
            clap_complete::generate(shell, &mut Cli::command(), "roomwatch", text);
            Ok(())
        }),
        Some(Command::Man) => generated(manual_page),
    };
    result.unwrap_or_else(|error| {
        output::note(format!("{error:#}"));
        ExitCode::from(status_of(&error))
    })
}

fn parse() -> Result<Cli, clap::Error> {
    let mut command = typed::lenient(Cli::command());
    let given = command.try_get_matches_from_mut(std::env::args_os())?;
    typed::refuse_flags_as_values(&command, &given)?;
    Cli::from_arg_matches(&given)
}

fn status_of(error: &anyhow::Error) -> u8 {
    match error.downcast_ref() {
        Some(Undone::Refused(Failure::Host(..))) => 1,
        Some(Undone::Unknown(..)) => 3,
        _ => 2,
    }
}

/// clap repeats an argument that it cannot place, and a pasted URL may hold a secret.
fn without_secrets(mut error: clap::Error) -> clap::Error {
    use clap::error::{ContextKind, ContextValue};
    for kind in [ContextKind::InvalidArg, ContextKind::InvalidValue, ContextKind::InvalidSubcommand]
    {
        if let Some(ContextValue::String(text)) = error.get(kind)
            && let Some((url, _)) = text.split_once(['?', '#'])
        {
            error.insert(kind, ContextValue::String(format!("{url}?…")));
        }
    }
    error
}

fn generated(write: impl FnOnce(&mut Vec<u8>) -> std::io::Result<()>) -> anyhow::Result<ExitCode> {
    let mut text = Vec::new();
    write(&mut text)?;
    output::print(&String::from_utf8_lossy(&text))?;
    Ok(ExitCode::SUCCESS)
}

/// One page, with each command's options in it.
fn manual_page(page: &mut Vec<u8>) -> std::io::Result<()> {
    use std::io::Write;
    let cli = Cli::command().disable_help_subcommand(true);
    let whole = clap_mangen::Man::new(cli.clone());
    whole.render_title(page)?;
    whole.render_name_section(page)?;
    whole.render_synopsis_section(page)?;
    whole.render_options_section(page)?;
    for command in cli.get_subcommands() {
        let mut part = Vec::new();
        let name = command.get_name();
        let man = clap_mangen::Man::new(command.clone().bin_name(format!("roomwatch {name}")));
        man.render_synopsis_section(&mut part)?;
        man.render_description_section(&mut part)?;
        man.render_options_section(&mut part)?;
        writeln!(page, ".SH \"{}\"", name.to_uppercase())?;
        for line in String::from_utf8_lossy(&part).lines() {
            writeln!(page, "{}", if line.starts_with(".SH") { ".PP" } else { line })?;
        }
    }
    whole.render_extra_section(page)
}
