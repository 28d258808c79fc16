//! Finds the data and translation files that still have the old name after a rename. The server
//! never edits them, as a spreadsheet or a translator may own them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ordain::Source;
use ordain::files::{Links, Listing, Role, read_tables};
use ordain_check::index::{Declaration, Sort, Space, Symbol};

use crate::analysis::Analysis;
use crate::text::occurrences;

type Folders<'a> = BTreeSet<&'a PathBuf>;

/// Returns up to two warnings: one for data files with the old name, and one for translations.
pub(super) fn files(
    analyses: &[Arc<Analysis>],
    declaration: &Declaration,
) -> impl Iterator<Item = String> {
    let folders = analyses.iter().flat_map(|own| &own.project.folders).collect();
    [tables(&folders, declaration), translations(&folders, declaration)].into_iter().flatten()
}

fn tables(
    folders: &Folders,
    Declaration { symbol, sort, name, .. }: &Declaration,
) -> Option<String> {
    let is_of = |table: &Source, kind: &str| {
        let stem = Path::new(table.name()).file_stem().and_then(|stem| stem.to_str());
        stem.into_iter().chain(table.sheet_name()).any(|own| own.eq_ignore_ascii_case(kind))
    };
    let mentions = |table: &Source| {
        occurrences(&table.text().to_lowercase(), &name.to_lowercase()).next().is_some()
    };
    let files_with = |is_stale: &dyn Fn(&Source) -> bool| {
        let has_stale =
            |path: &PathBuf| read_tables(path).is_ok_and(|it| it.0.iter().any(is_stale));
        paths(folders, Role::Table).filter(has_stale).collect()
    };
    let (advice, stale): (_, BTreeSet<_>) = match (sort, symbol) {
        (Sort::Kind, _) => ("rename", files_with(&|table| is_of(table, name))),
        (Sort::Field, Symbol::Named(Space::Fields(kind), _)) => {
            ("change the header of", files_with(&|table| is_of(table, kind) && mentions(table)))
        }
        (Sort::Member | Sort::Item, _) => ("change the cells of", files_with(&mentions)),
        _ => return None,
    };
    Some(format!("Data files still say `{name}`: {advice} {}.", listed(&stale)?))
}

fn translations(folders: &Folders, Declaration { sort, name, .. }: &Declaration) -> Option<String> {
    // In Fluent, the name of an event or an action is a message id, which starts a line. A variable
    // follows a `$`.
    let lead = match sort {
        Sort::Event | Sort::Action => '\n',
        Sort::Field | Sort::Derived | Sort::Global | Sort::Parameter => '$',
        _ => return None,
    };
    let mentions = |path: &PathBuf| {
        ordain::read_source(path).is_ok_and(|file| {
            let text = file.text();
            occurrences(text, name).any(|at| text[..at].chars().next_back().unwrap_or('\n') == lead)
        })
    };
    let paths = paths(folders, Role::Locale);
    Some(format!(
        "Translations still say `{name}`: see {}.",
        listed(&paths.filter(mentions).collect())?
    ))
}

fn paths(folders: &Folders, role: Role) -> impl Iterator<Item = PathBuf> {
    let listings = folders.iter().map(move |folder| Listing::of(folder, Links::Inside, &[role]));
    listings.flat_map(|listing| listing.files).map(|file| file.path)
}

fn listed(paths: &BTreeSet<PathBuf>) -> Option<String> {
    let names: Vec<_> = paths.iter().map(|path| path.display().to_string()).collect();
    (!names.is_empty()).then(|| names.join(", "))
}
