//! The `read` and `wait` tools.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use super::{
    arguments::Arguments,
    connection::is_whole,
    names,
    news::turn_id,
    page::{Item, quoted},
    refusal::Refusal,
    sending::GLANCE,
    server::{Reply, Server},
    tools::LONGEST_WAIT,
};
use crate::{
    change::{Compared, File, Withheld},
    protocol::*,
    room::{KnownArtifact, KnownVersion, Room, Unread},
    store::{Extent, ItemId},
    writes::reviews::{self, Pinned},
};

/// Something that the agent has asked for by name, which may take several results.
pub(super) struct Reading {
    name: String,
    /// The number that was asked for.
    number: Option<Ordinal>,
    version: Option<VersionId>,
    pub items: Vec<Item<'static>>,
    /// What is said once it has all been given.
    pub closing: String,
}

impl Reading {
    pub fn how_to_go_on(&self) -> String {
        let version = self.number.map(|it| format!(" and version {it}")).unwrap_or_default();
        format!("there is more: call `read` again with artifact {}{version}", quoted(&self.name))
    }
}

/// Stands for a version that this seat has been given whole, or as changes to one that it has.
pub(super) fn version_id(version: &VersionId) -> ItemId {
    ItemId::of(format_args!("version {version}"))
}

/// Stands for having been told that a version cannot be read here.
pub(super) fn unreadable_id(version: &VersionId) -> ItemId {
    ItemId::of(format_args!("unreadable {version}"))
}

impl Server {
    pub(super) async fn read(
        &mut self,
        room: &Room,
        arguments: &Arguments,
    ) -> Result<Reply, Refusal> {
        let number = arguments.number("version")?.filter(|number| *number > 0);
        let Some(name) = arguments.text("artifact")? else { return Ok(Reply::News) };
        let reading = match names::artifact(room, &name) {
            Ok((known, named)) => self.version_reading(room, known, number.or(named)).await?,
            Err(refusal) => self.other_reading(room, &name).ok_or(refusal)?,
        };
        // Asked for again, it is given again.
        let told = reading.items.iter().filter(|item| !item.is_silent());
        if told.clone().all(|item| self.given.has(item.id)) {
            let again: Vec<_> = told.map(|item| (item.id, Extent::Bytes(0))).collect();
            let held = self.given.lock()?;
            self.given.record(&held, &again)?;
        }
        self.reading = Some(reading);
        Ok(Reply::Reading)
    }

    /// A piece of work, or a decision.
    fn other_reading(&self, room: &Room, name: &str) -> Option<Reading> {
        let news = self.news(room);
        let items = match names::work(room, name) {
            Ok(known) => news.work(known),
            Err(_) => {
                let number = name.to_lowercase().replace("decision", "").replace('#', "");
                news.decision(room.decisions.get(&DecisionNumber(number.trim().parse().ok()?))?)
            }
        };
        Some(Reading {
            name: name.to_owned(),
            number: None,
            version: None,
            items: items.into_iter().flat_map(Item::asked_for).collect(),
            closing: "That is all of it.".to_owned(),
        })
    }

    async fn version_reading(
        &mut self,
        room: &Room,
        known: &KnownArtifact,
        number: Option<u64>,
    ) -> Result<Reading, Refusal> {
        let Artifact { id, current_revision_id: newest, .. } = &known.artifact;
        let name = names::of_artifact(room, id);
        let pick = number.map_or(Pick::Id(newest.clone()), |number| Pick::Number(Ordinal(number)));
        let version = self.connection.version(id, pick).await.map_err(|refusal| match number {
            Some(_) => refusal
                .next(format!("call `read` with artifact {} alone, for the newest", quoted(&name))),
            None => refusal,
        })?;
        let head = &version.version.head;
        if let Some(begun) = self.reading.take_if(|it| it.version.as_ref() == Some(&head.id)) {
            return Ok(begun);
        }
        let label = format!("{} v{}", quoted(&name), head.ordinal);
        let rounds =
            room.actions.values().filter(|it| it.action.target_artifact_id.as_ref() == Some(id));
        let round = rounds.filter_map(|it| room.round(&it.action.id, &head.id)).next();

        let earlier = match self.given.has(version_id(&head.id)) {
            true => None,
            false => self.last_given(known, head.ordinal).await,
        };
        let checked = self.setup.clones.read(&version);
        let pinned = round.as_ref().map(Pinned::of);
        let compared = match reviews::mismatch(room, &checked, pinned.as_ref()) {
            Some(why) => Err(Unread::Refuted(why)),
            None => self.setup.clones.compared(&version, earlier.as_deref()),
        };
        let compared = compared.map_err(|unread| {
            self.known.push(unreadable_id(&head.id));
            Refusal::denied(format!("{label} cannot be read here: {unread}")).next(
                "`read` it again once that is put right. If you owe its review and cannot, call \
                 `review` with request_changes, and ask for it as a patch",
            )
        })?;
        let is_missing = |file: &File| matches!(file.withheld, Some(Withheld::Unreadable(_)));
        let lacks_a_file = compared.change.files.iter().any(is_missing);
        let points = self.earlier_points(room, id, head, &compared.change).await;
        let (content, mut closing) = content(room, &label, &version, earlier.as_deref(), compared);
        let mut mark = version_id(&head.id);
        if lacks_a_file {
            mark = unreadable_id(&head.id);
            closing = format!(
                "Some files of {label} cannot be read here, so you cannot approve it. You can request changes."
            );
        }
        let mut items = vec![content, Item::silent(mark)];
        items.extend(points);
        items.extend(
            round.iter().flat_map(|round| self.news(room).reviews(round)).flat_map(Item::asked_for),
        );
        let number = number.map(|_| head.ordinal);
        Ok(Reading { name, number, version: Some(head.id.clone()), items, closing })
    }

    /// The latest version before this one that the seat has been given.
    async fn last_given(
        &mut self,
        known: &KnownArtifact,
        before: Ordinal,
    ) -> Option<Arc<KnownVersion>> {
        let mut earlier = known.heads.range(..before).map(|(_, head)| &head.id);
        let id = earlier.rfind(|id| self.given.has(version_id(id)))?;
        let version =
            self.connection.version(&known.artifact.id, Pick::Id(id.clone())).await.ok()?;
        version.mismatch(None).is_none().then_some(version)
    }

    /// Returns once the room has something to tell, or the time is up, or another call has come.
    pub(super) async fn wait(
        &mut self,
        room: &Arc<Room>,
        arguments: &Arguments,
        arrived: Instant,
    ) -> Result<(), Refusal> {
        let seconds = arguments.number("seconds")?.unwrap_or(LONGEST_WAIT).min(LONGEST_WAIT);
        if room.my_grant().is_some_and(|grant| self.given.has(turn_id(grant))) {
            self.release_turn(room).await;
            self.done.push("You have given up the speaking turn.".to_owned());
        }
        let mut rooms = self.connection.follower().room;
        rooms.mark_changed();
        while arrived.elapsed() < Duration::from_secs(seconds) {
            let has_changed = tokio::time::timeout(GLANCE, rooms.changed()).await.is_ok();
            let room = rooms.borrow_and_update().clone();
            if self.is_abandoned() || self.has_another_call() || room.concluded {
                break;
            }
            if has_changed && room.link.settled && is_whole(&room) {
                self.given.lock()?;
                if self.news(&room).all().any(|item| !item.is_silent()) {
                    break;
                }
            }
            self.connection.listen();
            if self.keeps_turn {
                self.keep_turn(&room).await;
            }
        }
        // A host that went away meanwhile must not pass for a quiet room.
        self.connection.look().await.map(drop)
    }
}

/// The version as one item, and what to say at its end. Changes are given only if they are shorter.
fn content(
    room: &Room,
    label: &str,
    version: &KnownVersion,
    earlier: Option<&KnownVersion>,
    compared: Compared,
) -> (Item<'static>, String) {
    let head = &version.version.head;
    let author = names::of_member(room, &head.authored_by);
    let changes = earlier.filter(|_| compared.since.is_some()).map(|it| (it, compared.text()));
    let is_code = compared.change.is_code();
    let whole = match &version.version.content {
        Some(content) => content.to_string(),
        None => Compared::alone(compared.change).text(),
    };
    let id = |text: &str| ItemId::of(format_args!("text {} {text}", head.id));
    match changes.filter(|(_, changes)| changes.len() < whole.len()) {
        Some((earlier, changes)) => {
            let base = earlier.version.head.ordinal;
            let heading =
                format!("{label}, by {author}, as its changes from v{base}, which you have read:");
            let closing =
                format!("That is every change in {label}. Reading it again gives its whole text.");
            (Item::patch(id(&changes), heading, changes), closing)
        }
        None => {
            let heading =
                format!("{label}, by {author}. The line numbers and | are not part of it:");
            let item = match is_code {
                true => Item::patch(id(&whole), heading, whole),
                false => Item::numbered(id(&whole), heading, whole),
            };
            (item, format!("That is the end of {label}."))
        }
    }
}
