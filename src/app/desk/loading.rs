//! Reading a patch or a commit into files, elsewhere: first what the first screen needs, then all.

use std::sync::{Arc, Mutex};

use super::files::Files;
use crate::{
    app::background::{Background, Later},
    change::Compared,
    room::{KnownVersion, Unread},
    store::{Against, Clones, Listings, Progress},
};

type FirstScreen = Result<(Arc<Listings>, Parcel), Unread>;

/// Files on their way from a job. They are handed over once, since a thousand are slow to copy.
struct Parcel(Mutex<Option<Files>>);

impl Parcel {
    fn take(&self) -> Option<Files> {
        self.0.lock().ok()?.take()
    }
}

pub struct Loading {
    first: Later<FirstScreen>,
    whole: Option<Later<Parcel>>,
}

pub struct Wanted {
    pub clones: Clones,
    pub target: Arc<KnownVersion>,
    pub earlier: Option<Arc<KnownVersion>>,
    pub against_parent: bool,
    pub progress: Progress,
}

fn compared(compared: Compared, all: bool, progress: &Progress) -> Parcel {
    let mut files = Files::of_change(compared, progress);
    if let Some(files) = &mut files {
        files.compare(all, progress);
    }
    Parcel(files.into())
}

impl Loading {
    pub fn start(wanted: Wanted, background: &mut Background) -> Loading {
        let first = background.start(move || {
            let against = match &wanted.earlier {
                Some(earlier) => Against::Earlier(earlier),
                None if wanted.against_parent => Against::Parent,
                None => Against::ItsBase,
            };
            let listings = wanted.clones.list(&wanted.target, against)?;
            let files = compared(listings.first_screen(), false, &wanted.progress);
            Ok((Arc::new(listings), files))
        });
        Loading { first, whole: None }
    }

    /// Why there will be no files.
    pub fn failure(&self) -> Option<&Unread> {
        self.first.get()?.as_ref().err()
    }

    pub fn first_screen(&self) -> Option<Files> {
        self.first.get()?.as_ref().ok()?.1.take()
    }

    /// Asking sets the work going.
    pub fn whole(&mut self, progress: &Progress, background: &mut Background) -> Option<Files> {
        let (listings, _) = self.first.get()?.as_ref().ok()?;
        let whole = self.whole.get_or_insert_with(|| {
            let listings = listings.clone();
            let progress = progress.clone();
            background.start_after_the_frame(move || compared(listings.whole(), true, &progress))
        });
        whole.get()?.take()
    }
}
