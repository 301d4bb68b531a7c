//! Which lines differ between two texts, and the unified diff that shows it.

use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput};

/// How many unchanged lines are shown on each side of a change.
const CONTEXT: usize = 3;

/// Old lines, and the new lines that take their place. Both count from 0, and either may be empty.
pub struct Replacement {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

pub fn replacements(before: &str, after: &str) -> Vec<Replacement> {
    let input = InternedInput::new(before, after);
    let mut diff = Diff::compute(Algorithm::Myers, &input);
    diff.postprocess_lines(&input);
    let mut replacements = Vec::new();
    for hunk in diff.hunks() {
        replacements.push(Replacement {
            old: hunk.before.start as usize..hunk.before.end as usize,
            new: hunk.after.start as usize..hunk.after.end as usize,
        });
    }
    replacements
}

/// Returns the hunks of a unified diff, without the header that names the file.
pub fn unified_hunks(before: &str, after: &str) -> String {
    let old_lines: Vec<&str> = before.split_inclusive('\n').collect();
    let new_lines: Vec<&str> = after.split_inclusive('\n').collect();
    let replacements = replacements(before, after);
    let mut out = String::new();
    for hunk in replacements.chunk_by(|one, next| next.old.start - one.old.end <= 2 * CONTEXT) {
        let first = &hunk[0];
        let last = &hunk[hunk.len() - 1];
        let lines_above = CONTEXT.min(first.old.start);
        let lines_below = CONTEXT.min(old_lines.len() - last.old.end);
        let old = first.old.start - lines_above..last.old.end + lines_below;
        let new = first.new.start - lines_above..last.new.end + lines_below;
        out += &format!("@@ -{} +{} @@\n", hunk_range(&old), hunk_range(&new));

        let mut next_line = old.start;
        for replacement in hunk {
            push_lines(&mut out, ' ', &old_lines[next_line..replacement.old.start]);
            push_lines(&mut out, '-', &old_lines[replacement.old.clone()]);
            push_lines(&mut out, '+', &new_lines[replacement.new.clone()]);
            next_line = replacement.old.end;
        }
        push_lines(&mut out, ' ', &old_lines[next_line..old.end]);
    }
    out
}

fn hunk_range(lines: &Range<usize>) -> String {
    match lines.len() {
        // An empty range is named by the line before it.
        0 => format!("{},0", lines.start),
        1 => format!("{}", lines.start + 1),
        length => format!("{},{length}", lines.start + 1),
    }
}

fn push_lines(out: &mut String, sign: char, lines: &[&str]) {
    for line in lines {
        out.push(sign);
        out.push_str(line);
        if !line.ends_with('\n') {
            out.push_str("\n\\ No newline at end of file\n");
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::process::Command;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::unified_hunks;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn git_applies_the_diff(before in "([a-c]\r?\n){0,30}c?", cut in 0..60usize, inserted in "([a-e]\n){0,3}", end in "(d\n?)?") {
            let (head, tail) = before.split_at(cut.min(before.len()));
            let after = format!("{}{inserted}{tail}{end}", head.replacen('a', "e", 1));
            prop_assume!(before != after);
            let folder = tempfile::tempdir()?;
            fs::write(folder.path().join("file"), &before)?;
            let patch = format!("--- a/file\n+++ b/file\n{}", unified_hunks(&before, &after));
            fs::write(folder.path().join("patch"), patch)?;
            let git = Command::new("git").args(["-c", "core.autocrlf=false", "apply", "patch"]).current_dir(&folder).output()?;
            prop_assert!(git.status.success());
            prop_assert_eq!(fs::read_to_string(folder.path().join("file"))?, after);
        }
    }
}
