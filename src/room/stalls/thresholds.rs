//! How long, or how often, something may happen before it counts. Each rule declares its own.

use std::collections::BTreeMap;

use jiff::SignedDuration;

use super::Rule;

/// A setting under `[stalls]`, and what holds when it is not set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Threshold {
    pub name: &'static str,
    pub usual: Limit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Time(SignedDuration),
    Count(u32),
}

/// A threshold that is a length of time.
#[derive(Clone, Copy)]
pub(super) struct Time(pub &'static str, pub SignedDuration);

/// A threshold that is a number of times.
#[derive(Clone, Copy)]
pub(super) struct Count(pub &'static str, pub u32);

impl Time {
    pub const fn minutes(name: &'static str, minutes: i64) -> Self {
        Self(name, SignedDuration::from_mins(minutes))
    }

    pub const fn declared(self) -> Threshold {
        Threshold { name: self.0, usual: Limit::Time(self.1) }
    }
}

impl Count {
    pub const fn declared(self) -> Threshold {
        Threshold { name: self.0, usual: Limit::Count(self.1) }
    }
}

/// The thresholds that the user has changed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Thresholds(BTreeMap<&'static str, Limit>);

impl Thresholds {
    /// Every threshold that a rule declares, once each.
    pub fn known() -> impl Iterator<Item = Threshold> {
        let declared = Rule::ALL.iter().flat_map(|rule| rule.thresholds());
        declared.map(|it| (it.name, it)).collect::<BTreeMap<_, _>>().into_values()
    }

    pub fn set(&mut self, threshold: Threshold, limit: Limit) {
        match limit == threshold.usual {
            true => self.0.remove(threshold.name),
            false => self.0.insert(threshold.name, limit),
        };
    }

    pub fn get(&self, name: &str) -> Option<Limit> {
        self.0.get(name).copied()
    }

    pub(super) fn time(&self, Time(name, usual): Time) -> SignedDuration {
        if let Some(Limit::Time(time)) = self.get(name) { time } else { usual }
    }

    pub(super) fn count(&self, Count(name, usual): Count) -> usize {
        let count = if let Some(Limit::Count(count)) = self.get(name) { count } else { usual };
        count.max(1) as usize
    }
}
