//! Ending a decision, and the chain of signed receipts.

use super::{
    decisions::Motion,
    settings::{Lifetime, Secrecy},
    *,
};
use crate::protocol::tally::Turnout;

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

impl Motion {
    pub fn tallies(&self, turnout: &Turnout) -> Value {
        json!(self.options.iter().zip(&turnout.counts).collect::<BTreeMap<_, _>>())
    }
}

impl Room {
    pub(super) fn cancel_decision(&mut self, who: &Member, which: &str, why: Reason) -> Ruling {
        self.authorize(who, &self.head.settings.conclusion_authority, "cancel a decision")?;
        prose("reason", &why.reason, limit::REASON)?;
        let motion = self.open_motion_called(which)?.clone();
        let cancellation =
            Cancellation { by: who, authority: "conclusion_authority", reason: &why.reason };
        let motion = self.seal(motion, Some(cancellation));
        Ok(json!({
            "ok": true,
            "canceled": true,
            "reason": why.reason,
            "decision": self.summary(&motion, Some(who)),
            "receipt_hash": motion.seal.map(|seal| seal.receipt.receipt_hash),
        }))
    }

    /// Ends a decision on its count, or by cancellation, and tells the action that waited for it.
    pub(super) fn seal(
        &mut self,
        mut motion: Motion,
        cancellation: Option<Cancellation>,
    ) -> Motion {
        motion.responses = self.counted(&motion).cloned().collect();
        motion.secrecy = self.secrecy(&motion);
        let turnout = self.turnout(&motion);
        let rule = self.rule(&motion, &turnout);
        let counted = rule.count(&turnout, motion.id.as_str());
        let (word, status, winner) = match cancellation {
            Some(_) => (CANCELED, CANCELED, None),
            None => (counted.word(), counted.status(), counted.winner()),
        };

        // A verifier replays whatever signs a rule, and nothing was counted in these two cases.
        let mut parameters = json!({ "question": motion.question, "options": motion.options });
        if cancellation.is_none() && !motion.options.is_empty() {
            let kind = json!({ "ballot_mode": "single_choice", "agreement": motion.agreement });
            parameters = merged(merged(parameters, json!(rule)), kind);
        }
        let mechanism = match &self.head.settings.mechanism {
            Mechanism::Plurality if motion.agreement => &Mechanism::SimpleMajority,
            mechanism => mechanism,
        };
        let ending = json!({
            "mechanism": { "kind": mechanism, "parameters": parameters },
            "outcome": {
                "status": status,
                "winning_option": motion.option(winner),
                "tallies": motion.tallies(&turnout),
                "diagnostics": { "cast_votes": turnout.cast(), "eligible_voters": turnout.eligible },
            },
            "action_completion": motion.completes,
            "cancellation": cancellation.as_ref().map(|it| {
                json!({
                    "reason": it.reason,
                    "canceled_by": it.by.urn(),
                    "authority": it.authority,
                })
            }),
        });
        let receipt = self.sign(&motion.id, merged(self.proceedings(&motion), present(ending)));

        let data = json!({
            "seq": motion.number,
            "question": motion.question,
            "resolved_outcome": word,
            "resolved_winner": motion.option(winner),
            "receipt_hash": receipt.receipt_hash,
        });
        let entry = json!({
            "question": motion.question,
            "outcome": word,
            "winner": motion.option(winner),
        });
        let reason = present(json!({ "reason": cancellation.as_ref().map(|it| it.reason) }));
        let news = News::event("decision.completed", cancellation.as_ref().map(|it| it.by), data);
        self.publish_on(&motion, news, "decision_resolved", merged(entry, reason));

        let quorum_met = counted != tally::Outcome::NoQuorum;
        let outcome = word.into();
        motion.seal = Some(Seal { at: self.now, outcome, winner, turnout, quorum_met, receipt });
        self.rows.motions.put(motion.clone());
        if let Some(completion) = &motion.completes {
            self.settle_completion(completion, winner.is_some(), cancellation.map(|it| it.by));
        }
        motion
    }

    /// The part of a receipt that says who answered, and when.
    fn proceedings(&self, motion: &Motion) -> Value {
        let (mut votes, mut abstentions) = (Vec::new(), Vec::new());
        for response in &motion.responses {
            let agent = self.rows.members.get(&response.participant_id).map(Member::urn);
            match motion.option(response.option) {
                Some(_) if motion.secrecy == Secrecy::Never => {}
                Some(choice) => votes.push(json!({
                    "agent_id": agent,
                    "choice": choice,
                    "weight": 1,
                    "cast_at": response.at,
                    "mandate_ref": null,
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
            "sequence": motion.number,
            "windows": windows(motion.opened_at, motion.voting_opens_at.min(self.now), self.now),
            "deliberation_message_count": self.spoken.since(Timestamp::MIN, Some(&motion.id), None),
            "votes": votes,
            "abstentions": abstentions,
        })
    }

    pub(super) fn sign_conclusion(&mut self, who: &Member, statement: Option<&str>) -> Receipt {
        let claim = json!({
            "decision_kind": "conclusion",
            "sequence": self.rows.motions.all().len() + 1,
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
        let (url, prev_hash) = (self.url(), self.head.last_receipt.take());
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
