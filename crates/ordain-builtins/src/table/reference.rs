//! Writes the function reference of the manual from the table.

use super::{Builtin, SECTIONS, graphs};

const INTRODUCTION: &str = "\
# Functions

<!-- Generated from the table of built-ins: run `ORDAIN_BLESS=1 cargo test -p ordain --test functions`. -->

Angles are radians. A result that is not a finite number is a [fault](language.md#faults). A game's own
declarations hide these names.

In a function over a list or a set `s`, the formula after `s` is computed for each element, which is `it`; an entity's
fields are in scope there. The formula defaults to `it`; `any` and `find` over entities need no condition. Where nothing is
found among values that cannot be none, such as numbers, the result can only be compared with `none` or shown; any other use is a fault.
";

/// Returns the function reference of the rules language, as Markdown.
pub fn reference() -> String {
    let sections = SECTIONS.iter().map(|&(title, builtins)| {
 let is_graphs = std::ptr::eq(builtins, &graphs::ALL[..]);
 let note = format!("In `next` and `cost`, `it` is the entity reached; see [graphs](collections.md#graphs). The examples run in this world:\n\n```ordain\n{}\n```\n\n", graphs::EXAMPLE_WORLD);
 reference_section(title, if is_graphs { &note } else { "" }, builtins)
 });
    std::iter::once(INTRODUCTION.into()).chain(sections).collect()
}

/// Returns one section of the function reference, as Markdown. `note` goes between the title and
/// the table.
pub fn reference_section(title: &str, note: &str, builtins: &[Builtin]) -> String {
    let mut section = format!(
        "\n## {title}\n\n{note}| Function | Meaning | Example | Value |\n|---|---|---|---|\n"
    );
    for builtin in builtins {
        let (formula, value) = builtin.example;
        section +=
            &format!("| `{}` | {} | `{formula}` | `{value}` |\n", builtin.signature(), builtin.doc);
    }
    section
}
