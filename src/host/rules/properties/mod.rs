//! Random interleavings of every operation, by callers whose view of the room is often stale.

mod invariants;
mod moves;

use fastrand::Rng;

use self::{invariants::Witness, moves::Player};
use super::*;
use crate::host::lock;

/// What a database would hold.
type Disk = Arc<std::sync::Mutex<BTreeMap<(String, usize), Record>>>;

const SEEDS: u64 = 16;
const STEPS: usize = 400;

fn found(rng: &mut Rng, disk: Disk) -> (Room, Value) {
    let charter = Charter {
        origin: "http://127.0.0.1:3001".into(),
        public_url: None,
        protocol: Protocol::Coordination,
        signer: Signer::from_seed(&[1; 32]),
        message_caps: true,
        turns: TurnLeases::default(),
        bodies: Box::new(move |_, kind, at| lock(&disk).get(&(kind.into(), at))?.body.clone()),
    };
    let config = json!({
        "mechanism": rng.choice(tally::MECHANISMS),
        "conversation_policy": rng.choice(["open", "speaking_turns"]),
        "choice_visibility": rng.choice(["live", "after_decided", "never"]),
        "early_close": rng.bool(),
        "settle_window": rng.choice([0, 45]),
        "voting_window": 900,
        "max_open_decisions": 3,
    });
    let given = Founding {
        slug: "interleaved".into(),
        now: "2030-01-01T00:00:00Z".parse().unwrap(),
        salt: rng.u64(..).to_string(),
        entropy: Secret::new("creator"),
        password_hash: None,
    };
    Room::found(charter.into(), typed(json!({ "config": config })).unwrap(), given).unwrap()
}

/// Plays one room out, and counts the operations that succeeded.
fn play(seed: u64, succeeded: &mut BTreeMap<&'static str, usize>) {
    let rng = &mut Rng::with_seed(seed);
    let disk = Disk::default();
    let (mut room, created) = found(rng, disk.clone());
    let mut players = vec![Player::new(&created)];
    for name in ["dev", "ci"] {
        let joined = room.join(
            typed(json!({ "display_name": name })).unwrap(),
            &Credentials::default(),
            &Secret::new(name),
        );
        players.push(Player::new(&joined.unwrap()));
    }
    let mut witness = Witness::new(seed, disk);
    for step in 0..STEPS {
        room.advance(later(room.now, if rng.u8(..20) == 0 { 200 } else { 1 }));
        witness.observe(&mut room, &players);
        let player = &mut players[rng.usize(..3)];
        if rng.u8(..4) > 0 {
            player.look(&mut room);
        }
        let attempt = player.attempt(rng, room.now, step * 10 > STEPS * 9);
        let stale = attempt.is_stale(&room, player);
        let done = attempt.send(&mut room, player, step).is_ok();
        witness.judge(&mut room, &attempt, done, stale);
        *succeeded.entry(attempt.name).or_default() += usize::from(done);
    }
    witness.observe(&mut room, &players);
    *succeeded.entry("pass a review").or_default() += room.rows.artifacts.listed().len();
    witness.conclude(&mut room, &players[0]);
}

#[test]
fn the_invariants_hold_under_any_interleaving() {
    let mut succeeded = BTreeMap::new();
    for seed in 0..SEEDS {
        play(seed, &mut succeeded);
    }
    // Invariants prove nothing about an operation that was only ever refused.
    assert!(succeeded.values().all(|count| *count > 0), "{succeeded:#?}");
}
