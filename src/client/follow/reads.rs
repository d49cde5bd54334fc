//! How each of a follower's reads is made.

use std::sync::{Arc, Mutex};

use futures::future::{Either, select};
use serde::Deserialize;
use serde_json::Value;

use crate::{
    client::{Failure, RoomClient, lock},
    protocol::*,
    room::{History, Landmark, Room, Update, Want},
};

/// What only a read of the room's state needs, and no side read.
const WORKING_SET: &str = "actions,artifacts,authoritative_results";
const FULL: (&str, &str) = ("include", "full");
/// The members of a full read that are of use. Whatever follows them is not downloaded.
const OF_FULL: &[&str] = &["config", "created_at", "participants", "invites", "decisions"];

/// How closely the host has been watched since the last good read.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Contact {
    Streamed,
    Polled,
    /// This run has had no good read yet, or a read or the stream has failed since.
    Lost,
}

/// The authoritative results last read, with their tag. They are long, and seldom change.
pub(super) type Results = Arc<Mutex<Option<(Sha256, Lenient<AuthoritativeResult>)>>>;

/// The live read: what is new since `history`, or with none the room from the start.
pub(super) async fn read_room(
    client: &RoomClient,
    history: Option<History>,
    calls: Option<CallCursor>,
    contact: Contact,
    results: &Results,
) -> Result<Vec<Update>, Failure> {
    let mut updates = Vec::new();
    if let Some(history) = history {
        let is_swapped = async |is_in_doubt: bool| {
            let Some(known) = history.landmark().filter(|_| is_in_doubt) else { return Ok(false) };
            Ok::<_, Failure>(client.landmark(known.seq).await?.is_some_and(|now| now != known))
        };
        let (read, was_swapped) = tokio::try_join!(
            read_on(client, &history, calls, results),
            is_swapped(contact == Contact::Lost)
        )?;
        if let Some(mut read) = read.filter(|_| !was_swapped)
            && !is_swapped(
                contact == Contact::Polled && read.current_through > Some(history.cursor),
            )
            .await?
        {
            let complete = read.next_since(history.cursor).is_none();
            let calls = calls.map(|_| Update::Calls(read.roomwatch_calls.take()));
            return Ok(calls
                .into_iter()
                .chain([Update::Delta { read: read.into(), complete }])
                .collect());
        }
        updates.push(Update::PastChanged);
    }
    // Together, so that the first frame takes one round trip.
    let discovery = async {
        let support = client.discovery().await.ok().map(|discovery| discovery.negotiate());
        Ok::<_, Failure>(support.transpose()?)
    };
    let (support, read) = match select(Box::pin(discovery), Box::pin(client.snapshot())).await {
        Either::Left((support, read)) => (support?, read.await?),
        // A host of another version says so better in its discovery than in its refusal.
        Either::Right((Err(failure), _)) if failure.is_outage() => return Err(failure),
        Either::Right((read, support)) => (support.await?, read?),
    };
    updates.extend(support.map(Update::Discovered));
    updates.push(Update::Opened(read.into()));
    Ok(updates)
}

/// `None` if the host's past is not the one that was read.
async fn read_on(
    client: &RoomClient,
    history: &History,
    calls: Option<CallCursor>,
    results: &Results,
) -> Result<Option<RoomRead>, Failure> {
    let calls = calls.map(|cursor| cursor.0.to_string());
    let mut query = Vec::from_iter(calls.as_deref().map(|cursor| (CALLS, cursor)));
    let held = lock(results).as_ref().map(|(tag, _)| tag.to_string()).unwrap_or_default();
    if client.remote.known_discovery().is_some_and(|it| it.has_slim_reads()) {
        query.push((slim::RESULTS, &held));
    }
    let cursor = history.cursor;
    let (mut read, next) = client.page(history.read_from(), &query).await?;
    if history.is_contradicted_by(&read) {
        return Ok(None);
    }
    // The part that was asked for again can fill a page.
    let short = read.current_through.is_some_and(|through| through < cursor);
    if short || next.is_some_and(|next| next <= cursor && read.page.is_some()) {
        (read, _) = client.page(cursor, &query).await?;
        if read.current_through.is_some_and(|through| through < cursor) {
            return Ok(None);
        }
    }
    match (read.roomwatch_results.take(), &mut *lock(results)) {
        (Some(tag), Some((held, list))) if tag == *held => {
            read.authoritative_results = list.clone()
        }
        (tag, held) => *held = tag.map(|tag| (tag, read.authoritative_results.clone())),
    }
    Ok(Some(read))
}

/// The last outcome read, so that only what follows its sealed decisions has to be read again.
pub(super) type Receipts = Arc<Mutex<Value>>;

/// Where the paged reads have got to.
#[derive(Clone, Copy)]
pub(super) struct Cursors {
    backfill: Seq,
    gap: Seq,
    live: Seq,
    decision: DecisionNumber,
}

impl Cursors {
    pub fn of(room: &Room) -> Self {
        Self {
            backfill: room.history.backfilled.unwrap_or_default(),
            gap: room.first_gap().unwrap_or_default(),
            live: room.history.cursor,
            decision: room.first_unsettled_decision(),
        }
    }
}

/// A version that turns up in mid-run stops the writes, and leaves the room to be read.
pub(super) fn support(discovery: &Discovery) -> Support {
    discovery.negotiate().unwrap_or_else(|unknown| Support::ReadOnly(unknown.to_string()))
}

#[derive(Deserialize)]
struct Configured {
    config: RoomConfig,
}

pub(super) async fn read_aside(
    client: &RoomClient,
    want: &Want,
    cursors: Cursors,
    receipts: &Receipts,
) -> Result<Update, Failure> {
    let no_talk = format!("{WORKING_SET},discussion,decisions");
    Ok(match want {
        Want::Discovery => Update::Discovered(support(&*client.discovery().await?)),
        Want::Version(id, pick) => Update::Artifact(client.version(id, pick).await?.into()),
        Want::Rounds(id) => Update::Rounds(client.rounds(id).await?.into()),
        Want::Action(id) => Update::Action(client.action(id).await?.into()),
        Want::Artifact(id) => Update::Artifact(client.artifact(id).await?.into()),
        Want::Snapshot => Update::Snapshot(client.recount().await?.into()),
        Want::Backfill => {
            let slim = client.slim(&[], (slim::OMIT, WORKING_SET)).await;
            let (read, next) = client.page(cursors.backfill, &slim).await?;
            Update::Backfill { entries: read.new, next }
        }
        Want::Config => {
            let query = client.slim(&[FULL], (slim::OMIT, &no_talk)).await;
            let read: Configured = client.fetch_until(&[], &query, &["config"]).await?.parse()?;
            Update::Config(read.config.into())
        }
        Want::Full => {
            let query = client.slim(&[FULL], (slim::OMIT, &no_talk)).await;
            Update::Full(client.fetch_until(&[], &query, OF_FULL).await?.parse()?)
        }
        Want::Decisions => {
            let first = cursors.decision.to_string();
            let query = client.slim(&[], (slim::FROM, &first)).await;
            Update::Decisions(client.get::<DecisionList>(&["decisions"], &query).await?.decisions)
        }
        Want::Events => {
            let query = [("since_seq", &*cursors.gap.to_string()), ("limit", "1000")];
            let events = client.get::<EventList>(&["events"], &query).await?.events.items;
            let newest = events.iter().map(|event| event.seq).max();
            let through = newest.filter(|newest| *newest > cursors.gap).unwrap_or(cursors.live);
            Update::Events { entries: events.into_iter().map(entry_of).collect(), through }
        }
        Want::Landmark => Update::Landmark(client.landmark(cursors.live).await?),
        // `GET calls` could be refused, and the host would log that against this seat.
        Want::Calls => {
            let query = client.slim(&[(CALLS, "0")], (slim::OMIT, WORKING_SET)).await;
            Update::Calls(client.page(cursors.live, &query).await?.0.roomwatch_calls)
        }
        Want::Repair => Update::Repair(client.get(&[], &[FULL]).await?),
        Want::Receipts => Update::Receipts(verify_receipts(client, receipts).await?),
    })
}

async fn verify_receipts(
    client: &RoomClient,
    kept: &Receipts,
) -> Result<receipt::Verdict, Failure> {
    let discovery = client.discovery().await?;
    discovery.negotiate()?;
    let mut sealed = match std::mem::take(&mut *lock(kept)).get_mut("decisions").map(Value::take) {
        Some(Value::Array(decisions)) if discovery.has_slim_reads() => decisions,
        _ => Vec::new(),
    };
    sealed.truncate(sealed.iter().take_while(|it| it["receipt_jws"].is_string()).count());
    let first = (sealed.len() + 1).to_string();
    let query = client.slim(&[], (slim::FROM, &first)).await;
    let mut outcome: Value = client.get(&["outcome"], &query).await?;
    if let Some(Value::Array(later)) = outcome.get_mut("decisions") {
        later.splice(..0, sealed);
    }
    let kept = kept.clone();
    let slug = client.seat.address.slug.clone();
    let verifying = tokio::task::spawn_blocking(move || {
        let verdict = receipt::verify(&outcome, &slug, &discovery.keys);
        *lock(&kept) = outcome;
        verdict
    });
    verifying.await.map_err(|error| Failure::Unreadable(error.to_string()))
}

impl RoomClient {
    /// `query`, with a parameter that saves bytes if the host declares it.
    async fn slim<'a>(
        &self,
        query: &[(&'a str, &'a str)],
        saving: (&'a str, &'a str),
    ) -> Vec<(&'a str, &'a str)> {
        let declared = self.remote.discovery().await.is_ok_and(|it| it.has_slim_reads());
        query.iter().copied().chain(declared.then_some(saving)).collect()
    }

    /// `None` if the host does not give that event.
    async fn landmark(&self, seq: Seq) -> Result<Option<Landmark>, Failure> {
        let query = [("since_seq", &*seq.0.saturating_sub(1).to_string()), ("limit", "1")];
        let events = match self.get::<EventList>(&["events"], &query).await {
            Err(failure) if !failure.is_passing() => return Ok(None),
            list => list?.events,
        };
        let event = events.iter().find(|event| event.seq == seq);
        Ok(event.map(|event| Landmark { seq, at: event.occurred_at }))
    }

    /// A plain read, for the roster, the ballots and the count of messages.
    pub(super) async fn recount(&self) -> Result<RoomRead, Failure> {
        let omit = format!("{WORKING_SET},discussion");
        self.room_read(&self.slim(&[], (slim::OMIT, &omit)).await).await
    }
}

/// Event payloads are unpublished and could hold anything, so only ids and the verdict are kept.
fn entry_of(mut event: Event) -> Entry {
    event.data.retain(|key, value| {
        value.is_string()
            && ["action_id", "artifact_id", "revision_id", "disposition"].contains(&key.as_str())
    });
    Entry {
        seq: event.seq,
        kind: EntryKind::of_event(&event.event_type),
        at: event.occurred_at,
        who: None,
        said: None,
        stance: None,
        about_action_id: None,
        rest: event.data,
    }
}
