//! Declares what an `override` has replaced, where the replacement calls it as `super`.

use ordain_syntax::Span;
use ordain_syntax::ast::{self, Decl};

use super::{Declarer, EffectForm, EffectSource, Form, FunctionSource};
use crate::merge::{Replaced, span_of};
use crate::names::Callable;

/// What `super` means in one declaration.
#[derive(Clone, Copy)]
pub struct Super {
    pub callable: Callable,
    /// Whether it takes the declaration's entity or item before the written arguments.
    pub has_subject: bool,
}

impl<'a> Declarer<'a, '_> {
    /// Each of `replaced` comes with the span of its replacement's name.
    pub fn declare_supers(&mut self, replaced: &'a [(Span, Replaced)]) {
        for (replacement, replaced) in replaced {
            let found = match replaced {
                Replaced::Decl(decl) if let Decl::Modifier(modifier) = &**decl => {
                    self.out.replaced_modifiers.insert(*replacement, modifier);
                    None
                }
                Replaced::Decl(decl) => self.replaced_declaration(decl),
                Replaced::Derived(kind, name, body) => {
                    self.symbols.schema.kind_named(kind).map(|kind| {
                        let source = FunctionSource {
                            form: Form::Derived(kind),
                            name,
                            params: &[],
                            result: None,
                            body,
                        };
                        Super {
                            callable: Callable::Fn(self.add_function(source)),
                            has_subject: true,
                        }
                    })
                }
            };
            self.out.supers.extend(found.map(|found| (*replacement, found)));
        }
    }

    fn replaced_declaration(&mut self, decl: &'a Decl) -> Option<Super> {
        self.symbols.enter_package(span_of(decl));
        let callable = if let Decl::Fn { name, params, result, body } = decl {
            Callable::Fn(self.add_function(FunctionSource {
                form: Form::Fn,
                name,
                params,
                result: result.as_ref(),
                body,
            }))
        } else if let Decl::Const { name, ty, value } = decl {
            Callable::Fn(self.add_function(FunctionSource {
                form: Form::Const,
                name,
                params: &[],
                result: ty.as_ref(),
                body: value,
            }))
        } else if let Decl::Effect { name, params, body } = decl {
            Callable::Effect(self.add_effect(EffectSource {
                form: EffectForm::Plain,
                name,
                params,
                body,
            }))
        } else if let Decl::Rule(ast::Rule { name, body, .. }) = decl {
            Callable::Effect(self.add_effect(EffectSource {
                form: EffectForm::Plain,
                name,
                params: &[],
                body,
            }))
        } else if let Decl::Event(ast::Event { name, params, subject, body, .. })
        | Decl::Action(ast::Action { name, params, subject, body, .. }) = decl
        {
            let kind = self.symbols.kind_of_subject(self.session, subject.as_ref())?;
            let form =
                EffectForm::About(kind, subject.as_ref().and_then(|subject| subject.name.as_ref()));
            let callable =
                Callable::Effect(self.add_effect(EffectSource { form, name, params, body }));
            return Some(Super { callable, has_subject: true });
        } else {
            return None;
        };
        Some(Super { callable, has_subject: false })
    }
}
