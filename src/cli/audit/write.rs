//! Gathering a room's record, and writing it into a folder.

use std::{
    collections::BTreeMap,
    fs,
    io::{self, Write},
    path::Path,
    sync::Arc,
};

use anyhow::{Context, bail};

use super::*;
use crate::{
    cli::gate,
    client::{RoomClient, scrub_fields},
    host::{create_folder, open_private},
    room::{KnownAction, NotApproved, Room},
    store::Clones,
};

/// A record that is complete, and not on disk yet.
pub struct Gathered {
    record: Record,
    files: BTreeMap<String, Arc<str>>,
}

/// Refuses before the room is read, which can take a while.
pub fn check_is_free(folder: &Path) -> anyhow::Result<()> {
    match fs::read_dir(folder).map(|mut entries| entries.next()) {
        Ok(None) => Ok(()),
        Ok(Some(_)) => bail!("{} is not empty, and a record replaces nothing", folder.display()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        Err(error) => Err(error).with_context(|| format!("cannot use {}", folder.display())),
    }
}

/// What the host's result would be, had no later version been approved.
fn result_of(work: &KnownAction) -> Option<AuthoritativeResult> {
    let state = work.action.review.as_ref().filter(|it| it.state == RoundState::Approved)?;
    let mut rounds = work.reviews.as_ref()?.rounds.iter();
    let round = rounds.rfind(|round| round.revision.id == state.artifact_revision_id)?;
    Some(AuthoritativeResult {
        action_id: work.action.id.clone(),
        artifact_id: round.artifact.id.clone(),
        revision_id: round.revision.id.clone(),
        sha256: round.revision.sha256.clone(),
        completed_at: work.action.completed_at,
        open_successor_action_id: None,
    })
}

impl Gathered {
    /// `room` has been read whole, with all that its results rest on.
    pub async fn of(
        client: &RoomClient,
        room: &Room,
        clones: &Clones,
        account: &str,
        gaps: Vec<String>,
    ) -> anyhow::Result<Self> {
        let record = Record {
            format: FORMAT,
            room: room.address.to_string(),
            name: room.name().to_owned(),
            exported_at: client.remote.now(),
            approved: Vec::new(),
            not_approved: Vec::new(),
            gaps,
        };
        let mut gathered = Self { record, files: BTreeMap::new() };
        let mut work = room.actions_in_order();
        work.sort_by_key(|work| work.action.created_at);
        let is_current = |result: &AuthoritativeResult| {
            room.results.iter().any(|it| it.action_id == result.action_id)
        };
        for result in work.iter().filter_map(|work| result_of(work)).filter(|it| !is_current(it)) {
            let artifact = result.artifact_id.clone();
            let mut as_it_stood = room.clone();
            as_it_stood.results = Arc::new(vec![result]);
            gate::read_lacking(client, &mut as_it_stood).await?;
            gathered.add_approval(&as_it_stood, &artifact, clones, true);
        }
        for result in room.results.iter() {
            gathered.add_approval(room, &result.artifact_id, clones, false);
        }
        gathered.record.approved.sort_by_key(|it| (it.name.clone(), it.version));

        let (discovery, outcome) =
            tokio::try_join!(client.discovery(), client.fetch(&["outcome"], &[]))?;
        let keys = Keys { keys: discovery.keys.to_vec() };
        let reviews: Vec<_> = work.iter().filter_map(|work| work.reviews.as_deref()).collect();
        // The fields that a host adds to an action could hold anything.
        let reviews = scrub_fields(&serde_json::to_string(&reviews)?).into_owned();
        let reviews: serde_json::Value = reviews.parse()?;
        for (name, text) in [
            (ACCOUNT, account.to_owned()),
            (RECEIPTS, outcome.body),
            (KEYS, serde_json::to_string_pretty(&keys)? + "\n"),
            (REVIEWS, format!("{reviews:#}\n")),
            (RECORD, serde_json::to_string_pretty(&gathered.record)? + "\n"),
        ] {
            gathered.files.insert(name.to_owned(), text.into());
        }
        Ok(gathered)
    }

    fn add_approval(&mut self, room: &Room, id: &ArtifactId, clones: &Clones, superseded: bool) {
        let approval = match room.approval(id) {
            Ok(approval) => approval,
            Err(why @ (NotApproved::Unread | NotApproved::Mismatch(_))) => {
                return self.record.gaps.push(why.words(room, id));
            }
            Err(why) => return self.record.not_approved.push(why.words(room, id)),
        };
        let name = room.artifact_name(id);
        let read = clones.read(approval.version);
        if let Some(why) = read.mismatch(None) {
            return self.record.gaps.push(format!("{name}: {why}"));
        }
        let Version { head, content, external } = read.version;
        let file = content.map(|text| {
            let path = approved_path(&Sha256::of(text.as_bytes()));
            self.files.insert(path.clone(), text);
            path
        });
        let person = |id: &ParticipantId| Person { id: id.clone(), name: room.people.name(id) };
        self.record.approved.push(Approved {
            artifact_id: id.clone(),
            name,
            version: head.ordinal,
            version_id: head.id,
            action_id: approval.action.clone(),
            sha256: head.sha256,
            author: person(&head.authored_by),
            approvers: approval.approvers.into_iter().map(person).collect(),
            superseded,
            file,
            external,
        });
    }

    pub fn approved(&self) -> usize {
        self.record.approved.len()
    }

    pub fn not_approved(&self) -> &[String] {
        &self.record.not_approved
    }

    pub fn gaps(&self) -> &[String] {
        &self.record.gaps
    }

    /// The list of hashes goes last, so a folder that was cut short does not pass for whole.
    pub fn write_to(&self, folder: &Path) -> anyhow::Result<()> {
        check_is_free(folder)?;
        let write = |name: &str, text: &str| {
            let path = folder.join(name);
            create_folder(path.parent().unwrap_or(folder))
                .and_then(|()| open_private(&path)?.write_all(text.as_bytes()))
                .with_context(|| format!("cannot write {}", path.display()))
        };
        let mut sums = String::new();
        for (name, text) in &self.files {
            write(name, text)?;
            sums += &format!("{}  {name}\n", Sha256::of(text.as_bytes()));
        }
        write(SUMS, &sums)
    }
}
