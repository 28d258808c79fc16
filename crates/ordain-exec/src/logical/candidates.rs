//! The entities that a scope or an aggregate tests, for one enclosing row.

use ordain_builtins::{Datum, Limit, Meter, NONE};
use ordain_check::tree::{Among, Entities, Local, ProbeTest};
use ordain_check::{FieldId, KindId, Schema};
use ordain_world::{Runs, SlotList, State};
use smallvec::SmallVec;

use super::intersection::intersect;
use super::work::SCATTERED_READ;

/// Up to this many candidates, testing them all is quicker than an index look-up.
pub(super) const FEW: usize = 64;

#[derive(Clone, Debug)]
pub struct Candidates {
    pub kind: KindId,
    /// The variable that holds the enclosing entity.
    pub anchor: Option<Local>,
    pub way: Way,
    /// The field that is looked up in an index, if the condition allows that. `None` stands for
    /// `id`.
    pub probed: Option<FieldId>,
    pub test: ProbeTest,
    /// The probed field, and then those of [`Probe::also_equal`](ordain_check::tree::Probe::also_equal).
    pub equal_fields: Vec<FieldId>,
    /// See [`Probe::is_guarded`](ordain_check::tree::Probe::is_guarded).
    is_guarded: bool,
}

#[derive(Clone, Debug)]
pub enum Way {
    All,
    Descendants(KindId, Vec<KindId>),
    Linked(FieldId),
    /// The ancestors of the enclosing entity, which has the given kind.
    Ancestors(KindId),
    /// The members of a set field of the enclosing entity.
    Members(FieldId),
}

/// What the candidates of one enclosing row cost.
#[derive(Clone, Copy)]
pub struct Price {
    /// The steps of work for each candidate.
    pub steps: u64,
    /// Up to this many candidates are free.
    pub most_free: usize,
}

impl Price {
    /// Charges for the `count` candidates of one row, and for the random accesses that found them.
    #[inline]
    pub fn charge(self, meter: &mut Meter, count: usize, scattered: usize) -> Result<(), Limit> {
        if (1..=self.most_free).contains(&count) {
            return Ok(());
        }
        meter.charge_each(scattered, SCATTERED_READ)?;
        meter.charge_each(count, self.steps)
    }
}

/// The value `e` of a condition `field == e`, which may be looked up in the field's index.
#[derive(Clone)]
pub enum Probed {
    Nothing,
    Value(Datum),
    /// A value for each of several [`Candidates::equal_fields`].
    Words(SmallVec<[u32; 6]>),
    Faulted,
}

/// Candidates that a set or an index lists.
#[derive(Clone, Copy)]
pub struct Listed<'s> {
    pub slots: &'s [u32],
    /// The number of random accesses that found them.
    scattered: usize,
    /// The number of elements by which an aggregate counts as short.
    owned: usize,
}

impl<'s> Listed<'s> {
    /// The elements of a list, which are read in order.
    pub fn of_list(slots: &'s [u32]) -> Self {
        Self { slots, scattered: 0, owned: slots.len() }
    }

    #[inline]
    pub fn charge(self, meter: &mut Meter, price: Price) -> Result<(), Limit> {
        if self.owned <= price.most_free {
            return Ok(());
        }
        Price { most_free: 0, ..price }.charge(meter, self.slots.len(), self.scattered)
    }
}

impl Candidates {
    pub fn new(entities: &Entities) -> Self {
        let way = match &entities.among {
            Among::All => Way::All,
            Among::Descendants(anchor, path) => {
                Way::Descendants(anchor.ty.kind().unwrap_or(entities.kind), path.clone())
            }
            Among::Linked(_, link) => Way::Linked(*link),
            Among::Members(_, set) => Way::Members(*set),
            Among::Ancestors(anchor) => Way::Ancestors(anchor.ty.kind().unwrap_or(entities.kind)),
        };
        let equal_fields = entities.probe.iter().flat_map(|probe| {
            probe.field.into_iter().chain(probe.also_equal.iter().map(|&(field, _)| field))
        });
        let anchor = entities.among.anchor().and_then(|anchor| anchor.local());
        Self {
            kind: entities.kind,
            anchor,
            way,
            probed: entities.probe.as_ref().and_then(|probe| probe.field),
            test: entities.probe.as_ref().map_or(ProbeTest::Equal, |probe| probe.test.clone()),
            equal_fields: equal_fields.collect(),
            is_guarded: entities.probe.as_ref().is_some_and(|probe| probe.is_guarded),
        }
    }

    /// Returns whether every entity of the kind is a candidate.
    pub fn are_all(&self) -> bool {
        matches!(self.way, Way::All)
    }

    /// Returns whether the candidates are just the direct children of the enclosing entity.
    pub fn are_children(&self, schema: &Schema) -> bool {
        matches!(&self.way, Way::Descendants(top, path) if path.len() == 1 && !schema.is_tree(*top))
    }

    /// Whether different enclosing entities have no candidate in common.
    pub fn are_disjoint(&self, schema: &Schema) -> bool {
        match self.way {
            Way::All | Way::Ancestors(_) | Way::Members(_) => false,
            Way::Descendants(top, _) => !schema.is_tree(top),
            Way::Linked(_) => true,
        }
    }

    /// Returns the candidates if a set or an index lists them. `buffer` holds them if they have to be
    /// merged or sifted. Returns `None` if there are more than `most`, before it does work that the caller
    /// would not charge for.
    #[inline(always)]
    pub fn listed<'s>(
        &self,
        state: &'s State,
        (anchor, probed): (u32, &Probed),
        most: usize,
        buffer: &'s mut SlotList,
    ) -> Option<Listed<'s>> {
        let slots = match (&self.way, probed, &self.test) {
            (&Way::Members(set), Probed::Nothing, _) => members(state, set, anchor),
            (&Way::Linked(link), Probed::Nothing, _) if anchor != NONE => {
                state.linking_to(link, anchor)?
            }
            (&Way::Linked(link), Probed::Value(_), _) if anchor != NONE => {
                state.linking_to(link, anchor).filter(|slots| slots.len() <= FEW)?
            }
            (Way::All, &Probed::Value(Datum::Word(target)), ProbeTest::Equal) => {
                let link = self.probed.filter(|&field| state.schema()[field].ty.kind().is_some());
                state.linking_to(link?, target)?
            }
            (Way::All, &Probed::Value(Datum::Word(owner)), &ProbeTest::InSet(set)) => {
                let link = self.probed.filter(|&link| !state.schema().is_parent_link(link))?;
                let targets = state.column(set).word_lists().get(owner)?;
                buffer.clear();
                state.linking_to_any(link, targets, most, buffer)?;
                let scattered = targets.len() + buffer.len();
                return Some(Listed { slots: buffer, scattered, owned: usize::MAX });
            }
            (_, Probed::Words(values), _) => {
                let (scattered, owned) =
                    intersect(state, &self.equal_fields, values, most, buffer)?;
                return (buffer.len() <= most).then_some(Listed {
                    slots: buffer,
                    scattered,
                    owned,
                });
            }
            _ => return None,
        };
        (slots.len() <= most).then_some(Listed {
            slots,
            scattered: slots.len(),
            owned: slots.len(),
        })
    }

    /// Returns whether the probed condition faults for every candidate.
    #[inline]
    pub fn is_fault(&self, probed: &Probed) -> bool {
        match probed {
            Probed::Nothing | Probed::Words(_) => false,
            Probed::Value(owner) => {
                matches!(self.test, ProbeTest::InSet(_)) && owner.word() == NONE
            }
            Probed::Faulted => true,
        }
    }

    /// Puts the candidates into `runs`, in the order that the language defines, and charges for them. It
    /// is for those that are not [listed](Self::listed).
    #[inline]
    pub fn find(
        &self,
        state: &State,
        anchor: u32,
        probed: Probed,
        runs: &mut Runs,
        meter: &mut Meter,
        price: Price,
    ) -> Result<(), Limit> {
        runs.clear();
        let probed = match self.is_fault(&probed) {
            true if self.is_guarded => Probed::Nothing,
            true => Probed::Faulted,
            false => probed,
        };
        let scattered = match (&self.way, &probed) {
            (Way::All, Probed::Value(value)) => self.look_up(state, value, runs),
            (Way::All, _) => {
                let ranges = state.all(self.kind).ranges();
                match probed {
                    Probed::Faulted => runs.extend(ranges.first().map(|slots| slots.start)),
                    _ => ranges.iter().for_each(|range| runs.push(range.clone())),
                }
                0
            }
            _ if anchor == NONE => 0,
            (Way::Descendants(top, path), _) => state.descendants(*top, anchor, path, runs),
            (Way::Ancestors(below), _) => state.ancestors(*below, anchor, self.kind, runs),
            (&Way::Members(set), _) => {
                runs.extend(members(state, set, anchor).iter().copied());
                runs.len()
            }
            (Way::Linked(link), _) => {
                state.matching(*link, &Datum::Word(anchor), runs);
                runs.len()
            }
        };
        let narrowed = match (&probed, &self.way) {
            (Probed::Nothing, _) | (_, Way::All) => 0,
            _ => self.narrow(state, anchor, probed, runs),
        };
        price.charge(meter, runs.len(), scattered + narrowed)
    }

    /// Adds the entities of the whole kind that may pass the probed test. Returns the number of
    /// random accesses.
    #[inline]
    fn look_up(&self, state: &State, value: &Datum, runs: &mut Runs) -> usize {
        match (&self.test, self.probed) {
            (ProbeTest::Equal, _) | (_, None) => {
                self.matching(state, value, runs);
                runs.len()
            }
            (&ProbeTest::InSet(set), Some(link)) => {
                // A set is in the order of its members' ids, and so are their children.
                let targets = state.column(set).word_lists().list(value.word());
                linking_to_any(state, link, targets, runs);
                targets.len() + runs.len()
            }
            (ProbeTest::InList, Some(link)) => {
                let targets = (value.list().len() <= self.most_found(state))
                    .then(|| value.list().iter().map(Datum::word));
                self.linking_or_all(state, link, targets.map(Vec::from_iter), runs)
            }
            (ProbeTest::Through(links), Some(link)) => {
                let (targets, passed) =
                    leading_to(state, links, value.word(), self.most_found(state));
                passed + self.linking_or_all(state, link, targets, runs)
            }
        }
    }

    /// Returns the number of entities beyond which scanning the kind is quicker than looking them up.
    fn most_found(&self, state: &State) -> usize {
        state.count(self.kind) / 4
    }

    /// Adds the entities whose `link` points to one of `targets`, or else all of the kind, if there are
    /// too many. Returns the number of random accesses.
    #[inline(never)]
    fn linking_or_all(
        &self,
        state: &State,
        link: FieldId,
        targets: Option<Vec<u32>>,
        runs: &mut Runs,
    ) -> usize {
        let count = targets.as_ref().map_or(0, Vec::len);
        if let Some(mut targets) = targets {
            let ids = state.schema()[link].ty.kind().map_or(&[][..], |kind| state.ids(kind));
            let linking = state.count_linking(link);
            targets.retain(|&target| linking(target) > 0);
            targets.sort_unstable_by_key(|&target| ids.get(target as usize));
            targets.dedup();
            if targets.iter().copied().map(linking).sum::<usize>() <= self.most_found(state) {
                linking_to_any(state, link, &targets, runs);
                return count + runs.len();
            }
        }
        state.all(self.kind).ranges().iter().for_each(|slots| runs.push(slots.clone()));
        count
    }

    fn matching(&self, state: &State, value: &Datum, runs: &mut Runs) {
        match self.probed {
            Some(field) => state.matching(field, value, runs),
            None => runs.extend(state.slot_of(self.kind, value.number() as u32)),
        }
    }

    /// Removes from `runs` the candidates that cannot match `probed`. Returns the number of index
    /// matches that were examined.
    fn narrow(&self, state: &State, anchor: u32, probed: Probed, runs: &mut Runs) -> usize {
        let mut kept = Runs::default();
        let mut looked_at = 0;
        match (probed, &self.way) {
            // Every candidate would fault in the same way, so only the first is kept.
            (Probed::Faulted, _) => kept.extend(runs.slots().next()),
            (Probed::Value(value), Way::Descendants(..) | Way::Linked(_))
                if runs.len() > FEW && self.are_disjoint(state.schema()) =>
            {
                if self
                    .probed
                    .is_some_and(|field| state.count_matching(field, &value) * 4 > runs.len())
                {
                    return 0;
                }
                let mut matches = Runs::default();
                self.matching(state, &value, &mut matches);
                looked_at = matches.len();
                kept.extend(matches.slots().filter(|&slot| self.anchor_of(state, slot) == anchor));
            }
            _ => return 0,
        }
        *runs = kept;
        looked_at
    }

    fn anchor_of(&self, state: &State, slot: u32) -> u32 {
        match &self.way {
            Way::All | Way::Ancestors(_) | Way::Members(_) => NONE,
            Way::Linked(link) => state.column(*link).words()[slot as usize],
            Way::Descendants(_, path) => path.iter().rev().fold(slot, |slot, &kind| {
                if slot == NONE { NONE } else { state.parent(kind, slot) }
            }),
        }
    }
}

/// Returns the entities from which `links` lead to `end`, unless there are more than `most` at some step,
/// and the number of random accesses. A test faults at an empty link, so that leads to any end.
fn leading_to(
    state: &State,
    links: &[FieldId],
    end: u32,
    most: usize,
) -> (Option<Vec<u32>>, usize) {
    let (mut targets, mut passed) = (vec![end], 0);
    for &link in links.iter().rev() {
        passed += targets.len();
        if targets.iter().copied().map(state.count_linking(link)).sum::<usize>() > most {
            return (None, passed);
        }
        let mut found = Runs::default();
        targets.iter().for_each(|&target| state.matching(link, &Datum::Word(target), &mut found));
        targets = found.slots().chain([NONE]).collect();
    }
    (Some(targets), passed)
}

/// Adds the entities whose `link` points to one of `targets` to `runs`. The targets must be distinct, and
/// for a parent link in the order of their children.
fn linking_to_any(state: &State, link: FieldId, targets: &[u32], runs: &mut Runs) {
    if state.schema().is_parent_link(link) {
        let kind = state.schema()[link].kind;
        return targets.iter().for_each(|&target| state.children(kind, target, runs));
    }
    let mut slots = SlotList::new();
    state.linking_to_any(link, targets, usize::MAX, &mut slots);
    runs.extend(slots);
}

#[inline]
fn members(state: &State, set: FieldId, holder: u32) -> &[u32] {
    state.column(set).word_lists().get(holder).unwrap_or_default()
}
