//! Builds the function that computes a stat for an entity: the base value, combined with every
//! modifier line that can affect it.

mod item_totals;
mod items;
mod labels;
mod lines;
mod paths;
mod terms;
mod unique;

use ecow::eco_format;
use ordain_builtins::Arith;
use ordain_syntax::Span;
use ordain_syntax::ast::{self, Name};

use crate::bodies::BodyChecker;
use crate::bodies::env::Env;
use crate::tree::{Expr, ExprKind, Function, Mark, Term};
use crate::{FieldId, Type, build};

/// The most nodes that a stat may have with all its calls expanded. A host expects a stat to read
/// like a field, but a chain of stats that each read the next twice takes exponential time.
const MOST_NODES: u32 = 1_000_000;

impl Term {
    /// Returns the value of a modifier line that does not apply: 1 for a factor, and otherwise 0.
    pub fn neutral(self, span: Span) -> Expr {
        build::number((self == Self::Factor).into(), span)
    }
}

impl BodyChecker<'_> {
    /// Checks a call `base(stat)`, which reads a stat without its modifiers.
    pub fn base(&mut self, args: &[ast::Expr], span: Span) -> Expr {
        let read = if let [stat] = args { self.stored(stat) } else { build::number(0.0, span) };
        if read.ty == Type::Error
            || matches!(read.kind, ExprKind::Field(_, field) | ExprKind::Access(_, field, _) if self.symbols.schema[field].stat.is_some())
        {
            return Expr { span, ..read };
        }
        self.session
            .error(span, "wrong-arguments", "`base` takes one stat")
            .hint("write `base(attack)` or `base(link.attack)`");
        build::invalid(span)
    }

    /// Whether a mention of a stat means its base value, as it does in `base(x)` or an assignment
    /// to the stat. Otherwise `x = x - 1` would add the modifiers to the base each time. `base` is
    /// the expression that reads the stored value.
    pub fn means_base(&self, base: &Expr) -> bool {
        let assigned = self.env.assigned.as_ref();
        self.env.base_at == Some(base.span)
            || assigned.is_some_and(|target| *target == self.env.locals.shape_of(base))
    }

    /// Builds the function of a stat. `params` is empty for a stat that is read bare.
    pub fn define_stat(
        &mut self,
        index: usize,
        field: FieldId,
        name: &Name,
        params: &[ast::Param],
    ) -> Function {
        let (ty, span) = (Type::Entity(self.symbols.schema[field].kind), name.span);
        self.within(
            Env { title: eco_format!("stat `{}`", name.text), ..Env::default() },
            name,
            |checker| {
                // This reports a parameter that is named twice.
                checker.symbols.params(checker.session, params);
                let mut signature = Vec::new();
                let entity = Expr::new(
                    ExprKind::Local(checker.add_param(&mut signature, ty.clone())),
                    ty,
                    span,
                );
                let situation = checker.add_situation(&mut signature, params.iter());
                let [additions, percentages, factors] =
                    checker.terms_of(field, &entity, &situation);
                let bounds = checker.bounds_of(&entity, field);
                let base = checker.build().read(entity, field, span);
                let mut total = checker.build().reduced(
                    Arith::Add,
                    [base].into_iter().chain(additions).collect(),
                    span,
                );
                if !percentages.is_empty() {
                    let percent = checker.build().reduced(Arith::Add, percentages, span);
                    total = checker.build().with_percent(total, percent, span);
                }
                let mut body = checker.build().reduced(
                    Arith::Mul,
                    [total].into_iter().chain(factors).collect(),
                    span,
                );
                for (op, bound) in [Arith::Max, Arith::Min].into_iter().zip(bounds) {
                    if let Some(bound) = bound {
                        body = checker.build().arith(op, body, bound, span);
                    }
                }
                if body.cost.unfolded > MOST_NODES {
                    let message = format!(
                        "with all that its modifiers read, the stat `{}` has more than \
                         {MOST_NODES} parts",
                        name.text
                    );
                    checker
                        .session
                        .error(span, "limit", message)
                        .hint("store what they share in a field, from a rule");
                    body = build::invalid(span);
                } else if checker.lines.of_stat.contains_key(&field)
                    || checker.symbols.schema[field].bounds != [None; 2]
                {
                    let constraint = checker.symbols.schema[field].constraint;
                    body = checker.build().constrained(constraint, body);
                }
                Function {
                    index,
                    header: checker.header(name, signature),
                    body: body.marked(Mark::Stat(field)),
                }
            },
        )
    }
}
