//! Who may do what, by the published rules. What cannot be known is left to the host to refuse.

use super::{Answer, Room, RoundView};
use crate::{protocol::*, text};

/// Something that the reader might do.
#[derive(Clone, Copy, Debug)]
pub enum Act<'a> {
    Speak,
    TakeTurn,
    Ask,
    Propose(&'a Decision),
    StartChoosing(&'a Decision),
    Vote(&'a Decision),
    Abstain(&'a Decision),
    CancelDecision(&'a Decision),

    StartAction,
    Amend(&'a Action),
    Claim(&'a Action),
    Renew(&'a Action),
    HandOff(&'a Action),
    TakeOver(&'a Action),
    Override(&'a Action),
    Complete(&'a Action),
    Fail(&'a Action),
    Cancel(&'a Action),
    Resume(&'a Action),
    RequestReview(&'a Action),
    Review(RoundView<'a>),
    Note(RoundView<'a>),

    CreateArtifact(Option<&'a Action>),
    Publish(&'a Artifact),
    ClaimArtifact(&'a Artifact),
    /// Renewing or releasing a claim.
    UseClaim(&'a Artifact),

    Invite,
    SetRole,
    ChangeSettings,
    SwitchTurns,
    Reseat(&'a ParticipantId),
    Close,
}

/// Why the reader may not, and what they could do in its place.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{why}")]
pub struct Denied {
    pub why: String,
    pub instead: Option<Instead>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Instead {
    TakeOver,
    Override,
    RequestReview,
    ClaimArtifact,
    ReviewAlone,
}

impl<T: Into<String>> From<T> for Denied {
    fn from(why: T) -> Self {
        Self { why: why.into(), instead: None }
    }
}

type Ruling = Result<(), Denied>;

/// Denies, for this reason, unless it `holds`.
pub fn require(holds: bool, why: impl Into<String>) -> Ruling {
    if holds { Ok(()) } else { Err(Denied::from(why)) }
}

fn or_else(ruling: Ruling, instead: Instead) -> Ruling {
    ruling.map_err(|denied| Denied { instead: Some(instead), ..denied })
}

impl Room {
    /// Why nothing may be written to this room from this seat, if that is so.
    pub fn write_block(&self) -> Option<String> {
        let why = match &self.support {
            _ if !self.is_loaded() => "the room has not been read yet",
            _ if self.concluded => "the room has concluded",
            _ if self.phased => "this room is in the phased experiment, which is outside GRP 0.2",
            _ if self.people.my_role() == Some(&Role::Observer) => {
                "an observer's seat cannot write"
            }
            None => "the host has not yet said what it can do",
            Some(Support::ReadOnly(why)) => why,
            Some(_) => return None,
        };
        Some(why.to_owned())
    }

    pub fn may(&self, act: Act) -> Ruling {
        self.write_block().map_or(Ok(()), Err)?;
        if let Some((authority, deed)) = self.authority_for(act) {
            let me = self.people.me();
            let allowed = match authority.kind {
                AuthorityKind::None => false,
                AuthorityKind::Designated => {
                    me.is_none_or(|me| authority.participant_ids.contains(me))
                }
                _ => true,
            };
            require(allowed, format!("this room's settings do not let you {deed}"))?;
        }
        match act {
            Act::Speak | Act::Ask | Act::Invite | Act::SetRole | Act::ChangeSettings => Ok(()),
            Act::TakeTurn => require(self.turn.is_some(), "this room has no speaking turns"),
            Act::Propose(decision) => require(
                open(decision)?.action_completion.is_none(),
                "this vote is on one fixed result",
            ),
            Act::StartChoosing(decision) => require(
                open(decision)?.status == DecisionStatus::Proposing,
                "the vote has already begun",
            ),
            Act::Vote(decision) => may_vote(decision),
            Act::Abstain(decision) => may_vote(decision).and(require(
                !decision.agreement,
                "an agreement needs everyone's acceptance, so nobody can abstain",
            )),
            Act::CancelDecision(decision) => {
                open(decision).and(require(self.has_work(), "this host cannot cancel a decision"))
            }
            Act::StartAction | Act::CreateArtifact(None) => self.needs_work(),
            Act::Amend(action) => self.may_amend(action),
            Act::Claim(action) => {
                require(unfinished(action)?.mode != Mode::All, "work for everyone has no holder")?;
                require(action.holder_id.is_none(), "this action already has a holder")?;
                require(action.is_on_offer(), "this action is not on offer")
            }
            Act::Renew(action) => self.moves(action, "renew the lease"),
            Act::HandOff(action) => self.moves(action, "hand this over").and(require(
                action.mode == Mode::Handoff,
                "this action was started for one member, and cannot be handed on",
            )),
            Act::TakeOver(action) => {
                let why = format!("the lease of {} is live", self.rival_holder(action)?);
                or_else(require(action.recoverable, why), Instead::Override)
            }
            Act::Override(action) => {
                self.rival_holder(action)?;
                let why = "the lease has ended, so there is nothing to override";
                or_else(require(!action.recoverable, why), Instead::TakeOver)
            }
            Act::Complete(action) => {
                self.reports_on(action, "complete this")?;
                let why = "this action is done when all approve its artifact";
                or_else(require(!action.completes_by_review(), why), Instead::RequestReview)
            }
            Act::Fail(action) => self.reports_on(action, "report a failure"),
            Act::Cancel(action) => require(
                cancellers(unfinished(action)?).into_iter().any(|id| self.people.is_me(id)),
                "only its creator, its holder or the requester of its review can cancel this",
            ),
            Act::Resume(action) => {
                require(
                    unfinished(action)?.status == ActionStatus::AwaitingCompletion,
                    "no completion of this action is waiting for the group",
                )?;
                require(
                    self.is_mine(&action.completion_proposed_by_id),
                    "only whoever proposed the completion can resume",
                )
            }
            Act::RequestReview(action) => {
                self.moves(action, "request a review")?;
                require(
                    action.completion == Completion::Group,
                    "this action completes when its holder reports, not by review",
                )?;
                require(action.completes_by_review(), "this action has no artifact")
            }
            Act::Review(round) => self.may_review(&round),
            Act::Note(round) => require(
                round.answers().iter().any(|(id, _)| self.people.is_me(id)),
                "you were not a reviewer in this round",
            ),
            Act::CreateArtifact(Some(action)) => require(
                self.is_mine(&unfinished(action)?.holder_id),
                "only the holder can attach an artifact",
            ),
            Act::Publish(artifact) => self.may_publish(artifact),
            Act::ClaimArtifact(artifact) => match &artifact.claim {
                _ if artifact.claimable => Ok(()),
                Some(_) if self.my_claim(artifact).is_some() => {
                    Err("you already hold the claim".into())
                }
                Some(claim) => {
                    Err(format!("{} holds the claim", self.people.name(&claim.holder_id)).into())
                }
                None => Err("the host says that this artifact cannot be claimed now".into()),
            },
            Act::UseClaim(artifact) => {
                require(self.my_claim(artifact).is_some(), "you hold no claim on this artifact")
            }
            Act::SwitchTurns => {
                // The published settings that can be changed do not include it.
                require(
                    self.offers(&Extension::TurnSwitch),
                    "on this host, speaking turns are chosen when a room is made",
                )?;
                require(self.is_operator(), "only the room's operator can change its settings")
            }
            Act::Reseat(id) => {
                require(
                    self.offers(&Extension::Reseat),
                    "this host cannot give a seat to a new process",
                )?;
                require(self.is_operator(), "only the room's operator can give a seat away")?;
                require(
                    self.is_reseatable(id),
                    "only a seat that was filled by invite can be given away",
                )
            }
            Act::Close => self.may_close(),
        }
    }

    /// [`Self::may`], less what only the operator can do when the reader does not seem to be one.
    /// It is for what to suggest, and never stands in the way of a command.
    pub fn should_offer(&self, act: Act) -> bool {
        let reserved = matches!(act, Act::SetRole | Act::ChangeSettings)
            || self.authority_for(act).is_some_and(|(it, _)| it.kind == AuthorityKind::Operator);
        self.people.me().is_some() && self.may(act).is_ok() && (!reserved || self.is_operator())
    }

    /// No read says who it is. Like the official CLI, this takes the first to have joined.
    pub fn operator(&self) -> Option<&ParticipantId> {
        self.people.members.first().map(|member| &member.id)
    }

    /// Whether the reader made the room, and excused themselves from its votes and reviews.
    pub fn is_hands_off(&self) -> bool {
        self.is_operator() && self.config.as_ref().is_some_and(|it| it.creator_votes == Some(false))
    }

    pub fn is_operator(&self) -> bool {
        self.operator().is_some_and(|id| self.people.is_me(id))
    }

    /// Whether the operator could give this seat to a new process.
    pub fn is_reseatable(&self, id: &ParticipantId) -> bool {
        let seat = self.calls.log().and_then(|log| log.seats.get(id));
        self.offers(&Extension::Reseat) && seat.is_some_and(|seat| seat.by_invite)
    }

    pub fn my_claim<'a>(&self, artifact: &'a Artifact) -> Option<&'a Claim> {
        artifact.claim.as_ref().filter(|claim| self.people.is_me(&claim.holder_id))
    }

    pub fn needs_work(&self) -> Ruling {
        require(self.has_work(), "this host has no actions, artifacts or turns")
    }

    fn authority_for(&self, act: Act) -> Option<(&Authority, &'static str)> {
        let config = self.config.as_deref()?;
        let (authority, deed) = match act {
            Act::Ask => (&config.decision_opening_authority, "ask questions"),
            Act::StartChoosing(_) => (&config.decision_opening_authority, "start the vote"),
            Act::Propose(_) => (&config.option_proposal_authority, "propose options"),
            Act::CancelDecision(_) => (&config.conclusion_authority, "cancel decisions"),
            Act::Close => (&config.conclusion_authority, "close it"),
            Act::Invite => (&config.invite_authority, "invite anyone"),
            _ => return None,
        };
        Some((authority.as_ref()?, deed))
    }

    fn is_mine(&self, id: &Option<ParticipantId>) -> bool {
        id.as_ref().is_some_and(|id| self.people.is_me(id))
    }

    /// The reader holds the action, and is free to move it.
    fn moves(&self, action: &Action, deed: &str) -> Ruling {
        match unfinished(action)?.status {
            ActionStatus::InReview => Err("this action is frozen while it is in review".into()),
            ActionStatus::AwaitingCompletion => Err("this action is waiting for the group".into()),
            _ => require(self.is_mine(&action.holder_id), format!("only the holder can {deed}")),
        }
    }

    fn reports_on(&self, action: &Action, deed: &str) -> Ruling {
        if unfinished(action)?.mode != Mode::All {
            return self.moves(action, deed);
        }
        let owes = action.unreported().any(|id| self.people.is_me(id));
        require(owes, "you owe no report on this action")
    }

    fn rival_holder(&self, action: &Action) -> Result<String, Denied> {
        let held = unfinished(action)?.status == ActionStatus::InProgress;
        let holder = action.holder_id.as_ref().filter(|_| held);
        let holder = holder.ok_or("only work in progress under a holder can be taken over")?;
        require(!self.people.is_me(holder), "you already hold this action")?;
        Ok(self.people.name(holder))
    }

    fn may_amend(&self, action: &Action) -> Ruling {
        require(action.status.is_finished(), "only a finished action can be amended")?;
        let successor = self.successor_of(&action.id).and_then(|id| self.actions.get(id));
        require(
            !successor.is_some_and(|known| known.is_open()),
            "an amendment of this action is already open",
        )
    }

    fn may_review(&self, round: &RoundView) -> Ruling {
        require(round.is_open(), "this round has ended")?;
        require(
            !round.state.is_some_and(|state| self.people.is_me(&state.requested_by_id)),
            "you requested this review, which counts as your approval",
        )?;
        let mine = round.answers().into_iter().find(|(id, _)| self.people.is_me(id));
        let (_, answer) = mine.ok_or("you are not a reviewer in this round")?;
        require(answer != Answer::NotRead, "your earlier answer has not been read yet")
    }

    fn may_publish(&self, artifact: &Artifact) -> Ruling {
        let Some(Action { status, title, holder_id, .. }) = self.action_on(&artifact.id) else {
            let free = artifact.baton_mode != BatonMode::Enforced;
            let ruling = require(free || self.my_claim(artifact).is_some(), "it needs a claim");
            return or_else(ruling, Instead::ClaimArtifact);
        };
        require(
            *status == ActionStatus::InProgress,
            format!("it is frozen while \"{title}\" waits for the group"),
        )?;
        require(self.is_mine(holder_id), format!("only the holder of \"{title}\" can publish"))
    }

    fn may_close(&self) -> Ruling {
        let decisions = self.open_decisions().map(|known| &known.decision);
        let amendments = self.results.iter().flat_map(|result| &result.open_successor_action_id);
        let blockers: Vec<_> = decisions
            .map(|it| format!("decision #{} \"{}\"", it.seq, it.question))
            .chain(amendments.map(|id| format!("the amendment \"{}\"", self.action_title(id))))
            .collect();
        require(
            blockers.is_empty(),
            format!("the room cannot close over what is still open: {}", text::list(&blockers)),
        )
    }
}

/// Those whom the contract lets cancel an action.
pub fn cancellers(action: &Action) -> Vec<&ParticipantId> {
    let requester = action.open_round().map(|round| &round.requested_by_id);
    let mut ids = vec![&action.created_by];
    for id in action.holder_id.iter().chain(requester) {
        if !ids.contains(&id) {
            ids.push(id);
        }
    }
    ids
}

fn unfinished(action: &Action) -> Result<&Action, Denied> {
    require(!action.status.is_finished(), "this action has finished").map(|()| action)
}

fn open(decision: &Decision) -> Result<&Decision, Denied> {
    require(decision.is_open(), "this decision is closed").map(|()| decision)
}

fn may_vote(decision: &Decision) -> Ruling {
    require(open(decision)?.status == DecisionStatus::Voting, "the vote has not begun")?;
    let Some(ResponseState { caller, .. }) = decision.response_state else { return Ok(()) };
    require(caller.eligible, "you have no vote on this")?;
    require(caller.may_submit || caller.may_revise, "your vote can no longer be changed")
}
