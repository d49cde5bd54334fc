//! The files in which two trees differ. The library's own comparison opens the folders that are the
//! same too, and lets a clone's settings leave submodules out.

use std::collections::BTreeMap;

use git2::{ObjectType, Oid, TreeEntry};

use super::repository::{Repository, id_of, over_the_limit};
use crate::change::{Entry, Header, Mode, Status, spelt_out};
use crate::diff::{Pair, Side};
use crate::room::Unread;

/// Of all the paths together, since a few small trees can name any number of files.
const LARGEST_LISTING: usize = 32 << 20;

impl Repository {
    /// In git's order. A file that was renamed is one deleted and one added.
    pub fn differing(&self, roots: Pair<Option<Oid>>) -> Result<Vec<Entry>, Unread> {
        let mut entries = Vec::new();
        let mut folders = vec![(String::new(), roots)];
        let mut size = 0;
        while let Some((folder, ids)) = folders.pop() {
            let tree = |side: Side| ids[side].map(|id| self.0.find_tree(id)).transpose();
            let trees = Pair { old: tree(Side::Old)?, new: tree(Side::New)? };
            let listed = Pair::from_fn(|side| Vec::from_iter(trees[side].iter().flatten()));
            for ((name, is_folder), sides) in by_name(&listed) {
                let ids = Pair::from_fn(|side| sides[side].map(TreeEntry::id));
                let modes = Pair::from_fn(|side| sides[side].map(|it| Mode::of(it.filemode())));
                if ids.old == ids.new && modes.old == modes.new {
                    continue;
                }
                let path = format!("{folder}{}", spelt_out(name));
                size += path.len() + size_of::<Entry>();
                if size > LARGEST_LISTING {
                    let why = over_the_limit("the list of its files", LARGEST_LISTING);
                    return Err(Unread::Unavailable(why));
                }
                match is_folder {
                    true => folders.push((path + "/", ids)),
                    false => entries.push(entry(&path, ids, modes)),
                }
            }
        }
        entries.sort_by(|a, b| a.header.path.cmp(&b.header.path));
        Ok(entries)
    }
}

/// By name, and by whether it is a folder.
type ByName<'a> = BTreeMap<(&'a [u8], bool), Pair<Option<&'a TreeEntry<'a>>>>;

/// The library refuses a folder that has one name twice, so no entry hides another.
fn by_name<'a>(listed: &'a Pair<Vec<TreeEntry<'a>>>) -> ByName<'a> {
    let mut all = ByName::new();
    for side in Side::BOTH {
        for entry in &listed[side] {
            let key = (entry.name_bytes(), entry.kind() == Some(ObjectType::Tree));
            all.entry(key).or_default()[side] = Some(entry);
        }
    }
    all
}

fn entry(path: &str, ids: Pair<Option<Oid>>, modes: Pair<Option<Mode>>) -> Entry {
    let status = match ids {
        Pair { old: None, .. } => Status::Added,
        Pair { new: None, .. } => Status::Deleted,
        _ => Status::Edited,
    };
    let header = Header { path: path.into(), old_path: None, status, modes };
    Entry { header, blobs: Pair::from_fn(|side| ids[side].map(id_of)) }
}
