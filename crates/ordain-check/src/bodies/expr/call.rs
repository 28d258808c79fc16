//! Calls of declared and built-in functions.

use ecow::EcoString;
use ordain_builtins::{Arith, Body, Builtin, Compare, Fold, Shape, table};
use ordain_syntax::wording::counted;
use ordain_syntax::{Span, ast};

use crate::bodies::BodyChecker;
use crate::bodies::methods::Callee;
use crate::names::homes::CALLABLES;
use crate::names::{Callable, habits};
use crate::tree::{Expr, ExprKind};
use crate::{Type, build};

/// A roll of at most this many dice is unrolled into a sum of single dice, which can be vectorised.
const MOST_UNROLLED_DICE: f64 = 12.0;

impl BodyChecker<'_> {
    pub fn call(&mut self, name: &ast::Name, args: &[ast::Expr], span: Span) -> Expr {
        match (self.callee(name), name.text.as_str()) {
            (Some(callee), _) => self.call_of(callee, name, args, span),
            (None, query @ ("has" | "stacks" | "ticks_left")) => {
                self.modifier_query(query, args, span)
            }
            (None, "base") => self.base(args, span),
            (None, "can") => self.can(args, span),
            (None, _) => self.builtin_call(name, args, span),
        }
    }

    pub fn call_of(
        &mut self,
        callee: Callee,
        name: &ast::Name,
        args: &[ast::Expr],
        span: Span,
    ) -> Expr {
        match callee.callable {
            Callable::Fn(index) => {
                self.session.usage.callables.insert(name.text.clone());
                let Some(function) = self.function(index, name.span) else {
                    return self.skip_call(args, span);
                };
                let takes_nothing = args.is_empty() && function.header.params.is_empty();
                if name.text == "super" && takes_nothing && function.body.constant().is_some() {
                    return self.constant(index, &name.text, span);
                }
                let args = self.arguments_after(callee.subject, name, &function.header, args, span);
                let ty = function.body.ty.clone();
                self.build().node(ExprKind::Call(function, args), ty, span)
            }
            Callable::Extern(index) => {
                self.session.usage.callables.insert(name.text.clone());
                let function = self.definitions.externs[index].clone();
                let (args, ty) = (
                    self.arguments(name, &function.params, false, args, span),
                    function.result.clone(),
                );
                self.build().node(ExprKind::Extern(function, args), ty, span)
            }
            Callable::Effect(_) => {
                self.session
                    .error(
                        name.span,
                        "bad-call",
                        format!("`{}` is an effect, which gives no value", name.text),
                    )
                    .hint("call it as a statement of its own");
                self.skip_call(args, span)
            }
            Callable::Broken => self.skip_call(args, span),
        }
    }

    /// Checks the arguments of an invalid call only to report their errors, and returns a
    /// placeholder.
    pub fn skip_call(&mut self, args: &[ast::Expr], span: Span) -> Expr {
        self.scoped(|checker| {
            for arg in args {
                // The call may be a misspelled aggregate, whose later arguments see the fields of
                // its set.
                if checker.is_set(arg) {
                    checker.open_set(arg, None);
                } else if matches!(checker.expr(arg).ty, Type::List(_)) {
                    checker.open_unknown(None);
                }
            }
        });
        build::invalid(span)
    }

    /// Checks the arguments of a call against `params`, and appends a random key if the callee
    /// `draws`.
    pub fn arguments(
        &mut self,
        name: &ast::Name,
        params: &[(EcoString, Type)],
        draws: bool,
        args: &[ast::Expr],
        span: Span,
    ) -> Vec<Expr> {
        let mut args = self.exprs(args);
        if self.has_arity(name, params, args.len(), span) {
            let coerced = args.into_iter().zip(params).map(|(arg, (_, ty))| {
                let arg = self.coerce(arg, ty);
                self.build().named(arg)
            });
            args = coerced.collect();
        } else {
            self.note_arguments(&args, params.iter().map(|(_, ty)| ty.clone()));
        }
        args.extend(draws.then(|| self.draw_key(span)));
        args
    }

    /// Returns whether `given` is the number of `params`, and reports an error if not.
    pub fn has_arity(
        &mut self,
        name: &ast::Name,
        params: &[(EcoString, Type)],
        given: usize,
        span: Span,
    ) -> bool {
        if given != params.len() {
            let written: Vec<_> = params
                .iter()
                .map(|(name, ty)| format!("{name}: {}", ty.name(&self.symbols.schema)))
                .collect();
            self.session
                .error(
                    span,
                    "wrong-arguments",
                    format!(
                        "`{}` takes {}, not {}",
                        name.text,
                        counted(params.len(), "argument"),
                        given
                    ),
                )
                .hint(format!("it is declared as `{}({})`", name.text, written.join(", ")));
        }
        given == params.len()
    }

    fn builtin_call(&mut self, name: &ast::Name, args: &[ast::Expr], span: Span) -> Expr {
        let overloads: Vec<_> = table::all().filter(|builtin| builtin.name == name.text).collect();
        if overloads.is_empty()
            && self.symbols.is_withheld(self.session, CALLABLES, &name.text, name.span)
        {
            return self.skip_call(args, span);
        }
        if overloads.is_empty() {
            let declared = self.symbols.names.callables.keys().map(EcoString::as_str);
            let message = format!("unknown function `{}`", name.text);
            let mut report = self.session.error(name.span, "unknown-function", message);
            match habits::for_function(&name.text) {
                Some(advice) => report.hint(advice),
                None => report
                    .nearest(&name.text, declared.chain(table::all().map(|builtin| builtin.name))),
            };
            drop(report);
            return self.skip_call(args, span);
        }
        if let Some(Body::Fold(fold)) = overloads.first().map(|builtin| builtin.body)
            && fold.is_search()
        {
            return self.search(fold, &overloads, args, span);
        }
        let Some((first, rest)) = args.split_first() else {
            return self.plain_call(&overloads, Vec::new(), span);
        };
        // `min`, `max` and `avg` are both aggregates and functions of numbers. The type of the
        // first argument selects the overload.
        let (folds, plain): (Vec<_>, Vec<_>) =
            overloads.iter().partition(|builtin| matches!(builtin.body, Body::Fold(_)));
        let value = (folds.is_empty() || !self.is_set(first)).then(|| self.maybe(first));
        match value {
            Some(value) if !folds.is_empty() && value.ty == Type::Error => self.scoped(|checker| {
                checker.open_unknown(Some(first));
                checker.skip_call(rest, span)
            }),
            Some(value)
                if folds.is_empty() || !(plain.is_empty() || matches!(value.ty, Type::List(_))) =>
            {
                let value = if name.text == "text" { value } else { self.found(value) };
                let args = std::iter::once(value).chain(self.exprs(rest)).collect();
                self.plain_call(&plain, args, span)
            }
            list => self.fold_call(&folds, first, list, rest, span),
        }
    }

    pub fn wrong_count(&mut self, overloads: &[&Builtin], given: usize, span: Span) {
        let name = overloads.first().map_or("", |builtin| builtin.name);
        let all = table::all().filter(|builtin| builtin.name == name);
        let forms: Vec<_> = all.map(|builtin| format!("`{}`", builtin.signature())).collect();
        let mut report = self.session.error(
            span,
            "wrong-arguments",
            format!("`{name}` cannot take {} here", counted(given, "argument")),
        );
        report.hint(format!("write {}", forms.join(" or ")));
        if name == "count" && given == 2 {
            report.hint("to count some of them, write `count(s where condition)`");
        }
    }

    fn plain_call(&mut self, overloads: &[&'static Builtin], args: Vec<Expr>, span: Span) -> Expr {
        let mut possible = overloads
            .iter()
            .copied()
            .filter(|builtin| builtin.takes(args.len()) && !matches!(builtin.body, Body::Fold(_)));
        let Some(first) = possible.clone().next() else {
            self.wrong_count(overloads, args.len(), span);
            return build::invalid(span);
        };
        let suits = |builtin: &&Builtin| {
            let item = self.item_type(builtin, &args);
            args.iter()
                .enumerate()
                .all(|(at, arg)| self.can_coerce(arg, &shaped(builtin.param(at).1, &item)))
        };
        let builtin = possible.find(suits).unwrap_or(first);
        let item = self.item_type(builtin, &args);
        let args = args.into_iter().enumerate().map(|(at, arg)| match builtin.param(at).1 {
            Shape::Texts => self.each_as_text(arg),
            shape => self.coerce(arg, &shaped(shape, &item)),
        });
        let args = args.collect();
        self.apply(builtin, args, shaped(builtin.result, &item), span)
    }

    /// The type that `Shape::Item` stands for in this call.
    fn item_type(&self, builtin: &Builtin, args: &[Expr]) -> Type {
        let with = |shape| {
            args.iter()
                .enumerate()
                .filter(move |(at, _)| builtin.param(*at).1 == shape)
                .map(|(_, arg)| arg)
        };
        if let Some(lists) = with(Shape::Lists).next() {
            return lists.ty.element().and_then(Type::element).cloned().unwrap_or(Type::Nothing);
        }
        let item = self.common_type(with(Shape::Item));
        let lists = self.common_type(with(Shape::Items));
        if let Type::List(element) = &lists
            && (with(Shape::Item).all(|arg| self.can_coerce(arg, element))
                || !with(Shape::Items).all(|list| self.can_coerce(list, &Type::list(item.clone()))))
        {
            return Type::clone(element);
        }
        if lists == Type::Error { lists } else { item }
    }

    pub fn apply(
        &mut self,
        builtin: &'static Builtin,
        mut args: Vec<Expr>,
        ty: Type,
        span: Span,
    ) -> Expr {
        match (builtin.body, builtin.name) {
            (Body::Show, _) => self.build().template(args, span),
            (Body::If, _) => match <[Expr; 3]>::try_from(args) {
                Ok([condition, a, b]) => self.build().choice(condition, a, b, ty, span),
                Err(_) => build::invalid(span),
            },
            (Body::Arith(op), _) => self.build().reduced(op, args, span),
            (_, "curve") if let Some(points) = args[1].constant() => {
                let (points_span, x) = (args[1].span, args.swap_remove(0));
                self.build().curve(x, &points, points_span, span)
            }
            (_, "index") if let Some(switch) = self.build().index_of_member(&args, span) => switch,
            (_, "dice") => match <[Expr; 2]>::try_from(args) {
                Ok([count, faces]) => self.dice(count, faces, span),
                Err(_) => build::invalid(span),
            },
            (body, _) => {
                if builtin.draws {
                    args.insert(0, self.draw_key(span));
                }
                if !(matches!(body, Body::Math(_)) && ty == Type::Bool) {
                    return self.build().tolerant_call(builtin, args, ty, span);
                }
                let number = self.build().builtin(builtin, args, Type::Number, span);
                self.build().compare(Compare::Ne, number, build::number(0.0, span), span)
            }
        }
    }

    pub fn dice(&mut self, count: Expr, faces: Expr, span: Span) -> Expr {
        let (key, count, faces) =
            (self.draw_key(span), self.build().as_count(count), self.build().as_count(faces));
        let Some(count) = count.number().filter(|count| (1.0..=MOST_UNROLLED_DICE).contains(count))
        else {
            return self.build().builtin(&table::DICE, vec![key, count, faces], Type::Number, span);
        };
        self.build().shared(key, |build, key| {
            build.shared(faces, |build, faces| {
                let rolls = (0..count as u32).map(|roll| {
                    let key = build.builtin(
                        &table::MIX,
                        vec![key.clone(), build::number(roll.into(), span)],
                        Type::Number,
                        span,
                    );
                    build.builtin(&table::DIE, vec![key, faces.clone()], Type::Number, span)
                });
                let rolls = rolls.collect();
                build.reduced(Arith::Add, rolls, span)
            })
        })
    }

    fn each_as_text(&mut self, list: Expr) -> Expr {
        let span = list.span;
        if list.ty.fits(&Type::list(Type::Text)) {
            return list;
        }
        self.scoped(|checker| {
            let selection = checker.open_list(list, None, true);
            let text = checker.build().template(
                vec![Expr::new(ExprKind::Local(selection.element), selection.ty.clone(), span)],
                span,
            );
            checker.aggregate(Fold::Map, selection, vec![text], None, span)
        })
    }
}

fn shaped(shape: Shape, item: &Type) -> Type {
    match shape {
        Shape::Number => Type::Number,
        Shape::Bool => Type::Bool,
        Shape::Text => Type::Text,
        Shape::Loc => Type::Loc,
        Shape::Item => item.clone(),
        Shape::Items | Shape::Set => Type::list(item.clone()),
        Shape::Texts => Type::list(Type::Text),
        Shape::Lists => Type::list(Type::list(item.clone())),
        Shape::Locs => Type::list(Type::Loc),
        Shape::Points => Type::list(Type::list(Type::Number)),
    }
}
