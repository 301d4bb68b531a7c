//! Shows a live line for each running model, on stderr, and only if that is a terminal.

use std::sync::Mutex;
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};

use crate::process::locked;
use crate::workflows::flywheel::review::{Answer, ModelProgress, ModelRole};

const TICK: Duration = Duration::from_millis(100);

/// The progress lines of the models that have been started.
#[derive(Default)]
pub struct Spinners {
    display: MultiProgress,
    lines: Mutex<Vec<(ModelRole, ProgressBar)>>,
}

impl ModelProgress for Spinners {
    fn started(&self, role: ModelRole) {
        if self.display.is_hidden() {
            return;
        }
        let spinner = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
        let line = self.display.add(spinner);
        line.set_style(style("{spinner} {prefix:24} {elapsed}"));
        line.set_prefix(role.to_string());
        line.enable_steady_tick(TICK);
        locked(&self.lines).push((role, line));
    }

    fn ended(&self, role: ModelRole, answer: &Answer) {
        let lines = locked(&self.lines);
        if let Some((_, line)) = lines.iter().find(|(owner, _)| *owner == role) {
            let (mark, outcome) = if answer.breakdown.is_some() {
                ('✗', "failed after")
            } else {
                ('✓', "answered in")
            };
            line.set_style(style("{msg}"));
            line.finish_with_message(format!("{mark} {role:24} {outcome} {}s", line.elapsed().as_secs()));
        }
    }
}

/// The report takes the place of the lines.
impl Drop for Spinners {
    fn drop(&mut self) {
        for (_, line) in locked(&self.lines).iter() {
            line.finish_and_clear();
        }
    }
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_spinner())
}
