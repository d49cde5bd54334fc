//! `roomwatch why`: a room's stalls, once or as they come and go.

use std::{collections::BTreeMap, pin::pin, process::ExitCode, time::Duration};

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::{
    context::Context,
    output::{self, Page},
    signal,
    status::json::person,
};
use crate::{
    client::Follower,
    protocol::ParticipantId,
    room::{
        Focus, LinkState, Room, Subject, Update,
        stalls::{self, Finding, Quote, Quoted, Report, Rule, Way},
    },
    store::LocalSeatWatch,
    text,
};

const CHEAP_HISTORY: usize = 1 << 20;

#[derive(clap::Args)]
pub struct Args {
    /// A room's URL, or the slug of a saved one
    room: String,
    /// Print JSON; with --watch, an object a line
    #[arg(long)]
    json: bool,
    /// Report what has waited this long, such as 90s or 5m, whatever the configured thresholds
    #[arg(long, value_name = "TIME", value_parser = super::typed::length_of_time)]
    after: Option<SignedDuration>,
    /// Keep looking, and print findings as they come and go
    #[arg(long)]
    watch: bool,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let context = Context::load()?;
    let limits = context.config.stalls.clone();
    let examine = |room: &Room, now| match args.after {
        Some(after) => stalls::examine_after(room, now, &limits, after),
        None => stalls::examine(room, now, &limits),
    };
    let focus = Focus { on_screen: args.watch, history: args.watch, ..Focus::default() };
    let (follower, mut room) = context.read(&args.room, focus).await?;
    if args.watch {
        let stalled = watch(&context, follower, examine, args.json).await?;
        return Ok(ExitCode::from(u8::from(stalled)));
    }
    let now = follower.client.remote.now();
    let mut report = examine(&room, now);
    // The last messages settle most questions, so the history is read only when they do not.
    // Any long room may be near a cap, which is no reason to download all of it.
    let is_cheap = room.history.bytes_to_download() <= CHEAP_HISTORY;
    let needs_history = |rule| match rule {
        Rule::LeaseEnded => true,
        Rule::MessageCap => is_cheap,
        Rule::NotListening => is_cheap && room.calls.log().is_some(),
        _ => false,
    };
    let lacks_last_words = report.groups.iter().any(|group| {
        let mut quotes = group.findings.iter().flat_map(|finding| &finding.quotes);
        group.blocker.as_ref().is_some_and(|id| !room.people.is_me(id))
            && quotes.all(|quote| quote.kind != Quoted::LastMessage)
    });
    let is_in_doubt = report.unjudged.iter().any(|it| needs_history(it.rule));
    let has_more = room.history.len() < room.history.message_count();
    if (is_in_doubt || (lacks_last_words && has_more && is_cheap)) && !room.history.is_whole() {
        (_, room) = context.read(&args.room, Focus { history: true, ..Focus::default() }).await?;
        report = examine(&room, now);
    }
    let partial = room.partial_view(now);
    match args.json {
        true => output::print_json(&format!("{:#}", report_json(&room, &report, now)))?,
        false => output::print(page(&room, &report, partial.as_deref(), now).as_str())?,
    };
    Ok(ExitCode::from(u8::from(!report.groups.is_empty() || partial.is_some())))
}

fn page(room: &Room, report: &Report, partial: Option<&str>, now: Timestamp) -> Page {
    let mut page = Page::default();
    match report.groups.len() {
        0 if room.concluded => page.line(0, "No stalls: the room has concluded."),
        0 if partial.is_some() => page.line(0, "No stalls in what could be read."),
        0 => page.line(0, "No stalls found."),
        groups => page.line(0, format!("{} in {}", text::count(groups, "stall"), room.name())),
    }
    if let Some(why) = partial {
        page.line(0, format!("▲ This is not the whole room: {why}."));
    }
    for group in &report.groups {
        page.heading(format!("▲ {}", group.headline));
        let mut told = Vec::new();
        for (place, finding) in group.findings.iter().enumerate() {
            let summary = Some(&*finding.summary).filter(|it| !group.headline.starts_with(it));
            page.line(
                2,
                format!("{} [{}]", summary.unwrap_or_default(), finding.rule.name()).trim(),
            );
            // All findings of a group quote the same.
            let quotes = if place == 0 { &finding.quotes[..] } else { &[] };
            explain(&mut page, finding, quotes, &told, now);
            told.extend(&finding.ways);
        }
    }
    if !report.unjudged.is_empty() {
        page.heading("Not judged");
    }
    for (rules, why) in report.unjudged_by_reason() {
        page.line(2, format!("{rules}: {why}"));
    }
    page
}

/// One cause has many consequences with the same ways out, so those already `told` are left out.
fn explain(page: &mut Page, finding: &Finding, quotes: &[Quote], told: &[&Way], now: Timestamp) {
    page.line(4, &finding.evidence);
    for quote in quotes {
        page.line(4, quote.row(now));
    }
    page.line(4, format!("→ {}", finding.remedy));
    for way in finding.ways.iter().filter(|way| !told.contains(way)) {
        page.line(6, way.to_string());
        if let Some(message) = way.message.as_ref().filter(|_| way.is_mine()) {
            page.line(8, format!("│ {message}"));
        }
    }
}

fn report_json(room: &Room, report: &Report, now: Timestamp) -> Value {
    let groups = report.groups.iter().map(|group| {
        json!({
            "blocker": group.blocker.as_ref().map(|id| person(room, id)),
            "headline": group.headline,
            "findings": group.findings.iter().map(|it| finding_json(it, now)).collect::<Value>(),
        })
    });
    let unjudged =
        report.unjudged.iter().map(|it| json!({ "rule": it.rule.name(), "why": it.why }));
    json!({
        "room": room.address.to_string(),
        "as_of": now,
        "stalled": !report.groups.is_empty(),
        "partial": room.partial_view(now),
        "groups": groups.collect::<Value>(),
        "unjudged": unjudged.collect::<Value>(),
    })
}

fn finding_json(finding: &Finding, now: Timestamp) -> Value {
    json!({
        "rule": finding.rule.name(),
        "subject": finding.subject.to_json(),
        "summary": finding.summary,
        "since": finding.since,
        "waited_seconds": finding.since.map(|since| now.duration_since(since).as_secs().max(0)),
        "evidence": finding.evidence,
        "quotes": finding.quotes,
        "remedy": finding.remedy,
        "fix": finding.fix(),
        "ways": finding.ways.iter().map(way_json).collect::<Value>(),
    })
}

fn way_json(way: &Way) -> Value {
    json!({ "fix": way.fix, "mine": way.is_mine(), "text": way.to_string(), "message": way.message })
}

type Standing = BTreeMap<(Rule, Subject, Option<ParticipantId>), Finding>;

/// Returns whether anything was stalled when it stopped.
async fn watch(
    context: &Context,
    follower: Follower,
    examine: impl Fn(&Room, Timestamp) -> Report,
    json: bool,
) -> anyhow::Result<bool> {
    let zone = context.config.zone();
    let mut agents = LocalSeatWatch::new(context.store.clone());
    let mut stop = pin!(signal::stop()?);
    let mut rooms = follower.room.clone();
    let mut before = Standing::new();
    let mut was_stale = false;
    output::note(format!("watching {}; Ctrl-C stops it", follower.client.seat.address));
    loop {
        let room = rooms.borrow_and_update().clone();
        let now = follower.client.remote.now();
        let stale = matches!(room.link_state(now), LinkState::Stale { .. });
        match (std::mem::replace(&mut was_stale, stale), stale) {
            (false, true) => {
                let why = room.link.trouble.as_deref().unwrap_or("the host is not answering");
                output::note(format!("stale, so nothing is judged until the next read: {why}"));
            }
            (true, false) => output::note("reading the room again"),
            _ => {}
        }
        let mut after = if stale { before.clone() } else { Standing::new() };
        for group in examine(&room, now).groups.into_iter().filter(|_| !stale) {
            let keyed = |it: Finding| ((it.rule, it.subject.clone(), group.blocker.clone()), it);
            after.extend(group.findings.into_iter().map(keyed));
        }
        for (event, these, others) in [("cleared", &before, &after), ("raised", &after, &before)] {
            for ((.., blocker), finding) in these.iter().filter(|it| !others.contains_key(it.0)) {
                let heard = if json {
                    let blocker = blocker.as_ref().map(|id| person(&room, id));
                    let finding = finding_json(finding, now);
                    let line = json!({ "event": event, "at": now, "blocker": blocker, "finding": finding });
                    output::print_json(&line.to_string())?
                } else {
                    let mut page = Page::default();
                    let time = zone.to_datetime(now).strftime("%T");
                    page.line(
                        0,
                        format!("{time} {event}: {} [{}]", finding.summary, finding.rule.name()),
                    );
                    if event == "raised" {
                        explain(&mut page, finding, &finding.quotes, &[], now);
                    }
                    output::print(page.as_str())?
                };
                if !heard {
                    return Ok(!after.is_empty());
                }
            }
        }
        before = after;
        if room.concluded {
            output::note("the room has concluded");
            return Ok(false);
        }
        tokio::select! {
            () = &mut stop => return Ok(!before.is_empty()),
            _ = tokio::time::timeout(Duration::from_secs(1), rooms.changed()) => {}
        }
        if let Some((_, seats)) = agents.poll().into_iter().find(|it| it.0 == room.address) {
            follower.learn(Update::Local(seats));
        }
    }
}
