//! Finds what one turn did to one checkout, by comparing the disk with the snapshots of earlier stops.

use std::fmt::Display;
use std::io;
use std::path::PathBuf;

use super::record::CheckoutRecord;
use crate::base::WORK_VANISHED;
use crate::check::{self, CheckSection, INVALID_BASE, PipelineOutcome, Request};
use crate::cli::check::{CheckArguments, report};
use crate::cli::session::Session;
use crate::disk::Project;
use crate::git::{Against, HeadMove, ReflogPosition};
use crate::report::{AcceptedFindings, Failure, Finding, Report, Severity, Threshold};
use crate::snapshots::{PatchedBases, Snapshot, SnapshotStore};

/// The agent can mend a warning as cheaply as an error, and now is when it knows why.
const THRESHOLD: Threshold = Threshold::Warning;
/// Each earlier base costs a comparison, so only this many of each kind are remembered.
const MOST_EARLIER_BASES: usize = 3;

/// The hook's work in one checkout.
pub struct Turn<'a> {
    request: Request<'a>,
    session: &'a Session,
    project: &'a Project,
}

/// The state of a checkout at this event.
struct Present {
    store: SnapshotStore,
    snapshot: Snapshot,
    position: Option<ReflogPosition>,
}

/// What the comparisons of one stop found.
struct Comparison {
    outcome: PipelineOutcome,
    /// These are the snapshots since which something was found.
    sources: Vec<String>,
}

impl<'a> Turn<'a> {
    pub fn new(arguments: &'a CheckArguments, session: &'a Session) -> Self {
        Self {
            request: Request {
                // A hook in the user's own settings also runs in projects that keep no plans.
                allows_no_target: true,
                counts_progress: true,
                ..arguments.request(session)
            },
            session,
            project: &session.project,
        }
    }

    /// Sets the base. A session that is resumed or compacted keeps the one that it has.
    pub fn start(&self, record: &mut CheckoutRecord) -> Result<(), Failure> {
        if let Some(present) = self.take_snapshot(true) {
            if let Some(base) = &record.base {
                // This keeps it from being pruned, after a pause of weeks.
                let _ = present.store.load(base);
                present.store.prune();
                return Ok(());
            }
            record.base = Some(present.snapshot.id);
            record.position = present.position;
            present.store.prune();
        }
        if record.base.is_none() || !self.do_snapshots_suffice() {
            let outcome = self.compare_with_commit()?;
            let findings = outcome.sections.iter().flat_map(|section| &section.findings);
            let old = findings.filter(|finding| !finding.is_transient);
            record.said = AcceptedFindings::of(old, self.project).0.into_iter().collect();
        }
        Ok(())
    }

    /// Reports the faults that the agent has not been told of, and advances the record. At a stop that `is_silenced`
    /// the report is empty, and the record keeps them for the next one.
    pub fn stop(&self, record: &mut CheckoutRecord, is_silenced: bool) -> Result<Report, Failure> {
        let present = self.take_snapshot(false);
        let mut request = self.request;
        let mut comparison = None;
        if let (Some(present), Some(base), None) = (&present, record.base.clone(), self.request.base) {
            match self.compare_with_snapshots(present, &base, record, is_silenced) {
                Ok(None) => {
                    record.position = present.position.clone();
                    return Ok(Report::default());
                }
                Ok(found) => comparison = found,
                Err(failure) if failure.code == INVALID_BASE => {
                    self.warn_of_no_snapshot(&failure);
                    // Reading every file again mends the damaged copies of those that are still there.
                    check::take_snapshot(request.workflows, &self.session.policy, &present.store, None);
                }
                Err(failure) => return Err(failure),
            }
        }
        let has_snapshot_base = comparison.is_some();
        let Comparison { mut outcome, sources } = match comparison {
            Some(comparison) => comparison,
            None => Comparison {
                outcome: self.compare_with_commit()?,
                sources: Vec::new(),
            },
        };
        for notice in &outcome.notices {
            self.session.notice(notice);
        }
        let has_news = self.keep_only_news(&mut outcome, record, is_silenced, has_snapshot_base);
        if is_silenced && has_news {
            for source in sources {
                remember(&mut record.unsaid, source);
            }
        }
        if let Some(present) = present {
            // What is new since a commit would be old at the next stop, if the base advanced.
            if has_snapshot_base || !(is_silenced && has_news) {
                record.base = Some(present.snapshot.id);
                record.position = present.position;
            }
            present.store.prune_if_due();
        }
        if is_silenced || !has_news {
            return Ok(Report::default());
        }
        if outcome.merge_base.is_some() {
            request.base = request.base.or(Some(Against::Ref("HEAD")));
        }
        Ok(report(outcome, &request, self.session))
    }

    /// A path may lie outside the project or be excluded, and then no snapshot has it.
    fn do_snapshots_suffice(&self) -> bool {
        self.request.base.is_none() && self.request.paths.is_empty()
    }

    /// Returns `None`, and says so, if the cache cannot be used. With `reads_all`, every copy is verified.
    fn take_snapshot(&self, reads_all: bool) -> Option<Present> {
        let take = || -> io::Result<Present> {
            let store = SnapshotStore::open(self.project.root())?;
            let position = self.project.git_top_level().and_then(ReflogPosition::read);
            let latest = store.latest()?;
            let trusted = if reads_all { None } else { latest.as_ref() };
            let mut snapshot = check::take_snapshot(self.request.workflows, &self.session.policy, &store, trusted);
            store.save_if_changed(&mut snapshot, latest.as_ref())?;
            Ok(Present {
                store,
                snapshot,
                position,
            })
        };
        take().inspect_err(|error| self.warn_of_no_snapshot(error)).ok()
    }

    fn warn_of_no_snapshot(&self, cause: &dyn Display) {
        let instead = match self.project.git_top_level() {
            Some(_) => "the plan files are compared with the last commit",
            None => "lost work is not seen",
        };
        self.session
            .notice(&format!("cannot use this session's snapshots, so {instead}: {cause}"));
    }

    /// Compares with `--base`, or else with `HEAD`, or else with nothing.
    fn compare_with_commit(&self) -> Result<PipelineOutcome, Failure> {
        if self.request.base.is_none() && self.project.git_top_level().is_some() {
            match self.run(Some(Against::Ref("HEAD"))) {
                Err(failure) if failure.code == INVALID_BASE => {
                    self.session
                        .notice(&format!("cannot compare with the last commit: {failure}"));
                }
                outcome => return outcome,
            }
        }
        self.run(self.request.base)
    }

    /// Returns `None` if nothing has changed and nothing waits to be said.
    fn compare_with_snapshots(
        &self,
        present: &Present,
        base: &str,
        record: &mut CheckoutRecord,
        is_silenced: bool,
    ) -> Result<Option<Comparison>, Failure> {
        let root = self.project.root();
        let mut moves = Vec::new();
        let mut stashed = Vec::new();
        if let (Some(then), Some(now)) = (&record.position, &present.position) {
            moves = then.moves_until(now, root).unwrap_or_else(|error| {
                self.session
                    .notice(&format!("cannot tell what git has changed in this turn: {error}"));
                Vec::new()
            });
            stashed = then.stashed_until(now, root);
        }
        let is_idle = (is_silenced || record.unsaid.is_empty()) && self.do_snapshots_suffice();
        if is_idle && base == present.snapshot.id && moves.is_empty() {
            return Ok(None);
        }
        let store = &present.store;
        let base = store.load(base).map_err(unusable_base)?;
        let patched = PatchedBases::new(store, &base, &present.snapshot, &moves);
        let is_patched = patched.with_brought.is_some() || patched.with_committed.is_some();
        if is_idle && !is_patched && base.id == present.snapshot.id {
            return Ok(None);
        }
        self.follow_git(present, &moves, record);

        let mut base = patched.with_brought.unwrap_or(base);
        let outcome = self.compare_with(present, &mut base, &stashed)?;
        let mut comparison = Comparison {
            outcome,
            sources: vec![base.id.clone()],
        };
        let mut candidates = std::mem::take(&mut record.watched);
        let mut watched = Vec::new();
        if has_less_work(&comparison.outcome) {
            watched.push(base.id.clone());
        }
        let mut loss_source = has_loss(&comparison.outcome).then(|| base.id.clone());
        let mut also = |mut snapshot: Snapshot, is_wanted: fn(&Finding) -> bool| {
            // A failure takes nothing from the comparison that has run already.
            let outcome = self.compare_with(present, &mut snapshot, &stashed).ok()?;
            let has_less_work = has_less_work(&outcome);
            let had_loss = has_loss(&comparison.outcome);
            if self.add_findings(&mut comparison.outcome, outcome, is_wanted) {
                comparison.sources.push(snapshot.id.clone());
            }
            let has_loss = has_loss(&comparison.outcome);
            if has_loss && !had_loss {
                loss_source = Some(snapshot.id.clone());
            }
            has_less_work.then_some(snapshot.id)
        };
        if !is_silenced {
            for id in std::mem::take(&mut record.unsaid) {
                watched.extend(store.load(&id).ok().and_then(|snapshot| also(snapshot, |_| true)));
            }
        }
        if let Some(snapshot) = patched.before_pull {
            also(snapshot, |finding| {
                finding.severity == Severity::Error && !is_loss(finding)
            });
        }
        watched.extend(patched.with_committed.and_then(|snapshot| also(snapshot, is_loss)));
        candidates.retain(|id| {
            store
                .load(id)
                .ok()
                .and_then(|snapshot| also(snapshot, is_loss))
                .is_some()
        });

        if let Some(before_loss) = record.before_loss.clone() {
            self.leave_out_restored_faults(present, &before_loss, &mut comparison.outcome, record, is_silenced);
        }
        if loss_source.is_some() && !is_silenced {
            record.before_loss = loss_source;
        } else {
            for id in candidates.into_iter().chain(watched) {
                remember(&mut record.watched, id);
            }
        }
        Ok(Some(comparison))
    }

    /// Patches the earlier bases too with what git brought, which would otherwise show as a loss since them.
    fn follow_git(&self, present: &Present, moves: &[HeadMove], record: &mut CheckoutRecord) {
        if moves.is_empty() {
            return;
        }
        let store = &present.store;
        for id in record
            .unsaid
            .iter_mut()
            .chain(&mut record.watched)
            .chain(&mut record.before_loss)
        {
            if let Ok(snapshot) = store.load(id)
                && let Some(mut patched) = PatchedBases::new(store, &snapshot, &present.snapshot, moves).with_brought
                && store.save(&mut patched).is_ok()
            {
                *id = patched.id;
            }
        }
    }

    /// Saves a patched snapshot first, since the advice for a loss names it.
    fn compare_with(
        &self,
        present: &Present,
        snapshot: &mut Snapshot,
        stashed: &[PathBuf],
    ) -> Result<PipelineOutcome, Failure> {
        if snapshot.id.is_empty() {
            present.store.save(snapshot).map_err(unusable_base)?;
        }
        let mut base = present.store.as_base(snapshot);
        base.stashed = stashed.to_vec();
        self.run(Some(Against::Snapshot(&base)))
    }

    /// Checks against a base, and keeps the findings that are worth saying.
    fn run(&self, base: Option<Against>) -> Result<PipelineOutcome, Failure> {
        let request = Request { base, ..self.request };
        let mut outcome = check::run(&request, &self.session.policy)?;
        for section in &mut outcome.sections {
            let has_begun = section.has_begun;
            section
                .findings
                .retain(|finding| self.is_worth_saying(finding, has_begun));
            // No baseline accepts an unreadable file, but telling the agent of it a second time helps nobody.
            for finding in &mut section.findings {
                finding.is_unchecked = false;
            }
        }
        Ok(outcome)
    }

    fn is_worth_saying(&self, finding: &Finding, has_begun: bool) -> bool {
        // The configuration's `fail_on` is for CI, where a warning may be let through that an agent should mend.
        let threshold = self.session.fail_on;
        if is_loss(finding) {
            // Owners often clear finished work away, so that is only info. An agent that does so is still asked once.
            return threshold.is_none_or(|threshold| threshold.is_reached_by(finding.severity));
        }
        threshold.unwrap_or(THRESHOLD).is_reached_by(finding.severity)
            && finding.is_due(has_begun, || finding.location.path.exists())
    }

    /// Adds the wanted findings of `other` that `outcome` lacks, and returns whether there were any.
    fn add_findings(
        &self,
        outcome: &mut PipelineOutcome,
        other: PipelineOutcome,
        is_wanted: fn(&Finding) -> bool,
    ) -> bool {
        let mut has_added = false;
        for mut section in other.sections {
            section.findings.retain(is_wanted);
            section.preexisting.clear();
            let place = place_of(&section);
            match outcome.sections.iter_mut().find(|known| place_of(known) == place) {
                Some(known) => {
                    // One loss in a file or folder is enough, and the latest snapshot has the newest text of it.
                    let lost: Vec<&Finding> = known.findings.iter().filter(|finding| is_loss(finding)).collect();
                    let is_said = |new: &Finding| lost.iter().any(|loss| loss.location.path == new.location.path);
                    section
                        .findings
                        .retain(|finding| !(is_loss(finding) && is_said(finding)));
                    AcceptedFindings::of(&known.findings, self.project).take_from(&mut section.findings, self.project);
                    has_added |= !section.findings.is_empty();
                    known.findings.append(&mut section.findings);
                    crate::report::drop_consequences(&mut known.findings);
                }
                None => {
                    has_added |= !section.findings.is_empty();
                    outcome.sections.push(section);
                }
            }
        }
        has_added
    }

    /// Files that come back bring their old faults along, so news must also be new since the snapshot before the loss.
    fn leave_out_restored_faults(
        &self,
        present: &Present,
        before_loss: &str,
        outcome: &mut PipelineOutcome,
        record: &mut CheckoutRecord,
        is_silenced: bool,
    ) {
        if outcome
            .sections
            .iter()
            .flat_map(|section| &section.findings)
            .all(is_loss)
        {
            return;
        }
        let Ok(mut snapshot) = present.store.load(before_loss) else {
            return;
        };
        let Ok(earlier) = self.compare_with(present, &mut snapshot, &[]) else {
            return;
        };
        let findings = earlier.sections.iter().flat_map(|section| &section.findings);
        let mut new_since_loss = AcceptedFindings::of(findings, self.project);
        for section in &mut outcome.sections {
            let mut kept: Vec<Finding> = section.findings.extract_if(.., |finding| is_loss(finding)).collect();
            kept.extend(new_since_loss.take_from(&mut section.findings, self.project));
            section.findings = kept;
        }
        let has_news = outcome.sections.iter().any(|section| !section.findings.is_empty());
        if !(is_silenced && has_news) {
            record.before_loss = None;
        }
    }

    /// Leaves out what the agent has been told, notes what it is told now, and returns whether there is any news.
    fn keep_only_news(
        &self,
        outcome: &mut PipelineOutcome,
        record: &mut CheckoutRecord,
        is_silenced: bool,
        has_snapshot_base: bool,
    ) -> bool {
        let project = self.project;
        let mut said = AcceptedFindings(std::mem::take(&mut record.said).into_iter().collect());
        let mut standing = Vec::new();
        for section in &mut outcome.sections {
            let place = place_of(section);
            // An old finding uses up its entry, which would otherwise excuse a new one like it.
            standing.extend(said.take_in(place.as_deref(), &mut section.preexisting, project));
            standing.extend(said.take_in(place.as_deref(), &mut section.findings, project));
        }
        let new = outcome.sections.iter().flat_map(|section| &section.findings);
        record.drifts.forget_mended(standing.iter().chain(new), project);
        let mut has_news = false;
        for section in &mut outcome.sections {
            standing.extend(record.drifts.take_known(&mut section.findings, project));
            has_news |= !section.findings.is_empty();
            if !is_silenced {
                record.drifts.note(&section.findings, project);
                // The next snapshot lacks what was lost, so a loss that is found then is another one.
                let lasting = section
                    .findings
                    .iter()
                    .filter(|finding| !(has_snapshot_base && is_loss(finding)));
                standing.extend(lasting.cloned());
            }
        }
        record.said = AcceptedFindings::of(&standing, project).0.into_iter().collect();
        has_news
    }
}

pub fn is_loss(finding: &Finding) -> bool {
    finding.rule == &WORK_VANISHED
}

fn has_loss(outcome: &PipelineOutcome) -> bool {
    outcome
        .sections
        .iter()
        .flat_map(|section| &section.findings)
        .any(is_loss)
}

fn has_less_work(outcome: &PipelineOutcome) -> bool {
    outcome.sections.iter().any(|section| section.has_less_work)
}

fn place_of(section: &CheckSection) -> Option<PathBuf> {
    section.target.as_ref().map(|target| target.path.clone())
}

/// Adds a base to a list. The oldest one stays when the list is full, since the most has changed since that one.
fn remember(bases: &mut Vec<String>, id: String) {
    if !bases.contains(&id) {
        bases.push(id);
    }
    if bases.len() > MOST_EARLIER_BASES {
        bases.remove(1);
    }
}

fn unusable_base(error: io::Error) -> Failure {
    Failure::new(INVALID_BASE, error.to_string())
}
