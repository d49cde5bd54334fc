//! The one rule for calling an artifact's bytes approved.
//!
//! The host's result says only that a round ended with no objection. The rule asks two things more:
//! that someone other than the author approved, and that nobody's last word on those bytes objects.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;

use super::{KnownArtifact, KnownVersion, Room, Want};
use crate::{protocol::*, text};

/// A version that a round approved, and to which no objection stands.
#[derive(Debug)]
pub struct Approval<'a> {
    pub version: &'a KnownVersion,
    pub action: &'a ActionId,
    pub round: &'a Round,
    /// Never the version's author, and never empty.
    pub approvers: Vec<&'a ParticipantId>,
    /// Everything that reviewers have written about it, oldest first.
    pub remarks: Vec<Remark<'a>>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Remark<'a> {
    pub at: Timestamp,
    pub author: &'a ParticipantId,
    pub kind: RemarkKind,
    pub text: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RemarkKind {
    Approval,
    Comment,
    Correction,
    LateNote,
}

/// A reviewer's approval of some bytes, or request for changes to them.
#[derive(Clone, Copy, Debug)]
pub struct Verdict<'a> {
    pub reviewer: &'a ParticipantId,
    pub version: Ordinal,
    pub objects: bool,
    /// `None` also where only the artifact's summary tells of it.
    pub text: Option<&'a str>,
    at: Timestamp,
}

#[derive(Debug)]
pub enum NotApproved<'a> {
    /// No round has passed.
    Nothing,
    /// Something that the rule rests on has not been read.
    Unread,
    /// The bytes are not those that the host or the round names.
    Mismatch(String),
    /// The round had nobody in it to check the author's work.
    Unreviewed(&'a VersionHead),
    Objected(&'a VersionHead, Vec<Verdict<'a>>),
}

impl RemarkKind {
    pub fn words(self) -> &'static str {
        match self {
            Self::Approval => "approval",
            Self::Comment => "comment",
            Self::Correction => "correction",
            Self::LateNote => "late note",
        }
    }
}

impl NotApproved<'_> {
    pub fn words(&self, room: &Room, artifact: &ArtifactId) -> String {
        let name = room.artifact_name(artifact);
        match self {
            Self::Nothing => format!("no version of {name} has been approved"),
            Self::Unread => format!("not all the reviews of {name} could be read"),
            Self::Mismatch(why) => format!("{name}: {why}"),
            Self::Unreviewed(head) => format!(
                "{name} v{} is not approved: nobody but {}, who submitted it, reviewed it. \
                 It needs a round with another participant in it",
                head.ordinal,
                room.people.name(room.submitter(artifact).unwrap_or(&head.authored_by)),
            ),
            Self::Objected(head, objections) => {
                let each: Vec<_> = objections.iter().map(|it| it.words(room, head)).collect();
                format!("{name} v{} passed its round, but {}", head.ordinal, each.join("; and "))
            }
        }
    }
}

impl Verdict<'_> {
    /// An objection, as told of the version `about`.
    pub fn words(&self, room: &Room, about: &VersionHead) -> String {
        let name = room.people.name(self.reviewer);
        let subject = match self.version == about.ordinal {
            true => "it".to_owned(),
            false => format!("v{}, which is the same", self.version),
        };
        let said = self.text.map(|it| format!(": “{}”", text::opening(it))).unwrap_or_default();
        format!("{name} has requested changes to {subject}{said}")
    }
}

impl Room {
    /// Whether an artifact has approved bytes, going by the reads of [`Self::approval_reads`].
    pub fn approval(&self, artifact: &ArtifactId) -> Result<Approval<'_>, NotApproved<'_>> {
        let result = self.latest_result(artifact).ok_or(NotApproved::Nothing)?;
        let known = self.artifacts.get(artifact).ok_or(NotApproved::Unread)?;
        let has_been_read = |want: &Want| match want {
            Want::Version(_, pick) => known.content(pick).is_some(),
            _ => true,
        };
        let newest = known.newest().ok_or(NotApproved::Unread)?;
        if !self.approval_reads(artifact).iter().all(has_been_read) {
            return Err(NotApproved::Unread);
        }
        let round = self.passed_round(result).ok_or(NotApproved::Unread)?;
        let version = known.content(&Pick::Id(result.revision_id.clone()));
        let version = version.ok_or(NotApproved::Unread)?;
        let head = &version.version.head;

        if newest.ordinal.0.saturating_sub(head.ordinal.0) > MOST_LATER as u64 {
            return Err(NotApproved::Unread);
        }

        let pins = [&result.sha256, &round.revision.sha256];
        if let Some(why) = pins.into_iter().find_map(|pin| version.mismatch(Some(pin))) {
            return Err(NotApproved::Mismatch(why));
        }
        let objections = self.objections_to(artifact, &version.version);
        if !objections.is_empty() {
            return Err(NotApproved::Objected(head, objections));
        }
        let approvals = round.reviews.iter().filter(|it| it.disposition == Disposition::Approve);
        let approving: BTreeSet<_> = approvals.clone().map(|it| &it.reviewer_id).collect();
        // Asking for a review counts as an approval, so one alone means that nobody answered.
        if approving.len() < 2 {
            return Err(NotApproved::Unreviewed(head));
        }
        let approvers = approvals.map(|it| &it.reviewer_id).filter(|id| **id != head.authored_by);
        Ok(Approval {
            version,
            action: &result.action_id,
            round,
            approvers: approvers.collect(),
            remarks: self.remarks_on(known, &version.version),
        })
    }

    /// The reads that the rule rests on, as far as what is known tells: one may lead to more.
    pub fn approval_reads(&self, artifact: &ArtifactId) -> BTreeSet<Want> {
        let Some(result) = self.latest_result(artifact) else { return BTreeSet::new() };
        let read = |pick| Want::Version(artifact.clone(), pick);
        let mut reads = BTreeSet::from([
            Want::Rounds(result.action_id.clone()),
            read(Pick::Id(result.revision_id.clone())),
        ]);
        let Some(known) = self.artifacts.get(artifact) else { return reads };
        // Two references to one commit may state different hashes.
        let may_be_same =
            |head: &VersionHead| head.sha256 == result.sha256 || head.source == Source::External;
        let mut suspects = vec![&known.artifact.current_revision_id];
        let objecting =
            summaries(known).filter(|it| it.disposition == Disposition::ChangesRequested);
        suspects.extend(objecting.map(|it| &it.revision_id));
        suspects.extend(self.rounds_on(artifact).map(|round| &round.revision.id));
        suspects.retain(|id| known.head(id).is_none_or(may_be_same));
        reads.extend(suspects.into_iter().map(|id| read(Pick::Id(id.clone()))));

        // A summary keeps only each reviewer's last review, so every later version has to be known.
        if let Some((approved, newest)) = known.head(&result.revision_id).zip(known.newest()) {
            for number in (approved.ordinal.0..newest.ordinal.0).skip(1).take(MOST_LATER) {
                match known.heads.get(&Ordinal(number)) {
                    Some(head) if may_be_same(head) => {
                        reads.insert(read(Pick::Id(head.id.clone())))
                    }
                    Some(_) => continue,
                    None => reads.insert(read(Pick::Number(Ordinal(number)))),
                };
            }
        }
        reads
    }

    /// The reviewers whose last word on these bytes, in any version, is a request for changes.
    pub fn objections_to(&self, artifact: &ArtifactId, version: &Version) -> Vec<Verdict<'_>> {
        let Some(known) = self.artifacts.get(artifact) else { return Vec::new() };
        let twins = twins_of(known, version);
        let reviews = self.reviews_of(known, &twins);
        let reviews = reviews.iter().map(|it| {
            (&it.reviewer_id, &it.artifact_revision_id, &it.disposition, it.updated_at, &it.body)
        });
        let summaries = summaries(known)
            .map(|it| (&it.reviewer_id, &it.revision_id, &it.disposition, it.updated_at, &None));
        let mut verdicts = Vec::new();
        for (reviewer, id, disposition, at, body) in reviews.chain(summaries) {
            let objects = *disposition == Disposition::ChangesRequested;
            if let Some(&version) = twins.get(id)
                && (objects || *disposition == Disposition::Approve)
            {
                verdicts.push(Verdict { reviewer, version, objects, text: body.as_deref(), at });
            }
        }
        // At the same instant, an objection is the later word.
        verdicts.sort_by_key(|it| (it.at, it.version, it.objects, it.text.is_some()));
        let last: BTreeMap<_, _> = verdicts.into_iter().map(|it| (it.reviewer, it)).collect();
        last.into_values().filter(|it| it.objects).collect()
    }

    fn latest_result(&self, artifact: &ArtifactId) -> Option<&AuthoritativeResult> {
        let results = self.results.iter().filter(|it| it.artifact_id == *artifact);
        results.max_by_key(|result| result.completed_at)
    }

    fn passed_round(&self, result: &AuthoritativeResult) -> Option<&Round> {
        let history = self.actions.get(&result.action_id)?.reviews.as_ref()?;
        let state = history.action.review.as_ref()?;
        let round = history.rounds.iter().rfind(|it| it.revision.id == result.revision_id);
        round.filter(|_| state.state == RoundState::Approved)
    }

    fn submitter(&self, artifact: &ArtifactId) -> Option<&ParticipantId> {
        let action = &self.actions.get(&self.latest_result(artifact)?.action_id)?.action;
        action.review.as_ref().map(|state| &state.requested_by_id)
    }

    /// Those given in rounds and those given alone. Some are listed twice.
    fn reviews_of<'a>(&'a self, known: &'a KnownArtifact, twins: &Twins) -> Vec<&'a Review> {
        let rounds = self.rounds_on(&known.artifact.id);
        let rounds = rounds.filter(|round| twins.contains_key(&round.revision.id));
        let versions = twins.keys().filter_map(|id| known.content(&Pick::Id(id.clone())));
        rounds.flat_map(|it| &it.reviews).chain(versions.flat_map(|it| &it.reviews)).collect()
    }

    fn remarks_on<'a>(&'a self, known: &'a KnownArtifact, version: &Version) -> Vec<Remark<'a>> {
        let twins = twins_of(known, version);
        let reviews = self.reviews_of(known, &twins);
        let mut remarks = BTreeSet::new();
        for review in &reviews {
            let kind = match review.disposition {
                Disposition::ChangesRequested => continue,
                Disposition::Approve => RemarkKind::Approval,
                _ => RemarkKind::Comment,
            };
            if let Some(text) = review.body.as_deref().filter(|it| !it.trim().is_empty()) {
                remarks.insert(Remark {
                    at: review.updated_at,
                    author: &review.reviewer_id,
                    kind,
                    text,
                });
            }
        }
        let notes = self.rounds_on(&known.artifact.id).flat_map(|round| &round.notes);
        let notes = notes.chain(reviews.iter().flat_map(|review| &review.corrections));
        for note in notes.filter(|note| twins.contains_key(&note.artifact_revision_id)) {
            let kind = match note.kind {
                NoteKind::Correction => RemarkKind::Correction,
                _ => RemarkKind::LateNote,
            };
            remarks.insert(Remark {
                at: note.created_at,
                author: &note.reviewer_id,
                kind,
                text: &note.body,
            });
        }
        remarks.into_iter().collect()
    }
}

/// With more versions than this after the approved one, it cannot be told whether that stands.
const MOST_LATER: usize = 900;

/// The versions that have the same bytes, or name the same commit.
type Twins = BTreeMap<VersionId, Ordinal>;

fn twins_of(known: &KnownArtifact, version: &Version) -> Twins {
    let commit = |it: &Version| it.external.as_ref().map(|it| it.provider_revision.to_lowercase());
    let names_same_commit = |head: &VersionHead| {
        let other = known.content(&Pick::Id(head.id.clone()));
        version.external.is_some() && other.is_some_and(|it| commit(&it.version) == commit(version))
    };
    let heads = known.heads.values().chain([&version.head]);
    let twins = heads.filter(|head| head.sha256 == version.head.sha256 || names_same_commit(head));
    twins.map(|head| (head.id.clone(), head.ordinal)).collect()
}

fn summaries(known: &KnownArtifact) -> impl Iterator<Item = &ReviewSummary> {
    let status = &known.artifact.review_status;
    status.current.iter().chain(&status.superseded)
}
