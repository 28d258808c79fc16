//! The rows that a block runs for, with their variables.
//!
//! A row of a scope is a row of the enclosing frame and one element. A frame needs no other frame:
//! it holds the enclosing variables that its block reads, once for each enclosing row.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use ordain_builtins::Datum;
use ordain_check::tree::Local;
use ordain_check::{KindId, Type, Variables};
use ordain_world::{Family, Runs, SiblingRuns, State};

use crate::vector::Vector;

/// Rows, in groups that are not empty and share an enclosing row. Without a list of slots, each group is also a range
/// of slots, so a scope over a million entities takes no memory.
#[derive(Clone, Debug, Default)]
pub struct Rows {
    pub groups: Vec<Group>,
    pub slots: Option<Vec<u32>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Group {
    pub outer: u32,
    /// The row after its last.
    pub end: u32,
    /// The slot of its first row, unless slots are listed.
    pub slot: u32,
}

#[derive(Clone, Copy)]
pub struct Row {
    pub index: usize,
    pub outer: usize,
    pub slot: u32,
}

impl Rows {
    /// Rows that have no entity, and all the same enclosing row.
    pub fn plain(len: usize) -> Self {
        Self {
            groups: Vec::from_iter((len > 0).then_some(Group {
                outer: 0,
                end: len as u32,
                slot: 0,
            })),
            slots: None,
        }
    }

    /// The children of each enclosing row's entity, if each entity's are one range.
    #[inline(never)]
    pub fn of_children(family: &Family, parents: &[u32]) -> Option<Self> {
        let mut groups = vec![Group { outer: 0, end: 0, slot: 0 }; parents.len()];
        let (mut end, mut fewest) = (0, u32::MAX);
        for (outer, (group, &parent)) in groups.iter_mut().zip(parents).enumerate() {
            let slots = family.range(parent)?;
            (end, fewest) =
                (end + u64::from(slots.end - slots.start), fewest.min(slots.end - slots.start));
            *group = Group { outer: outer as u32, end: end as u32, slot: slots.start };
        }
        let mut rows = Self { groups, slots: None };
        if fewest == 0 {
            rows.drop_empty_groups();
        }
        u32::try_from(end).is_ok().then_some(rows)
    }

    /// A tidy table as it lies, if each entity has a parent, and the enclosing row of each parent is its slot.
    pub fn of_all_children(runs: &SiblingRuns, parents: &Rows) -> Option<Self> {
        let is_by_slot =
            parents.slots.is_none() && matches!(parents.groups[..], [Group { slot: 0, .. }]);
        if !is_by_slot
            || runs.parents.iter().max().is_none_or(|&last| last as usize >= parents.len())
        {
            return None;
        }
        let mut start = 0;
        let groups = runs.parents.iter().zip(&runs.ends).map(|(&outer, &end)| Group {
            outer,
            end,
            slot: std::mem::replace(&mut start, end),
        });
        Some(Self { groups: groups.collect(), slots: None })
    }

    /// It has no branch, which would be mispredicted.
    pub fn drop_empty_groups(&mut self) {
        let (groups, mut kept, mut start) = (&mut self.groups[..], 0, 0);
        for at in 0..groups.len() {
            let group = groups[at];
            groups[kept] = group;
            (kept, start) = (kept + usize::from(group.end != start), group.end);
        }
        self.groups.truncate(kept);
    }

    pub fn listed() -> Self {
        Self { groups: Vec::new(), slots: Some(Vec::new()) }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.groups.last().map_or(0, |group| group.end as usize)
    }

    /// Adds a range to rows that are not listed.
    #[inline]
    pub fn push_range(&mut self, outer: u32, slots: Range<u32>) {
        if !slots.is_empty() {
            self.groups.push(Group {
                outer,
                end: self.len() as u32 + slots.len() as u32,
                slot: slots.start,
            });
        }
    }

    #[inline]
    pub fn push_runs(&mut self, outer: u32, runs: &Runs) {
        let mut end = self.len() as u32;
        self.groups.extend(runs.ranges().iter().map(|slots| {
            end += slots.end - slots.start;
            Group { outer, end, slot: slots.start }
        }));
    }

    /// Adds a row to listed rows.
    #[inline]
    pub fn push(&mut self, outer: u32, slot: u32) {
        self.slots.get_or_insert_default().push(slot);
        self.close_group(outer);
    }

    /// Lists `slot(bit)` for each bit that is set.
    #[inline(always)]
    pub fn list_bits(&mut self, mut bits: u64, slot: impl Fn(usize) -> u32) {
        self.slots.get_or_insert_default().extend((0..bits.count_ones()).map(|_| {
            let bit = bits.trailing_zeros();
            bits &= bits - 1;
            slot(bit as usize)
        }));
    }

    /// Gives the slots that were listed since the last group to `outer`.
    #[inline]
    pub fn close_group(&mut self, outer: u32) {
        let end = self.slots.as_ref().map_or(0, Vec::len) as u32;
        match self.groups.last_mut() {
            Some(last) if last.outer == outer => last.end = end,
            last if last.as_ref().map_or(0, |last| last.end) == end => {}
            _ => self.groups.push(Group { outer, end, slot: 0 }),
        }
    }

    /// Adds listed rows to listed rows.
    pub fn append(&mut self, more: Rows) {
        if self.groups.is_empty() {
            *self = more;
            return;
        }
        let (slots, mut start) = (more.slots(), 0);
        for group in &more.groups {
            self.slots.get_or_insert_default().extend(&slots[start..group.end as usize]);
            self.close_group(group.outer);
            start = group.end as usize;
        }
    }

    /// The group that holds a row.
    pub fn group_at(&self, row: usize) -> usize {
        self.groups.partition_point(|group| group.end as usize <= row)
    }

    #[inline]
    pub fn start_of(&self, group: usize) -> usize {
        group.checked_sub(1).map_or(0, |before| self.groups[before].end as usize)
    }

    #[inline(always)]
    fn row_in(&self, group: usize, index: usize) -> Row {
        let Group { outer, slot, .. } = self.groups[group];
        let slot = self
            .slots
            .as_ref()
            .map_or_else(|| slot + (index - self.start_of(group)) as u32, |slots| slots[index]);
        Row { index, outer: outer as usize, slot }
    }

    pub fn row(&self, index: usize) -> Row {
        self.row_in(self.group_at(index), index)
    }

    #[inline]
    pub fn iter(&self, rows: Range<usize>) -> impl ExactSizeIterator<Item = Row> + Clone {
        let mut group = self.group_at(rows.start);
        rows.map(
            #[inline(always)]
            move |index| {
                group += usize::from(index == self.groups[group].end as usize);
                self.row_in(group, index)
            },
        )
    }

    #[inline]
    pub fn all(&self) -> impl ExactSizeIterator<Item = Row> {
        self.iter(0..self.len())
    }

    pub fn slots(&self) -> Cow<'_, [u32]> {
        self.slots.as_deref().map(Cow::Borrowed).unwrap_or_else(|| {
            let mut slots = Vec::with_capacity(self.len());
            for group in &self.groups {
                slots.extend(group.slot..group.slot + (group.end - slots.len() as u32));
            }
            slots.into()
        })
    }

    /// Whether the slots rise, so that threads can each be given a part of a column.
    pub fn is_rising(&self) -> bool {
        match &self.slots {
            Some(slots) => slots.is_sorted(),
            None => self.groups.is_sorted_by_key(|group| group.slot),
        }
    }

    fn select(&self, rows: &[u32]) -> Rows {
        let (mut chosen, mut group) = (Rows::listed(), 0);
        for index in rows.iter().map(|&row| row as usize) {
            if !(self.start_of(group)..self.groups[group].end as usize).contains(&index) {
                let next = self
                    .groups
                    .get(group + 1)
                    .filter(|next| (self.groups[group].end..next.end).contains(&(index as u32)));
                group = if next.is_some() { group + 1 } else { self.group_at(index) };
            }
            let row = self.row_in(group, index);
            chosen.push(row.outer as u32, row.slot);
        }
        chosen
    }
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub local: Local,
    pub ty: Type,
    pub values: Arc<Vector>,
}

/// What is known of a block's frames before it runs.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    /// The variable whose entities the slots of the rows are.
    pub subject: Option<(Local, KindId)>,
    /// Variables from this one on have a value for each row, earlier ones for each enclosing row.
    pub first_own: Local,
}

#[derive(Clone, Debug)]
pub struct Frame {
    pub rows: Arc<Rows>,
    pub layout: Layout,
    /// Whether no entity is the subject of two rows.
    pub distinct: bool,
    /// Set if the rows are all the slots of an untidy table, gaps too, in the order in which they
    /// lie. Only a plain condition or a pass that adds to nothing shared is given such a frame.
    pub is_loose: bool,
    /// In the order of their locals.
    pub variables: Vec<Variable>,
    /// The state's count of destructions when this frame was last true.
    pub destructions: u64,
}

/// Where the values of a variable are.
#[derive(Clone, Copy)]
pub enum Home<'a> {
    Subject,
    Own(&'a Arc<Vector>),
    Outer(&'a Arc<Vector>),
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
    /// Rows with no variables, outside any running block.
    pub fn bare(rows: Rows, layout: Layout) -> Self {
        Self {
            rows: rows.into(),
            layout,
            distinct: false,
            is_loose: false,
            variables: Vec::new(),
            destructions: 0,
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn loose_kind(&self) -> Option<KindId> {
        self.layout.subject.filter(|_| self.is_loose).map(|(_, kind)| kind)
    }

    /// Rows sort into their order by this.
    pub fn rank(&self, state: &State, row: usize) -> u64 {
        match self.loose_kind() {
            Some(kind) => state.rank(kind, row as u32),
            None => (self.rows.row(row).outer as u64) << 32 | row as u64,
        }
    }

    /// The same rows as they lie in a tidy table, if they are most of it and in another order. They
    /// keep their [ranks](Self::rank), as those of one enclosing row rise already.
    pub fn in_slot_order(&self, state: &State) -> Option<Frame> {
        let ((_, kind), rows) = (self.layout.subject?, &*self.rows);
        let has_own = self.variables.last().is_some_and(|last| last.local >= self.layout.first_own);
        if rows.slots.is_some()
            || has_own
            || !state.is_tidy(kind)
            || rows.len() * 2 < state.count(kind)
            || rows.is_rising()
        {
            return None;
        }
        let parents = state.column(state.schema()[kind].parent?).words();
        let mut by_parent = vec![(0, 0..0); state.ids(state.schema().parent_kind(kind)?).len()];
        let mut start = 0;
        for group in &rows.groups {
            *by_parent.get_mut(parents[group.slot as usize] as usize)? =
                (group.outer, group.slot..group.slot + (group.end - start));
            start = group.end;
        }
        let mut sorted = Rows { groups: Vec::with_capacity(rows.groups.len()), slots: None };
        for (outer, slots) in state
            .sibling_runs(kind)
            .parents
            .iter()
            .filter_map(|&parent| by_parent.get(parent as usize))
        {
            sorted.push_range(*outer, slots.clone());
        }
        (sorted.len() == rows.len()).then(|| Frame {
            rows: sorted.into(),
            variables: self.variables.clone(),
            ..*self
        })
    }

    pub fn add(&mut self, local: Local, ty: &Type, values: Vector) {
        let at = self.variables.partition_point(|variable| variable.local < local);
        self.variables.insert(at, Variable { local, ty: ty.clone(), values: values.into() });
    }

    /// A variable that is not in the list is the subject.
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

    /// Every variable, the subject included.
    pub fn all_homes(&self) -> Vec<(Local, Home<'_>)> {
        self.homes(
            self.variables
                .iter()
                .map(|variable| variable.local)
                .chain(self.layout.subject.map(|(local, _)| local)),
        )
    }

    /// These variables with a value for each row, as an inner frame holds them.
    pub fn capture(&self, wanted: &Variables) -> Vec<Variable> {
        let values = |local| match self.home(local) {
            Home::Own(values) => values.clone(),
            Home::Subject => Vector::Word(self.rows.slots().into_owned()).into(),
            Home::Outer(values) => values
                .select(&self.rows.all().map(|row| row.outer as u32).collect::<Vec<_>>())
                .into(),
        };
        wanted
            .iter()
            .map(|(&local, ty)| Variable { local, ty: ty.clone(), values: values(local) })
            .collect()
    }

    /// These rows, in this order.
    pub fn select(&self, rows: &[u32]) -> Frame {
        self.select_for(rows, |_| true)
    }

    /// As `select`, with only those of its own variables that are `wanted`.
    pub fn select_for(&self, rows: &[u32], wanted: impl Fn(Local) -> bool) -> Frame {
        let variables = self.variables.iter().filter_map(|variable| {
            match variable.local >= self.layout.first_own {
                true => wanted(variable.local).then(|| Variable {
                    values: variable.values.select(rows).into(),
                    ..variable.clone()
                }),
                false => Some(variable.clone()),
            }
        });
        Frame { rows: self.rows.select(rows).into(), variables: variables.collect(), ..*self }
    }

    /// The rows for which `keep` holds.
    pub fn retain(&mut self, mut keep: impl FnMut(Row) -> bool) {
        let kept: Vec<_> =
            self.rows.all().filter(|&row| keep(row)).map(|row| row.index as u32).collect();
        if kept.len() < self.len() {
            *self = self.select(&kept);
        }
    }
}
