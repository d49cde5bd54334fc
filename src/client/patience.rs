//! Trying a read again, for a command that has one answer to give and no screen to show a wait on.

use std::time::Duration;

use super::{Failure, RoomClient, budget::Budget};

/// Failures in a row, with no success between them, that end a command: about six seconds of them.
const IN_A_ROW: u32 = 5;
/// A rate limit is sure to pass, so it is given about a minute.
const LIMITED_IN_A_ROW: u32 = 9;
const LONGEST_PAUSE: Duration = Duration::from_secs(300);
/// A wait shorter than this needs no word.
const WORTH_A_WORD: Duration = Duration::from_secs(2);

impl RoomClient {
    /// A client whose reads ride out a passing failure. `note` is told of a long wait.
    pub fn patient(self, note: fn(String)) -> Self {
        Self { patience: Some(note), ..self.awaited() }
    }

    pub(super) async fn persist<T, Read: Future<Output = Result<T, Failure>>>(
        &self,
        budget: &Budget,
        read: impl Fn() -> Read,
    ) -> Result<T, Failure> {
        let mut tries = 0;
        loop {
            let (failure, note) = match (read().await, self.patience) {
                (Err(failure), Some(note)) => (failure, note),
                (result, _) => return result,
            };
            tries += 1;
            let pause = budget.pause_left().unwrap_or_default();
            let most = match &failure {
                _ if pause > LONGEST_PAUSE => 0,
                // A host that has never answered is more likely a wrong address than a busy one.
                Failure::Unreachable(..) | Failure::TimedOut(_)
                    if !self.remote.pulse.has_answered() =>
                {
                    0
                }
                Failure::TimedOut(_) => 2,
                _ if failure.is_rate_limit() || !pause.is_zero() => LIMITED_IN_A_ROW,
                _ if failure.is_outage() => IN_A_ROW,
                _ => 0,
            };
            if budget.failures() >= most || tries >= most * 2 {
                return Err(failure);
            }
            if pause >= WORTH_A_WORD {
                note(format!("the host asked for a pause; waiting {}s", pause.as_secs() + 1));
            }
            budget.rested().await;
        }
    }
}
