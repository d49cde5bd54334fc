//! From the outbox's report of a write to the screen.

use super::{App, Effect, Notice, commands::Name, desk::Desk, form::Form};
use crate::{
    client::Outcome,
    layout::{geometry::Pane, reader::Motion},
    protocol::*,
    store::Keep,
    team::Invitation,
    text::Tone,
    writes::{Ending, Report},
};

impl App {
    pub(super) fn take_outcome(&mut self, key: &IdempotencyKey, outcome: Outcome) {
        let Some(at) = self.places().find(|at| self.writing(*at).outbox.awaits(key)) else {
            return;
        };
        let room = at.map(|at| self.rooms[at].room.clone());
        let writing = self.writing_mut(at);
        let report = writing.outbox.finish(room.as_deref(), key, outcome.into());
        let spent = writing.outbox.take_spent();
        writing.edits += 1;
        let Some(mut report) = report else { return };
        if let Some(room) = room.filter(|_| at != self.current) {
            report.what += &format!(" in {}", room.name());
        }
        self.note_recruiting(key, &mut report);
        match report.ending {
            Ending::Done => self.finish(at, report),
            Ending::Refused | Ending::Unknown => self.report_trouble(at, report),
        }
        // After the drafts have gone, so that a crash never leaves a sent draft with no mark.
        let forget = |key| Some(Effect::Keep(at?, Keep::Answered(key)));
        self.effects.extend(spent.into_iter().filter_map(forget));
        self.send_held(at);
    }

    fn finish(&mut self, at: Option<usize>, report: Report) {
        let answered = match &report.write {
            Some(Write::Review { artifact_revision_id, .. }) => Some(artifact_revision_id),
            _ => None,
        };
        let is_answered = |desk: &&Desk| {
            answered.is_some() && desk.round.as_ref().map(|it| &it.version) == answered
        };
        let artifact = self.all::<Desk>().find(is_answered).map(|desk| desk.artifact.clone());
        if let Some(artifact) = artifact {
            self.drop_bookmarks(at, &artifact);
            self.list_mut(Pane::Reviews).forget_choice();
            self.list_mut(Pane::Reviews).release();
        }
        self.overlays.retain(|overlay| {
            let sent = overlay.get::<Form>().is_some_and(|it| report.drafts.contains(&it.draft_id));
            let round = overlay.get::<Desk>().and_then(|desk| desk.round.as_ref());
            !sent && round.is_none_or(|round| Some(&round.version) != answered)
        });
        report.drafts.iter().for_each(|draft| self.drop_draft(at, draft));
        let token = report.answer.as_ref().and_then(|answer| answer.invite_token.clone());
        let (write, was_a_review) = (report.write.clone(), answered.is_some());
        self.tell_while(Tone::Good, move |app| {
            let is_outdated = at.is_some_and(|at| report.is_outdated(&app.rooms[at].room));
            let said = match is_outdated {
                true => format!("{}: {}.", report.verdict, report.what),
                false => report.to_string(),
            };
            let next = was_a_review.then(|| super::plans::desk::next_owed(app)).flatten();
            let next = next.map(|(.., label)| {
                format!(" {} opens the next review: {label}.", app.keymap.key_of(Name::NextReview))
            });
            Some(format!("✓ {said}{}", next.unwrap_or_default()))
        });
        match (write, token, at) {
            (Some(Write::Invite { label, role }), Some(token), Some(at)) => {
                self.show_invitation(at, Invitation { label, role, token })
            }
            (Some(Write::Reseat { participant }), Some(token), Some(at)) => {
                let people = &self.rooms[at].room.people;
                let role =
                    people.member(&participant).map_or(Role::Participant, |it| it.role.clone());
                self.show_invitation(
                    at,
                    Invitation { label: people.name(&participant), role, token },
                )
            }
            (Some(Write::Discuss { .. }), ..) if at == self.current && self.form().is_none() => {
                self.with_pane(Pane::Conversation, |list, source| list.go(source, Motion::Bottom))
            }
            _ => {}
        }
    }

    fn report_trouble(&mut self, at: Option<usize>, report: Report) {
        if report.stale && at == self.current {
            self.show_arrivals();
        }
        let has_draft = self.writing(at).all().iter().any(|it| report.drafts.contains(&it.id));
        let kept = if has_draft { " Your draft is kept." } else { "" };
        let (mark, tone, earlier) = match (report.ending, &report.lost) {
            (Ending::Unknown, _) => ("?", Tone::Warn, ""),
            (_, Some(_)) => ("✗", Tone::Bad, " The outcome of the earlier try is still unknown."),
            (_, None) => ("✗", Tone::Bad, ""),
        };
        let text = format!("{mark} {report}{kept}{earlier}");
        self.notice = Some(Notice::new(tone, text).of_unknown(report.lost));
    }

    /// What the room shows of a write whose answer was lost.
    pub(super) fn evidence(&self, key: &IdempotencyKey) -> Option<&'static str> {
        let room = |at: Option<usize>| at.map(|at| &*self.rooms[at].room);
        self.places().find_map(|at| self.writing(at).outbox.evidence(room(at), key))
    }
}
