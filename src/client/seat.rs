//! A room's address with the credentials to use there.

use crate::{protocol::*, room::RoomName};

#[derive(Clone, Debug)]
pub struct Seat {
    pub address: Address,
    /// What the user calls the room.
    pub name: Option<RoomName>,
    pub token: Option<Secret>,
    pub password: Option<Secret>,
    pub participant: Option<ParticipantId>,
    pub source: SeatSource,
    /// No write leaves this seat, whatever asks for one.
    pub read_only: bool,
}

/// Where the credentials came from, which the header shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SeatSource {
    Anonymous,
    Saved,
    Environment,
    Url,
    Demo,
}

impl Seat {
    pub fn anonymous(address: Address) -> Self {
        let source = SeatSource::Anonymous;
        Self {
            address,
            name: None,
            token: None,
            password: None,
            participant: None,
            source,
            read_only: false,
        }
    }

    /// The seat that the answer to a join, or to the creation of a room, grants.
    pub fn granted(mut address: Address, answer: &Answered, source: SeatSource) -> Self {
        if let Some(slug) = &answer.slug {
            address.slug.clone_from(slug);
        }
        let token = answer.participant_token.clone();
        let participant = answer.participant_id.clone();
        Self { token, participant, source, ..Self::anonymous(address) }
    }

    pub fn room_name(&self) -> &str {
        self.name.as_ref().map_or(&self.address.slug, RoomName::as_str)
    }

    /// Whether that name would be taken for this room.
    pub fn goes_by(&self, name: &RoomName) -> bool {
        name.is(self.room_name()) || name.is(&self.address.slug)
    }

    pub fn describe_credential(&self) -> &'static str {
        match (self.source, self.token.is_some()) {
            (SeatSource::Anonymous, _) => "no credential",
            (SeatSource::Saved, _) => "saved seat",
            (SeatSource::Environment, true) => "GRP_TOKEN",
            (SeatSource::Environment, false) => "GRP_ROOM_PASSWORD",
            (SeatSource::Url, true) => "token from the URL",
            (SeatSource::Url, false) => "password from the URL",
            (SeatSource::Demo, _) => "scripted agents",
        }
    }

    pub fn secrets(&self) -> Vec<Secret> {
        self.token.iter().chain(&self.password).cloned().collect()
    }
}
