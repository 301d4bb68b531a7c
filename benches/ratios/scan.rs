//! `scan --all` on a generated plan-marshall project, against merely reading its task files.

use serde_json::{Value, json};

use crate::harness::{Bench, Comparison, Tree};

const TASKS_PER_PLAN: usize = 20;
const PHASES: [&str; 6] = ["1-init", "2-refine", "3-outline", "4-plan", "5-execute", "6-finalize"];
/// The words include what slows a scan down: hyphens, dates, quotes and text beyond ASCII.
const VOCABULARY: &str = "move the retry into a queue so that each worker can drain it and report back when done \
    check limit header tenant invoice export schedule backoff of to in is not with before handler contract read-only \
    `flush()` --no-cache v1.8.0 2026-02-11 #97 TASK-2 \"exact\" → café";

pub fn run(bench: &mut Bench) {
    for (name, plans) in [("scan, 40,000 tasks", 2_000), ("scan, 400,000 tasks", 20_000)] {
        let tree = Tree::new();
        let planted = Generator::new(&tree, plans / 4).project(plans);
        let report = tree.report("scan --all --no-emit");
        assert_eq!(report["checked_files"], plans * TASKS_PER_PLAN);
        assert_eq!(report["findings_count"], planted);
        bench.compare(Comparison {
            name,
            ours: tree.plan_doctor("scan --all --no-emit"),
            baseline_name: "`cat` of the task files",
            baseline: tree.shell("find .plan -name 'TASK-*.json' -print0 | xargs -0 cat >/dev/null"),
            max_ratio: Some(0.45),
            max_mib: Some(64.0),
        });
    }
}

struct Generator<'a> {
    tree: &'a Tree,
    lessons: usize,
    words: Vec<&'static str>,
    random_state: u64,
}

impl<'a> Generator<'a> {
    fn new(tree: &'a Tree, lessons: usize) -> Self {
        Self {
            tree,
            lessons,
            words: VOCABULARY.split_whitespace().collect(),
            random_state: 1,
        }
    }

    /// Returns the number of faults planted.
    fn project(&mut self, plans: usize) -> usize {
        for lesson in 0..self.lessons {
            let id = lesson_id(2026, lesson);
            let title = self.prose(5, 12);
            let body = self.prose(100, 500);
            self.write(
                &format!("lessons-learned/{id}.md"),
                format!("id={id}\nstatus=active\n\n# {title}\n\n{body}\n"),
            );
        }
        let phantoms: usize = (0..plans).map(|plan| self.plan(plan)).sum();
        let leftovers = plans / 50;
        for index in 0..leftovers {
            self.write(&format!("plans/aborted-{index}/logs/work.log"), "started\n".to_owned());
            self.write(
                &format!("archived-plans/2026-02-11-dropped-{index}/status.json"),
                status(2, 40),
            );
            self.write(
                &format!("worktrees/finished-{index}/README.md"),
                "a checkout\n".to_owned(),
            );
        }
        phantoms + 3 * leftovers
    }

    /// Of a hundred tasks, one cites a phantom and two a live lesson. Returns the number of phantoms.
    fn plan(&mut self, plan: usize) -> usize {
        let name = format!("plan-{plan:05}");
        let request = self.prose(60, 200);
        self.write(&format!("plans/{name}/status.json"), status(4, 97));
        self.write(&format!("plans/{name}/request.md"), request);
        if plan.is_multiple_of(10) {
            self.write(&format!("worktrees/{name}/README.md"), "a checkout\n".to_owned());
        }
        if plan.is_multiple_of(4) {
            self.write(
                &format!("archived-plans/2026-02-11-shipped-{plan}/status.json"),
                status(6, 98),
            );
        }
        let mut phantoms = 0;
        for number in 1..=TASKS_PER_PLAN {
            let lesson = self.between(0, self.lessons - 1);
            let citation = match (plan * TASKS_PER_PLAN + number) % 100 {
                7 => {
                    phantoms += 1;
                    format!(" See {}.", lesson_id(2099, lesson))
                }
                33 | 71 => format!(" See {}.", lesson_id(2026, lesson)),
                _ => String::new(),
            };
            let task = self.task(number, &citation);
            self.write(
                &format!("plans/{name}/tasks/TASK-{number:03}.json"),
                format!("{task:#}"),
            );
        }
        phantoms
    }

    /// A task has about 2.5 KB.
    fn task(&mut self, number: usize, citation: &str) -> Value {
        let paragraphs: Vec<String> = (0..self.between(1, 5)).map(|_| self.prose(30, 120)).collect();
        let step = |step| {
            let target = format!("services/billing/src/handlers/invoice_{step}.py");
            json!({"number": step, "target": target, "status": "pending", "intent": "write-new"})
        };
        json!({
            "number": number,
            "title": self.prose(5, 10),
            "status": "pending",
            "domain": "python",
            "profile": "implementation",
            "skills": ["python:core", "python:testing"],
            "origin": "plan",
            "deliverable": number.div_ceil(2),
            "depends_on": [format!("TASK-{}", number - 1)],
            "description": paragraphs.join("\n\n") + citation,
            "verification": {"commands": ["pytest -q billing"], "criteria": self.prose(6, 20), "manual": false},
            "steps": (1..=self.between(1, 8)).map(step).collect::<Value>(),
            "current_step": 1,
        })
    }

    fn write(&self, path: &str, content: String) {
        self.tree.write(&format!(".plan/local/{path}"), content);
    }

    fn prose(&mut self, fewest: usize, most: usize) -> String {
        let mut words = Vec::new();
        for _ in 0..self.between(fewest, most) {
            let index = self.between(0, self.words.len() - 1);
            words.push(self.words[index]);
        }
        words.join(" ")
    }

    /// Draws from a linear congruential generator, so that every run times the same bytes.
    fn between(&mut self, low: usize, high: usize) -> usize {
        self.random_state = self
            .random_state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        low + (self.random_state >> 33) as usize % (high - low + 1)
    }
}

fn lesson_id(year: usize, index: usize) -> String {
    format!("{year}-02-11-{:02}-{:03}", index % 24, index / 24 + 1)
}

fn status(phases_done: usize, confidence: usize) -> String {
    let mut phases = Vec::new();
    for (index, name) in PHASES.iter().enumerate() {
        let status = if index < phases_done { "done" } else { "pending" };
        phases.push(json!({"name": name, "status": status}));
    }
    let status = json!({
        "current_phase": PHASES.get(phases_done).unwrap_or(&"complete"),
        "phases": phases,
        "metadata": {"confidence": confidence},
    });
    format!("{status:#}")
}
