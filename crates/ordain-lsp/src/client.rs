//! What the editor has said that it understands. Nothing else is sent to it.

use serde_json::Value;

/// The first version of the protocol had the kinds of symbols and of completions up to this one.
const LAST_ORIGINAL_KIND: u8 = 18;

#[derive(Clone, Copy, Default)]
pub struct Client {
    pub watches_files: bool,
    pub applies_edits: bool,
    pub prepares_renames: bool,
    pub action_literals: bool,
    pub preferred_actions: bool,
    pub related_information: bool,
    pub diagnostic_tags: bool,
    pub nested_symbols: bool,
    pub symbol_kinds: Kinds,
    pub completion_kinds: Kinds,
    pub hover_markup: Markup,
    pub completion_markup: Markup,
}

/// Which values of `SymbolKind` or `CompletionItemKind` may be sent.
#[derive(Clone, Copy, Default)]
pub enum Kinds {
    #[default]
    Original,
    /// An editor that lists its kinds also promises to put up with others.
    Any,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Markup {
    #[default]
    PlainText,
    Markdown,
}

impl Client {
    /// From the `capabilities` of `initialize`. One that is missing or malformed is not offered.
    pub fn new(capabilities: &Value) -> Self {
        let (workspace, document) = (&capabilities["workspace"], &capabilities["textDocument"]);
        let (actions, diagnostics) = (&document["codeAction"], &document["publishDiagnostics"]);
        let (symbols, completion) = (&document["documentSymbol"], &document["completion"]);
        Self {
            watches_files: workspace["didChangeWatchedFiles"]["dynamicRegistration"] == true,
            applies_edits: workspace["applyEdit"] == true,
            prepares_renames: document["rename"]["prepareSupport"] == true,
            action_literals: actions["codeActionLiteralSupport"].is_object(),
            preferred_actions: actions["isPreferredSupport"] == true,
            related_information: diagnostics["relatedInformation"] == true,
            diagnostic_tags: diagnostics["tagSupport"].is_object(),
            nested_symbols: symbols["hierarchicalDocumentSymbolSupport"] == true,
            symbol_kinds: Kinds::new(&symbols["symbolKind"]),
            completion_kinds: Kinds::new(&completion["completionItemKind"]),
            hover_markup: Markup::new(&document["hover"]["contentFormat"]),
            completion_markup: Markup::new(&completion["completionItem"]["documentationFormat"]),
        }
    }
}

impl Kinds {
    fn new(capability: &Value) -> Self {
        if capability["valueSet"].is_array() { Self::Any } else { Self::Original }
    }

    /// `kind` if it may be sent, or else the nearest of the original kinds.
    pub fn choose(self, kind: u8, original: u8) -> u8 {
        match self {
            Self::Original if kind > LAST_ORIGINAL_KIND => original,
            Self::Original | Self::Any => kind,
        }
    }
}

impl Markup {
    /// The formats are listed in the editor's order of preference.
    fn new(formats: &Value) -> Self {
        let mut formats = formats.as_array().into_iter().flatten();
        let preferred = formats.find_map(|format| match format.as_str()? {
            "markdown" => Some(Self::Markdown),
            "plaintext" => Some(Self::PlainText),
            _ => None,
        });
        preferred.unwrap_or_default()
    }
}
