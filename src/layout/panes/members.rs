//! The roster: who is here, and who is still expected.

use super::{View, dotted, muted};
use crate::{
    room::Want,
    text::{Line, Tone},
};

pub fn lines(view: View) -> Vec<Line> {
    let people = &view.room.people;
    let mut lines = vec![Line::of("Members", Tone::Heading)];
    if people.members.is_empty() {
        lines.extend(
            people
                .roster
                .joined
                .iter()
                .map(|joined| Line::of(format!("● {}", joined.name), Tone::Plain)),
        );
        lines.push(muted("Roles and observers: ").join(view.awaiting(&Want::Full)));
    }
    let name = |id| {
        Line::of(
            format!("● {}", people.name(id)),
            super::tone_of(view.room, people.given_name(id).unwrap_or_default()),
        )
    };
    let widest = people
        .members
        .iter()
        .map(|member| name(&member.id).width())
        .max()
        .unwrap_or(0)
        .min(view.width / 2);
    for member in &people.members {
        let seen = member
            .last_seen_at
            .map_or("not known".to_owned(), |at| format!("{} ago", view.since(at)));
        lines.push(
            name(&member.id)
                .padded(widest + 2)
                .join(dotted([
                    Line::of(member.role.as_str(), Tone::Plain),
                    muted(
                        member
                            .joined_at
                            .map(|at| format!("joined {} ago", view.since(at)))
                            .unwrap_or_default(),
                    ),
                    muted(format!("last seen {seen}")),
                    Line::of(if people.is_me(&member.id) { "you" } else { "" }, Tone::Accent),
                ]))
                .hanging(2),
        );
    }
    let pending = people.invites.iter().filter(|invite| invite.status == "pending");
    let mut invited: Vec<_> =
        pending.map(|invite| format!("○ {} as {}", invite.label, invite.role)).collect();
    if invited.is_empty() {
        invited.extend(people.roster.waiting_for.iter().map(|name| format!("○ {name}")));
    }
    if !invited.is_empty() {
        lines.extend([Line::new(), Line::of("Invited, and not yet here", Tone::Heading)]);
        lines.extend(invited.into_iter().map(muted));
    }
    lines
}
