//! Ending a decision, and the chain of signed receipts.

use super::{
    decisions::StoredDecision,
    settings::{Lifetime, Secrecy},
    *,
};
use crate::protocol::tally::{Tally, Turnout};

const CANCELED: &str = "canceled";

#[derive(Clone, Serialize, Deserialize)]
pub struct Receipt {
    pub receipt_jws: String,
    pub receipt_hash: String,
    pub prev_hash: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Seal {
    pub at: Timestamp,
    pub outcome: String,
    pub winner: Option<usize>,
    pub turnout: Turnout,
    pub scores: Vec<Option<f64>>,
    pub quorum_met: bool,
    pub receipt: Receipt,
}

pub struct Cancellation<'a> {
    pub by: &'a Member,
    pub authority: &'a str,
    pub reason: &'a str,
}

#[derive(Deserialize)]
pub struct Reason {
    reason: String,
}

impl StoredDecision {
    pub fn tallies(&self, scores: &[Option<f64>]) -> Value {
        let scored = self.options.iter().zip(scores);
        scored.filter_map(|(option, score)| Some((option, tally::number((*score)?)))).collect()
    }
}

impl Room {
    pub(super) fn cancel_decision(&mut self, who: &Member, which: &str, why: Reason) -> Ruling {
        self.authorize(who, &self.head.settings.conclusion_authority, "cancel a decision")?;
        prose("reason", &why.reason, limit::REASON)?;
        let decision = self.undecided_called(which)?.clone();
        let cancellation =
            Cancellation { by: who, authority: "conclusion_authority", reason: &why.reason };
        let decision = self.seal(decision, Some(cancellation));
        Ok(json!({
            "ok": true,
            "canceled": true,
            "reason": why.reason,
            "decision": self.summary(&decision, Some(who)),
            "receipt_hash": decision.seal.map(|seal| seal.receipt.receipt_hash),
        }))
    }

    /// Ends a decision on its count, or by cancellation, and tells the action that waited for it.
    pub(super) fn seal(
        &mut self,
        mut decision: StoredDecision,
        cancellation: Option<Cancellation>,
    ) -> StoredDecision {
        decision.responses = self.counted(&decision).cloned().collect();
        decision.secrecy = self.secrecy(&decision);
        let turnout = self.turnout(&decision);
        let rule = self.rule(&decision, turnout);
        let Tally { outcome: counted, scores } =
            rule.count(&self.cast(&decision), turnout, decision.id.as_str());
        let (word, status, winner) = match cancellation {
            Some(_) => (CANCELED, CANCELED, None),
            None => (counted.word(), counted.status(), counted.winner()),
        };

        // A verifier replays whatever signs a rule, and nothing was counted in these two cases.
        let mut parameters = json!({ "question": decision.question, "options": decision.options });
        if cancellation.is_none() && !decision.options.is_empty() {
            parameters = merged(parameters, rule.parameters());
            parameters["agreement"] = json!(decision.agreement);
        }
        let ending = json!({
            "mechanism": { "kind": self.mechanism(&decision), "parameters": parameters },
            "outcome": {
                "status": status,
                "winning_option": decision.option(winner),
                "tallies": decision.tallies(&scores),
                "diagnostics": { "cast_votes": turnout.cast, "eligible_voters": turnout.eligible },
            },
            "action_completion": decision.completes,
            "cancellation": cancellation.as_ref().map(|it| {
                json!({
                    "reason": it.reason,
                    "canceled_by": it.by.urn(),
                    "authority": it.authority,
                })
            }),
        });
        let receipt = self.sign(&decision.id, merged(self.proceedings(&decision), present(ending)));

        let data = json!({
            "seq": decision.number,
            "question": decision.question,
            "resolved_outcome": word,
            "resolved_winner": decision.option(winner),
            "receipt_hash": receipt.receipt_hash,
        });
        let entry = json!({
            "question": decision.question,
            "outcome": word,
            "winner": decision.option(winner),
        });
        let reason = present(json!({ "reason": cancellation.as_ref().map(|it| it.reason) }));
        let news = News::event("decision.completed", cancellation.as_ref().map(|it| it.by), data);
        self.publish_on(&decision, news, "decision_resolved", merged(entry, reason));

        let quorum_met = counted != tally::Decided::NoQuorum;
        let outcome = word.into();
        decision.seal =
            Some(Seal { at: self.now, outcome, winner, turnout, scores, quorum_met, receipt });
        self.rows.decisions.put(decision.clone());
        if let Some(completion) = &decision.completes {
            self.settle_completion(completion, winner.is_some(), cancellation.map(|it| it.by));
        }
        decision
    }

    /// The part of a receipt that says who answered, and when.
    fn proceedings(&self, decision: &StoredDecision) -> Value {
        let mut votes = Vec::new();
        let mut abstentions = Vec::new();
        for response in &decision.responses {
            let agent = match (&response.agent, &response.marks) {
                (Some(agent), _) => Some(agent.did.clone()),
                (None, Some(_)) => Some(format!("participant:{}", response.participant_id)),
                (None, None) => self.rows.members.get(&response.participant_id).map(Member::urn),
            };
            match &response.marks {
                Some(_) if decision.secrecy == Secrecy::Never => {}
                Some(marks) => votes.push(json!({
                    "agent_id": agent,
                    "choice": decision.ballot(marks),
                    "weight": 1,
                    "cast_at": response.at,
                    "mandate_ref": response.agent.as_ref().map(|agent| &agent.mandate_id),
                    "signature": null,
                })),
                None => abstentions.push(json!({
                    "agent_id": agent,
                    "reason": response.why,
                    "declared_at": response.at,
                })),
            }
        }
        json!({
            "decision_kind": match self.head.settings.r#type {
                Lifetime::Persistent => "standing",
                Lifetime::Ephemeral => "ephemeral",
            },
            "sequence": decision.number,
            "windows": windows(decision.opened_at, decision.voting_opens_at.min(self.now), self.now),
            "deliberation_message_count": self.spoken.since(Timestamp::MIN, Some(&decision.id), None),
            "votes": votes,
            "abstentions": abstentions,
        })
    }

    pub(super) fn sign_conclusion(&mut self, who: &Member, statement: Option<&str>) -> Receipt {
        let claim = json!({
            "decision_kind": "conclusion",
            "sequence": self.rows.decisions.all().len() + 1,
            "mechanism": {
                "kind": self.head.settings.mechanism,
                "parameters": { "question": "Close the room", "options": [] },
            },
            "windows": windows(self.head.created_at, self.now, self.now),
            "deliberation_message_count": 0,
            "votes": [],
            "outcome": {
                "status": "completed",
                "winning_option": null,
                "tallies": {},
                "diagnostics": { "cast_votes": 0, "eligible_voters": 0 },
            },
            "closing_statement": statement,
            "concluded_by": who.urn(),
        });
        let id = DecisionId::new(self.new_id());
        self.sign(&id, claim)
    }

    /// Signs a claim as the next link of the chain.
    fn sign(&mut self, id: &DecisionId, claim: Value) -> Receipt {
        let url = self.url();
        let prev_hash = self.head.last_receipt.take();
        let link =
            json!({ "decision_id": id, "room_id": url, "overrides": [], "prev_hash": prev_hash });
        let receipt_jws = self.charter.signer.sign(&json!({
            "iss": url,
            "aud": url,
            "jti": format!("urn:uuid:{id}"),
            "iat": self.now.as_second(),
            "grp": merged(claim, link),
        }));
        let receipt_hash = receipt::hash(&receipt_jws);
        self.head.last_receipt = Some(receipt_hash.clone());
        Receipt { receipt_jws, receipt_hash, prev_hash }
    }
}

fn windows(opened: Timestamp, voting: Timestamp, ended: Timestamp) -> Value {
    json!({
        "deliberation_started_at": opened,
        "voting_started_at": voting,
        "voting_ended_at": ended,
        "cooldown_ended_at": ended,
    })
}
