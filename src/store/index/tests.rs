use jiff::Timestamp;
use tempfile::TempDir;

use super::*;
use crate::{
    protocol::Seq,
    room::{Location, Origin},
};

const NEW_PAST: &str = "new past\n";

/// A log of which each line is one text.
struct Log {
    index: Index,
    _folder: TempDir,
}

/// The texts that a search was given to look through.
#[derive(Default)]
struct Given(Vec<String>);

impl PieceTaker for Given {
    fn take(&mut self, piece: Piece) -> io::Result<()> {
        let texts = piece.each_text().map(|text| &piece.texts[text.range]);
        self.0.extend(texts.map(|text| str::from_utf8(text).unwrap().trim().to_owned()));
        Ok(())
    }

    fn start_over(&mut self) {
        self.0.clear();
    }
}

impl Log {
    fn indexed(text: &str) -> Self {
        fastrand::seed(1);
        let read_line = |line: &[u8], packer: &mut Packer| {
            let location = Location::Message(Some(Seq(1)));
            let origin = Origin { location, at: Timestamp::UNIX_EPOCH, who: None, within: None };
            match str::from_utf8(line).map_err(|_| Damaged)? {
                NEW_PAST => packer.start_over(),
                text => packer.add(text, &origin),
            }
            Ok(())
        };
        let folder = tempfile::tempdir().unwrap();
        let index = Index { log: folder.path().join("log"), read_line: Box::new(read_line) };
        let log = Self { index, _folder: folder };
        log.write(text).index.update(0);
        log
    }

    fn write(&self, text: impl AsRef<[u8]>) -> &Self {
        fs::write(&self.index.log, text).unwrap();
        self
    }

    fn search(&self, word: &str) -> (Vec<String>, Searched) {
        let grams: Vec<_> = Gram::all_in(word).into_iter().collect();
        let mut given = Given::default();
        let searched = self.index.search(&grams, &mut Vec::new(), &mut given).unwrap();
        (given.0, searched)
    }

    fn finds(&self, word: &str) -> bool {
        self.search(word).0.iter().any(|text| text.contains(word))
    }

    fn files(&self) -> Vec<PathBuf> {
        fs::read_dir(self.index.folder()).unwrap().map(|entry| entry.unwrap().path()).collect()
    }
}

/// A hundred lines of a kilobyte, with this word in the middle one.
fn lines_with(word: &str) -> String {
    let line = |number| {
        let word = if number == 50 { word } else { "" };
        format!("{word} {} {number}\n", "hay ".repeat(250))
    };
    (0..100).map(line).collect()
}

#[test]
fn only_the_piece_with_the_word_is_read_and_all_that_the_index_does_not_reach() {
    let first = lines_with("Quokka jumps");
    let log = Log::indexed(&first);
    for word in ["Quokka", "Q", "kka ju"] {
        assert!(log.finds(word) && log.search(word).0.len() < 10, "{word}");
    }
    assert_eq!(log.search("tapir").0.len(), 0);
    assert_eq!(log.search("hay").0.len(), 100);

    let (given, searched) = log.write(first + &lines_with("tapir") + "unfinished").search("tapir");
    assert_eq!((given.len(), searched.is_behind), (100, true));
    log.index.update(0);
    let (given, searched) = log.search("tapir");
    assert!(given.len() < 10 && !searched.is_behind);
    assert!(log.finds("tapir") && log.finds("Quokka") && !log.finds("unfinished"));
}

#[test]
fn an_index_that_is_damaged_or_of_another_log_hides_nothing() {
    let text = lines_with("quokka");
    let log = Log::indexed(&text);
    let path = log.files().remove(0);
    let sound = fs::read(&path).unwrap();
    let in_the_word = memchr::memmem::find(&sound, b"quokka").unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    let places = std::iter::repeat_with(|| random.usize(..sound.len())).take(12);
    for at in places.chain([in_the_word, sound.len() - 20, sound.len() - 1]) {
        let mut changed = sound.clone();
        changed[at] ^= 0x55;
        let mut zeroed = sound.clone();
        zeroed[at..(at + 20_000).min(sound.len() - 1)].fill(0);
        for damaged in [&changed, &sound[..at], &zeroed] {
            fs::write(&path, damaged).unwrap();
            assert!(log.finds("quokka"), "{at}");
        }
    }
    for other in [text.replace("hay", "elk"), lines_with("the elk"), "elk\n".into()] {
        fs::write(&path, &sound).unwrap();
        assert!(log.write(&other).finds("elk"));
    }
    log.index.update(0);
    assert!(!path.exists());
}

#[test]
fn a_past_that_was_undone_is_left_out_with_an_index_or_without() {
    for (word, later) in [("tapir", "tapir\n".to_owned()), ("okapi", lines_with("okapi"))] {
        let before = lines_with("quokka");
        let log = Log::indexed(&before);
        log.write([&before, "a late quokka\n", NEW_PAST, &later].concat());
        assert!(!log.finds("quokka") && log.finds(word));
        log.index.update(0);
        assert!(!log.finds("quokka") && log.finds(word));
    }
}

#[test]
fn a_log_that_grows_by_lines_keeps_few_segments_and_every_text() {
    let mut text = String::new();
    let log = Log::indexed(&text);
    for number in 0..60 {
        text += &format!("word{number}. {}\n", "hay ".repeat(20));
        log.write(&text).index.update(0);
        assert!(log.files().len() <= 4, "{:?}", log.files());
    }
    assert!((0..60).all(|number| log.finds(&format!("word{number}."))));
}

#[test]
fn a_damaged_line_is_counted_and_those_after_it_are_searched() {
    let log = Log::indexed("");
    log.write(b"quokka\n\xff\ntapir\n");
    for _ in ["from the log", "from the index"] {
        let (given, searched) = log.search("tapir");
        assert!(given.contains(&"tapir".to_owned()) && searched.damaged_lines == 1);
        log.index.update(0);
    }
}

#[test]
fn any_part_of_any_text_leads_to_its_piece() {
    let mut random = fastrand::Rng::with_seed(2);
    let parts =
        ["a", "Ro", "ll", "back", " ", "  ", "\t", "-", ">", "’", "ß", "é", "Я", "発", "🙂", "7"];
    let mut line = || {
        let longest = [20, 6000][usize::from(random.u8(..10) == 0)];
        let parts = (0..random.usize(1..longest)).map(|_| parts[random.usize(..parts.len())]);
        parts.collect::<String>() + "\n"
    };
    let lines: Vec<_> = (0..100).map(|_| line()).collect();
    let log = Log::indexed(&lines.concat());
    for line in &lines {
        let stored: Vec<_> =
            line.split_whitespace().collect::<Vec<_>>().join(" ").chars().collect();
        let start = random.usize(..=stored.len());
        let part: String = stored[start..].iter().take(random.usize(1..12)).collect();
        assert!(
            log.search(&part).0.contains(&stored.iter().collect()) || stored.is_empty(),
            "{part}"
        );
    }
}
