//! Translates a map's transforms into Ordain source.
//!
//! The map format transforms territories one at a time, but Ordain is fastest on all at once. The
//! results agree because a transform changes only its own territory's `quantity`. A condition reads
//! the `outcome` of an earlier territory and the `armies` of any other, and `armies` is stored
//! last.

use std::collections::BTreeSet;

use ordain::format_number;

use super::spelling::{LINE_WIDTH, list};
use crate::model::{Amount, Change, Condition, Logic, Model, Operator, Transform, When, Whose};

/// The most operands that are joined by `and`, `or` or `xor`. A longer chain is written as a list,
/// to avoid a deeply nested expression.
const LONGEST_CHAIN: usize = 6;

/// Returns the declarations of the working fields that transforms need on `Territory`, if the map
/// has any transforms.
pub fn fields(model: &Model) -> &'static str {
    match model.all_transforms().next() {
        None => "",
        Some(_) => {
            "  # Transforms work on a fraction, which is rounded only once, halves up.
  quantity: number in -1e15..1e15
  outcome = clamp(raw_floor(quantity + 0.5), 1, 1e9)\n"
        }
    }
}

pub fn rules(model: &Model, keys: &[String]) -> String {
    if model.all_transforms().next().is_none() {
        return "\n# The map has no transforms.\n".into();
    }
    let mut out = String::new();
    let has_rounds =
        model.all_transforms().any(|transform| !matches!(transform.when, When::EachTurn));
    if has_rounds {
        out += "\nglobal round_begins: bool\n";
    }
    // A map-wide transform that reads a territory's armies must see their new value once that
    // territory is done. So territories are processed in stages, and each territory whose armies
    // are read ends a stage.
    let conditions = model.transforms.iter().flat_map(|transform| &transform.conditions);
    let read = conditions.filter(|it| it.reads_armies()).map(|it| it.territory + 1);
    let ends: BTreeSet<_> = read.chain([keys.len()]).collect();
    let is_staged = ends.len() > 1;
    let everywhere = |indent| Writer { keys, done: 0, indent }.block(&model.transforms);
    if is_staged {
        out += &format!(
            "\n# The transforms of the whole map. They read armies that the stages below store.\n\
             effect everywhere(territory: Territory) {{\n  territory {{\n{}  }}\n}}\n",
            everywhere("    ")
        );
    }
    out += "\n# Territories go in the order of the file. So a condition reads the `outcome` of an earlier\n\
            # one, and the `armies` of any other.\nrule transforms {\n";
    if has_rounds {
        out += "  # A round begins with the turn of the first player who has a territory.\n  \
                round_begins = current == find(Player, any(Territory by owner))\n";
    }
    let mut start = 0;
    for end in ends {
        let scope = match is_staged {
            true => format!("Territory where id in {}..{end}", start + 1),
            false => "Territory".into(),
        };
        let shared = if is_staged { "    everywhere(it)\n".into() } else { everywhere("    ") };
        out += &format!("  {scope} {{\n    quantity = armies\n{shared}  }}\n");
        for number in (start..end).filter(|&it| !model.territories[it].transforms.is_empty()) {
            let writer = Writer { keys, done: number, indent: "    " };
            let own = writer.block(&model.territories[number].transforms);
            out += &format!("  Territory[{}] {{\n{own}  }}\n", keys[number]);
        }
        out += &format!("  {scope} {{ armies = outcome }}\n");
        start = end;
    }
    out + "}\n"
}

struct Writer<'a> {
    keys: &'a [String],
    /// The number of territories that are already transformed. Conditions read their `outcome`, and
    /// the `armies` of the rest.
    done: usize,
    indent: &'a str,
}

impl Writer<'_> {
    fn block(&self, transforms: &[Transform]) -> String {
        transforms.iter().map(|transform| self.statement(transform)).collect()
    }

    fn statement(&self, transform: &Transform) -> String {
        let indent = self.indent;
        let mut tests = when(transform.when);
        tests.extend(whose(transform.applies_to, "owner"));
        match &transform.formula {
            Logic::Chain(Operator::And, all) if all.len() <= LONGEST_CHAIN => {
                tests.extend(all.iter().map(|it| self.operand(it, transform, Some(Operator::And))));
            }
            formula if tests.is_empty() => tests.push(self.logic(formula, transform).0),
            formula => tests.push(self.operand(formula, transform, Some(Operator::And))),
        }
        let (test, change) = (tests.join(" and "), change(transform));
        if tests.is_empty() {
            format!("{indent}{change}\n")
        } else if test.len() + change.len() + 12 <= LINE_WIDTH {
            format!("{indent}if {test} {{ {change} }}\n")
        } else {
            let is_long = test.len() + 8 > LINE_WIDTH;
            let test = if is_long { tests.join(&format!(" and\n{indent}   ")) } else { test };
            format!("{indent}if {test} {{\n{indent}  {change}\n{indent}}}\n")
        }
    }

    /// Returns the source of an operand of the operator `within`, which is `None` for `not`. It
    /// adds brackets wherever operators mix, because Ordain gives `xor` and `or` equal precedence.
    fn operand(&self, logic: &Logic, transform: &Transform, within: Option<Operator>) -> String {
        match self.logic(logic, transform) {
            (text, outer) if within.is_some() && outer.is_none_or(|it| Some(it) == within) => text,
            (text, _) => format!("({text})"),
        }
    }

    /// Returns the source of a formula, and its outermost binary operator if it has one.
    fn logic(&self, logic: &Logic, transform: &Transform) -> (String, Option<Operator>) {
        let (operator, operands) = match logic {
            Logic::Condition(number) => return self.condition(&transform.conditions[*number]),
            Logic::Not(inner) => {
                return (format!("not {}", self.operand(inner, transform, None)), None);
            }
            Logic::Chain(operator, operands) => (*operator, operands.iter()),
        };
        if operands.len() > LONGEST_CHAIN {
            let items: Vec<_> = operands.map(|operand| self.logic(operand, transform).0).collect();
            let items = list(&items, self.indent);
            let text = match operator {
                Operator::And => format!("all({items})"),
                Operator::Or => format!("any({items})"),
                Operator::Xor => format!("count({items} where it) % 2 == 1"),
            };
            return (text, None);
        }
        let operands: Vec<_> =
            operands.map(|it| self.operand(it, transform, Some(operator))).collect();
        let word = match operator {
            Operator::And => "and",
            Operator::Or => "or",
            Operator::Xor => "xor",
        };
        let is_long = operands.iter().map(String::len).sum::<usize>() + 16 > LINE_WIDTH;
        let gap = if is_long { format!("\n{}    ", self.indent) } else { " ".into() };
        (operands.join(&format!(" {word}{gap}")), Some(operator))
    }

    fn condition(&self, condition: &Condition) -> (String, Option<Operator>) {
        let territory = format!("Territory[{}]", self.keys[condition.territory]);
        let field = if condition.territory < self.done { "outcome" } else { "armies" };
        let mut tests = Vec::from_iter(whose(condition.whose, &format!("{territory}.owner")));
        let bounds = match (condition.least.map(format_number), condition.most.map(format_number)) {
            (Some(least), Some(most)) => Some(format!("in {least}..{most}")),
            (Some(least), None) => Some(format!(">= {least}")),
            (None, most) => most.map(|most| format!("<= {most}")),
        };
        tests.extend(bounds.map(|bounds| format!("{territory}.{field} {bounds}")));
        match tests.len() {
            0 => ("true".into(), None),
            count => (tests.join(" and "), (count > 1).then_some(Operator::And)),
        }
    }
}

fn when(when: When) -> Vec<String> {
    let round = match when {
        When::EachTurn => return Vec::new(),
        When::EachRound => None,
        When::AfterRound(round) => Some(format!("round > {round}")),
        When::BeforeRound(round) => Some(format!("round < {round}")),
        When::InRound(round) => Some(format!("round == {round}")),
    };
    round.into_iter().chain(["round_begins".into()]).collect()
}

fn whose(whose: Whose, owner: &str) -> Option<String> {
    let test = match whose {
        Whose::Anyone => return None,
        Whose::Own => "== current",
        Whose::Neutral => "== none",
        Whose::Players => "!= none",
        Whose::OtherPlayers => "not in [none, current]",
        Whose::Others => "!= current",
    };
    Some(format!("{owner} {test}"))
}

fn change(transform: &Transform) -> String {
    let amount = match transform.amount {
        Amount::Fixed(amount) => format_number(amount),
        Amount::Between(low, high) => {
            format!("random({}, {})", format_number(low), format_number(high))
        }
    };
    let operator = match transform.change {
        Change::Set => "=",
        Change::Add => "+=",
        Change::Subtract => "-=",
    };
    let share = if transform.is_percentage { " * quantity / 100" } else { "" };
    format!("quantity {operator} {amount}{share}")
}
