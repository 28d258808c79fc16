//! Random modifiers, reactions and events, and the statements that use them.

use crate::exprs::{Generator, KINDS};

/// Each kind, with the heads of the scopes by which its modifiers reach other entities.
pub const REACHES: [(&str, &[&str]); 5] = [
    ("N", &["V", "P where b", "S", "V by owner", "rival", "every R"]),
    ("V", &["P", "P by home where i > 1", "n", "owner"]),
    ("P", &["v", "v.n", "home"]),
    ("S", &["n"]),
    ("R", &["R", "up"]),
];

/// The triggers of reactions, with their kinds. None is a field that a reaction writes, so every
/// chain of reactions ends.
const TRIGGERS: [(&str, &str); 9] = [
    ("P.b changed", "P"),
    ("V.t changed", "V"),
    ("V.n changed", "V"),
    ("P.home changed", "P"),
    ("N.s changed", "N"),
    ("spawn P", "P"),
    ("spawn S", "S"),
    ("destroy P", "P"),
    ("destroy V", "V"),
];

/// How many modifiers with constant amounts, and how many with formulas, a crowded kind may have.
const CROWDS: [[usize; 2]; 3] = [[12, 0], [0, 40], [12, 40]];

impl Generator {
    pub fn declarations(&mut self) -> String {
        let mut text = if self.dice.one_in(2) { self.crowd() } else { String::new() };
        for (kind, reaches) in REACHES {
            let (stacks, condition) = (
                self.dice.pick(&["", "stacks 3"]),
                self.dice.pick(&["b", "x > 0", "k > 3", "1 / i > 0"]),
            );
            text += &format!(
                "modifier timed{kind}(p: number) on {kind} as h {stacks} {{ {} }}\n",
                self.lines(reaches, "p")
            );
            text += &format!(
                "modifier own{kind} on {kind} as h while {condition} {{ {} }}\n",
                self.lines(reaches, "h.i")
            );
            text += &self.about(kind, |event| {
                let name = format!("fired{kind}({}: number)", event.bind("number"));
                event.event(&name, kind, false)
            });
        }
        for at in 0..2 {
            let (kind, (trigger, subject)) = (self.dice.pick(&KINDS), self.dice.pick(&TRIGGERS));
            text += &self.about(kind, |event| event.event(&format!("rolled{at}"), kind, true));
            text += &self.about(subject, |reaction| {
                let name = reaction.bind(subject);
                format!(
                    "on {trigger} as {name} where {} {{\n{}\n{}\n}}\n",
                    reaction.truth(1),
                    reaction.arithmetic(),
                    reaction.order()
                )
            });
        }
        let watched = self.dice.pick(&KINDS);
        text + &format!(
            "on V.i changed {{ emit moved(it, old) }}\non {watched}.k changed {{ gi += sign(k - old) }}\n"
        )
    }

    /// Generates enough modifiers on one kind that its stat keeps their totals, or looks up only
    /// those that are held.
    fn crowd(&mut self) -> String {
        let (kind, reaches) = self.dice.pick(&REACHES);
        let [constants, formulas] = self.dice.pick(&CROWDS);
        let (mut text, mut attached) = (String::new(), String::new());
        self.crowded = Some(kind);
        for at in 0..constants + formulas {
            let mut lines = if at < constants {
                let line = ["k += 2", "k -= 0.1", "k += 15%", "k *= 1.5", "k /= 3", "k *= 1e200"];
                let [own, other] = [(); 2].map(|()| self.dice.pick(&line));
                format!("{own}; {} {{ {other} }}", reaches[0])
            } else {
                let own = self.dice.pick(&["+=", "-=", "*="]);
                format!("k {own} (x + {at}) / (h.i + 1) + if(b, y * 2, min(x, gx))")
            };
            if at >= constants && self.dice.one_in(4) {
                lines += &format!("; {}", self.lines(reaches, "h.i"));
            }
            let mut head = format!("modifier many{at} on {kind} as h");
            match at % 6 {
                4 => head += &format!(" while i % 4 == {}", at % 4),
                5 => head += " stacks 2",
                _ => {}
            }
            if at % 6 != 4 {
                attached += &format!("if chance(8) {{ attach many{at} for 1d5 }}\n");
            }
            text += &format!("{head} {{ {lines} }}\n");
        }
        text + &format!("setup {{ {kind} {{\n{attached}}} }}\n")
            + &format!("rule crowd {{ {kind} {{ x += k / 9 }}; P {{ y += k }}; V {{ y = k }} }}\n")
    }

    fn about(&mut self, kind: &'static str, make: impl FnOnce(&mut Self) -> String) -> String {
        self.scoped(|inner| {
            inner.open.push(kind);
            make(inner)
        })
    }

    pub fn lines(&mut self, reaches: &[&str], own: &str) -> String {
        let lines = (0..=self.dice.below(3)).map(|_| {
            let amount = self.dice.pick(&[
                "2",
                "0.1",
                "x",
                "h.y",
                "base(k)",
                "(3 / i)",
                "count(every R where b)",
                own,
                own,
            ]);
            let line = self.dice.pick(&[
                "k += @",
                "k -= @",
                "k += @%",
                "k *= @",
                "k /= @",
                "if b { k += @ } else { k -= 10% }",
            ]);
            let line = line.replace('@', amount);
            if self.dice.one_in(2) {
                line
            } else {
                format!("{} {{ {line} }}", self.dice.pick(reaches))
            }
        });
        lines.collect::<Vec<_>>().join("; ")
    }

    fn event(&mut self, name: &str, kind: &'static str, has_mean: bool) -> String {
        let mut head = format!("event {name} on {kind} as {}", self.bind(kind));
        if self.dice.one_in(2) {
            head += &format!(" where {}", self.truth(1));
        }
        if has_mean {
            head += self.dice.pick(&[
                " mean 2",
                " mean 5",
                " mean i",
                " mean 16",
                " mean if(b, 16, 20 + count(every R where b))",
                " mean 40.5",
                " mean gi",
            ]);
        }
        head += self.dice.pick(&["", "", "", " once", " once per entity"]);
        let (body, weight) = (self.arithmetic(), self.number(0));
        format!(
            "{head} {{\ntitle \"{{x}}\"\n{body}\noption a where b weight {weight} {}\noption z {}\n}}\n",
            self.block(1, false),
            self.block(0, false)
        )
    }

    /// An `attach`, a `detach` or a `fire`, for the innermost entity or another.
    pub fn order(&mut self) -> String {
        let (entity, kind) = self.any_entity();
        let order = self.about(kind, |inner| match inner.dice.below(6) {
            0..4 if inner.crowded == Some(kind) && inner.dice.one_in(2) => {
                let verb = inner.dice.pick(&["attach", "attach", "detach"]);
                format!("{verb} many{}", inner.dice.pick(&[0, 1, 2, 3, 5, 11]))
            }
            0 => format!("attach timed{kind}({})", inner.number(0)),
            1 | 2 => format!(
                "attach timed{kind}({}) for {}",
                inner.number(0),
                inner.dice.pick(&["1", "2", "i"])
            ),
            3 => format!("detach timed{kind}"),
            _ => format!(
                "fire fired{kind}({}){}",
                inner.number(0),
                inner.dice.pick(&["", " after 1", " after i"])
            ),
        });
        if entity == "it" { order } else { format!("{entity} {{ {order} }}") }
    }

    pub fn has(&mut self) -> String {
        let (entity, kind) = self.any_entity();
        format!("has({}{kind}, {entity})", self.dice.pick(&["timed", "own"]))
    }
}
