//! Saves that are truncated, damaged or forged.

use ordain::{Rules, World};
use xxhash_rust::xxh3::xxh3_128;

use crate::support::*;

/// The size of the magic bytes and the format number at the start of a save.
const HEADER_BYTES: usize = 12;
const LENGTH_BYTES: usize = 8;
const CHECKSUM_BYTES: usize = 16;

/// Returns the contents of a save's two sections, the header and the body.
pub fn sections(save: &[u8]) -> [Vec<u8>; 2] {
    let mut rest = &save[HEADER_BYTES..];
    [(); 2].map(|()| {
        let (length, after) = rest.split_first_chunk::<LENGTH_BYTES>().unwrap();
        let (contents, after) = after.split_at(u64::from_le_bytes(*length) as usize);
        rest = &after[CHECKSUM_BYTES..];
        contents.to_vec()
    })
}

pub fn sealed(section: &[u8]) -> Vec<u8> {
    [&(section.len() as u64).to_le_bytes()[..], section, &xxh3_128(section).to_le_bytes()].concat()
}

fn saved() -> (Rules, Vec<u8>) {
    let (rules, mut world) = start(CHURN);
    advance(&mut world, 2);
    (rules, world.save())
}

#[test]
fn every_cut_is_noticed() {
    let (rules, save) = saved();
    fails(World::builder(&rules).load(&[]), "bad-save", "empty");
    for length in 1..save.len() {
        fails(World::builder(&rules).load(&save[..length]), "bad-save", "cut short");
    }
    fails(World::builder(&rules).load(&[&save[..], b"\n"].concat()), "bad-save", "too long");
}

#[test]
fn every_flipped_bit_is_noticed() {
    let (rules, save) = saved();
    let lengths = [HEADER_BYTES, HEADER_BYTES + sealed(&sections(&save)[0]).len()];
    for bit in 0..save.len() * 8 {
        let mut damaged = save.clone();
        damaged[bit / 8] ^= 1 << (bit % 8);
        let words = match bit / 8 {
            0..8 => "not an Ordain save",
            8..HEADER_BYTES => "newer Ordain",
            at if lengths
                .iter()
                .any(|start| (0..LENGTH_BYTES).contains(&at.wrapping_sub(*start))) =>
            {
                "damaged"
            }
            _ => "checksum",
        };
        fails(World::builder(&rules).load(&damaged), "bad-save", words);
    }
}

#[test]
fn a_forged_save_is_refused_or_is_a_world_like_any_other() {
    let (rules, save) = saved();
    let (mut dice, mut loaded) = (Dice::new(0), 0);
    for _ in 0..10_000 {
        let mut sections = sections(&save);
        let body = &mut sections[usize::from(dice.below(10) > 0)];
        for _ in 0..=dice.below(3) {
            let room = body.len().saturating_sub(8);
            if room == 0 {
                break;
            }
            let (at, from) = (dice.below(room), dice.below(room));
            match dice.below(8) {
                0 => drop(body.drain(at..at + 4)),
                1 => body.copy_within(from..from + 8, at),
                2 => body[at..at + 4].fill(0xff),
                3 => body[at] = dice.below(256) as u8,
                4 => body[at] = body[at].wrapping_add(1),
                _ => body[at] = dice.below(4) as u8,
            }
        }
        let forged = [&save[..HEADER_BYTES], &sealed(&sections[0]), &sealed(&sections[1])].concat();
        match World::builder(&rules).load(&forged) {
            Ok(mut world) => {
                loaded += 1;
                let mut twin = World::builder(&rules).load(&world.save()).unwrap();
                assert_eq!(world.tick().is_ok(), twin.tick().is_ok());
                assert_eq!(World::builder(&rules).load(&world.save()).unwrap().hash(), twin.hash());
            }
            Err(error) => {
                assert!(["bad-save", "save-mismatch"].contains(&error.code()), "{error}");
            }
        }
    }
    assert!((500..9000).contains(&loaded), "{loaded}");
}
