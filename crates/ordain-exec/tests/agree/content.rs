//! Random content, held items, stats of situations, standing and unique modifiers, and actions.

use super::declarations::REACHES;
use crate::exprs::{Generator, KINDS};

/// The fields that every kind gains.
const FIELDS: &str = "held one: I; held bag: set I; held pile: [I]; held worn: I by T
  stat g(foe: V, flag: bool): number = 4; by_item: decimal(1) by I = 1.5";

/// Gives an entity its first items.
const EQUIP: &str = "one = find(I, chance(3)); bag = I where chance(3); pile = [pick(I), pick(I)]; worn[t] = pick(I)";

/// Conditions that neither draw nor read a stat. Some fault.
const CONDITIONS: [&str; 6] =
    ["b", "x > 0", "1 / i > 0", "t != \"a\"", "gi % 2 == 1", "count(every R where b) < 3"];

/// Statements that fault for some entities, and so undo their action.
const RISKS: [&str; 5] =
    ["x += 1 / i", "y = one.price", "gx = 1 / (id % 3)", "log 1 / x", "i += 1"];

impl Generator {
    /// Whether the next statement or formula should be one of this module's.
    pub fn turns_to_content(&mut self) -> bool {
        self.has_content && self.dice.one_in(6)
    }

    pub fn content_declarations(&mut self) -> String {
        // No item uses the functions of items, as that would be recursion.
        self.has_content = false;
        let mut text = format!("content I {{\nprice: int = 2\n{}}}\n", self.logic(true));
        for item in 0..self.dice.pick(&[3, 5, 40]) {
            let (price, logic) = (self.dice.below(9), self.logic(false));
            text += &format!("I \"i{item}\" {{\nprice = {price}\n{logic}}}\n");
        }
        if self.dice.one_in(3) {
            text += "disable I \"i2\"\n";
        }
        self.has_content = true;
        for (kind, reaches) in REACHES {
            text += &format!("extend kind {kind} {{\n  {FIELDS}\n}}\n");
            text += &format!("setup {{ {kind} where chance(2) {{ {EQUIP} }} }}\n");
            let (condition, rest) = (self.dice.pick(&CONDITIONS), self.modifier(reaches, "h.i"));
            text +=
                &format!("modifier standing{kind} on every {kind} as h where {condition} {rest}");
        }
        for kind in KINDS {
            text += &self.action(kind, "inner", "");
            let nested = self.dice.pick(&["take inner@(item, 1)", "take best of inner@", "i -= 1"]);
            text += &self.action(kind, "outer", &nested.replace('@', kind));
        }
        let (kind, pick) = (self.dice.pick(&KINDS), self.dice.pick(&["any", "best"]));
        text + &format!("rule ai {{ {kind} limit 30 {{ take {pick}; x += k / 9 }} }}\n")
    }

    /// The function, the effect and the modifiers of the content, or those that one item has.
    fn logic(&mut self, is_common: bool) -> String {
        let mut text = String::new();
        if is_common || self.dice.one_in(3) {
            text += &self.scoped(|inner| {
                let start = if is_common { "price" } else { inner.dice.pick(&["0", "super(1)"]) };
                let param = inner.bind("number");
                format!("fn worth({param}: number) = {start} + {}\n", inner.number(1))
            });
        }
        if is_common || self.dice.one_in(3) {
            text += &self.scoped(|inner| {
                let params = format!("{}: V, {}: number", inner.bind("V"), inner.bind("number"));
                format!("effect used({params}) {}\n", inner.block(0, false))
            });
        }
        for _ in 0..self.dice.below(3) {
            let (kind, reaches) = self.dice.pick(&REACHES);
            text += &format!("modifier on {kind} as h {}", self.modifier(reaches, "this.price"));
        }
        if !is_common {
            // Many items then have lines with one condition.
            let amount = self.dice.pick(&["+= 1", "+= 0.3", "-= 2", "+= 10%", "*= 1.1"]);
            let condition = self.dice.pick(&["b", "1 / i > 0", "flag and foe.b"]);
            text += &format!("modifier on {} {{ g {amount} if {condition} }}\n", KINDS[0]);
        }
        text
    }

    /// The end of a modifier's head, and its lines.
    fn modifier(&mut self, reaches: &[&str], own: &str) -> String {
        let unique = self.dice.pick(&["", "", "unique "]);
        let situational = self.dice.pick(&[
            "g += 2",
            "g += foe.x if flag",
            "g += 50% if flag and foe.b",
            "g *= foe.g / i if foe != none",
        ]);
        let scope = self.dice.pick(reaches);
        let lines = self.lines(reaches, own);
        format!("{unique}{{ {lines}; {situational}; {scope} {{ g -= {own} if flag }} }}\n")
    }

    fn action(&mut self, kind: &'static str, name: &str, nested: &str) -> String {
        self.scoped(|inner| {
            inner.open.push(kind);
            let (own, amount) = (inner.bind(kind), inner.bind("number"));
            let range = inner.dice.pick(&["[1]", "[0, 1]", "[i, 1 / x]", "1..item.price % 3"]);
            let [offered, required] = [(); 2].map(|()| inner.dice.pick(&CONDITIONS));
            let weight = inner.dice.pick(&["1", "x", "item.worth(i)", "random()", "k / i"]);
            let (province, risk) = (inner.entity("V", 0), inner.dice.pick(&RISKS));
            let order = if inner.is_layered { inner.order() } else { String::new() };
            format!(
                "action {name}{kind}(item: I, {amount}: number from {range}) on {kind} as {own} \
                 where item.id < 5 and ({offered} or item in bag) {{\n\
                 require {required} or item.price > {amount} else \"no {{item}}\"\nweight {weight}\n\
                 bag += item\n{order}\n{nested}\nif chance(2) {}\nitem.used({province}, {amount})\n{risk}\n}}\n",
                inner.block(1, false)
            )
        })
    }

    /// `may_call` is false where an action or the effect of an item could call itself.
    pub fn content_statement(&mut self, may_call: bool) -> String {
        let ((entity, kind), item) = (self.any_entity(), self.item());
        let op = self.dice.pick(&["+=", "-="]);
        if self.dice.one_in(4) {
            return self.for_each_item(&entity, op);
        }
        match self.dice.below(if may_call { 10 } else { 4 }) {
            0 => format!("{entity}.one = {item}"),
            1 | 2 => format!("{entity}.{} {op} {item}", self.dice.pick(&["bag", "pile"])),
            3 => format!("{entity}.worn[{}] = {item}", self.member(0)),
            4 | 5 => format!("{item}.used({}, {})", self.entity("V", 0), self.number(1)),
            6 => format!("if can(outer{kind}({item}, 1), {entity}) {{ {} }}", self.arithmetic()),
            _ => {
                let take = self.dice.pick(&["any", "best", "any of inner@", "outer@(\"i1\", 1)"]);
                let take = format!("take {}", take.replace('@', kind));
                if entity == "it" { take } else { format!("{entity} {{ {take} }}") }
            }
        }
    }

    fn for_each_item(&mut self, entity: &str, op: &str) -> String {
        let filter = self.dice.pick(&["", "", " where price > 2", " where 1 / by_item[c] > 0.3"]);
        let mut line = || {
            let target = self.dice.pick(&["by_item[c]", "by_item[c]", "x", "y", "gx"]);
            let value = self.dice.pick(&["by_item[c] * i", "1 / price", "price / i", "1e308"]);
            format!("{target} {op} {value}")
        };
        let (first, second) = (line(), line());
        format!("{entity} {{ every I as c{filter} {{ {first}; {second} }}; by_item *= 1.1 }}")
    }

    fn item(&mut self) -> String {
        match self.dice.below(5) {
            0 => "I[\"i1\"]".into(),
            1 => "pick(I)".into(),
            _ => self.field(&["one", "one", "pile[0]", "worn[\"a\"]"]),
        }
    }

    pub fn content_number(&mut self) -> String {
        match self.dice.below(10) {
            8 => format!(
                "sum(every I as c, {}[c] / price)",
                self.without_it(|own| own.field(&["by_item"]))
            ),
            9 => format!(
                "choose(every I as c where price > 2, {}[c]).price",
                self.without_it(|own| own.field(&["by_item"]))
            ),
            0 => format!("{}.price", self.item()),
            1 | 2 => format!("{}.worth({})", self.item(), self.number(0)),
            3 => format!("{}({}, {})", self.field(&["g"]), self.entity("V", 0), self.truth(0)),
            4 => format!("sum({}, price)", self.field(&["bag", "pile"])),
            5 => {
                let (entity, kind) = self.any_entity();
                let name = if self.dice.one_in(2) { "stacks" } else { "ticks_left" };
                format!("({name}(standing{kind}, {entity}) + 1)")
            }
            _ => self.field(&["k", "g"]),
        }
    }
}
