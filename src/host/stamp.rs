//! Telling whether the write-ahead log beside the database is that file's own.
//!
//! SQLite does not check. After a crash it would replay the old log into a backup that was copied
//! over the file. So the file's header has a number that rises whenever the log is folded into it,
//! and a second file says how far it has got. A header that is behind belongs to another file.

use std::{fs, io::Read, path::Path};

use anyhow::ensure;

use super::{database, files};

pub const FILE: &str = "host.stamp";
/// The number is the header's `application_id`.
pub const PRAGMA: &str = "application_id";
/// A power cut can lose the latest writes of the second file.
const MOST_AHEAD: i32 = 1000;

pub fn save(directory: &Path, stamp: i32) -> std::io::Result<()> {
    files::replace(&directory.join(FILE), format!("{stamp}\n").as_bytes())
}

pub fn check(directory: &Path) -> anyhow::Result<()> {
    let file = directory.join(database::FILE);
    ensure!(
        !has_foreign_log(directory),
        "{} was replaced after a crash, and the log of the earlier file is still beside it. Using \
         the two together would damage your rooms. Run `roomwatch restore BACKUP`, with no \
         --room, or move {} away to use the file as it is",
        file.display(),
        database::LOG
    );
    Ok(())
}

pub fn has_foreign_log(directory: &Path) -> bool {
    if !fs::metadata(directory.join(database::LOG)).is_ok_and(|log| log.len() > 0) {
        return false;
    }
    // Read before the header, since a running host writes it after.
    let saved = fs::read_to_string(directory.join(FILE)).ok();
    let saved = saved.and_then(|text| text.trim().parse::<i32>().ok());
    // See "The Database Header" at https://sqlite.org/fileformat.html.
    let mut header = [0; 72];
    let read = fs::File::open(directory.join(database::FILE))
        .and_then(|mut file| file.read_exact(&mut header));
    // A backup has never had a log.
    let uses_a_log = read.is_ok() && header[18] == 2;
    let stamp = i32::from_be_bytes([header[68], header[69], header[70], header[71]]);
    !uses_a_log || saved.is_some_and(|saved| !(0..MOST_AHEAD).contains(&stamp.wrapping_sub(saved)))
}
