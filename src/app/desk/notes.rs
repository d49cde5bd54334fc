//! What stands above the desk's text.

use super::{
    Base, Desk,
    commands::*,
    others::{self, LineComments, Statement},
};
use crate::{
    app::{
        commands::reader::{NEXT_CHANGE, WRAPPING},
        context::Context,
        desk::wording::{self, Standing},
        panes::{artifacts, reviews},
        viewer,
    },
    change::Source,
    layout::lines::{dotted, muted},
    protocol::Disposition,
    room::{Room, RoundView},
    text::{self, Line, Tone, sentence},
    writes::reviews::own_answer,
};

impl Desk {
    /// What the reader must not miss, in full.
    pub fn warnings(&self, room: &Room) -> Vec<Line> {
        let mismatch = self.mismatch(room).map(|why| {
            Line::of(format!("✗ Approval is impossible. {}", sentence(&why)), Tone::Bad)
        });
        let files = self.files.as_ref();
        let base = self.base_trouble.as_ref().or(files.and_then(|it| it.trouble.as_ref()));
        let base = base.map(|why| format!("▲ Not compared with the earlier version: {why}."));
        let refusal = files.and_then(|files| files.change.refusal.as_ref());
        let refusal = refusal.map(|why| format!("▲ Shown as one text, since {why}."));
        let failure = files.and(self.unread());
        let failure =
            failure.map(|why| format!("▲ The commit's other files are not shown: {why}."));
        let failure = failure.filter(|_| files.is_some_and(|it| !it.change.is_code()));
        let left_out = files.and_then(|files| files.change.what_is_left_out());
        let left_out = left_out.map(|it| format!("▲ {it}"));
        let warnings = [base, refusal, failure, left_out].into_iter().flatten();
        mismatch
            .into_iter()
            .chain(warnings.map(|it| Line::of(it, Tone::Warn)))
            .map(|line| line.hanging(2))
            .collect()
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
        let mut notes = Vec::from_iter(self.withdrawal(room, round));
        let has_withdrawn = !notes.is_empty();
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
            let answers = round.answers().into_iter().map(|(id, answer)| {
                let glyph = match has_withdrawn && room.people.is_me(id) {
                    true => Line::of("✗ ", Tone::Bad),
                    false => reviews::rows::verdict(view, round, answer).0,
                };
                glyph.join(view.person(id))
            });
            notes.push(dotted(
                number.into_iter().chain([reviews::rows::standing(round)]).chain(answers),
            ));

            notes.extend(round.checkpoint().map(reviews::rows::checkpoint));
        } else if let Some((document, target)) = document.filter(|_| round.is_none()) {
            notes.push(artifacts::rows::reviews_of(
                view,
                &document.artifact,
                &target.version.head.id,
            ));
        }
        notes.extend(self.way_to_withdraw(cx));
        notes.extend(self.about_change(cx));
        notes.extend(self.never_read(cx));
        let entries = self.threads.entries();
        if self.list.is_none() {
            let tally = wording::tally(&entries);
            notes.extend(tally.map(|tally| dotted([tally, key(&COMMENTS, "lists them")])));
            let placeless = entries
                .iter()
                .filter(|it| it.standing == Standing::Open && it.thread.place.is_none());
            // What others say in this round stands above already.
            let this_round = round.and_then(RoundView::number);
            let mut placeless: Vec<_> = placeless.rev().collect();
            placeless
                .retain(|it| it.thread.round != this_round || room.people.is_me(&it.thread.author));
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
            if let Some(external) = target
                .version
                .external
                .as_ref()
                .filter(|_| target.computed.is_some() && self.code().is_none())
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
            let is_document = self.files.as_ref().is_some_and(|it| !it.change.is_code());
            if self.base == Base::None && head.ordinal.0 > 1 && is_document {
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

    /// What others have written on this version, in at most so many rows.
    pub(super) fn others_rows(&self, cx: &Context, width: usize, most: usize) -> Vec<Line> {
        let Some(view) = cx.view(width) else { return Vec::new() };
        let rest = cx.key_line(&ANSWERS, "shows it all");
        others::rows(&self.statements(view.room), view, LineComments::Counted, most, rest)
    }

    pub(super) fn statements(&self, room: &Room) -> Vec<Statement> {
        let of = |id| others::statements(room, &self.artifact, id);
        self.target.as_ref().map(|target| of(&target.version.head.id)).unwrap_or_default()
    }

    /// How large a change is, and what it is compared with.
    fn about_change(&self, cx: &Context) -> Option<Line> {
        let files = self.code()?;
        let against = match (self.earlier(), &files.change.source) {
            (Some(earlier), _) => match files.revised_count() {
                0 => format!("no file differs from v{earlier}"),
                count => format!("{} changed since v{earlier}", text::count(count, "file")),
            },
            (None, Source::Commit(commit)) => format!("compared with {}", commit.base),
            (None, _) => return Some(files.size()),
        };
        let in_all = if files.is_revision { " in all" } else { "" };
        Some(dotted([
            files.size().with(in_all, Tone::Muted),
            muted(against),
            cx.key_line(&BASE, "changes that"),
        ]))
    }

    /// In a later round of a document, what no round has shown.
    fn never_read(&self, cx: &Context) -> Option<Line> {
        let is_compared = self.earlier().is_some() && self.code().is_none();
        let lines = self.left_here().filter(|left| is_compared && left.changes == 0)?.lines;
        let warning = format!("▲ {} never on screen", text::count(lines, "line"));
        let key = cx.key_line(&NEXT_CHANGE, "leads there");
        (lines > 0).then(|| dotted([Line::of(warning, Tone::Warn), key]))
    }

    /// What the user's latest review of this version says, in a round or outside one.
    fn own_verdict<'a>(&self, room: &'a Room) -> Option<&'a Disposition> {
        let version = &self.target.as_ref()?.version.head.id;
        let status = &room.artifacts.get(&self.artifact)?.artifact.review_status;
        let all = status.current.iter().chain(&status.superseded);
        let own = all.filter(|it| room.people.is_me(&it.reviewer_id) && it.revision_id == *version);
        own.max_by_key(|review| review.updated_at).map(|review| &review.disposition)
    }

    /// A round's record keeps an approval that its author has since objected to.
    fn withdrawal(&self, room: &Room, round: Option<&RoundView>) -> Option<Line> {
        let approved = own_answer(room, round?)?.disposition == Disposition::Approve;
        if !approved || self.own_verdict(room) != Some(&Disposition::ChangesRequested) {
            return None;
        }
        let artifact = &room.artifacts.get(&self.artifact)?.artifact;
        let review = room.own_review(artifact, round?.version).ok().flatten();
        let words = review.and_then(|review| review.body.as_deref()).unwrap_or_default();
        let words = Line::new().with_verbatim(text::opening(words), Tone::Plain);
        Some(dotted([Line::of("✗ You withdrew your approval", Tone::Bad), words]))
    }

    /// For an approval of the user's that no new answer to the round can replace.
    fn way_to_withdraw(&self, cx: &Context) -> Option<Line> {
        let room = cx.room()?;
        let approved = self.own_verdict(room) == Some(&Disposition::Approve);
        let is_open = self.round.as_ref().is_some_and(|pinned| pinned.open(room).is_ok());
        let key = cx.key_line(&REVIEW_ALONE, "withdraws that, if you request changes there");
        (approved && !is_open).then(|| dotted([muted("You approved this version"), key]))
    }
}
