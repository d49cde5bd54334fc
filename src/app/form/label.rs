//! Every field that a form can have.

macro_rules! labels {
    ($($label:ident = $words:literal,)*) => {
        /// Its words are shown beside the field, and are what a draft stores its text under.
        #[derive(Clone, Debug, PartialEq)]
        pub enum Label {
            $($label,)*
            /// One of several that the room gives words to, such as a ballot's options.
            Given(String),
        }

        impl Label {
            pub fn words(&self) -> &str {
                match self {
                    $(Self::$label => $words,)*
                    Self::Given(words) => words,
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
    ChooseFor = "Choose for",
    CollectFor = "Collect options for",
    Comment = "Comment",
    Commit = "Commit",
    Completion = "Completes when",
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
    Mode = "Mode",
    MyName = "Your name",
    Name = "Name",
    Note = "Note",
    Option = "Option",
    Options = "Options",
    PassesBy = "Passes by",
    Path = "Path",
    Question = "Question",
    Rationale = "Rationale",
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
