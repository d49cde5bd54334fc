//! What has to be known before a write leaves. A fence proves that the room has not moved since it
//! was read, but not that the reading was whole, nor that the host's past is still the one read.

use tokio::sync::oneshot;

use super::{Command, Follower};
use crate::{
    client::{Failure, throttle::Urgency},
    protocol::*,
};

impl Follower {
    pub(super) async fn vouch_for(&self, write: &Write, fence: &Fence) -> Result<(), Failure> {
        // These answer nothing that was said, and a read-only seat sends nothing anyway.
        if matches!(write, Write::Turn { .. } | Write::Composing { .. })
            || self.client.seat.read_only
        {
            return Ok(());
        }
        let stop = |why: &str| Err(Failure::NotSent(why.to_owned()));
        let before = self.current();
        let fenced = write.is_room_fenced() && fence.revision.is_some();
        let check = async {
            let mut count = None;
            if fenced && !before.is_counted() {
                self.client.budgets.read.hurry()?;
                let client = self.client.with_urgency(Urgency::Watched);
                count = Some(Box::new(client.recount().await?));
            }
            let (done, confirmed) = oneshot::channel();
            self.tell(Command::Confirm(count, done));
            confirmed.await.map_err(|_| {
                let why = self.current().link.trouble.as_deref().map(str::to_owned);
                Failure::NotSent(why.unwrap_or_else(|| "the host asked for a pause".to_owned()))
            })
        };
        let late = || Failure::TimedOut(self.client.remote.origin.clone());
        let checked = tokio::time::timeout(self.client.remote.timeouts().read, check).await;
        if let Err(failure) = checked.unwrap_or_else(|_| Err(late())) {
            return stop(&format!("the room has to be read first, and {failure}"));
        }
        let now = self.current();
        if now.history.is_comparing() || now.history.rewrite != before.history.rewrite {
            return stop("the host's past has changed, so look at the room again first");
        }
        let repaired = now.history.repaired_after.len() > fence.repairs;
        if fenced && (repaired || now.lacks_messages()) {
            return stop("the host has a message that had not been shown, so read that first");
        }
        Ok(())
    }
}
