//! What each kind of formula can read.

use ordain::{Context, Dialect};
use ordain_report::and_list;

/// The kinds of formula.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Hex,
    /// A pop's `update`. `split`, conditions and colourings of pops can read the same names.
    Update,
    Merge,
    Join,
    Migrate,
}

/// One number that a formula can read. Each `usize` is the index of a property.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Input {
    Turn,
    Pop(usize),
    OtherPop(usize),
    Hex(usize),
    OtherHex(usize),
    /// A total or an average over the pops of the pop's own hex or identity.
    Own(Tally),
    /// A total or an average over the pops of the hex that the pop considers migrating to.
    Other(Tally),
    IsSameIdentity,
    IsSeaMigration,
}

/// A total or an average of a pop property.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Tally {
    pub group: Group,
    pub is_average: bool,
    pub property: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Group {
    Hex,
    Identity,
}

/// An object that formulas can read, such as `pop` in `pop.size`: its name, the kinds of formula
/// that may use it, and its members.
type Object = (&'static str, &'static [Role], Members);

enum Members {
    OfPop(fn(usize) -> Input),
    OfHex(fn(usize) -> Input),
    Special,
}

const WITH_POP: &[Role] = &[Role::Update, Role::Merge, Role::Join, Role::Migrate];
const WITH_TALLIES: &[Role] = &[Role::Update, Role::Merge, Role::Migrate];
const WITH_HEX: &[Role] = &[Role::Hex, Role::Update, Role::Merge, Role::Migrate];
const WITH_OTHER_HEX: &[Role] = &[Role::Migrate];

const OBJECTS: [Object; 11] = [
    ("pop", WITH_POP, Members::OfPop(Input::Pop)),
    ("otherpop", &[Role::Merge, Role::Join], Members::OfPop(Input::OtherPop)),
    ("hex", WITH_HEX, Members::OfHex(Input::Hex)),
    ("hextotal", WITH_TALLIES, Members::OfPop(|at| Input::Own(Tally::total(Group::Hex, at)))),
    ("hexavg", WITH_TALLIES, Members::OfPop(|at| Input::Own(Tally::average(Group::Hex, at)))),
    ("idtotal", WITH_TALLIES, Members::OfPop(|at| Input::Own(Tally::total(Group::Identity, at)))),
    ("idavg", WITH_TALLIES, Members::OfPop(|at| Input::Own(Tally::average(Group::Identity, at)))),
    ("otherhex", WITH_OTHER_HEX, Members::OfHex(Input::OtherHex)),
    (
        "otherhextotal",
        WITH_OTHER_HEX,
        Members::OfPop(|at| Input::Other(Tally::total(Group::Hex, at))),
    ),
    (
        "otherhexavg",
        WITH_OTHER_HEX,
        Members::OfPop(|at| Input::Other(Tally::average(Group::Hex, at))),
    ),
    ("special", WITH_OTHER_HEX, Members::Special),
];

impl Tally {
    pub const fn total(group: Group, property: usize) -> Self {
        Self { group, is_average: false, property }
    }

    const fn average(group: Group, property: usize) -> Self {
        Self { group, is_average: true, property }
    }
}

impl Role {
    fn formulas(self) -> &'static [&'static str] {
        match self {
            Self::Hex => &["a hex's `initial` and `update`"],
            Self::Update => &["a pop's `update`", "`split`"],
            Self::Merge => &["`merge`"],
            Self::Join => &["`join`"],
            Self::Migrate => &["`migrate_potential`", "`migrate_percentage`"],
        }
    }
}

/// The names that one kind of formula can read, and the input that each name stands for.
pub(crate) struct Vocabulary {
    pub context: Context,
    pub inputs: Vec<Input>,
}

impl Vocabulary {
    pub fn new(role: Role, hex_names: &[&str], pop_names: &[&str]) -> Self {
        let mut context = Context::new(Dialect::Globe).number("turn");
        let mut inputs = vec![Input::Turn];
        let default = if role == Role::Hex { "hex" } else { "pop" };
        for (object, roles, members) in OBJECTS {
            if !roles.contains(&role) {
                context = context.withhold(object, availability(object, roles));
                continue;
            }
            let (names, input): (&[&str], fn(usize) -> Input) = match members {
                Members::OfPop(input) => (pop_names, input),
                Members::OfHex(input) => (hex_names, input),
                Members::Special => (&["IsSameIdentity", "IsSeaMigration"], |at| {
                    [Input::IsSameIdentity, Input::IsSeaMigration][at]
                }),
            };
            for (at, &name) in names.iter().enumerate() {
                let dotted = format!("{object}.{name}");
                inputs.push(input(at));
                context = match object == default {
                    true => context.number(name).alias(dotted, name),
                    false => context.number(dotted),
                };
            }
        }
        if role == Role::Migrate {
            context = context.alias("special.isoverseas", "special.IsSeaMigration");
        }
        Self { context, inputs }
    }
}

fn availability(object: &str, roles: &[Role]) -> String {
    let formulas = roles.iter().flat_map(|role| role.formulas()).copied();
    format!("`{object}` is available in {}", and_list(formulas))
}

/// Returns whether the lower-case `name` already has a meaning in formulas, such as a keyword or an
/// object, and so cannot name a property.
pub(crate) fn is_reserved(name: &str) -> bool {
    let is_input = || {
        let context = Context::new(Dialect::Globe).number(name);
        context.compile(ordain::Source::new("", name)).is_ok_and(|formula| formula.reads(0))
    };
    name == "turn" || OBJECTS.iter().any(|(object, ..)| *object == name) || !is_input()
}
