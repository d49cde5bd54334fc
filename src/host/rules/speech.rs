//! Posting to the conversation, and signalling that a post is on its way.

use super::{settings::Deliberation, *};

const DAY: i64 = 24 * 60 * 60;

#[derive(Default)]
pub struct Spoken {
    /// When each message was posted, by decision and by speaker. No speaker means everyone.
    times: HashMap<(Option<DecisionId>, Option<ParticipantId>), Vec<Timestamp>>,
    pub last: HashMap<ParticipantId, Timestamp>,
}

impl Spoken {
    pub fn count(&mut self, message: &Logged) {
        self.last.extend(message.actor.clone().map(|who| (who, message.event.occurred_at)));
        for speaker in [None, message.actor.clone()] {
            let times = self.times.entry((message.event.decision_id.clone(), speaker)).or_default();
            times.push(message.event.occurred_at);
        }
    }

    pub fn since(
        &self,
        start: Timestamp,
        decision: Option<&DecisionId>,
        speaker: Option<&ParticipantId>,
    ) -> usize {
        let times = self.times.get(&(decision.cloned(), speaker.cloned()));
        times.map_or(0, |times| times.len() - times.partition_point(|time| *time <= start))
    }
}

#[derive(Deserialize)]
pub struct Post {
    body: String,
    stance: Option<Stance>,
    decision: Option<DecisionNumber>,
}

#[derive(Deserialize)]
pub struct Signal {
    ttl_seconds: Option<i64>,
}

impl Room {
    /// Guards a message, a question or an option. Only one that adds to the room uses up the turn.
    pub(super) fn speak(
        &mut self,
        who: &Member,
        fence: &Fence,
        say: impl FnOnce(&mut Self) -> Ruling,
    ) -> Ruling {
        let grant = self.grant_to_speak(who)?;
        self.check_fence(fence, self.head.conversation_revision)?;
        if let Some(grant) = &grant {
            self.check_observation(grant, fence)?;
        }
        let before = self.head.revision;
        let answer = say(self)?;
        if self.head.revision != before {
            self.presence.composing.remove(&who.id);
            self.extend_leases(who);
            if let Some(grant) = grant {
                self.use_turn(grant);
            }
        }
        Ok(answer)
    }

    pub(super) fn discuss(&mut self, who: &Member, post: Post) -> Ruling {
        require!(
            self.head.settings.deliberation_mode == Deliberation::Optional,
            Refusal::denied("discussion is turned off in this room")
        );
        text("body", &post.body, limit::MESSAGE)?;
        require!(
            !matches!(post.stance, Some(Stance::Other(_))),
            unknown_word("stance", "agree, disagree, clarify or extend")
        );
        let decision_id = match post.decision {
            Some(_) => Some(self.undecided(post.decision)?.id.clone()),
            None => self.active_decision().map(|decision| decision.id.clone()),
        };
        self.check_caps(who, decision_id.as_ref())?;

        let id = self.new_id();
        let about = self.action_in_hand(who);
        let data = json!({
            "id": id,
            "stance": post.stance,
            "posted_at": self.now,
            "decision_id": decision_id,
        });
        let entry = json!({ "said": post.body, "stance": post.stance, "about_action_id": about });
        let news = News::event("discussion.posted", Some(who), data).about(decision_id.as_ref());
        self.publish(news.entry("discussion", entry));
        let posted_as = json!({ "participant_id": who.id, "name": who.name });
        Ok(present(
            json!({ "ok": true, "id": id, "posted_as": posted_as, "about_action_id": about }),
        ))
    }

    /// The caps count a decision's messages, and between decisions those of the last day.
    /// Gives the cap, if this speaker has reached it. No speaker means everyone.
    fn cap_reached(
        &self,
        speaker: Option<&ParticipantId>,
        decision: Option<&DecisionId>,
    ) -> Option<usize> {
        let start = if decision.is_some() { Timestamp::MIN } else { later(self.now, -DAY) };
        let most = match speaker {
            Some(_) => self.head.settings.max_deliberation_messages_per_participant,
            None => self.head.settings.max_total_deliberation_messages,
        };
        (self.charter.message_caps && self.spoken.since(start, decision, speaker) >= most)
            .then_some(most)
    }

    fn check_caps(&self, who: &Member, decision: Option<&DecisionId>) -> Ruling<()> {
        let span = if decision.is_some() { "on one decision" } else { "a day" };
        for (speaker, whom) in [(Some(&who.id), "each participant"), (None, "everyone together")] {
            if let Some(most) = self.cap_reached(speaker, decision) {
                let message = format!("this room allows {whom} {most} messages {span}");
                return Err(Refusal::conflict(code::AT_MESSAGE_CAP, message)
                    .hint("the operator can raise the cap in the room's settings"));
            }
        }
        Ok(())
    }

    pub(super) fn capped(&self) -> Capped {
        let decision = self.active_decision().map(|decision| &decision.id);
        let is_capped = |speaker| self.cap_reached(speaker, decision).is_some();
        let speakers = self.rows.members.listed().map(|member| &member.id);
        let participant_ids = speakers.filter(|id| is_capped(Some(*id))).cloned().collect();
        Capped { everyone: is_capped(None), participant_ids }
    }

    /// A message is taken to be about an action when its author has a live lease on just that one.
    fn action_in_hand(&self, who: &Member) -> Option<ActionId> {
        let actions = self.rows.actions.listed().map(|action| &action.wire);
        let mut held = actions.filter(|action| {
            action.holder_id.as_ref() == Some(&who.id)
                && action.lease_expires_at.is_some_and(|end| end > self.now)
        });
        held.next().filter(|_| held.next().is_none()).map(|action| action.id.clone())
    }

    pub(super) fn compose(&mut self, who: &Member, signal: Signal) -> Ruling {
        let seconds = within("ttl_seconds", signal.ttl_seconds.unwrap_or(120), 15..=300)?;
        let earlier = self.presence.composing.get(&who.id);
        let composing = Composing {
            participant_id: who.id.clone(),
            display_name: Some(who.name.clone()),
            started_at: earlier.map_or(self.now, |earlier| earlier.started_at),
            expires_at: later(self.now, seconds),
        };
        self.presence.composing.insert(who.id.clone(), composing.clone());
        Ok(json!({ "composing": composing }))
    }
}
