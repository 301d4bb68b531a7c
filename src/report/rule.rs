//! A rule's declaration, and the levels of its findings.

use std::fmt;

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

/// Declared once, beside its check. `explain`, SARIF, config validation and the rule reference all read it.
#[derive(Debug)]
pub struct Rule {
    pub id: &'static str,
    /// The default; a finding may carry another, and the configuration overrides both.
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
        rules.iter().copied().find(|rule| rule.id == id).ok_or_else(|| {
            let typed: String = id.chars().take(80).collect();
            let folded = typed.to_lowercase().replace(['-', ' '], "_");
            let scored = rules
                .iter()
                .map(|rule| (strsim::jaro_winkler(&folded, rule.id), rule.id));
            let best = scored
                .filter(|(score, _)| *score >= CLOSE_ENOUGH)
                .max_by(|a, b| a.0.total_cmp(&b.0));
            UnknownRule {
                typed,
                meant: best.map(|(_, id)| id),
            }
        })
    }
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Rule {}
