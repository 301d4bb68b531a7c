//! Compares the disk with the last stop's snapshot, and with the earlier ones that may still have something to tell.

use std::io;
use std::path::PathBuf;

use super::checker::{HookChecker, is_loss};
use super::record::{CheckoutRecord, remember};
use crate::check::{INVALID_BASE, PipelineOutcome};
use crate::disk::Project;
use crate::git::{Against, HeadMove};
use crate::report::{AcceptedFindings, Failure, Finding, Severity, drop_consequences};
use crate::snapshots::{CheckoutPositions, PatchedBases, Snapshot, SnapshotStore};

/// The state of a checkout at this event.
pub struct CheckoutState {
    pub store: SnapshotStore,
    pub snapshot: Snapshot,
    /// The store's newest snapshot until now is usually the base, which then need not be loaded again.
    pub previous: Option<Snapshot>,
    pub positions: CheckoutPositions,
}

/// What the comparisons of one stop found.
pub struct StopFindings {
    pub outcome: PipelineOutcome,
    /// These are the snapshots since which something was found.
    pub sources: Vec<String>,
    /// This is the first of them that showed a loss.
    loss_source: Option<String>,
}

/// The comparisons of one stop.
pub struct SnapshotComparison<'a> {
    checker: &'a HookChecker<'a>,
    now: &'a CheckoutState,
    is_silenced: bool,
    moves: Vec<HeadMove>,
    stashed: Vec<PathBuf>,
}

impl<'a> SnapshotComparison<'a> {
    /// Learns what git has done since the stop that `record` is of.
    pub fn new(
        checker: &'a HookChecker<'a>,
        now: &'a CheckoutState,
        record: &CheckoutRecord,
        is_silenced: bool,
    ) -> Self {
        let root = now.store.root();
        let moves = record
            .positions
            .moves_until(&now.positions, root)
            .unwrap_or_else(|error| {
                checker
                    .session
                    .notice(&format!("cannot tell what git changed: {error}"));
                Vec::new()
            });
        let stashed = record.positions.stashed_until(&now.positions, root);
        Self {
            checker,
            now,
            is_silenced,
            moves,
            stashed,
        }
    }

    /// Returns `None` if nothing has changed and nothing waits to be said. The failure is [`INVALID_BASE`] if the
    /// snapshot `base_id` is gone or damaged.
    pub fn run(&self, base_id: &str, record: &mut CheckoutRecord) -> Result<Option<StopFindings>, Failure> {
        let CheckoutState { store, snapshot, .. } = self.now;
        let loaded;
        let base = match &self.now.previous {
            Some(previous) if previous.id == base_id => previous,
            _ => {
                loaded = store.load(base_id).map_err(unusable_base)?;
                &loaded
            }
        };
        let patched = PatchedBases::new(store, base, snapshot, &self.moves).map_err(unusable_base)?;
        let is_unchanged = base.id == snapshot.id && patched.with_brought.is_none() && patched.with_committed.is_none();
        let has_unsaid_news = !self.is_silenced && (!record.unsaid.is_empty() || !record.held.is_empty());
        if is_unchanged && !has_unsaid_news && self.checker.sees_only_what_snapshots_hold() {
            return Ok(None);
        }
        self.patch_earlier_bases(record);

        let base = patched.with_brought.as_ref().unwrap_or(base);
        let outcome = self.check_against(base)?;
        let mut with_more_work = Vec::new();
        if has_less_work(&outcome) {
            with_more_work.push(base.id.clone());
        }
        let mut found = StopFindings {
            sources: vec![base.id.clone()],
            loss_source: has_loss(&outcome).then(|| base.id.clone()),
            outcome,
        };
        if has_unsaid_news {
            let unsaid = std::mem::take(&mut record.unsaid);
            with_more_work.extend(self.add_each(&mut found, unsaid, |_| true));
        }
        if let Some(before_pull) = &patched.before_pull {
            self.add(&mut found, before_pull, is_error_but_no_loss);
        }
        if let Some(with_committed) = &patched.with_committed
            && self.add(&mut found, with_committed, is_loss)
        {
            with_more_work.push(with_committed.id.clone());
        }
        record.watched = self.add_each(&mut found, std::mem::take(&mut record.watched), is_loss);
        self.leave_out_restored_faults(&mut found.outcome, record);

        if found.loss_source.is_some() && !self.is_silenced {
            record.before_loss = found.loss_source.clone();
            record.watched.clear();
        } else {
            for id in with_more_work {
                remember(&mut record.watched, id);
            }
        }
        Ok(Some(found))
    }

    /// What git brought would otherwise show as a loss since the earlier bases.
    fn patch_earlier_bases(&self, record: &mut CheckoutRecord) {
        if self.moves.is_empty() {
            return;
        }
        let CheckoutState { store, snapshot, .. } = self.now;
        let unsaid_and_watched = record.unsaid.iter_mut().chain(&mut record.watched);
        for id in unsaid_and_watched.chain(&mut record.before_loss) {
            if let Ok(earlier) = store.load(id)
                && let Ok(patched) = PatchedBases::new(store, &earlier, snapshot, &self.moves)
                && let Some(with_brought) = patched.with_brought
            {
                *id = with_brought.id;
            }
        }
    }

    fn check_against(&self, snapshot: &Snapshot) -> Result<PipelineOutcome, Failure> {
        let mut base = self.now.store.as_base(snapshot);
        base.stashed = self.stashed.clone();
        self.checker.run(Some(Against::Snapshot(&base)))
    }

    /// Adds the wanted findings since each of `ids`, and returns those of them since which some work is missing.
    fn add_each(&self, found: &mut StopFindings, ids: Vec<String>, is_wanted: fn(&Finding) -> bool) -> Vec<String> {
        let mut with_more_work = Vec::new();
        for id in ids {
            if let Ok(snapshot) = self.now.store.load(&id)
                && self.add(found, &snapshot, is_wanted)
            {
                with_more_work.push(id);
            }
        }
        with_more_work
    }

    /// Adds the wanted findings since `snapshot`, and returns whether some work is missing since then.
    fn add(&self, found: &mut StopFindings, snapshot: &Snapshot, is_wanted: fn(&Finding) -> bool) -> bool {
        // A failure takes nothing from the comparison that has run already.
        let Ok(mut outcome) = self.check_against(snapshot) else {
            return false;
        };
        let is_work_missing = has_less_work(&outcome);
        for section in &mut outcome.sections {
            section.findings.retain(is_wanted);
        }
        if merge(&mut found.outcome, outcome, &self.checker.session.project) {
            found.sources.push(snapshot.id.clone());
        }
        if found.loss_source.is_none() && has_loss(&found.outcome) {
            found.loss_source = Some(snapshot.id.clone());
        }
        is_work_missing
    }

    /// Files that come back bring their old faults along, so news must also be new since the snapshot before the loss.
    fn leave_out_restored_faults(&self, outcome: &mut PipelineOutcome, record: &mut CheckoutRecord) {
        let Some(before_loss) = &record.before_loss else { return };
        if outcome.findings().all(is_loss) {
            return;
        }
        let Ok(snapshot) = self.now.store.load(before_loss) else {
            return;
        };
        let Ok(since_loss) = self.check_against(&snapshot) else {
            return;
        };
        let project = &self.checker.session.project;
        let mut new_since_loss = AcceptedFindings::of(since_loss.findings(), project);
        for section in &mut outcome.sections {
            let mut kept: Vec<Finding> = section.findings.extract_if(.., |finding| is_loss(finding)).collect();
            kept.extend(new_since_loss.take_from(&mut section.findings, project));
            section.findings = kept;
        }
        let will_be_compared_again = self.is_silenced && outcome.findings().next().is_some();
        if !will_be_compared_again {
            record.before_loss = None;
        }
    }
}

/// Adds the findings of `other` that `outcome` lacks, and returns whether there were any.
fn merge(outcome: &mut PipelineOutcome, other: PipelineOutcome, project: &Project) -> bool {
    let mut has_added = false;
    for mut section in other.sections {
        section.preexisting.clear();
        let mut known_sections = outcome.sections.iter_mut();
        let Some(known) = known_sections.find(|known| known.place() == section.place()) else {
            has_added |= !section.findings.is_empty();
            outcome.sections.push(section);
            continue;
        };
        // One loss in a file or folder is enough, and the latest snapshot has the newest text of it.
        for loss in known.findings.iter().filter(|finding| is_loss(finding)) {
            let is_same_loss = |new: &Finding| is_loss(new) && new.location.path == loss.location.path;
            section.findings.retain(|new| !is_same_loss(new));
        }
        AcceptedFindings::of(&known.findings, project).take_from(&mut section.findings, project);
        has_added |= !section.findings.is_empty();
        known.findings.append(&mut section.findings);
        drop_consequences(&mut known.findings);
    }
    has_added
}

/// What a pull took away is not lost, but the errors that the two sides make together are the session's to mend.
fn is_error_but_no_loss(finding: &Finding) -> bool {
    finding.severity == Severity::Error && !is_loss(finding)
}

fn has_loss(outcome: &PipelineOutcome) -> bool {
    outcome.findings().any(is_loss)
}

fn has_less_work(outcome: &PipelineOutcome) -> bool {
    outcome.sections.iter().any(|section| section.has_less_work)
}

fn unusable_base(error: io::Error) -> Failure {
    Failure::new(INVALID_BASE, error.to_string())
}
