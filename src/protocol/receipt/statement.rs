//! What a receipt itself says, apart from all that is listed beside it.

use serde::Serialize;
use serde_json::Value;

use crate::protocol::DecisionNumber;

#[derive(Debug, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Statement {
    Decision {
        number: DecisionNumber,
        question: Option<String>,
        status: String,
        winner: Option<String>,
        cast_votes: u64,
        eligible_voters: u64,
    },
    Conclusion {
        closing_statement: Option<String>,
    },
}

impl Statement {
    /// From a receipt's signed `grp` claim.
    pub(super) fn of(claim: &Value) -> Option<Self> {
        let text = |value: &Value| value.as_str().map(str::to_owned);
        if claim["decision_kind"] == "conclusion" {
            return Some(Self::Conclusion { closing_statement: text(&claim["closing_statement"]) });
        }
        let outcome = &claim["outcome"];
        Some(Self::Decision {
            number: DecisionNumber(claim["sequence"].as_u64()?),
            question: text(&claim["mechanism"]["parameters"]["question"]),
            status: text(&outcome["status"])?,
            winner: text(&outcome["winning_option"]),
            cast_votes: outcome["diagnostics"]["cast_votes"].as_u64()?,
            eligible_voters: outcome["diagnostics"]["eligible_voters"].as_u64()?,
        })
    }

    /// A heading, and the lines beneath it.
    pub fn lines(&self) -> (String, Vec<String>) {
        let labelled = |label, text: &Option<String>| Some(format!("{label}: {}", text.as_ref()?));
        match self {
            Self::Decision { number, question, status, winner, cast_votes, eligible_voters } => (
                format!("Decision {number}: {status}, {cast_votes} of {eligible_voters} voted."),
                labelled("Question", question)
                    .into_iter()
                    .chain(labelled("Winner", winner))
                    .collect(),
            ),
            Self::Conclusion { closing_statement } => (
                "The room was closed.".to_owned(),
                Vec::from_iter(labelled("Statement", closing_statement)),
            ),
        }
    }
}
