//! Filters completion candidates: decides which names and keywords are valid at the cursor.

use ordain_check::KindId;
use ordain_check::index::{Declaration, Index, Sort, Space, Symbol, Wanted};
use ordain_syntax::{DECLARATION_WORDS, STATEMENT_WORDS, is_name_part};

use super::repair::Repaired;
use crate::answers::keywords::{CLAUSES, DISABLED, OPERATORS, SET};
use crate::text::words;

pub struct Place<'a> {
    pub repaired: &'a Repaired,
    index: &'a Index,
    /// The kinds of the entities in scope. Empty unless a value is expected at the cursor.
    enclosing: Vec<KindId>,
    /// The constant, function, effect or derived field whose definition holds the cursor. It may
    /// not refer to itself, so it is not offered.
    defined: Option<&'a Symbol>,
}

impl<'a> Place<'a> {
    pub fn new(repaired: &'a Repaired, file: u32, index: &'a Index) -> Self {
        let enclosing = match &index.wanted {
            Some(Wanted::Value { kinds, .. }) => {
                kinds.iter().filter_map(|name| index.schema.kind_named(name)).collect()
            }
            _ => Vec::new(),
        };
        let defined = index.declarations.iter().find(|own| {
            let start = match own.sort {
                Sort::Const | Sort::Function | Sort::Effect => repaired.declaration_start,
                Sort::Derived => repaired.item_start(),
                _ => return false,
            };
            own.span.file == file
                && (start..repaired.word.start).contains(&(own.span.start as usize))
        });
        Self { repaired, index, enclosing, defined: defined.map(|own| &own.symbol) }
    }

    fn head(&self) -> &'a str {
        self.repaired.head.trim_end()
    }

    fn before(&self) -> &'a str {
        &self.repaired.text[self.repaired.declaration_start..self.repaired.word.start]
    }

    pub fn follows(&self, word: &str) -> bool {
        self.head().rsplit(|c| !is_name_part(c)).next() == Some(word)
    }

    /// Returns whether `name` already occurs before the cursor in the current statement or
    /// declaration heading, not counting its first word.
    pub fn has_listed(&self, name: &str) -> bool {
        words(self.head()).skip(1).any(|word| word == name)
    }

    pub fn would_recur(&self, own: &Declaration) -> bool {
        self.defined == Some(&own.symbol)
    }

    /// Returns the sorts of declaration that can be named after a mod's `extend`, `override` or
    /// `disable`, or `None` if the cursor does not follow one of those.
    pub fn changeable(&self) -> Option<Vec<Sort>> {
        let sort = |word: &str| {
            Some(match word {
                "kind" => Sort::Kind,
                "enum" => Sort::Enum,
                "global" => Sort::Global,
                "const" => Sort::Const,
                "fn" => Sort::Function,
                "effect" => Sort::Effect,
                "rule" => Sort::Rule,
                "modifier" => Sort::Modifier,
                "event" => Sort::Event,
                "test" => Sort::Test,
                _ => return None,
            })
        };
        match self.before().split_whitespace().collect::<Vec<_>>()[..] {
            ["disable"] => Some(DISABLED.into_iter().filter_map(sort).collect()),
            ["extend" | "override" | "disable", word] | ["override", "extern", word] => {
                Some(vec![sort(word)?])
            }
            _ => None,
        }
    }

    /// Returns the keywords, such as `rule`, that may follow a bare `disable`. Empty elsewhere.
    pub fn sort_words(&self) -> Vec<&'static str> {
        if self.head() == "disable" { DISABLED.into() } else { Vec::new() }
    }

    /// Returns whether `own` can be used at the cursor. At the start of a statement, only something
    /// that can be assigned to or can open a scope is valid.
    pub fn takes_value(&self, own: &Declaration) -> bool {
        if !self.repaired.is_target() {
            return !(self.repaired.is_fixed() && matches!(own.sort, Sort::Global | Sort::Kind));
        }
        let is_stored = match self.repaired.declaration.as_str() {
            "modifier" => self.is_stat(own),
            _ => matches!(own.sort, Sort::Field | Sort::Global),
        };
        is_stored || own.sort == Sort::Kind || is_link(own)
    }

    fn is_stat(&self, own: &Declaration) -> bool {
        let (schema, Symbol::Named(Space::Fields(kind), name)) = (&self.index.schema, &own.symbol)
        else {
            return false;
        };
        let field = schema.kind_named(kind).and_then(|kind| schema[kind].field(name));
        field.is_some_and(|field| schema[field].stat.is_some())
    }

    pub fn takes_stored(&self, own: &Declaration) -> bool {
        let is_given = || {
            let (_, fields) = self.before().rsplit_once("spawn ").unwrap_or_default();
            let mut given =
                fields.split(['{', ';', ',', '\n']).filter_map(|field| field.split_once('='));
            given.any(|(name, _)| name.trim() == own.name)
        };
        own.sort == Sort::Field
            && match self.head() {
                _ if self.follows("by") => is_link(own),
                head if head.starts_with("key") => !self.has_listed(&own.name),
                _ => !is_given(),
            }
    }

    pub fn takes_kind(&self, own: &Declaration) -> bool {
        let schema = &self.index.schema;
        let has_key = |kind: KindId| !schema[kind].key.is_empty();
        own.sort == Sort::Kind
            && (!self.follows("ensure") || schema.kind_named(&own.name).is_some_and(has_key))
    }

    /// Returns whether `own` can follow `word`, which is `attach`, `detach` or `fire`. It must be a
    /// modifier or an event of the world or of an entity in scope.
    pub fn takes_order(&self, word: &str, own: &Declaration) -> bool {
        let schema = &self.index.schema;
        let is_open = |kind| kind == KindId::GLOBALS || self.enclosing.contains(&kind);
        match (word == "fire", own.sort) {
            (true, Sort::Event) => {
                schema.events.iter().any(|event| event.name == own.name && is_open(event.kind))
            }
            (false, Sort::Modifier) => schema.modifiers.iter().any(|modifier| {
                modifier.name == own.name
                    && modifier.attachments.is_some()
                    && is_open(modifier.kind)
            }),
            _ => false,
        }
    }

    /// Returns the type keywords that are valid in this declaration, apart from the number types.
    pub fn other_types(&self) -> &'static [&'static str] {
        match self.repaired.declaration.as_str() {
            "kind" => &["bool", "text", "key", "parent"],
            "global" | "modifier" | "event" => &["bool", "text"],
            _ => &["bool", "text", "loc"],
        }
    }

    /// Returns the keywords that can start a value at the cursor, or a statement if one starts
    /// there.
    pub fn value_words(&self) -> Vec<&'static str> {
        let declaration = self.repaired.declaration.as_str();
        if !self.repaired.starts_item {
            let count = if self.repaired.is_fixed() { 4 } else { 6 };
            return ["true", "false", "none", "not", "every", "it"][..count].into();
        }
        let all = [&STATEMENT_WORDS[..], &["if", "else", "it", "title", "option"]].concat();
        let fits = |word: &&str| match *word {
            "let" | "if" | "every" => true,
            "else" => self.before().trim_end().ends_with('}'),
            _ if declaration == "modifier" => false,
            "advance" | "expect" => declaration == "test",
            "title" | "option" => declaration == "event",
            "destroy" | "it" | "attach" | "detach" => !self.enclosing.is_empty(),
            _ => true,
        };
        all.into_iter().filter(fits).collect()
    }

    /// Returns the keywords to offer where the checker expects no name at the cursor.
    pub fn keywords(&self) -> Vec<&'static str> {
        let (head, declaration) = (self.head(), self.repaired.declaration.as_str());
        let first = words(head).find(|word| *word != "override").unwrap_or_default();
        let is_alone = head.strip_prefix("override ").unwrap_or(head) == first;
        match head {
            _ if declaration.is_empty() => DECLARATION_WORDS.into(),
            "" if declaration == "kind" => vec!["stat", "key", "override"],
            "extend" => vec!["kind", "enum"],
            "extern" => vec!["fn"],
            "override" if declaration != "kind" => {
                let unnamed = ["setup", "migrate", "on", "extend", "override", "disable"];
                DECLARATION_WORDS.into_iter().filter(|word| !unnamed.contains(word)).collect()
            }
            _ if self.follows("else") => vec!["if"],
            // Offer nothing where the user is typing a new name, or a field of an unknown value.
            "" | "override" => Vec::new(),
            _ if head.ends_with(['.', ',', '(']) || self.follows("as") => Vec::new(),
            _ if is_alone
                && (DECLARATION_WORDS.contains(&first)
                    || matches!(first, "let" | "emit" | "option" | "stat")) =>
            {
                Vec::new()
            }
            _ if declaration == "enum"
                && self.repaired.item_start() > self.repaired.declaration_start =>
            {
                if self.follows("was") { Vec::new() } else { vec!["was"] }
            }
            _ if first == "if" && head.ends_with('}') => vec!["else"],
            _ if is_alone || matches!(first, "kind" | "rule" | "test" | "spawn") => {
                self.clauses(first)
            }
            _ => [self.clauses(first), OPERATORS.into()].concat(),
        }
    }

    /// Returns the clauses, such as `where`, that can still be added to the statement or
    /// declaration whose first word is `first`.
    fn clauses(&self, first: &str) -> Vec<&'static str> {
        let is_written = |clause: &str| words(clause).all(|word| self.has_listed(word));
        let own = CLAUSES.iter().find(|(word, _)| *word == first).map(|(_, clauses)| *clauses);
        let is_field = self.repaired.is_fixed() && self.repaired.declaration != "const";
        if let Some(own) = own.or(is_field.then_some(&["was"])) {
            return own.iter().copied().filter(|clause| !is_written(clause)).collect();
        }
        // Find where the set expression starts: at the last kind name, as in `count(Pop where …)`,
        // or else at the start of a statement that opens a scope.
        let all: Vec<_> = words(self.head()).collect();
        let is_kind = |word: &&str| self.index.schema.kind_named(word).is_some();
        let is_scope = !self.head().contains('=') || self.has_listed("where");
        let is_scope = is_scope && !matches!(first, "if" | "log" | "repeat" | "expect" | "advance");
        let Some(start) = all.iter().rposition(is_kind).or(is_scope.then_some(0)) else {
            return Vec::new();
        };
        let has =
            |clause: &&str| all[start..].iter().any(|word| words(clause).next() == Some(word));
        let last = SET.iter().rposition(|clause| *clause != "by" && has(clause));
        let rest = SET[last.map_or(0, |at| at + 1)..].iter().copied();
        rest.filter(|clause| !has(clause) && (*clause != "desc" || has(&"order"))).collect()
    }
}

fn is_link(own: &Declaration) -> bool {
    own.ty.as_ref().is_some_and(|ty| ty.kind().is_some())
}
