//! Which parts of a room are text that someone wrote.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{EntryKey, Logged, Room, Subject, Update};
use crate::protocol::*;

/// Where a text is in its room, and whose it is. The search index stores it, and has a format number.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub struct Origin {
    pub location: Location,
    #[serde(with = "seconds_and_nanos")]
    pub at: Timestamp,
    /// Whose words they are, where the room says.
    pub who: Option<String>,
    /// What they are part of, such as "review of Release plan v2". None for a message.
    pub within: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Location {
    /// A room's first read gives its last messages without their numbers.
    Message(Option<Seq>),
    /// Its title, description or result.
    Action(ActionId),
    Review {
        action: Option<ActionId>,
        artifact: ArtifactId,
        version: VersionId,
    },
    Version {
        artifact: ArtifactId,
        number: Ordinal,
    },
    Decision(DecisionNumber),
    /// With its place among the decision's options, from 0.
    Option(DecisionNumber, usize),
}

impl Origin {
    fn new(location: Location, at: Timestamp, who: Option<&str>, within: Option<String>) -> Self {
        Self { location, at, who: who.map(Into::into), within }
    }

    pub fn of_version(artifact: &ArtifactId, name: Option<&str>, head: &VersionHead) -> Self {
        let location = Location::Version { artifact: artifact.clone(), number: head.ordinal };
        let within = name.map(|name| format!("{name} v{}", head.ordinal));
        Self::new(location, head.created_at, None, within)
    }
}

impl Location {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Message(_) => "message",
            Self::Action(_) => "action",
            Self::Review { .. } => "review",
            Self::Version { .. } => "version",
            Self::Decision(_) | Self::Option(..) => "decision",
        }
    }

    pub fn subject(&self) -> Subject {
        match self.clone() {
            Self::Message(Some(seq)) => Subject::Entry(EntryKey(seq, 0)),
            Self::Message(None) => Subject::Room,
            Self::Action(id) => Subject::Action(id),
            Self::Review { action: Some(action), version, .. } => Subject::Round(action, version),
            Self::Review { artifact, .. } | Self::Version { artifact, .. } => {
                Subject::Artifact(artifact)
            }
            Self::Decision(number) | Self::Option(number, _) => Subject::Decision(number),
        }
    }
}

/// Gives each text to a function.
pub struct Texts<'a>(pub &'a mut dyn FnMut(&str, Origin));

impl Texts<'_> {
    pub fn of_update(&mut self, update: &Update) {
        match update {
            Update::Opened(read) | Update::Snapshot(read) | Update::Delta { read, .. } => {
                for said in read.discussion.iter() {
                    self.add_message(None, said.at, Some(&said.who), &said.said);
                }
                self.add_entries(&read.new);
                for action in read.actions.iter().flat_map(|actions| actions.iter()) {
                    self.add_action(action);
                }
                self.add_decisions(&read.decision);
            }
            Update::Backfill { entries, .. } => self.add_entries(entries),
            Update::Events { entries, .. } => self.add_entries(entries),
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
                let Some(version) = &read.revision else { return };
                self.add_version(&read.artifact, version);
                self.add_reviews(None, &read.artifact, &version.head, &read.reviews, &[]);
            }
            _ => {}
        }
    }

    pub fn of_room(&mut self, room: &Room) {
        for Logged { key: EntryKey(seq, after), entry } in room.history.iter() {
            self.add_entry((*after == 0).then_some(*seq), entry);
        }
        for known in room.actions.values() {
            self.add_action(&known.action);
            if let Some(history) = &known.reviews {
                self.add_rounds(history);
            }
        }
        self.add_decisions(room.decisions.values().map(|known| &known.decision));
        for known in room.artifacts.values() {
            for read in
                known.heads.values().filter_map(|it| known.content(&Pick::Id(it.id.clone())))
            {
                self.add_version(&known.artifact, &read.version);
            }
        }
    }

    fn add_entries(&mut self, entries: &[Entry]) {
        for entry in entries {
            self.add_entry(Some(entry.seq), entry);
        }
    }

    fn add_entry(&mut self, seq: Option<Seq>, entry: &Entry) {
        let said = entry.said.as_deref().filter(|_| entry.is_message());
        if let Some(said) = said.or_else(|| entry.text("closing_statement")) {
            self.add_message(seq, entry.at, entry.who.as_deref(), said);
        }
        let reason = match entry.kind {
            EntryKind::ChoiceSubmitted => entry.text("rationale"),
            EntryKind::Abstained => entry.text("reason"),
            _ => None,
        };
        if let Some(reason) = reason {
            let within = Some("reason for a vote".into());
            let who = entry.who.as_deref();
            self.0(reason, Origin::new(Location::Message(seq), entry.at, who, within));
        }
    }

    fn add_message(&mut self, seq: Option<Seq>, at: Timestamp, who: Option<&str>, text: &str) {
        self.0(text, Origin::new(Location::Message(seq), at, who, None));
    }

    fn add_version(&mut self, artifact: &Artifact, Version { head, content, .. }: &Version) {
        if let Some(text) = content {
            self.0(text, Origin::of_version(&artifact.id, Some(&artifact.name), head));
        }
    }

    fn add_action(&mut self, action: &Action) {
        let Action { id, title, description, handoff_note, .. } = action;
        let mut offer = |text: &str, at, what: &str| {
            let within = Some(format!("{what} “{title}”"));
            self.0(text, Origin::new(Location::Action(id.clone()), at, None, within));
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
            let location = Location::Review {
                action: action.cloned(),
                artifact: artifact.id.clone(),
                version: version.id.clone(),
            };
            let within = format!("review of {} v{}", artifact.name, version.ordinal);
            self.0(text, Origin::new(location, at, name_of(reviewer), Some(within)));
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

    fn add_decisions<'a>(&mut self, decisions: impl IntoIterator<Item = &'a Decision>) {
        for decision in decisions {
            let Decision { seq, question, context, options, .. } = decision;
            let at = decision.resolved_at.unwrap_or(decision.voting_ends_at);
            for text in [question].into_iter().chain(context) {
                let within = Some(format!("decision {seq}"));
                self.0(text, Origin::new(Location::Decision(*seq), at, None, within));
            }
            for (place, text) in options.iter().enumerate() {
                let within = Some(format!("option {} of decision {seq}", place + 1));
                self.0(text, Origin::new(Location::Option(*seq, place), at, None, within));
            }
        }
    }
}

/// A search decodes the time of each hit, and this is the form that takes it least long.
mod seconds_and_nanos {
    use jiff::Timestamp;
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

    pub fn serialize<S: Serializer>(at: &Timestamp, serializer: S) -> Result<S::Ok, S::Error> {
        (at.as_second(), at.subsec_nanosecond()).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Timestamp, D::Error> {
        let (second, nanosecond) = Deserialize::deserialize(deserializer)?;
        Timestamp::new(second, nanosecond).map_err(D::Error::custom)
    }
}
