//! Records the roles of tokens during parsing, for tools such as the formatter that work on the
//! source text rather than the tree.

use super::{Parser, parse};
use crate::lexer::Grammar;
use crate::{Reporter, Span};

/// The highest nesting limit that a game may set. Tools use it, as they do not know a file's game.
const MOST_NESTING: u32 = 1000;

#[derive(Default)]
pub struct Layout {
    /// The sorted spans of all declarations, fields, members and statements, with their blocks.
    pub items: Vec<Span>,
    /// The byte offsets at which operands start. They distinguish a unary minus from a subtraction,
    /// and a list literal from an index.
    pub(crate) operands: Vec<u32>,
    /// The byte offsets of the `%` tokens that are percentages rather than remainders.
    pub(crate) percentages: Vec<u32>,
}

impl Layout {
    /// Parses a rules file and returns its layout.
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

    /// Returns the span of the innermost item that contains the byte offset `at`.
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
