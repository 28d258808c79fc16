//! Ways of writing a small constant table, each of which should cost one look-up.

use super::{Answer, Case, Game, Measure, Scale, checksum, lines, spawn, two_ways};

pub const CONSTANT_LIST: Case = Case {
    name: "constant-list",
    measure: Measure::Tick,
    target: "1x",
    games: |scale| beside_a_look_up("`T[i]`", "PAY[grade]", scale),
};

pub const IF_CHAIN: Case = Case {
    name: "if-chain",
    measure: Measure::Tick,
    target: "1x",
    games: |scale| beside_a_look_up("`if` chain over an enum", &chain(), scale),
};

pub const MATCH: Case = Case {
    name: "match",
    measure: Measure::Tick,
    target: "1x",
    games: |scale| {
        let arms = lines(PAY.len(), |at| format!("\"j{at}\" => {}", PAY[at]));
        beside_a_look_up("`match` over an enum", &format!("match job {{ {arms} }}"), scale)
    },
};

const PAY: [usize; 12] = [7, 3, 11, 2, 19, 5, 23, 13, 1, 17, 29, 4];

fn chain() -> String {
    let last = PAY.len() - 1;
    (0..last).rfold(PAY[last].to_string(), |rest, at| {
        format!("if(job == \"j{at}\", {}, {rest})", PAY[at])
    })
}

/// Returns a game that adds the expression `pay` to each pop's cash, and a baseline that reads the
/// same amount through a link, with one look-up per row.
fn beside_a_look_up(title: &str, pay: &str, scale: Scale) -> [Game; 2] {
    let pops = scale.of(1_000_000);
    let jobs: Vec<_> = (0..PAY.len()).map(|at| format!("j{at}")).collect();
    let hiring = lines(PAY.len(), |at| {
        format!(
            "spawn Post as post{at} {{ pay = {} }}
             Pop where grade == {at} {{ job = \"j{at}\"; post = post{at} }}",
            PAY[at]
        )
    });
    let world = format!(
        "enum Job {{ {} }}
         const PAY = {PAY:?}
         kind Post {{ pay: number }}
         kind Pop {{ grade: int; job: Job; post: Post; cash: number }}
         setup {{\n{}\nPop {{ grade = id * 7919 % 10007 % {} }}\n{hiring}}}",
        jobs.join(", "),
        spawn("Pop", pops),
        PAY.len()
    );
    let cash = checksum(pops, |id| PAY[id * 7919 % 10_007 % PAY.len()]);
    let ways = [
        (title, &*format!("Pop {{ cash += {pay} }}")),
        ("reading through a link", "Pop { cash += post.pay }"),
    ];
    two_ways(Answer::exactly("sum(Pop, id * cash)", cash), &world, ways)
}
