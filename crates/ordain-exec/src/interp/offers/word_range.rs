//! Finds the values of a parameter without making a list of them, which takes longer than testing a few
//! offers does.

use ordain_check::tree::{Expr, ExprKind};
use ordain_check::{FieldId, Repr};
use ordain_world::SlotList;

use crate::interp::compile::Compiler;
use crate::interp::operand::{Operand, bare};
use crate::interp::{AggregateCode, Cx, Failed};

/// A range of entities, enum members or bools.
pub enum WordRange {
    /// A set or a list, with its owner.
    Field(Operand<u32>, FieldId),
    /// A filter or a map.
    Aggregate(Box<AggregateCode>),
}

impl WordRange {
    pub fn of(with: Compiler, range: &Expr) -> Option<Self> {
        let range = Some(bare(range))
            .filter(|it| it.ty.element().is_some_and(|it| it.repr() == Repr::Word))?;
        match &range.kind {
            ExprKind::Field(owner, field)
                if owner.cost.is_plain && !with.library.program.schema[*field].is_sparse =>
            {
                Some(Self::Field(Operand::new(with, owner), *field))
            }
            ExprKind::Aggregate(tree) => {
                let code = AggregateCode::new(with, tree.clone(), range.ty.clone());
                code.lists_words().then(|| Self::Aggregate(code.into()))
            }
            _ => None,
        }
    }

    /// Puts the values into `words`. Returns false if the range must be computed as a list after all.
    #[inline]
    pub fn fill(&self, cx: &mut Cx, words: &mut SlotList) -> Result<bool, Failed> {
        match self {
            Self::Field(owner, field) => {
                let list = cx.state.column(*field).word_lists().get(owner.get(cx)?);
                Ok(list.inspect(|list| words.extend_from_slice(list)).is_some())
            }
            Self::Aggregate(code) => code.few_words(cx, words),
        }
    }
}
