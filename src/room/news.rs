//! Cutting an update down to what the room does not hold yet, which is all that is applied or stored.

use std::collections::{HashMap, HashSet};

use super::{Listing, Room, Update};
use crate::protocol::*;

impl Room {
    /// An update with the same effect on this room, or `None` if it would have none.
    pub fn news(&self, mut update: Update) -> Option<Update> {
        match &mut update {
            Update::Discovered(support) if self.support.as_ref() == Some(support) => return None,
            Update::Receipts(verdict) if self.verdict.as_deref() == Some(verdict) => return None,
            Update::Delta { read, complete } if read.since_last_read.is_none() => {
                self.history.drop_overlap(read);
                self.drop_unchanged_work(read);
                if *complete && self.is_repeated(read) {
                    return Some(Update::Unchanged);
                }
            }
            Update::Snapshot(read) => {
                **read = RoomRead {
                    discussion_earlier: Some(read.discussion_total()),
                    discussion: Lenient::default(),
                    actions: None,
                    artifacts: None,
                    authoritative_results: Lenient::default(),
                    ..std::mem::take(read)
                };
            }
            Update::Decisions(decisions) => self.drop_ended(decisions),
            Update::Full(full) => self.drop_ended(&mut full.decisions),
            Update::Rounds(history) if history.rounds_before.is_none() => {
                self.drop_known_rounds(history)
            }
            Update::Remembered(ids) => {
                ids.retain(|id| !self.actions.contains_key(id));
                return (!ids.is_empty()).then_some(update);
            }
            _ => {}
        }
        Some(update)
    }

    fn drop_unchanged_work(&self, read: &mut RoomRead) {
        let (Some(actions), Some(artifacts)) = (&mut read.actions, &mut read.artifacts) else {
            return;
        };
        let results = &mut read.authoritative_results;
        let mut changes = ListChanges {
            actions: actions.len() + actions.unreadable,
            artifacts: artifacts.len() + artifacts.unreadable,
            ..ListChanges::default()
        };

        let listed = self.actions.iter().filter(|(_, known)| known.listing == Listing::Listed);
        let before = listed.map(|(id, known)| (id, &known.action));
        changes.actions_left = keep_changed(&mut actions.items, before, |it| &it.id);

        let listed = self.artifacts.iter().filter(|(_, known)| known.listed);
        let before = listed.map(|(id, known)| (id, &known.artifact));
        changes.artifacts_left = keep_changed(&mut artifacts.items, before, |it| &it.id);

        if results.items == *self.results {
            results.items = Vec::new();
        } else {
            let before = self.results.iter().map(|result| (&result.artifact_id, result));
            let twice = |list: &[AuthoritativeResult]| {
                list.iter().map(|it| &it.artifact_id).collect::<HashSet<_>>().len() < list.len()
            };
            changes.results_left = match twice(results) || twice(&self.results) {
                true => before.map(|(id, _)| id.clone()).collect(),
                false => keep_changed(&mut results.items, before, |it| &it.artifact_id),
            };
        }
        read.since_last_read = Some(changes);
    }

    fn is_repeated(&self, read: &RoomRead) -> bool {
        let nothing_left = read.since_last_read.iter().all(|changes| {
            changes.actions_left.len() + changes.artifacts_left.len() + changes.results_left.len()
                == 0
        });
        nothing_left
            && read.new.is_nothing()
            && read.actions.iter().all(Lenient::is_nothing)
            && read.artifacts.iter().all(Lenient::is_nothing)
            && read.authoritative_results.is_nothing()
            && self.unreadable_actions + self.unreadable_artifacts == 0
            && self.last_frame.as_deref() == Some(&frame_of(read))
    }

    fn drop_ended(&self, decisions: &mut Lenient<Decision>) {
        let first = self.first_unsettled_decision();
        decisions.items.retain(|decision| decision.seq >= first);
    }

    /// Each round carries the artifact as it is now, so that is no part of a round's identity.
    fn drop_known_rounds(&self, history: &mut ReviewHistory) {
        let known = self.actions.get(&history.action.id).and_then(|known| known.reviews.as_ref());
        let pairs = known.iter().flat_map(|known| &known.rounds).zip(&history.rounds);
        let same = pairs.take_while(|(old, new)| {
            (old.event, &old.revision, &old.reviews, &old.notes)
                == (new.event, &new.revision, &new.reviews, &new.notes)
        });
        let same = same.count();
        history.rounds.drain(..same);
        history.rounds_before = Some(same);
        let listed =
            |round: &Round| self.artifacts.get(&round.artifact.id).is_some_and(|it| it.listed);
        for (later, round) in history.rounds.iter_mut().rev().enumerate() {
            if later > 0 || listed(round) {
                round.artifact.review_status = ReviewStatus::default();
            }
        }
    }
}

/// Keeps the items that are not as they were `before`, and returns the ids of those that have left.
fn keep_changed<'a, T: PartialEq + 'a, Id: Clone + Ord + std::hash::Hash + 'a>(
    items: &mut Vec<T>,
    before: impl Iterator<Item = (&'a Id, &'a T)>,
    id_of: impl Fn(&T) -> &Id,
) -> Vec<Id> {
    let mut before: HashMap<Id, &T> = before.map(|(id, item)| (id.clone(), item)).collect();
    items.retain(|item| before.remove(id_of(item)).is_none_or(|old| old != item));
    items.shrink_to_fit();
    let mut left: Vec<_> = before.into_keys().collect();
    left.sort();
    left
}

/// What a plain read and a delta both say, apart from their lists.
pub(super) fn frame_of(read: &RoomRead) -> RoomRead {
    let turn = read.speaking_turn.clone();
    RoomRead {
        status: read.status.clone(),
        you: read.you.clone(),
        role: read.role.clone(),
        your_status: read.your_status.clone(),
        current_through: read.current_through,
        decision: read.decision.clone(),
        state_revision: read.state_revision.clone(),
        composing: read.composing.clone(),
        // Another's turn needs no proof, and a recording holds none to compare.
        speaking_turn: turn.map(|turn| match turn.own {
            Some(_) => turn,
            None => SpeakingTurn { observation: None, ..turn },
        }),
        foreground: read.foreground.clone(),
        ..RoomRead::default()
    }
}
