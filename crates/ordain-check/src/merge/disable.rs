//! Applies `disable` to declarations.

use ordain_syntax::ast::{self, Decl, Name};

use super::{CAN_BE_DISABLED, Merger, namespace};

impl Merger<'_> {
    /// Applies a `disable`. Except for a test, the declaration remains but does nothing, so that
    /// rules and saves that name it stay valid.
    pub(super) fn disable(&mut self, what: Option<&Name>, name: &Name) {
        let exists = |word: &&'static str| self.merged_place(word, name).is_some();
        let mut words: Vec<_> = match what {
            Some(what) => CAN_BE_DISABLED.into_iter().filter(|word| what.text == *word).collect(),
            None => CAN_BE_DISABLED.into_iter().filter(exists).collect(),
        };
        // Prefer visible declarations, so that an unrelated mod's use of this name does not make it
        // ambiguous.
        let is_usable = |word: &&str| self.symbols.sees(&namespace(word), &name.text);
        if words.iter().any(is_usable) {
            words.retain(is_usable);
        }
        let word = match (&words[..], what) {
            ([word], _) => word,
            ([], None) if !["fn", "const", "global", "kind", "enum"].iter().any(exists) => "rule",
            ([], _) => {
                let message = "only a rule, an event, an action, a modifier, an effect, a test or an item can be disabled";
                self.session
                    .error(what.unwrap_or(name).span, "bad-declaration", message)
                    .hint("to change anything else, `override` it");
                return;
            }
            ([word, ..], _) => {
                let message = format!("several declarations are named `{}`", name.text);
                self.session
                    .error(name.span, "ambiguous-name", message)
                    .hint(format!("say which: `disable {word} {}`", name.text));
                return;
            }
        };
        let Some(place) = self.target("disables", word, name) else { return };
        let never = || ast::Expr { kind: ast::ExprKind::Bool(false), span: name.span };
        match &mut self.decls[place] {
            Some(Decl::Rule(ast::Rule { body, .. }) | Decl::Effect { body, .. }) => body.clear(),
            Some(Decl::Modifier(modifier)) => {
                modifier.body.clear();
                modifier.standing = modifier
                    .standing
                    .take()
                    .map(|condition| ast::Expr { span: condition.span, ..never() });
                modifier.condition = modifier
                    .condition
                    .take()
                    .map(|condition| ast::Expr { span: condition.span, ..never() });
            }
            Some(Decl::Action(action)) => {
                action.filter = Some(ast::Expr { span: action.name.span, ..never() })
            }
            Some(Decl::Event(event)) => {
                (event.filter, event.mean) =
                    (Some(ast::Expr { span: event.name.span, ..never() }), None);
            }
            Some(
                Decl::Enum { .. }
                | Decl::Global(_)
                | Decl::Const { .. }
                | Decl::Fn { .. }
                | Decl::Extern { .. }
                | Decl::Kind(_)
                | Decl::Setup { .. }
                | Decl::Migrate { .. }
                | Decl::Reaction(_)
                | Decl::Item(_)
                | Decl::Test(_)
                | Decl::Extend(_)
                | Decl::Override(..)
                | Decl::Disable { .. }
                | Decl::Broken(_),
            )
            | None => self.decls[place] = None,
        }
    }
}
