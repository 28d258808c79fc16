//! Parses modifiers, reactions, events and tests, and a mod's `extend`, `override` and `disable`.

use super::{Parse, Parser};
use crate::Span;
use crate::ast::{
    Block, Decl, Event, EventOption, Expr, ExprKind, ItemChange, Modifier, Name, Once, Param,
    Reaction, StmtKind, Subject, Test, Trigger,
};
use crate::token::Tok;

impl Parser<'_> {
    /// Reads the clauses before a block, in any order and on any lines.
    pub(super) fn head(
        &mut self,
        words: &[&'static str],
        mut clause: impl FnMut(&mut Self, &str) -> Parse<()>,
    ) -> Parse<()> {
        let mut seen = Vec::new();
        loop {
            let ahead = self.past_lines(0);
            let (word, span) = (self.word(ahead), self.token(ahead).span);
            if words.contains(&word) {
                self.at += ahead + 1;
                if seen.contains(&word) {
                    self.error(span, format!("`{word}` is given twice")).hint("keep one of them");
                }
                seen.push(word);
                clause(self, word)?;
            } else if self.peek() == Tok::Name {
                self.error(span, format!("expected `{{` or a clause, found `{word}`"))
                    .nearest(word, words.iter().copied())
                    .or_hint(format!("the clauses here are {}", words.join(", ")));
                self.skip_head();
                return Ok(());
            } else {
                return Ok(());
            }
        }
    }

    pub(super) fn clause_value(&mut self) -> Option<Expr> {
        self.skip_lines();
        Some(self.recovering(Self::expr))
    }

    pub(super) fn optional_params(&mut self) -> Parse<Vec<Param>> {
        if self.peek() == Tok::ParenOpen { self.params() } else { Ok(Vec::new()) }
    }

    fn alias(&mut self) -> Parse<Option<Name>> {
        self.eat_word("as").then(|| self.name("a name for the entity")).transpose()
    }

    pub(super) fn subject(&mut self) -> Parse<Subject> {
        Ok(Subject { kind: self.name("the name of a kind")?, name: self.alias()? })
    }

    /// Returns whether a `title` starts here, rather than a statement about a field of that name.
    pub(super) fn at_title(&self) -> bool {
        self.word(0) == "title"
            && self.starts_expr(1)
            && !self.block_follows(0)
            && self.word(1) != "was"
    }

    /// Reads a word such as `title` and its value, which a block may give only once.
    pub(super) fn only_value(&mut self, value: &mut Option<Expr>) -> Parse<()> {
        let (word, span) = (self.word(0), self.bump());
        if value.replace(self.expr()?).is_some() {
            self.error(span, format!("`{word}` is given twice")).hint("keep one of them");
        }
        Ok(())
    }

    pub(super) fn modifier(&mut self, name: Name) -> Parse<Modifier> {
        const CLAUSES: [&str; 5] = ["on", "stacks", "while", "where", "unique"];
        let params = self.optional_params()?;
        let (mut subject, mut stacks, mut condition) = (None, None, None);
        let (mut every, mut filter, mut unique) = (None, None, None);
        self.head(&CLAUSES, |parser, word| {
            match word {
                "on" => {
                    let has_kind = parser.token(1).kind == Tok::Name
                        && parser.word(1) != "as"
                        && !CLAUSES.contains(&parser.word(1));
                    if has_kind && parser.word(0) == "every" {
                        every = Some(parser.bump());
                    }
                    subject = Some(parser.subject()?);
                }
                "stacks" => stacks = parser.clause_value(),
                "where" => filter = parser.clause_value(),
                "unique" => unique = Some(parser.tokens[parser.at - 1].span),
                _ => condition = parser.clause_value(),
            }
            Ok(())
        })?;
        let Some(subject) = subject else {
            return self
                .expected_with("`on` and a kind", Some("write `modifier name on Kind { … }`"));
        };
        if let (Some(filter), None, false) = (&filter, every, self.is_in_content) {
            self.error(filter.span, "only a modifier `on every Kind` has a `where`")
                .hint("add `every`, for a modifier that is in force wherever this holds");
        }
        let standing = filter.or(every.map(|span| Expr { kind: ExprKind::Bool(true), span }));
        let (mut title, mut body) = (None, Block::new());
        self.is_in_modifier = true;
        let read = self.braced(false, |parser| {
            if parser.at_title() {
                return parser.only_value(&mut title);
            }
            parser.statement().map(|stmt| body.push(stmt))
        });
        self.is_in_modifier = false;
        read.map(|()| Modifier {
            name,
            params,
            subject,
            stacks,
            condition,
            standing,
            unique,
            title,
            body,
        })
    }

    pub(super) fn reaction(&mut self, start: Span) -> Parse<Reaction> {
        const FORMS: &str = "write `on Kind.field changed`, `on global changed`, `on spawn Kind` or `on destroy Kind`";
        let first = self.name("what to react to")?;
        let (trigger, kind) = match first.text.as_str() {
            _ if self.eat(Tok::Dot) => {
                (Trigger::Changed(self.name("the name of a field")?), Some(first))
            }
            "spawn" if self.word(0) != "changed" => {
                (Trigger::Spawn, Some(self.name("the name of a kind")?))
            }
            "destroy" if self.word(0) != "changed" => {
                (Trigger::Destroy, Some(self.name("the name of a kind")?))
            }
            _ => (Trigger::Changed(first), None),
        };
        let mut key = None;
        if matches!(trigger, Trigger::Changed(_)) && self.eat(Tok::SquareOpen) {
            key = Some(self.name("a name for the key")?);
            self.expect(Tok::SquareClose, "`]`")?;
        }
        if matches!(trigger, Trigger::Changed(_)) && !self.eat_word("changed") {
            return self.expected_with("`changed`", Some(FORMS));
        }
        let (span, mut filter) = (self.since(start), None);
        let subject = kind.map(|kind| Ok(Subject { kind, name: self.alias()? })).transpose()?;
        self.head(&["where"], |parser, _| {
            filter = parser.clause_value();
            Ok(())
        })?;
        Ok(Reaction { span, trigger, key, subject, filter, body: self.block()? })
    }

    pub(super) fn event(&mut self, name: Name) -> Parse<Event> {
        let (subject, filter, mean, once, title, body, options) = Default::default();
        let mut event = Event {
            name,
            params: self.optional_params()?,
            subject,
            filter,
            mean,
            once,
            title,
            body,
            options,
        };
        self.head(&["on", "where", "mean", "once"], |parser, word| {
            match word {
                "on" => event.subject = Some(parser.subject()?),
                "where" => event.filter = parser.clause_value(),
                "mean" => event.mean = parser.clause_value(),
                _ if !parser.eat_word("per") || parser.eat_word("world") => {
                    event.once = Some(Once::PerWorld)
                }
                _ if parser.eat_word("entity") => event.once = Some(Once::PerEntity),
                _ => return parser.expected("`entity`"),
            }
            Ok(())
        })?;
        self.braced(false, |parser| {
            let (word, next) = (parser.word(0), parser.token(1).kind);
            if word == "option"
                && matches!(next, Tok::Name | Tok::TextOpen)
                && !parser.at_strong_clause(1)
            {
                parser.bump();
                event.options.push(parser.option()?);
            } else if parser.at_title() {
                parser.only_value(&mut event.title)?;
            } else {
                event.body.push(parser.statement()?);
            }
            Ok(())
        })?;
        Ok(event)
    }

    fn option(&mut self) -> Parse<EventOption> {
        if self.peek() != Tok::Name {
            return self.expected_with(
                "the name of the option",
                Some("write `option name \"text\" { … }`"),
            );
        }
        let name = self.name("a name")?;
        let text = (self.peek() == Tok::TextOpen).then(|| self.postfix()).transpose()?;
        let (mut filter, mut weight) = (None, None);
        self.head(&["where", "weight"], |parser, word| {
            *if word == "where" { &mut filter } else { &mut weight } = parser.clause_value();
            Ok(())
        })?;
        let has_block =
            self.token(self.past_lines(0)).kind == Tok::BraceOpen || !self.at_statement_end();
        Ok(EventOption {
            name,
            text,
            filter,
            weight,
            body: if has_block { self.block()? } else { Block::new() },
        })
    }

    fn quoted_name(&mut self) -> Parse<Name> {
        if self.peek() != Tok::TextOpen {
            return self.expected_with(
                "the name of the test",
                Some("write `test \"what it shows\" { … }`"),
            );
        }
        self.fixed_text("the name of a test")
    }

    pub(super) fn test(&mut self) -> Parse<Test> {
        let (name, with_data) = (self.quoted_name()?, self.eat_word("with"));
        if with_data && !self.eat_word("data") {
            return self.expected("`data`");
        }
        Ok(Test { name, with_data, body: self.block()? })
    }

    pub(super) fn disable(&mut self) -> Parse<Decl> {
        let first = self.name("what to disable")?;
        Ok(match self.peek() {
            Tok::Name => Decl::Disable { what: Some(first), name: self.name("a name")? },
            Tok::TextOpen => Decl::Disable { what: Some(first), name: self.quoted_name()? },
            _ => Decl::Disable { what: None, name: first },
        })
    }

    /// Parses the declaration after `extend` or `override`.
    pub(super) fn change(&mut self, is_extension: bool, decls: &mut Vec<Decl>) -> Parse<()> {
        match self.word(0) {
            _ if self.at_item() => {
                let change = if is_extension { ItemChange::Extend } else { ItemChange::Override };
                return self.item(change, decls);
            }
            "kind" | "enum" | "content" | "action" | "event" => {}
            _ if is_extension => {
                return self.expected_with(
                    "`kind`, `enum`, `content`, `action`, `event` or an item",
                    Some("to replace anything else, write `override`"),
                );
            }
            "setup" | "migrate" | "on" | "extend" | "override" | "disable" => {
                return self.expected_with(
                    "a declaration that has a name",
                    Some("setups, migrations and reactions can only be added"),
                );
            }
            _ => {}
        }
        let (mut inner, first) = (Vec::new(), self.at);
        let read = self.declaration(&mut inner);
        let calls_super = self.has_called_super(first);
        decls.extend(inner.into_iter().map(|decl| {
            if let Decl::Broken(_) = decl {
                decl
            } else if is_extension {
                Decl::Extend(decl.into())
            } else {
                Decl::Override(decl.into(), calls_super)
            }
        }));
        read
    }

    /// Parses an `attach`, `detach` or `fire` statement.
    pub(super) fn command(&mut self) -> Parse<StmtKind> {
        let (word, _) = (self.word(0), self.bump());
        let name = self.name("a name")?;
        if word == "detach" {
            return Ok(StmtKind::Detach(name));
        }
        let args = if self.peek() == Tok::ParenOpen { self.arguments()? } else { Vec::new() };
        let ticks = self
            .eat_word(if word == "attach" { "for" } else { "after" })
            .then(|| self.expr())
            .transpose()?;
        Ok(if word == "attach" {
            StmtKind::Attach { name, args, ticks }
        } else {
            StmtKind::Fire { name, args, delay: ticks }
        })
    }
}
