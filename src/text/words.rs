//! Numbers, times and lists in words.

/// A length of time to two units at most: `12s`, `15m`, `2h 5m`, `3d`. Negative is `0s`.
pub fn age(seconds: i64) -> String {
    let minutes = seconds / 60;
    let hours = seconds / 3600;
    match seconds {
        ..60 => format!("{}s", seconds.max(0)),
        60..3600 => format!("{minutes}m"),
        3600..86_400 if minutes % 60 == 0 => format!("{hours}h"),
        3600..86_400 => format!("{hours}h {}m", minutes % 60),
        _ => format!("{}d", hours / 24),
    }
}

/// Time left as on a clock: `1:24`, `1:02:03`. Negative is `0:00`.
pub fn countdown(seconds: i64) -> String {
    let seconds = seconds.max(0);
    match (seconds / 3600, seconds / 60 % 60, seconds % 60) {
        (0, minutes, seconds) => format!("{minutes}:{seconds:02}"),
        (hours, minutes, seconds) => format!("{hours}:{minutes:02}:{seconds:02}"),
    }
}

/// `1st`, `2nd`, `11th`.
pub fn ordinal(n: u64) -> String {
    let suffix = match (n % 100, n % 10) {
        (11..=13, _) => "th",
        (_, 1) => "st",
        (_, 2) => "nd",
        (_, 3) => "rd",
        _ => "th",
    };
    format!("{n}{suffix}")
}

/// `1 change`, `2 changes`, `2 replies`, `2 matches`.
pub fn count(n: usize, noun: &str) -> String {
    let stem = noun.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e', 'o', 'u']));
    match stem {
        _ if n == 1 => format!("1 {noun}"),
        Some(stem) => format!("{n} {stem}ies"),
        None if ["s", "x", "ch", "sh"].iter().any(|end| noun.ends_with(end)) => {
            format!("{n} {noun}es")
        }
        None => format!("{n} {noun}s"),
    }
}

/// `a, b and c`.
pub fn list(items: &[impl AsRef<str>]) -> String {
    let items: Vec<&str> = items.iter().map(AsRef::as_ref).collect();
    match items.as_slice() {
        [] => String::new(),
        [only] => (*only).to_owned(),
        [most @ .., last] => format!("{} and {last}", most.join(", ")),
    }
}

/// A text by its first line, ending in `…` if there is more to it.
pub fn opening(text: &str) -> String {
    const CHARACTERS: usize = 200;
    let line = text.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
    let start: String = line.chars().take(CHARACTERS).collect();
    if start == text { start } else { format!("{start} …") }
}

/// With a capital and a full stop.
pub fn sentence(text: &str) -> String {
    let mut letters = text.chars();
    let stop = if text.ends_with(['.', '!', '?', '…']) { "" } else { "." };
    let first =
        letters.next().filter(|_| !text.starts_with("roomwatch") && !text.starts_with("http"));
    first.map_or_else(
        || format!("{text}{stop}"),
        |first| format!("{}{}{stop}", first.to_uppercase(), letters.as_str()),
    )
}
