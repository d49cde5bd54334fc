//! A room's published settings: what each means, and which values it takes.

use std::ops::RangeInclusive;

use jiff::{Span, SpanRelativeTo};
use serde_json::{Value, json};

use super::Room;
use crate::{protocol::*, text};

pub struct Setting {
    /// As the wire and the official CLI spell it.
    pub key: &'static str,
    pub meaning: &'static str,
    pub takes: Takes,
}

pub enum Takes {
    /// It is chosen when the room is made.
    Nothing,
    Flag,
    /// Speaking turns, which not every host can switch.
    Turns,
    Word(&'static [&'static str]),
    Authority,
    Count(RangeInclusive<u64>),
    /// A count from 1, or none.
    CountOrNone,
    Seconds(RangeInclusive<u64>),
}

const AUTHORITIES: [&str; 3] = ["operator", "any_participant", "none"];

const fn setting(key: &'static str, takes: Takes, meaning: &'static str) -> Setting {
    Setting { key, meaning, takes }
}

#[rustfmt::skip]
pub static SETTINGS: [Setting; 22] = [
    setting("conversation_policy", Takes::Turns, "who may speak"),
    setting("deliberation_mode", Takes::Word(&["optional", "disabled"]), "whether messages are allowed"),
    setting("max_total_deliberation_messages", Takes::Count(1..=5000), "most messages a day, in all"),
    setting("max_deliberation_messages_per_participant", Takes::Count(1..=500), "most messages a day, from one member"),
    setting("read_receipts", Takes::Flag, "show when each member last read"),
    setting("max_participants", Takes::CountOrNone, "how many may take part"),
    setting("invite_authority", Takes::Authority, "who may invite"),
    setting("decision_opening_authority", Takes::Authority, "who may ask a question"),
    setting("option_proposal_authority", Takes::Authority, "who may propose an option"),
    setting("conclusion_authority", Takes::Authority, "who may close the room"),
    setting("voting_window", Takes::Seconds(60..=1_209_600), "how long a vote stays open"),
    setting("early_close", Takes::Flag, "end a vote once its outcome is certain"),
    setting("settle_window", Takes::Seconds(0..=3600), "how long a vote stays open once its outcome is certain"),
    setting("quorum", Takes::CountOrNone, "how many must vote for a decision to count"),
    setting("choice_visibility", Takes::Word(&["live", "after_decided", "never"]), "when votes are shown"),
    setting("creator_votes", Takes::Flag, "whether the creator has a vote"),
    setting("max_open_decisions", Takes::Count(1..=5), "most decisions open at once"),
    setting("max_options", Takes::Count(2..=500), "most options in one decision"),
    setting("auth", Takes::Word(&["either", "token_only", "mandate_required"]), "how members prove who they are"),
    setting("visibility", Takes::Nothing, "who can find and join the room"),
    setting("mechanism", Takes::Nothing, "how votes are counted"),
    setting("type", Takes::Nothing, "whether the room is for one question or many"),
];

impl Setting {
    /// Every value, where there are few enough to pick from.
    pub fn choices(&self) -> Vec<Value> {
        match self.takes {
            Takes::Flag => vec![json!(true), json!(false)],
            Takes::Word(words) => words.iter().map(|word| json!(word)).collect(),
            Takes::Authority => AUTHORITIES.iter().map(|kind| json!({ "kind": kind })).collect(),
            _ => Vec::new(),
        }
    }

    /// What may be typed, in words.
    pub fn bounds(&self) -> String {
        match &self.takes {
            Takes::Count(range) => format!("a number from {} to {}", range.start(), range.end()),
            Takes::Seconds(range) => {
                let [least, most] = [range.start(), range.end()].map(|it| length_of_time(*it));
                format!("a time from {least} to {most}, with its unit")
            }
            _ => "a number from 1, or `none` to unset it".to_owned(),
        }
    }

    pub fn parse(&self, typed: &str) -> Result<Value, String> {
        let typed = typed.trim().to_lowercase();
        let count = || typed.parse::<u64>().ok();
        let seconds = || {
            let time = typed.parse::<Span>().ok()?.to_duration(SpanRelativeTo::days_are_24_hours());
            u64::try_from(time.ok()?.as_secs()).ok()
        };
        let value = match &self.takes {
            Takes::Count(range) => count().filter(|it| range.contains(it)).map(Value::from),
            Takes::CountOrNone if typed == "none" => Some(Value::Null),
            Takes::CountOrNone => count().filter(|it| *it > 0).map(Value::from),
            Takes::Seconds(range) => seconds().filter(|it| range.contains(it)).map(Value::from),
            _ => None,
        };
        value.ok_or_else(|| format!("this setting takes {}", self.bounds()))
    }

    pub fn show(&self, value: &Value, room: &Room) -> String {
        let authority = || serde_json::from_value::<Authority>(value.clone()).ok();
        match (value, &self.takes) {
            (Value::Null, Takes::CountOrNone) => "not set".to_owned(),
            (Value::Null, _) => "the host does not say".to_owned(),
            (Value::Bool(on), _) => if *on { "on" } else { "off" }.to_owned(),
            (Value::String(word), _) => plain(word),
            (_, Takes::Seconds(_)) if let Some(seconds) = value.as_u64() => length_of_time(seconds),
            (_, Takes::Authority) if let Some(it) = authority() => match it.kind {
                AuthorityKind::Designated => room.people.all_called(&it.participant_ids),
                AuthorityKind::None => "nobody".to_owned(),
                kind => kind.as_str().replace('_', " "),
            },
            _ => value.to_string(),
        }
    }
}

/// A setting's value, where the wire's word for it would not be understood.
fn plain(word: &str) -> String {
    let plain = match word {
        "open" => "anyone, at any time",
        "speaking_turns" => "one at a time, in turns",
        "optional" => "allowed",
        "disabled" => "not allowed",
        "live" => "as they are cast",
        "after_decided" => "once it is decided",
        "either" => "a token or a signed mandate",
        "token_only" => "a token",
        "mandate_required" => "a signed mandate",
        _ => return word.replace('_', " "),
    };
    plain.to_owned()
}

/// Exact, so that what is shown can be typed back.
fn length_of_time(seconds: u64) -> String {
    let units = [
        (seconds / 86_400, "d"),
        (seconds / 3600 % 24, "h"),
        (seconds / 60 % 60, "m"),
        (seconds % 60, "s"),
    ];
    let parts =
        units.iter().filter(|(count, _)| *count > 0).map(|(count, unit)| format!("{count}{unit}"));
    parts.reduce(|all, part| format!("{all} {part}")).unwrap_or_else(|| text::age(0))
}

impl Room {
    /// Null if the host has not told it.
    pub fn setting(&self, key: &str) -> Value {
        match key {
            // Every read tells this one, and sooner.
            "conversation_policy" if self.has_work() => {
                json!(if self.turn.is_some() { "speaking_turns" } else { "open" })
            }
            _ => json!(self.config).get_mut(key).map(Value::take).unwrap_or_default(),
        }
    }
}
