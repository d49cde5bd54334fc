//! A caller, and a random write that fits the room as they last saw it.

use fastrand::Rng;

use super::super::*;

pub struct Player {
    pub id: Value,
    pub credentials: Credentials,
    /// Their last full read, and the actions that they have ever seen.
    view: Value,
    known: Vec<Value>,
}

pub struct Attempt {
    pub name: &'static str,
    route: String,
    body: Value,
    fenced: bool,
}

fn pick(rng: &mut Rng, list: &Value, prefer: impl Fn(&Value) -> bool) -> Value {
    let list = list.as_array().map_or(&[][..], Vec::as_slice);
    let preferred: Vec<_> = list.iter().filter(|item| prefer(item)).collect();
    let choice = if rng.u8(..8) > 0 { rng.choice(preferred) } else { None };
    choice.or_else(|| rng.choice(list)).cloned().unwrap_or_default()
}

fn word(value: &Value) -> &str {
    value.as_str().unwrap_or("none")
}

impl Player {
    pub fn new(answer: &Value) -> Self {
        let token = answer.get("creator_token").unwrap_or(&answer["participant_token"]);
        let credentials =
            Credentials { token: Some(Secret::new(word(token))), ..Credentials::default() };
        Self {
            id: answer["participant_id"].clone(),
            credentials,
            view: Value::Null,
            known: Vec::new(),
        }
    }

    pub fn look(&mut self, room: &mut Room) {
        let full = Query { include: Some("full".into()), ..Query::default() };
        self.view = room.read(&self.credentials, &[], &full).unwrap();
        let listed =
            self.view["actions"].as_array().unwrap().iter().map(|action| action["id"].clone());
        self.known.extend(listed.take(1));
    }

    pub fn attempt(&self, rng: &mut Rng, now: Timestamp, may_close: bool) -> Attempt {
        let (name, route, body) = match rng.u8(..20) {
            0..=4 => self.conversation(rng, now),
            5 => self.administration(rng, may_close),
            6..=10 => self.action(rng),
            11..=17 => self.review(rng),
            _ => self.artifact(rng),
        };
        let fenced =
            ["discuss", "ask", "propose", "start", "amend", "complete", "resume"].contains(&name);
        Attempt { name, route, body: present(body), fenced }
    }

    fn conversation(&self, rng: &mut Rng, now: Timestamp) -> (&'static str, String, Value) {
        let decision = pick(rng, &self.view["decisions"], |it| it["status"] != "resolved");
        let number = &decision["seq"];
        let turn = &self.view["speaking_turn"];
        let own = |operation: &str| {
            json!({
                "operation": operation,
                "request_id": turn["own"]["request_id"],
                "epoch": turn["holder"]["epoch"],
            })
        };
        let fresh = format!("{}_{}", now.as_millisecond(), uuid::Uuid::from_u128(rng.u128(..)));
        let window = rng.choice([None, Some(60)]).flatten();
        let ask = json!({
            "question": "?",
            "options": ["a", "b"],
            "agreement": rng.bool(),
            "proposal_window": window,
        });
        let (name, route, body) = match rng.u8(..16) {
            0..=2 => ("request", "turns", json!({ "operation": "request", "request_id": fresh })),
            3 => ("renew turn", "turns", own("renew")),
            4 => ("release turn", "turns", own("release")),
            5 | 6 => ("discuss", "discuss", json!({ "body": rng.choice(["Hello", "Hello", ""]) })),
            7 => ("ask", "ask", ask),
            8 => ("propose", "options", json!({ "option": rng.lowercase(), "decision": number })),
            9 => ("start choosing", "start-choosing", json!({ "decision_id": decision["id"] })),
            10 => ("abstain", "abstain", json!({ "reason": "No view", "decision": number })),
            11 => ("compose", "composing", json!({})),
            _ => (
                "choose",
                "choose",
                json!({ "choice": rng.choice(["1", "1", "2"]), "decision": number }),
            ),
        };
        (name, format!("POST {route}"), body)
    }

    fn administration(&self, rng: &mut Rng, may_close: bool) -> (&'static str, String, Value) {
        let decision = pick(rng, &self.view["decisions"], |it| it["status"] != "resolved");
        let invite = pick(rng, &self.view["invites"], |it| it["status"] == "pending");
        let settings = json!({ "quorum": rng.usize(1..5), "creator_votes": rng.u8(..4) > 0 });
        let role = json!({ "role": rng.choice(["participant", "participant", "observer"]) });
        match rng.u8(..5) {
            _ if may_close => ("close", "POST close".into(), json!({})),
            0 => ("invite", "POST invites".into(), json!({ "label": "ux" })),
            1 => ("revoke", format!("DELETE invites/{}", word(&invite["code"])), json!({})),
            2 => ("set role", "PATCH members/ci".into(), role),
            3 => ("settings", "PATCH settings".into(), json!({ "settings": settings })),
            _ => (
                "cancel decision",
                format!("POST decisions/{}/cancel", decision["seq"]),
                json!({ "reason": "Moot" }),
            ),
        }
    }

    fn action(&self, rng: &mut Rng) -> (&'static str, String, Value) {
        let mine =
            |it: &Value| [&it["holder_id"], &it["completion_proposed_by_id"]].contains(&&self.id);
        let action = pick(rng, &self.view["actions"], |it| mine(it) || it["available"] == true);
        let to = pick(rng, &self.view["participants"], |_| true)["id"].take();
        let (name, step, body) = match rng.u8(..13) {
            0..=3 => {
                let (mode, completion) = match rng.u8(..5) {
                    0 => ("all", None),
                    1 => ("single", Some("holder")),
                    _ => ("handoff", Some("group")),
                };
                let earlier = rng.choice(&self.known).filter(|_| rng.u8(..6) == 0);
                let new = json!({
                    "title": "Work",
                    "mode": mode,
                    "completion": completion,
                    "supersedes_action_id": earlier,
                });
                return ("start", "POST actions".into(), new);
            }
            4 => ("claim", "claim", json!({})),
            5 => ("hand over", "handoff", json!({ "to_participant_id": to })),
            6 => ("offer", "handoff", json!({ "to_group": true })),
            7 => ("take over", "takeover", json!({ "reason": "Silent", "override": rng.bool() })),
            8 => (
                "complete",
                "complete",
                json!({ "result": { "kind": "text", "reference": "Done" } }),
            ),
            9 => ("fail", "fail", json!({})),
            10 => ("cancel", "cancel", json!({})),
            11 => ("resume", "resume", json!({ "reason": "More" })),
            _ => {
                let route = format!("PUT actions/{}/claim", word(&action["id"]));
                return ("renew action", route, json!({ "claim_epoch": action["holder_epoch"] }));
            }
        };
        let route = format!("POST actions/{}/{step}", word(&action["id"]));
        (name, route, merged(body, json!({ "expected_revision": action["revision"] })))
    }

    /// The next step towards a reviewed result, more often than not.
    fn review(&self, rng: &mut Rng) -> (&'static str, String, Value) {
        let result = pick(rng, &self.view["authoritative_results"], |_| true);
        if !result.is_null() && rng.u8(..6) == 0 {
            return (
                "amend",
                "POST actions".into(),
                json!({ "title": "Amend", "supersedes_action_id": result["action_id"] }),
            );
        }
        let owes = |it: &Value| {
            let answered = it["review"]["responded_participant_ids"].as_array();
            it["status"] == "in_review" && answered.is_some_and(|ids| !ids.contains(&self.id))
        };
        let edits = |it: &Value| it["holder_id"] == self.id && it["completion"] == "group";
        let action = pick(rng, &self.view["actions"], |it| owes(it) || edits(it));
        let artifact =
            pick(rng, &self.view["artifacts"], |it| it["id"] == action["target_artifact_id"]);
        let at =
            |method: &str, step: &str| format!("{method} actions/{}/{step}", word(&action["id"]));
        let reviewed = &action["review"]["artifact_revision_id"];
        let (name, route, body) = match rng.u8(..8) {
            _ if action["target_artifact_id"].is_null() => {
                let new = json!({
                    "name": "Plan",
                    "kind": "native",
                    "content": "One",
                    "action_id": action["id"],
                });
                ("attach", "POST artifacts".into(), merged(new, json!({ "exclusive": rng.bool() })))
            }
            0 => (
                "note",
                at("POST", "review-notes"),
                json!({ "artifact_revision_id": reviewed, "kind": "late", "body": "PS" }),
            ),
            roll if action["status"] == "in_review" => {
                let disposition = if roll == 1 { "changes_requested" } else { "approve" };
                let own = rng.choice([None, None, None, Some("1")]);
                let answer = json!({
                    "artifact_revision_id": reviewed,
                    "disposition": disposition,
                    "body": "Why",
                });
                (
                    "review",
                    at("PUT", "review"),
                    merged(answer, json!({ "expected_review_revision": own })),
                )
            }
            1..=3 => return publication(rng, &artifact, json!({ "action_id": action["id"] })),
            _ => {
                let version = &artifact["current_revision_id"];
                let body = json!({
                    "artifact_revision_id": version,
                    "expected_artifact_revision": artifact["revision"],
                });
                ("request review", at("POST", "request-review"), body)
            }
        };
        (name, route, merged(body, json!({ "expected_action_revision": action["revision"] })))
    }

    fn artifact(&self, rng: &mut Rng) -> (&'static str, String, Value) {
        let artifact = pick(rng, &self.view["artifacts"], |it| it["claim"]["holder_id"] == self.id);
        let at = |method: &str, rest: &str| {
            format!("{method} artifacts/{}/{rest}", word(&artifact["id"]))
        };
        let epoch = json!({ "claim_epoch": artifact["claim"]["epoch"] });
        let review = format!("revisions/{}/review", word(&artifact["current_revision_id"]));
        match rng.u8(..5) {
            0 => (
                "claim artifact",
                at("POST", "claim"),
                json!({ "expected_revision": artifact["revision"] }),
            ),
            1 => ("renew claim", at("PUT", "claim"), epoch),
            2 => ("release claim", at("DELETE", "claim"), epoch),
            3 => ("opine", at("PUT", &review), json!({ "disposition": "approve" })),
            _ => publication(rng, &artifact, epoch),
        }
    }
}

fn publication(rng: &mut Rng, artifact: &Value, authority: Value) -> (&'static str, String, Value) {
    let edit = match rng.u8(..3) {
        0 => json!({ "content": format!("One\n\n{}", rng.u32(..)) }),
        1 => json!({ "sync_content": format!("{}\n\nOne", rng.u32(..)) }),
        _ => {
            json!({
                "operations": [{ "op": "replace_text", "find": "One", "replace": "One!", "expected_matches": 1 }],
            })
        }
    };
    let fence = json!({
        "expected_revision": artifact["revision"],
        "base_revision_id": artifact["current_revision_id"],
    });
    let route = format!("POST artifacts/{}/revisions", word(&artifact["id"]));
    ("publish", route, merged(merged(edit, fence), authority))
}

impl Attempt {
    fn path(&self) -> Vec<&str> {
        self.route.split([' ', '/']).skip(1).collect()
    }

    /// Whether what it would act on has changed since its sender looked, or is not theirs to act on.
    pub fn is_stale(&self, room: &Room, player: &Player) -> bool {
        let missed = room.rows.log.after(player.view["current_through"].as_u64().unwrap_or(0));
        let mut missed = missed.iter().filter_map(|logged| logged.entry.as_ref());
        let speech = ["discuss", "ask", "propose"].contains(&self.name);
        let conversation = ["discussion", "decision_", "option_", "choosing_"];
        let matters = |entry: &Entry| {
            !speech || conversation.iter().any(|it| entry.kind.as_str().starts_with(it))
        };
        let expected = self.body.get("expected_revision");
        let resource = match self.path()[..] {
            ["actions", id, _] => room.action(id).ok().map(|it| &it.wire).is_some_and(|action| {
                let for_holder =
                    ["hand over", "offer", "complete", "fail", "renew action", "request review"];
                let moved = expected.is_some_and(|it| *it != json!(action.revision));
                let round = action.open_round().map(|round| &round.artifact_revision_id);
                action.mode != Mode::All
                    && (moved
                        || for_holder.contains(&self.name) && json!(action.holder_id) != player.id
                        || self.name == "review"
                            && json!(round) != self.body["artifact_revision_id"])
            }),
            ["artifacts", id, _] => room.artifact(id).is_ok_and(|artifact| {
                expected.is_some_and(|it| *it != json!(artifact.wire.revision))
            }),
            _ => false,
        };
        let floor = room.floor(None)["holder"]["participant_id"].take();
        let out_of_turn = speech && room.turn_view(None).is_some() && floor != player.id;
        resource || out_of_turn || (self.fenced && !player.view.is_null() && missed.any(matters))
    }

    pub fn send(&self, room: &mut Room, player: &Player, step: usize) -> Ruling<String> {
        let revision = typed(player.view["state_revision"].clone()).ok().filter(|_| self.fenced);
        let observation = typed(player.view["speaking_turn"]["observation"].clone()).ok();
        room.write(&WriteCall {
            method: self.route.split(' ').next().unwrap().parse().unwrap(),
            path: &self.path(),
            body: self.body.to_string().as_bytes(),
            credentials: player.credentials.clone(),
            fence: Fence { revision, observation, ..Fence::default() },
            retry_key: Some(&step.to_string()),
            entropy: Secret::new(step.to_string()),
        })
    }
}
