//! What a read says in words. The `grp` command line prints little else, and picks its advice by
//! some of these phrases, so they are kept as it expects them.

use super::{
    decisions::{Phase, StoredDecision},
    settings::Secrecy,
    *,
};
use crate::protocol::tally::Method;

/// How many names or options one line lists, and how much of an option.
const LISTED: usize = 8;
const OPTION_CHARACTERS: usize = 60;

fn listed(items: impl Iterator<Item = impl Into<String>>, between: &str) -> String {
    let mut items = items.map(Into::into);
    let first: Vec<String> = items.by_ref().take(LISTED).collect();
    match items.count() {
        0 => first.join(between),
        more => format!("{} and {more} more", first.join(between)),
    }
}

fn option_in_brief(decision: &StoredDecision, index: usize) -> String {
    let option = decision.option(Some(index)).unwrap_or_default();
    let start: String = option.chars().take(OPTION_CHARACTERS).collect();
    format!("#{} {start:?}{}", index + 1, if start.len() < option.len() { "…" } else { "" })
}

impl Room {
    /// For this decision, or else for the room's next.
    pub(super) fn how_to_choose(&self, decision: Option<&StoredDecision>) -> String {
        let mechanism = decision.map_or(&self.head.settings.mechanism, |it| self.mechanism(it));
        let form = match tally::Rule::of(mechanism, &[], 0.0).method {
            Method::Single(_) => "a single option".into(),
            Method::Approval(_) => "an array of every option that you find acceptable".into(),
            Method::Runoff | Method::Pairwise => "a ranked array of options, best first".into(),
            Method::Score { least, most } => {
                format!("a map of options to scores from {least} to {most}")
            }
            Method::Quadratic { credits } => {
                format!("a map of options to whole credits, at most {credits} in all")
            }
        };
        format!("choose with {form}, by number or exact text")
    }

    pub(super) fn brief(&self) -> String {
        let decision = match self.active_decision() {
            _ if self.is_concluded() => return "Room closed: it is read-only.".into(),
            None => return "no question open".into(),
            Some(decision) if decision.phase == Phase::Proposing => {
                return format!("Collecting options: {}", decision.label());
            }
            Some(decision) => decision,
        };
        let label = decision.label();
        let turnout = self.turnout(decision);
        let responded = turnout.responded();
        let eligible = turnout.eligible;
        let progress = format!("Deciding now: {label}; {responded}/{eligible} responses in");
        let more = [self.acceptances(decision), self.what_is_left(decision)];
        [progress].into_iter().chain(more.into_iter().flatten()).collect::<Vec<_>>().join("; ")
    }

    /// Who has accepted which option of an agreement, since that is what the others must join.
    fn acceptances(&self, decision: &StoredDecision) -> Option<String> {
        let ballots = self.shown_ballots(decision).filter(|_| decision.agreement)?;
        let mut names = BTreeMap::<_, Vec<_>>::new();
        for ballot in ballots {
            names.entry(ballot.option()?).or_default().push(self.name_of(&ballot.participant_id));
        }
        let lines = names.into_iter().map(|(option, names)| {
            format!(
                "{} accepted {}",
                listed(names.into_iter(), ", "),
                option_in_brief(decision, option)
            )
        });
        Some(listed(lines, "; ")).filter(|line| !line.is_empty())
    }

    fn what_is_left(&self, decision: &StoredDecision) -> Option<String> {
        if let Some(until) = decision.settle.until {
            let seconds = self.seconds_until(until.min(decision.closes_at));
            let winner = decision.settle.winner.filter(|_| self.secrecy(decision) == Secrecy::Live);
            let outcome = winner.map_or("the outcome".into(), |winner| format!("#{}", winner + 1));
            return Some(format!(
                "settling: {outcome} is determined, and seals in ~{seconds}s unless a choice changes"
            ));
        }
        let silent = self.electorate(decision).filter(|it| decision.response_of(&it.id).is_none());
        let absent = self.awaited().filter(|_| decision.eligible.is_none());
        let absent = absent.map(|invite| format!("{} (invited)", invite.label));
        let missing = listed(silent.map(|member| member.name.clone()).chain(absent), ", ");
        Some(match () {
            () if !missing.is_empty() => format!("waiting for {missing}"),
            () if decision.agreement => "no agreement until everyone accepts one option".into(),
            () => format!("closes in ~{}s", self.seconds_until(decision.closes_at)),
        })
    }

    /// Every ballot that this member has yet to cast, and how.
    pub(super) fn your_status(&self, who: &Member) -> Option<String> {
        let open = self.rows.decisions.listed();
        let several_open = open.len() > 1;
        let owed = open.filter(|it| self.lacks_response(it, who) && !it.options.is_empty());
        let owed: Vec<_> = owed.collect();
        let [decision] = owed[..] else {
            let numbers = listed(owed.iter().map(|it| it.number.to_string()), ", ");
            let status = format!("you have not chosen on {numbers} (target each with decision: N)");
            return (!owed.is_empty()).then_some(status);
        };
        let target = format!(" (choose with decision: {})", decision.number);
        let options = (0..decision.options.len()).map(|at| option_in_brief(decision, at));
        Some(format!(
            "you have not chosen yet{}; {}: {}",
            if several_open { &target } else { "" },
            self.how_to_choose(Some(decision)),
            listed(options, ", ")
        ))
    }
}
