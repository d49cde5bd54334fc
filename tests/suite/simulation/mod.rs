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

fn one_run_of_each_fault(turns: bool) {
    let faults = Fault::ALL.into_iter().filter(|fault| fault.happens(turns));
    let runs = faults.zip(1_000..).map(|(fault, seed)| play(fault, turns, seed..seed + 1));
    assert_eq!(runs.flat_map(|tally| tally.misses).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn each_fault_of_an_open_room_is_named_in_time() {
    one_run_of_each_fault(false);
}

#[test]
fn each_fault_of_a_room_with_turns_is_named_in_time() {
    one_run_of_each_fault(true);
}

#[test]
#[ignore = "takes minutes; it prints the table in docs/stalls.md"]
fn the_table() {
    let (mut runs, mut right) = (0, 0);
    println!(
        "| Planted | Expected | Turns | Runs | Right, in time | Slowest |\n|---|---|---|---|---|---|"
    );
    for fault in Fault::ALL {
        for turns in [false, true].into_iter().filter(|turns| fault.happens(*turns)) {
            let tally = play(fault, turns, 0..if fault == Fault::None { 50 } else { 30 });
            let rule = fault.rule().map_or("nothing".to_owned(), |it| format!("`{}`", it.name()));
            let slowest = tally.delays.iter().max().map(|it| format!("{it} s")).unwrap_or_default();
            let with = if turns { "on" } else { "off" };
            println!(
                "| {fault:?} | {rule} | {with} | {} | {} | {slowest} |",
                tally.runs, tally.right
            );
            tally.misses.iter().for_each(|miss| println!("{miss}"));
            assert!(fault != Fault::None || tally.misses.is_empty());
            if fault != Fault::None {
                (runs, right) = (runs + tally.runs, right + tally.right);
            }
        }
    }
    assert!(runs >= 500 && right * 100 >= runs * 98, "{right} of {runs}");
}
