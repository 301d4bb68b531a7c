//! A rule's declaration, and the levels of its findings.

use std::fmt;

/// How bad a finding is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Deserialize, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Info,
    Warning,
    Error,
}

impl Severity {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Info => "info",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.as_str())
    }
}

/// The lowest severity that fails a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Threshold {
    Error,
    Warning,
    Info,
    Never,
}

impl Threshold {
    pub fn is_reached_by(self, severity: Severity) -> bool {
        match self {
            Self::Error => severity >= Severity::Error,
            Self::Warning => severity >= Severity::Warning,
            Self::Info => true,
            Self::Never => false,
        }
    }
}

/// A kind of fault. It is declared once, beside its check, for `explain`, SARIF, the configuration and the manual.
#[derive(Debug)]
pub struct Rule {
    pub id: &'static str,
    /// This is the default. A finding may carry another, and the configuration overrides both.
    pub severity: Severity,
    /// The keys that tell two findings in one file apart. They are stored in baselines, so they never change.
    pub naming_keys: &'static [&'static str],
    /// What it finds, in one short sentence.
    pub summary: &'static str,
    /// Why that matters, and when the rule applies: one paragraph of at most 1,024 characters.
    pub why: &'static str,
    /// A few lines of files that trigger it.
    pub bad: &'static str,
    /// The same, corrected.
    pub good: &'static str,
}

/// An id that no rule has, with the one that is closest to it.
#[derive(Debug, thiserror::Error)]
#[error("unknown rule `{typed}`; {}", match meant {
    Some(id) => format!("did you mean `{id}`?"),
    None => "`plan-doctor explain` lists them all".to_owned(),
})]
pub struct UnknownRule {
    typed: String,
    meant: Option<&'static str>,
}

impl Rule {
    pub fn find(rules: &[&'static Rule], id: &str) -> Result<&'static Rule, UnknownRule> {
        const CLOSE_ENOUGH: f64 = 0.8;
        if let Some(rule) = rules.iter().find(|rule| rule.id == id) {
            return Ok(rule);
        }
        let typed: String = id.chars().take(80).collect();
        let normalised = typed.to_lowercase().replace(['-', ' '], "_");
        let mut meant = None;
        let mut best_score = CLOSE_ENOUGH;
        for rule in rules {
            let score = strsim::jaro_winkler(&normalised, rule.id);
            if score >= best_score {
                best_score = score;
                meant = Some(rule.id);
            }
        }
        Err(UnknownRule { typed, meant })
    }
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Rule {}
