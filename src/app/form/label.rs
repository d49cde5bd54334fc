//! Every field that a form can have.

use crate::store::{FieldId, OptionNumber};

macro_rules! labels {
    ($($label:ident = $words:literal,)*) => {
        /// Its words are shown beside the field. A draft stores its text under its id.
        #[derive(Clone, Debug, PartialEq)]
        pub enum Label {
            $($label,)*
            /// One of a ballot's options, in the room's words.
            Weight(OptionNumber, String),
        }

        impl Label {
            pub fn words(&self) -> &str {
                match self {
                    $(Self::$label => $words,)*
                    Self::Weight(_, words) => words,
                }
            }

            pub fn id(&self) -> FieldId {
                match self {
                    $(Self::$label => FieldId::$label,)*
                    Self::Weight(number, _) => FieldId::Weight(*number),
                }
            }
        }

        impl From<FieldId> for Label {
            fn from(id: FieldId) -> Self {
                match id {
                    $(FieldId::$label => Self::$label,)*
                    FieldId::Weight(number) => Self::Weight(number, format!("Option {}", number.0)),
                }
            }
        }
    };
}

labels! {
    About = "About",
    Agents = "Agents",
    Artifact = "Artifact",
    BegunFrom = "(base)",
    Choice = "Choice",
    ChooseFor = "Voting lasts",
    CollectFor = "Collect options for",
    Comment = "Comment",
    Commit = "Commit",
    Completion = "Done when",
    Context = "Context",
    Correction = "Correction",
    Deadline = "Deadline",
    Description = "Description",
    DoneWhen = "Done when",
    File = "File",
    Holder = "Holder",
    Host = "Host",
    Kind = "Kind",
    Member = "Member",
    Members = "Members",
    Message = "Message",
    Mode = "Done by",
    MyName = "Your name",
    Name = "Name",
    Note = "Note",
    Option = "Option",
    Options = "Options",
    PassesBy = "Decided by",
    Path = "Path",
    Question = "Question",
    Rationale = "Why",
    Reason = "Reason",
    Replacement = "Replace with",
    Repository = "Repository",
    Response = "Response",
    Result = "Result",
    Role = "Role",
    Sha256 = "SHA-256",
    Stance = "Stance",
    Statement = "Statement",
    Text = "Text",
    Title = "Title",
    To = "To",
    Turns = "Speaking turns",
    Value = "Value",
    Verdict = "Verdict",
    What = "What",
}
