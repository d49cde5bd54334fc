//! The `ask`, `propose` and `vote` tools.

use super::{
    arguments::{Arguments, is_one_of, split_list},
    page::quoted,
    refusal::Refusal,
    server::Server,
};
use crate::{
    protocol::*,
    room::{KnownDecision, Room},
    writes::{
        Built,
        decisions::{self, Question},
    },
};

impl Server {
    pub(super) async fn ask(&mut self, room: &Room, arguments: &Arguments) -> Result<(), Refusal> {
        let question = arguments.required("question")?;
        let mut options = arguments.list("options")?;
        if let [only] = &options[..] {
            options = split_list(only);
        }
        self.send(decisions::ask(room, Question { question, options, ..Question::default() })?)
            .await?;
        self.done.push("Done: your question is open, and everyone is asked to vote.".to_owned());
        Ok(())
    }

    pub(super) async fn propose(
        &mut self,
        room: &Room,
        arguments: &Arguments,
    ) -> Result<(), Refusal> {
        let decision = &named(room, arguments)?.decision;
        self.send(decisions::propose(room, decision, arguments.required("option")?)?).await?;
        self.done.push(format!("Done: your option is added to decision {}.", decision.seq));
        Ok(())
    }

    pub(super) async fn vote(&mut self, room: &Room, arguments: &Arguments) -> Result<(), Refusal> {
        let known = named(room, arguments)?;
        let choices = arguments.list("choices")?;
        self.require_given(room, self.news(room).decision(known))?;
        let proposal = ballot(room, known, &choices, arguments.text("text")?)?;
        let chosen = match &proposal.write {
            Write::Choose { choice: Ballot::One(option), .. }
                if known.decision.action_completion.is_none() =>
            {
                format!(", for {}", quoted(option))
            }
            _ => String::new(),
        };
        self.send(proposal).await?;
        self.done
            .push(format!("Done: your ballot on decision {} is cast{chosen}.", known.decision.seq));
        Ok(())
    }
}

fn named<'a>(room: &'a Room, arguments: &Arguments) -> Result<&'a KnownDecision, Refusal> {
    let open: Vec<_> = room.open_decisions().collect();
    let found = match (arguments.number("decision")?.filter(|number| *number > 0), &open[..]) {
        (Some(number), _) => room.decisions.get(&DecisionNumber(number)).map(AsRef::as_ref),
        (None, [only]) => Some(*only),
        (None, _) => None,
    };
    found.ok_or_else(|| {
        if open.is_empty() {
            return Refusal::denied("no decision is open; `ask` opens one");
        }
        let numbers: Vec<_> = open.iter().map(|known| known.decision.seq.to_string()).collect();
        Refusal::invalid("it is not clear which decision you mean")
            .next(format!("call again with `decision` as {}", numbers.join(" or ")))
    })
}

fn ballot(room: &Room, known: &KnownDecision, choices: &[String], why: Option<String>) -> Built {
    let decision = &known.decision;
    let by_name = |choices: &[String]| decisions::choose_by_name(room, known, choices, why.clone());
    let [only] = choices else { return by_name(choices) };
    if decision.action_completion.is_some() {
        return match is_one_of(only, &["accept", "approve", "yes", "1"]) {
            true => decisions::accept(room, decision),
            false => Err("this can only be accepted: if you object, `say` why".into()),
        };
    }
    let is_an_option = decision.options.iter().any(|option| is_one_of(option, &[only.trim()]));
    if !is_an_option && is_one_of(only, &["abstain"]) {
        return decisions::abstain(room, decision, why.unwrap_or("No reason given".into()));
    }
    by_name(choices).or_else(|denied| by_name(&split_list(only)).map_err(|_| denied))
}
