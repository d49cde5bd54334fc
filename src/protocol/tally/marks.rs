//! A ballot as it is counted: in the shape that the mechanism takes, with options as indexes.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::{Method, Rule, number};
use crate::protocol::Ballot;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Marks {
    One(usize),
    /// The acceptable options, or a ranking with the best first.
    Several(Vec<usize>),
    /// Scores, or credits.
    Weighted(Vec<(usize, f64)>),
}

/// Why a ballot does not count.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Spoiled {
    #[error("that ballot is not in the form that this decision takes")]
    Shape,
    #[error("that ballot names something that is no option")]
    UnknownOption,
    #[error("that ballot names an option twice")]
    Repeated,
    #[error("that ballot supports no option")]
    Blank,
    #[error("that ballot gives more, or less, than the mechanism allows")]
    OutOfRange,
}

impl Marks {
    /// What it gives each option that it names. A tick is one point.
    pub fn points(&self) -> Vec<(usize, f64)> {
        match self {
            Self::One(option) => vec![(*option, 1.0)],
            Self::Several(options) => options.iter().map(|option| (*option, 1.0)).collect(),
            Self::Weighted(points) => points.clone(),
        }
    }

    pub fn single(&self) -> Option<usize> {
        if let Self::One(option) = self { Some(*option) } else { None }
    }

    /// As the wire has it, with each option as `name` gives it.
    pub fn to_ballot(&self, name: impl Fn(usize) -> String) -> Ballot {
        match self {
            Self::One(option) => Ballot::One(name(*option)),
            Self::Several(options) => Ballot::Several(options.iter().copied().map(name).collect()),
            Self::Weighted(points) => {
                Ballot::Weighted(points.iter().map(|(at, it)| (name(*at), number(*it))).collect())
            }
        }
    }
}

impl Rule<'_> {
    /// `find` gives the index of an option that the ballot names.
    pub fn read(
        &self,
        ballot: &Ballot,
        find: impl Fn(&str) -> Option<usize>,
    ) -> Result<Marks, Spoiled> {
        let find = |name: &String| find(name).ok_or(Spoiled::UnknownOption);
        let listed = matches!(self.method, Method::Approval(_) | Method::Runoff | Method::Pairwise);
        let mut marks = match (ballot, self.method) {
            (Ballot::One(name), Method::Single(_)) => Marks::One(find(name)?),
            (Ballot::One(name), _) if listed => Marks::Several(vec![find(name)?]),
            (Ballot::Several(names), _) if listed => {
                Marks::Several(names.iter().map(find).collect::<Result<_, _>>()?)
            }
            (Ballot::Weighted(points), Method::Score { .. } | Method::Quadratic { .. }) => {
                let point = |(name, given): (_, &serde_json::Number)| {
                    Ok((find(name)?, given.as_f64().ok_or(Spoiled::OutOfRange)?))
                };
                Marks::Weighted(points.iter().map(point).collect::<Result<_, _>>()?)
            }
            _ => return Err(Spoiled::Shape),
        };
        if let (Marks::Several(options), Method::Approval(_)) = (&mut marks, self.method) {
            let mut seen = HashSet::new();
            options.retain(|option| seen.insert(*option));
        }
        self.check(&marks).map(|()| marks)
    }

    fn check(&self, marks: &Marks) -> Result<(), Spoiled> {
        let (options, points): (HashSet<_>, Vec<_>) = marks.points().into_iter().unzip();
        let (in_range, supports) = match self.method {
            Method::Score { least, most } => (
                points.iter().all(|score| (least..=most).contains(score)),
                points.iter().any(|score| *score > least),
            ),
            Method::Quadratic { credits } => {
                let spent: f64 = points.iter().map(|given| given.floor()).sum();
                (points.iter().all(|given| *given >= 0.0) && spent <= credits, spent > 0.0)
            }
            Method::Runoff | Method::Pairwise => (true, !points.is_empty()),
            Method::Single(_) | Method::Approval(_) => (true, true),
        };
        match () {
            () if options.len() < points.len() => Err(Spoiled::Repeated),
            () if !in_range => Err(Spoiled::OutOfRange),
            () if !supports => Err(Spoiled::Blank),
            () => Ok(()),
        }
    }
}
