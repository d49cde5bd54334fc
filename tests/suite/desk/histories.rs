//! What is listed and shown of a commit and of its patch, held against what git says of them.

use std::{collections::BTreeMap, path::Path};

use roomwatch::{
    change::{Change, Withheld},
    protocol::Sha256,
    room::KnownVersion,
    store::Clones,
};
use serde_json::json;

use super::repository::{Repository, git, git_bytes, source};

const URL: &str = "https://git.example/team/app.git";

fn version(commit: &str) -> KnownVersion {
    let version = json!({
        "id": "v", "ordinal": 1, "source": "external", "sha256": Sha256::of(commit),
        "authored_by": "dev", "created_at": "2026-01-01T00:00:00Z",
        "external": { "provider": "git", "uri": URL, "provider_revision": commit, "verification": "asserted" },
    });
    KnownVersion::new(serde_json::from_value(version).unwrap(), Vec::new())
}

fn clones(folder: &Path) -> Clones {
    Clones(vec![(URL.to_owned(), folder.to_owned())])
}

/// As `git apply --numstat -z` prints it.
fn numstat(change: &Change) -> String {
    let row = |file: &roomwatch::change::File| {
        let counts = match file.withheld {
            Some(Withheld::Binary) => "-\t-".to_owned(),
            _ => format!("{}\t{}", file.lines.added, file.lines.removed),
        };
        Some(format!("{counts}\t{}\0", file.path.as_ref()?))
    };
    change.files.iter().filter_map(row).collect()
}

/// Returns the patch's change, unless it is empty or is not UTF-8, which no room could hold.
fn check_patch(patch: Vec<u8>) -> Option<Change> {
    let patch = String::from_utf8(patch).ok().filter(|patch| patch.contains("\n@@ -"))?;
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("patch"), &patch).unwrap();
    let listed = git(folder.path(), &["apply", "--numstat", "-z", "patch"]);
    let change = Change::of_text(patch.into());
    if listed.matches('\0').count() > roomwatch::change::MOST_FILES {
        return None;
    }
    assert_eq!((numstat(&change), &change.refusal), (listed, &None));
    Some(change)
}

/// Returns how many files and hunks git reports, each of which was found at its lines.
fn check_commit(folder: &Path, commit: &str) -> (usize, usize) {
    let change = clones(folder).change(&version(commit)).unwrap();
    let roomwatch::change::Source::Commit(listed) = &change.source else { panic!("no commit") };
    let Some(base) = listed.base.id().map(|id| id.as_str()) else { return (0, 0) };
    check_patch(git_bytes(folder, &["format-patch", "-1", "--stdout", "-C", commit]));
    let patch = git_bytes(folder, &["diff", "--ignore-submodules=none", base, commit]);
    let Some(reported) = check_patch(patch) else { return (0, 0) };

    let files: BTreeMap<_, _> = change.files.iter().map(|file| (&file.path, file)).collect();
    let mut hunks = 0;
    for theirs in &reported.files {
        let ours = files[&theirs.path];
        hunks += theirs.new.parts().len().saturating_sub(1).max(1);
        // Git prints a file that became a link as one deleted and one added.
        let sides =
            [(theirs.old.as_ref(), ours.old.as_ref()), (Some(&theirs.new), Some(&ours.new))];
        for (excerpt, whole) in sides.into_iter().filter(|_| ours.withheld.is_none()) {
            let excerpt = excerpt.unwrap();
            let whole: Vec<_> = whole.unwrap().content.split_inclusive('\n').collect();
            for (line, at) in excerpt.content.split_inclusive('\n').zip(1..) {
                let found = excerpt.number(at).map(|number| whole[number - 1]);
                assert!(found.is_none_or(|found| found == line), "{commit} {:?}", ours.path);
            }
        }
    }
    let paths: std::collections::BTreeSet<_> = reported.files.iter().map(|it| &it.path).collect();
    assert_eq!(change.file_count(), paths.len(), "{commit}");
    (paths.len(), hunks)
}

#[test]
#[ignore = "GIT_HISTORY names a repository whose last 400 commits are checked"]
fn every_file_and_hunk_of_a_real_history_is_shown() {
    let Some(folder) = std::env::var_os("GIT_HISTORY") else { return println!("skipped") };
    let commits = git(folder.as_ref(), &["rev-list", "--no-merges", "-400", "HEAD"]);
    let counts: Vec<_> = commits.lines().map(|it| check_commit(folder.as_ref(), it)).collect();
    let files: usize = counts.iter().map(|it| it.0).sum();
    let hunks: usize = counts.iter().map(|it| it.1).sum();
    println!("{} commits, {files} files, {hunks} hunks", counts.len());
    assert!(files > 0);
}

/// A branch that changes a file in every way that git can.
fn every_kind() -> (Repository, String) {
    let repository = Repository::new();
    for name in ["edited", "renamed", "deleted", "script"] {
        repository.write(&format!("src/{name}.rs"), source(name));
    }
    repository.commit("Begin");
    repository.git(&["switch", "-qc", "work"]);
    repository.replace("src/edited.rs", "edited_30 = 30", "edited_30 = 0");
    repository.git(&["mv", "src/renamed.rs", "src/é \"x\".rs"]);
    repository.git(&["rm", "-q", "src/deleted.rs"]);
    repository.write("logo.png", b"\x89PNG\0\x01");
    repository.write("empty file", "");
    repository.write("no end", "last");
    repository.commit("Change everything");
    let link = repository.git(&["hash-object", "-w", "no end"]);
    for entry in [format!("120000,{link},link"), format!("160000,{},vendor", "1".repeat(40))] {
        repository.git(&["update-index", "--add", "--cacheinfo", &entry]);
    }
    repository.git(&["update-index", "--chmod=+x", "src/script.rs"]);
    let commit = repository.commit_index("Add a link");
    (repository, commit)
}

#[test]
fn every_kind_of_change_is_named_and_what_is_printed_applies() {
    let (repository, commit) = every_kind();
    assert_eq!(check_commit(repository.path(), &commit).0, 9);
    check_patch(git_bytes(repository.path(), &["format-patch", "main", "--stdout"])).unwrap();

    let compared =
        clones(&repository.path().join("src")).compared(&version(&commit), None).unwrap();
    let printed = compared.text();
    for part in [
        "compared with where it leaves main",
        "#   Change everything",
        "#   Add a link",
        "link: new symbolic link",
        "vendor: new submodule",
        "logo.png: new file; binary",
        "src/deleted.rs: deleted file",
        "renamed from src/renamed.rs",
        "src/script.rs: mode 100644 → 100755",
    ] {
        assert!(printed.contains(part), "{part} is not in {printed}");
    }
    repository.git(&["reset", "-q", "--hard", "main"]);
    repository.write(".git/printed", printed);
    repository.git(&["apply", "--cached", "--exclude=logo.png", ".git/printed"]);
    assert_eq!(repository.git(&["diff", "--cached", "--name-only", &commit]), "logo.png");
}

#[test]
fn plain_patches_are_listed_as_git_lists_them() {
    let hunk = "@@ -1 +1 @@\n-a\n+b\n";
    for header in [
        "--- plan.txt\t2026-01-01 10:00:00.000 +0100\n+++ plan.txt.new\t2026-01-01 10:00:01.000 +0100",
        "--- plan.orig\n+++ plan",
        "diff -ru old/src/a b.c new/src/a b.c\n--- old/src/a b.c 2026-01-01 10:00:00 +0000\n+++ new/src/a b.c 2026-01-01 10:00:00 +0000",
        "Index: a.c\n===\n--- a.c\t(revision 1)\n+++ a.c\t(working copy)",
        "--- src/a.c\n+++ src/a.c",
        "diff --git a/one b/two\nindex 1..2 100644\n--- a/one\n+++ b/two",
        "diff --git src/a.c src/a.c\nindex 1..2 100644\n--- src/a.c\n+++ src/a.c",
    ] {
        check_patch(format!("{header}\n{hunk}--- a/x/next\n+++ b/x/next\n{hunk}").into()).unwrap();
    }
}

#[test]
fn no_attribute_driver_or_hook_of_the_repository_runs_or_hides_a_file() {
    let (repository, _) = every_kind();
    repository.write(".gitattributes", "* -diff\n*.rs diff=own filter=own\n");
    repository.write(".gitmodules", "[submodule \"vendor\"]\npath = vendor\nignore = all\n");
    repository.git(&["add", ".gitattributes", ".gitmodules"]);
    let commit = repository.commit_index("Hide");
    let ran = repository.path().join("ran");
    let program = format!("touch '{}'; false", ran.display());
    for key in "diff.own.command diff.own.textconv diff.external filter.own.clean core.fsmonitor"
        .split(' ')
    {
        repository.git(&["config", key, &program]);
    }
    let printed = clones(repository.path()).compared(&version(&commit), None).unwrap().text();
    assert!(printed.contains("+let edited_30 = 0;") && printed.contains("vendor: new submodule"));
    assert!(!ran.exists());
}

#[test]
fn a_commit_on_the_default_branch_is_compared_with_its_parent() {
    let (repository, commit) = every_kind();
    repository.git(&["branch", "-f", "main", &commit]);
    let printed = clones(repository.path()).compared(&version(&commit), None).unwrap().text();
    assert!(printed.contains("compared with its parent") && !printed.contains("edited"));
}

#[test]
fn a_change_is_the_same_in_every_kind_of_clone() {
    let (repository, commit) = every_kind();
    let printed = |folder: &Path| clones(folder).compared(&version(&commit), None).unwrap().text();
    let expected = printed(repository.path());
    repository.git(&["config", "uploadpack.allowFilter", "true"]);
    repository.git(&["switch", "-qf", "main"]);
    let url = format!("file://{}", repository.path().display());
    let mut kinds = vec!["--bare", "--sparse", "--filter=blob:limit=1m", "--depth=3"];
    // Git has had it since 2.45.
    if git(repository.path(), &["clone", "--git-completion-helper"]).contains("--ref-format") {
        kinds.push("--ref-format=reftable");
    }
    for kind in kinds {
        let folder = tempfile::tempdir().unwrap();
        git(folder.path(), &["clone", "-q", "--no-single-branch", kind, &url, "."]);
        assert_eq!(printed(folder.path()), expected, "{kind}");
    }
    let folder = tempfile::tempdir().unwrap();
    repository.git(&["worktree", "add", "-q", &folder.path().display().to_string(), "work"]);
    repository.git(&["gc", "-q"]);
    assert_eq!(printed(folder.path()), expected);
}

#[test]
fn a_file_that_becomes_a_folder_is_listed_as_git_lists_it_under_either_hash() {
    for hash in ["sha1", "sha256"] {
        let repository = Repository::made_with(&format!("--object-format={hash}"));
        repository.write("plan", source("plan"));
        repository.write("notes/one", source("one"));
        repository.commit("Begin");
        repository.git(&["switch", "-qc", "work"]);
        repository.git(&["rm", "-qr", "plan", "notes"]);
        for (path, name) in [("plan/first", "plan"), ("plan.md", "new"), ("notes", "notes")] {
            repository.write(path, source(name));
        }
        let commit = repository.commit("Turn them round");
        assert_eq!(check_commit(repository.path(), &commit).0, 4, "{hash}");
    }
}

#[test]
fn a_folder_that_holds_one_name_twice_is_refused() {
    let (repository, _) = every_kind();
    let entry = |path: &str| {
        let id = repository.git(&["rev-parse", &format!("work:{path}")]);
        [b"100644 plan\0".to_vec(), const_hex::decode(id).unwrap()].concat()
    };
    repository.write(".git/tree", [entry("no end"), entry("src/edited.rs")].concat());
    let tree = repository.git(&["hash-object", "-w", "-t", "tree", "--literally", ".git/tree"]);
    let commit = repository.git(&["commit-tree", "-m", "Twice", "-p", "main", &tree]);
    let refusal = clones(repository.path()).change(&version(&commit)).unwrap_err();
    assert!(refusal.to_string().contains("duplicate entries - plan"), "{refusal}");
}
