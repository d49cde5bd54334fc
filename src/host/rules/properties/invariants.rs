//! What must be true of a room after every step.

use super::{
    super::*,
    Disk, lock,
    moves::{Attempt, Player},
};

pub struct Witness {
    seed: u64,
    saved: Disk,
    queue: Vec<TurnRequestId>,
    holders: HashMap<(ActionId, Counter), ParticipantId>,
}

impl Witness {
    pub fn new(seed: u64, saved: Disk) -> Self {
        Self { seed, saved, queue: Vec::new(), holders: HashMap::new() }
    }

    /// Whether anything had changed.
    fn save(&mut self, room: &mut Room) -> bool {
        let records = room.drain_unsaved();
        for record in &records {
            let earlier = lock(&self.saved)
                .insert((record.kind.to_string(), record.position), record.clone());
            let immutable = ["version", "event"].contains(&&*record.kind);
            assert!(
                earlier.is_none() || !immutable,
                "seed {}: {record:?} was rewritten",
                self.seed
            );
        }
        !records.is_empty()
    }

    pub fn judge(&mut self, room: &mut Room, attempt: &Attempt, done: bool, stale: bool) {
        let seed = self.seed;
        let name = attempt.name;
        assert!(!(done && stale), "seed {seed}: a stale {name} passed");
        // This is also why a refused write uses up no turn.
        assert!(!self.save(room) || done, "seed {seed}: a refused {name} changed the room");
    }

    pub fn observe(&mut self, room: &mut Room, players: &[Player]) {
        self.save(room);
        self.check_floor(room, players);
        for action in room.rows.actions.all().iter() {
            self.check_action(room, action);
        }
        let amending = room.rows.actions.listed().any(|action| action.amends.is_some());
        let unfinished = amending || room.active_decision().is_some();
        assert!(!(room.is_concluded() && unfinished), "seed {}: closed too soon", self.seed);
    }

    fn check_floor(&mut self, room: &Room, players: &[Player]) {
        let views = players.iter().map(|player| room.floor(room.seat(&player.credentials).ok()));
        let views: Vec<_> = views.collect();
        let holding = views.iter().filter(|view| view["own"]["status"] == "held").count();
        assert_eq!(holding, usize::from(!views[0]["holder"].is_null()), "seed {}", self.seed);

        let queue: Vec<_> = room.rows.turns.listed().map(|it| it.request_id.clone()).collect();
        self.queue.retain(|id| queue.contains(id));
        assert!(queue.starts_with(&self.queue), "seed {}: someone was overtaken", self.seed);
        assert_eq!(views[0]["holder"]["request_id"], json!(queue.first()), "seed {}", self.seed);
        self.queue = queue;
    }

    fn check_action(&mut self, room: &Room, stored: &actions::StoredAction) {
        let seed = self.seed;
        let action = &stored.wire;
        if let Some(holder) = &action.holder_id {
            let epoch = (action.id.clone(), action.holder_epoch.clone());
            assert_eq!(self.holders.entry(epoch).or_insert(holder.clone()), holder, "seed {seed}");
        }
        if let Some(round) = action.open_round() {
            let current =
                room.current_reference(action.target_artifact_id.as_ref().unwrap()).unwrap();
            assert_eq!(
                current.revision_id, round.artifact_revision_id,
                "seed {seed}: it moved in review"
            );
        }
        if action.status != ActionStatus::Completed || action.completion != Completion::Group {
            return;
        }
        if let Some(decision) = &action.completion_decision_id {
            let turnout = room.turnout(room.rows.decisions.get(decision).unwrap());
            assert!(stored.amends.is_none() && turnout.cast == turnout.eligible, "seed {seed}");
            return;
        }
        let Some(ActionResult::ArtifactRevision { reference, .. }) = &action.result else {
            panic!("seed {seed}: completed with neither a vote nor a review");
        };
        let version = room.version(&reference.artifact_id, &reference.revision_id).unwrap();
        let content = room.text_of(version).unwrap().unwrap().content;
        assert_eq!(Sha256::of(&*content), reference.sha256, "seed {seed}");
        let round = room.rounds_of(stored).next_back().unwrap();
        let approved = |reviewer| {
            round.review_by(reviewer).is_some_and(|review| {
                review.disposition == Disposition::Approve
                    && review.artifact_revision_id == reference.revision_id
            })
        };
        assert!(round.required.iter().all(approved), "seed {seed}: completed without everyone");
    }

    /// The chain verifies, and the saved records give the same room back.
    pub fn conclude(self, room: &mut Room, reader: &Player) {
        let verdict = receipt::verify(
            &room.outcome(false),
            &room.head.slug,
            &[room.charter.signer.public_key().clone()],
        );
        assert!(!verdict.is_failure(), "seed {}: {}", self.seed, verdict.sentence());

        let records: Vec<_> = lock(&self.saved).values().cloned().collect();
        let mut restored = Room::restore(room.charter.clone(), &room.head.slug, &records).unwrap();
        restored.advance(room.now);
        room.presence.composing.clear();
        let full = Query { include: Some("full".into()), ..Query::default() };
        for query in [full, Query { since: Some(Seq(0)), ..Query::default() }] {
            let read = |room: &mut Room| room.read(&reader.credentials, &[], &query);
            assert!(read(room) == read(&mut restored), "seed {}: a restart changed it", self.seed);
        }
    }
}
