//! Writes a position in the form that STATE.md already has. It rewrites only what a workflow's scripts write, and no prose.

use crate::repair::Edit;
use crate::text::unfinished::{has_unknown_mark, tells_of_work_left};
use crate::text::words::{self, Spanned};
use crate::workflows::planning::model::{
    ActualPosition, Flavor, NeededStep, PhaseId, PhaseProgress, PlanNumber, PlanningTree, RoadmapEntry, StateFile,
    says_done, share_a_word,
};

/// Besides numbers, the workflows write a position in these words. Any other word is someone's own.
#[rustfmt::skip]
const POSITION_WORDS: &[&str] = &[
    "phase", "plan", "plans", "wave", "of", "in", "to", "for", "all", "current", "next", "tbd", "none", "n", "a", "not",
    "started", "ready", "discuss", "discussing", "planning", "planned", "execute", "executing", "executed", "execution",
    "building", "built", "progress", "active", "verification", "verifying", "verified", "complete", "completed", "done",
    "context", "gathered", "ui", "spec", "approved", "md", "roadmap", "created", "unknown", "any", "finished",
    "implementing", "research", "researched",
];
const SEPARATORS: [&str; 4] = [" — ", " – ", " -- ", " - "];

/// Writes one phase into the places that name the position.
pub struct PositionWriter<'a> {
    pub tree: &'a PlanningTree,
    pub state: &'a StateFile,
    pub entry: &'a RoadmapEntry,
    pub position: Option<&'a ActualPosition<'a>>,
}

impl PositionWriter<'_> {
    /// Returns `None` if a line holds prose, which would then describe another position.
    pub fn body_edits(&self, position: &ActualPosition) -> Option<Vec<Edit>> {
        let mut edits = Vec::new();
        for line in &self.state.phase_lines {
            edits.push(Edit::replace(line.span.clone(), self.renamed(&line.value)?));
        }
        if let Some(line) = &self.state.plan_line {
            edits.push(Edit::replace(
                routine(line)?.span.clone(),
                plan_text(position, &line.value),
            ));
        }
        if let Some(line) = &self.state.status_line {
            edits.push(Edit::replace(routine(line)?.span.clone(), position.status()));
        }
        Some(edits)
    }

    pub fn frontmatter_edits(&self, position: &ActualPosition) -> Option<Vec<Edit>> {
        let scalar = |key| self.state.frontmatter.scalar(key);
        let mut edits = Vec::new();
        if let Some(value) = scalar("current_phase") {
            let renamed = self.renamed(&value.value)?;
            edits.push(set_scalar(self.state, value, &renamed));
        }
        let plans = position.phase.map_or(&[][..], |phase| &phase.pairing.plans);
        let reached = position.plan_count().map_or(0, |(reached, _)| reached);
        let mut values = vec![
            ("plans_total", plans.len().to_string()),
            (
                "plans_complete",
                plans.iter().filter(|plan| plan.has_summary).count().to_string(),
            ),
        ];
        if self.state.current_phase() != Some(position.id) {
            values.push(("current_phase_name", self.name().to_owned()));
            values.push(("phase_name", self.name().to_owned()));
            values.push(("phase_slug", self.slug()));
        }
        for (key, text) in values {
            edits.extend(scalar(key).map(|value| set_scalar(self.state, value, &text)));
        }
        if let Some(value) = scalar("current_plan") {
            let is_number = value.value.bytes().all(|byte| byte.is_ascii_digit());
            let text = if is_number {
                reached.to_string()
            } else {
                plan_text(position, &value.value)
            };
            edits.push(set_scalar(self.state, routine(value)?, &text));
        }
        if let Some(value) = scalar("status") {
            edits.push(set_scalar(self.state, routine(value)?, self.status_key(position)));
        }
        Some(edits)
    }

    fn status_key(&self, position: &ActualPosition) -> &'static str {
        let (towline, others) = match position.step {
            NeededStep::Plan => ("planning", "planning"),
            NeededStep::Execute(_) if position.has_begun() => ("building", "executing"),
            NeededStep::Execute(_) => ("planned", "executing"),
            NeededStep::Settle => ("building", "executing"),
            NeededStep::Verify => ("built", "verifying"),
            NeededStep::Nothing => ("verified", "completed"),
        };
        if self.tree.profile.flavor == Flavor::Towline {
            towline
        } else {
            others
        }
    }

    pub fn focus_edit(&self) -> Option<Edit> {
        let line = self.state.focus_line.as_ref()?;
        let at_id = words::strip_phrase(&line.value, "phase")?.trim_start();
        if PhaseId::strip(at_id)?.0 >= self.entry.id && self.tree.current_id().is_some() {
            return None;
        }
        Some(Edit::replace(line.span.clone(), self.renamed(&line.value)?))
    }

    /// Rewrites `02 of 5 (Import) — EXECUTING` in the same form. Returns `None` if the value says anything else.
    fn renamed(&self, value: &str) -> Option<String> {
        let at_id = words::strip_phrase(value, "phase").map_or(value, str::trim_start);
        let (old, after_id) = PhaseId::strip(at_id)?;
        let mut text = words::before(value, at_id).to_owned();
        if self.entry.id.number < 10 && at_id.strip_prefix('0').is_some_and(words::starts_with_digit) {
            text.push('0');
        }
        text += &self.entry.id.to_string();

        let mut rest = after_id;
        if let Some((total, after)) = after_id.strip_prefix(" of ").and_then(PhaseId::strip) {
            let is_passed = total.number >= old.number && total.number < self.entry.id.number;
            let highest = self.tree.roadmap.as_ref()?.highest()?;
            text += &if is_passed {
                format!(" of {highest}")
            } else {
                words::before(after_id, after).to_owned()
            };
            rest = after;
        }
        let (name, separator) = without_stage(rest);
        if old == self.entry.id {
            self.renamed_name(name, &old)?;
            text += name;
        } else {
            text += &self.renamed_name(name, &old)?;
        }
        if let (Some(separator), Some(position)) = (separator, self.position) {
            match position.step {
                NeededStep::Nothing => text += &format!("{separator}COMPLETE"),
                NeededStep::Execute(_) if position.has_begun() => text += &format!("{separator}EXECUTING"),
                _ => {}
            }
        }
        Some(text)
    }

    /// Puts the new name where `written` has that of the phase `old`, between the same brackets.
    fn renamed_name(&self, written: &str, old: &PhaseId) -> Option<String> {
        let name = words::skip_symbols(written);
        if name.is_empty() {
            return Some(written.to_owned());
        }
        let entries = self.tree.roadmap.as_ref()?.entries_with(old);
        let mut known = entries
            .iter()
            .flat_map(|entry| &entry.lines)
            .map(|line| line.name.as_str());
        let mut directories = self
            .tree
            .phases_with(old)
            .iter()
            .map(|phase| phase.directory().name.as_str());
        let length = |text: &str| words::words(text).count();
        let is_name = |known: &str| {
            let is_reworded = share_a_word(known, name) && length(name) <= length(known) && !tells_of_work_left(name);
            words::letters(known).contains(&words::letters(name)) || is_reworded
        };
        if !known.any(is_name) && !directories.any(is_name) {
            return None;
        }
        let opening = words::before(written, name);
        let closing = if opening.contains('(') { ")" } else { "" };
        if opening.contains(['*', '`', '_', '[']) {
            return None;
        }
        let is_slug = !name.contains(' ') && !name.contains(char::is_uppercase);
        let new_name = if is_slug { self.slug() } else { self.name().to_owned() };
        Some(format!("{opening}{new_name}{closing}"))
    }

    fn name(&self) -> &str {
        let mut names = self.entry.lines.iter().map(|line| line.name.trim());
        names.find(|name| !name.is_empty()).unwrap_or_default()
    }

    fn slug(&self) -> String {
        if let Some(directory) = self.tree.phase_of(self.entry).map(|phase| phase.directory())
            && let Some(parsed) = &directory.parsed
        {
            return words::skip_symbols(&directory.name[parsed.id_span.end..]).to_owned();
        }
        let name = self.name().to_lowercase();
        let parts: Vec<&str> = words::words(&name).collect();
        parts.join("-")
    }
}

/// Takes the `— EXECUTING` from the end of a phase's name. Returns the rest, and the dash if there was such a stage.
fn without_stage(text: &str) -> (&str, Option<&'static str>) {
    for separator in SEPARATORS {
        if let Some((name, stage)) = text.rsplit_once(separator)
            && is_routine(stage)
            && PhaseProgress::from_text(stage).is_some()
        {
            return (name, Some(separator));
        }
    }
    (text, None)
}

fn plan_text(position: &ActualPosition, old: &str) -> String {
    match position.plan_count() {
        Some((reached, total)) if old.contains(" in current phase") => format!("{reached} of {total} in current phase"),
        Some((reached, total)) => format!("{reached} of {total}"),
        None if matches!(position.step, NeededStep::Nothing) => "Complete".to_owned(),
        None => "Not started".to_owned(),
    }
}

/// Makes `stopped_at` and `Stopped at:` name the last plan that has run, if they name an earlier point.
pub fn stopped_edits(tree: &PlanningTree, state: &StateFile, reached: &PhaseId) -> Vec<Edit> {
    let Some(phase) = tree
        .live()
        .rfind(|phase| phase.id <= *reached && phase.pairing.has_summary())
    else {
        return Vec::new();
    };
    let Some(plan) = phase.pairing.plans.iter().rfind(|plan| plan.has_summary) else {
        return Vec::new();
    };
    if phase.is_open() && phase.unproven_summary().is_some() {
        return Vec::new();
    }
    let is_earlier = |value: &&Spanned<String>| {
        let named_plan = words::tails(&value.value).find_map(PlanNumber::strip_with_phase);
        let is_behind = match (named_plan, PhaseId::mentions(&value.value).last()) {
            (Some((id, number, _)), _) => (&id, number) < (&phase.id, plan.file.number),
            (None, Some((id, _))) => id < phase.id || (id == phase.id && !says_done(&value.value)),
            (None, None) => false,
        };
        is_behind && is_routine(&value.value)
    };
    let text = format!("Completed {}", plan.file.document.name);
    let mut edits = Vec::new();
    if let Some(value) = state.frontmatter.scalar("stopped_at").filter(is_earlier) {
        edits.push(set_scalar(state, value, &text));
    }
    if let Some(line) = state.stopped_line.as_ref().filter(is_earlier) {
        edits.push(Edit::replace(line.span.clone(), text));
    }
    edits
}

/// Keeps the value as it is written if it is right, and quotes a new one that YAML could misread.
pub fn set_scalar(state: &StateFile, old: &Spanned<String>, value: &str) -> Edit {
    let written = &state.source.text()[old.span.clone()];
    let is_plain = value.chars().all(|c| c.is_alphanumeric() || " -._()—".contains(c));
    let text = if old.value == value {
        written.to_owned()
    } else if is_plain && !value.is_empty() && !written.starts_with(['"', '\'']) {
        value.to_owned()
    } else {
        serde_json::Value::from(value).to_string()
    };
    // An empty value may stand right behind its colon.
    let gap = if state.source.text()[..old.span.start].ends_with(':') && text != written {
        " "
    } else {
        ""
    };
    Edit::replace(old.span.clone(), format!("{gap}{text}"))
}

pub fn routine(value: &Spanned<String>) -> Option<&Spanned<String>> {
    is_routine(&value.value).then_some(value)
}

/// Tells whether nothing is lost with the text, as with `Executing Phase 3` or `0 of TBD in current phase`.
fn is_routine(text: &str) -> bool {
    let is_blocked = |mark| PhaseProgress::from_mark(mark) == Some(PhaseProgress::Blocked);
    let has_half_of_bold = text.matches("**").count() % 2 == 1;
    if has_unknown_mark(text) || text.chars().any(is_blocked) || text.contains(['#', '!', '|', '<']) || has_half_of_bold
    {
        return false;
    }
    // Only a person writes `not approved` or `not done`.
    let is_unbegun = |rest: &str| words::strip_any(rest.trim_start(), &["started", "planned"]).is_some();
    if !words::after_each(text, &["not"]).all(is_unbegun) {
        return false;
    }
    let is_date = |tail: &str| words::leading_date(tail).is_some();
    let mut written = text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    written.all(|word| words::is_among(word, POSITION_WORDS)) && !words::tails(text).any(is_date)
}
