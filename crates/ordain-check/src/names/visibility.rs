//! Which declarations each package can use, and the errors for those that it cannot.

use std::sync::Arc;

use ecow::EcoString;
use ordain_syntax::Span;
use ordain_syntax::ast::Name;

use super::homes::{CALLABLES, Meaning, THINGS};
use super::{Callable, Symbols, Thing};
use crate::session::Session;

impl Symbols {
    pub fn package_at(&self, span: Span) -> usize {
        self.packages.partition_point(|package| package.files.end <= span.file)
    }

    pub fn enter_package(&mut self, span: Span) {
        self.package = self.package_at(span);
    }

    /// Records that the package which is being merged declares a name.
    pub fn note_home(&mut self, namespace: EcoString, name: &Name, is_private: bool) {
        if self.packages.len() > 1 {
            let homes = &mut Arc::make_mut(&mut self.names).homes;
            homes.add(
                namespace,
                &name.text,
                is_private,
                self.package,
                &self.packages[self.package],
            );
        }
    }

    fn meaning(&self, namespace: &str, name: &str, package: usize) -> Meaning<'_> {
        let sees = self.packages.get(package).map(|package| &package.sees);
        self.names.homes.meaning(namespace, name, sees)
    }

    /// Returns the symbol-table key of the declaration that `name` refers to, as seen from the
    /// package where it is written.
    pub fn key(&self, namespace: &str, name: &Name) -> EcoString {
        match self.meaning(namespace, &name.text, self.package_at(name.span)) {
            Meaning::Unrecorded => name.text.clone(),
            Meaning::Visible(home) | Meaning::Withheld(home) | Meaning::Ambiguous([home, _]) => {
                home.key.clone()
            }
        }
    }

    /// Returns the name by which the host knows an effect or a test: `name (mod)` if several
    /// packages declare the name, and otherwise the plain name.
    pub fn name_for_host(&self, namespace: &str, name: &Name) -> Name {
        match self.meaning(namespace, &name.text, self.package_at(name.span)) {
            Meaning::Visible(home) if self.names.homes.all(namespace, &name.text).len() > 1 => {
                Name { text: home.qualified(&name.text), span: name.span }
            }
            _ => name.clone(),
        }
    }

    /// Returns the symbol-table key of a name, or `None` if the name is invisible or ambiguous in
    /// the package being checked.
    fn usable_key<'k>(&'k self, namespace: &str, name: &'k str) -> Option<&'k str> {
        match self.meaning(namespace, name, self.package) {
            Meaning::Unrecorded => Some(name),
            Meaning::Visible(home) => Some(&home.key),
            Meaning::Withheld(_) | Meaning::Ambiguous(_) => None,
        }
    }

    pub fn sees(&self, namespace: &str, name: &str) -> bool {
        self.usable_key(namespace, name).is_some()
    }

    pub fn declared(&self, name: &str) -> Option<Thing> {
        self.names.things.get(self.usable_key(THINGS, name)?).copied()
    }

    pub fn callable(&self, name: &str) -> Option<Callable> {
        self.names.callables.get(self.usable_key(CALLABLES, name)?).copied()
    }

    /// Reports an error and returns `true` if a name is declared but the package being checked
    /// cannot use it, because a dependency is missing or the name is ambiguous.
    pub fn is_withheld(
        &self,
        session: &mut Session,
        namespace: &str,
        name: &str,
        span: Span,
    ) -> bool {
        let Meaning::Withheld(home) = self.meaning(namespace, name, self.package) else {
            return self.is_claimed_twice(session, namespace, name, span);
        };
        let (home, own) = (home.package_name.clone(), &self.packages[self.package].name);
        let message = format!("`{name}` is declared by `{home}`, on which `{own}` does not depend");
        session
            .error(span, "missing-dependency", message)
            .hint(format!("add `{home}` to `depends` in its ordain.toml"));
        true
    }

    /// Reports an error and returns `true` if a name is ambiguous between two mods' declarations.
    pub fn is_claimed_twice(
        &self,
        session: &mut Session,
        namespace: &str,
        name: &str,
        span: Span,
    ) -> bool {
        let Meaning::Ambiguous([first, second]) = self.meaning(namespace, name, self.package)
        else {
            return false;
        };
        let message = format!(
            "`{}` and `{}` each declare their own `{name}`, and this could mean either",
            first.package_name, second.package_name
        );
        session.error(span, "ambiguous-name", message).hint("rename it in one of them");
        true
    }

    /// Reports `name` as a duplicate of the declaration at `first`.
    pub fn declared_twice(&self, session: &mut Session, name: &Name, first: Span) {
        const WITHIN_ONE: &str = "rename or remove one of them";
        const OVER_A_DEPENDENCY: &str = "to replace what another package declares, write \
            `override` before it; to add to a kind, an enum or an item, `extend`";
        let mut places = [first, name.span].map(|span| self.package_at(span));
        places.sort_unstable();
        let (message, hint) = if places[0] == places[1] {
            (format!("`{}` is declared twice", name.text), WITHIN_ONE.into())
        } else {
            let [earlier, later] = places.map(|place| &self.packages[place]);
            let hint = if later.sees.contains(&places[0]) {
                OVER_A_DEPENDENCY.into()
            } else {
                format!(
                    "the two share one world, so rename it in one of them; or if both mean the \
                     same thing, remove it from `{}` and add `{}` to `depends` in its ordain.toml",
                    later.name, earlier.name
                )
            };
            let (name, earlier, later) = (&name.text, &earlier.name, &later.name);
            (format!("`{name}` is declared twice, by `{earlier}` and by `{later}`"), hint)
        };
        session
            .error(name.span, "duplicate-name", message)
            .related(first, "first declared here")
            .hint(hint);
    }
}
