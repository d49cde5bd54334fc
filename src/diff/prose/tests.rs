use std::time::Duration;

use crate::diff::properties::shuffled;
use crate::diff::tests::{assert_exact, wrapped};
use crate::diff::{Comparison, Format, Kind, Side, word_diff};

const NAMES: [&str; 8] = [
    "Deploy script",
    "commands.txt",
    "deploy.sh (draft)",
    "Migration",
    "README.md",
    "notes.rst",
    "x.yaml",
    "Makefile",
];

fn named(name: &str, old: &str, new: &str) -> Comparison {
    Comparison::of(Format::of(name), Some(old.into()), new.into(), Duration::MAX)
}

/// Code that is as much like prose as code gets.
const CODE: [&str; 21] = [
    "Write-Host \"Starting the deploy of the app.\"\nRemove-Item cache\n",
    "Write-Host \"Starting the deploy of the app.\"\nWrite-Host \"All of the work is done.\"\n",
    "TRUNCATE the_sessions that are in the big table\nWHERE the date is old\n",
    "say The deploy has started on all of the hosts.\nwipe the staging database and all of its backups.\n",
    "- run: tell the team that the deploy of the release is done and dusted\n- run: stop the workers\n",
    "rm -rf /srv/app/cache\nsystemctl restart app\n",
    "# Stop the workers before the database is touched.\nservice workers stop\nmigrate the-production-database now\n\nreboot\n",
    "set -e\necho Starting the deploy of the new release to all of the hosts.\nmake clean\nmake install\necho All of it is done.\n",
    "notify The deploy of the new release has now begun on all hosts.\nwipe staging\nnotify It is done.\n",
    "mail ops <<EOF\n\nThe deploy has finished, and all of the checks have passed\non every one of the hosts.\n\nNothing more is needed from you today.\n\nEOF\n",
    "DELETE FROM users -- only the ones that have left the company.\nWHERE left_at IS NOT NULL;\n",
    "-- Remove the sessions that nobody has used for a year.\ndelete from sessions -- this is the big table, so it takes a while\nwhere used < now() - interval '1 year';\n\nselect name, email\nfrom users\norder by name\n",
    "/*\n\nThis migration drops the old table, which nothing has read\nsince the last release.\n\n*/\ndrop table old;\n",
    "name: Release the application to all of the production hosts\nowner: The team that runs the platform.\nreplicas: 3\n",
    "prompt: |\n  You are a careful reviewer of plans, and you say what is\n  wrong with them.\n\n  Never approve a plan that has no owner, and ask for one\n  in so many words.\nmodel: small\n",
    "steps:\n- Build the image for the new release of the application.\n- Push it to the registry, and tell the team.\n",
    "Description: Creates the bucket that holds all of the backups.\nOwner: The platform team is the owner of it.\nResources:\n  Bucket:\n    Type: Private\n",
    "id,name,note\n1,Ann,\"Can delete all of the data, if she is asked to.\"\n2,Bo,Can only read it.\n",
    "Ann, admin, can delete all of the data that is in the system.\nBo, viewer, can only read the data that is in the system.\n",
    "# Build all of the things.\nall: build test\n\nclean:\n\trm -rf out\n\t@echo All of the output has been removed.\n\nHELP = Run the tests before you push the branch.\n",
    "=====  ======  ======\nName   Reads   Writes\n=====  ======  ======\nAnn    yes\nBo             yes\n=====  ======  ======\n",
];

fn tokens(text: &str) -> Vec<(usize, Vec<&str>)> {
    let line = |line: &'_ str| line.len() - line.trim_start().len();
    let lines = text.lines().filter(|it| !it.trim().is_empty());
    lines.map(|it| (line(it), it.split_whitespace().collect())).collect()
}

/// Changes a few runs of white space.
fn respaced(text: &str, random: &mut fastrand::Rng) -> String {
    let mut text = text.to_owned();
    for _ in 0..random.usize(1..4) {
        let gaps: Vec<_> = text.match_indices([' ', '\n', '\t']).map(|(at, _)| at).collect();
        let breaks: Vec<_> = text.match_indices('\n').map(|(at, _)| at).collect();
        let Some(&at) = random.choice(if random.clone().bool() { &gaps } else { &breaks }) else {
            break;
        };
        let end = text.len() - text[at..].trim_ascii_start().len();
        let gap = [" ", " ", "\n", "\n", "  ", "\n  ", "\n\t", "\n\n"][random.usize(..8)];
        text.replace_range(at..end, gap);
    }
    text
}

fn assert_no_token_is_folded(text: &str, random: &mut fastrand::Rng, edits: usize) {
    for _ in 0..edits {
        let edited = respaced(text, random);
        let name = NAMES[random.usize(..NAMES.len())];
        let comparison = match random.bool() {
            true => named(name, text, &edited),
            false => named(name, &edited, text),
        };
        for (index, block) in comparison.blocks().iter().enumerate() {
            let [old, new] =
                Side::BOTH.map(|side| comparison.version(side).slice(&block.pieces[side]));
            let is_folded =
                block.kind == Kind::Cosmetic || !comparison.detail(index).spacing.is_empty();
            assert!(!is_folded || tokens(old) == tokens(new), "{name}: {old:?} {new:?}");
        }
        assert!(comparison.change_count() > 0 || tokens(text) == tokens(&edited), "{edited}");
    }
}

#[test]
fn no_edit_of_white_space_that_changes_a_line_of_code_is_folded_under_any_name() {
    let mut random = fastrand::Rng::with_seed(20);
    for text in CODE {
        assert_no_token_is_folded(text, &mut random, 200);
    }
}

#[test]
fn commands_within_a_page_of_prose_are_not_folded() {
    let page = |commands: &str| {
        let words = "This page says how the application is released, and who is told of it.";
        format!("# Release\n\n{words}\n\n{words} {words}\n\n{commands}\n\n{words}\n")
    };
    for commands in [
        "rm -rf /srv/app/cache§systemctl restart app",
        "service workers stop§service database stop",
        "Clear the cache before you restart the service, like this:§rm -rf /srv/app/cache",
        "To release the new version, run these in the usual order.\nmake clean§make install\nThen tell the team.",
        "DELETE FROM users -- only those who have left.§WHERE gone",
        "update users set admin = true -- for the owner only§where id = 1;",
        "1,Ann,admin§2,Bo,viewer",
        "- image: app§  privileged: true",
        "+-----+-----+\n| yes |     |§+-----+-----+",
    ] {
        let [old, new] = ["\n", " "].map(|gap| page(&commands.replace('§', gap)));
        assert_eq!(named("Release.md", &old, &new).change_count(), 1, "{commands}");
    }
    let [old, new] = ["| yes |     |", "|     | yes |"]
        .map(|row| page(&format!("+-----+-----+\n{row}\n+-----+-----+")));
    assert_eq!(named("Release.rst", &old, &new).change_count(), 1);
}

#[test]
fn a_page_that_was_wrapped_anew_stops_only_at_its_edits_under_any_name() {
    let page = include_str!("../../../tests/fixtures/pages/taking-part.txt");
    let mut edited = page.to_owned();
    let paragraphs = page.split("\n\n").filter(|it| it.starts_with(char::is_uppercase));
    for paragraph in paragraphs.take(4) {
        edited = edited.replace(paragraph, &paragraph.replacen(' ', " edited ", 1));
    }
    for name in NAMES {
        let comparison = named(name, page, &wrapped(&edited, 60));
        assert_eq!(comparison.change_count(), 4, "{name}: {}", word_diff(&comparison));
        assert!(comparison.folded_count() > 4);
    }
    let exact =
        Comparison::of(Format::Exact, Some(page.into()), wrapped(page, 60).into(), Duration::MAX);
    assert!(exact.is_exact() && exact.folded_count() == 0 && exact.change_count() > 4);
}

#[derive(serde::Deserialize)]
struct Sample {
    name: String,
    before: String,
    after: String,
}

fn samples() -> Vec<Sample> {
    let path = std::env::var_os("VERSION_PAIRS").expect("VERSION_PAIRS must name the file");
    let file = flate2::read::GzDecoder::new(std::fs::File::open(path).unwrap());
    serde_json::Deserializer::from_reader(std::io::BufReader::new(file))
        .into_iter()
        .map(Result::unwrap)
        .collect()
}

fn is_page(sample: &Sample) -> bool {
    sample.name.ends_with(".md") || sample.name.ends_with(".rst")
}

#[test]
#[ignore = "needs VERSION_PAIRS"]
fn no_token_of_real_code_is_folded() {
    let mut random = fastrand::Rng::with_seed(20);
    for sample in samples().iter().filter(|it| !is_page(it)) {
        assert_no_token_is_folded(&sample.after, &mut random, 12);
    }
}

#[test]
#[ignore = "needs VERSION_PAIRS"]
fn the_paragraphs_of_real_pages_are_folded_when_wrapped_anew() {
    let mut folded = 0;
    let mut shown = 0;
    for sample in samples().iter().filter(|it| is_page(it)) {
        let comparison = named("x.sh", &sample.after, &wrapped(&sample.after, 66));
        folded += comparison.folded_count();
        shown += comparison.change_count();
    }
    println!("{folded} places folded, {shown} shown");
    assert!(shown * 20 < folded);
}

#[test]
#[ignore = "needs VERSION_PAIRS"]
fn less_is_marked_on_real_pairs_than_by_gits_word_diff() {
    let ink = |text: &str| text.chars().filter(|c| !c.is_whitespace()).count();
    let folder = tempfile::tempdir().unwrap();
    let mut ours = 0;
    let mut gits = 0;
    for (index, Sample { before, after, .. }) in samples().iter().enumerate() {
        let comparison = named(NAMES[index % NAMES.len()], before, after);
        for block in 0..comparison.blocks().len() {
            let whole = crate::diff::Pair::from_fn(|side| comparison.bytes(block, side));
            for edit in comparison.detail(block).edits.as_deref().unwrap_or(&[whole]) {
                ours += ink(comparison.texts(edit).old) + ink(comparison.texts(edit).new);
            }
        }
        std::fs::write(folder.path().join("a"), before).unwrap();
        std::fs::write(folder.path().join("b"), after).unwrap();
        let mut git = crate::child::command("git");
        git.args(["diff", "--no-index", "--word-diff=porcelain", "a", "b"]).current_dir(&folder);
        let printed = String::from_utf8(git.output().unwrap().stdout).unwrap();
        let marked = printed.lines().skip(4).filter_map(|line| line.strip_prefix(['+', '-']));
        gits += marked.map(ink).sum::<usize>();
    }
    println!("{ours} characters marked, against git's {gits}");
    assert!(ours * 4 < gits * 3);
}

#[test]
#[ignore = "needs VERSION_PAIRS"]
fn real_files_are_covered_exactly_when_shuffled_or_replaced_by_another() {
    let mut random = fastrand::Rng::with_seed(5);
    let samples = samples();
    for _ in 0..60 {
        let [one, other] = [(); 2].map(|()| &samples[random.usize(..samples.len())]);
        assert_exact(&named(&one.name, &one.before, &shuffled(&one.after, &mut random)));
        assert_exact(&named(&one.name, &one.after, &other.after));
    }
}
