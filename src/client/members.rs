//! Finding where the wanted members of a JSON object end while it is still arriving, so that the
//! rest need not be downloaded.

pub(super) struct Members {
    wanted: Vec<&'static str>,
    scanned: usize,
    depth: usize,
    in_string: bool,
    escaped: bool,
    /// Where the member that is being scanned begins.
    start: usize,
}

impl Members {
    pub fn new(wanted: &[&'static str]) -> Self {
        let wanted = wanted.to_vec();
        Self { wanted, scanned: 0, depth: 0, in_string: false, escaped: false, start: 0 }
    }

    /// `body` is all that has come so far. Gives the place of the comma after the last one wanted.
    pub fn end_in(&mut self, body: &[u8]) -> Option<usize> {
        let from = std::mem::replace(&mut self.scanned, body.len());
        for (at, byte) in body.iter().enumerate().skip(from) {
            match byte {
                _ if self.escaped => self.escaped = false,
                b'"' => self.in_string = !self.in_string,
                _ if self.in_string => self.escaped = *byte == b'\\',
                b'{' | b'[' => {
                    self.depth += 1;
                    self.start = if self.depth == 1 { at + 1 } else { self.start };
                }
                b'}' | b']' => self.depth = self.depth.saturating_sub(1),
                b',' if self.depth == 1 => {
                    let name = body[self.start..at].split(|byte| *byte == b'"').nth(1);
                    self.wanted.retain(|wanted| Some(wanted.as_bytes()) != name);
                    self.start = at + 1;
                    if self.wanted.is_empty() {
                        return Some(at);
                    }
                }
                _ => {}
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_members_of_the_top_level_count_however_the_bytes_arrive() {
        let start =
            r#"{ "x": {"a": 1, "b": 2}, "y": "\",\"a\": [\\", "b": [1, 2], "a": {"c": "}"}"#;
        let body = format!(r#"{start}, "rest": []}}"#);
        let mut members = Members::new(&["a", "b"]);
        let end = (0..body.len()).find_map(|come| members.end_in(&body.as_bytes()[..come]));
        assert_eq!(end, Some(start.len()));
        assert_eq!(Members::new(&["a", "absent"]).end_in(body.as_bytes()), None);
    }
}
