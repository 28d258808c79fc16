//! Turns `index` of an enum member in a constant list into a switch, which can be vectorised.

use ordain_syntax::Span;

use crate::Type;
use crate::build::{self, Builder};
use crate::tree::{Expr, Switch};

/// The switch has an arm for each element, so a longer list is searched at run time instead.
const MOST_ELEMENTS: usize = 256;

impl Builder<'_> {
    /// Builds `index(list, member)` as a switch. Returns `None` if the arguments do not allow it.
    pub fn index_of_member(&mut self, args: &[Expr], span: Span) -> Option<Expr> {
        let [list, member] = args else { return None };
        let Type::Enum(id) = member.ty else { return None };
        let constant = list.constant().filter(|_| list.ty.element() == Some(&member.ty))?;
        let elements = Some(constant.list()).filter(|it| it.len() <= MOST_ELEMENTS)?;
        // Arm 0 gives -1, for the members that are not in the list.
        let mut arm_of = vec![0; self.schema[id].members.len()];
        for (index, element) in elements.iter().enumerate().rev() {
            arm_of[element.word() as usize] = 1 + index as u32;
        }
        let arms = (-1..elements.len() as i32).map(|at| build::number(at.into(), span)).collect();
        let switch = Switch { subject: member.clone(), arm_of, arm_of_none: None, arms };
        Some(self.switch(switch, Type::Number, span))
    }
}
