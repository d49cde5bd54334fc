//! Reading one action: its successor, its rounds, and the last round as this reader should see it.

use super::{actions::StoredAction, reviews::ReviewRound, versions::StoredVersion, *};

/// The rounds at which a long review is summed up.
const CHECKPOINTS: [usize; 4] = [3, 5, 8, 13];

impl Room {
    pub(super) fn read_action(&self, reader: Option<&Member>, id: &str) -> Ruling {
        let action = self.action(id)?;
        let successor = action.successor.as_ref().and_then(|id| self.rows.actions.get(id));
        let read = ActionRead {
            action: self.action_view(action),
            superseded_by: successor.map(|StoredAction { wire, .. }| Successor {
                action_id: wire.id.clone(),
                status: wire.status.clone(),
            }),
        };
        let open = action.wire.open_round().and_then(|_| {
            let can_approve = self.rounds_of(action).next_back()?.tally().changes_requested == 0;
            Some(merged(self.presentation(action, reader)?, json!({ "can_approve": can_approve })))
        });
        Ok(merged(json!(read), present(json!({ "review_round": open }))))
    }

    pub(super) fn review_history(&self, reader: Option<&Member>, id: &str) -> Ruling {
        let action = self.action(id)?;
        let rounds = self.rounds_of(action).map(|round| self.round_view(round));
        Ok(present(json!({
            "action": self.action_view(action),
            "review_presentation": self.presentation(action, reader),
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
            "artifact": self.artifact_view(self.artifact(artifact_id.as_str())?),
            "revision": self.version(artifact_id, revision_id)?.wire.head,
            "reviews": reviews.collect::<Vec<_>>(),
            "notes": round.notes.iter().map(|note| self.note_view(note)).collect::<Vec<_>>(),
        }))
    }

    fn presentation(&self, action: &StoredAction, reader: Option<&Member>) -> Option<Value> {
        let rounds: Vec<_> = self.rounds_of(action).collect();
        let (round, earlier) = rounds.split_last()?;
        let version_of = |round: &ReviewRound| self.rows.versions.get(&round.version.revision_id);
        let current = version_of(round)?;
        let reviewed =
            |round: &ReviewRound| reader.is_some_and(|it| round.review_by(&it.id).is_some());
        let base =
            earlier.iter().rfind(|round| reviewed(round)).and_then(|round| version_of(round));
        let text = |version| self.text_of(version).ok().flatten();
        let changes_since = |base| text(current)?.changes_since(&text(base)?);
        let changed = base.and_then(changes_since);
        let fallback = match changed {
            Some(_) => None,
            None if current.wire.external.is_some() => Some("external_artifact"),
            None if current.wire.head.ordinal == Ordinal(1) => Some("first_revision"),
            None => Some("no_trusted_base"),
        };
        let missing = action.wire.open_round().into_iter().flat_map(ReviewState::missing);
        let missing: Vec<_> = missing.cloned().collect();
        let owes = reader.is_some_and(|reader| missing.contains(&reader.id));

        let checkpoint = CHECKPOINTS.contains(&rounds.len()).then(|| {
            let first = earlier.first()?;
            let prior = earlier.last()?;
            let bytes = |version| Some(text(version)?.content.len() as i64);
            let growth =
                bytes(current).zip(bytes(version_of(first)?)).map(|(now, then)| now - then);
            Some(Checkpoint {
                threshold: rounds.len(),
                elapsed_seconds: self.now.duration_since(first.requested_at).as_secs().max(0),
                current_round: rounds.len(),
                total_rounds: rounds.len(),
                artifact_bytes: bytes(current).map(i64::unsigned_abs),
                growth_bytes: growth,
                changed_block_count: changes_since(version_of(prior)?).map(|it| it.len()),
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
            "base": base.map(StoredVersion::pointer),
            "changed_blocks": changed,
            "your_obligation": owes.then_some("review"),
        });
        Some(merged(json!(shared), relative))
    }
}
