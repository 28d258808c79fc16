//! A description of everything that a game declares, for inspectors, editors and references.
//!
//! [`Rules::schema`](crate::Rules::schema) makes it. Names, comments and titles come from the rules,
//! so escape them before showing them.

mod build;
mod origins;

use crate::{Digest, Value};

/// The declarations of a game and its mods. Each list is in the order of the declarations.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Schema {
    /// The game's name.
    pub name: String,
    /// The game's version.
    pub version: String,
    /// The [digest](crate::Rules::digest) of the rules.
    pub digest: Digest,
    /// The game and its mods, in load order.
    pub packages: Vec<Package>,
    /// The enums.
    pub enums: Vec<Enum>,
    /// The kinds and the content.
    pub kinds: Vec<Kind>,
    /// The globals.
    pub globals: Vec<Field>,
    /// The constants.
    pub constants: Vec<Constant>,
    /// The functions, with the host's, sorted by name.
    pub functions: Vec<Function>,
    /// The effects, sorted by name.
    pub effects: Vec<Function>,
    /// The modifiers that have a name.
    pub modifiers: Vec<Modifier>,
    /// The actions.
    pub actions: Vec<Action>,
    /// The events.
    pub events: Vec<Event>,
}

/// A game or a mod.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Package {
    /// Its name.
    pub name: String,
    /// Its version.
    pub version: String,
    /// The digest of its own rules and tables.
    pub digest: Digest,
}

/// An enum.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Enum {
    /// Its name.
    pub name: String,
    /// The comment above it and after it. It is empty if there is none.
    pub comment: String,
    /// The game or mod that declares it.
    pub package: String,
    /// Its members.
    pub members: Vec<Member>,
}

/// A member of an enum, or an item of some content.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Member {
    /// Its name.
    pub name: String,
    /// The comment above it and after it. It is empty if there is none.
    pub comment: String,
    /// The game or mod that declares it.
    pub package: String,
}

/// A kind of entity, or some content.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Kind {
    /// Its name.
    pub name: String,
    /// The comment above it and after it. It is empty if there is none.
    pub comment: String,
    /// The game or mod that declares it.
    pub package: String,
    /// Whether its entities are items, which the rules fix.
    pub is_content: bool,
    /// The name of its parent link.
    pub parent: Option<String>,
    /// The names of the fields of its key.
    pub key: Vec<String>,
    /// The fields that give each entity a place on a grid, if it has such.
    pub grid: Option<Grid>,
    /// Its stored fields and stats, then its derived fields.
    pub fields: Vec<Field>,
    /// The functions of its items, or its stats with parameters.
    pub functions: Vec<Function>,
    /// The effects of its items.
    pub effects: Vec<Function>,
    /// Its items that are not disabled.
    pub items: Vec<Member>,
}

/// The coordinates of a kind: whole numbers that are named `x` and `y`, or else that are its key.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Grid {
    /// The field of the column.
    pub x: String,
    /// The field of the row.
    pub y: String,
}

/// A field or a global.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Field {
    /// Its name.
    pub name: String,
    /// The comment above it and after it. It is empty if there is none.
    pub comment: String,
    /// The game or mod that declares it.
    pub package: String,
    /// Where its value comes from.
    pub role: Role,
    /// The type of its value, or of its value for one key.
    #[cfg_attr(feature = "serde", serde(rename = "type"))]
    pub ty: Type,
    /// For a keyed field, the enum or content of its keys.
    pub by: Option<String>,
    /// The names to read it by: its own, or one such as `stock.grain` for each key.
    pub columns: Vec<String>,
    /// Whether the entity has the modifiers of the items in it.
    pub is_held: bool,
    /// Its default, or the list of those of its keys. An item is given by its name.
    pub default: Value,
    /// The lower end of its range.
    pub min: Option<Bound>,
    /// The upper end of its range.
    pub max: Option<Bound>,
}

/// Where a field's value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Role {
    /// It is stored.
    Stored,
    /// Its base is stored, and modifiers change it.
    Stat,
    /// A formula computes it.
    Derived,
}

/// One end of a range. In JSON it is a number, or the text of the formula.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(untagged))]
#[non_exhaustive]
pub enum Bound {
    /// A constant, which is always a number.
    Constant(Value),
    /// A formula, as it is written.
    Formula(String),
}

/// The type of a value.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Type {
    /// The type as a declaration writes it, such as `decimal(2)` or `set Tile`.
    pub name: String,
    /// What sort of value it is.
    pub class: Class,
    /// The enum of a member, or the kind of a link.
    pub of: Option<String>,
    /// The decimal places that a stored number is rounded to.
    pub places: Option<u8>,
    /// The type of the elements of a list or a set.
    pub element: Option<Box<Type>>,
}

/// A sort of value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Class {
    /// A number.
    Number,
    /// `true` or `false`.
    Bool,
    /// Text.
    Text,
    /// A member of an enum.
    Enum,
    /// An entity or an item, or none.
    Link,
    /// A list.
    List,
    /// A set.
    Set,
    /// A place on a hex map.
    Loc,
    /// Anything else, such as the value `none`.
    Other,
}

/// A constant.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Constant {
    /// Its name.
    pub name: String,
    /// The comment above it and after it. It is empty if there is none.
    pub comment: String,
    /// The game or mod that declares it.
    pub package: String,
    /// Its type.
    #[cfg_attr(feature = "serde", serde(rename = "type"))]
    pub ty: Type,
    /// Its value.
    pub value: Value,
}

/// A function or an effect.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Function {
    /// Its name.
    pub name: String,
    /// The comment above it and after it. It is empty if there is none.
    pub comment: String,
    /// The game or mod that declares it.
    pub package: String,
    /// Its parameters.
    pub parameters: Vec<Parameter>,
    /// The type of its result, or `None` for an effect.
    pub result: Option<Type>,
    /// Whether the host supplies it.
    pub is_extern: bool,
}

/// A parameter.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Parameter {
    /// Its name.
    pub name: String,
    /// Its type.
    #[cfg_attr(feature = "serde", serde(rename = "type"))]
    pub ty: Type,
    /// Whether an action's offers list its values. Otherwise the caller gives one.
    pub is_listed: bool,
}

/// A modifier.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Modifier {
    /// Its name.
    pub name: String,
    /// The comment above it and after it. It is empty if there is none.
    pub comment: String,
    /// The game or mod that declares it.
    pub package: String,
    /// The kind that it is on, or `None` for the whole world.
    pub on: Option<String>,
    /// Its parameters.
    pub parameters: Vec<Parameter>,
}

/// An action.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Action {
    /// Its name.
    pub name: String,
    /// The comment above it and after it. It is empty if there is none.
    pub comment: String,
    /// The game or mod that declares it.
    pub package: String,
    /// The kind that it is on, or `None` for the whole world.
    pub on: Option<String>,
    /// Its parameters.
    pub parameters: Vec<Parameter>,
    /// Its `title` as it is written, with the quotes.
    pub title: Option<String>,
}

/// An event.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Event {
    /// Its name.
    pub name: String,
    /// The comment above it and after it. It is empty if there is none.
    pub comment: String,
    /// The game or mod that declares it.
    pub package: String,
    /// The kind that it is on, or `None` for the whole world.
    pub on: Option<String>,
    /// Its parameters.
    pub parameters: Vec<Parameter>,
    /// Its `title` as it is written, with the quotes.
    pub title: Option<String>,
    /// The names of its options.
    pub options: Vec<String>,
}
