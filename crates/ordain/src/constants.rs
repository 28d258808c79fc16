//! Overrides the values of `const` declarations with values from the host.

use std::collections::{BTreeMap, BTreeSet};

use ordain_syntax::ast::Decl;
use ordain_syntax::{Reporter, parse_file, quoted};

use crate::example::MOST_DEPTH;
use crate::{Diagnostic, Source, Value};

/// Rewrites the `const` declarations in the source text, so that the checker and explanations see
/// the new values as if a designer had typed them. Line numbers stay the same.
pub(crate) fn replace(
    sources: &mut [Source],
    values: &BTreeMap<String, Value>,
    nesting: u32,
) -> Vec<Diagnostic> {
    if values.is_empty() {
        return Vec::new();
    }
    let mut declared = BTreeSet::new();
    for source in sources {
        let mut text = String::new();
        let mut copied = 0;
        // Syntax errors are ignored here, as the checker parses again and reports them.
        for decl in parse_file(0, nesting, &mut Reporter::new(vec![source.clone()])).tree {
            let decl = if let Decl::Override(inner, _) = decl { *inner } else { decl };
            let Decl::Const { name, value: old, .. } = decl else { continue };
            if let Some(new) = values.get(name.text.as_str()).and_then(|new| literal(new, 0)) {
                let old = old.span.range();
                let breaks = "\n".repeat(source.text()[old.clone()].matches('\n').count());
                text += &source.text()[copied..old.start];
                text += &if breaks.is_empty() { new } else { format!("({new}{breaks})") };
                copied = old.end;
            }
            declared.insert(name.text);
        }
        if copied > 0 {
            *source = Source::new(source.name(), text + &source.text()[copied..]);
        }
    }
    let mistake = |(name, value): (&String, &Value)| {
        if !declared.contains(name.as_str()) {
            let message = format!("the rules have no constant `{name}`");
            let known = declared.iter().map(|known| known.as_str());
            return Some(Diagnostic::error("unknown-name", message).with_nearest(name, known));
        }
        literal(value, 0).is_none().then(|| {
            let message = format!("`{name}` must be a finite number, a bool, text or a list");
            Diagnostic::error("type-mismatch", message)
        })
    };
    values.iter().filter_map(mistake).collect()
}

/// Returns the value as an Ordain literal, or `None` if no literal can express it.
fn literal(value: &Value, depth: u32) -> Option<String> {
    Some(match value {
        Value::Number(number) if number.is_finite() => format!("{number}"),
        Value::Bool(truth) => truth.to_string(),
        Value::Text(text) if !text.contains('\r') => quoted(text),
        Value::List(items) if depth < MOST_DEPTH => {
            let items = items.iter().map(|item| literal(item, depth + 1));
            format!("[{}]", items.collect::<Option<Vec<_>>>()?.join(", "))
        }
        _ => return None,
    })
}
