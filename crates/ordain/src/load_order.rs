//! The order in which a game and its mods are loaded.

use std::collections::BTreeSet;

use ordain_check::parse_version;
use semver::VersionReq;

use crate::package::Dependency;
use crate::{Diagnostic, Mod};

/// The name by which a mod can depend on the game, whatever the game's real name is.
const BASE: &str = "base";

impl Dependency {
    fn error(&self, code: &'static str, message: String) -> Diagnostic {
        let error = Diagnostic::error(code, message);
        self.place.iter().fold(error, |error, (source, range)| error.at(source, range.clone()))
    }

    /// Checks that the version of `found` meets this dependency of the mod `needer`.
    fn check_version(&self, needer: &Mod, found: &Mod) -> Result<(), Diagnostic> {
        let wanted = VersionReq::parse(&self.versions).map_err(|why| {
            self.error("bad-manifest", format!("cannot read these versions: {why}"))
                .with_hint(r#"write "1", ">=1.2, <3" or "*""#)
        })?;
        let version = parse_version(&found.version);
        if wanted == VersionReq::STAR || version.is_some_and(|version| wanted.matches(&version)) {
            return Ok(());
        }
        let message = format!(
            "`{}` needs `{}` in version {}, but it has version {}",
            needer.name, found.name, self.versions, found.version
        );
        Err(self
            .error("missing-dependency", message)
            .with_hint("use another version of one of them"))
    }
}

/// Sorts packages into load order: each after its dependencies, and otherwise as given. The game
/// must be first in `packages`. Returns each package with the load-order indexes of the packages
/// that it can use: itself, and its direct and indirect dependencies.
pub(crate) fn load_order(
    packages: Vec<Mod>,
) -> Result<Vec<(Mod, BTreeSet<usize>)>, Vec<Diagnostic>> {
    let mut needs = dependencies(&packages)?;
    // Every mod implicitly depends on the game, unless the game depends on that mod.
    let (mut before_game, mut pending) = (BTreeSet::from([0]), vec![0]);
    while let Some(package) = pending.pop() {
        pending.extend(needs[package].iter().filter(|&&other| before_game.insert(other)));
    }
    (0..packages.len())
        .filter(|package| !before_game.contains(package))
        .for_each(|package| needs[package].push(0));

    let (mut order, mut sees) = (Vec::new(), Vec::<BTreeSet<usize>>::new());
    let mut places: Vec<Option<usize>> = vec![None; packages.len()];
    while order.len() < packages.len() {
        let waiting = || (0..packages.len()).filter(|&package| places[package].is_none());
        let Some(next) =
            waiting().find(|&package| needs[package].iter().all(|&other| places[other].is_some()))
        else {
            let names: Vec<_> =
                waiting().map(|package| format!("`{}`", packages[package].name)).collect();
            let error = Diagnostic::error(
                "cycle",
                format!(
                    "these packages cannot be ordered, as their `depends` form a cycle: {}",
                    names.join(", ")
                ),
            );
            return Err(vec![error.with_hint("remove one of the dependencies")]);
        };
        let earlier = needs[next].iter().filter_map(|&other| places[other]);
        sees.push(earlier.flat_map(|place| &sees[place]).copied().chain([order.len()]).collect());
        places[next] = Some(order.len());
        order.push(next);
    }
    let mut packages: Vec<_> = packages.into_iter().map(Some).collect();
    Ok(order.into_iter().filter_map(|package| packages[package].take()).zip(sees).collect())
}

fn dependencies(packages: &[Mod]) -> Result<Vec<Vec<usize>>, Vec<Diagnostic>> {
    let named = |name: &str| packages.iter().position(|package| package.name == name);
    let (mut needs, mut errors) = (vec![Vec::new(); packages.len()], Vec::new());
    for (at, package) in packages.iter().enumerate() {
        if named(&package.name) != Some(at) {
            let error = Diagnostic::error(
                "duplicate-name",
                format!("two packages are named `{}`", package.name),
            );
            errors.push(error.with_hint("load only one of them"));
        }
        for dependency @ Dependency { name, .. } in &package.depends {
            let Some(found) = named(name).or((name == BASE && at > 0).then_some(0)) else {
                let error = dependency.error(
                    "missing-dependency",
                    format!("`{}` depends on `{name}`, which is not loaded", package.name),
                );
                let hint = if at == 0 {
                    "if this is a mod, run its game and name it with --mod"
                } else {
                    "load it too, with --mod"
                };
                errors.push(
                    error
                        .with_nearest(name, packages.iter().map(|package| package.name.as_str()))
                        .with_hint(hint),
                );
                continue;
            };
            errors.extend(dependency.check_version(package, &packages[found]).err());
            needs[at].push(found);
        }
    }
    if errors.is_empty() { Ok(needs) } else { Err(errors) }
}
