//! `roomwatch diff`: what changed from one version to another, as a patch or in words.

use std::{process::ExitCode, time::Duration};

use anyhow::anyhow;

use super::{context::Context, output, versions::Found};
use crate::{
    change::{Change, Compared, Source},
    diff::{self, Comparison, Format},
    room::KnownVersion,
    store::Clones,
    text,
};

/// After this the comparison is still exact, only coarser.
const BUDGET: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
pub struct Args {
    /// A room's URL, or the slug of a saved one
    room: String,
    /// An artifact's name or id
    artifact: String,
    /// The version to start from; 0 gives all of a document or a change [default: the one before --to]
    #[arg(long, value_name = "N")]
    from: Option<u64>,
    /// The version to arrive at [default: the newest]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    to: Option<u64>,
    /// Print the changes in meaning, word by word, as the review desk shows them
    #[arg(long)]
    words: bool,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let found = Found::find(&args.room, &args.artifact).await?;
    let target = found.version(args.to).await?;
    let name = &found.artifact.name;
    let to = target.version.head.ordinal.0;
    let from = args.from.unwrap_or(to.saturating_sub(1));
    let base = if from == 0 { None } else { Some(found.version(Some(from)).await?) };
    if let Some(why) = base.iter().chain([&target]).find_map(|known| known.mismatch(None)) {
        output::note(format!("{name}: {why}"));
        return Ok(ExitCode::from(1));
    }
    if is_code(&target) {
        print_change(name, &target, base.as_ref(), args.words)?;
        return Ok(ExitCode::SUCCESS);
    }

    let old = base.map_or_else(|| Ok("".into()), |base| found.text_of(&base));
    let (old, new) = match (old, found.text_of(&target)) {
        (Ok(old), Ok(new)) => (old, new),
        (Err(status), _) | (_, Err(status)) => return Ok(status),
    };
    if args.from.is_none() && from == 0 {
        output::note(format!("{name} has no version before v{to}, so this is from an empty file"));
    } else if old == new {
        output::note(format!("v{from} and v{to} of {name} are the same"));
    }
    match args.words {
        true => print_words(&Comparison::of(Format::of(name), Some(old), new, BUDGET))?,
        false => _ = output::print_exact(&diff::patch(name, &old, &new))?,
    }
    Ok(ExitCode::SUCCESS)
}

fn is_code(known: &KnownVersion) -> bool {
    let is_patch = |text| Change::of_text(text).is_code();
    known.version.external.is_some() || known.version.content.clone().is_some_and(is_patch)
}

fn print_words(comparison: &Comparison) -> anyhow::Result<()> {
    output::print(&text::visible_block(&diff::word_diff(comparison)))?;
    Ok(())
}

/// The files of a patch or a commit; against an earlier version, what changed in the change.
fn print_change(
    name: &str,
    target: &KnownVersion,
    earlier: Option<&KnownVersion>,
    in_words: bool,
) -> anyhow::Result<()> {
    let clones = Clones(Context::load()?.config.clones);
    let number = target.version.head.ordinal;
    let compared = clones.compared(target, earlier).map_err(|unread| {
        let claim = target.version.external.as_ref().map(super::versions::asserted);
        anyhow!("cannot read {name} v{number}: {unread}. It is {}", claim.unwrap_or_default())
    })?;
    if let Some(why) = &compared.trouble {
        output::note(format!("this is all of v{number}, since {why}"));
    } else if let Some(earlier) = earlier.map(|earlier| earlier.version.head.ordinal) {
        output::note(match compared.differing().is_empty() {
            true => format!("v{earlier} and v{number} of {name} make the same change"),
            false => format!("this is what changed since v{earlier}; --from 0 prints it all"),
        });
    }
    match (&compared.change.source, &target.version.content) {
        (Source::Commit(_), _) if in_words => print_files_in_words(&compared)?,
        (Source::Patch, Some(patch)) if compared.since.is_none() => {
            if let Some(why) = &compared.change.refusal {
                output::note(format!("this is one text, and no list of files, since {why}"));
            }
            output::print_exact(patch)?;
        }
        _ => _ = output::print_exact(&compared.text())?,
    }
    Ok(())
}

fn print_files_in_words(compared: &Compared) -> anyhow::Result<()> {
    for file in compared.differing() {
        let name = compared.change.name_of(file);
        let facts = file.facts.iter().map(|fact| format!(" · {fact}")).collect::<String>();
        output::print(&format!("== {}\n", text::visible(&format!("{name}{facts}"))))?;
        let old = file.old.clone().unwrap_or_default().content;
        print_words(&Comparison::of(
            Format::of(name),
            Some(old),
            file.new.content.clone(),
            BUDGET,
        ))?;
    }
    Ok(())
}
