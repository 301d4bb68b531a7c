//! A phase directory as it lies on disk.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use crate::disk::reader::{Listing, Reader};
use crate::disk::{Entry, Source};
use crate::text::words::{self, without_project_code};
use crate::workflows::planning::model::id::{PhaseId, PlanNumber, Slug};
use crate::workflows::planning::model::phase::document::{DocumentRole, PhaseDocument};
use crate::workflows::planning::model::phase::plan_file::{
    PlanFile, PlanFileKind, UnnumberedFile, number_after_kind, number_in, split_kind,
};
use crate::workflows::planning::model::profile::Mode;
use crate::workflows::planning::model::side_files::handoff;
use crate::workflows::planning::model::status::PhaseProgress;

/// Where under `phases/` a directory lies, least advanced first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum StateFolder {
    Pending,
    Flat,
    Active,
    Completed,
}

impl StateFolder {
    /// One of Kata's three state folders.
    pub fn named(name: &str) -> Option<Self> {
        match name.to_ascii_lowercase().as_str() {
            "pending" => Some(Self::Pending),
            "active" => Some(Self::Active),
            "completed" => Some(Self::Completed),
            _ => None,
        }
    }

    pub fn progress(self) -> Option<PhaseProgress> {
        match self {
            Self::Pending => Some(PhaseProgress::Unstarted),
            Self::Flat => None,
            Self::Active => Some(PhaseProgress::Active),
            Self::Completed => Some(PhaseProgress::Done),
        }
    }
}

/// What `[CODE-]ID[-slug]` says.
#[derive(Clone, Debug)]
pub struct DirectoryName {
    pub id: PhaseId,
    /// The id as it is spelled in the name.
    pub id_span: Range<usize>,
    pub slug: Slug,
}

impl DirectoryName {
    /// `code` is GSD's `project_code`. One in capitals is read without it, since config.json is often not committed.
    pub fn parse(name: &str, code: Option<&str>) -> Option<Self> {
        let configured = code.and_then(|code| words::strip_prefix(name, code)?.strip_prefix('-'));
        let at_id = configured.unwrap_or_else(|| without_project_code(name));
        let (id, rest) = PhaseId::strip(at_id)?;
        Some(Self {
            id,
            id_span: words::range_in(name, words::before(at_id, rest)),
            slug: Slug::new(rest),
        })
    }
}

/// A phase directory holds the plans, summaries and reports of one phase.
#[derive(Clone, Debug)]
pub struct PhaseDirectory {
    pub path: PathBuf,
    pub folder: StateFolder,
    pub name: String,
    /// Its path below `phases/`, such as `active/03-api`.
    pub label: String,
    /// It is `None` if no id can be read from the name.
    pub parsed: Option<DirectoryName>,
    pub plans: Vec<PlanFile>,
    pub summaries: Vec<PlanFile>,
    /// It holds a plan whose name has no number, such as `06-GAP-PLAN.md`.
    pub has_unnumbered_plan: bool,
    /// These unnumbered plans have no summary of their name, and so may not have run.
    pub unpaired_plans: Vec<Arc<PhaseDocument>>,
    /// These have a summary of their name, and each comes with it.
    pub plans_paired_by_name: Vec<(Arc<PhaseDocument>, Arc<PhaseDocument>)>,
    pub verifications: Vec<Arc<PhaseDocument>>,
    /// `03-UAT.md` and `03-HUMAN-UAT.md`.
    pub acceptance_tests: Vec<Arc<PhaseDocument>>,
    /// This is the `.continue-here.md` of a session that paused in this phase.
    pub handoff_note: Option<Arc<Source>>,
}

/// Directories that another revision has loaded, and whose files are the same in this one.
#[derive(Default)]
pub struct UnchangedDirectories<'a> {
    by_path: HashMap<&'a Path, &'a Arc<PhaseDirectory>>,
    /// The project code with which their names were read.
    code: Option<&'a str>,
}

impl<'a> UnchangedDirectories<'a> {
    pub fn new(directories: impl Iterator<Item = &'a Arc<PhaseDirectory>>, code: Option<&'a str>) -> Self {
        Self {
            by_path: directories
                .map(|directory| (directory.path.as_path(), directory))
                .collect(),
            code,
        }
    }

    fn get(&self, path: &Path, code: Option<&str>) -> Option<&'a Arc<PhaseDirectory>> {
        if self.code != code {
            return None;
        }
        self.by_path.get(path).copied()
    }
}

impl PhaseDirectory {
    /// Every directory of `phases/` and of its state folders.
    pub fn load_all(
        reader: &Reader,
        phases: &Listing,
        code: Option<&str>,
        mode: Mode,
        shared: &UnchangedDirectories,
    ) -> Vec<Arc<Self>> {
        let mut found = Vec::new();
        for entry in phases.directories() {
            match StateFolder::named(&entry.name()) {
                Some(folder) => found.extend(
                    reader
                        .list(&entry.path)
                        .directories()
                        .map(|below| (below.clone(), folder, format!("{}/{}", entry.name(), below.name()))),
                ),
                None => found.push((entry.clone(), StateFolder::Flat, entry.name().into_owned())),
            }
        }
        // Handed out singly, so that no thread is left with a long run of them at the end.
        let found = found.into_par_iter().with_max_len(1);
        let directories = found.map(|(entry, folder, label)| match shared.get(&entry.path, code) {
            Some(directory) => Arc::clone(directory),
            None => Arc::new(Self::load(reader, entry, folder, label, code, mode)),
        });
        directories.collect()
    }

    fn load(reader: &Reader, entry: Entry, folder: StateFolder, label: String, code: Option<&str>, mode: Mode) -> Self {
        let name = entry.name().into_owned();
        let own = reader.list(&entry.path);
        let nested = own
            .directories()
            .find(|below| below.name().eq_ignore_ascii_case("plans"));
        let nested = nested.map(|below| reader.list(&below.path)).unwrap_or_default();
        let mut directory = Self {
            path: entry.path,
            folder,
            parsed: DirectoryName::parse(&name, code),
            name,
            label,
            plans: Vec::new(),
            summaries: Vec::new(),
            has_unnumbered_plan: false,
            unpaired_plans: Vec::new(),
            plans_paired_by_name: Vec::new(),
            verifications: Vec::new(),
            acceptance_tests: Vec::new(),
            handoff_note: handoff::note_in(reader, &own),
        };
        let mut unnumbered = Vec::new();
        for file in own.files().chain(nested.files()) {
            unnumbered.extend(directory.add(reader, file, mode));
        }
        number_by_frontmatter(&mut directory, &unnumbered);
        directory
    }

    /// Hands back a plan or summary whose name has no number.
    fn add(&mut self, reader: &Reader, file: &Entry, mode: Mode) -> Option<UnnumberedFile> {
        let name = file.name();
        let stem = words::strip_suffix(&name, ".md")?;
        let read = |role| {
            Arc::new(PhaseDocument::new(
                file.path.clone(),
                reader.read(&file.path),
                role,
                mode,
            ))
        };
        let numbered_late = number_after_kind(stem);
        let Some((kind, rest)) = split_kind(stem).or(numbered_late.map(|(kind, _)| (kind, stem))) else {
            let upper_case = stem.to_ascii_uppercase();
            if upper_case.contains("VERIFICATION") {
                self.verifications.push(read(DocumentRole::Verification));
            }
            if upper_case == "UAT" || upper_case.ends_with("-UAT") {
                self.acceptance_tests.push(read(DocumentRole::Report));
            }
            return None;
        };
        let role = if kind == PlanFileKind::Plan {
            DocumentRole::Plan
        } else {
            DocumentRole::Report
        };
        let number_in = |rest| number_in(rest, &self.name, self.id());
        let numbered = number_in(rest).or_else(|| number_in(without_project_code(rest)));
        let Some((number, is_for_phase)) = numbered.or(numbered_late.map(|(_, number)| (number, false))) else {
            return Some(UnnumberedFile {
                kind,
                stem: rest.to_owned(),
                document: read(role),
            });
        };
        let files = if kind == PlanFileKind::Plan {
            &mut self.plans
        } else {
            &mut self.summaries
        };
        files.push(PlanFile {
            number,
            is_for_phase,
            stem: rest.to_owned(),
            document: read(role),
        });
        None
    }

    pub fn id(&self) -> Option<&PhaseId> {
        self.parsed.as_ref().map(|parsed| &parsed.id)
    }

    /// Every file of it that is read.
    pub fn documents(&self) -> impl Iterator<Item = &PhaseDocument> {
        let reports = self.verifications.iter().chain(&self.acceptance_tests);
        self.files()
            .map(|file| &file.document)
            .chain(reports)
            .map(AsRef::as_ref)
    }

    /// Its plans, then its summaries.
    pub fn files(&self) -> impl Iterator<Item = &PlanFile> {
        self.plans.iter().chain(&self.summaries)
    }
}

/// Adds each plan whose frontmatter gives it a free number, and each summary of a plan that has none yet.
/// The others are notes, such as the summary of a later fix.
fn number_by_frontmatter(directory: &mut PhaseDirectory, files: &[UnnumberedFile]) {
    let mut planned: HashSet<PlanNumber> = directory.plans.iter().map(|plan| plan.number).collect();
    let summaries: Vec<&UnnumberedFile> = files.iter().filter(|file| file.kind == PlanFileKind::Summary).collect();
    let summary_by_stem: HashMap<&String, _> = summaries.iter().map(|file| (&file.stem, &file.document)).collect();
    let mut by_stem = HashMap::new();
    for plan in files.iter().filter(|file| file.kind == PlanFileKind::Plan) {
        match plan.declared_number().filter(|number| planned.insert(*number)) {
            Some(number) => {
                by_stem.insert(&plan.stem, number);
                directory.plans.push(plan.numbered(number));
            }
            None if plan.stem.contains(|c: char| c.is_ascii_digit()) => {
                directory.has_unnumbered_plan = true;
                if plan.document.is_dropped() {
                    continue;
                }
                let document = Arc::clone(&plan.document);
                match summary_by_stem.get(&plan.stem) {
                    Some(&summary) => directory.plans_paired_by_name.push((document, Arc::clone(summary))),
                    None => directory.unpaired_plans.push(document),
                }
            }
            // With no digit at all it is about a plan, as `PLAN-CHECK.md` is.
            None => {}
        }
    }
    let mut summarised: HashSet<PlanNumber> = directory.summaries.iter().map(|summary| summary.number).collect();
    for summary in summaries {
        let number = by_stem
            .get(&summary.stem)
            .copied()
            .or_else(|| summary.declared_number());
        if let Some(number) = number.filter(|number| planned.contains(number) && summarised.insert(*number)) {
            directory.summaries.push(summary.numbered(number));
        }
    }
}
