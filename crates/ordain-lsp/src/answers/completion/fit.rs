//! Filters completion candidates: decides which names and keywords are valid at the cursor.

use ordain_check::index::{Declaration, Index, Sort, Space, Symbol, Wanted};
use ordain_check::{KindId, Type};
use ordain_syntax::{DECLARATION_WORDS, STATEMENT_WORDS, is_name_part};

use super::repair::{ITEM, Repaired};
use crate::answers::keywords::{CLAUSES, DISABLED, LOGIC, OPERATORS, SET};
use crate::text::{open_at_end, words};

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
                "kind" | "content" => Sort::Kind,
                "action" => Sort::Action,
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
            _ if self.repaired.in_content && self.repaired.declaration != "kind" => None,
            ["disable"] => Some(DISABLED.into_iter().filter_map(sort).collect()),
            ["extend" | "override" | "disable", word] | ["override", "extern", word] => {
                Some(vec![sort(word)?])
            }
            _ => None,
        }
    }

    /// Returns whether `own` has the sort that the word before the cursor asks for. `content` and
    /// `kind` share a sort, so they are told apart here.
    pub fn is_named_by_word(&self, own: &Declaration) -> bool {
        own.sort != Sort::Kind || self.is_content(&own.name) == self.follows("content")
    }

    pub fn is_content(&self, name: &str) -> bool {
        let schema = &self.index.schema;
        schema.kind_named(name).is_some_and(|kind| schema.is_content(kind))
    }

    /// Returns whether the block of an item can start at the cursor.
    pub fn takes_item(&self) -> bool {
        let (head, declaration) = (self.head(), self.repaired.declaration.as_str());
        head == declaration && matches!(head, "" | "extend" | "override" | "disable")
    }

    /// Returns whether the cursor is in the name of an item whose own block this is.
    pub fn declares_item(&self) -> bool {
        self.repaired.declaration == ITEM && self.is_in_heading() && words(self.head()).count() == 1
    }

    /// Returns whether the cursor is in a modifier's line for the stat `own`.
    pub fn is_line_of(&self, own: &Declaration) -> bool {
        let target = self.head().split_once('=').map_or("", |(target, _)| target);
        self.repaired.declaration == "modifier"
            && self.is_stat(own)
            && words(target).any(|word| word == own.name)
    }

    /// Returns the keywords, such as `rule`, that may follow a bare `disable`. Empty elsewhere.
    pub fn sort_words(&self) -> Vec<&'static str> {
        if self.head() == "disable" { DISABLED.into() } else { Vec::new() }
    }

    /// Returns whether `own` can be used at the cursor. At the start of a statement, only something
    /// that can be assigned to or can open a scope is valid.
    pub fn takes_value(&self, own: &Declaration) -> bool {
        // After `fn` or `effect`, an item names what it does in a way of its own.
        if self.repaired.in_content && self.is_in_heading() {
            if self.follows("fn") {
                return own.sort == Sort::Function;
            } else if self.follows("effect") {
                return own.sort == Sort::Effect;
            }
        }
        if !self.repaired.is_target() {
            return own.sort != Sort::Effect
                && !(self.repaired.is_fixed() && matches!(own.sort, Sort::Global | Sort::Kind));
        }
        let is_of_item =
            matches!(&own.symbol, Symbol::Named(Space::Fields(kind), _) if self.is_content(kind));
        let is_stored = match self.repaired.declaration.as_str() {
            "modifier" => self.is_stat(own),
            _ if is_of_item => own.sort == Sort::Effect,
            _ => matches!(own.sort, Sort::Field | Sort::Global),
        };
        is_stored || own.sort == Sort::Kind || is_link(own)
    }

    fn is_stat(&self, own: &Declaration) -> bool {
        let (schema, Symbol::Named(Space::Fields(kind), name)) = (&self.index.schema, &own.symbol)
        else {
            return false;
        };
        let field = schema.kind_named(kind).and_then(|kind| schema[kind].written_field(name));
        field.is_some_and(|field| schema[field].stat.is_some())
    }

    pub fn takes_stored(&self, own: &Declaration) -> bool {
        let is_item = self.repaired.declaration == ITEM;
        let is_given = || {
            let fields = match self.before().rsplit_once("spawn ") {
                _ if is_item => self.before(),
                spawn => spawn.unwrap_or_default().1,
            };
            let mut given =
                fields.split(['{', ';', ',', '\n']).filter_map(|field| field.split_once('='));
            given.any(|(name, _)| name.trim() == own.name)
        };
        own.sort == Sort::Field
            && match self.head() {
                _ if is_item && own.name == "name" => false,
                _ if self.follows("by") => is_link(own),
                head if head.starts_with("key") => !self.has_listed(&own.name),
                _ => !is_given(),
            }
    }

    pub fn takes_kind(&self, own: &Declaration) -> bool {
        let schema = &self.index.schema;
        let has_key = |kind: KindId| !schema[kind].key.is_empty();
        let must_change = ["spawn", "ensure", "destroy", "parent", "every", "on"];
        let must_change = must_change.iter().any(|word| self.follows(word));
        own.sort == Sort::Kind
            && !(must_change && self.is_content(&own.name))
            && (!self.follows("ensure") || schema.kind_named(&own.name).is_some_and(has_key))
    }

    /// Returns whether `own` can be named in a type at the cursor.
    pub fn takes_type(&self, own: &Declaration) -> bool {
        match own.sort {
            Sort::Kind => !self.follows("by") || self.is_content(&own.name),
            sort => sort == Sort::Enum && !self.head().ends_with("mutual set"),
        }
    }

    /// Returns whether `own` can follow `word`, which is `attach`, `detach`, `fire` or `take`. It
    /// must be a modifier, an event or an action of the world or of an entity in scope.
    pub fn takes_order(&self, word: &str, own: &Declaration) -> bool {
        let schema = &self.index.schema;
        let is_open = |kind| kind == KindId::GLOBALS || self.enclosing.contains(&kind);
        match (word, own.sort) {
            ("take", Sort::Action) => own.ty.as_ref().and_then(Type::kind).is_none_or(is_open),
            ("fire", Sort::Event) => {
                schema.events.iter().any(|event| event.name == own.name && is_open(event.kind))
            }
            ("attach" | "detach", Sort::Modifier) => schema.modifiers.iter().any(|modifier| {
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
            "kind" if self.repaired.in_content => &["bool", "text", "set"],
            "kind" => &["bool", "text", "key", "parent", "set", "mutual set"],
            "global" => &["bool", "text", "set"],
            "modifier" | "event" => &["bool", "text"],
            _ => &["bool", "text", "loc"],
        }
    }

    /// Returns the keywords that can start a value at the cursor, or a statement if one starts
    /// there.
    pub fn value_words(&self) -> Vec<&'static str> {
        let declaration = self.repaired.declaration.as_str();
        if !self.repaired.starts_item {
            let count = if self.repaired.is_fixed() { 5 } else { 7 };
            return ["true", "false", "none", "not", "match", "every", "it"][..count].into();
        }
        let all =
            [&STATEMENT_WORDS[..], &["if", "else", "it", "title", "option", "require", "weight"]]
                .concat();
        let fits = |word: &&str| match *word {
            "let" | "if" | "every" => true,
            "else" => self.before().trim_end().ends_with('}'),
            "title" => matches!(declaration, "event" | "action" | "modifier"),
            _ if declaration == "modifier" => false,
            "require" | "weight" => declaration == "action",
            "advance" | "expect" => declaration == "test",
            "option" => declaration == "event",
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
            "" if declaration == "kind" && self.repaired.in_content => {
                [&LOGIC[..], &["override"]].concat()
            }
            "" if declaration == "kind" => vec!["stat", "held", "key", "override"],
            "extend" => vec!["kind", "enum", "content", "action", "event"],
            "modifier" if self.repaired.in_content => vec!["on"],
            "take any" | "take best" => vec!["of"],
            _ if self.follows("mutual") => vec!["set"],
            _ if declaration == ITEM && self.is_in_heading() => {
                if self.follows("was") {
                    Vec::new()
                } else {
                    vec!["was"]
                }
            }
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
                    || matches!(first, "let" | "emit" | "option" | "stat" | "held")) =>
            {
                Vec::new()
            }
            _ if declaration == "enum"
                && self.repaired.item_start() > self.repaired.declaration_start =>
            {
                if self.follows("was") { Vec::new() } else { vec!["was"] }
            }
            _ if first == "if" && head.ends_with('}') => vec!["else"],
            _ if first == "action"
                && open_at_end(head).is_some_and(|open| open.len() == 1)
                && !self.has_listed("on") =>
            {
                let param = head.rsplit([',', '(']).next().unwrap_or_default();
                if param.contains(':') && words(param).count() == 2 {
                    vec!["from"]
                } else {
                    Vec::new()
                }
            }
            _ if first == "require" => [&["else"][..], &OPERATORS].concat(),
            _ if declaration == "modifier"
                && first != "let"
                && head.contains("= ")
                && !self.is_in_heading()
                && !self.has_listed("where")
                && first != "if" =>
            {
                [&["if"][..], &OPERATORS].concat()
            }
            _ if is_alone || matches!(first, "kind" | "content" | "rule" | "test" | "spawn") => {
                self.clauses(first)
            }
            _ => [self.clauses(first), OPERATORS.into()].concat(),
        }
    }

    /// Returns whether the cursor is before the block of the enclosing declaration.
    pub fn is_in_heading(&self) -> bool {
        self.repaired.item_start() == self.repaired.declaration_start
    }

    /// Returns the clauses, such as `where`, that can still be added to the statement or
    /// declaration whose first word is `first`.
    fn clauses(&self, first: &str) -> Vec<&'static str> {
        let is_written = |clause: &str| words(clause).all(|word| self.has_listed(word));
        let own = CLAUSES.iter().find(|(word, _)| *word == first).map(|(_, clauses)| *clauses);
        let declaration = self.repaired.declaration.as_str();
        let is_field = self.repaired.is_fixed() && !matches!(declaration, "const" | ITEM);
        if let Some(own) = own.or(is_field.then_some(&["by", "was"])) {
            let fits = |clause: &&str| match (first, *clause) {
                ("modifier", "stacks" | "while") => !self.repaired.in_content,
                ("modifier", "where") => self.repaired.in_content || self.has_listed("every"),
                (_, "by") => !self.head().contains(['=', '[']) && !self.has_listed("set"),
                _ => true,
            };
            return own.iter().copied().filter(|clause| !is_written(clause)).filter(fits).collect();
        }
        // Find where the set expression starts: at the last kind name, as in `count(Pop where …)`,
        // or else at the start of a statement that opens a scope.
        let all: Vec<_> = words(self.head()).collect();
        let is_kind = |word: &&str| self.index.schema.kind_named(word).is_some();
        let is_scope = !self.head().contains('=') || self.has_listed("where");
        let is_scope = is_scope
            && !matches!(
                first,
                "if" | "log" | "repeat" | "expect" | "advance" | "title" | "weight" | "take"
            );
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
