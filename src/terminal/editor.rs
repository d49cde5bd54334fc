//! `$VISUAL` or `$EDITOR`, on a private temporary file.

use std::{fs, path::Path, process::Command};

use anyhow::{Context, bail};

use crate::{child, store};

/// Well over every limit of the protocol, so that text which is too long can still be trimmed.
const TEXT_LIMIT: usize = 4 << 20;
const USUAL_EDITOR: &str = if cfg!(windows) { "notepad" } else { "vi" };

/// Returns the exact bytes that the editor left.
pub fn edit(text: &str) -> anyhow::Result<String> {
    let set = |name| std::env::var(name).ok().filter(|value| !value.trim().is_empty());
    let editor = set("VISUAL").or_else(|| set("EDITOR")).unwrap_or_else(|| USUAL_EDITOR.to_owned());

    let file = tempfile::Builder::new().prefix("roomwatch-").suffix(".md").tempfile();
    let path = file.context("cannot make a file for the editor")?.into_temp_path();
    fs::write(&path, text).context("cannot write the file for the editor")?;
    let status = in_the_shell(editor.trim(), &path).status();
    let status = status.with_context(|| format!("cannot run the editor `{editor}`"))?;
    let failure = match status.code() {
        Some(126 | 127) => format!("cannot run the editor `{editor}`, so the text is as it was"),
        _ => format!("the editor ended with {status}, so the text is as it was"),
    };
    match store::read_text(&path, TEXT_LIMIT) {
        Ok(edited) if status.success() => Ok(edited),
        Ok(edited) if edited == text => bail!(failure),
        Ok(_) => bail!("{failure}; your edits are in {}", path.keep()?.display()),
        Err(_) if !path.exists() => bail!("the editor removed its file, so the text is as it was"),
        Err(error) => path.keep().map(|_| bail!("{error}; your edits are still in that file"))?,
    }
}

/// As for git, the setting is the start of a shell command, and the path is one more argument.
#[cfg(unix)]
fn in_the_shell(editor: &str, path: &Path) -> Command {
    let mut shell = child::command("/bin/sh");
    // With the trap, the shell outlives a Ctrl-C that the editor takes in its stride.
    shell.arg("-c").arg(format!("trap : INT QUIT; {editor} \"$@\"")).arg("sh").arg(path);
    shell
}

#[cfg(windows)]
fn in_the_shell(editor: &str, path: &Path) -> Command {
    use std::os::windows::process::CommandExt;
    let mut shell = child::command("cmd");
    // With /S, cmd takes off the outer quotes and leaves the rest as it is.
    shell
        .env("ROOMWATCH_FILE", path)
        .raw_arg(format!("/D /S /C \"{editor} \"%ROOMWATCH_FILE%\"\""));
    shell
}
