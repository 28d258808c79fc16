//! Reads of sets, lists and keyed fields.

use ordain_builtins::{Builtin, Cause, Datum, Meter, NONE, table};
use ordain_check::tree::{Access, Expr, ExprKind};
use ordain_check::{FieldId, Repr};
use ordain_world::State;

use super::code::{Form, code};
use super::compile::Compiler;
use super::operand::{Operand, bare, read};
use super::{Code, Cx, Failed, TotalOfItems, call};

/// Reads a set, list or keyed field of the entity in `slot`. `argument` is the member, the index or
/// the key, if `access` takes one.
#[inline]
pub fn value(
    state: &State,
    access: Access,
    field: FieldId,
    slot: u32,
    argument: &Datum,
) -> Result<Datum, Cause> {
    let found = match access {
        Access::Count => state.len_of(field, slot).map(|len| Datum::Number(len as f64)),
        Access::Contains => state.contains(field, slot, argument.word()).map(Datum::from),
        Access::Element => {
            let (index, len) =
                (argument.number(), state.len_of(field, slot).ok_or(Cause::ReadThroughNone)?);
            if index < 0.0 || index.floor() != index || index >= len as f64 {
                return Err(Cause::BadIndex(index.to_bits(), len));
            }
            Some(state.element(field, slot, index as usize))
        }
        Access::Key => state
            .schema()
            .column_at(field, argument.word())
            .and_then(|column| state.get(column, slot)),
        Access::AllKeys => {
            state.schema().columns_of(field).map(|column| state.get(column, slot)).collect()
        }
        Access::Total(_) => unreachable!("each evaluator reads a total itself"),
    };
    found.ok_or(Cause::ReadThroughNone)
}

/// Returns how many entities link to `target`. Those whose link is empty link to nothing.
#[inline(always)]
pub fn count_of(linking: impl Fn(u32) -> usize, target: u32) -> f64 {
    if target == NONE { 0.0 } else { f64::from(linking(target) as u32) }
}

/// Reads a keyed field that has `keys` keys. Returns `None` if the slot or the key is empty.
#[inline(always)]
pub fn by_key<T: Form>(
    state: &State,
    (first, keys): (FieldId, u32),
    slot: u32,
    key: u32,
) -> Option<T> {
    (key < keys).then(|| T::read(state.column(first.at_key(key)), slot))?
}

pub(super) fn compile<T: Form>(
    with: Compiler,
    access: Access,
    field: FieldId,
    args: &[Expr],
) -> Code {
    if let (Access::Contains, [entity, member], false) = (access, args, with.outlasts_faults(args))
    {
        let [entity, member] = [entity, member].map(|arg| Operand::<u32>::new(with, arg));
        return code(move |cx| {
            let (slot, member) = (entity.get(cx)?, member.get(cx)?);
            cx.state
                .contains(field, slot, member)
                .map(u32::from)
                .ok_or_else(|| cx.fail(Cause::ReadThroughNone))
        });
    }
    if let (Access::Key, [entity, key], false) = (access, args, with.outlasts_faults(args))
        && with.library.program.schema[field].ty.is_scalar()
    {
        let [entity, key] = [entity, key].map(|arg| Operand::<u32>::new(with, arg));
        let field = (field, with.library.program.schema.key_count(field));
        return code(move |cx| {
            let (slot, key) = (entity.get(cx)?, key.get(cx)?);
            by_key::<T>(cx.state, field, slot, key).ok_or_else(|| cx.fail(Cause::ReadThroughNone))
        });
    }
    if let (Access::Count, [entity]) = (access, args) {
        let entity = Operand::<u32>::new(with, entity);
        return code(move |cx| {
            let slot = entity.get(cx)?;
            let len = cx.state.len_of(field, slot);
            len.map(|len| len as f64).ok_or_else(|| cx.fail(Cause::ReadThroughNone))
        });
    }
    if let (Access::Total(index), [holder]) = (access, args) {
        let holder = Operand::<u32>::new(with, holder);
        return code(move |cx| {
            let (holder, total) = (holder.get(cx)?, TotalOfItems::new(cx, field, index));
            match total.of(holder) {
                number if number.is_finite() => Ok(number),
                _ => Err(cx.fail(total.cause(holder))),
            }
        });
    }
    call::with_args(with, args, move |cx, places| {
        let args = &cx.scratch.stack[places];
        let value = value(cx.state, access, field, args[0].word(), &args[args.len() - 1])?;
        cx.scratch.meter.charge_each(value.list().len(), Meter::ELEMENT)?;
        Ok(T::from_owned(value))
    })
}

/// Compiles `x in entity.list` so that the list is searched where it lies. Returns `None` for any
/// other call.
pub(super) fn list_contains(with: Compiler, builtin: &Builtin, args: &[Expr]) -> Option<Code> {
    let ([member, list, _], None) = (args, with.traced) else { return None };
    let &ExprKind::Field(ref entity, field) = &bare(list).kind else { return None };
    let are_words = [&member.ty, list.ty.element()?].iter().all(|ty| ty.repr() == Repr::Word);
    if !std::ptr::eq(builtin, &table::CONTAINS) || !are_words || !entity.cost.is_plain {
        return None;
    }
    let [member, entity] = [member, entity].map(|arg| Operand::<u32>::new(with, arg));
    Some(code(move |cx| {
        let (member, slot) = (member.get(cx)?, entity.get(cx)?);
        let list = cx.state.column(field).word_lists().get(slot);
        let list = list.ok_or_else(|| cx.fail(Cause::ReadThroughNone))?;
        let charged = cx.scratch.meter.charge(list.len() as u64);
        cx.check(charged).map(|()| u32::from(list.contains(&member)))
    }))
}

/// Reads a whole set or list, which makes a copy of it.
pub(super) fn whole_list(cx: &mut Cx, field: FieldId, slot: u32) -> Result<Datum, Failed> {
    let charged =
        cx.scratch.meter.charge_each(cx.state.len_of(field, slot).unwrap_or(0), Meter::ELEMENT);
    cx.check(charged)?;
    read(cx, field, slot)
}
