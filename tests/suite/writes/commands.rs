//! Every command that writes, as the keys that drive it.

use std::collections::BTreeSet;

use futures::future::join_all;
use roomwatch::app::commands;
use serde_json::Value;

use super::scenes::{
    Scene::{self, *},
    Stage, V2,
};
use crate::support::user::User;

pub struct Case {
    pub command: &'static str,
    scene: Scene,
    /// Up to the point of sending. At `|` the screen comes to rest, and at `$` the editor saves.
    /// Wherever there is a draft, it holds the word "Words".
    lead: &'static str,
    /// The keys that send it, or bring up its confirmation.
    pub go: &'static str,
    pub confirms: bool,
    /// The method and the end of the path, and some of the body.
    pub route: &'static str,
    body: &'static str,
}

const ASKS: bool = true;
const AT_ONCE: bool = false;
const ENTER: &str = "<enter>";

const fn c(
    command: &'static str,
    scene: Scene,
    lead: &'static str,
    go: &'static str,
    confirms: bool,
    route: &'static str,
    body: &'static str,
) -> Case {
    Case { command, scene, lead, go, confirms, route, body }
}

#[rustfmt::skip]
pub const CASES: &[Case] = &[
    c("say",             Empty,       "iWords<tab>3", ENTER, AT_ONCE, "POST /discuss", r#"{"body":"Words","stance":"disagree"}"#),
    c("turn",            Turns,       "", "t", ASKS, "POST /turns", r#"{"operation":"request"}"#),
    c("invite",          Empty,       ":invite<enter>Words", ENTER, ASKS, "POST /invites", r#"{"label":"Words","role":"participant"}"#),
    c("set-role",        Empty,       ":set-role<enter>2", ENTER, ASKS, "PATCH /members/", r#"{"role":"observer"}"#),
    c("speaking-turns",  Empty,       "", ":speaking-turns<enter>", ASKS, "PATCH /settings", r#"{"settings":{"conversation_policy":"speaking_turns"}}"#),
    c("close-room",      Empty,       ":close-room<enter>Words", ENTER, ASKS, "POST /close", r#"{"statement":"Words"}"#),
    c("create-room",     Empty,       "0snew<tab>Words", ENTER, ASKS, "POST /api/rooms", r#"{"about":"Words","display_name":"supervisor"}"#),

    c("approve",         InReview,    "3|<enter>|eWords<enter>", "a", ASKS, "PUT /review", r#"{"disposition":"approve","body":"Words"}"#),
    c("request-changes", InReview,    "3|<enter>|rWords", ENTER, ASKS, "PUT /review", r#"{"disposition":"changes_requested","body":"Words"}"#),
    c("late-note",       Reviewed,    "3|<enter>|LWords", ENTER, ASKS, "POST /review-notes", r#"{"kind":"late","body":"Words"}"#),
    c("correct",         Reviewed,    "3|<enter>|CWords", ENTER, ASKS, "POST /review-notes", r#"{"kind":"correction","body":"Words"}"#),
    c("review-alone",    Artifact,    "5|<enter>|SWords<tab>2", ENTER, ASKS, "PUT /revisions/", r#"{"disposition":"approve","body":"Words"}"#),

    c("start-action",    Empty,       "2sWords<tab><tab>30m<tab>2<tab>2<tab>2", ENTER, ASKS, "POST /actions", r#"{"title":"Words","mode":"handoff","completion":"group"}"#),
    c("start-action",    Empty,       "2sWords<tab><tab><tab>3<tab> j ", ENTER, ASKS, "POST /actions", r#"{"mode":"all","completion":null}"#),
    c("delegate",        Empty,       "2DWords", ENTER, ASKS, "POST /actions", r#"{"title":"Words","mode":"handoff","completion":"group"}"#),
    c("amend",           Finished,    "2A<tab>Words", ENTER, ASKS, "POST /actions", r#"{"title":"Amend: Task","description":"Words"}"#),
    c("claim",           Offered,     "2", "c", ASKS, "POST /claim", "{}"),
    c("renew",           Mine,        "2", "e", ASKS, "PUT /claim", r#"{"claim_epoch":"1"}"#),
    c("hand-off",        Mine,        "2h<tab>Words", ENTER, ASKS, "POST /handoff", r#"{"note":"Words","to_group":null}"#),
    c("hand-off",        Mine,        "2h3", ENTER, ASKS, "POST /handoff", r#"{"to_group":true}"#),
    c("take-over",       Lapsed,      "2oWords", ENTER, ASKS, "POST /takeover", r#"{"reason":"Words","override":false}"#),
    c("override",        Theirs,      "2OWords", ENTER, ASKS, "POST /takeover", r#"{"reason":"Words","override":true}"#),
    c("remedy",          Lapsed,      "7x<enter>Words", ENTER, ASKS, "POST /takeover", r#"{"override":false}"#),
    c("complete",        Mine,        "2dWords", ENTER, ASKS, "POST /complete", r#"{"result":{"kind":"text","reference":"Words"}}"#),
    c("complete",        Shared,      "2dWords", ENTER, ASKS, "POST /complete", "{}"),
    c("complete",        ForTheGroup, "2dWords", ENTER, ASKS, "POST /complete", "{}"),
    c("accept-result",   Proposed,    "2", "a", ASKS, "POST /choose", r#"{"decision":1}"#),
    c("resume",          Proposed,    "2uWords", ENTER, ASKS, "POST /resume", r#"{"reason":"Words"}"#),
    c("fail",            Mine,        "2FWords", ENTER, ASKS, "POST /fail", "{}"),
    c("cancel-action",   Mine,        "2", "x", ASKS, "POST /cancel", "{}"),
    c("write-artifact",  ForTheGroup, "2pWords<enter>$", ENTER, ASKS, "POST /artifacts", r#"{"name":"Words","kind":"native"}"#),
    c("write-artifact",  Drafted,     "2|p<enter>$", ENTER, ASKS, "POST /revisions", r#"{"claim_epoch":null}"#),
    c("request-review",  Drafted,     "2", "R", ASKS, "POST /request-review", "{}"),

    c("create-artifact", Empty,       "5sWords<enter>$", ENTER, ASKS, "POST /artifacts", r#"{"name":"Words","action_id":null}"#),
    c("publish",         Claimed,     "5|p<enter>$", ENTER, ASKS, "POST /revisions", r#"{"claim_epoch":"1"}"#),
    c("claim-artifact",  Artifact,    "5", "c", ASKS, "POST /claim", "{}"),
    c("renew-claim",     Claimed,     "5", "e", ASKS, "PUT /claim", r#"{"claim_epoch":"1"}"#),
    c("release-claim",   Claimed,     "5", "x", ASKS, "DELETE /claim", r#"{"claim_epoch":"1"}"#),

    c("ask",             Empty,       "6sWords<tab>a<ctrl-j>b<tab><tab><tab><tab>1h", ENTER, ASKS, "POST /ask", r#"{"options":["a","b"],"voting_window":3600}"#),
    c("propose",         Collecting,  "6pWords", ENTER, ASKS, "POST /options", r#"{"decision":1,"option":"Words"}"#),
    c("start-choosing",  Collecting,  "6", "b", ASKS, "POST /start-choosing", "{}"),
    c("choose",          Voting,      "6c2<tab>Words", ENTER, ASKS, "POST /choose", r#"{"decision":1,"choice":"green","rationale":"Words"}"#),
    c("choose-option",   Voting,      "6olc<tab>Words", ENTER, ASKS, "POST /choose", r#"{"decision":1,"choice":"green","rationale":"Words"}"#),
    c("accept",          Proposed,    "6", "a", ASKS, "POST /choose", r#"{"decision":1}"#),
    c("abstain",         Voting,      "6AWords", ENTER, ASKS, "POST /abstain", r#"{"decision":1,"reason":"Words"}"#),
    c("cancel-decision", Voting,      "6xWords", ENTER, ASKS, "POST /decisions/1/cancel", r#"{"reason":"Words"}"#),
];

impl Case {
    pub async fn lead_up(&self) -> (User, Stage) {
        let (mut user, stage) = self.scene.open().await;
        for keys in self.lead.split_inclusive(['|', '$']) {
            user.press(keys.trim_end_matches(['|', '$'])).await;
            if keys.ends_with('$') {
                user.save_in_editor(&format!("{V2}Words\n"));
            }
        }
        assert!(user.proxy.writes().is_empty(), "{}", self.command);
        (user, stage)
    }

    pub fn has_draft(&self) -> bool {
        self.lead.contains("Words") || self.lead.contains('$')
    }

    async fn succeeds(&self) {
        let (mut user, _stage) = self.lead_up().await;
        // Or under load the notice of how it ended would pass before it is looked at.
        user.stopped = Some(jiff::Timestamp::now());
        user.press(self.go).await;
        assert_eq!(user.is_confirming(), self.confirms, "{}: {}", self.command, user.screen);
        if self.confirms {
            assert!(user.proxy.writes().is_empty(), "{}", self.command);
            user.press("<ctrl-y>").await;
        }
        assert!(user.screen.contains("✓ Done"), "{}: {}", self.command, user.screen);
        let counts = (user.proxy.writes().len(), user.proxy.seen(self.route).len());
        assert_eq!(counts, (1, 1), "{}: {:?}", self.command, user.proxy.writes());
        for (field, value) in self.body.parse::<Value>().unwrap().as_object().unwrap() {
            assert_eq!(user.sent()[field], *value, "{}: {field}", self.command);
        }
        assert!(user.drafts.is_empty(), "{}: {:?}", self.command, user.drafts);
    }
}

#[tokio::test]
async fn each_sends_one_write_which_the_host_takes() {
    // All at once, on a busy machine, they would outlast one another's patience.
    for cases in CASES.chunks(8) {
        join_all(cases.iter().map(Case::succeeds)).await;
    }
}

#[test]
fn none_is_missing_from_the_cases() {
    // These only add to a draft.
    let sends_nothing_of_its_own = ["comment", "suggest", "edit-response"];
    let covered: BTreeSet<_> =
        CASES.iter().map(|case| case.command).chain(sends_nothing_of_its_own).collect();
    let writing = commands::all().filter(|command| command.may_write()).map(|command| command.name);
    assert_eq!(covered, writing.chain(["create-room", "remedy"]).collect());
}
