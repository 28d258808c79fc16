//! Lowers a read of a constant list, or of a list of lists, to look-ups in flat tables.

use ordain_builtins::{Arith, Compare, Datum};
use ordain_check::tree::Expr;

use super::graph::{Class, Pure, Val};
use super::lower::{Lower, bits_of};

impl Lower<'_> {
    /// `indexes` has one index for each level of `table`, outermost first.
    pub fn read_table(&mut self, table: &Datum, indexes: &[&Expr], class: Class) -> Val {
        // `place` is an index into `level`, which has all the elements at one depth.
        let (mut level, mut place) = (Vec::from_iter(table.list()), self.value(indexes[0]));
        for index in &indexes[1..] {
            let lengths: Vec<_> = level.iter().map(|list| list.list().len()).collect();
            let longest = lengths.iter().copied().max().unwrap_or(0);
            // Looking an index up in the list of those that are valid makes any other one fault.
            let index = self.value(index);
            let mut index = self.count_at(0..longest, index);
            if lengths.iter().any(|&length| length < longest) {
                let length = self.count_at(lengths.iter().copied(), place);
                let is_within = self.op(Pure::Compare(Compare::Lt), &[index, length], Class::Word);
                let poison = self.number(f64::NAN);
                index = self.op(Pure::Select, &[is_within, index, poison], Class::Number);
            }
            let starts =
                lengths.iter().scan(0, |end, length| Some(std::mem::replace(end, *end + length)));
            let start = self.count_at(starts, place);
            place = self.arith(Arith::Add, start, index);
            level = level.into_iter().flat_map(Datum::list).collect();
        }
        self.op(Pure::Table(level.into_iter().map(bits_of).collect()), &[place], class)
    }

    fn count_at(&mut self, counts: impl Iterator<Item = usize>, place: Val) -> Val {
        let table = counts.map(|count| (count as f64).to_bits()).collect();
        self.op(Pure::Table(table), &[place], Class::Number)
    }
}
