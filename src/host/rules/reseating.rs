//! Giving a seat to a new process, in the place of one that has died.
//!
//! The seat keeps its name, its role and all that it owes: nothing is answered or waived for it.

use super::{
    invites::{InviteStatus, StoredInvite},
    *,
};

impl Room {
    pub(super) fn seats_filled_by_invite(&self) -> HashSet<&ParticipantId> {
        let invites = self.rows.invites.all().iter();
        invites.filter_map(|invite| invite.accepted_participant_id.as_ref()).collect()
    }

    /// Ends the seat's token and every invite that leads to it, and answers with a new invite.
    pub(super) fn reseat(&mut self, who: &Member, whom: &str, entropy: &Secret) -> Ruling {
        require!(
            who.operator,
            Refusal::denied("only the operator can give a seat to a new process")
        );
        let member = self.member_called(whom)?.clone();
        let seat = Some(member.id.clone());
        let invites = self.rows.invites.all().iter();
        let old: Vec<_> =
            invites.filter(|it| it.accepted_participant_id == seat).cloned().collect();
        let Some(last) = old.last() else {
            let message = "only a seat that was filled by invite can be given to a new process";
            return Err(Refusal::conflict("participant.not_invited", message));
        };

        let data = json!({ "name": member.name, "seat_id": member.id });
        self.publish(News::mirrored("participant.reseated", who, data));
        let (code, token) = self.mint_invite(entropy);
        let new = StoredInvite {
            code,
            token: Sha256::of(&token),
            label: member.name.clone(),
            role: member.role.clone(),
            // The seat is counted already, so no vote waits for the invite as well.
            expected: false,
            status: InviteStatus::Pending,
            created_at: self.now,
            expires_at: None,
            accepted_at: None,
            revoked_at: None,
            ..last.clone()
        };
        let answer = self.issue_invite(who, new, &token);
        for invite in old.into_iter().filter(|invite| invite.status != InviteStatus::Revoked) {
            let status = InviteStatus::Revoked;
            let revoked_at = Some(self.now);
            self.rows.invites.put(StoredInvite { status, revoked_at, ..invite });
        }
        self.rows.members.put(Member { token: None, agent: None, ..member.clone() });
        self.stop_listening(&member.id);
        self.presence.composing.remove(&member.id);
        self.presence.told.retain(|(id, ..)| *id != member.id);
        self.end_turns_of(&member.id);
        Ok(answer)
    }

    /// A join with such an invite. A later one with the same invite is an ordinary recovery.
    pub(super) fn retake_seat(&mut self, member: &Member, invite: StoredInvite) {
        if invite.status == InviteStatus::Pending {
            let status = InviteStatus::Accepted;
            let accepted_at = Some(self.now);
            let news =
                News::event("invite.accepted", Some(member), json!({ "label": invite.label }));
            self.publish(news.entry("joined", json!({ "role": member.role, "reseated": true })));
            self.rows.invites.put(StoredInvite { status, accepted_at, ..invite });
        }
    }
}
