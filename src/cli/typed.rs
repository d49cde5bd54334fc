//! Values as people really type them: lengths of time, moments, and text that starts with a dash.

use std::{any::TypeId, path::PathBuf};

use clap::{
    ArgMatches, Command,
    builder::{PathBufValueParser, TypedValueParser},
    error::ErrorKind,
};
use jiff::{SignedDuration, Span, SpanRelativeTo, Timestamp, ToSpan, civil, tz::TimeZone};

use crate::store;

const TIMES_OF_DAY: [&str; 5] = ["%H:%M:%S", "%H:%M", "%I:%M:%S%p", "%I:%M%p", "%I%p"];

pub fn length_of_time(text: &str) -> Result<SignedDuration, &'static str> {
    if text.contains(':') {
        return Err("that reads as a time of day; give a length of time, such as 90s, 5m or 2h");
    }
    let length = signed_length(text).filter(|length| !length.is_negative());
    length.ok_or("expected a length of time, such as 90s, 5m or 2h")
}

fn signed_length(text: &str) -> Option<SignedDuration> {
    let span: Span = text.trim().to_lowercase().parse().ok()?;
    span.to_duration(SpanRelativeTo::days_are_24_hours()).ok()
}

/// A moment in the past, which may depend on the time now.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Since {
    Exactly(Timestamp),
    Ago(SignedDuration),
    Dated(civil::DateTime),
    /// The last time that the clock showed this.
    TimeOfDay(civil::Time),
    DaysAgo(i8, civil::Time),
}

impl std::str::FromStr for Since {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim();
        let lower = text.to_lowercase();
        let on_day = |word: &str, days| {
            let time = match lower.strip_prefix(word)?.trim() {
                "" => civil::Time::midnight(),
                time => time_of_day(time.trim_start_matches("at"))?,
            };
            Some(Self::DaysAgo(days, time))
        };
        // jiff would read 09:00:00 as nine hours.
        let ago = || signed_length(text).filter(|_| !text.contains(':'));
        (text.parse().ok().map(Self::Exactly))
            .or_else(|| text.parse().ok().map(Self::Dated))
            .or_else(|| time_of_day(&lower).map(Self::TimeOfDay))
            .or_else(|| on_day("today", 0))
            .or_else(|| on_day("yesterday", 1))
            .or_else(|| ago().map(|length| Self::Ago(length.abs())))
            .ok_or(
                "expected a length of time or a moment, such as 2h, 3d, 09:00, yesterday or 2027-03-01",
            )
    }
}

fn time_of_day(text: &str) -> Option<civil::Time> {
    let text = text.replace(' ', "");
    TIMES_OF_DAY.iter().find_map(|format| civil::Time::strptime(format, &text).ok())
}

impl Since {
    /// `now` is the host's time, since that is what a room's entries are stamped with.
    pub fn at(self, now: Timestamp, zone: &TimeZone) -> anyhow::Result<Timestamp> {
        let today = zone.to_datetime(now);
        let days_ago = |days: i8, time| {
            zone.to_timestamp(today.date().checked_sub(days.days())?.to_datetime(time))
        };
        let moment = match self {
            Self::Exactly(moment) => moment,
            Self::Ago(length) => now.checked_sub(length)?,
            Self::Dated(moment) => zone.to_timestamp(moment)?,
            Self::TimeOfDay(time) => days_ago(i8::from(time > today.time()), time)?,
            Self::DaysAgo(days, time) => days_ago(days, time)?,
        };
        anyhow::ensure!(moment <= now, "--since names a time that has not come yet");
        Ok(moment)
    }
}

/// Lets a flag's value start with a dash, an argument be a negative number, and a path be dropped.
pub fn lenient(command: Command) -> Command {
    let command = command.mut_args(|arg| match arg.get_value_parser().type_id() {
        kind if kind == TypeId::of::<PathBuf>() => {
            arg.value_parser(PathBufValueParser::new().map(|path| store::typed_path(&path)))
        }
        _ => arg,
    });
    let command = command.mut_args(|arg| match arg.get_action().takes_values() {
        true if arg.is_positional() => arg.allow_negative_numbers(true),
        true => arg.allow_hyphen_values(true),
        false => arg,
    });
    command.mut_subcommands(lenient)
}

/// In `--about --json`, the value has been forgotten: one of the command's own flags is never one.
pub fn refuse_flags_as_values(command: &Command, given: &ArgMatches) -> Result<(), clap::Error> {
    let flags = || command.get_arguments().filter_map(|arg| Some((arg, arg.get_long()?)));
    let is_flag = |value: &std::ffi::OsStr| {
        let name = value.to_str().and_then(|value| value.strip_prefix("--")?.split('=').next());
        name == Some("help") || flags().any(|(_, long)| Some(long) == name)
    };
    for (arg, long) in flags() {
        let mut values =
            given.try_get_raw(arg.get_id().as_str()).ok().flatten().into_iter().flatten();
        if let Some(flag) = values.find(|value| is_flag(value)) {
            let why = format!("--{long} needs a value before {}\n", flag.display());
            return Err(clap::Error::raw(ErrorKind::InvalidValue, why));
        }
    }
    match given.subcommand().and_then(|(name, given)| Some((command.find_subcommand(name)?, given)))
    {
        Some((command, given)) => refuse_flags_as_values(command, given),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_moment_is_read_as_it_was_meant() {
        let zone = TimeZone::fixed(jiff::tz::offset(2));
        let now: Timestamp = "2027-03-10T12:00:00+02:00".parse().unwrap();
        for (typed, meant) in [
            ("2h", "10T10:00:00"),
            ("-2H", "10T10:00:00"),
            ("3 days ago", "07T12:00:00"),
            ("09:00", "10T09:00:00"),
            ("9:30:15", "10T09:30:15"),
            ("13:00:00", "09T13:00:00"),
            ("9 AM", "10T09:00:00"),
            ("5:30pm", "09T17:30:00"),
            ("today", "10T00:00:00"),
            ("Yesterday", "09T00:00:00"),
            ("yesterday at 09:00", "09T09:00:00"),
            ("2027-03-01", "01T00:00:00"),
            ("2027-03-01 08:15", "01T08:15:00"),
            ("2027-03-01T08:15:00Z", "01T10:15:00"),
        ] {
            let meant: Timestamp = format!("2027-03-{meant}+02:00").parse().unwrap();
            assert_eq!(typed.parse::<Since>().unwrap().at(now, &zone).unwrap(), meant, "{typed}");
        }
        for typed in ["soon", "25:00:00", "7", "yesterdays"] {
            assert!(typed.parse::<Since>().is_err(), "{typed}");
        }
    }

    #[test]
    fn a_time_of_day_is_never_taken_for_a_length_of_time() {
        assert_eq!(length_of_time("1D"), Ok(SignedDuration::from_hours(24)));
        assert!(length_of_time("17:00:00").unwrap_err().contains("time of day"));
        assert!(length_of_time("-5m").is_err());
    }
}
