//! Reads a reviewer's answer, in any of the styles that models drift into.
//!
//! `noise` cleans the text, `fence` tells code from prose, `line` and `label` say what one line is, and `reader`,
//! with a look `ahead`, gathers the lines into `draft`s, which `sift` turns into findings.

mod ahead;
mod draft;
mod fence;
mod label;
mod line;
mod markup;
mod noise;
mod nothing;
mod outline;
mod rating;
mod reader;
mod sift;
mod title;

pub use draft::Written;
pub use markup::is_among;
pub use noise::clean;

// These bound the work that a model stuck in a loop can cause.
pub const MAX_FINDINGS: usize = 1000;
pub const MAX_LINES: usize = 200_000;

#[derive(Debug, Default)]
pub struct Parsed {
    pub findings: Vec<Written>,
    pub questions: Vec<String>,
    /// The answer says in so many words that it found nothing.
    pub says_nothing_found: bool,
    /// Reading stopped at [`MAX_FINDINGS`] findings or questions, or at [`MAX_LINES`].
    pub is_cut_short: bool,
}

impl Parsed {
    pub fn is_understood(&self) -> bool {
        self.says_nothing_found || !self.findings.is_empty() || !self.questions.is_empty()
    }
}

/// `text` has been through [`clean`].
pub fn parse(text: &str) -> Parsed {
    reader::read(text)
}
