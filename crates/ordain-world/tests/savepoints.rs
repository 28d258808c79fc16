//! Compares a state that is rolled back with a clone from its savepoint, under random changes.

use std::sync::Arc;

use ordain_builtins::{Datum, Meter, NONE, random};
use ordain_check::{FieldId, KindId, Limits, Schema, check_game};
use ordain_syntax::Source;
use ordain_world::{OwnedState, Runs, State};

const GAME: &str = "
    kind Region { up: parent Region?; link: Pop; n: int; key(n); pals: mutual set Region; s: text }
    kind Pop { up: parent Region; link: Region; n: int; seen: set Region; way: [Pop]; stat x: int }
    modifier m on Pop stacks 2 { x += 1 }";

struct Player {
    schema: Arc<Schema>,
    key: f64,
    draws: u64,
}

impl Player {
    fn below(&mut self, count: usize) -> usize {
        self.draws += 1;
        (random::mix_bits(self.key, self.draws).to_bits() >> 8) as usize % count
    }

    fn kind(&self, at: usize) -> KindId {
        self.schema.kind_named(["Region", "Pop"][at]).unwrap()
    }

    fn slot(&mut self, state: &State, kind: KindId) -> u32 {
        let at = self.below(state.count(kind).max(1));
        state.slots_by_id(kind).nth(at).unwrap_or(NONE)
    }

    /// A value for a field, or an element if it is a set or a list.
    fn value(&mut self, state: &State, field: FieldId) -> Datum {
        match self.schema[field].ty.held_kind() {
            Some(kind) => Datum::Word(self.slot(state, kind)),
            None if self.schema[field].name == "s" => "x".repeat(self.below(9)).as_str().into(),
            None => Datum::Number(self.below(60) as f64),
        }
    }

    /// Tries one change. The state may refuse it, as it does a duplicate key.
    fn change(&mut self, state: &mut State) {
        let (schema, mut meter, at) =
            (self.schema.clone(), Meter::new(u64::MAX, u64::MAX), self.below(2));
        let (kind, modifier) = (self.kind(at), &schema.modifiers[0]);
        let (slot, field) = (self.slot(state, kind), schema[kind].fields[self.below(5)]);
        let (value, is_many) = (self.value(state, field), schema[field].collection.is_some());
        match self.below(12) {
            choice if choice < 3 || slot == NONE => {
                let fields = schema[kind].fields.iter().enumerate();
                let row = fields.map(|(at, &field)| match at {
                    0..3 => self.value(state, field),
                    _ => schema[field].default.clone(),
                });
                let mut row: Vec<_> = row.collect();
                _ = state.spawn(kind, &mut row);
            }
            3 => state.destroy(kind, vec![slot]),
            4 if kind == modifier.kind => {
                _ = state.attach(modifier, slot, 3.0, &"test".into(), &[])
            }
            5 if kind == modifier.kind => state.detach(modifier, slot),
            // Overwriting a long text makes the undo log take a snapshot.
            6.. if schema[field].name == "s" => {
                let long = "x".repeat(100_000).as_str().into();
                [long, value].iter().for_each(|text| state.set(field, slot, text));
            }
            _ if !is_many => {
                _ = state.put(field, schema[field].constraint, slot, value, &mut meter)
            }
            _ if value.word() == NONE => {}
            6 => {
                let list = [value].into_iter().collect();
                state.put(field, schema[field].constraint, slot, list, &mut meter).unwrap();
            }
            7 => state.remove(field, slot, &value, &mut meter).unwrap(),
            _ => state.insert(field, slot, &value, &mut meter).unwrap(),
        }
    }

    /// Makes changes, some of them after a savepoint that is then released or rolled back to.
    fn play(&mut self, state: &mut State, depth: u32) {
        for _ in 0..self.below(12) {
            if depth == 0 || self.below(4) > 0 {
                self.change(state);
                continue;
            }
            let (before, savepoint) = (self.observe(&state.clone()), state.savepoint());
            self.play(state, depth - 1);
            if self.below(2) == 0 {
                // This builds the indexes, which the rollback must then repair.
                self.observe(state);
            }
            if self.below(2) == 0 {
                state.release(savepoint);
            } else {
                state.roll_back_to(savepoint);
                assert_eq!(self.observe(state), before, "key {}", self.key);
            }
        }
    }

    /// The hash, the memory, and what the slots, indexes and families say.
    fn observe(&self, state: &State) -> (u128, u64, Vec<Vec<u32>>) {
        let (mut seen, modifier) = (Vec::new(), &self.schema.modifiers[0]);
        for kind in [0, 1].map(|at| self.kind(at)) {
            seen.extend([state.ids(kind).to_vec(), state.all(kind).slots().collect()]);
            seen.push(vec![state.next_id(kind) as u32]);
            for slot in state.slots_by_id(kind) {
                for &field in &self.schema[kind].fields[..3] {
                    let mut alike = Runs::default();
                    state.matching(field, &state.get(field, slot).unwrap(), &mut alike);
                    seen.push(alike.slots().collect());
                }
                if let [key] = self.schema[kind].key[..] {
                    assert_eq!(state.find(kind, &[state.get(key, slot).unwrap()]), Some(slot));
                } else {
                    seen.push(
                        state
                            .stacks(modifier.attachments.as_ref().unwrap(), slot)
                            .slots()
                            .collect(),
                    );
                    seen.push(vec![state.get(modifier.flag, slot).unwrap().word()]);
                }
            }
        }
        (state.hash(), state.spare_bytes(), seen)
    }
}

#[test]
fn a_rollback_gives_the_state_of_its_savepoint() {
    let program = check_game(&[Source::new("a.ord", GAME)], Limits::DEFAULT).tree.unwrap();
    for seed in 0..20 {
        let mut player = Player { schema: program.schema.clone(), key: seed as f64, draws: 0 };
        let mut state = OwnedState::from(State::new(program.schema.clone(), seed, 1 << 30));
        (0..60).for_each(|_| player.change(&mut state));
        for _ in 0..4 {
            player.play(state.lend().0, 3);
            let before = player.observe(&state);
            player.play(state.transaction_in_place().state, 3);
            assert_eq!(player.observe(&state), before, "seed {seed}");
        }
    }
}
