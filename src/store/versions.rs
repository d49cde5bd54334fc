//! The versions of a saved room that have been read: each text in a file that is named by its hash,
//! and a list of what the host said of each. Windows and commands add to both without a lock.

use std::{
    collections::HashMap,
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicU64, Ordering},
    },
};

use serde::{Deserialize, Serialize};

use super::{
    Index, Packer, Store, files,
    index::{self, Damaged},
    recording::writing::{Writing, has_its_checksum},
};
use crate::{
    client::{Seat, SeatSource, VersionCache},
    protocol::*,
    room::Origin,
};

const FORMAT: u32 = 1;
const LIST: &str = "list.jsonl";
/// Past this many bytes of text in one room, further versions are not kept.
const ROOM_LIMIT: u64 = 1 << 30;

/// One line of the list.
#[derive(Clone, Serialize, Deserialize)]
struct Listed {
    format: u32,
    artifact: ArtifactId,
    /// The artifact's, for a search to show. A line need not have it.
    #[serde(default)]
    name: Option<String>,
    head: VersionHead,
    external: Option<ExternalReference>,
    /// The length of its text, unless it has none.
    bytes: Option<u64>,
}

#[derive(Default)]
struct List {
    versions: HashMap<ArtifactId, HashMap<VersionId, Listed>>,
    bytes: u64,
}

struct SavedVersions {
    folder: PathBuf,
    seat_file: PathBuf,
    writing: Writing,
    /// Read when it is first needed.
    list: Mutex<Option<List>>,
    /// The bytes of text that it has kept since it last indexed them.
    unindexed: AtomicU64,
}

impl Store {
    /// Where the versions of a saved seat's room are kept. No other seat's are.
    pub fn version_cache(&self, seat: &Seat) -> Option<Arc<dyn VersionCache>> {
        let versions = SavedVersions {
            folder: self.versions_folder(&seat.address),
            seat_file: self.seat_path(&seat.address),
            writing: Writing::new(&seat.secrets(), true),
            list: Mutex::default(),
            unindexed: AtomicU64::new(0),
        };
        (seat.source == SeatSource::Saved).then(|| Arc::new(versions) as _)
    }

    pub fn version_index(&self, address: &Address) -> Index {
        index_of(&self.versions_folder(address))
    }

    fn versions_folder(&self, address: &Address) -> PathBuf {
        self.room_folder(address).join("versions")
    }
}

fn index_of(folder: &Path) -> Index {
    let log = folder.join(LIST);
    let folder = folder.to_owned();
    let read_line = move |line: &[u8], packer: &mut Packer| {
        let Listed { artifact, name, head, .. } = Listed::read(line).ok_or(Damaged)?;
        if let Some(text) = read_text(&folder, &head.sha256) {
            packer.add(&text, &Origin::of_version(&artifact, name.as_deref(), &head));
        }
        Ok(())
    };
    Index { log, read_line: Box::new(read_line) }
}

/// `None` for anything but a hash, which could name another file.
fn text_path(folder: &Path, hash: &Sha256) -> Option<PathBuf> {
    Some(folder.join(hash.as_str().parse::<Sha256>().ok()?.as_str()))
}

fn read_text(folder: &Path, hash: &Sha256) -> Option<String> {
    let text = files::read_text(&text_path(folder, hash)?, limit::CONTENT_BYTES).ok()?;
    (Sha256::of(&text) == *hash).then_some(text)
}

impl Listed {
    /// `None` for a line that is damaged, or of another format.
    fn read(line: &[u8]) -> Option<Self> {
        let listed: Self = serde_json::from_slice(line).ok()?;
        (listed.format == FORMAT && has_its_checksum(line)).then_some(listed)
    }
}

impl List {
    fn get(&self, artifact: &ArtifactId, id: &VersionId) -> Option<&Listed> {
        self.versions.get(artifact)?.get(id)
    }

    fn add(&mut self, listed: Listed) {
        self.bytes += listed.bytes.unwrap_or(0);
        let versions = self.versions.entry(listed.artifact.clone()).or_default();
        if let Some(replaced) = versions.insert(listed.head.id.clone(), listed) {
            self.bytes -= replaced.bytes.unwrap_or(0);
        }
    }
}

impl SavedVersions {
    fn read_list(&self) -> List {
        let mut list = List::default();
        let bytes = fs::read(self.folder.join(LIST)).unwrap_or_default();
        for listed in bytes.split(|byte| *byte == b'\n').filter_map(Listed::read) {
            list.add(listed);
        }
        list
    }

    fn locked_list(&self) -> MutexGuard<'_, Option<List>> {
        self.list.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn with_list<T>(&self, look: impl FnOnce(&mut List) -> T) -> T {
        look(self.locked_list().get_or_insert_with(|| self.read_list()))
    }

    /// The disk is not waited for, since damage is noticed.
    fn write_text(&self, hash: &Sha256, text: &str) -> io::Result<()> {
        let path = text_path(&self.folder, hash).ok_or(io::ErrorKind::InvalidInput)?;
        let mut file = tempfile::NamedTempFile::new_in(files::make_folder_for(&path)?)?;
        file.write_all(text.as_bytes())?;
        Ok(file.persist(path).map(drop)?)
    }

    fn append(&self, listed: &Listed) -> io::Result<()> {
        let path = self.folder.join(LIST);
        files::make_folder_for(&path)?;
        let mut file = files::private_options().create(true).append(true).open(path)?;
        file.write_all(self.writing.line(listed)?.as_bytes())
    }

    fn index_if_over(&self, bytes: u64) {
        if self.unindexed.load(Ordering::Relaxed) > bytes {
            self.unindexed.store(0, Ordering::Relaxed);
            index_of(&self.folder).update(0);
        }
    }

    fn may_keep(&self, version: &Version) -> bool {
        let is_sound = match &version.content {
            Some(text) => {
                Sha256::of(text.as_bytes()) == version.head.sha256
                    && !self.writing.holds_secret(text)
            }
            None => version.external.is_some(),
        };
        // A room that has been forgotten must not get its folder back.
        is_sound && self.seat_file.exists() && self.with_list(|list| list.bytes < ROOM_LIMIT)
    }
}

impl VersionCache for SavedVersions {
    fn heads(&self, artifact: &ArtifactId) -> Vec<VersionHead> {
        self.with_list(|list| {
            let versions = list.versions.get(artifact).into_iter().flat_map(HashMap::values);
            versions.map(|listed| listed.head.clone()).collect()
        })
    }

    fn version(&self, artifact: &ArtifactId, id: &VersionId) -> Option<Version> {
        let listed = self.with_list(|list| list.get(artifact, id).cloned())?;
        let content = match listed.bytes {
            Some(_) => Some(read_text(&self.folder, &listed.head.sha256)?.into()),
            None => None,
        };
        Some(Version { head: listed.head, content, external: listed.external })
    }

    fn keep(&self, artifact: &ArtifactId, name: &str, version: &Version) {
        let Version { head, content, external } = version;
        if !self.may_keep(version) {
            return;
        }
        let lacking = content.as_ref().filter(|_| read_text(&self.folder, &head.sha256).is_none());
        if lacking.is_some_and(|text| self.write_text(&head.sha256, text).is_err()) {
            return;
        }
        let bytes = content.as_ref().map(|text| text.len() as u64);
        let listed = Listed {
            format: FORMAT,
            artifact: artifact.clone(),
            name: Some(name.to_owned()),
            head: head.clone(),
            external: external.clone(),
            bytes,
        };
        self.with_list(|list| {
            let is_listed = list.get(artifact, &head.id).is_some_and(|it| it.head == *head);
            // The index learns of a text from a line, so one that had been lost gets another.
            if (!is_listed || lacking.is_some()) && self.append(&listed).is_ok() {
                list.add(listed);
                self.unindexed.fetch_add(bytes.unwrap_or(0), Ordering::Relaxed);
            }
        });
        self.index_if_over(index::FULL);
    }

    fn forget(&self) {
        *self.locked_list() = Some(List::default());
        fs::remove_dir_all(&self.folder).ok();
    }
}

impl Drop for SavedVersions {
    fn drop(&mut self) {
        self.index_if_over(0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TOKEN: &str = "t_a_long_enough_token";

    fn seated() -> (tempfile::TempDir, Store, Seat) {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::in_folder(folder.path());
        let seat = Seat {
            token: Some(Secret::new(TOKEN)),
            source: SeatSource::Saved,
            ..Seat::anonymous(Address::parse("https://example.com/r/room").unwrap().0)
        };
        store.save_seat(&seat).unwrap();
        (folder, store, seat)
    }

    fn plan() -> ArtifactId {
        ArtifactId::new("plan")
    }

    fn version(text: &str) -> Version {
        let head = VersionHead {
            id: VersionId::new("first"),
            ordinal: Ordinal(1),
            base_revision_id: None,
            source: Source::Native,
            sha256: Sha256::of(text),
            authored_by: ParticipantId::new("docs-agent"),
            created_at: jiff::Timestamp::UNIX_EPOCH,
        };
        Version { head, content: Some(text.into()), external: None }
    }

    /// What a later run finds.
    fn found(store: &Store, seat: &Seat) -> Option<Version> {
        store.version_cache(seat).unwrap().version(&plan(), &VersionId::new("first"))
    }

    #[test]
    fn a_version_comes_back_exactly_until_its_text_or_its_line_is_damaged() {
        let (_folder, store, seat) = seated();
        let kept = version("\u{feff}Größe\r\n");
        store.version_cache(&seat).unwrap().keep(&plan(), "Plan", &kept);
        let text = text_path(&store.versions_folder(&seat.address), &kept.head.sha256).unwrap();
        for (path, word) in [(text.clone(), "Größe"), (text.with_file_name(LIST), "docs")] {
            assert_eq!(found(&store, &seat), Some(kept.clone()));
            fs::write(&path, fs::read_to_string(&path).unwrap().replace(word, "other")).unwrap();
            assert_eq!(found(&store, &seat), None);
            store.version_cache(&seat).unwrap().keep(&plan(), "Plan", &kept);
        }
    }

    #[test]
    fn a_false_hash_a_credential_and_a_forgotten_room_are_not_kept() {
        let (folder, store, seat) = seated();
        let cache = store.version_cache(&seat).unwrap();
        cache.keep(&plan(), "Plan", &Version { content: Some("Other".into()), ..version("Text") });
        cache.keep(&plan(), "Plan", &version(&format!("Use {TOKEN}")));
        store.forget(&seat.address).unwrap();
        cache.keep(&plan(), "Plan", &version("Text"));
        assert!(!folder.path().join("state").exists());
    }
}
