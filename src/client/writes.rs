//! The one way in which a write reaches a host.

use super::{Failure, RoomClient, room_client::header_value};
use crate::{protocol::*, writes::Delivery};

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Done(Box<Answered>),
    /// It did not take effect: the host said so, or it was never sent.
    Refused(Failure),
    /// It may have taken effect.
    Unknown(Failure),
}

impl Outcome {
    pub fn into_result(self) -> Result<Answered, Failure> {
        match self {
            Self::Done(answer) => Ok(*answer),
            Self::Refused(failure) | Self::Unknown(failure) => Err(failure),
        }
    }
}

impl From<Outcome> for Delivery {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Done(answer) => Self::Done(answer),
            Outcome::Refused(why @ Failure::Host(status, _)) => {
                Self::Refused(Some(status), why.to_string())
            }
            Outcome::Refused(why) => Self::Refused(None, why.to_string()),
            Outcome::Unknown(why) => Self::Unknown(why.to_string()),
        }
    }
}

impl RoomClient {
    /// Sends `write` once, with the fence as given. The one repeat that the contract allows is
    /// for a queued turn that was granted in mid-call, and so needs its epoch.
    pub async fn write(&self, write: &Write, fence: &Fence, key: &IdempotencyKey) -> Outcome {
        let outcome = self.write_once(write, fence, key).await;
        if let Outcome::Refused(failure) = &outcome
            && failure.code() == Some(code::TURN_FENCED)
            && let Write::Turn { operation, request_id, epoch: None } = write
            && *operation != TurnOperation::Request
            && let Ok(RoomRead { speaking_turn: Some(turn), .. }) = self.snapshot().await
            && let Some(grant) = turn.own_grant().filter(|grant| grant.request_id == *request_id)
        {
            let operation = *operation;
            let request_id = request_id.clone();
            let epoch = Some(grant.epoch.clone());
            return self
                .write_once(
                    &Write::Turn { operation, request_id, epoch },
                    fence,
                    &IdempotencyKey::fresh(),
                )
                .await;
        }
        outcome
    }

    async fn write_once(&self, write: &Write, fence: &Fence, key: &IdempotencyKey) -> Outcome {
        if let Err(failure) = self.clear_to_write(write).await {
            return Outcome::Refused(failure);
        }
        match self.send(write, fence, key).await {
            Ok(answer) => Outcome::Done(Box::new(answer)),
            Err(failure @ (Failure::NotSent(_) | Failure::Unreachable(..))) => {
                Outcome::Refused(failure)
            }
            Err(failure @ Failure::Host(status, _)) if status.is_client_error() => {
                Outcome::Refused(failure)
            }
            Err(failure) => Outcome::Unknown(failure),
        }
    }

    async fn clear_to_write(&self, write: &Write) -> Result<(), Failure> {
        let stop = |why: String| Err(Failure::NotSent(why));
        if self.seat.read_only {
            return stop("roomwatch was started with --read-only".to_owned());
        }
        // These two carry credentials in their bodies, and bring one back.
        if matches!(write, Write::CreateRoom { .. } | Write::Join { .. }) {
            self.may_carry_credentials()?;
        }
        self.budgets.write.hurry()?;
        let doubted = self.remote.is_doubted();
        match self.remote.discovery().await?.negotiate()? {
            Support::ReadOnly(why) => stop(why),
            Support::Base | Support::BaseExtended(_) if needs_coordination(write) => {
                stop("this host has no actions, artifacts or turns".to_owned())
            }
            _ if doubted => stop(
                "the host's protocol version changed; its discovery has now been read again"
                    .to_owned(),
            ),
            _ => Ok(()),
        }
    }

    async fn send(
        &self,
        write: &Write,
        fence: &Fence,
        key: &IdempotencyKey,
    ) -> Result<Answered, Failure> {
        let (method, below) = write.route();
        let mut request = self.request(method, &below)?;
        match write {
            Write::CreateRoom { password, .. } => {
                request.url = self.remote.url(&["api".to_owned(), "rooms".to_owned()])?;
                request.secrets.extend(password.clone());
            }
            Write::Join { invite, password, .. } => {
                request.secrets.extend(invite.iter().chain(password).cloned());
            }
            _ => {}
        }
        request.headers.insert(header::IDEMPOTENCY_KEY, header_value("key", key.as_str())?);
        if let Some(revision) = fence.revision.as_ref().filter(|_| write.is_room_fenced()) {
            request
                .headers
                .insert(header::EXPECTED_REVISION, header_value("revision", revision.as_str())?);
        }
        if let Some(observation) = fence.observation.as_ref().filter(|_| write.is_speech()) {
            request
                .headers
                .insert(header::OBSERVATION, header_value("observation", observation.expose())?);
            request.secrets.push(observation.clone());
        }
        request.grants_secret =
            matches!(write, Write::Invite { .. } | Write::Join { .. } | Write::CreateRoom { .. });
        request.body = Some(write.body().to_string());

        let reply = self.remote.send(request).await?;
        if let Some(version) =
            reply.version.clone().filter(|version| !VERSIONS.contains(&version.as_str()))
        {
            return Err(UnknownVersion(version).into());
        }
        let answer: Answered = reply.parse()?;
        match answer.answers(write) {
            true => Ok(answer),
            false => Err(Failure::Unreadable("it does not say what was done".to_owned())),
        }
    }
}

fn needs_coordination(write: &Write) -> bool {
    let (_, below) = write.route();
    below.first().is_some_and(|it| ["actions", "artifacts", "turns", "composing"].contains(&&**it))
}
