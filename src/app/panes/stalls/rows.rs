//! The rows: why nothing is happening, grouped by who is in the way.

use crate::{
    layout::{
        contents::Contents,
        lines::{muted, under},
        source::{Item, ItemKey},
        view::View,
    },
    room::stalls::{Finding, Group, Report, Way},
    text::{Line, Tone},
};

pub fn key(group: &Group, finding: &Finding) -> ItemKey {
    ItemKey::Finding(finding.rule, finding.subject.clone(), group.blocker.clone())
}

fn labelled(label: &str, line: Line) -> Line {
    under(4, muted(format!("{label:<9}")).join(line)).hanging(13)
}

/// `key` starts a way out, if this window may write.
fn ways(ways: &[&Way], key: Option<&str>) -> Vec<Line> {
    let (mine, others): (Vec<&Way>, Vec<_>) = ways.iter().partition(|way| way.is_mine());
    let mine = mine.into_iter().enumerate().map(|(place, way)| {
        let key = key.filter(|_| place == 0).map(|key| format!("  {key}")).unwrap_or_default();
        let label = if place == 0 { "you can" } else { "or" };
        labelled(label, Line::of(&way.deed, Tone::Accent).with(key, Tone::Key))
    });
    mine.chain(others.into_iter().map(|way| labelled("", muted(way.to_string())))).collect()
}

pub fn contents(view: View, report: &Report, remedy_key: Option<&str>) -> Contents {
    let mut items = Vec::new();
    for group in &report.groups {
        let mut told = Vec::<&Way>::new();
        for (finding, place) in group.findings.iter().zip(0..) {
            let since = finding.since.map_or("not known".to_owned(), |at| {
                format!("{}, {} ago", view.clock(at), view.since(at))
            });
            let headline = Line::of(format!("▲ {}", group.headline), Tone::Warn).hanging(2);
            let rule = Line::of(format!("  {}", finding.rule.name()), Tone::Faint);
            let summary = under(2, Line::of(&finding.summary, Tone::Strong));
            let mut lines = match place {
                0 if group.headline.starts_with(&finding.summary) => vec![headline.join(rule)],
                0 => vec![headline, summary.join(rule)],
                _ => vec![summary.join(rule)],
            };
            lines.extend([
                labelled("since", Line::of(since, Tone::Plain)),
                labelled("evidence", Line::of(&finding.evidence, Tone::Plain)),
            ]);
            // All findings of a group quote the same.
            for quote in finding.quotes.iter().filter(|_| place == 0) {
                lines
                    .push(labelled(quote.label(), Line::of(quote.describe(view.now), Tone::Quote)));
            }
            lines.push(labelled("way out", Line::of(&finding.remedy, Tone::Plain)));
            // One cause has many consequences, with the same ways out.
            let untold: Vec<_> = finding.ways.iter().filter(|way| !told.contains(way)).collect();
            lines.extend(ways(&untold, remedy_key));
            lines.push(Line::new());
            told.extend(untold);
            items.push(Item {
                people: view.members(&group.blocker),
                state: finding.rule.name().replace('-', " "),
                needs_me: group.blocker.as_ref().is_some_and(|id| view.room.people.is_me(id)),
                ..Item::new(key(group, finding), lines)
            });
        }
    }
    let partial = view.room.partial_view(view.now);
    let empty = partial.map_or("No rule finds this room stuck.".to_owned(), |why| {
        format!("No rule finds a stall in what could be read, but {why}.")
    });
    let unjudged = report.unjudged_by_reason().into_iter();
    unjudged.fold(Contents::of(items, empty), |contents, (rules, why)| {
        contents.noting(true, format!("Not judged, as {why}: {rules}."))
    })
}
