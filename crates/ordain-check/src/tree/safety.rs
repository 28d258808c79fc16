//! Proves that an expression cannot fault, so that leaving it out for some entities hides nothing.

use ordain_builtins::{Arith, WHOLE_LIMIT};
use ordain_syntax::with_stack;

use crate::tree::{Access, Expr, ExprKind, Local};
use crate::{KindId, Map, Schema, Type};

/// A larger expression is not examined.
const MOST_NODES: u32 = 1000;

/// What is known of a value that is sure not to fault.
#[derive(Clone, Copy)]
struct Known {
    magnitude: f64,
    /// Whether it is an entity, and never none.
    is_entity: bool,
}

const ANYTHING: Known = Known { magnitude: f64::MAX, is_entity: false };

impl Expr {
    /// Whether this is sure not to fault if each of `entities` holds an entity.
    pub(crate) fn cannot_fault(&self, schema: &Schema, entities: &[Local]) -> bool {
        let entity = Known { is_entity: true, ..ANYTHING };
        let mut variables = Map::from_iter(entities.iter().map(|&local| (local, entity)));
        self.cost.unfolded <= MOST_NODES && known(self, schema, &mut variables).is_some()
    }
}

/// Returns `None` if `expr` may fault.
fn known(expr: &Expr, schema: &Schema, variables: &mut Map<Local, Known>) -> Option<Known> {
    let mut of = |part: &Expr| with_stack(|| known(part, schema, variables));
    let magnitude = match &expr.kind {
        _ if expr.ty == Type::Entity(KindId::GLOBALS) => {
            return Some(Known { is_entity: true, ..ANYTHING });
        }
        ExprKind::Literal(_) => expr.number().map_or(0.0, f64::abs),
        ExprKind::Local(local) => return Some(variables.get(local).copied().unwrap_or(ANYTHING)),
        ExprKind::Tick => WHOLE_LIMIT,
        ExprKind::Field(owner, field) => {
            let (magnitude, is_entity) =
                (schema[*field].constraint.magnitude(), schema[*field].required);
            return of(owner)?.is_entity.then_some(Known { magnitude, is_entity });
        }
        ExprKind::Id(owner) => of(owner)?.is_entity.then_some(WHOLE_LIMIT)?,
        ExprKind::Access(Access::Count | Access::Contains, _, args) => (of(&args[0])?.is_entity
            && args[1..].iter().all(|arg| of(arg).is_some()))
        .then_some(WHOLE_LIMIT)?,
        ExprKind::Aggregate(count) if count.counted_link.is_some() => WHOLE_LIMIT,
        ExprKind::Compare(_, pair) | ExprKind::And(pair) | ExprKind::Or(pair) => {
            of(&pair[0]).and(of(&pair[1])).map(|_| 0.0)?
        }
        ExprKind::Not(inner) | ExprKind::Reason(inner, _) => return of(inner),
        ExprKind::If(parts) => {
            of(&parts[0]).and(Some(of(&parts[1])?.magnitude + of(&parts[2])?.magnitude))?
        }
        ExprKind::Arith(op, pair) => {
            let (a, b) = (of(&pair[0])?.magnitude, of(&pair[1])?.magnitude);
            match op {
                Arith::Add | Arith::Sub => a + b,
                Arith::Min | Arith::Max => Arith::Max.apply(a, b),
                Arith::Mul => a * b,
                Arith::Div => a / pair[1].number()?.abs(),
                Arith::Rem | Arith::Pow => return None,
            }
        }
        ExprKind::Builtin(builtin, args) => {
            let args: Option<Vec<_>> = args.iter().map(|arg| Some(of(arg)?.magnitude)).collect();
            builtin.magnitude(&args?)
        }
        ExprKind::Let(bindings, body) => {
            for (local, value) in bindings {
                let value = with_stack(|| known(value, schema, variables))?;
                variables.insert(*local, value);
            }
            return with_stack(|| known(body, schema, variables));
        }
        ExprKind::Call(function, args) => {
            let params = (0..).map(Local).zip(args).map(|(param, arg)| Some((param, of(arg)?)));
            let mut params = params.collect::<Option<_>>()?;
            return with_stack(|| known(&function.body, schema, &mut params));
        }
        ExprKind::Seed
        | ExprKind::Member(..)
        | ExprKind::Lookup { .. }
        | ExprKind::Extern(..)
        | ExprKind::List(_)
        | ExprKind::Template(_)
        | ExprKind::Aggregate(_)
        | ExprKind::HeldLines(..)
        | ExprKind::Lottery(..)
        | ExprKind::Access(..)
        | ExprKind::Switch(_) => return None,
    };
    magnitude.is_finite().then_some(Known { magnitude, is_entity: false })
}
