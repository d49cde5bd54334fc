//! Opening a decision and filling its slate.

use super::{
    ballots::{Response, Settle},
    sealing::Seal,
    settings::{FORTNIGHT, Secrecy},
    *,
};

/// The most text that one slate can hold, so that a plain read stays under the 2 MiB that `grp` takes.
const SLATE_BYTES: usize = 1 << 20;
const OPTION: usize = 500_000;

/// A decision, with its ballots.
#[derive(Clone, Serialize, Deserialize)]
pub struct StoredDecision {
    pub id: DecisionId,
    pub number: DecisionNumber,
    pub question: String,
    pub context: Option<String>,
    pub options: Vec<String>,
    pub proposers: Vec<Option<String>>,
    pub agreement: bool,
    pub opened_by: ParticipantId,
    pub opened_at: Timestamp,
    pub phase: Phase,
    pub voting_opens_at: Timestamp,
    pub closes_at: Timestamp,
    /// An explicit electorate. Otherwise it is whoever votes in the room at the time.
    pub eligible: Option<Vec<ParticipantId>>,
    /// As it was at the opening: a later setting can hide these ballots, but not expose them.
    pub secrecy: Secrecy,
    pub responses: Vec<Response>,
    pub settle: Settle,
    pub completes: Option<ActionCompletion>,
    pub seal: Option<Seal>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    /// Options only.
    Proposing,
    /// Ballots and options alike.
    Fluid,
    /// Ballots only.
    Frozen,
}

impl Row for StoredDecision {
    const KIND: &str = "decision";
    type Key = DecisionId;

    fn key(&self) -> DecisionId {
        self.id.clone()
    }

    fn is_listed(&self) -> bool {
        self.seal.is_none()
    }
}

impl StoredDecision {
    pub fn status(&self) -> &'static str {
        match (&self.seal, self.phase) {
            (Some(_), _) => "resolved",
            (None, Phase::Proposing) => "proposing",
            (None, _) => "voting",
        }
    }

    pub fn next_deadline(&self) -> Timestamp {
        match self.phase {
            Phase::Proposing => self.voting_opens_at,
            _ => self.settle.until.map_or(self.closes_at, |until| until.min(self.closes_at)),
        }
    }

    /// How a message names it.
    pub fn label(&self) -> String {
        format!("decision {}", self.number_and_question())
    }

    fn number_and_question(&self) -> String {
        let question: String = self.question.chars().take(80).collect();
        format!("{} (\"{question}\")", self.number)
    }
}

#[derive(Default, Deserialize)]
pub struct Question {
    pub question: String,
    pub context: Option<String>,
    #[serde(default)]
    pub options: Vec<String>,
    pub agreement: Option<bool>,
    pub eligible: Option<Vec<String>>,
    pub eligible_participant_ids: Option<Vec<String>>,
    pub proposal_window: Option<i64>,
    pub voting_window: Option<i64>,
}

#[derive(Deserialize)]
pub struct Proposal {
    option: String,
    decision: Option<DecisionNumber>,
}

#[derive(Deserialize)]
pub struct Start {
    decision_id: Option<String>,
}

impl Room {
    /// The oldest open decision, which an act that names none goes to.
    pub(super) fn active_decision(&self) -> Option<&StoredDecision> {
        self.rows.decisions.listed().next()
    }

    pub(super) fn decision(&self, number: DecisionNumber) -> Option<&StoredDecision> {
        self.rows.decisions.after(number.0.checked_sub(1)?).first()
    }

    pub(super) fn undecided(&self, number: Option<DecisionNumber>) -> Ruling<&StoredDecision> {
        let not_open = |message: String| Refusal::bad("decision.not_open", message);
        let decision = match number {
            Some(number) => self.decision(number).ok_or_else(|| self.no_such_decision())?,
            None => self.active_decision().ok_or_else(|| not_open("no decision is open".into()))?,
        };
        require!(decision.seal.is_none(), not_open(format!("{} has ended", decision.label())));
        Ok(decision)
    }

    /// By id or by number.
    pub(super) fn undecided_called(&self, called: &str) -> Ruling<&StoredDecision> {
        let by_id =
            self.rows.decisions.get(&DecisionId::new(called)).map(|decision| decision.number);
        let number = by_id.or_else(|| called.parse().ok().map(DecisionNumber));
        self.undecided(Some(number.ok_or_else(|| self.no_such_decision())?))
    }

    fn open_labels(&self) -> String {
        let open =
            self.rows.decisions.listed().map(|it| format!("seq {}", it.number_and_question()));
        open.collect::<Vec<_>>().join(", ")
    }

    fn no_such_decision(&self) -> Refusal {
        match self.active_decision() {
            Some(_) => Refusal::not_found("decision").hint(format!("open: {}", self.open_labels())),
            None => Refusal::not_found("decision").hint("no decision is open"),
        }
    }

    pub(super) fn ask(&mut self, who: &Member, question: Question) -> Ruling {
        self.authorize(who, &self.head.settings.decision_opening_authority, "ask a question")?;
        let decision = self.open_decision(who, question, None)?;
        Ok(self.decision_answer(&decision, who))
    }

    fn decision_answer(&self, decision: &StoredDecision, who: &Member) -> Value {
        json!({ "ok": true, "slug": self.head.slug, "decision": self.summary(decision, Some(who)) })
    }

    pub(super) fn open_decision(
        &mut self,
        who: &Member,
        asked: Question,
        completes: Option<ActionCompletion>,
    ) -> Ruling<StoredDecision> {
        let settings = &self.head.settings;
        let agreement = asked.agreement == Some(true);
        text("question", &asked.question, limit::DESCRIPTION)?;
        self.check_slate(&asked.options)?;
        if completes.is_none() {
            require!(
                asked.options.len() >= 2
                    || settings.option_proposal_authority.kind != AuthorityKind::None,
                Refusal::invalid("nobody can add options in this room, so give at least two")
            );
            require!(
                !agreement || ballots::is_majority(&settings.mechanism),
                Refusal::invalid("an agreement needs a simple_majority or supermajority room")
            );
        }
        let voting = asked.voting_window.unwrap_or(settings.voting_window);
        let voting = within("voting_window", voting, 1..=FORTNIGHT)?;
        let proposing =
            asked.proposal_window.map(|it| within("proposal_window", it, 1..=FORTNIGHT));
        let proposing = proposing.transpose()?;
        let eligible = self.narrowed(asked.eligible_participant_ids.or(asked.eligible))?;
        let context = optional(text, "context", asked.context, limit::MESSAGE)?;
        require!(
            self.rows.decisions.listed().len() < settings.max_open_decisions,
            Refusal::conflict(
                "decision.already_open",
                format!("a decision is already open: {}", self.open_labels())
            )
            .hint("choose on it, or wait for it to end")
        );

        let secrecy = settings.choice_visibility;
        let voting_opens_at = later(self.now, proposing.unwrap_or(0));
        let decision = StoredDecision {
            id: DecisionId::new(self.new_id()),
            number: DecisionNumber(self.rows.decisions.all().len() as u64 + 1),
            question: asked.question,
            context,
            proposers: vec![None; asked.options.len()],
            options: asked.options,
            agreement,
            opened_by: who.id.clone(),
            opened_at: self.now,
            phase: match (proposing, &completes) {
                (Some(_), _) => Phase::Proposing,
                (None, None) => Phase::Fluid,
                (None, Some(_)) => Phase::Frozen,
            },
            voting_opens_at,
            closes_at: later(voting_opens_at, voting),
            eligible,
            secrecy,
            responses: Vec::new(),
            settle: Settle::default(),
            completes,
            seal: None,
        };
        let StoredDecision { number, question, context, options, .. } = &decision;
        let data = json!({
            "seq": number,
            "question": question,
            "options": options,
            "opened_by": who.mention(),
        });
        let entry = json!({ "question": question, "context": context });
        let news = News::event("decision.opened", Some(who), data);
        self.publish_on(&decision, news, "decision_opened", present(entry));
        self.rows.decisions.put(decision.clone());
        Ok(decision)
    }

    /// Publishes news of a decision, with an entry that says which one.
    pub(super) fn publish_on(
        &mut self,
        decision: &StoredDecision,
        news: News,
        kind: &str,
        entry: Value,
    ) {
        let which =
            json!({ "decision": decision.number, "agreement": decision.agreement.then_some(true) });
        self.publish(news.about(Some(&decision.id)).entry(kind, merged(entry, present(which))));
    }

    fn check_slate(&self, options: &[String]) -> Ruling<()> {
        within("the number of options", options.len(), 0..=self.head.settings.max_options)?;
        options.iter().try_for_each(|option| text("an option", option, OPTION))?;
        within(
            "the options' size in bytes",
            options.iter().map(String::len).sum(),
            0..=SLATE_BYTES,
        )?;
        require!(
            options.iter().collect::<HashSet<_>>().len() == options.len(),
            Refusal::invalid("the same option cannot be offered twice")
        );
        Ok(())
    }

    fn narrowed(&self, called: Option<Vec<String>>) -> Ruling<Option<Vec<ParticipantId>>> {
        let Some(called) = called else { return Ok(None) };
        within("the number of eligible voters", called.len(), 1..=members::MOST)?;
        let voter = |called: &String| {
            let member = self.member_called(called).ok().filter(|member| self.votes(member));
            let message =
                || format!("eligible: \"{called}\" is not exactly one of this room's voters");
            member.map(|member| member.id.clone()).ok_or_else(|| Refusal::invalid(message()))
        };
        called.iter().map(voter).collect::<Ruling<_>>().map(Some)
    }

    pub(super) fn propose(&mut self, who: &Member, proposal: Proposal) -> Ruling {
        self.authorize(who, &self.head.settings.option_proposal_authority, "add options")?;
        text("option", &proposal.option, OPTION)?;
        let mut decision = self.undecided(proposal.decision)?.clone();
        let slate = [&decision.options[..], std::slice::from_ref(&proposal.option)].concat();
        let reason = match decision.phase {
            Phase::Frozen => Some("the options are final now that choosing has started".into()),
            _ => self.check_slate(&slate).err().map(|refusal| refusal.error.message),
        };
        if reason.is_none() {
            decision.options = slate;
            decision.proposers.push(Some(who.name.clone()));
            let data = json!({ "option": proposal.option, "proposed_by": who.mention() });
            let news = News::event("option.proposed", Some(who), data);
            self.publish_on(
                &decision,
                news,
                "option_proposed",
                json!({ "option": proposal.option }),
            );
            self.rows.decisions.put(decision.clone());
        }
        Ok(present(json!({
            "accepted": reason.is_none(),
            "reason": reason,
            "options": decision.options,
            "choosing_open": decision.phase != Phase::Proposing,
        })))
    }

    pub(super) fn start_choosing(&mut self, who: &Member, start: Start) -> Ruling {
        self.authorize(who, &self.head.settings.decision_opening_authority, "start the choosing")?;
        let decision = match start.decision_id {
            Some(called) => self.undecided_called(&called)?.clone(),
            None => self.undecided(None)?.clone(),
        };
        if decision.phase != Phase::Proposing {
            return Ok(merged(
                self.decision_answer(&decision, who),
                json!({ "already_open": true }),
            ));
        }
        require!(
            !decision.options.is_empty(),
            Refusal::invalid("there is no option to choose yet")
        );
        let decision = self.open_voting(decision, Some(who));
        Ok(self.decision_answer(&decision, who))
    }

    pub(super) fn open_voting(
        &mut self,
        mut decision: StoredDecision,
        who: Option<&Member>,
    ) -> StoredDecision {
        let window = decision.closes_at.duration_since(decision.voting_opens_at).as_secs();
        (decision.voting_opens_at, decision.closes_at) = (self.now, later(self.now, window));
        decision.phase = Phase::Frozen;
        let data = json!({ "seq": decision.number, "started_by": who.map(Member::mention) });
        let news = News::event("decision.voting_phase_started", who, data);
        self.publish_on(
            &decision,
            news,
            "choosing_started",
            json!({ "question": decision.question }),
        );
        self.rows.decisions.put(decision.clone());
        decision
    }
}
