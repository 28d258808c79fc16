//! Reads the `<formula>` that ties the conditions of a transform together.

use foldhash::HashMap;
use ordain::Diagnostic;
use ordain_report::{grouped, listed, quoted};

use crate::findings::Findings;
use crate::limits::{LONGEST_FORMULA, MOST_NESTING};
use crate::model::{Logic, Operator, Place};
use crate::xml::{Element, Text};

/// The binary operators and their spellings, from the lowest precedence to the highest.
const LEVELS: [(Operator, &[&str]); 3] =
    [(Operator::Or, &["or", "||"]), (Operator::Xor, &["xor"]), (Operator::And, &["and", "&&"])];

struct Parser<'a> {
    formula: &'a Text,
    /// The part of the formula that has not been parsed yet.
    rest: &'a str,
    /// The formula's raw text in the file, before XML escapes are decoded.
    written: &'a str,
    /// For each condition, its name in a formula if it has one.
    names: Vec<Option<String>>,
    by_name: HashMap<String, usize>,
    is_used: Vec<bool>,
    has_unknown: bool,
    findings: &'a mut Findings,
}

pub fn read<'a>(
    formula: &Text,
    conditions: impl Iterator<Item = Element<'a>>,
    findings: &mut Findings,
) -> Option<Logic> {
    if formula.text.len() > LONGEST_FORMULA {
        let message = format!("this formula has over {} bytes", grouped(LONGEST_FORMULA));
        findings.error(&formula.place, "limit", message);
        return None;
    }
    let (mut names, mut places, mut by_name) = (Vec::new(), Vec::new(), HashMap::default());
    for (number, condition) in conditions.enumerate() {
        let variable = condition.filled("variable");
        places.push(variable.as_ref().map_or(condition.place(), |text| text.place.clone()));
        names.push(variable.map(|variable| format!("COND_{}", variable.text)));
        let Some(name) = &names[number] else { continue };
        let first = *by_name.entry(name.to_lowercase()).or_insert(number);
        if first != number {
            let message = format!("another condition is already {}", quoted(name));
            let error = Diagnostic::error("duplicate-name", message);
            findings.repeated(&places[number], &places[first], error);
        }
    }
    let source = findings.source.clone();
    let mut parser = Parser {
        formula,
        rest: &formula.text,
        written: source.text().get(formula.place.clone()).unwrap_or_default(),
        is_used: vec![false; names.len()],
        has_unknown: by_name.len() < names.iter().flatten().count(),
        names,
        by_name,
        findings,
    };
    let logic = parser.chain(0, 0)?;
    if !parser.peek().is_empty() {
        return parser.expected("`and`, `xor`, `or` or the end");
    }
    if parser.has_unknown {
        return None;
    }
    for (place, _) in places.iter().zip(parser.is_used).filter(|(_, is_used)| !is_used) {
        findings.warning(place, "ignored", "the formula does not use this condition");
    }
    Some(logic)
}

impl<'a> Parser<'a> {
    /// Returns the next token without consuming it, or an empty string at the end.
    fn peek(&mut self) -> &'a str {
        self.rest = self.rest.trim_start();
        let word = self.rest.find(|c: char| c.is_whitespace() || "()!&|".contains(c));
        let length = match word.unwrap_or(self.rest.len()) {
            0 if self.rest.starts_with("&&") || self.rest.starts_with("||") => 2,
            0 => self.rest.len().min(1),
            length => length,
        };
        &self.rest[..length]
    }

    fn eat(&mut self, spellings: &[&str]) -> bool {
        let token = self.peek();
        let is_next = spellings.iter().any(|spelling| spelling.eq_ignore_ascii_case(token));
        if is_next {
            self.rest = &self.rest[token.len()..];
        }
        is_next
    }

    /// Returns the next token's byte range in the file. It allows for the file spelling `&` as
    /// `&amp;` and a newline as CRLF.
    fn place(&mut self) -> Place {
        let token = self.peek();
        let read = &self.formula.text[..self.formula.text.len() - self.rest.len()];
        let skip = |written: &'a str, c: char| {
            let spellings =
                [if c == '&' { "&amp;" } else { "" }, if c == '\n' { "\r\n" } else { "" }];
            let spelled = spellings
                .iter()
                .filter(|it| !it.is_empty())
                .find_map(|it| written.strip_prefix(it));
            spelled.or_else(|| written.strip_prefix(c))
        };
        let start = read.chars().try_fold(self.written, skip);
        let end = start.and_then(|start| token.chars().try_fold(start, skip));
        let whole = self.formula.place.clone();
        start
            .zip(end)
            .map_or(whole.clone(), |(start, end)| whole.end - start.len()..whole.end - end.len())
    }

    fn expected<T>(&mut self, what: &str) -> Option<T> {
        let found = match self.peek() {
            "" => "the end of the formula".into(),
            token => quoted(token),
        };
        let place = self.place();
        self.findings.error(&place, "bad-formula", format!("expected {what}, but found {found}"));
        None
    }

    fn chain(&mut self, level: usize, depth: usize) -> Option<Logic> {
        let Some(&(operator, spellings)) = LEVELS.get(level) else { return self.operand(depth) };
        let mut operands = vec![self.chain(level + 1, depth)?];
        while self.eat(spellings) {
            operands.push(self.chain(level + 1, depth)?);
        }
        if operands.len() == 1 { operands.pop() } else { Some(Logic::Chain(operator, operands)) }
    }

    fn operand(&mut self, depth: usize) -> Option<Logic> {
        if depth > MOST_NESTING {
            let (place, message) =
                (self.place(), format!("this formula nests over {MOST_NESTING} deep"));
            self.findings.error(&place, "limit", message);
            return None;
        }
        if self.eat(&["not", "!"]) {
            return Some(Logic::Not(Box::new(self.operand(depth + 1)?)));
        }
        if self.eat(&["("]) {
            let inner = self.chain(0, depth + 1)?;
            return if self.eat(&[")"]) { Some(inner) } else { self.expected("`)`") };
        }
        let word = self.peek();
        let is_operator = LEVELS.iter().any(|(_, words)| words.contains(&&*word.to_lowercase()));
        if is_operator || !word.starts_with(char::is_alphanumeric) {
            return self.expected("a `COND_` name, `not` or `(`");
        }
        let condition = self.by_name.get(&word.to_lowercase()).copied();
        match condition {
            Some(condition) => self.is_used[condition] = true,
            None => self.unknown(word),
        }
        self.rest = &self.rest[word.len()..];
        Some(Logic::Condition(condition.unwrap_or(0)))
    }

    fn unknown(&mut self, word: &str) {
        self.has_unknown = true;
        let place = self.place();
        let known: Vec<_> = self.names.iter().flatten().map(String::as_str).take(1000).collect();
        let prefixed = self.by_name.get(&format!("cond_{}", word.to_lowercase()));
        let prefixed = prefixed.and_then(|&condition| self.names[condition].as_deref());
        let message = format!("no condition of this transform is {}", quoted(word));
        let mut error = Diagnostic::error("unknown-name", message);
        if let Some(near) = prefixed.or_else(|| self.findings.nearest(word, known.iter().copied()))
        {
            error = error.with_hint(format!("did you mean `{near}`?"));
        }
        let hint = match known.len() {
            0 => "`COND_A` stands for the condition that has `<variable>A</variable>`".into(),
            _ => format!("its variables give {}", listed(known.into_iter())),
        };
        self.findings.add(&place, error.with_hint(hint));
    }
}
