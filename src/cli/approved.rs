//! `roomwatch approved`: the gate, which passes only the bytes that a round approved.

use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
    process::ExitCode,
    time::Duration,
};

use anyhow::{Context as _, anyhow};
use jiff::SignedDuration;
use serde_json::json;
use sha2::Digest;

use super::{output, typed::length_of_time, versions::Found};
use crate::{client::Follower, protocol::*, room::Focus, text};

/// The least time between two looks while it waits.
const LOOK_EVERY: Duration = Duration::from_millis(250);

#[derive(clap::Args)]
pub struct Args {
    /// A room's URL, name or slug
    room: String,
    /// An artifact's name or id
    artifact: String,
    /// The bytes to ask about [default: those of the newest version]
    #[arg(long, value_name = "PATH")]
    file: Option<PathBuf>,
    /// Wait this long for them to be approved, such as 90s or 2h
    #[arg(long, value_name = "TIME", value_parser = length_of_time)]
    wait: Option<SignedDuration>,
    /// Report in JSON
    #[arg(long)]
    json: bool,
}

/// Of a file's exact bytes, however large it is.
pub fn hash_of(path: &Path) -> anyhow::Result<Sha256> {
    let hash = || -> std::io::Result<Sha256> {
        let (mut file, mut hasher, mut buffer) =
            (File::open(path)?, sha2::Sha256::new(), [0; 1 << 16]);
        while let count @ 1.. = file.read(&mut buffer)? {
            hasher.update(&buffer[..count]);
        }
        Ok(Sha256::new(hex::encode(hasher.finalize())))
    };
    hash().with_context(|| format!("cannot read {}", path.display()))
}

/// Why the bytes are not the approved ones, if they are not.
async fn objection(
    found: &Found,
    file: Option<&Sha256>,
) -> anyhow::Result<(Option<VersionHead>, Option<String>)> {
    let Some(approved) = found.approved_version().await? else {
        return Ok((
            None,
            Some(format!("no version of {} has been approved", found.artifact.name)),
        ));
    };
    let head = approved.version.head.clone();
    let label = format!("{} v{}", found.artifact.name, head.ordinal);
    let why = match file {
        _ if let Some(why) = found.mismatch(&approved) => Some(why),
        Some(file) if *file != head.sha256 => Some(format!(
            "the file has SHA-256 {file}, but the approved version, {label}, has {}",
            head.sha256
        )),
        None if found.artifact.current_revision_id != head.id => {
            Some(format!("the newest version has not been approved; {label} has"))
        }
        _ => None,
    };
    Ok((Some(head), why))
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let file = args.file.as_deref().map(hash_of).transpose()?;
    let mut found = Found::find(&args.room, &args.artifact).await?;
    let mut standing = objection(found.refresh().await?, file.as_ref()).await?;
    if let Some(wait) = args.wait.filter(|_| standing.1.is_some()) {
        let focus = Focus { on_screen: true, ..Focus::default() };
        let follower = Follower::start(found.client.clone(), focus, None);
        let (mut rooms, mut judged, mut trouble) = (follower.room.clone(), None, None);
        let waiting = async {
            while standing.1.is_some() && rooms.changed().await.is_ok() {
                let room = rooms.borrow_and_update().clone();
                let state = Some(room.result_of(&found.artifact.id).cloned());
                trouble = room.link.trouble.as_ref().map(|why| anyhow!("{why}"));
                if room.is_loaded() && trouble.is_none() && state != judged {
                    let look = async { objection(found.refresh().await?, file.as_ref()).await };
                    match look.await {
                        Ok(now) => (standing, judged) = (now, state),
                        Err(error) => trouble = Some(error),
                    }
                    tokio::time::sleep(LOOK_EVERY * u32::from(standing.1.is_some())).await;
                }
            }
        };
        _ = tokio::time::timeout(wait.unsigned_abs(), waiting).await;
        // Not knowing is not the same as not approved.
        trouble.map_or(Ok(()), Err)?;
    }
    let (head, why) = standing;
    let passed = head.as_ref().filter(|_| why.is_none()).map(|head| {
        format!("{} v{} is approved: SHA-256 {}", found.artifact.name, head.ordinal, head.sha256)
    });
    if args.json {
        let version =
            head.map(|it| json!({ "id": it.id, "number": it.ordinal, "sha256": it.sha256 }));
        let sentence = passed.as_ref().or(why.as_ref());
        let report = json!({ "approved": why.is_none(), "version": version, "sentence": sentence });
        output::print_json(&report.to_string())?;
    } else if let Some(passed) = &passed {
        output::print(&format!("{}\n", text::visible(passed)))?;
    }
    why.iter().for_each(output::note);
    Ok(ExitCode::from(u8::from(passed.is_none())))
}
