//! Lists what rules declare.

use ordain_check::{KindId, Type};

use crate::field::Storage;
use crate::rules::{same_rules, unknown};
use crate::{Error, Field, Kind, Rules};

impl Rules {
    /// Returns the names of the kinds, in declaration order.
    pub fn kind_names(&self) -> impl Iterator<Item = &str> {
        self.storage().declared_kinds().map(|kind| self.storage()[kind].name.as_str())
    }

    /// Returns whether one of the [`kind_names`](Self::kind_names) is content. Its entities are then
    /// items, which are the same in every world and cannot be changed.
    pub fn is_content(&self, kind: &str) -> bool {
        self.storage().kind_named(kind).is_some_and(|kind| self.storage().is_content(kind))
    }

    /// Returns the names of a kind's stored fields, in declaration order. The iterator is empty if
    /// there is no such kind. A keyed field has a name for each key, such as `stock.grain`.
    pub fn field_names(&self, kind: &str) -> impl Iterator<Item = &str> + use<'_> {
        self.storage()
            .kind_named(kind)
            .into_iter()
            .flat_map(|kind| self.storage().field_names(kind))
    }

    /// Returns those of a kind's [`field_names`](Self::field_names) that are stats.
    ///
    /// ```
    /// let rules = ordain::Rules::compile("kind Unit { hp: int; stat attack: number }")?;
    /// assert!(rules.stat_names("Unit").eq(["attack"]));
    /// # Ok::<(), ordain::Error>(())
    /// ```
    pub fn stat_names(&self, kind: &str) -> impl Iterator<Item = &str> + use<'_> {
        let schema = self.storage();
        let fields =
            schema.kind_named(kind).into_iter().flat_map(|kind| schema.declared_fields(kind));
        fields
            .filter(|&field| schema[field].stat.is_some())
            .map(|field| schema[field].name.as_str())
    }

    /// Returns the names of a kind's derived fields, in declaration order. The iterator is empty if
    /// there is no such kind.
    ///
    /// ```
    /// let rules = ordain::Rules::compile("kind Town { tax = size / 9; size: int; rank = -size }")?;
    /// assert!(rules.derived_names("Town").eq(["tax", "rank"]));
    /// # Ok::<(), ordain::Error>(())
    /// ```
    pub fn derived_names(&self, kind: &str) -> impl Iterator<Item = &str> + use<'_> {
        let program = &self.0.engine.program;
        self.storage().kind_named(kind).into_iter().flat_map(|kind| program.derived_names(kind))
    }

    /// Returns the kind that a field links to, if it holds a link, or a set or a list of links.
    ///
    /// ```
    /// let rules = ordain::Rules::compile("kind Town { size: int; twins: set Town }")?;
    /// let target = |name| rules.field::<ordain::Value>("Town", name).map(|it| rules.link_target(it));
    /// assert_eq!((target("twins")?, target("size")?), (Some(rules.kind("Town")?), None));
    /// # Ok::<(), ordain::Error>(())
    /// ```
    pub fn link_target<T>(&self, field: Field<T>) -> Option<Kind> {
        same_rules(field.kind.rules, self.0.identity).ok()?;
        let program = &self.0.engine.program;
        let ty = match field.storage {
            Storage::Stored(field) | Storage::Stat(field, _) => &program.schema[field].ty,
            Storage::Derived(index) => &program.functions[index].body.ty,
        };
        let Type::Entity(id) = *ty.element().unwrap_or(ty) else { return None };
        Some(Kind { id, ..field.kind })
    }

    /// Returns the names of the globals, in declaration order.
    pub fn global_names(&self) -> impl Iterator<Item = &str> {
        self.storage().field_names(KindId::GLOBALS)
    }

    /// Returns every name that the rules declare, including fields, sorted and without duplicates.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.engine.program.names().into_iter()
    }

    /// Returns the names of an enum's members, in the order of the indexes that a
    /// [`Field<u32>`](crate::Field) uses.
    pub fn members(&self, name: &str) -> Result<impl Iterator<Item = &str> + use<'_>, Error> {
        let enums = &self.storage().enums;
        let found = enums.iter().find(|found| found.name == name);
        Ok(found
            .ok_or_else(|| {
                unknown("unknown-type", "enum", name, enums.iter().map(|other| other.name.as_str()))
            })?
            .member_names())
    }

    /// Returns whether the rules call the built-in `loc`, which means that their grid is of hexes.
    ///
    /// ```
    /// assert!(ordain::Rules::compile("fn far(x: int) = distance(loc(0, 0), loc(x, 0))")?.uses_hexes());
    /// assert!(!ordain::Rules::compile("# loc(0, 0)")?.uses_hexes());
    /// # Ok::<(), ordain::Error>(())
    /// ```
    pub fn uses_hexes(&self) -> bool {
        let program = &self.0.engine.program;
        !program.callables().contains_key("loc")
            && program.files.iter().any(|file| ordain_syntax::calls(file, "loc"))
    }

    /// Returns the names of the `extern fn`s that the host has not supplied. A run that calls one
    /// stops with an error.
    pub fn missing_functions(&self) -> impl Iterator<Item = &str> {
        self.0.engine.unsupplied().map(|function| function.name.as_str())
    }
}
