//! A program acts as its agent, and what it prints keeps no credential.

use super::*;

#[tokio::test]
async fn its_commands_use_its_own_seat_whatever_else_it_is_given() {
    let team = Team::new(&[]).await;
    let me = team.seat(None);
    team.act(&format!(
        r#"echo "$GRP_TOKEN" > inherited
"$RW" say release 'By name'
GRP_TOKEN={} "$RW" say "$ROOMWATCH_ROOM" 'With a token'
for words in 'forget release --yes' 'rename release mine' 'run release -- true' \
  'agents release docs --restart' 'new other --about x --yes' 'invite release friend'
do "$RW" $words >> refusals 2>&1; done; true"#,
        me.token
    ));
    let mut command = team.command(&["run", "release", "docs", "--", "sh", "-c", AGENT]);
    command.env("GRP_TOKEN", &me.token);
    let _runner = team.spawn(command);
    team.logs("docs ended its turn", 1).await;

    assert_eq!(each(&me.get("").await["discussion"], "who"), json!(["docs", "docs"]));
    assert_eq!(team.file("inherited"), "\n");
    let refusals = team.file("refusals");
    assert_eq!(refusals.matches("only for the user").count(), 6, "{refusals}");
}

#[tokio::test]
async fn an_agent_with_no_seat_does_not_fall_back_on_the_users() {
    let team = Team::new(&[]).await;
    let url = team.seat(None).url();
    for variables in [
        &[("ROOMWATCH_ROOM", url.as_str()), ("ROOMWATCH_AGENT", "docs")][..],
        &[("ROOMWATCH_AGENT", "docs")],
    ] {
        let mut command = team.command(&["say", "release", "Hello"]);
        command.envs(variables.iter().copied());
        assert!(Ran::of(command).await.failed(2).contains("ROOMWATCH_"));
    }
    assert_eq!(team.seat(None).get("").await["discussion"], json!([]));
}

#[tokio::test]
async fn the_output_is_bounded_and_holds_no_credential() {
    let team = Team::new(&[]).await;
    team.act(
        r#"seq 100000; find .local/share -name '*.json' -exec cat {} +
echo "key $MODEL_API_KEY, seat $(cat token)"; printf '\033[2Jthe end'"#,
    );
    let me = team.seat(None);
    fs::write(team.home.path("token"), &me.token).unwrap();
    let mut command = team.command(&["run", "release", "docs", "--", "sh", "-c", AGENT]);
    command.env("MODEL_API_KEY", "made-up-model-key");
    let _runner = team.spawn(command);
    team.logs("docs ended its turn", 1).await;

    let store = Store::of_home(&team.home.path(""));
    let agent = store.agent_seats(&store.seats().0[0].address).remove(0);
    let output = fs::read_to_string(agent.program().output_path()).unwrap();
    assert!(output.len() <= 256 * 1024);
    assert!(output.contains("key (hidden), seat (hidden)"));
    assert!(!output.contains(&me.token) && !output.contains(&team.seat(Some("docs")).token));
    let shown = team.run(&["agents", "release", "docs"]).await.ok();
    assert!(shown.contains("the end") && !shown.contains('\u{1b}'), "{shown}");
}
