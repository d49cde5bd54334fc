//! Pane 7: why nothing is happening, grouped by who is in the way.

use super::{Contents, View, muted, under};
use crate::{
    layout::source::{Item, ItemKey},
    room::stalls::{Finding, Group, Report},
    text::{self, Line, Tone},
};

pub fn key(group: &Group, finding: &Finding) -> ItemKey {
    ItemKey::Finding(finding.rule, finding.subject.clone(), group.blocker.clone())
}

/// `offer` names the key that starts a finding's remedy, where the reader may start it.
pub fn contents(view: View, report: &Report, offer: impl Fn(&Finding) -> Option<Line>) -> Contents {
    let mut items = Vec::new();
    for group in &report.groups {
        for (finding, place) in group.findings.iter().zip(0..) {
            let labelled = |label: &str, line: Line| {
                under(4, muted(format!("{label:<9}")).join(line)).hanging(13)
            };
            let since = finding.since.map_or("not known".to_owned(), |at| {
                format!("{}, {} ago", view.clock(at), view.since(at))
            });
            let mut lines = Vec::from_iter(
                (place == 0)
                    .then(|| Line::of(format!("▲ {}", group.headline), Tone::Warn).hanging(2)),
            );
            lines.extend([
                under(
                    2,
                    Line::of(&finding.summary, Tone::Strong)
                        .with(format!("  {}", finding.rule.name()), Tone::Faint),
                ),
                labelled("since", Line::of(since, Tone::Plain)),
                labelled("evidence", Line::of(&finding.evidence, Tone::Plain)),
                labelled("way out", Line::of(&finding.remedy, Tone::Plain)),
            ]);
            lines.extend(finding.ways.iter().map(|way| labelled("", muted(way.to_string()))));
            lines.extend(offer(finding).map(|offer| labelled("", offer)));
            lines.push(Line::new());
            items.push(Item {
                people: view.names(&group.blocker),
                state: finding.rule.name().replace('-', " "),
                needs_me: group.blocker.as_ref().is_some_and(|id| view.room.people.is_me(id)),
                ..Item::new(key(group, finding), lines)
            });
        }
    }
    let unjudged: Vec<_> = report.unjudged.iter().map(|unjudged| unjudged.rule.name()).collect();
    Contents::of(items, "No rule finds this room stuck.").noting(
        !unjudged.is_empty(),
        format!("Not known yet, so not judged: {}.", text::list(&unjudged)),
    )
}
