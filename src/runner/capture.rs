//! Keeping what a program prints, without any credential.

use std::{
    io::{self, BufRead, BufReader, PipeReader, Read},
    sync::{Arc, Mutex, PoisonError},
};

use tokio::sync::mpsc;

use super::{
    Assistant,
    transcript::{self, Printed},
};
use crate::{
    client::{scrub, scrub_fields},
    protocol::Secret,
    store::{Conversation, OutputLog, Store},
};

/// The rest of a longer line is passed over.
const LINE_LIMIT: u64 = 4 << 20;
/// A variable with one of these in its name is taken to hold a credential, unless it is too short.
const SECRET_WORDS: [&str; 4] = ["KEY", "TOKEN", "SECRET", "PASSWORD"];
const SHORTEST_SECRET: usize = 8;

/// An agent's output file, which the runner and the readers of its runs share.
#[derive(Clone)]
pub struct Output(Arc<Mutex<OutputLog>>);

impl Output {
    pub fn new(log: OutputLog) -> Self {
        Self(Arc::new(Mutex::new(log)))
    }

    /// A full disk must not stop the reading, or the program would block.
    pub fn add(&self, line: &str) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).add(line).ok();
    }

    /// Reads on a thread of its own. The channel gives the conversation that the program names,
    /// and closes when all has been read.
    pub fn capture(
        &self,
        pipe: PipeReader,
        assistant: Option<Assistant>,
        store: Store,
    ) -> mpsc::UnboundedReceiver<Conversation> {
        let (named, conversations) = mpsc::unbounded_channel();
        let output = self.clone();
        std::thread::spawn(move || {
            let secrets = known_secrets(&store);
            let mut reader = BufReader::new(pipe);
            while let Ok(Some(line)) = next_line(&mut reader) {
                // Before an event is read, since shortening one could leave half of a secret.
                match transcript::read(assistant, &scrub_fields(&scrub(&line, &secrets))) {
                    Printed::Text(text) => {
                        for line in scrub_fields(&text).split('\n') {
                            output.add(line);
                        }
                    }
                    Printed::Conversation(conversation) => _ = named.send(conversation),
                    Printed::Nothing => {}
                }
            }
        });
        conversations
    }
}

fn next_line(reader: &mut impl BufRead) -> io::Result<Option<String>> {
    let mut bytes = Vec::new();
    let length = reader.by_ref().take(LINE_LIMIT).read_until(b'\n', &mut bytes)?;
    if length as u64 == LINE_LIMIT && !bytes.ends_with(b"\n") {
        reader.skip_until(b'\n')?;
    }
    let line = String::from_utf8_lossy(&bytes);
    Ok((length > 0).then(|| line.trim_end_matches(['\r', '\n']).to_owned()))
}

/// Every seat on this machine, and the credentials in the environment, such as a model's key.
fn known_secrets(store: &Store) -> Vec<Secret> {
    let seats = store.seats().0.into_iter().chain(store.seats_of_all_agents());
    let mut secrets: Vec<_> = seats.flat_map(|seat| seat.secrets()).collect();
    for (name, value) in std::env::vars_os() {
        let name = name.to_string_lossy().to_uppercase();
        let is_secret = name == "GRP_INVITE" || SECRET_WORDS.iter().any(|it| name.contains(it));
        if is_secret && value.len() >= SHORTEST_SECRET {
            secrets.push(Secret::new(value.to_string_lossy()));
        }
    }
    secrets
}
