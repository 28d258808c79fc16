//! Random uses of sets, lists, keyed fields, searches, `match`, `transfer` and formula bounds.

use crate::exprs::{Generator, KINDS};

/// The fields that every kind gains. The bounds of `m` are chosen for each kind.
const FIELDS: &str = "es: set V; ls: [V]; ts: set T; q: [decimal(1)] in ..1e6
  w: int by T = 3 in -20..500; u: number by T; f: T by T; stat z: number by T = [1, 2, 3, 4]";
const BOUNDS: [&str; 7] =
    ["0..i", "x..k", "0..gi", "..d", "0..count(es)", "-1 / i..z[t]", "0..sum(w)"];

const SHARED: &str = "\
extend kind N { foes: mutual set N }
global gs: set V
global gw: decimal(2) by T in 0..
fn stepped(p: number, of: T) {
  let a = p / 2
  let _unread = 1 / p
  match of { \"a\", \"c\" => a; \"b\" => -a; \"d\" => gx }
}
fn shared(a: V, of: V) = count(a.ts where it in of.ts) + max(a.q, it / of.i, 0) + sum(a.ls where x > of.x, y)
fn beyond(of: N, p: number) = avg(of.es where x > p, 1 / i)
setup {
  N { foes += pick(every N); es = V where b }
  V { es = [pick(every V), pick(every V)]; ls = es + es; ts += t; q = [x, y]; gs += pick(every V) }
  P { es += [v, home]; ts = [t, pick(T)]; q += i; w[t] = i; u = x }
}
";

/// The triggers of reactions, each with a formula to show. The reactions only emit, so they cause no others.
const TRIGGERS: [(&str, &str); 7] = [
    ("N.foes", "foes"),
    ("V.es", "es"),
    ("V.ls", "ls"),
    ("P.q", "q"),
    ("V.w[key]", "key"),
    ("N.z[key]", "z[key]"),
    ("V.m", "m"),
];

impl Generator {
    /// Whether the next statement or formula should be one of this module's.
    pub fn turns_to_collections(&mut self) -> bool {
        self.has_collections && self.dice.one_in(5)
    }

    pub fn collection_declarations(&mut self) -> String {
        let mut text = String::from(SHARED);
        for kind in KINDS {
            // A field that a bound reads is stored outside passes, so most kinds have fixed bounds.
            let bounds = if self.dice.one_in(3) { self.dice.pick(&BOUNDS) } else { "0..30" };
            let ty = self.dice.pick(&["int", "decimal(1)", "number"]);
            text += &format!("extend kind {kind} {{\n  {FIELDS}\n  m: {ty} = 9 in {bounds}\n}}\n");
            let line = self.dice.pick(&[
                "z[\"b\"] += x",
                "z[t] *= 2",
                "z += 10%",
                "every T as g where g in ts { z[g] += w[g] / i }",
            ]);
            text += &format!("modifier keyed{kind} on {kind} while b {{ {line} }}\n");
        }
        for _ in 0..self.dice.below(3) {
            let (trigger, now) = self.dice.pick(&TRIGGERS);
            text += &format!("on {trigger} changed {{ emit differs(it, old, {now}) }}\n");
        }
        text
    }

    pub fn collection_statement(&mut self) -> String {
        let (entity, kind) = self.any_entity();
        let op = self.dice.pick(&["+=", "+=", "-="]);
        let any_op = self.dice.pick(&["=", "+=", "+=", "-=", "*=", "/="]);
        let holder = self.dice.pick(&["es", "es", "ls"]);
        match self.dice.below(15) {
            0 => format!("{entity}.{holder} {op} {}", self.entity("V", 1)),
            1 => format!("{entity}.{holder} {} {}", self.dice.pick(&["=", op]), self.provinces()),
            2 if kind == "N" => format!("{entity}.foes = [{}, gn]", self.entity("N", 1)),
            2 => format!("{}.foes {op} {}", self.entity("N", 1), self.entity("N", 1)),
            3 => format!("{entity}.ts {op} {}", self.member(1)),
            4 => format!("{entity}.q {op} {}", self.number(1)),
            5 if self.dice.one_in(2) => format!("gs {op} {}", self.entity("V", 1)),
            5 => format!("{entity}.q = {}", self.list()),
            6 | 7 => format!("{} {any_op} {}", self.account(&["m", "k"]), self.number(1)),
            8 if self.dice.one_in(2) => {
                format!("{entity}.f[{}] = {}", self.member(0), self.member(1))
            }
            8 if self.dice.one_in(4) => {
                let term = self.without_it(|own| own.number_of("g"));
                format!("{entity}.u {any_op} map(every T as g, {term})")
            }
            8 if self.dice.one_in(3) => {
                let [a, b] = [(); 2].map(|()| self.number(0));
                format!("{entity}.u {any_op} [{a}, 2, {b}, 0.5]")
            }
            8 => format!("{entity}.w {any_op} {}", self.field(&["x", "w", "u", "z", "q"])),
            9..12 => {
                let lines: Vec<_> = (0..=self.dice.below(2)).map(|_| self.keyed_line()).collect();
                let filter = match self.dice.one_in(3) {
                    true => format!(" where {}", self.without_it(|own| own.truth_of("g"))),
                    false => String::new(),
                };
                format!("every T as g{filter} {{ {} }}", lines.join("; "))
            }
            12 => self.over_keys(),
            _ => self.transfer(),
        }
    }

    /// A statement that keeps a member in a variable, or opens a scope inside one over the keys.
    fn over_keys(&mut self) -> String {
        let op = self.dice.pick(&["=", "+=", "*=", "/="]);
        let (column, value) = (self.dice.pick(&["w", "u"]), self.dice.pick(&["x", "0.5", "1 / i"]));
        let family = self.dice.pick(&["P", "P by home", "every P where v == town"]);
        let joint = if family.contains("where") { "and" } else { "where" };
        let total = format!("sum({family} {joint} t == own, {value})");
        match self.dice.below(5) {
            0 => format!("every T as own {{ every P {{ {column}[own] {op} u[own] + {value} }} }}"),
            1 => format!("every V as town {{ every T as own {{ {column}[own] {op} {total} }} }}"),
            2 => format!("every V as town {{ {column} {op} map(every T as own, {total}) }}"),
            _ => self.scoped(|own| {
                let fold = own.dice.pick(&["choose", "pick"]);
                let found = own.over_members(fold, &[Self::number_of]);
                let (name, [a, b]) = (own.bind("optional"), [(); 2].map(|()| own.field(&["u"])));
                format!(
                    "if true {{ let {name} = {found}; {a}[{name}] += index(T, {name})
                     if {name} == none {{ {b} += 1 }} }}"
                )
            }),
        }
    }

    /// The range of one side may not read the other, so `m` is paired only with what no bound reads.
    fn transfer(&mut self) -> String {
        let is_bounded = self.dice.one_in(3);
        let [from, to] = [(); 2].map(|()| match is_bounded {
            true if self.dice.one_in(3) => "gw[\"b\"]".into(),
            true => self.field(&["m"]),
            false => self.account(&["x", "y", "k"]),
        });
        format!("transfer {} from {from} to {to}", self.number(1))
    }

    /// A statement for a scope over the keys, whose key is `g`.
    fn keyed_line(&mut self) -> String {
        let target = match self.dice.below(6) {
            0 => self.dice.pick(&["gw[g]", "gi", "gn.x"]).into(),
            1 => self.field(&["x", "y", "i", "u[\"a\"]"]),
            _ => self.field(&["w[g]", "u[g]", "z[g]"]),
        };
        let read = self.field(&["w[g]", "u[g]", "z[g]", "u[\"a\"]", "i"]);
        let (op, join) =
            (self.dice.pick(&["=", "+=", "-=", "*="]), self.dice.pick(&["+", "*", "/"]));
        let value = format!("{read} {join} {}", self.number(0));
        match self.dice.below(6) {
            2 => {
                let [from, to] = [(); 2].map(|()| self.field(&["w[g]", "u[g]", "y"]));
                format!("transfer {value} from {from} to {}", self.dice.pick(&[&*to, "gw[g]"]))
            }
            0 => format!("if {} {{ {target} {op} {value} }}", self.truth_of("g")),
            1 => self.scoped(|own| {
                let name = own.bind("term");
                format!("let {name} = {value}; {target} {op} {name}")
            }),
            _ => format!("{target} {op} {value}"),
        }
    }

    /// A place that holds a number: one key of a keyed field, or one of the `plain` fields.
    fn account(&mut self, plain: &[&str]) -> String {
        match self.dice.below(6) {
            0 => format!("gw[{}]", self.member(0)),
            1 | 2 => format!("{}[{}]", self.field(&["w", "u", "z"]), self.member(0)),
            _ => self.field(plain),
        }
    }

    /// The head of a scope over a set or a list, and the kind of its elements.
    pub fn collection_scope(&mut self) -> (String, &'static str) {
        (format!("every {}", self.field(&["es", "es", "ls"])), "V")
    }

    /// A list of provinces.
    fn provinces(&mut self) -> String {
        let next = self.dice.pick(&["es", "ls", "es where b", "es where 1 / i > 0", "owner.es"]);
        let [from, to] = [(); 2].map(|()| self.entity("V", 0));
        match self.dice.below(9) {
            0..3 => self.field(&["es", "ls"]),
            3 => format!("[{from}, {to}]"),
            4 => format!("reach({}, {next}, {})", self.field(&["es"]), self.number(0)),
            5 => format!("{}({from}, {next})", self.dice.pick(&["reach", "walk"])),
            6 => format!("path({from}, {to}, {next})"),
            7 => format!("path({from}, {to}, {next}, {})", self.dice.pick(&["y", "abs(x)", "x"])),
            _ => format!("flatten(map({}, es))", self.field(&["es"])),
        }
    }

    pub fn collection_number(&mut self, depth: u32) -> String {
        if self.dice.one_in(4) {
            return self.number_of_members(depth);
        }
        match self.dice.below(if self.plain { 8 } else { 15 }) {
            0 | 1 => self.account(&["m", "k"]),
            2 => format!("count({})", self.field(&["es", "ls", "ts", "q"])),
            3 => match self.dice.below(3) {
                0 => format!("GRID[{}][{}]", self.index(), self.index()),
                1 => format!("RAGGED[{}][{}][{}]", self.index(), self.index(), self.index()),
                _ => format!("{}[{}]", self.field(&["q"]), self.index()),
            },
            4 => self.arms(|arm| arm.number(depth)),
            5 => {
                let [subject, a, b, c] = [(); 4].map(|()| self.number(0));
                format!("match {subject} {{ 0, 1 => {a}; -9..2.5 => {b}; else => {c} }}")
            }
            6 => format!("curve({}, [[-1, 4], [0, 0.1], [0, 2], [7, 1e300]])", self.number(depth)),
            7 => format!("stepped({}, {})", self.number(depth), self.member(0)),
            8..11 => {
                let fold = self.dice.pick(&["sum", "sum", "avg", "max", "product"]);
                let filter = self.dice.pick(&["", "", " where b", " where it in gs"]);
                let term = self.dice.pick(&["x", "y", "1 / i", "w[t]", "k", "sum(es, x)"]);
                format!("{fold}({}{filter}, {term})", self.field(&["es", "es", "ls"]))
            }
            11 => format!("sum({})", self.field(&["w", "u", "z", "q"])),
            12 => format!("shared({}, {})", self.entity("V", 0), self.entity("V", 0)),
            13 => format!("beyond({}, {})", self.entity("N", 0), self.number(0)),
            _ if self.dice.one_in(3) => format!("count({})", self.provinces()),
            _ => format!("sum({}, id * x)", self.provinces()),
        }
    }

    pub fn collection_truth(&mut self) -> String {
        if self.dice.one_in(5) {
            let fold = self.dice.pick(&["any", "all"]);
            return self.over_members(fold, &[Self::truth_of]);
        }
        match self.dice.below(if self.plain { 4 } else { 6 }) {
            0 => format!("({} in {})", self.member(0), self.field(&["ts"])),
            1 => format!("({} in {})", self.entity("V", 0), self.field(&["es"])),
            2 => format!("({} not in gn.foes)", self.entity("N", 0)),
            3 => format!("({})", self.arms(|arm| arm.truth(0))),
            4 => format!("any({}, b)", self.field(&["es"])),
            _ => format!("({} in {})", self.entity("V", 0), self.provinces()),
        }
    }

    pub fn collection_member(&mut self) -> String {
        match self.dice.below(7) {
            5 => self.over_members("pick", &[Self::number_of]),
            6 => self.over_members("pick", &[]),
            3 => self.over_members("choose", &[Self::number_of]),
            4 => self.over_members("find", &[Self::truth_of]),
            0 => format!("{}[{}]", self.field(&["f"]), self.member(0)),
            1 => format!("{}[{}]", self.field(&["ts"]), self.index()),
            _ => self.arms(|arm| arm.member(0)),
        }
    }

    fn number_of_members(&mut self, depth: u32) -> String {
        match self.dice.below(8) {
            0 => self.over_members("count", &[]),
            1 => self.over_members("avg", &[Self::number_of, Self::number_of]),
            2 => {
                let least = self.over_members("min", &[Self::number_of]);
                format!("{}, {})", &least[..least.len() - 1], self.number(depth))
            }
            3 => {
                let fold = self.dice.pick(&["sum", "avg", "max", "product"]);
                format!("{fold}({})", self.field(&["w", "u"]))
            }
            _ => {
                let fold = self.dice.pick(&["sum", "sum", "avg", "min", "max", "product"]);
                self.over_members(fold, &[Self::number_of])
            }
        }
    }

    /// An aggregate over members of the enum, of which there may be more than a sum has lanes.
    fn over_members(&mut self, fold: &str, terms: &[fn(&mut Self, &str) -> String]) -> String {
        self.scoped(|own| {
            let set = match own.dice.below(6) {
                0 => Some(own.field(&["f"]))
                    .filter(|it| !it.starts_with("if"))
                    .unwrap_or("gn.f".into()),
                1 => "[T.d, T.a, T.b, T.a, T.c, T.d, T.b]".into(),
                2 => format!("[{}, T.c, {}]", own.member(0), own.member(0)),
                _ => "T".into(),
            };
            let key = own.bind("member");
            let mut text = format!("{fold}(every {set} as {key}");
            if own.dice.one_in(2) {
                text += &format!(" where {}", own.without_it(|own| own.truth_of(&key)));
            }
            terms
                .iter()
                .for_each(|term| text += &format!(", {}", own.without_it(|own| term(own, &key))));
            text + ")"
        })
    }

    /// Among members, `it` is the member, and not the entity that other formulas take it for.
    pub fn without_it(&mut self, formula: impl Fn(&mut Self) -> String) -> String {
        let has_it =
            |text: &String| text.split(|c: char| !c.is_alphanumeric()).any(|word| word == "it");
        std::iter::repeat_with(|| formula(self).replace("it.", ""))
            .find(|text| !has_it(text))
            .unwrap()
    }

    fn number_of(&mut self, key: &str) -> String {
        let join = self.dice.pick(&["+", "*", "/"]);
        format!("{}[{key}] {join} {}", self.field(&["w", "u", "z"]), self.number(0))
    }

    fn truth_of(&mut self, key: &str) -> String {
        match self.dice.below(3) {
            0 => format!("{key} in {}", self.field(&["ts"])),
            1 => format!("{key} != {}", self.member(0)),
            _ => format!("{} > {}", self.number_of(key), self.number(0)),
        }
    }

    /// A `match` over the enum.
    fn arms(&mut self, mut arm: impl FnMut(&mut Self) -> String) -> String {
        let patterns: &[&str] = self.dice.pick(&[
            &["\"a\"", "\"b\"", "\"c\"", "\"d\""][..],
            &["\"d\", \"a\"", "T.b", "else"],
            &["else"],
        ]);
        let arms: Vec<_> = patterns.iter().map(|head| format!("{head} => {}", arm(self))).collect();
        format!("match {} {{ {} }}", self.member(0), arms.join("; "))
    }
}
