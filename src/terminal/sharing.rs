//! Noticing what other windows and commands do to the saved rooms and their agents.

use std::time::Duration;

use tokio::sync::mpsc::UnboundedSender;

use super::News;
use crate::{
    app::Msg,
    client::{Seat, SeatSource},
    store::{Changes, LocalSeatWatch, Store},
};

const PERIOD: Duration = Duration::from_secs(1);

/// Reports changes to the saved rooms, until nobody listens.
pub(super) fn watch<'a>(
    store: Store,
    seats: impl Iterator<Item = &'a Seat>,
    news: UnboundedSender<News>,
) {
    let saved = seats.filter(|seat| seat.source == SeatSource::Saved).cloned();
    let mut agents = LocalSeatWatch::new(store.clone());
    let mut changes = Changes::since(store, saved);
    std::thread::spawn(move || {
        while !news.is_closed() {
            std::thread::sleep(PERIOD);
            for it in changes.poll() {
                _ = news.send(News::App(Msg::Changed(it)));
            }
            for (address, seats) in agents.poll() {
                news.send(News::LocalSeats(address, seats)).ok();
            }
        }
    });
}
