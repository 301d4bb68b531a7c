//! Checks the judge's decisions one by one, so that a model can neither invent a finding nor hide a P1.

use std::collections::{BTreeSet, HashSet};

use serde_json::Value;

use super::decisions::{Decisions, DuplicateGroup, QuestionGroup, TrimReason};
use crate::report::text::shortened;
use crate::workflows::flywheel::review::findings_file::Priority;
use crate::workflows::flywheel::review::intake::{Concern, Intake, UnplacedLine};
use crate::workflows::flywheel::review::place::{Place, Places};
use crate::workflows::flywheel::review::plan::ReviewedPlan;

/// The error says why a decision was rejected.
type Checked<T = ()> = Result<T, String>;

/// The decisions accepted so far, and what the next are checked against.
struct DecisionValidator<'a> {
    concerns: &'a [Concern],
    unplaced: &'a [UnplacedLine],
    places: &'a Places,
    question_count: usize,
    user_words: UserWords<'a>,
    decisions: Decisions,
    grouped: HashSet<usize>,
    grouped_questions: HashSet<usize>,
    conflicting: HashSet<usize>,
    raised_lines: HashSet<usize>,
    notices: Vec<String>,
}

/// Returns the valid decisions, and a notice for each of the others.
pub fn decisions(reply: &Value, intake: &Intake, plan: &ReviewedPlan) -> (Decisions, Vec<String>) {
    let mut validator = DecisionValidator {
        concerns: &intake.concerns,
        question_count: intake.questions.len(),
        user_words: UserWords::new(plan.user_words.as_deref().unwrap_or_default()),
        unplaced: &intake.unplaced,
        places: &plan.places,
        raised_lines: HashSet::new(),
        decisions: Decisions::default(),
        grouped: HashSet::new(),
        grouped_questions: HashSet::new(),
        conflicting: HashSet::new(),
        notices: Vec::new(),
    };
    validator.accept_all(reply);
    (validator.decisions, validator.notices)
}

impl DecisionValidator<'_> {
    /// Each kind of decision is checked against the kinds before it.
    fn accept_all(&mut self, reply: &Value) {
        self.accept_each(&reply["conflicts"], "conflict", Self::accept_conflict);
        self.accept_each(&reply["contradicts"], "contradiction", Self::accept_contradiction);
        self.accept_each(&reply["groups"], "group", Self::accept_group);
        self.accept_each(&reply["trim"], "trim", Self::accept_trim);
        self.accept_each(&reply["questions"], "group of questions", Self::accept_questions);
        self.accept_each(&reply["raise"], "new finding", Self::accept_raise);
        self.restore_partly_trimmed_groups();
    }

    /// Offers each decision of a list to `accept`, and notes those that it rejects.
    fn accept_each(&mut self, list: &Value, noun: &str, accept: fn(&mut Self, &Value) -> Checked) {
        let items = match list {
            Value::Null => &[],
            Value::Array(items) => items.as_slice(),
            single => std::slice::from_ref(single),
        };
        for item in items {
            if let Err(reason) = accept(self, item) {
                let item = item.to_string();
                let notice = format!("rejected the judge's {noun} {}: {reason}", shortened(&item));
                self.notices.push(notice);
            }
        }
    }

    fn index(&self, number: &Value) -> Checked<usize> {
        index_among(number, self.concerns.len(), "finding")
    }

    fn indices(&self, numbers: &Value) -> Checked<Vec<usize>> {
        let numbers = numbers.as_array().ok_or("it has no list of numbers")?;
        numbers.iter().map(|number| self.index(number)).collect()
    }

    fn accept_conflict(&mut self, pair: &Value) -> Checked {
        match self.indices(pair)?[..] {
            [a, b] if a != b => {
                self.decisions.conflicts.insert((a.min(b), a.max(b)));
                self.conflicting.extend([a, b]);
                Ok(())
            }
            _ => Err("a conflict is between two findings".into()),
        }
    }

    fn accept_contradiction(&mut self, decision: &Value) -> Checked {
        let index = self.index(&decision["finding"])?;
        let quote = decision["quote"].as_str().unwrap_or_default();
        let words = self
            .user_words
            .spelling_of(quote)
            .ok_or("the user did not write that")?;
        self.decisions.contradictions.entry(index).or_insert(words.to_owned());
        Ok(())
    }

    fn accept_group(&mut self, decision: &Value) -> Checked {
        let (members, lead) = members_and_lead(decision, self.concerns.len(), "finding")?;
        let mut seen = HashSet::new();
        for &member in &members {
            if self.grouped.contains(&member) || !seen.insert(member) {
                return Err(format!("finding {} is already in a group", member + 1));
            }
            if self.concerns[member].stands_alone() {
                return Err(format!("finding {} is partial or has a code location", member + 1));
            }
        }
        if members.len() < 2 {
            return Err("a group has at least two members".into());
        }
        for &member in &members {
            let mut conflicts = self.decisions.conflicts.range((member, 0)..(member + 1, 0));
            if let Some((_, other)) = conflicts.find(|(_, other)| seen.contains(other)) {
                return Err(format!("findings {} and {} conflict", member + 1, other + 1));
            }
        }
        if let Some(lead) = lead
            && !seen.contains(&lead)
        {
            let notice = format!("ignored the judge's lead {}: it is not in its group", lead + 1);
            self.notices.push(notice);
        }
        self.grouped.extend(seen);
        // A finding that contradicts the user is not merged with one that does not.
        let contradicts = |member: &usize| self.decisions.contradictions.contains_key(member);
        let (contradicting, others): (Vec<usize>, _) = members.into_iter().partition(contradicts);
        for part in [contradicting, others] {
            if part.len() > 1 {
                self.decisions
                    .groups
                    .push(DuplicateGroup::new(part, lead, self.concerns));
            }
        }
        Ok(())
    }

    fn accept_trim(&mut self, decision: &Value) -> Checked {
        let index = self.index(&decision["finding"])?;
        let reason = decision["reason"].as_str().and_then(TrimReason::named);
        let reason = reason.ok_or("the reason is not generic, style or scale")?;
        if self.concerns[index].priority == Priority::P1 {
            return Err("a P1 is never trimmed".into());
        }
        if self.concerns[index].stands_alone() {
            return Err("the finding is partial or has a code location".into());
        }
        if self.decisions.contradictions.contains_key(&index) {
            return Err("the finding contradicts the user".into());
        }
        if self.conflicting.contains(&index) {
            return Err("the finding is one side of a conflict".into());
        }
        self.decisions.trims.entry(index).or_insert(reason);
        Ok(())
    }

    fn accept_questions(&mut self, decision: &Value) -> Checked {
        let (mut members, lead) = members_and_lead(decision, self.question_count, "question")?;
        let disputed = match &decision["conflict"] {
            Value::Null => None,
            pair => match self.indices(pair)?[..] {
                [a, b] if self.decisions.conflicts.contains(&(a.min(b), a.max(b))) => Some(a),
                _ => return Err("its conflict is not among the conflicts".into()),
            },
        };
        let mut seen = HashSet::new();
        for &member in &members {
            if self.grouped_questions.contains(&member) || !seen.insert(member) {
                return Err(format!("question {} is already in a group", member + 1));
            }
        }
        if members.len() + usize::from(disputed.is_some()) < 2 {
            return Err("a group has at least two members".into());
        }
        self.grouped_questions.extend(seen);
        members.sort_by_key(|&member| (Some(member) != lead, member));
        self.decisions.question_groups.push(QuestionGroup { members, disputed });
        Ok(())
    }

    /// The finding is made of the reviewer's own lines, so no text of the judge's is published.
    fn accept_raise(&mut self, decision: &Value) -> Checked {
        let numbers = decision["lines"].as_array().ok_or("it has no list of lines")?;
        let line = |number| index_among(number, self.unplaced.len(), "line");
        let indices = numbers.iter().map(line).collect::<Checked<BTreeSet<usize>>>()?;
        let lines: Vec<&UnplacedLine> = indices.iter().map(|&index| &self.unplaced[index]).collect();
        let reviewer = lines.first().ok_or("it quotes no line")?.reviewer;
        if lines.iter().any(|line| line.reviewer != reviewer) {
            return Err("its lines are by several reviewers".into());
        }
        let severity = decision["severity"].as_str().unwrap_or_default();
        let priority = match severity.to_ascii_uppercase().as_str() {
            "P1" => Priority::P1,
            "P2" => Priority::P2,
            "P3" => Priority::P3,
            _ => return Err("the severity is not P1, P2 or P3".into()),
        };
        if indices.iter().all(|index| self.raised_lines.contains(index)) {
            return Err("its lines are already a finding".into());
        }
        self.raised_lines.extend(indices);
        let mut place = self.places.resolve(decision["location"].as_str().unwrap_or_default());
        if place.phase().is_none() {
            place = Place::Other("overall".to_owned());
        }
        let quoted: Vec<&str> = lines.iter().map(|line| line.text.trim()).collect();
        let concern = Concern::quoting(reviewer, &quoted, priority, place);
        self.decisions.raised.push(concern);
        Ok(())
    }

    /// Undoes the trims in a group of which any member stays.
    fn restore_partly_trimmed_groups(&mut self) {
        let Decisions { groups, trims, .. } = &mut self.decisions;
        for group in groups {
            let is_all_trimmed = group.members.iter().all(|member| trims.contains_key(member));
            for member in &group.members {
                if !is_all_trimmed && trims.remove(member).is_some() {
                    let number = member + 1;
                    let notice = format!("rejected the judge's trim of finding {number}: the rest of its group stays");
                    self.notices.push(notice);
                }
            }
        }
    }
}

/// Reads a group, which is a list of numbers or an object with `members` and `lead`, as indices.
fn members_and_lead(group: &Value, count: usize, noun: &str) -> Checked<(Vec<usize>, Option<usize>)> {
    let numbers = group.get("members").unwrap_or(group);
    let mut members = Vec::new();
    for number in numbers.as_array().ok_or("it has no list of numbers")? {
        members.push(index_among(number, count, noun)?);
    }
    match &group["lead"] {
        Value::Null => Ok((members, None)),
        lead => Ok((members, Some(index_among(lead, count, noun)?))),
    }
}

/// Returns the index of what the judge calls `number`, among `count` things that are numbered from 1.
fn index_among(number: &Value, count: usize, noun: &str) -> Checked<usize> {
    let digits = number.as_str().map_or(number.to_string(), str::to_owned);
    match digits.trim().parse::<usize>() {
        Ok(parsed) if (1..=count).contains(&parsed) => Ok(parsed - 1),
        _ => Err(format!("there is no {noun} {}", shortened(&number.to_string()))),
    }
}

/// The user's words, in which the judge's quotes are looked up.
struct UserWords<'a> {
    text: &'a str,
    folded: String,
    /// For each byte of `folded`, this says where its character starts in `text`.
    origins: Vec<usize>,
}

impl<'a> UserWords<'a> {
    fn new(text: &'a str) -> Self {
        let mut folded = String::new();
        let mut origins = Vec::new();
        for (offset, c) in text.char_indices() {
            match c {
                _ if !c.is_whitespace() => folded.extend(c.to_lowercase()),
                _ if folded.ends_with(' ') => {}
                _ => folded.push(' '),
            }
            origins.resize(folded.len(), offset);
        }
        Self { text, folded, origins }
    }

    /// Returns the user's own spelling of `quote`, ignoring case and runs of spaces.
    fn spelling_of(&self, quote: &str) -> Option<&'a str> {
        let wanted = UserWords::new(quote.trim()).folded;
        if wanted.is_empty() {
            return None;
        }
        let start = self.folded.find(&wanted)?;
        let last = self.origins[start + wanted.len() - 1];
        let end = last + self.text[last..].chars().next()?.len_utf8();
        Some(&self.text[self.origins[start]..end])
    }
}
