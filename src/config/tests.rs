use std::fs;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use jiff::SignedDuration;
use ratatui::style::Color;

use super::theme::{TONES, WASHES};
use super::*;
use crate::room::stalls::{Limit, Thresholds};
use crate::text::{Tone, Wash};

fn load(files: &[(&str, &str)]) -> Result<Config, String> {
    let dir = tempfile::tempdir().unwrap();
    fs::create_dir(dir.path().join("themes")).unwrap();
    for (name, text) in files {
        fs::write(dir.path().join(name), text).unwrap();
    }
    Config::load(dir.path())
        .map_err(|mistake| mistake.to_string().replace(dir.path().to_str().unwrap(), ""))
}

#[test]
fn no_files_give_the_defaults() {
    let config = Config::load(&tempfile::tempdir().unwrap().path().join("absent")).unwrap();
    assert_eq!((config.theme_for(false).name(), config.theme_for(true).name()), ("dark", "light"));
    assert!(config.mouse && !config.ascii);
}

#[test]
fn a_file_as_people_save_it_is_read() {
    let text = "\u{FEFF}Theme = 'Color_Blind'\r\nMOUSE = false\r\ntime-zone = 'utc'\r\nplain_http_hosts = 'Rooms.LAN'\r\n\
        [Stalls]\r\nreview = '1H 30M'\r\nsilence = '2 days'\r\nrounds = 6\r\n[keys]\r\nApprove = ['A', 'Ctrl+Y']\r\nquit = []\r\n";
    let config = load(&[("config.toml", text)]).unwrap();
    assert_eq!(config.theme.as_deref(), Some("colour-blind"));
    assert!(!config.mouse && config.time_zone.is_some());
    assert_eq!(config.plain_http_hosts, ["rooms.lan"]);
    let review = SignedDuration::from_mins(90);
    let silence = SignedDuration::from_hours(48);
    assert_eq!(
        ["review", "silence", "rounds", "lease"].map(|name| config.stalls.get(name)),
        [Some(Limit::Time(review)), Some(Limit::Time(silence)), Some(Limit::Count(6)), None]
    );
    let approve = &config.keys[0];
    assert_eq!((approve.command.as_str(), approve.place.line), ("approve", Some(10)));
    assert_eq!(approve.keys.iter().map(Key::to_string).collect::<Vec<_>>(), ["A", "ctrl-y"]);
    assert_eq!(config.keys[1].keys, []);
}

#[test]
fn the_manuals_examples_load_and_state_the_defaults() {
    let mut examples =
        include_str!("../../docs/reference/configuration.md").split("```toml").skip(1);
    let mut next = || examples.next().unwrap().split("```").next().unwrap();
    let config = load(&[("config.toml", next()), ("themes/paper.toml", next())]).unwrap();
    assert_eq!(
        (config.stalls.clone(), config.notifications.clone()),
        (Thresholds::default(), Notifications::default())
    );
    assert!(config.theme_named("paper").is_ok());
}

#[test]
fn mistakes_name_the_line_and_the_nearest_word() {
    for (text, said) in [
        ("\nmose = true", "line 2: unknown setting `mose`; did you mean `mouse`?"),
        ("theme = 'drak'", "line 1: unknown theme `drak`; did you mean `dark`?"),
        ("mouse = true\nMouse = false", "line 2: `Mouse` is set twice"),
        ("ascii = 'yes'", "line 1: `ascii` must be true or false"),
        (
            "[stalls]\nreveiw = '1m'",
            "line 2: unknown stall threshold `reveiw`; did you mean `review`?",
        ),
        ("[stalls]\nreview = 10", "line 2: `review` must be a time"),
        ("[stalls]\nreview = '-1m'", "line 2: `review` must be a time"),
        ("[stalls]\ntheme = 'dark'", "line 2: `theme` must be above the first [table]"),
        ("[keys]\n\nsay = 'crtl-a'", "line 3: unknown modifier `crtl`; did you mean `ctrl`?"),
        ("plain_http_hosts = ['http://a.lan']", "line 1: `http://a.lan` is not a host name"),
        ("time_zone = 'Mars'", "line 1: unknown time zone `Mars`"),
        ("theme = \"\\u001b\"", "line 1: unknown theme `<ESC>`; choose from dark, light"),
        ("\n\ntheme = dark", "line 3: not valid TOML"),
        (&format!("a = {}", "[".repeat(10_000)), "line 1: not valid TOML"),
        (&"#".repeat(1024 * 1024 + 1), "config.toml: is over the limit of 1 MiB"),
    ] {
        let mistake = load(&[("config.toml", text)]).unwrap_err();
        assert!(mistake.contains("config.toml") && mistake.contains(said), "{mistake}");
    }
    let mistake = load(&[("themes/mine.toml", "[text]\ngood = 'gren bold'")]).unwrap_err();
    assert!(
        mistake
            .ends_with("mine.toml, line 2: unknown colour or effect `gren`; did you mean `green`?")
    );
}

#[test]
fn a_users_theme_overrides_only_what_it_names() {
    let mine = "extends = 'light'\n[background]\nbar = '#102030'";
    let config =
        load(&[("themes/Mine.TOML", mine), ("themes/dark.toml", "text.good = 'blue'")]).unwrap();
    let mine = config.theme_named("mine").unwrap();
    let light = config.theme_for(true);
    assert_eq!(mine.wash(Wash::Bar).bg, Some(Color::Rgb(0x10, 0x20, 0x30)));
    assert_eq!(mine.tone(Tone::Good), light.tone(Tone::Good));
    assert_eq!(config.theme_for(false).tone(Tone::Good).fg, Some(Color::Blue));
    assert_eq!(config.theme_for(false).tone(Tone::Bad), Theme::default().tone(Tone::Bad));
}

#[test]
fn keys_read_back_as_written_and_match_what_terminals_send() {
    for text in [
        "j",
        "G",
        "-",
        "+",
        "ctrl--",
        "ctrl-c",
        "ctrl-shift-a",
        "alt-enter",
        "shift-tab",
        "pgdn",
        "space",
        "f1",
        "f",
    ] {
        assert_eq!(text.parse::<Key>().unwrap().to_string(), text);
    }
    for (code, text) in
        [(KeyCode::Char('G'), "G"), (KeyCode::Char('?'), "?"), (KeyCode::BackTab, "Shift-Tab")]
    {
        assert_eq!(Ok(Key::from(KeyEvent::new(code, KeyModifiers::SHIFT))), text.parse());
    }
    assert!(["", "ctrl-", "gg", "f99", "shift-1"].iter().all(|text| text.parse::<Key>().is_err()));
}

/// The WCAG contrast ratio.
fn contrast(a: Color, b: Color) -> f64 {
    let [a, b] = [a, b].map(|colour| {
        let Color::Rgb(r, g, b) = colour else { panic!("{colour} is not RGB") };
        let linear =
            |v: f64| if v <= 0.04045 { v / 12.92 } else { ((v + 0.055) / 1.055).powf(2.4) };
        let [r, g, b] = [r, g, b].map(|v| linear(f64::from(v) / 255.0));
        0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05
    });
    a.max(b) / a.min(b)
}

#[test]
fn every_built_in_pair_has_enough_contrast() {
    let mut poor = Vec::new();
    for theme in Theme::built_in().iter().filter(|theme| *theme != Theme::terminal()) {
        for tone in TONES.map(|(_, tone)| tone).into_iter().chain((0..8).map(Tone::Person)) {
            for wash in WASHES.map(|(_, wash)| wash).into_iter().chain([Wash::None]) {
                let least = match (theme.name(), tone) {
                    ("high-contrast", Tone::Border) => 4.5,
                    ("high-contrast", Tone::Faint) => 6.0,
                    ("high-contrast", _) => 7.0,
                    (_, Tone::Border) => 1.4,
                    (_, Tone::Faint) => 3.0,
                    _ => 4.5,
                };
                let style = theme.tone(tone).patch(theme.wash(wash));
                let ratio = contrast(style.fg.unwrap(), style.bg.unwrap_or(theme.backdrop()));
                if ratio < least {
                    poor.push(format!("{}: {tone:?} on {wash:?} is {ratio:.2}", theme.name()));
                }
            }
        }
    }
    assert!(poor.is_empty(), "{poor:#?}");
}

#[test]
fn an_agents_settings_are_read_and_a_mistake_in_them_is_named() {
    let example = include_str!("../../docs/agents.md").split("```toml").nth(1).unwrap();
    let config = load(&[("config.toml", example.split("```").next().unwrap())]).unwrap();
    let docs = &config.agents[0];
    assert_eq!((docs.name.as_str(), docs.program.as_deref()), ("docs", Some("claude")));
    assert!(docs.folder.is_some() && docs.instructions.is_some() && !docs.arguments.is_empty());

    for (text, why) in [
        ("[agents.docs]\nprogam = 'claude'", "did you mean `program`"),
        ("[agents.docs]\narguments = '--model opus'", "each argument apart"),
        ("[agents.docs]\nfolder = 'work'", "starting at the root"),
        ("[agents]\nprogram = 'claude'", "such as [agents.docs]"),
    ] {
        let mistake = load(&[("config.toml", text)]).unwrap_err();
        assert!(mistake.contains("line 2") && mistake.contains(why), "{mistake}");
    }
}
