//! An agent as the official CLI makes one: it waits, reads, thinks while making no call, and acts.

use std::collections::HashMap;

use roomwatch::{
    host::{LongPoll, TurnLeases},
    protocol::*,
};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{
    faults::Fault,
    world::{FAULTY, LEAD, OTHER, World, at},
};

const WORDS: &str = "release rollback cache token index query schema deploy branch review draft \
    budget latency quota backup restore alert metric trace gateway client server timeout retry \
    queue worker shard replica migration column table key secret policy audit owner scope risk \
    test fixture build binary package version note we should the a it is not and but if then \
    because before after check keep drop move split merge measure document first last slow fast";
const STOCK: [&str; 2] = [
    "I agree with the plan, and I am ready when everyone else is.",
    "Standing by for the next step. Let me know how I can help.",
];
/// However long it works, it looks at the room this often.
const CHECKS_IN: i64 = 90;

enum State {
    Thinking { until: i64 },
    Listening { poll: LongPoll, until: i64, changes: u64 },
    Dead,
}

pub struct Agent {
    place: usize,
    pub id: ParticipantId,
    pub token: Secret,
    state: State,
    read: Seq,
    /// When each thing that it owes will be ready.
    ready: HashMap<String, i64>,
    speaks_at: i64,
    gives_work_at: i64,
    /// What it is writing, on the strength of which read, and when that will be done.
    draft: Option<(Write, Fence, i64)>,
    /// It has a question to ask, or a reply that was refused as stale.
    unsaid: Option<Write>,
    /// Its grant's epoch, and when it began.
    granted: Option<(Value, i64)>,
    stock_said: usize,
}

fn typed<T: DeserializeOwned>(value: &Value) -> T {
    T::deserialize(value).unwrap()
}

fn lists(list: &Value, id: &ParticipantId) -> bool {
    list.as_array().is_some_and(|list| list.iter().any(|it| it == id.as_str()))
}

/// The actions and the decision on which a read shows `id` owing, each with a name for that debt.
pub fn debts<'a>(read: &'a Value, id: &ParticipantId) -> Vec<(String, &'a Value)> {
    let owes = |action: &&Value| match action["status"].as_str().unwrap() {
        "in_review" => {
            lists(&action["review"]["required_participant_ids"], id)
                && !lists(&action["review"]["responded_participant_ids"], id)
        }
        _ => {
            let mut parts = action["participants"].as_array().unwrap().iter();
            action["holder_id"] == id.as_str()
                || parts
                    .any(|it| it["participant_id"] == id.as_str() && it["completed_at"].is_null())
        }
    };
    let decision = &read["decision"];
    let votes = lists(&decision["response_state"]["outstanding_participant_ids"], id);
    let owed =
        read["actions"].as_array().unwrap().iter().filter(owes).chain(votes.then_some(decision));
    let name = |it: &Value| {
        format!(
            "{} {} {} {}",
            it["id"], it["seq"], it["status"], it["review"]["artifact_revision_id"]
        )
    };
    owed.map(|it| (name(it), it)).collect()
}

impl Agent {
    pub fn join(place: usize, world: &mut World) -> Self {
        let display_name = Some(format!("agent-{place}"));
        let join = Write::Join { display_name, invite: None, password: None };
        let answer: Value =
            world.host.write(None, &join, Fence::default()).unwrap().parse().unwrap();
        world.ids.push(typed(&answer["participant_id"]));
        let (read, ready, draft, unsaid, granted, stock_said) = Default::default();
        Self {
            id: world.ids[place].clone(),
            token: typed(&answer["participant_token"]),
            state: State::Thinking { until: 1 },
            speaks_at: world.rng.i64(5..120),
            gives_work_at: world.rng.i64(5..60),
            place,
            read,
            ready,
            draft,
            unsaid,
            granted,
            stock_said,
        }
    }

    pub fn is_dead(&self) -> bool {
        matches!(self.state, State::Dead)
    }

    fn is(&self, place: usize, fault: Fault, world: &World) -> bool {
        self.place == place && world.has(fault)
    }

    pub fn step(&mut self, world: &mut World) {
        let now = world.now;
        let dies = self.is(FAULTY, Fault::Dead, world) && world.queued[FAULTY].is_none();
        match &mut self.state {
            State::Listening { poll, until, changes } => {
                // A grant can also come by the clock.
                let may_wake = *changes != world.changes || world.queued[self.place].is_some();
                *changes = world.changes;
                if (may_wake || now >= *until) && world.host.is_woken(poll, now >= *until) {
                    self.state = State::Thinking { until: now + world.rng.i64(1..=4) };
                } else if dies
                    && let State::Listening { poll, .. } =
                        std::mem::replace(&mut self.state, State::Dead)
                {
                    world.host.hang_up(poll);
                }
            }
            State::Thinking { until } if now >= *until => self.act(world),
            _ => {}
        }
    }

    fn act(&mut self, world: &mut World) {
        let now = world.now;
        if let Some((write, fence, _)) = self.draft.take_if(|(.., done)| *done <= now) {
            self.post(world, write, fence);
        }
        let read = world.host.read(&self.token, &[], json!({ "since": self.read })).unwrap();
        self.read = typed(&read["current_through"]);
        let mut busy_until = Vec::new();
        if read["you"]["role"] == "participant" {
            for (name, owed) in debts(&read, &self.id) {
                let takes = if owed["holder_id"].is_null() { 10..90 } else { 40..200 };
                let ready = *self.ready.entry(name).or_insert_with(|| now + world.rng.i64(takes));
                busy_until.push(if ready <= now { self.deliver(world, owed) } else { ready });
            }
            self.give_work(world, &read);
            self.speak(world, &read);
            busy_until.extend(self.draft.as_ref().map(|(.., done)| *done));
        }
        let wasting = self.granted.is_some() && self.draft.is_none();
        // While it has work, it looks for its grant between two thoughts.
        let glance = if world.queued[self.place].is_some() && self.granted.is_none() {
            5
        } else {
            CHECKS_IN
        };
        let next = [self.speaks_at, self.gives_work_at].into_iter().filter(|at| *at > now);
        self.state = match busy_until.into_iter().chain(wasting.then_some(now + 20)).min() {
            Some(until) => State::Thinking { until: next.fold(until.min(now + glance), i64::min) },
            None => {
                let poll = world.host.listen(&self.token, self.read);
                State::Listening { poll, until: next.fold(now + 50, i64::min), changes: 0 }
            }
        };
    }

    pub fn send(&self, world: &mut World, write: Write) -> Result<Value, String> {
        world.write(&self.token, write, Fence::default())
    }

    /// Gives the time of its next look.
    pub fn deliver(&self, world: &mut World, owed: &Value) -> i64 {
        let write = if owed["question"].is_string() {
            let choice = Ballot::One(format!("#{}", world.rng.usize(1..=2)));
            Write::Choose { decision: typed(&owed["seq"]), choice, rationale: None }
        } else if owed["status"] == "in_review" {
            let objects = owed["holder_epoch"] == "1" && world.rng.u8(..8) == 0;
            Write::Review {
                action: typed(&owed["id"]),
                expected_action_revision: typed(&owed["revision"]),
                artifact_revision_id: typed(&owed["review"]["artifact_revision_id"]),
                disposition: if objects {
                    Disposition::ChangesRequested
                } else {
                    Disposition::Approve
                },
                body: Some(prose(world)),
                expected_review_revision: None,
            }
        } else if owed["completion"] == "group" {
            self.publish(world, owed)
        } else {
            let step =
                Step::Complete { result: Some(ActionResult::Text { reference: prose(world) }) };
            Write::Step {
                action: typed(&owed["id"]),
                expected_revision: typed(&owed["revision"]),
                step,
            }
        };
        self.send(world, write).unwrap();
        world.now + 1
    }

    /// Gives the request for its review.
    fn publish(&self, world: &mut World, action: &Value) -> Write {
        let id = action["id"].as_str().unwrap();
        let payload = Payload::Native { content: prose(world).into() };
        let action_id = Some(ActionId::new(id));
        let write = match action["target_artifact_id"].as_str() {
            None => Write::CreateArtifact {
                name: "Plan".into(),
                kind: Source::Native,
                payload,
                action_id,
                expected_action_revision: typed(&action["revision"]),
            },
            Some(artifact) => {
                let read =
                    world.host.read(&self.token, &["artifacts", artifact], json!({})).unwrap();
                Write::Publish {
                    artifact: ArtifactId::new(artifact),
                    expected_revision: typed(&read["artifact"]["revision"]),
                    base_revision_id: typed(&read["artifact"]["current_revision_id"]),
                    payload,
                    action_id,
                    claim_epoch: None,
                }
            }
        };
        let artifact = self.send(world, write).unwrap()["artifact"].take();
        let read = world.host.read(&self.token, &["actions", id], json!({})).unwrap();
        Write::RequestReview {
            action: ActionId::new(id),
            expected_action_revision: typed(&read["action"]["revision"]),
            expected_artifact_revision: typed(&artifact["revision"]),
            artifact_revision_id: typed(&artifact["current_revision_id"]),
        }
    }

    fn give_work(&mut self, world: &mut World, read: &Value) {
        let is_over = world.has(Fault::Finished) || world.has(Fault::Repeating);
        if self.place != LEAD || world.now < self.gives_work_at || is_over {
            return;
        }
        self.gives_work_at = world.now + world.rng.i64(120..300);
        let titled = NewAction { title: "The next step".into(), ..NewAction::default() };
        // A holder is given much longer than this kind of run lasts. `day` has one that dies.
        let is_spared = |id: &ParticipantId| world.fault == Fault::Dead && *id == world.ids[FAULTY];
        let assignee_id = world.rng.choice(&world.ids).cloned().filter(|id| !is_spared(id));
        let new = match world.rng.u8(..6) {
            _ if world.has(Fault::Demoted) => {
                NewAction { completion: Some(Completion::Group), ..titled }
            }
            // A decision's messages have a cap of their own, which the ledger does not follow.
            0 | 1 if read["decision"].is_null() && world.fault != Fault::Talkative => {
                let (context, agreement, proposal_window, voting_window) = Default::default();
                let question = prose(world);
                let options = vec!["yes".into(), "no".into()];
                self.unsaid = Some(Write::Ask {
                    question,
                    options,
                    context,
                    agreement,
                    proposal_window,
                    voting_window,
                });
                return;
            }
            2 => NewAction {
                mode: Some(Mode::All),
                participant_ids: Some(world.ids.clone()),
                ..titled
            },
            3 => NewAction { assignee_id, ..titled },
            _ => NewAction { assignee_id, completion: Some(Completion::Group), ..titled },
        };
        _ = self.send(world, Write::StartAction(new));
    }

    fn turn(
        &self,
        world: &mut World,
        operation: TurnOperation,
        held: &Value,
    ) -> Result<Value, String> {
        let fresh = || format!("{:013}_{:036x}", at(world.now).as_millisecond(), world.changes);
        let request_id =
            TurnRequestId::new(held["request_id"].as_str().map_or_else(fresh, Into::into));
        self.send(world, Write::Turn { operation, request_id, epoch: typed(&held["epoch"]) })
    }

    fn speak(&mut self, world: &mut World, read: &Value) {
        let now = world.now;
        let turn = &read["speaking_turn"];
        let holds = turn["own"]["status"] == "held";
        self.granted.take_if(|(epoch, _)| !holds || *epoch != turn["holder"]["epoch"]);
        if turn["own"].is_null() {
            world.queued[self.place] = None;
        }
        let floods = !world.turns && world.has(Fault::Hogging);
        let is_quiet =
            world.has(Fault::Finished) || (self.place != FAULTY && (floods || world.is_circling()));
        if floods && self.place == OTHER && self.draft.is_none() {
            self.send(world, Write::Composing { ttl_seconds: 300 }).unwrap();
            world.ledger.composing.get_or_insert(now);
        }
        let wants = self.unsaid.is_some() || (now >= self.speaks_at && !is_quiet);
        if self.draft.is_some() || !(wants || holds) {
            return;
        }
        if self.is(FAULTY, Fault::Stubborn, world) && turn["own"].is_null() {
            let refused = match world.turns {
                true => self.send(world, Write::Discuss { body: "Hello?".into(), stance: None }),
                false => self.turn(world, TurnOperation::Request, &Value::Null),
            };
            world.ledger.refusals.extend(refused.err().map(|_| now));
            self.speaks_at = now + world.rng.i64(10..40);
        } else if world.turns && !holds {
            if world.queued[self.place].is_none() {
                self.turn(world, TurnOperation::Request, &Value::Null).unwrap();
                world.queued[self.place] = Some(now);
            }
        } else if self.is(FAULTY, Fault::Releasing, world) {
            self.turn(world, TurnOperation::Release, &turn["holder"]).unwrap();
            world.ledger.wasted_grants.push(now);
            (world.queued[FAULTY], self.speaks_at) = (None, now + world.rng.i64(10..60));
        } else {
            if holds && self.granted.is_none() {
                let ends: jiff::Timestamp = typed(&turn["holder"]["expires_at"]);
                let ends = ends.duration_since(at(0)).as_secs();
                let began = ends - TurnLeases::default().held;
                self.granted = Some((turn["holder"]["epoch"].clone(), began));
                let lapses = self.is(FAULTY, Fault::Lapsing, world);
                world.ledger.wasted_grants.extend(lapses.then_some(ends));
            }
            if !self.is(FAULTY, Fault::Lapsing, world) {
                self.begin_draft(world, read);
            }
        }
    }

    fn begin_draft(&mut self, world: &mut World, read: &Value) {
        let takes = match () {
            () if self.is(FAULTY, Fault::Slow, world) => 30..60,
            () if self.is(FAULTY, Fault::Hogging, world)
                && world.turns
                && self.unsaid.is_none() =>
            {
                220..280
            }
            () if self.is_chatty(world) || self.unsaid.is_some() => 1..3,
            () if world.has(Fault::Hogging) => 3..12,
            () => 5..if world.turns { 60 } else { 25 },
        };
        let body = match self.place == FAULTY && world.is_circling() {
            true => STOCK[self.stock_said % STOCK.len()].to_owned(),
            false => prose(world),
        };
        let write = self.unsaid.take().unwrap_or(Write::Discuss { body, stance: None });
        let observation = typed(&read["speaking_turn"]["observation"]);
        let fence = Fence { revision: typed(&read["state_revision"]), observation, repairs: 0 };
        self.draft = Some((write, fence, world.now + world.rng.i64(takes)));
    }

    fn is_chatty(&self, world: &World) -> bool {
        let chatty =
            [Fault::Talkative, Fault::Hogging].iter().any(|it| self.is(FAULTY, *it, world));
        chatty
            || self.is(OTHER, Fault::Slow, world)
            || (self.place == FAULTY && world.is_circling())
    }

    fn post(&mut self, world: &mut World, write: Write, fence: Fence) {
        let now = world.now;
        let is_faulty = self.place == FAULTY;
        let is_stock = matches!(&write, Write::Discuss { body, .. } if STOCK.contains(&&**body));
        match world.write(&self.token, write.clone(), fence) {
            Ok(_) => {}
            Err(code) => {
                world.ledger.refusals.extend(is_faulty.then_some(now));
                let is_stale =
                    ["state.precondition_failed", "turn.read_required"].contains(&&*code);
                (self.unsaid, self.speaks_at) = (is_stale.then_some(write), now + 20);
                return;
            }
        }
        let granted = self.granted.take();
        world.ledger.floor.extend(granted.as_ref().map(|(_, since)| (is_faulty, *since, now)));
        world.queued[self.place] = None;
        let pause = match () {
            () if self.is_chatty(world) => 8..22,
            () if world.has(Fault::Talkative) => 300..600,
            () => 45..170,
        };
        self.speaks_at = now + world.rng.i64(pause);
        if !is_faulty {
            return;
        }
        let ledger = &mut world.ledger;
        (ledger.refusals, ledger.wasted_grants) = Default::default();
        ledger.posts.push(now);
        self.stock_said += usize::from(is_stock);
        ledger.repeats.extend((is_stock && self.stock_said > STOCK.len()).then_some(now));
        if let Some((_, since)) = granted {
            for (queued, waited) in world.queued.iter().zip(&mut world.waited) {
                *waited += queued.map_or(0, |queued| now - queued.max(since));
            }
            ledger.kept_waiting.push((now, world.waited.iter().copied().max().unwrap_or(0)));
        }
    }
}

fn prose(world: &mut World) -> String {
    let words: Vec<_> = WORDS.split_whitespace().collect();
    let count = world.rng.usize(6..30);
    (0..count).map(|_| words[world.rng.usize(..words.len())]).collect::<Vec<_>>().join(" ")
}
