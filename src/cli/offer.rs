//! The preview, the question and the write, which every command that changes files goes through.

use std::io::{self, IsTerminal};

use crate::disk::Project;
use crate::render;
use crate::repair::Repair;
use crate::report::Failure;
use crate::report::text::PageLine;

/// What a command's flags say to do with a repair.
pub enum WriteMode {
    /// The diff goes into the report, and nothing is written.
    Preview,
    /// The summary and the diff are shown on the terminal, and the answer to the question decides.
    Ask {
        summary: Vec<PageLine>,
        question: String,
    },
    /// The repair is written, and its diff goes into the report.
    Write,
    WriteWithoutDiff,
}

impl WriteMode {
    pub fn from_flags(dry_run: bool, yes: bool, question: String) -> Self {
        if dry_run {
            Self::Preview
        } else if yes {
            Self::Write
        } else {
            Self::Ask {
                summary: Vec::new(),
                question,
            }
        }
    }
}

/// Whether a repair may be written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Consent {
    #[default]
    NotAsked,
    Given,
    Declined,
    NoTerminal,
}

/// A repair that was put to the user, and what came of it.
#[derive(Default)]
pub struct Offer {
    pub consent: Consent,
    pub diff: String,
    /// The diff belongs in the report only if the question has not shown it, and this is empty otherwise.
    pub unshown_diff: String,
    /// How many of the repair's files were written, in their order.
    pub files_written: usize,
    pub refusal: Option<Failure>,
}

impl Offer {
    /// Shows a repair, asks if `mode` says so, and writes it.
    pub fn carry_out(repair: &Repair, mode: WriteMode, project: &Project) -> Self {
        if repair.is_empty() {
            return Self::default();
        }
        let mut offer = Self::present(repair, mode, project);
        if offer.consent == Consent::Given {
            offer.files_written = repair.file_count();
            if let Err(error) = repair.apply() {
                offer.files_written = error.files_written;
                offer.refusal = Some(Failure::of_repair(&error, project));
            }
        }
        offer
    }

    /// Shows a repair and asks if `mode` says so, for a caller that writes it later.
    pub fn present(repair: &Repair, mode: WriteMode, project: &Project) -> Self {
        let diff = if matches!(mode, WriteMode::WriteWithoutDiff) {
            String::new()
        } else {
            repair.diff(project)
        };
        let mut unshown_diff = diff.clone();
        let consent = match mode {
            WriteMode::Preview => Consent::NotAsked,
            WriteMode::Write | WriteMode::WriteWithoutDiff => Consent::Given,
            WriteMode::Ask { summary, question } if can_ask() => {
                unshown_diff.clear();
                render::prompt(&summary, &diff, &question);
                read_answer()
            }
            WriteMode::Ask { .. } => Consent::NoTerminal,
        };
        Self {
            consent,
            diff,
            unshown_diff,
            files_written: 0,
            refusal: refusal_for(consent),
        }
    }
}

pub fn can_ask() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// Anything but yes declines.
fn read_answer() -> Consent {
    let mut answer = String::new();
    let was_read = io::stdin().read_line(&mut answer).is_ok();
    if was_read && matches!(answer.trim().to_lowercase().as_str(), "y" | "yes") {
        return Consent::Given;
    }
    Consent::Declined
}

fn refusal_for(consent: Consent) -> Option<Failure> {
    let message = match consent {
        Consent::NotAsked | Consent::Given => return None,
        Consent::Declined => "the change was declined, so nothing was written",
        Consent::NoTerminal => {
            "nothing was written: there is no terminal to confirm the change on; pass --yes to apply it"
        }
    };
    Some(Failure::new("confirmation_required", message))
}
