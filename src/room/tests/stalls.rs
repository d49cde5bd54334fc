//! Each stall rule where it fires and where it must not. The turn's rules are in `turn_stalls`.

use jiff::SignedDuration;
use serde_json::json;

use super::*;
use crate::room::{
    Update,
    stalls::{Finding, Fix, Limit, Report, Rule, Thresholds, examine, examine_after},
};

impl Scene {
    pub fn report(&self) -> Report {
        examine(&self.room, at(self.now), &Thresholds::default())
    }

    /// The one finding of a rule, which must be laid at this participant's door.
    #[track_caller]
    pub fn fires(&self, rule: Rule, blocker: Option<&str>) -> Finding {
        let mut found = self.found(rule);
        assert_eq!(found.iter().map(|it| it.0.as_deref()).collect::<Vec<_>>(), [blocker]);
        found.remove(0).1
    }

    #[track_caller]
    pub fn spares(&self, rule: Rule) {
        assert_eq!(self.found(rule), []);
    }

    pub fn cannot_judge(&self, rule: Rule) -> bool {
        self.report().unjudged.iter().any(|it| it.rule == rule)
    }

    fn found(&self, rule: Rule) -> Vec<(Option<String>, Finding)> {
        let mut found = Vec::new();
        for group in self.report().groups {
            let blocker = group.blocker.map(|id| id.to_string());
            let findings = group.findings.into_iter().filter(|it| it.rule == rule);
            found.extend(findings.map(|it| (blocker.clone(), it)));
        }
        found
    }
}

const ALL_BUT_SECURITY: Asked = (0, &[(ME, "approve", 5), (PRODUCT, "approve", 9)]);
const SENT_BACK: Asked =
    (0, &[(ME, "approve", 0), (PRODUCT, "approve", 0), (SECURITY, "changes_requested", 0)]);

#[test]
fn a_reviewer_is_missing_after_ten_minutes() {
    let mut scene = Scene::new();
    scene.rounds(9 * MINUTE, &[ALL_BUT_SECURITY]).spares(Rule::MissingReviewer);
    let found = scene.wait(25 * MINUTE).fires(Rule::MissingReviewer, Some(SECURITY));
    assert_eq!(found.summary, "docs-agent is waiting for security-agent to review Release plan v1");
    assert_eq!((found.since, found.fix()), (Some(at(0)), Some(Fix::Say)));
    assert!(found.evidence.contains("3 of 4") && found.evidence.contains("not known"));
    scene.amend(json!({ "status": "cancelled" })).spares(Rule::MissingReviewer);
}

#[test]
fn only_a_seat_that_can_write_is_offered_a_fix() {
    let mut scene = Scene::new();
    scene.rounds(11 * MINUTE, &[(0, &[(SECURITY, "approve", 5), (PRODUCT, "approve", 9)])]);
    assert_eq!(scene.fires(Rule::MissingReviewer, Some(ME)).fix(), Some(Fix::Review));
    assert_eq!(
        scene.report().groups[0].headline,
        "You are holding up the review of Release plan v1, for 11m"
    );
    scene.read(
        11 * MINUTE,
        json!({ "you": { "participant_id": ME, "name": ME, "role": "observer" } }),
    );
    assert_eq!(scene.fires(Rule::ObserverOwes, Some(ME)).fix(), None);
}

#[test]
fn a_round_that_cannot_pass_waits_in_vain() {
    let mut scene = Scene::new();
    scene.rounds(5 * MINUTE, &[ALL_BUT_SECURITY]).spares(Rule::RoundCannotPass);
    let objected: Asked = (0, &[(ME, "approve", 5), (PRODUCT, "changes_requested", 4 * MINUTE)]);
    scene.rounds(13 * MINUTE, &[objected]).spares(Rule::RoundCannotPass);
    let found = scene.wait(14 * MINUTE).fires(Rule::RoundCannotPass, Some(SECURITY));
    assert!(found.evidence.starts_with("product-agent requested changes 10m ago"));

    let unread = Scene::opened_with(json!({ "actions": scene.state["actions"] }));
    assert!(unread.cannot_judge(Rule::RoundCannotPass) && unread.cannot_judge(Rule::ReviewSpiral));
}

#[test]
fn a_fourth_round_is_a_spiral() {
    let mut scene = Scene::new();
    scene.rounds(MINUTE, &[SENT_BACK, SENT_BACK, ALL_BUT_SECURITY]).spares(Rule::ReviewSpiral);
    scene.rounds(MINUTE, &[SENT_BACK, SENT_BACK, SENT_BACK, ALL_BUT_SECURITY]);
    let evidence = scene.fires(Rule::ReviewSpiral, None).evidence;
    assert!(evidence.starts_with("4 rounds") && evidence.ends_with("not known."), "{evidence}");
    for (number, text) in [(1, "Ship it.\n"), (4, "Ship it, once the keys are rotated.\n")] {
        let version = with(
            version(number, 0),
            json!({ "content": text, "sha256": crate::protocol::Sha256::of(text) }),
        );
        let read = json!({ "artifact": artifact(4, 0), "revision": version });
        scene.apply(Update::Artifact(wire(read)));
    }
    assert!(scene.fires(Rule::ReviewSpiral, None).evidence.ends_with("from 9 to 36 bytes."));
}

#[test]
fn requested_changes_call_for_a_new_version() {
    let mut scene = Scene::new();
    scene.rounds(44 * MINUTE, &[SENT_BACK]).spares(Rule::NoNewVersion);
    assert_eq!(
        scene.wait(45 * MINUTE).fires(Rule::NoNewVersion, Some(DOCS)).fix(),
        Some(Fix::TakeOver)
    );
    scene
        .read(60 * MINUTE, json!({ "artifacts": [artifact(2, 16 * MINUTE)] }))
        .spares(Rule::NoNewVersion);
}

#[test]
fn an_ended_lease_counts_only_while_its_holder_is_quiet() {
    let mut scene = Scene::new();
    scene.work(44 * MINUTE, json!({ "lease_expires_at": at(5 * MINUTE) })).spares(Rule::LeaseEnded);
    scene.say(45 * MINUTE, PRODUCT, "anyone?");
    let found = scene.fires(Rule::LeaseEnded, Some(DOCS));
    let fixes: Vec<_> = found.my_ways().map(|way| way.fix).collect();
    assert_eq!(fixes, [Fix::TakeOver, Fix::Reassign, Fix::Say]);
    scene.say(46 * MINUTE, DOCS, "nearly done").wait(90 * MINUTE).spares(Rule::LeaseEnded);
    assert_eq!(
        scene.wait(91 * MINUTE).fires(Rule::LeaseEnded, Some(DOCS)).since,
        Some(at(46 * MINUTE))
    );
    let composing =
        json!([{ "participant_id": DOCS, "started_at": at(0), "expires_at": at(93 * MINUTE) }]);
    scene.read(92 * MINUTE, json!({ "composing": composing })).spares(Rule::LeaseEnded);
    scene
        .wait(94 * MINUTE)
        .amend(json!({ "status": "awaiting_decision" }))
        .spares(Rule::LeaseEnded);
}

#[test]
fn a_holder_is_not_called_quiet_on_the_last_few_messages_alone() {
    let mut scene = Scene::new();
    let tail = json!({
        "actions": [action(json!({ "lease_expires_at": at(MINUTE) }))], "current_through": 90,
        "discussion": [said(0, 49 * MINUTE, PRODUCT, "so")], "discussion_earlier": 80,
    });
    scene.now = 50 * MINUTE;
    scene.apply(Update::Opened(wire(with(scene.state.clone(), tail)))).spares(Rule::LeaseEnded);
    assert!(scene.cannot_judge(Rule::LeaseEnded));
}

#[test]
fn work_on_offer_goes_untaken() {
    let mut scene = Scene::new();
    let offered =
        json!({ "holder_id": null, "available": true, "holder_changed_at": at(5 * MINUTE) });
    scene.work(14 * MINUTE, offered).spares(Rule::UntakenOffer);
    assert_eq!(scene.wait(15 * MINUTE).fires(Rule::UntakenOffer, None).fix(), Some(Fix::Claim));
    scene.work(16 * MINUTE, json!({})).spares(Rule::UntakenOffer);
}

#[test]
fn a_deadline_passes_on_whoever_is_awaited() {
    let mut scene = Scene::new();
    scene.work(59, json!({ "deadline_at": at(60), "created_by": ME })).spares(Rule::DeadlinePassed);
    let found = scene.wait(60).fires(Rule::DeadlinePassed, Some(DOCS));
    assert!(found.my_ways().any(|way| way.fix == Fix::Cancel));
    scene.rounds(70, &[ALL_BUT_SECURITY]).amend(json!({ "deadline_at": at(60) }));
    scene.fires(Rule::DeadlinePassed, Some(SECURITY));
    // An action that has left the list may well be finished.
    scene.read(80, json!({ "actions": [] })).spares(Rule::DeadlinePassed);
}

fn everyone_reports() -> serde_json::Value {
    json!({
        "id": "checks", "title": "Run the checks", "mode": "all", "completion": "all", "holder_id": null,
        "progress": { "completed": 1, "required": 2 },
        "participants": [
            { "participant_id": PRODUCT, "status": "completed" },
            { "participant_id": SECURITY, "status": "working" },
        ],
    })
}

#[test]
fn a_report_is_missing() {
    let mut scene = Scene::new();
    scene.work(44 * MINUTE, everyone_reports()).spares(Rule::MissingReport);
    assert!(
        scene
            .wait(45 * MINUTE)
            .fires(Rule::MissingReport, Some(SECURITY))
            .evidence
            .contains("1 of 2")
    );
}

#[test]
fn a_vote_is_missing_only_near_the_end() {
    let mut scene = Scene::new();
    scene
        .read(49 * MINUTE, json!({ "decision": decision(60 * MINUTE, &[ME]) }))
        .spares(Rule::MissingVote);
    assert_eq!(scene.wait(50 * MINUTE).fires(Rule::MissingVote, Some(ME)).fix(), Some(Fix::Vote));
    scene
        .read(51 * MINUTE, json!({ "decision": decision(60 * MINUTE, &[]) }))
        .spares(Rule::MissingVote);

    let mut short = Scene::new();
    short
        .read(MINUTE, json!({ "decision": decision(4 * MINUTE, &[DOCS]) }))
        .spares(Rule::MissingVote);
    short.wait(2 * MINUTE).fires(Rule::MissingVote, Some(DOCS));

    let counts = json!({ "response_state": null, "choices_cast": 1, "eligible_voters": 4 });
    let unnamed = Scene::opened_with(json!({ "decision": with(decision(MINUTE, &[]), counts) }));
    assert!(unnamed.fires(Rule::MissingVote, None).evidence.ends_with("not known."));
}

#[test]
fn a_proposer_has_not_accepted() {
    let asked = |outstanding| {
        let completes = json!({ "action_completion": { "action_id": "plan" } });
        json!({ "decision": with(decision(60 * MINUTE, outstanding), completes) })
    };
    let mut scene = Scene::opened_with(asked(&[DOCS, ME]));
    let proposed = json!({ "status": "awaiting_completion", "completion_proposed_by_id": DOCS, "completion_proposed_at": at(0) });
    scene.work(MINUTE, proposed).spares(Rule::UnacceptedCompletion);
    scene.wait(2 * MINUTE).fires(Rule::UnacceptedCompletion, Some(DOCS));
    scene.read(3 * MINUTE, asked(&[ME])).spares(Rule::UnacceptedCompletion);
}

#[test]
fn an_idle_amendment_blocks_closing() {
    let result = |successor: Option<&str>| {
        json!({ "authoritative_results": [{
            "action_id": "old", "artifact_id": "doc", "revision_id": "v1", "sha256": "0", "open_successor_action_id": successor,
        }] })
    };
    let mut scene = Scene::opened_with(result(Some("plan")));
    scene.work(44 * MINUTE, json!({ "supersedes_action_id": "old" })).spares(Rule::OpenAmendment);
    scene.wait(45 * MINUTE).fires(Rule::OpenAmendment, Some(DOCS));
    scene.read(46 * MINUTE, result(None)).spares(Rule::OpenAmendment);
}

#[test]
fn an_expected_participant_never_joins() {
    let mut scene = Scene::opened_with(json!({ "roster": { "waiting_for": ["legal-agent"] } }));
    assert!(scene.cannot_judge(Rule::NeverJoined));
    let invite = json!({ "label": "legal-agent", "role": "participant", "status": "pending", "expected": true, "created_at": at(0) });
    scene.members(json!({ "invites": [invite] })).wait(14 * MINUTE).spares(Rule::NeverJoined);
    assert_eq!(scene.wait(15 * MINUTE).fires(Rule::NeverJoined, None).fix(), Some(Fix::Invite));
    scene
        .apply(Update::Snapshot(wire(json!({ "status": "open", "roster": {} }))))
        .spares(Rule::NeverJoined);
}

fn two_waits_for_security() -> Scene {
    let mut scene = Scene::new();
    scene.rounds(0, &[ALL_BUT_SECURITY]).amend(json!({ "deadline_at": at(20 * MINUTE) }));
    let offer = action(
        json!({ "id": "links", "holder_id": null, "available": true, "created_at": at(-60 * MINUTE) }),
    );
    let actions = json!([scene.state["actions"][0], action(everyone_reports()), offer]);
    scene.read(45 * MINUTE, json!({ "actions": actions }));
    scene
}

#[test]
fn one_absent_agent_is_one_group_and_comes_first() {
    let report = two_waits_for_security().report();
    let headlines: Vec<_> = report.groups.iter().map(|group| &group.headline).collect();
    let expected = [
        "security-agent is holding up 2 things, for 45m",
        "\"Write the plan\" is on offer and nobody has taken it, for 1h 45m",
    ];
    assert_eq!(headlines, expected);
    let rules: Vec<_> = report.groups[0].findings.iter().map(|it| it.rule.name()).collect();
    assert_eq!(rules, ["missing-reviewer", "missing-report", "deadline-passed"]);
}

#[test]
fn a_given_wait_replaces_the_thresholds() {
    let rules_after = |scene: &Scene, minutes| {
        let after = SignedDuration::from_mins(minutes);
        let report = examine_after(&scene.room, at(scene.now), &Thresholds::default(), after);
        report.groups.iter().flat_map(|it| &it.findings).map(|it| it.rule).collect::<Vec<_>>()
    };
    assert_eq!(
        rules_after(Scene::new().rounds(MINUTE, &[ALL_BUT_SECURITY]), 1),
        [Rule::MissingReviewer]
    );
    assert_eq!(rules_after(&two_waits_for_security(), 50), [Rule::UntakenOffer]);
}

#[test]
fn a_stale_room_is_judged_as_of_its_last_read_and_a_concluded_one_not_at_all() {
    let mut scene = Scene::new();
    scene.rounds(MINUTE, &[ALL_BUT_SECURITY]).now = 60 * MINUTE;
    assert_eq!(scene.report().groups, []);
    scene.wait(60 * MINUTE).fires(Rule::MissingReviewer, Some(SECURITY));
    assert_eq!(
        scene.read(61 * MINUTE, json!({ "status": "concluded" })).report(),
        Report::default()
    );
}

#[test]
fn a_healthy_busy_room_raises_nothing() {
    let mut scene = Scene::new();
    for minute in 0..120 {
        let now = minute * MINUTE;
        let speaker = PEOPLE[minute as usize % 4];
        let opened = now / (8 * MINUTE) * 8 * MINUTE;
        let approved = "approve";
        let objected = (SECURITY, "changes_requested", opened + 4 * MINUTE);
        let answers =
            [(PRODUCT, approved, opened + MINUTE), objected, (ME, approved, opened + 5 * MINUTE)];
        let given = answers.iter().take_while(|answer| answer.2 <= now).count();
        // As with the official client, the lease is never renewed.
        scene
            .rounds(now, &[SENT_BACK, (opened, &answers[..given])])
            .amend(json!({ "lease_expires_at": at(5 * MINUTE) }));
        scene.read(now, json!({ "decision": decision(now + 30 * MINUTE, &[ME, speaker]) }));
        assert_eq!(
            scene.floor(now, Some(speaker)).wait(now + 30).report().groups,
            [],
            "minute {minute}"
        );
        assert_eq!(
            scene
                .say(now + 31, speaker, &format!("point {minute}"))
                .floor(now + 31, None)
                .report()
                .groups,
            []
        );
    }
}

#[test]
fn the_manual_lists_every_rule_with_its_thresholds() {
    let manual = include_str!("../../../docs/reference/stall-rules.md");
    for rule in Rule::ALL {
        let row = manual.lines().find(|line| line.starts_with(&format!("| `{}` |", rule.name())));
        for threshold in rule.thresholds() {
            let usual = match threshold.usual {
                Limit::Time(time) => crate::text::age(time.as_secs()),
                Limit::Count(count) => count.to_string(),
            };
            assert!(row.unwrap().contains(&format!("`{}` {usual}", threshold.name)), "{row:?}");
        }
        assert!(row.is_some(), "{}", rule.name());
    }
}
