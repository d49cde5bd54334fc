//! The MCP door: the same rules as REST, in both revisions.

use roomwatch::{
    host::Options,
    protocol::{TOOL_RESULT_BYTES, header},
};
use serde_json::{Value, json};

use crate::support::site::{Caller, each, room, site, text};

const CURRENT: &str = "2026-07-28";
const EARLIER: &str = "2025-11-25";

pub struct Mcp {
    caller: Caller,
    path: &'static str,
    revision: &'static str,
    pub meta: Value,
}

impl Mcp {
    pub fn at(site: &Caller, path: &'static str) -> Self {
        Self { caller: site.stranger(), path, revision: EARLIER, meta: json!({}) }
    }

    async fn send(&self, method: &str, mut params: Value) -> (u16, Value) {
        let mut request = (self.caller.request(&format!("POST {}", self.path)))
            .header("content-type", "application/json")
            .header("accept", "application/json, text/event-stream")
            .header("mcp-protocol-version", self.revision);
        params["_meta"] = self.meta.clone();
        if self.revision == CURRENT {
            params["_meta"]["io.modelcontextprotocol/protocolVersion"] = json!(CURRENT);
            params["_meta"]["io.modelcontextprotocol/clientCapabilities"] = json!({});
            request = request.header("mcp-method", method);
            if let Some(name) = params["name"].as_str() {
                request = request.header("mcp-name", name);
            }
        }
        let body = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
        let response = request.body(body.to_string()).send().await.unwrap();
        (response.status().as_u16(), response.text().await.unwrap().parse().unwrap())
    }

    /// The tool's answer, or its error envelope. One that comes in parts is put together.
    pub async fn tool(&self, name: &str, mut arguments: Value) -> Value {
        let mut whole = String::new();
        loop {
            let call = json!({ "name": name, "arguments": arguments });
            let (_, reply) = self.send("tools/call", call).await;
            let blocks = reply["result"]["content"].as_array().unwrap();
            let texts: Vec<_> = blocks.iter().map(|block| text(&block["text"])).collect();
            assert!(texts.concat().len() <= TOOL_RESULT_BYTES);
            whole += texts[texts.len() - 1];
            arguments["more"] = texts[0].parse::<Value>().unwrap()["more"].clone();
            if texts.len() == 1 || arguments["more"].is_null() {
                let answer: Value = whole.parse().unwrap();
                assert_eq!(reply["result"]["isError"] == true, answer["ok"] != true, "{reply}");
                return answer;
            }
        }
    }

    async fn as_seat(&self, seat: &Caller, name: &str, mut arguments: Value) -> Value {
        (arguments["slug"], arguments["token"]) = (json!(seat.slug()), json!(seat.token));
        self.tool(name, arguments).await
    }
}

#[tokio::test]
async fn an_agent_with_only_mcp_joins_talks_votes_and_waits() {
    for revision in [CURRENT, EARLIER] {
        let site = site(Options::default()).await;
        let [door, host] =
            ["/mcp", "/mcp/host"].map(|path| Mcp { revision, ..Mcp::at(&site, path) });
        let client = json!({ "name": "test", "version": "1" });
        let hello = json!({ "protocolVersion": EARLIER, "capabilities": {}, "clientInfo": client });
        let (_, greeting) = match revision {
            CURRENT => door.send("server/discover", json!({})).await,
            _ => door.send("initialize", hello).await,
        };
        assert!(greeting["result"].to_string().contains(revision), "{greeting}");

        let config = json!({ "early_close": true, "settle_window": 0, "creator_votes": false });
        let creator = site.seated(&host.tool("create_room", json!({ "config": config })).await);
        let invite = host.as_seat(&creator, "invite_to_room", json!({ "label": "dev" })).await;
        let join = json!({ "slug": creator.url(), "invite": invite["invite_token"] });
        let dev = creator.seated(&door.tool("join_room", join).await);
        let idle = door.as_seat(&dev, "wait", json!({ "wait": 0 })).await;
        assert_eq!(idle["status"], "timeout");
        creator.say("Ready?").await;
        let woken = door.as_seat(&dev, "wait", json!({ "since": 0 })).await;
        assert_eq!(woken["status"], "activity");

        let (woken, _) =
            tokio::join!(door.as_seat(&dev, "wait", json!({})), creator.ask(&["2", "1"]));
        assert_eq!(woken["decision"]["options"], json!(["2", "1"]));
        door.as_seat(&dev, "discuss", json!({ "body": "The first", "stance": null })).await;
        let cast = door.as_seat(&dev, "choose", json!({ "choice": 1 })).await;
        assert_eq!(cast["resolved_winner"], "2");
        let ended = host.as_seat(&creator, "wait_outcome", json!({ "since_seq": 0 })).await;
        assert_eq!(ended["decision"]["resolved_winner"], "2");
        let mut read = door.as_seat(&dev, "read_room", json!({})).await;
        read.as_object_mut().unwrap().remove("ok");
        assert_eq!(read, dev.get("").await);

        let rooms = host.tool("list_rooms", json!({ "token": dev.token })).await;
        assert_eq!(each(&rooms["rooms"], "slug"), json!([dev.slug()]));
        let code = json!({ "code": invite["invite"]["code"] });
        assert_eq!(
            host.as_seat(&creator, "revoke_invite", code).await["invite"]["status"],
            "revoked"
        );
    }
}

#[tokio::test]
async fn the_catalogs_are_scoped_and_hold_no_webhook_or_coordination_tool() {
    let site = site(Options::default()).await;
    for (path, expected) in [
        (
            "/mcp",
            "join_room read_room discuss propose choose abstain wait outcome ask start_choosing close_room",
        ),
        (
            "/mcp/host",
            "ask start_choosing close_room create_room list_rooms invite_to_room list_invites \
             revoke_invite update_room_settings list_decisions wait_outcome list_events",
        ),
    ] {
        let (_, listed) = Mcp::at(&site, path).send("tools/list", json!({})).await;
        assert_eq!(
            each(&listed["result"]["tools"], "name"),
            expected.split(' ').collect::<Value>()
        );
    }
    let (_, reply) =
        Mcp::at(&site, "/mcp").send("tools/call", json!({ "name": "create_room" })).await;
    assert_eq!(reply["error"]["code"], -32602);
}

#[tokio::test]
async fn negotiation_fences_retry_keys_and_turns_guard_it_as_they_guard_rest() {
    let [creator, dev, ci] = room(json!({})).await;
    for (caller, status) in [
        (dev.without(header::ACCEPT_PROTOCOL), 409),
        (dev.with(header::ACCEPT_PROTOCOL, "0.1"), 409),
        (dev.with("origin", "https://page.example"), 403),
    ] {
        assert_eq!(Mcp::at(&caller, "/mcp").send("tools/list", json!({})).await.0, status);
    }

    let door = Mcp::at(&dev, "/mcp");
    let post = async |arguments| door.as_seat(&dev, "discuss", arguments).await;
    let refusal = async |arguments| post(arguments).await["error"]["code"].take();
    let seen = dev.get("").await["state_revision"].take();
    ci.say("Meanwhile").await;
    let stale = json!({ "body": "Late", "expected_revision": seen });
    assert_eq!(refusal(stale).await, "state.precondition_failed");
    assert_eq!(refusal(json!({ "body": "Late", "expected": seen })).await, "input.invalid");
    let fenced = Mcp::at(&dev.with(header::EXPECTED_REVISION, text(&seen)), "/mcp");
    let answer = fenced.as_seat(&dev, "discuss", json!({ "body": "Late" })).await;
    assert_eq!(answer["error"]["code"], "state.precondition_failed");
    let keyed = json!({ "body": "Once", "idempotency_key": "k" });
    assert_eq!(post(keyed.clone()).await, post(keyed).await);
    assert_eq!(each(&dev.get("").await["discussion"], "said"), json!(["Meanwhile", "Once"]));
    let unseated = door.tool("read_room", json!({ "slug": dev.slug() })).await;
    assert!(text(&unseated["error"]["hint"]).starts_with("call join_room"));

    creator.submit(&creator.draft("Text").await).await.ok();
    let wait = json!({ "since": dev.get("").await["current_through"], "wait": 0 });
    assert_eq!(door.as_seat(&dev, "wait", wait).await["status"], "timeout", "it cannot review");

    let turns = json!({ "settings": { "conversation_policy": "speaking_turns" } });
    creator.call("PATCH settings", turns).await.ok();
    assert_eq!(refusal(json!({ "body": "Out of turn" })).await, "turn.required");
}

#[tokio::test]
async fn a_long_room_comes_in_small_results_with_nothing_skipped_or_repeated() {
    let [creator, dev, _] = room(json!({})).await;
    let mut said: Vec<_> = (0..12).map(|at| format!("{at} {}", "é\"".repeat(400))).collect();
    said.insert(5, "語".repeat(30_000));
    for message in &said {
        creator.say(message).await;
    }
    let door = Mcp::at(&dev, "/mcp");
    let mut heard = Vec::new();
    let mut since = json!("0");
    while !since.is_null() {
        let mut page = door.as_seat(&dev, "read_room", json!({ "since": since })).await;
        let entries = page["new"].as_array().unwrap();
        assert!(entries.len() < 10);
        heard.extend(entries.iter().filter_map(|it| it["said"].as_str()).map(String::from));
        since = page["page"]["next_since"].take();
    }
    assert_eq!(heard, said);
    assert_eq!(
        each(&door.as_seat(&dev, "read_room", json!({})).await["discussion"], "said"),
        json!(said)
    );
    let gone = door.as_seat(&dev, "discuss", json!({ "body": "Again", "more": "0-0" })).await;
    assert_eq!(gone["error"]["code"], "input.invalid");
}

#[tokio::test]
async fn arguments_work_as_models_send_them() {
    let [creator, dev, _] = room(json!({ "mechanism": "approval" })).await;
    let door = Mcp::at(&dev, "/mcp");
    let question = json!({ "Question": "Which?", "options": "[\"a\", \"b\"]", "context": "" });
    assert_eq!(
        door.as_seat(&creator, "Ask", question).await["decision"]["options"],
        json!(["a", "b"])
    );
    let post = json!({ "body": "Both", "stance": "Agree", "decision": "1" });
    assert_eq!(door.as_seat(&dev, "discuss", post).await["ok"], true);
    let ballot = json!({ "choice": "[1, 2]", "decision": "" });
    assert_eq!(door.as_seat(&dev, "choose", ballot).await["ok"], true);
    assert_eq!(dev.get("?include=full").await["vote_count"], 1);
}
