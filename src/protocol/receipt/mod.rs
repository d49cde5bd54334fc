//! Signed, hash-chained receipts: making them, and checking a room's whole chain.

mod jws;
mod replay;
#[cfg(test)]
mod tests;
mod verdict;

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::Value;

pub use jws::{Signer, hash};
pub use verdict::{Checked, Fault, Subject, Verdict};

use super::{DecisionNumber, Jwk};

/// One receipt as `GET outcome` lists it.
#[derive(Deserialize)]
struct Listed {
    seq: Option<DecisionNumber>,
    question: Option<String>,
    resolved_winner: Option<String>,
    closing_statement: Option<String>,
    receipt_jws: Option<String>,
    receipt_hash: Option<String>,
    prev_hash: Option<String>,
}

#[derive(Deserialize)]
struct Listing {
    slug: Option<String>,
    status: Option<String>,
    decisions: Vec<Listed>,
    conclusion: Option<Listed>,
}

type Failure = (Subject, Fault);

/// Checks the answer to `GET outcome` against the keys in the host's discovery document.
pub fn verify(outcome: &Value, keys: &[Jwk]) -> Verdict {
    let listing = Listing::deserialize(outcome).map_err(|_| (Subject::Outcome, Fault::Malformed));
    let verdict = listing.and_then(|listing| listing.verify(keys));
    verdict.unwrap_or_else(|(receipt, fault)| Verdict::Failed { receipt, fault })
}

impl Listing {
    fn verify(&self, keys: &[Jwk]) -> Result<Verdict, Failure> {
        let sealed: Vec<_> = self.decisions.iter().filter(|listed| listed.is_sealed()).collect();
        let concluded = self.conclusion.is_some() || self.status.as_deref() == Some("concluded");
        if sealed.is_empty() && !concluded {
            return Ok(Verdict::NoReceipts);
        }
        let mut all = sealed.iter().copied().chain(&self.conclusion);
        if all.all(|listed| listed.receipt_jws.is_none()) {
            return Ok(Verdict::Unsigned);
        }
        if keys.is_empty() {
            return Ok(Verdict::NoKeys);
        }

        let mut checked = Checked { decisions: sealed.len(), replayed: 0 };
        for listed in &sealed {
            let replayed = self.check_decision(listed, keys);
            checked.replayed += usize::from(replayed.map_err(|fault| (listed.subject(), fault))?);
        }
        let last = walk(&sealed)?;
        if !concluded {
            return Ok(Verdict::Open(checked));
        }
        self.check_conclusion(last, keys).map_err(|fault| (Subject::Conclusion, fault))?;
        Ok(Verdict::Closed(checked))
    }

    /// Whether its tally was replayed.
    fn check_decision(&self, listed: &Listed, keys: &[Jwk]) -> Result<bool, Fault> {
        let claim = self.claim(listed, keys)?;
        let question = claim["mechanism"]["parameters"]["question"].as_str();
        let same = claim["sequence"].as_u64() == listed.seq.map(|number| number.0)
            && claim["outcome"]["winning_option"].as_str() == listed.resolved_winner.as_deref()
            && question.is_none_or(|signed| Some(signed) == listed.question.as_deref());
        if same { replay::replay(&claim) } else { Err(Fault::Differs) }
    }

    fn check_conclusion(&self, last: Option<&str>, keys: &[Jwk]) -> Result<(), Fault> {
        let listed = self.conclusion.as_ref().ok_or(Fault::Missing)?;
        let claim = self.claim(listed, keys)?;
        if claim["decision_kind"] != "conclusion"
            || claim["closing_statement"].as_str() != listed.closing_statement.as_deref()
        {
            return Err(Fault::Differs);
        }
        if listed.prev_hash.as_deref() == last { Ok(()) } else { Err(Fault::Link) }
    }

    /// The signed `grp` claim, once signature, hash, room and link are what the list says.
    fn claim(&self, listed: &Listed, keys: &[Jwk]) -> Result<Value, Fault> {
        let jws = listed.receipt_jws.as_deref().ok_or(Fault::Missing)?;
        let mut payload = jws::open(jws, keys)?;
        if listed.receipt_hash != Some(hash(jws)) {
            return Err(Fault::Hash);
        }
        let claim = payload.get_mut("grp").ok_or(Fault::Malformed)?.take();
        let room = claim["room_id"].as_str().and_then(|url| url.rsplit_once('/'));
        if room.zip(self.slug.as_deref()).is_some_and(|((_, signed), slug)| signed != slug) {
            return Err(Fault::OtherRoom);
        }
        let previous = claim.get("prev_hash").ok_or(Fault::Malformed)?;
        if previous.as_str() == listed.prev_hash.as_deref() { Ok(claim) } else { Err(Fault::Link) }
    }
}

impl Listed {
    fn is_sealed(&self) -> bool {
        self.receipt_jws.is_some() || self.receipt_hash.is_some() || self.resolved_winner.is_some()
    }

    fn subject(&self) -> Subject {
        self.seq.map_or(Subject::Outcome, Subject::Decision)
    }
}

/// Follows the links from the first receipt sealed, whatever its number, and gives the last hash.
fn walk<'a>(sealed: &[&'a Listed]) -> Result<Option<&'a str>, Failure> {
    let mut after = HashMap::new();
    for listed in sealed {
        if after.insert(listed.prev_hash.as_deref(), *listed).is_some() {
            return Err((listed.subject(), Fault::Fork));
        }
    }
    let mut last = None;
    while let Some(next) = after.remove(&last) {
        last = next.receipt_hash.as_deref();
    }
    match after.values().min_by_key(|stray| stray.seq) {
        Some(stray) => Err((stray.subject(), Fault::Link)),
        None => Ok(last),
    }
}
