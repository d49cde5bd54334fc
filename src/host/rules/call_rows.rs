//! The call log as it is stored: each seat has a ring of small rows, so that a call rewrites little.

use super::{
    calls::{CallLog, Recent},
    *,
};

const CALLS_ROW: &str = "calls";
const TURNS_ROW: &str = "calls_turns";
/// The records in a row, and the rows in a seat's ring, which is longer than any log that is kept.
const CHUNK: usize = 16;
const RING: usize = 32;

#[derive(Serialize, Deserialize)]
struct Chunk<T> {
    /// How many records of this seat came before these.
    first: usize,
    records: Vec<T>,
}

impl<T: Clone + Serialize + DeserializeOwned> Recent<T> {
    fn drain_unsaved(&mut self, kind: &'static str, seat: usize, rows: &mut Vec<Record>) {
        let end = self.dropped + self.records.len();
        if self.saved == end {
            return;
        }
        for number in self.saved.max(self.dropped) / CHUNK..end.div_ceil(CHUNK) {
            let first = (number * CHUNK).max(self.dropped);
            let last = ((number + 1) * CHUNK).min(end);
            let records = self.records.range(first - self.dropped..last - self.dropped).collect();
            rows.push(Record::of(
                kind,
                seat * RING + number % RING,
                &Chunk::<&T> { first, records },
            ));
        }
        self.saved = end;
    }

    /// A row that cannot be read is not worth a room: the log begins after it.
    fn restored(rows: &[&Record], kind: &str, most: usize) -> Self {
        let rows = rows.iter().filter(|row| row.kind == kind);
        let mut chunks: Vec<Chunk<T>> =
            rows.filter_map(|row| serde_json::from_str(&row.json).ok()).collect();
        chunks.sort_by_key(|chunk| chunk.first);
        let mut recent = Self::default();
        for Chunk { first, records } in chunks {
            if first != recent.dropped + recent.records.len() {
                recent = Self { dropped: first, ..Self::default() };
            }
            for record in records {
                recent.push(record, most);
            }
        }
        Self { saved: recent.dropped + recent.records.len(), ..recent }
    }
}

impl CallLog {
    pub(super) fn restore(records: &[Record], members: &[Member]) -> Self {
        let mut by_seat = HashMap::<_, Vec<_>>::new();
        for row in records.iter().filter(|row| [CALLS_ROW, TURNS_ROW].contains(&&*row.kind)) {
            by_seat.entry(row.position / RING).or_default().push(row);
        }
        let mut log = Self::default();
        for (member, rows) in
            by_seat.iter().filter_map(|(at, rows)| Some((members.get(*at)?, rows)))
        {
            let seat = log.seats.entry(member.id.clone()).or_default();
            seat.calls = Recent::restored(rows, CALLS_ROW, CALLS_KEPT);
            seat.turns = Recent::restored(rows, TURNS_ROW, TURNS_KEPT);
            let ids = [
                seat.calls.records.back().map(|it| it.id),
                seat.turns.records.back().map(|it| it.id),
            ];
            log.cursor = ids.into_iter().flatten().fold(log.cursor, Ord::max);
        }
        log
    }
}

impl Room {
    /// The log's rows that have changed. Unless `all`, mere reading and waiting can stay unsaved.
    pub fn drain_unsaved_calls(&mut self, all: bool) -> Vec<Record> {
        let log = &mut self.calls;
        let mut rows = Vec::new();
        if !std::mem::take(&mut log.has_news) && !all {
            return rows;
        }
        for id in log.unsaved.drain() {
            if let Some((at, seat)) = self.rows.members.position(&id).zip(log.seats.get_mut(&id)) {
                seat.calls.drain_unsaved(CALLS_ROW, at, &mut rows);
                seat.turns.drain_unsaved(TURNS_ROW, at, &mut rows);
            }
        }
        rows
    }
}
