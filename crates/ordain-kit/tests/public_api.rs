//! Checks that the kits and bindings use only the public API, which shows that it is sufficient.

use std::fs;
use std::path::{Path, PathBuf};

use toml::de::{DeTable, DeValue};
use walkdir::WalkDir;

const USERS: [&str; 7] = [
    "crates/ordain-conquest",
    "crates/ordain-fleet",
    "crates/ordain-globe",
    "crates/ordain-kit",
    "bindings/c",
    "bindings/python",
    "bindings/wasm",
];

const PUBLIC_CRATES: [&str; 6] =
    ["ordain", "ordain-conquest", "ordain-fleet", "ordain-globe", "ordain-kit", "ordain-report"];

fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// Returns the path and the text of each source file of a crate.
fn sources(folder: &Path) -> impl Iterator<Item = (PathBuf, String)> + use<> {
    let paths = WalkDir::new(folder.join("src")).into_iter().map(|it| it.unwrap().into_path());
    let paths = paths.filter(|path| path.extension().is_some_and(|ending| ending == "rs"));
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
}

/// Returns the names of a manifest's dependencies for all targets, except dev-dependencies.
fn dependencies(table: &DeTable) -> Vec<String> {
    let mut names = Vec::new();
    for (key, value) in table {
        let DeValue::Table(inner) = value.get_ref() else { continue };
        match key.get_ref().as_ref() {
            "dependencies" | "build-dependencies" => {
                names.extend(inner.keys().map(|name| name.get_ref().to_string()));
            }
            _ => names.extend(dependencies(inner)),
        }
    }
    names
}

/// Returns the names of the items that are marked `doc(hidden)` in any crate.
fn hidden_names() -> Vec<String> {
    let crates = fs::read_dir(project("crates")).unwrap().map(|entry| entry.unwrap().path());
    let mut names = Vec::new();
    for (path, text) in crates.flat_map(|folder| sources(&folder)) {
        for item in text.split("#[doc(hidden)]").skip(1) {
            let head = item.split(['{', ';']).next().unwrap();
            let mut words = words(head);
            let keywords = ["fn", "mod", "struct", "enum", "trait", "type", "const", "static"];
            words.find(|word| keywords.contains(word));
            let name = words.find(|word| *word != "fn");
            let advice = "put a hidden `use` into `ordain::internal`";
            names.push(name.unwrap_or_else(|| panic!("{}: {advice}", path.display())).into());
        }
    }
    names
}

fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

#[test]
fn they_depend_only_on_public_crates() {
    for user in USERS {
        let manifest = fs::read_to_string(project(user).join("Cargo.toml")).unwrap();
        let names = dependencies(DeTable::parse(&manifest).unwrap().get_ref());
        assert!(names.iter().any(|name| name == "ordain"), "{user} has only {names:?}");
        for name in names.iter().filter(|name| name.starts_with("ordain")) {
            assert!(PUBLIC_CRATES.contains(&name.as_str()), "{user} depends on {name}");
        }
    }
}

#[test]
fn they_name_no_hidden_item() {
    let hidden = hidden_names();
    assert!(hidden.iter().any(|name| name == "internal"), "found only {hidden:?}");
    for (path, text) in USERS.into_iter().flat_map(|user| sources(&project(user))) {
        let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
        let used = code.flat_map(words).find(|word| hidden.iter().any(|name| name == word));
        assert_eq!(used, None, "{} names a hidden item", path.display());
    }
}
