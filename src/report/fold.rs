//! Folds findings for the reader. This comes last, so that ignores, the baseline and the base see every fault.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::path::PathBuf;

use serde_json::Value;

use super::finding::{Finding, Folding, List};
use super::text::listed;

/// A list shows this many of its members' places; its plural key names them all.
const MOST_RELATED: usize = 5;

/// A consequence goes only if its cause is reported, and is at least as severe.
pub fn drop_consequences(findings: &mut Vec<Finding>) {
    let mut worst = HashMap::new();
    for finding in findings.iter() {
        let severity = worst.entry(finding.rule.id).or_insert(finding.severity);
        *severity = finding.severity.max(*severity);
    }
    findings.retain(|finding| {
        let cause = finding.folding.consequence_of.and_then(|cause| worst.get(cause.id));
        cause.is_none_or(|cause| *cause < finding.severity)
    });
}

/// Each folded finding stands where the first of its parts did. It is for showing: repairs and baselines take the parts.
pub fn fold(findings: Vec<Finding>) -> Vec<Finding> {
    let lists = grouped(findings, list_key).into_iter().map(join_members).collect();
    grouped(lists, sign_key).into_iter().map(keep_worst).collect()
}

/// How many findings [`fold`] would make of these. A list is a sign if its first member is.
pub fn folded_count(findings: &[Finding]) -> usize {
    let (mut lists, mut signs) = (HashSet::new(), HashSet::new());
    let firsts = findings
        .iter()
        .filter(|finding| list_key(finding).is_none_or(|key| lists.insert(key)));
    firsts
        .filter(|finding| sign_key(finding).is_none_or(|key| signs.insert(key)))
        .count()
}

fn list_key(finding: &Finding) -> Option<(&'static str, &'static str, PathBuf)> {
    let (list, scope) = finding.folding.member_of.as_ref()?;
    Some((finding.rule.id, list.plural, scope.clone()))
}

fn sign_key(finding: &Finding) -> Option<PathBuf> {
    finding.folding.sign_of.as_ref().map(|(file, _)| file.clone())
}

/// No group is empty. A finding with no key is alone in its own.
pub(super) fn grouped<K: Hash + Eq>(findings: Vec<Finding>, key: fn(&Finding) -> Option<K>) -> Vec<Vec<Finding>> {
    let mut groups: Vec<Vec<Finding>> = Vec::new();
    let mut places: HashMap<K, usize> = HashMap::new();
    for finding in findings {
        let place = key(&finding).map_or(groups.len(), |key| *places.entry(key).or_insert(groups.len()));
        match groups.get_mut(place) {
            Some(group) => group.push(finding),
            None => groups.push(vec![finding]),
        }
    }
    groups
}

fn join_members(mut members: Vec<Finding>) -> Finding {
    let list = match members.as_slice() {
        [
            Finding {
                folding:
                    Folding {
                        member_of: Some((list, _)),
                        ..
                    },
                ..
            },
            _,
            ..,
        ] => *list,
        _ => return members.swap_remove(0),
    };
    let names: Vec<String> = members.iter().map(|member| name_in(list, member)).collect();
    let (message, mut advice) = (list.words)(&members, &names);
    let fixable: Vec<&Finding> = members.iter().filter(|member| member.is_fixable()).collect();
    let command = fixable.first().copied().unwrap_or(&members[0]).command.clone();
    if let Some(command) = command.as_ref().filter(|_| !fixable.is_empty()) {
        advice += &format!("; `{command}` does this");
        if fixable.len() < members.len() {
            let names: Vec<String> = fixable.iter().map(|member| name_in(list, member)).collect();
            advice += &format!(
                " for {} {}",
                if names.len() == 1 { list.key } else { list.plural },
                listed(&names)
            );
        }
    }

    let mut joined = Finding {
        message,
        advice,
        command,
        ..members[0].clone()
    }
    .with(list.plural, names);
    if fixable.len() < members.len() {
        joined.keys.retain(|(key, _)| *key != "fixable");
    }
    for member in &members[1..] {
        joined.severity = joined.severity.max(member.severity);
        for place in &member.related {
            if joined.related.len() < MOST_RELATED && !joined.related.contains(place) {
                joined.related.push(place.clone());
            }
        }
    }
    joined
}

fn name_in(list: &List, member: &Finding) -> String {
    member
        .key(list.key)
        .and_then(Value::as_str)
        .unwrap_or_default()
        .to_owned()
}

fn keep_worst(mut signs: Vec<Finding>) -> Finding {
    signs.sort_by_key(|sign| {
        (
            Reverse(sign.severity),
            sign.folding.sign_of.as_ref().map(|(_, rank)| *rank),
        )
    });
    let mut worst = signs.remove(0);
    for other in signs {
        worst
            .related
            .push((other.location, format!("also {}: {}", other.rule.id, other.message)));
    }
    worst
}
