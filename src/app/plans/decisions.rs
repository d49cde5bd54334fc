//! Asking a question, and running the decision that it opens.

use super::duration;
use crate::{
    app::{
        field::{Field, Kind},
        form::FormSpec,
        plan::{Planned, Proposal, Scene, require},
    },
    protocol::*,
    text::{self, Tone},
};

pub fn ask(scene: &Scene) -> Planned {
    scene.authorised("ask questions", |config| &config.decision_opening_authority)?;
    let fields = vec![
        Field::new("Question", Kind::Line(limit::NOTE)),
        Field::new("Options", Kind::Text(limit::MESSAGE)).optional("one a line"),
        Field::new("Context", Kind::Text(limit::MESSAGE)).optional(""),
        Field::one_of("Passes by", ["the room's mechanism", "everyone accepting"]),
        Field::new("Collect options for", Kind::Line(40)).optional("no time, or such as 10m"),
        Field::new("Choose for", Kind::Line(40)).optional("the room's usual time, or such as 1h"),
    ];
    let form = FormSpec::new("Ask a question", "ask", fields, |form, _| {
        let window = |label| {
            form.optional(label)
                .map(|text| Ok::<_, String>(duration(label, &text)?.as_secs()))
                .transpose()
        };
        let lines = form.text("Options");
        let options: Vec<_> =
            lines.lines().filter(|line| !line.trim().is_empty()).map(str::to_owned).collect();
        let (count, listed) = (text::count(options.len(), "option"), options.join("\n"));
        let write = Write::Ask {
            question: form.text("Question"),
            context: form.optional("Context"),
            options,
            agreement: (form.picked("Passes by") == 1).then_some(true),
            proposal_window: window("Collect options for")?,
            voting_window: window("Choose for")?,
        };
        Proposal::new("Ask your question", write)
            .saying(form.text("Question"), Tone::Strong)
            .saying(format!("It opens a decision with {count}."), Tone::Plain)
            .quoting(Some(&listed))
            .plan()
    });
    FormSpec { speech: true, ..form }.plan()
}

pub fn propose(scene: &Scene) -> Planned {
    let Decision { seq: decision, question, action_completion, .. } =
        scene.decision()?.decision.clone();
    require(action_completion.is_none(), "a completion has one fixed result")?;
    scene.authorised("propose options", |config| &config.option_proposal_authority)?;
    let fields = vec![Field::new("Option", Kind::Line(limit::MESSAGE))];
    let form = FormSpec::new(
        format!("Propose · {question}"),
        format!("propose/{decision}"),
        fields,
        move |form, _| {
            Proposal::new(
                format!("Propose an option for #{decision}"),
                Write::Propose { decision, option: form.text("Option") },
            )
            .plan()
        },
    );
    FormSpec { speech: true, enter: "send", ..form }.plan()
}

pub fn start_choosing(scene: &Scene) -> Planned {
    let decision = &scene.decision()?.decision;
    require(decision.status == DecisionStatus::Proposing, "choosing has already begun")?;
    scene.authorised("start the choosing", |config| &config.decision_opening_authority)?;
    let decision_id = decision.id.clone().ok_or("the list of decisions is still being read")?;
    let (number, options) = (decision.seq, decision.options.clone());
    Proposal::new(
        format!("Start choosing on #{}", decision.seq),
        Write::StartChoosing { decision_id },
    )
    .saying(&decision.question, Tone::Strong)
    .saying("The options are frozen as they are.", Tone::Plain)
    .quoting(Some(&options.join("\n")))
    .guarded(move |room| {
        let same =
            room.decisions.get(&number).is_some_and(|known| known.decision.options == options);
        require(same, "the options have changed since you chose this")
    })
    .plan()
}

pub fn cancel(scene: &Scene) -> Planned {
    let Decision { seq: decision, question, .. } = scene.decision()?.decision.clone();
    require(scene.room.has_work(), "this host cannot cancel a decision")?;
    scene.authorised("cancel decisions", |config| &config.conclusion_authority)?;
    let fields = vec![Field::new("Reason", Kind::Line(limit::REASON))];
    FormSpec::new(
        format!("Cancel · {question}"),
        format!("cancel/{decision}"),
        fields,
        move |form, _| {
            Proposal::new(
                format!("Cancel decision #{decision}"),
                Write::CancelDecision { decision, reason: form.text("Reason") },
            )
            .saying(&question, Tone::Strong)
            .saying("▲ It ends undecided, for good, with a receipt that says so.", Tone::Warn)
            .plan()
        },
    )
    .plan()
}
