//! Declarations and types.

use super::expr::Level;
use super::{Failed, Parse, Parser, STATEMENT_WORDS};
use crate::ast::{
    Decl, Expr, ExprKind, Field, ItemChange, Kind, Logic, Member, Name, Param, Rule, Type, TypeKind,
};
use crate::token::Tok;

pub const DECLARATION_WORDS: [&str; 19] = [
    "kind", "rule", "effect", "fn", "const", "global", "enum", "extern", "setup", "modifier", "on",
    "event", "test", "extend", "override", "disable", "migrate", "content", "action",
];

impl Parser<'_> {
    pub(super) fn declarations(&mut self) -> Vec<Decl> {
        let mut decls = Vec::new();
        loop {
            while self.eat(Tok::Newline) || self.eat(Tok::Semicolon) {}
            match self.peek() {
                Tok::End => return decls,
                Tok::BraceClose => self.stray_brace(),
                _ => {
                    let (start, read) = (self.span(), self.declaration(&mut decls));
                    self.end_item(read, false);
                    self.note_item(start);
                }
            }
        }
    }

    pub(super) fn at_declaration(&self) -> bool {
        self.declares(0)
    }

    /// Returns whether a declaration starts `ahead` tokens on. A declaration keyword followed by a
    /// name is enough, as no statement or field starts that way.
    pub(super) fn declares(&self, ahead: usize) -> bool {
        match (self.word(ahead), self.token(ahead + 1).kind) {
            // `setup {` may also be a scope over a link named `setup`, so it counts as a
            // declaration only if the file has an unclosed brace.
            ("setup", Tok::BraceOpen) => self.unclosed > 0,
            ("test" | "migrate", Tok::TextOpen) => true,
            ("migrate", _) => false,
            // No keyword starts with a capital, so this is an item.
            (word, Tok::TextOpen) => self.unclosed > 0 && word.starts_with(char::is_uppercase),
            _ if self.is_in_content && self.at_logic(ahead) => false,
            // These are common names for a field or a member.
            ("content" | "action", _) if self.word(ahead + 1) == "was" => false,
            // A field may be marked `override` too, so the words after it decide.
            ("override", _) => self.word(ahead + 1) != "override" && self.declares(ahead + 1),
            (word, Tok::Name) => DECLARATION_WORDS.contains(&word) && !self.at_clause(ahead + 1),
            _ => false,
        }
    }

    pub(super) fn declaration(&mut self, decls: &mut Vec<Decl>) -> Parse<()> {
        let (word, span) = (self.word(0), self.span());
        if self.at_item() && !STATEMENT_WORDS.contains(&word) {
            return self.item(ItemChange::Declare, decls);
        }
        if !DECLARATION_WORDS.contains(&word) {
            let hint = match (self.peek(), word) {
                (Tok::Let, _) | (_, "var" | "local") => {
                    "outside a block, write `const` or `global`"
                }
                (_, "function" | "def" | "func") => "write `fn name(x: number) = …`, or `effect`",
                (_, "struct" | "class" | "entity" | "type") => "write `kind Name { … }`",
                (Tok::Name | Tok::If, _) => {
                    "statements go inside `rule name { … }` or `setup { … }`"
                }
                _ => return self.expected("a declaration"),
            };
            let found = self.spelling(0);
            // Many words that are no slip for `action` end as it does, such as `Nation`.
            let is_likely = |known: &&str| *known != "action" || word.starts_with(['a', 'A']);
            self.error(span, format!("expected a declaration, found `{found}`"))
                .nearest(word, DECLARATION_WORDS.into_iter().filter(is_likely))
                .or_hint(hint);
            self.bump();
            if self.peek() == Tok::Name && !self.at_clause(0) {
                decls.push(Decl::Broken(self.name("a name")?));
            }
            return Err(Failed);
        }
        self.bump();
        let unnamed = match word {
            "setup" => Some(Decl::Setup { span, body: self.block()? }),
            "on" => Some(Decl::Reaction(self.reaction(span)?)),
            "test" => Some(Decl::Test(self.test()?)),
            "migrate" => Some(self.migration()?),
            "disable" if self.at_item() => return self.item(ItemChange::Disable, decls),
            "disable" => Some(self.disable()?),
            "extend" | "override" => return self.change(word == "extend", decls),
            _ => None,
        };
        if let Some(decl) = unnamed {
            decls.push(decl);
            return Ok(());
        }
        if word == "extern" && !self.eat_word("fn") {
            return self.expected("`fn`");
        }
        let name = self.name("a name")?;
        let read = self.named_declaration(word, name.clone());
        let outcome = if read.is_ok() { Ok(()) } else { Err(Failed) };
        decls.push(read.unwrap_or(Decl::Broken(name)));
        outcome
    }

    fn named_declaration(&mut self, word: &str, name: Name) -> Parse<Decl> {
        Ok(match word {
            "enum" => Decl::Enum { name, members: self.members()? },
            "global" => {
                let was = self.earlier_names();
                let ty = if self.peek() == Tok::Eq { None } else { Some(self.annotation()?) };
                Decl::Global(self.field(name, ty, was))
            }
            "modifier" => Decl::Modifier(self.modifier(name)?),
            "event" => Decl::Event(self.event(name)?),
            "const" => {
                Decl::Const { name, ty: self.optional_annotation()?, value: self.definition() }
            }
            "fn" => Decl::Fn {
                name,
                params: self.params()?,
                result: self.optional_annotation()?,
                body: self.function_definition(),
            },
            "extern" => Decl::Extern { name, params: self.params()?, result: self.annotation()? },
            "kind" => Decl::Kind(self.kind(name, None)?),
            "content" => {
                Decl::Kind(self.within_content(|parser| parser.kind(name, Some(Logic::default())))?)
            }
            "action" => Decl::Action(self.action(name)?),
            "rule" => Decl::Rule(self.rule(name)?),
            _ => Decl::Effect { name, params: self.params()?, body: self.block()? },
        })
    }

    fn definition(&mut self) -> Expr {
        self.recovering(|parser| {
            parser.expect(Tok::Eq, "`=` and a formula")?;
            parser.right_side()
        })
    }

    pub(super) fn function_definition(&mut self) -> Expr {
        if self.token(self.past_lines(0)).kind == Tok::BraceOpen {
            return self.recovering(Self::function_body);
        }
        self.definition()
    }

    fn members(&mut self) -> Parse<Vec<Member>> {
        let mut members = Vec::new();
        self.braced(true, |parser| {
            let name = parser.member_name("a member")?;
            let mut was = Vec::new();
            while parser.eat_word("was") {
                was.extend(parser.member_name("the earlier name").ok());
            }
            members.push(Member { name, was });
            if parser.peek() == Tok::Name && !parser.at_declaration() {
                let span = parser.span();
                while parser.eat(Tok::Name) {}
                parser
                    .error(span, "expected `,` between members")
                    .hint("put a member with spaces in quotes");
            }
            Ok(())
        })?;
        Ok(members)
    }

    pub(super) fn member_name(&mut self, what: &str) -> Parse<Name> {
        if self.peek() == Tok::TextOpen { self.fixed_text("a member") } else { self.name(what) }
    }

    /// Parses a text literal that may not contain interpolations.
    pub(super) fn fixed_text(&mut self, what: &str) -> Parse<Name> {
        let start = self.span();
        let ExprKind::Text(text) = self.text()? else {
            self.error(self.since(start), format!("{what} is fixed text"))
                .hint("write `{{` and `}}` for braces");
            return Err(Failed);
        };
        Ok(Name { text, span: self.since(start) })
    }

    fn migration(&mut self) -> Parse<Decl> {
        if self.peek() != Tok::TextOpen {
            return self
                .expected_with("a version in quotes", Some("write `migrate \"1.1.0\" { … }`"));
        }
        Ok(Decl::Migrate { version: self.fixed_text("a version")?, body: self.block()? })
    }

    pub(super) fn params(&mut self) -> Parse<Vec<Param>> {
        self.expect(Tok::ParenOpen, "`(`")?;
        self.separated(Tok::ParenClose, |parser| {
            Ok(Param { name: parser.name("a parameter")?, ty: parser.annotation()? })
        })
    }

    pub(super) fn annotation(&mut self) -> Parse<Type> {
        if !self.eat(Tok::Colon) {
            return self.expected_with("`:` and a type", Some("for example `: number`"));
        }
        self.ty()
    }

    pub(super) fn optional_annotation(&mut self) -> Parse<Option<Type>> {
        if self.eat(Tok::Colon) { self.ty().map(Some) } else { Ok(None) }
    }

    fn ty(&mut self) -> Parse<Type> {
        let start = self.span();
        let kind = if self.eat(Tok::SquareOpen) {
            let element = self.nested(Self::ty)?;
            self.expect(Tok::SquareClose, "`]`")?;
            TypeKind::List(Box::new(element))
        } else if self.token(1).kind == Tok::Name && self.eat_word("parent") {
            TypeKind::Parent { kind: self.name("a kind")?, optional: self.eat(Tok::Question) }
        } else if self.word(0) == "mutual" && self.word(1) == "set" {
            self.at += 2;
            TypeKind::Set { element: self.name("the name of the kind")?, is_mutual: true }
        } else if self.token(1).kind == Tok::Name && self.word(1) != "was" && self.eat_word("set") {
            if self.word(0) == "of" && self.token(1).kind == Tok::Name {
                return self.expected_with("a kind or an enum", Some("drop `of`"));
            }
            TypeKind::Set { element: self.name("a kind or an enum")?, is_mutual: false }
        } else if self.token(1).kind == Tok::ParenOpen && self.eat_word("decimal") {
            self.bump();
            if self.peek() != Tok::Number {
                return self.expected("a number of places");
            }
            let places = self.number(self.spelling(0))?;
            self.bump();
            self.expect(Tok::ParenClose, "`)`")?;
            TypeKind::Decimal(places)
        } else {
            let name = self.name("a type")?;
            // Every plain link may be `none`, so a `?` after the type is accepted and ignored.
            self.eat(Tok::Question);
            TypeKind::Named(name)
        };
        Ok(Type { kind, span: self.since(start) })
    }

    fn earlier_names(&mut self) -> Vec<Name> {
        let mut names = Vec::new();
        while self.eat_word("was") {
            names.extend(self.name("the earlier name").ok());
        }
        names
    }

    /// Parses the rest of a field after its type. `was` may appear before the type, and after the
    /// type, the default or the range.
    fn field(&mut self, name: Name, ty: Option<Type>, mut was: Vec<Name>) -> Field {
        was.extend(self.earlier_names());
        let by = if self.eat_word("by") { self.name("the name of an enum").ok() } else { None };
        was.extend(self.earlier_names());
        let operand = |parser: &mut Self| {
            parser.continue_line();
            parser.binary(Level::Sum)
        };
        let mut field = Field {
            name,
            ty,
            by,
            default: None,
            low: None,
            high: None,
            is_stat: false,
            params: Vec::new(),
            is_held: false,
            was,
        };
        if self.eat(Tok::Eq) {
            field.default = Some(self.recovering(|parser| {
                let default = operand(parser)?;
                if parser.peek() != Tok::In
                    && !parser.at_statement_end()
                    && parser.operator().is_some()
                {
                    return parser.expected_with(
                        "`in` or the end of the default",
                        Some("put the whole default in brackets"),
                    );
                }
                Ok(default)
            }));
        }
        field.was.extend(self.earlier_names());
        if self.eat(Tok::In) {
            if self.peek() != Tok::DotDot {
                field.low = Some(self.recovering(operand));
            }
            if self.expect(Tok::DotDot, "`..`").is_err() {
                self.skip_head();
            } else if (self.starts_expr(0)
                && !(self.word(0) == "was" && self.token(1).kind == Tok::Name))
                || matches!(self.token(self.past_lines(0)).kind, Tok::Number | Tok::Minus)
            {
                field.high = Some(self.recovering(operand));
            }
        }
        field.was.extend(self.earlier_names());
        field
    }

    /// Reads a kind, or content if `logic` is given.
    fn kind(&mut self, name: Name, mut logic: Option<Logic>) -> Parse<Kind> {
        let mut kind = Kind {
            name,
            was: self.earlier_names(),
            fields: Vec::new(),
            derived: Vec::new(),
            keys: Vec::new(),
            overrides: Vec::new(),
            logic: Vec::new(),
        };
        self.braced(true, |parser| {
            if let Some(logic) = &mut logic
                && parser.logic(logic)?
            {
                return Ok(());
            }
            let mut says = |word| {
                parser.token(1).kind == Tok::Name
                    && parser.word(1) != "was"
                    && parser.eat_word(word)
            };
            let (overrides, is_held, is_stat) = (says("override"), says("held"), says("stat"));
            let name = parser.name("a field")?;
            kind.overrides.extend(overrides.then(|| name.clone()));
            let params = if is_stat { parser.optional_params()? } else { Vec::new() };
            let was = parser.earlier_names();
            if name.text == "key" && parser.eat(Tok::ParenOpen) {
                let parts = parser.separated(Tok::ParenClose, |parser| parser.name("a field"))?;
                kind.keys.push((parser.since(name.span), parts));
            } else if parser.peek() == Tok::Eq && !is_stat && !is_held {
                kind.derived.push((name, parser.definition()));
            } else {
                let ty = parser.annotation().unwrap_or_else(|Failed| {
                    parser.skip_head();
                    Type { kind: TypeKind::Error, span: name.span }
                });
                kind.fields.push(Field {
                    is_stat,
                    params,
                    is_held,
                    ..parser.field(name, Some(ty), was)
                });
            }
            Ok(())
        })?;
        kind.logic.extend(logic);
        Ok(kind)
    }

    fn rule(&mut self, name: Name) -> Parse<Rule> {
        let (mut period, mut after, mut before) = (None, Vec::new(), Vec::new());
        while self.peek() == Tok::Name {
            let (word, span) = (self.word(0), self.bump());
            match word {
                "every" if period.is_none() => period = Some(self.recovering(Self::expr)),
                "after" | "before" => loop {
                    let others = if word == "after" { &mut after } else { &mut before };
                    others.push(self.name("the name of a rule")?);
                    if !self.eat(Tok::Comma) {
                        break;
                    }
                },
                _ => {
                    self.error(
                        span,
                        format!("expected `{{`, `every`, `after` or `before`, found `{word}`"),
                    )
                    .nearest(word, ["every", "after", "before"]);
                    self.skip_head();
                }
            }
        }
        Ok(Rule { name, period, after, before, body: self.block()? })
    }
}
