//! Checks the judge's decisions one by one, so that a model can neither invent a finding nor hide a P1.

use std::collections::{BTreeSet, HashSet};

use serde_json::Value;

use super::decisions::{Decisions, Group, QuestionGroup, TrimReason};
use super::quote::UserWords;
use crate::report::text::shortened;
use crate::workflows::flywheel::intake::{Concern, Intake, Unplaced};
use crate::workflows::flywheel::place::{Place, Places};
use crate::workflows::flywheel::plan::Plan;
use crate::workflows::flywheel::priority::Priority;

/// Why a decision was rejected.
type Checked<T = ()> = Result<T, String>;

struct Validator<'a> {
    concerns: &'a [Concern],
    unplaced: &'a [Unplaced],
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

/// The valid decisions, and a notice for each of the others.
pub fn decisions(reply: &Value, intake: &Intake, plan: &Plan) -> (Decisions, Vec<String>) {
    let mut validator = Validator {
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
    // Each kind is checked against the kinds before it.
    validator.each(&reply["conflicts"], "conflict", Validator::conflict);
    validator.each(&reply["contradicts"], "contradiction", Validator::contradiction);
    validator.each(&reply["groups"], "group", Validator::group);
    validator.each(&reply["trim"], "trim", Validator::trim);
    validator.each(&reply["questions"], "group of questions", Validator::questions);
    validator.each(&reply["raise"], "new finding", Validator::raise);
    validator.restore_partly_trimmed_groups();
    (validator.decisions, validator.notices)
}

impl Validator<'_> {
    fn each(&mut self, list: &Value, noun: &str, apply: fn(&mut Self, &Value) -> Checked) {
        let items = match list {
            Value::Null => &[],
            Value::Array(items) => items.as_slice(),
            single => std::slice::from_ref(single),
        };
        for item in items {
            if let Err(reason) = apply(self, item) {
                self.notices.push(format!(
                    "rejected the judge's {noun} {}: {reason}",
                    shortened(&item.to_string())
                ));
            }
        }
    }

    fn index(&self, number: &Value) -> Checked<usize> {
        index_among(number, self.concerns.len(), "finding")
    }

    fn indices(&self, numbers: &Value) -> Checked<Vec<usize>> {
        numbers
            .as_array()
            .ok_or("it has no list of numbers")?
            .iter()
            .map(|number| self.index(number))
            .collect()
    }

    fn conflict(&mut self, pair: &Value) -> Checked {
        match self.indices(pair)?[..] {
            [a, b] if a != b => {
                self.decisions.conflicts.insert((a.min(b), a.max(b)));
                self.conflicting.extend([a, b]);
                Ok(())
            }
            _ => Err("a conflict is between two findings".into()),
        }
    }

    fn contradiction(&mut self, decision: &Value) -> Checked {
        let index = self.index(&decision["finding"])?;
        let quote = decision["quote"]
            .as_str()
            .and_then(|quote| self.user_words.spelling_of(quote));
        self.decisions
            .contradictions
            .entry(index)
            .or_insert(quote.ok_or("the user did not write that")?.to_owned());
        Ok(())
    }

    fn group(&mut self, decision: &Value) -> Checked {
        let members = self.indices(decision.get("members").unwrap_or(decision))?;
        let lead = Some(&decision["lead"])
            .filter(|lead| !lead.is_null())
            .map(|lead| self.index(lead))
            .transpose()?;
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
        let conflicts_of = |&member: &usize| self.decisions.conflicts.range((member, 0)..(member + 1, 0));
        if let Some((a, b)) = members
            .iter()
            .flat_map(conflicts_of)
            .find(|(_, other)| seen.contains(other))
        {
            return Err(format!("findings {} and {} conflict", a + 1, b + 1));
        }
        if let Some(outsider) = lead.filter(|lead| !seen.contains(lead)) {
            self.notices.push(format!(
                "ignored the judge's lead {}: it is not in its group",
                outsider + 1
            ));
        }
        self.grouped.extend(seen);
        let (tagged, untagged): (Vec<_>, _) = members
            .iter()
            .partition(|member| self.decisions.contradictions.contains_key(member));
        let halves = [tagged, untagged].into_iter().filter(|half| half.len() > 1);
        self.decisions
            .groups
            .extend(halves.map(|half| Group::new(half, lead, self.concerns)));
        Ok(())
    }

    fn trim(&mut self, decision: &Value) -> Checked {
        let index = self.index(&decision["finding"])?;
        let reason = decision["reason"].as_str().and_then(TrimReason::named);
        let reason = reason.ok_or("the reason is not generic, style or scale")?;
        let protections = [
            (self.concerns[index].priority == Priority::P1, "a P1 is never trimmed"),
            (
                self.concerns[index].stands_alone(),
                "the finding is partial or has a code location",
            ),
            (
                self.decisions.contradictions.contains_key(&index),
                "the finding contradicts the user",
            ),
            (
                self.conflicting.contains(&index),
                "the finding is one side of a conflict",
            ),
        ];
        if let Some((_, protection)) = protections.into_iter().find(|(applies, _)| *applies) {
            return Err(protection.into());
        }
        self.decisions.trims.entry(index).or_insert(reason);
        Ok(())
    }

    fn questions(&mut self, decision: &Value) -> Checked {
        let question = |number| index_among(number, self.question_count, "question");
        let numbers = decision
            .get("members")
            .unwrap_or(decision)
            .as_array()
            .ok_or("it has no list of numbers")?;
        let mut members = numbers.iter().map(question).collect::<Checked<Vec<usize>>>()?;
        let lead = Some(&decision["lead"])
            .filter(|lead| !lead.is_null())
            .map(question)
            .transpose()?;
        let disputed = match &decision["conflict"] {
            Value::Null => None,
            pair => match self.indices(pair)?[..] {
                [a, b] if self.decisions.conflicts.contains(&(a.min(b), a.max(b))) => Some(a),
                _ => return Err("its conflict is not among the conflicts".into()),
            },
        };
        let mut seen = HashSet::new();
        if let Some(again) = members
            .iter()
            .find(|&&each| self.grouped_questions.contains(&each) || !seen.insert(each))
        {
            return Err(format!("question {} is already in a group", again + 1));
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
    fn raise(&mut self, decision: &Value) -> Checked {
        let numbers = decision["lines"].as_array().ok_or("it has no list of lines")?;
        let line = |number| index_among(number, self.unplaced.len(), "line");
        let indices = numbers.iter().map(line).collect::<Checked<BTreeSet<usize>>>()?;
        let lines: Vec<&Unplaced> = indices.iter().map(|&index| &self.unplaced[index]).collect();
        let reviewer = lines.first().ok_or("it quotes no line")?.reviewer;
        if lines.iter().any(|line| line.reviewer != reviewer) {
            return Err("its lines are by several reviewers".into());
        }
        let severity = decision["severity"].as_str().unwrap_or_default();
        let priority = Priority::ALL
            .into_iter()
            .find(|priority| priority.to_string().eq_ignore_ascii_case(severity));
        let priority = priority.ok_or("the severity is not P1, P2 or P3")?;
        if indices.iter().all(|index| self.raised_lines.contains(index)) {
            return Err("its lines are already a finding".into());
        }
        self.raised_lines.extend(indices);
        let mut place = self.places.resolve(decision["location"].as_str().unwrap_or_default());
        if place.phase().is_none() {
            place = Place::Other("overall".to_owned());
        }
        let quoted: Vec<&str> = lines.iter().map(|line| line.text.trim()).collect();
        self.decisions
            .raised
            .push(Concern::quoting(reviewer, &quoted, priority, place));
        Ok(())
    }

    fn restore_partly_trimmed_groups(&mut self) {
        let Decisions { groups, trims, .. } = &mut self.decisions;
        for group in groups {
            if !group.members.iter().all(|member| trims.contains_key(member)) {
                let restored = group.members.iter().filter(|member| trims.remove(member).is_some());
                self.notices.extend(restored.map(|member| {
                    format!(
                        "rejected the judge's trim of finding {}: the rest of its group stays",
                        member + 1
                    )
                }));
            }
        }
    }
}

/// The index of what the judge calls `number`, among `count` things that are numbered from 1.
fn index_among(number: &Value, count: usize, noun: &str) -> Checked<usize> {
    let parsed = number.as_u64().and_then(|number| usize::try_from(number).ok());
    let parsed = parsed.or_else(|| number.as_str()?.trim().parse().ok());
    let known = parsed.filter(|number| (1..=count).contains(number));
    known
        .map(|number| number - 1)
        .ok_or_else(|| format!("there is no {noun} {}", shortened(&number.to_string())))
}
