//! `check` on a BMAD project with thousands of stories.

use crate::harness::{Bench, Comparison, Tree};

const EPICS: usize = 100;
const STORIES_EACH: usize = 50;

/// The last story of each epic is still in review in its own file, so that one in fifty has its tasks read too.
pub fn run(bench: &mut Bench) {
    let tree = Tree::new();
    let tasks = "- [x] Build the part (AC: 1)\n  - [x] Test it\n".repeat(10);
    let notes = "- Keep to the `store` module, and note **what was decided** on the way.\n".repeat(150);
    let mut tracker = "development_status:\n".to_owned();
    for epic in 1..=EPICS {
        tracker += &format!("  epic-{epic}: done\n");
        for story in 1..=STORIES_EACH {
            let key = format!("{epic}-{story}-a-part-of-the-product");
            let status = if story == STORIES_EACH { "review" } else { "done" };
            let head = format!("# Story {epic}.{story}: A part\n\nStatus: {status}\n\n## Story\n\nAs a cook.\n");
            tree.write(
                &format!("docs/{key}.md"),
                format!("{head}\n## Tasks\n\n{tasks}\n## Dev Notes\n\n{notes}"),
            );
            tracker += &format!("  {key}: done\n");
        }
    }
    tree.write("docs/sprint-status.yaml", tracker);
    assert_eq!(
        tree.report("check")["findings"][0]["stories"].as_array().unwrap().len(),
        EPICS
    );
    bench.compare(Comparison {
        name: &format!("`check`, {} BMAD stories of 11 KB", EPICS * STORIES_EACH),
        ours: tree.plan_doctor("check"),
        baseline_name: "`cat` of the files",
        baseline: tree.shell("find docs -type f -exec cat {} +"),
        max_ratio: Some(1.0),
        max_mib: Some(64.0),
    });
}
