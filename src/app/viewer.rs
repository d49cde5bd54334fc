//! A reader whose comparison is being made elsewhere, since none is made on the thread that draws.

use std::sync::Arc;

use super::background::{Background, Later, Texts};
use crate::{
    change::Text,
    diff::{Comparison, Format, Pair},
    layout::{
        lines::{dotted, muted},
        reader::{Colours, Reader},
    },
    protocol::Sha256,
    store::TextsId,
    text::{self, Line, Tone},
};

#[derive(Clone)]
pub struct Viewer {
    pub texts: Texts,
    pub reader: Option<Reader>,
    /// Whether the reader's comparison is the exact one.
    is_exact: bool,
    colours: Option<Later<Arc<Colours>>>,
}

impl Viewer {
    pub fn new(old: Option<Arc<str>>, new: Arc<str>) -> Self {
        let hash = |text: &Arc<str>| Sha256::of(text.as_bytes());
        let id = TextsId::of(old.as_ref().map(hash).as_ref(), &hash(&new), false);
        Self::of(Texts {
            id,
            format: Format::Prose,
            old: old.map(Text::whole),
            new: Text::whole(new),
        })
    }

    pub fn of(texts: Texts) -> Self {
        Self { texts, reader: None, is_exact: false, colours: None }
    }

    /// Asks for the comparison that the reader wants, or for a finer one. Returns whether one came.
    pub fn sync(&mut self, background: &mut Background) -> bool {
        let held = self.reader.as_ref().map(Reader::comparison);
        let wants_exact = self.reader.as_ref().is_some_and(Reader::wants_exact);
        if wants_exact == self.is_exact && held.is_some_and(|held| !held.is_coarse()) {
            return false;
        }
        let made = background.comparison(&self.texts, wants_exact);
        let Some(made) = made.filter(|made| held.is_none_or(|held| !Arc::ptr_eq(held, made)))
        else {
            return false;
        };
        self.is_exact = wants_exact;
        self.take(made);
        true
    }

    pub fn take(&mut self, comparison: Arc<Comparison>) {
        if let Some(reader) = &mut self.reader {
            return reader.refine(comparison);
        }
        let Texts { old, new, .. } = self.texts.clone();
        self.reader =
            Some(Reader::numbered(comparison, Pair { old: old.unwrap_or_default(), new }));
    }

    /// Colours the code, if there is any. `name` tells the language of a file that is all code.
    pub fn colour(&mut self, name: &str, background: &mut Background) {
        let Some(reader) = self.reader.as_mut().filter(|it| Colours::are_wanted(it.comparison()))
        else {
            return;
        };
        let colours = self.colours.get_or_insert_with(|| {
            let comparison = reader.comparison().clone();
            let name = name.to_owned();
            background.start_after_the_frame(move || Arc::new(Colours::of(&comparison, &name)))
        });
        if let Some(colours) = colours.get() {
            reader.set_colours(colours.clone());
        }
    }
}

pub fn hidden(reader: &Reader) -> Line {
    match reader.comparison().hidden_count() {
        0 => Line::new(),
        count => Line::of(format!("▲ {}", text::count(count, "hidden character")), Tone::Warn),
    }
}

pub fn position(reader: &Reader) -> Line {
    let coarse = if reader.shows_coarse() { "exact but coarse" } else { "" };
    dotted([Line::of(coarse, Tone::Warn), muted(reader.view().name()), muted(reader.position())])
}

/// Counts the changes that are folded as meaning nothing, with the key that compares exactly.
pub fn cosmetic(reader: &Reader, key: String) -> Line {
    let (what, does) = match reader.comparison().folded_count() {
        _ if reader.wants_exact() => ("Compared exactly".to_owned(), " folds wrapping again"),
        0 => return Line::new(),
        places => {
            let places = text::count(places, "place");
            (format!("Only wrapping or padding changed in {places}"), " compares exactly")
        }
    };
    dotted([muted(what), Line::of(key, Tone::Key).with(does, Tone::Muted)])
}

/// How much of the text, or of its changes `against` another, has been on screen.
pub fn progress(reader: &Reader, against: &str) -> Line {
    let (unseen, what, against) = match reader.comparison().has_old() {
        true => (reader.unseen_changes(), "change", format!(" against {against}")),
        false => (reader.unread_lines(), "line", String::new()),
    };
    match unseen {
        0 => Line::of(format!("✓ Every {what}{against} has been on screen."), Tone::Good),
        1 => Line::of(format!("▲ 1 {what}{against} has not yet been on screen."), Tone::Warn),
        _ => Line::of(
            format!("▲ {unseen} {what}s{against} have not yet been on screen."),
            Tone::Warn,
        ),
    }
}
