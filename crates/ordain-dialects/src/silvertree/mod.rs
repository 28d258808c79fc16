//! The Silver Tree dialect: untyped formulas on 32-bit integers.

mod ast;
mod functions;
mod lower;
mod parser;
mod scan;
mod values;

pub use functions::FUNCTIONS;

use ordain_builtins::table;
use ordain_check::tree::Function;
use ordain_check::{Checked, Conventions, HostInputs, Program, build, check_formula_with};
use ordain_syntax::ast::Parsed;
use ordain_syntax::{Reporter, Source, Span};

pub(crate) const CONVENTIONS: Conventions = Conventions {
    is_decimal: false,
    ignores_case: false,
    any_to_number: Some(&values::AS_INTEGER),
};

pub(crate) fn check(program: &Program, file: &Source, host: &HostInputs) -> Checked<Function> {
    let parse = |nesting, reporter: &mut Reporter| Parsed {
        tree: parser::parse(nesting, reporter),
        allows: Vec::new(),
    };
    check_formula_with(program, file, host, parse, |checker, tree| match tree {
        Some(tree) => lower::lower(checker, host, tree),
        None => build::invalid(Span::default()),
    })
}

/// The dialect's section of the function reference, as Markdown.
pub fn reference() -> String {
    let note =
        "The [Silver Tree dialect](silvertree.md) has these functions, and none of the others.\n\n";
    table::reference_section("Silver Tree", note, &FUNCTIONS)
}
