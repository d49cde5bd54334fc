//! The discovery document, and the page behind a room's address.

use axum::{
    Json,
    extract::State,
    response::{Html, IntoResponse, Response},
};
use http::header::CONTENT_SECURITY_POLICY;
use serde_json::{Value, json};

use super::{Hosted, mcp::REVISIONS};
use crate::{
    host::{
        call::Call,
        outside::Source,
        rules::{Protocol, Query, Room, Ruling, mandate_actions},
        waiting::LONGEST_WAIT,
    },
    protocol::{EXTENSIONS_KEY, Extension, coordination_declaration, tally::MECHANISMS},
};

pub async fn discovery(
    State(host): Hosted,
    axum::Extension(source): axum::Extension<Source>,
) -> Json<Value> {
    let charter = &host.charter;
    let origin = charter.origin_for(source.is_outside());
    let metadata = match charter.protocol {
        Protocol::Legacy => json!({ EXTENSIONS_KEY: [Extension::CallLog, Extension::Reseat] }),
        Protocol::Coordination => json!({
            "coordination": coordination_declaration(),
            EXTENSIONS_KEY: [Extension::TurnSwitch, Extension::SlimReads, Extension::CallLog, Extension::Reseat],
        }),
    };
    Json(json!({
        "protocol_version": charter.protocol.version(),
        "issuer_id": origin,
        "name": "roomwatch",
        "purpose": "A local host for GRP rooms",
        "operator": { "name": "whoever runs roomwatch on this machine", "contact": "" },
        "transports": {
            "rest": format!("{origin}/api/rooms"),
            "mcp": format!("{origin}/mcp"),
            "mcp_protocol_versions": REVISIONS,
        },
        "auth": {
            "auth_modes": ["token", "mandate"],
            "mandate_required": false,
            "mandate_alg": ["EdDSA"],
        },
        "mandate_actions": mandate_actions(),
        "revocations": [],
        "mechanisms_supported": MECHANISMS,
        "keys": [charter.signer.public_key()],
        // Nobody but its makers vouches for this host.
        "conformance": { "self_attested": true, "validated": false },
        "long_running_pattern": "polling",
        "supports_long_poll": true,
        "long_poll_max_wait_seconds": LONGEST_WAIT,
        "supports_sse_upgrade": true,
        "room_config_defaults": charter.default_config(),
        "room_retention": { "policy": "keep_everything" },
        "metadata": metadata,
    }))
}

/// Someone who may not read the room gets only what they need to join it.
pub async fn room(State(host): Hosted, call: Call) -> Ruling<Response> {
    let (slot, credentials) = host.admit(&call).await?;
    let look = |room: &mut Room| {
        let read = room.read(&credentials, &[], &Query::default());
        Ok((read.unwrap_or_else(|_| room.doorplate()), room.url_for(credentials.outside)))
    };
    let (state, url) = host.visit(&slot, look).await?;
    // With no `<` left in it, the room's text cannot end the script element.
    let state = state.to_string().replace('<', "\\u003c");
    let page = format!(
        "<!doctype html>\n<meta charset=\"utf-8\">\n<title>A GRP room</title>\n\
         <p>This is a GRP room. To take a seat and watch it:</p>\n\
         <pre>roomwatch join {url}\nroomwatch {url}</pre>\n\
         <script type=\"application/grp+json\">{state}</script>\n"
    );
    Ok(([(CONTENT_SECURITY_POLICY, "default-src 'none'")], Html(page)).into_response())
}
