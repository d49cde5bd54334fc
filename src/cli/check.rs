//! `roomwatch check`: what a host declares, and whether it negotiates. It only reads.

use std::process::ExitCode;

use serde::Serialize;
use serde_json::{Value, json};

use super::output;
use crate::{
    client::{Client, Failure, Reply},
    protocol::{ACCEPTED, DISCOVERY_PATH, Discovery, Origin, Support, code},
};

const SCOPE: &str =
    "This is a discovery check and no certification: it tried no room and no write.";
/// A version that no host speaks.
const INCOMPATIBLE: &str = "9.9";

#[derive(clap::Args)]
pub struct Args {
    /// The host's URL, or that of any room on it
    host: String,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Mark {
    Passed,
    Failed,
    /// The host's version does not call for it.
    Skipped,
}

#[derive(Serialize)]
struct Finding {
    check: &'static str,
    result: Mark,
    detail: String,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let origin = origin_of(args.host.trim())?;
    let remote = Client::default().remote(&origin)?;
    let reply = remote.get(DISCOVERY_PATH, ACCEPTED).await?;
    let discovery: Discovery = reply.parse()?;
    let legacy = discovery.protocol_version == "0.1";
    let refusal = match legacy {
        true => (Mark::Skipped, "GRP 0.1 has no negotiation".to_owned()),
        false => refusal(remote.get(DISCOVERY_PATH, INCOMPATIBLE).await)?,
    };
    let findings = [
        ("declaration", declaration(&discovery)),
        ("version header", version_header(&reply, &discovery, legacy)),
        ("incompatible version", refusal),
        ("base transports", transports(&reply.parse()?)),
    ];
    let findings = findings.map(|(check, (result, detail))| Finding { check, result, detail });

    if args.json {
        output::print_json(&format!(
            "{:#}",
            json!({ "host": origin, "checks": findings, "scope": SCOPE })
        ))?;
    } else {
        let mut page = output::Page::default();
        page.line(0, origin.to_string());
        for Finding { check, result, detail } in &findings {
            let mark = match result {
                Mark::Passed => "passed",
                Mark::Failed => "FAILED",
                Mark::Skipped => "skipped",
            };
            page.line(2, format!("{mark:<8} {check:<21} {detail}"));
        }
        page.line(0, SCOPE);
        output::print(page.as_str())?;
    }
    Ok(ExitCode::from(u8::from(findings.iter().any(|finding| finding.result == Mark::Failed))))
}

/// A bare name is reached by HTTPS, unless it is this machine's.
fn origin_of(host: &str) -> anyhow::Result<Origin> {
    if host.contains("://") {
        return Ok(Origin::parse(host)?);
    }
    let plain = Origin::parse(&format!("http://{host}"))?;
    Ok(if plain.is_loopback() { plain } else { Origin::parse(&format!("https://{host}"))? })
}

fn declaration(discovery: &Discovery) -> (Mark, String) {
    let version = &discovery.protocol_version;
    match discovery.negotiate() {
        Ok(Support::Coordination | Support::Extended(_)) => {
            (Mark::Passed, format!("GRP {version}, with the known coordination profile"))
        }
        Ok(Support::Base | Support::BaseExtended(_)) => {
            (Mark::Passed, format!("GRP {version}, with no coordination"))
        }
        Ok(Support::ReadOnly(why)) => (Mark::Failed, why),
        Err(unknown) => (Mark::Failed, unknown.to_string()),
    }
}

fn version_header(reply: &Reply, discovery: &Discovery, legacy: bool) -> (Mark, String) {
    let declared = &discovery.protocol_version;
    match &reply.version {
        Some(sent) if sent == declared => (Mark::Passed, format!("{sent}, as declared")),
        Some(sent) => (Mark::Failed, format!("{sent}, though discovery declares {declared}")),
        None if legacy => (Mark::Skipped, "none, and GRP 0.1 asks for none".to_owned()),
        None => (Mark::Failed, "X-GRP-Protocol-Version is missing".to_owned()),
    }
}

fn refusal(answer: Result<Reply, Failure>) -> Result<(Mark, String), Failure> {
    let wanted = format!("409 {}", code::VERSION_UNSUPPORTED);
    Ok(match answer {
        Err(Failure::Host(status, error))
            if status == 409 && error.code == code::VERSION_UNSUPPORTED =>
        {
            (Mark::Passed, format!("{INCOMPATIBLE} is refused with {wanted}"))
        }
        Err(failure) if failure.is_passing() => return Err(failure),
        Err(failure) => {
            (Mark::Failed, format!("{INCOMPATIBLE} should get {wanted}, not: {failure}"))
        }
        Ok(_) => (Mark::Failed, format!("a client that offers only {INCOMPATIBLE} is not refused")),
    })
}

fn transports(document: &Value) -> (Mark, String) {
    let declares = |name| document["transports"][name].as_str().is_some_and(|url| !url.is_empty());
    let (mark, detail) = match (declares("rest"), declares("mcp")) {
        (true, true) => (Mark::Passed, "REST and MCP are both declared"),
        (true, false) => (Mark::Failed, "REST is declared, but no MCP; roomwatch needs only REST"),
        (false, true) => (Mark::Failed, "MCP is declared, but no REST"),
        (false, false) => (Mark::Failed, "neither REST nor MCP is declared"),
    };
    (mark, detail.to_owned())
}
