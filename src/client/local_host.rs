//! The user's own host, which is started by the first request that needs it.

use std::{sync::Arc, time::Duration};

use reqwest::{RequestBuilder, Response};
use tokio::sync::Mutex;

use super::{Client, Failure, Remote};
use crate::protocol::Origin;

/// Each of these may block for as long as a host takes to start.
pub trait LocalHost: Send + Sync {
    /// Where it is, or would be if it were started now.
    fn origin(&self) -> anyhow::Result<Origin>;
    /// Has it running, for a new room.
    fn start(&self) -> anyhow::Result<Origin>;
    /// Has it running if one of these rooms is its own. After an error, nothing may be sent.
    fn prepare_for(&self, origin: &Origin, rooms: &[String]) -> anyhow::Result<()>;
}

impl Client {
    pub fn with_local_host(self, host: impl LocalHost + 'static) -> Self {
        Self { local_host: Some(Arc::new(host)), ..self }
    }

    /// Where a new room goes, unless the user names another host.
    pub fn local_origin(&self) -> Option<Origin> {
        self.local_host.as_ref()?.origin().ok()
    }

    pub async fn start_local_host(&self) -> Result<Origin, Failure> {
        let host = self.local_host.clone();
        let host = host.ok_or_else(|| Failure::NotSent("there is no local host".to_owned()))?;
        aside(move || host.start()).await.map_err(Failure::NotSent)
    }
}

/// For an origin that may be the local host's.
pub(super) struct Readiness {
    host: Arc<dyn LocalHost>,
    /// How many seats it has been prepared for since a request last failed, if it has been.
    prepared: Mutex<Option<usize>>,
}

impl Readiness {
    pub fn of(origin: &Origin, client: &Client) -> Option<Self> {
        let host = client.local_host.clone().filter(|_| origin.is_loopback())?;
        Some(Self { host, prepared: Mutex::default() })
    }

    async fn prepare(&self, remote: &Remote) -> Result<(), Failure> {
        let mut prepared = self.prepared.lock().await;
        let count = Some(remote.seat_count());
        if *prepared != count {
            let host = self.host.clone();
            let origin = remote.origin.clone();
            let rooms = remote.slugs();
            let outcome = aside(move || host.prepare_for(&origin, &rooms)).await;
            outcome.map_err(|why| Failure::Unreachable(remote.origin.clone(), why))?;
            *prepared = count;
        }
        Ok(())
    }
}

impl Remote {
    /// Every request leaves by this, so no command has to think of starting the host.
    pub(super) async fn deliver(
        &self,
        request: RequestBuilder,
        patience: Duration,
    ) -> Result<Response, Failure> {
        let Some(local) = &self.local else { return self.within(patience, request.send()).await };
        let mut spare = request.try_clone();
        let mut request = request;
        loop {
            local.prepare(self).await?;
            let answer = self.within(patience, request.send()).await;
            if answer.is_err() {
                *local.prepared.lock().await = None;
            }
            request = match (answer, spare.take()) {
                // No connection was made, so even a write has not left yet.
                (Err(Failure::Unreachable(..)), Some(spare)) => spare,
                (answer, _) => return answer,
            };
        }
    }
}

async fn aside<T: Send + 'static>(
    work: impl FnOnce() -> anyhow::Result<T> + Send + 'static,
) -> Result<T, String> {
    let outcome = tokio::task::spawn_blocking(work).await.map_err(|error| error.to_string())?;
    outcome.map_err(|error| format!("{error:#}"))
}
