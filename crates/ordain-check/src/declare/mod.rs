//! The second pass: builds the schema and names every declaration, so that any body may refer to
//! any other. No formula is checked here.

mod actions;
mod bounds;
mod collections;
mod events;
mod fields;
mod hidden;
mod items;
mod methods;
mod modifiers;
mod reactions;
mod supers;

pub use items::ItemBlocks;
pub use methods::{ItemModifier, Items};
pub use supers::Super;

use std::sync::Arc;

use ordain_syntax::Span;
use ordain_syntax::ast::{self, Decl, Name};

use crate::merge::Replaced;
use crate::names::homes::{CALLABLES, RULES, TESTS, THINGS};
use crate::names::{Callable, Symbols, Thing, Unique};
use crate::session::Session;
use crate::tree::{Extern, Trigger};
use crate::{Enum, EnumId, FieldId, ItemTables, KindId, Map};

/// The declarations that later passes still have to check. A resolved name is an index into one of
/// these lists.
#[derive(Default)]
pub struct Declarations<'a> {
    pub functions: Vec<Definition<'a>>,
    pub effects: Vec<EffectSource<'a>>,
    pub externs: Vec<Arc<Extern>>,
    /// The stored fields, whose defaults and ranges can be evaluated only after the constants.
    pub fields: Vec<(FieldId, &'a ast::Field)>,
    pub modifiers: Vec<&'a ast::Modifier>,
    pub item_modifiers: Vec<ItemModifier<'a>>,
    pub contents: Vec<ItemBlocks<'a>>,
    pub actions: Vec<&'a ast::Action>,
    /// What `super` means in the declaration whose name has this span.
    pub supers: Map<Span, Super>,
    /// The same for modifiers.
    pub replaced_modifiers: Map<Span, &'a ast::Modifier>,
    /// How many of `effects`, from the first on, are declared with `effect`.
    pub declared_effects: usize,
    pub events: Vec<&'a ast::Event>,
    pub reactions: Vec<(Trigger, &'a ast::Reaction)>,
    pub rules: Vec<&'a ast::Rule>,
    pub setups: Vec<(Span, &'a [ast::Stmt])>,
    /// Each migration's version, as written, and its body.
    pub migrations: Vec<(&'a Name, &'a [ast::Stmt])>,
    pub tests: Vec<&'a ast::Test>,
}

#[derive(Clone, Copy)]
pub enum Definition<'a> {
    Written(FunctionSource<'a>),
    /// A stat with these parameters. With none it is the stat as it is read bare.
    Stat(FieldId, &'a Name, &'a [ast::Param]),
    /// The function of some content that calls an item's own function of this name.
    Dispatcher(KindId, &'a Name),
    /// The values of the parameter with this index, of an action on this kind.
    Range(&'a ast::Action, KindId, usize),
    /// Whether an action on this kind is offered and open.
    Can(&'a ast::Action, KindId),
    /// The `where` of a standing modifier on this kind.
    Standing(&'a ast::Modifier, KindId),
    /// The first holder for which the line with this index applies.
    FirstHolder(usize),
    /// The formula for one bound of a field's range. The bool is `true` for the upper bound.
    Bound(FieldId, &'a ast::Expr, bool),
    /// The contribution to a stat of the modifier line with this index.
    Line(usize),
    /// The test of whether an entity is eligible for the event with this index in the schema.
    Eligible(usize, &'a ast::Event),
}

#[derive(Clone, Copy)]
pub struct FunctionSource<'a> {
    pub form: Form,
    pub name: &'a Name,
    pub params: &'a [ast::Param],
    pub result: Option<&'a ast::Type>,
    pub body: &'a ast::Expr,
}

/// How a function is declared.
#[derive(Clone, Copy)]
pub enum Form {
    Const,
    Fn,
    Derived(KindId),
    /// A function of items, with the index of its first declaration if it replaces one.
    Method(Items, Option<usize>),
    /// The `title` of one or all items of this content.
    Title(KindId),
}

#[derive(Clone, Copy)]
pub enum EffectForm<'a> {
    Plain,
    /// The statements of a replaced event or action, with the kind that it is on and its `as` name.
    About(KindId, Option<&'a Name>),
    Method(Items),
    /// The effect of some content that calls an item's own effect of the same name.
    Dispatcher(KindId),
}

#[derive(Clone, Copy)]
pub struct EffectSource<'a> {
    pub form: EffectForm<'a>,
    pub name: &'a Name,
    pub params: &'a [ast::Param],
    pub body: &'a [ast::Stmt],
}

struct Declarer<'a, 's> {
    session: &'s mut Session,
    symbols: &'s mut Symbols,
    tables: &'s dyn ItemTables,
    out: Declarations<'a>,
}

/// Fills `symbols` with the schema and the names.
pub fn declare<'a>(
    session: &mut Session,
    symbols: &mut Symbols,
    tables: &dyn ItemTables,
    decls: &'a [Decl],
    replaced: &'a [(Span, Replaced)],
) -> Declarations<'a> {
    let mut declarer = Declarer { session, symbols, tables, out: Declarations::default() };
    // Types come first, as every other declaration may name them.
    declarer.declare_types(decls);
    declarer.declare_callables(decls);
    declarer.out.declared_effects = declarer.out.effects.len();
    declarer.declare_logic();
    declarer.declare_supers(replaced);
    declarer.declare_actions(decls);
    declarer.declare_modifiers(decls);
    declarer.declare_events(decls);
    declarer.declare_routines(decls);
    declarer.out
}

impl<'a> Declarer<'a, '_> {
    /// Collects the setups, migrations, reactions, rules and tests: the bodies that the engine runs
    /// and that no formula can name.
    fn declare_routines(&mut self, decls: &'a [Decl]) {
        let (mut rules, mut tests) = (Unique::default(), Unique::default());
        for decl in decls {
            match decl {
                Decl::Setup { span, body } => self.out.setups.push((*span, body)),
                Decl::Migrate { version, body } => self.out.migrations.push((version, body)),
                Decl::Reaction(written) => self.declare_reaction(written),
                Decl::Rule(rule) => {
                    self.symbols.is_new_in(self.session, RULES, &mut rules, &rule.name);
                    self.out.rules.push(rule);
                }
                Decl::Test(test) => {
                    if self.symbols.is_new_in(self.session, TESTS, &mut tests, &test.name) {
                        self.out.tests.push(test);
                    }
                }
                Decl::Enum { .. }
                | Decl::Global(_)
                | Decl::Const { .. }
                | Decl::Fn { .. }
                | Decl::Extern { .. }
                | Decl::Kind(_)
                | Decl::Effect { .. }
                | Decl::Modifier(_)
                | Decl::Event(_)
                | Decl::Action(_)
                | Decl::Item(_)
                | Decl::Extend(_)
                | Decl::Override(..)
                | Decl::Disable { .. }
                | Decl::Broken(_) => {}
            }
        }
    }

    pub fn add_function(&mut self, source: FunctionSource<'a>) -> usize {
        self.define_later(Definition::Written(source))
    }

    pub fn add_effect(&mut self, source: EffectSource<'a>) -> usize {
        self.out.effects.push(source);
        self.out.effects.len() - 1
    }

    pub fn define_later(&mut self, definition: Definition<'a>) -> usize {
        self.out.functions.push(definition);
        self.out.functions.len() - 1
    }

    fn declare_types(&mut self, decls: &'a [Decl]) {
        let mut declared = Unique::default();
        let (mut kinds, mut globals) = (Vec::new(), Vec::new());
        self.symbols.add_kind("global".into());
        for decl in decls {
            match decl {
                Decl::Enum { name, members }
                    if self.symbols.is_new_in(self.session, THINGS, &mut declared, name) =>
                {
                    self.add_enum(name, members)
                }
                Decl::Kind(kind)
                    if self.symbols.is_new_in(self.session, THINGS, &mut declared, &kind.name) =>
                {
                    let id = self.symbols.add_kind(kind.name.text.clone());
                    self.symbols.schema_mut()[id].was =
                        kind.was.iter().map(|name| name.text.clone()).collect();
                    self.symbols.name_thing(&kind.name, Thing::Kind(id));
                    kinds.push((id, kind));
                }
                Decl::Global(field)
                    if self.symbols.is_new_in(self.session, THINGS, &mut declared, &field.name) =>
                {
                    globals.push(field)
                }
                Decl::Const { name, ty, value }
                    if self.symbols.is_new_in(self.session, THINGS, &mut declared, name) =>
                {
                    let source = FunctionSource {
                        form: Form::Const,
                        name,
                        params: &[],
                        result: ty.as_ref(),
                        body: value,
                    };
                    let index = self.add_function(source);
                    self.symbols.name_thing(name, Thing::Const(index));
                }
                Decl::Enum { .. }
                | Decl::Global(_)
                | Decl::Const { .. }
                | Decl::Fn { .. }
                | Decl::Extern { .. }
                | Decl::Kind(_)
                | Decl::Setup { .. }
                | Decl::Migrate { .. }
                | Decl::Rule(_)
                | Decl::Effect { .. }
                | Decl::Modifier(_)
                | Decl::Reaction(_)
                | Decl::Event(_)
                | Decl::Test(_)
                | Decl::Action(_)
                | Decl::Item(_)
                | Decl::Extend(_)
                | Decl::Override(..)
                | Decl::Disable { .. }
                | Decl::Broken(_) => {}
            }
        }
        for decl in decls {
            if let Decl::Broken(name) = decl {
                self.symbols.name_thing(name, Thing::Broken);
            }
        }

        self.declare_items(decls, &kinds);
        for written in globals {
            let field = self.add_field(KindId::GLOBALS, written);
            self.symbols.name_thing(&written.name, Thing::Global(field));
        }
        kinds.iter().for_each(|&(id, kind)| self.add_members(id, kind));
        self.break_parent_cycles(&kinds);
    }

    fn add_enum(&mut self, name: &Name, members: &[ast::Member]) {
        let mut declared = Unique::default();
        let members: Vec<_> = members
            .iter()
            .filter(|member| self.symbols.is_new(self.session, &mut declared, &member.name))
            .collect();
        if members.is_empty() {
            self.session
                .error(name.span, "bad-declaration", format!("`{}` has no members", name.text))
                .hint("list at least one between the braces");
        }
        self.symbols.name_thing(name, Thing::Enum(EnumId(self.symbols.schema.enums.len() as u32)));
        let names = members.iter().map(|member| member.name.text.clone()).collect();
        let mut added = Enum::new(name.text.clone(), names);
        for (member, at) in members.iter().zip(0..) {
            for earlier in &member.was {
                let heir = *added.by_earlier_name.entry(earlier.text.clone()).or_insert(at);
                if heir != at {
                    let message = format!("two members say that they were `{}`", earlier.text);
                    self.session
                        .error(earlier.span, "duplicate-name", message)
                        .related(members[heir as usize].name.span, "this is the other")
                        .hint("keep one `was`, and tell the entities apart in a `migrate`");
                }
            }
        }
        let home = self.symbols.package_at(name.span);
        for (member, at) in members.iter().zip(0..) {
            let package = self.symbols.package_at(member.name.span);
            if package != home {
                added.added_by.insert(at, self.symbols.packages[package].name.clone());
            }
        }
        self.symbols.schema_mut().enums.push(added);
    }

    fn declare_callables(&mut self, decls: &'a [Decl]) {
        let mut declared = Unique::default();
        for decl in decls {
            let (name, callable) = match decl {
                Decl::Fn { name, params, result, body } => {
                    let source = FunctionSource {
                        form: Form::Fn,
                        name,
                        params,
                        result: result.as_ref(),
                        body,
                    };
                    (name, Callable::Fn(self.add_function(source)))
                }
                Decl::Extern { name, params, result } => {
                    self.symbols.enter_package(name.span);
                    let (index, params, result) = (
                        self.out.externs.len(),
                        self.symbols.params(self.session, params),
                        self.symbols.value_type(self.session, result),
                    );
                    self.out.externs.push(Arc::new(Extern {
                        index,
                        name: name.text.clone(),
                        span: name.span,
                        params,
                        result,
                    }));
                    (name, Callable::Extern(index))
                }
                Decl::Effect { name, params, body } => (
                    name,
                    Callable::Effect(self.add_effect(EffectSource {
                        form: EffectForm::Plain,
                        name,
                        params,
                        body,
                    })),
                ),
                Decl::Broken(name) => {
                    self.symbols.name_callable(name, Callable::Broken);
                    continue;
                }
                Decl::Enum { .. }
                | Decl::Global(_)
                | Decl::Const { .. }
                | Decl::Kind(_)
                | Decl::Setup { .. }
                | Decl::Migrate { .. }
                | Decl::Rule(_)
                | Decl::Modifier(_)
                | Decl::Reaction(_)
                | Decl::Event(_)
                | Decl::Test(_)
                | Decl::Action(_)
                | Decl::Item(_)
                | Decl::Extend(_)
                | Decl::Override(..)
                | Decl::Disable { .. } => continue,
            };
            self.symbols.is_new_in(self.session, CALLABLES, &mut declared, name);
            self.symbols.name_callable(name, callable);
        }
    }
}
