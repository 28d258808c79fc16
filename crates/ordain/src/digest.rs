//! Digests of the rules, by which peers tell whether they play the same game.

use std::fmt;

use ordain_builtins::Datum;
use ordain_check::Limits;
use ordain_syntax::{essence, with_large_stack};
use xxhash_rust::xxh3::Xxh3;

use crate::Rules;

/// A digest of a game's rules or of one package. It displays as 32 hex digits.
///
/// It finds differences that come about by accident or by modding. It is no signature: a peer whose
/// program has been altered can report any digest.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Digest(u128);

pub(crate) struct Digests {
    whole: Digest,
    packages: Vec<Digest>,
}

/// Hashes a sequence of parts alike on every platform.
#[derive(Default)]
pub(crate) struct Hasher(Xxh3);

impl Hasher {
    pub fn number(&mut self, number: u64) {
        self.0.update(&number.to_le_bytes());
    }

    pub fn text(&mut self, text: &str) {
        // The text ends at a byte that UTF-8 never has.
        self.0.update(text.as_bytes());
        self.0.update(&[0xff]);
    }

    fn hash(&mut self, hash: u128) {
        self.0.update(&hash.to_le_bytes());
    }

    fn datum(&mut self, datum: &Datum) {
        match datum {
            Datum::Number(number) => self.number(number.to_bits()),
            Datum::Word(word) => self.number((*word).into()),
            Datum::Text(text) => self.text(text),
            Datum::List(elements) => {
                self.number(elements.len() as u64);
                elements.iter().for_each(|element| self.datum(element));
            }
            Datum::Object(_) => unreachable!("no field holds an object"),
        }
    }

    pub fn finish(&self) -> u128 {
        self.0.digest128()
    }
}

impl Rules {
    /// Returns a digest of the rules, content, starting entities and limits of the game and its mods.
    /// Comments, layout, file names and formats, versions and translations do not change it. Peers
    /// with the same digest and release of Ordain compute the same worlds.
    ///
    /// ```
    /// let digest = |text| ordain::Rules::compile(text).map(|rules| rules.digest());
    /// assert_eq!(digest("global gold = 1; global food = 2")?, digest("global gold=1 # Coins.\nglobal food=2")?);
    /// assert_ne!(digest("global gold = 1")?, digest("global gold = 100")?);
    /// # Ok::<(), ordain::Error>(())
    /// ```
    pub fn digest(&self) -> Digest {
        self.digests().whole
    }

    /// Returns the name of the game and of each mod, in load order, with a digest of its own rules and
    /// tables. Peers whose digests differ can compare these to find the package that does.
    pub fn package_digests(&self) -> impl Iterator<Item = (&str, Digest)> {
        self.packages().map(|(name, _)| name).zip(self.digests().packages.iter().copied())
    }

    fn digests(&self) -> &Digests {
        self.0.digests.get_or_init(|| with_large_stack(|| self.compute_digests()))
    }

    fn compute_digests(&self) -> Digests {
        let (program, about) = (&self.0.engine.program, &self.0.about);
        let (mut whole, mut packages) = (Hasher::default(), Vec::new());
        for (at, (package, (name, _))) in program.packages.iter().zip(&about.packages).enumerate() {
            let mut own = Hasher::default();
            // A mod's name is part of the keys of its random draws, and the game's is not.
            own.text(if at == 0 { "" } else { name });
            for file in package.files.clone() {
                own.0.update(&essence(&program.files[file as usize]));
            }
            whole.hash(own.finish());
            let tables = about.table_hashes.iter().filter(|(owner, _)| owner == name);
            tables.for_each(|&(_, hash)| own.hash(hash));
            packages.push(Digest(own.finish()));
        }
        self.hash_tables(&mut whole);
        // `nesting` and `source` only decide what loads, and WebAssembly allows less nesting.
        let Limits { nesting: _, source: _, work, memory, value_size, reactions } = program.limits;
        [work, memory, value_size, reactions.into()].into_iter().for_each(|it| whole.number(it));
        Digests { whole: Digest(whole.finish()), packages }
    }

    /// Hashes the values that the tables have given, however they were written.
    fn hash_tables(&self, hasher: &mut Hasher) {
        let (start, schema) = (&self.0.start, self.storage());
        hasher.hash(start.hash());
        for content in schema.declared_kinds().filter(|&kind| schema.is_content(kind)) {
            for field in schema.declared_fields(content) {
                let values = (0..start.count(content) as u32).filter_map(|at| start.get(field, at));
                values.for_each(|value| hasher.datum(&value));
            }
        }
        #[cfg(feature = "tables")]
        if let Some(done) = &self.0.about.setup_done {
            hasher.number(done.mods.len() as u64);
            done.mods.iter().for_each(|name| hasher.text(name));
        }
    }
}

impl Digest {
    /// Returns the digest as big-endian bytes, in the order of its hex digits, for sending to a peer.
    pub fn to_bytes(self) -> [u8; 16] {
        self.0.to_be_bytes()
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Digest {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
