//! Themes: a style for each tone and wash. The built-in ones are read like a user's.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use ratatui::style::{Color, Modifier, Style};

use super::document::{Document, Entry};
use super::{FileLine, Mistake, unknown};
use crate::text::{Tone, Wash};

const BUILT_IN: [(&str, &str); 5] = [
    ("dark", include_str!("../../themes/dark.toml")),
    ("light", include_str!("../../themes/light.toml")),
    ("high-contrast", include_str!("../../themes/high-contrast.toml")),
    ("colour-blind", include_str!("../../themes/colour-blind.toml")),
    ("terminal", include_str!("../../themes/terminal.toml")),
];

pub(super) const TONES: [(&str, Tone); 21] = [
    ("plain", Tone::Plain),
    ("muted", Tone::Muted),
    ("faint", Tone::Faint),
    ("strong", Tone::Strong),
    ("emphasis", Tone::Emphasis),
    ("struck", Tone::Struck),
    ("code", Tone::Code),
    ("heading", Tone::Heading),
    ("link", Tone::Link),
    ("quote", Tone::Quote),
    ("accent", Tone::Accent),
    ("key", Tone::Key),
    ("good", Tone::Good),
    ("warn", Tone::Warn),
    ("bad", Tone::Bad),
    ("mark", Tone::Mark),
    ("added", Tone::Added),
    ("removed", Tone::Removed),
    ("moved", Tone::Moved),
    ("border", Tone::Border),
    ("border_focus", Tone::BorderFocus),
];

pub(super) const WASHES: [(&str, Wash); 10] = [
    ("selected", Wash::Selected),
    ("added", Wash::Added),
    ("removed", Wash::Removed),
    ("added_word", Wash::AddedWord),
    ("removed_word", Wash::RemovedWord),
    ("moved", Wash::Moved),
    ("match", Wash::Match),
    ("bar", Wash::Bar),
    ("alert", Wash::Alert),
    ("panel", Wash::Panel),
];

const EFFECTS: [(&str, Modifier); 6] = [
    ("bold", Modifier::BOLD),
    ("dim", Modifier::DIM),
    ("italic", Modifier::ITALIC),
    ("underline", Modifier::UNDERLINED),
    ("reverse", Modifier::REVERSED),
    ("struck", Modifier::CROSSED_OUT),
];

const COLOURS: [&str; 10] =
    ["default", "black", "red", "green", "yellow", "blue", "magenta", "cyan", "gray", "white"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Theme {
    name: String,
    backdrop: Color,
    people: Vec<Style>,
    tones: Vec<(Tone, Style)>,
    washes: Vec<(Wash, Style)>,
}

impl Default for Theme {
    fn default() -> Theme {
        Theme::built_in()[0].clone()
    }
}

impl Theme {
    pub fn built_in() -> &'static [Theme; 5] {
        static THEMES: LazyLock<[Theme; 5]> = LazyLock::new(|| {
            BUILT_IN.map(|(name, text)| {
                let document = Document::new(Path::new(name), text.to_owned());
                Theme::read(name, &document, &[]).expect("the built-in themes are tested")
            })
        });
        &THEMES
    }

    /// The theme that needs no colour of its own: it shows washes as reverse, underline and bold.
    pub fn terminal() -> &'static Theme {
        let [.., terminal] = Theme::built_in();
        terminal
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// The terminal background that the theme was made for. It is never painted.
    pub fn backdrop(&self) -> Color {
        self.backdrop
    }

    pub fn tone(&self, tone: Tone) -> Style {
        match tone {
            Tone::Person(n) if !self.people.is_empty() => {
                self.people[usize::from(n) % self.people.len()]
            }
            Tone::Person(_) => self.tone(Tone::Strong),
            _ => latest(&self.tones, tone),
        }
    }

    pub fn wash(&self, wash: Wash) -> Style {
        latest(&self.washes, wash)
    }

    /// Reads a theme over the base that it extends: by default its namesake, or else the first.
    fn read(name: &str, document: &Document, bases: &[Theme]) -> Result<Theme, Mistake> {
        let parsed = document.parse()?;
        let entries = parsed.entries()?;
        let base = match entries.iter().find(|entry| entry.name == "extends") {
            Some(entry) => Some(
                find(bases, entry.text("a name in quotes")?)
                    .map_err(|why| entry.place.mistake(why))?,
            ),
            None => find(bases, name).ok().or(bases.first()),
        };
        let blank = || Theme {
            name: String::new(),
            backdrop: Color::Reset,
            people: vec![],
            tones: vec![],
            washes: vec![],
        };
        let mut theme = Theme { name: plain_name(name), ..base.cloned().unwrap_or_else(blank) };
        entries.iter().try_for_each(|entry| theme.set(entry))?;
        Ok(theme)
    }

    fn set(&mut self, entry: &Entry) -> Result<(), Mistake> {
        fn value<T>(
            entry: &Entry,
            parse: impl Fn(&str) -> Result<T, String>,
        ) -> Result<T, Mistake> {
            parse(entry.text("a colour in quotes, such as \"#8fb0ff\"")?)
                .map_err(|why| entry.place.mistake(why))
        }
        match entry.name.as_str() {
            "extends" => {}
            "backdrop" => self.backdrop = value(entry, colour)?,
            "people" => self.people = entry.list(|text| style(text, false))?,
            "text" => {
                for entry in &entry.table()? {
                    self.tones.push((
                        entry.choose("text style", TONES)?,
                        value(entry, |text| style(text, false))?,
                    ));
                }
            }
            "background" => {
                for entry in &entry.table()? {
                    self.washes.push((
                        entry.choose("background", WASHES)?,
                        value(entry, |text| style(text, true))?,
                    ));
                }
            }
            _ => {
                return Err(entry.unknown(
                    "theme setting",
                    ["extends", "backdrop", "people", "text", "background"],
                ));
            }
        }
        Ok(())
    }
}

fn latest<T: PartialEq>(styles: &[(T, Style)], wanted: T) -> Style {
    styles
        .iter()
        .rfind(|(meaning, _)| *meaning == wanted)
        .map(|(_, style)| *style)
        .unwrap_or_default()
}

/// The built-in themes and those in `dir`. A user's theme replaces its built-in namesake.
pub(super) fn load(dir: &Path) -> Result<Vec<Theme>, Mistake> {
    let mut themes = Theme::built_in().to_vec();
    for file in theme_files(dir)? {
        let (Some(name), Some(document)) = (file.file_stem(), Document::read(&file)?) else {
            continue;
        };
        let theme = Theme::read(&name.to_string_lossy(), &document, Theme::built_in())?;
        match themes.iter_mut().find(|other| other.name == theme.name) {
            Some(namesake) => *namesake = theme,
            None => themes.push(theme),
        }
    }
    Ok(themes)
}

fn theme_files(dir: &Path) -> Result<Vec<PathBuf>, Mistake> {
    let listing =
        dir.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut files: Vec<PathBuf> = match listing {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        other => other.map_err(|error| {
            FileLine { file: dir.into(), line: None }.mistake(format!("cannot be read: {error}"))
        })?,
    };
    // Editors and file managers leave dot files beside the real ones.
    let is_theme = |name: String| name.ends_with(".toml") && !name.starts_with('.');
    files.retain(|file| {
        file.file_name().is_some_and(|name| is_theme(name.to_string_lossy().to_lowercase()))
    });
    files.sort();
    Ok(files)
}

pub(super) fn find<'a>(themes: &'a [Theme], name: &str) -> Result<&'a Theme, String> {
    let spelling = |name| plain_name(name).replace("color", "colour");
    let found = themes.iter().find(|theme| spelling(&theme.name) == spelling(name));
    found.ok_or_else(|| unknown("theme", name, themes.iter().map(Theme::name)))
}

fn plain_name(name: &str) -> String {
    name.to_lowercase().replace(['_', ' '], "-")
}

/// Reads `COLOUR [on COLOUR] [EFFECT…]`. A lone colour is the text's, or a wash's background.
fn style(text: &str, is_wash: bool) -> Result<Style, String> {
    let text = text.to_lowercase();
    let mut behind = is_wash && !text.split_whitespace().any(|word| word == "on");
    let mut style = Style::new();
    for word in text.split_whitespace() {
        match EFFECTS.iter().find(|(name, _)| *name == word) {
            Some((_, effect)) => style = style.add_modifier(*effect),
            None if word == "on" => behind = true,
            None if behind => style = style.bg(colour(word)?),
            None => style = style.fg(colour(word)?),
        }
    }
    Ok(style)
}

fn colour(word: &str) -> Result<Color, String> {
    if word.eq_ignore_ascii_case("default") {
        return Ok(Color::Reset);
    }
    word.parse().map_err(|_| match word.starts_with('#') {
        true => format!("`{word}` is not a colour; write six hex digits, such as #8fb0ff"),
        false => unknown(
            "colour or effect",
            word,
            COLOURS.into_iter().chain(EFFECTS.map(|(name, _)| name)),
        ),
    })
}
