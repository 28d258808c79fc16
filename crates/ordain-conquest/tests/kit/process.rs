//! Compares the generated rules with a plain reference implementation of the map format, on random
//! maps.

use ordain::{Random, Rules};
use ordain_conquest::{Bot, Game, Phase};
use serde_json::json;

use crate::maps::{example, land, map, ring, state};

const PLAYERS: [&str; 3] = ["red", "blue", "green"];
const TERRITORIES: usize = 6;

struct Board {
    round: usize,
    current: usize,
    owners: Vec<Option<usize>>,
    armies: Vec<f64>,
}

type Test = Box<dyn Fn(&Board) -> bool>;

/// A reference transform: it maps a board, a territory and its unrounded armies to the new armies.
type Step = Box<dyn Fn(&Board, usize, f64) -> f64>;

fn one_of<T: Copy>(items: &[T], random: &mut Random) -> T {
    items[random.below(items.len())]
}

fn whose(random: &mut Random) -> &'static str {
    one_of(&["A", "A", "S", "N", "P", "OP", "O"], random)
}

fn admits(whose: &str, board: &Board, territory: usize) -> bool {
    match board.owners[territory] {
        None => ["A", "N", "O"].contains(&whose),
        Some(seat) if seat == board.current => ["A", "S", "P"].contains(&whose),
        Some(_) => ["A", "P", "OP", "O"].contains(&whose),
    }
}

/// Generates a random formula, and pushes the XML of its conditions to `conditions`. Returns its
/// text, the precedence of its outermost operator, and a closure that evaluates it.
fn formula(
    depth: usize,
    conditions: &mut Vec<String>,
    random: &mut Random,
) -> (String, usize, Test) {
    if depth == 0 || random.below(3) == 0 {
        let (name, at, whose) = (conditions.len(), random.below(TERRITORIES), whose(random));
        let least = one_of(&[None, None, Some(-1.0), Some(3.0), Some(4.5)], random);
        let most = one_of(&[None, None, Some(4.0), Some(9.0)], random);
        let tag = |tag, value: Option<f64>| {
            value.map_or(String::new(), |it| format!("<{tag}>{it}</{tag}>"))
        };
        let id = if random.below(2) == 0 { format!("T{at}") } else { (at + 1).to_string() };
        conditions.push(format!(
            "<condition><id>{id}</id><variable>v{name}</variable><ownership>{whose}</ownership>{}{}</condition>",
            tag("minvalue", least),
            tag("maxvalue", most)
        ));
        let range = least.unwrap_or(0.0)..=most.unwrap_or(f64::MAX);
        let test =
            move |board: &Board| admits(whose, board, at) && range.contains(&board.armies[at]);
        return (format!("COND_V{name}"), 3, Box::new(test));
    }
    let (level, count) = (random.below(4), one_of(&[2, 2, 3, 8], random));
    let operand = |_| match formula(depth - 1, conditions, random) {
        (text, binds, test) if binds < level => (format!("({text})"), test),
        (text, _, test) => (text, test),
    };
    let (texts, tests): (Vec<_>, Vec<_>) =
        (0..if level == 3 { 1 } else { count }).map(operand).unzip();
    let words = [[" OR ", "||"], [" xor ", " XOR "], [" and ", "&amp;&amp;"], ["not ", "!"]];
    let word = one_of(&words[level], random);
    let text = if level == 3 { format!("{word}{}", texts[0]) } else { texts.join(word) };
    let test = move |board: &Board| {
        let held = tests.iter().filter(|test| test(board)).count();
        [held > 0, held % 2 == 1, held == tests.len(), held == 0][level]
    };
    (text, level, Box::new(test))
}

fn transform(random: &mut Random) -> (String, Step) {
    let (when, whose) = (one_of(&["T", "T", "T", "R", "RG2", "RL2", "R2"], random), whose(random));
    let (inc, perc) = (one_of(&["", "+", "-"], random), one_of(&[0.0, 1.0, -0.5], random));
    let amount = one_of(&[1.0, 2.5, -3.0, 0.1, 1e-7, 35.0, 50.0, 150.0], random);
    let (mut conditions, has_conditions) = (Vec::new(), random.below(3) > 0);
    let (text, _, test) = formula(2, &mut conditions, random);
    let conditions = match has_conditions {
        true => {
            format!("<conditions><formula>{text}</formula>{}</conditions>", conditions.concat())
        }
        false => String::new(),
    };
    let xml = format!(
        "<transform><type>{when}</type><applyto>{whose}</applyto><inc>{inc}</inc>\
         <amount>{amount}</amount><perc>{perc}</perc>{conditions}</transform>"
    );
    let step = move |board: &Board, territory, quantity: f64| {
        let is_first = board.owners.iter().flatten().min() == Some(&board.current);
        let is_due = match when {
            "T" => true,
            "R" => is_first,
            "RG2" => is_first && board.round > 2,
            "RL2" => is_first && board.round < 2,
            _ => is_first && board.round == 2,
        };
        if !is_due || !admits(whose, board, territory) || (has_conditions && !test(board)) {
            return quantity;
        }
        let amount = if perc == 0.0 { amount } else { amount * quantity / 100.0 };
        match inc {
            "+" => quantity + amount,
            "-" => quantity - amount,
            _ => amount,
        }
    };
    (xml, Box::new(step))
}

#[test]
fn the_engine_transforms_as_the_process_says() {
    let (mut random, mut changes) = (Random::new(0), 0);
    for _ in 0..150 {
        let some = |_| (0..random.below(4)).map(|_| transform(&mut random)).unzip();
        // There is a list of transforms for each territory, and a last one for the whole map.
        let (xml, steps): (Vec<String>, Vec<Vec<Step>>) = (0..=TERRITORIES).map(some).unzip();
        let body = ring(TERRITORIES, |at| xml[at].clone()) + &xml[TERRITORIES];
        let map = map(&body);
        for _ in 0..12 {
            let mut board = Board {
                round: 1 + random.below(3),
                current: random.below(2),
                owners: (0..TERRITORIES).map(|_| random.below(4).checked_sub(1)).collect(),
                armies: (0..TERRITORIES).map(|_| 1.0 + random.below(10) as f64).collect(),
            };
            let holding = |at: usize| {
                let owner = board.owners[at].map(|seat| PLAYERS[seat]);
                (format!("T{at}"), json!({"owner": owner, "armies": board.armies[at]}))
            };
            let before = json!({
                "round": board.round, "players": PLAYERS, "current": PLAYERS[board.current],
                "territories": serde_json::Map::from_iter((0..TERRITORIES).map(holding)),
            });
            for at in 0..TERRITORIES {
                let all = steps[TERRITORIES].iter().chain(&steps[at]);
                let quantity = all.fold(board.armies[at], |so_far, step| step(&board, at, so_far));
                let armies = quantity.round().max(1.0);
                changes += usize::from(std::mem::replace(&mut board.armies[at], armies) != armies);
            }
            let after = state(&map, &before).begin_turn(0).unwrap().state;
            let found: Vec<_> = after.armies().iter().map(|&it| f64::from(it)).collect();
            assert_eq!(found, board.armies, "{body}\n{before}\n{}", map.rules());
        }
    }
    assert!(changes > 2000, "{changes}");
}

#[test]
fn borders_follow_their_keys_through_whole_games() {
    let continents = "<continent><name>inner</name><required>2</required><components>\
        <territory type='mandatory'>T0</territory><territory>T1</territory><territory>T2</territory>\
        </components></continent>\
        <continent><name>outer</name><components><continent>inner</continent><territory>T3</territory>\
        </components></continent>";
    let gates = "<borders><border condition='T4'>Hub</border></borders>";
    let hub = land("Hub", "T0 T5?T2 T6?inner T7?outer", "");
    let map = map(&(ring(8, |at| if at == 6 { gates.into() } else { String::new() })
        + &hub
        + continents));
    let (mut bot, mut opened) = (Bot::competent(0), [0; 8]);
    for seed in 0..60 {
        let mut game = Game::builder(&map).seed(seed).deal(PLAYERS).unwrap();
        while game.phase() != Phase::Over && game.round() < 30 {
            bot.play_turn(&mut game).unwrap();
            let shares = |a, b| game.owner(a).is_some() && game.owner(a) == game.owner(b);
            let inner = shares(8, 0) && (shares(8, 1) || shares(8, 2));
            let gates = [(0, true), (5, shares(8, 2)), (6, inner), (7, inner && shares(8, 3))];
            let open: Vec<_> = gates.iter().filter(|gate| gate.1).map(|gate| gate.0).collect();
            assert_eq!(game.open_borders(8), open);
            assert_eq!(game.open_borders(6).contains(&8), shares(6, 4));
            open.iter().for_each(|&to| opened[to] += 1);
        }
    }
    assert!(opened[5..].iter().all(|&times| times > 20 && times < opened[0]), "{opened:?}");
}

#[test]
fn each_territory_and_each_transform_draws_for_itself() {
    let draw =
        "<transform><type>T</type><inc>+</inc><lower>0</lower><upper>1000000</upper></transform>";
    let undo = draw.replace('+', "-");
    let map = map(&(ring(20, |_| "<neutral>1000000</neutral>".into()) + draw + &undo));
    let start = json!({"round": 1, "players": ["red"], "current": "red"});
    let armies = state(&map, &start).begin_turn(0).unwrap().state.armies().to_vec();
    assert_eq!(std::collections::BTreeSet::from_iter(armies).len(), 20);
}

#[test]
fn the_printed_rules_are_clean_source() {
    for name in ["world", "isles"] {
        let rules = Rules::compile(example(name).rules()).unwrap();
        assert!(rules.warnings().is_empty(), "{:?}", rules.warnings());
    }
}
