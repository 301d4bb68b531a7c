//! The edits of `fix`. Files on disk are the evidence; the documents are corrected to match them, never the reverse.

pub mod bar;
pub mod figures;
mod plan_boxes;
pub mod position;
mod position_text;
pub mod recount;
pub mod roadmap;

use std::ops::Range;
use std::sync::Arc;

use super::model::PlanningTree;
use crate::disk::Source;
use crate::repair::{Edit, FileFix, Fix, Grade};
use crate::report::Finding;

/// Edits of one file, and how far they can be trusted.
#[derive(Clone)]
pub struct GradedEdits {
    pub grade: Grade,
    /// What speaks for them is shown if they are only likely.
    pub evidence: String,
    pub edits: Vec<Edit>,
}

/// Attaches the edits to a finding as its fix, if there are any.
pub fn attach(finding: Finding, tree: &PlanningTree, source: &Arc<Source>, repair: Option<GradedEdits>) -> Finding {
    let Some(repair) = repair.filter(|repair| !repair.edits.is_empty()) else {
        return finding;
    };
    let files = vec![FileFix::Edit(Arc::clone(source), repair.edits)];
    let fix = match repair.grade {
        Grade::Sure => Fix::sure(files),
        Grade::Likely => Fix::likely(repair.evidence, files),
    };
    finding.with_fix(tree.profile.fix_command(), fix)
}

/// Replaces the text of a cell. In an aligned table, it keeps the next pipe in its column where there is room.
pub fn replace_cell(document: &str, span: Range<usize>, is_aligned: bool, text: String) -> Edit {
    let after = &document[span.end..];
    let padding = after.len() - after.trim_start_matches(' ').len();
    if !is_aligned || padding == 0 || !after[padding..].starts_with('|') {
        return Edit::replace(span, text);
    }
    let width = document[span.clone()].chars().count() + padding - 1;
    Edit::replace(span.start..span.end + padding - 1, format!("{text:width$}"))
}
