//! Fills the templates of `prompts/`.

use std::collections::HashMap;
use std::fmt::Write;

use super::intake::Intake;
use super::plan::ReviewedPlan;
use super::project_documents::ProjectDocuments;
use super::reviewer::Reviewer;

const NO_USER_WORDS: &str = "(This plan does not record the user's own words.)";

/// What the six reviewers' prompts share.
pub struct Prompts<'a> {
    plan: &'a ReviewedPlan,
    context: String,
}

impl<'a> Prompts<'a> {
    pub fn new(plan: &'a ReviewedPlan, context: &ProjectDocuments, has_file_tools: bool) -> Self {
        let texts = if has_file_tools { String::new() } else { context.texts() };
        Self {
            plan,
            context: context.listing() + &texts,
        }
    }

    pub fn for_reviewer(&self, reviewer: Reviewer) -> String {
        let values = [
            ("name", reviewer.name()),
            ("focus", focus(reviewer)),
            ("context", &self.context),
        ];
        fill(include_str!("prompts/reviewer.md"), self.plan, &values)
    }
}

/// Returns the judge's prompt, which numbers the findings, the questions and the unplaced lines from 1.
pub fn for_judge(plan: &ReviewedPlan, intake: &Intake) -> String {
    let mut findings = String::new();
    for (index, concern) in intake.concerns.iter().enumerate() {
        let _ = writeln!(findings, "Finding {} ({})", index + 1, concern.reviewer);
        let _ = writeln!(findings, "Title: {}", concern.title);
        let _ = writeln!(findings, "Severity: {}", concern.priority);
        let _ = writeln!(findings, "Location: {}", concern.place);
        let _ = writeln!(findings, "Failure: {}", concern.failure);
        let _ = writeln!(findings, "Fix: {}", concern.fix);
        if concern.stands_alone() {
            findings.push_str("Note: this finding may not be grouped or trimmed.\n");
        }
        findings.push('\n');
    }
    let mut questions = String::new();
    for (index, question) in intake.questions.iter().enumerate() {
        let _ = writeln!(questions, "Question {}: {question}", index + 1);
    }
    let mut unplaced = String::new();
    for (index, line) in intake.unplaced.iter().enumerate() {
        let _ = writeln!(unplaced, "Line {} ({}): {}", index + 1, line.reviewer, line.text);
    }
    let values = [
        ("findings", findings.as_str()),
        ("questions", &questions),
        ("unplaced", &unplaced),
    ];
    fill(include_str!("prompts/judge.md"), plan, &values)
}

fn focus(reviewer: Reviewer) -> &'static str {
    match reviewer {
        Reviewer::Architecture => include_str!("prompts/architecture.md"),
        Reviewer::CodeQuality => include_str!("prompts/code-quality.md"),
        Reviewer::Patterns => include_str!("prompts/patterns.md"),
        Reviewer::Performance => include_str!("prompts/performance.md"),
        Reviewer::DataIntegrity => include_str!("prompts/data-integrity.md"),
        Reviewer::Elegance => include_str!("prompts/elegance.md"),
    }
}

/// Fills the template in one pass, so that a `{{name}}` in the user's text stays as it is.
fn fill(template: &str, plan: &ReviewedPlan, values: &[(&str, &str)]) -> String {
    let mut values: HashMap<&str, &str> = values.iter().copied().collect();
    values.insert("plan", plan.text());
    values.insert("user_words", plan.user_words.as_deref().unwrap_or(NO_USER_WORDS));
    let mut filled = String::new();
    for part in template.split("{{") {
        match part.split_once("}}") {
            Some((name, rest)) if values.contains_key(name) => filled.extend([values[name].trim_end(), rest]),
            _ => filled.push_str(part),
        }
    }
    filled.replace("\r\n", "\n")
}
