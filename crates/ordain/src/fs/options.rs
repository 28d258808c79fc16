//! What a host may allow the packages that it loads.

use super::Links;
use crate::RulesBuilder;
use crate::limits::Limit;

#[derive(Default)]
pub(crate) struct LoadOptions {
    pub links: Links,
    /// Each takes the place of that one limit of the manifest.
    pub limits: Vec<(&'static Limit, u64)>,
}

impl RulesBuilder {
    /// Follows symbolic links out of the folders of the game and its mods, both to load them and to
    /// save or export into them. Without this such a link is an `outside-link` error, as a
    /// stranger's mod could use one to put any of the player's files into a save or a log.
    pub fn allow_links(mut self) -> Self {
        self.load_options.links = Links::Anywhere;
        self
    }

    /// Sets one limit, and leaves the others as the manifest has them.
    pub fn override_limit(mut self, limit: &'static Limit, value: u64) -> Self {
        self.load_options.limits.push((limit, value));
        self
    }
}
