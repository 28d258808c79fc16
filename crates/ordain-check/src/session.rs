//! The state that all passes share: diagnostics, limits, and records of what the rules use.

use std::collections::BTreeSet;
use std::sync::Arc;

use ecow::EcoString;
use ordain_syntax::ast::Allow;
use ordain_syntax::{Report, Reporter, Span};

use crate::build::FiredPayments;
use crate::index::Recorder;
use crate::lints::{self, Allowed};
use crate::memory::MemoryEstimate;
use crate::{Checked, KeyMention, KindId, Limits, Schema};

pub struct Session {
    pub reporter: Reporter,
    pub limits: Limits,
    pub memory: MemoryEstimate,
    pub usage: Usage,
    pub index: Recorder,
    pub(crate) fired: FiredPayments,
    allowed: Allowed,
}

/// The uses and mentions collected during checking, for warnings that need the whole text.
#[derive(Default)]
pub struct Usage {
    /// The names of the constants and enums that are used.
    pub things: BTreeSet<EcoString>,
    /// The names of the functions that are called.
    pub callables: BTreeSet<EcoString>,
    pub reasons: crate::tree::ReasonMessages,
    pub unused_lets: Vec<(EcoString, Span)>,
    pub key_mentions: Vec<KeyMention>,
    pub spawned_keys: Vec<(KindId, Option<EcoString>)>,
}

impl Session {
    /// Creates a session from the parser's reporter and the `# allow` comments that the parser
    /// found.
    pub fn new(mut reporter: Reporter, limits: Limits, allows: Vec<Allow>) -> Self {
        Self {
            allowed: Allowed::new(allows, &mut reporter),
            memory: MemoryEstimate::new(reporter.sources(), limits),
            reporter,
            limits,
            usage: Usage::default(),
            index: Recorder::default(),
            fired: FiredPayments::default(),
        }
    }

    pub fn error(
        &mut self,
        span: Span,
        code: &'static str,
        message: impl Into<String>,
    ) -> Report<'_> {
        self.reporter.error(span, code, message)
    }

    pub fn is_sound(&self) -> bool {
        self.reporter.errors() == 0
    }

    pub fn lint_context<'a>(&'a mut self, schema: &'a Schema) -> lints::Context<'a> {
        lints::Context { reporter: &mut self.reporter, allowed: &self.allowed, schema }
    }

    /// Ends the check. The result holds `tree` only if there was no error. Pass `None` for `schema`
    /// if the schema itself has errors.
    pub fn finish<T>(mut self, tree: T, schema: Option<Arc<Schema>>) -> Checked<T> {
        let is_sound = self.is_sound();
        let Usage { unused_lets, mut key_mentions, spawned_keys, .. } =
            std::mem::take(&mut self.usage);
        // Skip this warning after errors: a broken statement may hold a variable's only use.
        if is_sound && let Some(schema) = &schema {
            for (name, span) in unused_lets {
                lints::unused(&mut self.lint_context(schema), "variable", &name, span);
            }
        }
        key_mentions.retain(|mention| !self.allowed.covers(lints::UNKNOWN_KEY, mention.span));
        let diagnostics = self.reporter.finish();
        Checked { tree: is_sound.then_some(tree), diagnostics, key_mentions, spawned_keys, schema }
    }
}
