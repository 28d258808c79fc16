//! Assignments, and changes to sets and lists.

use std::sync::Arc;

use ordain_builtins::Arith;
use ordain_syntax::Span;
use ordain_syntax::ast::{self, AssignOp, ExprKind as Ast};

use crate::bodies::BodyChecker;
use crate::tree::{Access, Assign, Command, Expr, ExprKind, Mark, StmtKind};
use crate::{Field, FieldId, Keyed, Type, lints};

/// The target of an assignment or transfer.
pub struct Place {
    pub entity: Expr,
    /// The target column. For a keyed field without a constant key, it is the first key's column.
    pub field: FieldId,
    pub keys: Keys,
    /// An expression that reads the target's stored value, without modifiers.
    read: Expr,
}

/// Which keys of a keyed field an assignment targets.
pub enum Keys {
    /// The field has no keys, or its key is fixed and has been resolved to a column.
    Resolved,
    Computed(Expr),
    All(Arc<Keyed>),
}

/// Returns the operator of a compound assignment, or `None` for `=`.
pub fn arith_of(op: AssignOp) -> Option<Arith> {
    match op {
        AssignOp::Set => None,
        AssignOp::Add => Some(Arith::Add),
        AssignOp::Sub => Some(Arith::Sub),
        AssignOp::Mul => Some(Arith::Mul),
        AssignOp::Div => Some(Arith::Div),
    }
}

impl BodyChecker<'_> {
    #[inline(never)]
    pub fn assignment(
        &mut self,
        target: &ast::Expr,
        op: AssignOp,
        value: &ast::Expr,
        percent: bool,
    ) -> Option<StmtKind> {
        let Some(place) = self.place(target) else {
            self.expr(value);
            return None;
        };
        let Field { ty, collection, stat, .. } = self.symbols.schema[place.field].clone();
        let op = arith_of(op);
        if let (Some(_), Some(op @ (Arith::Add | Arith::Sub)), false) = (collection, op, percent) {
            let command = if op == Arith::Add { Command::Insert } else { Command::Remove };
            let elements = self.one_or_many(value, ty.element().unwrap_or(&ty));
            return Some(StmtKind::Command(command(place.field), vec![place.entity, elements]));
        }
        if op.is_some() && !ty.fits(&Type::Number) {
            self.expr(value);
            self.refuse_arithmetic(place.field, target.span);
            return None;
        }
        self.env.assigned = stat.map(|_| self.env.locals.shape_of(&place.read));
        let value = if let Keys::All(_) = place.keys {
            self.one_or_many(value, &ty)
        } else {
            self.expect(value, &ty)
        };
        self.env.assigned = None;
        let Place { entity, field, keys, read } = place;
        let key = match keys {
            Keys::Resolved => None,
            Keys::Computed(key) => Some(key),
            Keys::All(keyed) => return self.assign_all_keys(entity, &keyed, op, value, percent),
        };
        self.note_stored_key(field, &value);
        let span = value.span;
        let value = if percent {
            let context = &mut self.session.lint_context(&self.symbols.schema);
            lints::percent_of_itself(context, &read, &value);
            self.build().share(read.marked(Mark::Hidden), value, span)
        } else {
            value
        };
        Some(StmtKind::Assign(Assign { key, ..Assign::new(entity, field, op, value) }))
    }

    /// Checks a value that may be one element or a list of them.
    pub fn one_or_many(&mut self, value: &ast::Expr, element: &Type) -> Expr {
        let many = Type::list(element.clone());
        if let Ast::List(_) = value.kind {
            return self.expect(value, &many);
        }
        let value = self.expr(value);
        let wanted = if value.ty.element().is_some() { &many } else { element };
        self.coerce(value, wanted)
    }

    pub fn refuse_arithmetic(&mut self, field: FieldId, span: Span) {
        let schema = &self.symbols.schema;
        let (name, ty) = (schema[field].written_name(), &schema[field].ty);
        let hint = if *ty == Type::Text {
            format!("write `{name} = \"{{{name}}}…\"`")
        } else if ty.element().is_some() {
            format!("`+=` and `-=` take elements; to change each, write `{name} = map({name}, …)`")
        } else {
            "write `=`".into()
        };
        let message = format!(
            "`{name}` holds {}, so it cannot be changed by arithmetic",
            ty.describe(schema)
        );
        self.session.error(span, "type-mismatch", message).hint(hint);
    }

    /// Checks the expression `target`. If it names a stat, it reads the stored base value, without
    /// modifiers.
    pub fn stored(&mut self, target: &ast::Expr) -> Expr {
        let outer = self.env.base_at.replace(target.span);
        let read = self.maybe(target);
        self.env.base_at = outer;
        read
    }

    /// Resolves the target of an assignment. Reports an error and returns `None` if `target` cannot
    /// be assigned to.
    pub fn place(&mut self, target: &ast::Expr) -> Option<Place> {
        let is_named = matches!(target.kind, ast::ExprKind::Name(_) | ast::ExprKind::Field(..));
        let read = self.stored(target);
        let is_indexed = matches!(target.kind, Ast::Index(..));
        let place = |entity: &Expr, field, keys| {
            Some(Place { entity: entity.clone(), field, keys, read: read.clone() })
        };
        let (what, hint) = match &read.kind {
            _ if read.ty == Type::Error => return None,
            ExprKind::Field(_, field) | ExprKind::Access(_, field, _)
                if self.is_unchangeable(
                    self.symbols.schema[*field].kind,
                    "assigned",
                    target.span,
                ) =>
            {
                return None;
            }
            ExprKind::Field(entity, field) if is_named || is_indexed => {
                return place(entity, *field, Keys::Resolved);
            }
            ExprKind::Access(Access::Key, field, args) => {
                return place(&args[0], *field, Keys::Computed(args[1].clone()));
            }
            ExprKind::Access(Access::AllKeys, field, args) if is_named => {
                return place(
                    &args[0],
                    *field,
                    Keys::All(self.symbols.schema[*field].keyed.clone()?),
                );
            }
            ExprKind::Access(Access::Element, ..) => (
                "one element of a list",
                "`+=` adds an element, `-=` removes one, and `=` stores a whole list",
            ),
            ExprKind::Local(_) => (
                "a variable",
                "a variable never changes: make another with `let`, or store into a field or a global",
            ),
            ExprKind::Id(_) => ("read-only", "an id never changes"),
            ExprKind::Tick => ("read-only", "declare a global to keep a clock of your own"),
            ExprKind::Call(_, args) if is_named && !args.is_empty() => {
                ("a derived field", "change the fields that it is computed from")
            }
            _ if is_named => {
                ("a constant or a declaration", "declare a `global` for a value that changes")
            }
            _ => ("not a field", "only a field or a global can be assigned"),
        };
        let message = format!(
            "cannot assign to `{}`, which is {what}",
            self.session.reporter.text(target.span)
        );
        self.session.error(target.span, "not-assignable", message).hint(hint);
        None
    }
}
