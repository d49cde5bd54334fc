//! What a check of a room's receipts found, and how to say it.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::protocol::DecisionNumber;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "verdict", rename_all = "snake_case")]
pub enum Verdict {
    /// Nothing has been decided yet.
    NoReceipts,
    /// Outcomes are recorded, but none is signed.
    Unsigned,
    /// There are receipts, but no published key to check them with.
    NoKeys,
    /// Sound so far. Without a conclusion, nothing shows that the newest receipt is the last.
    Open(Checked),
    /// Sound, and ended by a signed conclusion.
    Closed(Checked),
    Failed {
        receipt: Subject,
        fault: Fault,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Checked {
    /// Decision receipts; a conclusion is not counted.
    pub decisions: usize,
    /// How many of them were counted again from their signed ballots.
    pub replayed: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    Decision(DecisionNumber),
    Conclusion,
    /// The list of receipts as a whole.
    Outcome,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
pub enum Fault {
    #[error("it is not in the published format")]
    Malformed,
    #[error("its signed receipt is missing")]
    Missing,
    #[error("its receipt does not have the listed hash")]
    Hash,
    #[error("its receipt names a key that the host does not publish")]
    UnknownKey,
    #[error("its signature is not valid")]
    Signature,
    #[error("its receipt was signed for another room")]
    OtherRoom,
    #[error("what the host lists is not what it signed")]
    Differs,
    #[error("its signed outcome does not follow from its signed ballots")]
    Tally,
    #[error("its winner lacks the majority that its mechanism requires")]
    Threshold,
    #[error("its signed responses fall short of its signed quorum")]
    Quorum,
    #[error("it is signed as an agreement, but not under the rule of unanimity")]
    Agreement,
    #[error("its link to the receipt before it is broken")]
    Link,
    #[error("the chain forks there")]
    Fork,
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Decision(number) => write!(f, "decision {number}"),
            Self::Conclusion => f.write_str("the conclusion"),
            Self::Outcome => f.write_str("the list of receipts"),
        }
    }
}

impl Verdict {
    pub fn is_failure(&self) -> bool {
        matches!(self, Self::Failed { .. })
    }

    pub fn is_verified(&self) -> bool {
        matches!(self, Self::Open(_) | Self::Closed(_))
    }

    /// Holds no text from the host.
    pub fn sentence(&self) -> String {
        match self {
            Self::NoReceipts => "No receipts yet: nothing has been decided.".into(),
            Self::Unsigned => "Not verified: this host does not sign its outcomes.".into(),
            Self::NoKeys => "Not verified: this host publishes no key for its receipts.".into(),
            Self::Open(checked) => format!(
                "Verified so far: {}; {}. No conclusion has closed the chain yet.",
                checked.receipts(),
                checked.tallies()
            ),
            Self::Closed(Checked { decisions: 0, .. }) => {
                "Verified: a signed conclusion, with no decision before it.".into()
            }
            Self::Closed(checked) => format!(
                "Verified: {}, closed by a signed conclusion; {}.",
                checked.receipts(),
                checked.tallies()
            ),
            Self::Failed { receipt, fault } => format!("Failed at {receipt}: {fault}."),
        }
    }
}

impl Checked {
    fn receipts(self) -> String {
        match self.decisions {
            1 => "1 signed decision".into(),
            count => format!("{count} signed decisions in one chain"),
        }
    }

    fn tallies(self) -> String {
        match (self.replayed, self.decisions) {
            (0, _) => "no tally could be replayed".into(),
            (_, 1) => "its tally was replayed".into(),
            (replayed, all) if replayed == all => "every tally was replayed".into(),
            (replayed, all) => format!("{replayed} of {all} tallies could be replayed"),
        }
    }
}
