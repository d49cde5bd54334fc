use std::fs;

use tempfile::TempDir;

use super::*;

const NEW_PAST: &str = "{\"at\":\"2027-01-01T00:00:00Z\",\"update\":\"past_changed\"}\n";

/// A line of about a megabyte, with this word in the middle of it.
fn line_with(word: &str) -> String {
    let entry = |seq| {
        let word = if seq == 500 { word } else { "" };
        format!(r#"{{"seq":{seq},"said":"{word} {}"}}"#, "hay ".repeat(250))
    };
    format!("{{\"new\":[{}]}}\n", (0..1000).map(entry).collect::<Vec<_>>().join(","))
}

struct Saved(TempDir);

impl Saved {
    fn indexed(text: &str) -> Self {
        let saved = Self(tempfile::tempdir().unwrap());
        saved.write(text).index();
        saved
    }

    fn write(&self, text: &str) -> &Self {
        fs::write(self.0.path().join(RECORDING), text).unwrap();
        self
    }

    fn index(&self) -> &Self {
        let recording = File::open(self.0.path().join(RECORDING)).unwrap();
        let length = recording.metadata().unwrap().len();
        assert_eq!(extend(self.0.path(), &recording, length).unwrap(), length);
        self
    }

    /// What a search for the word is given to look through.
    fn read_for(&self, word: &str) -> String {
        let mut read = String::new();
        let take = |piece: Piece| {
            if piece.undoes_the_earlier {
                read.clear();
            }
            read += str::from_utf8(piece.bytes).unwrap();
            Ok(())
        };
        search(self.0.path(), &Gram::all_in(word), &mut Vec::new(), take).unwrap();
        read
    }
}

#[test]
fn only_the_piece_with_the_word_is_read_and_all_that_the_index_does_not_reach() {
    let first = line_with("Quokka");
    let saved = Saved::indexed(&first);
    let read = saved.read_for("quokka");
    assert!(read.contains("Quokka") && read.len() < 20_000, "{}", read.len());
    assert_eq!(saved.read_for("tapir"), "");
    assert!(saved.read_for("hay") == first);

    let second = line_with("tapir");
    assert!(saved.write(&(first + &second)).read_for("tapir") == second);
    let read = saved.index().read_for("tapir");
    assert!(read.contains("tapir") && read.len() < 20_000, "{}", read.len());
    assert!(saved.read_for("quokka").contains("Quokka"));
}

#[test]
fn an_index_that_is_damaged_or_of_another_recording_hides_nothing() {
    let text = line_with("quokka");
    let saved = Saved::indexed(&text);
    let path = saved.0.path().join(INDEX);
    let sound = fs::read(&path).unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..20 {
        let at = random.usize(..sound.len());
        let mut changed = sound.clone();
        changed[at] ^= random.u8(1..);
        let mut zeroed = sound.clone();
        zeroed[at..].fill(0);
        for damaged in [&changed, &sound[..at], &zeroed] {
            fs::write(&path, damaged).unwrap();
            assert!(saved.read_for("quokka").contains("quokka"), "{at}");
        }
    }
    // What is built on a damaged index is whole again.
    saved.write(&(text + &line_with("okapi"))).index();
    let read = saved.read_for("quokka");
    assert!(read.contains("quokka") && read.len() < 20_000, "{}", read.len());

    fs::write(&path, sound).unwrap();
    for other in [line_with("tapir"), line_with("the tapir"), "{\"said\":\"tapir\"}\n".into()] {
        assert!(saved.write(&other).read_for("tapir") == other);
    }
}

#[test]
fn a_past_that_was_undone_is_left_out_with_an_index_or_without() {
    let before = line_with("quokka");
    // A host can put anything in an entry, but cannot begin a line.
    let forged = format!("{{\"data\":{}}}\n", NEW_PAST.trim_end());
    for (between, is_kept) in [(NEW_PAST, false), (&forged, true)] {
        let saved = Saved::indexed(&before);
        saved.write(&[&before, between, &line_with("tapir")].concat());
        assert_eq!(saved.read_for("quokka").contains("quokka"), is_kept);
        assert_eq!(saved.index().read_for("quokka").contains("quokka"), is_kept);
        assert!(saved.read_for("tapir").contains("tapir"));
    }
}

#[test]
fn a_piece_gives_the_whole_line_that_a_place_is_in() {
    let lines = [line_with("quokka"), line_with("tapir"), line_with("okapi")];
    let saved = Saved::indexed(&lines.concat());
    for (word, line) in ["quokka", "tapir", "okapi"].into_iter().zip(lines) {
        let mut found = Vec::new();
        let take = |piece: Piece| {
            let at = memchr::memmem::find(piece.bytes, word.as_bytes()).unwrap();
            found = piece.line_at(piece.start + at as u64)?.0;
            Ok(())
        };
        search(saved.0.path(), &Gram::all_in(word), &mut Vec::new(), take).unwrap();
        assert!(found == line.as_bytes(), "{word}");
    }
}
