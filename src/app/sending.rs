//! A write's way through the screen: its form, what was seen, the question, and how it ended.

use super::{
    App,
    context::Context,
    form::{Form, FormSpec},
    intent::Intent,
    keys::Arrival,
    overlays::{OnYes, Question, invitations},
    panes::reviews::{NEXT_REVIEW, next_owed},
    rooms::Pin,
    scene::Scene,
    status::Notice,
};
use crate::{
    client::Outcome,
    layout::{geometry::PaneId, list::Spot, reader::Motion},
    protocol::*,
    room::Denied,
    store::Draft,
    text::{self, Line, Tone, sentence},
    writes::{Cleared, Ending, Outgoing, Proposal, Report},
};

impl App {
    pub(super) fn open_form(&mut self, spec: FormSpec) {
        let cx = &mut self.context;
        let is_following = self.panes.state(cx, PaneId::Conversation).list.is_following();
        let pin = cx.open().map(|open| match spec.speech && !is_following {
            true => open.reading.seen.clone(),
            false => Pin::at(&open.room),
        });
        let is_open = |draft: &Draft| self.overlays.forms().any(|form| form.draft_id == draft.id);
        let mut drafts = cx.writing().unused(&spec.draft).filter(|draft| !is_open(draft));
        let draft = drafts.next().cloned();
        let more = drafts.count();
        let mut form = Form::open(spec, draft.as_ref(), pin.unwrap_or_default());
        if more > 0 {
            let more = text::count(more, "more draft");
            let note =
                format!("Behind this one: {more}. Send or empty this one to get to the next.");
            form.spec.intro.push(Line::of(note, Tone::Muted));
        }
        if self.keys.is_mid_word() {
            form.spec.doubt = Some("This was opened in the middle of a word.");
        }
        // Keeping it makes it this window's. Someone who types on without a look has not seen it.
        let writing = cx.rooms.writing_mut(cx.rooms.current);
        if draft.is_some_and(|draft| writing.keep(draft)) || writing.is_doubted(&form.draft_id) {
            form.spec.doubt = Some("Some of this was written earlier.");
        }
        if form.spec.doubt.is_some() {
            writing.doubt(&form.draft_id);
        }
        self.overlays.open(form.into());
    }

    pub(super) fn keep_typed(&mut self, draft: Draft, is_composing: bool) {
        let cx = &mut self.context;
        let may_be_pasted = self.keys.arrival == Arrival::Burst { into_form: false };
        let tells_room = is_composing && !may_be_pasted && cx.may_write(cx.rooms.current).is_ok();
        let now = cx.now();
        if cx.rooms.writing_mut(cx.rooms.current).keep(draft)
            && let Some(open) = cx.rooms.current_mut().filter(|_| tells_room)
        {
            open.writing.note_typing(&open.room, now);
        }
    }

    /// A message goes at once, unless something about it is in doubt. All else is asked about.
    pub(super) fn offer(&mut self, proposal: Proposal) {
        let room = self.context.rooms.current.filter(|_| proposal.host.is_none());
        if self.context.may_write(room).is_err() {
            return self.tell(Notice::warning_while(move |Scene { cx, .. }| {
                Some(sentence(&cx.explain(cx.may_write(room).err()?)))
            }));
        }
        let is_fenced = proposal.write.is_room_fenced() && proposal.interrupts.is_none();
        if let Some(count) = unseen(self.scene()).filter(|_| is_fenced) {
            self.show_arrivals();
            let lines = text::count(count, "line");
            return self.tell(Notice::warning(format!(
                "Not sent yet: you have not seen {lines} of the conversation. Read on, then press enter."
            )));
        }
        let Ok(mut outgoing) = clear(self.scene(), &proposal) else {
            return self.tell(Notice::warning_while(move |scene| {
                Some(sentence(&scene.cx.explain(clear(scene, &proposal).err()?)))
            }));
        };
        let proposal = &mut outgoing.proposal;
        let is_plain_message = matches!(proposal.write, Write::Discuss { .. }) && !proposal.asks;
        if is_plain_message {
            match self.overlays.form().and_then(|form| form.spec.doubt).or(self.keys.doubt()) {
                Some(why) => proposal.warn_first(&format!("{why} Read it before it goes.")),
                None => return self.send(outgoing),
            }
            for draft in &proposal.drafts {
                self.context.rooms.writing_mut(room).doubt(draft);
            }
        }
        self.overlays.open(Question::about(outgoing).into());
    }

    pub(super) fn confirm(&mut self) {
        self.settle();
        if let Some(why) = self.overlays.question().and_then(|it| it.objection(&self.context)) {
            return self.tell(Notice::warning(why));
        }
        match self.overlays.take_question().map(Question::answer) {
            Some(Ok(OnYes::Send(outgoing))) => self.send(*outgoing),
            Some(Ok(OnYes::Do(intent))) => self.carry_out(intent),
            Some(Err(why)) => self.tell(Notice::warning(format!("Nothing was sent: {why}."))),
            None => {}
        }
    }

    fn send(&mut self, outgoing: Outgoing) {
        let Context { rooms, clock, .. } = &mut self.context;
        self.status.notice = rooms.send(rooms.current, outgoing, clock).err().map(Notice::warning);
    }

    /// Puts the conversation above the open form, from the first row that its pin has not seen.
    fn show_arrivals(&mut self) {
        let open = self.context.rooms.current_mut();
        let Some((open, form)) = open.zip(self.overlays.form_mut()) else { return };
        form.over_conversation = true;
        let end = Spot { index: open.room.history.len(), row: 0 };
        let spot = form.pin.unseen(&open.room).unwrap_or(end);
        // The mark adds a row, so it is not moved into an entry that has been partly counted.
        if spot.row == 0 {
            open.reading.unread_after = Some(form.pin.through);
        }
        self.panes.scroller(&self.context, PaneId::Conversation).show_from(spot);
    }

    pub(super) fn take_outcome(&mut self, key: &IdempotencyKey, outcome: Outcome) {
        let Some((at, report)) = self.context.rooms.finish(key, outcome) else { return };
        let is_here = at == self.context.rooms.current;
        if report.ending == Ending::Done {
            self.finish(at, report);
        } else {
            if report.stale && is_here {
                self.show_arrivals();
            }
            self.tell(failure(&self.context, at, report));
        }
        if let Err(why) = self.context.rooms.send_held(at, &self.context.clock) {
            self.status.add_trouble(&why);
        }
    }

    fn finish(&mut self, at: Option<usize>, report: Report) {
        let is_here = at == self.context.rooms.current;
        self.overlays.close_forms_of(&report.drafts);
        let invitation = at.and_then(|at| self.context.rooms[at].take_invitation(&report));
        match &report.write {
            Some(Write::Review { artifact_revision_id, .. }) => {
                if let Some(artifact) = self.overlays.close_desk_on(artifact_revision_id) {
                    let now = self.context.clock.now;
                    self.context.rooms.writing_mut(at).change_progress(&artifact, |progress| {
                        progress.drop_bookmarks(now);
                        true
                    });
                    self.panes.forget_choice(&self.context, PaneId::Reviews);
                }
            }
            Some(Write::Discuss { .. }) if is_here && self.overlays.form().is_none() => {
                self.panes.scroller(&self.context, PaneId::Conversation).go(Motion::Bottom);
            }
            _ => {}
        }
        self.tell(success(at, report));
        match invitation {
            Some(_) if is_here => self.carry_out(Intent::plan(invitations::opening)),
            Some(room) => self.status.add_trouble(&format!("An invite to {room} is ready.")),
            None => {}
        }
    }
}

/// What has been on screen of the room's conversation.
fn pin(scene: Scene) -> Option<Pin> {
    let room = scene.cx.room()?;
    let mut pin = scene.overlays.form().map_or_else(|| Pin::at(room), |form| form.pin.clone());
    pin.advance(room, None);
    Some(pin)
}

/// How many entries have come in that have not been on screen, if any have.
fn unseen(scene: Scene) -> Option<usize> {
    let room = scene.cx.room()?;
    let pin = pin(scene)?;
    pin.unseen(room).map(|_| room.history.after(pin.through).count())
}

fn clear(scene: Scene, proposal: &Proposal) -> Result<Outgoing, Denied> {
    let cx = scene.cx;
    let pin = pin(scene).filter(|_| proposal.write.is_room_fenced());
    let seen = pin.map(|pin| pin.fence).unwrap_or_default();
    let (Cleared::Ready(outgoing) | Cleared::TurnFirst(outgoing)) =
        cx.writing().outbox().clear(cx.room(), proposal.clone(), &seen, cx.now())?;
    Ok(outgoing)
}

fn success(at: Option<usize>, report: Report) -> Notice {
    let was_a_review = matches!(report.write, Some(Write::Review { .. }));
    Notice::passing_while(Tone::Good, move |scene| {
        let is_outdated = at.is_some_and(|at| report.is_outdated(&scene.cx.rooms[at].room));
        let said = match is_outdated {
            true => report.headline(),
            false => report.to_string(),
        };
        let next = was_a_review.then(|| next_owed(scene)).flatten().map(|next| {
            format!(" {} opens the next review: {}.", scene.cx.key_of(&NEXT_REVIEW), next.label)
        });
        Some(format!("✓ {said}{}", next.unwrap_or_default()))
    })
}

fn failure(cx: &Context, at: Option<usize>, report: Report) -> Notice {
    let has_draft = cx.rooms.writing(at).all().iter().any(|it| report.drafts.contains(&it.id));
    let kept = if has_draft { " Your draft is kept." } else { "" };
    let (mark, tone, earlier) = match (report.ending, &report.lost) {
        (Ending::Unknown, _) => ("?", Tone::Warn, ""),
        (_, Some(_)) => ("✗", Tone::Bad, " The outcome of the earlier try is still unknown."),
        (_, None) => ("✗", Tone::Bad, ""),
    };
    Notice::lasting(tone, format!("{mark} {report}{kept}{earlier}")).of_unknown(report.lost)
}
