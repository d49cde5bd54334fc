//! The rows: the floor, the queue as far as the host tells it, and the grants seen.

use crate::{
    app::panes::conversation,
    layout::{
        contents::Contents,
        lines::{dotted, meter, muted, under},
        source::{Item, ItemKey},
        view::View,
    },
    protocol::*,
    room::{Grant, time_left},
    text::{self, Line, Tone},
};

pub fn contents(view: View) -> Contents {
    let Some(turn) = &view.room.turn else {
        return Contents::of(
            Vec::new(),
            view.no_work("This room has no speaking turns: anyone may speak at any time."),
        );
    };
    let journal = &view.room.journal;
    let mut items = Vec::new();
    let mut add = |lines, who: Option<&ParticipantId>, state: &str| {
        let needs_me = who.is_some_and(|id| view.room.people.is_me(id));
        let item = Item::new(ItemKey::Line(items.len()), lines);
        items.push(Item { people: view.members(who), state: state.to_owned(), needs_me, ..item });
    };
    match &turn.holder {
        Some(holder) => {
            add(floor(view, holder, journal.grants.back()), Some(&holder.participant_id), "held")
        }
        None => add(vec![muted("○ Nobody holds the floor.")], None, ""),
    }
    if let Some(own) = turn.own_queued() {
        let place = own.queue_position.map_or_else(|| "queued".to_owned(), text::ordinal);
        let lapses = muted(format!("your request has {}", time_left(own.expires_at, view.now)));
        add(
            vec![dotted([Line::of(format!("◇ you are {place}"), Tone::Accent), lapses])],
            view.room.people.me(),
            "queued",
        );
    }
    match turn.roomwatch_queue.as_deref() {
        None => add(
            vec![Line::of("This host does not say who else is in the queue.", Tone::Faint)],
            None,
            "",
        ),
        Some([]) => add(vec![Line::of("Nobody is in the queue.", Tone::Faint)], None, ""),
        Some(queue) => {
            for (queued, place) in queue.iter().zip(1..) {
                let line = muted(format!("{} ", text::ordinal(place)))
                    .join(view.person(&queued.participant_id));
                add(vec![under(2, line)], Some(&queued.participant_id), "queued");
            }
        }
    }
    if let Some(line) = conversation::rows::composing(view) {
        add(vec![line], None, "composing");
    }
    for grant in journal.grants.iter().rev().filter(|grant| grant.ended.is_some()) {
        let ending = if grant.used { "spoke" } else { "no post was seen" };
        let who = &grant.holder.participant_id;
        let line = Line::of(format!("{} ", view.clock(grant.seen.from)), Tone::Faint)
            .join(view.person(who));
        add(
            vec![line.with(format!(" had the floor and {ending}"), Tone::Muted)],
            Some(who),
            ending,
        );
    }
    Contents::of(items, "")
}

fn floor(view: View, holder: &TurnHolder, grant: Option<&Grant>) -> Vec<Line> {
    let seconds = |from| holder.expires_at.duration_since(from).as_secs().max(0) as usize;
    // The wire has no grant time, so the bar is full when the grant is first seen.
    let bar = meter(
        seconds(view.now),
        seconds(grant.map_or(view.now, |grant| grant.seen.from)),
        Tone::Accent,
    );
    let who = Line::of("▶ ", Tone::Accent)
        .join(view.person(&holder.participant_id))
        .with("  ", Tone::Plain);
    vec![
        who.join(bar)
            .with(format!(" {}", time_left(holder.expires_at, view.now)), Tone::Plain)
            .hanging(2),
        under(2, muted(format!("if renewed, at most {}", time_left(holder.max_until, view.now)))),
    ]
}
