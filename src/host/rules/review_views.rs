//! Reading one action: its successor, its rounds, and the last round as this reader should see it.

use super::{actions::Work, reviews::ReviewRound, versions::Edition, *};

/// The rounds at which a long review is summed up.
const CHECKPOINTS: [usize; 4] = [3, 5, 8, 13];

impl Room {
    pub(super) fn read_action(&self, reader: Option<&Member>, id: &str) -> Ruling {
        let work = self.work(id)?;
        let successor = work.successor.as_ref().and_then(|id| self.rows.work.get(id));
        let read = ActionRead {
            action: self.action_view(work),
            superseded_by: successor.map(|Work { action, .. }| Successor {
                action_id: action.id.clone(),
                status: action.status.clone(),
            }),
        };
        let open = work.action.open_round().and_then(|_| {
            let can_approve = self.rounds_of(work).next_back()?.tally().changes_requested == 0;
            Some(merged(self.presentation(work, reader)?, json!({ "can_approve": can_approve })))
        });
        Ok(merged(json!(read), present(json!({ "review_round": open }))))
    }

    pub(super) fn review_history(&self, reader: Option<&Member>, id: &str) -> Ruling {
        let work = self.work(id)?;
        let rounds = self.rounds_of(work).map(|round| self.round_view(round));
        Ok(present(json!({
            "action": self.action_view(work),
            "review_presentation": self.presentation(work, reader),
            "rounds": rounds.collect::<Ruling<Vec<_>>>()?,
        })))
    }

    pub(super) fn note_view(&self, note: &ReviewNote) -> Value {
        let name = self.name_of(&note.reviewer_id);
        merged(json!(note), json!({ "non_dispositive": true, "reviewer_name": name }))
    }

    fn round_view(&self, round: &ReviewRound) -> Ruling {
        let reviews = round.reviews.iter().map(|review| {
            let notes = round.notes.iter();
            let corrections =
                notes.filter(|note| note.corrects_review_id.as_ref() == Some(&review.id));
            let corrections: Vec<_> = corrections.map(|note| self.note_view(note)).collect();
            let history = json!({
                "reviewer_name": self.name_of(&review.reviewer_id),
                "later_corrected": !corrections.is_empty(),
                "corrections": corrections,
            });
            merged(json!(review), history)
        });
        let VersionReference { artifact_id, revision_id, .. } = &round.version;
        Ok(json!({
            "event": round.event,
            "artifact": self.artifact_view(self.document(artifact_id.as_str())?),
            "revision": self.edition(artifact_id, revision_id)?.version.head,
            "reviews": reviews.collect::<Vec<_>>(),
            "notes": round.notes.iter().map(|note| self.note_view(note)).collect::<Vec<_>>(),
        }))
    }

    fn presentation(&self, work: &Work, reader: Option<&Member>) -> Option<Value> {
        let rounds: Vec<_> = self.rounds_of(work).collect();
        let (round, earlier) = rounds.split_last()?;
        let edition = |round: &ReviewRound| self.rows.editions.get(&round.version.revision_id);
        let current = edition(round)?;
        let reviewed =
            |round: &ReviewRound| reader.is_some_and(|it| round.review_by(&it.id).is_some());
        let base = earlier.iter().rfind(|round| reviewed(round)).and_then(|round| edition(round));
        let changed = base.and_then(|base| current.changes_since(base));
        let fallback = match changed {
            Some(_) => None,
            None if current.version.external.is_some() => Some("external_artifact"),
            None if current.version.head.ordinal == Ordinal(1) => Some("first_revision"),
            None => Some("no_trusted_base"),
        };
        let missing = work.action.open_round().into_iter().flat_map(ReviewState::missing);
        let missing: Vec<_> = missing.cloned().collect();
        let owes = reader.is_some_and(|reader| missing.contains(&reader.id));

        let checkpoint = CHECKPOINTS.contains(&rounds.len()).then(|| {
            let (first, prior) = (earlier.first()?, earlier.last()?);
            let bytes = |edition: &Edition| Some(edition.version.content.as_ref()?.len() as i64);
            let growth = bytes(current).zip(bytes(edition(first)?)).map(|(now, then)| now - then);
            Some(Checkpoint {
                threshold: rounds.len(),
                elapsed_seconds: self.now.duration_since(first.requested_at).as_secs().max(0),
                current_round: rounds.len(),
                total_rounds: rounds.len(),
                artifact_bytes: bytes(current).map(i64::unsigned_abs),
                growth_bytes: growth,
                changed_block_count: current.changes_since(edition(prior)?).map(|it| it.len()),
                prior_round: Some(prior.tally()),
                outstanding_participant_ids: missing,
            })
        });
        let roster = round.required.iter().map(|id| Reviewer {
            participant_id: id.clone(),
            display_name: self.name_of(id).into(),
            responded: round.review_by(id).is_some(),
        });
        let shared = Presentation {
            current: current.pointer(),
            round: rounds.len(),
            roster: roster.collect(),
            checkpoint: checkpoint.flatten(),
        };
        let relative = json!({
            "mode": if changed.is_some() { "diff" } else { "full" },
            "fallback_reason": fallback,
            "base": base.map(Edition::pointer),
            "changed_blocks": changed,
            "your_obligation": owes.then_some("review"),
        });
        Some(merged(json!(shared), relative))
    }
}
