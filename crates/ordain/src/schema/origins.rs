//! Finds the comment and the package of each declaration, by parsing the rules again.

use std::collections::BTreeMap;

use ordain_check::index::{Space, Symbol};
use ordain_check::{Program, declarations};
use ordain_syntax::{Layout, Reporter, Span, comment_of};

use super::Member;
use crate::Rules;

pub(super) struct Origins<'a> {
    rules: &'a Rules,
    program: &'a Program,
    layouts: Vec<Layout>,
    /// The places at which each name is declared or overridden, in load order.
    places: BTreeMap<Symbol, Vec<Span>>,
}

impl<'a> Origins<'a> {
    pub fn new(rules: &'a Rules) -> Self {
        let program = &rules.0.engine.program;
        let mut reporter = Reporter::new(program.files.clone());
        let files = 0..program.files.len() as u32;
        let layouts = files.map(|file| Layout::of(file, &mut reporter)).collect();
        let mut places = BTreeMap::<_, Vec<_>>::new();
        for declaration in declarations(program) {
            places.entry(declaration.symbol).or_default().push(declaration.span);
        }
        Self { rules, program, layouts, places }
    }

    /// Describes a declaration. A name that several mods use has the form `name (mod)`. What no rules
    /// file declares, such as an item in a table, counts as of the package `usual`.
    pub fn describe(&self, space: Space, name: &str, usual: &str) -> Member {
        let qualified = name.strip_suffix(')').and_then(|name| name.split_once(" ("));
        let qualified = qualified.filter(|_| !matches!(space, Space::Members(_)));
        let (bare, owner) = qualified.map_or((name, None), |(bare, owner)| (bare, Some(owner)));
        let places = self.places.get(&Symbol::Named(space, bare.into())).into_iter().flatten();
        let mut places = places.skip_while(|&&at| owner.is_some_and(|it| it != self.package(at)));
        let Some(&first) = places.next() else {
            return Member { name: name.into(), comment: String::new(), package: usual.into() };
        };
        // Only a package that depends on the first can override its declaration.
        let overrides = places
            .filter(|at| self.program.packages[self.place(**at)].sees.contains(&self.place(first)));
        let comments = [&first].into_iter().chain(overrides).map(|&at| self.comment(at));
        Member {
            name: name.into(),
            comment: comments.filter(|comment| !comment.is_empty()).last().unwrap_or_default(),
            package: self.package(first).into(),
        }
    }

    pub fn text(&self, span: Span) -> String {
        self.program.files[span.file as usize].text()[span.range()].into()
    }

    fn place(&self, span: Span) -> usize {
        self.program.packages.partition_point(|package| package.files.end <= span.file)
    }

    fn package(&self, span: Span) -> &str {
        &self.rules.0.about.packages[self.place(span)].0
    }

    fn comment(&self, name: Span) -> String {
        let item = self.layouts[name.file as usize].item_at(name.start).unwrap_or(name);
        comment_of(self.program.files[name.file as usize].text(), item.range())
    }
}
