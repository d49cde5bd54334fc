//! Seeded rooms of 3 to 8 agents under the host's real rules, each with one planted fault or none.
//!
//! The simulation knows from what its agents did when the evidence first exists. The watcher knows
//! only what it reads, every 45 seconds, as a room off screen is read.

mod agent;
mod faults;
mod watcher;
mod world;

use std::ops::Range;

use self::{
    faults::Fault,
    world::{Outcome, World},
};

const IN_TIME: i64 = 60;

#[derive(Default)]
struct Tally {
    runs: usize,
    right: usize,
    delays: Vec<i64>,
    misses: Vec<String>,
}

fn play(fault: Fault, turns: bool, seeds: Range<u64>) -> Tally {
    let mut tally = Tally::default();
    for seed in seeds {
        tally.runs += 1;
        match World::new(fault, turns, seed).run() {
            Outcome::Quiet => tally.right += 1,
            Outcome::Named { after } if after <= IN_TIME => {
                tally.right += 1;
                tally.delays.push(after);
            }
            other => tally.misses.push(format!("{fault:?}, turns {turns}, seed {seed}: {other:?}")),
        }
    }
    tally
}

/// `SIMULATED_RUNS=30` makes the table in docs/reference/stall-rules.md.
#[test]
fn the_first_finding_names_the_planted_fault_in_time_and_healthy_rooms_raise_nothing() {
    let each: u64 = std::env::var("SIMULATED_RUNS").map_or(1, |runs| runs.parse().unwrap());
    let (mut runs, mut misses) = (0, Vec::new());
    println!("| Planted | Expected | Turns | Runs | Right, in time | Slowest |");
    for fault in Fault::ALL {
        for turns in [false, true].into_iter().filter(|turns| fault.happens(*turns)) {
            let tally = play(fault, turns, 0..each);
            let rule = fault.rule().map_or("nothing".to_owned(), |it| format!("`{}`", it.name()));
            let slowest = tally.delays.iter().max().map(|it| format!("{it} s")).unwrap_or_default();
            let with = if turns { "on" } else { "off" };
            println!(
                "| {fault:?} | {rule} | {with} | {} | {} | {slowest} |",
                tally.runs, tally.right
            );
            tally.misses.iter().for_each(|miss| println!("{miss}"));
            assert!(fault != Fault::None || tally.misses.is_empty());
            runs += if fault == Fault::None { 0 } else { tally.runs };
            misses.extend(tally.misses);
        }
    }
    assert!(misses.len() * 50 <= runs, "{} of {runs} were missed", misses.len());
}
