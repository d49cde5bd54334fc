//! A TOML file as entries that know their line, so that every complaint can point at one.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use toml::de::{DeTable, DeValue};

use super::{FileLine, Mistake, unknown};

const SIZE_LIMIT: usize = 1024 * 1024;

pub(super) struct Document {
    file: Arc<Path>,
    text: String,
    line_ends: Vec<usize>,
}

impl Document {
    pub fn new(file: &Path, text: String) -> Document {
        let line_ends = text.match_indices('\n').map(|(at, _)| at).collect();
        Document { file: file.into(), text, line_ends }
    }

    /// `None` if there is no such file.
    pub fn read(file: &Path) -> Result<Option<Document>, Mistake> {
        let mistake = |message| FileLine { file: file.into(), line: None }.mistake(message);
        let mut bytes = Vec::new();
        match File::open(file)
            .and_then(|file| file.take(SIZE_LIMIT as u64 + 1).read_to_end(&mut bytes))
        {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            Err(error) => return Err(mistake(format!("cannot be read: {error}"))),
            Ok(size) if size > SIZE_LIMIT => {
                return Err(mistake("is over the limit of 1 MiB".into()));
            }
            Ok(_) => {}
        }
        let text = String::from_utf8(bytes)
            .map_err(|_| mistake("is not UTF-8 text; save it as UTF-8".into()))?;
        Ok(Some(Document::new(file, text)))
    }

    pub fn parse(&self) -> Result<Parsed<'_>, Mistake> {
        match DeTable::parse(&self.text) {
            Ok(table) => Ok(Parsed { document: self, table: table.into_inner() }),
            Err(error) => {
                let place = self.place(error.span().map_or(0, |span| span.start));
                Err(place.mistake(format!("not valid TOML: {}", error.message())))
            }
        }
    }

    fn place(&self, offset: usize) -> FileLine {
        FileLine {
            file: self.file.clone(),
            line: Some(self.line_ends.partition_point(|&end| end < offset) + 1),
        }
    }

    /// A table's entries in the order written. Two spellings of one name are a mistake.
    fn entries<'a>(&'a self, table: &'a DeTable<'a>) -> Result<Vec<Entry<'a>>, Mistake> {
        let mut pairs: Vec<_> = table.iter().collect();
        pairs.sort_by_key(|(key, _)| key.span().start);
        let mut names = std::collections::HashSet::new();
        let entries = pairs.into_iter().map(|(key, value)| {
            let written = key.get_ref().as_ref();
            let place = self.place(key.span().start);
            let name = written.to_lowercase().replace('-', "_").replace("color", "colour");
            if !names.insert(name.clone()) {
                return Err(place.mistake(format!("`{written}` is set twice")));
            }
            Ok(Entry { written, name, place, value: value.get_ref(), document: self })
        });
        entries.collect()
    }
}

pub(super) struct Parsed<'a> {
    document: &'a Document,
    table: DeTable<'a>,
}

impl Parsed<'_> {
    pub fn entries(&self) -> Result<Vec<Entry<'_>>, Mistake> {
        self.document.entries(&self.table)
    }
}

/// One `name = value`.
pub(super) struct Entry<'a> {
    pub written: &'a str,
    /// In lower case, with `_` between words.
    pub name: String,
    pub place: FileLine,
    value: &'a DeValue<'a>,
    document: &'a Document,
}

impl<'a> Entry<'a> {
    pub fn flag(&self) -> Result<bool, Mistake> {
        self.value.as_bool().ok_or_else(|| self.expected("true or false, without quotes"))
    }

    pub fn number(&self) -> Result<u32, Mistake> {
        let number =
            self.value.as_integer().and_then(|n| u32::from_str_radix(n.as_str(), n.radix()).ok());
        number.filter(|&n| n > 0).ok_or_else(|| self.expected("a whole number from 1 up"))
    }

    /// A string; `what` describes it if the value is something else.
    pub fn text(&self, what: &str) -> Result<&'a str, Mistake> {
        self.value.as_str().map(str::trim).ok_or_else(|| self.expected(what))
    }

    pub fn folder(&self) -> Result<PathBuf, Mistake> {
        let what = "a folder in quotes, starting at the root or at ~";
        match Path::new(self.text(what)?) {
            folder if folder.is_absolute() || folder.starts_with("~") => Ok(folder.to_owned()),
            _ => Err(self.expected(what)),
        }
    }

    /// One string or a list of them, each read by `parse`.
    pub fn list<T>(&self, parse: impl Fn(&str) -> Result<T, String>) -> Result<Vec<T>, Mistake> {
        let one = |value: &DeValue| {
            let text =
                value.as_str().ok_or_else(|| self.expected("text in quotes, or a list of such"))?;
            parse(text).map_err(|message| self.place.mistake(message))
        };
        match self.value.as_array() {
            Some(values) => values.iter().map(|value| one(value.get_ref())).collect(),
            None => Ok(vec![one(self.value)?]),
        }
    }

    pub fn table(&self) -> Result<Vec<Entry<'a>>, Mistake> {
        let table = self
            .value
            .as_table()
            .ok_or_else(|| self.expected(&format!("a table, [{}]", self.name)))?;
        self.document.entries(table)
    }

    /// Picks what this entry's name stands for.
    pub fn choose<T>(
        &self,
        kind: &str,
        choices: impl IntoIterator<Item = (&'static str, T)>,
    ) -> Result<T, Mistake> {
        let mut names = Vec::new();
        for (name, choice) in choices {
            if name == self.name {
                return Ok(choice);
            }
            names.push(name);
        }
        Err(self.unknown(kind, names))
    }

    pub fn unknown(&self, kind: &str, names: impl IntoIterator<Item = &'static str>) -> Mistake {
        self.place.mistake(unknown(
            kind,
            self.written,
            names.into_iter().map(|name| -> &str { name }),
        ))
    }

    pub fn expected(&self, what: &str) -> Mistake {
        self.place.mistake(format!("`{}` must be {what}", self.written))
    }
}
