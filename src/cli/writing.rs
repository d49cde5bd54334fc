//! One write from a script, through the same builders and outbox as the app's.

use std::{
    io::{self, Read},
    pin::pin,
    process::ExitCode,
    sync::Arc,
    time::Duration,
};

use anyhow::{Context as _, ensure};
use serde_json::json;

use super::{context::Context, output, progress, signal};
use crate::{
    client::Follower,
    protocol::*,
    room::{Denied, Focus, Room},
    text::sentence,
    writes::{Built, Cleared, Dispatch, Ending, Outbox, Outgoing, Report},
};

/// The longest text, at four bytes a character.
const INPUT_LIMIT: u64 = 4 * limit::MESSAGE as u64;
/// How often a wait for the turn looks at the clock.
const GLANCE: Duration = Duration::from_secs(1);

pub struct Writer {
    pub follower: Follower,
    outbox: Outbox,
}

/// The argument itself, or for `-` all of stdin, less a byte order mark and the last line break.
pub fn text_of(argument: String) -> anyhow::Result<String> {
    if argument != "-" {
        return Ok(argument);
    }
    let mut bytes = Vec::new();
    io::stdin().take(INPUT_LIMIT + 1).read_to_end(&mut bytes).context("cannot read stdin")?;
    ensure!(
        bytes.len() as u64 <= INPUT_LIMIT,
        "stdin is over the limit of {} characters",
        limit::MESSAGE
    );
    let text = String::from_utf8(bytes).context("stdin is not UTF-8 text")?;
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").trim_end_matches('\n').to_owned())
}

impl Writer {
    /// Returns once all that `focus` calls for has been read.
    pub async fn open(room: &str, focus: Focus) -> anyhow::Result<(Self, Arc<Room>)> {
        let context = Context::load()?;
        let seat = context.seat(room, true)?;
        ensure!(
            seat.token.is_some(),
            "writing needs a seat: `roomwatch join URL` takes one, or set GRP_TOKEN"
        );
        let (follower, room) = progress::settle(context.follow(seat, focus)?).await?;
        Ok((Self { follower, outbox: Outbox::default() }, room))
    }

    /// Sends it once, fenced by the revision `after` or else by the room as it was last read.
    pub async fn send(
        mut self,
        built: Built,
        after: Option<Counter>,
        json: bool,
    ) -> anyhow::Result<ExitCode> {
        let sent = self.deliver(built, after).await;
        if let Some(release) = self.outbox.leave(&self.follower.current()) {
            self.call(release).await;
        }
        let (ending, sentence, answer) = match sent? {
            Ok(report) => (report.ending, report.to_string(), report.answer),
            Err(Denied { why, .. }) => {
                (Ending::Refused, format!("Refused, and not sent. {}", sentence(&why)), None)
            }
        };
        if json {
            let revision = answer.as_ref().and_then(|answer| answer.state_revision.as_ref());
            let status = answer.as_ref().and_then(|answer| Some(&answer.action.as_ref()?.status));
            let report = json!({ "outcome": ending, "sentence": sentence, "revision": revision, "action_status": status });
            output::print_json(&report.to_string())?;
        }
        match ending {
            Ending::Done if json => {}
            Ending::Done => _ = output::print(&format!("{}\n", crate::text::visible(&sentence)))?,
            Ending::Refused => output::note(sentence),
            Ending::Unknown => output::note(format!(
                "{sentence} It was not sent again: look in the room before you do."
            )),
        }
        Ok(ExitCode::from(match ending {
            Ending::Done => 0,
            Ending::Refused => 1,
            Ending::Unknown => 3,
        }))
    }

    async fn deliver(
        &mut self,
        built: Built,
        after: Option<Counter>,
    ) -> anyhow::Result<Result<Report, Denied>> {
        let proposal = match built {
            Ok(proposal) => proposal,
            Err(denied) => return Ok(Err(denied)),
        };
        let room = self.follower.current();
        if room.link.found_another_past {
            return Ok(Err("the host's past has changed, so look at the room again first".into()));
        }
        if let Some(after) = after.as_ref().filter(|it| room.history.may_be_of_a_lost_past(it)) {
            return Ok(Err(format!(
                "the host has been restored, and revision {after} may be of the past that it lost. Look at the room, and post without --after"
            )
            .into()));
        }
        let mut stop = pin!(signal::stop_or_hang_up()?);
        let mut rooms = self.follower.room.clone();
        let mut asked = false;
        loop {
            let room = rooms.borrow_and_update().clone();
            let now = self.follower.client.remote.now();
            self.outbox.follow(&room);
            let seen = Fence {
                revision: after.clone().or(room.fence.revision.clone()),
                ..room.fence.clone()
            };
            let in_line = proposal.write.is_speech()
                && room.write_block().is_none()
                && room.turn.as_ref().is_some_and(|turn| turn.own.is_some());
            match self.outbox.clear(Some(&room), proposal.clone(), &seen, now) {
                Ok(Cleared::Ready(outgoing)) => return Ok(self.carry(&room, outgoing).await),
                Ok(Cleared::TurnFirst(_)) if asked => {
                    return Ok(
                        Err("the request for the turn ended before it could be used".into()),
                    );
                }
                Ok(Cleared::TurnFirst(request)) => match self.carry(&room, request).await {
                    Ok(report) if report.ending == Ending::Done => {
                        output::note(format!("this room has speaking turns. {}", report.detail));
                        asked = true;
                        continue;
                    }
                    // The post itself is known not to have gone.
                    Ok(report) => return Ok(Err(report.to_string().into())),
                    Err(denied) => return Ok(Err(denied)),
                },
                Err(_) if in_line => {}
                Err(denied) => return Ok(Err(denied)),
            }
            if let Some(renewal) = self.outbox.keep_turn(&room, now) {
                self.call(renewal).await;
            }
            tokio::select! {
                _ = tokio::time::timeout(GLANCE, rooms.changed()) => {}
                () = &mut stop => return Ok(Err("it was stopped while it waited for the turn".into())),
            }
        }
    }

    async fn carry(&mut self, room: &Arc<Room>, outgoing: Outgoing) -> Result<Report, Denied> {
        let dispatch = self.outbox.send(Some(room), outgoing, self.follower.client.remote.now())?;
        Ok(self.call(dispatch).await.ok_or("the outbox has lost track of it")?)
    }

    async fn call(&mut self, Dispatch { write, fence, key, .. }: Dispatch) -> Option<Report> {
        let outcome = self.follower.write(&write, &fence, &key).await;
        self.outbox.finish(Some(&self.follower.current()), &key, outcome.into())
    }
}
