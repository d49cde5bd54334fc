//! Replay: the same app, with a recording where the network would be.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::{
    commands::{ANYWHERE, Command, Scope},
    form::{Field, FormSpec, Kind, Label},
    intent::{Intent, Planned},
    scene::Scene,
};
use crate::{
    room::{Denied, Replay, Room},
    store::Purpose,
};

/// Playing shows a step at least this often, however long the room was quiet.
const STEP_EVERY: SignedDuration = SignedDuration::from_millis(600);

pub static REPLAY: Scope = Scope {
    title: "Replay",
    beneath: Some(&ANYWHERE),
    commands: &[
        Command::new("play", "Play or pause the replay", play).keys("space").hint("play"),
        Command::new("step-back", "Step back one change", |scene| Ok(playback(scene)?.step(-1)))
            .keys("<")
            .hint("back"),
        Command::new("step-forward", "Step forward one change", |scene| {
            Ok(playback(scene)?.step(1))
        })
        .keys(">")
        .hint("forward"),
        Command::new("skip-back", "Skip back a tenth", |scene| Ok(playback(scene)?.skip(-1)))
            .keys("{"),
        Command::new("skip-forward", "Skip forward a tenth", |scene| Ok(playback(scene)?.skip(1)))
            .keys("}"),
        Command::new("seek", "Seek to a step or a time", seek).keys("T").hint("seek"),
    ],
};

pub struct Playback {
    pub replay: Arc<Replay>,
    pub step: usize,
    /// The moment being shown, which a seek may put between two steps.
    pub now: Timestamp,
    pub playing: bool,
    /// When it last moved, by this machine's time.
    stepped: Timestamp,
}

pub enum ReplayIntent {
    PlayOrPause,
    Seek { step: usize, moment: Timestamp },
}

impl Playback {
    pub fn new(replay: Arc<Replay>, clock: Timestamp) -> Self {
        Self { now: replay.time_at(0), replay, step: 0, playing: false, stepped: clock }
    }

    /// Returns the room to show, if it has moved.
    pub fn carry_out(&mut self, intent: ReplayIntent, clock: Timestamp) -> Option<Arc<Room>> {
        let ReplayIntent::Seek { step, moment } = intent else {
            self.playing ^= true;
            return None;
        };
        self.step = step;
        self.now = moment;
        self.stepped = clock;
        self.playing &= step + 1 < self.replay.len();
        Some(self.replay.room_at(step))
    }

    pub fn play_on(&self, clock: Timestamp) -> Intent {
        let is_due = self.playing && clock.duration_since(self.stepped).abs() >= STEP_EVERY;
        if is_due { self.step(1) } else { Intent::Nothing }
    }

    fn step(&self, by: isize) -> Intent {
        let step = self.step.saturating_add_signed(by).min(self.replay.len().saturating_sub(1));
        Intent::Replay(ReplayIntent::Seek { step, moment: self.replay.time_at(step) })
    }

    fn skip(&self, tenths: isize) -> Intent {
        self.step(tenths * self.replay.len().div_ceil(10) as isize)
    }
}

fn playback(scene: Scene<'_>) -> Result<&Playback, Denied> {
    Ok(scene.cx.clock.playback.as_ref().ok_or("this is not a replay")?)
}

fn play(scene: Scene) -> Planned {
    playback(scene).map(|_| Intent::Replay(ReplayIntent::PlayOrPause))
}

fn seek(scene: Scene) -> Planned {
    playback(scene)?;
    let field = Field::new(Label::To, Kind::Line(40))
        .hinting("a step such as 12, a time such as 14:05, or 2027-01-31 14:05");
    FormSpec::new("Seek", Purpose::Seek, vec![field], |form, scene| {
        let seek = seeking(scene, form.text(Label::To).trim())?;
        Ok(Intent::DropDraft(form.draft_id.clone()).then(Intent::Replay(seek)))
    })
    .plan()
}

fn seeking(scene: Scene, typed: &str) -> Result<ReplayIntent, Denied> {
    let Playback { replay, now, .. } = playback(scene)?;
    let last = replay.len().saturating_sub(1);
    if let Ok(step) = typed.parse::<usize>() {
        let step = step.saturating_sub(1).min(last);
        return Ok(ReplayIntent::Seek { step, moment: replay.time_at(step) });
    }
    let zone = &scene.cx.settings.zone;
    let on_day_shown = |time| zone.to_datetime(*now).date().to_datetime(time);
    let moment = typed.parse().or_else(|_| typed.parse().map(on_day_shown));
    let moment = moment.and_then(|moment| zone.to_timestamp(moment));
    let moment = moment.map_err(|_| "that is neither a step nor a time")?;
    let moment = moment.min(replay.time_at(last)).max(replay.time_at(0));
    Ok(ReplayIntent::Seek { step: replay.step_at(moment), moment })
}
