//! The rows: the calls and stream events of a room.

use std::{rc::Rc, sync::Arc};

use jiff::tz::TimeZone;

use crate::{
    client::Call,
    layout::{
        contents::Contents,
        lines::{fact, muted, section, under},
        source::{Filter, ItemKey, Source},
        view::View,
    },
    text::{Line, Needle, Tone},
};

struct Calls {
    calls: Vec<Arc<Call>>,
    zone: TimeZone,
}

pub fn contents(view: View, calls: &[Arc<Call>]) -> Contents {
    let ours = |call: &&Arc<Call>| call.room.as_ref().is_none_or(|room| *room == view.room.address);
    let source = Rc::new(Calls {
        calls: calls.iter().filter(ours).cloned().collect(),
        zone: view.zone.clone(),
    });
    Contents { source, ..Contents::of(Vec::new(), "No call has been made for this room.") }
}

fn status(call: &Call) -> Line {
    match (call.status, &call.trouble) {
        (Some(status), None) => Line::of(format!("✓ {status}"), Tone::Good),
        (Some(status), Some(_)) => Line::of(format!("✗ {status}"), Tone::Bad),
        (None, Some(_)) => Line::of("✗", Tone::Bad),
        (None, None) => Line::of("·", Tone::Accent),
    }
}

/// The detail has them whole.
fn without_long_ids(what: &str) -> String {
    let shorten = |part: &str| match part
        .char_indices()
        .nth_back(0)
        .filter(|_| part.len() >= 32 && !part.contains(' '))
    {
        Some((_, end @ ('/' | '?' | '&'))) => {
            format!("{}…{end}", &part[..part.floor_char_boundary(8)])
        }
        Some(_) => format!("{}…", &part[..part.floor_char_boundary(8)]),
        None => part.to_owned(),
    };
    what.split_inclusive(['/', '?', '=', '&']).map(shorten).collect()
}

fn latency(call: &Call) -> Option<String> {
    call.latency.map(|latency| format!("{:.1} ms", latency.as_secs_f64() * 1000.0))
}

impl Source for Calls {
    fn count(&self) -> usize {
        self.calls.len()
    }

    fn key(&self, index: usize) -> ItemKey {
        ItemKey::Call(self.calls[index].number)
    }

    fn find(&self, key: &ItemKey) -> Result<usize, usize> {
        let ItemKey::Call(number) = key else { return Err(0) };
        self.calls.binary_search_by_key(number, |call| call.number)
    }

    fn rows(&self, index: usize, width: usize) -> Vec<Line> {
        let call = &self.calls[index];
        let time =
            Line::of(self.zone.to_datetime(call.at).strftime("%H:%M:%S ").to_string(), Tone::Faint);
        let timing = format!("{:>10}  ", latency(call).unwrap_or_default());
        let left = time
            .join(status(call).padded(5))
            .with(timing, Tone::Muted)
            .with(without_long_ids(&call.what), Tone::Plain);
        let revision =
            call.revision.as_ref().map(|revision| format!("rev {revision}")).unwrap_or_default();
        let id = call
            .request_id
            .as_ref()
            .filter(|_| width > 100)
            .map(|id| format!("  {id}"))
            .unwrap_or_default();
        let trouble = call
            .trouble
            .iter()
            .flat_map(|why| under(11, Line::of(why, Tone::Warn)).truncated(width * 2).wrap(width));
        [Line::spread(left, Line::of(revision + &id, Tone::Faint), width)]
            .into_iter()
            .chain(trouble)
            .collect()
    }

    fn contains(&self, index: usize, needle: &Needle) -> bool {
        let Call { what, trouble, request_id, sent, received, .. } = &*self.calls[index];
        [trouble, request_id, sent, received]
            .into_iter()
            .flatten()
            .chain([what])
            .any(|text| needle.is_in(text))
    }

    fn passes(&self, index: usize, filter: &Filter) -> bool {
        let call = &self.calls[index];
        let state = format!(
            "{} {}",
            if call.trouble.is_some() { "failed" } else { "ok" },
            status(call).text()
        );
        filter.admits(Vec::<&str>::new, &state, || false, |word| self.contains(index, word))
    }
}

pub fn detail(view: View, call: &Call) -> Vec<Line> {
    let facts = [
        ("Latency", latency(call)),
        ("Revision", call.revision.clone()),
        ("Request id", call.request_id.clone()),
        ("Trouble", call.trouble.clone()),
    ];
    let mut lines =
        vec![Line::of(&call.what, Tone::Heading), Line::new(), fact("Status", status(call))];
    lines.extend(facts.into_iter().filter_map(|(label, value)| Some(fact(label, muted(value?)))));
    for (heading, body) in [("Sent", &call.sent), ("Received", &call.received)] {
        // A body that was cut short is no longer JSON, and is shown as it is.
        let pretty = |body: &String| {
            serde_json::from_str::<serde_json::Value>(body)
                .map_or(body.clone(), |json| format!("{json:#}"))
        };
        section(&mut lines, heading, body.as_ref().map(pretty).as_deref(), view.width);
    }
    lines
}
