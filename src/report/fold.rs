//! Folds findings for the reader. This comes last, so that ignores, the baseline and the base see every fault.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::path::PathBuf;

use serde_json::Value;

use super::advice::Advice;
use super::finding::{FIXABLE, Finding, List};
use super::text::{LISTED, agree, listed};
use crate::repair::Grade;

/// A list shows this many of its members' places. Its plural key names them all.
const MOST_RELATED: usize = 5;

/// A consequence is dropped only if its cause is reported, and is at least as severe.
pub fn drop_consequences(findings: &mut Vec<Finding>) {
    let mut worst = HashMap::new();
    for finding in findings.iter() {
        let severity = worst.entry(finding.rule.id).or_insert(finding.severity);
        *severity = finding.severity.max(*severity);
    }
    findings.retain(|finding| {
        let Some(cause) = finding.consequence_of else {
            return true;
        };
        worst.get(cause.id) < Some(&finding.severity)
    });
}

/// Joins each list and then each group into one finding, which stands where the first of its parts did. The result is
/// for showing: repairs and baselines take the parts.
pub fn fold(findings: Vec<Finding>) -> Vec<Finding> {
    let lists = partition_by(findings, list_key).into_iter().map(join_list).collect();
    partition_by(lists, group_key).into_iter().map(join_group).collect()
}

/// Returns how many findings [`fold`] would make of these. A list is in the group of its first member.
pub fn folded_count(findings: &[Finding]) -> usize {
    let mut lists = HashSet::new();
    let mut groups = HashSet::new();
    let mut count = 0;
    for finding in findings {
        let starts_list = list_key(finding).is_none_or(|key| lists.insert(key));
        if starts_list && group_key(finding).is_none_or(|key| groups.insert(key)) {
            count += 1;
        }
    }
    count
}

/// Returns the plural key and the names of a folded list, if there are more than its message gives.
pub fn long_list(finding: &Finding) -> Option<(&'static str, Vec<&str>)> {
    let plural = finding.membership.as_ref()?.list.plural;
    let names = finding.key(plural)?.as_array()?;
    if names.len() <= LISTED {
        return None;
    }
    Some((plural, names.iter().filter_map(Value::as_str).collect()))
}

fn list_key(finding: &Finding) -> Option<(&'static str, &'static str, PathBuf)> {
    let membership = finding.membership.as_ref()?;
    Some((finding.rule.id, membership.list.plural, membership.path.clone()))
}

fn group_key(finding: &Finding) -> Option<PathBuf> {
    Some(finding.group.as_ref()?.subject.clone())
}

/// Gathers the findings that share a key. No part is empty, and a finding with no key is alone in its own.
pub(super) fn partition_by<K: Hash + Eq>(findings: Vec<Finding>, key: fn(&Finding) -> Option<K>) -> Vec<Vec<Finding>> {
    let mut parts: Vec<Vec<Finding>> = Vec::new();
    let mut index_by_key = HashMap::new();
    for finding in findings {
        let index = match key(&finding) {
            Some(key) => *index_by_key.entry(key).or_insert(parts.len()),
            None => parts.len(),
        };
        match parts.get_mut(index) {
            Some(part) => part.push(finding),
            None => parts.push(vec![finding]),
        }
    }
    parts
}

fn join_list(mut members: Vec<Finding>) -> Finding {
    let list = match &members[0].membership {
        Some(membership) if members.len() > 1 => membership.list,
        _ => return members.swap_remove(0),
    };
    let names: Vec<String> = members.iter().map(|member| member_name(list, member)).collect();
    let (message, text) = (list.words)(&members, &names);
    let advice = list_advice(list, &members, text);
    let mut joined = Finding {
        message,
        advice,
        ..members[0].clone()
    }
    .with(list.plural, names);
    if let Some(likely) = members.iter().find(|member| member.fix_grade() == Some(Grade::Likely)) {
        joined.fix.clone_from(&likely.fix);
    }
    if members.iter().any(|member| member.fix.is_none())
        && let Some(membership) = &mut joined.membership
    {
        membership.lacks_fixes = true;
        joined.keys.retain(|(key, _)| *key != FIXABLE);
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

/// Ends the advice with the members' command. If that repairs only some of them, the advice says which.
fn list_advice(list: &List, members: &[Finding], text: String) -> Advice {
    let mut fixable: Vec<&Finding> = members.iter().filter(|member| member.fix.is_some()).collect();
    if fixable.len() < members.len() && fixable.iter().any(|member| member.is_fixable()) {
        fixable.retain(|member| member.is_fixable());
    }
    // The command for a likely fix makes the sure ones too.
    let most_doubtful = fixable.iter().copied().min_by_key(|member| Reverse(member.fix_grade()));
    let mut mention = most_doubtful.unwrap_or(&members[0]).advice.mention.clone();
    if let Some(mention) = &mut mention
        && !fixable.is_empty()
        && fixable.len() < members.len()
    {
        let names: Vec<String> = fixable.iter().map(|member| member_name(list, member)).collect();
        mention.after += &format!(" for {} {}", agree(names.len(), list.key, list.plural), listed(&names));
    }
    Advice { mention, ..text.into() }
}

fn member_name(list: &List, member: &Finding) -> String {
    member
        .key(list.key)
        .and_then(Value::as_str)
        .unwrap_or_default()
        .to_owned()
}

fn join_group(mut findings: Vec<Finding>) -> Finding {
    findings.sort_by_key(|finding| {
        (
            Reverse(finding.severity),
            finding.group.as_ref().map(|group| group.rank),
        )
    });
    let mut worst = findings.remove(0);
    for other in findings {
        worst
            .related
            .push((other.location, format!("also {}: {}", other.rule.id, other.message)));
    }
    worst
}
