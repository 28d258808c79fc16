//! The host's options for loading packages from files.

use super::Links;
use crate::RulesBuilder;
use crate::limits::Limit;

#[derive(Default)]
pub(crate) struct LoadOptions {
    pub links: Links,
    /// Values that override individual limits of the manifest.
    pub limits: Vec<(&'static Limit, u64)>,
}

impl RulesBuilder {
    /// Allows symbolic links to point out of the folders of the game and its mods, both when
    /// loading and when saving or exporting into those folders. By default such a link is an
    /// `outside-link` error, because an untrusted mod could use one to copy any of the player's
    /// files into a save or a log.
    pub fn allow_links(mut self) -> Self {
        self.load_options.links = Links::Anywhere;
        self
    }

    /// Overrides one limit, and leaves the others as the manifest sets them.
    pub fn override_limit(mut self, limit: &'static Limit, value: u64) -> Self {
        self.load_options.limits.push((limit, value));
        self
    }
}
