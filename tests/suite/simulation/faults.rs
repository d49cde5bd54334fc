//! What can be planted, and when its evidence exists by the manual's account of each rule.

use std::collections::HashMap;

use roomwatch::room::stalls::Rule;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    None,
    /// It writes each reply again, slowly, while another agent posts fillers.
    Slow,
    /// It speaks out of turn, or asks for a turn where there are none.
    Stubborn,
    /// It talks until it reaches the cap.
    Talkative,
    Dead,
    /// Everyone runs out of things to do.
    Finished,
    Releasing,
    Lapsing,
    /// Its turns are long. Without turns, it floods the room while another composes.
    Hogging,
    Repeating,
    Demoted,
}

impl Fault {
    pub const ALL: [Self; 11] = {
        use Fault::*;
        [
            None, Slow, Stubborn, Talkative, Dead, Finished, Releasing, Lapsing, Hogging,
            Repeating, Demoted,
        ]
    };

    pub fn happens(self, turns: bool) -> bool {
        match self {
            Self::Slow => !turns,
            Self::Releasing | Self::Lapsing => turns,
            _ => true,
        }
    }

    pub fn rule(self) -> Option<Rule> {
        Some(match self {
            Self::None => return None,
            Self::Slow => Rule::AlwaysBehind,
            Self::Stubborn => Rule::KeepsRefused,
            Self::Talkative => Rule::MessageCap,
            Self::Dead => Rule::NotListening,
            Self::Finished => Rule::AllWaiting,
            Self::Releasing | Self::Lapsing => Rule::UnusedGrants,
            Self::Hogging => Rule::FloorHogged,
            Self::Repeating => Rule::GoingInCircles,
            Self::Demoted => Rule::ObserverOwes,
        })
    }
}

/// What the agents did that bears on the fault. Times are seconds into the run.
#[derive(Default)]
pub struct Ledger {
    /// The faulty agent's: refusals since its last post, posts, and grants since its last post.
    pub refusals: Vec<i64>,
    pub posts: Vec<i64>,
    pub wasted_grants: Vec<i64>,
    /// What it owes and cannot answer, with when each fell due.
    pub owing: HashMap<String, i64>,
    /// When it said something that it had said before.
    pub repeats: Vec<i64>,
    /// At the end of each of its long turns, the longest that anyone had waited through them.
    pub kept_waiting: Vec<(i64, i64)>,
    /// Each turn that was used: whether it was the faulty agent's, its start and its end.
    pub floor: Vec<(bool, i64, i64)>,
    /// When another began to compose.
    pub composing: Option<i64>,
    pub last_write: i64,
}

impl Ledger {
    /// The faulty agent's share of the floor in the quarter of an hour before, in percent.
    fn share_at(&self, at: i64) -> i64 {
        let held = |only_faulty: bool| -> i64 {
            let turns = self.floor.iter().filter(|it| it.2 <= at && (it.0 || !only_faulty));
            turns.map(|(_, from, until)| (until - from.max(&(at - 900))).max(0)).sum()
        };
        held(true) * 100 / held(false).max(1)
    }

    /// It may lie ahead.
    pub fn evidence_at(&self, fault: Fault, cap: usize) -> Option<i64> {
        match fault {
            Fault::None => None,
            Fault::Slow | Fault::Stubborn => self.refusals.get(4).copied(),
            Fault::Talkative => self.posts.get(cap - 1).copied(),
            Fault::Dead => Some(self.owing.values().min()? + 300),
            Fault::Finished => Some(self.last_write + 180),
            Fault::Releasing | Fault::Lapsing => self.wasted_grants.get(1).copied(),
            Fault::Hogging if self.composing.is_some() => Some(self.composing? + 300),
            Fault::Hogging => {
                let mut ends = self.kept_waiting.iter().skip(1);
                Some(ends.find(|(at, waited)| *waited >= 300 && self.share_at(*at) >= 70)?.0)
            }
            Fault::Repeating => self.repeats.get(5).copied(),
            Fault::Demoted => self.owing.values().min().copied(),
        }
    }
}
