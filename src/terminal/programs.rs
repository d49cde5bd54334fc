//! Keeping a window's rooms told of this machine's agents, and passing its orders on to them.

use super::{News, Session};
use crate::{
    app::Msg,
    client::{Failure, Outcome},
    protocol::*,
    room::{LocalSeat, Update},
    runner::{self, Interruption},
    store::Order,
    text,
};

impl Session {
    pub(super) fn take_local_seats(&self, address: &Address, seats: &[LocalSeat]) {
        for follower in self.followers.iter().filter(|it| it.client.seat.address == *address) {
            follower.learn(Update::Local(seats.to_vec()));
        }
    }

    pub(super) fn give_order(&mut self, room: usize, ids: Vec<ParticipantId>, order: Order) {
        let Some((store, follower)) = self.store.clone().zip(self.followers.get(room)) else {
            return;
        };
        let address = follower.client.seat.address.clone();
        let news = self.news.clone();
        self.writes.spawn(async move {
            let mut agents = store.agent_seats(&address);
            agents.retain(|it| it.seat.participant.as_ref().is_some_and(|id| ids.contains(id)));
            let msg = match runner::give_order(&agents, order).await {
                Ok(done) => Msg::Obeyed(done),
                Err(why) => Msg::Trouble(text::sentence(&format!("{why:#}"))),
            };
            let seats = store.local_seats(&address);
            news.send(News::LocalSeats(address, seats)).ok();
            news.send(News::App(msg)).ok();
        });
    }

    pub(super) fn stop_and_tell(
        &mut self,
        room: usize,
        agent: ParticipantId,
        message: Write,
        key: IdempotencyKey,
    ) {
        let news = self.news.clone();
        let Some((store, follower)) = self.store.clone().zip(self.followers.get(room).cloned())
        else {
            let failure = Failure::NotSent("no agent is run from here".to_owned());
            news.send(News::App(Msg::Wrote(key, Outcome::Refused(failure)))).ok();
            return;
        };
        let interruption = Interruption { client: self.client.clone(), store, follower, agent };
        let marked = self.keeper.flushed();
        self.writes.spawn(async move {
            marked.await;
            let (outcome, trouble) = interruption.tell(&message, &key).await;
            news.send(News::App(Msg::Wrote(key, outcome))).ok();
            if let Some(trouble) = trouble {
                news.send(News::App(Msg::Trouble(trouble))).ok();
            }
        });
    }
}
