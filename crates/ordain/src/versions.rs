//! The versions of a game and its mods, as saves record them.

use ordain_check::{Program, parse_version};
use ordain_world::{PackageRecord, PackageRole};

use crate::rules::About;
use crate::{Diagnostic, Mod};

/// Checks a version that the host has given. It may give none.
pub(crate) fn check_given(package: &Mod) -> Option<Diagnostic> {
    let Mod { name, version, .. } = package;
    (!version.is_empty() && parse_version(version).is_none()).then(|| {
        let message = format!("the version of `{name}` is `{version}`, which cannot be read");
        Diagnostic::error("bad-manifest", message).with_hint("write it like \"1.2.0\"")
    })
}

/// Reports each migration to a version that its package has not reached. Saves that are made now
/// would count as migrated, although the change is yet to come.
pub(crate) fn check_migrations(program: &Program, about: &About) -> Vec<Diagnostic> {
    let errors = program.migrations.iter().filter_map(|migration| {
        let (name, written) = &about.packages[migration.package];
        parse_version(written).filter(|own| *own < migration.version)?;
        let (header, version) = (&migration.effect.header, &migration.version);
        let message = format!("this migrates to {version}, but `{name}` is only at {written}");
        let error = Diagnostic::error("bad-declaration", message)
            .at(&header.file, header.span.range())
            .with_hint(format!("write `version = \"{version}\"` in its ordain.toml"));
        Some(error)
    });
    errors.collect()
}

/// What a new world records, in load order. A package with no version is at its last migration.
pub(crate) fn records(program: &Program, about: &About) -> Vec<PackageRecord> {
    let records = about.packages.iter().enumerate().map(|(place, (name, version))| {
        let last = program.migrations.iter().rfind(|migration| migration.package == place);
        let reached = parse_version(version).or(last.map(|migration| migration.version.clone()));
        PackageRecord {
            role: if *name == about.name { PackageRole::Game } else { PackageRole::Mod },
            name: name.clone(),
            version: version.clone(),
            migrated_to: reached.map_or(String::new(), |version| version.to_string()),
        }
    });
    records.collect()
}
