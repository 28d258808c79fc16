//! Turns a message into text. `fluent-bundle` is not used for this, as its plural rules are wrong
//! for several languages and cannot be replaced.

use std::cell::{Cell, LazyCell};

use ordain_syntax::with_stack;

use super::catalog::{Address, Catalog, Catalogs, Expr, Value, Variant};
use super::language::Language;

/// The maximum number of expressions evaluated for one message. Messages that refer to each other
/// can expand exponentially, so both the work and the length of the text are bounded.
const MOST_EXPRESSIONS: usize = 1000;
pub const LONGEST_TEXT: usize = 16 << 10;

pub type Variables<'a> = &'a dyn Fn(&str) -> Option<Value>;

/// Returns the text of a message for a reader of a language. Placeables get no Unicode bidi
/// isolation marks, as those would show as boxes in most game fonts.
pub fn message(
    catalogs: &Catalogs,
    reader: &Language,
    address: &Address,
    variables: Variables,
) -> Option<String> {
    let (catalog, pattern) = catalogs.find(reader, address)?;
    let expressions = &Cell::new(0);
    Some(Scope { catalogs, reader, catalog, variables, expressions }.join(&pattern.parts))
}

#[derive(Clone, Copy)]
struct Scope<'a> {
    catalogs: &'a Catalogs,
    reader: &'a Language,
    /// The catalog that the current pattern comes from.
    catalog: &'a Catalog,
    variables: Variables<'a>,
    /// The number of expressions that have been evaluated for the whole message.
    expressions: &'a Cell<usize>,
}

impl Scope<'_> {
    fn join(self, parts: &[Expr]) -> String {
        // Numbers follow the reader's region only if the message is in the reader's language. So a
        // Swiss German reader gets Swiss numbers in a German message, but not in an English one.
        let own = &self.catalog.language.tag;
        let is_readers = own.id.language == self.reader.tag.id.language;
        let locale = if is_readers { &self.reader.tag } else { own };
        let mut text = String::new();
        for part in parts {
            match self.evaluate(part) {
                Value::Text(part) => text += &part,
                Value::Number(number) => text += &number.format(locale),
            }
            if text.len() >= LONGEST_TEXT || self.expressions.get() > MOST_EXPRESSIONS {
                break;
            }
        }
        text.truncate(text.floor_char_boundary(LONGEST_TEXT));
        text
    }

    fn evaluate(self, expr: &Expr) -> Value {
        // Literals do not count, as a long message has one per line. `LONGEST_TEXT` bounds them.
        self.expressions.update(|count| count + usize::from(!matches!(expr, Expr::Literal(_))));
        if self.expressions.get() > MOST_EXPRESSIONS {
            return Value::Text(String::new());
        }
        with_stack(|| match expr {
            Expr::Literal(value) => value.clone(),
            // A missing variable is shown as `{$name}`, so that the translator can spot it.
            Expr::Variable(name) => {
                (self.variables)(name).unwrap_or_else(|| Value::Text(format!("{{${name}}}")))
            }
            Expr::Message(address) => self.reference(address),
            Expr::Term(address, arguments) => {
                let variables = &|name: &str| {
                    Some(self.evaluate(&arguments.iter().find(|(own, _)| own == name)?.1))
                };
                Scope { variables, ..self }.reference(address)
            }
            Expr::Format(value, options) => match self.evaluate(value) {
                Value::Number(number) => Value::Number(number.with(*options)),
                text @ Value::Text(_) => text,
            },
            Expr::Select(selector, variants) => {
                let variant = self.select(&self.evaluate(selector), variants);
                Value::Text(self.join(variant.map_or(&[], |variant| &variant.parts)))
            }
        })
    }

    fn reference(self, address: &Address) -> Value {
        Value::Text(match self.catalogs.resolve(self.catalog, address) {
            Some((catalog, pattern)) => Scope { catalog, ..self }.join(&pattern.parts),
            // This can happen for a term that lacks the attribute which a selector asks for.
            None => format!("{{{address}}}"),
        })
    }

    /// Returns the first variant that matches the selector, or else the default variant.
    fn select<'v>(self, selector: &Value, variants: &'v [Variant]) -> Option<&'v Variant> {
        let word = LazyCell::new(|| match selector {
            Value::Text(text) => text.as_str(),
            Value::Number(number) => number.category(&self.catalog.language),
        });
        let matches = |variant: &&Variant| match (&variant.key, selector) {
            (Value::Text(key), _) => key == *word,
            (Value::Number(key), Value::Number(number)) => key.equals(number),
            (Value::Number(_), Value::Text(_)) => false,
        };
        variants.iter().find(matches).or_else(|| variants.iter().find(|variant| variant.is_default))
    }
}
