//! From a method and a path below the room to the rule that answers, with what all writes share:
//! a seat, an open room, a retry key and a fence.

use http::Method;

use super::{action_steps::Finish, *};

#[derive(Clone)]
pub struct WriteCall<'a> {
    pub method: Method,
    pub path: &'a [&'a str],
    pub body: &'a [u8],
    pub credentials: Credentials,
    pub fence: Fence,
    pub retry_key: Option<&'a str>,
    /// Fresh randomness, from which a token or an invite is made.
    pub entropy: Secret,
}

#[derive(Clone, Default, Deserialize)]
pub struct Query {
    pub include: Option<String>,
    pub since: Option<Seq>,
    pub since_seq: Option<Seq>,
    pub since_event_id: Option<String>,
    pub limit: Option<usize>,
    pub reviews: Option<String>,
    pub revision: Option<VersionId>,
    pub version: Option<Ordinal>,
    pub view: Option<String>,
    pub wait: Option<f64>,
    pub r#for: Option<waits::Purpose>,
    pub turn_request: Option<TurnRequestId>,
    pub stop_on_conclusion: Option<String>,
    pub roomwatch_omit: Option<String>,
    pub roomwatch_results: Option<String>,
    pub roomwatch_from: Option<u64>,
    pub roomwatch_calls: Option<CallCursor>,
    /// For a caller who can take less than a whole page of a delta at once.
    #[serde(skip)]
    pub page_bytes: Option<usize>,
}

impl Room {
    pub fn read(&mut self, credentials: &Credentials, path: &[&str], query: &Query) -> Ruling {
        if path == ["invites"] {
            return self.invite_list(self.token_seat(credentials)?);
        }
        let reader = self.reader(credentials)?.cloned();
        let reader = reader.as_ref();
        self.check_served(path)?;
        match path {
            [] => Ok(query.trim(self.read_room(reader, query))),
            ["calls"] => self.calls_page(reader, query.roomwatch_calls).map(|page| json!(page)),
            ["events"] => self.event_list(query),
            ["decisions"] => Ok(query.trim(self.decision_list(reader))),
            ["outcome"] => Ok(query.trim(self.outcome(credentials.outside))),
            ["actions", id] if query.reviews.as_deref() == Some("1") => {
                self.review_history(reader, id)
            }
            ["actions", id] => self.read_action(reader, id),
            ["artifacts", id] => self.read_artifact(id, query),
            _ => Err(Refusal::not_found("route")),
        }
    }

    /// Gives the answer as JSON text, which for a repeated call is the first call's.
    pub fn write(&mut self, call: &WriteCall) -> Ruling<String> {
        self.check_scope(&call.credentials, call.path)?;
        let who = match call.path {
            ["join"] => None,
            _ => Some(self.seat(&call.credentials)?.clone()),
        };
        let Some(key) = call.retry_key.filter(|_| call.path != ["composing"]) else {
            return Ok(self.perform(who.as_ref(), call)?.to_string());
        };
        let newcomer = || call.credentials.mandate.as_ref().map(|mandate| mandate.identity());
        let caller = who.as_ref().map(|who| who.id.to_string()).or_else(newcomer);
        self.once(&caller.unwrap_or_default(), key, call, |room| room.perform(who.as_ref(), call))
    }

    fn perform(&mut self, who: Option<&Member>, call: &WriteCall) -> Ruling {
        self.check_served(call.path)?;
        require!(
            !self.is_concluded(),
            Refusal::bad("room.concluded", "this room is closed and read-only")
                .hint("its outcome can still be read")
        );
        let method = call.method.as_str();
        let Some(who) = who else {
            require!(method == "POST", Refusal::not_found("route"));
            return self.join(parse(call.body)?, &call.credentials, &call.entropy);
        };
        match (method, call.path) {
            ("POST", ["turns"]) => return self.operate_turn(who, parse(call.body)?),
            _ if !who.takes_part() => return Err(Refusal::denied("an observer can only read")),
            ("POST", ["composing"]) => return self.compose(who, parse(call.body)?),
            _ => {}
        }
        call.credentials.mandate.iter().try_for_each(|mandate| self.check_rate(who, mandate))?;
        let answer = self.change(who, call)?;
        let revision = self.coordinates().then(|| Counter::from(self.head.revision));
        Ok(merged(answer, present(json!({ "state_revision": revision }))))
    }

    fn change(&mut self, who: &Member, call: &WriteCall) -> Ruling {
        let WriteCall { body, fence, entropy, .. } = call;
        let mandate = call.credentials.mandate.as_deref();
        if !matches!(call.path, ["discuss" | "ask" | "options"]) {
            self.check_fence(fence, self.head.revision)?;
        }
        match (call.method.as_str(), call.path) {
            ("POST", ["discuss"]) => self.speak(who, fence, |room| room.discuss(who, parse(body)?)),
            ("POST", ["ask"]) => self.speak(who, fence, |room| room.ask(who, parse(body)?)),
            ("POST", ["options"]) => self.speak(who, fence, |room| room.propose(who, parse(body)?)),
            ("POST", ["start-choosing"]) => self.start_choosing(who, parse(body)?),
            ("POST", ["choose"]) => self.choose(who, mandate, parse(body)?),
            ("POST", ["abstain"]) => self.abstain(who, parse(body)?),
            ("POST", ["decisions", which, "cancel"]) => {
                self.cancel_decision(who, which, parse(body)?)
            }

            ("POST", ["invites"]) => self.invite(who, parse(body)?, entropy),
            ("DELETE", ["invites", code]) => self.revoke_invite(who, code),
            ("PATCH", ["members", whom]) => self.set_role(who, whom, parse(body)?),
            ("POST", ["members", whom, "reseat"]) => self.reseat(who, whom, entropy),
            ("PATCH", ["settings"]) => self.change_settings(who, parse(body)?),
            ("POST", ["close"]) => self.close(who, parse(body)?),

            ("POST", ["actions"]) => self.create_action(who, parse(body)?),
            (method, ["actions", id, step]) => {
                let action = self.action(id)?.clone();
                match (method, *step) {
                    ("POST", "claim") => self.claim_action(who, action, parse(body)?),
                    ("PUT", "claim") => self.renew_action(who, action, parse(body)?),
                    ("POST", "handoff") => self.hand_off(who, action, parse(body)?),
                    ("POST", "takeover") => self.take_over(who, action, parse(body)?),
                    ("POST", "complete") => {
                        self.report(who, action, Finish::Done, parse(body)?, fence)
                    }
                    ("POST", "fail") => {
                        self.report(who, action, Finish::Failed, parse(body)?, fence)
                    }
                    ("POST", "cancel") => self.cancel_action(who, action, parse(body)?),
                    ("POST", "resume") => self.resume(who, action, parse(body)?, fence),
                    ("POST", "request-review") => self.request_review(who, action, parse(body)?),
                    ("PUT", "review") => self.answer_review(who, action, parse(body)?),
                    ("POST", "review-notes") => self.add_note(who, &action, parse(body)?),
                    _ => Err(Refusal::not_found("route")),
                }
            }

            ("POST", ["artifacts"]) => self.create_artifact(who, parse(body)?),
            (method, ["artifacts", id, rest @ ..]) => {
                let artifact = self.artifact(id)?.clone();
                match (method, rest) {
                    ("POST", ["claim"]) => self.claim_artifact(who, artifact, parse(body)?),
                    ("PUT", ["claim"]) => self.renew_claim(who, artifact, parse(body)?),
                    ("DELETE", ["claim"]) => self.release_claim(who, artifact, parse(body)?),
                    ("POST", ["revisions"]) => self.publish_version(who, artifact, parse(body)?),
                    ("PUT", ["revisions", version, "review"]) => {
                        self.review_version(who, artifact, version, parse(body)?)
                    }
                    _ => Err(Refusal::not_found("route")),
                }
            }
            _ => Err(Refusal::not_found("route")),
        }
    }

    fn check_served(&self, path: &[&str]) -> Ruling<()> {
        match path {
            ["webhooks", ..] => Err(Refusal::unavailable("this host has no webhooks")),
            ["actions" | "artifacts" | "turns" | "composing", ..] if !self.coordinates() => {
                Err(Refusal::unavailable("this needs GRP 0.2, and this host is serving 0.1"))
            }
            _ => Ok(()),
        }
    }

    /// Passes a write with no fence, or one from a read at revision `oldest` or since.
    pub(super) fn check_fence(&self, fence: &Fence, oldest: u64) -> Ruling<()> {
        let Some(expected) = fence.revision.as_ref().filter(|_| self.coordinates()) else {
            return Ok(());
        };
        require!(
            value_of(expected).is_some_and(|seen| (oldest..=self.head.revision).contains(&seen)),
            Refusal::stale("state", "the room").details(json!({
                "expected_state_revision": expected,
                "current_state_revision": Counter::from(self.head.revision),
                "posted": false,
            }))
        );
        Ok(())
    }
}
