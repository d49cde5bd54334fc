//! Sending a write through the outbox, only when the agent has been given all that it rests on.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use super::{
    arguments::Arguments,
    news::own_message,
    page::Item,
    refusal::{Cause, Refusal},
    server::Server,
};
use crate::{
    client::{Failure, Outcome},
    protocol::*,
    room::Room,
    writes::{Cleared, Dispatch, Ending, Outgoing, Proposal, place, speech},
};

const TURN_WAIT: Duration = Duration::from_secs(30);
/// How often a wait looks whether its caller is still there.
pub(super) const GLANCE: Duration = Duration::from_millis(100);
const LOST_KEPT: usize = 16;

impl Server {
    pub(super) async fn say(&mut self, room: &Room, arguments: &Arguments) -> Result<(), Refusal> {
        let text = arguments.required("text")?;
        let stance = arguments.text("stance")?.map(Stance::from);
        let posted = own_message(&text);
        self.send(speech::say(room, text, stance)?).await?;
        self.known.push(posted);
        self.done.push("Done: your message is posted.".to_owned());
        Ok(())
    }

    /// Refuses, and gives them, if any of these has not been given.
    pub(super) fn require_given<'a>(
        &'a self,
        room: &'a Room,
        items: impl IntoIterator<Item = Item<'a>>,
    ) -> Result<(), Refusal> {
        let unread = self.news(room).unread(items);
        if unread.is_empty() {
            return Ok(());
        }
        Err(Refusal { unread, ..behind("there is news that bears on this, and nothing was sent") })
    }

    /// The room's revision claims that its writer has read the room, so it goes only if that is so.
    fn require_caught_up(&self, room: &Room, write: &Write) -> Result<(), Refusal> {
        let news = self.news(room);
        if write.is_room_fenced() && news.has_unread_message() {
            let kept = match room.my_grant() {
                Some(_) => ". The speaking turn is kept for you",
                None => "",
            };
            return Err(behind(&format!(
                "there are messages that you had not read, so nothing was sent{kept}"
            )));
        }
        match write {
            Write::Ask { .. } | Write::Propose { .. } => {
                self.require_given(room, room.open_decisions().flat_map(|it| news.decision(it)))
            }
            Write::StartAction(_) => {
                self.require_given(room, room.open_actions().map(|it| news.announcement(it)))
            }
            _ => Ok(()),
        }
    }

    /// Sends it once, having waited for the speaking turn if it needs that.
    pub(super) async fn send(&mut self, proposal: Proposal) -> Result<Box<Answered>, Refusal> {
        let began = Instant::now();
        let mut has_asked = false;
        loop {
            let mut rooms = self.connection.follower().room;
            let room = rooms.borrow_and_update().clone();
            let now = self.connection.now();
            self.outbox.follow(&room);
            let own = room.turn.as_ref().and_then(|turn| turn.own.as_ref());
            let own = own.filter(|_| proposal.write.is_speech() && room.write_block().is_none());
            self.keeps_turn |= own.is_some();
            // What is said meanwhile is given all at once, when the turn comes.
            if own.is_none_or(|own| own.status == OwnStatus::Held) {
                self.require_not_landed(&room, &proposal.write)?;
                self.require_caught_up(&room, &proposal.write)?;
            }
            if self.is_abandoned() {
                return Err(Refusal::denied("the call was cancelled"));
            }
            match (self.outbox.clear(Some(&room), proposal.clone(), &room.fence, now), own) {
                (Ok(Cleared::Ready(outgoing)), _) => return self.carry(&room, outgoing).await,
                (Ok(Cleared::TurnFirst(_)), _) if has_asked => {
                    let why = "your request for the speaking turn was ended before its time came";
                    return Err(Refusal::new(Cause::Queued, why).next("make the same call again"));
                }
                (Ok(Cleared::TurnFirst(request)), _) => {
                    has_asked = true;
                    self.keeps_turn = true;
                    self.carry(&room, request).await.map_err(|refusal| match refusal.cause {
                        Cause::Lost => Refusal::new(
                            Cause::Unreachable,
                            "the request for the speaking turn had no answer",
                        )
                        .next("make the same call again"),
                        _ => refusal,
                    })?;
                    continue;
                }
                (Err(_), Some(own)) if began.elapsed() > TURN_WAIT => {
                    let why = format!("the speaking turn has not come yet: you are {}", place(own));
                    return Err(Refusal::new(Cause::Queued, why)
                        .next("make the same call again, which keeps your place"));
                }
                (Err(_), Some(_)) => {}
                (Err(denied), None) => return Err(denied.into()),
            }
            self.connection.listen();
            self.keep_turn(&room).await;
            tokio::time::timeout(GLANCE, rooms.changed()).await.ok();
        }
    }

    /// A model may try again whatever it was told.
    fn require_not_landed(&self, room: &Room, write: &Write) -> Result<(), Refusal> {
        let mut tries = self.lost.iter().filter(|(lost, _)| lost == write);
        match tries.any(|(_, before)| room.shows_effect_of(write, before) == Some(true)) {
            true => Err(Refusal::denied("the room already has this, from your earlier try")),
            false => Ok(()),
        }
    }

    async fn carry(
        &mut self,
        room: &Arc<Room>,
        outgoing: Outgoing,
    ) -> Result<Box<Answered>, Refusal> {
        let Dispatch { write, fence, key, .. } =
            self.outbox.send(Some(room), outgoing, self.connection.now())?;
        let outcome = self.connection.follower().write(&write, &fence, &key).await;
        let cause = match &outcome {
            Outcome::Refused(Failure::Host(status, error)) => {
                Cause::Host(status.as_u16(), error.code.clone())
            }
            Outcome::Refused(Failure::Unreachable(..)) => Cause::Unreachable,
            _ => Cause::Denied,
        };
        let after = self.connection.after_write().await;
        let report = self.outbox.finish(Some(&after), &key, outcome.into());
        let report = report.ok_or_else(|| Refusal::denied("the outbox has lost track of it"))?;
        self.outbox.take_spent();
        match (report.ending, report.answer) {
            (Ending::Done, Some(answer)) => {
                self.keeps_turn &= !write.is_speech();
                Ok(answer)
            }
            (Ending::Unknown, _) => {
                let (sign, next) = match after.shows_effect_of(&write, room) {
                    Some(true) => {
                        ("The room shows that it arrived", "go on, and do not send it again")
                    }
                    _ => (
                        "The room shows no sign of it yet",
                        "call `read`, and make the same call again only if it is still not there",
                    ),
                };
                self.lost.drain(..self.lost.len().saturating_sub(LOST_KEPT));
                self.lost.push((write, room.clone()));
                let why = format!("{} It was sent once, and not again. {sign}", report.detail);
                Err(Refusal::new(Cause::Lost, why).next(next))
            }
            _ if matches!(cause, Cause::Host(412, _)) => Err(Refusal {
                cause,
                ..behind("the room changed at that very moment, so it was not taken")
            }),
            _ => Err(Refusal::new(cause, report.detail)),
        }
    }

    pub(super) async fn keep_turn(&mut self, room: &Room) {
        if let Some(renewal) = self.outbox.keep_turn(room, self.connection.now()) {
            self.quietly(renewal).await;
        }
    }

    pub(super) async fn give_up_turn(&mut self) {
        if !std::mem::take(&mut self.keeps_turn) {
            return;
        }
        let Ok(room) = self.connection.look().await else { return };
        self.release_turn(&room).await;
    }

    /// Whatever comes of it, the turn is no longer this server's to keep.
    pub(super) async fn release_turn(&mut self, room: &Arc<Room>) {
        let now = self.connection.now();
        let has_request = room.turn.as_ref().is_some_and(|turn| turn.own.is_some());
        if has_request
            && let Ok(release) = self.outbox.toggle_turn(room, now)
            && let Ok(Cleared::Ready(outgoing)) =
                self.outbox.clear(Some(room), release, &room.fence, now)
        {
            self.carry(room, outgoing).await.ok();
        }
        self.keeps_turn = false;
    }

    async fn quietly(&mut self, Dispatch { write, fence, key, .. }: Dispatch) {
        let follower = self.connection.follower();
        let outcome = follower.write(&write, &fence, &key).await;
        self.outbox.finish(Some(&follower.current()), &key, outcome.into());
    }
}

fn behind(why: &str) -> Refusal {
    Refusal::new(Cause::Behind, why)
        .next("make the same call again if it still fits the news, or else change it or drop it")
}
