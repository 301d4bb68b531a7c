//! Looks up the judge's quotes in the user's words.

use std::ops::Range;

pub struct UserWords<'a> {
    text: &'a str,
    folded: String,
    /// For each byte of `folded`, where its character starts in `text`.
    origins: Vec<usize>,
}

impl<'a> UserWords<'a> {
    pub fn new(text: &'a str) -> Self {
        let (mut folded, mut origins) = (String::new(), Vec::new());
        for (at, c) in text.char_indices() {
            match c {
                _ if !c.is_whitespace() => folded.extend(c.to_lowercase()),
                _ if folded.ends_with(' ') => {}
                _ => folded.push(' '),
            }
            origins.resize(folded.len(), at);
        }
        Self { text, folded, origins }
    }

    /// The user's own spelling of `quote`, ignoring case and runs of spaces.
    pub fn spelling_of(&self, quote: &str) -> Option<&'a str> {
        let wanted = Some(UserWords::new(quote.trim()).folded).filter(|wanted| !wanted.is_empty())?;
        let start = self.folded.find(&wanted)?;
        self.original(start..start + wanted.len())
    }

    fn original(&self, folded: Range<usize>) -> Option<&'a str> {
        let last = self.origins[folded.end - 1];
        Some(&self.text[self.origins[folded.start]..last + self.text[last..].chars().next()?.len_utf8()])
    }
}
