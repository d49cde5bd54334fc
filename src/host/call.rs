//! A call on a room, whichever door it came by. REST and MCP each make one, and do nothing else.

use std::{sync::Arc, time::Instant};

use bytes::Bytes;
use http::Method;
use serde::Deserialize;

use super::{
    issuers::open_mandate,
    outside::Source,
    rooms::{Host, Slot},
    rules::{Credentials, Mandate, Query, Ruling, WriteCall, operation, parse},
    secrets,
};
use crate::protocol::{Answered, CallKind, Fence, Secret};

/// What a caller sent to say who they are.
#[derive(Clone, Default)]
pub struct Presented {
    pub token: Option<Secret>,
    pub password: Option<Secret>,
    pub mandate: Option<Secret>,
}

#[derive(Default)]
pub struct Call {
    pub source: Source,
    pub slug: String,
    pub method: Method,
    /// The path below the room.
    pub path: Vec<String>,
    pub query: Query,
    pub body: Bytes,
    pub presented: Presented,
    pub fence: Fence,
    pub retry_key: Option<String>,
    /// `X-Confirm-Delete`.
    pub confirmation: Option<String>,
}

#[derive(Deserialize)]
struct PasswordInBody {
    password: Option<Secret>,
}

impl Call {
    fn is_read(&self) -> bool {
        matches!(self.method, Method::GET | Method::HEAD)
    }

    /// The path with whatever the caller chose left out, since that might be a credential.
    pub fn route(&self) -> String {
        let is_word = |part: &&str| {
            part.len() <= 14 && part.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-')
        };
        let parts = self.path.iter().take(5).map(|it| Some(it.as_str()).filter(is_word));
        let parts: Vec<_> = parts.map(|part| part.unwrap_or("*")).collect();
        format!("{} /{}", self.method, parts.join("/"))
    }
}

impl Host {
    /// The answer, as JSON text.
    pub async fn answer(&self, call: &Call) -> Ruling<String> {
        let began = Instant::now();
        let answer = match self.admit(call).await {
            Ok((slot, credentials)) => self.carry_out(&slot, call, credentials).await,
            // The slug may then be anything that the caller chose, even a credential.
            Err(refusal) if call.source.is_outside() || self.slot(&call.slug).is_err() => {
                return Err(refusal);
            }
            Err(refusal) => Err(refusal),
        };
        let room = &call.slug;
        let ms = began.elapsed().as_millis() as u64;
        match &answer {
            Err(refusal) => {
                let status = refusal.status.as_u16();
                let code = &refusal.error.code;
                tracing::info!(%room, status, %code, ms, "{}", call.route());
            }
            Ok(_) if call.is_read() => tracing::debug!(%room, status = 200, ms, "{}", call.route()),
            Ok(_) => tracing::info!(%room, status = 200, ms, "{}", call.route()),
        }
        answer
    }

    async fn carry_out(
        &self,
        slot: &Arc<Slot>,
        call: &Call,
        credentials: Credentials,
    ) -> Ruling<String> {
        let path: Vec<_> = call.path.iter().map(String::as_str).collect();
        let kind = operation(call.method.as_str(), &path);
        let mut logging = self.log_call(slot, &credentials, kind.clone());
        let answer = self.apply_rules(slot, call, credentials, &path).await;
        logging.end((&answer).into());
        if let (CallKind::Reseat, Ok(answer), Some(told)) = (kind, &answer, &self.reseated) {
            _ = parse::<Answered>(answer.as_bytes())?.invite_token.map(|invite| told.send(invite));
        }
        answer
    }

    async fn apply_rules(
        &self,
        slot: &Arc<Slot>,
        call: &Call,
        credentials: Credentials,
        path: &[&str],
    ) -> Ruling<String> {
        let answer = match (&call.method, path) {
            (&Method::GET, ["next-action"]) => {
                self.next_action(slot, &credentials, &call.query).await?
            }
            _ if call.is_read() => {
                self.visit(slot, |room| room.read(&credentials, path, &call.query)).await?
            }
            (&Method::DELETE, []) => {
                self.delete(slot, &credentials, call.confirmation.as_deref()).await?
            }
            (method, path) => {
                let write = WriteCall {
                    method: method.clone(),
                    path,
                    body: &call.body,
                    credentials,
                    fence: call.fence.clone(),
                    retry_key: call.retry_key.as_deref(),
                    entropy: secrets::entropy(),
                };
                let answer = self.visit(slot, |room| room.write(&write)).await?;
                if path == ["composing"] {
                    // Nothing was saved, so nothing has rung.
                    slot.bell.send_replace(());
                }
                return Ok(answer);
            }
        };
        Ok(answer.to_string())
    }

    /// Does the slow part of checking what was presented: a password's hash, a mandate's signature.
    pub(super) async fn credentials(&self, slot: &Slot, call: &Call) -> Ruling<Credentials> {
        let Presented { token, password: offered, .. } = call.presented.clone();
        let offered = match call.path == ["join"] {
            true => parse::<PasswordInBody>(&call.body)?.password,
            false => offered.filter(|_| token.is_none()),
        };
        let mut password = None;
        if let Some(offered) = offered
            && let Some(hash) =
                self.visit(slot, |room| Ok(room.password_hash().map(String::from))).await?
        {
            password = Some(secrets::is_password(offered, hash).await);
        }
        let mandate = self.mandate(&call.presented).await?;
        Ok(Credentials { token, password, mandate, outside: false })
    }

    pub async fn mandate(&self, presented: &Presented) -> Ruling<Option<Arc<Mandate>>> {
        let Some(text) = &presented.mandate else { return Ok(None) };
        // Boxed, so that every other call does not carry room for a fetch.
        Ok(Some(Box::pin(open_mandate(text, &self.issuers)).await?.into()))
    }
}
