//! Handles one event in one checkout: takes a snapshot, works out the news, and advances the record.

use std::fmt::Display;
use std::io;

use super::checker::{HookChecker, is_loss};
use super::comparison::{CheckoutState, SnapshotComparison};
use super::record::{CheckoutRecord, remember};
use crate::check::{self, INVALID_BASE, PipelineOutcome};
use crate::cli::check::{CheckArguments, report};
use crate::cli::session::Session;
use crate::git::Against;
use crate::report::{AcceptedFindings, Failure, Finding, Report};
use crate::snapshots::{CheckoutPositions, Snapshot, SnapshotStore};

/// The hook's work in one checkout.
pub struct Turn<'a> {
    checker: HookChecker<'a>,
    session: &'a Session,
}

/// Which files a snapshot reads.
#[derive(PartialEq, Eq)]
enum FilesToRead {
    /// This also mends the damaged copies of the files that are still there.
    All,
    Changed,
}

impl<'a> Turn<'a> {
    pub fn new(arguments: &'a CheckArguments, session: &'a Session) -> Self {
        Self {
            checker: HookChecker::new(arguments, session),
            session,
        }
    }

    /// Sets the base. A session that is resumed or compacted keeps the one that it has.
    pub fn start(&self, record: &mut CheckoutRecord) -> Result<(), Failure> {
        let is_resumed = record.base.is_some();
        if let Some(now) = self.read_checkout(FilesToRead::All, record) {
            match &record.base {
                Some(base) => now.store.keep_longer(base),
                None => record.advance(now.snapshot.id, now.positions),
            }
            now.store.prune();
        }
        let is_covered_by_snapshot = record.base.is_some() && self.checker.sees_only_what_snapshots_hold();
        if !is_resumed && !is_covered_by_snapshot {
            let outcome = self.checker.run_against_commit()?;
            let old = outcome.findings().filter(|finding| !finding.is_transient);
            record.said = AcceptedFindings::of(old, &self.session.project);
        }
        Ok(())
    }

    /// Reports the faults that the agent has not been told of, and advances the record. At a stop that `is_silenced`
    /// the report is empty, and the record keeps them for the next one.
    pub fn stop(&self, record: &mut CheckoutRecord, is_silenced: bool) -> Result<Report, Failure> {
        let is_covered_by_snapshot = record.base.is_some() && self.checker.sees_only_what_snapshots_hold();
        if is_covered_by_snapshot && !record.has_stopped_since_snapshot {
            record.follow_last_session(&self.session.project.root().to_string_lossy());
            record.has_stopped_since_snapshot = true;
        }
        let mut request = self.checker.request;
        let now = self.read_checkout(FilesToRead::Changed, record);
        let mut since_snapshots = None;
        if let (Some(now), Some(base), None) = (&now, record.base.clone(), request.base) {
            match SnapshotComparison::new(&self.checker, now, record, is_silenced).run(&base, record) {
                Ok(None) => {
                    record.positions = now.positions.clone();
                    return Ok(Report::default());
                }
                Ok(found) => since_snapshots = found,
                Err(failure) if failure.code == INVALID_BASE => {
                    self.warn_of_no_snapshot(&failure);
                    // Reading every file again mends the damaged copies.
                    self.take_snapshot(&now.store, None);
                }
                Err(failure) => return Err(failure),
            }
        }
        let (mut outcome, sources) = match since_snapshots {
            Some(found) => (found.outcome, found.sources),
            None => (self.checker.run_against_commit()?, Vec::new()),
        };
        for notice in &outcome.notices {
            self.session.notice(notice);
        }
        let is_since_snapshot = !sources.is_empty();
        self.keep_only_news(&mut outcome, record, is_silenced, is_since_snapshot);
        let has_news = outcome.findings().next().is_some();
        let is_news_held_back = is_silenced && has_news;
        if let Some(mut now) = now {
            if is_news_held_back {
                for source in sources {
                    remember(&mut record.unsaid, source);
                }
                // The advice must still know of this turn's stash when the loss is said.
                now.positions.take_stash_from(&record.positions);
            }
            // What is new since a commit would be old at the next stop, if the base advanced.
            if is_since_snapshot || !is_news_held_back {
                record.advance(now.snapshot.id, now.positions);
            }
            now.store.prune_if_due();
        }
        if is_silenced || !has_news {
            return Ok(Report::default());
        }
        if outcome.merge_base.is_some() {
            request.base = request.base.or(Some(Against::Ref("HEAD")));
        }
        Ok(report(outcome, &request, self.session))
    }

    /// Takes and saves a snapshot. Returns `None`, and says so, if the cache cannot be used.
    fn read_checkout(&self, files: FilesToRead, record: &CheckoutRecord) -> Option<CheckoutState> {
        let project = &self.session.project;
        let read = || -> io::Result<CheckoutState> {
            let store = SnapshotStore::open(project.root())?;
            let previous = store.latest()?;
            let trusted = previous.as_ref().filter(|_| files == FilesToRead::Changed);
            let mut snapshot = self.take_snapshot(&store, trusted);
            store.save_if_changed(&mut snapshot, previous.as_ref())?;
            let positions = CheckoutPositions::read(project.root(), &snapshot, &record.positions);
            Ok(CheckoutState {
                store,
                snapshot,
                previous,
                positions,
            })
        };
        read().inspect_err(|error| self.warn_of_no_snapshot(error)).ok()
    }

    fn take_snapshot(&self, store: &SnapshotStore, trusted: Option<&Snapshot>) -> Snapshot {
        check::take_snapshot(self.checker.request.workflows, &self.session.policy, store, trusted)
    }

    fn warn_of_no_snapshot(&self, cause: &dyn Display) {
        let instead = match self.session.project.git_top_level() {
            Some(_) => "the plan files are compared with the last commit",
            None => "lost work is not seen",
        };
        let notice = format!("cannot use this session's snapshots, so {instead}: {cause}");
        self.session.notice(&notice);
    }

    /// Leaves out what the agent has been told, and notes what it is told now.
    fn keep_only_news(
        &self,
        outcome: &mut PipelineOutcome,
        record: &mut CheckoutRecord,
        is_silenced: bool,
        is_since_snapshot: bool,
    ) {
        let project = &self.session.project;
        let mut said = std::mem::take(&mut record.said);
        let mut said_earlier = std::mem::take(&mut record.said_earlier);
        let mut standing = Vec::new();
        for section in &mut outcome.sections {
            let place = section.target.as_ref().map(|target| target.path.as_path());
            // Only an old finding was left standing. A new one like it was mended in between, and is news.
            let left = said_earlier.take_in(place, &mut section.preexisting, project);
            record.drifts.note_from_earlier_session(&left, project);
            standing.extend(left);
            // An old finding uses up its entry, which would otherwise excuse a new one like it.
            standing.extend(said.take_in(place, &mut section.preexisting, project));
            standing.extend(said.take_in(place, &mut section.findings, project));
        }
        if !is_silenced {
            record.held.release(outcome, &self.checker);
        }
        let lasting = standing.iter().chain(outcome.findings());
        record.drifts.forget_mended(lasting, project);
        for section in &mut outcome.sections {
            standing.extend(record.drifts.take_known(&mut section.findings, project));
        }
        if !is_silenced {
            let held = std::mem::take(&mut record.held);
            // A warning is held only where a later session would also bring it back.
            if is_since_snapshot && record.has_stopped_since_snapshot {
                record.held = held.hold_next(outcome, project);
            }
            for section in &outcome.sections {
                record.drifts.note(&section.findings, project);
            }
            // The next snapshot lacks what was lost, so a loss that is found then is another one.
            let will_stand = |finding: &&Finding| !(is_since_snapshot && is_loss(finding));
            standing.extend(outcome.findings().filter(will_stand).cloned());
        }
        record.said = AcceptedFindings::of(&standing, project);
    }
}
