//! Handing each intent to the part of the state that it concerns.

use super::{
    App,
    commands::{BACK, Command, MOVING},
    intent::{Destination, Intent, Planner},
    overlays::{Narrowing, Scroller, Topic},
    panes,
    rooms::Goal,
    status::Notice,
};
use crate::{
    layout::{geometry::PaneId, reader::Motion, source::ItemKey},
    room::Subject,
    text::{Tone, sentence},
};

impl App {
    pub(super) fn carry_out(&mut self, intent: Intent) {
        let current = self.context.rooms.current;
        match intent {
            Intent::Nothing => {}
            Intent::All(intents) => intents.into_iter().for_each(|it| self.carry_out(it)),
            Intent::Plan(planner) => self.follow_plan(planner),
            Intent::Run(command) => self.run(command),

            Intent::Go(destination) => self.go(destination),
            Intent::Select(pane, key) => self.panes.select_unfiltered(&self.context, pane, &key),
            Intent::Move(motion) => self.scroll(motion),
            Intent::Travel(step) => {
                if let Some(Scroller::Timeline(timeline)) = self.searched() {
                    timeline.go(step);
                }
            }
            Intent::Narrow(how, text) => {
                if let Some(scroller) = self.searched() {
                    scroller.narrow(how, &text);
                }
            }
            Intent::Seek(words) if self.overlays.body().is_some() => {
                self.overlays.sought = Some(words)
            }
            Intent::Seek(words) => self.carry_out(Intent::Narrow(Narrowing::Search, words)),
            Intent::Find { forward } => self.search(Some(forward)),
            Intent::Back => self.back(),
            Intent::ToggleZoom => self.panes.zoomed ^= true,
            Intent::ToggleSource => self.context.settings.exact ^= true,

            Intent::Open(overlay) => self.overlays.open(overlay),
            Intent::OpenForm(spec) => self.open_form(*spec),
            Intent::Close => self.overlays.close(),
            Intent::Edit(edit) => {
                let next = self.overlays.edit(edit);
                self.carry_out(next);
            }
            Intent::Submit => {
                let next = self.overlays.top_mut().map(|overlay| overlay.submit());
                self.carry_out(next.unwrap_or(Intent::Nothing));
            }
            Intent::Leave => {
                let next = self.overlays.pop().map(|overlay| overlay.get().leave());
                self.carry_out(next.unwrap_or(Intent::Nothing));
            }
            Intent::Reader(intent) => self.overlays.tell_reader(intent),
            Intent::Desk(intent) => {
                if let Some(desk) = self.overlays.desk_mut() {
                    desk.carry_out(
                        intent,
                        self.context.rooms.writing_mut(current),
                        self.context.clock.now,
                    );
                }
            }
            Intent::ShowOption { shown, base } => {
                if let Some(options) = self.overlays.options_mut() {
                    options.show(shown, base);
                }
            }
            Intent::NextComparison => {
                if let Some(question) = self.overlays.question_mut() {
                    question.next_preview();
                }
            }

            Intent::Typed { draft, is_composing } => self.keep_typed(draft, is_composing),
            Intent::KeepDraft(draft) => _ = self.context.rooms.writing_mut(current).keep(draft),
            Intent::DropDraft(id) => self.context.rooms.writing_mut(current).discard(&id),
            Intent::Propose(proposal) => self.offer(*proposal),
            Intent::Confirm => self.confirm(),

            Intent::SetAside(index, need, wait) => {
                let now = self.context.clock.in_room(&self.context.rooms[index].room);
                self.context.rooms[index].set_aside(need, wait, now);
                self.assess(index);
            }
            Intent::MarkRead(index) => self.context.rooms[index].mark_read(),
            Intent::Replay(intent) => {
                let clock = &mut self.context.clock;
                let room = clock.playback.as_mut().and_then(|it| it.carry_out(intent, clock.now));
                if let Some(room) = room {
                    self.take_room(0, room);
                }
            }

            Intent::Tell(notice) => self.tell(notice),
            Intent::Remark(text) => self.status.remark(&text, self.context.clock.now),
            Intent::Effect(effect) => self.effects.push(*effect),
            Intent::Quit => self.quit(),
        }
    }

    pub(super) fn tell(&mut self, notice: Notice) {
        let notice = notice.brought_up_to_date(self.scene());
        self.status.show(notice, self.context.clock.now);
    }

    fn run(&mut self, command: &'static Command) {
        // A lost answer stays on screen until it is dismissed, since its evidence may still come.
        if *command == BACK && self.status.dismiss_unknown() {
            return;
        }
        self.status.clear_for_command(MOVING.has(command));
        self.carry_out(Intent::plan(|scene| command.plan(scene)));
    }

    fn follow_plan(&mut self, planner: Planner) {
        match planner(self.scene()) {
            Ok(intent) => self.carry_out(intent),
            Err(_) => self.tell(Notice::warning_while(move |scene| {
                Some(sentence(&scene.cx.explain(planner(scene).err()?)))
            })),
        }
    }

    pub(super) fn go(&mut self, destination: Destination) {
        match destination {
            Destination::Pane(pane) => {
                if pane != PaneId::Inbox && self.context.open().is_none() {
                    return self
                        .tell(Notice::warning("Open a room first: select it and press enter."));
                }
                self.overlays.clear();
                self.panes.show(&self.context, pane);
            }
            Destination::Item(pane, key) => {
                self.go(Destination::Pane(pane));
                self.panes.scroller(&self.context, pane).select(&key);
            }
            Destination::Subject(Subject::Person(id)) => self.carry_out(Topic::Agent(id).opening()),
            Destination::Subject(subject) => {
                if let Subject::Entry(key) = subject {
                    self.context.rooms.aim_reading(Some(Goal::Entry(key)));
                }
                self.go(Destination::Item(panes::listing(&subject), ItemKey::Subject(subject)));
            }
            Destination::FirstUnread => {
                self.context.rooms.aim_reading(Some(Goal::FirstUnread));
                self.go(Destination::Pane(PaneId::Conversation));
            }
            Destination::Room(index) => {
                self.go(Destination::RoomInPassing(index));
                self.context.rooms[index].recap.enter();
            }
            Destination::RoomInPassing(index) => {
                self.context.rooms.visit(index, self.panes.in_inbox());
                self.go(Destination::Pane(PaneId::Conversation));
            }
            Destination::RoomBeneath(index) if self.context.rooms.current == Some(index) => {}
            Destination::RoomBeneath(index) => self.context.rooms.visit(index, true),
        }
    }

    /// What a search or a filter acts on: whatever fills the body.
    fn searched(&mut self) -> Option<Scroller<'_>> {
        match self.overlays.body_mut() {
            Some(body) => body.searched(),
            None => Some(self.panes.scroller(&self.context, self.panes.focus)),
        }
    }

    pub(super) fn scroll(&mut self, motion: Motion) {
        if self.panes.focus == PaneId::Conversation && self.overlays.top().is_none() {
            self.context.rooms.aim_reading(None);
        }
        if self.overlays.form().is_some_and(|form| form.over_conversation) {
            self.panes.scroller(&self.context, PaneId::Conversation).go(motion);
        } else if let Some(scroller) = self.overlays.scroller() {
            scroller.go(motion);
        } else if let Some(scroller) = self.searched() {
            scroller.go(motion);
        }
    }

    /// Looks for the next match or the one before, or with `None` goes on looking.
    pub(super) fn search(&mut self, forward: Option<bool>) {
        let (found, goes_on) = self.searched().map(|it| it.find(forward)).unwrap_or_default();
        self.searching = goes_on;
        if found == Some(false) {
            let in_part = self.scene().is_at(PaneId::Conversation)
                && self.context.room().is_some_and(|room| !room.history.is_whole());
            let within = if in_part { " in what has been read so far" } else { "" };
            self.tell(Notice::passing(Tone::Warn, format!("Nothing matches{within}.")));
        }
    }

    fn back(&mut self) {
        let is_undone = self.overlays.top_mut().is_some_and(|overlay| overlay.close_part())
            || self.searched().is_some_and(Scroller::widen)
            || self.overlays.pop().is_some()
            || self.panes.back(&self.context);
        if !is_undone && self.panes.focus == PaneId::Conversation {
            self.scroll(Motion::Bottom);
        }
    }
}
