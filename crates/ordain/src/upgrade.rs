//! Upgrades a loaded world to the game and mods that it now runs under. This runs their migrations,
//! and applies the tables and setups that are new to the save.

use std::sync::Arc;

use ordain_check::tree::Effect;
use ordain_check::{FieldId, KindId, parse_version};
use ordain_world::{PackageRecord, PackageRole};
use semver::Version;

use crate::{Diagnostic, Error, Rules, World, versions};

/// How one of the loaded packages relates to a save.
#[derive(Clone, PartialEq, Eq)]
enum Standing {
    /// The save already has the package. Migrations up to this version have run; with `None`, all
    /// are due.
    Stays(Option<Version>),
    /// The package is new to the save.
    Joins,
    /// The save once had the package, but has since lost all its kinds, fields and globals.
    Returns,
}

/// Which of the rules' kinds and fields a save had, indexed by `KindId` and `FieldId`.
pub(crate) struct Contents {
    pub has_kind: Vec<bool>,
    pub has_field: Vec<bool>,
}

struct Upgrade<'a> {
    rules: &'a Rules,
    contents: Contents,
    /// The standing of each package, in load order.
    standings: Vec<Standing>,
}

/// Upgrades `world`, which holds a save exactly as it was read. After an error the world is only
/// partly upgraded, and must not be used.
pub(crate) fn upgrade(world: &mut World, contents: Contents) -> Result<(), Error> {
    let (rules, saved) = (world.rules.clone(), world.state.packages.clone());
    let mut upgrade = Upgrade { rules: &rules, contents, standings: Vec::new() };
    let mut records = versions::records(&rules.0.engine.program, &rules.0.about);
    for (place, record) in records.iter_mut().enumerate() {
        let standing = if saved.is_empty() {
            upgrade.guessed_standing(place, record, &mut world.warnings)
        } else {
            let earlier = saved.iter().find(|earlier| is_same_package(earlier, record));
            earlier.map_or(Standing::Joins, |earlier| {
                upgrade.recorded_standing(place, earlier, record, &mut world.warnings)
            })
        };
        upgrade.standings.push(standing);
    }
    let absent = saved.iter().filter(|old| !records.iter().any(|new| is_same_package(old, new)));
    let absent: Vec<_> = absent.collect();
    world.warnings.extend(missing_mods(&absent));
    let former = absent.into_iter().cloned();
    records.extend(former.map(|record| PackageRecord { role: PackageRole::FormerMod, ..record }));
    world.state.packages = records.into();
    upgrade.apply(world)
}

/// Returns whether two records are of the same package. Mods match by name, but the game matches
/// even if it has been renamed.
fn is_same_package(a: &PackageRecord, b: &PackageRecord) -> bool {
    match [a, b].map(|record| record.role == PackageRole::Game) {
        [true, true] => true,
        [false, false] => a.name == b.name,
        _ => false,
    }
}

fn missing_mods(absent: &[&PackageRecord]) -> Option<Diagnostic> {
    let left = absent.iter().filter(|record| record.role == PackageRole::Mod);
    let names: Vec<_> =
        left.map(|record| format!("`{}` {}", record.name, record.version)).collect();
    (!names.is_empty()).then(|| {
        let message = format!("this save has mods that are not loaded: {}", names.join(", "));
        Diagnostic::warning("missing-mod", message).with_hint(
            "their rules no longer run, but what their tables and rules did to the rest of the world stays",
        )
    })
}

impl Upgrade<'_> {
    /// Returns whether the save has any of a package's kinds, fields and globals, or `None` if the
    /// package declares none. Content does not count, as no `setup` can have changed it.
    fn has_any_of(&self, package: usize) -> Option<bool> {
        let program = &self.rules.0.engine.program;
        let schema = &program.schema;
        let saved_kinds = || schema.declared_kinds().filter(|&kind| !schema.is_content(kind));
        let kinds = saved_kinds().filter(|&kind| program.package_of_kind(kind) == package);
        let owners = saved_kinds().chain([KindId::GLOBALS]);
        let fields = owners.flat_map(|kind| schema.declared_fields(kind));
        let fields = fields.filter(|&field| program.package_of_field(field) == package);
        kinds
            .map(|kind| self.contents.has_kind[kind.index()])
            .chain(fields.map(|field| self.contents.has_field[field.index()]))
            .max()
    }

    fn setups(&self, is_wanted: impl Fn(usize) -> bool) -> Vec<Arc<Effect>> {
        let program = &self.rules.0.engine.program;
        program.setups.iter().filter(|setup| is_wanted(program.place_of(setup))).cloned().collect()
    }

    fn has_setup(&self, package: usize) -> bool {
        !self.setups(|place| place == package).is_empty()
    }

    /// Guesses a package's standing for a save of format 1, which lists no packages. A mod counts
    /// as new if the save has none of the kinds, fields and globals that it declares.
    fn guessed_standing(
        &self,
        place: usize,
        record: &PackageRecord,
        warnings: &mut Vec<Diagnostic>,
    ) -> Standing {
        match self.has_any_of(place) {
            _ if record.role == PackageRole::Game => {}
            Some(false) => return Standing::Joins,
            None if self.has_setup(place) || self.has_tables_for_saved_kinds(&record.name) => {
                let message = format!(
                    "this save is of format 1, which does not say whether it has had the mod `{}`, so that mod's tables and `setup` are not applied",
                    record.name
                );
                warnings.push(
                    Diagnostic::warning("not-applied", message).with_hint(
                        "if the mod is new to it, first load and save it without the mod",
                    ),
                );
            }
            Some(true) | None => {}
        }
        Standing::Stays(None)
    }

    /// Returns the standing of a package that the save lists as `earlier`. Also updates `record`
    /// with the version that the save has already been migrated to.
    fn recorded_standing(
        &self,
        place: usize,
        earlier: &PackageRecord,
        record: &mut PackageRecord,
        warnings: &mut Vec<Diagnostic>,
    ) -> Standing {
        let name = &record.name;
        if earlier.role == PackageRole::FormerMod {
            let returns = self.has_any_of(place) == Some(false);
            if self.has_setup(place) {
                let (code, outcome) = match returns {
                    true => ("save-changed", "its values were dropped, so its `setup` runs again"),
                    false => ("not-applied", "its `setup` has run before, and does not run again"),
                };
                let message = format!("the mod `{name}` is back in this save; {outcome}");
                warnings.push(Diagnostic::warning(code, message));
            }
            if returns {
                return Standing::Returns;
            }
        }
        let [then, now] = [&earlier.version, &record.version].map(|version| parse_version(version));
        if now.is_some() && now < then {
            let message = format!(
                "this save has run under `{name}` {}, which is later than {}",
                earlier.version, record.version
            );
            let hint = "nothing that the later version migrated is changed back";
            warnings.push(Diagnostic::warning("newer-save", message).with_hint(hint));
        }
        let migrated_to = parse_version(&earlier.migrated_to);
        if migrated_to > parse_version(&record.migrated_to) {
            record.migrated_to.clone_from(&earlier.migrated_to);
        }
        Standing::Stays(migrated_to)
    }

    /// Runs the migrations that are due, and applies new tables and setups. A newly added mod is
    /// written for the current versions of the others, so it is applied after the migrations, which
    /// must not convert its data. If an existing package now depends on the new mod, the mod is
    /// applied first, as the migrations may need it.
    fn apply(&self, world: &mut World) -> Result<(), Error> {
        let program = &self.rules.0.engine.program;
        let due = program.migrations.iter().filter(|migration| {
            matches!(&self.standings[migration.package],
                Standing::Stays(done) if done.as_ref() < Some(&migration.version))
        });
        let due: Vec<_> = due.map(|migration| migration.effect.clone()).collect();
        let stays = |place: usize| matches!(self.standings[place], Standing::Stays(_));
        let comes_first = |place: usize| {
            let mut packages = program.packages.iter().enumerate();
            due.is_empty() || packages.any(|(at, other)| stays(at) && other.sees.contains(&place))
        };
        let is_first: Vec<_> = (0..self.standings.len()).map(comes_first).collect();
        self.take_up(world, |place| is_first[place], &due)?;
        self.take_up(world, |place| !is_first[place], &[])
    }

    /// Applies the new tables and setups of the packages that `is_taken` selects, then
    /// `migrations`.
    fn take_up(
        &self,
        world: &mut World,
        is_taken: impl Fn(usize) -> bool,
        migrations: &[Arc<Effect>],
    ) -> Result<(), Error> {
        let starts_anew =
            |place: usize| is_taken(place) && !matches!(self.standings[place], Standing::Stays(_));
        let has_new_rows = self.join_tables(world, &is_taken, |field| {
            let package = self.rules.0.engine.program.package_of_field(field);
            !self.contents.has_field[field.index()] && starts_anew(package)
        })?;
        let effects = [&self.setups(starts_anew), migrations].concat();
        if has_new_rows || !effects.is_empty() {
            self.rules.0.engine.run_once(&mut world.state, &mut world.session, &effects)?;
        }
        Ok(())
    }
}

#[cfg(feature = "tables")]
impl Upgrade<'_> {
    fn has_tables_for_saved_kinds(&self, package: &str) -> bool {
        let mut origins = self.rules.0.about.origins.iter();
        origins
            .any(|origin| origin.package == package && self.contents.has_kind[origin.kind.index()])
    }

    fn join_tables(
        &self,
        world: &mut World,
        is_taken: impl Fn(usize) -> bool,
        is_new_field: impl Fn(FieldId) -> bool,
    ) -> Result<bool, Diagnostic> {
        let is_new = |origin: &crate::data::Origin| {
            let place = self.rules.packages().position(|(name, _)| name == origin.package);
            place.filter(|&place| is_taken(place)).is_some_and(|place| {
                self.standings[place] == Standing::Joins
                    || !self.contents.has_kind[origin.kind.index()]
            })
        };
        crate::data::join(&mut world.state, self.rules, is_new, is_new_field, &mut world.warnings)
    }
}

#[cfg(not(feature = "tables"))]
impl Upgrade<'_> {
    fn has_tables_for_saved_kinds(&self, _: &str) -> bool {
        false
    }

    fn join_tables(
        &self,
        _: &mut World,
        _: impl Fn(usize) -> bool,
        _: impl Fn(FieldId) -> bool,
    ) -> Result<bool, Diagnostic> {
        Ok(false)
    }
}
