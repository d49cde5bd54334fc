//! Replay: the same app, with a recording where the network would be.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::{
    App, Msg,
    field::{Field, Kind},
    form::{FormSpec, Label},
    plan::{Planned, locally},
};
use crate::{client::Seat, room::Replay};

/// Playing shows a step at least this often, however long the room was quiet.
const STEP_EVERY: SignedDuration = SignedDuration::from_millis(600);

pub struct Playback {
    pub replay: Arc<Replay>,
    pub step: usize,
    /// The moment being shown, which a seek may put between two steps.
    pub now: Timestamp,
    pub playing: bool,
    stepped: Timestamp,
}

impl App {
    pub(super) fn start_playback(&mut self, replay: Arc<Replay>) {
        let (room, now) = (replay.room_at(0), replay.time_at(0));
        self.playback =
            Some(Playback { replay, step: 0, now, playing: false, stepped: self.clock });
        let name = room.name.clone();
        let seat =
            Arc::new(Seat { read_only: true, name, ..Seat::anonymous(room.address.clone()) });
        self.update(
            self.clock,
            Msg::Added { seat, room, recalled: Default::default(), show: true },
        );
    }

    /// Moves by steps, or with `tenths` by tenths of the recording.
    pub(super) fn step(&mut self, by: isize, tenths: bool) {
        if let Some(Playback { replay, step, .. }) = &self.playback {
            let stride = if tenths { replay.len().div_ceil(10) as isize } else { 1 };
            let step = step.saturating_add_signed(by * stride).min(replay.len().saturating_sub(1));
            self.seek(step, replay.time_at(step));
        }
    }

    fn seek(&mut self, step: usize, now: Timestamp) {
        let Some(playback) = &mut self.playback else { return };
        (playback.step, playback.now, playback.stepped) = (step, now, self.clock);
        playback.playing &= step + 1 < playback.replay.len();
        let room = playback.replay.room_at(step);
        self.take_room(0, room);
    }

    pub(super) fn toggle_playing(&mut self) {
        self.playback.iter_mut().for_each(|playback| playback.playing ^= true);
    }

    pub(super) fn play(&mut self) {
        if self.playback.as_ref().is_some_and(|it| {
            it.playing && self.clock.duration_since(it.stepped).abs() >= STEP_EVERY
        }) {
            self.step(1, false);
        }
    }

    pub(super) fn seeking(&self) -> Planned {
        let playback = self.playback.as_ref().ok_or("this is not a replay")?;
        let (replay, shown) = (playback.replay.clone(), self.zone.to_datetime(playback.now));
        let field = Field::new(Label::To, Kind::Line(40))
            .hinting("a step such as 12, a time such as 14:05, or 2027-01-31 14:05");
        FormSpec::new("Seek", "seek", vec![field], move |form, app| {
            let (text, last) = (form.text(Label::To), replay.len().saturating_sub(1));
            let (step, now) = if let Ok(step) = text.trim().parse::<usize>() {
                let step = step.saturating_sub(1).min(last);
                (step, replay.time_at(step))
            } else {
                let day = text.trim().parse::<jiff::civil::DateTime>();
                let moment =
                    day.or_else(|_| text.trim().parse().map(|time| shown.date().to_datetime(time)));
                let moment = moment.and_then(|moment| app.zone.to_timestamp(moment));
                let moment = moment.map_err(|_| "that is neither a step nor a time")?;
                let moment = moment.min(replay.time_at(last)).max(replay.time_at(0));
                (replay.step_at(moment), moment)
            };
            let draft = form.draft_id.clone();
            locally(move |app| {
                app.drop_draft(app.current, &draft);
                app.seek(step, now);
            })
        })
        .plan()
    }
}
