//! Lists what rules declare.

use ordain_check::KindId;

use crate::rules::unknown;
use crate::{Error, Rules};

impl Rules {
    /// The names of the kinds, as declared.
    pub fn kind_names(&self) -> impl Iterator<Item = &str> {
        self.schema().declared_kinds().map(|kind| self.schema()[kind].name.as_str())
    }

    /// The names of the stored fields of a kind, as declared; none if there is no such kind.
    pub fn field_names(&self, kind: &str) -> impl Iterator<Item = &str> + use<'_> {
        self.schema().kind_named(kind).into_iter().flat_map(|kind| self.schema().field_names(kind))
    }

    /// Those of the [`field_names`](Self::field_names) that are stats.
    ///
    /// ```
    /// let rules = ordain::Rules::compile("kind Unit { hp: int; stat attack: number }")?;
    /// assert!(rules.stat_names("Unit").eq(["attack"]));
    /// # Ok::<(), ordain::Error>(())
    /// ```
    pub fn stat_names(&self, kind: &str) -> impl Iterator<Item = &str> + use<'_> {
        let schema = self.schema();
        let fields =
            schema.kind_named(kind).into_iter().flat_map(|kind| schema.declared_fields(kind));
        fields
            .filter(|&field| schema[field].stat.is_some())
            .map(|field| schema[field].name.as_str())
    }

    /// The names of the derived fields of a kind, as declared; none if there is no such kind.
    ///
    /// ```
    /// let rules = ordain::Rules::compile("kind Town { tax = size / 9; size: int; rank = -size }")?;
    /// assert!(rules.derived_names("Town").eq(["tax", "rank"]));
    /// # Ok::<(), ordain::Error>(())
    /// ```
    pub fn derived_names(&self, kind: &str) -> impl Iterator<Item = &str> + use<'_> {
        let program = &self.0.engine.program;
        self.schema().kind_named(kind).into_iter().flat_map(|kind| program.derived_names(kind))
    }

    /// The names of the globals, as declared.
    pub fn global_names(&self) -> impl Iterator<Item = &str> {
        self.schema().field_names(KindId::GLOBALS)
    }

    /// Every name that the rules declare, fields included, once each and in order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.engine.program.names().into_iter()
    }

    /// The members of an enum, in the order that a [`Field<u32>`](crate::Field) counts them.
    pub fn members(&self, name: &str) -> Result<impl Iterator<Item = &str> + use<'_>, Error> {
        let enums = &self.schema().enums;
        let found = enums.iter().find(|found| found.name == name);
        Ok(found
            .ok_or_else(|| {
                unknown("unknown-type", "enum", name, enums.iter().map(|other| other.name.as_str()))
            })?
            .member_names())
    }

    /// The `extern fn`s that the host has not supplied. A run that calls one stops with an error.
    pub fn missing_functions(&self) -> impl Iterator<Item = &str> {
        self.0.engine.unsupplied().map(|function| function.name.as_str())
    }
}
