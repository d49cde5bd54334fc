//! Which parts of a room are text that someone wrote.

use jiff::Timestamp;

use super::hit::{Hit, Hits, Location};
use crate::{
    protocol::*,
    room::{Room, Update},
};

impl Hits<'_> {
    /// Everything in it but its entries, which the scan finds by themselves.
    pub fn add_update(&mut self, update: &Update) {
        match update {
            Update::Opened(read) | Update::Snapshot(read) | Update::Delta { read, .. } => {
                for said in read.discussion.iter() {
                    self.add_message(None, said.at, Some(&said.who), &said.said);
                }
                for action in read.actions.iter().flat_map(|actions| actions.iter()) {
                    self.add_action(action);
                }
                self.add_decisions(&read.decision);
                if let Some(decision) = &read.decision {
                    self.add_reasons(decision, read.choices.iter(), read.abstentions.iter());
                }
            }
            Update::Repair(full) => {
                for posted in full.discussion.iter() {
                    self.add_message(None, posted.posted_at, None, &posted.body);
                }
            }
            Update::Full(full) => self.add_decisions(full.decisions.iter()),
            Update::Decisions(decisions) => self.add_decisions(decisions.iter()),
            Update::Action(read) => self.add_action(&read.action),
            Update::Rounds(history) => self.add_rounds(history),
            Update::Artifact(read) => {
                let Some(Version { head, content, .. }) = &read.revision else { return };
                if let Some(text) = content {
                    self.add_version(&read.artifact.id, &read.artifact.name, head, text);
                }
                self.add_reviews(None, &read.artifact, head, &read.reviews, &[]);
            }
            _ => {}
        }
    }

    /// The same, for a room whose updates have been folded into one state.
    pub fn add_room(&mut self, room: &Room) {
        for known in room.actions.values() {
            self.add_action(&known.action);
            if let Some(history) = &known.reviews {
                self.add_rounds(history);
            }
        }
        for known in room.decisions.values() {
            self.add_decisions([&known.decision]);
            self.add_reasons(&known.decision, known.choices.iter(), known.abstentions.iter());
        }
    }

    pub fn add_message(&mut self, seq: Option<Seq>, at: Timestamp, who: Option<&str>, text: &str) {
        self.offer(text, |_| hit(Location::Message(seq), at, who, None));
    }

    pub fn add_version(&mut self, id: &ArtifactId, name: &str, head: &VersionHead, text: &str) {
        self.offer(text, |offset| {
            let line = 1 + memchr::memchr_iter(b'\n', &text.as_bytes()[..offset]).count();
            let location = Location::Version { artifact: id.clone(), number: head.ordinal, line };
            hit(
                location,
                head.created_at,
                None,
                Some(format!("{name} v{}, line {line}", head.ordinal)),
            )
        });
    }

    fn add_action(&mut self, action: &Action) {
        let Action { id, title, description, handoff_note, .. } = action;
        let mut offer = |text: &str, at, what: &str| {
            let within = || Some(format!("{what} “{title}”"));
            self.offer(text, |_| hit(Location::Action(id.clone()), at, None, within()));
        };
        let task = format!("{title}\n{}", description.as_deref().unwrap_or_default());
        offer(&task, action.created_at, "the work");
        if let Some(note) = handoff_note {
            offer(note, action.holder_changed_at.unwrap_or(action.updated_at), "hand-off of");
        }
        let parts = action.participants.iter().map(|part| (&part.result, part.completed_at));
        for (result, at) in parts.chain([(&action.result, action.completed_at)]) {
            let text = match result {
                Some(ActionResult::Text { reference }) => reference,
                Some(ActionResult::ArtifactRevision { note: Some(note), .. }) => note,
                _ => continue,
            };
            offer(text, at.unwrap_or(action.updated_at), "result of");
        }
    }

    fn add_rounds(&mut self, history: &ReviewHistory) {
        self.add_action(&history.action);
        for Round { artifact, revision, reviews, notes, .. } in &history.rounds {
            self.add_reviews(Some(&history.action.id), artifact, revision, reviews, notes);
        }
    }

    fn add_reviews(
        &mut self,
        action: Option<&ActionId>,
        artifact: &Artifact,
        version: &VersionHead,
        reviews: &[Review],
        notes: &[ReviewNote],
    ) {
        let name_of = |id: &ParticipantId| {
            reviews.iter().find(|it| it.reviewer_id == *id)?.reviewer_name.as_deref()
        };
        let mut offer = |text: &str, at, reviewer| {
            self.offer(text, |_| {
                let location = Location::Review {
                    action: action.cloned(),
                    artifact: artifact.id.clone(),
                    version: version.id.clone(),
                };
                let within = format!("review of {} v{}", artifact.name, version.ordinal);
                hit(location, at, name_of(reviewer), Some(within))
            });
        };
        for review in reviews {
            offer(
                review.body.as_deref().unwrap_or_default(),
                review.updated_at,
                &review.reviewer_id,
            );
        }
        for note in reviews.iter().flat_map(|review| &review.corrections).chain(notes) {
            offer(&note.body, note.created_at, &note.reviewer_id);
        }
    }

    fn add_reasons<'a>(
        &mut self,
        decision: &Decision,
        choices: impl Iterator<Item = &'a Choice>,
        abstentions: impl Iterator<Item = &'a Abstention>,
    ) {
        let voted = choices.filter_map(|it| Some((&it.who, it.rationale.as_ref()?)));
        for (who, reason) in voted.chain(abstentions.map(|it| (&it.who, &it.reason))) {
            let within = || Some(format!("ballot on decision {}", decision.seq));
            let at = decision.resolved_at.unwrap_or(decision.voting_ends_at);
            self.offer(reason, |_| hit(Location::Decision(decision.seq), at, Some(who), within()));
        }
    }

    fn add_decisions<'a>(&mut self, decisions: impl IntoIterator<Item = &'a Decision>) {
        for decision in decisions {
            let Decision { seq, question, context, options, .. } = decision;
            let at = decision.resolved_at.unwrap_or(decision.voting_ends_at);
            for text in [question].into_iter().chain(context).chain(options) {
                let within = || Some(format!("decision {seq}"));
                self.offer(text, |_| hit(Location::Decision(*seq), at, None, within()));
            }
        }
    }
}

fn hit(location: Location, at: Timestamp, who: Option<&str>, within: Option<String>) -> Hit {
    Hit { location, at, who: who.map(Into::into), within, excerpt: String::new() }
}
