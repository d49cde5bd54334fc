//! Seats: joining, recovering one, and roles.

use super::{invites::InviteStatus, settings::Visibility, *};

/// The most seats that a room can have.
pub const MOST: usize = 1000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Member {
    pub id: ParticipantId,
    pub name: String,
    pub role: Role,
    pub operator: bool,
    pub token: Option<Sha256>,
    /// Whose mandates hold this seat.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<mandates::Agent>,
    pub joined_at: Timestamp,
    pub voted_at: Option<Timestamp>,
}

impl Row for Member {
    const KIND: &str = "member";
    type Key = ParticipantId;

    fn key(&self) -> ParticipantId {
        self.id.clone()
    }

    fn is_listed(&self) -> bool {
        self.takes_part()
    }
}

impl Member {
    pub fn takes_part(&self) -> bool {
        self.role == Role::Participant
    }

    /// Work is done with a token, so none is asked of a seat that only a mandate holds.
    pub fn can_work(&self) -> bool {
        self.takes_part() && self.token.is_some()
    }

    /// How events name someone.
    pub fn mention(&self) -> Value {
        json!({ "participant_id": self.id, "display_name": self.name })
    }

    /// The answer to their join.
    fn welcome(&self, token: Option<String>) -> Value {
        let did = self.agent.as_ref().map(|agent| &agent.did);
        let own =
            json!({ "participant_id": self.id, "role": self.role, "participant_token": token });
        merged(own, present(json!({ "agent_did": did })))
    }

    /// How receipts name someone.
    pub fn urn(&self) -> String {
        let agent = self.agent.as_ref().filter(|_| self.token.is_none());
        agent.map_or_else(|| format!("participant:{}", self.id), |agent| agent.did.clone())
    }
}

#[derive(Deserialize)]
pub struct Join {
    display_name: Option<String>,
    invite: Option<Secret>,
}

#[derive(Deserialize)]
pub struct NewRole {
    role: Role,
}

pub fn check_role(role: &Role) -> Ruling<()> {
    require!(!matches!(role, Role::Other(_)), unknown_word("role", "participant or observer"));
    Ok(())
}

impl Room {
    /// The first seat in a room is its operator's.
    pub(super) fn new_member(&mut self, name: String, role: Role) -> Member {
        let member = Member {
            id: ParticipantId::new(self.new_id()),
            name,
            role,
            operator: self.rows.members.all().is_empty(),
            token: None,
            agent: None,
            joined_at: self.now,
            voted_at: None,
        };
        let data = json!({ "display_name": member.name, "role": member.role });
        let news = News::event("participant.joined", Some(&member), data);
        self.publish(news.entry("joined", json!({ "role": member.role })));
        member
    }

    pub(super) fn join(
        &mut self,
        join: Join,
        credentials: &Credentials,
        entropy: &Secret,
    ) -> Ruling {
        let password = credentials.password;
        let mandate = credentials.mandate.as_deref();
        let name = optional(text, "display_name", join.display_name, limit::NAME)?;
        if let Some(mandate) = mandate {
            match self.mandated_seat(mandate)? {
                Some(member) => return Ok(member.welcome(None)),
                None => self.check_did_free(mandate)?,
            }
        }
        let invite = join.invite.map(|token| self.redeemable(&token, mandate).cloned());
        let invite = invite.transpose()?;
        if invite.is_none() && self.head.settings.visibility == Visibility::Private {
            require!(password != Some(false), access::wrong_password());
            require!(
                password == Some(true),
                Refusal::forbidden(code::INVITE_REQUIRED, "this room is private")
                    .hint("join with an invite, or with its password if it has one")
                    .details(self.doorplate())
            );
        }

        let recovered = invite.as_ref().and_then(|invite| invite.accepted_participant_id.as_ref());
        let member = match recovered.and_then(|id| self.rows.members.get(id)).cloned() {
            Some(member) => {
                if let Some(invite) = invite {
                    self.retake_seat(&member, invite);
                }
                member
            }
            None => self.admit(name, invite)?,
        };
        let member = Member { token: None, agent: mandate.map(Mandate::agent), ..member };
        self.rows.members.put(member.clone());
        let token = mandate.is_none().then(|| self.issue_token(member.clone(), entropy));
        self.log_join(&member.id);
        self.reconsider_decisions();
        Ok(member.welcome(token))
    }

    fn admit(
        &mut self,
        name: Option<String>,
        invite: Option<invites::StoredInvite>,
    ) -> Ruling<Member> {
        let role = invite.as_ref().map_or(Role::Participant, |invite| invite.role.clone());
        let seats = self.rows.members.all().len();
        require!(seats < MOST, Refusal::conflict("room.at_capacity", "this room has no seat left"));
        self.check_capacity(&role)?;
        // Agents on one machine all send its profile's name.
        let name = invite.as_ref().map(|invite| invite.label.clone()).or(name);
        let member = self.new_member(name.unwrap_or_else(|| format!("participant-{seats}")), role);
        if let Some(mut invite) = invite {
            invite.status = InviteStatus::Accepted;
            invite.accepted_at = Some(self.now);
            invite.accepted_participant_id = Some(member.id.clone());
            let data = json!({ "label": invite.label });
            self.publish(News::event("invite.accepted", Some(&member), data));
            self.rows.invites.put(invite);
        }
        Ok(member)
    }

    fn check_capacity(&self, role: &Role) -> Ruling<()> {
        let most = self.head.settings.max_participants.unwrap_or(MOST);
        require!(
            *role == Role::Observer || self.rows.members.listed().len() < most,
            Refusal::conflict(
                "room.at_capacity",
                format!("this room is full at {most} participants")
            )
        );
        Ok(())
    }

    pub(super) fn set_role(
        &mut self,
        who: &Member,
        whom: &str,
        NewRole { role }: NewRole,
    ) -> Ruling {
        require!(who.operator, Refusal::denied("only the operator can change a role"));
        check_role(&role)?;
        let mut member = self.member_called(whom)?.clone();
        require!(!member.operator, Refusal::denied("the operator's own role cannot change"));
        if member.role != role {
            self.check_capacity(&role)?;
            member.role = role;
            self.rows.members.put(member.clone());
            let data = json!({ "role": member.role, "updated_by": who.mention() });
            let news = News::event("participant.role_updated", Some(&member), data).by(who);
            self.publish(news.entry("role_updated", json!({ "role": member.role })));
            self.presence.composing.remove(&member.id);
            self.end_ineligible_turns();
            self.reconsider_decisions();
        }
        let member = json!({ "id": member.id, "display_name": member.name, "role": member.role });
        Ok(json!({ "slug": self.head.slug, "participant": member }))
    }

    /// By id, or by a name that only one member has.
    pub(super) fn member_called(&self, called: &str) -> Ruling<&Member> {
        if let Some(member) = self.rows.members.get(&ParticipantId::new(called)) {
            return Ok(member);
        }
        let mut named = self.rows.members.all().iter().filter(|member| member.name == called);
        match (named.next(), named.next()) {
            (Some(member), None) => Ok(member),
            (None, _) => Err(Refusal::not_found("participant")),
            _ => Err(Refusal::invalid("several members have that name; give an id")),
        }
    }

    /// Someone who can be given work.
    pub(super) fn participant(&self, field: &str, id: &ParticipantId) -> Ruling<&Member> {
        let member = self.rows.members.get(id).filter(|member| member.can_work());
        let message = || format!("{field} must name a participant who joined for a token");
        member.ok_or_else(|| Refusal::invalid(message()))
    }

    pub(super) fn name_of(&self, id: &ParticipantId) -> &str {
        self.rows.members.get(id).map_or("", |member| &member.name)
    }

    pub(super) fn votes(&self, member: &Member) -> bool {
        member.takes_part() && (self.head.settings.creator_votes || !member.operator)
    }

    /// Those whose votes the room waits for, and if they can work, their reviews and reports.
    pub(super) fn voters(&self) -> impl Iterator<Item = &Member> {
        self.rows.members.listed().filter(|member| self.votes(member))
    }
}
