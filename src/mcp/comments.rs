//! The points that a version was meant to answer, each with what has become of its text, as the
//! desk shows them to a person.

use super::{
    names,
    page::{Item, quoted},
    server::Server,
};
use crate::{
    change::Change,
    protocol::*,
    room::Room,
    store::ItemId,
    threads::{self, Progress, Response, Thread},
};

impl Server {
    /// The reader's own points are among them, since its model may no longer know them.
    pub(super) async fn earlier_points(
        &mut self,
        room: &Room,
        artifact: &ArtifactId,
        head: &VersionHead,
        change: &Change,
    ) -> Vec<Item<'static>> {
        let objections = last_objections(room, artifact, head.ordinal);
        let Some(number) = objections.first().map(|objection| objection.version) else {
            return Vec::new();
        };
        let version = self.connection.version(artifact, Pick::Number(number)).await.ok();
        let earlier = version.and_then(|version| self.setup.clones.change(&version).ok());
        let earlier = Vec::from_iter(earlier.map(|change| (number, change)));
        let threads = threads::follow(&objections, (head.ordinal, change), &earlier);
        threads.into_iter().map(|thread| item(room, head, number, thread)).collect()
    }
}

/// Those of the round before this version.
fn last_objections(room: &Room, artifact: &ArtifactId, before: Ordinal) -> Vec<Response> {
    let numbers = room.rounds_on(artifact).map(|round| round.revision.ordinal);
    let last = numbers.filter(|number| *number < before).max();
    let mut responses = threads::responses(room, artifact);
    responses.retain(|response| response.objects && Some(response.version) == last);
    responses
}

fn item(room: &Room, head: &VersionHead, on: Ordinal, thread: Thread) -> Item<'static> {
    let who = names::of_member(room, &thread.author);
    let place = thread.citation().map_or(format!("v{on}"), |it| quoted(&it.to_string()));
    let progress = match thread.progress() {
        Progress::Unplaced => "",
        Progress::Unsure => " (the text there seems to have changed)",
        Progress::Untouched => " (that text is unchanged)",
        Progress::Changed => " (that text has changed)",
        Progress::Gone => " (that text is gone)",
        Progress::Applied => " (the suggestion is applied)",
    };
    let mut words = thread.text;
    if let Some(suggestion) = thread.suggestion {
        words += &format!("\nSuggested: {}", suggestion.replacement);
    }
    let id = ItemId::of(format_args!("point {} {}", head.id, thread.id));
    Item::block(id, format!("Last round, {who} asked, on {place}{progress}:"), words)
}
