//! A room's configuration: its defaults, its bounds, and changing it.

use super::*;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub r#type: Lifetime,
    pub visibility: Visibility,
    pub mechanism: Mechanism,
    pub invite_authority: Authority,
    pub option_proposal_authority: Authority,
    pub decision_opening_authority: Authority,
    pub conclusion_authority: Authority,
    pub auth: Auth,
    pub quorum: Option<usize>,
    pub threshold: Option<f64>,
    pub voting_window: i64,
    pub deliberation_mode: Deliberation,
    pub max_participants: Option<usize>,
    pub max_options: usize,
    pub max_deliberation_messages_per_participant: usize,
    pub max_total_deliberation_messages: usize,
    pub read_receipts: bool,
    pub choice_visibility: Secrecy,
    pub early_close: bool,
    pub settle_window: i64,
    pub creator_votes: bool,
    pub max_open_decisions: usize,
    pub conversation_policy: Policy,
}

macro_rules! words {
    ($($(#[$doc:meta])* $name:ident { $($variant:ident),* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub enum $name { $($variant),* }
    )*};
}

words! {
    Lifetime { Ephemeral, Persistent }
    Visibility { Public, Unlisted, Private }
    Auth { TokenOnly, MandateRequired, Either }
    Deliberation { Optional, Disabled }
    /// When ballots are shown, from the most open to the most secret.
    Secrecy { Live, AfterDecided, Never }
    Policy { Open, SpeakingTurns }
}

/// The longest that a window can be, in seconds.
pub const FORTNIGHT: i64 = 1_209_600;
/// An id, a label, a description, and the one setting in which presets differ.
const PRESETS: [(&str, &str, &str, Option<Policy>); 3] = [
    ("open_discussion", "Open discussion", "Anyone posts at any time.", Some(Policy::Open)),
    (
        "speaking_turns",
        "Speaking turns",
        "One speaks at a time, in the order of asking. Votes and reviews need no turn.",
        Some(Policy::SpeakingTurns),
    ),
    ("custom", "Custom", "The host's defaults, with the settings that you give.", None),
];
const FIXED_AT_CREATION: [&str; 4] = ["type", "visibility", "mechanism", "threshold"];

impl Default for Settings {
    fn default() -> Self {
        let authority = |kind| Authority { kind, participant_ids: Vec::new() };
        Self {
            r#type: Lifetime::Persistent,
            visibility: Visibility::Unlisted,
            mechanism: Mechanism::SimpleMajority,
            invite_authority: authority(AuthorityKind::Operator),
            option_proposal_authority: authority(AuthorityKind::AnyParticipant),
            decision_opening_authority: authority(AuthorityKind::AnyParticipant),
            conclusion_authority: authority(AuthorityKind::Operator),
            auth: Auth::TokenOnly,
            quorum: None,
            threshold: None,
            voting_window: 3600,
            deliberation_mode: Deliberation::Optional,
            max_participants: None,
            max_options: 100,
            max_deliberation_messages_per_participant: 200,
            max_total_deliberation_messages: 500,
            read_receipts: false,
            choice_visibility: Secrecy::Live,
            early_close: false,
            settle_window: 45,
            creator_votes: true,
            max_open_decisions: 1,
            conversation_policy: Policy::Open,
        }
    }
}

impl Settings {
    /// The schema lets a new room's configuration carry keys of other hosts, so those are ignored,
    /// but not one that asks for behaviour that this host lacks.
    pub fn from_wire(config: Value, protocol: Protocol) -> Ruling<Self> {
        for (key, harmless) in [("recurrence", ""), ("foreground_policy", "open")] {
            require!(
                config[key].is_null() || config[key] == harmless,
                Refusal::unavailable(format!("this host does not support config.{key}"))
            );
        }
        let settings: Self = typed(config)?;
        settings.check(protocol)?;
        Ok(settings)
    }

    /// The share that a majority mechanism asks for by itself.
    fn majority(&self) -> Option<f64> {
        let threshold = tally::Rule::of(&self.mechanism, &[], 0.0).method.threshold()?;
        (!threshold.fallthrough).then_some(threshold.share)
    }

    /// `threshold`, unless it only spells the mechanism's own, as 0.67 does two thirds.
    pub fn own_threshold(&self) -> Option<f64> {
        self.threshold.filter(|it| self.majority().is_none_or(|own| (it - own).abs() >= 0.01))
    }

    /// For a new room. No verifier would accept a winner under a lower one.
    pub fn check_threshold(&self) -> Ruling<()> {
        require!(
            self.own_threshold().is_none_or(|share| self.majority().is_none_or(|own| share > own)),
            Refusal::invalid(format!("threshold can only raise what {} needs", self.mechanism))
        );
        Ok(())
    }

    pub fn to_wire(&self, protocol: Protocol) -> Value {
        let mut config = json!(self);
        if protocol == Protocol::Legacy {
            config["conversation_policy"] = Value::Null;
        }
        present(config)
    }

    fn check(&self, protocol: Protocol) -> Ruling<()> {
        require!(
            tally::MECHANISMS.contains(&self.mechanism),
            Refusal::invalid(format!(
                "the mechanism {} is not yet supported; these are: {}",
                self.mechanism,
                tally::MECHANISMS.map(String::from).join(", ")
            ))
        );
        require!(
            self.conversation_policy == Policy::Open || protocol == Protocol::Coordination,
            Refusal::unavailable("speaking turns need GRP 0.2, and this host is serving 0.1")
        );
        let authorities = [
            &self.invite_authority,
            &self.option_proposal_authority,
            &self.decision_opening_authority,
            &self.conclusion_authority,
        ];
        require!(
            !authorities.iter().any(|authority| matches!(authority.kind, AuthorityKind::Other(_))),
            unknown_word("an authority's kind", "none, operator, designated or any_participant")
        );
        within("threshold", self.threshold.unwrap_or(1.0), 0.0..=1.0)?;
        within("voting_window", self.voting_window, 60..=FORTNIGHT)?;
        within("settle_window", self.settle_window, 0..=3600)?;
        within("quorum", self.quorum.unwrap_or(1), 1..=members::MOST)?;
        within("max_participants", self.max_participants.unwrap_or(1), 1..=members::MOST)?;
        within("max_options", self.max_options, 2..=tally::MOST_OPTIONS)?;
        within("max_open_decisions", self.max_open_decisions, 1..=5)?;
        let each = self.max_deliberation_messages_per_participant;
        within("max_deliberation_messages_per_participant", each, 1..=500)?;
        within("max_total_deliberation_messages", self.max_total_deliberation_messages, 1..=5000)?;
        Ok(())
    }
}

/// The settings that `config.preset` stands for.
pub fn preset(id: &Value) -> Ruling {
    let preset = PRESETS.iter().find(|preset| preset.0 == id.as_str().unwrap_or("custom"));
    let known = || unknown_word("preset", &PRESETS.map(|preset| preset.0).join(" or "));
    Ok(present(json!({ "conversation_policy": preset.ok_or_else(known)?.3 })))
}

impl Charter {
    pub fn presets(&self) -> Value {
        let has_turns = self.protocol == Protocol::Coordination;
        let served = PRESETS.iter().filter(|it| has_turns || it.3 != Some(Policy::SpeakingTurns));
        let listed = served.map(|it| json!({ "id": it.0, "label": it.1, "description": it.2 }));
        json!({ "presets": listed.collect::<Value>() })
    }

    pub fn default_config(&self) -> Value {
        Settings::default().to_wire(self.protocol)
    }
}

#[derive(Deserialize)]
pub struct Patch {
    settings: Option<BTreeMap<String, Value>>,
    config: Option<BTreeMap<String, Value>>,
}

impl Room {
    pub(super) fn change_settings(&mut self, who: &Member, patch: Patch) -> Ruling {
        require!(who.operator, Refusal::denied("only the operator can change settings"));
        let patch = patch.settings.or(patch.config);
        let patch = patch.ok_or_else(|| Refusal::invalid("missing field `settings`"))?;
        let before = json!(self.head.settings);
        let keys = before.as_object().into_iter().flat_map(|fields| fields.keys());
        let mutable: Vec<_> =
            keys.map(String::as_str).filter(|key| !FIXED_AT_CREATION.contains(key)).collect();
        if let Some(key) = patch.keys().find(|key| !mutable.contains(&key.as_str())) {
            let message = format!("{key} cannot be changed; these can: {}", mutable.join(", "));
            return Err(Refusal::invalid(message));
        }
        let protocol = self.charter.protocol;
        let settings = Settings::from_wire(merged(before.clone(), json!(patch)), protocol)?;
        let after = json!(settings);
        let changed: Vec<_> = patch.keys().filter(|key| before[key] != after[key]).collect();

        if !changed.is_empty() {
            self.head.settings = settings;
            self.publish(News::mirrored(
                "room.settings_updated",
                who,
                json!({ "changed": changed }),
            ));
            self.end_ineligible_turns();
            self.reconsider_decisions();
        }
        let config = self.head.settings.to_wire(protocol);
        Ok(json!({ "slug": self.head.slug, "changed": changed, "config": config }))
    }
}
