//! The gate's answer: the room's rule, held against the bytes and the approvers that were asked for.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::Serialize;

use crate::{
    change::ObjectId,
    cli::{
        gate::{Inquiry, Look, bytes::Bytes, members},
        output::Page,
    },
    protocol::*,
    room::{Approval, KnownVersion, NotApproved, Room},
    store::Clones,
    text,
};

pub struct Question {
    pub asked: Asked,
    pub by: Vec<String>,
    pub clones: Clones,
}

pub enum Asked {
    Newest,
    File(PathBuf),
    Stdin(Bytes),
    Commit(String),
}

/// What was asked about, at one moment.
pub enum Offered {
    Newest,
    Bytes(Bytes),
    Commit(ObjectId),
}

/// Also what `--json` prints.
#[derive(Default, Serialize)]
pub struct Ruling {
    pub approved: bool,
    pub sentence: String,
    version: Option<VersionReport>,
    author: Option<Member>,
    approvers: Vec<Member>,
    notes: Vec<Note>,
    /// Why waiting would be of no use.
    #[serde(skip)]
    pub dead_end: Option<String>,
}

#[derive(Serialize)]
struct VersionReport {
    id: VersionId,
    number: Ordinal,
    sha256: Sha256,
    commit: Option<String>,
}

#[derive(Serialize)]
struct Member {
    id: ParticipantId,
    name: String,
}

#[derive(Serialize)]
struct Note {
    kind: &'static str,
    by: Member,
    at: Timestamp,
    text: String,
}

impl Asked {
    pub fn as_it_is_now(&self) -> anyhow::Result<Offered> {
        Ok(match self {
            Self::Newest => Offered::Newest,
            Self::File(path) => Offered::Bytes(Bytes::read(path)?),
            Self::Stdin(bytes) => Offered::Bytes(bytes.clone()),
            Self::Commit(revision) => {
                Offered::Commit(Clones::commit_named(Path::new("."), revision)?)
            }
        })
    }
}

impl Offered {
    /// Whether it is what was asked about. With nothing named, every version could be.
    fn is(&self, version: &Version) -> bool {
        match self {
            Self::Newest => false,
            Self::Bytes(bytes) => bytes.sha256 == version.head.sha256,
            Self::Commit(id) => commit_of(version).and_then(ObjectId::parse).as_ref() == Some(id),
        }
    }
}

impl Question {
    pub async fn put(&self, inquiry: &Inquiry) -> anyhow::Result<Ruling> {
        let mut required = Vec::new();
        let look = inquiry.look(None).await?;
        if !self.by.is_empty() {
            let room = inquiry.whole_room().await?;
            for name in &self.by {
                required.push((name.as_str(), members::called(&room, name)?));
            }
        }
        // Last of all, so that the answer is about the file or the branch as it is now.
        let offered = self.asked.as_it_is_now()?;
        let Look { room, artifact } = &look;
        let mut ruling = match room.approval(artifact) {
            Err(unread @ NotApproved::Unread) => anyhow::bail!(unread.words(room, artifact)),
            Err(refusal) => Ruling { sentence: refusal.words(room, artifact), ..Ruling::default() },
            Ok(approval) => {
                let verdict = self.check(&look, &approval, &offered, &required);
                Ruling {
                    approved: verdict.is_ok(),
                    sentence: verdict.unwrap_or_else(|why| why),
                    ..Ruling::about(room, &approval)
                }
            }
        };
        ruling.dead_end = dead_end(&look, &offered).filter(|_| !ruling.approved);
        Ok(ruling)
    }

    /// The sentence that passes it, or the one that refuses it.
    fn check(
        &self,
        Look { room, artifact }: &Look,
        approval: &Approval,
        offered: &Offered,
        required: &[(&str, Option<ParticipantId>)],
    ) -> Result<String, String> {
        let known = self.clones.read(approval.version);
        let version = &known.version;
        let label = room.version_label(artifact, &version.head.id);
        if let Some(why) = known.mismatch(None) {
            return Err(format!("{label}: {why}"));
        }
        let newest = room.artifacts.get(artifact).map(|it| &it.artifact.current_revision_id);
        match offered {
            Offered::Newest if newest != Some(&version.head.id) => {
                return Err(format!("the newest version has not been approved; {label} has"));
            }
            Offered::Bytes(bytes) if !offered.is(version) => {
                return Err(other_bytes(bytes, version, &label));
            }
            Offered::Commit(id) if !offered.is(version) => {
                return Err(match commit_of(version) {
                    Some(approved) => format!(
                        "that is commit {}, but the approved version, {label}, is commit {approved}",
                        id.as_str()
                    ),
                    None => format!(
                        "the approved version, {label}, is a text and not a commit: ask with --file"
                    ),
                });
            }
            _ => {}
        }
        let approvers: Vec<_> = approval.approvers.iter().map(|id| room.people.name(id)).collect();
        let approvers = text::list(&approvers);
        let missing = required.iter().filter_map(|(name, id)| match id {
            Some(id) if approval.approvers.contains(&id) => None,
            Some(id) if *id == version.head.authored_by => Some(format!("{name}, who wrote it")),
            _ => Some(name.to_string()),
        });
        let missing: Vec<_> = missing.collect();
        if !missing.is_empty() {
            return Err(format!(
                "{label} is approved by {approvers}, but not by {}",
                text::list(&missing)
            ));
        }
        Ok(format!("{label} is approved by {approvers}: {}", what_was_checked(&known, offered)))
    }
}

fn other_bytes(bytes: &Bytes, version: &Version, label: &str) -> String {
    match version.content.as_ref().and_then(|text| bytes.unseen_difference(text)) {
        Some(difference) => format!(
            "the file differs from the approved version, {label}, only in {difference}. \
             An approval is of exact bytes, which `roomwatch show --approved` prints"
        ),
        None => format!(
            "the file has SHA-256 {}, but the approved version, {label}, has {}",
            bytes.sha256, version.head.sha256
        ),
    }
}

fn what_was_checked(known: &KnownVersion, offered: &Offered) -> String {
    let sha256 = &known.version.head.sha256;
    let Some(ExternalReference { provider_revision: commit, path, .. }) = &known.version.external
    else {
        return format!("SHA-256 {sha256}");
    };
    match (path.as_ref().filter(|_| known.computed.is_some()), offered) {
        (_, Offered::Bytes(_)) => format!("SHA-256 {sha256}"),
        (Some(path), _) => format!("commit {commit}, in which {path} has SHA-256 {sha256}"),
        (None, Offered::Commit(_)) => {
            format!("commit {commit}. The commit's id is what was checked")
        }
        (None, Offered::Newest) => {
            format!(
                "commit {commit}, as the room states it. No clone was checked: --commit does that"
            )
        }
    }
}

fn commit_of(version: &Version) -> Option<&str> {
    version.external.as_ref().map(|it| it.provider_revision.as_str())
}

/// Why no approval of what was asked about is on its way.
fn dead_end(Look { room, artifact }: &Look, offered: &Offered) -> Option<String> {
    if room.concluded {
        return Some("the room is closed".to_owned());
    }
    let actions = room.actions.values().map(|known| &known.action);
    let work: Vec<_> =
        actions.filter(|it| it.target_artifact_id.as_ref() == Some(artifact)).collect();
    let last = work.iter().max_by_key(|it| (!it.status.is_finished(), it.created_at))?;
    match last.status {
        ActionStatus::Cancelled => return Some("the work on it was cancelled".to_owned()),
        ActionStatus::Failed => return Some("the work on it failed".to_owned()),
        // An answer can be changed until its round ends.
        ActionStatus::InReview => return None,
        _ => {}
    }
    let known = room.artifacts.get(artifact)?;
    let picks = known.heads.values().rev().map(|head| Pick::Id(head.id.clone()));
    let version =
        picks.filter_map(|pick| known.content(&pick)).find(|it| offered.is(&it.version))?;
    let objection = room.objections_to(artifact, &version.version).pop()?;
    let head = &version.version.head;
    Some(format!("that is v{}, and {}", head.ordinal, objection.words(room, head)))
}

impl Ruling {
    pub fn not_yet(why: &anyhow::Error) -> Ruling {
        Ruling { sentence: why.to_string(), ..Ruling::default() }
    }

    fn about(room: &Room, approval: &Approval) -> Ruling {
        let member = |id: &ParticipantId| Member {
            id: id.clone(),
            name: room.people.given_name(id).map_or_else(|| room.people.name(id), str::to_owned),
        };
        let version = &approval.version.version;
        let notes = approval.remarks.iter().map(|remark| Note {
            kind: remark.kind.words(),
            by: member(remark.author),
            at: remark.at,
            text: remark.text.to_owned(),
        });
        Ruling {
            version: Some(VersionReport {
                id: version.head.id.clone(),
                number: version.head.ordinal,
                sha256: version.head.sha256.clone(),
                commit: commit_of(version).map(str::to_owned),
            }),
            author: Some(member(&version.head.authored_by)),
            approvers: approval.approvers.iter().copied().map(member).collect(),
            notes: notes.collect(),
            ..Ruling::default()
        }
    }

    pub fn page(&self) -> Page {
        let mut page = Page::default();
        page.line(0, &self.sentence);
        for note in &self.notes {
            page.line(0, format!("{}'s {}:", note.by.name, note.kind));
            for line in note.text.lines() {
                page.line(4, line);
            }
        }
        page
    }
}
