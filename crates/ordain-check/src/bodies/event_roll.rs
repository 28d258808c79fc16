//! Builds the effect that finds, in each tick, the entities which an event with a `mean` strikes.

use std::sync::Arc;

use ecow::eco_format;
use ordain_builtins::{Arith, Compare, random, table};
use ordain_syntax::ast;

use super::BodyChecker;
use super::about::About;
use super::env::Env;
use crate::tree::{
    Command, Effect, Expr, ExprKind, FixedLottery, Scope, Selection, Source, Stmt, StmtKind,
};
use crate::{KindId, Type, build};

/// If an event's mean time can be below this, one draw for each entity is faster than a lottery, which
/// draws only the gaps between the selected ids.
const LEAST_LOTTERY_MEAN: f64 = 16.0;

pub fn fixed_lottery(roll: &Effect) -> Option<FixedLottery> {
    let StmtKind::Scope(scope) = &roll.body.first()?.kind else { return None };
    let Source::List(Expr { kind: ExprKind::Lottery(kind, pair), .. }) = &scope.selection.source
    else {
        return None;
    };
    let [Expr { kind: ExprKind::Seed, .. }, site] = pair[0].args_of(&table::MIX)? else {
        return None;
    };
    Some(FixedLottery { kind: *kind, site: site.number()?, mean: pair[1].number()? })
}

impl BodyChecker<'_> {
    pub fn roll(&mut self, queue: usize, about: &About, mean: &ast::Expr) -> Option<Arc<Effect>> {
        let span = mean.span;
        if !about.params.is_empty() {
            self.session
                .error(span, "bad-declaration", "an event with parameters cannot happen by itself")
                .hint("drop `mean`, and `fire` it");
            return None;
        }
        self.within(
            Env { title: eco_format!("the mean of {}", about.title), ..Env::default() },
            about.name,
            |checker| {
                let mut selection = (about.kind != KindId::GLOBALS)
                    .then(|| checker.open_all(about.kind, about.alias));
                let entity = selection
                    .as_ref()
                    .map_or(build::globals(span), |selection| selection.read(span));
                let (key, mean) = (checker.draw_key(span), checker.expect(mean, &Type::Number));
                let is_eligible =
                    checker.is_eligible(&about.name.text, vec![entity.clone()], span)?;
                let lottery =
                    selection.as_mut().and_then(|all| checker.by_lottery(all, &key, &mean));
                let comes_up = lottery.unwrap_or_else(|| Some(checker.comes_up(key, mean)));
                let tests = [is_eligible].into_iter().chain(comes_up).collect();
                let filter = checker.build().junction(true, tests, span);
                let body = vec![Stmt {
                    kind: StmtKind::Command(Command::Roll(queue), vec![entity]),
                    span,
                }];
                let stmt = match selection {
                    Some(selection) => {
                        Scope::plain(Selection { filter: Some(filter), ..selection }, body, span)
                    }
                    None => Stmt {
                        kind: StmtKind::If { arms: vec![(filter, body)], otherwise: Vec::new() },
                        span,
                    },
                };
                Some(Arc::new(checker.effect_of(usize::MAX, about.name, Vec::new(), vec![stmt])))
            },
        )
    }

    /// Makes `selection` range over the entities that a lottery strikes, unless that would be slower.
    /// Returns what must still hold for each of them, if anything. `key` has the entity's id mixed in.
    fn by_lottery(
        &mut self,
        selection: &mut Selection,
        key: &Expr,
        mean: &Expr,
    ) -> Option<Option<Expr>> {
        let (span, kind) = (mean.span, selection.ty.kind()?);
        let of_all = key.args_of(&table::MIX).filter(|_| !mean.cost.draws)?[0].clone();
        let (of_lottery, test) = if let Some(ticks) = mean.number() {
            (ticks >= LEAST_LOTTERY_MEAN).then(|| (mean.clone(), None))?
        } else if mean.free().is_empty() {
            // If the mean faults, the lottery selects every entity. The test computes the mean again, so
            // that the fault counts for exactly the eligible entities.
            let zero = build::number(0.0, span);
            (mean.clone(), Some(self.build().compare(Compare::Ne, mean.clone(), zero, span)))
        } else {
            // The lottery strikes at the highest rate, and a second draw thins that to the entity's own.
            let least = mean.least_positive(&self.symbols.schema).floor();
            let least = (LEAST_LOTTERY_MEAN..f64::INFINITY).contains(&least).then_some(least)?;
            let (least, mut build) = (build::number(least, span), self.build());
            let salt = build::number(random::site("thinning", 0), span);
            let key = build.builtin(&table::MIX, vec![key.clone(), salt], Type::Number, span);
            let ratio = build.arith(Arith::Div, mean.clone(), least.clone(), span);
            (least, Some(self.comes_up(key, ratio)))
        };
        let struck = ExprKind::Lottery(kind, Box::new([of_all, of_lottery]));
        let ty = Type::list(Type::Entity(kind));
        selection.source = Source::List(self.build().node(struck, ty, span));
        Some(test)
    }

    /// Builds a test that holds with probability 1 / `mean`.
    fn comes_up(&mut self, key: Expr, mean: Expr) -> Expr {
        let span = mean.span;
        let draw = self.build().builtin(&table::MEAN, vec![key, mean], Type::Number, span);
        self.build().compare(Compare::Ne, draw, build::number(0.0, span), span)
    }
}
