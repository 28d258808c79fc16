//! A program with the code of its functions, which is compiled when it first runs.

use std::sync::{Arc, OnceLock};

use ordain_builtins::{Cause, Meter};
use ordain_check::tree::{Action, Function};
use ordain_check::{KindId, Program};
use ordain_syntax::{Source, Span};

use super::offers::ActionCode;
use super::tables::Tables;
use super::{Code, Reasons};
use crate::Map;

pub struct Library {
    pub program: Program,
    functions: Vec<Compiled>,
    pub(crate) tables: Tables,
    /// The addresses of the texts of the rules files.
    own_files: foldhash::HashSet<usize>,
    /// The tag of each kind: a hash of its name, which is stored in the host's entity handles. The
    /// id of an item is its place, so the tag of content covers the names of its items too.
    pub(super) tags: Vec<u32>,
    pub(super) kinds_by_tag: Map<u32, KindId>,
}

type Amounts = Box<[Result<f64, Cause>]>;

/// What has been made from one function.
#[derive(Default)]
struct Compiled {
    plain: OnceLock<Arc<Code>>,
    traced: OnceLock<Arc<Code>>,
    reasons: OnceLock<Box<Reasons>>,
    /// For a function that gives the amount of an item, its value for each item.
    amounts: OnceLock<Amounts>,
    /// For the `can` of an action, the loops over that action's offers.
    action: OnceLock<Box<ActionCode>>,
}

impl Library {
    pub(crate) fn new(program: Program) -> Self {
        let mut kinds_by_tag = Map::default();
        let tags = program.schema.kind_ids().map(|kind| {
            let declared = &program.schema[kind];
            let items = declared.content.iter().flat_map(|content| &content.items.members);
            let mut tag = std::iter::once(&declared.name)
                .chain(items)
                .fold(0, |hash, name| xxhash_rust::xxh3::xxh3_64_with_seed(name.as_bytes(), hash))
                as u32;
            while *kinds_by_tag.entry(tag).or_insert(kind) != kind {
                tag = tag.wrapping_add(1);
            }
            tag
        });
        Self {
            tags: tags.collect(),
            own_files: program.files.iter().map(|file| file.text().as_ptr().addr()).collect(),
            kinds_by_tag,
            tables: Tables::default(),
            functions: program.functions.iter().map(|_| Compiled::default()).collect(),
            program,
        }
    }

    #[inline]
    pub fn meter(&self) -> Meter {
        Meter::new(self.program.limits.work, self.program.limits.value_size)
    }

    #[inline]
    pub(crate) fn function(&self, function: &Function) -> &Arc<Code> {
        self.functions[function.index].plain.get_or_init(|| Code::new(self, &function.body).into())
    }

    pub(crate) fn reasons(&self, function: &Function) -> &Reasons {
        self.functions[function.index]
            .reasons
            .get_or_init(|| Reasons::new(self, &function.body).into())
    }

    #[inline]
    pub fn action(&self, action: &Action) -> &ActionCode {
        let code = &self.functions[action.can.function.index].action;
        code.get_or_init(|| ActionCode::new(self, action).into())
    }

    pub(super) fn amounts_of_items(
        &self,
        function: &Function,
        compute: impl FnOnce() -> Amounts,
    ) -> &[Result<f64, Cause>] {
        self.functions[function.index].amounts.get_or_init(compute)
    }

    /// Returns the file of a span in a declaration that starts in `file`. It is another if a mod has
    /// extended the declaration.
    pub(crate) fn file_of<'a>(&'a self, file: &'a Source, span: Span) -> &'a Source {
        let is_of_rules = self.own_files.contains(&file.text().as_ptr().addr());
        self.program.files.get(span.file as usize).filter(|_| is_of_rules).unwrap_or(file)
    }

    pub(crate) fn traced(&self, function: &Function) -> &Arc<Code> {
        self.functions[function.index].traced.get_or_init(|| Code::traced(self, function).into())
    }
}
