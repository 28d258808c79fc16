//! Infers the type of an input from an example value.

use ordain_check::Type;
use ordain_exec::Engine;

use crate::{Diagnostic, Value};

/// The maximum nesting depth of a value from the host. It keeps recursion over values shallow.
pub(crate) const MOST_DEPTH: u32 = 32;

pub(crate) fn type_of(
    engine: Option<&Engine>,
    is_untyped: bool,
    name: &str,
    example: &Value,
) -> Result<Type, Diagnostic> {
    nested(engine, is_untyped, example, MOST_DEPTH).ok_or_else(|| {
        Diagnostic::error(
            "limit",
            format!("the input `{name}` nests more than {MOST_DEPTH} levels deep"),
        )
    })
}

/// Returns the type of `example`, or `None` if it nests more than `depth` levels deep.
fn nested(engine: Option<&Engine>, is_untyped: bool, example: &Value, depth: u32) -> Option<Type> {
    let inner = |value| nested(engine, is_untyped, value, depth.checked_sub(1)?);
    Some(match example {
        Value::Number(_) => Type::Number,
        Value::Bool(_) => Type::Bool,
        Value::Text(_) => Type::Text,
        Value::Entity(entity) => {
            engine.and_then(|engine| engine.kind_of(*entity)).map_or(Type::None, Type::Entity)
        }
        Value::List(items) => {
            let types = items.iter().map(inner).collect::<Option<Vec<_>>>()?;
            let element = types
                .into_iter()
                .try_fold(Type::Nothing, |so_far, ty| common(&so_far, &ty, is_untyped));
            element.map_or(Type::Mixed, Type::list)
        }
        Value::Object(_) if is_untyped && example.as_loc().is_some() => Type::Loc,
        Value::Object(parts) => Type::Record(
            parts
                .iter()
                .map(|(name, part)| Some((name.into(), inner(part)?)))
                .collect::<Option<Vec<_>>>()?
                .into(),
        ),
        _ => Type::None,
    })
}

/// Returns the element type of a list that holds both an `a` and a `b`, or `None` if there is no
/// such type. For two objects, the result has the fields of both.
fn common(a: &Type, b: &Type, is_untyped: bool) -> Option<Type> {
    match (a, b) {
        _ if a == b => Some(a.clone()),
        (Type::Nothing, other)
        | (other, Type::Nothing)
        | (Type::None, other @ Type::Entity(_))
        | (other @ Type::Entity(_), Type::None) => Some(other.clone()),
        (Type::List(a), Type::List(b)) => {
            Some(common(a, b, is_untyped).map_or(Type::Mixed, Type::list))
        }
        (Type::Record(of_a), Type::Record(of_b)) => {
            let unlike = if is_untyped { Type::Any } else { Type::Mixed };
            let own = of_a.iter().map(|(name, ty)| {
                (
                    name.clone(),
                    b.part(name)
                        .and_then(|(_, other)| common(ty, other, is_untyped))
                        .unwrap_or(unlike.clone()),
                )
            });
            let more = of_b
                .iter()
                .filter(|(name, _)| a.part(name).is_none())
                .map(|(name, _)| (name.clone(), unlike.clone()));
            Some(Type::Record(own.chain(more).collect::<Vec<_>>().into()))
        }
        _ => None,
    }
}
