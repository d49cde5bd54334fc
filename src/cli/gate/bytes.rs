//! The bytes that `--file` names.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use anyhow::Context as _;
use sha2::Digest;

use crate::protocol::Sha256;

/// More than any version with its line ends doubled.
const LARGEST_KEPT: usize = 16 << 20;

/// A file as it was at one moment.
#[derive(Clone)]
pub struct Bytes {
    pub sha256: Sha256,
    /// `None` if there are too many to be like any version.
    content: Option<Vec<u8>>,
}

pub fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

impl Bytes {
    /// Of a file however large, or of stdin for `-`.
    pub fn read(path: &Path) -> anyhow::Result<Bytes> {
        if is_stdin(path) {
            return Bytes::from(io::stdin().lock()).context("cannot read stdin");
        }
        let read = File::open(path).and_then(Bytes::from);
        read.with_context(|| format!("cannot read {}", path.display()))
    }

    fn from(mut source: impl Read) -> io::Result<Bytes> {
        let mut hasher = sha2::Sha256::new();
        let mut content = Some(Vec::new());
        let mut buffer = [0; 1 << 16];
        while let count @ 1.. = source.read(&mut buffer)? {
            hasher.update(&buffer[..count]);
            content.take_if(|kept| kept.len() > LARGEST_KEPT);
            if let Some(kept) = &mut content {
                kept.extend(&buffer[..count]);
            }
        }
        Ok(Bytes { sha256: Sha256::new(const_hex::encode(hasher.finalize())), content })
    }

    /// How these differ from a version's text, if only in what saving or checking out changes.
    pub fn unseen_difference(&self, version: &str) -> Option<String> {
        let file = str::from_utf8(self.content.as_ref()?).ok()?;
        let bare = |text: &str| {
            let text = text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n");
            text.strip_suffix('\n').unwrap_or(&text).to_owned()
        };
        if bare(file) != bare(version) {
            return None;
        }
        let which_has = |what: &str, has: fn(&str) -> bool| {
            let owner = if has(file) { "the file" } else { "the version" };
            (has(file) != has(version)).then(|| format!("{what}, which only {owner} has"))
        };
        let endings = (ending(file) != ending(version)).then(|| {
            format!(
                "line ends (the file has {}, and the version {})",
                ending(file),
                ending(version)
            )
        });
        let ways = [
            endings,
            which_has("a line end after the last line", |text| text.ends_with('\n')),
            which_has("a byte order mark", |text| text.starts_with('\u{FEFF}')),
        ];
        let ways: Vec<_> = ways.into_iter().flatten().collect();
        Some(if ways.is_empty() { "line ends".to_owned() } else { crate::text::list(&ways) })
    }
}

fn ending(text: &str) -> &'static str {
    match text.matches("\r\n").count() {
        0 => "LF",
        count if count == text.matches('\n').count() => "CRLF",
        _ => "both CRLF and LF",
    }
}
