//! `join --org`, on a folder laid out as `grp org create` lays it out.

use super::*;

const STATE: &str = "press/.grp/organization.json";
const CONFIG: &str = "press/.grp/config/grp/config.json";

#[derive(Default)]
struct Folder {
    rooms: serde_json::Map<String, Value>,
    sessions: Value,
}

impl Folder {
    /// A room that is full, whose creator is not its first member by name.
    async fn add(&mut self, user: &Supervisor, id: &str) -> Caller {
        let config = json!({ "visibility": "private", "max_participants": 2 });
        let editor = user.host.create(json!({ "display_name": "editor", "config": config })).await;
        let author = editor.invite("author", "participant").await;
        for (persona, seat, role) in
            [("editor", &editor, None), ("author", &author, Some("participant"))]
        {
            self.sessions[persona]["rooms"][seat.slug()] = json!({ "slug": seat.slug(), "provider": "office", "token": seat.token, "role": role });
        }
        let member = json!({ "role": "participant", "joined": true });
        let members = json!({ "author": member, "editor": member });
        self.rooms
            .insert(id.into(), json!({ "id": id, "slug": editor.slug(), "members": members }));
        self.save(user);
        editor
    }

    fn save(&self, user: &Supervisor) {
        let state = json!({ "schemaVersion": 1, "organization": "press", "rooms": self.rooms });
        user.save(STATE, &format!("\u{feff}{state:#}").replace('\n', "\r\n"));
        let providers = json!({ "office": { "name": "office", "baseUrl": user.host.origin } });
        user.save(
            CONFIG,
            &json!({ "providers": providers, "sessions": self.sessions }).to_string(),
        );
    }
}

#[tokio::test]
async fn it_seats_an_observer_in_each_room_once_and_keeps_no_creators_token() {
    let user = Supervisor::new().await;
    let mut folder = Folder::default();
    let editorial = folder.add(&user, "editorial").await;
    let plan = user.run(&["join", "--org", "press"]).await.failed(2);
    assert!(plan.contains("invited by editor") && plan.contains(&editorial.url()), "{plan}");
    assert_eq!(members(&editorial).await, json!(["editor", "author"]));

    let before = [STATE, CONFIG].map(|file| fs::read(user.home.path(file)).unwrap());
    user.run(&["join", "--org", "press", "--yes"]).await.ok();
    assert_eq!(before, [STATE, CONFIG].map(|file| fs::read(user.home.path(file)).unwrap()));
    assert_eq!(user.seat("editorial").get("").await["you"]["role"], "observer");
    assert_eq!(user.files_with(&editorial.token), [user.home.path(CONFIG)]);

    user.team("launch").await;
    let launch = folder.add(&user, "launch").await;
    assert!(user.run(&["join", "--org", "press", "--yes"]).await.ok().contains("press.launch"));
    assert!(user.run(&["join", "--org", "press"]).await.ok().contains("none to add"));
    for room in [editorial, launch] {
        assert_eq!(members(&room).await, json!(["editor", "author", "supervisor"]));
    }
}

#[tokio::test]
async fn a_room_that_cannot_be_joined_is_named_and_holds_up_no_other() {
    let user = Supervisor::new().await;
    let mut folder = Folder::default();
    assert!(user.run(&["join", "--org", "press"]).await.failed(2).contains("organization.json"));
    folder.rooms.insert("archive".into(), json!({ "id": "archive", "members": {} }));
    folder.add(&user, "editorial").await;
    let ran = user.run(&["join", "--org", "press", "--yes"]).await;
    assert!(ran.status == 2 && ran.err.contains("archive is left out: it has not been created"));
    user.seat("editorial");
}
