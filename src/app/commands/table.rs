//! Every command: its name, scope, keys, hint, title, and what it does.

use super::{
    Command,
    Hint::{Live, No, Says},
    Run::{Commit, Do, Try, Write},
    Scope::*,
    hints::*,
};
use crate::{
    app::{
        App, Effect,
        overlays::{self, Edit, Purpose, Topic},
        plan::{Planned, Scene, propose},
        plans::{
            actions, ballots, decisions, desk, publishing, remedies, reviews, room, speech,
            starting,
        },
    },
    layout::{
        geometry::Pane,
        reader::{self, Motion as Go},
        timeline::Step,
    },
    protocol::{Action, Artifact},
    room::Room,
    writes::{self, Built},
};

macro_rules! commands {
    ($($id:ident($name:literal, $scope:expr, $keys:expr, $hint:expr, $title:literal, $run:expr),)*) => {
        /// A command's identity, and its place in [`COMMANDS`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Name {
            $($id,)*
        }

        pub static COMMANDS: &[Command] = &[$(
            Command { id: Name::$id, name: $name, scope: $scope, keys: $keys, hint: $hint, title: $title, run: $run },
        )*];
    };
}

commands! {
    Open("open",                       Global, &["enter"],     Live(open_hint), "Open the selection", Try(App::opening)),
    Say("say",                         Global, &["i"],         Live(|app| panes_only(app, "say")), "Write a message", Write(speech::say)),
    Turn("turn",                       Global, &["t"],         Live(turn_hint), "Ask for the speaking turn, or give it up", Write(speech::toggle_turn)),
    NextNeed("next-need",              Global, &["."],         No, "Go to the next thing that needs you", Do(App::go_to_next_need)),
    NextReview("next-review",          Global, &["J"],         No, "Open the next review that you owe", Try(desk::next_review)),
    Back("back",                       Global, &["esc"],       Live(|app| app.body().map(|_| "back")), "Go back, or clear a search or filter", Do(App::back)),
    Conversation("conversation",       Global, &["1"],         No, "Show the conversation", Do(|app| app.show(Pane::Conversation))),
    Actions("actions",                 Global, &["2"],         No, "Show actions", Do(|app| app.show(Pane::Actions))),
    Reviews("reviews",                 Global, &["3"],         No, "Show reviews", Do(|app| app.show(Pane::Reviews))),
    Turns("turns",                     Global, &["4"],         No, "Show speaking turns", Do(|app| app.show(Pane::Turns))),
    Artifacts("artifacts",             Global, &["5"],         No, "Show artifacts", Do(|app| app.show(Pane::Artifacts))),
    Decisions("decisions",             Global, &["6"],         No, "Show decisions", Do(|app| app.show(Pane::Decisions))),
    Stalls("stalls",                   Global, &["7"],         No, "Show stalls: why nothing is happening", Do(|app| app.show(Pane::Stalls))),
    Timeline("timeline",               Global, &["8"],         No, "Show the timeline", Do(|app| app.show(Pane::Timeline))),
    Wire("wire",                       Global, &["9"],         No, "Show the wire: calls and events", Do(|app| app.show(Pane::Wire))),
    Inbox("rooms",                     Global, &["0"],         No, "Show the inbox: what needs you, and all rooms", Do(|app| app.show(Pane::Inbox))),
    NextPane("next-pane",              Global, &["tab"],       No, "Go to the next pane", Do(|app| app.next_pane(true))),
    PreviousPane("previous-pane",      Global, &["shift-tab"], No, "Go to the previous pane", Do(|app| app.next_pane(false))),
    Zoom("zoom",                       Global, &["z"],         No, "Zoom the pane in or out", Do(|app| app.zoomed ^= true)),
    Search("search",                   Global, &["/"],         Says("search"), "Search", Do(|app| app.open_prompt(Purpose::Search))),
    NextMatch("next-match",            Global, &["n"],         No, "Go to the next match", Do(|app| app.find(true))),
    PreviousMatch("previous-match",    Global, &["N"],         No, "Go to the previous match", Do(|app| app.find(false))),
    Filter("filter",                   Global, &["f"],         Live(|app| panes_only(app, "filter")), "Filter by words, a participant or a state, which it lists", Do(|app| app.open_prompt(Purpose::Filter))),
    Copy("copy",                       Global, &["Y"],         No, "Copy the selection", Try(App::copying)),
    CopyAddress("copy-address",        Global, &["U"],         No, "Copy a whole address from the selection", Try(App::copying_an_address)),
    ExactSource("exact-source",        Global, &["V"],         Live(source_hint), "Show Markdown as its exact source, or rendered", Do(|app| app.exact ^= true)),
    Agents("roster",                   Global, &["m"],         Live(agents_hint), "Show the agents: of this room, or of all rooms", Do(App::show_agents)),
    Invite("invite",                   Global, &["I"],         No, "Invite agents or people to the room", Write(room::invite)),
    Invitations("invitations",         Global, &[],            No, "Show again the invites made in this window", Try(App::showing_invitations)),
    Settings("settings",               Global, &["P"],         No, "See and change the room's settings", Try(room::settings)),
    FirstUnread("first-unread",        Global, &["K"],         Live(|app| unread_hint(app, "first unread")), "Go to the first unread message", Try(App::going_to_first_unread)),
    MarkRead("mark-read",              Global, &["M"],         Live(|app| unread_hint(app, "mark read")), "Mark all of the room's messages as read", Try(App::marking_read)),
    SetRole("set-role",                Global, &[],            No, "Change a member's role", Write(room::set_role)),
    SpeakingTurns("speaking-turns",    Global, &[],            No, "Turn speaking turns on or off", Write(|scene| propose(writes::room::switch_turns(scene.room)))),
    CloseRoom("close-room",            Global, &[],            No, "Close the room", Write(room::close)),
    Theme("theme",                     Global, &[],            No, "Switch the theme", Do(App::pick_theme)),
    Palette("palette",                 Global, &[":"],         Says("commands"), "Run a command by name", Do(App::open_palette)),
    Help("help",                       Global, &["?"],         Says("help"), "Show help", Do(|app| app.open_page(Topic::Help(app.scopes())))),
    Quit("quit",                       Global, &["q"],         Live(|app| app.body().is_none().then_some("quit")), "Close what is open; with nothing open, press it twice to quit", Do(App::quit_unless_it_writes)),

    Down("down",                       Motion, &["j", "down"], No, "Move down", Do(|app| app.go(Go::Down))),
    Up("up",                           Motion, &["k", "up"],   No, "Move up", Do(|app| app.go(Go::Up))),
    PageDown("page-down",              Motion, &["pgdn", "ctrl-f"], No, "Page down", Do(|app| app.go(Go::PageDown))),
    PageUp("page-up",                  Motion, &["pgup", "ctrl-b"], No, "Page up", Do(|app| app.go(Go::PageUp))),
    Top("top",                         Motion, &["g", "home"], No, "Go to the start", Do(|app| app.go(Go::Top))),
    Bottom("bottom",                   Motion, &["G", "end"],  No, "Go to the end, and follow it", Do(|app| app.go(Go::Bottom))),

    Settle("settle",                   Desk, &["x"], Live(settle_hint), "Mark the comment settled, or open again", Try(desk::settle)),
    Delete("delete-comment",           Desk, &["D"], Says("delete"), "Delete the selected unsent comment", Try(desk::delete)),
    Approve("approve",                 Desk, &["a"], Says("approve"), "Approve this exact version", Write(reviews::approve)),
    RequestChanges("request-changes",  Desk, &["r"], Says("request changes"), "Request changes to this version", Write(reviews::request_changes)),
    NewRound("new-round",              Desk, &["R"], Says("new round"), "Open the round that followed this one", Try(desk::new_round)),
    LateNote("late-note",              Desk, &["L"], Says("late note"), "Send what you wrote as a late note", Write(reviews::late_note)),
    Comment("comment",                 Desk, &["c"], Says("comment"), "Comment on the line or range", Write(desk::comment)),
    Suggest("suggest",                 Desk, &["p"], Live(|app| app.scene().ok()?.desk().ok()?.reader()?.has_range().then_some("suggest")), "Suggest a replacement for the line or range", Write(desk::suggest)),
    Comments("comments",               Desk, &["l"], Says("comments"), "List the comments of every round", Try(desk::list)),
    NextComment("next-comment",        Desk, &[")"], No, "Go to the next open comment", Try(|app| desk::step(app, true))),
    PreviousComment("previous-comment", Desk, &["("], No, "Go to the previous open comment", Try(|app| desk::step(app, false))),
    Undelete("undelete-comment",       Desk, &["u"], No, "Bring back the comment that you deleted", Try(desk::undelete)),
    Authors("authors",                 Desk, &["H"], No, "Show who wrote each line, and in which version", Try(desk::authors)),
    Answers("answers",                 Desk, &["w"], Says("answers"), "Read the answers of this round and all before it", Try(desk::answers)),
    Base("base",                       Desk, &["b"], No, "Compare with another version", Try(|app| app.picking_version(false))),
    Version("version",                 Desk, &["B"], No, "Read another version", Try(|app| app.picking_version(true))),
    EditResponse("edit-response",      Desk, &["e"], Live(edit_hint), "Edit the selected unsent comment, or your response", Write(desk::edit)),
    Correct("correct",                 Desk, &["C"], No, "Add a correction to your own review", Write(reviews::correct)),
    ReviewAlone("review-alone",        Desk, &["S"], No, "Review this version outside any round", Write(reviews::standalone)),

    NextChange("next-change",          Reader, &["]"], Says("next change"), "Go to the next change", Do(|app| read(app, |it| it.go(Go::NextChange)))),
    PreviousChange("previous-change",  Reader, &["["], No, "Go to the previous change", Do(|app| read(app, |it| it.go(Go::PreviousChange)))),
    View("view",                       Reader, &["s"], Says("view"), "Switch view: inline, side by side, unified, full text, rendered", Do(|app| read(app, |it| it.set_view(it.view().next())))),
    Outline("outline",                 Reader, &["#"], Says("go to"), "Go to a heading, or to a line by its number", Do(App::pick_heading)),
    Wrapping("wrapping",               Reader, &["W"], No, "Show or fold the changes of wrapping and padding", Do(|app| read(app, reader::Reader::toggle_cosmetic))),
    Range("range",                     Reader, &["v"], No, "Start or drop a range of lines", Do(|app| read(app, reader::Reader::toggle_range))),
    Fold("fold",                       Reader, &["o"], No, "Fold or unfold the context here", Do(|app| read(app, reader::Reader::toggle_fold))),
    FoldAll("fold-all",                Reader, &["O"], No, "Fold or unfold all context", Do(|app| read(app, reader::Reader::toggle_all_folds))),

    ChooseOption("choose-option",      Options, &["c"], Says("choose"), "Cast your ballot, starting from this option", Write(ballots::choose)),
    NextOption("next-option",          Options, &["l", "right"], Says("next option"), "Read the next option", Do(|app| app.step_option(true))),
    PreviousOption("previous-option",  Options, &["h", "left"], No, "Read the previous option", Do(|app| app.step_option(false))),
    OptionBase("compare-option",       Options, &["b"], Says("compare"), "Compare with another option", Do(|app| app.pick_option(false))),
    OtherOption("other-option",        Options, &["B"], No, "Read another option", Do(|app| app.pick_option(true))),

    Claim("claim",                     Actions, &["c"], Says("claim"), "Claim the action", Write(|scene| on_action(scene, writes::actions::claim))),
    Complete("complete",               Actions, &["d"], Says("complete"), "Complete the action, or report your part", Write(actions::complete)),
    AcceptResult("accept-result",      Actions, &["a"], Says("accept"), "Accept the action's proposed completion", Write(ballots::accept)),
    WriteArtifact("write-artifact",    Actions, &["p"], Says("publish"), "Write or revise the action's artifact", Write(publishing::for_action)),
    RequestReview("request-review",    Actions, &["R"], Says("request review"), "Request a review of the action's artifact", Write(|scene| on_action(scene, writes::actions::request_review))),
    HandOff("hand-off",                Actions, &["h"], Says("hand off"), "Hand the action to someone, or to the group", Write(actions::hand_off)),
    TakeOver("take-over",              Actions, &["o"], Says("take over"), "Take over from a holder whose lease has ended", Write(actions::take_over)),
    Override("override",               Actions, &["O"], No, "Take over, overriding a live lease", Write(actions::override_lease)),
    Renew("renew",                     Actions, &["e"], Says("renew"), "Renew your lease on the action", Write(|scene| on_action(scene, writes::actions::renew))),
    Resume("resume",                   Actions, &["u"], Says("resume"), "Withdraw your proposed completion and resume", Write(actions::resume)),
    Amend("amend",                     Actions, &["A"], Says("amend"), "Amend a finished action", Write(starting::amend)),
    StartAction("start-action",        Actions, &["s"], Says("start"), "Start an action", Write(starting::start)),
    CancelAction("cancel-action",      Actions, &["x"], Says("cancel"), "Cancel the action", Write(|scene| on_action(scene, writes::actions::cancel))),
    Fail("fail",                       Actions, &["F"], No, "Report that the action failed", Write(actions::fail)),

    Publish("publish",                 Artifacts, &["p"], Says("publish"), "Publish a new version", Write(publishing::publish)),
    CreateArtifact("create-artifact",  Artifacts, &["s"], Says("create"), "Create an artifact, or a git reference", Write(|scene| publishing::create(scene, None))),
    ClaimArtifact("claim-artifact",    Artifacts, &["c"], Says("claim"), "Claim the artifact for editing", Write(|scene| on_artifact(scene, writes::artifacts::claim))),
    RenewClaim("renew-claim",          Artifacts, &["e"], Says("renew"), "Renew your claim on the artifact", Write(|scene| on_artifact(scene, writes::artifacts::renew))),
    ReleaseClaim("release-claim",      Artifacts, &["x"], Says("release"), "Release your claim on the artifact", Write(|scene| on_artifact(scene, writes::artifacts::release))),

    Accept("accept",                   Decisions, &["a"], Says("accept"), "Accept a group completion", Write(ballots::accept)),
    Choose("choose",                   Decisions, &["c"], Says("choose"), "Choose: cast or change your ballot", Write(ballots::choose)),
    ReadOptions("read-options",        Decisions, &["o"], Says("read options"), "Read the options in full, and compare them", Try(App::reading_options)),
    Abstain("abstain",                 Decisions, &["A"], Says("abstain"), "Abstain, with a reason", Write(ballots::abstain)),
    Propose("propose",                 Decisions, &["p"], Says("propose"), "Propose an option", Write(decisions::propose)),
    StartChoosing("start-choosing",    Decisions, &["b"], Says("start choosing"), "Freeze the options and start choosing", Write(|scene| propose(writes::decisions::start_choosing(scene.room, scene.decision()?)))),
    Ask("ask",                         Decisions, &["s"], Says("ask"), "Ask a question", Write(decisions::ask)),
    CancelDecision("cancel-decision",  Decisions, &["x"], No, "Cancel the decision", Write(decisions::cancel)),

    Remedy("remedy",                   Stalls, &["x"], Says("way out"), "Start a way out for the selected stall or agent", Try(remedies::of_selection)),

    Earlier("earlier",                 Timeline, &["h", "left"],  Says("earlier"), "Go to the earlier item", Do(|app| travel(app, Step::Earlier))),
    Later("later",                     Timeline, &["l", "right"], Says("later"), "Go to the later item", Do(|app| travel(app, Step::Later))),
    ZoomIn("zoom-in",                  Timeline, &["+", "="],     Says("zoom in"), "Show less time", Do(|app| travel(app, Step::ZoomIn))),
    ZoomOut("zoom-out",                Timeline, &["-"],          Says("zoom out"), "Show more time", Do(|app| travel(app, Step::ZoomOut))),

    Dismiss("dismiss",                 Inbox, &["x"], Live(App::dismiss_hint), "Dismiss a mention or stall, bring one back, or mark a room as read", Try(App::dismissing)),
    PutOff("put-off",                  Inbox, &["l"], Says("later"), "Put the selected need off until later", Try(App::putting_off)),
    CreateRoom("create-room",          Inbox, &["s"], Says("create a room"), "Create a room", Try(room::create)),

    Play("play",                       Replay, &["space"], Says("play"), "Play or pause", Do(App::toggle_playing)),
    StepBack("step-back",              Replay, &["<"], Says("back"), "Step back one revision", Do(|app| app.step(-1, false))),
    StepForward("step-forward",        Replay, &[">"], Says("forward"), "Step forward one revision", Do(|app| app.step(1, false))),
    SkipBack("skip-back",              Replay, &["{"], No, "Skip back a tenth", Do(|app| app.step(-1, true))),
    SkipForward("skip-forward",        Replay, &["}"], No, "Skip forward a tenth", Do(|app| app.step(1, true))),
    Seek("seek",                       Replay, &["T"], Says("seek"), "Seek to a step or a time", Try(App::seeking)),

    Submit("submit",                   Typing, &["enter"], Live(submit_hint), "Send, or go on to the confirmation", Commit(App::submit)),
    NewLine("new-line",                Typing, &["ctrl-j", "alt-enter"], Live(new_line_hint), "Break the line", Do(|app| _ = app.edit(Edit::Text("\n")))),
    NextField("next-field",            Typing, &["tab"], Live(next_field_hint), "Complete a name after `@`, or go to the next field", Do(App::complete_or_go_to_next_field)),
    PreviousField("previous-field",    Typing, &["shift-tab"], No, "Go to the previous field", Do(|app| _ = app.edit(Edit::NextField { forward: false }))),
    Editor("editor",                   Typing, &["ctrl-x", "alt-e"], Live(|app| app.form()?.long_field().map(|_| "$EDITOR")), "Edit the text in `$VISUAL` or `$EDITOR`", Do(App::open_editor)),
    Leave("leave",                     Typing, &["esc"], Live(|app| Some(if app.form().is_some() { "keep draft" } else { "close" })), "Leave, keeping the draft", Do(App::leave)),

    Yes("yes",                         Confirm, &["ctrl-y"], Live(|app| app.top::<overlays::Confirm>().filter(|it| it.void.is_none()).map(|_| "yes, send it")), "Say yes to the question on screen", Commit(App::confirm)),
    No("no",                           Confirm, &["n", "esc", "q"], Says("no, go back"), "Go back without sending", Do(App::leave)),
    NextComparison("next-comparison",  Confirm, &["tab"], Live(|app| app.top::<overlays::Confirm>().filter(|it| it.has_several_previews()).map(|_| "next comparison")), "Show the next comparison", Do(|app| app.top_mut().into_iter().for_each(overlays::Confirm::next_preview))),

    Interrupt("interrupt",             Always, &["ctrl-c"], No, "Quit at once, even while typing", Do(App::quit)),
    Redraw("redraw",                   Always, &["ctrl-l"], No, "Draw the whole screen again", Do(|app| app.effects.push(Effect::Redraw))),
    Suspend("suspend",                 Always, &["ctrl-z"], No, "Suspend to the shell", Do(|app| app.effects.push(Effect::Suspend))),
}

fn read(app: &mut App, act: fn(&mut reader::Reader)) {
    app.reader_mut().into_iter().for_each(act);
}

fn travel(app: &mut App, step: Step) {
    if let Some(timeline) = app.timeline_mut() {
        timeline.go(step);
    }
}

fn on_action(scene: &Scene, build: fn(&Room, &Action) -> Built) -> Planned {
    propose(build(scene.room, scene.action()?))
}

fn on_artifact(scene: &Scene, build: fn(&Room, &Artifact) -> Built) -> Planned {
    propose(build(scene.room, &scene.artifact()?.artifact))
}
