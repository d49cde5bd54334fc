//! Private files and folders, and locks on them.

use std::{
    fs::{self, File, TryLockError},
    io,
    path::Path,
};

/// Is held until it is dropped, or until the process ends.
pub struct Lock(File);

impl Lock {
    /// `None` if another holds it.
    pub fn try_take(path: &Path) -> io::Result<Option<Self>> {
        // A sandbox may let an existing file be read, and so locked, but not written.
        let file = File::open(path).or_else(|_| open_private(path))?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }

    /// Waits for whoever holds it.
    pub fn take(path: &Path) -> io::Result<Self> {
        let file = open_private(path)?;
        file.lock()?;
        Ok(Self(file))
    }

    pub fn is_held(path: &Path) -> bool {
        let Ok(file) = File::open(path) else { return false };
        let probe = Self(file);
        matches!(probe.0.try_lock_shared(), Err(TryLockError::WouldBlock))
    }
}

impl Drop for Lock {
    /// Closing is not enough while a process that is being started still shares the file.
    fn drop(&mut self) {
        _ = self.0.unlock();
    }
}

/// For its owner alone, if it is new.
pub fn create_folder(directory: &Path) -> io::Result<()> {
    let mut folder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
    folder.recursive(true).create(directory)
}

/// For appending, and for its owner alone if it is new.
pub fn open_private(path: &Path) -> io::Result<File> {
    let mut file = fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut file, 0o600);
    file.read(true).append(true).create(true).open(path)
}

/// Replaces the file whole or not at all.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    fs::write(&file, bytes)?;
    file.persist(path)?;
    Ok(())
}
