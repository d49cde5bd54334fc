//! What a finding quotes, so that the reader sees a cause which no rule has a name for.

use jiff::Timestamp;
use serde::Serialize;

use super::inquiry::Inquiry;
use crate::{
    protocol::*,
    room::{Pause, ProgramState, excerpt},
    text,
};

/// How much of the end of a stopped program's output is quoted.
const OUTPUT_LINES: usize = 5;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Quote {
    pub kind: Quoted,
    pub at: Timestamp,
    /// One line.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Quoted {
    Output,
    LastMessage,
    LastRefusal,
    /// Whether the reader's own last message to the blocker has been read.
    Nudge,
}

impl Quote {
    pub fn label(&self) -> &'static str {
        match self.kind {
            Quoted::Output => "output",
            Quoted::LastMessage => "said",
            Quoted::LastRefusal => "refused",
            Quoted::Nudge => "nudged",
        }
    }

    /// Such as `said     5m ago: "LGTM" (docs)`.
    pub fn row(&self, now: Timestamp) -> String {
        format!("{:<9}{}", self.label(), self.describe(now))
    }

    /// The text with its age, to follow the label.
    pub fn describe(&self, now: Timestamp) -> String {
        match self.kind {
            Quoted::Output => self.text.clone(),
            _ => format!("{} ago: {}", text::age(now.duration_since(self.at).as_secs()), self.text),
        }
    }
}

impl Inquiry<'_> {
    /// With nobody in particular in the way, the room's last message stands in.
    pub fn quotes(&self, blocker: Option<&ParticipantId>) -> Vec<Quote> {
        let Some(id) = blocker else {
            let last = self.recent_entries().find(|entry| entry.is_message());
            return Vec::from_iter(last.map(|entry| self.message(entry)));
        };
        if self.room.people.is_me(id) {
            return Vec::new();
        }
        let last_message = self.last_message(id).map(|entry| self.message(entry));
        let mut quotes = self.output(id);
        quotes.extend([last_message, self.refusal(id), self.nudge_read(id)].into_iter().flatten());
        quotes
    }

    fn message(&self, entry: &Entry) -> Quote {
        let author = self.room.author(entry.who.as_deref().unwrap_or("someone"));
        let words = excerpt(entry.said.as_deref().unwrap_or_default(), 0);
        Quote { kind: Quoted::LastMessage, at: entry.at, text: format!("\"{words}\" ({author})") }
    }

    fn refusal(&self, id: &ParticipantId) -> Option<Quote> {
        let call = self.room.calls.log()?.calls(id).iter().rfind(|call| call.is_refused())?;
        let operation = call.operation.as_str().replace('_', " ");
        let text = format!("{} ({operation}: {})", call.explanation()?, call.result());
        Some(Quote { kind: Quoted::LastRefusal, at: call.at, text })
    }

    fn nudge_read(&self, id: &ParticipantId) -> Option<Quote> {
        let people = &self.room.people;
        let my_name = people.given_name(people.me()?)?;
        let name = people.given_name(id)?;
        let requests = self.room.requests();
        let mut newest_first = requests.all.iter().rev();
        let nudge = newest_first.find(|it| it.author() == Some(my_name) && it.is_for(name))?;
        if self.room.deeds_in_work().get(id) > Some(&nudge.at()) {
            return None;
        }
        let last_seen = people.member(id).and_then(|member| member.last_seen_at);
        let text = if requests.has_spoken_since(name, nudge.number) {
            "It has read your message, and has spoken since."
        } else if self.has_read_since(id, nudge.at()) {
            "It has read your message, and has not answered."
        } else if self.room.calls.log_of(id).is_some() {
            "It has not read your message."
        } else if last_seen >= Some(nudge.at()) {
            "It has read your message, and has not answered."
        } else {
            "Whether it has read your message is not known."
        };
        Some(Quote { kind: Quoted::Nudge, at: nudge.at(), text: text.to_owned() })
    }

    fn output(&self, id: &ParticipantId) -> Vec<Quote> {
        let has_stopped = |state: &ProgramState| {
            matches!(state, ProgramState::Exited | ProgramState::Paused(Pause::Runner(_)))
        };
        let Some(program) = self.program(id).filter(|it| has_stopped(&it.state)) else {
            return Vec::new();
        };
        let quote =
            |line| Quote { kind: Quoted::Output, at: program.since, text: excerpt(line, 0) };
        program.last_words(OUTPUT_LINES).into_iter().map(quote).collect()
    }
}
