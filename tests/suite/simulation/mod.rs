//! Seeded rooms of 3 to 8 agents under the host's real rules, each with one planted fault or none.
//!
//! The simulation knows from what its agents did when the evidence first exists. The watcher knows
//! only what it reads, every 45 seconds, as a room off screen is read.

mod agent;
mod day;
mod faults;
mod watcher;
mod world;

use std::ops::Range;

use roomwatch::inbox::{Kind, Need};

use self::{
    day::{Day, Evidence, Trouble},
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

/// `SIMULATED_RUNS=20` makes the tables in docs/reference/stall-rules.md.
fn runs() -> Option<u64> {
    std::env::var("SIMULATED_RUNS").ok().map(|runs| runs.parse().unwrap())
}

const EVIDENCE: [Evidence; 3] = [Evidence::AnyHost, Evidence::CallLog, Evidence::Runner];

#[test]
fn three_healthy_agents_at_a_real_pace_bring_at_most_one_notification_a_day() {
    let hours = if runs().is_some() { 24 } else { 4 };
    for evidence in EVIDENCE {
        let days = (0..runs().unwrap_or(1).div_ceil(4))
            .map(|seed| Day::play(Trouble::None, evidence, hours, seed));
        let told: Vec<_> = days.map(|day| day.notifications).collect();
        println!("{evidence:?}: {} notifications in {} days", told.concat().len(), told.len());
        assert!(told.iter().all(|day| day.len() <= 1), "{evidence:?}: {told:?}");
    }
}

#[test]
fn an_agent_that_has_ended_its_turn_is_the_first_thing_that_the_user_is_told() {
    use Trouble::*;
    for trouble in [DiesHolding, StaysEnded, ApprovesInWords, AsksTheUser] {
        let names_it = |need: &Need| match trouble {
            AsksTheUser => need.kind == Kind::Mention,
            ApprovesInWords => need.quotes.iter().any(|quote| quote.text.contains("LGTM")),
            _ => need.kind == Kind::Stall && need.what.contains("agent-1"),
        };
        for evidence in EVIDENCE {
            let mut slowest = 0;
            let mut most = 0;
            for seed in 0..runs().unwrap_or(1) {
                let day = Day::play(trouble, evidence, 24, seed);
                let first = day.notifications.first().filter(|(_, need)| names_it(need));
                let Some((told_at, _)) = first else {
                    panic!("{trouble:?}, {evidence:?}, seed {seed}: {:?}", day.notifications)
                };
                assert!(day.stuck_at <= Some(*told_at), "{trouble:?}, {evidence:?}, seed {seed}");
                slowest = slowest.max(told_at - day.stuck_at.unwrap());
                most = most.max(day.notifications.len());
            }
            println!("{trouble:?}, {evidence:?}: within {slowest} s, and {most} told in the hour");
            assert!(slowest <= 46 * 60);
        }
    }
}

#[test]
fn the_first_finding_names_the_planted_fault_in_time_and_healthy_rooms_raise_nothing() {
    let each = runs().unwrap_or(1);
    let mut runs = 0;
    let mut misses = Vec::new();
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
