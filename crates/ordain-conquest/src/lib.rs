//! Checks, draws, hosts and play-tests conquest maps in Conquer Club's XML, including conditional
//! borders and transforms, and in the `.map` formats of the games Conquest and Domination.
//!
//! ```
//! use ordain_conquest::{Bot, Game, Map, Move, Phase};
//!
//! let map = Map::load("../../examples/conquest/world.xml")?;
//! let mut game = Game::builder(&map).seed(7).deal(["red", "blue", "green"])?;
//!
//! let refusal = game.apply(0, Move::EndTurn).unwrap_err();
//! assert_eq!(refusal.code(), "wrong-phase"); // red has armies to deploy
//!
//! let mut bot = Bot::competent(7);
//! while game.phase() != Phase::Over {
//!     bot.play_turn(&mut game)?;
//! }
//! let last = game.log().last().unwrap();
//! assert!(game.describe(last).contains("wins"));
//! # Ok::<(), ordain::Error>(())
//! ```
//!
//! | To | Start at |
//! |---|---|
//! | check a map, or read the rules that the engine runs for it | [`Map::load`], [`Map::rules`] |
//! | see what the beginning of one turn does | [`State::read`], [`State::begin_turn`] |
//! | host a game | [`Game`] |
//! | play-test a map | [`Simulation`] |
//! | draw it | [`Map::draw`], [`State::draw`] |
//! | know the chances of a battle | [`Odds`] |
//!
//! Territories, continents and seats are numbered from 0. `docs/conquest.md` in the repository
//! has the format and the rules.

#![warn(missing_docs, missing_debug_implementations)]

mod bot;
mod dice;
mod draw;
mod findings;
mod game;
mod graph;
mod index;
mod json;
mod limits;
mod lint;
mod listing;
mod map;
mod model;
mod names;
mod numbers;
mod odds;
mod read;
mod rules;
mod simulate;
mod state;
mod xml;

pub use bot::Bot;
pub use game::{Card, Colour, Event, Game, GameBuilder, Move, Phase, Rolls, Spoils, TurnStart};
pub use map::Map;
pub use odds::Odds;
pub use ordain_report::Share;
pub use simulate::{ContinentFigures, Lengths, Report, Simulation, TerritoryFigures};
pub use state::State;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/conquest.md")]
struct Manual;
