//! Fleet battles in the ship ability language of the game SpaceTrace.
//!
//! ```
//! use ordain::Source;
//! use ordain_fleet::{Battle, Catalogue, Side};
//!
//! let ships = Catalogue::read(&Source::new(
//!     "ships.csv",
//!     "name,class,ap,lp,manpower,abilities
//!      destroyer,2,5,5,4,f
//!      emp-fighter,1,0,1,2,\"jam,enemy,1,this,EMP-fighter\"",
//! ))?;
//! let (jammers, destroyers) = (ships.fleet("100 emp-fighter")?, ships.fleet("100 destroyer")?);
//!
//! let outcome = Battle::new(&jammers, &destroyers).first(Side::Defender).fight()?;
//! assert_eq!(outcome.lost(Side::Attacker).collect::<Vec<_>>(), [("emp-fighter", 1)]);
//! assert_eq!(outcome.winner(), Some(Side::Defender));
//! # Ok::<(), ordain::Error>(())
//! ```
//!
//! A [`Catalogue`] of ship types is read and checked once. A [`Battle`] between two of its
//! [`Fleet`]s gives an [`Outcome`], or, fought many times, [`Odds`]. A [`Tournament`] pits every
//! type against every other. Each result serialises to what its command prints under `--json`.
//! `docs/fleet.md` in the repository has the rules.

#![warn(missing_docs, missing_debug_implementations)]

mod ability;
mod balance;
mod battle;
mod catalogue;
mod fleet;
mod json;
mod limits;
mod lints;
mod odds;

pub use balance::{Balance, Duel, Standing, Tournament};
pub use battle::{Battle, Outcome, Report, Shot, Side};
pub use catalogue::{Catalogue, Description, ShipType};
pub use fleet::Fleet;
pub use odds::Odds;
pub use ordain_report::Share;
