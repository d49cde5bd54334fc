//! The modules import one another in the order that docs/architecture.md gives, and in no circle.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

/// Lowest first. A module may import those of its own layer and of any before it.
const LAYERS: [&[&str]; 7] = [
    &["protocol", "text", "diff", "change"],
    &["room", "threads", "inbox"],
    &["writes"],
    &["child", "config", "client", "store", "search", "team", "notifier"],
    &["layout", "ui", "app"],
    &["host", "demo"],
    &["terminal", "mcp", "runner", "cli"],
];
/// The host shares nothing with the client but the wire, so neither can lean on the other's habits.
const HOST_MAY_IMPORT: [&str; 2] = ["protocol", "child"];

/// For each module, the others that it imports, each with a file that does so.
type Imports = BTreeMap<String, BTreeMap<String, String>>;

fn imports() -> Imports {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut imports = Imports::new();
    for entry in fs::read_dir(source).unwrap() {
        let path = entry.unwrap().path();
        let module = path.file_stem().unwrap().to_str().unwrap().to_owned();
        let mut found = BTreeMap::new();
        collect(&path, &mut found);
        found.remove(&module);
        imports.insert(module, found);
    }
    imports.retain(|module, _| module != "lib" && module != "main");
    imports
}

/// Tests may import anything.
fn collect(path: &Path, found: &mut BTreeMap<String, String>) {
    if path.file_stem().is_some_and(|name| name == "tests") {
        return;
    }
    if path.is_dir() {
        for entry in fs::read_dir(path).unwrap() {
            collect(&entry.unwrap().path(), found);
        }
    } else if path.extension().is_some_and(|ending| ending == "rs") {
        for module in modules_named_in(&fs::read_to_string(path).unwrap()) {
            found.insert(module, path.display().to_string());
        }
    }
}

/// The names that follow `crate::`, alone or in braces.
fn modules_named_in(source: &str) -> BTreeSet<String> {
    let before_tests = source.split("\nmod tests {").next().unwrap();
    let lines = before_tests.lines().filter(|line| !line.trim_start().starts_with("//"));
    let code = lines.collect::<Vec<_>>().join("\n");
    let first_word = |text: &str| -> String {
        text.trim_start().chars().take_while(|it| it.is_alphanumeric() || *it == '_').collect()
    };
    let mut names = BTreeSet::new();
    for path in code.split("crate::").skip(1) {
        names.insert(first_word(path));
        let mut depth = 0;
        for (at, letter) in path.char_indices() {
            match letter {
                '{' => depth += 1,
                '}' => depth -= 1,
                _ => {}
            }
            if depth <= 0 {
                break;
            }
            if depth == 1 && matches!(letter, '{' | ',') {
                names.insert(first_word(&path[at + 1..]));
            }
        }
    }
    names.remove("");
    names
}

fn layer_of(module: &str) -> usize {
    let layer = LAYERS.iter().position(|layer| layer.contains(&module));
    layer.unwrap_or_else(|| panic!("give `{module}` a place in LAYERS"))
}

#[test]
fn no_module_imports_from_a_higher_layer() {
    for (module, imported) in imports() {
        let layer = layer_of(&module);
        for (other, file) in imported {
            assert!(layer_of(&other) <= layer, "{file} imports `{other}`, of a higher layer");
            let is_allowed = module != "host" || HOST_MAY_IMPORT.contains(&other.as_str());
            assert!(is_allowed, "{file} imports `{other}`, which the host may not know");
        }
    }
}

#[test]
fn no_modules_import_one_another_in_a_circle() {
    let mut left = imports();
    loop {
        let is_free = |module: &&String| left[*module].keys().all(|it| !left.contains_key(it));
        let Some(free) = left.keys().find(is_free).cloned() else { break };
        left.remove(&free);
    }
    let stuck: Vec<_> = left.keys().collect();
    assert!(stuck.is_empty(), "there is a circle of imports among {stuck:?}");
}

#[test]
fn imports_are_found_however_they_are_written() {
    let source =
        "use crate::{a::{self, X}, b,\n c::Y};\n// crate::d\nfn f() { crate::e::g(h, {i}) }";
    assert_eq!(Vec::from_iter(modules_named_in(source)), ["a", "b", "c", "e"]);
}
