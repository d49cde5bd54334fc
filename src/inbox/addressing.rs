//! Whom a message speaks to.

use crate::{room::Room, text};

const GREETINGS: [&str; 5] = ["hi", "hey", "hello", "dear", "cc"];
const BULLETS: [&str; 5] = ["-", "*", "+", "•", "- [ ]"];
/// Markdown that may stand round a name.
const EMPHASIS: [char; 2] = ['*', '_'];

/// The ways to write one member's name, in lower case.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Addressee {
    spellings: Vec<String>,
    /// Other members' names that begin with this one.
    longer: Vec<String>,
}

impl Addressee {
    pub fn new<'a>(name: &str, members: impl IntoIterator<Item = &'a str>) -> Self {
        let name = name.trim().to_lowercase();
        let others = members.into_iter().map(|other| other.trim().to_lowercase());
        let others: Vec<_> = others.filter(|other| *other != name).collect();
        let mut spellings = vec![name.clone()];
        if let Some((first, _)) = name.split_once(' ') {
            spellings.extend(["-", "_", ""].map(|joint| name.replace(' ', joint)));
            let shared = others.iter().any(|other| other.split(' ').next() == Some(first));
            spellings.extend((!shared).then(|| first.to_owned()));
        }
        spellings.retain(|spelling| !spelling.is_empty());
        let longer = others.into_iter().filter(|other| other.starts_with(&name)).collect();
        Self { spellings, longer }
    }

    /// The first line that has `@name`, or that turns to the name as speech does.
    pub fn line_in(&self, message: &str) -> Option<usize> {
        let message = message.to_lowercase();
        let addresses = |(at, name): &(usize, &str)| {
            let (before, after) = (&message[..*at], &message[at + name.len()..]);
            ends_name(after)
                && !self.longer.iter().any(|other| message[*at..].starts_with(other))
                && (is_tagged(before) || is_turned_to(before, after))
                && !is_cited(before, after)
        };
        let places = self.spellings.iter().flat_map(|it| message.match_indices(it).find(addresses));
        places.map(|(at, _)| at).min().map(|at| message[..at].matches('\n').count())
    }
}

/// `@ana-bot`, `@ana.dev` and `@ana/tools` are not `@ana`.
fn ends_name(after: &str) -> bool {
    let after = after.strip_prefix(['-', '_', '.', '/']).unwrap_or(after);
    !after.starts_with(is_of_word)
}

/// Scripts that put no space between words end a name with any of their letters.
fn is_of_word(c: char) -> bool {
    c.is_alphanumeric() && text::width(c.encode_utf8(&mut [0; 4])) < 2
}

/// An `@` within a word is a mail address's.
fn is_tagged(before: &str) -> bool {
    before.strip_suffix('@').is_some_and(|before| !before.ends_with(is_of_word))
}

/// In a quotation, or in a block of code that is closed again.
fn is_cited(before: &str, after: &str) -> bool {
    let is_fence = |line: &&str| ["```", "~~~"].iter().any(|it| line.trim_start().starts_with(it));
    let is_quoted =
        before.rsplit('\n').next().is_some_and(|line| line.trim_start().starts_with('>'));
    is_quoted
        || (before.lines().filter(is_fence).count() % 2 == 1
            && after.lines().any(|it| is_fence(&it)))
}

/// "Ana, …", "Ana: …", "Hi Ana" and "…, Ana?".
fn is_turned_to(before: &str, after: &str) -> bool {
    let (before, after) = (before.trim_end_matches(EMPHASIS), after.trim_start_matches(EMPHASIS));
    let lead = before.trim_end_matches([' ', '\t']);
    let spaced = lead.len() < before.len();
    let line = lead.rsplit('\n').next().unwrap_or_default().trim_start();
    let opens =
        line.is_empty() || (spaced && (BULLETS.contains(&line) || line.ends_with(['.', '!', '?'])));
    let greeted =
        || lead.rsplit(char::is_whitespace).next().is_some_and(|it| GREETINGS.contains(&it));
    (opens && [",", ":", "—", " —", " –", " - "].iter().any(|pause| after.starts_with(pause)))
        || (spaced && greeted())
        || (lead.ends_with(',') && after.starts_with('?'))
}

/// Everyone's name, from the roster and from the list of members, whichever has been read.
pub fn member_names(room: &Room) -> impl Iterator<Item = &str> {
    let people = &room.people;
    let members = people.members.iter().filter_map(|member| member.display_name.as_deref());
    people.roster.joined.iter().map(|joined| joined.name.as_str()).chain(members)
}
