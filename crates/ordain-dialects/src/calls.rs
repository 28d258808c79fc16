//! Reports calls that match no function of a dialect.

use ordain_builtins::Builtin;
use ordain_check::FormulaChecker;
use ordain_syntax::wording::counted;
use ordain_syntax::{Span, ast};

/// Reports an unknown function if `overloads` is empty, and otherwise that no overload takes
/// `given` arguments. `known` lists the dialect's function names, for a spelling suggestion.
pub fn bad_call(
    checker: &mut FormulaChecker,
    name: &ast::Name,
    overloads: &[&Builtin],
    given: usize,
    known: impl Iterator<Item = &'static str>,
    span: Span,
) {
    let written = &name.text;
    if overloads.is_empty() {
        let known = checker
            .externs()
            .iter()
            .map(|host| host.name.as_str())
            .chain(known.map(|name| name as &str));
        checker
            .reporter()
            .error(name.span, "unknown-function", format!("unknown function `{written}`"))
            .nearest(written, known);
        return;
    }
    let form =
        |builtin: &&Builtin| format!("`{written}{}`", &builtin.signature()[builtin.name.len()..]);
    let forms: Vec<_> = overloads.iter().map(form).collect();
    checker
        .reporter()
        .error(
            span,
            "wrong-arguments",
            format!("`{written}` cannot take {}", counted(given, "argument")),
        )
        .hint(format!("write {}", forms.join(" or ")));
}
