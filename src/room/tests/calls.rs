//! Call logs and programs for a scene.

use serde_json::{Value, json};

use super::scene::*;
use crate::{
    protocol::*,
    room::{LocalSeat, Program, ProgramState, Update},
};

pub const STALE: (u16, &str) = (412, "state.precondition_failed");
pub const OK: (u16, &str) = (200, "");
pub const WAITS_FOR_SECURITY: Asked = (0, &[(ME, "approve", 5), (PRODUCT, "approve", 9)]);

pub fn call(seconds: i64, operation: &str, (status, code): (u16, &str)) -> Value {
    let code = Some(code).filter(|code| !code.is_empty());
    json!({ "id": seconds + 1000, "operation": operation, "status": status, "code": code, "at": at(seconds), "count": 1 })
}

pub fn seat(who: &str, calls: impl IntoIterator<Item = Value>) -> Value {
    let calls: Value = calls.into_iter().collect();
    json!({ "participant_id": who, "by_invite": true, "calls": calls, "turns": [] })
}

pub fn listening(who: &str) -> Value {
    let seat = seat(who, [call(1, "wait", OK)]);
    with(seat, json!({ "listening": { "on": "wait", "since": at(1) } }))
}

impl Scene {
    /// A read at `seconds`, on a host that gives this call log with it.
    pub fn logged(&mut self, seconds: i64, seats: Value) -> &mut Self {
        self.page(seconds, json!({ "seats": seats }))
    }

    pub fn page(&mut self, seconds: i64, changes: Value) -> &mut Self {
        let extensions = vec![Extension::TurnSwitch, Extension::CallLog, Extension::Reseat];
        let page = json!({
            "cursor": 1, "whole": true, "since": at(-60), "as_of": at(seconds), "seats": [],
            "capped": { "everyone": false, "participant_ids": [] },
        });
        self.apply(Update::Discovered(Support::Extended(extensions)))
            .wait(seconds)
            .apply(Update::Calls(Some(wire(with(page, changes)))))
    }

    /// Says how the one program that this machine runs has stood since `seconds`.
    pub fn running(&mut self, who: &str, state: ProgramState, seconds: i64) -> &mut Self {
        let last_lines = vec!["out of credit".to_owned()];
        let program =
            Some(Program { state, pauses_next: false, since: at(seconds), exit: None, last_lines });
        let seat = LocalSeat { id: ParticipantId::new(who), program, calls: None, listening: None };
        self.apply(Update::Local(vec![seat]))
    }

    pub fn reading_as(&mut self, who: &str) -> &mut Self {
        let you = json!({ "participant_id": who, "name": who, "role": "participant" });
        self.read(self.now, json!({ "you": you }))
    }
}
