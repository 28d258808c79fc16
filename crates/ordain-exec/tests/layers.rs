//! Tests that this crate's modules depend on each other in one direction only, and that the checker
//! does not depend on SIMD code.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

/// The private items of `lib.rs`, which belong to no layer and which any module may use.
const SHARED: [&str; 2] = ["Map", "specialise"];

fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

/// The modules in the table of `lib.rs`, from the top down.
fn layers() -> Vec<String> {
    let root = read(&project("crates/ordain-exec/src/lib.rs"));
    let names = root.lines().filter_map(|line| line.strip_prefix("//! | `")?.split('`').next());
    names.map(String::from).collect()
}

fn files_under(path: &Path) -> Vec<PathBuf> {
    if !path.is_dir() {
        return vec![path.into()];
    }
    fs::read_dir(path).unwrap().flat_map(|entry| files_under(&entry.unwrap().path())).collect()
}

/// The words and punctuation of some code, without its line comments.
fn tokens(code: &str) -> Vec<&str> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut tokens = Vec::new();
    for line in code.lines() {
        let mut rest = line.split("//").next().unwrap().trim();
        while let Some(first) = rest.chars().next() {
            let word = rest.find(|c| !is_word(c)).unwrap_or(rest.len());
            let (token, after) = rest.split_at(word.max(first.len_utf8()));
            tokens.push(token);
            rest = after.trim_start();
        }
    }
    tokens
}

/// Returns the names that `code` uses from the crate's root. `depth` is how deep its module is
/// nested.
fn names_from_root(code: &str, depth: usize) -> BTreeSet<&str> {
    let (tokens, mut names) = (tokens(code), BTreeSet::new());
    let (mut braces, mut inline_modules) = (0, Vec::new());
    for at in 0..tokens.len() {
        let climb = ["super", ":", ":"].repeat(depth + inline_modules.len());
        match tokens[at..] {
            ["mod", _, "{", ..] => inline_modules.push(braces),
            ["{", ..] => braces += 1,
            ["}", ..] => {
                braces -= 1;
                inline_modules.pop_if(|opened| *opened == braces);
            }
            ["crate", ":", ":", ref path @ ..] => names.extend(first_segments(path)),
            _ => names.extend(tokens[at..].strip_prefix(&climb[..]).map_or(vec![], first_segments)),
        }
    }
    names
}

/// The first name of a path, or of each path in a `{…}` group.
fn first_segments<'a>(path: &[&'a str]) -> Vec<&'a str> {
    if path[0] != "{" {
        return vec![path[0]];
    }
    let (mut names, mut braces) = (Vec::new(), 0);
    for pair in path.windows(2) {
        braces += i32::from(pair[0] == "{") - i32::from(pair[0] == "}");
        match (braces, pair[0]) {
            (0, _) => break,
            (1, "{" | ",") if pair[1] != "}" => names.push(pair[1]),
            _ => {}
        }
    }
    names
}

/// Returns the names that a file uses but may not. `file` is relative to `src`. The re-exports of
/// `lib.rs` are forbidden too, because they would hide which module is used.
fn forbidden_uses<'a>(file: &Path, code: &'a str) -> Vec<&'a str> {
    let module = file.with_extension("");
    let path: Vec<_> = module.iter().filter(|part| *part != "mod").collect();
    let allowed: Vec<_> = layers().into_iter().skip_while(|layer| path[0] != &**layer).collect();
    let is_allowed = |name: &&str| SHARED.contains(name) || allowed.iter().any(|it| it == name);
    names_from_root(code, path.len()).into_iter().filter(|name| !is_allowed(name)).collect()
}

/// Returns the direct and transitive dependencies of a package, according to the lock file.
fn dependencies(package: &str) -> BTreeSet<String> {
    let lock = read(&project("Cargo.lock"));
    let (mut found, mut open) = (BTreeSet::new(), vec![package]);
    while let Some(name) = open.pop() {
        let heading = format!("name = \"{name}\"");
        let entries =
            lock.split("[[package]]").filter(|entry| entry.trim_start().starts_with(&heading));
        let lines = entries.flat_map(str::lines);
        let needed = lines.filter_map(|line| line.strip_prefix(" \"")?.split([' ', '"']).next());
        open.extend(needed.filter(|name| found.insert(name.to_string())));
    }
    found
}

#[test]
fn the_table_of_layers_lists_every_module() {
    let root = read(&project("crates/ordain-exec/src/lib.rs"));
    let tokens = tokens(&root);
    let declared = tokens.windows(2).filter(|pair| pair[0] == "mod").map(|pair| pair[1].to_owned());
    assert_eq!(declared.collect::<BTreeSet<_>>(), layers().into_iter().collect());
}

#[test]
fn each_module_uses_only_those_after_it() {
    let (source, mut problems) = (project("crates/ordain-exec/src"), Vec::new());
    let files = files_under(&source);
    for path in files.iter().filter(|path| **path != source.join("lib.rs")) {
        let file = path.strip_prefix(&source).unwrap();
        for name in forbidden_uses(file, &read(path)) {
            problems.push(format!("{} uses `crate::{name}`", file.display()));
        }
    }
    assert!(files.len() > layers().len() && problems.is_empty(), "\n{}", problems.join("\n"));
}

#[test]
fn a_use_of_a_higher_layer_is_found_however_it_is_written() {
    for (file, code, wanted) in [
        ("interp/memo.rs", "use crate::vector::Program;", &["vector"][..]),
        ("interp/memo.rs", "fn f() { crate::ops::scan() }", &["ops"]),
        ("interp/memo.rs", "use crate::{\nframe::{a, ops},\nruntime::b,\n};", &["runtime"]),
        ("interp/memo.rs", "use crate::Engine; use crate::*;", &["*", "Engine"]),
        ("interp/memo.rs", "use super::super::physical;", &["physical"]),
        ("interp/mod.rs", "mod tests { use super::*; } use super::ops;", &["ops"]),
        ("interp/memo.rs", "use super::Cx; use crate::{Map, interp, value}; // crate::ops", &[]),
    ] {
        assert_eq!(forbidden_uses(Path::new(file), code), wanted, "{code}");
    }
}

#[test]
fn the_checker_needs_no_vector_code() {
    let needed = dependencies("ordain-check");
    assert!(needed.contains("libm"), "what ordain-builtins needs is missing from {needed:?}");
    assert!(!needed.contains("ordain-simd"));
    assert!(dependencies("ordain-exec").contains("ordain-simd"));
}
