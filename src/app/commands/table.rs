//! Every command: its name, scope, keys, hint, title, and what it does.

use super::{
    Command,
    Hint::{self, Live, No, Says},
    Run::{self, Commit, Do, Try, Write},
    Scope::{self, *},
    hints::*,
};
use crate::{
    app::{
        App, Effect,
        overlay::{Overlay, Page, Purpose, Topic},
        plans::{
            self, actions, artifacts, ballots, decisions, desk, publishing, reviews, room, speech,
            starting,
        },
    },
    layout::{
        geometry::Pane,
        reader::{self, Motion as Go},
        timeline::Step,
    },
};

const fn c(
    name: &'static str,
    scope: Scope,
    keys: &'static [&'static str],
    hint: Hint,
    title: &'static str,
    run: Run,
) -> Command {
    Command { name, scope, keys, hint, title, run }
}

#[rustfmt::skip]
pub static COMMANDS: &[Command] = &[
    c("open",            Global, &["enter"],     Live(open_hint), "Open the selection", Try(App::opening)),
    c("say",             Global, &["i"],         Live(|app| panes_only(app, "say")), "Write a message", Write(speech::say)),
    c("turn",            Global, &["t"],         Live(turn_hint), "Ask for the speaking turn, or give it up", Write(speech::toggle_turn)),
    c("next-need",       Global, &["."],         No, "Go to the next thing that needs you", Do(App::go_to_next_need)),
    c("back",            Global, &["esc"],       Live(|app| app.body().map(|_| "back")), "Go back, or clear a search or filter", Do(App::back)),
    c("conversation",    Global, &["1"],         No, "Show the conversation", Do(|app| app.show(Pane::Conversation))),
    c("actions",         Global, &["2"],         No, "Show actions", Do(|app| app.show(Pane::Actions))),
    c("reviews",         Global, &["3"],         No, "Show reviews", Do(|app| app.show(Pane::Reviews))),
    c("turns",           Global, &["4"],         No, "Show speaking turns", Do(|app| app.show(Pane::Turns))),
    c("artifacts",       Global, &["5"],         No, "Show artifacts", Do(|app| app.show(Pane::Artifacts))),
    c("decisions",       Global, &["6"],         No, "Show decisions", Do(|app| app.show(Pane::Decisions))),
    c("stalls",          Global, &["7"],         No, "Show stalls: why nothing is happening", Do(|app| app.show(Pane::Stalls))),
    c("timeline",        Global, &["8"],         No, "Show the timeline", Do(|app| app.show(Pane::Timeline))),
    c("wire",            Global, &["9"],         No, "Show the wire: calls and events", Do(|app| app.show(Pane::Wire))),
    c("rooms",           Global, &["0"],         No, "Show all rooms", Do(|app| app.show(Pane::Rooms))),
    c("next-pane",       Global, &["tab"],       No, "Go to the next pane", Do(|app| app.next_pane(true))),
    c("previous-pane",   Global, &["shift-tab"], No, "Go to the previous pane", Do(|app| app.next_pane(false))),
    c("zoom",            Global, &["z"],         No, "Zoom the pane in or out", Do(|app| app.zoomed ^= true)),
    c("search",          Global, &["/"],         Says("search"), "Search", Do(|app| app.open_prompt(Purpose::Search))),
    c("next-match",      Global, &["n"],         No, "Go to the next match", Do(|app| app.find(true))),
    c("previous-match",  Global, &["N"],         No, "Go to the previous match", Do(|app| app.find(false))),
    c("filter",          Global, &["f"],         No, "Filter by text, @participant, is:state or is:mine", Do(|app| app.open_prompt(Purpose::Filter))),
    c("copy",            Global, &["Y"],         No, "Copy the selection", Try(App::copying)),
    c("roster",          Global, &["m"],         No, "Show the roster", Do(|app| app.overlays.push(Page::on(Topic::Members)))),
    c("invite",          Global, &[],            No, "Invite someone to the room", Write(room::invite)),
    c("set-role",        Global, &[],            No, "Change a member's role", Write(room::set_role)),
    c("speaking-turns",  Global, &[],            No, "Turn speaking turns on or off", Write(room::toggle_turns)),
    c("close-room",      Global, &[],            No, "Close the room", Write(room::close)),
    c("theme",           Global, &[],            No, "Switch the theme", Do(App::pick_theme)),
    c("palette",         Global, &[":"],         Says("commands"), "Run a command by name", Do(App::open_palette)),
    c("help",            Global, &["?"],         Says("help"), "Show help", Do(|app| app.overlays.push(Page::on(Topic::Help(app.scopes()))))),
    c("quit",            Global, &["q"],         Says("quit"), "Quit", Do(App::quit)),

    c("down",            Motion, &["j", "down"], No, "Move down", Do(|app| app.go(Go::Down))),
    c("up",              Motion, &["k", "up"],   No, "Move up", Do(|app| app.go(Go::Up))),
    c("page-down",       Motion, &["pgdn", "ctrl-f"], No, "Page down", Do(|app| app.go(Go::PageDown))),
    c("page-up",         Motion, &["pgup", "ctrl-b"], No, "Page up", Do(|app| app.go(Go::PageUp))),
    c("top",             Motion, &["g", "home"], No, "Go to the start", Do(|app| app.go(Go::Top))),
    c("bottom",          Motion, &["G", "end"],  No, "Go to the end, and follow it", Do(|app| app.go(Go::Bottom))),

    c("approve",         Desk, &["a"], Says("approve"), "Approve this exact version", Write(reviews::approve)),
    c("request-changes", Desk, &["r"], Says("request changes"), "Request changes to this version", Write(reviews::request_changes)),
    c("new-round",       Desk, &["R"], Says("new round"), "Open the round that followed this one", Try(desk::new_round)),
    c("late-note",       Desk, &["L"], Says("late note"), "Send what you wrote as a late note", Write(reviews::late_note)),
    c("comment",         Desk, &["c"], Says("comment"), "Comment on the line or range", Write(desk::comment)),
    c("next-change",     Desk, &["]"], Says("next change"), "Go to the next change", Do(|app| app.go(Go::NextChange))),
    c("previous-change", Desk, &["["], No, "Go to the previous change", Do(|app| app.go(Go::PreviousChange))),
    c("view",            Desk, &["s"], Says("view"), "Switch between unified, side by side and full text", Do(|app| read(app, |it| it.set_view(it.view().next())))),
    c("range",           Desk, &["v"], No, "Start or drop a range of lines", Do(|app| read(app, reader::Reader::toggle_range))),
    c("fold",            Desk, &["o"], No, "Fold or unfold the context here", Do(|app| read(app, reader::Reader::toggle_fold))),
    c("fold-all",        Desk, &["O"], No, "Fold or unfold all context", Do(|app| read(app, reader::Reader::toggle_all_folds))),
    c("answers",         Desk, &["w"], Says("answers"), "Read the answers of this round and the last", Try(desk::answers)),
    c("base",            Desk, &["b"], Says("base"), "Compare with another version", Try(|app| app.picking_version(false))),
    c("version",         Desk, &["B"], Says("version"), "Read another version", Try(|app| app.picking_version(true))),
    c("edit-response",   Desk, &["e"], No, "Edit your response without sending it", Write(desk::edit_response)),
    c("correct",         Desk, &["C"], No, "Add a correction to your own review", Write(reviews::correct)),
    c("review-alone",    Desk, &["S"], No, "Review this version outside any round", Write(reviews::standalone)),

    c("claim",           Actions, &["c"], Says("claim"), "Claim the action", Write(actions::claim)),
    c("complete",        Actions, &["d"], Says("complete"), "Complete the action, or report your part", Write(actions::complete)),
    c("accept-result",   Actions, &["a"], Says("accept"), "Accept the action's proposed completion", Write(ballots::accept)),
    c("write-artifact",  Actions, &["p"], Says("publish"), "Write or revise the action's artifact", Write(publishing::for_action)),
    c("request-review",  Actions, &["R"], Says("request review"), "Request a review of the action's artifact", Write(actions::request_review)),
    c("hand-off",        Actions, &["h"], Says("hand off"), "Hand the action to someone, or to the group", Write(actions::hand_off)),
    c("take-over",       Actions, &["o"], Says("take over"), "Take over from a holder whose lease has ended", Write(|scene| actions::take_over(scene, false))),
    c("override",        Actions, &["O"], No, "Take over, overriding a live lease", Write(|scene| actions::take_over(scene, true))),
    c("renew",           Actions, &["e"], Says("renew"), "Renew your lease on the action", Write(actions::renew)),
    c("resume",          Actions, &["u"], Says("resume"), "Withdraw your proposed completion and resume", Write(actions::resume)),
    c("amend",           Actions, &["A"], Says("amend"), "Amend a finished action", Write(starting::amend)),
    c("start-action",    Actions, &["s"], Says("start"), "Start an action", Write(starting::start)),
    c("cancel-action",   Actions, &["x"], Says("cancel"), "Cancel the action", Write(actions::cancel)),
    c("fail",            Actions, &["F"], No, "Report that the action failed", Write(actions::fail)),

    c("publish",         Artifacts, &["p"], Says("publish"), "Publish a new version", Write(publishing::publish)),
    c("create-artifact", Artifacts, &["s"], Says("create"), "Create an artifact, or a git reference", Write(|scene| publishing::create(scene, None))),
    c("claim-artifact",  Artifacts, &["c"], Says("claim"), "Claim the artifact for editing", Write(artifacts::claim)),
    c("renew-claim",     Artifacts, &["e"], Says("renew"), "Renew your claim on the artifact", Write(artifacts::renew)),
    c("release-claim",   Artifacts, &["x"], Says("release"), "Release your claim on the artifact", Write(artifacts::release)),

    c("accept",          Decisions, &["a"], Says("accept"), "Accept a group completion", Write(ballots::accept)),
    c("choose",          Decisions, &["c"], Says("choose"), "Choose: cast or change your ballot", Write(ballots::choose)),
    c("abstain",         Decisions, &["A"], Says("abstain"), "Abstain, with a reason", Write(ballots::abstain)),
    c("propose",         Decisions, &["p"], Says("propose"), "Propose an option", Write(decisions::propose)),
    c("start-choosing",  Decisions, &["b"], Says("start choosing"), "Freeze the options and start choosing", Write(decisions::start_choosing)),
    c("ask",             Decisions, &["s"], Says("ask"), "Ask a question", Write(decisions::ask)),
    c("cancel-decision", Decisions, &["x"], No, "Cancel the decision", Write(decisions::cancel)),

    c("remedy",          Stalls, &["x"], Says("way out"), "Start the way out of the selected stall", Write(plans::selected_remedy)),

    c("earlier",         Timeline, &["h", "left"],  Says("earlier"), "Go to the earlier item", Do(|app| travel(app, Step::Earlier))),
    c("later",           Timeline, &["l", "right"], Says("later"), "Go to the later item", Do(|app| travel(app, Step::Later))),
    c("zoom-in",         Timeline, &["+", "="],     Says("zoom in"), "Show less time", Do(|app| travel(app, Step::ZoomIn))),
    c("zoom-out",        Timeline, &["-"],          Says("zoom out"), "Show more time", Do(|app| travel(app, Step::ZoomOut))),

    c("create-room",     Rooms, &["s"], Says("create a room"), "Create a room", Try(room::create)),

    c("play",            Replay, &["space"], Says("play"), "Play or pause", Do(App::toggle_playing)),
    c("step-back",       Replay, &["<"], Says("back"), "Step back one revision", Do(|app| app.step(-1, false))),
    c("step-forward",    Replay, &[">"], Says("forward"), "Step forward one revision", Do(|app| app.step(1, false))),
    c("skip-back",       Replay, &["{"], No, "Skip back a tenth", Do(|app| app.step(-1, true))),
    c("skip-forward",    Replay, &["}"], No, "Skip forward a tenth", Do(|app| app.step(1, true))),
    c("seek",            Replay, &["T"], Says("seek"), "Seek to a step or a time", Try(App::seeking)),

    c("submit",          Typing, &["enter"], Live(submit_hint), "Send, or go on to the confirmation", Commit(App::submit)),
    c("new-line",        Typing, &["ctrl-j", "alt-enter"], Live(new_line_hint), "Break the line", Do(App::break_line)),
    c("next-field",      Typing, &["tab"], Live(|app| app.form().filter(|it| it.values.len() > 1).map(|_| "next field")), "Go to the next field", Do(|app| app.move_focus(true))),
    c("previous-field",  Typing, &["shift-tab"], No, "Go to the previous field", Do(|app| app.move_focus(false))),
    c("editor",          Typing, &["ctrl-e"], Live(|app| app.form()?.long_field().map(|_| "$EDITOR")), "Edit the text in `$VISUAL` or `$EDITOR`", Do(App::open_editor)),
    c("leave",           Typing, &["esc"], Live(|app| Some(if app.form().is_some() { "keep draft" } else { "close" })), "Leave, keeping the draft", Do(App::leave)),

    c("yes",             Confirm, &["y"], Live(|app| confirming(app).filter(|it| it.void.is_none()).map(|_| "yes, send it")), "Confirm", Commit(App::confirm)),
    c("no",              Confirm, &["n", "esc"], Says("no, go back"), "Go back without sending", Do(App::leave)),
    c("next-comparison", Confirm, &["tab"], Live(|app| confirming(app).filter(|it| it.proposal.previews.len() > 1).map(|_| "next comparison")), "Show the next comparison", Do(next_comparison)),

    c("interrupt",       Always, &["ctrl-c"], No, "Quit, even while typing", Do(App::quit)),
    c("suspend",         Always, &["ctrl-z"], No, "Suspend to the shell", Do(|app| app.effects.push(Effect::Suspend))),
];

fn read(app: &mut App, act: fn(&mut reader::Reader)) {
    app.desk_mut().and_then(|desk| desk.reader_mut()).into_iter().for_each(act);
}

fn travel(app: &mut App, step: Step) {
    if let Some(timeline) = app.timeline_mut() {
        timeline.go(step);
    }
}

fn next_comparison(app: &mut App) {
    if let Some(Overlay::Confirm(confirm)) = app.overlays.last_mut() {
        confirm.preview = (confirm.preview + 1) % confirm.proposal.previews.len().max(1);
    }
}
