//! Who is calling, and what they may see and do.

use super::{settings::Visibility, *};

/// What a caller presented. A password and a mandate's signature are checked outside the rules,
/// because that is slow.
#[derive(Clone, Default)]
pub struct Credentials {
    pub token: Option<Secret>,
    /// Whether the password was right, if one was given.
    pub password: Option<bool>,
    /// Where there is one, it is the credential, and a token beside it counts for nothing.
    pub mandate: Option<Arc<Mandate>>,
    /// Whether they are on another machine.
    pub outside: bool,
}

/// Every token ever issued, so that one replaced by a later join can be told from a wrong one.
#[derive(Serialize, Deserialize)]
pub struct Token {
    hash: Sha256,
    seat: ParticipantId,
}

impl Row for Token {
    const KIND: &str = "token";
    type Key = Sha256;

    fn key(&self) -> Sha256 {
        self.hash.clone()
    }
}

pub fn wrong_password() -> Refusal {
    Refusal::unauthorized("auth.invalid_password", "that is not this room's password")
}

impl Refusal {
    pub fn invalid_token() -> Self {
        Self::unauthorized("auth.invalid_token", "this room does not know that token")
    }
}

impl Room {
    pub fn password_hash(&self) -> Option<&str> {
        self.head.password.as_deref()
    }

    /// Saves the member with a new token, which ends any earlier one.
    pub(super) fn issue_token(&mut self, mut member: Member, entropy: &Secret) -> String {
        let token = format!("t_{}", entropy.expose());
        member.token = Some(Sha256::of(&token));
        self.rows.tokens.put(Token { hash: Sha256::of(&token), seat: member.id.clone() });
        self.rows.members.put(member);
        token
    }

    pub(super) fn seat(&self, credentials: &Credentials) -> Ruling<&Member> {
        match &credentials.mandate {
            Some(mandate) => self.mandated_seat(mandate)?.ok_or_else(|| self.join_required()),
            None => self.token_seat(credentials),
        }
    }

    /// For what no mandate opens.
    pub(super) fn token_seat(&self, credentials: &Credentials) -> Ruling<&Member> {
        require!(credentials.mandate.is_none(), mandates::token_needed());
        let token = credentials.token.as_ref().ok_or_else(|| {
            Refusal::unauthorized("auth.required", "this needs a participant token")
                .hint("join the room, then send the token as Authorization: Bearer")
        })?;
        let hash = Sha256::of(token.expose());
        let member =
            self.rows.tokens.get(&hash).and_then(|token| self.rows.members.get(&token.seat));
        let member = member.ok_or_else(Refusal::invalid_token)?;
        require!(
            member.token == Some(hash),
            Refusal::unauthorized(
                code::TOKEN_SUPERSEDED,
                "this seat has gone to another process, by its invite or by the operator's doing"
            )
        );
        Ok(member)
    }

    /// The seat that a token was issued for, whether or not it has been replaced since.
    pub(super) fn seat_once_held(&self, credentials: &Credentials) -> Option<&ParticipantId> {
        Some(&self.rows.tokens.get(&Sha256::of(credentials.token.as_ref()?.expose()))?.seat)
    }

    /// Whether the caller has a seat or a good invite. A token that was replaced counts too, so
    /// that the rules can tell its holder so.
    pub fn knows(&self, credentials: &Credentials, invite: Option<&Secret>) -> bool {
        let mandate = credentials.mandate.as_deref();
        self.seat(credentials).is_ok()
            || mandate.is_none() && self.seat_once_held(credentials).is_some()
            || invite.is_some_and(|invite| self.redeemable(invite, mandate).is_ok())
    }

    /// Admits a reader, with their seat if they have one.
    pub fn reader(&self, credentials: &Credentials) -> Ruling<Option<&Member>> {
        let seat = match (&credentials.mandate, &credentials.token) {
            (Some(mandate), _) => self.mandated_seat(mandate)?,
            (None, Some(_)) => Some(self.token_seat(credentials)?),
            (None, None) => None,
        };
        match (self.head.settings.visibility, credentials.password) {
            _ if seat.is_some() => Ok(seat),
            (Visibility::Public, _) | (Visibility::Private, Some(true)) => Ok(None),
            (Visibility::Private, Some(false)) => Err(wrong_password()),
            _ => Err(self.join_required()),
        }
    }

    fn join_required(&self) -> Refusal {
        Refusal::forbidden(code::JOIN_REQUIRED, "join this room first")
            .hint(format!("POST /api/rooms/{}/join, then read with your token", self.head.slug))
            .details(self.doorplate())
    }

    /// When it was created, and how a list of the caller's rooms shows it.
    pub fn listing(&self, credentials: &Credentials) -> Ruling<(Timestamp, Value)> {
        let Head { slug, about, created_at, .. } = &self.head;
        let listing = json!({
            "slug": slug,
            "url": self.url(),
            "about": about,
            "status": self.status(),
            "role": self.seat(credentials)?.role,
            "created_at": created_at,
        });
        Ok((*created_at, listing))
    }

    /// All that someone outside a room may know of it.
    pub fn doorplate(&self) -> Value {
        json!({
            "slug": self.head.slug,
            "visibility": self.head.settings.visibility,
            "join_required": self.head.settings.visibility != Visibility::Public,
            "password_supported": self.head.password.is_some(),
        })
    }

    pub(super) fn holds(&self, who: &Member, authority: &Authority) -> bool {
        who.takes_part()
            && match authority.kind {
                AuthorityKind::AnyParticipant => true,
                AuthorityKind::Operator => who.operator,
                AuthorityKind::Designated => authority.participant_ids.contains(&who.id),
                AuthorityKind::None | AuthorityKind::Other(_) => false,
            }
    }

    /// `deed` completes "you may not …".
    pub(super) fn authorize(&self, who: &Member, authority: &Authority, deed: &str) -> Ruling<()> {
        let allowed = match authority.kind {
            AuthorityKind::Operator => "only its operator",
            AuthorityKind::Designated => "only designated participants",
            AuthorityKind::AnyParticipant => "only participants",
            AuthorityKind::None | AuthorityKind::Other(_) => "nobody",
        };
        require!(
            self.holds(who, authority),
            Refusal::denied(format!("this room allows {allowed} to {deed}"))
        );
        Ok(())
    }
}
