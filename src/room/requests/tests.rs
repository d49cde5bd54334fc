use super::*;
use crate::room::tests::*;

const MEMBERS: [&str; 7] = ["sam", "sam bot", "docs", "Code_Reviewer", "Ana Lee", "小王", "สมชาย"];

fn manner(message: &str, name: &str) -> Option<Manner> {
    let addressed = Names::of(MEMBERS).addressing(message).addressed;
    addressed.iter().find(|it| it.to == Addressee::Member(name.into())).map(|it| it.manner)
}

#[test]
fn a_name_is_addressed_by_a_tag_by_speech_or_in_a_sentence_that_asks() {
    for (message, name) in [
        ("ping @Sam.", "sam"),
        ("(**@sam**) see this", "sam"),
        ("Done. **sam**: your call", "sam"),
        ("hey sam we are stuck", "sam"),
        ("It is yours now, sam.", "sam"),
        ("However, Sam, that is wrong", "sam"),
        ("Sam and Code_Reviewer, that is wrong", "sam"),
        ("Sam and Code_Reviewer, that is wrong", "Code_Reviewer"),
        ("3. **Code Reviewer:** check the sums", "Code_Reviewer"),
        ("### Steps for Code_Reviewer:\r\n1. Add", "Code_Reviewer"),
        ("Can the Code_Reviewer confirm?", "Code_Reviewer"),
        ("Waiting for approval by Ana", "Ana Lee"),
        ("＠ｓａｍ　見て", "sam"),
        ("请@sam看一下", "sam"),
        ("samさん、どうぞ", "sam"),
        ("小王，这个不对", "小王"),
        ("这个请小王看一下", "小王"),
        ("@สมชายช่วยดูหน่อย", "สมชาย"),
    ] {
        assert!(manner(message, name) >= Some(Manner::Named), "{message}");
    }
}

#[test]
fn a_mere_use_of_a_name_addresses_nobody() {
    for message in [
        "@sams",
        "@sam-2 look",
        "@sam bot look",
        "mail me@sam.example, please",
        "please run npm i @sam/tools",
        "As sam said, it works. Shall we go on?",
        "Thank you, Sam.",
        "Please read the plan written by Sam",
        "> @sam said so",
        "```\n@sam\n```",
        "Use `@sam` there, please",
        "Please see https://example.org/@sam",
    ] {
        assert_eq!(manner(message, "sam"), None, "{message}");
    }
    assert_eq!(manner("I updated tests, docs, and the plan. Here are the docs:", "docs"), None);
    assert_eq!(manner("Can you update the docs?", "docs"), Some(Manner::Doubtful));
}

#[test]
fn all_and_human_need_their_tag() {
    let addressed = |message| -> Vec<_> {
        Names::of(MEMBERS).addressing(message).addressed.into_iter().map(|it| it.to).collect()
    };
    assert_eq!(addressed("@all stop. @Human, look"), [Addressee::Everyone, Addressee::People]);
    assert_eq!(addressed("All, could a human look?"), []);
}

#[test]
fn a_member_is_addressed_until_it_speaks_and_each_copy_of_the_room_keeps_its_own_account() {
    let numbers = |room: &Room, who: &str| -> Vec<_> {
        room.requests_to(&ParticipantId::new(who)).iter().map(|it| it.number).collect()
    };
    let mut scene = Scene::new();
    scene.say(1, ME, "@docs-agent start").say(2, SECURITY, "@human may I?");
    let before = scene.room.clone();
    assert_eq!(numbers(&before, DOCS), [0]);
    scene.say(3, PRODUCT, "@all and @docs-agent, lunch");
    assert_eq!(numbers(&scene.room, DOCS), [0, 2]);
    assert_eq!(numbers(&scene.room, PRODUCT), [0; 0]);
    scene.say(4, DOCS, "On it");
    assert_eq!(numbers(&scene.room, DOCS), [0; 0]);
    assert_eq!(numbers(&scene.room, SECURITY), [2]);
    assert_eq!(numbers(&before, DOCS), [0]);
}

/// `GRP_SAMPLES` names a folder with `agent-talk.jsonl.gz`.
#[test]
#[ignore = "needs GRP_SAMPLES"]
fn nine_in_ten_real_requests_are_listed_and_at_most_a_quarter_of_mere_uses() {
    let rows = samples("mention");
    let share = |label: &str, half: usize| {
        let rows = rows.iter().skip(half).step_by(2).filter(|row| row["label"] == label);
        let listed = rows.clone().filter(|row| {
            let names = Names::of(row["reader"].as_str());
            let addressed = names.addressing(row["text"].as_str().unwrap()).addressed;
            addressed.iter().any(|it| matches!(it.to, Addressee::Member(_)))
        });
        (listed.count(), rows.count())
    };
    let total = |label| {
        let [tuned, held_out] = [0, 1].map(|half| share(label, half));
        println!("{label}: listed {tuned:?} of the even rows, and {held_out:?} of the odd");
        (tuned.0 + held_out.0) * 100 / (tuned.1 + held_out.1)
    };
    total("handover");
    assert!(total("no") <= 25);
    assert!(total("direct") >= 90);
}
