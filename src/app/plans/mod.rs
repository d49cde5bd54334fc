//! What each writing command would do: a function a command, from the scene to a plan.

pub mod actions;
pub mod ballots;
pub mod decisions;
pub mod desk;
pub mod publishing;
pub mod reviews;
pub mod room;
pub mod speech;
pub mod starting;

use super::{
    App,
    commands::Name,
    form::{Form, Label},
    plan::{Plan, Planned, Scene, locally},
};
use crate::{
    layout::{geometry::Pane, panes, source::ItemKey},
    room::{
        Denied,
        stalls::{Finding, Fix},
    },
};

/// The command that starts a finding's way out, and its plan, if the reader may run it.
pub fn remedy(app: &App, finding: &Finding) -> Result<(&'static str, Plan), Denied> {
    let name = match finding.fix().ok_or("the way out is not yours to take")? {
        Fix::Review => {
            let subject = finding.subject.clone();
            return Ok(("Open the review", locally(move |app| app.open_desk(&subject))?));
        }
        Fix::Vote => Name::Choose,
        Fix::Claim => Name::Claim,
        Fix::TakeOver => Name::TakeOver,
        Fix::Complete => Name::Complete,
        Fix::Cancel => Name::CancelAction,
        Fix::Publish => Name::WriteArtifact,
        Fix::Say => Name::Say,
        Fix::GiveUpTurn => Name::Turn,
        Fix::Invite => Name::Invite,
        _ => return Err("the way out is not yours to take".into()),
    };
    let command = name.command();
    Ok((command.title, app.plan_on(command, || Some(finding.subject.clone()))?))
}

pub fn selected_remedy(scene: &Scene) -> Planned {
    let selected: Option<ItemKey> =
        scene.app.selection(Pane::Stalls).filter(|_| scene.app.pane == Pane::Stalls);
    let mut findings = scene
        .view
        .stalls
        .groups
        .iter()
        .flat_map(|group| group.findings.iter().map(move |it| (group, it)));
    let found =
        findings.find(|(group, finding)| Some(panes::stalls::key(group, finding)) == selected);
    Ok(remedy(scene.app, found.ok_or("select a stall first")?.1)?.1)
}

/// A length of time such as `90s`, `30m` or `1h 30m`.
fn duration(form: &Form, label: Label) -> Result<Option<jiff::SignedDuration>, Denied> {
    let Some(text) = form.optional(label.clone()) else { return Ok(None) };
    let span = text.trim().to_lowercase().parse::<jiff::Span>().ok();
    let time = span.and_then(|it| it.to_duration(jiff::SpanRelativeTo::days_are_24_hours()).ok());
    let why = format!("{} should be a length of time, such as 30m, 2h or 1d", label.words());
    Ok(Some(time.filter(|time| time.as_secs() > 0).ok_or(why)?))
}
