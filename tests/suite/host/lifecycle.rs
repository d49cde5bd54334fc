//! One room from creation to deletion, through the client's own writes and every published operation.

use std::collections::BTreeSet;

use roomwatch::{host::Options, protocol::*};
use serde_json::{Value, json};

use crate::support::{
    contract::Contract,
    site::{Caller, site, text},
    work::{done, native, titled},
};

/// Returns the operations that were checked against the schemas, which takes having them.
async fn live_a_whole_life() -> BTreeSet<String> {
    let site = site(Options::default()).await;
    let create = Write::CreateRoom {
        about: "Prepare the release".into(),
        display_name: "supervisor".into(),
        password: Some(Secret::new("a long enough password")),
        config: json!({ "early_close": true, "settle_window": 0, "max_open_decisions": 2 }),
    };
    let owner = site.seated(&site.send(&create).await.ok());
    let invite =
        owner.write(Write::Invite { label: "docs-agent".into(), role: Role::Observer }).await;
    let join = Write::Join { display_name: None, invite: invite.invite_token, password: None };
    let agent = owner.seated(&owner.stranger().send(&join).await.ok());
    owner.write(Write::SetRole { participant: agent.id.clone(), role: Role::Participant }).await;

    decide(&owner, &agent).await;
    work(&owner, &agent).await;
    review(&owner, &agent).await;
    edit(&agent).await;
    owner.write(Write::Settings { settings: json!({ "max_open_decisions": 1 }) }).await;
    let chair = site.create(json!({ "config": { "conversation_policy": "speaking_turns" } })).await;
    take_turns(&chair, &chair.join("docs-agent").await).await;

    let code = owner.get("invites").await["invites"][0]["code"].take();
    owner.call(&format!("DELETE invites/{}", text(&code)), Value::Null).await.ok();
    owner.write(Write::Close { statement: Some("Shipped".into()) }).await;
    read_everything(&agent).await;
    assert!(matches!(agent.verdict().await, receipt::Verdict::Closed(_)));
    owner.with("x-confirm-delete", owner.slug()).call("DELETE", Value::Null).await.ok();
    owner.checked.lock().unwrap().clone()
}

#[tokio::test]
async fn the_client_can_write_and_read_a_whole_lifecycle() {
    live_a_whole_life().await;
}

#[tokio::test]
#[ignore = "needs ../shared"]
async fn every_exchange_of_a_whole_lifecycle_keeps_to_the_schemas() {
    let contract = Contract::required();
    let checked = live_a_whole_life().await;
    // The host has neither OAuth nor webhooks, and its stream is no JSON document.
    let expected = |operation: &String| {
        !["oauth", "webhooks", "stream"].iter().any(|it| operation.contains(it))
    };
    let untried: Vec<_> =
        (&contract.operations() - &checked).into_iter().filter(expected).collect();
    assert_eq!(untried, [""; 0]);
}

/// The client can read each form of the room, with nothing lost.
async fn read_everything(caller: &Caller) {
    for path in ["", "?since=0"] {
        let read: RoomRead = caller.read(path).await;
        let actions = read.actions.unwrap();
        let artifacts = read.artifacts.unwrap();
        let lost = [
            actions.unreadable,
            artifacts.unreadable,
            read.new.unreadable,
            read.discussion.unreadable,
        ];
        assert_eq!(lost, [0; 4]);
    }
    let full: FullRead = caller.read("?include=full").await;
    assert_eq!(
        [full.participants.unreadable, full.invites.unreadable, full.decisions.unreadable],
        [0; 3]
    );
    assert_eq!(caller.read::<FullDiscussion>("?include=full").await.discussion.unreadable, 0);
    assert_eq!(caller.read::<DecisionList>("decisions").await.decisions.unreadable, 0);
    assert_eq!(caller.read::<EventList>("events").await.events.unreadable, 0);
    for path in [
        "/healthz",
        "/readyz",
        "outcome",
        "next-action?wait=0",
        "next-action?for=activity&wait=0&since_seq=0",
    ] {
        caller.get(path).await;
    }
}

fn ask(proposal_window: Option<i64>) -> Write {
    Write::Ask {
        question: "When?".into(),
        context: Some("For 4.2".into()),
        options: vec!["Monday".into(), "Friday".into()],
        agreement: None,
        proposal_window,
        voting_window: Some(600),
    }
}

async fn decide(owner: &Caller, agent: &Caller) {
    let decision = DecisionNumber(1);
    owner.write(ask(Some(60))).await;
    owner.write(ask(None)).await;
    agent.write(Write::Propose { decision, option: "Never".into() }).await;
    agent
        .write(Write::Discuss { body: "Monday, surely".into(), stance: Some(Stance::Agree) })
        .await;
    read_everything(agent).await;
    let decision_id =
        owner.read::<DecisionList>("decisions").await.decisions[0].id.clone().unwrap();
    owner.write(Write::StartChoosing { decision_id }).await;
    agent.write(Write::Abstain { decision, reason: "No view".into() }).await;
    agent.get("choose?choice=2&decision=2&rationale=Quiet").await;
    read_everything(owner).await;
    owner
        .write(Write::Choose { decision, choice: Ballot::One("Monday".into()), rationale: None })
        .await;
    read_everything(owner).await;
    owner
        .write(Write::CancelDecision { decision: DecisionNumber(2), reason: "Asked twice".into() })
        .await;
}

async fn work(owner: &Caller, agent: &Caller) {
    let links = NewAction {
        description: Some("All three\nmirrors".into()),
        mode: Some(Mode::Handoff),
        completion: Some(Completion::Group),
        assignee_id: Some(agent.id.clone()),
        deadline_at: Some(owner.now()),
        ttl_seconds: Some(60),
        ..titled("Check the links")
    };
    let links = owner.start(links).await;
    let claim_epoch = agent.action(&links).await.holder_epoch;
    agent.write(Write::RenewAction { action: links.clone(), claim_epoch }).await;
    for (caller, step) in [
        (agent, Step::HandTo { to_participant_id: owner.id.clone(), note: Some("Yours".into()) }),
        (owner, Step::Offer { to_group: true, note: None }),
        (agent, Step::Claim {}),
        (owner, Step::TakeOver { reason: "Urgent".into(), r#override: true }),
        (owner, Step::ProposeCompletion { result: done() }),
        (owner, Step::Resume { reason: "One more".into() }),
        (owner, Step::Fail { result: Some(done()) }),
    ] {
        caller.step(&links, step).await.ok();
        read_everything(agent).await;
    }
    let participant_ids = Some(vec![owner.id.clone(), agent.id.clone()]);
    let all =
        owner.start(NewAction { mode: Some(Mode::All), participant_ids, ..titled("Sign") }).await;
    agent.step(&all, Step::Complete { result: Some(done()) }).await.ok();
    read_everything(owner).await;
    owner.step(&all, Step::Cancel {}).await.ok();
}

async fn review(owner: &Caller, agent: &Caller) {
    let plan = agent.draft("# Plan\n\nRevert.\n").await;
    for (objection, next) in [(Some("Rotate too"), "# Plan\n\nRevert and rotate.\n"), (None, "")] {
        agent.submit(&plan).await.ok();
        read_everything(owner).await;
        let review = owner.review(&plan, objection).await.ok()["reviews"][1].take();
        let review: Review = serde_json::from_value(review).unwrap();
        for (kind, corrects_review_id) in
            [(NoteKind::Late, None), (NoteKind::Correction, Some(review.id))]
        {
            let action = plan.clone();
            let artifact_revision_id = review.artifact_revision_id.clone();
            let body = "On reflection".into();
            owner
                .write(Write::Note { action, artifact_revision_id, kind, body, corrects_review_id })
                .await;
        }
        let history: ReviewHistory = owner.read(&format!("actions/{plan}?reviews=1")).await;
        assert_eq!(history.rounds.last().unwrap().reviews[1].corrections.len(), 1);
        if objection.is_some() {
            agent.publish(&plan, next).await.ok();
        }
    }
    let amendment = NewAction { supersedes_action_id: Some(plan.clone()), ..titled("Amend") };
    let amendment = agent.start(amendment).await;
    agent.publish(&amendment, "# Plan\n\nHold.\n").await.ok();
    agent.submit(&amendment).await.ok();
    read_everything(owner).await;
    owner.review(&amendment, None).await.ok();
    assert_eq!(owner.get(&format!("actions/{plan}")).await["superseded_by"]["status"], "completed");
}

async fn edit(agent: &Caller) {
    let commit = |digit: &str| Payload::External {
        external: ExternalReference {
            provider: "git".into(),
            uri: "https://git.example/plan.git".into(),
            path: Some("docs/plan.md".into()),
            provider_revision: digit.repeat(40),
            verification: "asserted".into(),
        },
        sha256: Sha256::of(digit),
    };
    for [first, second] in [[native("One"), native("Two")], [commit("a"), commit("b")]] {
        let name = "Notes".into();
        let kind = first.source();
        let create = Write::CreateArtifact {
            name,
            kind,
            payload: first,
            action_id: None,
            expected_action_revision: None,
        };
        let created = agent.write(create).await.artifact.unwrap();
        let artifact = || created.id.clone();
        let version = created.current_revision_id.clone();
        let claim = Write::ClaimArtifact {
            artifact: artifact(),
            expected_revision: created.revision.clone(),
        };
        let claim_epoch = agent.write(claim).await.artifact.unwrap().claim.unwrap().epoch;
        let renew = Write::RenewArtifact { artifact: artifact(), claim_epoch: claim_epoch.clone() };
        let publish = Write::Publish {
            artifact: artifact(),
            expected_revision: agent.write(renew).await.artifact.unwrap().revision,
            base_revision_id: version.clone(),
            payload: second,
            action_id: None,
            claim_epoch: Some(claim_epoch.clone()),
        };
        agent.write(publish).await;
        agent.write(Write::ReleaseArtifact { artifact: artifact(), claim_epoch }).await;
        let comment = Write::ReviewVersion {
            artifact: artifact(),
            version: version.clone(),
            disposition: Disposition::Comment,
            body: Some("Older".into()),
            expected_review_revision: None,
            historical: Some(true),
        };
        agent.write(comment).await;
        let read: ArtifactRead =
            agent.read(&format!("artifacts/{}?revision={version}", created.id)).await;
        assert_eq!((read.reviews.len(), read.artifact.review_status.superseded.len()), (1, 1));
    }
}

async fn take_turns(owner: &Caller, agent: &Caller) {
    let first = TurnRequestId::fresh(owner.now());
    let second = TurnRequestId::fresh(owner.now());
    let turn = |operation, id: &TurnRequestId, epoch| Write::Turn {
        operation,
        request_id: id.clone(),
        epoch,
    };
    let granted =
        agent.write(turn(TurnOperation::Request, &first, None)).await.speaking_turn.unwrap();
    owner.write(turn(TurnOperation::Request, &second, None)).await;
    agent.write(turn(TurnOperation::Renew, &first, Some(granted.holder.unwrap().epoch))).await;
    agent.write(Write::Composing { ttl_seconds: 30 }).await;
    read_everything(agent).await;
    owner.write(turn(TurnOperation::Release, &second, None)).await;
    agent.write(Write::Discuss { body: "In turn".into(), stance: None }).await;
}

#[test]
#[ignore = "needs ../shared"]
fn the_ballots_of_all_eight_mechanisms_keep_to_the_schema() {
    let contract = Contract::required();
    let one = || Ballot::One("a".into());
    let several = || Ballot::Several(vec!["b".into(), "a".into()]);
    let weighted = |weights: Value| Ballot::Weighted(serde_json::from_value(weights).unwrap());
    for (mechanism, choice) in [
        (Mechanism::SimpleMajority, one()),
        (Mechanism::Supermajority, one()),
        (Mechanism::Plurality, one()),
        (Mechanism::Approval, several()),
        (Mechanism::RankedChoice, several()),
        (Mechanism::RankedPairwise, several()),
        (Mechanism::ScoreVote, weighted(json!({ "a": 4.5, "b": 0 }))),
        (Mechanism::QuadraticVote, weighted(json!({ "a": 5, "b": 4 }))),
    ] {
        contract.check_request(
            "POST",
            "/api/rooms",
            &json!({ "config": { "mechanism": mechanism } }),
        );
        let choose =
            Write::Choose { decision: DecisionNumber(1), choice, rationale: Some("Why".into()) };
        contract.check_request("POST", "/api/rooms/room/choose", &choose.body());
    }
}
