//! `$VISUAL` or `$EDITOR`, on a private temporary file.

use std::{fs, process::Command};

use anyhow::{Context, bail};

use crate::store;

/// Well over every limit of the protocol, so that text which is too long can still be trimmed.
const TEXT_LIMIT: usize = 4 << 20;

/// Returns the exact bytes that the editor left.
pub fn edit(text: &str) -> anyhow::Result<String> {
    let set = |name| std::env::var(name).ok().filter(|value| !value.trim().is_empty());
    let editor = set("VISUAL").or_else(|| set("EDITOR")).unwrap_or_else(|| "vi".to_owned());
    let words = shlex::split(&editor).unwrap_or_default();
    let (program, arguments) =
        words.split_first().with_context(|| format!("the editor `{editor}` is not a command"))?;

    let file = tempfile::Builder::new().prefix("roomwatch-").suffix(".md").tempfile();
    let path = file.context("cannot make a file for the editor")?.into_temp_path();
    fs::write(&path, text).context("cannot write the file for the editor")?;
    let status = Command::new(program).args(arguments).arg(&path).status();
    let status = status.with_context(|| format!("cannot run the editor `{program}`"))?;
    match store::read_text(&path, TEXT_LIMIT) {
        Ok(edited) if status.success() => Ok(edited),
        Ok(edited) if edited == text => {
            bail!("the editor ended with {status}, so the text is as it was")
        }
        Ok(_) => bail!(
            "the editor ended with {status}, so the text is as it was; your edits are in {}",
            path.keep()?.display()
        ),
        Err(error) => bail!("{error:#}; your edits are in {}", path.keep()?.display()),
    }
}
