//! What the pickers offer: the command palette, themes, headings, and the versions of an artifact.

use super::{
    App, Effect,
    commands::{COMMANDS, Scope},
    desk::{Base, Desk},
    overlays::{Choice, Picker},
    plan::{Planned, locally},
};
use crate::{
    layout::{
        panes::{View, artifacts, dotted, muted},
        reader::Heading,
    },
    protocol::{Ordinal, Pick},
    text::{Line, Tone, count},
};

/// The most versions offered, newest first.
const VERSIONS_OFFERED: usize = 2_000;
/// The most versions that are read only to tell their author, time and hash.
const VERSIONS_DESCRIBED: usize = 50;

fn line_typed(typed: &str) -> Option<Choice> {
    let line = typed.trim().parse().ok()?;
    Some(Choice::new(format!("Go to line {line}"), Line::new(), move |app| go_to_line(app, line)))
}

fn go_to_line(app: &mut App, line: usize) {
    app.reader_mut().into_iter().for_each(|reader| reader.go_to_line(line));
}

impl App {
    pub(super) fn open_palette(&mut self) {
        let scopes = self.scopes();
        let mut commands: Vec<_> = COMMANDS
            .iter()
            .filter(|it| !matches!(it.scope, Scope::Typing | Scope::Confirm))
            .collect();
        commands.sort_by_key(|command| {
            scopes.iter().position(|scope| *scope == command.scope).unwrap_or(usize::MAX)
        });
        let choice = |command: &'static super::commands::Command| Choice {
            name: command.name.to_owned(),
            unavailable: self.plan(command).err().map(|denied| self.explain(denied)),
            ..Choice::new(
                command.title,
                Line::of(self.keymap.keys_of(command.id), Tone::Key),
                move |app| _ = app.run(command),
            )
        };
        let picker = Picker::new("Commands", commands.into_iter().map(choice).collect());
        let has_text = self.reader_mut().is_some();
        self.open(if has_text { picker.or_typed(line_typed) } else { picker });
    }

    pub(super) fn pick_heading(&mut self) {
        let choice = |Heading { level, words, line, changes, open_remarks }| {
            let counts = [(changes, "change", Tone::Accent), (open_remarks, "comment", Tone::Warn)];
            let counts = counts
                .into_iter()
                .filter(|it| it.0 > 0)
                .map(|(n, noun, tone)| Line::of(count(n, noun), tone));
            let detail = dotted(counts.chain([Line::of(line.to_string(), Tone::Faint)]));
            Choice::new(format!("{}{words}", "  ".repeat(level.min(6) - 1)), detail, move |app| {
                go_to_line(app, line)
            })
        };
        let Some(reader) = self.reader_mut() else { return };
        let choices = reader.outline().into_iter().map(choice).collect();
        self.open(
            Picker::new("Go to a heading, or type a line's number", choices).or_typed(line_typed),
        );
    }

    pub(super) fn pick_theme(&mut self) {
        let choice = |theme: &crate::config::Theme| {
            let theme = theme.clone();
            Choice::new(theme.name().to_owned(), Line::new(), move |app| {
                app.effects.push(Effect::UseTheme(theme.clone().into()))
            })
        };
        let choices = self.config.themes.iter().map(choice).collect();
        self.open(Picker::new("Themes", choices));
    }

    /// Offers the versions to compare the desk's with, or with `target` to read instead.
    pub(super) fn picking_version(&self, target: bool) -> Planned {
        self.scene()?.desk()?.target.as_ref().ok_or("the version is still being read")?;
        locally(move |app| {
            let choices = app.version_choices(target).unwrap_or_default();
            let title = if target { "Read which version?" } else { "Compare with which version?" };
            let artifact = app.desk_mut().map(|desk| desk.artifact.clone());
            app.open(Picker::new(title, choices).reading(move |room| {
                let known = artifact.as_ref().and_then(|id| room.artifacts.get(id));
                let unknown = known.into_iter().flat_map(|known| {
                    let numbers = known
                        .earlier_numbers()
                        .take(VERSIONS_DESCRIBED)
                        .filter(|it| !known.heads.contains_key(it));
                    numbers.map(|number| (known.artifact.id.clone(), Pick::Number(number)))
                });
                unknown.collect()
            }));
        })
    }

    fn version_choices(&self, as_target: bool) -> Option<Vec<Choice>> {
        let scene = self.scene().ok()?;
        let desk = scene.desk().ok()?;
        let (document, shown) =
            (scene.room.artifacts.get(&desk.artifact)?, desk.target.as_ref()?.version.head.ordinal);
        let newest = document.heads.keys().next_back().map_or(shown, |last| shown.max(*last));
        let mut ordinals: Vec<_> =
            (1..=newest.0).rev().take(VERSIONS_OFFERED).map(Ordinal).collect();
        if !as_target {
            ordinals.retain(|ordinal| *ordinal != shown);
            ordinals.sort_by_key(|ordinal| *ordinal > shown);
        }
        let rounds = scene.room.rounds_in_order();
        let choice = |ordinal: Ordinal| {
            let mut records = rounds.iter().filter_map(|round| round.record);
            let round = records
                .find(|(_, it)| it.artifact.id == desk.artifact && it.revision.ordinal == ordinal);
            let label = format!(
                "v{ordinal}{}",
                round.map(|(number, _)| format!(" (round {number})")).unwrap_or_default()
            );
            let artifact = desk.artifact.clone();
            let id = artifact.clone();
            let describe = move |view: View| {
                Some(artifacts::version(view, view.room.artifacts.get(&id)?, ordinal))
            };
            let choice = Choice::new(label, Line::new(), move |app| {
                let pick = Pick::Number(ordinal);
                match app.view().filter(|_| as_target) {
                    Some(view) => {
                        app.use_desk(Desk::on_version(&view.room, &artifact, pick, Base::Previous))
                    }
                    None => app
                        .desk_mut()
                        .into_iter()
                        .for_each(|desk| desk.rebase(Base::Version(pick.clone()))),
                }
            });
            choice.described(describe)
        };
        let mut choices: Vec<_> = ordinals.into_iter().map(choice).collect();
        choices.extend((!as_target).then(|| {
            Choice::new("none", muted("the full text alone"), |app| {
                app.desk_mut().into_iter().for_each(|desk| desk.rebase(Base::None))
            })
        }));
        Some(choices)
    }
}
