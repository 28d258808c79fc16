//! `migrate`, which brings an older save up to date.

use ordain_syntax::ast::{self, Name};

use super::BodyChecker;
use crate::{Map, Migration, parse_version};

impl BodyChecker<'_> {
    /// Checks the `migrate` blocks, and returns them in run order: by package, then by version,
    /// then in source order.
    pub fn migrations(&mut self, written: &[(&Name, &[ast::Stmt])]) -> Vec<Migration> {
        let (mut migrations, mut titles) = (Vec::new(), Map::default());
        for (Name { text, span }, body) in written {
            let title = self.unnamed_title(&format!("migrate \"{text}\""), *span, &mut titles);
            let effect = self.routine(title, &Name { text: "migrate".into(), span: *span }, body);
            if let Some(version) = parse_version(text) {
                let package = self.symbols.package_at(*span);
                migrations.push(Migration { package, version, effect: effect.into() });
            } else {
                self.session
                    .error(*span, "bad-declaration", format!("`{text}` is not a version"))
                    .hint("write the first version that needs this, such as \"1.1.0\"");
            }
        }
        migrations.sort_by(|a, b| (a.package, &a.version).cmp(&(b.package, &b.version)));
        migrations
    }
}
