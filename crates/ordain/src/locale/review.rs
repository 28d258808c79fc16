//! Parses a Fluent file, and finds its mistakes before a player does.

use fluent_bundle::FluentResource;
use fluent_syntax::ast::{
    Entry, Expression, InlineExpression, Message, Pattern, PatternElement, VariantKey,
};
use ordain_check::{KindId, Program};
use ordain_syntax::{pasted_hint, with_stack};

use super::number::MOST_DIGITS;
use crate::{Diagnostic, Source};

/// Fluent's parser recurses on brackets, so one message may open only so many.
const MOST_BRACKETS: usize = 100;
const MOST_REPORTED: usize = 20;

pub fn parse(
    source: &Source,
    program: Option<&Program>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<FluentResource> {
    let text = with_plain_breaks(source.text());
    if let Some(at) = too_deep(&text) {
        let message = format!("this message has more than {MOST_BRACKETS} brackets");
        diagnostics.push(Diagnostic::error("limit", message).at(source, at..at + 1));
        return None;
    }
    let parsed = with_stack(|| FluentResource::try_new(text));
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
    let mut review = Review { source, text: messages.source(), variables: None, found: Vec::new() };
    for entry in messages.entries() {
        review.variables = None;
        match entry {
            Entry::Message(message) => review.message(message, program),
            Entry::Term(term) => term
                .attributes
                .iter()
                .map(|it| &it.value)
                .chain([&term.value])
                .for_each(|it| review.pattern(it)),
            _ => {}
        }
    }
    diagnostics.extend(review.found);
    Some(messages)
}

/// Fluent takes neither a lone CR for a line break nor a byte order mark, which joined files have
/// at the start of any line. Each of their bytes becomes a line feed, so that places stay true.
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

/// Where a message has too many brackets. A line that starts with `name =` starts a message.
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

struct Review<'a> {
    source: &'a Source,
    /// What the parts of the tree are slices of.
    text: &'a str,
    /// Those of the message, if it is an event's.
    variables: Option<Vec<&'a str>>,
    found: Vec<Diagnostic>,
}

impl<'a> Review<'a> {
    /// Warnings are cut short, but never hide an error.
    fn report(&mut self, part: &str, diagnostic: impl FnOnce(&Self) -> Diagnostic, is_error: bool) {
        if self.found.len() < MOST_REPORTED * (1 + usize::from(is_error)) {
            let start = part.as_ptr().addr() - self.text.as_ptr().addr();
            self.found.push(diagnostic(self).at(self.source, start..start + part.len()));
        }
    }

    fn message(&mut self, message: &Message<&str>, program: Option<&'a Program>) {
        let event = program.and_then(|program| {
            Some((program, program.schema.events.iter().position(|it| it.name == message.id.name)?))
        });
        if let Some((program, at)) = event {
            let (schema, queue) = (&program.schema, &program.schema.events[at]);
            let fields = [queue.kind, KindId::GLOBALS]
                .into_iter()
                .flat_map(|kind| schema.field_names(kind).chain(program.derived_names(kind)));
            self.variables = Some(
                fields
                    .chain(queue.params.iter().map(|&it| schema[it].name.as_str()))
                    .chain(["it"])
                    .collect(),
            );
            let options = || program.events[at].options.iter().map(|option| option.name.as_str());
            for name in message
                .attributes
                .iter()
                .map(|it| it.id.name)
                .filter(|&name| options().all(|known| known != name))
            {
                let text = format!("the event `{}` has no option `{name}`", queue.name);
                self.report(
                    name,
                    |_| Diagnostic::warning("bad-locale", text).with_nearest(name, options()),
                    false,
                );
            }
        }
        message
            .value
            .iter()
            .chain(message.attributes.iter().map(|it| &it.value))
            .for_each(|it| self.pattern(it));
    }

    fn pattern(&mut self, pattern: &Pattern<&str>) {
        for element in &pattern.elements {
            if let PatternElement::Placeable { expression } = element {
                with_stack(|| self.expression(expression));
            }
        }
    }

    fn expression(&mut self, expression: &Expression<&str>) {
        match expression {
            Expression::Inline(inline) => self.inline(inline),
            Expression::Select { selector, variants } => {
                self.inline(selector);
                for variant in variants {
                    if let VariantKey::NumberLiteral { value } = variant.key {
                        self.number(value);
                    }
                    self.pattern(&variant.value);
                }
            }
        }
    }

    fn inline(&mut self, inline: &InlineExpression<&str>) {
        match inline {
            InlineExpression::NumberLiteral { value } => self.number(value),
            InlineExpression::Placeable { expression } => {
                with_stack(|| self.expression(expression))
            }
            InlineExpression::FunctionReference { arguments, .. }
            | InlineExpression::TermReference { arguments: Some(arguments), .. } => {
                let all =
                    arguments.positional.iter().chain(arguments.named.iter().map(|it| &it.value));
                all.for_each(|argument| with_stack(|| self.inline(argument)));
            }
            InlineExpression::VariableReference { id }
                if self.variables.as_ref().is_some_and(|known| !known.contains(&id.name)) =>
            {
                let text = format!(
                    "`{}` is no parameter of this event, field of its entity or global",
                    id.name
                );
                let warning = |review: &Self| {
                    Diagnostic::warning("bad-locale", text)
                        .with_nearest(id.name, review.variables.iter().flatten().copied())
                };
                self.report(id.name, warning, false);
            }
            _ => {}
        }
    }

    fn number(&mut self, digits: &str) {
        if digits.bytes().filter(u8::is_ascii_digit).count() > MOST_DIGITS {
            let text = format!("a number in a message has at most {MOST_DIGITS} digits");
            self.report(
                digits,
                |_| Diagnostic::error("bad-locale", text).with_hint("put it in double quotes"),
                true,
            );
        }
    }
}
