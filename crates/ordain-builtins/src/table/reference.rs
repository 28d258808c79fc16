//! Writes the function reference of the manual from the table.

use super::{SECTIONS, silvertree};

const INTRODUCTION: &str = "\
# Functions

<!-- Generated from the table of built-ins: run `ORDAIN_BLESS=1 cargo test -p ordain --test functions`. -->

Angles are radians. A result that is not a finite number is a [fault](language.md#faults). A game's own
declarations hide these names.

In a function over a list or a set `s`, the formula after `s` is computed for each element, which is `it`; an entity's
fields are in scope there. The formula defaults to `it`; `any` and `find` over entities need no condition. Where nothing is
found among values that cannot be none, such as numbers, the result can only be compared with `none` or shown; any other use is a fault.
";

/// The page, as Markdown.
pub fn reference() -> String {
    let mut page = String::from(INTRODUCTION);
    let sections = SECTIONS.iter().map(|&(title, builtins)| (title, "", builtins));
    let dialect = (
        "Silver Tree",
        "The [Silver Tree dialect](silvertree.md) has these functions, and none of the others.\n\n",
        &silvertree::ALL[..],
    );
    for (title, note, builtins) in sections.chain([dialect]) {
        page += &format!(
            "\n## {title}\n\n{note}| Function | Meaning | Example | Value |\n|---|---|---|---|\n"
        );
        for builtin in builtins {
            let (formula, value) = builtin.example;
            page += &format!(
                "| `{}` | {} | `{formula}` | `{value}` |\n",
                builtin.signature(),
                builtin.doc
            );
        }
    }
    page
}
