//! The reads of one room, from one seat.

use std::sync::Arc;

use http::{HeaderMap, HeaderValue, Method, header::AUTHORIZATION};
use serde::de::DeserializeOwned;

use super::{
    Failure, Remote, Reply, Seat, VersionCache,
    budget::Budgets,
    remote::Request,
    throttle::{Permit, Urgency},
};
use crate::protocol::*;

/// Below the timeout of a read, and the default of the contract.
const LONG_POLL_SECONDS: &str = "25";
/// How many reads of one room run side by side.
const AT_ONCE: usize = 12;
/// roomwatch's own host has no limit on reads, so there a command waits for fewer round trips.
const AT_ONCE_ON_OWN_HOST: usize = 120;

#[derive(Clone)]
pub struct RoomClient {
    pub remote: Arc<Remote>,
    pub seat: Arc<Seat>,
    pub(super) headers: HeaderMap,
    pub(super) budgets: Arc<Budgets>,
    pub(super) patience: Option<fn(String)>,
    /// A command is waiting for all that it reads.
    pub(super) is_awaited: bool,
    pub(super) cache: Option<Arc<dyn VersionCache>>,
    pub(super) urgency: Urgency,
}

impl RoomClient {
    pub(super) fn new(
        remote: Arc<Remote>,
        seat: Seat,
        cache: Option<Arc<dyn VersionCache>>,
    ) -> Result<Self, Failure> {
        let mut headers = HeaderMap::new();
        headers.insert(header::ACCEPT_PROTOCOL, HeaderValue::from_static(ACCEPTED));
        if let Some(token) = &seat.token {
            headers.insert(
                AUTHORIZATION,
                header_value("token", &format!("Bearer {}", token.expose()))?,
            );
        } else if let Some(password) = &seat.password {
            headers.insert(header::PASSWORD, header_value("password", password.expose())?);
        }
        let budgets = remote.budgets_of(&seat);
        let client = Self {
            remote,
            seat: Arc::new(seat),
            headers,
            budgets,
            patience: None,
            is_awaited: false,
            cache,
            urgency: Urgency::Need,
        };
        if !client.seat.secrets().is_empty() {
            client.may_carry_credentials()?;
        }
        Ok(client)
    }

    /// For a command that has one answer to give, so that none of its reads is left for later.
    pub fn awaited(self) -> Self {
        Self { is_awaited: true, ..self }
    }

    pub(super) fn with_urgency(&self, urgency: Urgency) -> Self {
        Self { urgency, ..self.clone() }
    }

    /// How many reads are worth running side by side.
    pub fn reads_at_once(&self) -> usize {
        let is_unlimited = self.is_awaited && self.remote.throttle.is_own_host();
        if is_unlimited { AT_ONCE_ON_OWN_HOST } else { AT_ONCE }
    }

    /// Waits for this seat's turn among the host's rooms.
    pub(super) async fn place_at_the_host(&self) -> Permit<'_> {
        let is_alone = self.remote.followed() <= 1;
        let urgency = if is_alone { self.urgency.min(Urgency::Alone) } else { self.urgency };
        self.remote.throttle.place(urgency).await
    }

    pub(super) fn may_carry_credentials(&self) -> Result<(), Failure> {
        if self.remote.trusted {
            return Ok(());
        }
        let host = self.remote.origin.host();
        Err(Failure::NotSent(format!(
            "credentials would go to {host} over plain HTTP. Use https, or add \"{host}\" to plain_http_hosts in config.toml"
        )))
    }

    pub(super) fn request(&self, method: Method, below: &[String]) -> Result<Request<'_>, Failure> {
        let address = &self.seat.address;
        let url = self
            .remote
            .url(&[&["api".into(), "rooms".into(), address.slug.clone()], below].concat())?;
        let headers = self.headers.clone();
        let secrets = self.seat.secrets();
        Ok(Request {
            budget: if method == Method::GET { &self.budgets.read } else { &self.budgets.write },
            enough: &[],
            method,
            url,
            headers,
            body: None,
            room: Some(address),
            secrets,
            grants_secret: false,
        })
    }

    /// Reads a path below the room.
    pub async fn fetch(&self, below: &[&str], query: &[(&str, &str)]) -> Result<Reply, Failure> {
        self.fetch_until(below, query, &[]).await
    }

    /// Stops once the members of the answer that are `enough` have come.
    pub(super) async fn fetch_until(
        &self,
        below: &[&str],
        query: &[(&str, &str)],
        enough: &'static [&'static str],
    ) -> Result<Reply, Failure> {
        let read = || async {
            self.budgets.read.place().await;
            let _place = self.place_at_the_host().await;
            let request = Request { enough, ..self.reading(below, query)? };
            tokio::select! {
                reply = self.remote.send(request) => reply,
                never = self.remote.pulse.listen() => match never {},
            }
        };
        self.persist(&self.budgets.read, read).await
    }

    pub(super) fn reading(
        &self,
        below: &[&str],
        query: &[(&str, &str)],
    ) -> Result<Request<'_>, Failure> {
        let below: Vec<_> = below.iter().map(|&segment| segment.to_owned()).collect();
        let mut request = self.request(Method::GET, &below)?;
        if !query.is_empty() {
            request.url.query_pairs_mut().extend_pairs(query);
        }
        Ok(request)
    }

    pub async fn discovery(&self) -> Result<Arc<Discovery>, Failure> {
        self.persist(&self.remote.budget, || self.remote.discovery()).await
    }

    pub async fn get<T: DeserializeOwned>(
        &self,
        below: &[&str],
        query: &[(&str, &str)],
    ) -> Result<T, Failure> {
        self.fetch(below, query).await?.parse()
    }

    pub async fn snapshot(&self) -> Result<RoomRead, Failure> {
        self.room_read(&[]).await
    }

    pub(super) async fn room_read(&self, query: &[(&str, &str)]) -> Result<RoomRead, Failure> {
        Ok(RoomRead { since_last_read: None, ..self.get(&[], query).await? })
    }

    /// One page, and where the next starts if there is one.
    pub async fn delta(&self, since: Seq) -> Result<(RoomRead, Option<Seq>), Failure> {
        self.page(since, &[]).await
    }

    pub(super) async fn page(
        &self,
        since: Seq,
        more: &[(&str, &str)],
    ) -> Result<(RoomRead, Option<Seq>), Failure> {
        let read = self.room_read(&[&[("since", &*since.to_string())], more].concat()).await?;
        let next = read.next_since(since);
        let head = read.page.as_ref().and_then(|page| page.room_event);
        if next.is_some_and(|next| next <= since || head.is_some_and(|head| next > head)) {
            return Err(Failure::Unreadable("its pages go round in a circle".to_owned()));
        }
        Ok((read, next))
    }

    pub async fn action(&self, id: &ActionId) -> Result<ActionRead, Failure> {
        let read: ActionRead = self.get(&["actions", id.as_str()], &[]).await?;
        as_asked(read.action.id == *id, read)
    }

    pub async fn rounds(&self, id: &ActionId) -> Result<ReviewHistory, Failure> {
        let read: ReviewHistory = self.get(&["actions", id.as_str()], &[("reviews", "1")]).await?;
        as_asked(read.action.id == *id, ReviewHistory { rounds_before: None, ..read })
    }

    /// Always asks the host, and so brings the reviews too. [`Self::versions`] asks only once.
    pub async fn version(&self, id: &ArtifactId, pick: &Pick) -> Result<ArtifactRead, Failure> {
        let (key, value) = match pick {
            Pick::Id(version) => ("revision", version.to_string()),
            Pick::Number(ordinal) => ("version", ordinal.to_string()),
        };
        let read: ArtifactRead = self.get(&["artifacts", id.as_str()], &[(key, &value)]).await?;
        let version = read.revision.as_ref().filter(|version| pick.matches(&version.head));
        if version
            .and_then(|version| version.content.as_ref())
            .is_some_and(|text| text.len() > limit::CONTENT_BYTES)
        {
            return Err(Failure::Unreadable(
                "the version is over the limit of 262,144 bytes".to_owned(),
            ));
        }
        let read = as_asked(read.artifact.id == *id && version.is_some(), read)?;
        if let (Some(cache), Some(version)) = (&self.cache, &read.revision) {
            cache.keep(id, &read.artifact.name, version);
        }
        Ok(read)
    }

    pub async fn artifact(&self, id: &ArtifactId) -> Result<ArtifactRead, Failure> {
        let read: ArtifactRead =
            self.get(&["artifacts", id.as_str()], &[("view", "metadata")]).await?;
        as_asked(read.artifact.id == *id, read)
    }

    /// The keys come from the room's own origin, wherever the outcome says that they are.
    pub async fn verify_receipts(&self) -> Result<receipt::Verdict, Failure> {
        let (discovery, outcome) = tokio::try_join!(self.discovery(), self.get(&["outcome"], &[]))?;
        discovery.negotiate()?;
        Ok(receipt::verify(&outcome, &self.seat.address.slug, &discovery.keys))
    }

    /// Returns when a queued turn is granted, when something else happens, or after a while.
    pub(super) async fn wait_for_turn(
        &self,
        request: &TurnRequestId,
        since: Seq,
    ) -> Result<Reply, Failure> {
        let since = since.to_string();
        let query = [
            ("for", "activity"),
            ("turn_request", request.as_str()),
            ("since_seq", &since),
            ("wait", LONG_POLL_SECONDS),
        ];
        let budget = &self.budgets.watch;
        budget.place().await;
        self.remote.send(Request { budget, ..self.reading(&["next-action"], &query)? }).await
    }
}

fn as_asked<T>(is_so: bool, read: T) -> Result<T, Failure> {
    is_so
        .then_some(read)
        .ok_or_else(|| Failure::Unreadable("it is not what was asked for".to_owned()))
}

pub(super) fn header_value(what: &str, text: &str) -> Result<HeaderValue, Failure> {
    let unfit =
        |_| Failure::NotSent(format!("the {what} has characters that a header cannot carry"));
    let mut value = HeaderValue::from_str(text).map_err(unfit)?;
    value.set_sensitive(true);
    Ok(value)
}
