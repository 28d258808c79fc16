//! Actions, and `take`.

use super::{Parse, Parser};
use crate::ast::{Action, Name, Param, Pick, StmtKind};
use crate::token::Tok;

impl Parser<'_> {
    pub(super) fn action(&mut self, name: Name) -> Parse<Action> {
        let (params, ranges) = if self.eat(Tok::ParenOpen) {
            let params = self.separated(Tok::ParenClose, |parser| {
                let param = Param { name: parser.name("a parameter")?, ty: parser.annotation()? };
                Ok((param, parser.eat_word("from").then(|| parser.value()).transpose()?))
            });
            params?.into_iter().unzip()
        } else {
            Default::default()
        };
        let (subject, filter, title, weight, requirements, body, extensions) = Default::default();
        let mut action = Action {
            name,
            params,
            ranges,
            subject,
            filter,
            title,
            weight,
            requirements,
            body,
            extensions,
        };
        self.head(&["on", "where"], |parser, word| {
            match word {
                "on" => action.subject = Some(parser.subject()?),
                _ => action.filter = parser.clause_value(),
            }
            Ok(())
        })?;
        self.braced(false, |parser| {
            let has_value = parser.starts_expr(1) && !parser.block_follows(0);
            match parser.word(0) {
                "title" if parser.at_title() => parser.only_value(&mut action.title)?,
                "weight" if has_value => parser.only_value(&mut action.weight)?,
                "require" if has_value => {
                    parser.bump();
                    action.requirements.push(parser.recovering(Self::expr));
                }
                _ => action.body.push(parser.statement()?),
            }
            Ok(())
        })?;
        Ok(action)
    }

    pub(super) fn take(&mut self) -> Parse<StmtKind> {
        self.bump();
        let name = self.name("the name of an action")?;
        let pick = match name.text.as_str() {
            "any" => Pick::Any,
            "best" => Pick::Best,
            _ => {
                let args =
                    if self.peek() == Tok::ParenOpen { self.arguments()? } else { Vec::new() };
                return Ok(StmtKind::Take { name, args });
            }
        };
        let mut among = Vec::new();
        let mut has_more = self.eat_word("of");
        while has_more {
            self.skip_lines();
            among.push(self.name("the name of an action")?);
            has_more = self.eat(Tok::Comma);
        }
        Ok(StmtKind::TakeOne { pick, among })
    }
}
