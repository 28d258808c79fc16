//! Reads a Fluent file into entries, and finds its mistakes before a player does.

use std::ops::Range;

use fluent_syntax::ast::{self, Expression, InlineExpression, PatternElement, VariantKey};
use fluent_syntax::parser::parse_runtime;
use fluent_syntax::unicode::unescape_unicode_to_string;
use ordain_syntax::{pasted_hint, with_stack};

use super::catalog::{Address, Entry, Expr, Pattern, Value, Variant};
use super::number::{Number, OPTIONS, Options};
use super::subjects::{Subjects, Vocabulary};
use crate::{Diagnostic, Source};

/// The maximum number of opening brackets in one message. Fluent's parser recurses on brackets, and
/// could otherwise overflow the stack.
const MOST_BRACKETS: usize = 100;
/// The maximum digits of a number literal, which is as many as the rules display.
const MOST_DIGITS: usize = 15;
pub const MOST_REPORTED: usize = 20;

/// Parses a Fluent file, and returns its messages and terms with their names.
pub fn parse(
    source: &Source,
    subjects: Option<&Subjects>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<(String, Entry)> {
    let text = with_plain_breaks(source.text());
    if let Some(at) = too_deep(&text) {
        let message = format!("this message has more than {MOST_BRACKETS} brackets");
        diagnostics.push(Diagnostic::error("limit", message).at(source, at..at + 1));
        return Vec::new();
    }
    let parsed = with_stack(|| parse_runtime(text.as_str()));
    let (messages, errors) = parsed.map_or_else(|both| both, |messages| (messages, Vec::new()));
    diagnostics.extend(errors.into_iter().take(MOST_REPORTED).map(|error| {
        let found = source.text().get(error.pos.start..).and_then(|rest| rest.chars().next());
        let hint = match found {
            Some('\t') => Some("indent with spaces: Fluent takes no tabs"),
            _ => pasted_hint(&String::from_iter(found)),
        };
        Diagnostic::error("bad-locale", format!("cannot read this message: {}", error.kind))
            .at(source, error.pos)
            .with_hint(hint.unwrap_or("each reads `name = text`"))
    }));
    let mut reader =
        Reader { source, text: &text, vocabulary: None, references: Vec::new(), found: Vec::new() };
    let entries = messages.body.iter().filter_map(|entry| {
        reader.vocabulary = None;
        match entry {
            ast::Entry::Message(message) => {
                subjects.inspect(|subjects| reader.enter(message, subjects));
                let entry = reader.entry(message.value.as_ref(), &message.attributes);
                Some((message.id.name.into(), entry))
            }
            ast::Entry::Term(term) => Some((
                format!("-{}", term.id.name),
                reader.entry(Some(&term.value), &term.attributes),
            )),
            _ => None,
        }
    });
    let entries = entries.collect();
    diagnostics.extend(reader.found);
    entries
}

/// Replaces each lone CR, and each byte order mark at the start of a line (as in concatenated
/// files), because Fluent accepts neither. Each byte becomes a line feed, so byte offsets stay
/// valid.
fn with_plain_breaks(text: &str) -> String {
    let lines = text.split_inclusive('\n').map(|line| {
        let body = line.strip_suffix("\r\n").unwrap_or(line);
        let unmarked = body.trim_start_matches('\u{feff}');
        "\n".repeat(body.len() - unmarked.len())
            + &unmarked.replace('\r', "\n")
            + &line[body.len()..]
    });
    lines.collect()
}

/// Returns the offset of the line on which a message exceeds `MOST_BRACKETS`, if any does. A line
/// that starts with `name =` begins a new message.
fn too_deep(text: &str) -> Option<usize> {
    let (mut brackets, mut start) = (0, 0);
    text.split_inclusive('\n').find_map(|line| {
        let after_name =
            line.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'));
        if after_name.len() < line.len() && after_name.trim_start_matches(' ').starts_with('=') {
            brackets = 0;
        }
        (brackets, start) = (brackets + line.matches(['{', '(']).count(), start + line.len());
        (brackets > MOST_BRACKETS).then_some(start - line.len())
    })
}

struct Reader<'a> {
    source: &'a Source,
    /// The parsed text. The strings in the syntax tree are slices of it, which gives their offsets.
    text: &'a str,
    /// What the current message may use, or `None` if the engine never asks for that message.
    vocabulary: Option<Vocabulary<'a>>,
    /// The references to messages and terms that the current pattern has made so far.
    references: Vec<(Address, Range<usize>)>,
    found: Vec<Diagnostic>,
}

impl<'a> Reader<'a> {
    fn place(&self, part: &str) -> Range<usize> {
        let start = part.as_ptr().addr() - self.text.as_ptr().addr();
        start..start + part.len()
    }

    /// Reports a diagnostic at `part`. Errors have a higher cap than warnings, so that many
    /// warnings cannot hide an error.
    fn report(&mut self, part: &str, diagnostic: impl FnOnce(&Self) -> Diagnostic, is_error: bool) {
        if self.found.len() < MOST_REPORTED * (1 + usize::from(is_error)) {
            self.found.push(diagnostic(self).at(self.source, self.place(part)));
        }
    }

    fn error(&mut self, part: &str, message: String, hint: &str) -> Value {
        self.report(part, |_| Diagnostic::error("bad-locale", message).with_hint(hint), true);
        Value::Text(String::new())
    }

    /// Records what the message may use. Warns about an id that names nothing, and about attributes
    /// that are not options of its event.
    fn enter(&mut self, message: &ast::Message<&str>, subjects: &Subjects<'a>) {
        let id = message.id.name;
        if let Some(warning) = subjects.unknown(id) {
            self.report(id, |_| warning(), false);
        }
        self.vocabulary = subjects.vocabulary(id);
        let Some(options) = self.vocabulary.as_mut().and_then(|it| it.options.take()) else {
            return;
        };
        for name in message.attributes.iter().map(|it| it.id.name) {
            if !options.contains(&name) {
                let text = format!("the event `{id}` has no option `{name}`");
                let warning = |_: &Self| {
                    Diagnostic::warning("bad-locale", text)
                        .with_nearest(name, options.iter().copied())
                };
                self.report(name, warning, false);
            }
        }
    }

    fn entry(
        &mut self,
        value: Option<&ast::Pattern<&str>>,
        attributes: &[ast::Attribute<&str>],
    ) -> Entry {
        let attributes = attributes.iter().map(|it| (it.id.name, &it.value));
        let mut entry = Entry::new();
        for (name, pattern) in value.map(|value| ("", value)).into_iter().chain(attributes) {
            let parts = self.parts(pattern);
            let references = std::mem::take(&mut self.references);
            entry.entry(name.into()).or_insert(Pattern {
                parts,
                source: self.source.clone(),
                references,
            });
        }
        entry
    }

    fn parts(&mut self, pattern: &ast::Pattern<&str>) -> Vec<Expr> {
        let parts = pattern.elements.iter().map(|element| match element {
            PatternElement::TextElement { value } => Expr::Literal(Value::Text((*value).into())),
            PatternElement::Placeable { expression } => self.expression(expression),
        });
        parts.collect()
    }

    fn expression(&mut self, expression: &Expression<&str>) -> Expr {
        with_stack(|| match expression {
            Expression::Inline(inline) => self.inline(inline),
            Expression::Select { selector, variants } => {
                let selector = Box::new(self.inline(selector));
                let variants = variants.iter().map(|variant| Variant {
                    key: match variant.key {
                        VariantKey::Identifier { name } => Value::Text(name.into()),
                        VariantKey::NumberLiteral { value } => self.number(value),
                    },
                    is_default: variant.default,
                    parts: self.parts(&variant.value),
                });
                Expr::Select(selector, variants.collect())
            }
        })
    }

    fn inline(&mut self, inline: &InlineExpression<&str>) -> Expr {
        with_stack(|| match inline {
            InlineExpression::StringLiteral { value } => {
                Expr::Literal(Value::Text(unescape_unicode_to_string(value).into()))
            }
            InlineExpression::NumberLiteral { value } => Expr::Literal(self.number(value)),
            InlineExpression::Placeable { expression } => self.expression(expression),
            InlineExpression::VariableReference { id } => self.variable(id.name),
            InlineExpression::FunctionReference { id, arguments } => self.call(id.name, arguments),
            InlineExpression::MessageReference { id, attribute } => {
                Expr::Message(self.reference("", id.name, attribute.as_ref()))
            }
            InlineExpression::TermReference { id, attribute, arguments } => {
                let named = arguments.iter().flat_map(|arguments| &arguments.named);
                let named = named.map(|it| (it.name.name.into(), self.inline(&it.value))).collect();
                Expr::Term(self.reference("-", id.name, attribute.as_ref()), named)
            }
        })
    }

    fn reference(
        &mut self,
        sign: &str,
        name: &str,
        attribute: Option<&ast::Identifier<&str>>,
    ) -> Address {
        let (start, end) =
            (self.place(name).start, self.place(attribute.map_or(name, |it| it.name)).end);
        let attribute = attribute.map_or("", |it| it.name).into();
        let address = Address { name: format!("{sign}{name}"), attribute };
        self.references.push((address.clone(), start - sign.len()..end));
        address
    }

    fn variable(&mut self, name: &str) -> Expr {
        if let Some(known) = self.vocabulary.as_ref().filter(|it| !it.variables.contains(&name)) {
            let text = format!("`{name}` is no {}", known.of_variables);
            let warning = |reader: &Self| {
                let known = reader.vocabulary.iter().flat_map(|it| &it.variables);
                Diagnostic::warning("bad-locale", text).with_nearest(name, known.copied())
            };
            self.report(name, warning, false);
        }
        Expr::Variable(name.into())
    }

    fn call(&mut self, function: &str, arguments: &ast::CallArguments<&str>) -> Expr {
        if function != "NUMBER" {
            let message = format!("there is no function `{function}`");
            return Expr::Literal(self.error(function, message, "the only one is `NUMBER`"));
        }
        let [value] = &arguments.positional[..] else {
            let message = "`NUMBER` takes one number, and then options by name".into();
            let hint = "for example `NUMBER($n, maximumFractionDigits: 2)`";
            return Expr::Literal(self.error(function, message, hint));
        };
        let value = Box::new(self.inline(value));
        let mut options = Options::default();
        for ast::NamedArgument { name: ast::Identifier { name }, value } in &arguments.named {
            let value = match value {
                InlineExpression::StringLiteral { value }
                | InlineExpression::NumberLiteral { value } => value,
                _ => "",
            };
            // Fluent ignores an option that it cannot use, so a bad option is only a warning.
            let Err(expected) = options.set(name, value) else { continue };
            let warning = |_: &Self| match expected {
                Some(expected) => {
                    Diagnostic::warning("bad-locale", format!("`{name}` takes {expected}"))
                }
                None => {
                    Diagnostic::warning("bad-locale", format!("`NUMBER` has no option `{name}`"))
                        .with_nearest(name, OPTIONS)
                }
            };
            self.report(name, warning, false);
        }
        Expr::Format(value, options)
    }

    fn number(&mut self, literal: &str) -> Value {
        let is_short = literal.bytes().filter(u8::is_ascii_digit).count() <= MOST_DIGITS;
        match Number::parse(literal) {
            Some(number) if is_short => Value::Number(number),
            _ => {
                let message = format!("a number in a message has at most {MOST_DIGITS} digits");
                self.error(literal, message, "put it in double quotes")
            }
        }
    }
}
