//! `roomwatch join`.

use std::os::unix::fs::PermissionsExt;

use super::*;

async fn members(creator: &Caller) -> Value {
    each(&creator.get("").await["roster"]["joined"], "name")
}

async fn invite(creator: &Caller, label: &str) -> String {
    let made = creator.post("invites", json!({ "label": label, "role": "observer" })).await;
    text(&made["invite_token"]).into()
}

/// Types a secret once the prompt has turned the echo off, as it has by the time a person can.
async fn confide(join: &mut Window, prompt: &str, secret: &str) {
    join.sees(prompt);
    eventually(|| (!join.is_cooked()).then_some(())).await;
    join.press(secret).press(ENTER);
}

#[tokio::test(flavor = "multi_thread")]
async fn it_says_what_a_seat_means_and_declining_sends_nothing() {
    let [creator, ..] = room(json!({})).await;
    let user = User::new();
    let before = members(&creator).await;
    for answer in ["n", ""] {
        let mut join = user.run(&["join", &creator.url()], WIDE);
        join.sees("Your name")
            .press(ENTER)
            .sees("required reviewer")
            .sees("observer's invite")
            .sees("Join as a participant?");
        assert_eq!(join.press(answer).press(ENTER).sees("nothing was sent or saved").status(), 0);
    }
    assert_eq!(members(&creator).await, before);
    assert!(user.files_with("").is_empty());
}

#[tokio::test(flavor = "multi_thread")]
async fn a_password_is_asked_for_and_the_seat_is_saved_privately() {
    let password = "a long enough password";
    let creator = site(Default::default()).await.create(json!({ "password": password })).await;
    let user = User::new();
    let mut join = user.run(&["join", &creator.url(), "--name", "supervisor"], WIDE);
    confide(join.sees("Join as a participant?").press("y").press(ENTER), "Password", password)
        .await;
    assert_eq!(join.sees("as participant").status(), 0);

    let [file] = &user.files_with("token")[..] else { panic!("{:?}", user.files_with("")) };
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    let seat: Value = std::fs::read_to_string(file).unwrap().parse().unwrap();
    let mut app = user.run(&[creator.slug()], WIDE);
    app.sees("● live").sees("● live · supervisor ").sees_no("GRP_TOKEN");
    for secret in [password, text(&seat["token"])] {
        assert!(!(join.transcript() + &app.transcript()).contains(secret));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn an_invite_comes_from_the_url_the_environment_or_a_prompt() {
    let [creator, ..] = room(json!({})).await;
    for source in ["url", "environment", "prompt"] {
        let invite = invite(&creator, source).await;
        let (user, url) = match source {
            "url" => (User::new(), format!("{}?invite={invite}", creator.url())),
            "environment" => (User::new().with("GRP_INVITE", &invite), creator.url()),
            _ => (User::new(), creator.url()),
        };
        let mut join = user.run(&["join", &url, "--name", source], WIDE);
        if source == "prompt" {
            confide(join.sees("[y/N").press("i").press(ENTER), "Invite:", &invite).await;
        }
        join.sees("Join with the invite").press("y").press(ENTER);
        assert_eq!(join.sees("as observer").status(), 0);
        assert!(!join.transcript().contains(&invite) && user.files_with(&invite).is_empty());
        assert!(creator.get("").await["roster"].to_string().contains(source));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn interrupting_a_secret_prompt_gives_the_echo_back() {
    let [creator, ..] = room(json!({})).await;
    let mut join = User::new().run(&["join", &creator.url(), "--name", "lead"], WIDE);
    join.sees("[y/N").press("i").press(ENTER).sees("Invite:");
    eventually(|| (!join.is_cooked()).then_some(())).await;
    assert_ne!(join.press(CTRL_C).status(), 0);
    assert!(join.is_cooked());
}

#[tokio::test(flavor = "multi_thread")]
async fn the_grp_clis_seat_is_shared_only_after_a_warning() {
    let [creator, dev, _] = room(json!({})).await;
    let user = User::new();
    let before = members(&creator).await;
    let held = json!({ "slug": dev.slug(), "baseUrl": dev.origin, "token": dev.token });
    user.save(".config/grp/config.json", &json!({ "currentRoom": held }).to_string());
    user.run(&[], WIDE).sees("remembered by the grp CLI").sees(dev.slug());

    let mut join = user.run(&["join", &dev.url(), "--from-grp"], WIDE);
    join.sees("the seat of dev").sees("recorded as its doing").sees("Share this seat?");
    assert_eq!(user.files_with(&dev.token).len(), 1);
    assert_eq!(join.press("y").press(ENTER).sees("Seated").status(), 0);
    assert!(!join.transcript().contains(&dev.token));
    user.run(&[dev.slug()], WIDE).sees("● live · dev ");
    assert_eq!(members(&creator).await, before);
}
