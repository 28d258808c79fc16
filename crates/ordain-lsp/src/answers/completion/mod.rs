//! Completion. The checker reports what it expected at the cursor, and this module lists the names
//! and keywords that match.

mod fit;
mod repair;

use std::collections::BTreeSet;

use lsp_types::{
    CompletionItem, CompletionItemKind as ItemKind, CompletionParams, CompletionResponse,
    Documentation, Range, TextEdit,
};
use ordain::Source;
use ordain_builtins::table;
use ordain_check::index::{Declaration, Sort, Space, Symbol, Wanted};
use ordain_syntax::{Span, is_name, quoted};

use self::fit::Place;
use self::repair::{HOLE, ITEM, Repaired, repair};
use super::{Answer, Query, hover, keywords};
use crate::analysis::Analysis;
use crate::client::{Client, Markup};
use crate::text::open_at_end;

pub(super) fn answer(query: &Query, params: CompletionParams) -> Answer<CompletionResponse> {
    let at = query.cursor(params.text_document_position.position).start as usize;
    let trigger = params.context.and_then(|context| context.trigger_character);
    Ok(Some(CompletionResponse::Array(items(query, at, &trigger.unwrap_or_default()))))
}

/// Returns the completions at byte `at`. `trigger` is the typed character that opened the list
/// automatically, or empty if there was none.
fn items(query: &Query, at: usize, trigger: &str) -> Vec<CompletionItem> {
    let Some(repaired) = repair(query.source().text(), at) else { return Vec::new() };
    // Do not open the list after a closing quote or `..`, where it would capture the next Enter.
    let is_range = query.source().text()[..at].ends_with("..");
    if (trigger == "\"" && !repaired.in_quotes) || (trigger == "." && is_range) {
        return Vec::new();
    }
    // These statements need the entities in scope, which the checker reports only where it expects
    // a value. So insert a `log` statement, and put the cursor in that.
    let order =
        ["attach", "detach", "fire", "take"].into_iter().find(|word| repaired.head.trim() == *word);
    let (mut text, mut start) = (repaired.text.clone(), repaired.word.start);
    if order.is_some() {
        text.insert_str(repaired.item_start(), &format!("log {HOLE};"));
        start = repaired.item_start() + "log ".len();
    }
    let (mut project, start) = (query.project.clone(), start as u32);
    project.files[query.file as usize] = Source::new(query.source().name(), text);
    let analysis = Analysis::new(project, Some(Span { file: query.file, start, end: start }));
    let mut list = List {
        analysis: &analysis,
        client: query.client(),
        place: Place::new(&repaired, query.file, &analysis.index),
        range: query.lines().range(repaired.word.clone()),
        seen: BTreeSet::new(),
        items: Vec::new(),
    };
    match (&analysis.index.wanted, order) {
        (Some(_), Some(word)) => {
            list.declared(|own, place| place.takes_order(word, own));
            list.words(if word == "take" { &["any", "best"] } else { &[] });
        }
        (Some(wanted), None) => list.wanted(wanted),
        (None, _) if repaired.in_quotes => {}
        (None, _) => list.words(&list.place.keywords()),
    }
    if list.place.takes_item() && !repaired.in_quotes {
        list.declared(|own, place| own.sort == Sort::Kind && place.is_content(&own.name));
    }
    list.items
}

struct List<'a> {
    analysis: &'a Analysis,
    client: &'a Client,
    place: Place<'a>,
    range: Range,
    /// The names already offered, each with whether it is a function. Inner scopes are added first,
    /// so an inner name shadows an outer one.
    seen: BTreeSet<(&'a str, bool)>,
    items: Vec<CompletionItem>,
}

impl<'a> List<'a> {
    fn wanted(&mut self, wanted: &Wanted) {
        let is_target = self.place.repaired.is_target();
        if let Some(sorts) = self.place.changeable() {
            self.declared(|own, place| {
                let is_of_item = matches!(own.symbol, Symbol::Named(Space::Fields(_), _));
                sorts.contains(&own.sort) && !is_of_item && place.is_named_by_word(own)
            });
            return self.words(&self.place.sort_words());
        }
        match wanted {
            Wanted::Value { variables, kinds } => {
                self.keys();
                self.situation();
                for span in variables {
                    self.declared(|own, place| {
                        own.symbol == Symbol::Local(*span) && place.takes_value(own)
                    });
                }
                for kind in kinds {
                    self.wanted(&Wanted::In(Space::Fields(kind.clone())));
                }
                self.wanted(&Wanted::In(Space::Things));
                self.wanted(&Wanted::In(Space::Callables));
                if !is_target && !self.place.repaired.is_fixed() {
                    self.add("tick", ItemKind::FIELD, Some("number".into()));
                }
                self.words(&self.place.value_words());
                if self.place.repaired.has_super {
                    self.built_in("super", "super(args)".into());
                }
            }
            Wanted::In(Space::Callables) if is_target => {
                let is_modifier = self.place.repaired.declaration == "modifier";
                self.declared(|own, _| {
                    own.sort == Sort::Effect && is_in(own, &Space::Callables) && !is_modifier
                })
            }
            Wanted::In(Space::Callables) => {
                self.declared(|own, _| own.sort == Sort::Function && is_in(own, &Space::Callables));
                self.built_ins();
            }
            Wanted::In(Space::Rules) => {
                self.declared(|own, place| own.sort == Sort::Rule && !place.has_listed(&own.name))
            }
            Wanted::In(Space::Actions) => self.declared(|own, place| {
                let is_listed =
                    place.repaired.head.starts_with("take ") && place.has_listed(&own.name);
                own.sort == Sort::Action && !is_listed
            }),
            Wanted::In(Space::Members(owner)) if self.place.is_content(owner) => {
                self.items_of(owner)
            }
            Wanted::In(space) => {
                self.declared(|own, place| is_in(own, space) && place.takes_value(own));
                let names_logic = self.place.follows("fn") || self.place.follows("effect");
                if let Space::Fields(kind) = space
                    && !is_target
                    && !names_logic
                {
                    if self.place.is_content(kind) {
                        self.add("name", ItemKind::FIELD, Some(format!("text, of {kind}")));
                    }
                    self.add("id", ItemKind::FIELD, Some("number".into()));
                }
            }
            Wanted::Stored(kind) => {
                let space = Space::Fields(kind.clone());
                self.declared(|own, place| is_in(own, &space) && place.takes_stored(own));
                if self.place.repaired.declaration == ITEM {
                    self.words(&keywords::LOGIC);
                }
            }
            Wanted::Coordinate => {
                for part in ["x", "y", "valid"] {
                    self.add(part, ItemKind::FIELD, None);
                }
            }
            Wanted::Kind => {
                self.declared(|own, place| place.takes_kind(own));
                let Repaired { declaration, in_content, .. } = self.place.repaired;
                if declaration == "modifier" && !in_content && self.place.follows("on") {
                    self.words(&["every"]);
                }
            }
            Wanted::Global => {
                self.declared(|own, _| matches!(own.sort, Sort::Global | Sort::Kind));
                self.words(&["spawn", "destroy"]);
            }
            Wanted::Type if self.place.follows("parent") => self.wanted(&Wanted::Kind),
            Wanted::Type if self.place.follows("set") || self.place.follows("by") => {
                self.declared(|own, place| place.takes_type(own))
            }
            Wanted::Type => {
                self.words(&keywords::NUMBER_TYPES);
                let head = &self.place.repaired.head;
                if !head.starts_with("stat ")
                    || open_at_end(head).is_some_and(|open| !open.is_empty())
                {
                    self.words(self.place.other_types());
                    self.declared(|own, place| place.takes_type(own));
                }
            }
        }
    }

    fn declared(&mut self, is_wanted: impl Fn(&Declaration, &Place) -> bool) {
        let analysis = self.analysis;
        for own in &analysis.index.declarations {
            if !is_wanted(own, &self.place) || own.name == HOLE || self.place.would_recur(own) {
                continue;
            }
            let kinds = self.client.completion_kinds;
            let kind = match own.sort {
                Sort::Kind => kinds.choose(ItemKind::STRUCT, ItemKind::CLASS),
                Sort::Enum => ItemKind::ENUM,
                Sort::Member | Sort::Item => kinds.choose(ItemKind::ENUM_MEMBER, ItemKind::VALUE),
                Sort::Field => ItemKind::FIELD,
                Sort::Derived => ItemKind::PROPERTY,
                Sort::Const => kinds.choose(ItemKind::CONSTANT, ItemKind::VALUE),
                Sort::Function | Sort::Effect => ItemKind::FUNCTION,
                Sort::Event => kinds.choose(ItemKind::EVENT, ItemKind::REFERENCE),
                Sort::Modifier => kinds.choose(ItemKind::OPERATOR, ItemKind::REFERENCE),
                Sort::Rule | Sort::Action | Sort::Test | Sort::Migration => ItemKind::METHOD,
                Sort::Global | Sort::Variable | Sort::Parameter => ItemKind::VARIABLE,
            };
            let detail = match (&own.symbol, hover::type_name(analysis, own)) {
                (Symbol::Named(Space::Fields(kind), _), Some(ty)) => {
                    Some(format!("{ty}, of {kind}"))
                }
                (_, ty) => ty,
            };
            if self.place.repaired.in_quotes {
                self.add_literal(&own.name, kind, detail);
            } else if is_name(&own.name) {
                self.add(&own.name, kind, detail);
            }
        }
    }

    /// Offers the items of some content. They come from the schema, as a row is no declaration.
    fn items_of(&mut self, owner: &str) {
        let (analysis, declares) = (self.analysis, self.place.declares_item());
        let Some((_, content)) = analysis.content(owner) else { return };
        let kind = self.client.completion_kinds.choose(ItemKind::ENUM_MEMBER, ItemKind::VALUE);
        for name in content.items.member_names().filter(|name| *name != HOLE) {
            let symbol = Symbol::Named(Space::Members(owner.into()), name.into());
            if !declares || analysis.index.declaration(&symbol).is_none() {
                self.add_literal(name, kind, Some(owner.into()));
            }
        }
    }

    /// Offers the keys of a keyed field, if the cursor is just after its `[`.
    fn keys(&mut self) {
        let index = &self.analysis.index;
        let Some(keys) = index.wanted_key.as_ref().and_then(|ty| index.schema.members(ty)) else {
            return;
        };
        let kind = self.client.completion_kinds.choose(ItemKind::ENUM_MEMBER, ItemKind::VALUE);
        for name in keys.member_names() {
            self.add_literal(name, kind, Some(keys.name.to_string()));
            // A variable or a field may have the name of a key, and means something else.
            self.seen.remove(&(name, false));
        }
    }

    /// Offers the parameters of the stat that a modifier's line changes.
    fn situation(&mut self) {
        let analysis = self.analysis;
        let stats = analysis.index.declarations.iter().filter(|own| self.place.is_line_of(own));
        for Span { file, end, .. } in stats.map(|stat| stat.span).collect::<Vec<_>>() {
            let rest =
                analysis.project.files[file as usize].text()[end as usize..].strip_prefix('(');
            let params = end..end + rest.and_then(|rest| rest.find(')')).unwrap_or(0) as u32;
            self.declared(|own, _| {
                own.sort == Sort::Parameter
                    && own.span.file == file
                    && params.contains(&own.span.start)
            });
        }
    }

    /// Adds a name that is written as text. Its edit has quotes unless the cursor is inside some.
    fn add_literal(&mut self, name: &'a str, kind: ItemKind, detail: Option<String>) {
        let (literal, quote) = (quoted(name), usize::from(self.place.repaired.in_quotes));
        let edit = TextEdit::new(self.range, literal[quote..literal.len() - quote].into());
        if let Some(item) = self.add(name, kind, detail) {
            item.text_edit = Some(edit.into());
        }
    }

    fn built_ins(&mut self) {
        let intrinsics = hover::INTRINSICS.iter();
        let intrinsics =
            intrinsics.filter(|(name, form, _)| form.contains('(') && *name != "super");
        let intrinsics = intrinsics.map(|&(name, form, _)| (name, form.into()));
        for (name, form) in
            table::all().map(|builtin| (builtin.name, builtin.signature())).chain(intrinsics)
        {
            self.built_in(name, form);
        }
    }

    fn built_in(&mut self, name: &'a str, form: String) {
        let markup = self.client.completion_markup;
        if let Some(item) = self.add(name, ItemKind::FUNCTION, Some(form)) {
            let manual = hover::built_in(name, markup).unwrap_or_default();
            item.documentation = Some(match markup {
                Markup::PlainText => Documentation::String(manual),
                Markup::Markdown => Documentation::MarkupContent(hover::content(manual, markup)),
            });
        }
    }

    fn words(&mut self, words: &[&'static str]) {
        for word in words {
            self.add(word, ItemKind::KEYWORD, None);
        }
    }

    /// Adds an item and returns it, or returns `None` if an earlier item shadows the name. The
    /// editor shows items in the order added, so the nearest names come first.
    fn add(
        &mut self,
        label: &'a str,
        kind: ItemKind,
        detail: Option<String>,
    ) -> Option<&mut CompletionItem> {
        if !self.seen.insert((label, kind == ItemKind::FUNCTION)) {
            return None;
        }
        self.items.push(CompletionItem {
            label: label.into(),
            kind: Some(kind),
            detail,
            sort_text: Some(format!("{:06}", self.items.len())),
            ..Default::default()
        });
        self.items.last_mut()
    }
}

fn is_in(own: &Declaration, space: &Space) -> bool {
    matches!(&own.symbol, Symbol::Named(its, _) if its == space)
}
