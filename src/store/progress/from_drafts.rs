//! Progress as 0.2.0 kept it: JSON text in the fields of drafts that held no words.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Deserialize;

use super::{Bookmark, Progress, ReadingPlace, Seen, TextsId};
use crate::{
    protocol::*,
    store::{Store, files},
    threads::ThreadId,
};

/// Earlier than anything that has been done since, so that it loses every merge.
const LONG_AGO: Timestamp = Timestamp::UNIX_EPOCH;

#[derive(Deserialize)]
struct OldDraft {
    key: String,
    fields: BTreeMap<String, String>,
}

#[derive(Deserialize)]
struct OldBookmark {
    #[serde(flatten)]
    place: ReadingPlace,
    seen: Seen,
}

impl Store {
    pub(super) fn progress_in_drafts(&self, address: &Address) -> Vec<Progress> {
        let paths = files::list(&self.room_folder(address).join("drafts"));
        let drafts = paths.iter().filter_map(|path| files::load(path).ok()?);
        drafts.filter_map(progress_in).collect()
    }
}

fn progress_in(draft: OldDraft) -> Option<Progress> {
    let (artifact, kind) = draft.key.strip_prefix("progress/")?.rsplit_once('/')?;
    let mut progress = Progress::new(ArtifactId::new(artifact));
    for (name, json) in &draft.fields {
        if kind == "settled" {
            for comment in serde_json::from_str::<Vec<ThreadId>>(json).ok()? {
                progress.settle(comment, true, LONG_AGO);
            }
        } else {
            // The field's name was the id of the two texts.
            let texts = TextsId(name.parse().ok()?);
            let OldBookmark { place, seen } = serde_json::from_str(json).ok()?;
            progress.add_seen(&texts, &seen, LONG_AGO);
            progress.keep_bookmark(Bookmark { texts, at: LONG_AGO, place });
        }
    }
    Some(progress)
}
