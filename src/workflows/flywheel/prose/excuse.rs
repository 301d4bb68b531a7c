//! Recognises a reviewer's admission that it did not review the plan.

use std::sync::LazyLock;

use regex::Regex;

/// Only the plan counts. Reviewers are asked to say so when they could not verify a claim or read a project's file.
static EXCUSE: LazyLock<Regex> = LazyLock::new(|| {
    let not = "(?:n(?:'|’)t|cannot| not| never|unable|failed| no)(?: (?:been|able|to|have|get|yet|actually|fully))*";
    let act = "(?:open|read|access|load|see|find|locate|review|view|retrieve|receive|parse)";
    let plan = "(?:(?:(?:the|this|your|a|any) )?(?:implementation |full |whole |attached )?(?:plan|spec)|spec\\.json|plan\\.md)";
    // `the plan's tests` and `a plan for rollback` are other things.
    let end = "(?:[.,;:!?)(]|$| (?:file|text|itself|and|because|since|so|as|due|at|in (?:the|your)|you|to review|-|—))";
    let absent = "(?:empty|missing|truncated|cut off|unreadable|unavailable|inaccessible)";
    let given = "(?:provided|included|attached|given|supplied)";
    let forms = [
        format!("{not} {act}(?: to)?(?: (?:or|and) {act})? `?{plan}`? ?{end}"),
        format!("{not} (?:open|read|access|load|review) (?:it|the files?|anything) ?{end}"),
        format!("{not} (?:complete|finish|perform|do) (?:the|this|my|a) review"),
        format!(
            "(?:^|[.,;:-] |— |but |because |since ){plan}(?: file| text)? (?:could|can|was|is) ?(?:not|n't) (?:be )?(?:opened|read|loaded|found|accessed|reviewed|available|{given}) ?{end}"
        ),
        format!("{plan}(?: file| text)? (?:is|was|appears|seems)(?: to be)? {absent} ?{end}"),
        format!("no (?:plan|spec) (?:(?:was |has been )?{given}|to review) ?{end}"),
    ];
    Regex::new(&forms.join("|")).expect("the pattern is valid")
});

pub fn line_in(text: &str) -> Option<&str> {
    // Most answers with no findings are two words, and are spared compiling the pattern.
    let is_sentence = |line: &&str| line.split(' ').nth(2).is_some();
    text.lines().map(str::trim).filter(is_sentence).find(|line| EXCUSE.is_match(&line.to_lowercase().replace('*', "")))
}
