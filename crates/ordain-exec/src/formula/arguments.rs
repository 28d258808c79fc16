//! Takes from the host just the inputs that a formula reads.

use std::collections::BTreeSet;

use ecow::EcoString;
use ordain_builtins::{Body, Datum, Fold, table};
use ordain_check::Type;
use ordain_check::tree::{Expr, ExprKind, Function, Local};
use ordain_syntax::Diagnostic;

use super::{Arguments, Formula, Setting};
use crate::value::Loans;
use crate::value::{Given, Input};
use crate::value::{Value, tagged};

/// Returns the fields that a typed formula reads from the host's objects, or `None` if it uses an
/// object as a whole.
pub fn fields_read(body: &Expr) -> Option<BTreeSet<EcoString>> {
    let (mut fields, mut is_whole) = (BTreeSet::new(), body.ty.holds_record());
    let holds_record = |parts: &[Expr]| parts.iter().any(|part| part.ty.holds_record());
    body.walk(&mut |expr| match &expr.kind {
        ExprKind::Builtin(builtin, args) if std::ptr::eq(*builtin, &table::ELEMENT) => {
            if let (Type::Record(parts), Some(at)) = (&args[0].ty, args[1].number()) {
                fields.insert(parts[at as usize].0.clone());
            }
        }
        ExprKind::Builtin(builtin, args) => {
            is_whole |= matches!(builtin.body, Body::General(_)) && holds_record(args)
        }
        ExprKind::Compare(_, pair) => is_whole |= holds_record(&pair[..]),
        ExprKind::Aggregate(aggregate) => {
            is_whole |= aggregate.fold != Fold::Map && holds_record(&aggregate.terms)
        }
        ExprKind::Literal(_)
        | ExprKind::Local(_)
        | ExprKind::Tick
        | ExprKind::Seed
        | ExprKind::Field(..)
        | ExprKind::Id(_)
        | ExprKind::Member(..)
        | ExprKind::Lookup { .. }
        | ExprKind::Arith(..)
        | ExprKind::Not(_)
        | ExprKind::And(_)
        | ExprKind::Or(_)
        | ExprKind::If(_)
        | ExprKind::Let(..)
        | ExprKind::Call(..)
        | ExprKind::Extern(..)
        | ExprKind::List(_)
        | ExprKind::Template(_)
        | ExprKind::HeldLines(..)
        | ExprKind::Lottery(..)
        | ExprKind::Access(..)
        | ExprKind::Reason(..)
        | ExprKind::Switch(_) => {}
    });
    (!is_whole).then_some(fields)
}

pub struct Reader<'a, 'l> {
    pub setting: Setting<'l>,
    pub loans: &'l Loans<'a>,
    /// The fields of objects that the formula reads, or `None` if it may read all.
    pub fields: Option<&'l BTreeSet<EcoString>>,
    /// Whether to also read the other fields where possible, so that explanations show whole
    /// objects.
    pub is_thorough: bool,
}

impl<'a> Reader<'a, '_> {
    /// Reads the formula's arguments from `inputs`: by name from an object, or by position from a
    /// list.
    pub fn arguments(&self, formula: &Formula, inputs: Input<'a>) -> Result<Arguments, Diagnostic> {
        let params = &formula.function.header.params;
        let mut inputs = inputs.0.opened();
        match &inputs {
            Given::List(items) => formula.check_count(items.len())?,
            Given::Object(_) => {}
            _ => {
                return Err(Diagnostic::error(
                    "wrong-arguments",
                    "the inputs must be an object or a list",
                ));
            }
        }
        let arguments = formula.reads.iter().map(|&index| {
            let (name, ty) = &params[index];
            let given = match &mut inputs {
                Given::List(items) => {
                    Some(std::mem::replace(&mut items[index].0, Given::Owned(Value::None)))
                }
                // Try a dotted name such as `a.b` as one field first, and then as a path.
                &mut Given::Object(object) => object
                    .get(name)
                    .map(|given| given.0)
                    .or_else(|| name.split('.').try_fold(Given::Object(object), part)),
                _ => None,
            };
            let value = given
                .ok_or_else(|| "it is missing".into())
                .and_then(|given| self.import(given, ty));
            Ok((Local(index as u32), value.map_err(|why| formula.refusal(index, &why))?))
        });
        arguments.collect()
    }

    fn import(&self, given: Given<'a>, ty: &Type) -> Result<Datum, String> {
        let Setting { engine, state, .. } = self.setting;
        if *ty == Type::Any {
            return self.loans.import(given, 0);
        }
        match (given.opened(), ty) {
            (given, Type::Mixed) => tagged::pack(&owned(given, 0)?, 0),
            (Given::Owned(value), _) => engine.import(state, &value, ty),
            (Given::Borrowed(value), _) => engine.import(state, value, ty),
            (Given::List(items), Type::List(element)) => {
                items.into_iter().map(|item| self.import(item.0, element)).collect()
            }
            (Given::Object(object), Type::Record(parts)) => {
                let field = |(name, ty): &(EcoString, Type)| {
                    let read = || {
                        if *ty == Type::Mixed && object.get(name).is_none() {
                            return Ok(tagged::missing());
                        }
                        self.import(
                            object
                                .get(name)
                                .ok_or_else(|| format!("the object has no field `{name}`"))?
                                .0,
                            ty,
                        )
                    };
                    match self.fields.is_none_or(|fields| fields.contains(name)) {
                        true => read(),
                        false => {
                            Ok(self.is_thorough.then(read).and_then(Result::ok).unwrap_or_default())
                        }
                    }
                };
                parts.iter().map(field).collect()
            }
            (Given::List(_), _) => engine.import(state, &Value::List(Vec::new()), ty),
            (Given::Object(_), _) => engine.import(state, &Value::Object(Vec::new()), ty),
        }
    }
}

fn owned(given: Given, depth: u32) -> Result<Value, String> {
    let inner = |input: Input| owned(input.0, crate::value::deeper(depth)?);
    match given.opened() {
        Given::Owned(value) => Ok(value),
        Given::Borrowed(value) => Ok(value.clone()),
        Given::List(items) => {
            items.into_iter().map(inner).collect::<Result<_, _>>().map(Value::List)
        }
        Given::Object(object) => {
            let parts = object
                .names()
                .into_iter()
                .filter_map(|name| Some(inner(object.get(name)?).map(|part| (name.into(), part))));
            parts.collect::<Result<_, _>>().map(Value::Object)
        }
    }
}

fn part<'a>(whole: Given<'a>, name: &str) -> Option<Given<'a>> {
    match whole.opened() {
        Given::Object(object) => Some(object.get(name)?.0),
        Given::Owned(Value::Object(parts)) => {
            parts.into_iter().find(|(own, _)| own == name).map(|(_, part)| Given::Owned(part))
        }
        _ => None,
    }
}

impl Formula {
    /// Returns the error for an invalid input, located where the formula first uses that input.
    pub(super) fn refusal(&self, input: usize, why: &str) -> Diagnostic {
        let (Function { header, body, .. }, mut first) = (&*self.function, None);
        body.walk(&mut |expr| {
            first = first.or((expr.local() == Some(Local(input as u32))).then_some(expr.span))
        });
        Diagnostic::error(
            "type-mismatch",
            format!("cannot read the input `{}`: {why}", header.params[input].0),
        )
        .at(&header.file, first.unwrap_or(body.span).range())
    }
}
