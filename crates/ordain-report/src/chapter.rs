//! The chapters and articles of a page that is read like a manual, and their table of contents.

use maud::{Markup, html};

use crate::text::id;
use crate::{Table, Text};

/// A card of paragraphs and tables, which the contents list and a [`Text`] can link to.
#[derive(Clone, Debug)]
#[must_use]
pub struct Article {
    title: String,
    id: String,
    paragraphs: Vec<Text>,
    tables: Vec<Table>,
}

#[derive(Clone, Debug)]
pub(crate) struct Chapter {
    pub title: String,
    pub articles: Vec<Article>,
}

impl Article {
    /// Starts an empty article. Its `anchor` is any text that nothing else on the page has. If its
    /// title is empty, it has no heading and the contents list only its chapter.
    pub fn new(title: impl Into<String>, anchor: &str) -> Self {
        Self { title: title.into(), id: id(anchor), paragraphs: Vec::new(), tables: Vec::new() }
    }

    /// Adds a paragraph, unless it is empty.
    pub fn paragraph(mut self, text: Text) -> Self {
        self.paragraphs.extend((!text.is_empty()).then_some(text));
        self
    }

    /// Adds a table below the paragraphs, without its empty columns, unless it has no rows.
    pub fn table(mut self, table: Table) -> Self {
        self.tables.extend(table.trimmed());
        self
    }

    /// Whether it has neither a title nor anything to read.
    fn is_blank(&self) -> bool {
        self.title.is_empty() && self.paragraphs.is_empty() && self.tables.is_empty()
    }

    fn render(&self, chapter: &str) -> Markup {
        html! {
            article.card id=(self.id) {
                @if !self.title.is_empty() { h3 { (self.title) } }
                @for paragraph in &self.paragraphs { p { (paragraph.markup()) } }
                @for table in &self.tables {
                    @if table.title() != chapter { h4 { (table.title()) } }
                    (table.render(true))
                }
            }
        }
    }
}

impl Chapter {
    /// Returns `None` if there would be nothing in the chapter.
    pub fn new(title: String, mut articles: Vec<Article>) -> Option<Self> {
        articles.retain(|article| !article.is_blank());
        (!articles.is_empty()).then_some(Self { title, articles })
    }

    fn id(&self) -> String {
        id(&format!("chapter {}", self.title))
    }

    pub fn render(&self) -> Markup {
        html! {
            section.chapter id=(self.id()) {
                h2 { (self.title) }
                @for article in &self.articles { (article.render(&self.title)) }
            }
        }
    }
}

pub(crate) fn contents(chapters: &[Chapter]) -> Markup {
    html! {
        nav #contents aria-label="Contents" {
            @for chapter in chapters {
                h2 { a href={ "#" (chapter.id()) } { (chapter.title) } }
                ul {
                    @for article in chapter.articles.iter().filter(|it| !it.title.is_empty()) {
                        li { a href={ "#" (article.id) } { (article.title) } }
                    }
                }
            }
        }
        a.to-contents href="#contents" { "Contents" }
    }
}
