//! Who is in a room, and what to call them.

use std::{collections::BTreeMap, sync::OnceLock};

use foldhash::{HashMap, HashSet};

use crate::protocol::*;

#[derive(Clone, Debug, Default)]
pub struct People {
    pub(super) me: Option<ParticipantId>,
    pub(super) my_role: Option<Role>,
    /// From the full read, in joining order.
    pub members: Vec<Participant>,
    pub invites: Vec<Invite>,
    /// From the plain read: names only.
    pub roster: Roster,
    /// Names picked up from any read, so that few have to wait for the full one.
    pub(super) names: BTreeMap<ParticipantId, String>,
    pub(super) index: OnceLock<Index>,
}

/// So that naming everyone in a crowd does not go through the crowd for each.
#[derive(Clone, Debug)]
pub(super) struct Index {
    members: HashMap<ParticipantId, usize>,
    ids: HashMap<String, ParticipantId>,
    places: HashMap<String, usize>,
    /// Names that two people go by, trimmed.
    shared: HashSet<String>,
}

impl Index {
    fn of(people: &People) -> Self {
        let joined = || people.roster.joined.iter().map(|joined| &joined.name);
        let mut shared = HashSet::default();
        for names in [people.names.values().collect::<Vec<_>>(), joined().collect()] {
            let mut seen = HashSet::default();
            let names = names.into_iter().map(|name| name.trim());
            shared.extend(names.filter(|name| !seen.insert(*name)).map(str::to_owned));
        }
        Self {
            members: people.members.iter().map(|member| member.id.clone()).zip(0..).collect(),
            ids: people.names.iter().map(|(id, name)| (name.clone(), id.clone())).collect(),
            places: joined()
                .cloned()
                .enumerate()
                .rev()
                .map(|(place, name)| (name, place))
                .collect(),
            shared,
        }
    }
}

impl People {
    pub(super) fn new(me: Option<ParticipantId>) -> Self {
        Self { me, ..Self::default() }
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| Index::of(self))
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
        self.members.get(*self.index().members.get(id)?)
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
        name.trim().eq_ignore_ascii_case("you") || self.index().shared.contains(name.trim())
    }

    /// Where a name first stands in the roster.
    pub fn place_of(&self, name: &str) -> Option<usize> {
        self.index().places.get(name).copied()
    }

    /// The one participant with this name, if there is just one.
    pub fn id_of(&self, name: &str) -> Option<&ParticipantId> {
        self.index().ids.get(name).filter(|_| !self.is_ambiguous(name))
    }

    pub(super) fn learn_roster(&mut self, roster: Roster) {
        (self.roster, self.index) = (roster, OnceLock::new());
    }

    pub(super) fn learn(&mut self, id: &ParticipantId, name: Option<&str>) {
        if let Some(name) = name {
            self.names.insert(id.clone(), name.to_owned());
            self.index = OnceLock::new();
        }
    }

    pub(super) fn has_news_in(&self, read: &RoomRead) -> bool {
        read.you.as_ref().is_some_and(|you| !self.is_me(&you.participant_id))
            || self.my_role.as_ref() != role_in(read)
            || names_in(read).any(|(id, name)| self.given_name(id) != Some(name))
    }

    pub(super) fn learn_from_read(&mut self, read: &RoomRead) {
        if let Some(you) = &read.you {
            self.me = Some(you.participant_id.clone());
        }
        self.my_role = role_in(read).cloned();
        for (id, name) in names_in(read) {
            self.learn(id, Some(name));
        }
    }

    pub(super) fn learn_from_full(&mut self, members: Vec<Participant>, invites: Vec<Invite>) {
        for member in &members {
            self.learn(&member.id, member.display_name.as_deref());
        }
        (self.members, self.invites, self.index) = (members, invites, OnceLock::new());
    }
}

fn role_in(read: &RoomRead) -> Option<&Role> {
    read.you.as_ref().map(|you| &you.role).or(read.role.as_ref())
}

fn names_in(read: &RoomRead) -> impl Iterator<Item = (&ParticipantId, &str)> {
    let you = read.you.iter().map(|you| (&you.participant_id, Some(&*you.name)));
    let composing =
        read.composing.iter().map(|it| (&it.participant_id, it.display_name.as_deref()));
    let statuses = read.artifacts.iter().flat_map(|list| list.iter()).map(|it| &it.review_status);
    let reviews = statuses.flat_map(|status| status.current.iter().chain(&status.superseded));
    let reviewers = reviews.map(|it| (&it.reviewer_id, it.display_name.as_deref()));
    you.chain(composing).chain(reviewers).filter_map(|(id, name)| Some((id, name?)))
}
