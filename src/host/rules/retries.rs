//! The answers that are kept for a day, so that a write can be repeated under its `Idempotency-Key`.

use std::collections::VecDeque;

use super::*;

/// Their name in the database.
pub const RETRY: &str = "retry";
const KEPT_SECONDS: i64 = 24 * 60 * 60;
/// Where an answer holds a whole version. That never changes, so its id is kept in its place.
const VERSION_FIELDS: [&str; 2] = ["revision", "current_revision"];

/// The answer itself is its record's body.
#[derive(Serialize, Deserialize)]
struct Retry {
    key: Sha256,
    at: Timestamp,
    /// None where the exchange held a credential.
    request: Option<Sha256>,
    /// Such an exchange is not saved, so a restart forgets it.
    #[serde(skip)]
    secret: Option<(Sha256, String)>,
}

/// Unlike a table it loses rows, always the oldest.
#[derive(Default)]
pub struct Retries {
    kept: VecDeque<(usize, Retry)>,
    positions: HashMap<Sha256, usize>,
    next: usize,
    unsaved: Vec<Record>,
}

impl Retries {
    fn add(&mut self, position: usize, retry: Retry) {
        self.positions.insert(retry.key.clone(), position);
        self.kept.push_back((position, retry));
        self.next = position + 1;
    }

    fn get(&self, key: &Sha256) -> Option<&(usize, Retry)> {
        let position = self.positions.get(key)?;
        self.kept.get(self.kept.binary_search_by_key(position, |(at, _)| *at).ok()?)
    }

    pub fn load(&mut self, record: &Record) -> serde_json::Result<()> {
        serde_json::from_str(&record.json).map(|retry| self.add(record.position, retry))
    }

    pub fn drain_unsaved(&mut self, records: &mut Vec<Record>) {
        records.append(&mut self.unsaved);
    }
}

impl Refusal {
    pub fn key_reused() -> Self {
        Self::conflict("idempotency.conflict", "that Idempotency-Key was used for another request")
    }
}

impl Room {
    /// Does what `perform` does once for this caller and key, and gives that answer every time.
    pub(super) fn once(
        &mut self,
        caller: &str,
        key: &str,
        call: &WriteCall,
        perform: impl FnOnce(&mut Self) -> Ruling,
    ) -> Ruling<String> {
        text("Idempotency-Key", key, 255)?;
        // The `grp` command line starts an action and creates its artifact under one key.
        let scope = if call.path == ["artifacts"] { "/artifacts" } else { "" };
        let key = Sha256::of(format!("{caller}{scope} {key}"));
        let route = format!("{} {}\n", call.method, call.path.join("/"));
        let request = Sha256::of([route.as_bytes(), call.body].concat());
        let fresh = |(_, retry): &&(usize, Retry)| later(retry.at, KEPT_SECONDS) > self.now;
        if let Some((position, retry)) = self.retries.get(&key).filter(fresh) {
            return self.repeat(*position, retry, &request);
        }

        let mut answer = perform(self)?;
        let whole = answer.to_string();
        let mut retry = Retry { key, at: self.now, request: None, secret: None };
        let mut body = None;
        if matches!(call.path, ["join" | "invites"] | ["members", _, "reseat"]) {
            retry.secret = Some((request, whole.clone()));
        } else if VERSION_FIELDS.iter().all(|field| answer.get(field).is_none()) {
            (retry.request, body) = (Some(request), Some(whole.as_str().into()));
        } else {
            for field in VERSION_FIELDS {
                if let Some(it) = answer.get_mut(field) {
                    *it = it["id"].take();
                }
            }
            (retry.request, body) = (Some(request), Some(answer.to_string().into()));
        }
        let position = self.retries.next;
        self.retries.unsaved.push(Record { body, ..Record::of(RETRY, position, &retry) });
        self.retries.add(position, retry);
        Ok(whole)
    }

    fn repeat(&self, position: usize, retry: &Retry, request: &Sha256) -> Ruling<String> {
        let first = retry.request.as_ref().or(retry.secret.as_ref().map(|(request, _)| request));
        let first = first.ok_or_else(|| {
            let message = "that was done before a restart, and its secret was not kept";
            Refusal::conflict("idempotency.conflict", message)
        })?;
        require!(first == request, Refusal::key_reused());
        if let Some((_, answer)) = &retry.secret {
            return Ok(answer.clone());
        }
        let mut answer: Value = self.stored_body(RETRY, position)?;
        for field in VERSION_FIELDS {
            let id = answer[field].as_str().map(VersionId::new);
            if let Some(version) = id.and_then(|id| self.rows.versions.get(&id)) {
                answer[field] = self.version_view(version)?;
            }
        }
        Ok(answer.to_string())
    }

    /// Lets go of what has outlived its use. Gives the position of the last answer that did.
    pub fn forget_the_old(&mut self) -> Option<usize> {
        let actions = &self.rows.actions;
        self.presence.told.retain(|(_, id, _)| actions.get(id).is_some_and(Row::is_listed));
        let Retries { kept, positions, .. } = &mut self.retries;
        let old = kept.iter().take_while(|(_, it)| later(it.at, KEPT_SECONDS) <= self.now).count();
        let (last, _) = kept.drain(..old).next_back()?;
        positions.retain(|_, position| *position > last);
        Some(last)
    }
}
