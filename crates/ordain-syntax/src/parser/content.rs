//! Content, and the blocks of its items.

use super::stmt::assign_op;
use super::{Parse, Parser};
use crate::ast::{AssignOp, Decl, Item, ItemChange, ItemLine, Logic, Method, MethodBody, Name};
use crate::token::Tok;

impl Parser<'_> {
    /// Returns whether an item such as `Building "Mint"` starts here.
    pub(super) fn at_item(&self) -> bool {
        self.peek() == Tok::Name
            && self.token(1).kind == Tok::TextOpen
            && !super::DECLARATION_WORDS.contains(&self.word(0))
    }

    /// Returns whether a function, an effect or a modifier of an item starts at the token `ahead`.
    pub(super) fn at_logic(&self, ahead: usize) -> bool {
        match self.word(ahead) {
            "modifier" if self.token(ahead + 1).kind == Tok::ParenOpen => true,
            "fn" | "effect" | "modifier" => {
                self.token(ahead + 1).kind == Tok::Name && self.word(ahead + 1) != "was"
            }
            "override" => self.word(ahead + 1) != "override" && self.at_logic(ahead + 1),
            _ => false,
        }
    }

    /// Runs `read` on a block in which `fn`, `effect` and `modifier` start no new declaration.
    pub(super) fn within_content<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        self.is_in_content = true;
        let result = read(self);
        self.is_in_content = false;
        result
    }

    /// Reads a title, a function, an effect or a modifier into `logic`. Returns `false`, having read
    /// nothing, if none of those starts here.
    pub(super) fn logic(&mut self, logic: &mut Logic) -> Parse<bool> {
        if self.at_title() {
            return self.only_value(&mut logic.title).map(|()| true);
        }
        if !self.at_logic(0) {
            return Ok(false);
        }
        self.eat_word("override");
        let (word, span, first) = (self.word(0), self.bump(), self.at);
        if word == "modifier" {
            if self.word(0) != "on" {
                return self.expected_with(
                    "`on` and a kind",
                    Some("the modifier of an item has no name: write `modifier on Kind { … }`"),
                );
            }
            logic.modifiers.push(self.modifier(Name { text: "modifier".into(), span })?);
            return Ok(true);
        }
        let name = self.name("a name")?;
        logic.broken.push(name.clone());
        let params = self.params()?;
        let body = if word == "fn" {
            MethodBody::Formula(self.optional_annotation()?, self.function_definition())
        } else {
            MethodBody::Statements(self.block()?)
        };
        logic.broken.pop();
        logic.methods.push(Method {
            name,
            params,
            body,
            calls_super: self.has_called_super(first),
        });
        Ok(true)
    }

    /// Adds an item to `decls`, also if only its name can be read, so that its uses stay valid.
    pub(super) fn item(&mut self, change: ItemChange, decls: &mut Vec<Decl>) -> Parse<()> {
        let content = self.name("the name of some content")?;
        let name = self.fixed_text("the name of an item")?;
        let (was, values, logic) = Default::default();
        let mut item = Item { change, content, name, was, values, logic };
        let read = if change == ItemChange::Disable { Ok(()) } else { self.item_body(&mut item) };
        decls.push(Decl::Item(item));
        read
    }

    fn item_body(&mut self, item: &mut Item) -> Parse<()> {
        while self.eat_word("was") {
            item.was.push(self.member_name("the earlier name")?);
        }
        self.within_content(|parser| {
            parser.braced(true, |parser| {
                if !parser.logic(&mut item.logic)? {
                    item.values.push(parser.item_line()?);
                }
                Ok(())
            })
        })
    }

    fn item_line(&mut self) -> Parse<ItemLine> {
        let (field, mut key) = (self.name("the name of a field")?, None);
        if self.eat(Tok::SquareOpen) {
            key = Some(self.expr()?);
            self.expect(Tok::SquareClose, "`]`")?;
        }
        let Some(op) = assign_op(self.peek()) else {
            let value = self.recovering(|parser| parser.expected_with("`=`", None));
            return Ok(ItemLine { field, key, op: AssignOp::Set, value, percent: false });
        };
        self.bump();
        let (value, percent) = self.assigned_value(op);
        Ok(ItemLine { field, key, op, value, percent })
    }

    /// Returns whether `super(` is among the tokens from the index `first` up to here.
    pub(super) fn has_called_super(&self, first: usize) -> bool {
        self.tokens[first..self.at].windows(2).any(|pair| {
            &self.text[pair[0].span.range()] == "super"
                && (pair[0].kind, pair[1].kind) == (Tok::Name, Tok::ParenOpen)
        })
    }
}
