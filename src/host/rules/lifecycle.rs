//! A room's beginning and its end.

use super::{
    decisions::Question,
    sealing::Receipt,
    settings::{Lifetime, Visibility},
    *,
};

#[derive(Deserialize)]
pub struct NewRoom {
    about: Option<String>,
    question: Option<String>,
    context: Option<String>,
    options: Option<Vec<String>>,
    defer_first_decision: Option<bool>,
    display_name: Option<String>,
    pub password: Option<Secret>,
    config: Option<BTreeMap<String, Value>>,
    /// One that came with the request. It holds the creator's seat too.
    #[serde(skip)]
    pub mandate: Option<Arc<Mandate>>,
}

/// What the rules cannot make for themselves.
pub struct Founding {
    pub slug: String,
    pub now: Timestamp,
    pub salt: String,
    pub entropy: Secret,
    pub password_hash: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Conclusion {
    pub concluded_at: Timestamp,
    pub closing_statement: Option<String>,
    #[serde(flatten)]
    pub receipt: Receipt,
}

#[derive(Deserialize)]
pub struct Closing {
    statement: Option<String>,
}

impl NewRoom {
    fn settings(&self, protocol: Protocol, asks: bool) -> Ruling<Settings> {
        let implied = json!({
            "type": if asks { Lifetime::Ephemeral } else { Lifetime::Persistent },
            "visibility": self.password.as_ref().map(|_| Visibility::Private),
        });
        let given = present(json!(self.config));
        let config = merged(merged(present(implied), settings::preset(&given["preset"])?), given);
        let settings = Settings::from_wire(config, protocol)?;
        settings.check_threshold()?;
        if let Some(password) = &self.password {
            within("the password's length", password.expose().chars().count(), 12..=1024)?;
            require!(
                settings.visibility == Visibility::Private,
                Refusal::invalid("only a private room can have a password")
            );
        }
        Ok(settings)
    }
}

impl Room {
    /// The room, and the answer for its creator.
    pub fn found(charter: Arc<Charter>, new: NewRoom, given: Founding) -> Ruling<(Self, Value)> {
        let asks = new.question.is_some() && new.defer_first_decision != Some(true);
        let settings = new.settings(charter.protocol, asks)?;
        let name = optional(text, "display_name", new.display_name, limit::NAME)?;
        let about = new.about.or_else(|| new.question.clone().filter(|_| !asks));
        let head = Head {
            slug: given.slug,
            about: optional(text, "about", about, limit::DESCRIPTION)?,
            created_at: given.now,
            settings,
            password: given.password_hash,
            salt: given.salt,
            ids_made: 0,
            revision: 0,
            conversation_revision: 0,
            turn_revision: 0,
            turns_granted: 0,
            last_receipt: None,
            conclusion: None,
            row_counts: BTreeMap::new(),
        };
        let mut room = Self::empty(charter, head);
        new.mandate.iter().try_for_each(|mandate| mandate.check_live(room.now))?;
        let creator = room.new_member(name.unwrap_or_else(|| "creator".into()), Role::Participant);
        let creator = Member { agent: new.mandate.map(|mandate| mandate.agent()), ..creator };
        let token = room.issue_token(creator.clone(), &given.entropy);
        if let Some(question) = new.question.filter(|_| asks) {
            let context = new.context;
            let options = new.options.unwrap_or_default();
            let question = Question { question, context, options, ..Default::default() };
            room.open_decision(&creator, question, None)?;
        }
        let answer = json!({
            "slug": room.head.slug,
            "url": room.url(),
            "about": room.head.about,
            "config": room.head.settings.to_wire(room.charter.protocol),
            "creator_token": token,
            "participant_id": creator.id,
            "voting_ends_at": room.active_decision().map(|decision| decision.closes_at),
        });
        Ok((room, answer))
    }

    pub(super) fn close(&mut self, who: &Member, closing: Closing) -> Ruling {
        self.authorize(who, &self.head.settings.conclusion_authority, "close it")?;
        let statement = optional(text, "statement", closing.statement, limit::MESSAGE)?;
        if let Some(decision) = self.active_decision() {
            let message = format!("{} is still open", decision.label());
            return Err(Refusal::conflict("decision.already_open", message)
                .hint("wait for it to end, or cancel it"));
        }
        if let Some(action) = self.rows.actions.listed().find(|action| action.amends.is_some()) {
            let message = format!("the amendment \"{}\" is still open", action.wire.title);
            return Err(Refusal::conflict("action.amendment_open", message)
                .hint("complete it, or cancel it")
                .details(json!({ "action_id": action.wire.id })));
        }

        let receipt = self.sign_conclusion(who, statement.as_deref());
        let answer = json!({
            "ok": true,
            "slug": self.head.slug,
            "concluded_at": self.now,
            "receipt_hash": receipt.receipt_hash,
            "prev_hash": receipt.prev_hash,
        });
        let data = json!({ "concluded_by": who.urn(), "receipt_hash": receipt.receipt_hash });
        let entry = present(json!({ "closing_statement": statement }));
        self.head.conclusion =
            Some(Conclusion { concluded_at: self.now, closing_statement: statement, receipt });
        self.end_ineligible_turns();
        self.presence.composing.clear();
        self.publish(News::event("room.concluded", Some(who), data).entry("room_concluded", entry));
        Ok(answer)
    }

    /// `confirmation` is the `X-Confirm-Delete` header.
    pub fn allow_deletion(&self, credentials: &Credentials, confirmation: Option<&str>) -> Ruling {
        let who = self.token_seat(credentials)?;
        require!(who.operator, Refusal::denied("only the room's creator can delete it"));
        require!(
            confirmation == Some(&self.head.slug),
            Refusal::invalid("X-Confirm-Delete must be the room's slug")
        );
        Ok(json!({ "ok": true, "deleted_room_slug": self.head.slug }))
    }

    pub(super) fn is_concluded(&self) -> bool {
        self.head.conclusion.is_some()
    }

    pub(super) fn status(&self) -> &'static str {
        match self.active_decision() {
            _ if self.is_concluded() => "concluded",
            Some(decision) => decision.status(),
            None if self.rows.decisions.all().is_empty() => "open",
            None => "resolved",
        }
    }
}
