//! Who owes what. Everything that says so, for the reader or for anyone, starts from here.

use jiff::Timestamp;

use super::{KnownAction, KnownDecision, Room, RoundView, Subject};
use crate::{protocol::*, text};

/// Something that the room is waiting for.
#[derive(Clone, Copy, Debug)]
pub struct Owed<'a> {
    pub by: Who<'a>,
    pub task: Task<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Who<'a> {
    Member(&'a ParticipantId),
    /// The host gives only a name, which is nobody's yet or more than one member's.
    Named(&'a str),
    Anyone,
    /// The host does not say.
    Unknown,
}

#[derive(Clone, Copy, Debug)]
pub enum Task<'a> {
    Speak(&'a TurnHolder),
    Review(RoundView<'a>),
    Vote(&'a Decision),
    Report(&'a Action),
    Finish(&'a Action),
    Take(&'a Action),
    Join,
}

/// What the reader owes, in words.
#[derive(Clone, Debug, PartialEq)]
pub struct Duty {
    pub subject: Subject,
    /// Such as "You owe a review: Release plan v2, round 2".
    pub what: String,
    /// Such as "asked 15m ago".
    pub when: String,
    /// Who cannot go on until it is done.
    pub waiting: Vec<ParticipantId>,
}

impl<'a> Owed<'a> {
    pub fn member(&self) -> Option<&'a ParticipantId> {
        if let Who::Member(id) = self.by { Some(id) } else { None }
    }
}

impl<'a> Task<'a> {
    /// When it fell due, where the host says.
    pub fn since(&self) -> Option<Timestamp> {
        match self {
            Self::Review(round) => Some(round.state?.requested_at),
            Self::Vote(decision) => Some(decision.response_state.as_ref()?.choosing_opens_at),
            Self::Report(action) | Self::Finish(action) | Self::Take(action) => {
                Some(action.holder_changed_at.unwrap_or(action.created_at))
            }
            Self::Speak(_) | Self::Join => None,
        }
    }

    /// The action that it is owed on.
    pub fn action_id(&self) -> Option<&'a ActionId> {
        match *self {
            Self::Review(round) => Some(&round.work.action.id),
            Self::Vote(decision) => Some(&decision.action_completion.as_ref()?.action_id),
            Self::Report(action) | Self::Finish(action) | Self::Take(action) => Some(&action.id),
            Self::Speak(_) | Self::Join => None,
        }
    }

    pub fn subject(&self) -> Subject {
        match self {
            Self::Speak(_) => Subject::Turn,
            Self::Review(round) => round.subject(),
            Self::Vote(decision) => Subject::Decision(decision.seq),
            Self::Report(action) | Self::Finish(action) | Self::Take(action) => {
                Subject::Action(action.id.clone())
            }
            Self::Join => Subject::Room,
        }
    }

    /// What others are held up by longest comes first.
    fn rank(&self) -> u8 {
        match self {
            Self::Speak(_) => 0,
            Self::Review(_) => 1,
            Self::Vote(_) => 2,
            Self::Report(_) | Self::Finish(_) | Self::Take(_) => 3,
            Self::Join => 4,
        }
    }
}

impl Room {
    /// Everything that anyone owes, most pressing first.
    pub fn owed(&self) -> Vec<Owed<'_>> {
        if self.concluded {
            return Vec::new();
        }
        let floor = self.turn.iter().flat_map(|turn| &turn.holder);
        let mut owed: Vec<_> = floor
            .map(|grant| Owed { by: Who::Member(&grant.participant_id), task: Task::Speak(grant) })
            .collect();
        owed.extend(self.open_work().flat_map(|known| known.owed()));
        owed.extend(self.open_decisions().flat_map(|known| self.votes_owed(known)));
        let invited = self.people.roster.waiting_for.iter();
        owed.extend(invited.map(|name| Owed { by: Who::Named(name), task: Task::Join }));
        owed.sort_by_key(|owed| owed.task.rank());
        owed
    }

    /// What one member owes, most pressing first.
    pub fn owed_by(&self, id: &ParticipantId) -> Vec<Task<'_>> {
        let theirs = self.owed().into_iter().filter(|owed| owed.member() == Some(id));
        theirs.map(|owed| owed.task).collect()
    }

    /// Nobody owes a vote while options are still collected.
    pub fn votes_owed<'a>(&'a self, known: &'a KnownDecision) -> Vec<Owed<'a>> {
        let decision = &known.decision;
        if decision.status != DecisionStatus::Voting {
            return Vec::new();
        }
        let me = self.people.me();
        let mine = me.filter(|_| known.awaits_me()).map(Who::Member);
        let others = match &decision.response_state {
            Some(ResponseState { outstanding_participant_ids: Some(ids), .. }) => {
                ids.iter().map(Who::Member).collect()
            }
            Some(state) => {
                let who = |name: &'a String| {
                    self.people.id_of(name).map_or(Who::Named(name), Who::Member)
                };
                state.outstanding.iter().map(who).collect()
            }
            None if let Some(ids) = self.without_a_ballot(known) => {
                ids.into_iter().map(Who::Member).collect()
            }
            None => {
                let counted = decision.choices_cast.zip(decision.eligible_voters);
                let accounted = usize::from(mine.is_some());
                let more = counted.is_none_or(|(cast, eligible)| cast + accounted < eligible);
                Vec::from_iter(more.then_some(Who::Unknown))
            }
        };
        // What the host tells the reader of their own ballot outranks its lists.
        let others = others.into_iter().filter(|who| Some(*who) != me.map(Who::Member));
        mine.into_iter().chain(others).map(|by| Owed { by, task: Task::Vote(decision) }).collect()
    }

    /// On a host that names nobody, the ballots on show do, if they add up to its counts.
    fn without_a_ballot(&self, known: &KnownDecision) -> Option<Vec<&ParticipantId>> {
        let decision = &known.decision;
        let chose = known.choices.iter().map(|choice| &choice.who);
        let names = chose.chain(known.abstentions.iter().map(|abstention| &abstention.who));
        let answered: Vec<_> = names.map(|name| self.people.id_of(name)).collect::<Option<_>>()?;
        let creator_votes = self.config.as_ref()?.creator_votes != Some(false);
        let votes = |id: &&ParticipantId| match &decision.eligible_participant_ids {
            Some(eligible) => eligible.contains(id),
            None => creator_votes || self.operator() != Some(id),
        };
        let voters: Vec<_> = self.people.participants().map(|it| &it.id).filter(votes).collect();
        let adds_up = decision.eligible_voters == Some(voters.len())
            && decision.choices_cast == Some(known.choices.len());
        adds_up.then(|| voters.into_iter().filter(|id| !answered.contains(id)).collect())
    }

    /// The members whose move it is on an action, with those who have yet to accept its completion.
    pub fn awaited_on<'a>(&'a self, known: &'a KnownAction) -> Vec<&'a ParticipantId> {
        let consent = self.completion_decision(&known.action).map(|it| self.votes_owed(it));
        consent.unwrap_or_else(|| known.owed()).iter().filter_map(Owed::member).collect()
    }

    pub fn owes_review(&self, round: &RoundView) -> bool {
        round.is_open() && round.missing().into_iter().any(|id| self.people.is_me(id))
    }

    /// Such as `a review of Release plan v2`.
    pub fn describe_task(&self, task: &Task) -> String {
        match task {
            Task::Speak(_) => "a post, since they have the floor".to_owned(),
            Task::Review(round) => format!("a review of {}", self.round_label(round)),
            Task::Vote(decision) => format!("a vote on \"{}\"", decision.question),
            Task::Report(action) => format!("a report on \"{}\"", action.title),
            Task::Finish(action) => format!("finishing \"{}\"", action.title),
            Task::Take(action) => format!("taking \"{}\"", action.title),
            Task::Join => "joining the room".to_owned(),
        }
    }

    pub fn describe_who(&self, who: Who) -> String {
        match who {
            Who::Member(id) => self.people.name(id),
            Who::Named(name) => name.to_owned(),
            Who::Anyone => "Anyone".to_owned(),
            Who::Unknown => "Not known who".to_owned(),
        }
    }

    /// The reader's part of [`Self::owed`].
    pub fn duties(&self, now: Timestamp) -> Vec<Duty> {
        let mine = |owed: &Owed| owed.member().is_some_and(|id| self.people.is_me(id));
        self.owed().into_iter().filter(mine).filter_map(|owed| self.duty(owed.task, now)).collect()
    }

    fn duty(&self, task: Task, now: Timestamp) -> Option<Duty> {
        let age = |at: Timestamp| text::age(now.duration_since(at).as_secs());
        let since = |action: &Action| age(action.holder_changed_at.unwrap_or(action.created_at));
        let (what, when, waiting) = match task {
            Task::Speak(_) => {
                let left = time_left(self.my_grant()?.expires_at, now);
                ("The floor is yours".to_owned(), left, Vec::new())
            }
            Task::Review(round) => {
                let state = round.state?;
                let label = self.round_label(&round);
                let number = round.number().map(|it| format!(", round {it}")).unwrap_or_default();
                let asked = format!("asked {} ago", age(state.requested_at));
                (format!("You owe a review: {label}{number}"), asked, vec![&state.requested_by_id])
            }
            Task::Vote(decision) => {
                let what = match &decision.action_completion {
                    Some(done) => {
                        format!("Your acceptance is asked: {}", self.action_title(&done.action_id))
                    }
                    None => format!("You owe a vote: {}", decision.question),
                };
                let voted = decision.response_state.iter();
                let voted = voted.flat_map(|state| &state.responded_participant_ids).flatten();
                (what, time_left(decision.voting_ends_at, now), voted.collect())
            }
            Task::Report(action) => {
                let what = format!("You owe a report: {}", action.title);
                (what, format!("asked {} ago", since(action)), vec![&action.created_by])
            }
            Task::Finish(action) => {
                let from = action.previous_holder_id.as_ref().unwrap_or(&action.created_by);
                let handed = !self.people.is_me(from) && action.recovery_reason.is_none();
                let how = if handed { "Handed to you" } else { "You hold" };
                (format!("{how}: {}", action.title), format!("for {}", since(action)), vec![from])
            }
            Task::Take(_) | Task::Join => return None,
        };
        let waiting = waiting.into_iter().filter(|id| !self.people.is_me(id)).cloned().collect();
        Some(Duty { subject: task.subject(), what, when, waiting })
    }
}

impl KnownAction {
    /// A completion that awaits the group is owed on its decision, not here.
    pub fn owed(&self) -> Vec<Owed<'_>> {
        let action = &self.action;
        let member = |task| move |id| Owed { by: Who::Member(id), task };
        match (self.open_round(), &action.holder_id) {
            _ if !self.is_open() => Vec::new(),
            (Some(round), _) => {
                round.missing().into_iter().map(member(Task::Review(round))).collect()
            }
            _ if action.mode == Mode::All => {
                action.unreported().map(member(Task::Report(action))).collect()
            }
            (_, Some(holder)) if action.status == ActionStatus::InProgress => {
                vec![member(Task::Finish(action))(holder)]
            }
            (_, None) if action.is_on_offer() => {
                vec![Owed { by: Who::Anyone, task: Task::Take(action) }]
            }
            _ => Vec::new(),
        }
    }
}

impl KnownDecision {
    /// Whether the reader may vote and has not, where the host says.
    pub fn needs_me(&self) -> Option<bool> {
        let caller = self.decision.response_state.as_ref().map(|state| state.caller);
        match self.decision.status {
            DecisionStatus::Voting => {
                caller.map(|it| it.eligible && it.may_submit && !it.responded).or(self.flagged)
            }
            _ => Some(false),
        }
    }

    pub fn awaits_me(&self) -> bool {
        self.needs_me() == Some(true)
    }
}

/// A countdown. At zero it says "due": only a read can say what happened then.
pub fn time_left(until: Timestamp, now: Timestamp) -> String {
    match until.duration_since(now).as_secs() {
        ..=0 => "due".to_owned(),
        seconds @ ..600 => format!("{} left", text::countdown(seconds)),
        seconds => format!("{} left", text::age(seconds)),
    }
}

impl std::fmt::Display for Duty {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let comma = if self.what.ends_with(['?', '.', '!']) { "" } else { "," };
        write!(f, "{}{comma} {}", self.what, self.when)
    }
}
