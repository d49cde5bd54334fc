//! Signed, hash-chained receipts: making them, and checking a room's whole chain.

mod jws;
mod replay;
mod statement;
#[cfg(test)]
mod tests;
mod verdict;

use std::collections::{HashMap, HashSet};

use serde::Deserialize;
use serde_json::{Value, json};

pub use jws::{Jws, Signer, hash};
pub use statement::Statement;
pub use verdict::{Checked, Fault, Subject, Verdict};

use super::{Address, DecisionNumber, Jwk};

/// One receipt as `GET outcome` lists it.
#[derive(Deserialize)]
struct Listed {
    seq: Option<DecisionNumber>,
    question: Option<String>,
    options: Option<Vec<String>>,
    agreement: Option<bool>,
    resolved_outcome: Option<String>,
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
    /// With `resolved_winner`, the decision that the answer puts first.
    question: Option<String>,
    resolved_winner: Option<String>,
    decisions: Vec<Listed>,
    conclusion: Option<Listed>,
}

type Failure = (Subject, Fault);

/// What the caller knows without the list's word for it.
#[derive(Clone, Copy)]
struct Expected<'a> {
    slug: &'a str,
    keys: &'a [Jwk],
}

/// Checks the answer to `GET outcome` of the room `slug` against the keys in its host's discovery
/// document.
pub fn verify(outcome: &Value, slug: &str, keys: &[Jwk]) -> Verdict {
    let listing = Listing::deserialize(outcome).map_err(|_| (Subject::Outcome, Fault::Malformed));
    let verdict = listing.and_then(|listing| listing.verify(Expected { slug, keys }));
    verdict.unwrap_or_else(|(receipt, fault)| Verdict::Failed { receipt, fault })
}

/// Those of `keys` that have signed a receipt in this answer to `GET outcome`.
pub fn signers(outcome: &Value, keys: &[Jwk]) -> Vec<Jwk> {
    let Ok(listing) = Listing::deserialize(outcome) else { return Vec::new() };
    let has_signed = |key: &&Jwk| {
        listing.receipts().any(|receipt| jws::open(receipt, std::slice::from_ref(key)).is_ok())
    };
    keys.iter().filter(has_signed).cloned().collect()
}

/// What `keys` have signed in this answer to `GET outcome`.
pub fn statements(outcome: &Value, keys: &[Jwk]) -> Vec<Statement> {
    let Ok(listing) = Listing::deserialize(outcome) else { return Vec::new() };
    let payloads = listing.receipts().filter_map(|receipt| jws::open(receipt, keys).ok());
    payloads.filter_map(|payload| Statement::of(&payload["grp"])).collect()
}

impl Listing {
    fn receipts(&self) -> impl Iterator<Item = &str> {
        let all = self.decisions.iter().chain(&self.conclusion);
        all.filter_map(|listed| listed.receipt_jws.as_deref())
    }

    fn verify(&self, expected: Expected) -> Result<Verdict, Failure> {
        let sealed: Vec<_> = self.decisions.iter().filter(|listed| listed.is_sealed()).collect();
        let concluded = self.conclusion.is_some() || self.status.as_deref() == Some("concluded");
        if sealed.is_empty() && !concluded && self.resolved_winner.is_none() {
            return Ok(Verdict::NoReceipts);
        }
        let mut all = sealed.iter().copied().chain(&self.conclusion);
        if all.all(|listed| listed.receipt_jws.is_none()) {
            return Ok(Verdict::Unsigned);
        }
        if expected.keys.is_empty() {
            return Ok(Verdict::NoKeys);
        }

        let mut checked = Checked { decisions: sealed.len(), replayed: 0 };
        for listed in &sealed {
            let replayed = listed.check_decision(expected);
            checked.replayed += usize::from(replayed.map_err(|fault| (listed.subject(), fault))?);
        }
        let last = walk(&sealed)?;
        self.check_summary(&sealed, expected).map_err(|fault| (Subject::Outcome, fault))?;
        if !concluded {
            return Ok(Verdict::Open(checked));
        }
        self.check_conclusion(last, expected).map_err(|fault| (Subject::Conclusion, fault))?;
        Ok(Verdict::Closed(checked))
    }

    /// What the list says beside its receipts must be what one of them signs.
    fn check_summary(&self, sealed: &[&Listed], expected: Expected) -> Result<(), Fault> {
        if self.slug.as_ref().is_some_and(|slug| slug != expected.slug) {
            return Err(Fault::OtherRoom);
        }
        let numbers: HashSet<_> = self.decisions.iter().map(|listed| listed.seq).collect();
        let is_summed_up = |listed: &&Listed| {
            listed.resolved_winner == self.resolved_winner
                && (self.question.is_none() || listed.question == self.question)
        };
        let borne_out = self.resolved_winner.is_none() || sealed.iter().any(is_summed_up);
        (borne_out && numbers.len() == self.decisions.len()).then_some(()).ok_or(Fault::Differs)
    }

    fn check_conclusion(&self, last: Option<&str>, expected: Expected) -> Result<(), Fault> {
        let listed = self.conclusion.as_ref().ok_or(Fault::Missing)?;
        let claim = listed.claim(expected)?;
        if claim["decision_kind"] != "conclusion"
            || claim["closing_statement"].as_str() != listed.closing_statement.as_deref()
        {
            return Err(Fault::Differs);
        }
        if listed.prev_hash.as_deref() == last { Ok(()) } else { Err(Fault::Link) }
    }
}

impl Listed {
    /// Whether its tally was replayed.
    fn check_decision(&self, expected: Expected) -> Result<bool, Fault> {
        let claim = self.claim(expected)?;
        let parameters = &claim["mechanism"]["parameters"];
        let outcome = &claim["outcome"];
        let status = &outcome["status"];
        let question = parameters["question"].as_str();
        let passed = |word| matches!(word, "pass" | "plurality_pass");
        let failed = |word| matches!(word, "no_pass" | "tied" | "canceled");
        let word = self.resolved_outcome.as_deref().filter(|word| passed(word) || failed(word));
        // An agreement that ends with nothing to count need sign no rule.
        let counted = status != "canceled" && parameters["options"].get(0).is_some();
        let same = claim["decision_kind"] != "conclusion"
            && claim["sequence"].as_u64().is_some_and(|it| self.seq == Some(DecisionNumber(it)))
            && outcome["winning_option"].as_str() == self.resolved_winner.as_deref()
            && question.is_none_or(|signed| Some(signed) == self.question.as_deref())
            && word.is_none_or(|word| passed(word) == (status == "completed"))
            && self.options.as_ref().is_none_or(|options| parameters["options"] == json!(options))
            && (self.agreement != Some(true) || parameters["agreement"] == true || !counted);
        if same { replay::replay(&claim) } else { Err(Fault::Differs) }
    }

    /// The signed `grp` claim, once signature, hash, room and link are as they should be.
    fn claim(&self, expected: Expected) -> Result<Value, Fault> {
        let jws = self.receipt_jws.as_deref().ok_or(Fault::Missing)?;
        let mut payload = jws::open(jws, expected.keys)?;
        if self.receipt_hash != Some(hash(jws)) {
            return Err(Fault::Hash);
        }
        let claim = payload.get_mut("grp").ok_or(Fault::Malformed)?.take();
        // The key ties a receipt to its host, which may go by several names. The slug does the rest.
        let room = claim["room_id"].as_str().ok_or(Fault::Malformed)?.trim_end_matches('/');
        let addressed = ["iss", "aud"].map(|key| Address::parse(payload[key].as_str()?).ok());
        if room.rsplit(['/', ':']).next() != Some(expected.slug)
            || addressed.iter().flatten().any(|(address, _)| address.slug != expected.slug)
        {
            return Err(Fault::OtherRoom);
        }
        let previous = claim.get("prev_hash").ok_or(Fault::Malformed)?;
        if *previous == json!(self.prev_hash) { Ok(claim) } else { Err(Fault::Link) }
    }

    fn is_sealed(&self) -> bool {
        let signs = [&self.receipt_jws, &self.receipt_hash, &self.resolved_winner];
        signs.into_iter().chain([&self.resolved_outcome]).any(Option::is_some)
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
