//! What the agents do once a scene is playing: whatever the room asks of them.

use std::time::Duration;

use anyhow::Result;
use tokio::time::sleep;

use super::{
    actor::{Actor, text_result, titled},
    stage::USER,
    troubles,
    voice::Voice,
};
use crate::{change::Change, host::Reseated, protocol::*};

/// The pause between an agent's reads, which also lets the user see one step follow another.
pub const BEAT: Duration = Duration::from_millis(300);
/// How long work takes, and how long a result stands before its amendment.
const A_WHILE: Duration = Duration::from_secs(4);

const REPLIES: [&str; 5] = [
    "Noted. I will take that into account in what I am working on.",
    "Understood. If it should be tracked, start an action and assign it to me.",
    "Thanks. I have no objection, and nothing on my side is blocked by it.",
    "Got it. If we need everyone's word on that, ask it as a question and we will vote.",
    "Seen. Whatever should change in a document, put it in a review and it will get a new version.",
];

#[derive(Clone, Default)]
pub enum Temper {
    #[default]
    Willing,
    /// Does nothing at all.
    Absent,
    /// Takes the floor again and again, and never speaks.
    Mute,
    /// Does nothing until the user gives its seat to a new process, which is willing.
    Dead(Reseated),
    /// Has this to say, and takes too long over it.
    Slow(&'static str),
    /// Says these, one after another, for as long as it may.
    Chatty(&'static [&'static str]),
    /// Requests changes to everything, for each of these reasons in turn.
    Exacting(&'static [&'static str]),
    /// Follows its first approved result with an amendment.
    Amending(Amendment),
}

#[derive(Clone)]
pub struct Amendment {
    pub title: &'static str,
    pub announcement: &'static str,
    pub edit: fn(&str) -> String,
}

pub struct Agent {
    pub actor: Actor,
    pub temper: Temper,
    pub voice: Voice,
    pub user: ParticipantId,
    /// The agents that are present, this one included.
    pub colleagues: Vec<&'static str>,
    pub read: Seq,
    /// The work that it last said it was starting on.
    pub begun: Option<ActionId>,
}

impl Agent {
    pub async fn run(mut self) {
        match self.temper {
            Temper::Slow(reply)
                if troubles::fall_behind(&self.actor, reply).await.unwrap_or(false) =>
            {
                self.voice.answer(reply);
            }
            Temper::Chatty(fillers) => _ = troubles::chatter(&self.actor, fillers, self.read).await,
            _ => {}
        }
        loop {
            match self.react().await {
                Ok(true) => sleep(BEAT).await,
                Ok(false) => return,
                // The user got there first, or changed the rules. The next read shows how.
                Err(_) => sleep(BEAT * 5).await,
            }
        }
    }

    /// Deals with what is new, then waits for more. False once the room has concluded.
    async fn react(&mut self) -> Result<bool> {
        let (room, _) = self.actor.client.delta(self.read).await?;
        self.read = room.current_through.unwrap_or(self.read);
        if room.status == "concluded" {
            return Ok(false);
        }
        let from_user = |entry: &&Entry| entry.is_message() && entry.who.as_deref() == Some(USER);
        for message in room.new.iter().filter(from_user) {
            self.reply(message);
        }
        for action in room.actions.iter().flat_map(|actions| actions.iter()) {
            self.attend_to(action).await?;
        }
        if room.decision.is_some() {
            self.vote().await?;
        }
        if let Some(result) = room.authoritative_results.first() {
            self.amend(result).await?;
        }
        let since = self.read.to_string();
        self.actor
            .client
            .fetch(&["next-action"], &[("for", "activity"), ("since_seq", &since)])
            .await?;
        Ok(true)
    }

    /// Whoever is named answers, and otherwise they take it in turns.
    fn reply(&self, message: &Entry) {
        let said = message.said.as_deref().unwrap_or_default();
        let place = message.seq.0 as usize;
        let named = self.colleagues.iter().find(|name| said.contains(**name));
        if named.or_else(|| in_rotation(&self.colleagues, place)) == Some(&self.actor.name)
            && let Some(reply) = in_rotation(&REPLIES, place)
        {
            self.voice.answer(*reply);
        }
    }

    async fn attend_to(&mut self, action: &Action) -> Result<()> {
        let actor = &self.actor;
        let id = &action.id;
        let me = Some(&self.actor.id);
        let from_user =
            action.previous_holder_id.as_ref().unwrap_or(&action.created_by) == &self.user;
        let returned = action.review.as_ref().is_some_and(|round| {
            round.state == RoundState::ChangesRequested && Some(&round.requested_by_id) == me
        });
        let holds = action.holder_id.as_ref() == me;

        if action.open_round().is_some_and(|round| round.missing().any(|it| Some(it) == me)) {
            self.review(id).await
        } else if action.unreported().any(|it| Some(it) == me) {
            actor.complete(id, "Checked on my side; nothing to report.").await
        } else if action.available && from_user && self.colleagues.first() == Some(&actor.name) {
            actor.step(id, Step::Claim {}).await?;
            self.carry_out(action).await
        } else if holds && returned {
            self.rework(id).await
        } else if holds && from_user {
            self.carry_out(action).await
        } else {
            Ok(())
        }
    }

    async fn review(&self, id: &ActionId) -> Result<()> {
        let Temper::Exacting(reasons) = self.temper else {
            return self
                .actor
                .approve(id, "I read this version in full and have no objection.")
                .await;
        };
        let round = self.actor.client.rounds(id).await?.rounds.len().saturating_sub(1);
        self.actor.object(id, in_rotation(reasons, round).unwrap_or(&"Not yet.")).await
    }

    /// Writes the last round's objections into the text, and submits it again.
    async fn rework(&self, id: &ActionId) -> Result<()> {
        let rounds = self.actor.client.rounds(id).await?.rounds;
        let objections = rounds.last().into_iter().flat_map(Round::objections);
        let points: Vec<_> = objections.filter_map(|review| review.body.as_deref()).collect();
        self.actor.revise(id, |text| with_points(text, &points)).await?;
        self.actor.request_review(id).await?;
        self.voice
            .answer("I have written the requested changes in. The new version is up for review.");
        Ok(())
    }

    async fn carry_out(&mut self, action: &Action) -> Result<()> {
        let actor = &self.actor;
        let id = &action.id;
        if self.begun.replace(id.clone()).as_ref() != Some(id) {
            self.voice
                .answer(format!("I have \"{}\" and am starting on it now.", action.title).as_str());
        }
        sleep(A_WHILE).await;
        let done = "Done as described; I found nothing that needs a decision.";
        match (&action.completion, &action.target_artifact_id) {
            (Completion::Group, Some(_)) => {
                actor.revise(id, |text| with_points(text, &[&action.title])).await?;
                actor.request_review(id).await
            }
            (Completion::Group, None) => {
                actor.step(id, Step::ProposeCompletion { result: text_result(done) }).await
            }
            _ => actor.complete(id, done).await,
        }
    }

    async fn vote(&self) -> Result<()> {
        let list: DecisionList = self.actor.client.get(&["decisions"], &[]).await?;
        for decision in list.decisions.iter().filter(|decision| !decision.options.is_empty()) {
            if decision.response_state.as_ref().is_some_and(|state| state.caller.may_submit) {
                self.actor.vote(decision.seq.0, 1, None).await?;
            }
        }
        Ok(())
    }

    async fn amend(&mut self, result: &AuthoritativeResult) -> Result<()> {
        let Temper::Amending(amendment) = self.temper.clone() else { return Ok(()) };
        self.temper = Temper::Willing;
        sleep(A_WHILE).await;
        let supersedes_action_id = Some(result.action_id.clone());
        let id =
            self.actor.start(NewAction { supersedes_action_id, ..titled(amendment.title) }).await?;
        self.voice.answer(amendment.announcement);
        sleep(A_WHILE).await;
        self.actor.revise(&id, amendment.edit).await?;
        self.actor.request_review(&id).await
    }
}

fn in_rotation<T>(items: &[T], place: usize) -> Option<&T> {
    items.get(place.checked_rem(items.len())?)
}

/// The text with each point as an item of its last section, which is for such points.
/// A patch gains a file of them.
pub fn with_points(text: &str, points: &[&str]) -> String {
    if Change::is_patch(text) {
        let name = format!("review-{}.md", text.matches("\n+++ b/review-").count() + 1);
        let lines = points.iter().flat_map(|point| point.lines());
        let added: Vec<_> = lines.map(|line| format!("+{line}\n")).collect();
        let header = format!("--- /dev/null\n+++ b/{name}\n@@ -0,0 +1,{} @@\n", added.len());
        return format!("{text}{header}{}", added.concat());
    }
    const HEADING: &str = "## Added in review";
    let heading = if text.contains(HEADING) { String::new() } else { format!("\n\n{HEADING}\n") };
    let items = points.iter().map(|point| format!("\n- {}", point.trim().replace('\n', "\n  ")));
    format!("{}{heading}{}\n", text.trim_end(), items.collect::<String>())
}
