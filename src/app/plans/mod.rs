//! What each writing command would do: a function a command, from the scene to a plan.

pub mod actions;
pub mod artifacts;
pub mod ballots;
pub mod decisions;
pub mod desk;
pub mod publishing;
pub mod results;
pub mod reviews;
pub mod room;
pub mod speech;
pub mod starting;

use super::{
    App,
    commands::Command,
    plan::{Plan, Planned, Scene, locally},
};
use crate::{
    layout::{geometry::Pane, panes, source::ItemKey},
    room::stalls::{Finding, Fix},
};

/// The command that starts a finding's way out, and its plan, if the reader may run it.
pub fn remedy(app: &App, finding: &Finding) -> Result<(&'static str, Plan), String> {
    let name = match finding.fix().ok_or("the way out is not yours to take")? {
        Fix::Review => {
            let subject = finding.subject.clone();
            return Ok(("Open the review", locally(move |app| app.open_desk(&subject))?));
        }
        Fix::Vote => "choose",
        Fix::Claim => "claim",
        Fix::TakeOver => "take-over",
        Fix::Complete => "complete",
        Fix::Cancel => "cancel-action",
        Fix::Publish => "write-artifact",
        Fix::Say => "say",
        Fix::GiveUpTurn => "turn",
        Fix::Invite => "invite",
        _ => return Err("the way out is not yours to take".into()),
    };
    let command = Command::named(name).ok_or("there is no such command")?;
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
fn duration(label: &str, text: &str) -> Result<jiff::SignedDuration, String> {
    let span = text.trim().to_lowercase().parse::<jiff::Span>().ok();
    let duration =
        span.and_then(|span| span.to_duration(jiff::SpanRelativeTo::days_are_24_hours()).ok());
    duration
        .filter(|it| it.as_secs() > 0)
        .ok_or(format!("{label} should be a length of time, such as 30m, 2h or 1d"))
}
