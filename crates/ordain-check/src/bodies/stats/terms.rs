//! Arranges the lines of a stat so that reading it costs in segment with the modifiers that are held,
//! and not with those that are declared.
//!
//! A few lines are simply all called. Of many, those with constant amounts become one total that the
//! world keeps for each holder, and the others are found through the holder's list of modifiers.

use std::collections::BTreeMap;
use std::sync::Arc;

use ecow::eco_format;
use ordain_builtins::table::paper;
use ordain_builtins::{Arith, Datum, decimal};

use crate::bodies::BodyChecker;
use crate::modifiers::{Line, Segment};
use crate::tree::{Expr, ExprKind, Function, LineIndex, Mark, Origin, Term, places};
use crate::{ConstantLine, FieldId, KindId, Purpose, Type};

/// Up to this many lines with constant amounts are called like any other.
const FEW_CONSTANT_LINES: usize = 8;
/// Lines of up to this many nodes in all are quicker to run for every entity than to look up.
const FEW_NODES: u32 = 600;

/// Lines that enter a stat in the same way, and whose holder is found along the same links.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Class {
    term: Term,
    links: Vec<FieldId>,
    holder: KindId,
    is_constant: bool,
}

/// A line with its function.
struct Checked {
    modifier: usize,
    term: Term,
    function: Arc<Function>,
    /// None unless it has one holder.
    links: Option<Vec<FieldId>>,
    amount: Option<f64>,
}

impl Term {
    fn op(self) -> Arith {
        if self == Self::Factor { Arith::Mul } else { Arith::Add }
    }
}

impl BodyChecker<'_> {
    /// What is added to a stat, its percentages and its factors.
    pub fn terms_of(
        &mut self,
        stat: FieldId,
        lines: &[(usize, usize)],
        entity: &Expr,
    ) -> [Vec<Expr>; 3] {
        let span = entity.span;
        let lines: Vec<_> = lines
            .iter()
            .filter_map(|&(line, function)| {
                let (line, function) = (&self.lines.all[line], self.function(function, span)?);
                let links = self.links_to_holder(line);
                let amount = links.as_ref().and(constant_amount(line, &function));
                Some(Checked { modifier: line.modifier, term: line.term, function, links, amount })
            })
            .collect();
        let keeps_totals =
            lines.iter().filter(|line| line.amount.is_some()).count() > FEW_CONSTANT_LINES;
        let called = lines.iter().filter(|line| !keeps_totals || line.amount.is_none());
        let nodes = called.map(|line| line.function.body.cost.size).fold(0, u32::saturating_add);

        let mut terms = [Vec::new(), Vec::new(), Vec::new()];
        let mut classes = BTreeMap::<_, Vec<_>>::new();
        for line in lines {
            let is_constant = keeps_totals && line.amount.is_some();
            match line.links.clone().filter(|_| is_constant || nodes > FEW_NODES) {
                Some(links) => {
                    let holder = self.symbols.schema.modifiers[line.modifier].kind;
                    let class = Class { term: line.term, links, holder, is_constant };
                    classes.entry(class).or_default().push(line);
                }
                None => {
                    let call = ExprKind::Call(line.function, vec![entity.clone()]);
                    terms[line.term as usize].push(self.build().node(call, Type::Number, span));
                }
            }
        }
        for (class, lines) in classes {
            let total = self.total_of(stat, &class, &lines, entity);
            terms[class.term as usize].push(total);
        }
        terms
    }

    /// The links from the entity whose stat a line changes to the one that holds its modifier.
    fn links_to_holder(&self, line: &Line) -> Option<Vec<FieldId>> {
        let (mut outer, mut links) =
            (self.symbols.schema.modifiers[line.modifier].kind, Vec::new());
        for segment in &line.way {
            if let Segment::Enter(hop, inner, _) = *segment {
                links.splice(..0, self.links_back(hop, outer, inner)?);
                outer = inner;
            }
        }
        Some(links)
    }

    /// The total of the lines of one class that an entity's holder has.
    fn total_of(&mut self, stat: FieldId, class: &Class, lines: &[Checked], entity: &Expr) -> Expr {
        let (span, op) = (entity.span, class.term.op());
        let mut ends = Vec::new();
        for (at, line) in (0..).zip(lines) {
            ends.resize(line.modifier + 1, at);
            ends[line.modifier] = at + 1;
        }
        let functions = lines.iter().map(|line| line.function.clone()).collect();
        let index =
            LineIndex { held: self.held_modifiers(class.holder), op, lines: functions, ends };
        let neutral = index.neutral();
        let (holder, tests) = self.follow_links(entity.clone(), &class.links);
        let held = ExprKind::HeldLines(Arc::new(index), Box::new([holder.clone(), entity.clone()]));

        let total = if class.is_constant {
            let name = eco_format!(
                "total {} of {}",
                self.symbols.schema.fields.len(),
                self.symbols.schema[stat].name
            );
            let total = self.symbols.schema_mut().add_sparse(
                class.holder,
                name,
                Type::Number,
                Purpose::Cache,
            );
            let schema = self.symbols.schema_mut();
            schema[total].default = Datum::Number(neutral);
            for line in lines {
                let amount = line.amount.unwrap_or(neutral);
                schema.modifiers[line.modifier].constant_lines.push(ConstantLine {
                    total,
                    op,
                    amount,
                });
            }
            let origin = Some(Arc::new(Origin { kind: held, depth: 1 }));
            let read = Expr { origin, ..self.build().read(holder, total, span) };
            // Arithmetic looks through an origin, so the read must not be its operand.
            self.build().node(ExprKind::Let(Vec::new(), Box::new(read)), Type::Number, span)
        } else {
            self.build().node(held, Type::Number, span)
        };
        let total = match places::most(lines.iter().map(|line| &line.function.body)) {
            Some(0) => Expr { places: Some(0), ..total },
            Some(places) if op == Arith::Add => {
                self.build().math(&paper::EXACT, [total], &[decimal::scale_of(places)], span)
            }
            Some(_) | None => total,
        };
        self.if_present(tests, total, class.term)
    }

    /// The field that lists the modifiers of each entity of a kind. It is added when first needed.
    fn held_modifiers(&mut self, kind: KindId) -> FieldId {
        if let Some(field) = self.symbols.schema[kind].held_modifiers {
            return field;
        }
        let field = self.symbols.schema_mut().add_sparse(
            kind,
            "held modifiers",
            Type::list(Type::Number),
            Purpose::Cache,
        );
        let schema = self.symbols.schema_mut();
        schema[field].default = Datum::List(Default::default());
        *schema[kind].held_modifiers.insert(field)
    }
}

/// The amount of a line, if that is the same whenever its modifier is held.
fn constant_amount(line: &Line, function: &Function) -> Option<f64> {
    let is_unconditional = line.way.iter().all(|segment| {
        matches!(segment, Segment::Enter(..) | Segment::Member(..) | Segment::Amount)
    });
    if !is_unconditional || line.written.stacks.is_some() || !line.written.params.is_empty() {
        return None;
    }
    let mut amount = None;
    function.body.walk(&mut |part| {
        if let (Mark::Line { .. }, ExprKind::Let(_, value)) = (part.mark, &part.kind) {
            amount = value.number();
        }
    });
    amount
}
