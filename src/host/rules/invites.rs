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
pub struct Invitation {
    /// Its public name, which admits nobody.
    code: String,
    token: Sha256,
    pub label: String,
    pub role: Role,
    pub expected: bool,
    pub status: InviteStatus,
    created_at: Timestamp,
    pub expires_at: Option<Timestamp>,
    pub accepted_at: Option<Timestamp>,
    pub accepted_participant_id: Option<ParticipantId>,
    revoked_at: Option<Timestamp>,
}

impl Row for Invitation {
    const KIND: &str = "invite";
    type Key = String;

    fn key(&self) -> String {
        self.code.clone()
    }

    fn is_listed(&self) -> bool {
        self.status == InviteStatus::Pending
    }
}

impl Invitation {
    pub fn to_wire(&self) -> Value {
        present(merged(json!(self), json!({ "token": null, "binding": { "kind": "token" } })))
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
        require!(
            new.binding.is_none_or(|binding| binding["kind"] == "token"),
            Refusal::unavailable("this host has no accounts, so an invite's binding must be token")
        );
        require!(
            new.expires_at.is_none_or(|expiry| expiry > self.now),
            Refusal::invalid("expires_at must be in the future")
        );
        require!(
            self.rows.invites.listed().len() < members::MOST,
            Refusal::conflict("room.at_capacity", "this room has too many pending invites")
        );

        let token = format!("it_{}", entropy.expose());
        let invite = Invitation {
            code: format!("inv_{}", self.new_id()),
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
        };
        let data = json!({ "label": invite.label, "role": invite.role });
        let entry = json!({ "name": invite.label, "role": invite.role });
        self.publish(News::event("invite.created", Some(who), data).entry("invite_created", entry));
        self.rows.invites.put(invite.clone());
        self.reconsider_decisions();

        let command = format!("grp join {} --invite {token}", self.url());
        Ok(present(json!({
            "slug": self.head.slug,
            "about": self.head.about,
            "invite": invite.to_wire(),
            "invite_token": token,
            "join_url": self.url(),
            "paste_block": format!("You are invited to a GRP room. To join, run:\n\n{command}\n"),
            "join_command": command,
        })))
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
        let invites: Vec<_> = self.rows.invites.all().iter().map(Invitation::to_wire).collect();
        Ok(json!({ "slug": self.head.slug, "invites": invites }))
    }

    pub(super) fn redeemable(&self, token: &Secret) -> Ruling<&Invitation> {
        let hash = Sha256::of(token.expose());
        let invite = self.rows.invites.all().iter().find(|invite| {
            invite.token == hash
                && invite.status != InviteStatus::Revoked
                && invite.expires_at.is_none_or(|expiry| expiry > self.now)
        });
        invite.ok_or_else(|| {
            Refusal::forbidden("invite.invalid", "that invite is unknown, expired or revoked")
        })
    }

    /// Invited participants who have not joined. While there are any, no vote ends early.
    pub(super) fn awaited(&self) -> impl Iterator<Item = &Invitation> {
        self.rows
            .invites
            .listed()
            .filter(|invite| invite.expected && invite.role == Role::Participant)
    }

    pub(super) fn expire_invites(&mut self) {
        let due = |invite: &&Invitation| invite.expires_at.is_some_and(|expiry| expiry <= self.now);
        for invite in self.rows.invites.listed().filter(due).cloned().collect::<Vec<_>>() {
            self.rows.invites.put(Invitation { status: InviteStatus::Expired, ..invite });
        }
    }
}
