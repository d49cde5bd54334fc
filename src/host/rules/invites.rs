//! Invites. One that has been accepted remains the way to recover its seat.

use super::*;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum InviteStatus {
    Pending,
    Accepted,
    Revoked,
    Expired,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct StoredInvite {
    /// Its public name, which admits nobody.
    pub code: String,
    pub token: Sha256,
    pub label: String,
    pub role: Role,
    pub expected: bool,
    pub status: InviteStatus,
    pub created_at: Timestamp,
    pub expires_at: Option<Timestamp>,
    pub accepted_at: Option<Timestamp>,
    pub accepted_participant_id: Option<ParticipantId>,
    pub revoked_at: Option<Timestamp>,
    /// The issuer whose mandate must come with it.
    pub principal: Option<String>,
}

impl Row for StoredInvite {
    const KIND: &str = "invite";
    type Key = String;

    fn key(&self) -> String {
        self.code.clone()
    }

    fn is_listed(&self) -> bool {
        self.status == InviteStatus::Pending
    }
}

impl StoredInvite {
    pub fn to_wire(&self) -> Value {
        let binding = match &self.principal {
            Some(principal) => json!({ "kind": "principal", "value": principal }),
            None => json!({ "kind": "token" }),
        };
        present(merged(
            json!(self),
            json!({ "token": null, "principal": null, "binding": binding }),
        ))
    }
}

impl Refusal {
    pub fn invalid_invite() -> Self {
        let message = "that invite is unknown, expired, revoked, or bound to someone else";
        Self::forbidden("invite.invalid", message)
    }
}

#[derive(Deserialize)]
pub struct NewInvite {
    label: String,
    role: Option<Role>,
    expected: Option<bool>,
    expires_at: Option<Timestamp>,
    binding: Option<Value>,
}

impl Room {
    fn may_invite(&self, who: &Member) -> Ruling<()> {
        self.authorize(who, &self.head.settings.invite_authority, "manage invites")
    }

    pub(super) fn invite(&mut self, who: &Member, new: NewInvite, entropy: &Secret) -> Ruling {
        self.may_invite(who)?;
        text("label", &new.label, limit::NAME)?;
        let role = new.role.unwrap_or(Role::Participant);
        members::check_role(&role)?;
        let binding = new.binding.filter(|binding| binding["kind"] != "token");
        let principal = binding.map(|binding| {
            require!(
                binding["kind"] == "principal",
                Refusal::unavailable("this host has no accounts: bind to a token or a principal")
            );
            let value = binding["value"].as_str().unwrap_or_default();
            line("binding.value", value, 500).map(|()| value.to_owned())
        });
        let principal = principal.transpose()?;
        require!(
            new.expires_at.is_none_or(|expiry| expiry > self.now),
            Refusal::invalid("expires_at must be in the future")
        );
        require!(
            self.rows.invites.listed().len() < members::MOST,
            Refusal::conflict("room.at_capacity", "this room has too many pending invites")
        );

        let (code, token) = self.mint_invite(entropy);
        let invite = StoredInvite {
            code,
            token: Sha256::of(&token),
            label: new.label,
            role,
            expected: new.expected.unwrap_or(true),
            status: InviteStatus::Pending,
            created_at: self.now,
            expires_at: new.expires_at,
            accepted_at: None,
            accepted_participant_id: None,
            revoked_at: None,
            principal,
        };
        Ok(self.issue_invite(who, invite, &token))
    }

    /// A new invite's code and token.
    pub(super) fn mint_invite(&mut self, entropy: &Secret) -> (String, String) {
        (format!("inv_{}", self.new_id()), format!("it_{}", entropy.expose()))
    }

    pub(super) fn issue_invite(
        &mut self,
        who: &Member,
        invite: StoredInvite,
        token: &str,
    ) -> Value {
        let data = json!({ "label": invite.label, "role": invite.role });
        let reseated = invite.accepted_participant_id.is_some().then_some(true);
        let entry =
            present(json!({ "name": invite.label, "role": invite.role, "reseated": reseated }));
        self.publish(News::event("invite.created", Some(who), data).entry("invite_created", entry));
        self.rows.invites.put(invite.clone());
        self.reconsider_decisions();

        let url = self.url_for(true);
        let command = format!("grp join {url} --invite {token}");
        present(json!({
            "slug": self.head.slug,
            "about": self.head.about,
            "invite": invite.to_wire(),
            "invite_token": token,
            "join_url": url,
            "roomwatch_public_url": self.charter.public_url,
            "paste_block": format!("You are invited to a GRP room. To join, run:\n\n{command}\n"),
            "join_command": command,
        }))
    }

    pub(super) fn revoke_invite(&mut self, who: &Member, code: &str) -> Ruling {
        self.may_invite(who)?;
        let invite = self.rows.invites.get(&code.to_owned()).cloned();
        let mut invite = invite.ok_or_else(|| Refusal::not_found("invite"))?;
        if invite.status != InviteStatus::Revoked {
            (invite.status, invite.revoked_at) = (InviteStatus::Revoked, Some(self.now));
            self.publish(News::mirrored("invite.revoked", who, json!({ "name": invite.label })));
            self.rows.invites.put(invite.clone());
            self.reconsider_decisions();
        }
        Ok(json!({ "slug": self.head.slug, "invite": invite.to_wire() }))
    }

    pub(super) fn invite_list(&self, who: &Member) -> Ruling {
        self.may_invite(who)?;
        let invites: Vec<_> = self.rows.invites.all().iter().map(StoredInvite::to_wire).collect();
        Ok(json!({ "slug": self.head.slug, "invites": invites }))
    }

    pub(super) fn redeemable(
        &self,
        token: &Secret,
        mandate: Option<&Mandate>,
    ) -> Ruling<&StoredInvite> {
        let hash = Sha256::of(token.expose());
        let invite = self.rows.invites.all().iter().find(|invite| {
            let is_bound = |it: &String| mandate.is_some_and(|by| by.is_from(it));
            invite.token == hash
                && invite.principal.iter().all(is_bound)
                && invite.status != InviteStatus::Revoked
                && invite.expires_at.is_none_or(|expiry| expiry > self.now)
        });
        invite.ok_or_else(Refusal::invalid_invite)
    }

    /// Invited participants who have not joined. While there are any, no vote ends early.
    pub(super) fn awaited(&self) -> impl Iterator<Item = &StoredInvite> {
        self.rows
            .invites
            .listed()
            .filter(|invite| invite.expected && invite.role == Role::Participant)
    }

    pub(super) fn expire_invites(&mut self) {
        let due =
            |invite: &&StoredInvite| invite.expires_at.is_some_and(|expiry| expiry <= self.now);
        for invite in self.rows.invites.listed().filter(due).cloned().collect::<Vec<_>>() {
            self.rows.invites.put(StoredInvite { status: InviteStatus::Expired, ..invite });
        }
    }
}
