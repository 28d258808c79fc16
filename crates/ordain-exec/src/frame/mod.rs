//! The rows that a block runs for, with their variables.
//!
//! A row of a scope is a row of the enclosing frame and one element. A frame needs no other frame:
//! it holds the enclosing variables that its block reads, once for each enclosing row.

mod failures;
mod grouping;
mod mask;
mod rows;
mod scan_cache;
mod tally;
mod vector;

pub use failures::Failures;
pub use grouping::{sort_distinct, sorted_by_key};
pub use mask::{Faulted, Mask};
pub use rows::{Row, Rows, Slots, SpanBuilder};
pub use scan_cache::{ScanCache, Scanned};
pub use tally::{Places, Runs as TermRuns, Tally, are_distinct};
pub use vector::{Vector, extend_short, forget_destroyed};

use std::sync::Arc;

use ordain_builtins::Datum;
use ordain_check::tree::Local;
use ordain_check::{KindId, Type, Variables};
use ordain_simd::Isa;
use ordain_world::State;

#[derive(Clone, Debug)]
pub struct Variable {
    pub local: Local,
    pub ty: Type,
    pub values: Arc<Vector>,
}

/// What is known at planning time about the frames that a block runs for.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    /// The variable that holds each row's entity, and its kind. Its values are the rows' slots.
    pub subject: Option<(Local, KindId)>,
    /// The first variable with a value for each row. Earlier variables have one per enclosing row.
    pub first_own: Local,
}

#[derive(Clone, Debug)]
pub struct Frame {
    pub rows: Arc<Rows>,
    pub layout: Layout,
    /// Whether no entity is the subject of two rows.
    pub distinct: bool,
    /// Two variables in which no two rows have the same pair of values.
    pub unique_pair: Option<[Local; 2]>,
    pub order: RowOrder,
    /// Set if only some rows are selected. Such a frame goes only to a pass, or to a condition
    /// whose cost is fixed.
    pub selection: Option<Selection>,
    /// The variables, sorted by `local`.
    pub variables: Vec<Variable>,
    /// The state's count of destructions when the frame was last cleared of destroyed entities.
    pub destructions: u64,
}

/// The order of a frame's rows. Storage order is quicker to read, and is used for as long as the
/// order cannot affect the result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RowOrder {
    /// The order that the language defines.
    Defined,
    /// The rows of each group are in the defined order, but the groups are not.
    GroupsAsStored,
    /// The entities of a fragmented table, in slot order.
    TableAsStored,
}

/// The selected rows of a frame. The other rows are skipped.
#[derive(Clone, Debug)]
pub struct Selection {
    pub mask: Mask,
    pub count: usize,
    /// Whether all unselected rows are gaps (dead slots) of a table, so stores to them are
    /// harmless.
    pub omits_only_gaps: bool,
}

/// Where a frame keeps a variable's values: in the rows' slots, per row, or per enclosing row.
#[derive(Clone, Copy)]
pub enum Home<'a> {
    Subject,
    Own(&'a Arc<Vector>),
    Outer(&'a Arc<Vector>),
}

impl Variable {
    /// Creates a variable of a frame that outlives no statement, and so needs no exact type.
    pub fn untyped(local: Local, values: Vector) -> Self {
        Self { local, ty: Type::Nothing, values: values.into() }
    }
}

impl Home<'_> {
    #[inline]
    pub fn get(self, row: Row) -> Datum {
        match self {
            Self::Subject => Datum::Word(row.slot),
            Self::Own(values) => values.get(row.index),
            Self::Outer(values) => values.get(row.outer),
        }
    }
}

impl Layout {
    pub fn is_subject(&self, local: Local) -> bool {
        self.subject.is_some_and(|(subject, _)| subject == local)
    }
}

impl Frame {
    /// Creates a frame of `rows` with no variables.
    pub fn new(rows: Rows, layout: Layout, state: &State) -> Self {
        Self {
            rows: rows.into(),
            layout,
            distinct: false,
            unique_pair: None,
            order: RowOrder::Defined,
            selection: None,
            variables: Vec::new(),
            destructions: state.destructions(),
        }
    }

    /// Returns the number of rows, including those that are not selected.
    #[inline]
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Returns the number of selected rows.
    #[inline]
    pub fn count(&self) -> usize {
        self.selection.as_ref().map_or(self.len(), |selection| selection.count)
    }

    pub fn is_empty(&self) -> bool {
        self.count() == 0
    }

    /// Returns the key by which a row sorts into the order that the language defines.
    pub fn rank(&self, state: &State, row: usize) -> u64 {
        match (self.order, self.layout.subject) {
            (RowOrder::GroupsAsStored, _) => (self.rows.row(row).outer as u64) << 32 | row as u64,
            (RowOrder::TableAsStored, Some((_, kind))) => state.rank(kind, self.rows.row(row).slot),
            (RowOrder::Defined | RowOrder::TableAsStored, _) => row as u64,
        }
    }

    /// Narrows the selection to `mask`, which must be a subset of the selected rows.
    pub fn restrict(&mut self, isa: Isa, mask: Mask) {
        let count = isa.run(
            #[inline(always)]
            || mask.count(),
        );
        if count < self.count() {
            self.selection = Some(Selection { mask, count, omits_only_gaps: false });
        }
    }

    /// Returns a mask of the selected rows.
    pub fn selected(&self) -> Mask {
        self.selection
            .as_ref()
            .map_or_else(|| Mask::all(self.len()), |selection| selection.mask.clone())
    }

    /// Drops the rows that are not selected.
    pub fn compact(&mut self, isa: Isa) {
        if let Some(Selection { mask, .. }) = self.selection.take() {
            let rows = mask.list(isa);
            self.rows = self.rows.select_mask(isa, &mask, &rows).into();
            self.select_values(&rows);
        }
    }

    /// Drops the rows that are not selected, and puts the rest into the defined order.
    #[inline]
    pub fn normalise(&mut self, isa: Isa, state: &State) {
        self.compact(isa);
        if self.order != RowOrder::Defined {
            self.sort(state);
        }
    }

    fn sort(&mut self, state: &State) {
        let rows: Vec<_> = match (self.order, self.layout.subject) {
            (RowOrder::TableAsStored, Some((_, kind))) => {
                state.canonical_order(kind, &self.rows.slots())
            }
            _ => {
                let mut groups: Vec<_> = self.rows.groups().collect();
                groups.sort_unstable_by_key(|&(outer, _)| outer);
                groups
                    .into_iter()
                    .flat_map(|(_, rows)| rows.start as u32..rows.end as u32)
                    .collect()
            }
        };
        self.order = RowOrder::Defined;
        self.select(&rows);
    }

    /// Keeps only `rows`, in the order given. The frame must have no selection.
    pub fn select(&mut self, rows: &[u32]) {
        self.rows = self.rows.select(rows).into();
        self.select_values(rows);
    }

    /// Returns a frame of the rows at the indexes `rows`, which `selected` must describe. Unlike
    /// [`Self::select`], it takes no time for the other rows.
    pub fn with_rows(&self, rows: &[u32], selected: Rows) -> Self {
        let mut frame = Self { rows: selected.into(), ..self.clone() };
        frame.select_values(rows);
        frame
    }

    fn select_values(&mut self, rows: &[u32]) {
        for variable in self.variables.iter_mut().filter(|it| it.local >= self.layout.first_own) {
            variable.values = variable.values.select(rows).into();
        }
    }

    /// Keeps the rows for which `keep` returns true. The frame must have no selection.
    pub fn retain(&mut self, mut keep: impl FnMut(Row) -> bool) {
        let kept: Vec<_> =
            self.rows.all().filter(|&row| keep(row)).map(|row| row.index as u32).collect();
        if kept.len() < self.len() {
            self.select(&kept);
        }
    }

    /// Like [`Self::retain`], but quicker, as `keep` is given only the index of a row.
    #[inline]
    pub fn retain_by_index(&mut self, isa: Isa, keep: impl Fn(usize) -> bool) {
        self.restrict(isa, Mask::of_each(self.len(), keep));
        self.compact(isa);
    }

    pub fn add(&mut self, local: Local, ty: &Type, values: Vector) {
        let at = self.variables.partition_point(|variable| variable.local < local);
        self.variables.insert(at, Variable { local, ty: ty.clone(), values: values.into() });
    }

    /// Returns where a variable's values are. A variable that is not in `variables` is the subject.
    pub fn home(&self, local: Local) -> Home<'_> {
        match self.variables.binary_search_by_key(&local, |variable| variable.local) {
            Ok(at) if local >= self.layout.first_own => Home::Own(&self.variables[at].values),
            Ok(at) => Home::Outer(&self.variables[at].values),
            Err(_) => Home::Subject,
        }
    }

    pub fn homes(&self, locals: impl IntoIterator<Item = Local>) -> Vec<(Local, Home<'_>)> {
        locals.into_iter().map(|local| (local, self.home(local))).collect()
    }

    /// Returns every variable, including the subject, with where its values are.
    pub fn all_homes(&self) -> Vec<(Local, Home<'_>)> {
        let locals = self.variables.iter().map(|variable| variable.local);
        self.homes(locals.chain(self.layout.subject.map(|(local, _)| local)))
    }

    /// The value of a variable in each row.
    pub fn values_of(&self, local: Local) -> Arc<Vector> {
        match self.home(local) {
            Home::Own(values) => values.clone(),
            Home::Subject => Vector::Word(self.rows.slots().into_owned()).into(),
            Home::Outer(values) => values.spread(&self.rows).into(),
        }
    }

    /// Returns the `wanted` variables with a value for each row, for use by an inner frame.
    pub fn capture(&self, wanted: &Variables) -> Vec<Variable> {
        let variable = |(&local, ty): (_, &Type)| Variable {
            local,
            ty: ty.clone(),
            values: self.values_of(local),
        };
        wanted.iter().map(variable).collect()
    }
}
