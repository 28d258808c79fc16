//! Declares what items do: their functions, effects, titles and modifiers.

use std::collections::BTreeMap;
use std::mem::discriminant;
use std::sync::Arc;

use ordain_syntax::ast::{self, ItemChange, MethodBody, Name};

use super::{
    Declarer, Definition, EffectForm, EffectSource, Form, FunctionSource, ItemBlocks, Super,
};
use crate::names::{Callable, Method, Unique};
use crate::{KindId, Map, Type};

/// A `modifier on Kind` in some content or in one of its items.
#[derive(Clone, Copy)]
pub struct ItemModifier<'a> {
    pub written: &'a ast::Modifier,
    pub holder: KindId,
    pub items: Items,
}

/// All the items of some content, or one of them.
#[derive(Clone, Copy)]
pub struct Items {
    pub content: KindId,
    pub only: Option<u32>,
}

/// The implementations of one function or effect of some content.
struct Implementations<'a> {
    /// The first declaration, whose signature all the others must have.
    first: &'a ast::Method,
    original: usize,
    /// The implementation of the items that have none of their own.
    default: usize,
    own: Map<u32, usize>,
}

impl<'a> Declarer<'a, '_> {
    pub fn declare_logic(&mut self) {
        let contents = std::mem::take(&mut self.out.contents);
        for all in &contents {
            self.declare_methods(all);
            self.declare_titles(all);
            self.declare_item_modifiers(all);
        }
        self.out.contents = contents;
    }

    fn declare_methods(&mut self, all: &ItemBlocks<'a>) {
        let (content, mut methods) = (all.kind, BTreeMap::<&str, Implementations>::new());
        for logic in &all.written.logic {
            for name in &logic.broken {
                let method =
                    Method { callable: Callable::Broken, default: 0, by_item: Arc::default() };
                self.symbols.names_mut().methods.insert((content, name.text.clone()), method);
            }
            for method in self.distinct(logic) {
                let items = Items { content, only: None };
                if let Some(known) = methods.get_mut(method.name.text.as_str()) {
                    known.default = self.replace_method(method, items, known, known.default);
                } else {
                    let index = self.define_method(method, items, None);
                    let known = Implementations {
                        first: method,
                        original: index,
                        default: index,
                        own: Map::default(),
                    };
                    methods.insert(&method.name.text, known);
                }
            }
        }
        for (item, blocks) in (0..).zip(&all.by_item) {
            let mut replaced = Map::default();
            for block in blocks {
                if block.change == ItemChange::Override {
                    replaced = methods
                        .iter_mut()
                        .filter_map(|(&name, known)| Some((name, known.own.remove(&item)?)))
                        .collect();
                }
                for method in self.distinct(&block.logic) {
                    let name = method.name.text.as_str();
                    self.session.index.note_field(
                        &self.symbols.schema[content],
                        name,
                        method.name.span,
                    );
                    let Some(known) = methods.get_mut(name) else {
                        if all
                            .written
                            .logic
                            .iter()
                            .flat_map(|logic| &logic.broken)
                            .any(|broken| broken.text == name)
                        {
                            continue;
                        }
                        let message = format!(
                            "`{}` has no function or effect `{name}`",
                            all.written.name.text
                        );
                        self.session
                            .error(method.name.span, "unknown-function", message)
                            .nearest(name, methods.keys().copied())
                            .or_hint(
                                "declare it in the content first, with what all other items do",
                            );
                        continue;
                    };
                    let of_replaced =
                        replaced.remove(name).filter(|_| block.change == ItemChange::Override);
                    let previous =
                        known.own.get(&item).copied().or(of_replaced).unwrap_or(known.default);
                    let index = self.replace_method(
                        method,
                        Items { content, only: Some(item) },
                        known,
                        previous,
                    );
                    known.own.insert(item, index);
                }
            }
        }
        for known in methods.into_values() {
            self.add_dispatcher(all, &known);
        }
    }

    /// Returns the methods of one block, and reports those that it declares twice.
    fn distinct(&mut self, logic: &'a ast::Logic) -> Vec<&'a ast::Method> {
        let mut declared = Unique::default();
        logic
            .methods
            .iter()
            .filter(|method| self.symbols.is_new(self.session, &mut declared, &method.name))
            .collect()
    }

    fn define_method(
        &mut self,
        method: &'a ast::Method,
        items: Items,
        original: Option<usize>,
    ) -> usize {
        let ast::Method { name, params, .. } = method;
        match &method.body {
            MethodBody::Formula(result, body) => {
                let form = Form::Method(items, original);
                self.add_function(FunctionSource {
                    form,
                    name,
                    params,
                    result: result.as_ref(),
                    body,
                })
            }
            MethodBody::Statements(body) => self.add_effect(EffectSource {
                form: EffectForm::Method(items),
                name,
                params,
                body,
            }),
        }
    }

    /// Declares a method in place of the implementation `previous`. Returns the index of the new
    /// one, or `previous` if the signatures differ.
    fn replace_method(
        &mut self,
        method: &'a ast::Method,
        items: Items,
        known: &Implementations,
        previous: usize,
    ) -> usize {
        let [own, first] = [method, known.first].map(|method| {
            self.symbols.enter_package(method.name.span);
            let types: Vec<_> = method
                .params
                .iter()
                .map(|param| self.symbols.value_type(self.session, &param.ty))
                .collect();
            (discriminant(&method.body), types)
        });
        if own != first {
            if !own.1.contains(&Type::Error) && !first.1.contains(&Type::Error) {
                let message =
                    format!("`{}` is declared differently for all items", method.name.text);
                self.session
                    .error(method.name.span, "wrong-arguments", message)
                    .related(known.first.name.span, "it is declared here")
                    .hint("start it with the same word, and give its parameters the same types");
            }
            return previous;
        }
        self.out.supers.insert(
            method.name.span,
            Super { callable: callable(method, previous), has_subject: true },
        );
        self.define_method(method, items, Some(known.original))
    }

    fn add_dispatcher(&mut self, all: &ItemBlocks, known: &Implementations<'a>) {
        let (content, ast::Method { name, params, body, .. }) = (all.kind, known.first);
        let dispatcher = match body {
            MethodBody::Formula(..) => self.define_later(Definition::Dispatcher(content, name)),
            MethodBody::Statements(_) => self.add_effect(EffectSource {
                form: EffectForm::Dispatcher(content),
                name,
                params,
                body: &[],
            }),
        };
        let by_item: Arc<[_]> = (0..all.by_item.len() as u32)
            .map(|item| known.own.get(&item).copied().unwrap_or(known.default))
            .collect();
        let method =
            Method { callable: callable(known.first, dispatcher), default: known.default, by_item };
        self.symbols.names_mut().methods.insert((content, name.text.clone()), method);
    }

    fn declare_titles(&mut self, all: &ItemBlocks<'a>) {
        let mut define = |name: &'a Name, title: &'a ast::Expr| {
            self.add_function(FunctionSource {
                form: Form::Title(all.kind),
                name,
                params: &[],
                result: None,
                body: title,
            })
        };
        let common = all.written.logic.iter().rev().find_map(|logic| logic.title.as_ref());
        let common = common.map(|title| define(&all.written.name, title));
        let titles = (0..all.by_item.len()).map(|item| {
            let own = all
                .in_force(item)
                .iter()
                .rev()
                .find_map(|block| Some((&block.name, block.logic.title.as_ref()?)));
            own.map(|(name, title)| define(name, title)).or(common)
        });
        let titles = titles.collect();
        if let Some(content) = &mut self.symbols.schema_mut()[all.kind].content {
            content.titles = titles;
        }
    }

    fn declare_item_modifiers(&mut self, all: &ItemBlocks<'a>) {
        let common = all.written.logic.iter().map(|logic| (None, logic));
        let own = (0..all.by_item.len()).flat_map(|item| {
            all.in_force(item).iter().map(move |block| (Some(item as u32), &block.logic))
        });
        for (only, logic) in common.chain(own) {
            for written in &logic.modifiers {
                self.symbols.enter_package(written.name.span);
                let Some(holder) = self.changing_kind(&written.subject.kind) else { continue };
                let (kind, content) = (&written.subject.kind, &all.written.name.text);
                if let Some(clause) = written.stacks.as_ref().or(written.condition.as_ref()) {
                    self.session
                        .error(
                            clause.span,
                            "bad-declaration",
                            "the modifier of an item is in force while the item is held",
                        )
                        .hint("for a condition, write `where`");
                } else if self.symbols.schema.held_columns(holder, all.kind).next().is_none() {
                    let message = format!(
                        "`{}` has no `held` field of `{content}`, so nothing would have this modifier",
                        kind.text
                    );
                    self.session.error(kind.span, "bad-modifier", message).hint(format!(
                        "put `held` before the field, as in `held items: set {content}`"
                    ));
                } else {
                    self.out.item_modifiers.push(ItemModifier {
                        written,
                        holder,
                        items: Items { content: all.kind, only },
                    });
                }
            }
        }
    }
}

fn callable(method: &ast::Method, index: usize) -> Callable {
    match method.body {
        MethodBody::Formula(..) => Callable::Fn(index),
        MethodBody::Statements(_) => Callable::Effect(index),
    }
}
