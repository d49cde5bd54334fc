//! `roomwatch inbox`: what needs the user in all saved rooms, once or as it arises.

use std::{
    collections::{BTreeMap, HashSet},
    pin::pin,
    process::ExitCode,
    sync::Arc,
    time::Duration,
};

use jiff::Timestamp;
use tokio::{sync::mpsc, task::JoinSet};

use super::{
    context::Context,
    output::{self, JsonList, Page},
    progress::{ManyRooms, Part},
    rooms::NO_ROOMS,
    signal,
};
use crate::{
    client::{Follower, Seat},
    inbox::{Inbox, Need, Standing},
    notifier::Notifier,
    protocol::Address,
    room::{Focus, LinkState, Room, Update, stalls},
    store::{Change, Changes, LocalSeatWatch},
    text,
};

/// A host that is silent for this long is reported, so that it hides no other room's needs.
const PATIENCE: Duration = Duration::from_secs(20);
/// Added for each saved room, since a host's rooms take turns.
const PATIENCE_FOR_EACH: Duration = Duration::from_millis(200);
const TICK: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
pub struct Args {
    /// Keep looking: print each new need, and run the notification command for it
    #[arg(long)]
    watch: bool,
    /// Print JSON; with --watch, an object a line
    #[arg(long)]
    json: bool,
}

struct Followed {
    follower: Follower,
    room: Arc<Room>,
    inbox: Inbox,
    reads_history: bool,
}

impl Followed {
    fn start(context: &Context, seat: Seat, is_for_one_look: bool) -> anyhow::Result<Self> {
        let marks = context.store.marks(&seat.address).unwrap_or_default();
        // Not a patient client: one host that is down must not keep the others' needs waiting.
        let archive = context.archive(&seat);
        let client = context.client.room(Seat { read_only: true, ..seat })?;
        let client = if is_for_one_look { client.awaited() } else { client };
        let follower = Follower::start(client, Focus::default(), archive);
        follower.learn(Update::Local(context.store.local_seats(&follower.client.seat.address)));
        let room = follower.current();
        let inbox = Inbox::new(marks);
        Ok(Self { follower, room, inbox, reads_history: false })
    }

    fn now(&self) -> Timestamp {
        self.follower.client.remote.now()
    }

    fn assess(&mut self, context: &Context) {
        let before = std::mem::replace(&mut self.room, self.follower.current());
        if before.history.known_rewrite() != self.room.history.known_rewrite() {
            super::progress::tell_upsets(&self.room);
        }
        let room = &self.room;
        let now = self.now();
        let cleared = self.inbox.marks.cleared.clone();
        let report = stalls::examine(room, now, &context.config.stalls);
        self.inbox.assess(room, &room.duties(now), &report, now);
        if self.inbox.marks.cleared != cleared {
            // Only a saving of work, so nothing is lost if it fails.
            context.store.merge_marks(&room.address, &self.inbox.marks).ok();
        }
        if std::mem::replace(&mut self.reads_history, self.inbox.lacks_history())
            != self.reads_history
        {
            self.follower.focus(Focus { history: self.reads_history, ..Focus::default() });
        }
    }

    async fn read(&mut self, context: &Context) -> Result<(), String> {
        self.follower.settled().await?;
        self.assess(context);
        if self.reads_history {
            let is_done = |room: &Room| {
                room.link.settled && (room.history.is_whole() || !room.failures.is_empty())
            };
            self.follower.until(is_done).await?;
        }
        Ok(())
    }

    /// Reads the room, and says why it may hold more. What is saved of it is listed anyway.
    async fn look(&mut self, context: &Context, patience: Duration) -> Option<String> {
        let late = |_| Err(format!("it was not read within {}s", patience.as_secs()));
        let read = tokio::time::timeout(patience, self.read(context)).await.unwrap_or_else(late);
        self.assess(context);
        if self.room.link.is_gone {
            let name = self.follower.client.seat.room_name();
            output::note(format!("{name} is no longer on its host; `roomwatch forget` removes it"));
            return None;
        }
        let as_of = self.room.link.last_read.unwrap_or(self.now());
        let why = read.err().or_else(|| self.inbox.doubt(&self.room, as_of))?;
        Some(format!("{}: {why}", self.follower.client.seat.room_name()))
    }
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let context = Context::load()?;
    let (seats, errors) = context.store.seats();
    let mut doubts: Vec<_> = errors.iter().map(|error| format!("{error:#}")).collect();
    if args.watch {
        doubts.into_iter().for_each(output::note);
        return watch(&context, args.json).await.map(|()| ExitCode::SUCCESS);
    }
    let patience = PATIENCE + PATIENCE_FOR_EACH * u32::try_from(seats.len())?;
    let look = async |seat: &Seat| match Followed::start(&context, seat.clone(), true) {
        Ok(mut followed) => {
            let doubt = followed.look(&context, patience).await;
            (Some(followed), doubt)
        }
        Err(error) => (None, Some(format!("{}: {error:#}", seat.room_name()))),
    };
    let mut reading = ManyRooms::read(&context.client, &seats, &look);
    let mut json = args.json.then(|| JsonList::under("needs"));
    let mut put_off_json = Vec::new();
    let mut has_needs = false;
    let mut doubts_told = 0;
    while let Some(Part { results, is_first, is_last }) = reading.next_part().await {
        let mut rooms = Vec::new();
        for (followed, doubt) in results {
            rooms.extend(followed);
            doubts.extend(doubt);
        }
        let open = needs(&rooms, Need::is_open);
        let put_off = needs(&rooms, |need| matches!(need.standing, Standing::PutOff { .. }));
        has_needs |= !open.is_empty();
        if let Some(json) = &mut json {
            json.add(open.iter().map(|(room, need)| need.to_json(room)))?;
            put_off_json.extend(put_off.iter().map(|(room, need)| need.to_json(room)));
        } else {
            let calm =
                if seats.is_empty() { NO_ROOMS.into() } else { calm(&rooms, is_first, is_last) };
            output::print(page(&open, put_off.len(), &doubts[doubts_told..], &calm).as_str())?;
            doubts_told = doubts.len();
        }
    }
    let has_doubts = !doubts.is_empty();
    if let Some(json) = json {
        json.end(&[("not_known", doubts.into()), ("put_off", put_off_json.into())])?;
    }
    Ok(ExitCode::from(if has_needs { 1 } else { 2 * u8::from(has_doubts) }))
}

/// What to say if nothing in these rooms needs the user.
fn calm(rooms: &[Followed], is_first: bool, is_last: bool) -> String {
    let open = rooms.iter().filter(|it| !it.room.concluded && !it.room.link.is_gone).count();
    match (is_first && is_last, open) {
        (true, 0) => "Nothing needs you: no saved room is still open.".to_owned(),
        (true, _) => format!("Nothing needs you in {}.", text::count(open, "room")),
        (false, _) => {
            let when = if is_first { "so far" } else { "last" };
            format!("Nothing needs you in the {} read {when}.", text::count(rooms.len(), "room"))
        }
    }
}

/// The most urgent first.
fn needs(rooms: &[Followed], wanted: fn(&Need) -> bool) -> Vec<(&Room, &Need)> {
    let all = rooms.iter().flat_map(|it| it.inbox.all().iter().map(move |need| (it, need)));
    let mut needs: Vec<_> = all.filter(|(_, need)| wanted(need)).collect();
    needs.sort_by_cached_key(|(it, need)| need.urgency(it.now()));
    needs.into_iter().map(|(it, need)| (&*it.room, need)).collect()
}

fn page(open: &[(&Room, &Need)], put_off: usize, doubts: &[String], calm: &str) -> Page {
    let mut page = Page::default();
    let width = open.iter().map(|(room, _)| text::width(room.name())).max().unwrap_or(0);
    for (room, need) in open {
        let gap = " ".repeat(width - text::width(room.name()) + 2);
        let old = if room.is_confirmed() { "" } else { " (not live)" };
        page.line(0, format!("{} {}{gap}{need}{old}", need.kind.glyph(), room.name()));
        for quote in &need.quotes {
            page.line(width + 4, quote.row(room.link.host_time(Timestamp::now())));
        }
    }
    if open.is_empty() && doubts.is_empty() {
        page.line(0, calm);
    }
    if put_off > 0 {
        page.line(0, format!("{put_off} put off until later."));
    }
    for why in doubts.iter() {
        page.line(0, format!("✗ Not known: {why}"));
    }
    page
}

struct Watched {
    followed: Followed,
    is_in_trouble: bool,
    /// Passes on the follower's changes, until it is dropped.
    _relay: JoinSet<()>,
}

async fn watch(context: &Context, as_json: bool) -> anyhow::Result<()> {
    let command = &context.config.notifications.command;
    let mut notifier = Notifier::new(command, context.store.clone());
    let mut stop = pin!(signal::stop()?);
    let mut ticks = tokio::time::interval(TICK);
    ticks.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
    let mut changes = Changes::since(context.store.clone(), []);
    let mut agents = LocalSeatWatch::new(context.store.clone());
    let (relay, mut changed) = mpsc::unbounded_channel::<Address>();
    let mut rooms = BTreeMap::<Address, Watched>::new();
    output::note(match command.first() {
        Some(program) => format!("running `{program}` for each new need; Ctrl-C stops it"),
        None => {
            "no [notifications] command is set, so needs are only printed; Ctrl-C stops it".into()
        }
    });
    'watching: loop {
        let only = tokio::select! {
            () = &mut stop => break,
            why = notifier.trouble() => {
                output::note(why);
                continue;
            }
            address = changed.recv() => address,
            _ = ticks.tick() => {
                for change in changes.poll() {
                    if let Change::Forgotten(address) = &change {
                        notifier.withdraw(address, |_| false);
                    }
                    take(context, change, &mut rooms, &relay);
                }
                for (address, seats) in agents.poll() {
                    if let Some(watched) = rooms.get(&address) {
                        watched.followed.follower.learn(Update::Local(seats));
                    }
                }
                None
            }
        };
        let due = rooms.iter_mut().filter(|(it, _)| only.as_ref().is_none_or(|only| only == *it));
        for (_, Watched { followed, is_in_trouble, .. }) in due {
            followed.assess(context);
            let room = &*followed.room;
            let now = followed.now();
            report_link(room, now, is_in_trouble);
            let open: HashSet<_> = followed.inbox.open().map(|need| &need.id).collect();
            notifier.withdraw(&room.address, |id| open.contains(id));
            for need in followed.inbox.to_tell(room, now) {
                let time = context.config.zone().to_datetime(now).strftime("%T");
                let mut page = Page::default();
                let heard = match notifier.offer(room, need, now) {
                    false => true,
                    true if as_json => output::print_json(&need.to_json(room).to_string())?,
                    true => {
                        page.line(
                            0,
                            format!("{time} {} {}  {need}", need.kind.glyph(), room.name()),
                        );
                        output::print(page.as_str())?
                    }
                };
                if !heard && command.is_empty() {
                    break 'watching;
                }
            }
        }
    }
    notifier.finish(TICK).await;
    Ok(())
}

fn take(
    context: &Context,
    change: Change,
    rooms: &mut BTreeMap<Address, Watched>,
    relay: &mpsc::UnboundedSender<Address>,
) {
    match change {
        Change::Forgotten(address) => _ = rooms.remove(&address),
        Change::Marked(address, marks) => {
            if let Some(watched) = rooms.get_mut(&address) {
                watched.followed.inbox.marks.merge(&marks);
            }
        }
        Change::Seated(seat) => match Followed::start(context, seat.clone(), false) {
            Err(error) => output::note(format!("{}: {error:#}", seat.room_name())),
            Ok(followed) => {
                let mut states = followed.follower.room.clone();
                let mut task = JoinSet::new();
                let relay = relay.clone();
                let address = seat.address.clone();
                task.spawn(async move {
                    while states.changed().await.is_ok() && relay.send(address.clone()).is_ok() {}
                });
                rooms
                    .insert(seat.address, Watched { followed, is_in_trouble: false, _relay: task });
            }
        },
    }
}

/// Silence from a watcher must not pass for calm.
fn report_link(room: &Room, now: Timestamp, is_in_trouble: &mut bool) {
    let is_read = matches!(room.link_state(now), LinkState::Live | LinkState::Polling);
    match &room.link.trouble {
        Some(why) if !*is_in_trouble => output::note(format!("{} is not read: {why}", room.name())),
        None if *is_in_trouble && is_read => output::note(format!("{} is read again", room.name())),
        _ => return,
    }
    *is_in_trouble = !*is_in_trouble;
}
