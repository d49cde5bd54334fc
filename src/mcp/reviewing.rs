//! The `review` tool: an answer to the open round, for a version that this seat has been given whole.

use super::{
    arguments::Arguments,
    names,
    page::quoted,
    reading::{unreadable_id, version_id},
    refusal::{Cause, Refusal},
    server::Server,
};
use crate::{
    protocol::*,
    room::{Act, Room, RoundView},
    writes::reviews::{self, Pinned, Reading},
};

impl Server {
    pub(super) async fn review(
        &mut self,
        room: &Room,
        arguments: &Arguments,
    ) -> Result<(), Refusal> {
        let approves = arguments.required("verdict")? == "approve";
        let body = arguments.text("text")?;
        if !approves && body.is_none() {
            return Err(Refusal::invalid("request_changes needs a text")
                .next("call `review` again, and say in `text` what should change"));
        }
        let (round, number) = open_round(room, arguments.text("artifact")?)?;
        room.may(Act::Review(round))?;
        let artifact =
            round.artifact().ok_or_else(|| Refusal::denied("the round has no artifact"))?;
        let label = names::of_round(room, &round);
        let read =
            format!("call `read` with artifact {}", quoted(&names::of_artifact(room, artifact)));
        let pinned_number = round.round().map(|record| record.revision.ordinal.0);
        if number.is_some_and(|number| Some(number) != pinned_number) {
            return Err(Refusal::denied(format!("the version in review is {label}")).next(read));
        }
        // One that cannot be had here can still be sent back, or the round would wait for ever.
        let may_object = !approves && self.given.has(unreadable_id(round.version));
        if !self.given.has(version_id(round.version)) && !may_object {
            let why =
                format!("you have not read {label} to its end, and a review is of what you read");
            return Err(Refusal::new(Cause::Unread, why).next(format!("{read}, and then `review`")));
        }

        let pinned = Pinned::of(&round);
        let version = self.connection.version(artifact, Pick::Id(pinned.version.clone())).await?;
        let version = &self.setup.clones.read(&version);
        let reading = Reading { artifact, version, round: Some(&pinned), reminders: Vec::new() };
        let (disposition, deed) = match approves {
            true => (Disposition::Approve, "approved"),
            false => (Disposition::ChangesRequested, "requested changes to"),
        };
        self.send(reviews::answer(room, &reading, reading.replaces(room)?, disposition, body)?)
            .await?;
        self.done.push(format!("Done: you have {deed} {label}."));
        Ok(())
    }
}

/// With the version's number, if the agent named one.
fn open_round(
    room: &Room,
    wanted: Option<String>,
) -> Result<(RoundView<'_>, Option<u64>), Refusal> {
    let mut rounds: Vec<_> = room.open_work().filter_map(|known| known.open_round()).collect();
    let mut number = None;
    if let Some(wanted) = &wanted {
        let by_work = |refusal| {
            let action = &names::work(room, wanted).ok().ok_or(refusal)?.action;
            Ok::<_, Refusal>(action.target_artifact_id.as_ref())
        };
        let artifact = match names::artifact(room, wanted) {
            Ok((known, named)) => {
                number = named;
                Some(&known.artifact.id)
            }
            Err(refusal) => by_work(refusal)?,
        };
        rounds.retain(|round| round.artifact() == artifact);
    } else if rounds.iter().any(|round| room.owes_review(round)) {
        rounds.retain(|round| room.owes_review(round));
    }
    match rounds[..] {
        [only] => Ok((only, number)),
        [] => {
            let what =
                wanted.map_or("nothing is".to_owned(), |name| format!("{} is not", quoted(&name)));
            Err(Refusal::denied(format!(
                "{what} in review now. You can give your opinion with `say`"
            )))
        }
        _ => {
            let labels = rounds.iter().map(|round| names::of_round(room, round)).collect();
            Err(Refusal::invalid(format!("{} are in review", names::some_of(labels)))
                .next("call `review` again with the name of one as `artifact`"))
        }
    }
}
