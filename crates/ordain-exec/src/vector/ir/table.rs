//! Lowers a read of a constant list, or of a list of lists, to look-ups in flat tables.

use ordain_builtins::{Arith, Compare, Datum};
use ordain_check::tree::Expr;

use super::graph::{Class, Pure, Val};
use super::lower::Lower;
use crate::interp::tables::{Entries, Level};

impl Lower<'_> {
    /// `indexes` has one index for each depth of `list`, outermost first.
    pub fn read_table(&mut self, list: &Datum, indexes: &[&Expr], class: Class) -> Val {
        let table = self.library.tables.of(list, indexes.len());
        let mut place = self.value(indexes[0]);
        for (Level { indexes, lengths, starts }, index) in table.levels.iter().zip(&indexes[1..]) {
            // Looking an index up among those that are valid makes any other one fault.
            let index = self.value(index);
            let mut index = self.count_at(indexes, index);
            if let Some(lengths) = lengths {
                let length = self.count_at(lengths, place);
                let is_within = self.op(Pure::Compare(Compare::Lt), &[index, length], Class::Word);
                let poison = self.number(f64::NAN);
                index = self.op(Pure::Select, &[is_within, index, poison], Class::Number);
            }
            let start = self.count_at(starts, place);
            place = self.arith(Arith::Add, start, index);
        }
        self.op(Pure::Table(table.leaves.clone()), &[place], class)
    }

    fn count_at(&mut self, counts: &Entries, place: Val) -> Val {
        self.op(Pure::Table(counts.clone()), &[place], Class::Number)
    }
}
