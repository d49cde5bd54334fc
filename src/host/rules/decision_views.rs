//! Decisions as readers see them.

use super::{
    ballots::Response,
    decisions::{Motion, Phase},
    settings::Secrecy,
    *,
};

impl Room {
    /// The decision that the top level of a full read or an outcome describes.
    pub(super) fn current_motion(&self) -> Option<&Motion> {
        self.active_motion().or(self.rows.motions.all().last())
    }

    fn seconds_until(&self, time: Timestamp) -> i64 {
        time.duration_since(self.now).as_secs().max(0)
    }

    /// Its ballots, unless they are hidden.
    pub(super) fn shown_ballots<'a>(&self, motion: &'a Motion) -> Option<Vec<&'a Response>> {
        let shown = match self.secrecy(motion) {
            Secrecy::Live => true,
            Secrecy::AfterDecided => motion.seal.is_some(),
            Secrecy::Never => false,
        };
        shown.then(|| self.counted(motion).filter(|response| response.option.is_some()).collect())
    }

    pub(super) fn abstentions<'a>(&self, motion: &'a Motion) -> impl Iterator<Item = &'a Response> {
        self.counted(motion).filter(|response| response.option.is_none())
    }

    /// Whether it is waiting for this member. An agreement waits for someone only when all the
    /// others have accepted one option, unless it is about completing an action.
    pub(super) fn awaits(&self, motion: &Motion, who: &Member) -> bool {
        let all_others_agree = || {
            let turnout = self.turnout(motion);
            turnout.counts.iter().any(|count| count + 1 == turnout.eligible)
        };
        motion.status() == "voting"
            && self.is_eligible(motion, who)
            && motion.response_of(&who.id).is_none()
            && (!motion.agreement || motion.completes.is_some() || all_others_agree())
    }

    pub(super) fn settling(&self, motion: &Motion) -> Option<Value> {
        let until = motion.settle.until.filter(|_| motion.seal.is_none())?;
        let leader = motion.settle.winner.filter(|_| self.secrecy(motion) == Secrecy::Live);
        let seconds = self.seconds_until(until);
        Some(json!({ "seals_in_seconds": seconds, "presumptive": motion.option(leader) }))
    }

    fn response_state(&self, motion: &Motion, reader: Option<&Member>) -> Value {
        let turnout = self.turnout(motion);
        let has_responded = |member: &Member| motion.response_of(&member.id).is_some();
        let group = |name: &str, belongs: &dyn Fn(&Member) -> bool| {
            let members = self.electorate(motion).filter(|member| belongs(member));
            let (names, ids): (Vec<_>, Vec<_>) = members.map(|it| (&it.name, &it.id)).unzip();
            json!({
                name: names,
                format!("{name}_count"): ids.len(),
                format!("{name}_participant_ids"): ids,
            })
        };
        let rule = self.rule(motion, &turnout);
        let threshold = match (motion.agreement, rule.plurality_fallthrough) {
            (true, _) => json!({ "kind": "unanimity" }),
            (false, true) => json!({ "kind": "mechanism_defined" }),
            (false, false) => json!({
                "kind": "share",
                "share": rule.pass_threshold,
                "comparison": rule.pass_threshold_comparison,
            }),
        };
        let required = self.quorum(motion, &turnout);
        let eligible = reader.is_some_and(|reader| self.is_eligible(motion, reader));
        let responded = reader.is_some_and(has_responded);
        let may_answer = eligible && motion.status() == "voting";
        let state = json!({
            "quorum": Quorum { required, met: turnout.responded() >= required },
            "threshold": threshold,
            "choosing_opens_at": motion.voting_opens_at,
            "settle_until": motion.settle.until,
            "closes_at": motion.closes_at,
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
    fn common(&self, motion: &Motion, reader: Option<&Member>) -> Value {
        let turnout = self.turnout(motion);
        let is_open = motion.seal.is_none() && self.coordinates();
        let completion = motion.completes.as_ref().map(|completion| {
            let eligible = reader.is_some_and(|reader| self.is_eligible(motion, reader));
            let accepted = reader.is_some_and(|reader| motion.response_of(&reader.id).is_some());
            merged(json!(completion), json!({ "eligible": eligible, "accepted_by_you": accepted }))
        });
        let optional = json!({
            "agreement": motion.agreement.then_some(true),
            "response_state": is_open.then(|| self.response_state(motion, reader)),
            "settling": self.settling(motion),
            "action_completion": completion,
        });
        let always = json!({
            "seq": motion.number,
            "question": motion.question,
            "context": motion.context,
            "options": motion.options,
            "option_proposers": motion.proposers,
            "status": motion.status(),
            "choices_cast": turnout.cast(),
            "eligible_voters": turnout.eligible,
            "eligible_participant_ids": motion.eligible,
        });
        merged(always, present(optional))
    }

    /// As lists and the answers to writes give it.
    pub(super) fn summary(&self, motion: &Motion, reader: Option<&Member>) -> Value {
        let seal = motion.seal.as_ref();
        let own = json!({
            "id": motion.id,
            "proposals_open": seal.is_none() && motion.phase != Phase::Frozen,
            "voting_opens_at": motion.voting_opens_at,
            "voting_ends_at": motion.closes_at,
            "resolved_at": seal.map(|seal| seal.at),
            "resolved_outcome": seal.map(|seal| &seal.outcome),
            "resolved_winner": seal.and_then(|seal| motion.option(seal.winner)),
            "receipt_hash": seal.map(|seal| &seal.receipt.receipt_hash),
            "prev_hash": seal.and_then(|seal| seal.receipt.prev_hash.as_ref()),
        });
        merged(self.common(motion, reader), own)
    }

    /// As the plain read and a delta give the open one.
    pub(super) fn open_view(&self, motion: &Motion, reader: Option<&Member>) -> Value {
        let may = |authority| reader.is_some_and(|reader| self.holds(reader, authority));
        let settings = &self.head.settings;
        let (proposing, fluid) = (motion.phase == Phase::Proposing, motion.phase != Phase::Frozen);
        let named = || self.electorate(motion).map(|member| &member.name).collect::<Vec<_>>();
        let own = json!({
            "closes_at": motion.closes_at,
            "seconds_left": self.seconds_until(motion.closes_at),
            "can_propose_more": fluid && may(&settings.option_proposal_authority),
            "can_start_choosing": proposing && may(&settings.decision_opening_authority),
            "eligible": motion.eligible.as_ref().map(|_| named()),
        });
        let slate = proposing.then(|| {
            let at = motion.voting_opens_at;
            json!({ "proposals_close_at": at, "seconds_until_voting": self.seconds_until(at) })
        });
        merged(merged(self.common(motion, reader), own), json!(slate))
    }

    /// One line of `decisions_open`.
    pub(super) fn open_line(&self, motion: &Motion, reader: Option<&Member>) -> Value {
        json!({
            "seq": motion.number,
            "question": motion.question,
            "status": motion.status(),
            "agreement": motion.agreement,
            "options": motion.options.len(),
            "choices_cast": self.turnout(motion).cast(),
            "closes_at": motion.closes_at,
            "seconds_left": self.seconds_until(motion.closes_at),
            "needs_you": reader.is_some_and(|reader| self.awaits(motion, reader)),
        })
    }

    pub(super) fn decision_list(&self, reader: Option<&Member>) -> Value {
        let summaries = self.rows.motions.all().iter().map(|motion| self.summary(motion, reader));
        json!({ "slug": self.head.slug, "decisions": summaries.collect::<Vec<_>>() })
    }

    /// The top level that a full read and an outcome share.
    pub(super) fn standing(&self) -> Value {
        let motion = self.current_motion();
        let sealed = motion.and_then(|motion| Some((motion, motion.seal.as_ref()?)));
        json!({
            "slug": self.head.slug,
            "status": self.status(),
            "created_at": self.head.created_at,
            "question": motion.map_or("", |motion| &motion.question),
            "context": motion.and_then(|motion| motion.context.as_ref()),
            "options": motion.map_or(&[][..], |motion| &motion.options),
            "resolved_at": sealed.map(|(_, seal)| seal.at),
            "resolved_outcome": sealed.map(|(_, seal)| &seal.outcome),
            "resolved_winner": sealed.and_then(|(motion, seal)| motion.option(seal.winner)),
            "resolution_payload": sealed.map(|(motion, seal)| json!({
                "outcome": seal.outcome,
                "winner": motion.option(seal.winner),
                "per_option_score": motion.tallies(&seal.turnout),
                "cast_votes": seal.turnout.cast(),
                "eligible_voters": seal.turnout.eligible,
                "quorum_met": seal.quorum_met,
            })),
        })
    }

    pub(super) fn outcome(&self) -> Value {
        let decisions = self.rows.motions.all().iter().map(|motion| {
            let jws = motion.seal.as_ref().map(|seal| &seal.receipt.receipt_jws);
            merged(self.summary(motion, None), json!({ "receipt_jws": jws }))
        });
        let chain = json!({
            "decisions": decisions.collect::<Vec<_>>(),
            "conclusion": self.head.conclusion,
            "verification": { "jwks_url": format!("{}{DISCOVERY_PATH}", self.charter.origin) },
        });
        merged(self.standing(), chain)
    }
}
