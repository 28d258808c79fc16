//! Which statements may change a stat that a reaction waits for.

use ordain_check::{Collection, FieldId, Footprint, KindId, Program, Schema};

use super::bounds::kinds_seen;

/// A stat that a reaction waits for.
pub struct WatchedStat {
    /// The index of this stat among the watched stats.
    pub place: usize,
    pub field: FieldId,
    pub kind: KindId,
    pub last_read: FieldId,
    pub function: usize,
    pub inputs: Footprint,
}

/// Something that a statement changes.
#[derive(Clone, Copy)]
pub enum Change {
    Field(FieldId),
    /// The modifier with this flag is attached or detached.
    Attachment(FieldId),
    Spawn(KindId),
    Destruction(KindId),
}

/// A watched stat that a routine may change, and the entities for which it may.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Staleness {
    /// The index of the stat among the watched stats.
    pub stat: usize,
    /// If this is set, the stat can change only for an entity whose own value of this field does.
    pub input: Option<FieldId>,
}

impl WatchedStat {
    pub fn all(Program { schema, functions, .. }: &Program) -> Vec<Self> {
        let fields = (0..).map(FieldId).zip(&schema.fields);
        let stats = fields.filter_map(|(field, declared)| {
            let (last_read, function) = (declared.last_read?, declared.stat?);
            let inputs = Footprint::of_function(schema, &functions[function]);
            let kind = declared.kind;
            Some(Self { place: 0, field, kind, last_read, function, inputs })
        });
        stats.enumerate().map(|(place, stat)| Self { place, ..stat }).collect()
    }

    /// Returns for which entities `change` may alter this stat, other than those that the statement
    /// tracks one by one.
    pub(super) fn staleness(&self, schema: &Schema, change: Change) -> Option<Staleness> {
        let is_own_scalar = |field: FieldId| {
            !(self.inputs.calls_host || self.inputs.other_reads.contains(&field))
                && schema[field].kind == self.kind
                && schema.is_plain(field)
                && schema[field].ty.kind().is_none()
        };
        let input = match change {
            Change::Field(field) => Some(field).filter(|&field| is_own_scalar(field)),
            Change::Attachment(_) | Change::Spawn(_) | Change::Destruction(_) => None,
        };
        self.is_stale_after(schema, change).then_some(Staleness { stat: self.place, input })
    }

    fn is_stale_after(&self, schema: &Schema, change: Change) -> bool {
        let Footprint { own_reads, other_reads, kinds_read, calls_host, .. } = &self.inputs;
        *calls_host
            || match change {
                Change::Field(field) if field == self.field => other_reads.contains(&field),
                Change::Attachment(flag) if schema[flag].kind == self.kind => {
                    other_reads.contains(&flag)
                }
                Change::Field(field) | Change::Attachment(field) => {
                    own_reads.contains(&field) || other_reads.contains(&field)
                }
                Change::Spawn(kind) => {
                    // Spawning also adds the new entity to the mutual sets of its own sets'
                    // members.
                    let is_mutual =
                        |&field: &FieldId| schema[field].collection == Some(Collection::MutualSet);
                    kinds_read.contains(&kind) || own_reads.iter().chain(other_reads).any(is_mutual)
                }
                Change::Destruction(kind) => kinds_seen(schema, &self.inputs).any(|it| it == kind),
            }
    }
}
