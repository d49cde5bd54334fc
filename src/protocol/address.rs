//! Where a room is, parted from any secret that was pasted with it.

use std::fmt;

use serde::{Deserialize, Serialize};
use url::{Host, Url};

use super::Secret;

/// Where `roomwatch serve` listens, and what the official CLI calls `local`.
pub const LOCAL_HOST: &str = "http://127.0.0.1:3001";

/// Scheme, host and port. Every call for a room goes to its origin and nowhere else.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Origin(Url);

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Address {
    pub origin: Origin,
    pub slug: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct PastedSecrets {
    pub token: Option<Secret>,
    pub password: Option<Secret>,
    pub invite: Option<Secret>,
}

/// None of these repeats the input, which may hold a secret.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum BadAddress {
    #[error("that is not a valid URL: {0}")]
    Syntax(#[from] url::ParseError),
    #[error("the URL must start with https:// or http://")]
    Scheme,
    #[error("the URL has a user name or password before the host, which GRP does not use")]
    UserInfo,
    #[error("the URL names no room: it should look like https://HOST/r/SLUG")]
    NoRoom,
}

impl BadAddress {
    /// What a person types without a scheme is not meant as a relative URL.
    pub fn as_typed(self) -> Self {
        match self {
            Self::Syntax(url::ParseError::RelativeUrlWithoutBase) => Self::Scheme,
            other => other,
        }
    }
}

impl Origin {
    pub fn parse(text: &str) -> Result<Self, BadAddress> {
        Self::of(&Url::parse(text)?)
    }

    fn of(url: &Url) -> Result<Self, BadAddress> {
        if !matches!(url.scheme(), "http" | "https") {
            return Err(BadAddress::Scheme);
        }
        if !url.username().is_empty() || url.password().is_some() {
            return Err(BadAddress::UserInfo);
        }
        Ok(Self(Url::parse(&url.origin().ascii_serialization())?))
    }

    pub fn is_loopback(&self) -> bool {
        match self.0.host() {
            Some(Host::Ipv4(ip)) => ip.is_loopback(),
            Some(Host::Ipv6(ip)) => ip.is_loopback(),
            name => name == Some(Host::Domain("localhost")),
        }
    }

    pub fn is_encrypted(&self) -> bool {
        self.0.scheme() == "https"
    }

    /// The host, with its port if that is not the usual one.
    pub fn authority(&self) -> &str {
        self.0.authority()
    }

    pub fn host(&self) -> &str {
        self.0.host_str().unwrap_or_default()
    }

    /// The URL of a path. Ids come from the host, so each stays one escaped segment; those that
    /// cannot (`.`, `..` and the empty one) give `None`.
    pub fn url(&self, segments: &[String]) -> Option<Url> {
        if segments.iter().any(|segment| matches!(segment.as_str(), "" | "." | "..")) {
            return None;
        }
        let mut url = self.0.clone();
        url.path_segments_mut().ok()?.clear().extend(segments);
        Some(url)
    }
}

impl TryFrom<String> for Origin {
    type Error = BadAddress;

    fn try_from(text: String) -> Result<Self, BadAddress> {
        Self::parse(&text)
    }
}

impl From<Origin> for String {
    fn from(origin: Origin) -> Self {
        origin.to_string()
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.0.as_str().trim_end_matches('/'))
    }
}

impl Address {
    /// Reads `<origin>/r/<slug>` or `<origin>/api/rooms/<slug>`.
    pub fn parse(text: &str) -> Result<(Self, PastedSecrets), BadAddress> {
        let url = Url::parse(text)?;
        let origin = Origin::of(&url)?;
        let path: Vec<_> = url.path().split('/').filter(|part| !part.is_empty()).collect();
        let (["r", slug] | ["api", "rooms", slug]) = path[..] else {
            return Err(BadAddress::NoRoom);
        };
        if !is_slug(slug) {
            return Err(BadAddress::NoRoom);
        }
        let fragment = url::form_urlencoded::parse(url.fragment().unwrap_or_default().as_bytes());
        let pairs = url.query_pairs().chain(fragment);
        let secret = |name: &str| {
            let found = pairs.clone().find(|(key, value)| key == name && !value.is_empty());
            found.map(|(_, value)| Secret::new(value))
        };
        let secrets = PastedSecrets {
            token: secret("token"),
            password: secret("password"),
            invite: secret("invite"),
        };
        Ok((Self { origin, slug: slug.to_owned() }, secrets))
    }
}

pub fn is_slug(text: &str) -> bool {
    !text.is_empty()
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._~".contains(&byte))
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/r/{}", self.origin, self.slug)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_leave_the_address() {
        let (address, secrets) =
            Address::parse(" HTTPS://Host.example/api/rooms/abc/?token=t%201#invite=i ").unwrap();
        assert_eq!(address.to_string(), "https://host.example/r/abc");
        assert_eq!(secrets.token, Some(Secret::new("t 1")));
        assert_eq!(secrets.invite, Some(Secret::new("i")));
        assert!(!format!("{secrets:?}").contains("t 1"));
    }

    #[test]
    fn what_is_not_a_room_is_refused_by_name() {
        assert_eq!(Address::parse("ftp://host/r/a"), Err(BadAddress::Scheme));
        assert_eq!(Address::parse("https://me:pw@host/r/a"), Err(BadAddress::UserInfo));
        assert_eq!(Address::parse("https://host/rooms"), Err(BadAddress::NoRoom));
    }

    #[test]
    fn an_id_cannot_leave_its_segment() {
        let origin = Origin::parse("http://localhost:9").unwrap();
        let url = |id: &str| origin.url(&["actions".into(), id.into()]).map(String::from);
        assert_eq!(url("../x?y#z").unwrap(), "http://localhost:9/actions/..%2Fx%3Fy%23z");
        assert_eq!(url(".."), None);
    }
}
