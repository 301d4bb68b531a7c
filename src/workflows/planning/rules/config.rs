//! The checks `config_validity` and `config_completeness`: config.json parses, its values are allowed, and Towline's options are set.

use serde_json::Value;

use crate::report::text::shortened;
use crate::report::{Finding, Rule, Severity};
use crate::workflows::planning::model::{Flavor, Planning, Profile, WorkflowAction, WorkflowConfig};

pub static CONFIG_INVALID_JSON: Rule = Rule {
    id: "config_invalid_json",
    severity: Severity::Error,
    naming_keys: &[],
    summary: "`.planning/config.json` is not a JSON object.",
    why: "The workflow then runs on its defaults, and every setting in the file is lost without a word.",
    bad: r#"{"mode": "yolo",}"#,
    good: r#"{"mode": "yolo"}"#,
};

pub static CONFIG_FIELD_MISSING: Rule = Rule {
    id: "config_field_missing",
    severity: Severity::Error,
    naming_keys: &["field"],
    summary: "config.json lacks `projectName` or `version`.",
    why: "Towline's own health check requires both. Strict mode only, since Towline itself writes no `projectName`.",
    bad: r#"{"version": 2}"#,
    good: r#"{"projectName": "ledger", "version": 2}"#,
};

pub static CONFIG_RECOMMENDED_MISSING: Rule = Rule {
    id: "config_recommended_missing",
    severity: Severity::Warning,
    naming_keys: &["field"],
    summary: "config.json lacks `phases` or `currentPhase`.",
    why: "Towline's own health check recommends both, as some skills may misbehave without them. Strict mode only.",
    bad: r#"{"projectName": "ledger", "version": 2}"#,
    good: r#"{"projectName": "ledger", "version": 2, "phases": 3, "currentPhase": 1}"#,
};

pub static CONFIG_VALUE_INVALID: Rule = Rule {
    id: "config_value_invalid",
    severity: Severity::Warning,
    naming_keys: &["field"],
    summary: "A setting of Kata or GSD has a value that the workflow does not know.",
    why: "The workflow falls back on its default, so the setting does not do what it says. Unknown keys are fine.",
    bad: r#"{"model_profile": "cheap"}"#,
    good: r#"{"model_profile": "budget"}"#,
};

pub static CONFIG_OPTION_MISSING: Rule = Rule {
    id: "config_option_missing",
    severity: Severity::Warning,
    naming_keys: &["field"],
    summary: "config.json does not set an option that Towline's skills read.",
    why: "The skill then uses a default that nobody chose. An option set to `false` is present. Each has a default, \
          so this is info except in strict mode.",
    bad: r#""git": {}"#,
    good: r#""git": {"mode": "enabled"}"#,
};

/// Towline's options, and what reads each.
pub const OPTIONS: [(&str, &str); 5] = [
    ("features.auto_continue", "build skill, auto-continue hook"),
    ("features.team_discussions", "config"),
    ("features.goal_verification", "build, review"),
    ("features.integration_verification", "review"),
    ("git.mode", "config"),
];

enum AllowedValue {
    OneOf(&'static [&'static str]),
    Boolean,
    PositiveInteger,
    Containing(&'static str),
}

const KATA: &[(&[&str], AllowedValue)] = &[
    (&["mode"], AllowedValue::OneOf(&["yolo", "interactive"])),
    (&["depth"], AllowedValue::OneOf(&["quick", "standard", "comprehensive"])),
    (
        &["model_profile"],
        AllowedValue::OneOf(&["quality", "balanced", "budget"]),
    ),
    (&["github.issue_mode"], AllowedValue::OneOf(&["auto", "ask", "never"])),
    (
        &["commit_docs", "pr_workflow", "github.enabled", "worktree.enabled"],
        AllowedValue::Boolean,
    ),
    (
        &["workflow.research", "workflow.plan_check", "workflow.verifier"],
        AllowedValue::Boolean,
    ),
];

const GSD: &[(&[&str], AllowedValue)] = &[
    (
        &["model_profile"],
        AllowedValue::OneOf(&["quality", "balanced", "budget", "adaptive", "inherit"]),
    ),
    (
        &["branching_strategy", "git.branching_strategy"],
        AllowedValue::OneOf(&["none", "phase", "milestone"]),
    ),
    (&["context_window"], AllowedValue::PositiveInteger),
    (
        &["phase_branch_template", "git.phase_branch_template"],
        AllowedValue::Containing("{phase}"),
    ),
    (
        &["milestone_branch_template", "git.milestone_branch_template"],
        AllowedValue::Containing("{milestone}"),
    ),
];

impl AllowedValue {
    fn admits(&self, value: &Value) -> bool {
        match self {
            Self::OneOf(words) => value.as_str().is_some_and(|text| words.contains(&text)),
            Self::Boolean => value.is_boolean(),
            Self::PositiveInteger => value.as_u64().is_some_and(|number| number > 0),
            Self::Containing(part) => value.as_str().is_some_and(|text| text.contains(part)),
        }
    }

    fn describe(&self) -> String {
        match self {
            Self::OneOf(words) => format!("one of {}", words.join(", ")),
            Self::Boolean => "true or false".to_owned(),
            Self::PositiveInteger => "a positive whole number".to_owned(),
            Self::Containing(part) => format!("a template that contains {part}"),
        }
    }
}

pub fn validity(planning: &Planning) -> Vec<Finding> {
    let Some(config) = planning.config.as_deref() else {
        return Vec::new();
    };
    if let Err(error) = &config.parsed {
        let message = format!("config.json does not parse: {}", error.message);
        let location = error.location.clone();
        let advice = "correct the JSON syntax";
        let finding = Finding::new(&CONFIG_INVALID_JSON, location, message, advice);
        return vec![finding.label(&error.message)];
    }
    match planning.profile.flavor {
        Flavor::Towline => Vec::new(),
        Flavor::Kata => invalid_values(config, KATA, &planning.profile),
        Flavor::Gsd => invalid_values(config, GSD, &planning.profile),
    }
}

fn invalid_values(
    config: &WorkflowConfig,
    settings: &[(&[&'static str], AllowedValue)],
    profile: &Profile,
) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (fields, allowed) in settings {
        for &field in *fields {
            let Some(value) = config.get(field) else { continue };
            if value.is_null() || allowed.admits(value) {
                continue;
            }
            let written = value.to_string();
            let message = format!("`{field}` is {}, which the workflow does not know", shortened(&written));
            let configure = profile.command(WorkflowAction::Configure);
            let advice = format!("set it to {}, or run {configure}", allowed.describe());
            let finding = Finding::new(&CONFIG_VALUE_INVALID, config.locate(field), message, advice);
            findings.push(finding.with("field", field).with("value", value.clone()));
        }
    }
    findings
}

pub fn completeness(planning: &Planning) -> Vec<Finding> {
    let Some(config) = planning.config.as_deref() else {
        return Vec::new();
    };
    let mut findings = Vec::new();
    for (field, used_by) in OPTIONS {
        if config.get(field).is_none() {
            let message = format!("config.json does not set `{field}` (used by: {used_by})");
            let advice = format!("run {} to set it", planning.profile.command(WorkflowAction::Configure));
            let finding =
                Finding::new(&CONFIG_OPTION_MISSING, config.locate(field), message, advice).severity(Severity::Info);
            findings.push(finding.with("field", field).with("used_by", used_by));
        }
    }
    findings
}
