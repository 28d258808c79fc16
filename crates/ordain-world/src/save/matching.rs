//! Finds what a save calls each kind, field and member of the rules: its own name, or else one
//! that it says `was` its name.

use ecow::EcoString;
use ordain_check::{Enum, FieldId, KindId, Purpose, Schema};

use super::read::{Saved, SavedKind, Texts};

/// For each kind of the rules, the place of the saved kind whose entities it takes.
pub(super) fn kind_sources(schema: &Schema, saved: &Saved) -> Vec<Option<usize>> {
    let declared_source = |kind: KindId| {
        first_saved(&schema[kind].name, &schema[kind].was, |name| saved.place_of(name))
    };
    let source = |kind: KindId| match schema.parent_kind(kind) {
        _ if kind == KindId::GLOBALS => saved.place_of(""),
        // The name of a hidden kind ends with that of its owner, as in `modifier drilled on Unit`.
        Some(owner) if schema[kind].is_hidden => {
            let start = schema[kind].name.strip_suffix(schema[owner].name.as_str())?;
            saved.place_of(&format!("{start}{}", saved.kinds[declared_source(owner)?].name))
        }
        _ => declared_source(kind),
    };
    schema.kind_ids().map(source).collect()
}

/// The place of the saved field whose values a field takes.
pub(super) fn field_source(schema: &Schema, field: FieldId, saved: &SavedKind) -> Option<usize> {
    let field = Some(&schema[field]).filter(|field| field.purpose != Purpose::Cache)?;
    first_saved(&field.name, &field.was, |name| saved.place_of(name))
}

fn first_saved(
    name: &EcoString,
    earlier: &[EcoString],
    place_of: impl Fn(&str) -> Option<usize>,
) -> Option<usize> {
    std::iter::once(name).chain(earlier).find_map(|name| place_of(name))
}

/// The member that a saved text stands for.
pub(super) fn member_named(members: &Enum, text: &str) -> Option<u32> {
    members.member(text).or_else(|| members.renamed_member(text))
}

/// The member that each of a saved enum's members has become. An old name may have been given to a
/// new member since. The renamed member then takes its values, unless the save is from after the
/// renaming, which shows in its having the new name too.
pub(super) fn members<'a>(
    members: &'a Enum,
    saved: Texts<'a>,
) -> impl Iterator<Item = Option<u32>> + 'a {
    let mut is_saved = vec![false; members.members.len()];
    saved
        .iter()
        .filter_map(|name| members.member(name))
        .for_each(|at| is_saved[at as usize] = true);
    saved.iter().map(move |name| {
        let heir = members.renamed_member(name).filter(|&heir| !is_saved[heir as usize]);
        heir.or_else(|| member_named(members, name))
    })
}
