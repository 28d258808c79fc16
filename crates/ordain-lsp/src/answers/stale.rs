//! Finds the data and translation files that still have the old name after a rename. The server
//! never edits them, as a spreadsheet or a translator may own them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ordain::files::{Links, Listing, Role};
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
    let tables = paths(folders, Role::Table);
    let is_of = |path: &Path, kind: &str| {
        path.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case(kind))
    };
    let mentions = |path: &Path| {
        let text = ordain::read_source(path).map(|table| table.text().to_lowercase());
        text.is_ok_and(|text| occurrences(&text, &name.to_lowercase()).next().is_some())
    };
    let (advice, stale): (_, BTreeSet<_>) = match (sort, symbol) {
        (Sort::Kind, _) => ("rename", tables.filter(|path| is_of(path, name)).collect()),
        (Sort::Field, Symbol::Named(Space::Fields(kind), _)) => (
            "change the header of",
            tables.filter(|path| is_of(path, kind) && mentions(path)).collect(),
        ),
        (Sort::Member, _) => {
            ("change the cells of", tables.filter(|path| mentions(path)).collect())
        }
        _ => return None,
    };
    Some(format!("Data files still say `{name}`: {advice} {}.", listed(&stale)?))
}

fn translations(folders: &Folders, Declaration { sort, name, .. }: &Declaration) -> Option<String> {
    // In Fluent, an event's name is a message id, which starts a line. A variable follows a `$`.
    let lead = match sort {
        Sort::Event => '\n',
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
