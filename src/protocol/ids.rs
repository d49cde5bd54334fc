//! Ids, counters and hashes, each a type of its own so that one cannot stand in for another.

use std::{fmt, sync::Arc};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::Digest;

macro_rules! opaque {
    ($($(#[$doc:meta])* $name:ident),* $(,)?) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
        pub struct $name(Arc<str>);

        impl $name {
            pub fn new(text: impl Into<Arc<str>>) -> Self {
                Self(text.into())
            }

            pub fn as_str(&self) -> &str {
                &self.0
            }

            /// Enough of it to tell two apart on screen.
            pub fn short(&self) -> &str {
                &self.0[..self.0.floor_char_boundary(8)]
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.pad(&self.0)
            }
        }
    )*};
}

opaque!(
    ParticipantId,
    ActionId,
    ArtifactId,
    /// One immutable version of an artifact: a "revision id" on the wire.
    VersionId,
    ReviewId,
    DecisionId,
    /// The retry identity of one request for the speaking turn.
    TurnRequestId,
    IdempotencyKey,
    /// Lower-case hex over a version's UTF-8 content.
    Sha256,
);

impl Sha256 {
    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        Self::new(const_hex::encode(sha2::Sha256::digest(bytes)))
    }
}

impl std::str::FromStr for Sha256 {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let bytes = const_hex::decode(text.trim()).ok().filter(|bytes| bytes.len() == 32);
        Ok(Self::new(const_hex::encode(bytes.ok_or("a SHA-256 should be 64 hexadecimal digits")?)))
    }
}

impl TurnRequestId {
    /// `now` must be the host's time: it refuses ids from more than five minutes ahead.
    pub fn fresh(now: Timestamp) -> Self {
        Self::new(format!("{:013}_{}", now.as_millisecond(), uuid::Uuid::new_v4()))
    }

    /// When it was made, by its maker's clock.
    pub fn made_at(&self) -> Option<Timestamp> {
        Timestamp::from_millisecond(self.0.split_once('_')?.0.parse().ok()?).ok()
    }
}

impl IdempotencyKey {
    pub fn fresh() -> Self {
        Self::new(uuid::Uuid::new_v4().to_string())
    }
}

/// A revision or epoch: up to 64 decimal digits, and deliberately without an order.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Counter(Arc<str>);

impl Counter {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl std::str::FromStr for Counter {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let fits = (1..=64).contains(&text.len()) && text.bytes().all(|it| it.is_ascii_digit());
        fits.then(|| Self(text.into())).ok_or("a revision should be 1 to 64 decimal digits")
    }
}

impl From<u64> for Counter {
    fn from(value: u64) -> Self {
        Self(value.to_string().into())
    }
}

impl fmt::Display for Counter {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&self.0)
    }
}

macro_rules! numbered {
    ($($(#[$doc:meta])* $name:ident),* $(,)?) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
        pub struct $name(pub u64);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    )*};
}

numbered!(
    /// An event's place in its room, and so the cursor of a delta read.
    Seq,
    /// A decision's number in its room.
    DecisionNumber,
    /// A version's number within its artifact, from 1.
    Ordinal,
);

/// A token, password, invite or observation. It prints as nothing; only serialising reveals it.
#[derive(Clone, Debug)]
pub struct Secret(secrecy::SecretString);

impl Secret {
    /// What stands in its place in a log or a recording.
    pub const HIDDEN: &str = "(hidden)";

    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into().into())
    }

    pub fn expose(&self) -> &str {
        secrecy::ExposeSecret::expose_secret(&self.0)
    }
}

impl PartialEq for Secret {
    fn eq(&self, other: &Self) -> bool {
        self.expose() == other.expose()
    }
}

impl Serialize for Secret {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.expose())
    }
}

impl<'de> Deserialize<'de> for Secret {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(Self::new)
    }
}

/// Declares a set of wire words that a later host may add to. Unknown ones are kept in `Other`.
macro_rules! open_enum {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $word:literal),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        #[serde(from = "String", into = "String")]
        pub enum $name {
            $($variant,)*
            Other(Box<str>),
        }

        impl $name {
            pub fn as_str(&self) -> &str {
                match self {
                    $(Self::$variant => $word,)*
                    Self::Other(word) => word,
                }
            }
        }

        impl From<String> for $name {
            fn from(word: String) -> Self {
                match word.as_str() {
                    $($word => Self::$variant,)*
                    _ => Self::Other(word.into()),
                }
            }
        }

        impl From<$name> for String {
            fn from(value: $name) -> Self {
                value.as_str().to_owned()
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }
    };
}
pub(crate) use open_enum;
