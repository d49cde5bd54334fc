//! The member whom `--by` names.

use anyhow::bail;
use unicode_normalization::UnicodeNormalization;

use crate::{cli::versions::SharedName, protocol::*, room::Room, text};

/// `None` for someone who is invited and has not joined. Any member may take any name, so one
/// that could be taken for two members' is refused.
pub fn called(room: &Room, wanted: &str) -> anyhow::Result<Option<ParticipantId>> {
    let people = &room.people;
    if let Some(member) = people.member(&ParticipantId::new(wanted.trim())) {
        return Ok(Some(member.id.clone()));
    }
    let is_it = |name: &str| as_read(name) == as_read(wanted);
    let members = people.members.iter();
    let found: Vec<_> =
        members.filter(|it| it.display_name.as_deref().is_some_and(is_it)).collect();
    let in_roster = people.roster.joined.iter().filter(|it| is_it(&it.name)).count();
    let is_awaited = people.roster.waiting_for.iter().any(|label| is_it(label))
        || people.invites.iter().any(|it| it.status == "pending" && is_it(&it.label));
    match found[..] {
        [] if is_awaited => Ok(None),
        [] => {
            let all: Vec<_> = people.members.iter().map(|it| people.name(&it.id)).collect();
            bail!("no member is called \"{wanted}\". The room has {}", text::list(&all))
        }
        [only] if in_roster < 2 && !is_awaited => Ok(Some(only.id.clone())),
        _ => {
            let named = |it: &&Participant| {
                format!("{} ({})", it.display_name.as_deref().unwrap_or_default(), it.id)
            };
            let mut all: Vec<_> = found.iter().map(named).collect();
            all.extend(is_awaited.then(|| "an invite that has not been used".to_owned()));
            let all = text::list(&all);
            bail!(SharedName(format!(
                "several members share the name \"{wanted}\", so give --by an id: {all}"
            )))
        }
    }
}

/// A name without its case, its spacing and what cannot be seen.
fn as_read(name: &str) -> String {
    let mut seen = name.to_owned();
    for (at, _) in text::hidden(name).collect::<Vec<_>>().into_iter().rev() {
        seen.remove(at);
    }
    seen.nfkc().filter(|c| !c.is_whitespace()).collect::<String>().to_lowercase()
}
