//! The versions of a game and its mods, as saves record them.

use ordain_check::{Program, parse_version};
use ordain_world::{PackageRecord, PackageRole};

use crate::rules::About;
use crate::{Diagnostic, Mod};

/// Returns an error if the host has given a package a version that cannot be parsed. An empty
/// version is allowed.
pub(crate) fn check_given(package: &Mod) -> Option<Diagnostic> {
    let Mod { name, version, .. } = package;
    (!version.is_empty() && parse_version(version).is_none()).then(|| {
        let message = format!("the version of `{name}` is `{version}`, which cannot be read");
        Diagnostic::error("bad-manifest", message).with_hint("write it like \"1.2.0\"")
    })
}

/// Reports each migration to a version later than its package's own. A save records only the
/// package's version, so such a migration would run again on every load.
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

/// Returns the package records of a new world, in load order. A package with no version counts as
/// migrated up to its last migration.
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
