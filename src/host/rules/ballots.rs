//! Choosing and abstaining, and ending a vote early once its outcome is certain.

use super::{
    decisions::{Motion, Phase},
    settings::Secrecy,
    *,
};
use crate::protocol::tally::{Rule, Turnout};

/// How often a change of outcome can start the settling over.
const RESTARTS: usize = 4;

#[derive(Clone, Serialize, Deserialize)]
pub struct Response {
    pub participant_id: ParticipantId,
    pub at: Timestamp,
    /// An index into the options. None is an abstention.
    pub option: Option<usize>,
    /// The rationale, or the reason for abstaining.
    pub why: Option<String>,
}

/// The pause between an outcome becoming certain and its sealing.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Settle {
    pub until: Option<Timestamp>,
    pub winner: Option<usize>,
    starts: usize,
}

#[derive(Deserialize)]
pub struct Vote {
    choice: Ballot,
    rationale: Option<String>,
    decision: Option<DecisionNumber>,
}

#[derive(Deserialize)]
pub struct Pass {
    reason: String,
    decision: Option<DecisionNumber>,
}

impl Motion {
    pub fn response_of(&self, id: &ParticipantId) -> Option<&Response> {
        self.responses.iter().find(|response| response.participant_id == *id)
    }

    pub fn option(&self, index: Option<usize>) -> Option<&str> {
        self.options.get(index?).map(String::as_str)
    }

    /// By exact text, or else by number, as `5` or `#5`.
    fn option_called(&self, called: &str) -> Option<usize> {
        self.options.iter().position(|option| option == called).or_else(|| {
            let number: usize = called.strip_prefix('#').unwrap_or(called).parse().ok()?;
            number.checked_sub(1).filter(|index| *index < self.options.len())
        })
    }
}

impl Room {
    pub(super) fn is_eligible(&self, motion: &Motion, member: &Member) -> bool {
        self.votes(member) && motion.eligible.as_ref().is_none_or(|ids| ids.contains(&member.id))
    }

    pub(super) fn electorate(&self, motion: &Motion) -> impl Iterator<Item = &Member> {
        self.rows.members.listed().filter(move |member| self.is_eligible(motion, member))
    }

    /// The responses that count. Someone made an observer loses theirs, until the seal fixes them.
    pub(super) fn counted<'a>(&self, motion: &'a Motion) -> impl Iterator<Item = &'a Response> {
        motion.responses.iter().filter(move |response| {
            let member = self.rows.members.get(&response.participant_id);
            motion.seal.is_some() || member.is_some_and(|member| self.is_eligible(motion, member))
        })
    }

    pub(super) fn turnout(&self, motion: &Motion) -> Turnout {
        if let Some(seal) = &motion.seal {
            return seal.turnout.clone();
        }
        // A quorum is also a floor under the electorate, unless that was named one by one.
        let floor = self.head.settings.quorum.filter(|_| motion.eligible.is_none());
        let eligible = self.electorate(motion).count().max(floor.unwrap_or(0));
        let mut turnout = Turnout { counts: vec![0; motion.options.len()], abstained: 0, eligible };
        for response in self.counted(motion) {
            let count = response.option.and_then(|index| turnout.counts.get_mut(index));
            *count.unwrap_or(&mut turnout.abstained) += 1;
        }
        turnout
    }

    /// How many responses the decision needs.
    pub(super) fn quorum(&self, motion: &Motion, turnout: &Turnout) -> usize {
        let asked = self.head.settings.quorum.unwrap_or(1);
        if motion.agreement { turnout.eligible } else { asked.min(turnout.eligible.max(1)) }
    }

    pub(super) fn rule(&self, motion: &Motion, turnout: &Turnout) -> Rule {
        if motion.agreement {
            return Rule::unanimity(motion.options.clone());
        }
        let settings = &self.head.settings;
        let quorum = tally::share(self.quorum(motion, turnout), turnout.eligible);
        let rule = Rule::of(&settings.mechanism, motion.options.clone(), quorum);
        match settings.threshold {
            Some(pass_threshold) => Rule {
                pass_threshold,
                pass_threshold_comparison: tally::Comparison::Inclusive,
                ..rule
            },
            None => rule,
        }
    }

    pub(super) fn secrecy(&self, motion: &Motion) -> Secrecy {
        motion.secrecy.max(self.head.settings.choice_visibility)
    }

    fn motion_to_answer(&self, who: &Member, number: Option<DecisionNumber>) -> Ruling<Motion> {
        let motion = self.open_motion(number)?;
        require!(
            self.is_eligible(motion, who),
            Refusal::forbidden(
                "choice.not_eligible",
                format!("you have no vote on {}", motion.label())
            )
        );
        require!(
            motion.phase != Phase::Proposing,
            Refusal::bad("decision.proposing", "options are still being collected")
                .hint("wait for the choosing to start")
        );
        Ok(motion.clone())
    }

    pub(super) fn choose(&mut self, who: &Member, vote: Vote) -> Ruling {
        let motion = self.motion_to_answer(who, vote.decision)?;
        let Ballot::One(called) = vote.choice else {
            let mechanism = &self.head.settings.mechanism;
            return Err(Refusal::invalid(format!("a {mechanism} ballot is a single option")));
        };
        let option = motion.option_called(&called).ok_or_else(|| {
            Refusal::bad(
                "choice.invalid_option",
                format!("that is no option of {}", motion.label()),
            )
            .hint(format!(
                "give an option's exact text, or its number up to {}",
                motion.options.len()
            ))
        })?;
        let why = optional(text, "rationale", vote.rationale, limit::NOTE)?;

        let shown = match self.secrecy(&motion) {
            Secrecy::Live => present(json!({ "option": option + 1, "rationale": why })),
            _ => json!({ "choice_redacted": true }),
        };
        let data =
            merged(shown.clone(), json!({ "option": null, "option_number": shown["option"] }));
        let news = News::event("vote.cast", Some(who), present(data));
        let revised = motion.response_of(&who.id).map(|_| true);
        let entry = merged(shown, present(json!({ "revised": revised })));
        self.publish_on(&motion, news, "choice_submitted", entry);
        self.rows.members.put(Member { voted_at: Some(self.now), ..who.clone() });
        let cast = json!({
            "cast_choice": motion.option(Some(option)),
            "agreement": motion.agreement.then_some(true),
        });
        Ok(merged(present(cast), self.respond(motion, who, Some(option), why)))
    }

    pub(super) fn abstain(&mut self, who: &Member, pass: Pass) -> Ruling {
        let motion = self.motion_to_answer(who, pass.decision)?;
        require!(
            !motion.agreement,
            Refusal::invalid("an agreement needs everyone's acceptance, so nobody can abstain")
        );
        text("reason", &pass.reason, limit::REASON)?;
        let revised = motion.response_of(&who.id).map(|_| true);
        let entry = present(json!({ "reason": pass.reason, "revised": revised }));
        let news = News::event("choice.abstained", Some(who), entry.clone());
        self.publish_on(&motion, news, "abstained", entry);
        let answer = json!({ "abstained": true, "reason": pass.reason });
        Ok(merged(answer, self.respond(motion, who, None, Some(pass.reason))))
    }

    fn respond(
        &mut self,
        mut motion: Motion,
        who: &Member,
        option: Option<usize>,
        why: Option<String>,
    ) -> Value {
        motion.responses.retain(|response| response.participant_id != who.id);
        motion.responses.push(Response {
            participant_id: who.id.clone(),
            at: self.now,
            option,
            why,
        });
        self.rows.motions.put(motion.clone());
        let motion = self.reconsider(motion);
        let seal = motion.seal.as_ref();
        present(json!({
            "ok": true,
            "slug": self.head.slug,
            "status": motion.status(),
            "settling": self.settling(&motion),
            "resolved_outcome": seal.map(|seal| &seal.outcome),
            "resolved_winner": seal.and_then(|seal| motion.option(seal.winner)),
        }))
    }

    /// For when the electorate or the rules have changed.
    pub(super) fn reconsider_decisions(&mut self) {
        for motion in self.rows.motions.listed().cloned().collect::<Vec<_>>() {
            self.reconsider(motion);
        }
    }

    pub(super) fn pass_decision_deadlines(&mut self) {
        for motion in self.rows.motions.listed().cloned().collect::<Vec<_>>() {
            match motion.phase {
                _ if motion.next_deadline() > self.now => self.reconsider(motion),
                Phase::Proposing => self.open_voting(motion, None),
                Phase::Fluid | Phase::Frozen => self.seal(motion, None),
            };
        }
    }

    /// Starts, restarts, stops or skips the settling, as the count now stands.
    fn reconsider(&mut self, mut motion: Motion) -> Motion {
        let turnout = self.turnout(&motion);
        let rule = self.rule(&motion, &turnout);
        let winner = rule.count(&turnout, motion.id.as_str()).winner();
        let certain = match motion.agreement {
            true => winner.is_some(),
            false => self.head.settings.early_close && rule.is_locked(&turnout, motion.id.as_str()),
        };
        let certain = certain && (motion.eligible.is_some() || self.awaited().next().is_none());

        let pause = if motion.completes.is_some() { 0 } else { self.head.settings.settle_window };
        let Settle { until, starts, .. } = motion.settle;
        let settle = match until {
            _ if !certain => Settle { starts, ..Settle::default() },
            Some(_) if motion.settle.winner == winner => return motion,
            _ if pause == 0 || starts > RESTARTS => return self.seal(motion, None),
            _ => Settle { until: Some(later(self.now, pause)), winner, starts: starts + 1 },
        };
        if settle != motion.settle {
            motion.settle = settle;
            self.rows.motions.put(motion.clone());
        }
        motion
    }
}
