use super::*;

/// A schedule with a clock, whose first run has been and gone.
struct Agent {
    schedule: Schedule,
    now: Timestamp,
}

fn setup(name: &str) -> Sha256 {
    Sha256::of(name)
}

fn owing(key: &str) -> Demand {
    Demand { duties: vec![DutyKey(key.to_owned())], ..Demand::default() }
}

fn addressed(messages: usize) -> Demand {
    Demand { messages, call: Some(Cause::Addressed), ..Demand::default() }
}

impl Agent {
    fn with_limit(runs_per_hour: u32) -> Self {
        let now = Timestamp::UNIX_EPOCH;
        let schedule = Schedule::resume(None, setup("first"), runs_per_hour, now);
        let mut agent = Self { schedule, now };
        assert_eq!(agent.run(&Demand::default(), 0, &Demand::default()), Cause::Beginning);
        agent
    }

    fn new() -> Self {
        Self::with_limit(30)
    }

    fn next(&mut self, demand: &Demand) -> Next {
        self.schedule.next(demand, self.now)
    }

    #[track_caller]
    fn start(&mut self, demand: &Demand) -> Cause {
        let Next::Start(cause) = self.next(demand) else { panic!("{:?}", self.schedule) };
        self.schedule.started(demand, self.now);
        cause
    }

    #[track_caller]
    fn run(&mut self, before: &Demand, status: i32, after: &Demand) -> Cause {
        let cause = self.start(before);
        self.schedule.ended(RunEnd::Exited(status), self.now);
        if status == 0 {
            self.schedule.judge(after);
        }
        self.now += SignedDuration::from_secs(10);
        cause
    }

    fn hold(&self) -> Option<Hold> {
        self.schedule.record.hold
    }

    fn pass_to_another_runner(&mut self, program: &str, runs_per_hour: u32) {
        let saved = Some(self.schedule.record.clone());
        self.schedule = Schedule::resume(saved, setup(program), runs_per_hour, self.now);
    }
}

#[test]
fn it_begins_once_and_then_rests_until_it_is_needed() {
    let mut agent = Agent::new();
    assert_eq!(agent.next(&Demand { messages: 5, ..Demand::default() }), Next::Rest);
    assert_eq!(agent.next(&addressed(6)), Next::Start(Cause::Addressed));
    assert_eq!(agent.next(&owing("review")), Next::Start(Cause::Duty));
}

#[test]
fn only_the_messages_from_before_a_start_count_as_heard() {
    let mut agent = Agent::new();
    agent.run(&addressed(3), 0, &addressed(4));
    assert_eq!(agent.schedule.record.messages_heard, 3);

    let restored = Demand { messages: 1, ..Demand::default() };
    agent.next(&restored);
    assert_eq!(agent.schedule.record.messages_heard, 1);
}

#[test]
fn three_runs_that_leave_one_duty_undone_pause_it() {
    let mut agent = Agent::new();
    agent.run(&addressed(1), 0, &owing("review"));
    for _ in 0..3 {
        assert_eq!(agent.hold(), None);
        agent.run(&owing("review"), 0, &owing("review"));
    }
    assert_eq!(agent.next(&owing("review")), Next::Rest);
    assert_eq!(agent.hold(), Some(Hold::DutyUndone));
}

#[test]
fn one_duty_after_another_never_pauses_it() {
    let mut agent = Agent::new();
    for round in 0..10 {
        agent.run(&owing(&format!("round {round}")), 0, &owing(&format!("round {}", round + 1)));
    }
    assert_eq!(agent.hold(), None);
}

#[test]
fn work_that_waits_for_another_starts_it_once_and_again_when_the_wait_is_over() {
    let mut agent = Agent::new();
    let waiting = Demand { chances: owing("work").duties, ..Demand::default() };
    agent.run(&waiting, 0, &waiting);
    assert_eq!(agent.next(&waiting), Next::Rest);
    assert_eq!(agent.next(&owing("work")), Next::Start(Cause::Duty));
}

#[test]
fn a_failed_run_is_tried_again_after_a_wait_and_three_in_a_row_pause_it() {
    let mut agent = Agent::new();
    let nothing = Demand::default();
    agent.start(&addressed(1));
    agent.schedule.ended(RunEnd::Exited(1), agent.now);
    assert_eq!(agent.next(&nothing), Next::Wait);
    agent.now += BACKOFF;
    assert_eq!(agent.run(&nothing, 1, &nothing), Cause::Unfinished);
    agent.run(&nothing, 0, &nothing);

    for _ in 0..3 {
        assert_eq!(agent.hold(), None);
        agent.run(&addressed(2), 2, &nothing);
    }
    assert_eq!(agent.hold(), Some(Hold::Failing));
    assert_eq!(agent.schedule.record.exit, Some(2));
}

#[test]
fn the_hourly_limit_pauses_it_until_it_is_restarted() {
    let mut agent = Agent::with_limit(2);
    agent.run(&addressed(1), 0, &Demand::default());
    assert_eq!(agent.next(&Demand::default()), Next::Rest);
    assert_eq!(agent.hold(), None);
    assert_eq!(agent.next(&addressed(2)), Next::Rest);
    assert_eq!(agent.hold(), Some(Hold::RunsUsedUp { per_hour: 2 }));

    agent.schedule.obey(Order::Restart, agent.now);
    assert_eq!(agent.next(&addressed(2)), Next::Start(Cause::Restarted));
}

#[test]
fn runs_of_more_than_an_hour_ago_do_not_count() {
    let mut agent = Agent::with_limit(1);
    agent.now += HOUR;
    assert_eq!(agent.next(&addressed(1)), Next::Start(Cause::Addressed));
}

#[test]
fn a_stop_ends_the_run_and_a_pause_lets_it_finish() {
    for (order, ends_the_run) in [(Order::Stop, true), (Order::Pause, false)] {
        let mut agent = Agent::new();
        agent.start(&owing("work"));
        assert_eq!(agent.schedule.obey(order, agent.now), ends_the_run);
        agent.schedule.ended(RunEnd::CutShort, agent.now);
        assert_eq!(agent.next(&owing("work")), Next::Rest);
        agent.pass_to_another_runner("second", 30);
        assert_eq!(agent.next(&owing("work")), Next::Rest);

        agent.schedule.obey(Order::Restart, agent.now);
        assert_eq!(agent.next(&Demand::default()), Next::Start(Cause::Restarted));
    }
}

#[test]
fn the_next_runner_repeats_only_a_run_that_was_cut_short() {
    let mut agent = Agent::new();
    agent.pass_to_another_runner("first", 30);
    assert_eq!(agent.next(&Demand::default()), Next::Rest);

    agent.start(&addressed(1));
    agent.pass_to_another_runner("first", 30);
    assert_eq!(agent.next(&Demand::default()), Next::Start(Cause::Unfinished));
}

#[test]
fn a_new_runner_gives_no_new_runs_unless_its_limit_is_higher() {
    let mut agent = Agent::with_limit(1);
    agent.pass_to_another_runner("second", 1);
    assert_eq!(agent.next(&Demand::default()), Next::Rest);
    agent.pass_to_another_runner("second", 2);
    assert_eq!(agent.next(&Demand::default()), Next::Start(Cause::Beginning));
}

#[test]
fn a_failing_program_stays_paused_until_its_setup_changes() {
    let mut agent = Agent::new();
    for _ in 0..3 {
        agent.run(&addressed(1), 1, &Demand::default());
    }
    agent.pass_to_another_runner("first", 30);
    assert_eq!(agent.next(&Demand::default()), Next::Rest);
    agent.pass_to_another_runner("mended", 30);
    assert_eq!(agent.next(&Demand::default()), Next::Start(Cause::Beginning));
}
