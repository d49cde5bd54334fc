//! What stands above the desk's text, and what a confirmation says of the reading.

use super::{Base, Desk, commands::*};
use crate::{
    app::{commands::reader::WRAPPING, context::Context, viewer},
    layout::panes::{
        View, artifacts, dotted, muted, reviews,
        threads::{self, Standing},
    },
    room::{Room, RoundView},
    text::{self, Line, Tone, sentence},
    writes::reviews::NEVER_SHOWN,
};

impl Desk {
    /// What the reader must not miss, in full.
    pub fn warnings(&self, room: &Room) -> Vec<Line> {
        let mismatch = self.mismatch(room).map(|why| {
            Line::of(format!("✗ Approval is impossible. {}", sentence(&why)), Tone::Bad)
        });
        let base = self
            .base_trouble
            .as_ref()
            .map(|why| Line::of(format!("▲ Not compared with the base: {why}."), Tone::Warn));
        mismatch.into_iter().chain(base).map(|line| line.hanging(2)).collect()
    }

    /// A row each: where the round stands, and what else there is to know.
    /// Of the objections with no place, as many as `objections` are among them.
    pub(super) fn notes(
        &self,
        cx: &Context,
        round: Option<&RoundView>,
        answers_beside: bool,
        objections: usize,
    ) -> Vec<Line> {
        let Some((open, view)) = cx.open().zip(cx.view(0)) else { return Vec::new() };
        let room = view.room;
        let key = |command, does| cx.key_line(command, does);
        let own = self
            .response(&open.writing)
            .map(|(_, text)| text::count(text.chars().count(), "character"));
        let comments = Some(self.comments(&open.writing).count()).filter(|count| *count > 0);
        let parts: Vec<_> =
            own.into_iter().chain(comments.map(|count| text::count(count, "comment"))).collect();
        let response = (!parts.is_empty()).then(|| text::list(&parts));
        let mut notes = Vec::new();
        if let Some(pinned) = &self.round
            && let Err(why) = pinned.open(room)
        {
            notes.push(Line::of(format!("▲ {}", sentence(&why)), Tone::Warn));
            let next = pinned.successor(room).map(|_| key(&NEW_ROUND, "opens the new round"));
            let late =
                response.as_ref().map(|_| key(&LATE_NOTE, "sends what you wrote as a late note"));
            notes.push(dotted(next.into_iter().chain(late)));
        }
        let document = room.artifacts.get(&self.artifact).zip(self.target.as_ref());
        if let Some(round) = round.filter(|_| !answers_beside) {
            let number = round.number().map(|number| muted(format!("round {number}")));
            let answers = round
                .answers()
                .into_iter()
                .map(|(id, answer)| reviews::verdict(view, round, answer).0.join(view.person(id)));
            notes.push(dotted(number.into_iter().chain([reviews::standing(round)]).chain(answers)));

            notes.extend(round.checkpoint().map(reviews::checkpoint));
        } else if let Some((document, target)) = document.filter(|_| round.is_none()) {
            notes.push(artifacts::reviews_of(view, &document.artifact, &target.version.head.id));
        }
        let entries = self.threads.entries();
        if self.list.is_none() {
            let tally = threads::tally(&entries);
            notes.extend(tally.map(|tally| dotted([tally, key(&COMMENTS, "lists them")])));
            let placeless = entries
                .iter()
                .filter(|it| it.standing == Standing::Open && it.thread.place.is_none());
            let mut placeless: Vec<_> = placeless.rev().collect();
            placeless.sort_by_key(|entry| room.people.is_me(&entry.thread.author));
            for entry in placeless.into_iter().take(objections) {
                let round = entry
                    .thread
                    .round
                    .map(|number| format!(" in round {number}"))
                    .unwrap_or_default();
                let by = Line::of("✗ ", Tone::Bad).join(view.person(&entry.thread.author));
                notes.push(
                    by.with(format!("{round}: "), Tone::Muted)
                        .with_verbatim(entry.gist(), Tone::Plain),
                );
            }
        }
        notes.extend(self.reader().map(|reader| viewer::cosmetic(reader, cx.key_of(&WRAPPING))));
        notes.extend(self.authors.as_ref().and_then(|authors| {
            match &authors.trouble {
                _ if !authors.is_done() => {
                    Some(Line::of("reading the earlier versions…", Tone::Faint))
                }
                trouble => trouble.as_ref().map(|why| {
                    Line::of(format!("▲ Not every author is known: {why}."), Tone::Warn)
                }),
            }
        }));
        if let Some((document, target)) = document {
            let head = &target.version.head;
            if let Some(external) =
                target.version.external.as_ref().filter(|_| target.computed.is_some())
            {
                let commit = &external.provider_revision
                    [..external.provider_revision.floor_char_boundary(12)];
                notes.push(muted(format!(
                    "{} at commit {commit}, read from your clone",
                    target.version.file_name("")
                )));
            }
            if document.artifact.current_revision_id != head.id {
                let number = document
                    .newest()
                    .map(|newest| format!(", v{}", newest.ordinal))
                    .unwrap_or_default();
                notes.push(dotted([
                    Line::of(
                        format!("▲ A newer version exists{number}. This is v{}.", head.ordinal),
                        Tone::Warn,
                    ),
                    key(&VERSION, "reads another"),
                ]));
            }
            if self.base == Base::None && head.ordinal.0 > 1 && self.reader().is_some() {
                notes.push(dotted([
                    muted("The full text"),
                    key(&BASE, "compares it with the previous round or version"),
                ]));
            }
        }
        notes.extend(response.map(|size| {
            dotted([
                Line::of(format!("✎ Your response so far: {size}, not sent"), Tone::Accent),
                key(&EDIT_RESPONSE, "edits it"),
            ])
        }));
        notes.extend(self.left_out(room, &open.writing));
        notes.retain(|note| !note.is_empty());
        notes
    }

    /// How much of what is being judged was seen, and which comments are still open.
    pub fn reminders(&self, view: View) -> Vec<Line> {
        let warning = |text: String| Line::of(format!("▲ {text}"), Tone::Warn);
        let base = self.old.as_ref().map(|old| format!("v{}", old.version.head.ordinal));
        let is_verified = self.target.as_ref().is_some_and(|target| target.computed.is_some());
        let mut lines = vec![match self.reader() {
            Some(reader) => viewer::progress(reader, &base.unwrap_or_default()),
            None if is_verified => {
                warning("Its hash matches, but it is not text, and was never shown.".to_owned())
            }
            None => Line::of(NEVER_SHOWN, Tone::Warn),
        }];
        let hidden = self
            .reader()
            .map(|reader| reader.comparison().hidden_count())
            .filter(|count| *count > 0);
        lines.extend(
            hidden.map(|count| {
                warning(format!("It holds {}.", text::count(count, "hidden character")))
            }),
        );
        let entries = self.threads.entries();
        lines.extend(threads::reminders(view, &entries));
        let is_unseen = |entry: &&threads::Entry| {
            entry.standing == Standing::Open
                && entry.thread.now.is_some()
                && self.reader().is_some_and(|reader| !reader.has_shown_remark(entry.thread.id))
        };
        lines.extend(match entries.iter().filter(is_unseen).count() {
            0 => None,
            1 => Some(warning("1 open comment has not yet been on screen.".to_owned())),
            unseen => Some(warning(format!("{unseen} open comments have not yet been on screen."))),
        });
        let pending = "The comments are still being read, so more may be open.";
        lines.extend(self.threads.is_pending().then(|| warning(pending.to_owned())));
        lines
    }
}
