//! Random expressions of each type, as text.

use ordain_builtins::{Body, table};

use crate::dice::Dice;

pub const KINDS: [&str; 5] = ["N", "V", "P", "S", "R"];

/// Each link: the kind that has it, its name, and the kind that it points to.
pub const LINKS: [(&str, &str, &str); 7] = [
    ("N", "rival", "N"),
    ("V", "n", "N"),
    ("V", "owner", "N"),
    ("P", "v", "V"),
    ("P", "home", "V"),
    ("S", "n", "N"),
    ("R", "up", "R"),
];

/// Pairs of a kind and a kind that descends from it.
const DESCENTS: [(&str, &str); 5] = [("N", "V"), ("N", "P"), ("N", "S"), ("V", "P"), ("R", "R")];

pub struct Generator {
    pub dice: Dice,
    /// The variables in scope, with their types: a kind, or `number`, `bool`, `list` or `provinces`.
    pub variables: Vec<(String, &'static str)>,
    /// The kinds of the open scopes and aggregates.
    pub open: Vec<&'static str>,
    /// Whether to keep to arithmetic and fields, as the statements of a pass do.
    pub plain: bool,
    /// Whether the program has modifiers, reactions and events.
    pub is_layered: bool,
    /// Whether the program has sets, lists, keyed fields and formula bounds.
    pub has_collections: bool,
    /// Whether the program has content and actions.
    pub has_content: bool,
    /// Whether the program has large functions, aggregates over lists, and more kinds of joins.
    pub has_large_parts: bool,
    /// The kind, if any, with enough modifiers that its stat looks up only those that are held.
    pub crowded: Option<&'static str>,
    names: usize,
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        Self {
            dice: Dice::new(seed),
            variables: Vec::new(),
            open: Vec::new(),
            plain: false,
            is_layered: seed % 2 == 1,
            has_collections: seed % 5 < 2,
            has_content: seed % 7 >= 5,
            has_large_parts: seed.is_multiple_of(3),
            crowded: None,
            names: 0,
        }
    }

    pub fn bind(&mut self, ty: &'static str) -> String {
        self.names += 1;
        self.variables.push((format!("v{}", self.names), ty));
        format!("v{}", self.names)
    }

    /// Runs `inner`, and then drops the variables and the scopes that it has added.
    pub fn scoped<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> T {
        let (variables, open) = (self.variables.len(), self.open.len());
        let made = inner(self);
        self.variables.truncate(variables);
        self.open.truncate(open);
        made
    }

    pub fn variable(&mut self, wanted: &str) -> Option<String> {
        let names: Vec<_> = self.variables.iter().filter(|(_, ty)| *ty == wanted).collect();
        (!names.is_empty()).then(|| self.dice.pick(&names).0.clone())
    }

    /// Generates an entity expression and its kind: usually `it`, or an entity that `it` links to.
    pub fn any_entity(&mut self) -> (String, &'static str) {
        let links: Vec<_> =
            LINKS.into_iter().filter(|link| self.open.last() == Some(&link.0)).collect();
        match (self.open.last().copied(), self.dice.below(10)) {
            (Some(kind), 0..6) => ("it".into(), kind),
            (Some("P"), 6) => ("it.v.n".into(), "N"),
            (Some(_), 6..8) => {
                let (_, link, kind) = self.dice.pick(&links);
                (format!("it.{link}"), kind)
            }
            _ => {
                let kind = self.dice.pick(&KINDS);
                (self.entity(kind, 1), kind)
            }
        }
    }

    pub fn entity(&mut self, kind: &'static str, depth: u32) -> String {
        let links: Vec<_> = LINKS.into_iter().filter(|link| link.2 == kind).collect();
        match self.dice.below(if depth == 0 { 3 } else { 8 }) {
            0..3 if let Some(name) = self.variable(kind) => name,
            3 if !links.is_empty() => {
                let (holder, link, _) = self.dice.pick(&links);
                format!("{}.{link}", self.entity(holder, depth - 1))
            }
            4 => format!(
                "if({}, {}, {})",
                self.truth(0),
                self.entity(kind, depth - 1),
                self.entity(kind, 0)
            ),
            5 if !self.plain => self.fold("choose", Some(kind), |inner| inner.number(depth - 1)),
            6 if !self.plain => self.fold("find", Some(kind), |inner| inner.truth(depth - 1)),
            7 if !self.plain => self.pick(kind),
            _ => match kind {
                "N" => self.dice.pick(&["gn", "N[\"n1\"]", "N[\"n2\"]", "N[\"nobody\"]"]).into(),
                "S" => {
                    format!("S[{}, {}]", self.entity("N", 0), self.dice.pick(&["\"a\"", "\"b\""]))
                }
                "R" => format!("R[{}]", self.dice.below(22)),
                _ => self.variable(kind).unwrap_or_else(|| {
                    format!("find(every {kind}, id == {})", self.dice.below(12))
                }),
            },
        }
    }

    /// A `pick` among entities, which may have weights, and may leave out one that is in scope.
    fn pick(&mut self, kind: &'static str) -> String {
        let other = self.variable(kind).filter(|_| !self.dice.one_in(4));
        self.scoped(|inner| {
            let mut set = inner.set(Some(kind));
            if let Some(other) = other {
                set = match set.split_once(" where ") {
                    None => format!("{set} where it != {other}"),
                    Some(_) if inner.dice.one_in(2) => format!("{set} and {other} != it"),
                    Some((head, rest)) => format!("{head} where it != {other} and {rest}"),
                };
            }
            match inner.dice.below(4) {
                0 => format!("pick({set}, {})", inner.number(0)),
                1 => format!("pick({set}, {})", inner.field(&["x", "y", "i"])),
                _ => format!("pick({set})"),
            }
        })
    }

    /// The conditions of an `if` chain over one enum. They may repeat a member or miss one.
    pub fn cases(&mut self) -> Vec<String> {
        let subject = self.field(&["t"]);
        let cases = (0..3 + self.dice.below(2)).map(|_| {
            let [a, b] = [(); 2].map(|()| self.dice.pick(&["a", "b", "c", "d"]));
            match self.dice.below(5) {
                0 => format!("{subject} == T.{a} or {subject} == T.{b}"),
                _ => format!("{subject} == \"{a}\""),
            }
        });
        cases.collect()
    }

    fn chain(&mut self, mut arm: impl FnMut(&mut Self) -> String) -> String {
        let (cases, otherwise) = (self.cases(), arm(self));
        cases.iter().rfold(otherwise, |rest, case| format!("if({case}, {}, {rest})", arm(self)))
    }

    /// An index that is in range for most rows.
    pub fn index(&mut self) -> String {
        match self.dice.below(3) {
            0 => self.number(0),
            1 => self.field(&["i"]),
            _ => format!("{} % 3", self.field(&["i", "id"])),
        }
    }

    pub fn field(&mut self, names: &[&str]) -> String {
        format!("{}.{}", self.any_entity().0, self.dice.pick(names))
    }

    /// Generates the head of a scope or an aggregate's set, and leaves its variable and kind in
    /// scope.
    pub fn set(&mut self, wanted: Option<&'static str>) -> String {
        let (outer, is_wanted) =
            (self.open.last().copied(), |kind| wanted.is_none_or(|wanted| wanted == kind));
        let below =
            DESCENTS.into_iter().filter(|&(top, kind)| outer == Some(top) && is_wanted(kind));
        let linked =
            LINKS.into_iter().filter(|&(kind, _, target)| outer == Some(target) && is_wanted(kind));
        let mut ways: Vec<_> = below
            .flat_map(|(_, kind)| [(kind, "", String::new()), (kind, "", String::new())])
            .collect();
        ways.extend(linked.map(|(kind, link, _)| (kind, "", format!(" by {link}"))));
        if ways.is_empty() || self.dice.one_in(6) {
            // Inside another scope, avoid `every P`: all pops for each of many rows would be slow.
            let kinds = if outer.is_some() {
                &["N", "S", "R", "V"][..]
            } else {
                &["N", "V", "V", "P", "P", "P", "S", "R"]
            };
            ways = vec![(wanted.unwrap_or_else(|| self.dice.pick(kinds)), "every ", String::new())];
        }
        let (kind, every, by) = self.dice.pick(&ways);
        let links: Vec<_> = LINKS.into_iter().filter(|link| link.0 == kind).collect();
        let join = match self.dice.below(14) {
            _ if self.turns_to_large_parts() => self.large_join(kind),
            0 => format!("it.t == {} and ", self.named(|outside| outside.member(0))),
            1 => format!("it.i == {} and ", self.named(|outside| outside.number(0))),
            2 => {
                let (_, link, target) = self.dice.pick(&links);
                format!("it.{link} == {} and ", self.named(|outside| outside.entity(target, 0)))
            }
            3 => {
                let (_, link, target) = self.dice.pick(&links);
                let [a, b] = [(); 2].map(|()| self.named(|outside| outside.entity(target, 0)));
                match self.dice.one_in(2) {
                    true => format!("(it.{link} == {a} or it.{link} == {b}) and "),
                    false => format!("it.i >= {a}.i and it.{link} == {b} and "),
                }
            }
            4 => {
                let equalities = (0..2 + self.dice.below(2)).map(|_| match self.dice.below(5) {
                    0 => format!("it.t == {} and ", self.named(|outside| outside.member(0))),
                    1 => self.dice.pick(&["it.b and ", "1 / it.i > 0 and "]).to_string(),
                    _ => {
                        let (_, link, target) = self.dice.pick(&links);
                        format!("it.{link} == {} and ", self.named(|it| it.entity(target, 1)))
                    }
                });
                equalities.collect()
            }
            5 => {
                let (_, link, _) = self.dice.pick(&links);
                let test = [
                    "it.@ != none and it.@.x > 0",
                    "(it.@ == none or it.@.b)",
                    "it.@ == none and it.@.b",
                ];
                self.dice.pick(&test).replace('@', link) + " and "
            }
            _ => String::new(),
        };
        let name = self.bind(kind);
        self.open.push(kind);
        let filter = if join.is_empty() && self.dice.one_in(2) {
            String::new()
        } else {
            format!(" where {join}{}", self.truth(1))
        };
        format!("{every}{kind} as {name}{by}{filter}")
    }

    /// Generates an expression that does not use `it`, so that its meaning is the same inside a
    /// set.
    pub fn named(&mut self, make: impl FnOnce(&mut Self) -> String) -> String {
        let (open, plain) =
            (std::mem::take(&mut self.open), std::mem::replace(&mut self.plain, true));
        let made = make(self);
        (self.open, self.plain) = (open, plain);
        made
    }

    fn fold(
        &mut self,
        name: &str,
        kind: Option<&'static str>,
        terms: impl FnOnce(&mut Self) -> String,
    ) -> String {
        self.scoped(|inner| {
            let set = inner.set(kind);
            // Limit the nesting of aggregates, because each level multiplies the test's running
            // time.
            let plain = std::mem::replace(&mut inner.plain, inner.open.len() > 1);
            let terms = terms(inner);
            inner.plain = plain;
            format!("{name}({set}{}{terms})", if terms.is_empty() { "" } else { ", " })
        })
    }

    pub fn number(&mut self, depth: u32) -> String {
        let next = depth.saturating_sub(1);
        if depth > 0 && self.turns_to_collections() {
            return self.collection_number(next);
        }
        if depth > 0 && self.turns_to_large_parts() {
            return self.large_number();
        }
        if depth > 0 && self.turns_to_content() {
            return self.content_number();
        }
        let choices = if depth == 0 {
            8
        } else if self.plain {
            22
        } else {
            33
        };
        match self.dice.below(choices) {
            0 | 1 => self
                .dice
                .pick(&["0", "1", "2", "0.5", "(-3)", "0.1", "7.25", "1.005", "1e300", "1e15"])
                .into(),
            2 if let Some(name) = self.variable("number") => name,
            2 | 3 => self.dice.pick(&["gx", "gi", "tick", "random()", "2d6"]).into(),
            4 if self.is_layered => self.field(&["k"]),
            4..8 => self.field(&["x", "x", "y", "i", "i", "id"]),
            8 if self.dice.one_in(2) => format!("RATES[{}]", self.index()),
            9 if self.dice.one_in(2) => match self.dice.below(3) {
                0 => self.chain(|arm| arm.dice.pick(&["0", "0.1", "(-3)", "1e300"]).into()),
                1 => self.chain(|arm| arm.dice.pick(&["2", "gx", "gn.x", "(1 / gi)"]).into()),
                _ => self.chain(|arm| arm.number(0)),
            },
            8..16 => format!(
                "({} {} {})",
                self.number(next),
                self.dice.pick(&["+", "+", "-", "-", "*", "*", "/", "%", "^"]),
                self.number(next)
            ),
            16 | 17 => {
                format!("if({}, {}, {})", self.truth(next), self.number(next), self.number(next))
            }
            18..21 => self.builtin(next),
            21 => format!(
                "{}({}, jitter({}))",
                self.dice.pick(&["mixed", "unread"]),
                self.number(next),
                self.number(0)
            ),
            22 => self.field(&["d"]),
            23 => self.fold("count", None, |_| String::new()),
            24..27 => {
                let name = self.dice.pick(&["sum", "sum", "avg", "min", "max"]);
                self.fold(name, None, |inner| inner.number(next))
            }
            27 => self
                .fold("avg", None, |inner| format!("{}, {}", inner.number(next), inner.number(0))),
            28 => {
                let default = self.named(|outside| outside.number(0));
                self.fold("max", None, |inner| format!("{}, {default}", inner.number(0)))
            }
            29 => format!("length({})", self.text()),
            30 => format!("{}[{}]", self.list(), self.number(0)),
            31 => format!("crowd({})", self.entity("V", 1)),
            _ => format!("host({})", self.number(next)),
        }
    }

    /// A call of any function from numbers to a number.
    fn builtin(&mut self, depth: u32) -> String {
        let numeric = |builtin: &&ordain_builtins::Builtin| {
            matches!(builtin.body, Body::Math(_) | Body::Arith(_)) && builtin.name != "chance"
        };
        let builtin = self.dice.pick(&table::all().filter(numeric).collect::<Vec<_>>());
        let args: Vec<_> = builtin.params.iter().map(|_| self.number(depth.min(1))).collect();
        format!("{}({})", builtin.name, args.join(", "))
    }

    pub fn truth(&mut self, depth: u32) -> String {
        if depth > 0 && self.turns_to_collections() {
            return self.collection_truth();
        }
        let next = depth.saturating_sub(1);
        let choices = if depth == 0 {
            6
        } else if self.plain {
            13
        } else {
            16
        };
        match self.dice.below(choices) {
            0 if self.is_layered && self.dice.one_in(3) => self.has(),
            0 => self.field(&["b"]),
            1 if let Some(name) = self.variable("bool") => name,
            1 | 2 => self.dice.pick(&["chance(2)", "chance(5)", "gb", "true"]).into(),
            3 => format!("({} {} \"b\")", self.field(&["t"]), self.dice.pick(&["==", "!=", ">"])),
            4..9 => format!(
                "({} {} {})",
                self.number(next.min(1)),
                self.dice.pick(&["<", "<=", ">", ">=", "==", "!="]),
                self.number(next)
            ),
            9 | 10 => format!(
                "({} {} {})",
                self.truth(next),
                self.dice.pick(&["and", "or", "xor"]),
                self.truth(next)
            ),
            11 => format!(
                "(not {} in {})",
                self.number(next),
                self.dice.pick(&["[0, 1, 2]", "-1..3"])
            ),
            12 => match self.any_entity() {
                (entity, "N") if self.dice.one_in(2) => format!("({entity} != \"n1\")"),
                (entity, _) => format!("({entity} != none)"),
            },
            13 => format!("({} == \"s1\")", self.field(&["s"])),
            _ => {
                let name = self.dice.pick(&["any", "all"]);
                self.fold(name, None, |inner| inner.truth(next))
            }
        }
    }

    pub fn member(&mut self, depth: u32) -> String {
        if depth > 0 && self.turns_to_collections() {
            return self.collection_member();
        }
        match self.dice.below(2 + 3 * depth as usize) {
            0 => self.dice.pick(&["T.a", "T.b", "T.d"]).into(),
            1 => self.field(&["t"]),
            2 => format!("MEMBERS[{}]", self.index()),
            3 => self.chain(|arm| arm.member(0)),
            _ => format!("if({}, {}, \"c\")", self.truth(0), self.member(0)),
        }
    }

    pub fn text(&mut self) -> String {
        format!(
            "\"s{{{}}}{}\"",
            self.number(0),
            if self.dice.one_in(3) {
                format!("{{{}}}", self.any_entity().0)
            } else {
                String::new()
            }
        )
    }

    pub fn list(&mut self) -> String {
        match self.variable("list") {
            Some(name) if self.dice.one_in(2) => name,
            _ => format!("[{}, 2, {}]", self.number(0), self.number(0)),
        }
    }
}
