//! Collects the errors and warnings of one file, with their byte ranges.

use foldhash::HashMap;
use ordain::{Diagnostic, Error, Source};

use crate::model::Place;

pub struct Findings {
    pub source: Source,
    found: ordain_kit::Findings,
    /// For each warning code, the byte ranges in which it is silenced, sorted by their starts.
    allowed: HashMap<String, Vec<Place>>,
}

impl Findings {
    pub fn new(source: &Source) -> Self {
        Self { source: source.clone(), found: Default::default(), allowed: HashMap::default() }
    }

    pub fn add(&mut self, place: &Place, diagnostic: Diagnostic) {
        self.add_with(place, diagnostic, |diagnostic| diagnostic);
    }

    /// Adds a diagnostic, unless it is a silenced warning. `hint` may be slow, so it is applied
    /// only if the diagnostic will be shown.
    pub fn add_with(
        &mut self,
        place: &Place,
        diagnostic: Diagnostic,
        hint: impl FnOnce(Diagnostic) -> Diagnostic,
    ) {
        if diagnostic.is_error() || !self.is_allowed(diagnostic.code(), place.start) {
            self.found.add_with(diagnostic, |it| hint(it).at(&self.source, place.clone()));
        }
    }

    pub fn error(&mut self, place: &Place, code: &'static str, message: impl Into<String>) {
        self.add(place, Diagnostic::error(code, message));
    }

    pub fn warning(&mut self, place: &Place, code: &'static str, message: impl Into<String>) {
        self.add(place, Diagnostic::warning(code, message));
    }

    /// Reports a duplicate at `place`, with a note that points to the first occurrence at `first`.
    pub fn repeated(&mut self, place: &Place, first: &Place, diagnostic: Diagnostic) {
        self.add(place, diagnostic.with_related(&self.source, first.clone(), "the first is here"));
    }

    pub fn allow(&mut self, mut allowances: Vec<(&str, Place)>) {
        allowances.sort_by_key(|(_, place)| place.start);
        for (code, place) in allowances {
            let places = self.allowed.entry(code.into()).or_default();
            // XML elements nest, so a range that starts inside the previous one is covered by it.
            if places.last().is_none_or(|last| last.end <= place.start) {
                places.push(place);
            }
        }
    }

    fn is_allowed(&self, code: &str, at: usize) -> bool {
        let places = self.allowed.get(code).map_or(&[][..], Vec::as_slice);
        places.get(places.partition_point(|place| place.end <= at)).is_some_and(|p| p.start <= at)
    }

    pub fn nearest<'a>(
        &mut self,
        name: &str,
        candidates: impl Iterator<Item = &'a str>,
    ) -> Option<&'a str> {
        self.found.nearest(name, candidates)
    }

    pub fn has_errors(&self) -> bool {
        self.found.errors() > 0
    }

    pub fn finish(self) -> Result<Vec<Diagnostic>, Error> {
        self.found.finish()
    }
}
