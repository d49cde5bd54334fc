//! The room's history. Every event is in it; most also have an entry in the delta read.

use super::*;

#[derive(Serialize, Deserialize)]
pub struct Logged {
    pub event: Event,
    pub actor: Option<ParticipantId>,
    pub entry: Option<Entry>,
}

impl Row for Logged {
    const KIND: &str = "event";
    type Key = String;

    fn key(&self) -> String {
        self.event.id.clone()
    }

    /// The listed events are the conversation.
    fn is_listed(&self) -> bool {
        self.entry.as_ref().is_some_and(Entry::is_message)
    }
}

/// The most events in one answer to `GET events`.
const LIST_EVENTS: usize = 1000;

/// The entry types that 0.1 defines, and whether a speaker must have read one before posting.
const BASE_ENTRIES: [(&str, bool); 11] = [
    ("discussion", true),
    ("option_proposed", true),
    ("decision_opened", true),
    ("choosing_started", true),
    ("decision_resolved", true),
    ("room_concluded", true),
    ("choice_submitted", false),
    ("abstained", false),
    ("joined", false),
    ("role_updated", false),
    ("invite_created", false),
];

/// Something that is about to be logged.
pub struct News<'a> {
    event: &'a str,
    who: Option<&'a Member>,
    /// Who did it, if that is not whom it is about.
    by: Option<&'a Member>,
    data: Value,
    decision: Option<DecisionId>,
    entry: Option<Value>,
}

impl<'a> News<'a> {
    /// An event with no entry. It rings the stream, and leaves the room's revision alone.
    pub fn event(event: &'a str, who: Option<&'a Member>, data: Value) -> Self {
        Self { event, who, by: None, data, decision: None, entry: None }
    }

    /// An event whose entry has the same fields, and the same name with an underscore.
    pub fn mirrored(event: &'a str, who: impl Into<Option<&'a Member>>, data: Value) -> Self {
        let data = present(data);
        Self::event(event, who.into(), data.clone()).entry(&event.replace('.', "_"), data)
    }

    pub fn entry(mut self, kind: &str, fields: Value) -> Self {
        self.entry = Some(merged(fields, json!({ "type": kind })));
        self
    }

    pub fn by(mut self, actor: &'a Member) -> Self {
        self.by = Some(actor);
        self
    }

    pub fn about(mut self, decision: Option<&DecisionId>) -> Self {
        self.decision = decision.cloned();
        self
    }
}

impl Room {
    pub(super) fn publish(&mut self, news: News) -> Seq {
        let seq = Seq(self.last_seq().0 + 1);
        let actor = news.by.or(news.who).map(|who| who.id.clone());
        let entry = news.entry.map(|fields| {
            let stamp = json!({ "seq": seq, "at": self.now, "who": news.who.map(|who| &who.name) });
            serde_json::from_value::<Entry>(merged(fields, stamp)).expect("an entry is stamped")
        });
        if let Some(entry) = &entry {
            self.head.revision += 1;
            if BASE_ENTRIES.contains(&(entry.kind.as_str(), true)) {
                self.head.conversation_revision = self.head.revision;
            }
        }
        let data =
            merged(present(json!({ "participant_id": news.who.map(|who| &who.id) })), news.data);
        let event = Event {
            id: self.new_id(),
            seq,
            event_type: news.event.into(),
            occurred_at: self.now,
            decision_id: news.decision,
            data: serde_json::from_value(data).expect("an event's data is an object"),
        };
        let logged = Logged { event, actor, entry };
        if logged.is_listed() {
            self.spoken.count(&logged);
        }
        self.rows.log.put(logged);
        seq
    }

    pub fn last_seq(&self) -> Seq {
        Seq(self.rows.log.all().len() as u64)
    }

    pub fn has_only_talked_since(&self, seq: Seq) -> bool {
        let news = self.rows.log.after(seq.0);
        !news.is_empty() && news.iter().all(Row::is_listed)
    }

    /// Its entry, if the protocol being served knows the type.
    pub(super) fn entry_of<'a>(&self, logged: &'a Logged) -> Option<&'a Entry> {
        let is_base =
            |entry: &Entry| BASE_ENTRIES.iter().any(|(kind, _)| *kind == entry.kind.as_str());
        logged.entry.as_ref().filter(|entry| self.coordinates() || is_base(entry))
    }

    /// Where a reader of events asked to go on from, if anywhere.
    pub fn event_cursor(&self, query: &Query) -> Ruling<Option<Seq>> {
        let Some(id) = &query.since_event_id else { return Ok(query.since_seq) };
        let logged = self.rows.log.get(id);
        let logged = logged.ok_or_else(|| Refusal::invalid("no event in this room has that id"))?;
        Ok(Some(logged.event.seq))
    }

    pub fn events_after(&self, seq: Seq) -> impl Iterator<Item = &Event> {
        self.rows.log.after(seq.0).iter().map(|logged| &logged.event)
    }

    pub(super) fn event_list(&self, query: &Query) -> Ruling {
        let since = self.event_cursor(query)?.unwrap_or_default();
        let limit = query.limit.unwrap_or(LIST_EVENTS).clamp(1, LIST_EVENTS);
        let events: Vec<_> = self.events_after(since).take(limit).collect();
        let through = events.last().map_or(self.last_seq(), |event| event.seq);
        let head = self.last_seq();
        let page =
            json!({ "complete": through == head, "through_event": through, "room_event": head });
        let page = self.coordinates().then_some(page);
        Ok(present(json!({ "slug": self.head.slug, "events": events, "page": page })))
    }
}
