//! What a mandate allows. Its signature has been checked by the time that it gets here.

use http::StatusCode;

use super::{settings::Auth, *};

/// Each write that a mandate can open: its path, the action that it needs, and the event it makes.
const WRITES: [(&str, &str, &str); 7] = [
    ("choose", "choose", "vote.cast"),
    ("abstain", "choose", "choice.abstained"),
    ("options", "propose", "option.proposed"),
    ("discuss", "discuss", "discussion.posted"),
    ("ask", "ask", "decision.opened"),
    ("start-choosing", "start_choosing", "decision.voting_phase_started"),
    ("close", "close", "room.concluded"),
];

pub fn mandate_actions() -> Vec<&'static str> {
    let mut actions: Vec<_> = WRITES.iter().map(|(_, action, _)| *action).collect();
    actions.dedup();
    actions
}

#[derive(Deserialize)]
pub struct Mandate {
    pub iss: String,
    sub: String,
    pub jti: String,
    nbf: i64,
    exp: i64,
    grp: Scope,
    #[serde(skip)]
    pub revoked: bool,
}

#[derive(Deserialize)]
struct Scope {
    rooms: Vec<String>,
    actions: Vec<String>,
    weight_cap: Option<f64>,
    rate_caps: Option<RateCap>,
    #[serde(default)]
    trust_stage: u8,
}

#[derive(Deserialize)]
struct RateCap {
    limit: usize,
    window_seconds: u32,
}

/// Whom a mandate speaks for. Anyone can issue one for any DID, so the issuer is part of who it is.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Agent {
    issuer: String,
    pub did: String,
    pub mandate_id: String,
}

/// An issuer goes by its URL, or by that of its document.
pub fn issuer_name(url: &str) -> &str {
    url.strip_suffix(DISCOVERY_PATH).unwrap_or(url).trim_end_matches('/')
}

pub fn token_needed() -> Refusal {
    Refusal::unauthorized("auth.mandate_not_accepted", "no mandate opens this")
        .hint("send a participant token, and no mandate")
}

impl Mandate {
    /// The error says what is wrong with them.
    pub fn from_claims(claims: &Value) -> Result<Self, String> {
        let mandate: Self = serde_path_to_error::deserialize(claims)
            .map_err(|error| format!("the mandate's claims are malformed: {error}"))?;
        let named = [("iss", &mandate.iss), ("sub", &mandate.sub), ("jti", &mandate.jti)];
        for (claim, value) in named {
            line(claim, value, 500).map_err(|refusal| refusal.error.message)?;
        }
        require!(mandate.grp.trust_stage <= 2, "trust_stage must be from 0 to 2".into());
        require!(!mandate.sub.starts_with("participant:"), "sub must name an agent".into());
        Ok(mandate)
    }

    pub(super) fn is_from(&self, issuer: &str) -> bool {
        self.iss == issuer_name(issuer)
    }

    pub fn agent(&self) -> Agent {
        Agent { issuer: self.iss.clone(), did: self.sub.clone(), mandate_id: self.jti.clone() }
    }

    /// What its retry keys belong to before it has a seat.
    pub fn identity(&self) -> String {
        json!([self.iss, self.sub]).to_string()
    }

    pub(super) fn check_live(&self, now: Timestamp) -> Ruling<()> {
        let refusal = Refusal::unauthorized;
        let now = now.as_second();
        require!(now >= self.nbf, refusal("mandate.not_yet_valid", "the mandate is not yet valid"));
        require!(now <= self.exp, refusal("mandate.expired", "the mandate has expired"));
        require!(!self.revoked, refusal("mandate.revoked", "its issuer has revoked the mandate"));
        Ok(())
    }

    pub(super) fn check_weight(&self, weight: f64) -> Ruling<()> {
        let cap = self.grp.weight_cap.unwrap_or(1.0);
        require!(
            weight <= cap,
            Refusal::forbidden(
                "mandate.weight_cap_exceeded",
                format!("this ballot weighs {weight}, and the mandate allows {cap}")
            )
        );
        Ok(())
    }
}

impl Room {
    /// The seat that a mandate holds here, if it is good for this room now and has joined.
    pub(super) fn mandated_seat(&self, mandate: &Mandate) -> Ruling<Option<&Member>> {
        mandate.check_live(self.now)?;
        let rooms = &mandate.grp.rooms;
        require!(
            *rooms == ["*"] || rooms.iter().any(|room| self.goes_by(room)),
            Refusal::forbidden("mandate.room_not_in_scope", "the mandate is not for this room")
                .hint(format!("grp.rooms must hold {}", self.url()))
        );
        require!(
            self.head.settings.auth != Auth::TokenOnly,
            Refusal::unauthorized("auth.mandate_not_accepted", "this room takes only tokens")
                .hint("its operator can set the room's auth to either or mandate_required")
        );
        let holds = |agent: &Agent| agent.did == mandate.sub && agent.issuer == mandate.iss;
        Ok(self.rows.members.all().iter().find(|member| member.agent.as_ref().is_some_and(holds)))
    }

    fn goes_by(&self, name: &str) -> bool {
        let slug = &self.head.slug;
        let name = name.replacen("//localhost:", "//127.0.0.1:", 1);
        let urls = [false, true].into_iter().flat_map(|outside| {
            let origin = self.charter.origin_for(outside);
            [format!("{origin}/r/{slug}"), format!("{origin}/api/rooms/{slug}")]
        });
        urls.chain([format!("urn:grp:room:{slug}"), slug.clone()]).any(|own| own == name)
    }

    /// Whether this kind of credential opens this write. Joining and reading need no action.
    pub(super) fn check_scope(&self, credentials: &Credentials, path: &[&str]) -> Ruling<()> {
        let Some(mandate) = &credentials.mandate else {
            require!(
                self.head.settings.auth != Auth::MandateRequired
                    || matches!(path, ["invites" | "members" | "settings", ..]),
                Refusal::unauthorized("auth.mandate_required", "this room needs a mandate")
                    .hint("send one as X-Mandate; the operator can change the room's auth setting")
            );
            return Ok(());
        };
        if path == ["join"] {
            return Ok(());
        }
        let write = WRITES.iter().find(|(below, ..)| path == [*below]);
        let (_, action, _) = write.ok_or_else(token_needed)?;
        self.mandated_seat(mandate)?;
        require!(
            mandate.grp.actions.iter().any(|allowed| allowed == action),
            Refusal::forbidden(
                "mandate.action_not_in_scope",
                format!("the mandate does not allow the action {action}")
            )
        );
        Ok(())
    }

    /// Counted from the room's history, so that neither a restart nor a new mandate starts afresh.
    pub(super) fn check_rate(&self, who: &Member, mandate: &Mandate) -> Ruling<()> {
        let Some(RateCap { limit, window_seconds }) = mandate.grp.rate_caps else { return Ok(()) };
        let start = later(self.now, -i64::from(window_seconds));
        let recent = self.rows.log.all().iter().rev().take_while(|it| it.event.occurred_at > start);
        let own = recent.filter(|logged| logged.actor.as_ref() == Some(&who.id));
        let acts = own.filter(|it| WRITES.iter().any(|(.., event)| it.event.event_type == *event));
        require!(
            acts.count() < limit,
            Refusal::new(
                StatusCode::TOO_MANY_REQUESTS,
                "mandate.rate_cap_exceeded",
                format!("the mandate allows {limit} actions in {window_seconds} seconds")
            )
        );
        Ok(())
    }

    /// A receipt names a voter by DID alone, so two seats cannot share one.
    pub(super) fn check_did_free(&self, mandate: &Mandate) -> Ruling<()> {
        let agents = self.rows.members.all().iter().filter_map(|member| member.agent.as_ref());
        let voters = self.rows.decisions.listed().flat_map(|decision| &decision.responses);
        let mut known = agents.chain(voters.filter_map(|response| response.agent.as_ref()));
        require!(
            !known.any(|agent| agent.did == mandate.sub),
            Refusal::forbidden("mandate.subject_taken", "that agent has another seat in this room")
        );
        Ok(())
    }
}
