//! Matches each kind, field and enum member of the rules to its counterpart in a save, by its
//! current name or else by an earlier name that it declares with `was`.

use ecow::EcoString;
use ordain_check::{Enum, FieldId, KindId, Purpose, Schema};

use super::read::{Saved, SavedKind, Texts};

/// Returns, for each kind of the rules, the index of the saved kind that it is loaded from.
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

/// Returns the index of the saved field that `field` is loaded from. Caches are never loaded.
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

/// Returns the enum member whose current or earlier name is `text`.
pub(super) fn member_named(members: &Enum, text: &str) -> Option<u32> {
    members.member(text).or_else(|| members.renamed_member(text))
}

/// Maps each member of a saved enum to its current member, or to `None` if it is gone.
///
/// If a renamed member's old name now belongs to a new member, the renamed member gets the saved
/// values. The exception is a save that has the new name too, and so was made after the renaming.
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
