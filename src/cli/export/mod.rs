//! `roomwatch export`: an account of a room in Markdown, alone or in a record for an auditor.

mod approvals;
mod markdown;

use std::{path::PathBuf, process::ExitCode, sync::Arc};

use jiff::Timestamp;

use self::markdown::Markdown;
use super::{
    audit::write::{Gathered, check_is_free},
    context::Context,
    gate, output, versions,
};
use crate::{
    protocol::*,
    room::{Answer, KnownAction, Room, RoundView},
    store::Clones,
    text,
};

#[derive(clap::Args)]
pub struct Args {
    /// A room's URL, or the slug of a saved one
    room: String,
    /// Write a record for an auditor: the account, the approved texts, the reviews and the receipts
    #[arg(long, value_name = "DIR")]
    to: Option<PathBuf>,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let context = Context::load()?;
    args.to.as_deref().map(check_is_free).transpose()?;
    let (follower, room) = context.read_all(&args.room).await?;
    let client = follower.client;
    let mut room = Arc::unwrap_or_clone(room);
    let approved = approvals::pinned(&room);
    let to_check =
        approved.iter().map(|it| (it.artifact_id.clone(), Pick::Id(it.revision_id.clone())));
    versions::read(&client, &mut room, to_check.collect()).await?;
    for wanted in [versions::current, versions::earlier] {
        let wanted = wanted(&room);
        versions::learn(&client, &mut room, wanted).await?;
    }
    gate::read_lacking(&client, &mut room).await?;
    let mut gaps = approvals::faults(&room, &approved);
    let account = Account::of(&room, &gaps);
    gaps.extend(room.lacks().iter().map(|lack| format!("the account is not whole. {lack}")));
    if let Some(folder) = &args.to {
        let clones = Clones(context.config.clones);
        let record = Gathered::of(&client, &room, &clones, account.as_str(), gaps).await?;
        record.write_to(folder)?;
        gaps = record.gaps().to_vec();
        let mut page = output::Page::default();
        let with = match record.approved() {
            0 => "No version is approved.".to_owned(),
            count => format!("It has {}.", text::count(count, "approved version")),
        };
        page.line(
            0,
            format!("Wrote the record of {} to {}. {with}", room.name(), folder.display()),
        );
        for why in record.not_approved() {
            page.line(0, format!("Left out: {why}."));
        }
        page.line(0, format!("`roomwatch verify {}` checks it, with no host.", folder.display()));
        output::print(page.as_str())?;
    } else {
        output::print(account.as_str())?;
    }
    for gap in &gaps {
        output::note(gap);
    }
    Ok(ExitCode::from(u8::from(!gaps.is_empty())))
}

fn time(at: Timestamp) -> String {
    at.strftime("%F %T").to_string()
}

struct Account<'a> {
    room: &'a Room,
    out: Markdown,
}

impl Account<'_> {
    fn of(room: &Room, faults: &[String]) -> Markdown {
        let mut account = Account { room, out: Markdown::default() };
        account.opening();
        if !faults.is_empty() {
            account.section("Approved versions that fail their check", "", faults.to_vec());
        }
        account.section("Still owed", "Nothing that the host shows.", owed(room));
        account.work();
        account.artifacts();
        account.decisions();
        account.section("What could not be found out", "", unknowns(room));
        account.history();
        account.out
    }

    fn section(&mut self, title: &str, if_empty: &str, items: Vec<String>) {
        self.out.heading(2, title);
        if items.is_empty() {
            self.out.paragraph(if_empty);
        }
        for item in items.iter() {
            self.out.item(item);
        }
    }

    fn quoted(&mut self, lead: impl AsRef<str>, body: Option<&str>) {
        if let Some(body) = body {
            self.out.paragraph(lead);
            self.out.quote(body);
        }
    }

    fn opening(&mut self) {
        let room = self.room;
        self.out.heading(1, format!("Room {}", room.name()));
        self.out.paragraph(format!(
            "{} on {}, as read at {}{}. Times are UTC. Completed means recorded in the room: not published, true or carried out.",
            if room.concluded { "Concluded" } else { "Open" },
            room.address.origin.authority(),
            room.link.last_read.map(time).unwrap_or_default(),
            room.revision.as_ref().map(|it| format!(", revision {it}")).unwrap_or_default(),
        ));
        self.quoted("It is about:", room.about.as_deref());
        let member =
            |it: &Participant| format!("{}, {} (id {})", room.people.name(&it.id), it.role, it.id);
        self.section("People", "Not known.", room.people.members.iter().map(member).collect());
    }

    fn work(&mut self) {
        let mut all = self.room.actions_in_order();
        all.sort_by_key(|work| work.action.created_at);
        self.out.heading(2, "Work");
        if all.is_empty() {
            self.out.paragraph(if self.room.has_work() {
                "None was found."
            } else {
                "This host has no actions."
            });
        }
        for work in all {
            self.action(work);
            for round in work.rounds().iter() {
                self.round(round);
            }
        }
    }

    fn action(&mut self, work: &KnownAction) {
        let room = self.room;
        let action = &work.action;
        let name = |id| room.people.name(id);
        self.out.heading(3, &action.title);
        let ended = action.completed_at.map(|at| format!(" at {}", time(at))).unwrap_or_default();
        let facts = [
            Some(format!("State: {}{ended}", work.state())),
            Some(format!("Started by {} at {}", name(&action.created_by), time(action.created_at))),
            Some(format!("Completion: {}", Room::completion_rule(action))),
            action.holder_id.as_ref().map(|id| format!("Holder: {}", name(id))),
            action.previous_holder_id.as_ref().map(|id| format!("Previous holder: {}", name(id))),
            action.handoff_note.as_ref().map(|note| format!("Hand-off note: {note}")),
            action.recovery_reason.as_ref().map(|why| format!("Taken over, because: {why}")),
            action.deadline_at.map(|at| format!("Deadline: {}", time(at))),
            action
                .supersedes_action_id
                .as_ref()
                .map(|id| format!("Follows: {}", room.action_title(id))),
            room.successor_of(&action.id)
                .map(|id| format!("Followed by: {}", room.action_title(id))),
        ];
        for fact in facts.iter().flatten() {
            self.out.item(fact);
        }
        for part in &action.participants {
            self.out.item(format!("Part of {}: {}", name(&part.participant_id), part.status));
        }
        self.quoted("Description:", action.description.as_deref());
        let described =
            |result: &Option<ActionResult>| result.as_ref().map(|it| room.describe_result(it));
        for part in &action.participants {
            self.quoted(
                format!("{} reported:", name(&part.participant_id)),
                described(&part.result).as_deref(),
            );
        }
        self.quoted("Result:", described(&action.result).as_deref());
    }

    fn round(&mut self, round: &RoundView) {
        let room = self.room;
        let record = round.round();
        let number = round.number().map(|number| format!(" {number}")).unwrap_or_default();
        self.out.heading(
            4,
            format!("Round{number} on {}: {}", room.round_label(round), round.standing()),
        );
        let hash = record.map_or("not known", |record| record.revision.sha256.as_str());
        self.out
            .paragraph(format!("These answers are about SHA-256 {hash}, and no other version."));
        for (id, answer) in round.answers() {
            let at = if let Answer::Given(it) = answer {
                format!(" at {}", time(it.updated_at))
            } else {
                String::new()
            };
            self.out.item(format!("{}: {}{at}", room.people.name(id), answer.words()));
        }
        let Some(record) = record else { return };
        for review in &record.reviews {
            self.quoted(
                format!("{} wrote:", room.people.name(&review.reviewer_id)),
                review.body.as_deref(),
            );
        }
        for note in
            record.reviews.iter().flat_map(|review| &review.corrections).chain(&record.notes)
        {
            let who = room.people.name(&note.reviewer_id);
            self.quoted(
                format!("{who} added a note ({}), which changes no answer:", note.kind),
                Some(&note.body),
            );
        }
    }

    fn artifacts(&mut self) {
        let room = self.room;
        if !room.artifacts.is_empty() {
            self.out.heading(2, "Artifacts");
        }
        for document in room.artifacts_in_order() {
            let Artifact { id, name, .. } = &document.artifact;
            self.out.heading(3, format!("{name} (id {id})"));
            for head in document.heads.values() {
                let VersionHead { ordinal, authored_by, created_at, sha256, .. } = head;
                let content = document.content(&Pick::Id(head.id.clone()));
                let external =
                    content.and_then(|it| it.version.external.as_ref()).map(versions::asserted);
                let parts = [
                    Some(format!(
                        "v{ordinal} by {} at {}",
                        room.people.name(authored_by),
                        time(*created_at)
                    )),
                    Some(format!("SHA-256 {sha256}")),
                    room.result_of(id).filter(|it| it.revision_id == head.id).map(|_| {
                        match room.approval(id) {
                            Ok(_) => "authoritative".to_owned(),
                            Err(why) => format!("the host's result, but {}", why.words(room, id)),
                        }
                    }),
                    (head.source == Source::External)
                        .then(|| external.unwrap_or_else(|| "external".to_owned())),
                    content.and_then(|content| content.mismatch(None)),
                ];
                self.out.item(parts.into_iter().flatten().collect::<Vec<_>>().join("; "));
            }
        }
    }

    fn decisions(&mut self) {
        let item = |known: &Arc<crate::room::KnownDecision>| {
            let Decision { seq, question, status, receipt_hash, .. } = &known.decision;
            let outcome =
                known.outcome().unwrap_or_else(|| format!("The host calls it \"{status}\"."));
            let receipt =
                receipt_hash.as_ref().map(|hash| format!(" Receipt {hash}.")).unwrap_or_default();
            format!("Decision {seq}, \"{question}\": {outcome}{receipt}")
        };
        self.section(
            "Decisions",
            "None was asked.",
            self.room.decisions.values().map(item).collect(),
        );
    }

    fn history(&mut self) {
        let room = self.room;
        self.out.heading(2, "What happened");
        for entry in room.history.iter().map(|logged| &logged.entry) {
            if entry.is_message() {
                let who = room.author(entry.who.as_deref().unwrap_or("someone"));
                let stance = entry.stance.as_ref().map(|it| format!(" ({it})")).unwrap_or_default();
                self.quoted(
                    format!("{} {who} said{stance}:", time(entry.at)),
                    entry.said.as_deref(),
                );
            } else {
                self.out.item(format!("{} {}", time(entry.at), room.narrate(entry)));
            }
        }
    }
}

fn owed(room: &Room) -> Vec<String> {
    let line = |owed: &crate::room::Owed| {
        format!("{}: {}", room.describe_who(owed.by), room.describe_task(&owed.task))
    };
    room.owed().iter().map(line).collect()
}

fn unknowns(room: &Room) -> Vec<String> {
    let never = [
        (room.turn.is_some(), "Who held the floor, and when: no host keeps a record of turns."),
        (
            !room.decisions.is_empty(),
            "Whether the receipts are sound: roomwatch verify checks them.",
        ),
        (true, "Anything that was done outside the room."),
    ];
    let never = never.into_iter().filter(|(applies, _)| *applies).map(|(_, what)| what.to_owned());
    room.unknowns().into_iter().chain(never).collect()
}
