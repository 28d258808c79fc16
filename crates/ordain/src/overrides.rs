//! Lists the changes that mods make to earlier packages.

use std::collections::BTreeMap;
use std::fmt;

use crate::{Rules, printable};

/// A change that a mod makes to a declaration of an earlier package. It displays as one line.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Override {
    /// The name of the mod.
    pub package: String,
    /// What the mod does: `overrides`, `disables`, `extends` or `patches`.
    pub action: &'static str,
    /// The declaration that is changed, such as "rule `taxes`".
    pub declaration: String,
    /// The name of the last mod that overrides or disables the same declaration later, if any.
    pub lost_to: Option<String>,
}

impl fmt::Display for Override {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lost =
            self.lost_to.as_ref().map_or(String::new(), |winner| format!(", but `{winner}` wins"));
        f.write_str(&printable(&format!(
            "`{}` {} {}{lost}",
            self.package, self.action, self.declaration
        )))
    }
}

impl Rules {
    /// Returns everything that mods override, disable and extend, in load order, followed by the
    /// tables that they patch.
    pub fn overrides(&self) -> Vec<Override> {
        let program = &self.0.engine.program;
        let name = |package: usize| program.packages[package].name.to_string();
        let replacing =
            program.overrides.iter().enumerate().filter(|(_, change)| change.verb != "extends");
        let last: BTreeMap<_, _> =
            replacing.map(|(at, change)| (&change.what, (at, change.package))).collect();
        let all = program.overrides.iter().enumerate().map(|(at, change)| Override {
            package: name(change.package),
            action: change.verb,
            declaration: change.what.to_string(),
            lost_to: last
                .get(&change.what)
                .filter(|(later, _)| *later > at)
                .map(|&(_, winner)| name(winner)),
        });
        all.chain(self.0.about.patches.iter().cloned()).collect()
    }
}
