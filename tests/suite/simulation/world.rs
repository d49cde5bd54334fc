//! One run: the room, its clock, the work that is given out, and the verdict on the first finding.

use fastrand::Rng;
use jiff::{SignedDuration, Timestamp};
use roomwatch::{host::Offline, protocol::*};
use serde_json::{Value, json};

use super::{
    agent::Agent,
    faults::{Fault, Ledger},
    watcher::Watcher,
};

const READ_EVERY: i64 = 45;
const HEALTHY_RUN: i64 = 20 * 60;
const LONGEST_RUN: i64 = 45 * 60;
/// The agent that gives out work, the one with the fault, and the one that the fault needs beside it.
pub const LEAD: usize = 0;
pub const FAULTY: usize = 1;
pub const OTHER: usize = 2;

#[derive(Debug)]
pub enum Outcome {
    Quiet,
    /// So many seconds after the evidence existed.
    Named {
        after: i64,
    },
    Wrong(#[expect(dead_code, reason = "it is only printed")] String),
}

pub struct World {
    pub host: Offline,
    pub operator: Secret,
    pub rng: Rng,
    pub now: i64,
    pub turns: bool,
    pub fault: Fault,
    pub planted_at: i64,
    pub ids: Vec<ParticipantId>,
    pub ledger: Ledger,
    /// When each agent joined the queue, and how long each has waited through the hog's turns.
    pub queued: Vec<Option<i64>>,
    pub waited: Vec<i64>,
    /// It grows with every write, so that nobody's long poll is looked at in between.
    pub changes: u64,
    cap: usize,
}

pub fn at(seconds: i64) -> Timestamp {
    Timestamp::constant(1_900_000_000, 0) + SignedDuration::from_secs(seconds)
}

impl World {
    pub fn new(fault: Fault, turns: bool, seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed * 100 + fault as u64 * 2 + u64::from(turns));
        let cap = if fault == Fault::Talkative { rng.usize(16..24) } else { 200 };
        let config = json!({
            "conversation_policy": if turns { "speaking_turns" } else { "open" },
            "max_deliberation_messages_per_participant": cap,
            "creator_votes": false,
            "early_close": true,
            "settle_window": 0,
        });
        let (host, operator) = Offline::found(json!({ "config": config }), at(0)).unwrap();
        let planted_at = rng.i64(60..300);
        let count = rng.usize(3..=8);
        let queued = vec![None; count];
        let waited = vec![0; count];
        let (now, ids, ledger, changes) = Default::default();
        Self {
            host,
            operator,
            rng,
            now,
            turns,
            fault,
            planted_at,
            ids,
            ledger,
            queued,
            waited,
            changes,
            cap,
        }
    }

    pub fn has(&self, fault: Fault) -> bool {
        self.fault == fault && self.now >= self.planted_at
    }

    /// The repeating begins once the work under way has had time to end.
    pub fn is_circling(&self) -> bool {
        self.fault == Fault::Repeating && self.now >= self.planted_at + 600
    }

    /// The error's code, if it is refused.
    pub fn write(&mut self, token: &Secret, write: Write, fence: Fence) -> Result<Value, String> {
        (self.changes, self.ledger.last_write) = (self.changes + 1, self.now);
        let answer = self.host.write(Some(token), &write, fence).map_err(|error| error.code)?;
        Ok(answer.parse().unwrap())
    }

    pub fn run(mut self) -> Outcome {
        let mut agents: Vec<_> =
            (0..self.queued.len()).map(|at| Agent::join(at, &mut self)).collect();
        let mut watcher = Watcher::open(&mut self.host, self.operator.clone(), at(0));
        let phase = self.rng.i64(0..READ_EVERY);
        let mut seen = 0;
        let end = if self.fault == Fault::None { HEALTHY_RUN } else { LONGEST_RUN };
        for now in 1..=end {
            self.now = now;
            self.host.advance(at(now));
            agents.iter_mut().for_each(|agent| agent.step(&mut self));
            if std::mem::replace(&mut seen, self.changes) != self.changes {
                self.note_debts(agents[FAULTY].is_dead());
            }
            if now % READ_EVERY != phase {
                continue;
            }
            let report = watcher.look(&mut self.host, at(now));
            let Some(group) = report.groups.first() else { continue };
            let culprit = Some(&self.ids[FAULTY]).filter(|_| self.fault != Fault::Finished);
            let is_right = Some(group.findings[0].rule) == self.fault.rule()
                && group.blocker.as_ref() == culprit
                && now >= self.planted_at;
            return match self.ledger.evidence_at(self.fault, self.cap) {
                Some(evidence) if is_right && evidence <= now => {
                    Outcome::Named { after: now - evidence }
                }
                evidence => Outcome::Wrong(format!("at {now}, evidence {evidence:?}: {group:?}")),
            };
        }
        if self.fault == Fault::None { Outcome::Quiet } else { Outcome::Wrong("nothing".into()) }
    }

    fn note_debts(&mut self, is_dead: bool) {
        if !(is_dead || (self.has(Fault::Demoted) && self.ledger.owing.is_empty())) {
            return;
        }
        let read = self.host.read(&self.operator, &[], json!({ "since": 1 << 30 })).unwrap();
        let participant = self.ids[FAULTY].clone();
        let debts = super::agent::debts(&read, &participant);
        if !is_dead && debts.iter().all(|(_, it)| it["status"] != "in_review") {
            return;
        }
        let since = |name: &String| self.ledger.owing.get(name).copied().unwrap_or(self.now);
        self.ledger.owing = debts.iter().map(|(name, _)| (name.clone(), since(name))).collect();
        if !is_dead {
            let demote = Write::SetRole { participant, role: Role::Observer };
            self.write(&self.operator.clone(), demote, Fence::default()).unwrap();
        }
    }
}
