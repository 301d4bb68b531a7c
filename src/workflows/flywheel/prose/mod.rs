//! Reads a reviewer's answer, in any of the styles that models drift into.
//!
//! `noise` cleans the text, `fence` tells code from prose, `line` and `label` say what one line is, and `reader`,
//! with a look `ahead`, gathers the lines into `draft`s, of which `selection` keeps the findings. Then `stated`, `aside`,
//! `bare` and `unread` look for a severity that no finding accounts for, and `excuse` for a reviewer that never saw the plan.

mod ahead;
mod aside;
mod bare;
mod draft;
mod excuse;
mod fence;
mod label;
mod line;
mod markup;
mod noise;
mod nothing;
mod outline;
mod rating;
mod reader;
mod selection;
mod stated;
mod title;
mod unread;

pub use draft::Written;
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
    /// Lines that state a severity and gave no finding, worst first.
    pub unread: Vec<String>,
    /// The line in which a reviewer with no findings says that it could not review the plan.
    pub excuse: Option<String>,
}

impl Parsed {
    pub fn is_understood(&self) -> bool {
        self.says_nothing_found || !self.findings.is_empty() || !self.questions.is_empty()
    }

    /// Whether the answer is a review, and all of it was read.
    pub fn is_whole(&self) -> bool {
        self.is_understood() && !self.is_cut_short && self.unread.is_empty() && self.excuse.is_none()
    }
}

/// `text` has been through [`clean`].
pub fn parse(text: &str) -> Parsed {
    let mut parsed = reader::read(text);
    if !parsed.is_cut_short {
        parsed.unread = unread::lines(text, &parsed);
        parsed.excuse = parsed.findings.is_empty().then(|| excuse::line_in(text)).flatten().map(str::to_owned);
    }
    parsed
}
