use serde_json::json;

use super::*;
use crate::room::{Update, stalls::Quoted, tests::*};

const HOUR: i64 = 60 * MINUTE;

/// Someone who is away, and is sent word of each new need.
#[derive(Default)]
struct Supervisor {
    inbox: Inbox,
    told: Told,
    notifications: usize,
}

impl Supervisor {
    fn look(&mut self, scene: &Scene) -> Vec<Need> {
        let now = at(scene.now);
        self.inbox.assess(&scene.room, &scene.room.duties(now), &scene.report(), now);
        let new = self.inbox.open().filter(|need| self.told.claim(&need.id, need.arose, now));
        self.notifications += new.count();
        self.inbox.open().cloned().collect()
    }

    fn whats(&mut self, scene: &Scene) -> Vec<String> {
        self.look(scene).into_iter().map(|need| need.what).collect()
    }

    fn dismiss(&mut self, need: &Need, scene: &Scene) {
        self.inbox.marks.set_aside(need.id.clone(), Aside { at: at(scene.now), until: None });
    }

    fn restart(&mut self) {
        self.inbox = Inbox::new(self.inbox.marks.clone());
    }
}

#[test]
fn standing_by_all_night_is_told_once_and_stays_dismissed() {
    let all = json!([listening(DOCS), listening(SECURITY), listening(PRODUCT)]);
    for words in ["Standing by.", "Waiting for the next task.", "@supervisor what next?"] {
        let mut user = Supervisor::default();
        let mut scene = Scene::new();
        for start in (0..21).map(|half_hours| half_hours * 30 * MINUTE) {
            user.look(scene.say(start, DOCS, words).logged(start, all.clone()));
            user.look(scene.logged(start + 25 * MINUTE, all.clone()));
        }
        assert_eq!(user.notifications, 1, "{words}");
    }

    let mut user = Supervisor::default();
    let mut scene = Scene::new();
    let needs = user.look(scene.say(0, DOCS, "Standing by.").logged(HOUR, all.clone()));
    user.dismiss(&needs[0], &scene);
    scene.say(2 * HOUR, DOCS, "Still here.").logged(3 * HOUR, all.clone());
    assert_eq!(user.look(&scene), []);
    let mut asked = scene.clone();
    asked.say(3 * HOUR, DOCS, "Could a human take a look?").logged(4 * HOUR, all.clone());
    assert_eq!(user.look(&asked).len(), 1);
    // Once the user has given them something to do, their standing still is news again.
    scene.say(5 * HOUR, ME, "Start on the notes.").say(5 * HOUR + 1, DOCS, "Done.");
    assert_eq!(user.look(scene.logged(6 * HOUR, all)).len(), 1);
    assert_eq!(user.notifications, 3);
}

#[test]
fn a_paused_agent_is_one_need_with_its_last_output_whatever_it_holds_up() {
    let mut user = Supervisor::default();
    let mut scene = Scene::new();
    scene.rounds(0, &[WAITS_FOR_SECURITY]).say(1, DOCS, "@security-agent well?");
    let pause = Pause::Runner("it failed three times".to_owned());
    user.look(scene.running(SECURITY, ProgramState::Paused(pause), 1));
    let needs = user.look(scene.wait(8 * HOUR));
    assert_eq!(user.whats(&scene), ["security-agent is paused, because it failed three times"]);
    assert_eq!(
        (needs[0].quotes[0].kind, &*needs[0].quotes[0].text),
        (Quoted::Output, "out of credit")
    );
    assert_eq!(user.notifications, 1);
    assert_eq!(user.look(scene.running(SECURITY, ProgramState::Paused(Pause::ByUser), 2)), []);
}

#[test]
fn an_answer_to_one_agent_clears_no_other_agents_question() {
    let mut user = Supervisor::default();
    let mut scene = Scene::new();
    scene.say(1, DOCS, "@human may I?").say(2, SECURITY, "@all and I?");
    scene.say(3, PRODUCT, "Supervisor and docs-agent, do you agree?");
    assert_eq!(user.look(&scene).len(), 3);
    scene.say(4, ME, "@docs-agent yes, but ask @security-agent first. Can product-agent help?");
    assert_eq!(user.look(&scene).len(), 2);
    assert_eq!(user.look(scene.say(5, ME, "@security-agent no.\n@product-agent yes.")), []);
}

#[test]
fn a_look_from_another_seat_clears_nothing_for_mine() {
    let mut user = Supervisor::default();
    let mut scene = Scene::new();
    scene.say(1, DOCS, "@supervisor may I?");
    for second in 2..30 {
        scene.say(second, PRODUCT, &"so ".repeat(second as usize));
    }
    user.look(scene.clone().reading_as(SECURITY));
    assert!(user.inbox.marks.cleared.is_some());
    user.restart();
    assert!(user.whats(&scene).contains(&"docs-agent: @supervisor may I?".to_owned()));
}

#[test]
fn a_new_vote_with_a_lost_ones_number_is_told() {
    let mut user = Supervisor::default();
    user.look(&Scene::opened_with(json!({ "decision": decision(9 * HOUR, &[ME]) })));
    let mut again = decision(9 * HOUR, &[ME]);
    again["response_state"]["choosing_opens_at"] = json!(at(MINUTE));
    let mut restored = Scene::opened_with(json!({ "decision": again }));
    user.look(restored.wait(MINUTE));
    user.look(restored.apply(Update::Unchanged));
    assert_eq!(user.notifications, 2);
}

#[test]
fn thousands_of_needs_are_each_told_once_and_stay_dismissed() {
    let ids: Vec<_> = (0..2_100).map(|number| NeedId::of(&number)).collect();
    let mut told = Told::default();
    let mut marks = Marks::default();
    for (id, second) in ids.iter().zip(0..) {
        assert!(told.claim(id, None, at(second)));
        marks.set_aside(id.clone(), Aside { at: at(second), until: None });
    }
    assert!(ids.iter().all(|id| told.has(id, None) && marks.aside(id).is_some()));
    told.claim(&NeedId::of(&"much later"), None, at(100 * 24 * HOUR));
    assert!(!told.has(&ids[0], None));
}

#[test]
fn a_room_that_its_host_no_longer_has_needs_nobody() {
    let mut user = Supervisor::default();
    let mut scene = Scene::opened_with(json!({ "decision": decision(HOUR, &[ME]) }));
    assert_eq!(user.look(scene.say(1, DOCS, "@supervisor vote")).len(), 2);
    scene.room.link.is_gone = true;
    assert_eq!(user.look(&scene), []);
}
