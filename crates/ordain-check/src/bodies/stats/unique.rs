//! Finds the one holder that counts for a `unique` modifier: the one with the lowest id.

use ordain_builtins::{Arith, Compare};
use ordain_syntax::Span;

use super::lines::Goal;
use super::paths::{Stop, Total};
use crate::Type;
use crate::bodies::BodyChecker;
use crate::modifiers::Line;
use crate::tree::{Expr, ExprKind, Function, Local};

/// Each line repeats the searches of its rivals, so beyond this many it calls them instead.
const MOST_INLINED: usize = 8;

impl<'a> BodyChecker<'a> {
    /// Builds the function that finds the lowest id among the holders for which a line of a `unique`
    /// modifier applies. It takes the entity, the parameters as the line does, and any item.
    pub fn define_first_holder(&mut self, index: usize, line: usize) -> Function {
        let line = &self.lines.all[line];
        self.function_of_line(index, line, |checker, params, situation| {
            let item =
                line.items.map(|items| checker.add_item_param(params, items.content, line.span));
            let stops = checker.stops_of(line, Local(0));
            let body = checker.holder_id(line, &stops, situation, item.as_ref());
            checker.back_to_entity(line, &stops, Total::LOWEST_ID, body)
        })
    }

    /// Builds the id of `stops[0]` if the line applies for it, and otherwise a higher number than any id.
    fn holder_id(
        &mut self,
        line: &Line,
        stops: &[Stop],
        situation: &[Expr],
        item: Option<&Expr>,
    ) -> Expr {
        let holds = item
            .zip(line.items)
            .map(|(item, items)| self.holds_item(&stops[0].read(line.span), item, items.content));
        let body = self.for_holder(line, stops, situation, Goal::HolderId);
        self.if_present(holds.into_iter().collect(), body, Total::LOWEST_ID)
    }

    /// Builds the id of the holder that counts, for one line of an item's `unique` modifier. The
    /// search starts from the last of the `given` stops that the entity's links lead to, so that all
    /// the entities below that stop share one result.
    fn first_holder_near(
        &mut self,
        line: &Line,
        given: &[Stop],
        situation: &[Expr],
        item: &Expr,
    ) -> Expr {
        let hops: Vec<_> = line.hops().zip(given).collect();
        let unsettled = hops
            .iter()
            .rposition(|&((hop, inner), outer)| self.links_back(hop, outer.kind, inner).is_none())
            .map_or(0, |at| at + 1);
        let mut stops = given.to_vec();
        for stop in stops[..unsettled].iter_mut().rev() {
            *stop = self.new_stop(stop.kind);
        }
        let body = self.holder_id(line, &stops, situation, Some(item));
        self.back_to_entity(line, &stops[..=unsettled], Total::LOWEST_ID, body)
    }

    /// Returns the lines among which the first holder of a `unique` modifier is sought: its lines for the same stat.
    fn rivals(&self, line: &Line) -> Vec<&'a Line<'a>> {
        let lines = self.lines;
        let all = &lines.of_stat[&line.stat][..];
        let all = if line.first_holder.is_some() { all } else { &[] };
        let own = all[all.partition_point(|&at| lines.all[at].modifier < line.modifier)..]
            .iter()
            .map(|&at| &lines.all[at]);
        own.take_while(|other| other.modifier == line.modifier)
            .filter(|other| line.is_situational || !other.is_situational)
            .collect()
    }

    /// Builds the id of the holder that counts, for a line of a `unique` modifier that several
    /// holders may reach. It is the lowest for which any of the modifier's lines for this stat applies.
    pub(super) fn first_holder(
        &mut self,
        line: &Line,
        situation: &[Expr],
        of_item: Option<(Expr, &[Stop])>,
    ) -> Option<Expr> {
        let (span, rivals) = (line.span, self.rivals(line));
        let ids = rivals.iter().filter_map(|other| {
            if let Some((item, stops)) = &of_item
                && rivals.len() <= MOST_INLINED
                && other.hops().eq(line.hops())
            {
                return Some(
                    self.scoped(|checker| checker.first_holder_near(other, stops, situation, item)),
                );
            }
            let entity = Expr::new(ExprKind::Local(Local(0)), Type::Entity(line.kind), span);
            let args = std::iter::once(&entity)
                .chain(situation.iter().filter(|_| other.is_situational))
                .chain(of_item.as_ref().map(|(item, _)| item));
            let call =
                ExprKind::Call(self.function(other.first_holder?, span)?, args.cloned().collect());
            Some(self.build().node(call, Type::Number, span))
        });
        let ids: Vec<_> = ids.collect();
        (!ids.is_empty()).then(|| self.build().reduced(Arith::Min, ids, span))
    }

    pub(super) fn id_of(&mut self, stop: Stop, span: Span) -> Expr {
        self.build().node(ExprKind::Id(Box::new(stop.read(span))), Type::Number, span)
    }

    pub(super) fn has_id(&mut self, stop: Stop, id: Expr) -> Expr {
        let (span, own) = (id.span, self.id_of(stop, id.span));
        self.build().compare(Compare::Eq, own, id, span)
    }
}
