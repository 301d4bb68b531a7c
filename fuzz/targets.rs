//! Each target gives one text to a parser, in memory, and asserts what that parser promises.
//!
//! The parsers are private, so this file is a module of the library, under `--cfg fuzzing` and in its tests.

use std::collections::HashSet;
use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::de::IgnoredAny;
use serde_json::Value;

use crate::claims::{ClaimSource, FileLists};
use crate::cli::check::agent_hook::event::Event;
use crate::cli::check::agent_hook::record::SessionRecord;
use crate::disk::{Entry, Files, ReadError, Source};
use crate::git::merging::accepts_removal;
use crate::render::width::{self, Cut};
use crate::repair::line_diff::unified_hunks;
use crate::repair::{Grade, edited};
use crate::setup::{Agent, hook_script};
use crate::text::frontmatter::{Flaw, Frontmatter, may_be_broken, quoting};
use crate::text::item::Item;
use crate::text::json::Object;
use crate::text::labels::{self, Labelled};
use crate::text::markdown::Markdown;
use crate::text::unfinished::without_product_states;
use crate::text::words::{letters, plain_words, range_in};
use crate::text::{link, table};
use crate::workflows::bmad::closing::finished_grade;
use crate::workflows::bmad::story::Story;
use crate::workflows::bmad::tracker::{Tracker, TrackerSyntax};
use crate::workflows::board::id::TicketId;
use crate::workflows::board::index::IndexFile;
use crate::workflows::board::ticket::Ticket;
use crate::workflows::flywheel::review::prose;
use crate::workflows::marshall::inventory::listing;
use crate::workflows::openspec::{self, requirements::SpecFile};
use crate::workflows::planning::model::{
    DocumentRole, Flavor, Handoff, Mode, PhaseDocument, Profile, RequirementsFile, Roadmap, RoadmapNotes, StateFile,
    StatedProgress,
};
use crate::workflows::specs::kiro::{self, reference, subtasks};
use crate::workflows::specs::speckit::spec::Spec;
use crate::workflows::specs::speckit::{citations, clarification};
use crate::workflows::specs::task::{TaskList, TaskNumbering};

type Target = fn(Arc<Source>);

const TARGETS: &[(&str, Target)] = &[
    ("markdown", markdown),
    ("lines", lines),
    ("tracker", tracker),
    ("story", story),
    ("tasks", tasks),
    ("spec", spec),
    ("kiro", kiro),
    ("openspec", openspec),
    ("requirements", requirements),
    ("claims", claims),
    ("state", state),
    ("roadmap", roadmap),
    ("hook", hook),
    ("script", script),
    ("handoff", handoff),
    ("display", display),
    ("prose", prose),
    ("frontmatter", frontmatter),
    ("ticket", ticket),
    ("index", index),
    ("inventory", inventory),
];

/// Gives the input to the target with this name.
pub fn run(name: &str, input: &[u8]) {
    let (_, target) = TARGETS
        .iter()
        .find(|(known, _)| *known == name)
        .expect("there is a target with this name");
    target(Arc::new(Source::decode("input.md", input)));
}

#[test]
fn the_script_lists_every_target_with_code_that_exists() {
    let table = include_str!("run")
        .split("targets='")
        .nth(1)
        .unwrap()
        .split('\'')
        .next()
        .unwrap();
    let rows: Vec<&str> = table.trim().lines().collect();
    assert_eq!(rows.len(), TARGETS.len());
    for row in rows {
        let columns: Vec<&str> = row.split_whitespace().collect();
        run(columns[0], include_bytes!("seeds.case"));
        assert!(
            Path::new("src").join(columns[2]).exists(),
            "fuzz/run names code that has moved: {row}"
        );
    }
}

/// A debug assertion in `Markdown::parse` compares its shortcut with the full parser, here and in every other target.
fn markdown(source: Arc<Source>) {
    let markdown = Markdown::parse(&source);
    assert_eq!(markdown.lines().count(), source.lines().count());
    for (line, written) in markdown.lines().zip(source.lines()) {
        assert_eq!(
            line.text.len(),
            written.text.len(),
            "offsets into a line are the source's"
        );
        black_box(line.heading());
    }
}

fn lines(source: Arc<Source>) {
    const LABELS: &[&str] = &["status", "phase", "current plan"];
    let markdown = Markdown::parse(&source);
    black_box((table::tables(&markdown), table::tables_across_blank_lines(&markdown)));
    for line in markdown.lines() {
        if let Some(span) = Item::parse(line).and_then(|item| item.checkbox_span()) {
            let checkbox = &source.text()[span];
            assert!(
                checkbox.starts_with('[') && checkbox.ends_with(']'),
                "a repair replaces this span"
            );
        }
        let mut pairs: Vec<Labelled> = labels::all(line.text, LABELS).collect();
        pairs.extend(labels::leading(line.text, LABELS));
        pairs.extend(Labelled::parse_row(line.text));
        pairs.extend(labels::split(line.text, LABELS).into_iter().filter_map(Labelled::parse));
        for pair in pairs {
            assert_eq!(&line.text[range_in(line.text, pair.value)], pair.value);
            black_box((pair.is("status"), pair.plain_value()));
        }
        for (target, destination) in link::links(line.text) {
            black_box((target, &line.text[destination]));
        }
        let name = format!("0001-{}", line.text.replace('/', ""));
        let written = link::LinkTarget::parse(&format!("({})", link::encoded(name.as_bytes())));
        assert_eq!(
            written.map(|(target, _)| target),
            Some(link::LinkTarget::Sibling(name.into_bytes()))
        );
    }
}

fn tracker(source: Arc<Source>) {
    black_box(TrackerSyntax::parse(source.text()));
    let tracker = Tracker::parse(Arc::clone(&source));
    for entry in &tracker.entries {
        assert_eq!(source.text()[entry.key.span.clone()], entry.key.value);
        black_box((tracker.locate(entry), entry.name.is_story(), entry.name.parent_id()));
    }
}

/// The first line is also tried as a file's name.
fn story(source: Arc<Source>) {
    let mut story = Story::named("1-2-sign-in.md".into());
    story.read(&source);
    black_box(finished_grade(&source, &story.statuses));
    for status in &story.statuses {
        black_box(&source.text()[status.span.clone()]);
    }
    let first_line = source.text().lines().next().unwrap_or_default();
    let name = Story::named(format!("{}.md", first_line.trim_start_matches(['#', ' '])).into()).name;
    black_box((
        name.is_story(),
        name.epic_id(),
        name.resembles(&story.name),
        name.is_announced_by(first_line),
    ));
}

fn tasks(source: Arc<Source>) {
    let markdown = Markdown::parse(&source);
    for numbering in [TaskNumbering::SpecKit, TaskNumbering::Kiro] {
        let list = TaskList::parse(&source, &markdown, numbering);
        black_box(subtasks::check(&list, &markdown, || true));
        for unread in &list.unread {
            black_box(&source.text()[unread.line.clone()]);
        }
        for task in &list.tasks {
            black_box((list.is_waived(task), list.is_dropped(task), list.locate(task)));
        }
    }
}

/// The text is both the spec and the tasks that cite it.
fn spec(source: Arc<Source>) {
    let markdown = Markdown::parse(&source);
    let (spec, repeated_ids) = Spec::parse(&markdown);
    let tasks = TaskList::parse(&source, &markdown, TaskNumbering::SpecKit);
    black_box((
        repeated_ids,
        citations::check(&spec, &tasks),
        clarification::check(&markdown, &tasks),
    ));
}

/// The text is both the requirements and the file that cites them.
fn kiro(source: Arc<Source>) {
    let markdown = Markdown::parse(&source);
    let mut requirements = kiro::requirements::KiroRequirements::default();
    black_box(requirements.read(&markdown));
    black_box(reference::unknown(&markdown, &requirements));
}

/// The text is a spec, a delta to that spec and to none, and a list of tasks.
fn openspec(source: Arc<Source>) {
    let markdown = Markdown::parse(&source);
    let file = SpecFile::parse(&markdown, true);
    for line in &file.requirements {
        assert_eq!(letters(line.title()), line.key);
    }
    black_box(openspec::rules::check_spec(&file));
    for spec in [Some(&file), None] {
        black_box(openspec::rules::missing_targets("loans", &file, spec, |_| false));
    }
    for task in openspec::tasks::parse(&markdown) {
        black_box((task.waiver(&source), &source.text()[task.id]));
    }
}

fn requirements(source: Arc<Source>) {
    let file = RequirementsFile::parse(Arc::clone(&source));
    for tally in file.tallies {
        black_box(&source.text()[tally.span]);
    }
    for requirement in file.listed {
        black_box(&source.text()[requirement.status]);
        black_box(requirement.checkbox.map(|checkbox| &source.text()[checkbox.span]));
    }
}

/// The text is read as a summary's lists, and as one task with a body.
fn claims(source: Arc<Source>) {
    let mut lines = source.lines().map(|line| line.range());
    let line = lines.next().unwrap_or_default();
    let task = ClaimSource::Task {
        source: Arc::clone(&source),
        line,
        body: lines.collect(),
        has_steps: true,
    };
    static LISTS: FileLists = FileLists {
        keys: &["key-files"],
        is_section: |heading| heading.starts_with("File"),
    };
    let lists = ClaimSource::Lists(PathBuf::new(), &LISTS);
    for claims in [task, lists] {
        for file in claims.claimed_files(&source) {
            black_box(crate::report::Location::span(
                &source,
                crate::text::words::range_in(source.text(), file),
            ));
        }
    }
}

fn state(source: Arc<Source>) {
    let state = StateFile::parse(Arc::clone(&source));
    black_box((state.milestone(), state.locate_position()));
    for flavor in [Flavor::Towline, Flavor::Gsd] {
        black_box(StatedProgress::read(
            &state,
            &Profile {
                flavor,
                mode: Mode::Native,
                assumed: false,
                prefix: "",
            },
        ));
    }
    // Repairs replace these spans.
    for figure in state.frontmatter_percent.iter().chain(&state.line_percent) {
        black_box(&source.text()[figure.span.clone()]);
    }
    for step in state.next_steps.iter().flatten() {
        black_box(&source.text()[step.span.clone()]);
    }
    black_box(state.phase.map(|phase| &source.text()[phase.span]));
}

fn roadmap(source: Arc<Source>) {
    let roadmap = Roadmap::parse(Arc::clone(&source), Mode::Native, None, HashSet::new);
    black_box((roadmap.highest(), roadmap.repeats_ids()));
    for grade in [Grade::Sure, Grade::Likely] {
        black_box(RoadmapNotes::of(&roadmap, grade));
    }
    for entry in &roadmap.entries {
        black_box(roadmap.locate(entry));
        for signal in entry.signals() {
            black_box(&source.text()[signal.span.clone()]);
        }
    }
}

/// The text is read as the agent hook's event, as its record, and as the settings that `init` adds it to.
fn hook(source: Arc<Source>) {
    let text = source.text();
    if let Ok(event) = Event::parse(text.as_bytes()) {
        black_box((event.moment(), event.session_id(), event.must_be_let_go()));
    }
    black_box(SessionRecord::parse(text.as_bytes()).ok());

    let command = "plan-doctor check --format agent-hook";
    let Ok(edited) = Agent::Claude.with_hooks(text, command, source.newline()) else {
        return;
    };
    // Comments stay, and no parser of plain JSON reads them.
    if Object::parse(text).is_ok() {
        assert!(Object::parse(&edited).is_ok_and(|settings| settings.get("hooks").is_some()));
    }
    assert_eq!(
        Agent::Claude
            .with_hooks(&edited, command, source.newline())
            .ok()
            .as_ref(),
        Some(&edited)
    );
    // An entry of our own may be removed.
    if text.contains("agent-hook") {
        return;
    }
    // A `Value` cannot hold all valid JSON, such as half a surrogate pair.
    if let Ok(before) = serde_json::from_str(text) {
        assert!(keeps(
            &serde_json::from_str(&edited).expect("the settings are still JSON"),
            &before
        ));
    }
}

/// Tells whether `after` still holds all that `before` held.
fn keeps(after: &Value, before: &Value) -> bool {
    match (after, before) {
        (Value::Object(after), Value::Object(before)) => before
            .iter()
            .all(|(key, value)| after.get(key).is_some_and(|kept| keeps(kept, value))),
        (Value::Array(after), Value::Array(before)) => after.starts_with(before),
        _ => after == before,
    }
}

/// The text is read as a git hook, and as the message of a commit.
fn script(source: Arc<Source>) {
    let text = source.text();
    if hook_script::runs_usual_check(text, hook_script::MESSAGE_HOOK) {
        assert!(hook_script::runs_check(text));
    }
    assert!(
        !hook_script::is_outdated(text, text, true),
        "no hook gives way to itself"
    );
    black_box(accepts_removal(text));
}

/// The text is read as any JSON object, and as both forms of a handoff.
fn handoff(source: Arc<Source>) {
    if let Ok(object) = Object::parse(source.text()) {
        for (_, value) in object.members() {
            serde_json::from_str::<IgnoredAny>(value.written()).expect("each value is cut out whole");
        }
    }
    black_box(Handoff::parse(&source).ok());
    black_box(Handoff::parse_note(&source));
}

/// Each line is fitted to a terminal and reduced to its words, and the text is compared with itself less its first line.
fn display(source: Arc<Source>) {
    for line in source.lines() {
        black_box((
            width::cut(line.text, 20, Cut::Middle),
            plain_words(line.text),
            without_product_states(line.text),
        ));
        for piece in width::wrapped(line.text, 10, 20) {
            black_box(&line.text[piece]);
        }
    }
    if let Some((first, rest)) = source.text().split_once('\n') {
        let hunks = unified_hunks(source.text(), rest);
        assert!(
            hunks.contains(&format!("\n-{first}\n")),
            "the diff shows the line that went"
        );
    }
}

fn prose(source: Arc<Source>) {
    black_box(prose::parse(&prose::clean(source.text())));
}

/// The text is also read as a whole verification, whose reader includes that of a summary.
fn frontmatter(source: Arc<Source>) {
    let text = source.text();
    let block = Frontmatter::parse(text);
    if block.flaw.as_ref().is_some_and(Flaw::is_breakage) && !matches!(block.flaw, Some(Flaw::Unclosed)) {
        assert!(
            may_be_broken(&text[block.yaml.clone()]),
            "the quick look misses no breakage"
        );
    }
    let edits = quoting::edits(text, block.yaml.clone());
    if let Some(edits) = edits
        && matches!(block.flaw, Some(Flaw::Invalid { .. }))
    {
        let repaired = edited(text, edits).expect("the edits do not overlap");
        assert!(Frontmatter::parse(&repaired).flaw.is_none());
    }
    let summary = PhaseDocument::new(PathBuf::new(), Some(source), DocumentRole::Verification, Mode::Native);
    black_box((summary.is_stopped(), summary.is_dropped(), summary.closes_gaps()));
}

fn ticket(source: Arc<Source>) {
    let (id, _) = TicketId::split("0001").expect("it is an id");
    black_box(Ticket::read(&OneFile(&source), id, "0001-login.md".into()));
}

fn index(source: Arc<Source>) {
    black_box(IndexFile::read(&OneFile(&source), "backlog/STATUS.md".into()));
}

fn inventory(source: Arc<Source>) {
    black_box(listing::ids(source.text()).ok());
}

/// Every path is a file that holds this text, so that no target touches the disk.
struct OneFile<'a>(&'a Source);

impl Files for OneFile<'_> {
    fn list(&self, _directory: &Path) -> Result<Vec<Entry>, ReadError> {
        Ok(Vec::new())
    }

    fn bytes(&self, _path: &Path) -> Result<Vec<u8>, ReadError> {
        Ok(self.0.text().into())
    }

    fn is_dir(&self, _path: &Path) -> bool {
        false
    }

    fn is_file(&self, _path: &Path) -> bool {
        true
    }
}
