//! What only the parser knows about tokens, for tools that keep the text as it is written.

use super::{Parser, parse};
use crate::lexer::Grammar;
use crate::{Reporter, Span};

/// No game may set a deeper limit, and tools do not know which game a file is for.
const MOST_NESTING: u32 = 1000;

#[derive(Default)]
pub struct Layout {
    /// Every declaration, field, member and statement, with its blocks, in the order of their starts.
    pub items: Vec<Span>,
    /// Where operands start, which tells a sign from a subtraction and a list from an index.
    pub(crate) operands: Vec<u32>,
    /// Where a `%` is a percentage.
    pub(crate) percentages: Vec<u32>,
}

impl Layout {
    /// Parses a rules file.
    pub fn of(file: u32, reporter: &mut Reporter) -> Self {
        let parsed = parse(file, Grammar::RULES, MOST_NESTING, reporter, |parser| {
            parser.layout = Some(Self::default());
            parser.declarations();
            parser.layout.take().unwrap_or_default()
        });
        let mut layout = parsed.tree;
        layout.items.sort();
        layout
    }

    pub fn starts_item(&self, at: u32) -> bool {
        self.items.binary_search_by_key(&at, |item| item.start).is_ok()
    }

    /// The innermost item that holds a place.
    pub fn item_at(&self, at: u32) -> Option<Span> {
        let earlier = &self.items[..self.items.partition_point(|item| item.start <= at)];
        earlier.iter().rev().find(|item| at < item.end).copied()
    }
}

impl Parser<'_> {
    pub(super) fn note_item(&mut self, start: Span) {
        let item = self.since(start);
        self.layout.iter_mut().for_each(|layout| layout.items.push(item));
    }

    pub(super) fn note_operand(&mut self, start: Span) {
        self.layout.iter_mut().for_each(|layout| layout.operands.push(start.start));
    }

    pub(super) fn note_percentage(&mut self, sign: Span) {
        self.layout.iter_mut().for_each(|layout| layout.percentages.push(sign.start));
    }
}
