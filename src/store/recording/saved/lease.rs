//! A lock that is lost by a program that has been stopped, as by Ctrl-Z, and so cannot let it go.
//!
//! Its holder touches the file every second. Anyone who finds it locked and untouched puts a new
//! file in its place, and the old holder learns that from the name in it.

use std::{
    fs::{self, File, TryLockError},
    io::{self, Write},
    path::{Path, PathBuf},
    sync::{Arc, Mutex, Once, PoisonError, Weak},
    time::{Duration, SystemTime},
};

use crate::store::files;

const TOUCH_EVERY: Duration = Duration::from_secs(1);
const LAPSE: Duration = Duration::from_secs(3);

static HELD: Mutex<Vec<Weak<File>>> = Mutex::new(Vec::new());

pub struct Lease {
    _file: Arc<File>,
    path: PathBuf,
    name: String,
}

impl Lease {
    /// `None` if a running program holds it.
    pub fn take(path: PathBuf) -> io::Result<Option<Self>> {
        lock_unless_held(&path)?.map(|file| Self::of(file, path)).transpose()
    }

    /// `None` if any program holds it, running or not.
    pub fn take_if_free(path: PathBuf) -> io::Result<Option<Self>> {
        try_lock(&path)?.map(|file| Self::of(file, path)).transpose()
    }

    fn of(mut file: File, path: PathBuf) -> io::Result<Self> {
        let name = format!("{:016x}", fastrand::u64(..));
        file.write_all(name.as_bytes())?;
        let file = Arc::new(file);
        keep_touching(&file);
        Ok(Self { _file: file, path, name })
    }

    pub fn is_free(path: &Path) -> io::Result<bool> {
        Ok(lock_unless_held(path)?.is_some())
    }

    pub fn is_lost(&self) -> bool {
        match fs::read_to_string(&self.path) {
            Ok(name) => name != self.name,
            // Windows lets nobody else read a file that is locked.
            Err(error) => error.kind() == io::ErrorKind::NotFound,
        }
    }
}

/// `None` if another holds it. It is let go when the file is dropped.
fn try_lock(path: &Path) -> io::Result<Option<File>> {
    let file = files::private_options().create(true).open(path)?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

fn lock_unless_held(path: &Path) -> io::Result<Option<File>> {
    match try_lock(path)? {
        None if has_lapsed(path) && fs::remove_file(path).is_ok() => try_lock(path),
        lock => Ok(lock),
    }
}

/// A file with no name in it says nothing of its holder.
pub fn has_lapsed(path: &Path) -> bool {
    let Ok(file) = fs::metadata(path) else { return false };
    let age = file.modified().ok().and_then(|at| at.elapsed().ok());
    file.len() > 0 && age > Some(LAPSE)
}

fn keep_touching(file: &Arc<File>) {
    static THREAD: Once = Once::new();
    let held = || HELD.lock().unwrap_or_else(PoisonError::into_inner);
    held().push(Arc::downgrade(file));
    THREAD.call_once(|| {
        std::thread::spawn(move || {
            loop {
                std::thread::sleep(TOUCH_EVERY);
                held().retain(touch);
            }
        });
    });
}

/// Returns whether it is still held.
fn touch(file: &Weak<File>) -> bool {
    let Some(file) = file.upgrade() else { return false };
    file.set_modified(SystemTime::now()).ok();
    true
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    impl Lease {
        /// As if its holder had been stopped a while ago.
        pub fn lapse(&self) {
            HELD.lock().unwrap().retain(|file| file.as_ptr() != Arc::as_ptr(&self._file));
            self._file.set_modified(SystemTime::now() - LAPSE * 2).unwrap();
        }
    }

    #[test]
    fn a_holder_that_stops_touching_it_loses_it_and_can_tell() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("front.lock");
        let first = Lease::take(path.clone()).unwrap().unwrap();
        assert!(Lease::take(path.clone()).unwrap().is_none() && !first.is_lost());

        first.lapse();
        let second = Lease::take(path.clone()).unwrap().unwrap();
        assert!(first.is_lost() && !second.is_lost());
        drop(first);
        assert!(!Lease::is_free(&path).unwrap());
    }
}
