//! A reader whose comparison is being made elsewhere, since none is made on the thread that draws.

use std::sync::Arc;

use super::background::{Background, Later, Texts};
use crate::{
    diff::Format,
    layout::{
        panes::{dotted, muted},
        reader::{Colours, Reader},
    },
    protocol::Sha256,
    room::KnownVersion,
    text::{self, Line, Tone},
};

pub struct Viewer {
    pub texts: Texts,
    pub reader: Option<Reader>,
    colours: Option<Later<Arc<Colours>>>,
}

impl Viewer {
    pub fn new(old: Option<Arc<str>>, new: Arc<str>) -> Self {
        let hashed = |text: Arc<str>| (Sha256::of(text.as_bytes()), text);
        Self::of(Texts { format: Format::Prose, old: old.map(hashed), new: hashed(new) })
    }

    /// `None` if the new version has no text to show.
    pub fn of_versions(name: &str, old: Option<&KnownVersion>, new: &KnownVersion) -> Option<Self> {
        let hashed =
            |known: &KnownVersion| known.computed.clone().zip(known.version.content.clone());
        let format = Format::of(new.version.file_name(name));
        Some(Self::of(Texts { format, old: old.and_then(hashed), new: hashed(new)? }))
    }

    fn of(texts: Texts) -> Self {
        Self { texts, reader: None, colours: None }
    }

    /// Asks for the comparison, or takes it, or takes a finer one.
    pub fn sync(&mut self, background: &mut Background) {
        let is_final = self.reader.as_ref().is_some_and(|reader| !reader.comparison().is_coarse());
        match ((!is_final).then(|| background.comparison(&self.texts)).flatten(), &mut self.reader)
        {
            (Some(made), None) => self.reader = Some(Reader::new(made)),
            (Some(made), Some(reader)) if !Arc::ptr_eq(reader.comparison(), &made) => {
                reader.refine(made)
            }
            _ => {}
        }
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
            background.start(move || Arc::new(Colours::of(&comparison, &name)))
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

/// Counts the changes that mean nothing, with the key that shows or folds them.
pub fn cosmetic(reader: &Reader, key: String) -> Line {
    let places = reader.comparison().cosmetic().len();
    let does = if reader.shows_cosmetic() { " folds them" } else { " shows them" };
    let what =
        muted(format!("Only wrapping or padding changed in {}", text::count(places, "place")));
    dotted(
        [what, Line::of(key, Tone::Key).with(does, Tone::Muted)].into_iter().filter(|_| places > 0),
    )
}

/// How much of the text, or of its changes `against` another, has been on screen.
pub fn progress(reader: &Reader, against: &str) -> Line {
    let (unseen, what, against) = match reader.comparison().has_old() {
        true => (reader.unseen_changes(), "change", format!(" against {against}")),
        false => (reader.unseen_lines(), "line", String::new()),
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
