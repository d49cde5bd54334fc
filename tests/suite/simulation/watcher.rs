//! The operator's view of a simulated room, built from reads alone.

use jiff::Timestamp;
use roomwatch::{
    host::Offline,
    protocol::*,
    room::{
        Room, Update,
        stalls::{self, Report, Thresholds},
    },
};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

pub struct Watcher {
    pub room: Room,
    token: Secret,
}

impl Watcher {
    pub fn open(host: &mut Offline, token: Secret, now: Timestamp) -> Self {
        let address = Address::parse("http://127.0.0.1/r/offline").unwrap().0;
        let mut watcher = Self { room: Room::new(address, None), token };
        let extensions = vec![Extension::TurnSwitch, Extension::CallLog, Extension::Reseat];
        for update in [
            Update::Discovered(Support::Extended(extensions)),
            Update::Opened(watcher.get(host, &[], json!({}))),
            Update::Backfill { entries: Lenient::default(), next: None },
            Update::Full(watcher.get(host, &[], json!({ "include": "full" }))),
        ] {
            watcher.room.apply(now, update);
        }
        watcher
    }

    fn get<T: DeserializeOwned>(&self, host: &mut Offline, path: &[&str], query: Value) -> T {
        serde_json::from_str(&host.read(&self.token, path, query).unwrap().to_string()).unwrap()
    }

    pub fn look(&mut self, host: &mut Offline, now: Timestamp) -> Report {
        let query = json!({ "since": self.room.history.cursor, CALLS: self.room.calls_cursor() });
        let mut read: Box<RoomRead> = self.get(host, &[], query);
        let has = |about: fn(&EntryKind) -> bool| read.new.iter().any(|entry| about(&entry.kind));
        let mut side = Vec::new();
        if has(EntryKind::is_about_members) {
            side.push(Update::Full(self.get(host, &[], json!({ "include": "full" }))));
        }
        if has(EntryKind::is_about_decisions) {
            let list: DecisionList = self.get(host, &["decisions"], json!({}));
            side.push(Update::Decisions(list.decisions));
        }
        // As a follower does, it reads how an action ended once that has left the list.
        let listed = read.actions.iter().flat_map(|actions| actions.iter());
        let is_listed = |id: &ActionId| listed.clone().any(|action| action.id == *id);
        let left = self.room.open_actions().filter(|action| !is_listed(&action.id));
        for action in listed.clone().chain(left).filter(|_| has(EntryKind::is_about_work)) {
            let path = ["actions", action.id.as_str()];
            if action.review.is_some() {
                side.push(Update::Rounds(self.get(host, &path, json!({ "reviews": "1" }))));
            } else if !is_listed(&action.id) {
                side.push(Update::Action(self.get(host, &path, json!({}))));
            }
        }
        let main =
            [Update::Calls(read.roomwatch_calls.take()), Update::Delta { read, complete: true }];
        main.into_iter().chain(side).for_each(|update| self.room.apply(now, update));
        stalls::examine(&self.room, now, &Thresholds::default())
    }
}
