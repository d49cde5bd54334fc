//! The commands that belong to no one pane or overlay.

use super::{Command, Scope, copying, palette, room, speech};
use crate::{
    app::{
        Effect,
        intent::{Intent, Planned, show},
        needs,
        overlays::{Choice, Picker, Topic, agents, prompt},
        panes::*,
        quitting,
        scene::Scene,
    },
    config::Theme,
    layout::{geometry::PaneId, reader::Motion},
    text::Line,
};

pub static ANYWHERE: Scope = Scope {
    title: "Anywhere",
    beneath: Some(&MOVING),
    commands: &[
        OPEN,
        speech::SAY,
        speech::TURN,
        needs::NEXT_NEED,
        reviews::NEXT_REVIEW,
        BACK,
        conversation::SHOW,
        actions::SHOW,
        reviews::SHOW,
        turns::SHOW,
        artifacts::SHOW,
        decisions::SHOW,
        stalls::SHOW,
        timeline::SHOW,
        wire::SHOW,
        inbox::SHOW,
        Command::new("next-pane", "Go to the next pane", |scene| {
            show(scene.panes.next(scene.cx, true))
        })
        .keys("tab"),
        Command::new("previous-pane", "Go to the previous pane", |scene| {
            show(scene.panes.next(scene.cx, false))
        })
        .keys("shift-tab"),
        Command::new("zoom", "Zoom the pane in or out", |_| Ok(Intent::ToggleZoom))
            .keys("z")
            .also("maximise maximize full screen"),
        prompt::SEARCH,
        Command::new("next-match", "Go to the next match", |_| Ok(Intent::Find { forward: true }))
            .keys("n"),
        Command::new("previous-match", "Go to the previous match", |_| {
            Ok(Intent::Find { forward: false })
        })
        .keys("N"),
        prompt::FILTER,
        copying::COPY,
        copying::COPY_ADDRESS,
        Command::new("exact-source", "Show Markdown as its exact source, or rendered", |_| {
            Ok(Intent::ToggleSource)
        })
        .keys("V")
        .live_hint(source_hint)
        .also("raw plain"),
        agents::SHOW,
        room::INVITE,
        room::INVITATIONS,
        room::SHOW_SETTINGS,
        conversation::FIRST_UNREAD,
        conversation::MARK_READ,
        room::SET_ROLE,
        room::SPEAKING_TURNS,
        room::CLOSE_ROOM,
        Command::new("theme", "Switch the theme", pick_theme).also("colours colors dark light"),
        palette::PALETTE,
        HELP,
        QUIT,
    ],
};

pub static MOVING: Scope = Scope {
    title: "Moving",
    beneath: Some(&ALWAYS),
    commands: &[
        Command::new("down", "Move down", |_| Ok(Intent::Move(Motion::Down))).keys("j down"),
        Command::new("up", "Move up", |_| Ok(Intent::Move(Motion::Up))).keys("k up"),
        Command::new("page-down", "Page down", |_| Ok(Intent::Move(Motion::PageDown)))
            .keys("pgdn ctrl-f"),
        Command::new("page-up", "Page up", |_| Ok(Intent::Move(Motion::PageUp)))
            .keys("pgup ctrl-b"),
        Command::new("top", "Go to the start", |_| Ok(Intent::Move(Motion::Top))).keys("g home"),
        Command::new("bottom", "Go to the end, and follow it", |_| {
            Ok(Intent::Move(Motion::Bottom))
        })
        .keys("G end")
        .also("latest newest"),
    ],
};

pub static ALWAYS: Scope = Scope {
    title: "Always",
    beneath: None,
    commands: &[
        Command::new("interrupt", "Quit at once, even while typing", |_| Ok(Intent::Quit))
            .keys("ctrl-c"),
        Command::new("redraw", "Draw the whole screen again", |_| {
            Ok(Intent::effect(Effect::Redraw))
        })
        .keys("ctrl-l")
        .also("refresh"),
        Command::new("suspend", "Suspend to the shell", |_| Ok(Intent::effect(Effect::Suspend)))
            .keys("ctrl-z"),
    ],
};

pub const OPEN: Command =
    Command::new("open", "Open the selection", open).keys("enter").live_hint(open_hint);

pub const BACK: Command =
    Command::new("back", "Go back, or clear a search or filter", |_| Ok(Intent::Back))
        .keys("esc")
        .live_hint(|scene| scene.overlays.body().map(|_| "back"));

pub const HELP: Command =
    Command::new("help", "Show help", |scene| Ok(Topic::Help(scene.scopes()).opening()))
        .keys("?")
        .hint("help")
        .also("keys shortcuts manual");

pub const QUIT: Command = Command::new(
    "quit",
    "Quit. A letter must be pressed twice, and first leaves whatever is open",
    quitting::asking_first,
)
.keys("q")
.live_hint(|scene| scene.overlays.body().is_none().then_some("quit"))
.also("exit leave q");

fn open(scene: Scene) -> Planned {
    match scene.overlays.body() {
        Some(body) => body.open(scene),
        None => scene.panes.open(scene.cx),
    }
}

fn open_hint(scene: Scene) -> Option<&'static str> {
    match scene.overlays.body() {
        Some(body) => body.open_hint(),
        None => Some(scene.panes.focused().open_hint()),
    }
}

fn source_hint(scene: Scene) -> Option<&'static str> {
    match scene.cx.settings.exact {
        true => Some("rendered"),
        false => scene.is_at(PaneId::Conversation).then_some("source"),
    }
}

fn pick_theme(scene: Scene) -> Planned {
    let choice = |theme: &Theme| {
        let using = Intent::effect(Effect::UseTheme(theme.clone().into()));
        Choice::new(theme.name(), Line::new(), using)
    };
    let choices = scene.cx.settings.config.themes.iter().map(choice).collect();
    Ok(Intent::open(Picker::new("Themes", choices)))
}
