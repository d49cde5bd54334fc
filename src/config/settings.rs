//! `config.toml`: what can be set, and what holds when it is not.

use std::path::{Path, PathBuf};

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Span, SpanRelativeTo};

use super::document::{Document, Entry};
use super::{AgentSettings, FileLine, Key, Mistake, Theme, agents, theme, unknown};
use crate::room::stalls::{Limit, Thresholds};

const SETTINGS: [&str; 11] = [
    "theme",
    "ascii",
    "mouse",
    "time_zone",
    "plain_http_hosts",
    "keep_rooms",
    "notifications",
    "stalls",
    "keys",
    "clones",
    "agents",
];

/// Keeps sums of a time and a threshold far from overflow.
const LONGEST_THRESHOLD: SignedDuration = SignedDuration::from_hours(24 * 365);

#[derive(Clone, Debug)]
pub struct Config {
    /// The name of one of `themes`, or `None` to suit the terminal's background.
    pub theme: Option<String>,
    /// The built-in themes, then the user's.
    pub themes: Vec<Theme>,
    pub ascii: bool,
    pub mouse: bool,
    /// Whether saved rooms are kept on disk.
    pub keep_rooms: bool,
    /// `None` is the system's.
    pub time_zone: Option<TimeZone>,
    pub notifications: Notifications,
    pub stalls: Thresholds,
    /// Hosts other than loopback that may be sent credentials over plain HTTP, as a URL's host is spelt.
    pub plain_http_hosts: Vec<String>,
    pub keys: Vec<Rebinding>,
    /// A repository's URL, and the folder of a clone of it.
    pub clones: Vec<(String, PathBuf)>,
    pub agents: Vec<AgentSettings>,
}

/// How the app calls for attention.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notifications {
    pub bell: bool,
    pub desktop: bool,
    pub title: bool,
    /// A program and its arguments, to run for each new need.
    pub command: Vec<String>,
}

/// The keys that replace a command's own. The command table checks the name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rebinding {
    /// As written, in lower case.
    pub command: String,
    pub keys: Vec<Key>,
    pub place: FileLine,
}

impl Config {
    /// The configured time zone, or else the system's.
    pub fn zone(&self) -> TimeZone {
        self.time_zone.clone().unwrap_or_else(TimeZone::system)
    }
}

impl Default for Config {
    fn default() -> Config {
        Config {
            theme: None,
            themes: Theme::built_in().to_vec(),
            ascii: false,
            mouse: true,
            keep_rooms: true,
            time_zone: None,
            notifications: Notifications::default(),
            stalls: Thresholds::default(),
            plain_http_hosts: Vec::new(),
            keys: Vec::new(),
            clones: Vec::new(),
            agents: Vec::new(),
        }
    }
}

impl Default for Notifications {
    fn default() -> Notifications {
        Notifications { bell: true, desktop: true, title: true, command: Vec::new() }
    }
}

impl Config {
    /// Reads `config.toml` and `themes/` in `dir`. Neither has to exist.
    pub fn load(dir: &Path) -> Result<Config, Mistake> {
        let mut config = Config { themes: theme::load(&dir.join("themes"))?, ..Config::default() };
        if let Some(document) = Document::read(&dir.join("config.toml"))? {
            document.parse()?.entries()?.iter().try_for_each(|entry| config.set(entry))?;
        }
        Ok(config)
    }

    /// The theme of that name, in any letter case.
    pub fn theme_named(&self, name: &str) -> Result<&Theme, String> {
        theme::find(&self.themes, name)
    }

    /// The chosen theme, or else the one that suits the terminal's background.
    pub fn theme_for(&self, light_background: bool) -> Theme {
        let name = self.theme.as_deref().unwrap_or(if light_background { "light" } else { "dark" });
        self.theme_named(name).cloned().unwrap_or_default()
    }

    fn set(&mut self, entry: &Entry) -> Result<(), Mistake> {
        let here = |message| entry.place.mistake(message);
        match entry.name.as_str() {
            "theme" => {
                self.theme = match entry.text("a name in quotes")? {
                    name if name.eq_ignore_ascii_case("auto") => None,
                    name => Some(self.theme_named(name).map_err(here)?.name().to_owned()),
                }
            }
            "ascii" => self.ascii = entry.flag()?,
            "mouse" => self.mouse = entry.flag()?,
            "keep_rooms" => self.keep_rooms = entry.flag()?,
            "time_zone" => {
                self.time_zone =
                    time_zone(entry.text("a name such as \"Europe/Paris\"")?).map_err(here)?
            }
            "plain_http_hosts" => self.plain_http_hosts = entry.list(host)?,
            "notifications" => {
                entry.table()?.iter().try_for_each(|entry| self.notifications.set(entry))?
            }
            "stalls" => entry
                .table()?
                .iter()
                .try_for_each(|entry| set_threshold(&mut self.stalls, entry))?,
            "keys" => self.keys = entry.table()?.iter().map(rebinding).collect::<Result<_, _>>()?,
            "clones" => self.clones = entry.table()?.iter().map(clone).collect::<Result<_, _>>()?,
            "agents" => {
                self.agents = entry.table()?.iter().map(agents::read).collect::<Result<_, _>>()?
            }
            _ => return Err(entry.unknown("setting", SETTINGS)),
        }
        Ok(())
    }
}

impl Notifications {
    fn set(&mut self, entry: &Entry) -> Result<(), Mistake> {
        let slots = [
            ("bell", Some(&mut self.bell)),
            ("desktop", Some(&mut self.desktop)),
            ("title", Some(&mut self.title)),
            ("command", None),
        ];
        match choose_within(entry, "notification", slots)? {
            Some(flag) => *flag = entry.flag()?,
            None => self.command = command(entry)?,
        }
        Ok(())
    }
}

fn set_threshold(thresholds: &mut Thresholds, entry: &Entry) -> Result<(), Mistake> {
    let known = Thresholds::known().map(|threshold| (threshold.name, threshold));
    let threshold = choose_within(entry, "stall threshold", known)?;
    let limit = match threshold.usual {
        Limit::Time(_) => Limit::Time(duration(entry)?),
        Limit::Count(_) => Limit::Count(entry.number()?),
    };
    thresholds.set(threshold, limit);
    Ok(())
}

/// Like [`Entry::choose`], and explains a setting that was added below a table's heading by accident.
fn choose_within<T>(
    entry: &Entry,
    kind: &str,
    choices: impl IntoIterator<Item = (&'static str, T)>,
) -> Result<T, Mistake> {
    if SETTINGS.contains(&entry.name.as_str()) {
        return Err(entry.expected("above the first [table] in the file"));
    }
    entry.choose(kind, choices)
}

fn duration(entry: &Entry) -> Result<SignedDuration, Mistake> {
    let what = "a time of up to a year, with its unit and in quotes, such as \"45s\", \"10m\" or \"1h 30m\"";
    let span = entry.text(what)?.to_lowercase().parse::<Span>();
    let time = span.and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()));
    time.ok()
        .filter(|time| (SignedDuration::ZERO..=LONGEST_THRESHOLD).contains(time))
        .ok_or_else(|| entry.expected(what))
}

/// No shell splits it, so one string could only be taken for the name of a program.
fn command(entry: &Entry) -> Result<Vec<String>, Mistake> {
    let words = entry.list(|word| Ok(word.to_owned()))?;
    if entry.text("").is_ok() || words.first().is_some_and(|program| program.trim().is_empty()) {
        return Err(entry.expected(
            r#"a list: the program, then each argument, as in ["tee", "-a", "needs.log"]"#,
        ));
    }
    Ok(words)
}

fn time_zone(name: &str) -> Result<Option<TimeZone>, String> {
    if name.eq_ignore_ascii_case("local") {
        return Ok(None);
    }
    jiff::fmt::temporal::DateTimeParser::new().parse_time_zone(name).map(Some).map_err(|_| {
        let known: Vec<String> = jiff::tz::db().available().map(|name| name.to_string()).collect();
        unknown("time zone", name, known.iter().map(String::as_str))
    })
}

fn host(name: &str) -> Result<String, String> {
    let host = url::Host::parse(name.trim());
    host.map(|host| host.to_string())
        .map_err(|_| format!("`{name}` is not a host name; leave out scheme, port and path"))
}

fn clone(entry: &Entry) -> Result<(String, PathBuf), Mistake> {
    if !entry.written.contains('/') {
        return Err(entry.expected("a repository's URL in quotes, set to a folder"));
    }
    Ok((entry.written.to_owned(), entry.folder()?))
}

fn rebinding(entry: &Entry) -> Result<Rebinding, Mistake> {
    Ok(Rebinding {
        command: entry.written.to_lowercase(),
        keys: entry.list(str::parse)?,
        place: entry.place.clone(),
    })
}
