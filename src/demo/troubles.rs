//! What keeps a demo agent from getting on. Each of these ends when the user has cleared its way.

use std::time::Duration;

use anyhow::Result;
use tokio::time::sleep;

use super::{actor::Actor, stage::USER};
use crate::{client::Client, host::Reseated, protocol::*};

/// A reply takes longer to write than the pause between two fillers.
const REWRITING: Duration = Duration::from_secs(8);
const BETWEEN_FILLERS: Duration = Duration::from_secs(7);
/// As long as it takes someone to paste an invite.
const PASTING: Duration = Duration::from_secs(3);

/// Reads, writes its reply again, and is refused. True if it has yet to say it, in a turn.
pub async fn fall_behind(actor: &Actor, reply: &str) -> Result<bool> {
    loop {
        let seen = actor.look().await?;
        if seen.speaking_turn.is_some() {
            return Ok(true);
        }
        sleep(REWRITING).await;
        if actor.try_to_say(reply, &seen).await {
            return Ok(false);
        }
    }
}

/// Posts fillers until there are turns, or the user speaks.
pub async fn chatter(actor: &Actor, fillers: &[&str], since: Seq) -> Result<()> {
    for (filler, number) in fillers.iter().cycle().zip(fillers.len() + 1..) {
        sleep(BETWEEN_FILLERS).await;
        let (read, _) = actor.client.delta(since).await?;
        let from_user = |entry: &Entry| entry.is_message() && entry.who.as_deref() == Some(USER);
        if read.speaking_turn.is_some() || read.new.iter().any(from_user) {
            break;
        }
        actor.try_to_say(&format!("Note {number}. {filler}"), &read).await;
    }
    Ok(())
}

/// The new process that takes a dead one's seat, with the invite that the user made for it.
pub fn replacement(dead: Actor, invites: &Reseated) -> impl Future<Output = Result<Actor>> + use<> {
    let mut invites = invites.subscribe();
    async move {
        // If the user makes another before this one is used, only the later one admits.
        loop {
            let invite = Some(invites.recv().await?);
            sleep(PASTING).await;
            let join = Write::Join { display_name: None, invite, password: None };
            let joined =
                Actor::seated(&Client::default(), dead.name, &dead.client.seat.address, join).await;
            if joined.as_ref().is_ok_and(|actor| actor.id == dead.id) {
                return joined;
            }
        }
    }
}
