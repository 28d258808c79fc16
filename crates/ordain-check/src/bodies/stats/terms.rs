//! Arranges a stat's modifier lines so that the cost of reading it grows with the modifiers that
//! are held, and not with all that are declared.
//!
//! If there are few lines, each is called. Otherwise, those with constant amounts become one total
//! that the world keeps for each holder, and the rest are found through the holder's modifier list.

use std::collections::BTreeMap;
use std::sync::Arc;

use ecow::eco_format;
use ordain_builtins::table::paper;
use ordain_builtins::{Arith, Datum, decimal};

use super::items::ItemLines;
use crate::bodies::BodyChecker;
use crate::declare::Items;
use crate::modifiers::{Line, Segment};
use crate::tree::{Expr, ExprKind, Function, LineIndex, Local, Mark, Origin, Term, places};
use crate::{ConstantLine, FieldId, KindId, Purpose, Type};

/// A stat with at most this many constant lines calls each of them, and keeps no cached total.
const FEW_CONSTANT_LINES: usize = 8;
/// If a stat's lines have at most this many nodes in all, running all of them for every entity is
/// faster than looking up the ones that are held.
pub const FEW_NODES: u32 = 600;

/// The key that groups modifier lines which change a stat in the same way (addition, percentage or
/// factor), and whose holder is reached through the same links.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Class {
    term: Term,
    links: Vec<FieldId>,
    holder: KindId,
    is_constant: bool,
}

/// A modifier line with its checked function.
struct Checked {
    modifier: usize,
    term: Term,
    function: Arc<Function>,
    /// The links from the stat's entity to the modifier's holder, or `None` if there can be several
    /// holders.
    links: Option<Vec<FieldId>>,
    amount: Option<f64>,
}

impl Term {
    pub fn op(self) -> Arith {
        if self == Self::Factor { Arith::Mul } else { Arith::Add }
    }
}

impl BodyChecker<'_> {
    /// Returns the terms that modifiers contribute to a stat: additions, percentages and factors.
    /// `situation` has the stat's arguments. If it is empty, the lines that use them are left out.
    pub fn terms_of(&mut self, stat: FieldId, entity: &Expr, situation: &[Expr]) -> [Vec<Expr>; 3] {
        let (span, all) = (entity.span, self.lines);
        let (mut lines, mut of_items) = (Vec::new(), BTreeMap::new());
        let mut terms = [Vec::new(), Vec::new(), Vec::new()];
        for line in all.of_stat.get(&stat).into_iter().flatten().map(|&at| &all.all[at]) {
            let is_left_out = line.is_situational && situation.is_empty();
            let Some(function) =
                (!is_left_out).then(|| self.function(line.function, span)).flatten()
            else {
                continue;
            };
            if let Some(Items { content, only }) = line.items {
                let (hops, is_unique) =
                    (line.hops().collect::<Vec<_>>(), line.written.unique.is_some());
                let class = (line.term, content, line.holder, hops, is_unique);
                let is_disabled = only
                    .zip(self.symbols.schema[content].content.as_ref())
                    .is_some_and(|(item, content)| content.disabled.contains(&item));
                if !is_disabled {
                    of_items
                        .entry(class)
                        .or_insert((line, ItemLines::default()))
                        .1
                        .add(line, only, function);
                }
            } else if line.is_situational {
                let call = ExprKind::Call(
                    function,
                    std::iter::once(entity).chain(situation).cloned().collect(),
                );
                terms[line.term as usize].push(self.build().node(call, Type::Number, span));
            } else {
                // A standing modifier has no flag by which its holders could be found.
                let links = self.links_to_holder(line).filter(|_| line.written.standing.is_none());
                let amount = links.as_ref().and(constant_amount(line, &function));
                lines.push(Checked {
                    modifier: line.modifier,
                    term: line.term,
                    function,
                    links,
                    amount,
                });
            }
        }
        let keeps_totals =
            lines.iter().filter(|line| line.amount.is_some()).count() > FEW_CONSTANT_LINES;
        let called = lines.iter().filter(|line| !keeps_totals || line.amount.is_none());
        let nodes = called.map(|line| line.function.body.cost.size).fold(0, u32::saturating_add);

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
        for ((term, content, ..), (first, lines)) in of_items {
            terms[term as usize].push(self.total_of_items(
                first,
                content,
                &lines,
                Local(0),
                situation,
            ));
        }
        terms
    }

    /// Returns the links from the entity whose stat `line` changes to the modifier's holder, or
    /// `None` if there can be several holders.
    fn links_to_holder(&self, line: &Line) -> Option<Vec<FieldId>> {
        let (mut outer, mut links) = (line.holder, Vec::new());
        for (hop, inner) in line.hops() {
            links.splice(..0, self.links_back(hop, outer, inner)?);
            outer = inner;
        }
        Some(links)
    }

    /// Builds the sum (or product, for factors) of those `lines` whose modifiers are held by the
    /// holder that `class.links` reaches from `entity`.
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
            // Arithmetic inspects the `origin` of its operands, so an empty `Let` hides this one.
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
        self.if_present(tests, total, class.term.into())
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

/// Returns a line's amount if it is a constant that applies whenever the modifier is held.
pub fn constant_amount(line: &Line, function: &Function) -> Option<f64> {
    let is_unconditional = line.way.iter().all(|segment| {
        matches!(
            segment,
            Segment::Enter(..) | Segment::Member(..) | Segment::Amount | Segment::Situation
        )
    });
    if !is_unconditional
        || line.first_holder.is_some()
        || line.written.stacks.is_some()
        || !line.written.params.is_empty()
    {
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
