//! From the versions that were commented on to the one being read.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::applied::is_applied;
use super::guess::{self, Target};
use super::stop::Stop;
use super::{Comment, Place, Response, Suggestion, Thread, ThreadId, comments};
use crate::change::{Change, File, Source};
use crate::diff::{Comparison, Fate, Version};
use crate::protocol::Ordinal;
use crate::text;

/// The most of a commented passage that a thread keeps, in bytes.
const LONGEST_PASSAGE: usize = 600;

pub struct Trail<'a> {
    /// The texts of each version. The first is the one that a comment with no path is about.
    stops: BTreeMap<Ordinal, Vec<Stop<'a>>>,
}

/// Every point of these responses, as it stands in the files of the `shown` version.
pub fn follow(
    responses: &[Response],
    shown: (Ordinal, &Change),
    earlier: &[(Ordinal, Change)],
) -> Vec<Thread> {
    Trail::to_change(shown, earlier).threads(responses)
}

impl<'a> Trail<'a> {
    /// Each of `others` compares the version of that number with `text`.
    pub fn to(
        shown: Ordinal,
        text: &'a Version,
        others: impl IntoIterator<Item = (Ordinal, &'a Comparison)>,
    ) -> Self {
        let others = others.into_iter().map(|(number, it)| Stop::compared(number, it));
        let stops = others.chain([Stop::shown(shown, text)]);
        Trail { stops: stops.map(|stop| (stop.number, vec![stop])).collect() }
    }

    /// Only the files that have comments are compared.
    pub fn to_change(
        (shown, change): (Ordinal, &'a Change),
        earlier: &'a [(Ordinal, Change)],
    ) -> Self {
        let files = change.files.iter().enumerate();
        let mut by_path: BTreeMap<_, _> = BTreeMap::new();
        for (index, file) in files.clone().filter(|(_, file)| file.old_path.is_some()) {
            by_path.insert(file.old_path.as_deref(), (index, file));
        }
        by_path.extend(files.map(|(index, file)| (file.path.as_deref(), (index, file))));

        let mut stops = BTreeMap::new();
        let earlier = earlier.iter().map(|(number, change)| (*number, change));
        for (number, then) in earlier.chain([(shown, change)]) {
            let stop = |(index, file): (usize, &'a File)| {
                let renamed = || by_path.get(&Some(file.old_path.as_deref()?));
                let now = match number == shown {
                    true => Some((index, file)),
                    false => by_path.get(&file.path.as_deref()).or_else(renamed).copied(),
                };
                Stop::of_file(number, file, now)
            };
            let mut all: Vec<_> = then.files.iter().enumerate().map(stop).collect();
            // A commit lists first the file that its version names.
            if !matches!(then.source, Source::Commit(_)) {
                all.sort_by_key(|stop| stop.path().is_some());
            }
            stops.insert(number, all);
        }
        Trail { stops }
    }

    /// Every point of these responses, once: those with a place in the text's order, then the rest.
    pub fn threads(&self, responses: &[Response]) -> Vec<Thread> {
        let mut known = BTreeSet::new();
        let all = responses.iter().flat_map(|it| self.points_of(it));
        let mut threads: Vec<_> = all.filter(|thread| known.insert(thread.id)).collect();
        threads.sort_by_key(|thread| {
            let end = thread.now.as_ref().map_or(usize::MAX, |now| now.bytes.end);
            (thread.file.unwrap_or(usize::MAX), end)
        });
        threads
    }

    /// The comments of a response that cite their lines exactly.
    pub fn line_comments(&self, response: &Response) -> Vec<Thread> {
        let thread = |(span, comment)| self.line_comment(response, span, comment);
        comments(&response.body).into_iter().map(thread).collect()
    }

    fn line_comment(&self, response: &Response, span: Range<usize>, comment: Comment) -> Thread {
        let mut thread = Thread {
            id: comment.id(&response.author),
            place: Some(comment.place),
            path: comment.path.clone(),
            passage: comment.quote.join("\n"),
            suggestion: comment.suggestion.clone().map(Suggestion::open),
            ..Thread::unplaced(response, &comment.text, span)
        };
        let stops = self.stops_of(comment.place.version).iter().enumerate();
        let is_named = |(index, stop): &(usize, &Stop)| {
            stop.path() == comment.path.as_ref() || comment.path.is_none() && *index == 0
        };
        // A series of patches may change one file twice.
        let stops: Vec<_> = stops.filter(is_named).map(|(_, stop)| stop).collect();
        let Some(last) = stops.last() else { return thread };
        thread.file = last.file_now();
        if comment.is_on_whole_file() {
            thread.now = last.follow_file();
            return thread;
        }
        let found = stops.iter().filter_map(|stop| Some((stop, cited(stop, &comment)?)));
        let Some((stop, (bytes, is_exact))) = found.max_by_key(|(_, (_, is_exact))| *is_exact)
        else {
            return thread;
        };
        thread.file = stop.file_now();
        thread.is_guess = !is_exact;
        thread.passage = passage(stop, &bytes);
        thread.now = stop.follow(&bytes);
        if is_exact
            && let Some(suggestion) = &mut thread.suggestion
            && let Some(now) = &mut thread.now
            && let Some(comparison) = stop.comparison()
        {
            suggestion.is_applied = is_applied(comparison, &bytes, &suggestion.replacement);
            // A suggestion may only add to its lines.
            if suggestion.is_applied && now.fate == Fate::Untouched {
                now.fate = Fate::Changed(Vec::new());
            }
        }
        thread
    }

    fn stops_of(&self, version: Ordinal) -> &[Stop<'a>] {
        self.stops.get(&version).map_or(&[], Vec::as_slice)
    }

    fn points_of(&self, response: &Response) -> Vec<Thread> {
        let exact = self.line_comments(response);
        let opening =
            &response.body[..exact.first().map_or(response.body.len(), |it| it.span.start)];
        let mut threads = self.in_free_words(response, opening, response.objects);
        threads.retain(|it| {
            it.place.is_some() || exact.is_empty() || !guess::only_refers_on(&it.text)
        });
        // What follows a comment's first point may be about other text.
        for comment in &exact {
            let rest =
                guess::points(&comment.text).get(1).map_or("", |it| &comment.text[it.start..]);
            let is_apart = |it: &Thread| {
                let Some((a, b)) = it.place.zip(comment.place) else { return false };
                it.file != comment.file || a.last < b.first || b.last < a.first
            };
            threads.extend(self.in_free_words(response, rest, false).into_iter().filter(is_apart));
        }
        threads.into_iter().chain(exact).collect()
    }

    /// The points of some of a response's words; unless it `objects`, only those that have a place.
    fn in_free_words(&self, response: &Response, free: &str, objects: bool) -> Vec<Thread> {
        let stops = self.stops_of(response.version);
        let mut threads: Vec<Thread> = Vec::new();
        for mut span in guess::points(free) {
            let text = free[span.clone()].trim();
            let targets = guess::targets(stops, text);
            if targets.is_empty() {
                let only_leads_in = !text.contains('\n') && guess::leads_in(text);
                if !objects || only_leads_in || guess::is_courtesy(text) {
                    continue;
                }
                // Paragraphs that point at nothing are one objection, and list items are one each.
                let goes_on = |last: &mut Thread| {
                    last.place.is_none() && !guess::is_item(text) && !guess::is_item(&last.text)
                };
                span.start = threads.pop_if(goes_on).map_or(span.start, |last| last.span.start);
                threads.push(Thread::unplaced(response, free[span.clone()].trim(), span));
                continue;
            }
            for (index, target) in targets.iter().enumerate() {
                let mut thread = guessed(Thread::unplaced(response, text, span.clone()), target);
                if index > 0 {
                    let about = format!("{} {index}", response.version);
                    thread.id = ThreadId::of(&response.author, about, text);
                } else if targets.len() == 1
                    && let Some((words, replacement)) = guess::split_suggestion(text)
                {
                    thread.text = words;
                    thread.suggestion = Some(Suggestion::open(replacement));
                }
                threads.push(thread);
            }
        }
        threads
    }
}

fn guessed(thread: Thread, Target { stop, bytes }: &Target) -> Thread {
    let whole = Place { version: stop.number, first: Place::WHOLE_FILE, last: Place::WHOLE_FILE };
    Thread {
        place: Some(bytes.as_ref().map_or(whole, |bytes| stop.place_of(bytes))),
        path: stop.path().cloned(),
        file: stop.file_now(),
        is_guess: true,
        passage: bytes.as_ref().map(|bytes| passage(stop, bytes)).unwrap_or_default(),
        now: bytes.as_ref().map_or_else(|| stop.follow_file(), |bytes| stop.follow(bytes)),
        ..thread
    }
}

/// The bytes that a comment cites, and whether its lines and its quote agree.
fn cited(stop: &Stop, comment: &Comment) -> Option<(Range<usize>, bool)> {
    let version = stop.version();
    let pieces = stop.pieces_of(comment.place.first, comment.place.last);
    let quoted = comment.quote.first().map_or("", |line| line.trim_end_matches('…').trim_end());
    let starts_here =
        |&piece: &usize| text::visible_block(version.piece(piece)).starts_with(quoted);
    let is_of_first_line = |&piece: &usize| {
        stop.place_of(&version.bytes(&(piece..piece + 1))).first == comment.place.first
    };
    match pieces.clone().take_while(is_of_first_line).find(starts_here) {
        // Of a very long line, a comment is about the part that it quotes.
        Some(first)
            if comment.place.first == comment.place.last && comment.suggestion.is_none() =>
        {
            Some((version.bytes(&(first..first + 1)), true))
        }
        Some(first) => Some((version.bytes(&(first..pieces.end)), true)),
        None => {
            let lines = version.bytes(&pieces);
            let found =
                stop.find(quoted).into_iter().min_by_key(|it| it.start.abs_diff(lines.start));
            let is_exact = found.as_ref().is_some_and(|it| lines.contains(&it.start));
            // A suggestion replaces whole lines, however little of them is quoted.
            let found = found.filter(|_| !is_exact || comment.suggestion.is_none());
            Some((found.or(Some(lines).filter(|lines| !lines.is_empty()))?, is_exact))
        }
    }
}

fn passage(stop: &Stop, bytes: &Range<usize>) -> String {
    let text = stop.text()[bytes.clone()].trim_end();
    text[..text.floor_char_boundary(LONGEST_PASSAGE)].to_owned()
}
