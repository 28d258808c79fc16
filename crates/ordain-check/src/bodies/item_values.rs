//! Evaluates the lines that set and change the fields of items.

use ordain_builtins::{Arith, Datum, NONE, NumericConstraint, format_number};
use ordain_syntax::Span;
use ordain_syntax::ast::{AssignOp, ItemChange, ItemLine, Name};

use super::BodyChecker;
use super::stmt::arith_of;
use crate::declare::ItemBlocks;
use crate::{Adjustment, Collection, Content, Field, FieldId, ItemValue, KindId, Map, Type};

impl BodyChecker<'_> {
    /// Evaluates the lines of every item's blocks into the schema.
    pub fn item_values(&mut self, all: &ItemBlocks) {
        let mut own = Content::default();
        for item in 0..all.by_item.len() {
            for block in all.in_force(item) {
                let mut seen = Map::default();
                for line in &block.values {
                    self.symbols.enter_package(line.field.span);
                    let Some((field, key)) = self.item_place(all.kind, line) else { continue };
                    let first = *seen.entry((field, key)).or_insert(line.field.span);
                    if line.op == AssignOp::Set && first != line.field.span {
                        self.symbols.declared_twice(self.session, &line.field, first);
                    }
                    for (column, value) in self.item_value(field, key, line).unwrap_or_default() {
                        self.add_line(&mut own, (item as u32, column), value, line, block.change);
                    }
                }
            }
        }
        let schema = self.symbols.schema.clone();
        for &cell in own.adjustments.keys() {
            if let Err((span, cause)) = own.value(&schema[cell.1], cell) {
                self.refuse_item_value(span, cause.to_string());
            }
        }
        if let Some(content) = &mut self.symbols.schema_mut()[all.kind].content {
            (content.values, content.adjustments) = (own.values, own.adjustments);
        }
    }

    fn add_line(
        &self,
        content: &mut Content,
        (item, column): (u32, FieldId),
        value: Datum,
        line: &ItemLine,
        change: ItemChange,
    ) {
        let (package, span) = (self.symbols.package, line.field.span);
        let Some(op) = arith_of(line.op) else {
            let is_declared = change != ItemChange::Extend;
            // Only the mirror of another item's line can be from a later package.
            if let Some(earlier) = content.adjustments.get_mut(&(item, column)) {
                earlier.retain(|adjustment| adjustment.package > package);
            }
            content.values.insert((item, column), ItemValue { value, package, span, is_declared });
            return;
        };
        let mut adjust = |item, operand| {
            let adjustment = Adjustment { op, operand, is_percent: line.percent, package, span };
            let all = content.adjustments.entry((item, column)).or_default();
            all.insert(all.partition_point(|earlier| earlier.package <= package), adjustment);
        };
        if self.symbols.schema[column].collection == Some(Collection::MutualSet) {
            for other in value.list().iter().map(Datum::word).filter(|&other| other != NONE) {
                adjust(other, [Datum::Word(item)].into_iter().collect());
            }
        }
        adjust(item, value);
    }

    /// Returns the field of a line, and its key if it names one. Returns `None` after an error.
    fn item_place(&mut self, kind: KindId, line: &ItemLine) -> Option<(FieldId, Option<u32>)> {
        let name = &line.field;
        self.session.index.note_stored_field(&self.symbols.schema[kind], name);
        let Some(id) = self.symbols.stored_field(kind, &name.text).filter(|_| name.text != "name")
        else {
            if self.symbols.has_field(kind, &name.text) {
                let message = format!("an item's block cannot set `{}`", name.text);
                self.session.error(name.span, "not-assignable", message).hint("leave it out");
            } else {
                self.symbols.unknown_field(self.session, kind, name);
            }
            return None;
        };
        let Some(key) = &line.key else { return Some((id, None)) };
        let Some(keyed) = self.symbols.schema[id].keyed.clone() else {
            let message = format!("`{}` has no keys", name.text);
            self.session.error(key.span, "type-mismatch", message).hint("leave out the brackets");
            return None;
        };
        self.session.index.note_key(&keyed.domain, key.span);
        let member = self.fixed_value(key, &keyed.domain, "a key in an item's block")?.word();
        if member == NONE {
            self.session.error(key.span, "type-mismatch", "`none` is no key").hint("name one");
            return None;
        }
        Some((id, Some(member)))
    }

    /// Returns the value or the operand that a line has for each column, or `None` after an error.
    fn item_value(
        &mut self,
        id: FieldId,
        key: Option<u32>,
        line: &ItemLine,
    ) -> Option<Vec<(FieldId, Datum)>> {
        let Field { ty, keyed, constraint, collection, .. } = self.symbols.schema[id].clone();
        let (keyed, op, span) =
            (keyed.filter(|_| key.is_none()), arith_of(line.op), line.value.span);
        let changes_elements =
            collection.is_some() && matches!(op, Some(Arith::Add | Arith::Sub)) && !line.percent;
        if op.is_some() && !changes_elements && !ty.fits(&Type::Number) {
            self.refuse_arithmetic(id, line.field.span);
            return None;
        }
        let mut value = self.fixed("the value of an item's field", span, |checker| {
            if keyed.is_some() || collection.is_some() {
                checker.one_or_many(&line.value, ty.element().unwrap_or(&ty))
            } else {
                checker.expect(&line.value, &ty)
            }
        })?;
        if collection.is_some() && !matches!(value, Datum::List(_)) {
            value = [value].into_iter().collect();
        }
        if op.is_none() || changes_elements {
            self.fit_numbers(&mut value, constraint, &line.field, span)?;
        }
        match (key, keyed, &value) {
            (Some(key), ..) => Some(vec![(id.at_key(key), value)]),
            (_, Some(keyed), Datum::List(values)) => {
                let keys = self.keys_of_list(&keyed, values.len(), span)?;
                Some(
                    keys.into_iter()
                        .map(|key| id.at_key(key))
                        .zip(values.iter().cloned())
                        .collect(),
                )
            }
            _ => Some(self.symbols.schema.columns_of(id).map(|it| (it, value.clone())).collect()),
        }
    }

    /// Rounds the numbers in `value` as the field does. Returns `None` after an error.
    fn fit_numbers(
        &mut self,
        value: &mut Datum,
        constraint: NumericConstraint,
        field: &Name,
        span: Span,
    ) -> Option<()> {
        let parts = match value {
            Datum::List(values) => values.make_mut(),
            value => std::slice::from_mut(value),
        };
        for part in parts {
            let Datum::Number(number) = part else { continue };
            let problem = match constraint.checked(*number) {
                Ok(_) if constraint.clamp(*number) != *number => {
                    format!("{} is outside the range of `{}`", format_number(*number), field.text)
                }
                Ok(stored) => {
                    *number = stored;
                    continue;
                }
                Err(cause) => cause.to_string(),
            };
            self.refuse_item_value(span, problem);
            return None;
        }
        Some(())
    }

    fn refuse_item_value(&mut self, span: Span, problem: String) {
        self.session.error(span, "bad-declaration", problem).hint("change the value, or the field");
    }
}
