//! A room as it stood at each step of a recording.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Listing, Room, Update};

/// Steps between two kept rooms, and so the most that a seek has to apply.
const CHECKPOINT_EVERY: usize = 64;

/// One line of a recording.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recorded {
    /// By the host's clock.
    pub at: Timestamp,
    pub update: Update,
    /// Only in format 1: a delta's actions and artifacts are left out, being those of the read before.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub same_work: bool,
}

impl Recorded {
    pub fn apply_to(self, room: &mut Room) {
        let mut update = self.update;
        if let (Update::Delta { read, .. }, true) = (&mut update, self.same_work) {
            let actions = room.actions.values().filter(|it| it.listing == Listing::Listed);
            let artifacts = room.artifacts.values().filter(|it| it.listed);
            read.actions = Some(actions.map(|it| it.action.clone()).collect::<Vec<_>>().into());
            read.artifacts =
                Some(artifacts.map(|it| it.artifact.clone()).collect::<Vec<_>>().into());
        }
        room.apply(self.at, update);
    }

    /// Side reads belong to the step that called for them.
    fn begins_a_step(&self) -> bool {
        matches!(
            self.update,
            Update::Opened(_)
                | Update::Delta { .. }
                | Update::Unchanged
                | Update::Interrupted(Some(_))
        )
    }
}

#[derive(Debug)]
pub struct Replay {
    records: Vec<Recorded>,
    /// Never empty.
    steps: Vec<Step>,
    checkpoints: Vec<Room>,
    /// The file ended in mid-line.
    pub cut_off: bool,
}

#[derive(Clone, Copy, Debug)]
struct Step {
    at: Timestamp,
    /// The index after its last record.
    end: usize,
    /// Whether the room was watched from here to the next step.
    watched: bool,
}

impl Replay {
    /// `None` if the records hold no read of the room.
    pub fn new(room: Room, mut records: Vec<Recorded>, cut_off: bool) -> Option<Self> {
        let mut room = room.keeping_all();
        // A room that is known at the start is a step of its own.
        let start = room.link.last_read.map(|at| Recorded {
            at,
            update: Update::Unchanged,
            same_work: false,
        });
        records.splice(..0, start);
        let mut steps = Vec::<Step>::new();
        let mut checkpoints = Vec::new();
        for (index, record) in records.iter().enumerate() {
            record.clone().apply_to(&mut room);
            if record.begins_a_step() && room.is_loaded() {
                let at = steps.last().map_or(record.at, |last| last.at.max(record.at));
                steps.push(Step { at, end: index, watched: true });
            }
            let Some(step) = steps.last_mut() else { continue };
            step.end = index + 1;
            step.watched &= !matches!(record.update, Update::Interrupted(_));
            let last_of_step = records.get(index + 1).is_none_or(Recorded::begins_a_step);
            if last_of_step && (steps.len() - 1).is_multiple_of(CHECKPOINT_EVERY) {
                checkpoints.push(room.clone());
            }
        }
        (!steps.is_empty()).then_some(Self { records, steps, checkpoints, cut_off })
    }

    pub fn named(mut self, name: Option<super::RoomName>) -> Self {
        for room in self.checkpoints.iter_mut() {
            room.name.clone_from(&name);
        }
        self
    }

    #[expect(clippy::len_without_is_empty, reason = "a replay has at least one step")]
    pub fn len(&self) -> usize {
        self.steps.len()
    }

    /// A step past the end is the last one, here and in [`Self::time_at`].
    pub fn room_at(&self, step: usize) -> Arc<Room> {
        let index = step.min(self.len() - 1);
        let kept = index / CHECKPOINT_EVERY;
        let step = self.steps[index];
        let mut room = self.checkpoints[kept].clone();
        for record in &self.records[self.steps[kept * CHECKPOINT_EVERY].end..step.end] {
            record.clone().apply_to(&mut room);
        }
        // Reads that found no change were not recorded, so the room is current until the next step.
        if let Some(next) = self.steps.get(index + 1).filter(|_| step.watched) {
            room.link.period = room.link.period.max(next.at.duration_since(step.at));
        }
        room.link.settled = true;
        Arc::new(room)
    }

    pub fn time_at(&self, step: usize) -> Timestamp {
        self.steps[step.min(self.len() - 1)].at
    }

    /// The last step at or before a time, or else the first.
    pub fn step_at(&self, time: Timestamp) -> usize {
        self.steps.partition_point(|step| step.at <= time).saturating_sub(1)
    }
}
