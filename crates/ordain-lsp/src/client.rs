//! The capabilities that the editor has announced. The server uses no optional feature beyond
//! these.

use lsp_types::{ClientCapabilities, MarkupKind, TextDocumentClientCapabilities};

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
    /// Any value. By the protocol, an editor that lists the kinds it supports must tolerate others.
    Any,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Markup {
    #[default]
    PlainText,
    Markdown,
}

impl Client {
    pub fn new(capabilities: ClientCapabilities) -> Self {
        let workspace = capabilities.workspace.unwrap_or_default();
        let TextDocumentClientCapabilities {
            code_action,
            completion,
            document_symbol,
            hover,
            publish_diagnostics,
            rename,
            ..
        } = capabilities.text_document.unwrap_or_default();
        let actions = code_action.unwrap_or_default();
        let completion = completion.unwrap_or_default();
        let diagnostics = publish_diagnostics.unwrap_or_default();
        let symbols = document_symbol.unwrap_or_default();
        let watching = workspace.did_change_watched_files.unwrap_or_default();
        Self {
            watches_files: watching.dynamic_registration == Some(true),
            applies_edits: workspace.apply_edit == Some(true),
            prepares_renames: rename.unwrap_or_default().prepare_support == Some(true),
            action_literals: actions.code_action_literal_support.is_some(),
            preferred_actions: actions.is_preferred_support == Some(true),
            related_information: diagnostics.related_information == Some(true),
            diagnostic_tags: diagnostics.tag_support.is_some(),
            nested_symbols: symbols.hierarchical_document_symbol_support == Some(true),
            symbol_kinds: Kinds::new(symbols.symbol_kind.and_then(|kinds| kinds.value_set)),
            completion_kinds: Kinds::new(
                completion.completion_item_kind.and_then(|kinds| kinds.value_set),
            ),
            hover_markup: Markup::new(hover.and_then(|hover| hover.content_format)),
            completion_markup: Markup::new(
                completion.completion_item.and_then(|item| item.documentation_format),
            ),
        }
    }
}

impl Kinds {
    fn new<K>(listed: Option<Vec<K>>) -> Self {
        if listed.is_some() { Self::Any } else { Self::Original }
    }

    /// Returns `later` if the editor accepts newer kinds, and otherwise `original`, its closest
    /// match in the first version of the protocol.
    pub fn choose<K>(self, later: K, original: K) -> K {
        match self {
            Self::Original => original,
            Self::Any => later,
        }
    }
}

impl Markup {
    /// Picks the first of `formats`, which the editor lists in order of preference.
    fn new(formats: Option<Vec<MarkupKind>>) -> Self {
        match formats.unwrap_or_default().first() {
            Some(MarkupKind::Markdown) => Self::Markdown,
            Some(MarkupKind::PlainText) | None => Self::PlainText,
        }
    }
}
