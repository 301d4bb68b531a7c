//! GSD's optional kinds of phase id. In them `01-02` is no plan and `OPS-41` is not phase 41, so they are not read.

use crate::disk::reader::Listing;
use crate::text::markdown::Markdown;
use crate::text::words;
use crate::workflows::planning::model::id::PlanNumber;
use crate::workflows::planning::model::roadmap::Roadmap;
use crate::workflows::planning::model::side_files::config::WorkflowConfig;

/// A convention is a kind of phase id that is more than a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IdConvention {
    MilestonePrefixed,
    Bracket,
    /// With `phase_naming: custom`, an id is any word.
    Custom,
}

impl IdConvention {
    /// The roadmap is asked too, since config.json is often not committed, and a project may set a convention before it
    /// renames its phases.
    pub fn detect(config: Option<&WorkflowConfig>, roadmap: Option<&Roadmap>, phases: &Listing) -> Option<Self> {
        let is_custom = config.and_then(|config| config.text("phase_naming")) == Some("custom");
        if is_custom && has_word_as_id(roadmap, phases) {
            return Some(Self::Custom);
        }
        let configured = match config.and_then(|config| config.text("phase_id_convention")) {
            Some("milestone-prefixed") => Some(Self::MilestonePrefixed),
            Some("bracket") => Some(Self::Bracket),
            _ => None,
        };
        let Some(roadmap) = roadmap else { return configured };
        let mut live_lines = roadmap.lines.iter().filter(|line| !line.scope.is_history);
        let has_plain_ids = live_lines.any(|line| !line.is_row());
        let sources_agree = configured.is_none() == has_plain_ids;
        if sources_agree {
            return configured;
        }
        let markdown = Markdown::parse(&roadmap.source);
        markdown.prose().find_map(|line| Self::from_heading(line.text))
    }

    fn from_heading(line: &str) -> Option<Self> {
        let text = line.strip_prefix("##")?.trim_start_matches(['#', ' ']);
        if let Some((tag, rest)) = text.strip_prefix('[').and_then(|inside| inside.split_once(']')) {
            // The capitals tell a project's code from the `[v1.0] 2026-01-09` of a list of releases.
            let (code, milestone) = tag.split_once('.')?;
            let has_milestone = code.starts_with(char::is_uppercase) && words::starts_with_digit(milestone);
            return (has_milestone && words::starts_with_digit(rest.trim_start())).then_some(Self::Bracket);
        }
        let id = words::strip_phrase(text, "phase")?.trim_start();
        let (_, _, rest) = PlanNumber::strip_with_phase(id)?;
        // The padding tells `1-02` from the range `1-2`.
        (rest.starts_with(':') && words::before(id, rest).contains("-0")).then_some(Self::MilestonePrefixed)
    }

    pub fn example(self) -> &'static str {
        match self {
            Self::MilestonePrefixed => "Phase 1-01",
            Self::Bracket => "[CODE.01] 01",
            Self::Custom => "OPS-41",
        }
    }
}

/// A project may allow custom ids and still number every phase.
fn has_word_as_id(roadmap: Option<&Roadmap>, phases: &Listing) -> bool {
    if phases
        .directories()
        .any(|phase| !words::starts_with_digit(&phase.name()))
    {
        return true;
    }
    let Some(roadmap) = roadmap else { return false };
    for line in Markdown::parse(&roadmap.source).prose() {
        if let Some((_, text)) = line.heading()
            && let Some(rest) = words::strip_phrase(text, "phase")
            && let Some((id, _)) = rest.trim_start().split_once(':')
            && !id.contains(' ')
            && !words::starts_with_digit(id)
        {
            return true;
        }
    }
    false
}
