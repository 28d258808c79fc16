//! The text of `condition else "text"`, with the Fluent message that may replace it.

use ecow::{EcoString, eco_format};
use ordain_syntax::ast::{self, ExprKind as Ast};

use crate::Type;
use crate::bodies::BodyChecker;
use crate::tree::{Expr, Reason, reason_id};

impl BodyChecker<'_> {
    pub(super) fn reason(&mut self, written: &ast::Expr) -> Reason {
        let outer = self.env.undrawable.replace("a reason");
        let reason = if let Ast::Template(parts) = &written.kind {
            let checked: Vec<_> = parts.iter().map(|part| self.maybe(part)).collect();
            let (mut words, mut variables) = (String::new(), Vec::new());
            for (part, value) in parts.iter().zip(&checked) {
                if let Ast::Text(piece) = &part.kind {
                    words += piece;
                    continue;
                }
                let name = variable_name(part, &variables);
                words += &format!(" {name} ");
                variables.push((name, value.clone()));
            }
            let text = self.build().template(checked, written.span);
            self.worded_reason(text, &words, variables)
        } else {
            let text = self.expect(written, &Type::Text);
            if let Ast::Text(words) = &written.kind {
                self.worded_reason(text, words, Vec::new())
            } else {
                self.session.usage.reasons.is_open = true;
                Reason { text, is_fallback: false, message: None, variables: Vec::new() }
            }
        };
        self.env.undrawable = outer;
        reason
    }

    /// Builds a reason whose message is named after `words`.
    pub fn worded_reason(
        &mut self,
        text: Expr,
        words: &str,
        variables: Vec<(EcoString, Expr)>,
    ) -> Reason {
        let id = reason_id(words);
        let known = self.session.usage.reasons.variables.entry(id.clone()).or_default();
        known.extend(variables.iter().map(|(name, _)| name.clone()));
        Reason { text, is_fallback: false, message: Some(id), variables }
    }
}

/// Names a part in braces after the name or the field that it ends in, or else `value`. A name that
/// is taken gets the part's number.
fn variable_name(part: &ast::Expr, earlier: &[(EcoString, Expr)]) -> EcoString {
    let name = match &part.kind {
        Ast::Name(name) => name.as_str(),
        Ast::Field(_, field) => &field.text,
        Ast::It => "it",
        _ => "value",
    };
    match earlier.iter().any(|(taken, _)| taken == name) {
        true => eco_format!("{name}{}", earlier.len() + 1),
        false => name.into(),
    }
}
