//! Who holds what, and whose turn it is.

use ordain::{Diagnostic, Error, FloatGuard, Source};
use ordain_report::quoted;
use serde::{Serialize, Serializer};

use crate::Map;
use crate::findings::Findings;
use crate::json::{Node, Object};
use crate::limits::{LAST_ROUND, MOST_ARMIES, MOST_PLAYERS};
use crate::names::{Names, unknown};

/// A position on a map: the round, the players, whose turn it is, and each territory's owner and
/// armies. It serialises to the JSON that [`read`](Self::read) takes.
#[derive(Clone, Debug)]
pub struct State {
    pub(crate) map: Map,
    pub(crate) round: u32,
    pub(crate) players: Vec<String>,
    pub(crate) current: String,
    pub(crate) owners: Vec<Option<usize>>,
    pub(crate) armies: Vec<u32>,
    pub(crate) warnings: Vec<Diagnostic>,
    /// The error to return on beginning a turn, if the file's `current` is not among its players.
    /// Such a state arises when a turn eliminates its own player, and it can still be drawn.
    pub(crate) stray_current: Option<Diagnostic>,
}

impl State {
    /// Reads a JSON object `{"round", "players", "current", "territories"}`, with or without
    /// `"format": 1`. The error lists every mistake in it.
    pub fn read(map: &Map, source: &Source) -> Result<Self, Error> {
        let _mode = FloatGuard::enter();
        let mut findings = Findings::new(source);
        let root = Node::root(source)?.object(&mut findings);
        // Also accept the output of `begin-turn`, which has the state under the key `state`.
        let root = root.and_then(|root| match root.get("state") {
            Some(inner) => inner.object(&mut findings),
            None => Some(root),
        });
        let mut state = Self::neutral(map);
        if let Some(root) = root {
            root.check_format(source, "bad-json")?;
            state.fill(&root, &mut findings);
        }
        state.warnings = findings.finish()?;
        Ok(state)
    }

    pub(crate) fn neutral(map: &Map) -> Self {
        let territories = &map.0.model.territories;
        Self {
            map: map.clone(),
            round: 1,
            players: Vec::new(),
            current: String::new(),
            owners: vec![None; territories.len()],
            armies: territories.iter().map(|territory| territory.neutral_armies()).collect(),
            warnings: Vec::new(),
            stray_current: None,
        }
    }

    fn fill(&mut self, root: &Object, findings: &mut Findings) {
        root.expect_only(
            &["format", "round", "players", "current", "territories", "game"],
            findings,
        );
        let round = root.needed("round", findings);
        self.round =
            round.and_then(|it| it.whole("the round", 1..=LAST_ROUND, findings)).unwrap_or(1);
        let players = root.needed("players", findings).and_then(|list| players(list, findings));
        self.players
            .extend(players.iter().flat_map(|all| (0..all.len()).map(|it| all.name(it).into())));
        let territories = root.get("territories").and_then(|all| all.object(findings));
        for (name, place, entry) in territories.iter().flat_map(|all| &all.entries) {
            let territory = self.map.0.names.resolve(name, place, findings);
            let Some(entry) = entry.object(findings) else { continue };
            entry.expect_only(&["owner", "armies"], findings);
            let owner = entry.get("owner").and_then(Node::unless_null).and_then(|owner| {
                let name = owner.name(findings)?;
                players.as_ref()?.resolve(&name, &owner.place(), findings)
            });
            let armies =
                entry.get("armies").and_then(|it| it.whole("`armies`", 1..=MOST_ARMIES, findings));
            if let Some(territory) = territory {
                self.owners[territory] = owner;
                self.armies[territory] = armies.unwrap_or(self.armies[territory]);
            }
        }
        let Some(current) = root.needed("current", findings) else { return };
        let Some((name, players)) = current.name(findings).zip(players) else { return };
        if players.get(&name).is_none() {
            let guess = players.guess(&name, findings).map(|guess| players.name(guess));
            let error = unknown("player", &name, guess).at(&findings.source, current.place());
            if findings.has_errors() {
                findings.add(&current.place(), error.clone());
            }
            self.stray_current = Some(error);
        }
        self.current = name;
    }

    pub(crate) fn current_seat(&self) -> Result<usize, Diagnostic> {
        self.players.iter().position(|name| *name == self.current).ok_or_else(|| {
            let is_out =
                || Diagnostic::error("unknown-name", format!("{} is out", quoted(&self.current)));
            self.stray_current.clone().unwrap_or_else(is_out)
        })
    }

    /// Returns the warnings from reading the state, such as those about ignored keys.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// Returns the current round, counted from 1.
    pub fn round(&self) -> u32 {
        self.round
    }

    /// Returns the players' names, in turn order.
    pub fn players(&self) -> &[String] {
        &self.players
    }

    /// Returns the name of the player whose turn it is.
    pub fn current(&self) -> &str {
        &self.current
    }

    /// Returns the name of a territory's owner, or `None` if it is neutral or does not exist.
    pub fn owner(&self, territory: usize) -> Option<&str> {
        self.owners.get(territory)?.map(|seat| self.players[seat].as_str())
    }

    /// Returns the armies on each territory.
    pub fn armies(&self) -> &[u32] {
        &self.armies
    }
}

fn players(list: Node, findings: &mut Findings) -> Option<Names> {
    let (items, mut names) = (list.list(findings)?, Names::new("player"));
    if items.len() > MOST_PLAYERS {
        findings.error(
            &list.place(),
            "limit",
            format!("a game has at most {MOST_PLAYERS} players"),
        );
        return None;
    }
    for item in items {
        match item.name(findings).as_deref() {
            Some("") => {
                findings.error(&item.place(), "bad-json", "a player's name cannot be empty")
            }
            Some(name) => names.declare(name, &item.place(), findings),
            None => {}
        }
    }
    Some(names)
}

impl Serialize for State {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Written<'a> {
            round: u32,
            players: &'a [String],
            current: &'a str,
            #[serde(serialize_with = "crate::json::as_object")]
            territories: Vec<(&'a str, Holding<'a>)>,
        }
        #[derive(Serialize)]
        struct Holding<'a> {
            owner: Option<&'a str>,
            armies: u32,
        }
        let holding = |at| Holding { owner: self.owner(at), armies: self.armies[at] };
        let territories = self.map.territories().enumerate().map(|(at, name)| (name, holding(at)));
        let Self { round, ref players, ref current, .. } = *self;
        Written { round, players, current, territories: territories.collect() }
            .serialize(serializer)
    }
}
