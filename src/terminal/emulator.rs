//! Which terminal the user is looking at, as far as it says, and what that terminal takes.

use crate::text;

const NOTIFICATION_LIMIT: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Emulator {
    pub notifications: Notifications,
    /// False where it is known to ignore OSC 52.
    pub may_copy: bool,
}

/// The escape sequence that has a terminal show a notification.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Notifications {
    Osc9,
    Osc777,
    None,
    NotKnown,
}

/// By a part of the name that each gives in `TERM`, in a variable of its own, or to tmux.
const KNOWN: [(&str, Notifications, bool); 12] = [
    ("iterm", Notifications::Osc9, true),
    ("kitty", Notifications::Osc9, true),
    ("wezterm", Notifications::Osc9, true),
    ("ghostty", Notifications::Osc9, true),
    ("foot", Notifications::Osc9, true),
    ("konsole", Notifications::Osc777, true),
    ("contour", Notifications::Osc777, true),
    ("alacritty", Notifications::None, true),
    ("wt_session", Notifications::None, true),
    ("vte", Notifications::None, false),
    ("apple_terminal", Notifications::None, false),
    ("linux", Notifications::None, false),
];

impl Emulator {
    /// A terminal that is started from another inherits its variables, so the surest come first.
    pub fn of_this_process() -> Self {
        let values = ["TERM", "TERM_PROGRAM", "LC_TERMINAL"].map(|name| std::env::var(name).ok());
        let own_variables = ["KONSOLE_VERSION", "VTE_VERSION", "WT_SESSION"].into_iter();
        let set = own_variables.filter(|name| std::env::var_os(name).is_some());
        // Any program that names itself is not the one whose variables it has inherited.
        let set = set.filter(|_| values[1].is_none());
        Self::named(values.iter().flatten().map(String::as_str).chain(set))
    }

    pub fn named<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        let known = names
            .into_iter()
            .map(str::to_lowercase)
            .find_map(|name| KNOWN.into_iter().find(|(part, ..)| name.contains(part)));
        let (_, notifications, may_copy) = known.unwrap_or(("", Notifications::NotKnown, true));
        Self { notifications, may_copy }
    }

    /// Whether it is known to show notifications itself.
    pub fn notifies(self) -> bool {
        matches!(self.notifications, Notifications::Osc9 | Notifications::Osc777)
    }

    /// The sequences that may show these words.
    pub fn notification(self, words: &str) -> Vec<String> {
        // The fixed start keeps room text from being read as one of OSC 9's numbered commands.
        let osc9 = format!("9;roomwatch: {words}");
        let commands = match self.notifications {
            Notifications::Osc9 => vec![osc9],
            Notifications::Osc777 => {
                vec![format!("777;notify;roomwatch;{}", words.replace(';', ","))]
            }
            // VS Code takes only OSC 99. Terminals that take both say who they are, even over ssh.
            Notifications::NotKnown => vec![osc9, format!("99;;roomwatch: {words}")],
            Notifications::None => Vec::new(),
        };
        commands.into_iter().map(|command| format!("\x1b]{command}\x07")).collect()
    }
}

/// Room text, made fit for any kind of notification.
pub fn notification_words(what: &str) -> String {
    let what: String = what.chars().take(NOTIFICATION_LIMIT).collect();
    text::visible(&what).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_terminal_gets_the_sequence_that_it_takes() {
        let sent = |name| Emulator::named(["xterm-256color", name]).notification("a; b").concat();
        assert_eq!(sent("iTerm.app"), "\x1b]9;roomwatch: a; b\x07");
        assert_eq!(sent("Konsole 24.12.3"), "\x1b]777;notify;roomwatch;a, b\x07");
        assert!(sent("vscode").contains("\x1b]99;;roomwatch: a; b\x07"));
        assert_eq!(sent("VTE(7600)"), "");
    }
}
