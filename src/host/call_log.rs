//! Keeping the call log: noting each call, and saving it without holding up any answer.

use std::{sync::Arc, time::Duration};

use super::{
    Clock,
    rooms::{Host, Slot},
    rules::{Credentials, Ended, OpenCall},
};
use crate::protocol::CallKind;

/// How often writes and refusals are saved, and after how many of those beats reads are too.
const BEAT: Duration = Duration::from_secs(1);
const BEATS_FOR_READS: u32 = 30;

/// A call that is under way. If it is dropped, the caller has hung up.
pub struct Logging {
    slot: Arc<Slot>,
    clock: Clock,
    open: Option<OpenCall>,
}

impl Logging {
    pub fn end(&mut self, ended: Ended) {
        if let Some(open) = self.open.take() {
            self.slot.aside(|room| room.end_call(open, ended, self.clock.now()));
        }
    }
}

impl Drop for Logging {
    fn drop(&mut self) {
        self.end(Ended::HungUp);
    }
}

impl Host {
    pub fn log_call(&self, slot: &Arc<Slot>, caller: &Credentials, kind: CallKind) -> Logging {
        let begin = || slot.aside(|room| room.begin_call(caller, kind, self.clock.now()))?;
        let open = self.logs_calls.then(begin).flatten();
        Logging { slot: slot.clone(), clock: self.clock.clone(), open }
    }

    pub async fn keep_saving_calls(self: Arc<Self>) {
        for beat in (0..BEATS_FOR_READS).cycle() {
            if tokio::time::timeout(BEAT, self.stopped()).await.is_ok() {
                return;
            }
            self.save_calls(beat == 0);
        }
    }
}
