//! The notifier and the clipboard of the desktop that roomwatch runs on, if the user is at it.

use std::{io, process::Stdio, time::Duration};

use tokio::{io::AsyncWriteExt, process::Command};

use crate::child;

const PATIENCE: Duration = Duration::from_secs(10);

const MAC_NOTIFICATION: &str =
    "on run said\ndisplay notification (item 2 of said) with title (item 1 of said)\nend run";
const WINDOWS_INPUT: &str =
    "[Console]::InputEncoding = [Text.Encoding]::UTF8; $text = [Console]::In.ReadToEnd();";
const WINDOWS_NOTIFICATION: &str = "Add-Type -AssemblyName System.Windows.Forms, System.Drawing; \
    $icon = New-Object Windows.Forms.NotifyIcon; $icon.Icon = [Drawing.SystemIcons]::Information; \
    $icon.Visible = $true; $icon.ShowBalloonTip(5000, 'roomwatch', $text, 'None'); \
    Start-Sleep 5; $icon.Dispose()";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Desktop {
    Wayland,
    X11,
    Mac,
    /// From WSL too.
    Windows,
}

impl Desktop {
    /// None over ssh, where this machine's desktop is not the user's.
    pub fn here() -> Option<Self> {
        let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
        match () {
            () if is_set("SSH_CONNECTION") => None,
            () if cfg!(windows) || is_set("WSL_DISTRO_NAME") => Some(Self::Windows),
            () if cfg!(target_os = "macos") => Some(Self::Mac),
            () if is_set("WAYLAND_DISPLAY") => Some(Self::Wayland),
            () => is_set("DISPLAY").then_some(Self::X11),
        }
    }

    /// The words are an argument or the input, and never a part of a script.
    pub async fn notify(self, words: &str) -> io::Result<()> {
        match self {
            Self::Wayland | Self::X11 => {
                // notify-send undoes backslashes, and a notification's body is markup.
                let body = words.replace('\\', "\\\\").replace('&', "&amp;").replace('<', "&lt;");
                run(&["notify-send", "--app-name=roomwatch", "--", "roomwatch", &body], "").await
            }
            Self::Mac => run(&["osascript", "-e", MAC_NOTIFICATION, "roomwatch", words], "").await,
            Self::Windows => powershell(WINDOWS_NOTIFICATION, words).await,
        }
    }

    pub async fn copy(self, text: &str) -> io::Result<()> {
        match self {
            Self::Wayland => run(&["wl-copy", "--type", "text/plain"], text).await,
            Self::X11 => run(&["xclip", "-selection", "clipboard"], text).await,
            Self::Mac => run(&["pbcopy"], text).await,
            Self::Windows => powershell("Set-Clipboard -Value $text", text).await,
        }
    }
}

async fn powershell(script: &str, text: &str) -> io::Result<()> {
    let script = format!("{WINDOWS_INPUT} {script}");
    run(&["powershell.exe", "-NoProfile", "-NonInteractive", "-Command", &script], text).await
}

/// Its output is not read: a clipboard program leaves a child behind, which would hold a pipe open.
async fn run(words: &[&str], input: &str) -> io::Result<()> {
    let mut command = Command::from(child::command(words[0]));
    command.args(&words[1..]).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    let failed = |how: String| io::Error::other(format!("{} failed: {how}", words[0]));
    let mut program = command.kill_on_drop(true).spawn().map_err(|why| failed(why.to_string()))?;
    let ended = async {
        if let Some(mut stdin) = program.stdin.take() {
            stdin.write_all(input.as_bytes()).await?;
        }
        program.wait().await
    };
    let status = tokio::time::timeout(PATIENCE, ended).await??;
    if status.success() { Ok(()) } else { Err(failed(status.to_string())) }
}
