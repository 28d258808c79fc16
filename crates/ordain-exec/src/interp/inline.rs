//! Inlines small calls and `let`s. A variable that only renames another, or a constant, costs
//! nothing then, and the others are kept in temporaries, which need no stack frame.
//!
//! Only a plain expression is inlined, and then all that is in it. So nothing else can run, and use
//! the temporaries, while they hold its values.

use ordain_check::Type;
use ordain_check::tree::{Expr, ExprKind, Local};
use ordain_syntax::with_stack;

use super::Scalar;
use super::code::Form;
use super::compile::Compiler;
use super::operand::{Operand, bare};

/// The most nodes of an inlined expression. Each temporary takes at least one of them.
pub const MOST_NODES: usize = 64;

/// Where the value of a variable is.
#[derive(Clone, Copy)]
pub enum Variable {
    Constant(Scalar),
    Local(Local),
    Temporary(u8),
}

/// An inlined variable, and those that were bound before it in the same function.
pub struct Binding<'a> {
    local: Local,
    variable: Variable,
    outer: Option<&'a Binding<'a>>,
}

/// The variables of the inlined expression that is being compiled.
#[derive(Clone, Copy, Default)]
pub struct Inlined<'a> {
    innermost: Option<&'a Binding<'a>>,
    /// The number of temporaries in use.
    temporaries: u8,
}

impl Inlined<'_> {
    pub fn is_empty(self) -> bool {
        self.innermost.is_none() && self.temporaries == 0
    }

    /// Returns where the value of `expr` is, if it needs no computing.
    pub fn variable(self, expr: &Expr) -> Option<Variable> {
        let expr = bare(expr);
        if let Some(value) = expr.literal() {
            return Scalar::of(value).map(Variable::Constant);
        }
        let local = expr.local()?;
        let mut bindings = std::iter::successors(self.innermost, |binding| binding.outer);
        let binding = bindings.find(|binding| binding.local == local);
        Some(binding.map_or(Variable::Local(local), |binding| binding.variable))
    }
}

/// Compiles a call or a `let` inline. Returns `None` for any other expression, or one that is too
/// large.
pub fn compile<T: Form>(with: Compiler, expr: &Expr) -> Option<Operand<T>> {
    // An aggregate keeps its element on the stack, where an inlined function has no room.
    let is_simple = expr.cost.is_plain && !expr.cost.has_unrolled;
    if with.traced.is_some() || !is_simple || expr.cost.unfolded as usize > MOST_NODES {
        return None;
    }
    match &expr.kind {
        ExprKind::Let(bindings, body) => {
            let bindings: Vec<_> = bindings.iter().map(|(local, value)| (*local, value)).collect();
            Some(bind(with, None, &bindings, &|with| Operand::new(with, body)))
        }
        ExprKind::Call(function, args) => {
            let params: Vec<_> = (0..).map(Local).zip(args).collect();
            let callee = Compiler { inlined: Inlined { innermost: None, ..with.inlined }, ..with };
            Some(bind(callee, Some(with.inlined), &params, &|with| {
                Operand::new(with, &function.body).blaming(function)
            }))
        }
        _ => None,
    }
}

/// Binds each variable in turn, and then compiles `body`. The values are those of a call's
/// arguments, which see the variables of the `caller`, or else those of a `let`.
fn bind<T: Form>(
    with: Compiler,
    caller: Option<Inlined>,
    bindings: &[(Local, &Expr)],
    body: &dyn Fn(Compiler) -> Operand<T>,
) -> Operand<T> {
    let [(local, value), later @ ..] = bindings else { return body(with) };
    let Inlined { innermost: outer, temporaries } = with.inlined;
    let seen = Inlined { temporaries, ..caller.unwrap_or(with.inlined) };
    let rest = |variable, temporaries| {
        let binding = Binding { local: *local, variable, outer };
        let inlined = Inlined { innermost: Some(&binding), temporaries };
        with_stack(|| bind(Compiler { inlined, ..with }, caller, later, body))
    };
    if let Some(variable) = seen.variable(value) {
        return rest(variable, temporaries);
    }
    let (with, rest) = (
        Compiler { inlined: seen, ..with },
        rest(Variable::Temporary(temporaries), temporaries + 1),
    );
    if value.ty == Type::Number {
        stored(temporaries, Operand::new(with, value), f64::to_bits, rest)
    } else {
        stored(temporaries, Operand::<u32>::new(with, value), u64::from, rest)
    }
}

/// Compiles code that puts a value into a temporary, and then computes `body`.
fn stored<V: Form, T: Form>(
    temporary: u8,
    value: Operand<V>,
    to_bits: impl Fn(V) -> u64 + Send + Sync + 'static,
    body: Operand<T>,
) -> Operand<T> {
    Operand::computed(move |cx| {
        *cx.scratch.temporary_mut(temporary) = to_bits(value.get(cx)?);
        body.get(cx)
    })
}
