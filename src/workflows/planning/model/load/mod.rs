//! Reads a whole `.planning/` into the model, once.

pub mod detect;
mod subtrees;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::disk::reader::{Listing, Reader, Unreadable, has_plan_extension};
use crate::disk::{EntryKind, Files, Source};
use crate::policy::ProfileChoice;
use crate::report::Location;
use crate::text::markdown::conflict_line;
use crate::workflows::planning::model::limits;
use crate::workflows::planning::model::load::detect::WorkflowEvidence;
use crate::workflows::planning::model::phase::archive::MilestoneArchive;
use crate::workflows::planning::model::phase::directory::{PhaseDirectory, StateFolder, UnchangedDirectories};
use crate::workflows::planning::model::profile::{Flavor, Mode, Profile};
use crate::workflows::planning::model::roadmap::Roadmap;
use crate::workflows::planning::model::roadmap::id_convention::IdConvention;
use crate::workflows::planning::model::side_files::audit::MilestoneAudit;
use crate::workflows::planning::model::side_files::config::WorkflowConfig;
use crate::workflows::planning::model::side_files::handoff::{self, Handoff};
use crate::workflows::planning::model::side_files::logs::{self, Decision, HookLog};
use crate::workflows::planning::model::side_files::requirements::{self, RequirementsFile};
use crate::workflows::planning::model::state::{StateFile, StatedProgress};
use crate::workflows::planning::model::tree::PlanningTree;

pub const DIRECTORY_NAME: &str = ".planning";
/// `migrate` keeps this file in the root while it is at work.
pub const JOURNAL_NAME: &str = ".plan-doctor-journal.json";
const READ_IN_EVERY_MODE: &[&str] = &["STATE.md", "ROADMAP.md", "config.json", "PROJECT.md"];
const READ_IN_NATIVE_MODE: &[&str] = &[
    "MILESTONES.md",
    requirements::FILE_NAME,
    handoff::FILE_NAME,
    handoff::NOTE_NAME,
];

/// This is a whole `.planning/`: its root tree, its workstreams, and what they share.
#[derive(Clone, Debug)]
pub struct Planning {
    /// This is false if there is no such directory, or if it is another workflow's. The model is then empty.
    pub exists: bool,
    /// The directory holds the plans of planning-with-files, which are not read.
    pub is_of_other_workflow: bool,
    pub profile: Profile,
    /// It is `None` if config.json is absent or could not be read.
    pub config: Option<Arc<WorkflowConfig>>,
    pub root: PlanningTree,
    /// GSD's named projects, `.planning/NAME/`, are among these.
    pub workstreams: Vec<PlanningTree>,
    pub hook_log: HookLog,
    pub decisions: Vec<Decision>,
}

impl Planning {
    /// Never fails: what cannot be read is noted in [`Tree::unreadable`].
    pub fn read(files: &dyn Files, path: &Path, choice: ProfileChoice) -> Self {
        Self::read_sharing(files, path, choice, &UnchangedDirectories::default())
    }

    /// Another revision of this `.planning/`, which shares the phase directories that are not among `changed`.
    pub fn read_other(&self, files: &dyn Files, choice: ProfileChoice, changed: &HashSet<PathBuf>) -> Self {
        let unchanged = self
            .directories()
            .filter(|directory| !changed.contains(&directory.path));
        let shared = UnchangedDirectories::new(unchanged, project_code(self.config.as_deref()));
        Self::read_sharing(files, &self.root.path, choice, &shared)
    }

    fn read_sharing(files: &dyn Files, path: &Path, choice: ProfileChoice, shared: &UnchangedDirectories) -> Self {
        let mode = Mode::from(choice);
        let exists = files.is_dir(path);
        let reader = Reader::new(files);
        let listing = if exists { reader.list(path) } else { Listing::default() };
        let logs = reader.list_child(&listing, "logs");
        let subtrees = subtrees::find(files, &reader, &listing);
        let is_of_other_workflow = subtrees.is_empty() && subtrees::is_planning_with_files(files, &listing);
        let top = TopLevel::read(reader, listing, mode);
        let config = top.config();
        let top = top.parsed(config.as_deref(), shared);
        let evidence = WorkflowEvidence {
            config: config.as_deref(),
            state: top.state.as_deref(),
            roadmap: top.roadmap.as_deref(),
            has_hook_log: logs::hook_files(&logs).next().is_some(),
            has_state_folders: top
                .phases
                .directories()
                .any(|entry| StateFolder::named(&entry.name()).is_some()),
            has_workstreams: !subtrees.is_empty(),
        };
        let profile = evidence.profile(choice);
        let mut trees = Vec::new();
        if profile.flavor == Flavor::Gsd {
            for subtree in subtrees {
                let reader = Reader::new(files);
                let listing = reader.list(&subtree.path);
                let top = TopLevel::read(reader, listing, mode);
                let own_config = if subtree.is_named_project { top.config() } else { None };
                let config = own_config.as_deref().or(config.as_deref());
                let mut tree = top.parsed(config, shared).into_tree(&subtree.path, profile, config);
                tree.workstream = Some(subtree.name);
                tree.is_named_project = subtree.is_named_project;
                trees.push(tree);
            }
        }
        let hook_log = match profile.flavor {
            Flavor::Towline => HookLog::load(&top.reader, &logs, mode),
            Flavor::Kata | Flavor::Gsd => HookLog::Absent,
        };
        Self {
            exists: exists && !is_of_other_workflow,
            is_of_other_workflow,
            profile,
            workstreams: trees,
            hook_log,
            decisions: logs::decisions(&top.reader, &logs),
            root: top.into_tree(path, profile, config.as_deref()),
            config,
        }
    }

    pub fn unless_of_other_workflow(self) -> Option<Self> {
        (!self.is_of_other_workflow).then_some(self)
    }

    /// Lists each workstream, and the root unless workstreams have taken its place.
    pub fn used_trees(&self) -> impl Iterator<Item = &PlanningTree> {
        let root = self.root_is_used().then_some(&self.root);
        root.into_iter().chain(&self.workstreams)
    }

    /// Lists those of the used trees whose phases can be checked.
    pub fn trees(&self) -> impl Iterator<Item = &PlanningTree> {
        self.used_trees().filter(|tree| tree.unsupported_ids.is_none())
    }

    /// The phase directories of the root and of every workstream.
    pub fn directories(&self) -> impl Iterator<Item = &Arc<PhaseDirectory>> {
        std::iter::once(&self.root)
            .chain(&self.workstreams)
            .flat_map(|tree| &tree.directories)
    }

    /// The workflow's required files, shared out between the root and its workstreams.
    pub fn required_files(&self, tree: &PlanningTree) -> impl Iterator<Item = &'static str> {
        self.profile.required_files().into_iter().filter(|name| match *name {
            "STATE.md" | "ROADMAP.md" => tree.workstream.is_some() || self.root_is_used(),
            _ if tree.is_named_project => !self.root.has(name),
            _ => tree.workstream.is_none() && (self.root_is_used() || self.has_own_workstream()),
        })
    }

    /// A workstream of the root, unlike a named project, relies on the root's PROJECT.md.
    fn has_own_workstream(&self) -> bool {
        let folder = self.root.path.join("workstreams");
        self.workstreams.iter().any(|tree| tree.path.starts_with(&folder))
    }

    fn root_is_used(&self) -> bool {
        self.workstreams.is_empty() || (self.root.has("STATE.md") && self.root.has("ROADMAP.md"))
    }
}

/// The files directly in a tree, which are read before its workflow is known.
struct TopLevel<'a> {
    reader: Reader<'a>,
    listing: Listing,
    mode: Mode,
    sources: Vec<Arc<Source>>,
    state: Option<Arc<StateFile>>,
    roadmap: Option<Arc<Roadmap>>,
    archive: MilestoneArchive,
    phases: Listing,
    directories: Vec<Arc<PhaseDirectory>>,
}

impl<'a> TopLevel<'a> {
    fn read(reader: Reader<'a>, listing: Listing, mode: Mode) -> Self {
        let sources = read_sources(&reader, &listing, mode);
        let phases = reader.list_child(&listing, "phases");
        Self {
            reader,
            listing,
            mode,
            sources,
            state: None,
            roadmap: None,
            archive: MilestoneArchive::default(),
            phases,
            directories: Vec::new(),
        }
    }

    /// Parses STATE.md and the roadmap while other threads read the phases.
    fn parsed(self, config: Option<&WorkflowConfig>, shared: &UnchangedDirectories) -> Self {
        let state = self.source("STATE.md").map(|source| Arc::new(StateFile::parse(source)));
        let summary = self.source("MILESTONES.md");
        let archive = MilestoneArchive::load(&self.reader, &self.listing, summary, project_code(config));
        let (roadmap, directories) = rayon::join(
            || self.parse_roadmap(&archive, state.as_deref()),
            || PhaseDirectory::load_all(&self.reader, &self.phases, project_code(config), self.mode, shared),
        );
        Self {
            state,
            roadmap,
            archive,
            directories,
            ..self
        }
    }

    fn parse_roadmap(&self, archive: &MilestoneArchive, state: Option<&StateFile>) -> Option<Arc<Roadmap>> {
        let source = self.source("ROADMAP.md").filter(|source| !source.is_blank())?;
        let source = limits::roadmap(&self.reader, source)?;
        let archived_versions = || {
            let shipped = archive.shipped_milestones();
            shipped.into_iter().filter_map(|(label, _)| label.version).collect()
        };
        let current = state.and_then(StateFile::current_version);
        Some(Arc::new(Roadmap::parse(source, self.mode, current, archived_versions)))
    }

    fn source(&self, name: &str) -> Option<Arc<Source>> {
        let entry = self.listing.find(name, self.mode.case())?;
        self.sources.iter().find(|source| source.path() == entry.path).cloned()
    }

    fn config(&self) -> Option<Arc<WorkflowConfig>> {
        let source = limits::config(&self.reader, self.source("config.json")?)?;
        Some(Arc::new(WorkflowConfig::parse(source, self.mode)))
    }

    fn handoff(&self) -> Option<Result<Handoff, Unreadable>> {
        let source = self
            .source(handoff::FILE_NAME)
            .filter(|source| conflict_line(source).is_none())?;
        let outcome = Handoff::parse(&source).transpose()?;
        Some(outcome.map_err(|cause| Unreadable {
            path: source.path().to_owned(),
            cause: cause.to_string(),
        }))
    }

    fn into_tree(self, path: &Path, profile: Profile, config: Option<&WorkflowConfig>) -> PlanningTree {
        let unsupported_ids = match profile.flavor {
            Flavor::Gsd => IdConvention::detect(config, self.roadmap.as_deref(), &self.phases),
            Flavor::Towline | Flavor::Kata => None,
        };
        let empty_files = self.sources.iter().filter(|source| source.is_blank());
        let conflicts = self
            .sources
            .iter()
            .filter_map(|source| Location::merge_conflict(source));
        let tree = PlanningTree {
            path: path.to_owned(),
            workstream: None,
            is_named_project: false,
            profile,
            conflicts: conflicts.collect(),
            empty_files: empty_files.map(|source| source.path().to_owned()).collect(),
            requirements: self
                .source(requirements::FILE_NAME)
                .map(|source| Arc::new(RequirementsFile::parse(source))),
            handoff: self.handoff(),
            handoff_note: self
                .source(handoff::NOTE_NAME)
                .and_then(|note| Handoff::parse_note(&note)),
            audit: MilestoneAudit::latest(&self.sources),
            roadmap_notes: Default::default(),
            unsupported_ids,
            archive: Arc::new(self.archive),
            directories: self.directories,
            listing: self.listing,
            state: self.state,
            roadmap: self.roadmap,
            unreadable: self.reader.into_unreadable(),
            phases: Vec::new(),
            stated: StatedProgress::default(),
        };
        tree.linked()
    }
}

/// The files that the checks need, and the notes beside them, which are searched for audits and merge conflicts.
fn read_sources(reader: &Reader, listing: &Listing, mode: Mode) -> Vec<Arc<Source>> {
    let is_native = mode == Mode::Native;
    let native_names = if is_native { READ_IN_NATIVE_MODE } else { &[] };
    let mut needed: Vec<&Path> = Vec::new();
    for name in READ_IN_EVERY_MODE.iter().chain(native_names) {
        if let Some(entry) = listing.find(name, mode.case()) {
            needed.push(&entry.path);
        }
    }
    let mut sources: Vec<_> = needed.iter().filter_map(|path| reader.read(path)).collect();
    for file in listing.files() {
        // A stranger's link could otherwise have a private file put in a snapshot.
        let is_note = file.kind != EntryKind::Link && has_plan_extension(&file.name());
        if is_native && is_note && !needed.contains(&file.path.as_path()) {
            sources.extend(reader.read_if_possible(&file.path));
        }
    }
    sources.sort_by(|a, b| a.path().cmp(b.path()));
    sources
}

fn project_code(config: Option<&WorkflowConfig>) -> Option<&str> {
    config?.text("project_code")
}
