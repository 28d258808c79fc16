//! Statements.

mod all_keys;
mod assign;
mod spawn;
mod transfer;

pub(super) use assign::arith_of;

use ecow::EcoString;
use ordain_builtins::table;
use ordain_syntax::Span;
use ordain_syntax::ast::{self, StmtKind as Ast};

use crate::bodies::BodyChecker;
use crate::bodies::env::Role;
use crate::names::Callable;
use crate::names::homes::CALLABLES;
use crate::tree::{Block, Command, Scope, Source, Stmt, StmtKind};
use crate::{Type, build};

impl BodyChecker<'_> {
    pub fn block(&mut self, block: &[ast::Stmt]) -> Block {
        let destroy = block.iter().position(|stmt| matches!(stmt.kind, Ast::Destroy));
        if let Some([destroy, next, ..]) = destroy.map(|at| &block[at..]) {
            self.session
                .error(
                    destroy.span,
                    "destroy-not-last",
                    "`destroy` must be the last statement of its block",
                )
                .related(next.span, "this would never run")
                .hint("move `destroy` to the end");
        }
        self.env.depth += 1;
        self.env.deepest = self.env.deepest.max(self.env.depth);
        let block = self.scoped(|checker| {
            let mut stmts = Vec::new();
            for stmt in block {
                checker.symbols.enter_package(stmt.span);
                stmts.extend(
                    checker
                        .deeper(|own| own.statement(stmt))
                        .map(|kind| Stmt { kind, span: stmt.span }),
                );
                if let Ast::Let { name, .. } = &stmt.kind {
                    stmts.extend(checker.keep_event_let(name));
                }
            }
            stmts
        });
        self.env.depth -= 1;
        block
    }

    /// Checks one statement. Returns `None` if an error prevents building it.
    ///
    /// The large cases are never inlined. Otherwise every level of nesting would take the stack that
    /// all of them need, which is more than WebAssembly has.
    fn statement(&mut self, stmt: &ast::Stmt) -> Option<StmtKind> {
        Some(match &stmt.kind {
            Ast::Assign { target, op, value, percent } => {
                self.assignment(target, *op, value, *percent)?
            }
            Ast::Let { name, value } => {
                let (local, value) = self.binding(name, value);
                StmtKind::Let(local, value)
            }
            Ast::Transfer { amount, from, to } => self.transfer(amount, [from, to])?,
            Ast::If { arms, otherwise } => StmtKind::If {
                arms: arms
                    .iter()
                    .map(|(condition, block)| {
                        (self.expect(condition, &Type::Bool), self.block(block))
                    })
                    .collect(),
                otherwise: self.block(otherwise),
            },
            Ast::Repeat { count, body } => {
                let count = self.expect_count(count);
                self.scoped(|checker| {
                    let counter = checker.env.bind(None, Type::Number, Role::Counter);
                    StmtKind::Repeat { count, counter, body: checker.block(body) }
                })
            }
            Ast::Scope { set, ensure, body } => self.scope(set, *ensure, body),
            Ast::Call { owner, name, args } => {
                self.effect_call(owner.as_ref(), name, args, stmt.span)?
            }
            Ast::Take { name, args } => self.take(name, args, stmt.span)?,
            Ast::TakeOne { pick, among } => self.take_one(*pick, among, stmt.span)?,
            Ast::Spawn { kind, name, fields } => {
                self.spawn(kind, name.as_ref(), fields, stmt.span)?
            }
            Ast::Destroy => self.destroy(stmt.span)?,
            Ast::Attach { name, args, ticks } => {
                self.attach(name, args, ticks.as_ref(), stmt.span)?
            }
            Ast::Detach(name) => self.detach(name)?,
            Ast::Fire { name, args, delay } => self.fire(name, args, delay.as_ref(), stmt.span)?,
            Ast::Advance(ticks) => self.advance(ticks.as_ref(), stmt.span)?,
            Ast::Expect(condition) => self.expectation(condition, stmt.span)?,
            Ast::Log(message) => self.log(message),
            Ast::Emit { name, args } => {
                StmtKind::Emit(name.text.clone(), args.iter().map(|arg| self.maybe(arg)).collect())
            }
        })
    }

    fn is_in_test(&mut self, word: &str, span: Span) -> bool {
        if !self.env.is_test {
            self.session
                .error(span, "bad-call", format!("`{word}` belongs in a test"))
                .hint("write `test \"what it shows\" { … }`");
        }
        self.env.is_test
    }

    fn advance(&mut self, ticks: Option<&ast::Expr>, span: Span) -> Option<StmtKind> {
        let ticks = ticks.map_or(build::number(1.0, span), |ticks| self.expect_count(ticks));
        if self.env.opened().any(|open| open.role != Role::Counter) {
            self.session
                .error(
                    span,
                    "bad-scope",
                    "`advance` runs the whole world, so it cannot stand in a scope",
                )
                .hint("move it out");
        }
        self.is_in_test("advance", span).then(|| StmtKind::Command(Command::Advance, vec![ticks]))
    }

    fn expectation(&mut self, condition: &ast::Expr, span: Span) -> Option<StmtKind> {
        let condition = self.expect(condition, &Type::Bool);
        self.is_in_test("expect", span).then(|| StmtKind::Command(Command::Expect, vec![condition]))
    }

    fn log(&mut self, message: &ast::Expr) -> StmtKind {
        let value = self.maybe(message);
        StmtKind::Log(if value.ty == Type::Text {
            value
        } else {
            self.build().template(vec![value], message.span)
        })
    }

    fn destroy(&mut self, span: Span) -> Option<StmtKind> {
        let entity = self.env.entities().next().map(|(binding, _)| binding.read(span));
        if entity.is_none() && !self.env.is_lost() {
            self.session
                .error(
                    span,
                    "no-entity",
                    "`destroy` removes the innermost entity, but there is none here",
                )
                .hint("open a scope on it: `link { destroy }`");
        }
        let entity = entity?;
        (!self.is_unchangeable(entity.ty.kind()?, "destroyed", span))
            .then_some(StmtKind::Destroy(entity))
    }

    #[inline(never)]
    fn scope(&mut self, set: &ast::Set, ensure: bool, body: &[ast::Stmt]) -> StmtKind {
        // The limit is evaluated once for each enclosing row, so it is checked before the scope's
        // own entity is bound.
        let limit = set.limit.as_ref().map(|limit| self.expect_count(limit));
        self.scoped(|checker| {
            let selection =
                if ensure { checker.open_ensure(set) } else { checker.open_clauses(set, true) };
            if let Source::Link(entity) = &selection.source {
                checker.env.locals.note_alias(selection.element, entity);
            }
            let order =
                set.order.as_ref().map(|key| checker.expr(key)).map(|key| checker.sort_key(key));
            let (descending, one_by_one) = (set.descending, set.one_by_one.is_some());
            StmtKind::Scope(Box::new(Scope {
                selection,
                order,
                descending,
                limit,
                one_by_one,
                body: checker.block(body),
            }))
        })
    }

    /// Notes a call of effects that nest `depth` blocks deep. Returns `false` if that is too deep here.
    pub fn descend(&mut self, depth: u32, span: Span) -> bool {
        let is_allowed = self.env.depth + depth <= self.session.limits.depth();
        if is_allowed {
            self.env.deepest = self.env.deepest.max(self.env.depth + depth);
        } else {
            self.build().too_deep(span);
        }
        is_allowed
    }

    #[inline(never)]
    fn effect_call(
        &mut self,
        owner: Option<&ast::Expr>,
        name: &ast::Name,
        args: &[ast::Expr],
        span: Span,
    ) -> Option<StmtKind> {
        let callee = match owner.map(|owner| self.expr(owner)) {
            Some(owner) => Some(self.method_of(owner, name)),
            None => self.callee(name),
        };
        let (callable, subject) = callee.map(|callee| (callee.callable, callee.subject)).unzip();
        let is_builtin = table::all().any(|builtin| builtin.name == name.text);
        match (callable, args) {
            (Some(Callable::Effect(index)), _) => {
                if let Some(effect) = self.effect(index, name.span) {
                    let args =
                        self.arguments_after(subject.flatten(), name, &effect.header, args, span);
                    return self
                        .descend(effect.depth, span)
                        .then_some(StmtKind::Call(effect, args));
                }
            }
            (None, _) if self.symbols.names.actions.contains_key(&name.text) => {
                self.session
                    .error(name.span, "bad-call", format!("`{}` is an action", name.text))
                    .hint("write `take` before it");
            }
            (Some(Callable::Broken), _) => {}
            (None, [message]) if name.text == "log" => return Some(self.log(message)),
            (None, [condition]) if name.text == "expect" => {
                return self.expectation(condition, span);
            }
            (None, [ticks]) if name.text == "advance" => return self.advance(Some(ticks), span),
            (None, _)
                if self.symbols.is_withheld(self.session, CALLABLES, &name.text, name.span) => {}
            (None, _) if !is_builtin => {
                let effects = self.symbols.names.callables.keys().map(EcoString::as_str);
                self.session.error(name.span, "unknown-effect", format!("unknown effect `{}`", name.text))
                    .nearest(&name.text, effects)
                    .or_hint("declare it with `effect name(…) { … }`; to show text, write `log \"text\"`");
            }
            _ => {
                self.session
                    .error(
                        name.span,
                        "bad-call",
                        format!("`{}` gives a value and changes nothing", name.text),
                    )
                    .hint(format!("store its result: `field = {}(…)`", name.text));
            }
        }
        self.skip_call(args, span);
        None
    }
}
