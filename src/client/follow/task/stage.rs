//! How far a follower's room has caught up with the host's.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Stage {
    /// The next read starts the room afresh.
    Unread,
    /// The live reads have pages still to come.
    Behind,
    /// The same, having gone back to what was on disk. That is older than what has been shown, so
    /// it is not handed out until it has caught up.
    Rewound,
    Current,
}

/// How the room on disk compares with the follower's own.
#[derive(Clone, Copy)]
pub(super) enum OnDisk {
    Nothing,
    TheSame,
    /// It differs from a room that had been read from the host and shown.
    NotWhatWasShown,
    /// The follower had nothing from the host yet.
    AllThatIsKnown,
}

impl Stage {
    pub fn after_page(self, is_last: bool) -> Self {
        match self {
            _ if is_last => Self::Current,
            Self::Rewound => Self::Rewound,
            _ => Self::Behind,
        }
    }

    pub fn after_recall(self, found: OnDisk) -> Self {
        match (found, self) {
            (OnDisk::Nothing, _) => Self::Unread,
            (OnDisk::NotWhatWasShown, _) | (_, Self::Rewound) => Self::Rewound,
            (OnDisk::TheSame, Self::Current) => Self::Current,
            (OnDisk::TheSame | OnDisk::AllThatIsKnown, _) => Self::Behind,
        }
    }

    /// Trouble is always shown, or the room that was last handed out would pass for live.
    pub fn after_trouble(self) -> Self {
        if self == Self::Rewound { Self::Behind } else { self }
    }
}

#[cfg(test)]
mod tests {
    use super::{OnDisk::*, Stage::*};

    #[test]
    fn a_room_that_went_back_is_withheld_until_its_last_page_or_until_trouble() {
        let stage = Current.after_recall(NotWhatWasShown);
        assert_eq!(stage.after_page(false).after_recall(AllThatIsKnown), Rewound);
        assert_eq!(stage.after_page(true), Current);
        assert_eq!(stage.after_trouble(), Behind);
    }

    #[test]
    fn only_the_host_can_make_a_room_current() {
        for stage in [Unread, Behind, Rewound] {
            for found in [Nothing, TheSame, NotWhatWasShown, AllThatIsKnown] {
                assert_ne!(stage.after_recall(found).after_trouble(), Current);
            }
        }
        assert_eq!(Current.after_recall(TheSame), Current);
        assert_eq!(Current.after_recall(Nothing), Unread);
    }
}
