//! Random statements and whole programs, as text.

use crate::exprs::{Generator, KINDS, LINKS};

/// Returns the shared declarations and setup, for the given numbers of nations, provinces and pops
/// per province (on average).
pub fn world([nations, provinces, pops]: [usize; 3]) -> String {
    let sizes =
        format!("const NATIONS = {nations}\nconst PROVINCES = {provinces}\nconst POPS = {pops}");
    format!("{}\n{sizes}\n", include_str!("world.ord"))
}

impl Generator {
    pub fn program(mut self) -> String {
        let sizes =
            [self.dice.pick(&[1, 3, 6]), self.dice.pick(&[2, 9, 40]), self.dice.pick(&[1, 6, 40])];
        let mut text = world(sizes);
        if self.has_large_parts {
            text += &self.large_declarations();
        }
        if self.has_collections {
            text += &self.collection_declarations();
        }
        if self.has_content {
            text += &self.content_declarations();
        }
        text += &self.scoped(|effect| {
            let params = format!("{}: V, {}: number", effect.bind("V"), effect.bind("number"));
            format!("effect act({params}) {}\n", effect.block(1, false))
        });
        for kind in KINDS {
            text += &self.scoped(|effect| {
                effect.plain = true;
                let (own, amount) = (effect.bind(kind), effect.bind("number"));
                let (field, op) = (effect.dice.pick(&["x", "y", "i"]), effect.dice.pick(&["=", "+=", "-=", "*=", "/="]));
                let (value, condition, more) = (effect.number(1), effect.truth(0), effect.arithmetic());
                effect.plain = false;
                format!("effect small{kind}({own}: {kind}, {amount}: number) {{ let a = {value}; {own}.{field} {op} a; if {condition} {{ {more} }} }}\n")
            });
        }
        for kind in KINDS {
            text += &self.scoped(|effect| {
                let own = effect.bind(kind);
                effect.open.push(kind);
                let inner = format!("{} {{ {} }}", effect.set(None), effect.arithmetic());
                effect.open.truncate(1);
                effect.variables.truncate(1);
                let first = effect.arithmetic();
                format!("effect open{kind}({own}: {kind}) {{ {own} {{ {first}; {inner} }} }}\n")
            });
        }
        if self.is_layered {
            text += &self.declarations();
        }
        if self.dice.one_in(2) {
            // A few moves leave the table fragmented, and many moves trigger a compaction.
            let share = self.dice.pick(&[2, 5, 20]);
            text += &format!("rule cede {{ V where chance({share}) {{ n = pick(every N) }} }}\n");
        }
        if self.dice.one_in(2) {
            text += &format!("rule turns {{ {} }}\n", self.turns());
        }
        for rule in 0..3 {
            let scope = self.scoped(|rule| format!("{} {}", rule.set(None), rule.block(2, true)));
            text += &format!(
                "rule whole{rule} {{ {scope} }}\nrule single{rule} {}\n",
                self.block(2, true)
            );
        }
        text
    }

    /// Generates a `one by one` that reads an aggregate, and then may change the aggregate's
    /// inputs.
    fn turns(&mut self) -> String {
        self.scoped(|inner| {
            let head = inner.set(None);
            let kind = inner.dice.pick(&KINDS);
            let fold = inner.dice.pick(&["sum", "sum", "avg", "max"]);
            let total = inner.scoped(|terms| {
                let set = terms.set(Some(kind));
                let field = terms.dice.pick(&["x", "x", "y", "i", "k", "id"]);
                format!("{fold}({set}, it.{field} + {})", terms.number(0))
            });
            let changes: Vec<_> = (0..=inner.dice.below(2)).map(|_| inner.change(kind)).collect();
            let (changes, sometimes) = (changes.join("; "), inner.dice.pick(&["true", "chance(3)"]));
            format!("{head} limit 40 one by one {{\nemit seen(it, {total})\nif {sometimes} {{ {changes} }}\n}}")
        })
    }

    /// Generates a statement that changes entities of `kind`, such as a store, a call or a spawn.
    fn change(&mut self, kind: &'static str) -> String {
        let entity = self.entity(kind, 1);
        match self.dice.below(10) {
            _ if self.turns_to_collections() => self.collection_statement(),
            _ if self.turns_to_content() => self.content_statement(true),
            0 | 1 => format!("{entity}.{} += 1", self.dice.pick(&["x", "y", "i", "k"])),
            2 => format!("small{kind}({entity}, 2)"),
            3 => format!("open{kind}({entity})"),
            4 => self.scoped(Self::spawn),
            5 => format!("every {kind} where chance(9) limit 1 {{ destroy }}"),
            6 => format!("every {kind} where id % 3 == 0 {{ x += 1; b = not b }}"),
            7 if self.is_layered => self.order(),
            _ => self.store(),
        }
    }

    /// Generates a block. `may_call` is false inside the effect `act`, which must not call itself.
    pub fn block(&mut self, depth: u32, may_call: bool) -> String {
        let plain = self.plain;
        self.plain |= self.dice.one_in(2);
        let mut lines = self.scoped(|inner| {
            (0..=inner.dice.below(4)).map(|_| inner.statement(depth, may_call)).collect::<Vec<_>>()
        });
        self.plain = plain;
        match self.open.last() {
            Some(&"P" | &"S") if self.dice.one_in(25) => lines.push("destroy".into()),
            Some(_) if self.dice.one_in(8) => lines.insert(0, "if chance(12) { destroy }".into()),
            _ => {}
        }
        format!("{{\n{}\n}}", lines.join("\n"))
    }

    fn statement(&mut self, depth: u32, may_call: bool) -> String {
        if self.turns_to_collections() {
            return self.collection_statement();
        }
        if self.turns_to_content() {
            return self.content_statement(may_call);
        }
        if self.is_layered && self.dice.one_in(6) {
            return self.order();
        }
        let choices = if depth == 0 {
            12
        } else if self.plain {
            15
        } else {
            27
        };
        match self.dice.below(choices) {
            0 if self.dice.one_in(2) => {
                let (entity, kind) = self.any_entity();
                format!("small{kind}({entity}, {})", self.number(1))
            }
            1 if may_call && self.dice.one_in(2) => {
                let (entity, kind) = self.any_entity();
                format!("open{kind}({entity})")
            }
            0..7 => self.arithmetic(),
            7 | 8 => self.store(),
            9..12 => self.binding(),
            12 if self.dice.one_in(2) => {
                let arms = self.cases().into_iter();
                let arms = arms.map(|case| format!("if {case} {{ {} }}", self.arithmetic()));
                let chain = arms.collect::<Vec<_>>().join(" else ");
                format!("{chain} else {}", self.block(0, may_call))
            }
            12..15 => {
                let mut text = format!("if {} {}", self.truth(2), self.block(depth - 1, may_call));
                if self.dice.one_in(3) {
                    text +=
                        &format!(" else if {} {}", self.truth(1), self.block(depth - 1, may_call));
                }
                if self.dice.one_in(2) {
                    format!("{text} else {}", self.block(depth - 1, may_call))
                } else {
                    text
                }
            }
            15..21 => self.scoped(|inner| {
                format!("{} {}", inner.scope_head(), inner.block(depth - 1, may_call))
            }),
            21 => format!("repeat {} % 3 {}", self.number(0), self.block(depth - 1, may_call)),
            22 | 23 if may_call => format!("act({}, {})", self.entity("V", 1), self.number(1)),
            22..25 => self.spawn(),
            25 => format!("log {}", self.text()),
            _ => format!("emit seen({}, {})", self.any_entity().0, self.number(1)),
        }
    }

    pub fn arithmetic(&mut self) -> String {
        let target = match self.dice.below(8) {
            0 => self.dice.pick(&["gx", "gi"]).into(),
            _ => format!(
                "{}.{}",
                self.any_entity().0,
                self.dice.pick(&["x", "x", "x", "y", "y", "i", "i", "k"])
            ),
        };
        let op = self.dice.pick(&["=", "=", "+=", "+=", "+=", "-=", "*=", "/="]);
        let percent = if op == "+=" && self.dice.one_in(5) { "%" } else { "" };
        format!("{target} {op} {}{percent}", self.number(2))
    }

    fn store(&mut self) -> String {
        let (entity, kind) = self.any_entity();
        let links: Vec<_> = LINKS.into_iter().filter(|link| link.0 == kind).collect();
        let (_, link, target) = self.dice.pick(&links);
        match self.dice.below(6) {
            0 | 1 => format!("{entity}.b = {}", self.truth(2)),
            2 => format!("{entity}.t = {}", self.member(1)),
            3 => format!("{entity}.s = {}", self.text()),
            _ => format!("{entity}.{link} = {}", self.entity(target, 1)),
        }
    }

    fn binding(&mut self) -> String {
        let (value, ty) = match self.dice.below(8) {
            _ if !self.plain && self.turns_to_large_parts() => (self.few("V"), "provinces"),
            0 => (self.truth(1), "bool"),
            1 => self.any_entity(),
            2 if !self.plain => (self.list(), "list"),
            3 => (self.number(0), "number"),
            _ => (self.number(2), "number"),
        };
        format!("let {} = {value}", self.bind(ty))
    }

    fn scope_head(&mut self) -> String {
        let (source, kind) = match self.dice.below(12) {
            _ if self.turns_to_collections() => self.collection_scope(),
            0 | 1 => self.any_entity(),
            2 => (format!("ensure S[{}, {}]", self.entity("N", 1), self.member(0)), "S"),
            3 => return format!("every {} as {}", self.list(), self.bind("number")),
            4 => {
                let kind = self.dice.pick(&KINDS);
                (format!("every [{}, {}]", self.entity(kind, 0), self.entity(kind, 1)), kind)
            }
            _ => {
                let (limit, mut head) = (self.number(0), self.set(None));
                let is_sorted = self.dice.one_in(4);
                if is_sorted {
                    head +=
                        &format!(" order by {}{}", self.number(1), self.dice.pick(&["", " desc"]));
                }
                if is_sorted && self.dice.one_in(2) {
                    head += &format!(" limit {}", self.dice.pick(&[1, 3, 16, 17, 50]));
                } else if self.dice.one_in(5) {
                    head += &format!(" limit {limit}");
                }
                return if self.dice.one_in(6) { format!("{head} one by one") } else { head };
            }
        };
        self.open.push(kind);
        format!("{source} as {}", self.bind(kind))
    }

    fn spawn(&mut self) -> String {
        let (kind, own) = match self.dice.below(4) {
            0 => ("V", format!("n = {}", self.entity("N", 1))),
            1 => ("R", format!("up = {}; i = {}", self.entity("R", 1), self.number(1))),
            _ => ("P", format!("v = {}", self.entity("V", 1))),
        };
        let value = self.number(1);
        format!("spawn {kind} as {} {{ {own}; x = {value} }}", self.bind(kind))
    }
}
