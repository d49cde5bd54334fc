//! The one place that takes calls, one at a time, and composes their results.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use tokio::sync::{mpsc, oneshot, watch};

use super::{
    Setup,
    arguments::Arguments,
    connection::{Connection, is_whole},
    door::{Answer, Call},
    news::{GivenSoFar, News},
    owed,
    page::{Item, Page},
    publishing::Unsent,
    reading::Reading,
    refusal::{Cause, Refusal},
    tools::ToolName,
};
use crate::{
    client::scrub,
    protocol::*,
    room::Room,
    store::{AgentCall, Extent, Given, ItemId},
    text::{self, sentence},
    writes::Outbox,
};

/// How long a speaking turn is kept for an agent that makes no call.
const TURN_KEPT: Duration = Duration::from_secs(90);
/// How many things that it owes, or that others do, a result names.
const NAMED: usize = 5;
const LEGEND: &str = "New (lines after > or | are other members' words):";

pub(super) struct Server {
    pub setup: Setup,
    pub connection: Connection,
    pub given: Given,
    pub place: GivenSoFar,
    pub outbox: Outbox,
    /// The speaking turn was asked for here, and has not been used.
    pub keeps_turn: bool,
    /// Writes with no answer, each with the room as it was before.
    pub lost: Vec<(Write, Arc<Room>)>,
    /// A reading that has parts still to come.
    pub reading: Option<Reading>,
    pub unsent: Option<Unsent>,
    /// What the present call has done so far, a sentence each.
    pub done: Vec<String>,
    /// What the agent will know without being told, once it has the present call's result.
    pub known: Vec<ItemId>,
    calls: mpsc::UnboundedReceiver<Call>,
    caller: Option<oneshot::Sender<Answer>>,
    closed: watch::Receiver<bool>,
    is_introduced: bool,
    /// When a result last told the agent something.
    told_at: Option<Instant>,
}

/// What a tool has to show, besides what it has `done`.
pub(super) enum Reply {
    News,
    /// The next part of [`Server::reading`].
    Reading,
}

impl Server {
    pub fn new(
        setup: Setup,
        calls: mpsc::UnboundedReceiver<Call>,
        closed: watch::Receiver<bool>,
    ) -> anyhow::Result<Self> {
        let client = setup.client.room(setup.agent.seat.clone())?.awaited();
        let store = setup.keep_rooms.then(|| setup.agent.store.clone());
        Ok(Self {
            connection: Connection::new(client, store),
            given: setup.agent.given()?,
            setup,
            place: GivenSoFar::default(),
            outbox: Outbox::default(),
            keeps_turn: false,
            lost: Vec::new(),
            reading: None,
            unsent: None,
            done: Vec::new(),
            known: Vec::new(),
            calls,
            caller: None,
            closed,
            is_introduced: false,
            told_at: None,
        })
    }

    pub async fn run(mut self) {
        loop {
            tokio::select! {
                biased;
                () = closing(&mut self.closed) => break,
                call = self.calls.recv() => match call {
                    Some(call) => self.take(call).await,
                    None => break,
                },
                () = tokio::time::sleep(TURN_KEPT), if self.keeps_turn => {
                    self.give_up_turn().await;
                }
            }
            self.connection.rest();
        }
        self.give_up_turn().await;
    }

    pub fn news<'a>(&'a self, room: &'a Room) -> News<'a> {
        News { room, given: &self.given, place: self.place }
    }

    /// Whether nobody waits for the present call's result any more.
    pub fn is_abandoned(&self) -> bool {
        *self.closed.borrow() || self.caller.as_ref().is_none_or(oneshot::Sender::is_closed)
    }

    pub fn has_another_call(&self) -> bool {
        !self.calls.is_empty()
    }

    async fn take(&mut self, Call { tool, arguments, arrived, answer }: Call) {
        self.caller = Some(answer);
        let arguments = Arguments::of(tool, arguments);
        let logged = AgentCall::begin(kind_of(tool, arguments.as_ref().ok()));
        let agent = &self.setup.agent;
        let waiting = (tool == ToolName::Wait).then(|| agent.log_wait(logged.clone()));
        let outcome = match arguments {
            Ok(arguments) if !self.is_abandoned() => self.call(tool, &arguments, arrived).await,
            Ok(_) => Ok(Reply::News),
            Err(refusal) => Err(refusal),
        };
        let (status, code) = match &outcome {
            _ if self.is_abandoned() => (None, None),
            Ok(_) => (Some(200), None),
            Err(refusal) => refusal.cause.logged(),
        };
        // An agent can work without its log.
        self.setup.agent.log_call(logged.end(status, code)).ok();
        if outcome.as_ref().is_err_and(|refusal| refusal.cause.brings_news()) {
            // The result catches it up, which the stall rules must know.
            self.setup.agent.log_call(AgentCall::begin(CallKind::Read).end(Some(200), None)).ok();
        }
        drop(waiting);

        if !self.is_abandoned() {
            let is_refusal = outcome.is_err();
            let answer = match self.compose(tool, outcome) {
                Ok(text) => Answer { text, is_refusal },
                Err(error) => {
                    let text = format!("{} {error:#}. Tell your user.", self.done.join(" "));
                    Answer { text: text::visible(text.trim()).into_owned(), is_refusal: true }
                }
            };
            if let Some(caller) = self.caller.take() {
                caller.send(answer).ok();
            }
        }
        self.done.clear();
        self.known.clear();
    }

    async fn call(
        &mut self,
        tool: ToolName,
        arguments: &Arguments,
        arrived: Instant,
    ) -> Result<Reply, Refusal> {
        if tool.writes() && self.told_at.is_some_and(|told| arrived < told) {
            return Err(Refusal::new(
                Cause::Unread,
                "you sent this before you had read the last result",
            )
            .next(format!(
                "read that result, and call `{}` again if it still fits",
                tool.as_str()
            )));
        }
        let room = self.connection.look().await?;
        self.given.lock()?;
        self.place = self.news(&room).advanced();
        match tool {
            ToolName::Read => return self.read(&room, arguments).await,
            ToolName::Wait => self.wait(&room, arguments, arrived).await?,
            ToolName::Say => self.say(&room, arguments).await?,
            ToolName::Work => self.work(&room, arguments).await?,
            ToolName::Publish => self.publish(&room, arguments).await?,
            ToolName::Review => self.review(&room, arguments).await?,
            ToolName::Ask => self.ask(&room, arguments).await?,
            ToolName::Propose => self.propose(&room, arguments).await?,
            ToolName::Vote => self.vote(&room, arguments).await?,
        }
        Ok(Reply::News)
    }

    /// How it went, what the agent owes, what is new, and its next step. What this holds counts as given.
    fn compose(
        &mut self,
        tool: ToolName,
        outcome: Result<Reply, Refusal>,
    ) -> anyhow::Result<String> {
        let held = self.given.lock()?;
        let known: Vec<_> = self.known.iter().map(|id| (*id, Extent::Whole)).collect();
        self.given.record(&held, &known)?;
        let mut page = Page::default();
        for done in &self.done {
            page.line(done);
        }
        let (reply, refusal) = match outcome {
            Ok(reply) => (Some(reply), None),
            Err(refusal) => (None, Some(refusal)),
        };
        if let Some(Refusal { cause, why, .. }) = &refusal {
            let verdict = if *cause == Cause::Lost { "Outcome unknown" } else { "Not done" };
            page.line(format!("{verdict}: {}", why.trim_end_matches('.')) + ".");
        }
        let is_unreachable = refusal.as_ref().is_some_and(|it| it.cause == Cause::Unreachable);
        let room = self.connection.current().filter(|room| is_whole(room) && !is_unreachable);
        let Some(room) = room else {
            let next = refusal.and_then(|refusal| refusal.next);
            return Ok(page.finish(None, next.as_deref().unwrap_or("call `read`")));
        };

        self.open_page(&mut page, &room);
        // A call that is already waiting was written without this result.
        let is_overtaken = tool.writes() && self.has_another_call();
        let shows_news = match (&reply, &refusal) {
            (Some(Reply::Reading), _) => false,
            (_, Some(refusal)) => refusal.cause.brings_news(),
            _ => !is_overtaken,
        };
        if shows_news {
            let first = refusal.iter().flat_map(|refusal| &refusal.unread);
            page.fill(LEGEND, first.cloned(), &self.given);
            page.fill(LEGEND, self.news(&room).all(), &self.given);
        }
        let goes_on = tool == ToolName::Read && refusal.is_none() && !page.is_full;
        let reading = self.reading.as_ref().filter(|_| goes_on);
        if let Some(reading) = reading {
            page.fill("", reading.items.iter().map(Item::clone), &self.given);
        }
        let reading_on = reading.filter(|_| page.is_full).map(Reading::how_to_go_on);
        let closing = reading.filter(|_| !page.is_full).map(|reading| reading.closing.clone());
        self.given.record(&held, &page.given)?;
        if page.tells {
            self.told_at = Some(Instant::now());
        }
        if closing.is_some() {
            self.reading = None;
        }

        let asked = refusal.and_then(|refusal| refusal.next);
        let next = match (reading_on, asked) {
            (Some(step), _) => step,
            (None, Some(step)) if page.is_full => {
                format!("there is more: call `read` to its end. Then {step}")
            }
            (None, None) if page.is_full => "there is more: call `read` to go on".to_owned(),
            (None, Some(step)) => step,
            (None, None) => self.next_step(&room),
        };
        let quiet =
            (!tool.writes() && shows_news && !page.tells).then_some("Nothing is new.".to_owned());
        let text = page.finish(closing.or(quiet), &next);
        let text = scrub(&text, &self.connection.client.seat.secrets()).into_owned();
        Ok(text[..text.floor_char_boundary(TOOL_RESULT_BYTES)].to_owned())
    }

    fn open_page(&mut self, page: &mut Page, room: &Room) {
        let debts = owed::debts(room, &self.given);
        let debts: Vec<_> = debts.into_iter().map(|debt| debt.what).collect();
        match debts.is_empty() {
            true => page.line("You owe no review, vote or work."),
            false => page.line(format!("You owe {}.", first_few(debts))),
        }
        if !std::mem::replace(&mut self.is_introduced, true) {
            for line in owed::introduction(room) {
                page.line(line);
            }
        }
    }

    fn next_step(&self, room: &Room) -> String {
        if room.concluded {
            return "nothing: the room has concluded, so you can stop".to_owned();
        }
        if let Some(debt) = owed::debts(room, &self.given).into_iter().next() {
            return debt.step;
        }
        let awaited = owed::awaited(room);
        let rest = match self.setup.is_restarted {
            true => "end your turn: you will be started again when you are needed",
            false => "call `wait`, or stop if your task is finished",
        };
        let step = format!("do what is asked of you, if anything is. Otherwise {rest}.");
        match awaited.is_empty() {
            true => step,
            false => format!(
                "{step} {}",
                sentence(&format!("the room is waiting for {}", first_few(awaited)))
            ),
        }
    }
}

async fn closing(closed: &mut watch::Receiver<bool>) {
    closed.wait_for(|is_closed| *is_closed).await.ok();
}

fn first_few(mut things: Vec<String>) -> String {
    let more = things.len().saturating_sub(NAMED);
    things.truncate(NAMED);
    things.extend((more > 0).then(|| format!("and {more} more")));
    things.join("; ")
}

/// What a host's log would call it.
fn kind_of(tool: ToolName, arguments: Option<&Arguments>) -> CallKind {
    let word = |name| arguments.and_then(|arguments| arguments.text(name).ok().flatten());
    match tool {
        ToolName::Read if word("artifact").is_some() => CallKind::ReadArtifact,
        ToolName::Read => CallKind::Read,
        ToolName::Wait => CallKind::Wait,
        ToolName::Say => CallKind::Discuss,
        ToolName::Publish => CallKind::Publish,
        ToolName::Review => CallKind::Review,
        ToolName::Ask => CallKind::Ask,
        ToolName::Propose => CallKind::Propose,
        ToolName::Vote => CallKind::Vote,
        ToolName::Work => match word("do").as_deref() {
            Some("take") => CallKind::Claim,
            Some("hand_on") => CallKind::HandOff,
            Some("complete") => CallKind::Complete,
            Some("accept") => CallKind::Vote,
            Some("fail") => CallKind::Fail,
            Some("cancel") => CallKind::Cancel,
            _ => CallKind::StartAction,
        },
    }
}
