//! Choosing and abstaining, and ending a vote early once its outcome is certain.

use super::{
    decisions::{Phase, StoredDecision},
    settings::Secrecy,
    *,
};
use crate::protocol::tally::{Marks, Method, Rule, Spoiled, TieBreak, Turnout, Vote};

/// How often a change of outcome can start the settling over.
const RESTARTS: usize = 4;

#[derive(Clone, Serialize, Deserialize)]
pub struct Response {
    pub participant_id: ParticipantId,
    pub at: Timestamp,
    /// None is an abstention.
    pub marks: Option<Marks>,
    /// Whose mandate it was cast under.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<mandates::Agent>,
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
pub struct Choice {
    choice: Ballot,
    weight: Option<f64>,
    rationale: Option<String>,
    decision: Option<DecisionNumber>,
}

#[derive(Deserialize)]
pub struct Pass {
    reason: String,
    decision: Option<DecisionNumber>,
}

pub fn is_majority(mechanism: &Mechanism) -> bool {
    matches!(mechanism, Mechanism::SimpleMajority | Mechanism::Supermajority)
}

impl Response {
    /// The option that it chose, if it is a single choice.
    pub fn option(&self) -> Option<usize> {
        self.marks.as_ref()?.single()
    }
}

impl StoredDecision {
    pub fn ballot(&self, marks: &Marks) -> Ballot {
        marks.to_ballot(|index| self.option(Some(index)).unwrap_or_default().into())
    }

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
    pub(super) fn is_eligible(&self, decision: &StoredDecision, member: &Member) -> bool {
        self.votes(member) && decision.eligible.as_ref().is_none_or(|ids| ids.contains(&member.id))
    }

    pub(super) fn electorate(&self, decision: &StoredDecision) -> impl Iterator<Item = &Member> {
        self.rows.members.listed().filter(move |member| self.is_eligible(decision, member))
    }

    /// The responses that count. Someone made an observer loses theirs, until the seal fixes them.
    pub(super) fn counted<'a>(
        &self,
        decision: &'a StoredDecision,
    ) -> impl Iterator<Item = &'a Response> {
        decision.responses.iter().filter(move |response| {
            let member = self.rows.members.get(&response.participant_id);
            decision.seal.is_some()
                || member.is_some_and(|member| self.is_eligible(decision, member))
        })
    }

    pub(super) fn turnout(&self, decision: &StoredDecision) -> Turnout {
        if let Some(seal) = &decision.seal {
            return seal.turnout;
        }
        // A quorum is also a floor under the electorate, unless that was named one by one.
        let floor = self.head.settings.quorum.filter(|_| decision.eligible.is_none());
        let eligible = self.electorate(decision).count().max(floor.unwrap_or(0));
        let cast = self.cast(decision).len();
        let responded = self.counted(decision).count();
        Turnout { cast, abstained: responded - cast, eligible }
    }

    /// The ballots that count, in the order of casting.
    pub(super) fn cast<'a>(&self, decision: &'a StoredDecision) -> Vec<Vote<'a>> {
        let marks = self.counted(decision).filter_map(|response| response.marks.as_ref());
        marks.map(|marks| Vote { marks, weight: 1.0 }).collect()
    }

    /// The room's own, but an action's completion is agreed to by single choice in any room.
    pub(super) fn mechanism(&self, decision: &StoredDecision) -> &Mechanism {
        match &self.head.settings.mechanism {
            own if decision.agreement && !is_majority(own) => &Mechanism::SimpleMajority,
            own => own,
        }
    }

    /// How many responses the decision needs.
    pub(super) fn quorum(&self, decision: &StoredDecision, turnout: Turnout) -> usize {
        let asked = self.head.settings.quorum.unwrap_or(1);
        if decision.agreement { turnout.eligible } else { asked.min(turnout.eligible.max(1)) }
    }

    pub(super) fn rule<'a>(&self, decision: &'a StoredDecision, turnout: Turnout) -> Rule<'a> {
        if decision.agreement {
            return Rule::unanimity(&decision.options);
        }
        let settings = &self.head.settings;
        let quorum = tally::share(self.quorum(decision, turnout), turnout.eligible);
        let mut rule = Rule::of(&settings.mechanism, &decision.options, quorum);
        if turnout.cast == 0 {
            // Or else a ranked count would draw a winner that nobody chose.
            rule.tie_break = TieBreak::NoPass;
        }
        settings.own_threshold().map_or(rule, |share| rule.needing(share))
    }

    pub(super) fn secrecy(&self, decision: &StoredDecision) -> Secrecy {
        decision.secrecy.max(self.head.settings.choice_visibility)
    }

    fn decision_to_answer(
        &self,
        who: &Member,
        number: Option<DecisionNumber>,
    ) -> Ruling<StoredDecision> {
        let decision = self.undecided(number)?;
        require!(
            self.is_eligible(decision, who),
            Refusal::forbidden(
                "choice.not_eligible",
                format!("you have no vote on {}", decision.label())
            )
        );
        require!(
            decision.phase != Phase::Proposing,
            Refusal::bad("decision.proposing", "options are still being collected")
                .hint("wait for the choosing to start")
        );
        Ok(decision.clone())
    }

    /// The ballot as it will be counted. One that would not count is refused, so nobody is misled.
    fn marks(
        &self,
        decision: &StoredDecision,
        mandate: Option<&Mandate>,
        choice: &Choice,
    ) -> Ruling<Marks> {
        let rule = self.rule(decision, self.turnout(decision));
        let read = rule.read(&choice.choice, |called| decision.option_called(called));
        let read = read.and_then(|marks| match (marks.points(), rule.method) {
            (points, _) if points.is_empty() => Err(Spoiled::Blank),
            (points, Method::Quadratic { .. }) if points.iter().any(|it| it.1.fract() != 0.0) => {
                Err(Spoiled::Shape)
            }
            (points, Method::Quadratic { .. }) => Ok((marks, points.iter().map(|it| it.1).sum())),
            _ => Ok((marks, 1.0)),
        });
        let (marks, weight) = read.map_err(|spoiled| {
            let unknown = spoiled == Spoiled::UnknownOption;
            let code = if unknown { "choice.invalid_option" } else { "input.invalid" };
            let how = self.how_to_choose(Some(decision));
            let options = decision.options.len();
            Refusal::bad(code, spoiled.to_string())
                .hint(format!("{how}; {} has {options} options", decision.label()))
        })?;
        let weight = choice.weight.unwrap_or(0.0).max(weight);
        mandate.iter().try_for_each(|mandate| mandate.check_weight(weight))?;
        require!(
            choice.weight.is_none_or(|weight| weight == 1.0),
            Refusal::invalid("every ballot has a weight of 1 on this host")
        );
        Ok(marks)
    }

    pub(super) fn choose(
        &mut self,
        who: &Member,
        mandate: Option<&Mandate>,
        choice: Choice,
    ) -> Ruling {
        let decision = self.decision_to_answer(who, choice.decision)?;
        let marks = self.marks(&decision, mandate, &choice)?;
        let why = optional(text, "rationale", choice.rationale, limit::NOTE)?;

        let ballot = json!(decision.ballot(&marks));
        let number = marks.single().map(|at| at + 1);
        let shown = match self.secrecy(&decision) {
            Secrecy::Live => {
                let spelt = number.is_none().then(|| ballot.to_string());
                present(json!({ "option": number, "choice": spelt, "rationale": why }))
            }
            _ => json!({ "choice_redacted": true }),
        };
        let data =
            merged(shown.clone(), json!({ "option": null, "option_number": shown["option"] }));
        let news = News::event("vote.cast", Some(who), present(data));
        let revised = decision.response_of(&who.id).map(|_| true);
        let entry = merged(shown, present(json!({ "revised": revised })));
        self.publish_on(&decision, news, "choice_submitted", entry);
        self.rows.members.put(Member { voted_at: Some(self.now), ..who.clone() });
        let cast = json!({
            "cast_choice": ballot,
            "agreement": decision.agreement.then_some(true),
        });
        let response = Response {
            marks: Some(marks),
            agent: mandate.map(Mandate::agent),
            ..self.response(who, why)
        };
        Ok(merged(present(cast), self.respond(decision, response)))
    }

    pub(super) fn abstain(&mut self, who: &Member, pass: Pass) -> Ruling {
        let decision = self.decision_to_answer(who, pass.decision)?;
        require!(
            !decision.agreement,
            Refusal::invalid("an agreement needs everyone's acceptance, so nobody can abstain")
        );
        text("reason", &pass.reason, limit::REASON)?;
        let revised = decision.response_of(&who.id).map(|_| true);
        let entry = present(json!({ "reason": pass.reason, "revised": revised }));
        let news = News::event("choice.abstained", Some(who), entry.clone());
        self.publish_on(&decision, news, "abstained", entry);
        let answer = json!({ "abstained": true, "reason": pass.reason });
        Ok(merged(answer, self.respond(decision, self.response(who, Some(pass.reason)))))
    }

    fn response(&self, who: &Member, why: Option<String>) -> Response {
        Response { participant_id: who.id.clone(), at: self.now, marks: None, agent: None, why }
    }

    fn respond(&mut self, mut decision: StoredDecision, response: Response) -> Value {
        decision.responses.retain(|earlier| earlier.participant_id != response.participant_id);
        decision.responses.push(response);
        self.rows.decisions.put(decision.clone());
        let decision = self.reconsider(decision);
        let seal = decision.seal.as_ref();
        present(json!({
            "ok": true,
            "slug": self.head.slug,
            "status": decision.status(),
            "settling": self.settling(&decision),
            "resolved_outcome": seal.map(|seal| &seal.outcome),
            "resolved_winner": seal.and_then(|seal| decision.option(seal.winner)),
        }))
    }

    /// For when the electorate or the rules have changed.
    pub(super) fn reconsider_decisions(&mut self) {
        for decision in self.rows.decisions.listed().cloned().collect::<Vec<_>>() {
            self.reconsider(decision);
        }
    }

    pub(super) fn pass_decision_deadlines(&mut self) {
        for decision in self.rows.decisions.listed().cloned().collect::<Vec<_>>() {
            match decision.phase {
                _ if decision.next_deadline() > self.now => self.reconsider(decision),
                Phase::Proposing => self.open_voting(decision, None),
                Phase::Fluid | Phase::Frozen => self.seal(decision, None),
            };
        }
    }

    /// Starts, restarts, stops or skips the settling, as the count now stands.
    fn reconsider(&mut self, mut decision: StoredDecision) -> StoredDecision {
        let turnout = self.turnout(&decision);
        let votes = self.cast(&decision);
        let rule = self.rule(&decision, turnout);
        let may_end = decision.agreement || self.head.settings.early_close;
        let locked = may_end && rule.is_locked(&votes, turnout);
        let counted = locked.then(|| rule.count(&votes, turnout, decision.id.as_str()));
        let winner = counted.and_then(|tally| tally.outcome.winner());
        let certain = if decision.agreement { winner.is_some() } else { locked };
        let certain = certain && (decision.eligible.is_some() || self.awaited().next().is_none());

        let pause = if decision.completes.is_some() { 0 } else { self.head.settings.settle_window };
        let Settle { until, starts, .. } = decision.settle;
        let settle = match until {
            _ if !certain => Settle { starts, ..Settle::default() },
            Some(_) if decision.settle.winner == winner => return decision,
            _ if pause == 0 || starts > RESTARTS => return self.seal(decision, None),
            _ => Settle { until: Some(later(self.now, pause)), winner, starts: starts + 1 },
        };
        if settle != decision.settle {
            decision.settle = settle;
            self.rows.decisions.put(decision.clone());
        }
        decision
    }
}
