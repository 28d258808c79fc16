//! The bounds of a range that are formulas, as in `hp: int in 0..most`.

use std::collections::BTreeSet;
use std::sync::Arc;

use ecow::eco_format;
use ordain_syntax::Span;
use ordain_syntax::ast::{self, Name};

use super::BodyChecker;
use super::env::{Env, Role};
use crate::build::Locals;
use crate::declare::Declarations;
use crate::tree::{Expr, ExprKind, Function, Local};
use crate::{Bound, Field, FieldId, Footprint, KindId, Map, Schema, Type};

impl BodyChecker<'_> {
    /// Builds the function that computes one bound of a field. Its result is rounded toward the
    /// inside of the range, so that the field's precision can represent it.
    pub fn define_bound(
        &mut self,
        index: usize,
        field: FieldId,
        formula: &ast::Expr,
        is_upper: bool,
    ) -> Function {
        let Field { kind, constraint, .. } = self.symbols.schema[field];
        let name = Name {
            text: eco_format!("the range of {}", self.symbols.schema[field].written_name()),
            span: formula.span,
        };
        let title = eco_format!("the range of `{}`", self.symbols.schema[field].written_name());
        let env =
            Env { title, undrawable: Some("a range"), locals: Locals::after(1), ..Env::default() };
        self.within(env, &name, |checker| {
            if kind != KindId::GLOBALS {
                checker.env.bind_as(Local(0), None, Type::Entity(kind), Role::Entity(None));
            }
            let mut body = checker.expect(formula, &Type::Number);
            if let Some(places) = constraint.places {
                body = checker.build().rounded_inward(body, places, is_upper);
            }
            Function {
                index,
                header: checker.header(&name, vec![("it".into(), Type::Entity(kind))]),
                body,
            }
        })
    }

    /// Returns the lower and upper bound of `field` for `entity`. A bound that is not a formula is
    /// `None`.
    pub fn bounds_of(&mut self, entity: &Expr, field: FieldId) -> [Option<Expr>; 2] {
        self.symbols.schema[field].bounds.map(|index| {
            let call = ExprKind::Call(self.function(index?, entity.span)?, vec![entity.clone()]);
            Some(self.build().node(call, Type::Number, entity.span))
        })
    }

    /// Whether a store into `input` may cut a field, perhaps by first cutting another.
    pub fn is_bounded_by(&mut self, field: FieldId, input: FieldId, span: Span) -> bool {
        let (mut waiting, mut seen) = (vec![field], BTreeSet::new());
        while let Some(field) = waiting.pop() {
            let Field { bounds, stat: None, .. } = self.symbols.schema[field] else { continue };
            for function in bounds.map(|index| self.function(index?, span)).into_iter().flatten() {
                let inputs = Footprint::of_function(&self.symbols.schema, &function);
                waiting.extend(
                    inputs.own_reads.union(&inputs.other_reads).filter(|&&read| seen.insert(read)),
                );
            }
        }
        self.symbols.schema.columns_of(input).any(|column| seen.contains(&column))
    }

    /// Lists the stored fields that have a formula as a bound, and marks them and the fields that
    /// their bounds read as watched. Stats are skipped, as a stat is clamped whenever it is read.
    pub fn bounds(&mut self, declarations: &Declarations) -> Vec<Bound> {
        let mut bounds = Vec::new();
        let mut spans = Vec::new();
        for &(field, written) in &declarations.fields {
            let Field { bounds: formulas, stat, .. } = self.symbols.schema[field];
            if formulas == [None; 2] || stat.is_some() {
                continue;
            }
            let functions: Vec<_> = formulas
                .into_iter()
                .filter_map(|index| self.function(index?, written.name.span))
                .collect();
            let inputs =
                Footprint::of_functions(&self.symbols.schema, functions.iter().map(Arc::as_ref));
            let schema = self.symbols.schema_mut();
            for &watched in inputs.own_reads.iter().chain(&inputs.other_reads).chain([&field]) {
                schema.columns_of(watched).for_each(|column| schema[column].is_watched = true);
            }
            bounds.push(Bound { field, inputs });
            spans.push(written.name.span);
        }
        if let Some(at) = circular(&self.symbols.schema, &bounds) {
            let name = self.symbols.schema[bounds[at].field].written_name();
            self.session
                .error(
                    spans[at],
                    "recursion",
                    format!("the range of `{name}` depends on `{name}` itself"),
                )
                .hint("store the bound in a field of its own, from a rule");
        }
        bounds
    }
}

/// The index of a bound that reads its own field, perhaps through the bounds of other fields.
fn circular(schema: &Schema, bounds: &[Bound]) -> Option<usize> {
    let columns = bounds
        .iter()
        .enumerate()
        .flat_map(|(at, bound)| schema.columns_of(bound.field).map(move |column| (column, at)));
    let bound_of: Map<_, _> = columns.collect();
    let mut graph = petgraph::Graph::<(), ()>::new();
    let nodes: Vec<_> = bounds.iter().map(|_| graph.add_node(())).collect();
    for (at, Bound { inputs, .. }) in bounds.iter().enumerate() {
        for input in inputs
            .own_reads
            .iter()
            .chain(&inputs.other_reads)
            .filter_map(|field| bound_of.get(field))
        {
            graph.add_edge(nodes[at], nodes[*input], ());
        }
    }
    let components = petgraph::algo::kosaraju_scc(&graph).into_iter();
    components
        .filter(|part| part.len() > 1 || graph.contains_edge(part[0], part[0]))
        .flatten()
        .map(|node| node.index())
        .min()
}
