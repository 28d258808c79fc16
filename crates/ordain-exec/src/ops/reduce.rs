//! Reduces the terms of an aggregate to one result for each group, a batch at a time.

use ordain_builtins::lanes::POISON;
use ordain_builtins::{Fold, NONE, Sum, average};
use ordain_simd::{Isa, permute, segments, selection};

use crate::frame::Mask;
use crate::vector::{Buffers, ElementProgram, Machine, room};

/// The results of an aggregate. `numbers` and `words` each have an entry per group if the fold uses
/// them, and are otherwise empty.
#[derive(Default)]
pub struct Results {
    /// The numeric result of each group. It is not finite for a group that has faulted.
    pub numbers: Vec<f64>,
    /// The bool or entity result of each group, or poison if the group has faulted. For `min` and
    /// `max`, it is `NONE` until an element has passed the filter.
    pub words: Vec<u32>,
    /// The entities that have passed the `where` of a list or a pending random draw. `weights` has
    /// their terms.
    pub drawn: Vec<u32>,
    pub weights: Vec<f64>,
}

impl Results {
    /// Returns the results of `groups` empty groups, which are also the fold's initial values.
    pub fn of_nothing(fold: Fold, groups: usize) -> Self {
        let (number, word) = match fold {
            Fold::Count | Fold::Sum | Fold::Avg => (Some(0.0), None),
            Fold::Product => (Some(1.0), None),
            Fold::Min | Fold::Max | Fold::Choose => (Some(0.0), Some(NONE)),
            Fold::Any => (None, Some(0)),
            Fold::All => (None, Some(1)),
            Fold::Find
            | Fold::Draw
            | Fold::Filter
            | Fold::Map
            | Fold::Sort
            | Fold::SortDescending => (None, Some(NONE)),
            Fold::Pick
            | Fold::SortWith
            | Fold::HashTable
            | Fold::Reach
            | Fold::Walk
            | Fold::Path => {
                unreachable!("no other list is made in batches")
            }
        };
        Self {
            numbers: number.map_or(Vec::new(), |number| vec![number; groups]),
            words: word.map_or(Vec::new(), |word| vec![word; groups]),
            ..Self::default()
        }
    }

    pub fn poison(&mut self, group: usize) {
        self.numbers.get_mut(group).into_iter().for_each(|number| *number = f64::NAN);
        self.words.get_mut(group).into_iter().for_each(|word| *word = POISON);
    }

    /// Appends the groups of `later` to these results.
    pub fn joined(mut self, later: Self) -> Self {
        self.numbers.extend(later.numbers);
        self.words.extend(later.words);
        self.drawn.extend(later.drawn);
        self.weights.extend(later.weights);

        self
    }

    /// Divides each total by its divisor to make an average. Does nothing if `divisors` is empty.
    pub fn divided_by(mut self, isa: Isa, divisors: &[f64]) -> Self {
        isa.run(
            #[inline(always)]
            || {
                for (total, &divisor) in self.numbers.iter_mut().zip(divisors) {
                    *total = average(*total, divisor);
                }
            },
        );
        self
    }

    /// Copies each result in `groups` to the index of its enclosing row, which `outers` gives.
    pub fn place(&mut self, groups: &Self, outers: &[u32]) {
        fn scatter<T: Copy>(from: &[T], outers: &[u32], to: &mut [T]) {
            from.iter().zip(outers).for_each(|(&value, &outer)| to[outer as usize] = value);
        }
        scatter(&groups.numbers, outers, &mut self.numbers);
        scatter(&groups.words, outers, &mut self.words);
    }
}

/// Draws for the group with this index in the frame, from its entities and their weights.
pub type Draw<'d> = &'d mut dyn FnMut(usize, &[u32], &[f64]) -> u32;

pub struct Reduction<'a> {
    fold: Fold,
    elements: &'a ElementProgram,
    /// The index in the frame of the first group in this machine's share.
    first_group: usize,
    results: Results,
    /// For an average: the count or the weight of each group.
    divisors: Vec<f64>,
    /// The partial sums of the terms and of the weights of a group that continues in the next
    /// batch.
    open: [Sum; 2],
    faulted_groups: Vec<usize>,
}

/// The elements of one batch that have passed the `where`.
struct Passed<'a> {
    /// The index in the results of the batch's first group.
    first: usize,
    /// The exclusive end index of each group's elements. Filtering may have left a group empty.
    ends: &'a [u32],
    /// The original lane of each element, if the aggregate returns an element and has a `where`.
    lanes: Option<&'a [u32]>,
    terms: &'a [f64],
    weights: Option<&'a [f64]>,
    /// The slot of the entity in each lane of the unfiltered batch.
    slots: &'a [u32],
}

impl<'a> Reduction<'a> {
    pub fn new(fold: Fold, elements: &'a ElementProgram, machine: &Machine) -> Self {
        let (first_group, last_row) = (machine.batch.first_group, machine.batch.share.end - 1);
        let groups = machine.frame.rows.group_at(last_row) + 1 - first_group;
        let results = Results::of_nothing(fold, groups);
        let divisors = vec![0.0; if fold == Fold::Avg { groups } else { 0 }];
        Self {
            fold,
            elements,
            first_group,
            results,
            divisors,
            open: Default::default(),
            faulted_groups: Vec::new(),
        }
    }

    /// Returns whether the first group's result is final, so that its later elements can be
    /// skipped.
    pub fn is_decided(&self) -> bool {
        match self.fold {
            Fold::Any | Fold::All | Fold::Find => self.results.words[0] != self.undecided(),
            _ => !self.faulted_groups.is_empty(),
        }
    }

    /// Returns the result that `any`, `all` or `find` has until an element decides it.
    fn undecided(&self) -> u32 {
        if self.fold == Fold::Find { NONE } else { u32::from(self.fold == Fold::All) }
    }

    /// Without `draw`, the elements of a random draw are only listed, as those of a filter are.
    pub fn take_batch(&mut self, machine: &mut Machine, draw: Option<Draw>) {
        let mut buffers = std::mem::take(&mut machine.buffers);
        self.take(machine, &mut buffers, draw);
        machine.buffers = buffers;
    }

    fn take(&mut self, machine: &Machine, buffers: &mut Buffers, draw: Option<Draw>) {
        let (isa, terms, first) =
            (machine.isa, self.elements.terms(), machine.batch.first_group - self.first_group);
        let ends = machine.batch.frame_ends();
        let passed = self.elements.filter().map(|filter| machine.holding(filter));
        let slots = self.elements.slots().map_or(&[][..], |slots| machine.words.slice(slots));
        let mut faulted =
            self.elements.filter().and_then(|filter| machine.poisoned(filter, 0)).map(|rows| *rows);
        // Poison propagates through a sum or a product, so only the other folds must test their
        // terms.
        if !matches!(self.fold, Fold::Sum | Fold::Avg | Fold::Product)
            && let Some(poisoned) = terms.first().and_then(|&term| machine.poisoned(term, 0))
        {
            let poisoned = passed.iter().fold(*poisoned, Mask::within);
            faulted = Some(faulted.iter().fold(poisoned, Mask::union));
        }
        if matches!(self.fold, Fold::Any | Fold::All | Fold::Find) {
            let holds = machine.holding(terms[0]);
            let deciding = if self.fold == Fold::All {
                machine.masks[0].clone().without(&holds)
            } else {
                holds
            };
            let deciding =
                faulted.iter().fold(passed.iter().fold(deciding, Mask::within), Mask::union);
            return isa.run(
                #[inline(always)]
                || self.search(first, ends, &deciding, faulted.as_ref(), slots),
            );
        }
        for lane in faulted.iter().flat_map(Mask::lanes) {
            let group = first + ends.partition_point(|&end| end as usize <= lane);
            if self.faulted_groups.last() != Some(&group) {
                self.faulted_groups.push(group);
            }
        }

        let number = |at: usize| terms.get(at).map(|&term| machine.numbers.slice(term));
        let (terms, weights) = (number(0).unwrap_or_default(), number(1));
        let mut batch = Passed { first, ends, lanes: None, terms, weights, slots };
        let Buffers {
            lanes,
            ranks_of_ends: passed_ends,
            words: places,
            ranks,
            numbers: [kept_terms, kept_weights],
            ..
        } = buffers;
        isa.run(
            #[inline(always)]
            || {
                if let Some(passed) = &passed {
                    let passed_ends = &mut room(passed_ends, ends.len())[..ends.len()];
                    selection::ranks(passed, ends, passed_ends, ranks);
                    batch.ends = passed_ends;
                    let count = passed_ends[ends.len() - 1] as usize;
                    if self.fold != Fold::Count {
                        batch.terms = compress(isa, terms, (passed, count), lanes, kept_terms);
                        batch.weights = weights.map(
                            #[inline(always)]
                            |weights| compress(isa, weights, (passed, count), lanes, kept_weights),
                        );
                    }
                    if matches!(self.fold, Fold::Choose | Fold::Draw) || self.fold.lists() {
                        batch.lanes = Some(passed.list_into(lanes));
                    }
                }
                match self.fold {
                    Fold::Count => add_lengths(batch.ends, &mut self.results.numbers[first..]),
                    Fold::Sum | Fold::Avg => self.add(isa, &batch, machine.batch.cut_groups()),
                    Fold::Product => self.multiply(&batch),
                    Fold::Min | Fold::Max | Fold::Choose => self.compare(isa, &batch, places),
                    _ => self.draw(&batch, machine.batch.cut_groups().1, places, draw),
                }
            },
        );
    }

    /// Sets each undecided group's result from its first lane in `deciding`. The result is poison
    /// if that lane has faulted.
    #[inline(always)]
    fn search(
        &mut self,
        first: usize,
        ends: &[u32],
        deciding: &Mask,
        faulted: Option<&Mask>,
        slots: &[u32],
    ) {
        let undecided = self.undecided();
        for (word, lanes) in self.results.words[first..].iter_mut().zip(segments::ranges(0, ends)) {
            if let Some(lane) = deciding.first_in(lanes).filter(|_| *word == undecided) {
                *word = match self.fold {
                    _ if faulted.is_some_and(|faulted| faulted.contains(lane)) => POISON,
                    Fold::Find => slots[lane],
                    _ => undecided ^ 1,
                };
            }
        }
    }

    /// Sums the batch's groups. Groups that lie wholly in the batch go through one kernel. A group
    /// that spans batches is summed piece by piece, with a bit-identical result.
    #[inline(always)]
    fn add(&mut self, isa: Isa, batch: &Passed, (began_earlier, goes_on): (bool, bool)) {
        let (groups, first) = (batch.ends.len(), batch.first);
        let whole = usize::from(began_earlier)..groups - usize::from(goes_on);
        if began_earlier {
            self.add_piece(batch, 0, groups == 1 && goes_on);
        }
        if !whole.is_empty() {
            let start = if began_earlier { batch.ends[0] as usize } else { 0 };
            let (ends, totals) =
                (&batch.ends[whole.clone()], &mut self.results.numbers[first + whole.start..]);
            match batch.weights {
                Some(weights) => {
                    let divisors = &mut self.divisors[first + whole.start..];
                    segments::weighted_sums(
                        isa,
                        [batch.terms, weights],
                        start,
                        ends,
                        [totals, divisors],
                    );
                }
                None => segments::sums(isa, batch.terms, start, ends, totals),
            }
        }
        if goes_on && whole.start < groups {
            self.add_piece(batch, groups - 1, true);
        }
        if self.fold == Fold::Avg && batch.weights.is_none() {
            add_lengths(batch.ends, &mut self.divisors[first..]);
        }
    }

    #[inline(always)]
    fn add_piece(&mut self, batch: &Passed, group: usize, goes_on: bool) {
        let start = group.checked_sub(1).map_or(0, |before| batch.ends[before] as usize);
        let places = start..batch.ends[group] as usize;
        let weights = batch.weights.map(|weights| &weights[places.clone()]);
        self.open[0].extend(&batch.terms[places], weights);
        self.open[1].extend(weights.unwrap_or_default(), None);
        if !goes_on {
            let [total, weight] = std::mem::take(&mut self.open);
            self.results.numbers[batch.first + group] = total.total();
            if weights.is_some() {
                self.divisors[batch.first + group] = weight.total();
            }
        }
    }

    fn multiply(&mut self, batch: &Passed) {
        for (product, places) in
            self.results.numbers[batch.first..].iter_mut().zip(segments::ranges(0, batch.ends))
        {
            *product = batch.terms[places].iter().fold(*product, |product, term| product * term);
        }
    }

    #[inline(always)]
    fn compare(&mut self, isa: Isa, batch: &Passed, places: &mut Vec<u32>) {
        let (sign, first) = (if self.fold == Fold::Min { -1.0 } else { 1.0 }, batch.first);
        let places = &mut room(places, batch.ends.len())[..batch.ends.len()];
        segments::argmax(isa, batch.terms, sign, batch.ends, places);
        let results =
            self.results.numbers[first..].iter_mut().zip(&mut self.results.words[first..]);
        for ((best, chosen), (&place, &end)) in results.zip(places.iter().zip(batch.ends)) {
            // Only the first group can have a best element from an earlier batch, and that one wins
            // a tie.
            if place < end && (*chosen == NONE || batch.terms[place as usize] * sign > *best * sign)
            {
                let lane = batch.lanes.map_or(place, |lanes| lanes[place as usize]);
                *best = batch.terms[place as usize];
                *chosen = batch.slots.get(lane as usize).copied().unwrap_or(0);
            }
        }
    }

    /// Draws for each group that ends in the batch. The elements of one that `goes_on` are kept.
    #[inline(always)]
    fn draw(
        &mut self,
        batch: &Passed,
        goes_on: bool,
        buffer: &mut Vec<u32>,
        mut draw: Option<Draw>,
    ) {
        let Results { words, drawn, weights, .. } = &mut self.results;
        let entities = match batch.lanes {
            Some(lanes) => {
                selection::gather(batch.slots, lanes, room(buffer, lanes.len()), |slot| slot);
                &buffer[..]
            }
            None => batch.slots,
        };
        let terms = if self.elements.terms().is_empty() { &[] } else { batch.terms };
        let ended = batch.first + batch.ends.len() - usize::from(goes_on);
        for (group, places) in (batch.first..).zip(segments::ranges(0, batch.ends)) {
            let mut own = (&entities[places.clone()], terms.get(places).unwrap_or_default());
            let draw = draw.as_mut().filter(|_| group < ended);
            if draw.is_none() || !drawn.is_empty() {
                drawn.extend_from_slice(own.0);
                weights.extend_from_slice(own.1);
                own = (drawn, weights);
            }
            if let Some(draw) = draw {
                words[group] = draw(self.first_group + group, own.0, own.1);
                drawn.clear();
                weights.clear();
            }
        }
    }

    pub fn finish(self, isa: Isa) -> Results {
        let mut results = self.results.divided_by(isa, &self.divisors);
        self.faulted_groups.iter().for_each(|&group| results.poison(group));
        results
    }
}

/// Packs the `count` values that the mask `lanes` selects into the front of `buffer`, and returns
/// the whole buffer. Nothing is packed if `values` is empty, as for an aggregate with no terms.
#[inline(always)]
pub fn compress<'b>(
    isa: Isa,
    values: &[f64],
    (lanes, count): (&Mask, usize),
    list: &mut Vec<u32>,
    buffer: &'b mut Vec<f64>,
) -> &'b [f64] {
    if !values.is_empty() {
        permute::compress(
            isa,
            lanes,
            #[inline(always)]
            move || lanes.list_into(list),
            values,
            room(buffer, count + 64),
        );
    }
    buffer
}

/// Adds the number of each group's elements to its count.
#[inline(always)]
fn add_lengths(ends: &[u32], counts: &mut [f64]) {
    counts[0] += f64::from(ends[0]);
    for (count, (start, end)) in counts[1..].iter_mut().zip(ends.iter().zip(&ends[1..])) {
        *count += f64::from((end - start) as i32);
    }
}
