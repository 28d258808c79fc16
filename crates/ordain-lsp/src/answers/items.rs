//! Describes an item as the block that its rows, blocks and defaults amount to.

use ordain::internal::{Precedence, precedence};
use ordain_builtins::{Arith, Datum, format_number};
use ordain_check::index::{Space, Symbol};
use ordain_check::{Adjustment, Field, Schema, Type};
use ordain_syntax::quoted;

use crate::analysis::Analysis;

/// Returns the block and a sentence about the item, or `None` if `symbol` is no item.
pub(super) fn describe(analysis: &Analysis, symbol: &Symbol) -> Option<(String, String)> {
    let Symbol::Named(Space::Members(owner), name) = symbol else { return None };
    let ((kind, content), schema) = (analysis.content(owner)?, &*analysis.index.schema);
    let (item, rows) = (content.items.member(name)?, analysis.rows(symbol));
    let mut lines = vec![format!("{owner} {} {{", quoted(name))];
    for id in schema.declared_fields(kind).filter(|&id| !schema.is_in_key(id)) {
        let field = &schema[id];
        let mut in_force = (rows.iter().rev())
            .filter(|row| precedence(content, item, id, row.package) == Precedence::Applies);
        let (package, value) = in_force
            .find_map(|row| Some((row.package, cell(field, row.cell(&field.name)?))))
            .unwrap_or_else(|| {
                let given = content.values.get(&(item, id));
                (0, literal(schema, given.map_or(&field.default, |given| &given.value), &field.ty))
            });
        lines.push(format!("  {} = {value}", field.name));
        for Adjustment { op, operand, is_percent, .. } in
            content.adjustments_from(package, (item, id))
        {
            let sign = match op {
                Arith::Add => '+',
                Arith::Sub => '-',
                Arith::Mul => '*',
                _ => '/',
            };
            let (operand, unit) =
                (literal(schema, operand, &field.ty), if *is_percent { "%" } else { "" });
            lines.push(format!("  {} {sign}= {operand}{unit}", field.name));
        }
    }
    lines.push("}".into());
    let state = if content.disabled.contains(&item) { "A disabled" } else { "An" };
    Some((lines.join("\n"), format!("{state} item of `{owner}`.")))
}

fn cell(field: &Field, text: &str) -> String {
    if field.collection.is_some() {
        format!("[{text}]")
    } else if matches!(field.ty, Type::Number | Type::Bool) {
        text.into()
    } else {
        quoted(text)
    }
}

fn literal(schema: &Schema, value: &Datum, ty: &Type) -> String {
    match value {
        Datum::Number(number) => format_number(*number),
        Datum::Text(text) => quoted(text),
        Datum::List(elements) => {
            let ty = ty.element().unwrap_or(ty);
            let all: Vec<_> = elements.iter().map(|own| literal(schema, own, ty)).collect();
            format!("[{}]", all.join(", "))
        }
        Datum::Object(_) => "…".into(),
        Datum::Word(word) if *ty == Type::Bool => (*word == 1).to_string(),
        Datum::Word(word) => {
            let name = schema.members(ty).and_then(|all| all.members.get(*word as usize));
            name.map_or("none".into(), |name| quoted(name))
        }
    }
}
