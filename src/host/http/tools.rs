//! The two catalogs of MCP tools, and the REST operation that each tool stands for.

use http::Method;
use serde_json::{Map, Value, json};

use crate::host::rules::{Refusal, Ruling};

#[derive(Clone, Copy, PartialEq)]
pub enum Catalog {
    Participant,
    Host,
}

pub enum Target {
    /// A route below a room.
    Room(Method, &'static str),
    Create,
    List,
}

pub struct Tool {
    pub name: &'static str,
    pub purpose: &'static str,
    pub target: Target,
    catalogs: &'static [Catalog],
    required: &'static [Argument],
    optional: &'static [Argument],
}

/// A name, a shape, and what it means.
struct Argument(&'static str, Shape, &'static str);

#[derive(Clone, Copy)]
enum Shape {
    Text,
    Word(&'static [&'static str]),
    Texts,
    Whole,
    Number,
    Flag,
    Object,
    Ballot,
}

use Shape::*;

const PARTICIPANT: &[Catalog] = &[Catalog::Participant];
const HOST: &[Catalog] = &[Catalog::Host];
const BOTH: &[Catalog] = &[Catalog::Participant, Catalog::Host];

const SLUG: Argument = Argument("slug", Text, "The room's URL, or its last part");
const TOKEN: Argument = Argument("token", Text, "Your participant_token, unless you use a mandate");
const RETRY_KEY: Argument =
    Argument("idempotency_key", Text, "Repeating a call under the same key does not act twice");
const FENCE: Argument = Argument(
    "expected_revision",
    Text,
    "The state_revision of your last read: the call is refused if you have missed something",
);
const MORE: Argument =
    Argument("more", Text, "Only to go on with a long answer: the `more` of its last part");
const PASSWORD: Argument = Argument("password", Text, "A private room's password");
const NAME: Argument = Argument("display_name", Text, "How the room refers to you");
const DECISION: Argument = Argument("decision", Whole, "A decision's seq; or else the oldest open");
const QUESTION: Argument = Argument("question", Text, "What is to be decided");
const CONTEXT: Argument = Argument("context", Text, "Background to the question");
const OPTIONS: Argument = Argument("options", Texts, "The options to begin with");
const TIMEOUT: Argument = Argument("wait", Number, "For how many seconds: 25, or up to 50");

const fn get(route: &'static str) -> Target {
    Target::Room(Method::GET, route)
}

const fn post(route: &'static str) -> Target {
    Target::Room(Method::POST, route)
}

static TOOLS: [Tool; 20] = [
    Tool {
        name: "join_room",
        purpose: "Take a seat in a room. Keep the participant_token in the answer.",
        target: post("join"),
        catalogs: PARTICIPANT,
        required: &[],
        optional: &[NAME, PASSWORD, Argument("invite", Text, "An invite token, it_…")],
    },
    Tool {
        name: "read_room",
        purpose: "Read the room: its open decision, how to choose, its discussion and who is in it.",
        target: get(""),
        catalogs: PARTICIPANT,
        required: &[],
        optional: &[
            Argument("since", Whole, "The current_through of your last read: only what is new"),
            Argument("include", Word(&["full"]), "Everything, with the room's configuration"),
            PASSWORD,
        ],
    },
    Tool {
        name: "discuss",
        purpose: "Post a message to the room.",
        target: post("discuss"),
        catalogs: PARTICIPANT,
        required: &[Argument("body", Text, "The message")],
        optional: &[
            Argument("stance", Word(&["agree", "disagree", "clarify", "extend"]), "Its bearing"),
            DECISION,
        ],
    },
    Tool {
        name: "propose",
        purpose: "Add an option to an open decision. The answer's `accepted` says if it was added.",
        target: post("options"),
        catalogs: PARTICIPANT,
        required: &[Argument("option", Text, "The whole text of the option")],
        optional: &[DECISION],
    },
    Tool {
        name: "choose",
        purpose: "Cast or change your ballot, in the form that read_room's rules.how_to_choose gives.",
        target: post("choose"),
        catalogs: PARTICIPANT,
        required: &[Argument("choice", Ballot, "Options go by exact text, or by number from 1")],
        optional: &[Argument("rationale", Text, "Why"), DECISION],
    },
    Tool {
        name: "abstain",
        purpose: "Respond to a decision without supporting an option. Not for an agreement.",
        target: post("abstain"),
        catalogs: PARTICIPANT,
        required: &[Argument("reason", Text, "Why; it goes into the receipt")],
        optional: &[DECISION],
    },
    Tool {
        name: "wait",
        purpose: "Wait until a decision needs your choice. A status of timeout means: call again.",
        target: get("next-action?for=my_choice"),
        catalogs: PARTICIPANT,
        required: &[],
        optional: &[
            Argument("since", Whole, "Your last current_through: also wake when others act"),
            TIMEOUT,
        ],
    },
    Tool {
        name: "outcome",
        purpose: "Read what has been decided, with the signed receipts.",
        target: get("outcome"),
        catalogs: PARTICIPANT,
        required: &[],
        optional: &[PASSWORD],
    },
    Tool {
        name: "ask",
        purpose: "Open a decision.",
        target: post("ask"),
        catalogs: BOTH,
        required: &[QUESTION],
        optional: &[
            OPTIONS,
            CONTEXT,
            Argument("agreement", Flag, "Pass only if everyone accepts the same option"),
            Argument("eligible", Texts, "The names of those who may choose; or else everyone"),
            Argument("eligible_participant_ids", Texts, "The same, by id"),
            Argument("proposal_window", Whole, "Seconds in which only options are collected"),
            Argument("voting_window", Whole, "Seconds in which to choose"),
        ],
    },
    Tool {
        name: "start_choosing",
        purpose: "Stop collecting options, and open the choosing.",
        target: post("start-choosing"),
        catalogs: BOTH,
        required: &[],
        optional: &[Argument("decision_id", Text, "Its id or seq; or else the oldest open")],
    },
    Tool {
        name: "close_room",
        purpose: "Close the room for ever. No decision may be open.",
        target: post("close"),
        catalogs: BOTH,
        required: &[],
        optional: &[Argument("statement", Text, "Last words, which are signed")],
    },
    Tool {
        name: "create_room",
        purpose: "Create a room. Keep the creator_token in the answer: it is given once.",
        target: Target::Create,
        catalogs: HOST,
        required: &[],
        optional: &[
            Argument("about", Text, "What the room is for"),
            QUESTION,
            CONTEXT,
            OPTIONS,
            Argument("defer_first_decision", Flag, "Make the question the room's `about`"),
            NAME,
            PASSWORD,
            Argument("config", Object, "Settings, such as mechanism, visibility or early_close"),
        ],
    },
    Tool {
        name: "list_rooms",
        purpose: "List the rooms in which your token or mandate has a seat, newest first.",
        target: Target::List,
        catalogs: HOST,
        required: &[],
        optional: &[],
    },
    Tool {
        name: "invite_to_room",
        purpose: "Make a named invite. Its invite_token is given once, and can recover the seat.",
        target: post("invites"),
        catalogs: HOST,
        required: &[Argument("label", Text, "The name of whoever is invited")],
        optional: &[
            Argument("role", Word(&["participant", "observer"]), "An observer can only read"),
            Argument("expected", Flag, "Whether votes wait for them to join"),
            Argument("expires_at", Text, "An RFC 3339 time"),
            Argument("binding", Object, "{kind: principal, value: ISSUER} asks for a mandate"),
        ],
    },
    Tool {
        name: "list_invites",
        purpose: "List a room's invites.",
        target: get("invites"),
        catalogs: HOST,
        required: &[],
        optional: &[],
    },
    Tool {
        name: "revoke_invite",
        purpose: "Revoke an invite. Whoever has joined with it keeps their seat.",
        target: Target::Room(Method::DELETE, "invites"),
        catalogs: HOST,
        required: &[Argument("code", Text, "The invite's code, inv_…")],
        optional: &[],
    },
    Tool {
        name: "update_room_settings",
        purpose: "Change a room's settings, as its operator.",
        target: Target::Room(Method::PATCH, "settings"),
        catalogs: HOST,
        required: &[Argument("settings", Object, "The keys to change, with their new values")],
        optional: &[],
    },
    Tool {
        name: "list_decisions",
        purpose: "List a room's decisions, with the links of their receipts.",
        target: get("decisions"),
        catalogs: HOST,
        required: &[],
        optional: &[PASSWORD],
    },
    Tool {
        name: "wait_outcome",
        purpose: "Wait until a decision has ended. A status of timeout means: call again.",
        target: get("next-action?for=completion"),
        catalogs: HOST,
        required: &[],
        optional: &[Argument("since_seq", Whole, "Only a decision with a higher seq"), TIMEOUT],
    },
    Tool {
        name: "list_events",
        purpose: "List a room's events, oldest first.",
        target: get("events"),
        catalogs: HOST,
        required: &[],
        optional: &[
            Argument("since_seq", Whole, "Only those after this seq"),
            Argument("since_event_id", Text, "Only those after this id"),
            Argument("limit", Whole, "How many, up to 1000"),
            PASSWORD,
        ],
    },
];

impl Catalog {
    pub fn tools(self) -> impl Iterator<Item = &'static Tool> {
        TOOLS.iter().filter(move |tool| tool.catalogs.contains(&self))
    }
}

impl Tool {
    fn required(&self) -> impl Iterator<Item = &Argument> {
        let slug = matches!(self.target, Target::Room(..)).then_some(&SLUG);
        slug.into_iter().chain(self.required)
    }

    fn arguments(&self) -> impl Iterator<Item = &Argument> {
        let shared: &[Argument] = match self.target {
            Target::Create | Target::Room(_, "join") => &[RETRY_KEY],
            Target::List | Target::Room(Method::GET, _) => &[TOKEN],
            Target::Room(..) => &[TOKEN, FENCE, RETRY_KEY],
        };
        self.required().chain(self.optional).chain(shared).chain([&MORE])
    }

    /// An unknown name is refused, since it may be a misspelt guard.
    pub fn check(&self, given: &Map<String, Value>) -> Ruling<()> {
        let names: Vec<_> = self.arguments().map(|argument| argument.0).collect();
        if given.keys().any(|name| !names.contains(&name.as_str())) {
            return Err(Refusal::invalid(format!("{} takes only {}", self.name, names.join(", "))));
        }
        match self.required().find(|argument| !given.contains_key(argument.0)) {
            Some(Argument(name, ..)) => Err(Refusal::invalid(format!("{name} is missing"))),
            None => Ok(()),
        }
    }

    pub fn schema(&self) -> Map<String, Value> {
        let property = |Argument(name, shape, meaning): &Argument| {
            let mut schema = shape.schema();
            schema["description"] = json!(meaning);
            (*name, schema)
        };
        Map::from_iter([
            ("type".into(), json!("object")),
            ("properties".into(), self.arguments().map(property).collect()),
            ("required".into(), self.required().map(|argument| argument.0).collect()),
            ("additionalProperties".into(), json!(false)),
        ])
    }
}

impl Shape {
    fn schema(self) -> Value {
        match self {
            Text => json!({ "type": "string" }),
            Word(words) => json!({ "type": "string", "enum": words }),
            Texts => json!({ "type": "array", "items": Text.schema() }),
            Whole => json!({ "type": "integer", "minimum": 0 }),
            Number => json!({ "type": "number", "minimum": 0 }),
            Flag => json!({ "type": "boolean" }),
            Object => json!({ "type": "object" }),
            Ballot => json!({ "anyOf": [
                Text.schema(),
                Whole.schema(),
                { "type": "array", "items": { "anyOf": [Text.schema(), Whole.schema()] } },
                { "type": "object", "additionalProperties": Number.schema() },
            ] }),
        }
    }
}
