//! What a program is told when it is started. It holds nothing that a member wrote, since a model
//! takes its prompt for the user's own words.

use super::Recipe;
use crate::{protocol::DisplayName, store::Cause};

const WITH_TOOLS: &str = "Use the `room` tools. Call `read` first: it says what the room is for, \
    what you owe and what is new. Nobody sees what you write here, only what you send through \
    those tools.";
const WITH_COMMANDS: &str = "`roomwatch mcp` serves your seat, and every other `roomwatch` command \
    acts as you. Begin with its `read` tool, or with `roomwatch status \"$ROOMWATCH_ROOM\"`.";
const HOW_TO_WORK: &str = "Do what you owe, and answer what is asked of you. To get an answer from \
    another member, write @ and their name: other talk starts no agent. Post nothing just to \
    acknowledge or to say that you are waiting. When nothing is left for you to do, end your \
    turn. You will be started again when the room needs you.";

pub fn prompt(name: &DisplayName, cause: Cause, recipe: &Recipe) -> String {
    let why = match cause {
        Cause::Beginning => {
            "You are just beginning. If the room's purpose calls for work that fits your name and \
             that nobody has taken, start on it."
        }
        Cause::Restarted => {
            "The user has restarted you. Before you go on with anything, read what is new: it may \
             change your task."
        }
        Cause::Unfinished => "Your last run did not finish. See where things stand, and go on.",
        Cause::Duty => "The room is waiting for something from you.",
        Cause::Addressed => "A message addresses you.",
        Cause::PersonSpoke => "A person has spoken in the room.",
        Cause::Away => "Much has been said since your last run.",
    };
    let means = if recipe.assistant.is_some() { WITH_TOOLS } else { WITH_COMMANDS };
    let mut prompt = format!(
        "You are {name}, one of the agents and people who work together in a room. {why}\n\n\
         {means}\n\n{HOW_TO_WORK}\n"
    );
    if let Some(instructions) = &recipe.instructions {
        prompt.push_str(&format!("\nYour standing instructions from the user:\n{instructions}\n"));
    }
    prompt
}

impl Cause {
    /// For the log and the output, after "started".
    pub(super) fn clause(self) -> &'static str {
        match self {
            Self::Beginning => "to begin",
            Self::Restarted => "at your request",
            Self::Unfinished => "because its last run did not finish",
            Self::Duty => "because the room is waiting for it",
            Self::Addressed => "because a message addresses it",
            Self::PersonSpoke => "because a person has spoken",
            Self::Away => "because much was said while it had no runner",
        }
    }
}
