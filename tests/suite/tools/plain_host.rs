//! The tools on a host that says no more than the contract promises.

use super::*;
use crate::support::plain_host::PlainHost;

#[tokio::test]
#[ignore = "needs ../shared"]
async fn an_agent_reads_reviews_and_speaks_in_turn() {
    for mode in ["stream", "no-stream"] {
        let (mut host, url) = PlainHost::start(mode);
        let home = Home::new();
        let mut command = server(&home, &url, "supervisor");
        command.env("GRP_TOKEN", &host.token);
        let agent = Agent::start(command).await;
        let said = agent.read().await;
        has(
            &said,
            &[
                "You owe a review of \"Release plan\" v2",
                ">product-agent: Note 1:",
                "Note 40:",
                "security-agent requested changes to \"Release plan\" v1.\n|A revert leaves",
            ],
        );
        agent.refused("review", json!({ "verdict": "approve" })).await;
        has(&agent.read_artifact("release plan").await, &["7|Revert the tag and rotate"]);
        agent.call("review", json!({ "verdict": "approve" })).await;
        host.run("room.respond(plan, 'security-agent', 'approve')");
        has(&agent.call("wait", json!({})).await, &["v2 is approved by everyone"]);

        host.run("host.intercept = lambda _, request: request.path.endswith('/next-action') and room.grant('supervisor')");
        agent.call("say", json!({ "text": "Thanks" })).await;
        host.run("assert room.messages[-1]['body'] == 'Thanks' and not room.holder");
        let said = agent.refused("work", json!({ "do": "start", "action": "More" })).await;
        has(&said, &["does not take this write"]);
    }
}
