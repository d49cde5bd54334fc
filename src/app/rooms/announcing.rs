//! A room's needs: working them out, announcing each once, and setting one aside.

use std::collections::{HashMap, HashSet};

use jiff::{SignedDuration, Timestamp};

use super::OpenRoom;
use crate::{
    app::Effect,
    config::Config,
    inbox::{Aside, Kind, Need, NeedId},
    room::stalls,
};

/// Who would see a need turn up in this room.
#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    Watching,
    Away,
    /// Nothing in a recording is news.
    Replay,
}

#[derive(Default)]
pub struct Announced {
    /// With when each had then arisen.
    told: HashMap<NeedId, Option<Timestamp>>,
    /// Those that were seen before they could be announced.
    glimpsed: HashSet<NeedId>,
    /// Those that were announced, and are still open.
    open: HashSet<NeedId>,
}

/// What an assessment turned up.
#[derive(Default)]
pub struct NewNeeds {
    pub has_review: bool,
    /// The room had none before them, or has only now been read through.
    pub are_the_first: bool,
}

impl OpenRoom {
    /// Works out its needs afresh, and announces those that are new.
    pub fn assess(&mut self, now: Timestamp, config: &Config, audience: Audience) -> NewNeeds {
        if self.is_forgotten() {
            return NewNeeds::default();
        }
        let room = &self.room;
        self.duties = room.duties(now);
        self.stalls = stalls::examine(room, now, &config.stalls);
        self.inbox.assess(room, &self.duties, &self.stalls, now);

        let Announced { told, glimpsed, open } = &mut self.announced;
        let is_new = |need: &&Need| {
            told.insert(need.id.clone(), need.arose).is_none_or(|was| was < need.arose)
        };
        let new: Vec<_> = self.inbox.to_tell(room, now).filter(is_new).collect();
        if audience != Audience::Replay {
            let tell = |need: &&Need| Effect::Tell(room.clone(), Box::new((*need).clone()));
            self.effects.extend(new.iter().map(tell));
            open.extend(new.iter().map(|need| need.id.clone()));
        }
        let still_open: HashSet<_> = self.inbox.open().map(|need| &need.id).collect();
        let ended: HashSet<_> = open.extract_if(|id| !still_open.contains(id)).collect();
        if !ended.is_empty() {
            self.effects.push(Effect::Withdraw(room.address.clone(), ended));
        }
        // A need may be on screen some time before it has been read far enough to be told.
        let unseen: Vec<_> = new.iter().filter(|need| !glimpsed.remove(&need.id)).collect();
        if audience != Audience::Away {
            let untold = self.inbox.open().filter(|need| !told.contains_key(&need.id));
            glimpsed.extend(untold.map(|need| need.id.clone()));
        } else if let Some(need) = unseen.first().filter(|_| self.is_known) {
            self.effects.push(Effect::Notify(room.clone(), Box::new((**need).clone())));
        }
        let was_known = self.is_known;
        self.is_known |= room.link.settled && !room.link.from_disk && !self.inbox.lacks_history();
        NewNeeds {
            has_review: new.iter().any(|need| need.kind == Kind::Review),
            are_the_first: self.is_known != was_known
                || (!new.is_empty() && new.len() == self.inbox.open().count()),
        }
    }

    /// For a while, or with `None` for good.
    pub fn set_aside(&mut self, id: NeedId, wait: Option<SignedDuration>, now: Timestamp) {
        let arose = self.inbox.need(&id).and_then(|need| need.arose);
        let at = arose.map_or(now, |arose| arose.max(now));
        let until = wait.and_then(|wait| at.checked_add(wait).ok());
        self.inbox.marks.set_aside(id, Aside { at, until });
        self.save_marks();
    }
}
