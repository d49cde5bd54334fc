//! Reaching past the screen: desktop notifications and the clipboard, by whichever way is open.

use std::io;

use crossterm::{Command, clipboard::CopyToClipboard};

use super::{
    desktop::Desktop,
    emulator::Emulator,
    multiplexer::{self, Multiplexer},
};

/// What came of a copy.
pub struct Copied {
    /// For the terminal.
    pub sequence: String,
    /// Claims no more than is known to have happened.
    pub said: Result<&'static str, &'static str>,
}

/// Returns what is left to send to this program's own terminal. `is_first` is asked only once it is
/// known that the user can be reached from here, since another window may be able to.
pub async fn notify(
    words: String,
    is_first: impl FnOnce() -> bool + Send + 'static,
) -> io::Result<String> {
    let multiplexer = Multiplexer::here();
    let clients = match multiplexer {
        Some(Multiplexer::Tmux) => multiplexer::tmux_clients().await?,
        _ => Vec::new(),
    };
    let terminals: Vec<_> = match multiplexer {
        Some(Multiplexer::Tmux) => clients.iter().map(|client| client.emulator).collect(),
        _ => vec![Emulator::of_this_process()],
    };
    let desktop = Desktop::here().filter(|_| !terminals.iter().any(|it| it.notifies()));
    let has_no_way = terminals.iter().all(|it| it.notification(&words).is_empty());
    if (has_no_way && desktop.is_none()) || !tokio::task::spawn_blocking(is_first).await? {
        return Ok(String::new());
    }
    if let Some(desktop) = desktop {
        match desktop.notify(&words).await {
            Ok(()) => return Ok(String::new()),
            Err(error) if has_no_way => return Err(error),
            Err(_) => {}
        }
    }
    if multiplexer == Some(Multiplexer::Tmux) {
        let send = move || {
            clients.iter().try_for_each(|it| it.send(&it.emulator.notification(&words).concat()))
        };
        tokio::task::spawn_blocking(send).await??;
        return Ok(String::new());
    }
    let sequences = terminals.iter().flat_map(|terminal| terminal.notification(&words));
    Ok(sequences.map(|sequence| multiplexer::passed_through(multiplexer, sequence)).collect())
}

pub async fn copy(text: String) -> Copied {
    let multiplexer = Multiplexer::here();
    let in_tmux =
        multiplexer == Some(Multiplexer::Tmux) && multiplexer::copy_to_tmux(&text).await.is_ok();
    let on_desktop = match Desktop::here() {
        Some(desktop) => desktop.copy(&text).await.is_ok(),
        None => false,
    };
    let mut sequence = String::new();
    let said = match multiplexer {
        _ if on_desktop => Ok("Copied."),
        _ if in_tmux => Ok("Copied to a tmux buffer. Some terminals put that on the clipboard."),
        Some(Multiplexer::Tmux) => Err("Not copied: tmux did not take it."),
        _ if !Emulator::of_this_process().may_copy => Err(
            "Not copied: this terminal takes no text from programs. Hold Shift and select it, or install wl-copy or xclip.",
        ),
        _ => {
            CopyToClipboard::to_clipboard_from(&text).write_ansi(&mut sequence).ok();
            Ok(match multiplexer {
                Some(Multiplexer::NotKnown) => {
                    "Offered to the clipboard, but GNU screen or tmux may stop it. Hold Shift and select it if so."
                }
                Some(Multiplexer::FarTmux) => {
                    "Offered to the clipboard. tmux passes it on only with `set -g set-clipboard on`."
                }
                _ => "Offered to the clipboard. The terminal does not say whether it took it.",
            })
        }
    };
    if multiplexer == Some(Multiplexer::Screen) {
        // screen would take the sequence's own ending for the end of its wrapping.
        sequence = multiplexer::passed_through(multiplexer, sequence.replace("\x1b\\", "\x07"));
    }
    Copied { sequence, said }
}
