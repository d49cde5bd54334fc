//! `roomwatch recap`.

use super::*;

fn lines(recap: &Value) -> Vec<String> {
    let line = |fact: &Value| {
        let without = if fact["without_me"] == true { " (without me)" } else { "" };
        format!(
            "{} {}{without}: {}",
            text(&fact["kind"]),
            text(&fact["what"]),
            text(&fact["detail"])
        )
    };
    recap["facts"].as_array().unwrap().iter().map(line).collect()
}

#[tokio::test]
async fn it_gives_each_ending_each_version_and_who_talked() {
    let user = Supervisor::new().await;
    let [me, dev, ci] = user.team("release").await;
    user.team("docs").await;
    let plan = dev.draft("one two three").await;
    dev.publish(&plan, "one two\nthree").await.ok();
    dev.publish(&plan, "one 2 three four").await.ok();
    dev.submit(&plan).await.ok();
    for reviewer in [&me, &ci] {
        reviewer.review(&plan, None).await.ok();
    }
    let build = ci.start(titled("Build")).await;
    ci.step(&build, Step::Fail { result: Some(done()) }).await.ok();
    let notes = dev.start(NewAction { mode: Some(Mode::All), ..titled("Notes") }).await;
    dev.step(&notes, Step::Cancel {}).await.ok();
    for voters in [[&me, &dev], [&dev, &ci]] {
        dev.ask(&["Now", "Later"]).await;
        for voter in voters {
            voter.choose("Now").await;
        }
        user.host.pass(3700);
        me.get("").await;
    }
    for number in 0..30 {
        if number % 3 == 0 { &ci } else { &dev }.say(&format!("Talk {number}")).await;
    }

    let recap = user.run(&["recap", "release", "--json"]).await.json();
    assert_eq!(
        lines(&recap[0]),
        [
            "version Plan v1: by dev, +3 -0 words",
            "version Plan v2: by dev, the same words",
            "version Plan v3: by dev, +2 -1 words",
            "approved Plan v3: by dev, you and ci",
            "failed Build: Done",
            "cancelled Notes (without me): ",
            "decided Which?: \"Now\" was chosen.",
            "decided Which? (without me): \"Now\" was chosen.",
            "talk 30 messages: dev 20, ci 10",
            "said ci: Talk 27",
            "said dev: Talk 29",
        ]
    );
    assert_eq!(recap[0]["facts"][7]["subject"], json!({ "kind": "decision", "number": 2 }));
    let mut unheard = roomwatch(&user.home.path(""));
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    unheard.args(["recap", "--seen"]).stdout(writer).stderr(std::process::Stdio::null());
    let status = tokio::process::Command::from(unheard).status().await.unwrap();
    assert_eq!(status.code(), Some(2));
    let page = user.run(&["recap", "--seen"]).await.ok();
    assert!(
        page.starts_with("release, since") && page.contains("Nothing to recap in docs."),
        "{page}"
    );

    dev.say("More").await;
    let next = user.run(&["recap", "release", "--json"]).await.json();
    assert_eq!(lines(&next[0]), ["talk 1 message: dev 1", "said dev: More"]);
    for since in ["3h", "1 day", "yesterday", "2020-01-01", "2020-01-01T09:00:00Z"] {
        let all = user.run(&["recap", "release", "--json", "--since", since]).await.json();
        assert_eq!(lines(&all[0]).len(), 11, "{since}");
    }
    // The host's clock has run two hours ahead of this machine's.
    let lately = user.run(&["recap", "release", "--json", "--since", "2h"]).await.json();
    assert_eq!(lines(&lately[0]).len(), 4);
    assert!(user.run(&["recap", "--since", "2999-01-01"]).await.err.contains("not come yet"));
    assert!(user.run(&["recap", "--since", "soon"]).await.failed(2).contains("such as 2h"));
}
