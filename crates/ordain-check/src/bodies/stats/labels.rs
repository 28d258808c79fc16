//! The names under which tooltips show the lines of modifiers.

use ecow::eco_format;
use ordain_syntax::ast;

use crate::bodies::BodyChecker;
use crate::bodies::env::{Env, Role};
use crate::declare::{Declarations, Items};
use crate::tree::{Expr, ExprKind};
use crate::{Attachments, KindId, Label, Type};

impl BodyChecker<'_> {
    /// Returns the labels of the declared modifiers, and then those of the items' modifiers.
    pub fn labels(&mut self, declarations: &Declarations) -> Vec<Label> {
        let schema = self.symbols.schema.clone();
        let declared = declarations.modifiers.iter().zip(&schema.modifiers);
        let mut labels: Vec<_> = declared
            .map(|(written, state)| {
                self.label(written, state.kind, state.attachments.as_ref(), None)
            })
            .collect();
        let of_items = declarations.item_modifiers.iter();
        labels
            .extend(of_items.map(|own| self.label(own.written, own.holder, None, Some(own.items))));
        labels
    }

    fn label(
        &mut self,
        written: &ast::Modifier,
        holder: KindId,
        attachments: Option<&Attachments>,
        items: Option<Items>,
    ) -> Label {
        let title = written.title.as_ref().map(|title| {
            let name = self.name_of_modifier(written, items);
            let env = Env {
                title: eco_format!("the title of `{}`", name.text),
                undrawable: Some("a title"),
                ..Env::default()
            };
            self.within(env, &name, |checker| {
                let (mut params, span) = (Vec::new(), title.span);
                let local = checker.add_param(&mut params, Type::Entity(holder));
                if let Some(items) = items {
                    checker.add_item_param(&mut params, items.content, span);
                }
                checker.env.bind_as(
                    local,
                    written.subject.name.as_ref(),
                    Type::Entity(holder),
                    Role::Entity(None),
                );
                let bindings = attachments.map_or(Vec::new(), |stacks| {
                    let ty = Type::Entity(stacks.kind);
                    let stack = Expr::new(
                        ExprKind::Local(checker.add_param(&mut params, ty.clone())),
                        ty,
                        span,
                    );
                    checker.bind_modifier_params(written, &stacks.params, &stack)
                });
                let text = checker.expect(title, &Type::Text);
                let body = checker.build().after(bindings, text, span);
                checker.add_function(checker.header(&name, params), body)
            })
        });
        Label { holder, content: items.map(|items| items.content), title }
    }
}
