//! Text with code and links in it.

use maud::{Markup, html};

/// A line of text, parts of which may be code, or links to other places of the page.
///
/// ```
/// use ordain_report::{Article, Page, Text};
///
/// let line = Text::from("Stands on a ").link("Tile", "kind Tile").plain(".");
/// let units = Article::new("Unit", "kind Unit").paragraph(line);
/// let html = Page::new("Rules").chapter("Kinds", [units]).render();
/// assert!(html.contains(r##"<a href="#kind-Tile">"##) && html.contains(r#"id="kind-Unit""#));
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Text(Vec<(Style, String)>);

#[derive(Clone, Debug)]
enum Style {
    Plain,
    Code,
    Link(String),
}

impl Text {
    /// Appends ordinary words.
    pub fn plain(self, text: impl Into<String>) -> Self {
        self.with(Style::Plain, text.into())
    }

    /// Appends code.
    pub fn code(self, text: impl Into<String>) -> Self {
        self.with(Style::Code, text.into())
    }

    /// Appends a name, as code, that links to the article or the row with this `anchor`.
    pub fn link(self, name: impl Into<String>, anchor: &str) -> Self {
        self.with(Style::Link(id(anchor)), name.into())
    }

    /// Appends texts, with `separator` between them.
    pub fn join(self, texts: impl IntoIterator<Item = Self>, separator: &str) -> Self {
        texts.into_iter().enumerate().fold(self, |all, (at, text)| {
            if at == 0 { all } else { all.plain(separator) }.then(text)
        })
    }

    /// Appends another text.
    pub fn then(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }

    /// Whether there is no text at all.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn with(mut self, style: Style, text: String) -> Self {
        if !text.is_empty() {
            self.0.push((style, text));
        }
        self
    }

    /// Returns the text, if it is one run of ordinary words.
    pub(crate) fn as_plain(&self) -> Option<&str> {
        match &self.0[..] {
            [(Style::Plain, text)] => Some(text),
            _ => None,
        }
    }

    pub(crate) fn markup(&self) -> Markup {
        html! {
            @for (style, text) in &self.0 {
                @match style {
                    Style::Plain => (text),
                    Style::Code => code { (text) },
                    Style::Link(id) => a href={ "#" (id) } { code { (text) } },
                }
            }
        }
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self::default().plain(text)
    }
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        Self::default().plain(text)
    }
}

/// Turns an anchor into an element's id, which needs no escaping in an address. Different anchors
/// get different ids.
pub(crate) fn id(anchor: &str) -> String {
    let written = |letter: char| match letter {
        ' ' => "-".into(),
        _ if letter.is_alphanumeric() || matches!(letter, '_' | '.') => letter.to_string(),
        _ => format!("~{:x}~", u32::from(letter)),
    };
    anchor.chars().map(written).collect()
}
