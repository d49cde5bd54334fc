//! One change to a recording, under the lock that is held for the moment of it.
//!
//! A program may be stopped at any point of that moment, and go on hours later. So the lock can be
//! taken from it, and it changes only the file that it opened, which by then is no longer the room's.

use std::{
    fs::File,
    io::{self, Seek, SeekFrom, Write},
    time::Duration,
};

use super::{
    super::Saved,
    files::{End, Files, RECORDING},
    lease::{Lease, has_lapsed},
};
use crate::store::files::private_options;

const LOCK: &str = "write.lock";
/// Another writer is waited for this many milliseconds.
const TRIES: u32 = 200;

pub struct Changing {
    _lease: Lease,
    /// `None` if there is no recording yet.
    file: Option<File>,
}

impl Changing {
    /// `None` if another program is in the middle of a change.
    pub fn start(files: &Files) -> io::Result<Option<Self>> {
        let Some(lease) = lock(files)? else { return Ok(None) };
        let file = match private_options().read(true).open(files.folder.join(RECORDING)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            file => Some(file?),
        };
        Ok((!lease.is_lost()).then_some(Self { _lease: lease, file }))
    }

    pub fn end(&self) -> Option<End> {
        End::of(self.file.as_ref()?.metadata())
    }

    pub fn append(&mut self, lines: &str) -> io::Result<()> {
        let file = self.file.as_mut().ok_or(io::ErrorKind::NotFound)?;
        file.seek(SeekFrom::End(0))?;
        file.write_all(lines.as_bytes())
    }

    /// Takes away what follows `length`, such as a last line that was never finished.
    pub fn trim(&self, length: u64) -> io::Result<()> {
        match &self.file {
            Some(file) if file.metadata()?.len() > length => file.set_len(length),
            _ => Ok(()),
        }
    }

    /// Goes on in a new recording, which starts from `standing` or from nothing.
    pub fn begin(&mut self, files: &Files, standing: Option<&str>) -> anyhow::Result<Saved> {
        // Windows replaces no file that is open.
        self.file = None;
        let (saved, file) = files.begin(standing)?;
        self.file = Some(file);
        Ok(saved)
    }
}

fn lock(files: &Files) -> io::Result<Option<Lease>> {
    let path = files.folder.join(LOCK);
    for _ in 0..TRIES {
        if let Some(lease) = Lease::take_if_free(path.clone())? {
            return Ok(Some(lease));
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    let may_take = has_lapsed(&path) && (!files.exist() || files.move_to_a_copy().is_ok());
    if may_take { Lease::take(path) } else { Ok(None) }
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs;

    use super::{super::super::Header, *};
    use crate::protocol::Address;

    #[test]
    fn a_writer_that_was_stopped_holds_up_nobody_and_spoils_nothing_when_it_goes_on() {
        let folder = tempfile::tempdir().unwrap();
        let address = Address::parse("https://example.com/r/room").unwrap().0;
        let files = Files { folder: folder.path().into(), header: Header::of(&address, None) };
        let mut stopped = Changing::start(&files).unwrap().unwrap();
        stopped.begin(&files, None).unwrap();
        stopped.append("before\n").unwrap();
        assert!(Changing::start(&files).unwrap().is_none());

        stopped._lease.lapse();
        let mut next = Changing::start(&files).unwrap().unwrap();
        next.append("next\n").unwrap();
        stopped.append("late\n").unwrap();
        stopped.trim(1).unwrap();
        let recording = fs::read_to_string(folder.path().join(RECORDING)).unwrap();
        assert_eq!(recording.lines().skip(1).collect::<Vec<_>>(), ["before", "next"]);
        assert!(stopped.end() != next.end());
    }
}
