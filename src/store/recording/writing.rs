//! Turning updates into lines: with no credential in them, and none for a read that found nothing.

use std::sync::LazyLock;

use jiff::Timestamp;
use regex::Regex;
use serde::Serialize;

use crate::{
    client::{scrub, scrub_fields},
    protocol::*,
    room::Update,
    store::files,
};

/// A [`crate::room::Recorded`], as it is written.
#[derive(Serialize)]
struct Line<'a> {
    at: Timestamp,
    update: &'a Update,
}

pub(in crate::store) struct Writing {
    secrets: Vec<Secret>,
    checksums: bool,
    /// Lines that are ready for the file.
    pub ready: String,
    /// The last read that found nothing new. It is written only if the watch ends there.
    quiet_until: Option<Timestamp>,
    /// Whether the last thing said is that watching stopped, and if so whether a read failed.
    gap: Option<bool>,
}

impl Writing {
    /// Should one of `secrets` turn up in the room's own text, it is left out.
    pub fn new(secrets: &[Secret], checksums: bool) -> Self {
        let secrets = secrets.iter().filter_map(as_in_json).collect();
        Self { secrets, checksums, ready: String::new(), quiet_until: None, gap: None }
    }

    pub fn add(&mut self, at: Timestamp, update: &Update) -> serde_json::Result<()> {
        match update {
            Update::Unchanged if self.gap.is_none() => {
                self.quiet_until = Some(at);
                return Ok(());
            }
            Update::Interrupted(why) if self.gap >= Some(why.is_some()) => return Ok(()),
            Update::Interrupted(why) => {
                self.add_quiet_time()?;
                self.gap = Some(why.is_some());
            }
            Update::Opened(_) | Update::Delta { .. } | Update::Unchanged => {
                (self.quiet_until, self.gap) = (None, None)
            }
            _ => {}
        }
        self.ready += &self.line(&Line { at, update })?;
        Ok(())
    }

    /// Notes until when the room has been watched.
    pub fn add_quiet_time(&mut self) -> serde_json::Result<()> {
        if let Some(at) = self.quiet_until.take() {
            self.ready += &self.line(&Line { at, update: &Update::Unchanged })?;
        }
        Ok(())
    }

    /// Forgets what was to be written, since the file no longer ends where that would go on from.
    pub fn start_over(&mut self) {
        (self.ready, self.quiet_until, self.gap) = (String::new(), None, None);
    }

    pub fn holds_secret(&self, text: &str) -> bool {
        self.secrets.iter().any(|secret| text.contains(secret.expose()))
    }

    /// `value` must be written as an object.
    pub fn line(&self, value: &impl Serialize) -> serde_json::Result<String> {
        // An absent field reads back as a null one does. Inside a string the quotes would be escaped.
        static NULL: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r#","[a-z_]+":null"#).expect("a fixed pattern"));
        let json = serde_json::to_string(value)?;
        // The fields that a host adds to an entry or an action could hold anything.
        let mut line =
            scrub_fields(&scrub(&NULL.replace_all(&json, ""), &self.secrets)).into_owned();
        if self.checksums {
            line.pop();
            line += &checksum_of(line.as_bytes());
        }
        Ok(line + "\n")
    }
}

/// The end of a line that begins with `start`.
fn checksum_of(start: &[u8]) -> String {
    format!(r#","crc":"{:08x}"}}"#, files::checksum_of(start))
}

pub(in crate::store) fn has_its_checksum(line: &[u8]) -> bool {
    let line = line.trim_ascii_end();
    let (start, end) = line.split_at(line.len().saturating_sub(checksum_of(b"").len()));
    checksum_of(start).as_bytes() == end
}

/// A secret as a line would hold it, unless it is so short that it could be part of the format.
fn as_in_json(secret: &Secret) -> Option<Secret> {
    let quoted = serde_json::to_string(secret).ok()?;
    let bare = quoted.strip_prefix('"')?.strip_suffix('"')?;
    (bare.len() >= 12).then(|| Secret::new(bare))
}
