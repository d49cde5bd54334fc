//! `--wait`: putting the question again whenever its answer may have changed.

use std::time::Duration;

use anyhow::anyhow;

use super::ruling::{Asked, Offered, Question, Ruling};
use crate::{
    cli::{
        gate::Inquiry,
        versions::{NoSuchArtifact, SharedName},
    },
    room::{Focus, Room},
};

/// The least time between two looks.
const REST: Duration = Duration::from_millis(250);
/// How often the file or the branch is looked at, and a look that failed is tried again.
const TICK: Duration = Duration::from_secs(1);

pub async fn wait(
    inquiry: &Inquiry,
    question: &Question,
    mut ruling: Ruling,
    limit: Duration,
) -> anyhow::Result<Ruling> {
    inquiry.follower.focus(Focus { on_screen: true, history: true, ..Focus::default() });
    let mut rooms = inquiry.follower.room.clone();
    let mut trouble = None;
    let waiting = async {
        let mut judged = None;
        while !ruling.approved && ruling.dead_end.is_none() {
            _ = tokio::time::timeout(TICK, rooms.changed()).await;
            let room = rooms.borrow_and_update().clone();
            let facts = Some(facts(inquiry, &question.asked, &room));
            if let Some(why) = &room.link.trouble {
                trouble = Some(anyhow!("{why}"));
            } else if facts != judged || trouble.is_some() {
                judged = facts;
                trouble = None;
                match question.put(inquiry).await {
                    Ok(now) => ruling = now,
                    Err(error) if error.is::<NoSuchArtifact>() => {
                        ruling = Ruling::not_yet(&error);
                        ruling.dead_end = room.concluded.then(|| "the room is closed".to_owned());
                    }
                    Err(error) if error.is::<SharedName>() => {
                        trouble = Some(error);
                        break;
                    }
                    Err(error) => trouble = Some(error),
                }
                if !ruling.approved {
                    tokio::time::sleep(REST).await;
                }
            }
        }
    };
    _ = tokio::time::timeout(limit, waiting).await;
    // Not knowing is not the same as not approved.
    if let Some(trouble) = trouble {
        return Err(trouble);
    }
    if let Some(why) = ruling.dead_end.take() {
        ruling.sentence = format!("{}. There is nothing to wait for: {why}", ruling.sentence);
    }
    Ok(ruling)
}

/// Everything that the answer depends on, and none of the talk.
fn facts(inquiry: &Inquiry, asked: &Asked, room: &Room) -> impl PartialEq + use<> {
    let id = inquiry.id_in(room).ok();
    let artifact = id.as_ref().and_then(|id| room.artifacts.get(id));
    let actions = room.actions.values().map(|known| &known.action);
    let work = actions.filter(|it| id.is_some() && it.target_artifact_id == id);
    let file = match asked {
        Asked::File(path) => std::fs::metadata(path).ok().map(|it| (it.len(), it.modified().ok())),
        _ => None,
    };
    let commit = match matches!(asked, Asked::Commit(_)).then(|| asked.as_it_is_now()) {
        Some(Ok(Offered::Commit(id))) => Some(id),
        _ => None,
    };
    (
        id.as_ref().and_then(|id| room.result_of(id)).cloned(),
        artifact.map(|known| known.artifact.revision.clone()),
        work.map(|action| action.status.clone()).collect::<Vec<_>>(),
        room.people.members.len(),
        room.concluded,
        file,
        commit,
    )
}
