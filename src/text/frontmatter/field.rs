//! One key of a frontmatter block.

use std::ops::Range;

use crate::text::words::Spanned;

/// Scalars are kept as text, so `01` and `2.10` survive. A value's span includes its quotes.
#[derive(Clone, Debug)]
pub struct Field {
    /// A top-level key, or `parent.key` one level below.
    pub key: Spanned<String>,
    /// `None` for null, a list or a mapping.
    pub scalar: Option<Spanned<String>>,
    /// The scalars of a list.
    pub items: Vec<Spanned<String>>,
}

impl Field {
    pub(super) fn new(key: String, span: Range<usize>) -> Self {
        Self {
            key: Spanned::new(key, span),
            scalar: None,
            items: Vec::new(),
        }
    }

    /// The items of a list, or a lone scalar.
    pub fn values(&self) -> impl Iterator<Item = &Spanned<String>> {
        self.scalar.iter().chain(&self.items)
    }
}

pub(super) fn is_null(plain: &str) -> bool {
    matches!(plain, "" | "~" | "null" | "Null" | "NULL")
}
