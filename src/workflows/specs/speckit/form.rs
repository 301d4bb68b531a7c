//! Reports files that are empty, or are still the blank form that Spec Kit's scripts copy in.

use std::sync::Arc;

use super::FILES;
use crate::disk::Source;
use crate::report::{Finding, Location, Rule, Severity};
use crate::text::markdown::Markdown;
use crate::workflows::specs::rules::document_empty;

pub static TEMPLATE_UNFILLED: Rule = Rule {
    id: "template_unfilled",
    severity: Severity::Warning,
    naming_keys: &["file"],
    summary: "A spec, plan or task list is still the blank form.",
    why: "An agent reads the form's sample text as the real thing. Older Spec Kit scripts overwrite plan.md with the \
          form, so the real plan may be in git's history. While no later file of the feature is written, this is \
          only info. The other rules treat a blank form as absent.",
    bad: "plan.md:   # Implementation Plan: [FEATURE]\n           [Extract from feature spec: ...]\ntasks.md:  - [x] T001 Create the seat table",
    good: "plan.md:   # Implementation Plan: Seats\n           One table holds every seat.\ntasks.md:  - [x] T001 Create the seat table",
};

/// The texts by which one of Spec Kit's templates is recognised.
struct BlankForm {
    title_ending: &'static str,
    prompts: [&'static str; 2],
}

/// The forms are in the order of [`FILES`].
const FORMS: [BlankForm; 3] = [
    BlankForm {
        title_ending: "[FEATURE NAME]",
        prompts: ["[specific capability", "[Brief Title]"],
    },
    BlankForm {
        title_ending: "[FEATURE]",
        prompts: ["[Extract from feature spec", "[e.g., Python 3.11"],
    },
    BlankForm {
        title_ending: "[FEATURE NAME]",
        prompts: ["[Entity1]", "[language] project"],
    },
];

impl BlankForm {
    fn is_blank(&self, source: &Source) -> bool {
        // Few files hold the title, and the others need no parsing.
        if memchr::memmem::find(source.text().as_bytes(), self.title_ending.as_bytes()).is_none() {
            return false;
        }
        let markdown = Markdown::parse(source);
        let title = markdown.prose().find_map(|line| line.heading());
        let has_title = title.is_some_and(|(_, title)| title.ends_with(self.title_ending));
        let has_prompt = |text: &str| self.prompts.iter().any(|prompt| text.contains(prompt));
        has_title && markdown.prose().any(|line| has_prompt(line.text))
    }
}

pub fn is_blank_form(source: &Source) -> bool {
    FORMS.iter().any(|form| form.is_blank(source))
}

/// Takes the blank forms out of a feature's [`FILES`], and reports them and the empty files.
pub fn take_blank_forms(sources: &mut [Option<Arc<Source>>; 3]) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut written_later = None;
    for (index, slot) in sources.iter_mut().enumerate().rev() {
        if let Some(blank) = slot.take_if(|source| FORMS[index].is_blank(source)) {
            findings.insert(0, unfilled(&blank, FILES[index], written_later));
        } else if let Some(source) = slot {
            if !source.is_blank() {
                written_later = Some(FILES[index]);
            } else if let Some(later) = written_later {
                findings.insert(0, document_empty(source, FILES[index], later));
            }
        }
    }
    findings
}

fn unfilled(blank: &Source, name: &str, written_later: Option<&str>) -> Finding {
    let location = Location::line(blank, 1);
    let finding = match written_later {
        Some(later) => {
            let message = format!("{name} still has the blank form's title and prompts, although {later} is written");
            let advice = "look in git's history for a version that was overwritten; otherwise fill it in, or delete it";
            Finding::new(&TEMPLATE_UNFILLED, location, message, advice)
        }
        None => {
            let message = format!("{name} still has the blank form's title and prompts");
            Finding::new(&TEMPLATE_UNFILLED, location, message, "fill it in before the next step")
                .severity(Severity::Info)
        }
    };
    finding.with("file", name)
}
