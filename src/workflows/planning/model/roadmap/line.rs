//! One line that declares a phase. A phase usually has several: a checklist item, a heading and a table row.

use std::ops::Range;

use super::outline::MilestoneScope;
use super::title::PhaseTitle;
use crate::text::item::Item;
use crate::text::markdown::Line;
use crate::text::words::{self, Spanned, without_project_code};
use crate::workflows::planning::model::id::{PhaseId, PlanNumber, Slug};
use crate::workflows::planning::model::status::PhaseProgress;

/// A phase is declared by a heading, a list item or a table row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryForm {
    Heading(u8),
    Item,
    /// `table` is the line of the header; in an aligned table the pipes stand in columns.
    Row {
        table: usize,
        aligned: bool,
    },
}

/// This tells which part of a line states a phase's progress.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SignalKind {
    Checkbox,
    Cell,
    /// A `**Status**:` line under a heading.
    StatusLine,
    /// An emoji anywhere in a heading or an item with no box.
    Mark,
    /// Words beside the name.
    Remark,
}

/// One place that says how far a phase is.
#[derive(Clone, Debug)]
pub struct Signal {
    pub kind: SignalKind,
    pub progress: PhaseProgress,
    pub span: Range<usize>,
}

/// An entry line is one heading, list item or table row that declares a phase.
#[derive(Clone, Debug)]
pub struct EntryLine {
    pub form: EntryForm,
    /// The line's number.
    pub line: usize,
    pub id: PhaseId,
    /// The id as it is spelled.
    pub id_span: Range<usize>,
    pub name: String,
    pub slug: Slug,
    /// What follows the name on its line.
    pub description: String,
    pub signals: Vec<Signal>,
    /// A Status cell that holds something, and no word that we know.
    pub unread_status: Option<Range<usize>>,
    /// The plans listed below it.
    pub plans: Vec<PlanItem>,
    /// The number of plans that it announces.
    pub announced_plans: Option<u64>,
    /// A count of finished plans, such as `1/3` or `0/TBD`.
    pub plan_fraction: Option<Range<usize>>,
    /// This is the `TBD` or `3 plans`, if that is all that its `**Plans**:` line says.
    pub plan_total: Option<Range<usize>>,
    /// The phases on the `**Depends on**:` line under a heading.
    pub depends_on: Vec<Spanned<PhaseId>>,
    /// These are the ids on the `**Requirements**:` line under a heading.
    pub requirements: Vec<String>,
    pub scope: MilestoneScope,
}

impl EntryLine {
    pub(super) fn new(form: EntryForm, line: &Line, title: &PhaseTitle, scope: MilestoneScope) -> Self {
        let mut entry = Self {
            form,
            line: line.number,
            id: title.id.clone(),
            id_span: line.range_of(title.spelling),
            name: title.name.to_owned(),
            slug: Slug::new(title.name),
            description: title.tail.to_owned(),
            signals: Vec::new(),
            unread_status: None,
            plans: Vec::new(),
            announced_plans: None,
            plan_fraction: None,
            plan_total: None,
            depends_on: Vec::new(),
            requirements: Vec::new(),
            scope,
        };
        if let Some(dropping) = title.dropping_words() {
            entry.signal(
                SignalKind::Remark,
                Some(PhaseProgress::Dropped),
                line.range_of(dropping),
            );
        }
        entry.read_plan_count(line, title.tail);
        entry
    }

    pub fn progress(&self) -> Option<PhaseProgress> {
        self.signals.iter().map(|signal| signal.progress).max()
    }

    pub fn is_row(&self) -> bool {
        matches!(self.form, EntryForm::Row { .. })
    }

    /// The line of its table's header.
    pub fn table(&self) -> Option<usize> {
        match self.form {
            EntryForm::Row { table, .. } => Some(table),
            _ => None,
        }
    }

    pub fn is_heading(&self) -> bool {
        matches!(self.form, EntryForm::Heading(_))
    }

    pub(super) fn signal(&mut self, kind: SignalKind, progress: Option<PhaseProgress>, span: Range<usize>) {
        self.signals
            .extend(progress.map(|progress| Signal { kind, progress, span }));
    }

    /// Takes the first `3 plans` or `1/3 plans` of `text`.
    pub(super) fn read_plan_count(&mut self, line: &Line, text: &str) {
        let counted = words::tails(text).find_map(|tail| {
            let (count, rest) = words::number(tail)?;
            let (total, rest) = rest.strip_prefix('/').and_then(words::number).unwrap_or((count, rest));
            words::strip_any(rest.strip_prefix(' ')?, &["plans", "plan"])?;
            Some((total, words::before(tail, rest)))
        });
        if self.announced_plans.is_none()
            && let Some((total, written)) = counted
        {
            self.announced_plans = Some(total);
            self.plan_fraction = written.contains('/').then(|| line.range_of(written));
        }
    }
}

/// A plan item is a plan's line in the roadmap's checklist.
#[derive(Clone, Debug)]
pub struct PlanItem {
    pub number: PlanNumber,
    pub is_ticked: bool,
    pub is_struck: bool,
    /// It is the template's `02-01: TBD`, and promises no plan.
    pub is_placeholder: bool,
    /// It repeats an earlier line under the heading of another phase, which a tick would make look finished.
    pub is_stray_copy: bool,
    pub span: Range<usize>,
}

impl PlanItem {
    /// With the phase that it names. `Plan 01: Name` names none.
    pub(super) fn parse(item: &Item) -> Option<(Option<PhaseId>, Self)> {
        let start = words::skip_symbols(item.text);
        let after_word = words::strip_phrase(start, "plan").map(words::skip_symbols);
        let (phase, number) = match PlanNumber::strip_with_phase(without_project_code(after_word.unwrap_or(start))) {
            Some((phase, number, _)) => (Some(phase), number),
            None => (None, PlanNumber::strip(after_word?)?.0),
        };
        let is_struck = words::before(item.text, start).contains("~~") || item.mark == Some("~");
        // With neither a box nor a stroke it is a remark about a plan.
        if item.mark.is_none() && !is_struck {
            return None;
        }
        let is_ticked = item.is_ticked();
        Some((
            phase,
            Self {
                number,
                is_ticked,
                is_struck,
                is_placeholder: is_placeholder(item.text),
                is_stray_copy: false,
                span: item.span(),
            },
        ))
    }
}

/// The template's `TBD (run /gsd-plan-phase 2)` or `02-01: TBD`, which the plans on disk have replaced.
pub fn is_placeholder(text: &str) -> bool {
    let after_number = text.trim_start_matches(|c: char| !c.is_alphabetic());
    words::strip_phrase(after_number, "tbd").is_some_and(|rest| rest.is_empty() || words::says(rest, &["plan phase"]))
}
