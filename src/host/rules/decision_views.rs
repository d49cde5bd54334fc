//! Decisions as readers see them.

use super::{
    ballots::Response,
    decisions::{Phase, StoredDecision},
    settings::Secrecy,
    *,
};

impl Room {
    /// The decision that the top level of a full read or an outcome describes.
    pub(super) fn current_decision(&self) -> Option<&StoredDecision> {
        self.active_decision().or(self.rows.decisions.all().last())
    }

    pub(super) fn seconds_until(&self, time: Timestamp) -> i64 {
        time.duration_since(self.now).as_secs().max(0)
    }

    /// Its ballots, unless they are hidden.
    pub(super) fn shown_ballots<'a>(
        &self,
        decision: &'a StoredDecision,
    ) -> Option<Vec<&'a Response>> {
        let shown = match self.secrecy(decision) {
            Secrecy::Live => true,
            Secrecy::AfterDecided => decision.seal.is_some(),
            Secrecy::Never => false,
        };
        shown.then(|| self.counted(decision).filter(|response| response.marks.is_some()).collect())
    }

    pub(super) fn abstentions<'a>(
        &self,
        decision: &'a StoredDecision,
    ) -> impl Iterator<Item = &'a Response> {
        self.counted(decision).filter(|response| response.marks.is_none())
    }

    /// Whether it is waiting for this member. An agreement waits for someone only when all the
    /// others have accepted one option, unless it is about completing an action.
    pub(super) fn awaits(&self, decision: &StoredDecision, who: &Member) -> bool {
        let all_others_agree = || {
            let chosen: Vec<_> = self.counted(decision).map(Response::option).collect();
            chosen.len() + 1 == self.turnout(decision).eligible
                && !decision.options.is_empty()
                && chosen.windows(2).all(|pair| pair[0] == pair[1])
        };
        self.lacks_response(decision, who)
            && (!decision.agreement || decision.completes.is_some() || all_others_agree())
    }

    pub(super) fn lacks_response(&self, decision: &StoredDecision, who: &Member) -> bool {
        decision.status() == "voting"
            && self.is_eligible(decision, who)
            && decision.response_of(&who.id).is_none()
    }

    pub(super) fn settling(&self, decision: &StoredDecision) -> Option<Value> {
        let until = decision.settle.until.filter(|_| decision.seal.is_none())?;
        let leader = decision.settle.winner.filter(|_| self.secrecy(decision) == Secrecy::Live);
        let seconds = self.seconds_until(until);
        Some(json!({ "seals_in_seconds": seconds, "presumptive": decision.option(leader) }))
    }

    fn response_state(&self, decision: &StoredDecision, reader: Option<&Member>) -> Value {
        let turnout = self.turnout(decision);
        let has_responded = |member: &Member| decision.response_of(&member.id).is_some();
        let group = |name: &str, belongs: &dyn Fn(&Member) -> bool| {
            let members = self.electorate(decision).filter(|member| belongs(member));
            let (names, ids): (Vec<_>, Vec<_>) = members.map(|it| (&it.name, &it.id)).unzip();
            json!({
                name: names,
                format!("{name}_count"): ids.len(),
                format!("{name}_participant_ids"): ids,
            })
        };
        let threshold = match self.rule(decision, turnout).method.threshold() {
            _ if decision.agreement => json!({ "kind": "unanimity" }),
            Some(tally::Threshold { share, comparison, fallthrough: false }) => {
                json!({ "kind": "share", "value": share, "share": share, "comparison": comparison })
            }
            _ => json!({ "kind": "mechanism_defined" }),
        };
        let required = self.quorum(decision, turnout);
        let eligible = reader.is_some_and(|reader| self.is_eligible(decision, reader));
        let responded = reader.is_some_and(has_responded);
        let may_answer = eligible && decision.status() == "voting";
        let state = json!({
            "quorum": Quorum { required, met: turnout.responded() >= required },
            "threshold": threshold,
            "choosing_opens_at": decision.voting_opens_at,
            "settle_until": decision.settle.until,
            "closes_at": decision.closes_at,
            "caller": Caller {
                eligible,
                responded,
                may_submit: may_answer && !responded,
                may_revise: may_answer && responded,
            },
        });
        let groups = [
            group("eligible", &|_| true),
            group("responded", &has_responded),
            group("outstanding", &|member| !has_responded(member)),
        ];
        groups.into_iter().fold(state, merged)
    }

    /// What every form of a decision has.
    fn common(&self, decision: &StoredDecision, reader: Option<&Member>) -> Value {
        let turnout = self.turnout(decision);
        let is_open = decision.seal.is_none() && self.coordinates();
        let completion = decision.completes.as_ref().map(|completion| {
            let eligible = reader.is_some_and(|reader| self.is_eligible(decision, reader));
            let accepted = reader.is_some_and(|reader| decision.response_of(&reader.id).is_some());
            merged(json!(completion), json!({ "eligible": eligible, "accepted_by_you": accepted }))
        });
        let optional = json!({
            "agreement": decision.agreement.then_some(true),
            "response_state": is_open.then(|| self.response_state(decision, reader)),
            "settling": self.settling(decision),
            "action_completion": completion,
        });
        let always = json!({
            "seq": decision.number,
            "question": decision.question,
            "context": decision.context,
            "options": decision.options,
            "option_proposers": decision.proposers,
            "status": decision.status(),
            "choices_cast": turnout.cast,
            "eligible_voters": turnout.eligible,
            "eligible_participant_ids": decision.eligible,
        });
        merged(always, present(optional))
    }

    /// As lists and the answers to writes give it.
    pub(super) fn summary(&self, decision: &StoredDecision, reader: Option<&Member>) -> Value {
        let seal = decision.seal.as_ref();
        let own = json!({
            "id": decision.id,
            "proposals_open": seal.is_none() && decision.phase != Phase::Frozen,
            "voting_opens_at": decision.voting_opens_at,
            "voting_ends_at": decision.closes_at,
            "resolved_at": seal.map(|seal| seal.at),
            "resolved_outcome": seal.map(|seal| &seal.outcome),
            "resolved_winner": seal.and_then(|seal| decision.option(seal.winner)),
            "receipt_hash": seal.map(|seal| &seal.receipt.receipt_hash),
            "prev_hash": seal.and_then(|seal| seal.receipt.prev_hash.as_ref()),
        });
        merged(self.common(decision, reader), own)
    }

    /// As the plain read and a delta give the open one.
    pub(super) fn open_view(&self, decision: &StoredDecision, reader: Option<&Member>) -> Value {
        let may = |authority| reader.is_some_and(|reader| self.holds(reader, authority));
        let settings = &self.head.settings;
        let proposing = decision.phase == Phase::Proposing;
        let fluid = decision.phase != Phase::Frozen;
        let named = || self.electorate(decision).map(|member| &member.name).collect::<Vec<_>>();
        // 0.1 has no `settle_until`, and its command line tells an agent to wait until `closes_at`.
        let settles = !self.coordinates() && !proposing;
        let closes_at = if settles { decision.next_deadline() } else { decision.closes_at };
        let own = json!({
            "closes_at": closes_at,
            "seconds_left": self.seconds_until(closes_at),
            "can_propose_more": fluid && may(&settings.option_proposal_authority),
            "can_start_choosing": proposing && may(&settings.decision_opening_authority),
            "eligible": decision.eligible.as_ref().map(|_| named()),
        });
        let slate = proposing.then(|| {
            let at = decision.voting_opens_at;
            json!({ "proposals_close_at": at, "seconds_until_voting": self.seconds_until(at) })
        });
        merged(merged(self.common(decision, reader), own), json!(slate))
    }

    /// One line of `decisions_open`.
    pub(super) fn open_line(&self, decision: &StoredDecision, reader: Option<&Member>) -> Value {
        json!({
            "seq": decision.number,
            "question": decision.question,
            "status": decision.status(),
            "agreement": decision.agreement,
            "options": decision.options.len(),
            "choices_cast": self.turnout(decision).cast,
            "closes_at": decision.closes_at,
            "seconds_left": self.seconds_until(decision.closes_at),
            "needs_you": reader.is_some_and(|reader| self.awaits(decision, reader)),
        })
    }

    pub(super) fn decision_list(&self, reader: Option<&Member>) -> Value {
        let summaries =
            self.rows.decisions.all().iter().map(|decision| self.summary(decision, reader));
        json!({ "slug": self.head.slug, "decisions": summaries.collect::<Vec<_>>() })
    }

    /// The top level that a full read and an outcome share.
    pub(super) fn standing(&self) -> Value {
        let decision = self.current_decision();
        let sealed = decision.and_then(|decision| Some((decision, decision.seal.as_ref()?)));
        json!({
            "slug": self.head.slug,
            "status": self.status(),
            "created_at": self.head.created_at,
            "question": decision.map_or("", |decision| &decision.question),
            "context": decision.and_then(|decision| decision.context.as_ref()),
            "options": decision.map_or(&[][..], |decision| &decision.options),
            "resolved_at": sealed.map(|(_, seal)| seal.at),
            "resolved_outcome": sealed.map(|(_, seal)| &seal.outcome),
            "resolved_winner": sealed.and_then(|(decision, seal)| decision.option(seal.winner)),
            "resolution_payload": sealed.map(|(decision, seal)| json!({
                "outcome": seal.outcome,
                "winner": decision.option(seal.winner),
                "per_option_score": decision.tallies(&seal.scores),
                "cast_votes": seal.turnout.cast,
                "eligible_voters": seal.turnout.eligible,
                "quorum_met": seal.quorum_met,
            })),
        })
    }

    pub(super) fn outcome(&self, outside: bool) -> Value {
        let decisions = self.rows.decisions.all().iter().map(|decision| {
            let jws = decision.seal.as_ref().map(|seal| &seal.receipt.receipt_jws);
            merged(self.summary(decision, None), json!({ "receipt_jws": jws }))
        });
        let chain = json!({
            "decisions": decisions.collect::<Vec<_>>(),
            "conclusion": self.head.conclusion,
            "verification": { "jwks_url": format!("{}{DISCOVERY_PATH}", self.charter.origin_for(outside)) },
        });
        merged(self.standing(), chain)
    }
}
