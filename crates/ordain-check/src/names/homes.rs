//! Which packages declare each name. Mods that do not depend on each other may each declare a name
//! that no save holds, so the checker's tables know a declaration by a *key*: its name, or for a
//! later mod's private name, `name (mod)`.

use std::collections::BTreeSet;

use ecow::{EcoString, eco_format};

use crate::{Map, Package};

/// The namespaces of declarations. Each kind's fields form a further namespace, named after the
/// kind.
pub(crate) const THINGS: &str = " thing";
pub(crate) const CALLABLES: &str = " callable";
pub(crate) const MODIFIERS: &str = " modifier";
pub(crate) const EVENTS: &str = " event";
pub(crate) const ACTIONS: &str = " action";
pub(crate) const RULES: &str = " rule";
pub(crate) const TESTS: &str = " test";

/// The namespace of the items of some content.
pub(crate) fn items_of(content: &str) -> EcoString {
    eco_format!(" item {content}")
}

/// Maps a namespace and a name to the packages' declarations of that name, in load order.
#[derive(Clone, Debug, Default)]
pub(crate) struct Homes(Map<(EcoString, EcoString), Vec<Home>>);

/// One package's declaration of a name.
#[derive(Clone, Debug)]
pub(crate) struct Home {
    pub package: usize,
    pub package_name: EcoString,
    pub key: EcoString,
    is_private: bool,
}

/// How a name resolves from inside one package.
pub(crate) enum Meaning<'a> {
    /// No package declares the name, or nothing was recorded because the game has no mods.
    Unrecorded,
    Visible(&'a Home),
    /// The name is declared only by packages that this one does not depend on. The value is the
    /// first such declaration.
    Withheld(&'a Home),
    Ambiguous([&'a Home; 2]),
}

impl Home {
    pub fn qualified(&self, name: &str) -> EcoString {
        eco_format!("{name} ({})", self.package_name)
    }
}

impl Homes {
    /// Records a declaration by the package with index `place`. A declaration that clashes with an
    /// earlier one gets the same key, so that it is later reported as a duplicate.
    pub fn add(
        &mut self,
        namespace: EcoString,
        name: &EcoString,
        is_private: bool,
        place: usize,
        package: &Package,
    ) {
        let homes = self.0.entry((namespace, name.clone())).or_default();
        if homes.iter().any(|earlier| package.sees.contains(&earlier.package)) {
            return;
        }
        let package_name = package.name.clone();
        let mut home = Home { package: place, package_name, key: name.clone(), is_private };
        if let Some(rival) = homes.iter().find(|earlier| !earlier.is_private && !is_private) {
            home.key = rival.key.clone();
        } else if !homes.is_empty() {
            home.key = home.qualified(name);
        }
        homes.push(home);
    }

    pub fn all(&self, namespace: &str, name: &str) -> &[Home] {
        if self.0.is_empty() {
            return &[];
        }
        self.0.get(&(namespace.into(), name.into())).map_or(&[], Vec::as_slice)
    }

    /// Returns the index of the first package with a non-private declaration of `name`, or 0 if
    /// there is none.
    pub fn shared_by(&self, namespace: &str, name: &str) -> usize {
        let shared = self.all(namespace, name).iter().find(|home| !home.is_private);
        shared.map_or(0, |home| home.package)
    }

    /// Resolves a name for a package that can use the packages in `sees`. `None` stands for the
    /// host, which sees all packages, and for which a non-private declaration hides private ones.
    pub fn meaning(
        &self,
        namespace: &str,
        name: &str,
        sees: Option<&BTreeSet<usize>>,
    ) -> Meaning<'_> {
        let homes = self.all(namespace, name);
        let are_all_private = homes.iter().all(|home| home.is_private);
        let mut visible = homes.iter().filter(|home| match sees {
            Some(sees) => sees.contains(&home.package),
            None => are_all_private || !home.is_private,
        });
        let Some(first) = visible.next() else {
            return homes.first().map_or(Meaning::Unrecorded, Meaning::Withheld);
        };
        match visible.find(|other| other.key != first.key) {
            Some(second) => Meaning::Ambiguous([first, second]),
            None => Meaning::Visible(first),
        }
    }
}
