use serde_json::{Value, json};

use super::*;
use crate::store::Keep;

fn address() -> Address {
    Address::parse("https://example.com/r/room").unwrap().0
}

/// What a new window finds, and the problems that it reports.
fn found(folder: &Path) -> (Vec<Draft>, Vec<String>) {
    let mut problems = Vec::new();
    let unsent = Store::in_folder(folder).unsent(&address(), &mut problems);
    (unsent.drafts, problems)
}

fn stored(folder: &Path, json: &Value) -> PathBuf {
    let path = Store::in_folder(folder).draft_path(&address(), &DraftId("one".to_owned()));
    files::make_folder_for(&path).unwrap();
    fs::write(&path, json.to_string()).unwrap();
    path
}

#[test]
fn a_draft_of_format_1_opens_and_is_saved_again_under_declared_names() {
    let weights = json!({ "1. Monday": "5", "12. Friday. Or not": "3", "Rationale": "Why" });
    let cases = [
        (
            ("choose/3/2", weights),
            json!({ "ballot": { "decision": 3, "begun_at": 2 } }),
            json!({ "option_1": "5", "option_12": "3", "rationale": "Why" }),
        ),
        (
            ("Hand off/a1", json!({ "To": "the group" })),
            json!({ "hand_off": "a1" }),
            json!({ "to": "(group)" }),
        ),
        (
            ("review/v1/comments/editing 00000000000000ff", json!({ "Replace with": "New" })),
            json!({ "edited_comment": { "version": "v1", "comment": 255 } }),
            json!({ "replacement": "New" }),
        ),
        (("stray", json!({ "Message": "Hello" })), json!("say"), json!({ "message": "Hello" })),
        (("nudge/", json!({ "Message": "" })), json!({ "nudge": null }), json!({ "message": "" })),
        (
            ("close", json!({ "Statement": "End" })),
            json!("close_room"),
            json!({ "statement": "End" }),
        ),
        (
            ("Resume/a1", json!({ "Reason": "No" })),
            json!({ "resume": "a1" }),
            json!({ "reason": "No" }),
        ),
    ];
    for ((key, labelled), purpose, fields) in cases {
        let folder = tempfile::tempdir().unwrap();
        let path = stored(folder.path(), &json!({ "format": 1, "key": key, "fields": labelled }));
        let draft = found(folder.path()).0.remove(0);
        Store::in_folder(folder.path()).keep(&address(), &Keep::Draft(draft.clone())).unwrap();
        let mut saved: Value = files::read_json(&path).unwrap().unwrap();
        saved.as_object_mut().unwrap().remove("window");
        assert_eq!(saved, json!({ "format": 2, "purpose": purpose, "fields": fields }));
        assert_eq!(found(folder.path()), (vec![draft], Vec::new()));
    }
}

#[test]
fn a_draft_that_is_not_understood_is_reported_and_left_alone() {
    let unknown = [
        json!({ "format": 1, "key": "sing", "fields": { "Message": "La" } }),
        json!({ "format": 2, "purpose": "say", "fields": { "tune": "La" } }),
        json!({ "format": 3, "purpose": "say", "fields": { "message": "La" } }),
    ];
    for json in unknown {
        let folder = tempfile::tempdir().unwrap();
        let path = stored(folder.path(), &json);
        let (drafts, problems) = found(folder.path());
        assert!(drafts.is_empty() && problems[0].contains("one.json"), "{problems:?}");
        assert_eq!(files::read_json(&path).unwrap(), Some(json));
    }
}

#[test]
fn a_draft_is_its_windows_until_that_has_ended_unless_it_is_shared() {
    for shared in [false, true] {
        let folder = tempfile::tempdir().unwrap();
        let window = Store::in_folder(folder.path());
        let fields = [(FieldId::Message, "Hello".to_owned())].into();
        let draft = Draft { id: DraftId::fresh(), purpose: Purpose::Say, fields, shared };
        window.keep(&address(), &Keep::Draft(draft.clone())).unwrap();
        assert_eq!(found(folder.path()).0.len(), usize::from(shared));
        assert_eq!(Store::in_folder(folder.path()).count_drafts(&address()), 1);
        drop(window);
        assert_eq!(found(folder.path()).0, [draft]);
    }
}
