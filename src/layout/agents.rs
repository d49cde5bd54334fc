//! The agents view: a row for each member, and a page of one member's calls.

use crate::{
    layout::{
        lines::{dotted, fact, muted, under},
        view::{View, tone_of},
    },
    protocol::*,
    room::{Agent, Doing, Pause, Program, ProgramState, Task, Want},
    text::{self, Line, Tone},
};

const DOING: usize = 25;
/// Below this width the shares and times give way to what is owed.
const ROOMY: usize = 76;

/// Where the columns fall, so that the rows of several rooms line up.
#[derive(Clone, Copy)]
pub struct Columns {
    name: usize,
    figures: bool,
}

impl Columns {
    pub fn fitting<'a>(views: impl IntoIterator<Item = View<'a>>, width: usize) -> Self {
        let names = views.into_iter().flat_map(|view| {
            view.room.people.members.iter().map(move |member| name(view, member).width())
        });
        Self {
            name: names.max().unwrap_or(0).clamp(7, (width / 4).max(7)),
            figures: width >= ROOMY,
        }
    }

    fn row(self, name: Line, doing: Line, figures: [Line; 3], owes: Line) -> Line {
        let cell = |line: Line, width: usize| line.truncated(width).padded(width + 2);
        let mut row = cell(name, self.name).join(cell(doing, DOING));
        for (figure, width) in figures.into_iter().zip([4, 5, 10]).filter(|_| self.figures) {
            row = row.join(cell(Line::spread(Line::new(), figure, width), width));
        }
        let indent = row.width();
        row.join(owes).hanging(indent)
    }

    pub fn heading(self) -> Line {
        let faint = |text| Line::of(text, Tone::Faint);
        let figures = ["talk", "floor", "answers in"].map(faint);
        self.row(faint("  agent"), faint("doing"), figures, faint("owes"))
    }

    pub fn agent(self, view: View, agent: &Agent) -> Line {
        self.filled(&Cells::of(view, agent))
    }

    pub fn filled(self, cells: &Cells) -> Line {
        let figure = |it: &Option<String>| it.as_ref().map_or(Line::of("–", Tone::Faint), muted);
        let figures = cells.figures.each_ref().map(figure);
        self.row(cells.name.line(), cells.doing.line(), figures, cells.owes.line())
    }
}

/// What an agent's row says. Laying it out costs far more, and is left until the row is on screen.
pub struct Cells {
    name: Name,
    doing: Words,
    figures: [Option<String>; 3],
    owes: Words,
}

struct Words(String, Tone);

struct Name {
    words: Words,
    is_me: bool,
}

impl Cells {
    pub fn of(view: View, agent: &Agent) -> Self {
        let owes = match (&debts(view, agent)[..], &agent.member.role) {
            ([], Role::Participant) => Words(String::new(), Tone::Plain),
            ([], role) => Words(role.to_string(), Tone::Faint),
            ([only], _) => Words(only.clone(), Tone::Plain),
            ([first, rest @ ..], _) => {
                Words(format!("{first}, and {} more", rest.len()), Tone::Plain)
            }
        };
        let name = Name::of(view, agent.member);
        Self { name, doing: doing(view, agent), figures: figures(agent), owes }
    }
}

impl Words {
    fn line(&self) -> Line {
        Line::of(&self.0, self.1)
    }
}

impl Name {
    fn of(view: View, member: &Participant) -> Self {
        let people = &view.room.people;
        let tone = tone_of(view.room, people.given_name(&member.id).unwrap_or_default());
        Self { words: Words(people.name(&member.id), tone), is_me: people.is_me(&member.id) }
    }

    fn line(&self) -> Line {
        let Words(name, tone) = &self.words;
        Line::of(format!("● {name}"), *tone)
            .with(if self.is_me { " (you)" } else { "" }, Tone::Faint)
    }
}

fn name(view: View, member: &Participant) -> Line {
    Name::of(view, member).line()
}

fn doing(view: View, agent: &Agent) -> Words {
    let tone = match agent.doing {
        Doing::Program(program) => match program.state {
            ProgramState::Running => Tone::Good,
            ProgramState::Paused(Pause::Runner(_)) => Tone::Bad,
            ProgramState::Idle if program.exit.is_none_or(|status| status == 0) => Tone::Muted,
            _ => Tone::Warn,
        },
        Doing::Refused(_) => Tone::Bad,
        Doing::Silent(_) if !agent.owes.is_empty() => Tone::Warn,
        Doing::Silent(_) | Doing::NotKnown(_) | Doing::Waiting(_) | Doing::BetweenPolls => {
            Tone::Muted
        }
        Doing::HoldingFloor | Doing::Composing(_) => Tone::Accent,
        _ => Tone::Plain,
    };
    Words(agent.doing.describe(view.room.known_at(view.now)), tone)
}

fn figures(agent: &Agent) -> [Option<String>; 3] {
    let percent = |share: Option<usize>| share.map(|share| format!("{share}%"));
    [percent(agent.talk), percent(agent.floor), agent.answers_in.map(|it| text::age(it.as_secs()))]
}

fn debts(view: View, agent: &Agent) -> Vec<String> {
    let describe = |task: &Task| match task {
        Task::Speak(_) => "a post".to_owned(),
        task => view.room.describe_task(task),
    };
    agent.owes.iter().map(describe).collect()
}

/// What follows a room's rows: who is still expected, and what is not known.
pub fn notes(view: View) -> Vec<Line> {
    let people = &view.room.people;
    let pending = people.invites.iter().filter(|invite| invite.status == "pending");
    let mut invited: Vec<_> = pending.map(|it| format!("{} as {}", it.label, it.role)).collect();
    if invited.is_empty() {
        invited.clone_from(&people.roster.waiting_for);
    }
    let invited =
        invited.into_iter().map(|who| muted(format!("○ {who}: invited, and not yet here")));
    let unread =
        people.members.is_empty().then(|| muted("Members: ").join(view.awaiting(&Want::Full)));
    let unknown = view.room.unknown_of_agents().map(|why| Line::of(why, Tone::Faint));
    invited.chain(unread).chain(unknown).collect()
}

/// One agent in full, to go above its calls.
pub fn facts(view: View, agent: &Agent) -> Vec<Line> {
    let member = agent.member;
    let joined = member.joined_at.map(|at| format!("joined {} ago", view.since(at)));
    let [talk, floor, answers] = figures(agent);
    let figures = dotted(
        [
            talk.map(|share| format!("{share} of the talk")),
            floor.map(|share| format!("{share} of the floor")),
            answers.map(|time| format!("answers in {time}")),
        ]
        .map(|part| Line::of(part.unwrap_or_default(), Tone::Plain)),
    );
    let owes = Some(text::list(&debts(view, agent))).filter(|debts| !debts.is_empty());
    let mut lines = vec![
        dotted([
            name(view, member),
            muted(member.role.as_str()),
            muted(joined.unwrap_or_default()),
        ]),
        fact("doing", doing(view, agent).line()),
        fact("owes", owes.map_or(muted("nothing"), |debts| Line::of(debts, Tone::Plain))),
    ];
    lines.extend((!figures.is_empty()).then(|| fact("lately", figures)));
    if let Some(program) = view.room.program(&member.id) {
        lines.push(fact("program", Line::of(outlook(view, program), Tone::Plain)));
    }
    lines
}

/// What will become of a program.
fn outlook(view: View, program: &Program) -> String {
    let status = program.exit.filter(|status| *status != 0);
    let status = status.map(|it| format!(" Its last run exited with status {it}."));
    let outlook = match &program.state {
        ProgramState::Running => format!("This run began {} ago.", view.since(program.since)),
        ProgramState::Idle => "It is started when the room needs it.".to_owned(),
        ProgramState::Exited => {
            format!("Nothing will start it until you use `roomwatch run {}`.", view.room.name())
        }
        ProgramState::Paused(Pause::Runner(why)) => {
            format!("Paused until you restart it, because {why}.")
        }
        ProgramState::Paused(_) => "It is not started until you restart it.".to_owned(),
    };
    outlook + &status.unwrap_or_default()
}

/// The end of a program's output, oldest first.
pub fn output(program: &Program) -> impl DoubleEndedIterator<Item = Line> {
    program.last_lines.iter().map(|line| match line {
        line if line.starts_with(Program::RUNNERS_MARK) => Line::of(line, Tone::Accent),
        line if line.starts_with("  ") => muted(line.as_str()).hanging(2),
        line => Line::of(line, Tone::Plain),
    })
}

/// Its calls, newest first, each with the id that keeps its place in a live list.
pub fn calls(view: View, id: &ParticipantId) -> Vec<(CallCursor, Vec<Line>)> {
    let Some(log) = view.room.calls.log() else { return Vec::new() };
    let (column, indent) = if view.width >= ROOMY { (32, 32) } else { (0, 10) };
    let row = |at, what: String, result: Line| {
        let time = view.zone.to_datetime(at).strftime("%H:%M:%S  ").to_string();
        Line::of(time, Tone::Faint)
            .with(what + " ", Tone::Plain)
            .padded(column)
            .join(result)
            .hanging(indent)
    };
    let open = log.listening(id).map(|it| {
        let open = Line::of(format!("open for {}", view.since(it.since)), Tone::Good);
        (CallCursor(u64::MAX), vec![row(it.since, it.on.to_string(), open)])
    });
    let ended = log.calls(id).iter().rev().map(|call| {
        let times = if call.count > 1 { format!(" ×{}", call.count) } else { String::new() };
        let lasted = call.ended().duration_since(call.at).as_secs();
        let lasted = if lasted > 0 { format!("over {}", text::age(lasted)) } else { String::new() };
        let tone = if call.is_refused() { Tone::Bad } else { Tone::Muted };
        let result = dotted([Line::of(call.result(), tone), Line::of(lasted, Tone::Faint)]);
        let mut lines = vec![row(call.at, format!("{}{times}", call.operation), result)];
        lines.extend(call.explanation().map(|why| under(indent, Line::of(why, Tone::Plain))));
        (call.id, lines)
    });
    open.into_iter().chain(ended).collect()
}

/// What stands in for an empty list of calls.
pub fn no_calls(view: View) -> String {
    match view.room.lack_of_calls() {
        Some(why) => format!("Its calls are not known: {why}."),
        None => "The host has logged no call from this seat.".to_owned(),
    }
}

/// For a narrow place beside a stall: its blocker's calls, or else what everyone is doing.
pub fn aside(view: View, id: Option<&ParticipantId>, height: usize) -> (&'static str, Vec<Line>) {
    let agents = view.room.agents(view.now);
    let Some(agent) = agents.iter().find(|agent| Some(&agent.member.id) == id) else {
        let row = |agent: &Agent| {
            dotted([name(view, agent.member), doing(view, agent).line()]).hanging(2)
        };
        return ("Agents", agents.iter().map(row).chain(notes(view)).collect());
    };
    let calls = calls(view, &agent.member.id).into_iter().flat_map(|(_, lines)| lines);
    (
        "Agent",
        facts(view, agent).into_iter().chain([Line::new()]).chain(calls).take(height).collect(),
    )
}
