//! Carrying out what the app asks for. Whatever takes time runs elsewhere and reports back.

use anyhow::Context;

use super::{Exit, News, Session, editor, emulator, input::Input, outside, signals};
use crate::{
    app::{Effect, Msg, Target},
    client::{Failure, Outcome, Seat, SeatSource},
    inbox::Need,
    protocol::*,
    room::Room,
    store::{self, Store},
    writes::room::Founding,
};

impl Session {
    pub(super) fn carry_out_effects(&mut self) {
        for effect in self.app.take_effects() {
            // A terminal that cannot be written to fails the next frame too, which ends the loop.
            self.carry_out(effect).ok();
        }
    }

    pub(super) fn carry_out(&mut self, effect: Effect) -> std::io::Result<()> {
        match effect {
            Effect::Write { target, write, fence, key } => match target {
                Target::Room(room) => self.write(room, *write, fence, key),
                Target::Host(founding) => self.create_room(founding, *write, key),
            },
            Effect::StopAndTell { room, agent, message, key } => {
                self.stop_and_tell(room, agent, *message, key);
            }
            Effect::Order { room, agents, order } => self.give_order(room, agents, order),
            Effect::Focus(room, focus) => {
                if let Some(follower) = self.followers.get(room) {
                    follower.focus(focus);
                }
            }
            Effect::Keep(room, keep) => {
                if let Some(follower) = self.followers.get(room) {
                    self.keeper.keep(follower.client.seat.address.clone(), keep);
                }
            }
            Effect::Recall { room, edits } => {
                if let Some(follower) = self.followers.get(room) {
                    self.keeper.recall(follower.client.seat.address.clone(), room, edits);
                }
            }
            Effect::Run(job) => {
                let news = self.news.clone();
                tokio::task::spawn_blocking(move || {
                    job.run();
                    news.send(News::App(Msg::Ran)).ok();
                });
            }
            Effect::Edit(text) => {
                let edited = self.hand_over(|| editor::edit(&text))?;
                self.tell(Msg::Text(edited.map_err(|error| format!("{error:#}"))));
            }
            Effect::ReadFile(path) => {
                let news = self.news.clone();
                tokio::task::spawn_blocking(move || {
                    let text = store::read_text(&store::typed_path(&path), limit::CONTENT_BYTES);
                    news.send(News::App(Msg::Text(text.map_err(|error| format!("{error:#}")))))
                        .ok();
                });
            }
            Effect::Copy { text, lead } => self.copy(text, lead),
            Effect::Notify(room, need) => {
                self.notify_desktop(&room, &need);
                self.tty.ring()?
            }
            Effect::Tell(room, need) => {
                let now = room.link.host_time(jiff::Timestamp::now());
                if let Some(notifier) = &mut self.notifier {
                    notifier.offer(&room, &need, now);
                }
            }
            Effect::Withdraw(address, ended) => {
                if let Some(notifier) = &mut self.notifier {
                    notifier.withdraw(&address, |id| !ended.contains(id));
                }
            }
            Effect::Follow(seat) => self.follow(*seat, false),
            Effect::Unfollow(room) => {
                if let Some(follower) = self.followers.get(room) {
                    follower.stop();
                }
            }
            Effect::Title(title) => self.tty.set_title(title)?,
            Effect::UseTheme(theme) => self.tty.use_theme(*theme),
            Effect::Watch(address) => self.follow(Seat::anonymous(address), true),
            Effect::Redraw => self.tty.forget_frame(),
            Effect::Suspend => self.hand_over(signals::suspend)?,
            Effect::StartDemo => self.ending = Some(Exit::Demo),
            Effect::Quit => self.ending = self.ending.take().or(Some(Exit::Quit)),
        }
        Ok(())
    }

    fn copy(&self, text: String, lead: String) {
        let news = self.news.clone();
        tokio::spawn(async move {
            let outside::Copied { sequence, said } = outside::copy(text).await;
            let said = said.map(|said| format!("{lead}{said}")).map_err(str::to_owned);
            news.send(News::ForTerminal(sequence)).ok();
            news.send(News::App(Msg::Copied(said))).ok();
        });
    }

    /// Of the windows that can reach the user, the first sends it.
    fn notify_desktop(&self, room: &Room, need: &Need) {
        if !self.config.notifications.desktop {
            return;
        }
        let words = emulator::notification_words(&format!("{}: {}", room.name(), need.what));
        let store = self.store.clone();
        let address = room.address.clone();
        let id = need.id.on_the_desktop();
        let arose = need.arose;
        let now = room.link.host_time(jiff::Timestamp::now());
        let is_first = move || {
            let claim =
                |store: Store| store.change_told(&address, |told| told.claim(&id, arose, now));
            store.is_none_or(|store| claim(store).unwrap_or(true))
        };
        let news = self.news.clone();
        tokio::spawn(async move {
            let failed = |why| Msg::Trouble(format!("No desktop notification was shown: {why}."));
            let sent = outside::notify(words, is_first).await;
            news.send(sent.map_or_else(|why| News::App(failed(why)), News::ForTerminal)).ok();
        });
    }

    /// Gives the terminal, as it was found and with every key, to something else for a while.
    fn hand_over<T>(&mut self, other: impl FnOnce() -> T) -> std::io::Result<T> {
        self.input.stop();
        self.tty.leave();
        let result = other();
        self.signals.forget_interrupts()?;
        self.tty.resume()?;
        self.input = Input::start()?;
        Ok(result)
    }

    fn write(&mut self, room: usize, write: Write, fence: Fence, key: IdempotencyKey) {
        let (Some(follower), news) = (self.followers.get(room).cloned(), self.news.clone()) else {
            return;
        };
        let marked = self.keeper.flushed();
        self.writes.spawn(async move {
            marked.await;
            let outcome = follower.write(&write, &fence, &key).await;
            news.send(News::App(Msg::Wrote(key, outcome))).ok();
        });
    }

    /// The answer holds the only copy of the creator's token, so it is saved before anything else.
    fn create_room(
        &mut self,
        Founding { origin, name }: Founding,
        write: Write,
        key: IdempotencyKey,
    ) {
        let address = Address { origin, slug: "new".to_owned() };
        let host = self
            .client
            .room(Seat { read_only: self.read_only, ..Seat::anonymous(address.clone()) });
        let client = self.client.clone();
        let news = self.news.clone();
        let store = self.store.clone();
        let marked = self.keeper.flushed();
        self.writes.spawn(async move {
            marked.await;
            let host = match client.local_origin().as_ref() == Some(&address.origin) {
                true => client.start_local_host().await.and_then(|origin| {
                    match origin == address.origin {
                        true => host,
                        false => {
                            Err(Failure::NotSent(format!("the local host is now at {origin}")))
                        }
                    }
                }),
                false => host,
            };
            let outcome = match host {
                Ok(host) => host.write(&write, &Fence::default(), &key).await,
                Err(failure) => Outcome::Refused(failure),
            };
            let mut seated = Vec::new();
            if let Outcome::Done(answer) = &outcome {
                let seat =
                    Seat { name: Some(name), ..Seat::granted(address, answer, SeatSource::Saved) };
                let saved = store
                    .as_ref()
                    .context("the demo saves nothing")
                    .and_then(|store| store.save_seat(&seat));
                let warn =
                    |why| Msg::Trouble(format!("The new seat lasts only until you quit: {why:#}."));
                seated.push(News::Seated(seat));
                seated.extend(saved.err().map(warn).map(News::App));
            }
            for item in [News::App(Msg::Wrote(key, outcome))].into_iter().chain(seated) {
                news.send(item).ok();
            }
            if let (Write::CreateRoom { display_name, .. }, Some(store)) = (write, store)
                && let Ok(name) = display_name.parse()
            {
                store.remember_my_name(&name).ok();
            }
        });
    }
}
