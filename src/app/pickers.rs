//! What the pickers offer: the command palette, themes, and the versions of an artifact.

use super::{
    App, Effect,
    commands::{COMMANDS, Scope},
    desk::{Base, Desk},
    overlays::{Choice, Picker},
    plan::{Planned, locally},
};
use crate::{
    layout::panes::{artifacts, muted},
    protocol::{Ordinal, Pick},
    text::{Line, Tone},
};

/// The most versions offered, newest first.
const VERSIONS_OFFERED: usize = 2_000;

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
        let choices = commands.into_iter().map(choice).collect();
        self.open(Picker::new("Commands", choices));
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
            app.open(Picker::new(title, choices));
        })
    }

    fn version_choices(&self, as_target: bool) -> Option<Vec<Choice>> {
        let scene = self.scene().ok()?;
        let (desk, view) = (scene.desk().ok()?, self.looking_at(scene.view, 60));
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
            Choice::new(label, artifacts::version(view, document, ordinal), move |app| {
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
            })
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
