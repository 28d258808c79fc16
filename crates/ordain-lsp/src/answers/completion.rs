//! Completion. The checker says what it looked for at the cursor, and this lists all that would do.

use std::collections::BTreeSet;

use ordain::Source;
use ordain_builtins::table;
use ordain_check::index::{Declaration, Sort, Space, Symbol, Wanted};
use ordain_syntax::{DECLARATION_WORDS, STATEMENT_WORDS, Span, is_name, is_name_part, quoted};
use serde_json::{Value, json};

use super::repair::{HOLE, Repaired, repair};
use super::{Answer, Query, hover};
use crate::analysis::Analysis;
use crate::protocol::Range;

const VALUE_WORDS: [&str; 6] = ["true", "false", "none", "not", "every", "it"];
const OPERATOR_WORDS: [&str; 5] = ["and", "or", "xor", "in", "not in"];
const SET_WORDS: [&str; 7] = ["as", "by", "where", "order by", "desc", "limit", "one by one"];
const TYPE_WORDS: [&str; 8] = ["number", "int", "decimal", "bool", "text", "loc", "key", "parent"];

// The protocol's `CompletionItemKind`.
const FUNCTION: u8 = 3;
const FIELD: u8 = 5;
const KEYWORD: u8 = 14;

pub(super) fn answer(query: &Query) -> Answer {
    let at = query.cursor()?.start as usize;
    let Some(repaired) = repair(query.source().text(), at) else { return Ok(json!([])) };
    // A list that opened by itself after a closing quote or a `..` would swallow the next Enter.
    let trigger = &query.params["context"]["triggerCharacter"];
    let is_range = query.source().text()[..at].ends_with("..");
    if (trigger == "\"" && !repaired.in_quotes) || (trigger == "." && is_range) {
        return Ok(json!([]));
    }
    let (mut project, start) = (query.project.clone(), repaired.word.start as u32);
    project.files[query.file as usize] = Source::new(query.source().name(), &repaired.text);
    let analysis = Analysis::new(project, Some(Span { file: query.file, start, end: start }));
    let mut list = List {
        analysis: &analysis,
        place: &repaired,
        range: query.lines().range(repaired.word.clone()),
        seen: BTreeSet::new(),
        items: Vec::new(),
    };
    match &analysis.index.wanted {
        Some(wanted) => list.wanted(wanted),
        None if repaired.in_quotes => {}
        None => list.words(&keywords(&repaired)),
    }
    Ok(list.items.into())
}

/// Where no name is looked up.
fn keywords(place: &Repaired) -> Vec<&'static str> {
    let head = place.head.trim_end();
    let mut words = head.split(|c| !is_name_part(c));
    let (first, last) = (words.next().unwrap_or_default(), words.next_back());
    let own: &[_] = match (first, place.declaration.as_str()) {
        (_, "") => return DECLARATION_WORDS.into(),
        (_, "kind") if place.starts_item => return vec!["stat", "key", "override"],
        ("extend", _) if last.is_none() => return vec!["kind", "enum"],
        ("override", _) if last.is_none() => return DECLARATION_WORDS.into(),
        ("else", _) | ("if", _) if last == Some("else") => return vec!["if"],
        // A new name is being typed, or a field of something that is unknown.
        _ if place.starts_item || head.ends_with(['.', ',', '(']) || last == Some("as") => {
            return Vec::new();
        }
        _ if last.is_none()
            && (DECLARATION_WORDS.contains(&first)
                || matches!(first, "let" | "emit" | "option" | "stat")) =>
        {
            return Vec::new();
        }
        ("rule", _) => return vec!["every", "after", "before"],
        ("test", _) => return vec!["with data"],
        ("spawn", _) => return vec!["as"],
        ("modifier", _) => &["on", "as", "stacks", "while"],
        ("event", _) => &["on", "as", "where", "mean", "once", "once per entity"],
        ("on", _) => &["changed", "as", "where"],
        ("option", _) => &["where", "weight"],
        ("attach", _) => &["for"],
        ("fire", _) => &["after"],
        ("if", _) if head.ends_with('}') => return vec!["else"],
        (_, "kind" | "global") => &["was"],
        _ => &SET_WORDS,
    };
    [own, &OPERATOR_WORDS].concat()
}

struct List<'a> {
    analysis: &'a Analysis,
    place: &'a Repaired,
    range: Range,
    /// With whether each is called. An inner name hides an outer one.
    seen: BTreeSet<(&'a str, bool)>,
    items: Vec<Value>,
}

impl<'a> List<'a> {
    fn wanted(&mut self, wanted: &Wanted) {
        let is_in = |space: Space| move |own: &Declaration| matches!(&own.symbol, Symbol::Named(its, _) if *its == space);
        match wanted {
            Wanted::Value { variables, kinds } => {
                for span in variables {
                    self.declared(|own| own.symbol == Symbol::Local(*span));
                }
                for kind in kinds {
                    self.wanted(&Wanted::In(Space::Fields(kind.clone())));
                }
                self.declared(is_in(Space::Things));
                self.wanted(&Wanted::In(Space::Callables));
                if self.place.starts_item {
                    self.words(&statement_words(&self.place.declaration));
                } else {
                    self.add("tick", FIELD, Some("number".into()));
                    self.words(&VALUE_WORDS);
                }
            }
            Wanted::In(Space::Callables) if self.place.starts_item => {
                self.declared(|own| own.sort == Sort::Effect)
            }
            Wanted::In(Space::Callables) => {
                self.declared(|own| own.sort == Sort::Function);
                self.built_ins();
            }
            Wanted::In(space) => {
                self.declared(is_in(space.clone()));
                if matches!(space, Space::Fields(_)) {
                    self.add("id", FIELD, Some("number".into()));
                }
            }
            Wanted::Stored(kind) => {
                let is_field = is_in(Space::Fields(kind.clone()));
                let is_by = self.place.head.trim_end().ends_with(" by");
                let is_link =
                    |own: &Declaration| own.ty.as_ref().is_some_and(|ty| ty.kind().is_some());
                self.declared(|own| {
                    own.sort == Sort::Field && is_field(own) && (!is_by || is_link(own))
                });
            }
            Wanted::Coordinate => {
                for part in ["x", "y", "valid"] {
                    self.add(part, FIELD, None);
                }
            }
            Wanted::Kind => self.declared(|own| own.sort == Sort::Kind),
            Wanted::Global => {
                self.declared(|own| matches!(own.sort, Sort::Global | Sort::Kind));
                self.words(&["spawn", "destroy"]);
            }
            Wanted::Type => {
                self.words(&TYPE_WORDS);
                self.declared(|own| matches!(own.sort, Sort::Kind | Sort::Enum));
            }
        }
    }

    fn declared(&mut self, is_wanted: impl Fn(&Declaration) -> bool) {
        let analysis = self.analysis;
        for own in
            analysis.index.declarations.iter().filter(|own| is_wanted(own) && own.name != HOLE)
        {
            let kind = match own.sort {
                Sort::Kind => 22,
                Sort::Enum => 13,
                Sort::Member => 20,
                Sort::Field => FIELD,
                Sort::Derived => 10,
                Sort::Const => 21,
                Sort::Function | Sort::Effect => FUNCTION,
                Sort::Event => 23,
                Sort::Modifier => 24,
                Sort::Rule | Sort::Test => 2,
                Sort::Global | Sort::Variable | Sort::Parameter => 6,
            };
            let detail = match (&own.symbol, hover::type_name(analysis, own)) {
                (Symbol::Named(Space::Fields(kind), _), Some(ty)) => {
                    Some(format!("{ty}, of {kind}"))
                }
                (_, ty) => ty,
            };
            if self.place.in_quotes {
                let literal = quoted(&own.name);
                let edit = json!({ "range": self.range, "newText": literal[1..literal.len() - 1] });
                self.add(&own.name, kind, detail)
                    .into_iter()
                    .for_each(|item| item["textEdit"] = edit.clone());
            } else if is_name(&own.name) {
                self.add(&own.name, kind, detail);
            }
        }
    }

    fn built_ins(&mut self) {
        let intrinsics = hover::INTRINSICS.iter().filter(|(_, form, _)| form.contains('('));
        let intrinsics = intrinsics.map(|&(name, form, _)| (name, form.into()));
        for (name, form) in
            table::all().map(|builtin| (builtin.name, builtin.signature())).chain(intrinsics)
        {
            if let Some(item) = self.add(name, FUNCTION, Some(form)) {
                item["documentation"] = hover::markdown(hover::built_in(name).unwrap_or_default());
            }
        }
    }

    fn words(&mut self, words: &[&'static str]) {
        for word in words {
            self.add(word, KEYWORD, None);
        }
    }

    /// None if the name is hidden. Items are sorted as they are added, the nearest first.
    fn add(&mut self, label: &'a str, kind: u8, detail: Option<String>) -> Option<&mut Value> {
        self.seen.insert((label, kind == FUNCTION)).then_some(())?;
        let mut item =
            json!({ "label": label, "kind": kind, "sortText": format!("{:06}", self.items.len()) });
        if let Some(detail) = detail {
            item["detail"] = detail.into();
        }
        self.items.push(item);
        self.items.last_mut()
    }
}

fn statement_words(declaration: &str) -> Vec<&'static str> {
    let mut words = [&STATEMENT_WORDS[..], &["if", "else", "it"]].concat();
    match declaration {
        "test" => {}
        "modifier" => words = vec!["let", "if", "else", "every"],
        _ => words.retain(|word| !matches!(*word, "advance" | "expect")),
    }
    words.extend(["title", "option"].into_iter().filter(|_| declaration == "event"));
    words
}
