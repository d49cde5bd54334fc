//! What needs the user: working it out, announcing it once, going to it, and setting it aside.

use jiff::{SignedDuration, Timestamp, civil};

use super::{
    App, Effect,
    commands::Name,
    overlays::{Choice, Picker, Topic},
    plan::{Planned, locally},
};
use crate::{
    inbox::{Aside, Kind, Need, NeedId, recap},
    layout::{geometry::Pane, list::List, panes::muted, source::ItemKey},
    room::{Denied, Subject, require, stalls},
    text::Tone,
};

const MORNING: civil::Time = civil::time(9, 0, 0, 0);
/// A message longer than this may be folded in the conversation, and hide the line that matters.
const SHORT_MESSAGE: (usize, usize) = (10, 600);

/// A need, with the number of its room.
pub type Placed<'a> = (usize, &'a Need);

impl App {
    /// Works out a room's needs afresh, and announces those that are new.
    pub(super) fn assess(&mut self, index: usize) {
        let now = self.now_in(&self.rooms[index].room);
        let in_sight = self.current == Some(index) || self.pane == Pane::Inbox;
        let is_seen = (in_sight && self.gaze.is_on(self.clock)) || self.playback.is_some();
        let view = &mut self.rooms[index];
        if view.forgotten {
            return;
        }
        let room = &view.room;
        view.duties = room.duties(now);
        view.stalls = stalls::examine(room, now, &self.config.stalls);
        view.inbox.assess(room, &view.duties, &view.stalls, now);

        let is_new = |need: &&Need| {
            view.announced.insert(need.id.clone(), need.arose).is_none_or(|was| was < need.arose)
        };
        let new: Vec<_> = view.inbox.to_tell(room, now).filter(is_new).collect();
        let told = new.iter().filter(|_| self.playback.is_none());
        self.effects.extend(told.map(|need| Effect::Tell(room.clone(), Box::new((*need).clone()))));
        // A need may be on screen some time before it has been read far enough to be told.
        let unseen: Vec<_> = new.iter().filter(|need| !view.glimpsed.remove(&need.id)).collect();
        if let Some(need) = unseen.first().filter(|_| view.is_known && !is_seen) {
            self.effects.push(Effect::Notify(room.clone(), Box::new((**need).clone())));
        }
        let untold =
            view.inbox.open().filter(|need| is_seen && !view.announced.contains_key(&need.id));
        view.glimpsed.extend(untold.map(|need| need.id.clone()));
        // A choice made among older rounds must not stand between `3`, `Enter` and a new review.
        if new.iter().any(|need| need.kind == Kind::Review)
            && let Some(list) = self.lists.get_mut(&(Some(index), Pane::Reviews))
        {
            list.forget_choice();
        }
        // A cursor that was never moved leaves a room's row for the first need to come.
        let is_the_first = !new.is_empty() && new.len() == view.inbox.open().count();
        let inbox = self.lists.get_mut(&(None, Pane::Inbox)).filter(|_| is_the_first);
        inbox
            .filter(|list| !matches!(list.selected(), Some(ItemKey::Need(..))))
            .into_iter()
            .for_each(List::release);
        view.is_known |= room.link.settled && !room.link.from_disk && !view.inbox.lacks_history();
    }

    /// Every open need, a room at a time, with the room of the most urgent first.
    pub(super) fn open_needs(&self) -> Vec<Placed<'_>> {
        let mut rooms: Vec<_> = self.rooms.iter().enumerate().collect();
        rooms.sort_by_cached_key(|(_, view)| {
            view.inbox.open().next().map(|need| need.urgency(self.now_in(&view.room)))
        });
        let rooms = rooms.into_iter();
        rooms.flat_map(|(index, view)| view.inbox.open().map(move |need| (index, need))).collect()
    }

    /// The need that is on screen or else the most urgent, and where the key for the next goes.
    /// The attention line and that key both rest on this, so they cannot disagree.
    pub(super) fn bearings(&self) -> Option<(Placed<'_>, Placed<'_>)> {
        let needs = self.open_needs();
        let here = self.current.filter(|_| self.pane != Pane::Inbox);
        let first = needs.iter().position(|(index, _)| Some(*index) == here);
        let (first, place) = (first.unwrap_or(0), first.and_then(|_| self.place()));
        let is_at = |(index, need): &Placed| Some(*index) == here && Some(key_of(need)) == place;
        Some(match needs.iter().position(is_at) {
            Some(at) => (needs[at], needs[(at + 1) % needs.len()]),
            None => (*needs.get(first)?, needs[first]),
        })
    }

    /// What the user has gone to. A conversation that follows its end is at no message.
    fn place(&self) -> Option<ItemKey> {
        match self.pane {
            _ if self.body().is_some() => self.subject().map(ItemKey::Subject),
            Pane::Turns => Some(ItemKey::Subject(Subject::Turn)),
            Pane::Conversation if self.list(Pane::Conversation).is_following() => None,
            Pane::Timeline | Pane::Wire => None,
            pane => self.selection(pane),
        }
    }

    pub(super) fn retitle(&mut self) {
        let count: usize = self.rooms.iter().map(|view| view.inbox.open().count()).sum();
        let count = if count > 0 { format!("({count}) ") } else { String::new() };
        let room = self.view().map(|view| format!("{} · ", view.room.name())).unwrap_or_default();
        let title = format!("{count}{room}roomwatch");
        if title != self.title {
            self.effects.push(Effect::Title(title.clone()));
            self.title = title;
        }
    }

    pub(super) fn go_to_next_need(&mut self) {
        match self.bearings().map(|(_, (index, need))| (index, need.clone())) {
            Some((index, need)) => self.go_to_need(index, &need),
            None => {
                self.tell_while(Tone::Plain, |app| app.bearings().is_none().then(|| app.calm()))
            }
        }
    }

    fn go_to_need(&mut self, index: usize, need: &Need) {
        self.switch_to(index);
        if need.stall.is_none() {
            return self.go_to(&need.subject);
        }
        self.show(Pane::Stalls);
        self.with_pane(Pane::Stalls, |list, source| list.select(source, &key_of(need)));
    }

    /// Goes to it, and opens it where there is more to read than its pane shows.
    pub(super) fn opening_need(&self, index: usize, id: &NeedId) -> Planned {
        let need = self.need_in(index, id)?.clone();
        let history = &self.rooms[index].room.history;
        let is_long = |key| {
            let said = history.get(history.position(key).ok()?)?.entry.said.as_deref()?;
            Some(said.lines().count() > SHORT_MESSAGE.0 || said.len() > SHORT_MESSAGE.1)
        };
        let unfold = matches!(need.subject, Subject::Entry(key) if is_long(key) == Some(true));
        locally(move |app| {
            app.go_to_need(index, &need);
            if need.kind == Kind::Review {
                app.open_desk(&need.subject);
            } else if unfold {
                app.open_page(Topic::Subject(need.subject));
            }
        })
    }

    fn need_in(&self, index: usize, id: &NeedId) -> Result<&Need, Denied> {
        Ok(self.rooms[index].inbox.need(id).ok_or("that no longer needs you")?)
    }

    fn selected_need(&self) -> Result<Placed<'_>, Denied> {
        match self.selection(Pane::Inbox).filter(|_| self.pane == Pane::Inbox) {
            Some(ItemKey::Need(index, id)) => Ok((index, self.need_in(index, &id)?)),
            _ => Err("select something that needs you in the inbox first".into()),
        }
    }

    pub(super) fn dismiss_hint(&self) -> Option<&'static str> {
        Some(match self.selected_need() {
            Ok((_, need)) if need.is_open() => need.can_be_dismissed().then_some("dismiss")?,
            Ok(_) => "bring back",
            Err(_) => "mark as read",
        })
    }

    /// Dismisses a need or brings it back; on a room or its recap, marks that as read.
    pub(super) fn dismissing(&self) -> Planned {
        let selection = self.selection(Pane::Inbox).filter(|_| self.pane == Pane::Inbox);
        if let Some(ItemKey::Room(index) | ItemKey::Fact(index, ..)) = selection {
            let view = &self.rooms[index];
            let has_news = view.unread() > 0 || !view.recapping.recap.facts.is_empty();
            require(has_news, "there is no news in this room")?;
            return locally(move |app| app.catch_up(index));
        }
        let (index, need) = self.selected_need()?;
        let (id, is_open, later) =
            (need.id.clone(), need.is_open(), self.keymap.key_of(Name::PutOff));
        if is_open && !need.can_be_dismissed() {
            let why =
                format!("The room waits for this, so it cannot be dismissed; {later} puts it off.");
            return locally(|app| app.tell(Tone::Warn, why));
        }
        locally(move |app| app.set_aside(index, &id, (!is_open).then_some(SignedDuration::ZERO)))
    }

    pub(super) fn putting_off(&self) -> Planned {
        let (index, need) = self.selected_need()?;
        let now = self.now_in(&self.rooms[index].room);
        let mut waits = vec![
            ("In 15 minutes", SignedDuration::from_mins(15)),
            ("In an hour", SignedDuration::from_hours(1)),
            ("In 4 hours", SignedDuration::from_hours(4)),
        ];
        waits.extend(self.next_morning(now).map(|at| ("In the morning", at.duration_since(now))));
        waits.push(("In a week", SignedDuration::from_hours(7 * 24)));
        let choice = |(label, wait): (&str, SignedDuration)| {
            let (id, until) = (need.id.clone(), now.checked_add(wait).unwrap_or(now));
            let late =
                if need.due.is_some_and(|due| due < until) { "  after it is due" } else { "" };
            let detail = muted(recap::moment(until, now, &self.zone)).with(late, Tone::Warn);
            Choice::new(label, detail, move |app| app.set_aside(index, &id, Some(wait)))
        };
        let choices = waits.into_iter().map(choice).collect();
        locally(|app| app.open(Picker::new("Bring it back when?", choices)))
    }

    fn next_morning(&self, now: Timestamp) -> Option<Timestamp> {
        let now = self.zone.to_datetime(now);
        let day = if now.time() < MORNING { now.date() } else { now.date().tomorrow().ok()? };
        self.zone.to_timestamp(day.to_datetime(MORNING)).ok()
    }

    /// For a while, or with `None` for good.
    fn set_aside(&mut self, index: usize, id: &NeedId, wait: Option<SignedDuration>) {
        let now = self.now_in(&self.rooms[index].room);
        let neighbour = self.neighbour_of(index, id);
        let inbox = &mut self.rooms[index].inbox;
        let at = inbox.need(id).and_then(|need| need.arose).map_or(now, |arose| arose.max(now));
        let until = wait.and_then(|wait| at.checked_add(wait).ok());
        inbox.marks.set_aside(id.clone(), Aside { at, until });
        self.assess(index);
        self.keep_marks(index);
        let key = neighbour.unwrap_or_else(|| ItemKey::Need(index, id.clone()));
        self.with_pane(Pane::Inbox, |list, source| {
            // Selecting would drop a filter, under which the list finds its own way.
            if list.filter().is_none() {
                list.select(source, &key);
            }
        });
    }

    /// The open need below this one in the inbox, or else above, so that several can be cleared in a run.
    fn neighbour_of(&self, index: usize, id: &NeedId) -> Option<ItemKey> {
        let source = self.contents(Pane::Inbox, 0).source;
        let at = source.find(&ItemKey::Need(index, id.clone())).ok()?;
        let open = |at: usize| {
            let key = (at < source.count()).then(|| source.key(at))?;
            let ItemKey::Need(index, id) = &key else { return None };
            self.need_in(*index, id).ok()?.is_open().then_some(key)
        };
        open(at).and_then(|_| open(at + 1).or_else(|| open(at.checked_sub(1)?)))
    }
}

/// The item that shows a need, in its room.
fn key_of(need: &Need) -> ItemKey {
    match need.stall.clone() {
        Some((rule, blocker)) => ItemKey::Finding(rule, need.subject.clone(), blocker),
        None => ItemKey::Subject(need.subject.clone()),
    }
}
