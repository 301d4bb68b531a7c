//! Fills the templates of `prompts/`.

use std::fmt::Write;

use super::context::Context;
use super::intake::{Concern, Intake};
use super::plan::Plan;
use super::reviewer::Reviewer;

const NO_USER_WORDS: &str = "(This plan does not record the user's own words.)";

/// What the six reviewers' prompts share.
pub struct Prompts<'a> {
    plan: &'a Plan,
    context: String,
}

impl<'a> Prompts<'a> {
    pub fn new(plan: &'a Plan, context: &Context, has_file_tools: bool) -> Self {
        let texts = if has_file_tools { String::new() } else { context.texts() };
        Self {
            plan,
            context: context.listing() + &texts,
        }
    }

    pub fn of(&self, reviewer: Reviewer) -> String {
        let own = [
            ("name", reviewer.name()),
            ("focus", focus(reviewer)),
            ("context", &self.context),
        ];
        fill(include_str!("prompts/reviewer.md"), self.plan, &own)
    }
}

pub fn of_judge(plan: &Plan, intake: &Intake) -> String {
    let mut findings = String::new();
    for (concern, number) in intake.concerns.iter().zip(1..) {
        let Concern {
            reviewer,
            title,
            priority,
            place,
            failure,
            fix,
            ..
        } = concern;
        let limit = if concern.stands_alone() {
            "\nNote: this finding may not be grouped or trimmed."
        } else {
            ""
        };
        let _ = write!(
            findings,
            "Finding {number} ({reviewer})\nTitle: {title}\nSeverity: {priority}\nLocation: {place}\n\
             Failure: {failure}\nFix: {fix}{limit}\n\n"
        );
    }
    let mut questions = String::new();
    for (question, number) in intake.questions.iter().zip(1..) {
        let _ = writeln!(questions, "Question {number}: {question}");
    }
    let mut unplaced = String::new();
    for (line, number) in intake.unplaced.iter().zip(1..) {
        let _ = writeln!(unplaced, "Line {number} ({}): {}", line.reviewer, line.text);
    }
    let own = [
        ("findings", findings.as_str()),
        ("questions", &questions),
        ("unplaced", &unplaced),
    ];
    fill(include_str!("prompts/judge.md"), plan, &own)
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

/// One pass over the template, so that a `{{name}}` in the user's text stays as it is.
fn fill(template: &str, plan: &Plan, own: &[(&str, &str)]) -> String {
    let common = [
        ("plan", plan.text()),
        ("user_words", plan.user_words.as_deref().unwrap_or(NO_USER_WORDS)),
    ];
    let mut filled = String::new();
    for part in template.split("{{") {
        let value_of = |(name, rest)| Some((common.iter().chain(own).find(|(known, _)| *known == name)?.1, rest));
        let (value, rest) = part.split_once("}}").and_then(value_of).unwrap_or(("", part));
        filled.extend([value.trim_end(), rest]);
    }
    filled.replace("\r\n", "\n")
}
