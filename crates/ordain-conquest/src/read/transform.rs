//! Reads a `<transform>`.

use ordain::Diagnostic;
use ordain_report::quoted;

use super::{Reader, formula};
use crate::limits::{LARGEST_NUMBER, LAST_ROUND, MOST_ARMIES};
use crate::model::{Amount, Change, Condition, Logic, Operator, Transform, When, Whose};
use crate::names::unknown;
use crate::xml::{Element, Text};

const OWNERS: [(&str, Whose); 6] = [
    ("A", Whose::Anyone),
    ("S", Whose::Own),
    ("N", Whose::Neutral),
    ("P", Whose::Players),
    ("OP", Whose::OtherPlayers),
    ("O", Whose::Others),
];

const CHANGES: [(&str, Change); 2] = [("+", Change::Add), ("-", Change::Subtract)];

impl Reader<'_> {
    /// Reads the transforms of a map or a territory, whether or not they are inside `<transforms>`.
    pub(super) fn transforms(&mut self, parent: Element) -> Vec<Transform> {
        let elements = parent.children().flat_map(|child| {
            let wrapped = (child.tag() == "transforms").then(|| child.all("transform"));
            (child.tag() == "transform")
                .then_some(child)
                .into_iter()
                .chain(wrapped.into_iter().flatten())
        });
        elements.filter_map(|element| self.transform(element)).collect()
    }

    fn transform(&mut self, element: Element) -> Option<Transform> {
        let when = element.needed("type", self.findings).and_then(|text| self.when(&text));
        let applies_to = self.whose(element.filled("applyto"));
        let change = element.filled("inc").and_then(|text| text.one_of(&CHANGES, self.findings));
        let amount = self.amount(element);
        let percentage =
            element.filled("perc").and_then(|it| it.number(LARGEST_NUMBER, self.findings));
        let (conditions, formula) = match element.child("conditions") {
            Some(conditions) => self.conditions(conditions)?,
            None => (Vec::new(), Logic::Chain(Operator::And, Vec::new())),
        };
        // Values with reported errors get placeholders, so that the conditions can still be linted.
        Some(Transform {
            when: when.unwrap_or(When::EachTurn),
            applies_to,
            change: change.unwrap_or(Change::Set),
            amount: amount.unwrap_or(Amount::Fixed(0.0)),
            is_percentage: percentage.is_some_and(|percentage| percentage != 0.0),
            conditions,
            formula,
            place: element.place(),
        })
    }

    fn when(&mut self, text: &Text) -> Option<When> {
        let upper = text.text.to_ascii_uppercase();
        let (letters, digits) =
            upper.split_at(upper.find(|c: char| c.is_ascii_digit()).unwrap_or(upper.len()));
        let with_round = match (letters, digits.is_empty()) {
            ("T", true) => return Some(When::EachTurn),
            ("R", true) => return Some(When::EachRound),
            ("R", false) => When::InRound,
            ("RG", false) => When::AfterRound,
            ("RL", false) => When::BeforeRound,
            _ => {
                let message = format!("{} is not a type of transform", quoted(&text.text));
                let error = Diagnostic::error("bad-value", message).with_hint(
                    "write `T` (each turn), `R` (each round), `RG5` (after round 5), \
                     `RL5` (before round 5) or `R5` (in round 5)",
                );
                self.findings.add(&text.place, error);
                return None;
            }
        };
        self.findings.whole("the round", digits, &text.place, 0..=LAST_ROUND).map(with_round)
    }

    fn whose(&mut self, text: Option<Text>) -> Whose {
        text.and_then(|text| text.one_of(&OWNERS, self.findings)).unwrap_or(Whose::Anyone)
    }

    fn amount(&mut self, transform: Element) -> Option<Amount> {
        let texts = ["amount", "lower", "upper"].map(|tag| transform.filled(tag));
        let [amount, lower, upper] =
            texts.each_ref().map(|text| text.as_ref()?.number(LARGEST_NUMBER, self.findings));
        match texts {
            [None, None, None] => {
                let message = "this transform has neither an amount nor a range";
                let error = Diagnostic::error("missing-tag", message)
                    .with_hint("give it an `<amount>`, or both `<lower>` and `<upper>`");
                self.findings.add(&transform.place(), error);
                None
            }
            [_, None, None] => amount.map(Amount::Fixed),
            [_, Some(lone), None] | [_, None, Some(lone)] => {
                let message = "a range needs both `<lower>` and `<upper>`";
                self.findings.error(&lone.place, "missing-tag", message);
                None
            }
            [fixed, Some(start), Some(_)] => {
                if let Some(fixed) = fixed {
                    let message = "this transform has a range, so its `<amount>` is ignored";
                    self.findings.warning(&fixed.place, "ignored", message);
                }
                let (lower, upper) = (lower?, upper?);
                if lower > upper {
                    let message = format!("`<lower>`, {lower}, is above `<upper>`, {upper}");
                    self.findings.error(&start.place, "bad-range", message);
                }
                Some(Amount::Between(lower, upper))
            }
        }
    }

    fn conditions(&mut self, element: Element) -> Option<(Vec<Condition>, Logic)> {
        let conditions: Vec<_> = element.all("condition").map(|it| self.condition(it)).collect();
        let formula = match element.filled("formula") {
            Some(text) => formula::read(&text, element.all("condition"), self.findings),
            None => {
                let all = (0..conditions.len()).map(Logic::Condition).collect();
                Some(Logic::Chain(Operator::And, all))
            }
        };
        Some((conditions.into_iter().collect::<Option<_>>()?, formula?))
    }

    fn condition(&mut self, element: Element) -> Option<Condition> {
        let territory = element.needed("id", self.findings).and_then(|id| self.territory_with(&id));
        let whose = self.whose(element.filled("ownership"));
        let [least, most] = ["minvalue", "maxvalue"]
            .map(|tag| element.filled(tag)?.number(MOST_ARMIES, self.findings));
        Some(Condition { territory: territory?, whose, least, most, place: element.place() })
    }

    /// Resolves a condition's `<id>`, which is a territory's name or else its 1-based position in
    /// the file.
    fn territory_with(&mut self, id: &Text) -> Option<usize> {
        let is_number = id.text.trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit());
        if !is_number || self.territories.get(&id.text).is_some() {
            return self.territory_named(id).filter(|_| self.territories.get(&id.text).is_some());
        }
        let count = self.territories.len();
        let position = id.text.parse::<usize>().ok().filter(|number| (1..=count).contains(number));
        if position.is_none() {
            let hint = format!("as a number, an id counts the territories from 1 to {count}");
            self.findings.add(&id.place, unknown("territory", &id.text, None).with_hint(hint));
        }
        position.map(|position| position - 1)
    }
}
