//! Random uses of large functions and `match`es, of aggregates over lists, and of joins that an
//! index serves in other ways than by equality.

use crate::exprs::{Generator, LINKS};

impl Generator {
    /// Whether the next formula or join should be one of this module's.
    pub fn turns_to_large_parts(&mut self) -> bool {
        self.has_large_parts && self.dice.one_in(5)
    }

    /// Declares `long`, which is too large to inline, and `wide`, `broad` and `vast`, whose arms are too
    /// large to compute for every row. Those of `broad` are plain, and those of `vast` once one is chosen.
    pub fn large_declarations(&mut self) -> String {
        let terms = |count: usize| {
            let terms = (0..count).map(|at| format!("abs(p - {at}) * 0.5"));
            terms.collect::<Vec<_>>().join(" + ")
        };
        let arms = |size: usize, rests: [&str; 3]| {
            let [a, b, c] = rests.map(|rest| format!("{} + {rest}", terms(size)));
            format!("match of {{ \"a\" => {a}; \"b\" => {b}; \"c\" => {c}; else => 7 }}")
        };
        let rests =
            ["crowd(at)", "sum(every P where home == at, 1 / i)", "long(p, at.owner.rival)"];
        format!(
            "fn long(p: number, realm: N) = {} + sum(every V where owner == realm, x) / realm.i\n\
             fn wide(p: number, of: T, at: V) = {}\nfn broad(p: number, of: T, at: V) = {}\n\
             fn vast(p: number, of: T, at: V) = {}\n",
            terms(150),
            arms(60, rests),
            arms(15, ["at.x", "1 / at.i", "at.owner.y"]),
            arms(50, ["at.x", "1 / at.i", "at.owner.y"]),
        )
    }

    pub fn large_number(&mut self) -> String {
        let (number, member) = (self.number(0), self.member(0));
        match self.dice.below(if self.plain { 1 } else { 11 }) {
            0 => format!("broad({number}, {member}, {})", self.entity("V", 0)),
            1 => format!("wide({number}, {member}, {})", self.entity("V", 0)),
            2 => format!("long({number}, {})", self.entity("N", 0)),
            3 => {
                let fold = self.dice.pick(&["sum", "avg", "min", "product"]);
                let filter = self.dice.pick(&["", " where it != 2", " where 1 / it > 0"]);
                let term = self.dice.pick(&["it", "it * random()", "1 / it", "gx"]);
                format!("{fold}({}{filter}, {term})", self.list())
            }
            4 => {
                let least = self.named(|outside| outside.member(0));
                format!("max(T as g where g > {least}, if(g == \"c\", gx, 1), {number})")
            }
            5 => {
                let fold = self.dice.pick(&["choose", "find"]);
                let test = self.dice.pick(&["it == none", "it.b", "it == none or it.x > 0"]);
                let term = if fold == "find" { test.into() } else { format!("if({test}, 1, 0)") };
                format!("{fold}({}, {term}).x", self.few("V"))
            }
            6 => format!(
                "sum(every V where owner == {}, count(P) + count(P by home))",
                self.named(|it| it.entity("N", 0))
            ),
            7 => {
                let (fold, at) =
                    (self.dice.pick(&["sum", "max"]), self.named(|it| it.entity("V", 0)));
                format!("{fold}(T as g, vast({}, g, {at}))", self.named(|it| it.number(0)))
            }
            8 => {
                let (owner, link, _) = self.dice.pick(&LINKS);
                let link = format!("{}.{link}", self.entity(owner, 0));
                let test = self.dice.pick(&[
                    "@ != none",
                    "@ != none and gb",
                    "not (@ == none or gb)",
                    "@ == none",
                ]);
                format!("(if({test}, @.x + @.id, {number}) + if(gb, @.x, 0))").replace('@', &link)
            }
            9 => self.scoped(|inner| format!("count(map({}, id))", inner.set(None))),
            _ => format!("count({} where it != none)", self.few("N")),
        }
    }

    /// The start of a `where` over `kind`, which ends in `and`.
    pub fn large_join(&mut self, kind: &str) -> String {
        let links_of = |kind| Vec::from_iter(LINKS.into_iter().filter(|link| link.0 == kind));
        let (_, link, target) = self.dice.pick(&links_of(kind));
        let (_, further, last) = self.dice.pick(&links_of(target));
        let guard =
            self.dice.pick(&["", "", "it.b and ", "it.i in 0..5 and ", "it.s != \"s1\" and "]);
        match self.dice.below(4) {
            0 => format!(
                "{guard}it.{link}.{further} == {} and ",
                self.named(|it| it.entity(last, 0))
            ),
            1 => format!("{guard}it.{link} in {} and ", self.named(|it| it.few(target))),
            2 if let Some(list) = self.variable("provinces").filter(|_| target == "V") => {
                format!("{guard}it.{link} in {list} and ")
            }
            _ => format!("{guard}it.{link} == {} and ", self.named(|it| it.entity(target, 1))),
        }
    }

    /// A list of two entities, which may be none.
    pub fn few(&mut self, kind: &'static str) -> String {
        format!("[{}, {}]", self.entity(kind, 1), self.entity(kind, 0))
    }
}
