//! Who is in a room, and what to call them.

use std::collections::BTreeMap;

use crate::protocol::*;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct People {
    me: Option<ParticipantId>,
    my_role: Option<Role>,
    /// From the full read, in joining order.
    pub members: Vec<Participant>,
    pub invites: Vec<Invite>,
    /// From the plain read: names only.
    pub roster: Roster,
    /// Names picked up from any read, so that few have to wait for the full one.
    names: BTreeMap<ParticipantId, String>,
}

impl People {
    pub(super) fn new(me: Option<ParticipantId>) -> Self {
        Self { me, ..Self::default() }
    }

    pub fn me(&self) -> Option<&ParticipantId> {
        self.me.as_ref()
    }

    pub fn is_me(&self, id: &ParticipantId) -> bool {
        self.me() == Some(id)
    }

    pub fn my_role(&self) -> Option<&Role> {
        self.my_role.as_ref().or_else(|| Some(&self.member(self.me()?)?.role))
    }

    pub fn member(&self, id: &ParticipantId) -> Option<&Participant> {
        self.members.iter().find(|member| member.id == *id)
    }

    /// The members who can act, as opposed to observers.
    pub fn participants(&self) -> impl Iterator<Item = &Participant> {
        self.members.iter().filter(|member| member.role == Role::Participant)
    }

    /// The name as the host gives it, which is what entries carry.
    pub fn given_name(&self, id: &ParticipantId) -> Option<&str> {
        self.names.get(id).map(String::as_str)
    }

    /// A name that stands for this id alone.
    pub fn name(&self, id: &ParticipantId) -> String {
        match self.given_name(id) {
            Some(name) if self.is_ambiguous(name) => format!("{name}#{}", id.short()),
            Some(name) => name.to_owned(),
            None => format!("participant {}", id.short()),
        }
    }

    /// Like [`Self::name`], but the reader is "you".
    pub fn called(&self, id: &ParticipantId) -> String {
        if self.is_me(id) { "you".to_owned() } else { self.name(id) }
    }

    pub fn all_called<'a>(&self, ids: impl IntoIterator<Item = &'a ParticipantId>) -> String {
        crate::text::list(&ids.into_iter().map(|id| self.called(id)).collect::<Vec<_>>())
    }

    /// Whether a name could be taken for someone else's, the reader's "you" included.
    pub fn is_ambiguous(&self, name: &str) -> bool {
        let same = |other: &str| other.trim() == name.trim();
        name.trim().eq_ignore_ascii_case("you")
            || self.names.values().filter(|other| same(other)).nth(1).is_some()
            || self.roster.joined.iter().filter(|other| same(&other.name)).nth(1).is_some()
    }

    /// The one participant with this name, if there is just one.
    pub fn id_of(&self, name: &str) -> Option<&ParticipantId> {
        let found = self.names.iter().find(|(_, other)| *other == name);
        found.map(|(id, _)| id).filter(|_| !self.is_ambiguous(name))
    }

    pub(super) fn learn(&mut self, id: &ParticipantId, name: Option<&str>) {
        if let Some(name) = name {
            self.names.insert(id.clone(), name.to_owned());
        }
    }

    pub(super) fn learn_from_read(&mut self, read: &RoomRead) {
        if let Some(you) = &read.you {
            self.me = Some(you.participant_id.clone());
            self.learn(&you.participant_id, Some(&you.name));
        }
        self.my_role = read.you.as_ref().map(|you| you.role.clone()).or(read.role.clone());
        for signal in read.composing.iter() {
            self.learn(&signal.participant_id, signal.display_name.as_deref());
        }
        for artifact in read.artifacts.iter().flat_map(|list| list.iter()) {
            for review in
                artifact.review_status.current.iter().chain(&artifact.review_status.superseded)
            {
                self.learn(&review.reviewer_id, review.display_name.as_deref());
            }
        }
    }

    pub(super) fn learn_from_full(&mut self, members: Vec<Participant>, invites: Vec<Invite>) {
        for member in &members {
            self.learn(&member.id, member.display_name.as_deref());
        }
        (self.members, self.invites) = (members, invites);
    }
}
