//! Checking a record with no host, and saying how far each part of it can be trusted.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use anyhow::{Context, ensure};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::*;
use crate::{
    cli::{output::Page, versions},
    protocol::receipt::{self, Statement, Verdict},
    store::read_text,
    text,
};

const FILE_LIMIT: usize = 512 << 20;
const UNSIGNED: &str = "GRP signs no review, version, name or message, nor account.md or what is \
    listed beside a receipt. These are what the host said when the record was made, and whoever has \
    held the folder since could have rewritten them together with their hashes.";

pub struct Report {
    record: Record,
    address: Address,
    receipts: Verdict,
    /// The keys that have signed a receipt.
    signers: Vec<Jwk>,
    statements: Vec<Statement>,
    /// The hash of the list of hashes, which stands for the whole folder.
    fingerprint: Sha256,
    faults: Vec<String>,
}

pub fn is_record(folder: &Path) -> bool {
    [RECORD, SUMS].iter().any(|name| folder.join(name).is_file())
}

/// A link could lead out of the folder, and a pipe would never end.
fn read(folder: &Path, name: &str) -> anyhow::Result<String> {
    let path = folder.join(name);
    let kind = fs::symlink_metadata(&path).ok().with_context(|| format!("{name} is missing"))?;
    ensure!(kind.is_file(), "{name} is not an ordinary file");
    read_text(&path, FILE_LIMIT)
}

fn parse<T: DeserializeOwned>(folder: &Path, name: &str) -> anyhow::Result<T> {
    let text = read(folder, name)?;
    serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .with_context(|| format!("{name} cannot be read"))
}

pub fn check(folder: &Path) -> anyhow::Result<Report> {
    let record: Value = parse(folder, RECORD)?;
    let format = &record["format"];
    ensure!(
        *format == FORMAT,
        "{RECORD} has format {format}, and this roomwatch reads format {FORMAT}"
    );
    let record = Record::deserialize(record).with_context(|| format!("{RECORD} cannot be read"))?;
    let (address, _) = Address::parse(&record.room).context("the record names no room")?;

    let mut faults = Vec::new();
    let sums = or_fault(read(folder, SUMS), &mut faults).unwrap_or_default();
    let hashes = hash_files(folder, &sums, &mut faults);
    let reviews: Vec<ReviewHistory> =
        or_fault(parse(folder, REVIEWS), &mut faults).unwrap_or_default();
    for approved in &record.approved {
        let fault = approval_fault(approved, &reviews, &hashes);
        faults.extend(fault.map(|why| format!("{} v{}: {why}", approved.name, approved.version)));
    }
    let keys =
        or_fault(parse::<Keys>(folder, KEYS), &mut faults).map_or_else(Vec::new, |it| it.keys);
    let outcome: Value = or_fault(parse(folder, RECEIPTS), &mut faults).unwrap_or_default();
    let receipts = receipt::verify(&outcome, &address.slug, &keys);
    // Nothing is called signed unless the whole chain is sound.
    let keys = if receipts.is_verified() { keys } else { Vec::new() };
    let signers = receipt::signers(&outcome, &keys);
    let statements = receipt::statements(&outcome, &keys);
    let mut told = BTreeSet::new();
    faults.retain(|fault| told.insert(fault.clone()));
    let fingerprint = Sha256::of(sums);
    Ok(Report { record, address, receipts, signers, statements, fingerprint, faults })
}

fn or_fault<T>(result: anyhow::Result<T>, faults: &mut Vec<String>) -> Option<T> {
    result.map_err(|error| faults.push(format!("{error:#}"))).ok()
}

/// The real hash of each file of the record. Only what is in the folder is opened, whatever the
/// list names.
fn hash_files(folder: &Path, sums: &str, faults: &mut Vec<String>) -> BTreeMap<String, Sha256> {
    let lines = sums.trim_start_matches('\u{feff}').lines();
    let listed: BTreeMap<_, _> =
        lines.filter_map(|it| it.split_once("  ")).map(|(a, b)| (b, a)).collect();
    let names_in = |folder: &Path| {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        entries.map(|entry| entry.file_name().to_string_lossy().into_owned())
    };
    let mut present: BTreeSet<_> = names_in(folder).collect();
    if fs::symlink_metadata(folder.join(APPROVED)).is_ok_and(|it| it.is_dir()) {
        present.remove(APPROVED);
        present.extend(names_in(&folder.join(APPROVED)).map(|name| format!("{APPROVED}/{name}")));
    }
    // The Finder leaves this file wherever it has been.
    present.retain(|name| name != SUMS && name.rsplit('/').next() != Some(".DS_Store"));

    let mut hashes = BTreeMap::new();
    for name in &present {
        let Some(stated) = listed.get(name.as_str()) else {
            faults.push(format!("{name} is not listed in {SUMS}"));
            continue;
        };
        let Some(text) = or_fault(read(folder, name), faults) else { continue };
        let hash = Sha256::of(text);
        if !stated.eq_ignore_ascii_case(hash.as_str()) {
            faults.push(format!("{name} has been changed since the record was made"));
        }
        hashes.insert(name.clone(), hash);
    }
    let expected = listed.into_keys().chain([ACCOUNT, RECEIPTS, KEYS, REVIEWS]);
    let missing = expected.filter(|name| !present.contains(*name));
    faults.extend(missing.map(|name| format!("{name} is missing")));
    hashes
}

fn approval_fault(
    approved: &Approved,
    reviews: &[ReviewHistory],
    hashes: &BTreeMap<String, Sha256>,
) -> Option<&'static str> {
    let has_its_bytes = match &approved.file {
        Some(file) => hashes.get(file) == Some(&approved.sha256),
        None => approved.external.is_some(),
    };
    if !has_its_bytes {
        return Some("the folder does not have the bytes that were approved");
    }
    let history = reviews.iter().find(|it| it.action.id == approved.action_id);
    let passed = history.filter(|history| {
        let state = history.action.review.as_ref();
        state.is_some_and(|it| {
            it.state == RoundState::Approved && it.artifact_revision_id == approved.version_id
        })
    });
    let round =
        passed.and_then(|it| it.rounds.iter().rfind(|it| it.revision.id == approved.version_id));
    let Some(round) = round.filter(|round| round.revision.sha256 == approved.sha256) else {
        return Some("the reviews have no round that passed with these bytes");
    };
    let has_approved = |person: &Person| {
        person.id != round.revision.authored_by
            && round.review_by(&person.id).is_some_and(|it| it.disposition == Disposition::Approve)
    };
    let is_borne_out = !approved.approvers.is_empty()
        && approved.approvers.iter().all(has_approved)
        && round.objections().next().is_none();
    (!is_borne_out).then_some("the reviews do not bear out who approved it")
}

impl Approved {
    fn sentence(&self) -> String {
        let Self { name, version, author, .. } = self;
        let approvers: Vec<_> = self.approvers.iter().map(|it| &it.name).collect();
        let replaced = if self.superseded { ", and later replaced" } else { "" };
        format!(
            "{name} v{version}, by {}, was approved by {}{replaced}.",
            author.name,
            text::list(&approvers)
        )
    }
}

impl Report {
    /// Outcomes that cannot be checked are a finding too: a script must not take them for sound.
    pub fn is_sound(&self) -> bool {
        self.faults.is_empty()
            && self.record.gaps.is_empty()
            && (self.receipts.is_verified() || self.receipts == Verdict::NoReceipts)
    }

    pub fn json(&self) -> Value {
        let mut receipts = json!(self.receipts);
        receipts["sentence"] = self.receipts.sentence().into();
        json!({
            "room": self.record.room,
            "exported_at": self.record.exported_at,
            "sound": self.is_sound(),
            "faults": self.faults,
            "gaps": self.record.gaps,
            "fingerprint": self.fingerprint,
            "signed": { "receipts": receipts, "keys": self.signers, "statements": self.statements },
            "not_signed": { "approved": self.record.approved, "not_approved": self.record.not_approved },
        })
    }

    pub fn page(&self) -> Page {
        let Record { name, room, exported_at, approved, not_approved, gaps, .. } = &self.record;
        let mut page = Page::default();
        page.line(
            0,
            format!("The record of {name} ({room}), made {}.", exported_at.strftime("%F %T UTC")),
        );
        if self.faults.is_empty() {
            page.line(0, "Its files have their hashes, and the reviews bear out each approval.");
            page.line(
                0,
                format!("Its fingerprint, the SHA-256 of {SUMS}, is {}.", self.fingerprint),
            );
        }
        for (heading, items) in [("Failed", &self.faults), ("Missing when it was made", gaps)] {
            if !items.is_empty() {
                page.heading(heading);
            }
            for item in items {
                page.line(2, item);
            }
        }

        page.heading("Signed by the host: decisions and the room's conclusion");
        page.line(2, self.receipts.sentence());
        for (heading, lines) in self.statements.iter().map(Statement::lines) {
            page.line(2, heading);
            for line in lines {
                page.line(4, line);
            }
        }
        for Jwk { kid, x, .. } in &self.signers {
            page.line(2, format!("The key is {kid}, Ed25519 {x}."));
        }
        if !self.signers.is_empty() {
            let published = format!("{}{DISCOVERY_PATH}", self.address.origin);
            page.line(
                2,
                format!("It came with the folder: compare it with the one at {published}."),
            );
        }

        page.heading("Only the host's word: everything else");
        // With a fault, any of these may be what was changed.
        for approved in approved.iter().filter(|_| self.faults.is_empty()) {
            page.line(2, approved.sentence());
            match (&approved.file, &approved.external) {
                (Some(file), _) => page.line(4, file),
                (None, external) => {
                    let place = external.as_ref().map(versions::asserted).unwrap_or_default();
                    page.line(4, format!("Its bytes are not here, but in {place}"));
                }
            }
        }
        for why in not_approved {
            page.line(2, format!("{why}."));
        }
        page.line(2, UNSIGNED);
        page
    }
}
