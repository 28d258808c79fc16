//! A fast path for queries whose inputs are numbers, bools and entities, which need no borrowed
//! objects and no allocation.

use std::cell::OnceCell;

use ordain_builtins::Cause;
use ordain_check::Type;
use ordain_check::tree::{Function, Local};
use ordain_syntax::Diagnostic;

use super::{Engine, Setting};
use crate::interp::Code;
use crate::physical::{Op, Routine};
use crate::value::Value;

impl Engine {
    /// Plans a query for [`Setting::answer`]. Returns `None` unless all its inputs are scalars and
    /// its result is typed.
    pub fn prepare_query(&self, query: &Function) -> Option<Routine> {
        let is_scalar = |ty: &Type| matches!(ty, Type::Number | Type::Bool | Type::Entity(_));
        let suits = query.header.params.iter().all(|(_, ty)| is_scalar(ty));
        (suits && !query.body.ty.is_untyped()).then(|| self.prepare_function(query))
    }
}

impl Setting<'_> {
    /// Evaluates a query. Returns `None`, having run nothing, if an input is missing or invalid.
    #[inline]
    pub fn answer(
        self,
        query: &Function,
        routine: &Routine,
        inputs: &[Value],
    ) -> Option<Result<Value, Diagnostic>> {
        let (Self { engine, state, .. }, params) = (self, &query.header.params);
        let Op::Let(_, body) = &routine.body.stmts.first()?.op else { return None };
        if inputs.len() != params.len() {
            return None;
        }
        let outcome = self.enter(query, &(), [], |cx| {
            for (at, (input, (_, ty))) in inputs.iter().zip(params).enumerate() {
                cx.scratch.set_scalar(Local(at as u32), engine.import_scalar(state, input, ty)?);
            }
            let value = match body.code(engine) {
                // Adding zero turns -0 into 0.
                Code::Number(run) => run(cx).map(|number| Value::Number(number + 0.0)),
                code => code.datum(cx).map(|value| engine.export(state, &value, &query.body.ty)),
            };
            Some(value.map_err(|failed| cx.cause(failed)))
        })?;
        Some(outcome.map_err(|cause| self.query_error(query, cause, inputs)))
    }

    #[cold]
    fn query_error(self, query: &Function, cause: Cause, inputs: &[Value]) -> Diagnostic {
        let values = inputs.iter().zip(&query.header.params);
        let values =
            values.filter_map(|(input, (_, ty))| self.engine.import(self.state, input, ty).ok());
        let traced = OnceCell::new();
        let traced = || traced.get_or_init(|| Code::traced(self.engine, query));
        self.error(query, cause, traced, &(), (0..).map(Local).zip(values))
    }
}
