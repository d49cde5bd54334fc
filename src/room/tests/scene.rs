//! A room built from wire JSON, as a follower would build it. Times are seconds from 14:00 UTC.

use jiff::{SignedDuration, Timestamp};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::{
    protocol::*,
    room::{Room, Update},
};

/// Each one's id is their name. The reader is the first.
pub const PEOPLE: [&str; 4] = ["supervisor", "docs-agent", "security-agent", "product-agent"];
pub const ME: &str = PEOPLE[0];
pub const DOCS: &str = PEOPLE[1];
pub const SECURITY: &str = PEOPLE[2];
pub const PRODUCT: &str = PEOPLE[3];
pub const MINUTE: i64 = 60;

pub fn at(seconds: i64) -> Timestamp {
    "2027-03-01T14:00:00Z".parse::<Timestamp>().unwrap() + SignedDuration::from_secs(seconds)
}

/// Through text, which `Lenient` needs.
pub fn wire<T: DeserializeOwned>(value: Value) -> T {
    serde_json::from_str(&value.to_string()).unwrap()
}

pub fn with(mut base: Value, changes: Value) -> Value {
    base.as_object_mut().unwrap().extend(wire::<serde_json::Map<_, _>>(changes));
    base
}

pub fn empty_room() -> Room {
    Room::new(Address::parse("http://127.0.0.1:1/r/release").unwrap().0, None)
}

pub fn said(seq: u64, seconds: i64, who: &str, text: &str) -> Value {
    json!({ "seq": seq, "type": "discussion", "at": at(seconds), "who": who, "said": text })
}

/// Held by docs-agent since 14:00.
pub fn action(changes: Value) -> Value {
    let base = json!({
        "id": "plan", "revision": "1", "title": "Write the plan", "created_by": DOCS,
        "holder_id": DOCS, "recovery_override": false, "status": "in_progress", "mode": "single",
        "completion": "holder", "available": false, "participants": [], "holder_epoch": "1",
        "progress": { "completed": 0, "required": 0 }, "recoverable": false,
        "created_at": at(0), "updated_at": at(0),
    });
    with(base, changes)
}

pub fn artifact(newest: usize, seconds: i64) -> Value {
    json!({
        "id": "doc", "revision": newest.to_string(), "name": "Release plan", "kind": "native",
        "media_type": "text/markdown", "current_revision_id": format!("v{newest}"),
        "created_by": DOCS, "baton_mode": "none", "exclusive": false, "claimable": false,
        "review_status": { "current": [], "superseded": [] },
        "created_at": at(0), "updated_at": at(seconds),
    })
}

pub fn version(number: usize, seconds: i64) -> Value {
    let text = format!("version {number}\n");
    json!({
        "id": format!("v{number}"), "ordinal": number, "source": "native", "authored_by": DOCS,
        "sha256": Sha256::of(&text), "content": text, "created_at": at(seconds),
    })
}

pub fn decision(closes: i64, outstanding: &[&str]) -> Value {
    let responded: Vec<_> = PEOPLE.iter().filter(|name| !outstanding.contains(name)).collect();
    let voted = !outstanding.contains(&ME);
    json!({
        "id": "d1", "seq": 1, "question": "Ship on Friday?", "options": ["yes", "no"],
        "status": "voting", "closes_at": at(closes),
        "response_state": {
            "eligible_count": 4, "responded": responded, "outstanding": outstanding,
            "outstanding_participant_ids": outstanding, "quorum": { "required": 2, "met": true },
            "threshold": {}, "choosing_opens_at": at(0),
            "caller": { "eligible": true, "responded": voted, "may_submit": true, "may_revise": voted },
        },
    })
}

/// A round: when it was asked for, and the answers besides docs-agent's own, each with its time.
pub type Asked<'a> = (i64, &'a [(&'a str, &'a str, i64)]);

#[derive(Clone)]
pub struct Scene {
    pub room: Room,
    /// What the host would answer now, less the entries.
    pub state: Value,
    pub now: i64,
    seq: u64,
}

impl Scene {
    /// Watched since 14:00, with its whole history read.
    pub fn new() -> Self {
        Self::opened_with(json!({}))
    }

    pub fn opened_with(changes: Value) -> Self {
        let state = json!({
            "status": "open", "state_revision": "1", "actions": [], "artifacts": [],
            "you": { "participant_id": ME, "name": ME, "role": "participant" }, "current_through": 0,
        });
        let mut scene = Self { room: empty_room(), state: with(state, changes), now: 0, seq: 0 };
        scene.apply(Update::Discovered(Support::Coordination));
        scene.apply(Update::Opened(wire(scene.state.clone())));
        scene.apply(Update::Backfill { entries: Lenient::default(), next: None });
        scene.members(json!({}));
        scene
    }

    pub fn apply(&mut self, update: Update) -> &mut Self {
        self.room.apply(at(self.now), update);
        self
    }

    pub fn members(&mut self, changes: Value) -> &mut Self {
        let members =
            PEOPLE.map(|it| json!({ "id": it, "display_name": it, "role": "participant" }));
        self.apply(Update::Full(wire(with(
            json!({ "config": {}, "participants": members }),
            changes,
        ))))
    }

    /// A read at `seconds` that finds these changes.
    pub fn read(&mut self, seconds: i64, changes: Value) -> &mut Self {
        self.now = seconds;
        self.state = with(self.state.take(), changes);
        self.delta(json!([]))
    }

    pub fn wait(&mut self, seconds: i64) -> &mut Self {
        self.read(seconds, json!({}))
    }

    pub fn say(&mut self, seconds: i64, who: &str, text: &str) -> &mut Self {
        (self.now, self.seq) = (seconds, self.seq + 1);
        self.delta(json!([said(self.seq, seconds, who, text)]))
    }

    /// One read with this many messages, a second apart, from everyone in turn.
    pub fn chatter(&mut self, count: usize) -> &mut Self {
        let message = |who: &&str| {
            (self.now, self.seq) = (self.now + 1, self.seq + 1);
            said(self.seq, self.now, who, "still here")
        };
        let entries = PEOPLE.iter().cycle().take(count).map(message).collect();
        self.delta(entries)
    }

    fn delta(&mut self, new: Value) -> &mut Self {
        let read =
            wire(with(self.state.clone(), json!({ "new": new, "current_through": self.seq })));
        self.apply(Update::Delta { read, complete: true });
        assert_eq!(
            self.room.unreadable_actions
                + self.room.unreadable_artifacts
                + self.room.history.unreadable,
            0
        );
        self
    }

    pub fn work(&mut self, seconds: i64, changes: Value) -> &mut Self {
        self.read(seconds, json!({ "actions": [action(changes)] }))
    }

    /// Grants the floor for a minute, or frees it.
    pub fn floor(&mut self, seconds: i64, holder: Option<&str>) -> &mut Self {
        let holder = holder.map(|who| {
            json!({
                "participant_id": who, "request_id": format!("r{seconds}"), "epoch": seconds.to_string(),
                "expires_at": at(seconds + MINUTE), "max_until": at(seconds + 3 * MINUTE),
            })
        });
        let turn = json!({ "revision": "1", "concluded": false, "holder": holder });
        self.read(seconds, json!({ "speaking_turn": turn }))
    }

    /// The plan after these rounds, each on a version of its own, with everyone required.
    pub fn rounds(&mut self, seconds: i64, asked: &[Asked]) -> &mut Self {
        let round = |(&(opened, answers), number): (&Asked, usize)| {
            let review = |&(who, disposition, seconds): &(&str, &str, i64)| {
                json!({
                    "id": who, "revision": "1", "artifact_revision_id": format!("v{number}"), "reviewer_id": who,
                    "disposition": disposition, "created_at": at(seconds), "updated_at": at(seconds),
                })
            };
            let reviews: Value =
                [(DOCS, "approve", opened)].iter().chain(answers).map(review).collect();
            json!({
                "event": 900_000 + number, "artifact": artifact(number, opened),
                "revision": version(number, opened), "reviews": reviews, "notes": [],
            })
        };
        let &(opened, answers) = asked.last().unwrap();
        let responded: Vec<_> = answers.iter().map(|answer| answer.0).chain([DOCS]).collect();
        let changed = answers.iter().map(|answer| answer.2).fold(opened, i64::max);
        let (status, state) = match responded.len() < PEOPLE.len() {
            true => ("in_review", "pending"),
            false => ("in_progress", "changes_requested"),
        };
        let action = action(json!({
            "status": status, "completion": "group", "target_artifact_id": "doc", "updated_at": at(changed),
            "review": {
                "state": state, "artifact_revision_id": format!("v{}", asked.len()), "requested_by_id": DOCS,
                "requested_at": at(opened), "required_participant_ids": PEOPLE, "responded_participant_ids": responded,
            },
        }));
        self.read(
            seconds,
            json!({ "actions": [action], "artifacts": [artifact(asked.len(), changed)] }),
        );
        let rounds: Value = asked.iter().zip(1..).map(round).collect();
        self.apply(Update::Rounds(wire(json!({ "action": action, "rounds": rounds }))))
    }

    /// Changes the one action that there is.
    pub fn amend(&mut self, changes: Value) -> &mut Self {
        let action = with(self.state["actions"][0].clone(), changes);
        self.read(self.now, json!({ "actions": [action] }))
    }
}
