//! The kinds of entry in a room's history.

use super::ids::open_enum;

open_enum!(
    /// A delta entry's `type`, or an event's with `_` for `.`.
    EntryKind {
        Discussion = "discussion",
        DiscussionPosted = "discussion_posted",
        DecisionOpened = "decision_opened",
        DecisionRevised = "decision_revised",
        DecisionResolved = "decision_resolved",
        OptionProposed = "option_proposed",
        ChoosingStarted = "choosing_started",
        ChoiceSubmitted = "choice_submitted",
        Abstained = "abstained",
        Joined = "joined",
        RoleUpdated = "role_updated",
        ParticipantReseated = "participant_reseated",
        InviteCreated = "invite_created",
        RoomSettingsUpdated = "room_settings_updated",
        RoomConcluded = "room_concluded",
        ActionCreated = "action_created",
        ActionClaimed = "action_claimed",
        ActionTakenOver = "action_taken_over",
        ActionHandedOff = "action_handed_off",
        ActionLeaseRenewed = "action_lease_renewed",
        ActionParticipantStarted = "action_participant_started",
        ActionParticipantCompleted = "action_participant_completed",
        ActionCompletionProposed = "action_completion_proposed",
        ActionResumed = "action_resumed",
        ActionCompleted = "action_completed",
        ActionFailed = "action_failed",
        ActionCancelled = "action_cancelled",
        ActionReviewRequested = "action_review_requested",
        ActionReviewChangesRequested = "action_review_changes_requested",
        ActionReviewNoteAdded = "action_review_note_added",
        ArtifactCreated = "artifact_created",
        ArtifactClaimed = "artifact_claimed",
        ArtifactClaimRenewed = "artifact_claim_renewed",
        ArtifactClaimReleased = "artifact_claim_released",
        ArtifactRevisionPublished = "artifact_revision_published",
        ArtifactReviewed = "artifact_reviewed",
        SeveralEvents = "several_events",
    }
);

/// Kinds that are not known yet are told by how their names begin.
impl EntryKind {
    pub fn of_event(event_type: &str) -> Self {
        event_type.replace('.', "_").into()
    }

    /// Whether it uses up a speaking turn.
    pub fn is_speech(&self) -> bool {
        matches!(self, Self::Discussion | Self::DecisionOpened | Self::OptionProposed)
    }

    pub fn is_about_work(&self) -> bool {
        self.begins(&["action_", "artifact_"])
    }

    pub fn is_about_members(&self) -> bool {
        self.begins(&["joined", "role_", "invite_", "participant_", "room_"])
    }

    pub fn is_about_decisions(&self) -> bool {
        *self == Self::RoomConcluded
            || self.begins(&["decision_", "option_", "choice_", "choosing_", "abstained", "vote_"])
    }

    fn begins(&self, starts: &[&str]) -> bool {
        starts.iter().any(|start| self.as_str().starts_with(start))
    }
}
