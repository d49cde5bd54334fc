//! Who is waiting for whom: for a duty, or for the answer to a request in words.

use std::collections::HashSet;

use jiff::Timestamp;

use super::{Addressee, Manner, Purpose, Request, Requests, Room, Task, Who};
use crate::protocol::*;

#[derive(Clone, Copy, Debug)]
pub struct Wait<'a> {
    /// `None` is the room as a whole.
    pub waiter: Option<&'a ParticipantId>,
    pub on: Who<'a>,
    pub matter: Matter<'a>,
}

#[derive(Clone, Copy, Debug)]
pub enum Matter<'a> {
    Duty(Task<'a>),
    Answer(&'a Request),
}

impl<'a> Wait<'a> {
    pub fn member(&self) -> Option<&'a ParticipantId> {
        if let Who::Member(id) = self.on { Some(id) } else { None }
    }

    pub fn request(&self) -> Option<&'a Request> {
        if let Matter::Answer(request) = self.matter { Some(request) } else { None }
    }
}

impl Room {
    /// The duties, most pressing first, and then the requests, oldest first. The reader is taken for a person.
    pub fn waits(&self) -> Vec<Wait<'_>> {
        let duties = self.owed().into_iter().map(|owed| Wait {
            waiter: waiter_for(owed.task),
            on: owed.by,
            matter: Matter::Duty(owed.task),
        });
        let mut waits: Vec<_> = duties.collect();
        if !self.concluded {
            waits.extend(self.waits_in_words());
        }
        waits
    }

    fn waits_in_words(&self) -> Vec<Wait<'_>> {
        let requests = self.requests();
        let mut waits = Vec::new();
        // Each member that has been addressed, with whoever it has yet to reply to.
        let mut unreplied = HashSet::new();
        for request in requests.all.iter().filter(|it| it.manner > Manner::Doubtful) {
            let Some(author) = request.author() else { continue };
            let mut is_reply = false;
            if let Some(Addressee::Member(name)) = &request.to {
                is_reply = unreplied.remove(&(author, &**name));
                unreplied.insert((&**name, author));
            }
            let Some(waiter) = self.people.id_of(author) else { continue };
            let expects_answer = match request.purpose {
                Purpose::Thanks => false,
                // "@coder fix the test" has no word that asks, but neither has "@lead it is fixed".
                Purpose::Tells => {
                    (self.people.is_me(waiter)
                        || (!is_reply && request.to != Some(Addressee::Everyone)))
                        && !requests.has_spoken_since(author, request.number + 1)
                }
                Purpose::Asks | Purpose::Waits => true,
            };
            if expects_answer
                && !self.has_worked_since(waiter, request.at())
                && let Some(on) = self.yet_to_answer(requests, request)
            {
                waits.push(Wait { waiter: Some(waiter), on, matter: Matter::Answer(request) });
            }
        }
        waits
    }

    fn yet_to_answer(&self, requests: &Requests, request: &Request) -> Option<Who<'_>> {
        let id = match &request.to {
            Some(Addressee::Member(name)) => self.people.id_of(name)?,
            Some(Addressee::People) => self.people.me()?,
            Some(Addressee::Everyone) | None => {
                return self.is_left_open(requests, request).then_some(Who::Anyone);
            }
        };
        let name = self.people.given_name(id)?;
        // An agent reads all that is new before it posts. A person may answer one and forget another.
        let is_settled = match self.people.is_me(id) {
            true => request.purpose < Purpose::Asks || requests.is_answered_by(name, request),
            false => {
                requests.has_spoken_since(name, request.number)
                    || self.has_worked_since(id, request.at())
            }
        };
        (!is_settled).then_some(Who::Member(id))
    }

    /// Any message may answer a request to nobody, unless its author has said that it is waiting.
    fn is_left_open(&self, requests: &Requests, request: &Request) -> bool {
        let next = request.number + 1;
        if request.purpose < Purpose::Waits {
            return next == self.history.message_count()
                && self.progressed_at() <= Some(request.at());
        }
        let author = request.author().unwrap_or_default();
        let my_name = self.people.me().and_then(|me| self.people.given_name(me));
        if [Some(author), my_name].iter().flatten().any(|it| requests.has_spoken_since(it, next)) {
            return false;
        }
        let mut later = requests.all.iter().rev().take_while(|it| it.number >= next);
        !later.any(|it| it.is_for(author))
    }

    fn has_worked_since(&self, id: &ParticipantId, at: Timestamp) -> bool {
        self.deeds_in_work().get(id).is_some_and(|deed| *deed > at)
    }
}

fn waiter_for(task: Task<'_>) -> Option<&ParticipantId> {
    match task {
        Task::Review(round) => Some(&round.state?.requested_by_id),
        Task::Report(action) => Some(&action.created_by),
        Task::Finish(action) | Task::Take(action) => {
            Some(action.previous_holder_id.as_ref().unwrap_or(&action.created_by))
        }
        Task::Speak(_) | Task::Vote(_) | Task::Join => None,
    }
}
