//! What narrows a list, and the names that each pane's filter takes.

use crate::text::{self, Needle};

const MINE: &str = "mine";

/// Words and `"phrases"` that must all occur, `@name` for a participant, and `is:state`.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub text: String,
    words: Vec<Needle>,
    people: Vec<Needle>,
    states: Vec<String>,
    mine: bool,
}

enum Term<'a> {
    Words(&'a str),
    Person(&'a str),
    State(String),
    /// Such as `from:dev`.
    Unknown(&'a str),
}

fn terms(text: &str) -> impl Iterator<Item = Term<'_>> {
    let is_word = |it: &str| it.starts_with(char::is_alphabetic) && !it.contains([':', '/', '.']);
    let term = move |word| match (str::strip_prefix(word, '@'), str::split_once(word, ':')) {
        (Some(name), _) => Term::Person(name),
        (_, Some((key, state))) if key.eq_ignore_ascii_case("is") => {
            Term::State(state.to_lowercase().replace('_', "-"))
        }
        (_, Some((key, value))) if is_word(key) && is_word(value) => Term::Unknown(word),
        _ => Term::Words(word),
    };
    text.split('"').enumerate().flat_map(move |(at, part)| match at % 2 {
        0 => part.split_whitespace().map(term).collect(),
        _ => vec![Term::Words(part)],
    })
}

impl Filter {
    /// `None` if it is empty. [`Names::refusal`] says whether it makes sense.
    pub fn parse(text: &str) -> Option<Self> {
        let mut filter = Self { text: text.trim().to_owned(), ..Self::default() };
        for term in terms(text) {
            match term {
                Term::Person(name) => filter.people.extend(Needle::new(name)),
                Term::State(state) if state == MINE => filter.mine = true,
                Term::State(state) => filter.states.push(spaced(&state)),
                Term::Words(words) | Term::Unknown(words) => {
                    filter.words.extend(Needle::new(words))
                }
            }
        }
        (!filter.text.is_empty()).then_some(filter)
    }

    /// `state` is words, of which `is:` must name whole ones.
    pub fn admits<Name: AsRef<str>>(
        &self,
        people: impl Fn() -> Vec<Name>,
        state: &str,
        needs_me: impl FnOnce() -> bool,
        has_word: impl Fn(&Needle) -> bool,
    ) -> bool {
        (!self.mine || needs_me())
            && self.states.iter().all(|wanted| spaced(state).contains(wanted))
            && self
                .people
                .iter()
                .all(|wanted| people().iter().any(|name| wanted.is_in(name.as_ref())))
            && self.words.iter().all(has_word)
    }
}

/// In lower case, with a space on either side of each word.
fn spaced(words: &str) -> String {
    format!(" {} ", words.to_lowercase().replace(|c: char| !c.is_alphanumeric(), " "))
}

/// What a filter can name where it is typed.
#[derive(Default)]
pub struct Names {
    states: Vec<&'static str>,
    /// `None` where any name may be tried.
    people: Option<Vec<String>>,
    takes_statuses: bool,
}

impl Names {
    /// `states` have spaces between.
    pub fn of(states: &'static str) -> Self {
        Self::default().with_states(states.split_whitespace())
    }

    pub fn with_states(mut self, states: impl Iterator<Item = &'static str>) -> Self {
        self.states.extend(states);
        self
    }

    pub fn with_people(self, people: Vec<String>) -> Self {
        Self { people: Some(people), ..self }
    }

    pub fn with_http_statuses(self) -> Self {
        Self { takes_statuses: true, ..self }
    }

    /// Every term that there is a name for, or those that the last of `text` is the start of.
    pub fn offered(&self, text: &str) -> Vec<String> {
        let states = self.states.iter().map(|state| format!("is:{state}"));
        let people = self.people.iter().flatten().filter_map(|it| it.split_whitespace().next());
        let start = text.rsplit(' ').next().unwrap_or_default().to_lowercase();
        let is_named = start.starts_with('@') || start.starts_with("is:");
        let fits = |term: &String| !is_named || term.to_lowercase().starts_with(&start);
        states.chain(people.map(|name| format!("@{name}"))).filter(fits).collect()
    }

    /// Why a filter cannot be used, if it cannot.
    pub fn refusal(&self, text: &str) -> Option<String> {
        let is_status =
            |it: &str| self.takes_statuses && it.len() == 3 && it.parse::<u16>().is_ok();
        let is_someone = |name: &str, people: &Vec<String>| {
            Needle::new(name).is_some_and(|name| people.iter().any(|it| name.is_in(it)))
        };
        terms(text).find_map(|term| match term {
            Term::State(state) if !self.states.contains(&&*state) && !is_status(&state) => {
                Some(format!("There is no filter is:{state} here."))
            }
            Term::Person(name) if self.people.as_ref().is_some_and(|it| !is_someone(name, it)) => {
                Some(format!("Nobody here is called @{name}."))
            }
            Term::Unknown(word) => Some(text::sentence(&format!(
                "there is no filter {word}; \"{word}\" finds that text"
            ))),
            _ => None,
        })
    }
}
