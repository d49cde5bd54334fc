//! Paths as people give them where no shell has read them first.

use std::path::{Path, PathBuf};

/// With `~` as the home folder.
pub fn in_home(path: &Path) -> PathBuf {
    let below = path.strip_prefix("~").ok().zip(etcetera::home_dir().ok());
    below.map_or_else(|| path.to_owned(), |(rest, home)| home.join(rest))
}

/// The path itself, or else what it stands for. A terminal pastes a dropped file in quotes, with
/// backslashes before its spaces, or as a `file:` URL.
pub fn typed_path(path: &Path) -> PathBuf {
    let as_typed = in_home(path);
    let Some(text) = path.to_str().map(str::trim).filter(|_| !as_typed.exists()) else {
        return as_typed;
    };
    let unquoted = text.strip_prefix('"').and_then(|text| text.strip_suffix('"'));
    let one_word = shlex::split(text).and_then(|words| <[String; 1]>::try_from(words).ok());
    let readings = [Some(text), unquoted, one_word.as_ref().map(|[word]| word.as_str())];
    let path_of = |text: &str| {
        let url = url::Url::parse(text).ok().filter(|url| url.scheme() == "file");
        url.and_then(|url| url.to_file_path().ok()).unwrap_or_else(|| in_home(text.as_ref()))
    };
    readings.into_iter().flatten().map(path_of).find(|path| path.exists()).unwrap_or(as_typed)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_dropped_file_is_found_however_the_terminal_pastes_it() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("the plan's.md");
        std::fs::write(&file, "").unwrap();
        let folder = folder.path().display();
        for pasted in [
            format!("{folder}/the plan's.md "),
            format!("'{folder}/the plan'\\''s.md' "),
            format!("\"{folder}/the plan's.md\""),
            format!("{folder}/the\\ plan\\'s.md"),
            format!("file://{folder}/the%20plan's.md\r\n"),
        ] {
            assert_eq!(typed_path(pasted.as_ref()), file, "{pasted}");
        }
        assert_eq!(typed_path("'not there'".as_ref()), Path::new("'not there'"));
    }
}
