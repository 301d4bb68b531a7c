//! Finds near-verbatim duplicates, for a review that has no judge.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::intake::Concern;
use crate::text::words::words;

/// Opposite advice on one task scores about 0.5, so a lower threshold would merge what must stay apart.
const MIN_COSINE: f64 = 0.55;
const STEM_CHARS: usize = 5;
/// A group has at most six members, so weaker candidates than these matter only for a model stuck in a loop.
const CANDIDATES_PER_FINDING: usize = 64;
const STOP_WORDS: &str = "an and are as at be been but by can could do does each for from had has have if in into is \
    it its may more must no not of on one only or other should so such than that the their them then there these they \
    this those to was were what when where which while who will with would";

/// Returns groups of two or more indices into `concerns`, in which every pair matches.
pub fn duplicates(concerns: &[Concern]) -> Vec<Vec<usize>> {
    let mut pairs = matching_pairs(concerns);
    pairs.sort_by(|(a, first), (b, second)| b.total_cmp(a).then(first.cmp(second)));
    let matching: HashSet<(usize, usize)> = pairs.iter().map(|(_, pair)| *pair).collect();
    let mut groups: Vec<Vec<usize>> = (0..concerns.len()).map(|index| vec![index]).collect();
    let mut group_of: Vec<usize> = (0..concerns.len()).collect();
    for (_, (a, b)) in pairs {
        let kept = group_of[a];
        let joined = group_of[b];
        let matches_all = |&a: &usize| groups[joined].iter().all(|&b| matching.contains(&(a.min(b), a.max(b))));
        if groups[kept].iter().all(matches_all) {
            let members = std::mem::take(&mut groups[joined]);
            for &member in members.iter() {
                group_of[member] = kept;
            }
            groups[kept].extend(members);
        }
    }
    groups.retain(|group| group.len() > 1);
    groups
}

/// Returns each pair's cosine and its indices, the lower first. Only findings that share a token are compared.
fn matching_pairs(concerns: &[Concern]) -> Vec<(f64, (usize, usize))> {
    let vectors = unit_vectors(concerns);
    let mut postings: HashMap<&str, Vec<(usize, f64)>> = HashMap::new();
    let mut pairs = Vec::new();
    for (index, concern) in concerns.iter().enumerate() {
        if concern.stands_alone() {
            continue;
        }
        // Findings are in reviewer order, so those before this reviewer's first are the other reviewers'.
        let mut cosines = vec![0.0; concerns.partition_point(|other| other.reviewer < concern.reviewer)];
        let others = cosines.len();
        for (token, weight) in &vectors[index] {
            let holders = postings.entry(token).or_default();
            for (other, other_weight) in holders.iter().take_while(|(other, _)| *other < others) {
                cosines[*other] += weight * other_weight;
            }
            holders.push((index, *weight));
        }
        let mut matches = Vec::new();
        for (other, cosine) in cosines.into_iter().enumerate() {
            if cosine >= MIN_COSINE && concern.place.overlaps(&concerns[other].place) {
                matches.push((cosine, (other, index)));
            }
        }
        matches.sort_by(|a, b| b.0.total_cmp(&a.0));
        matches.truncate(CANDIDATES_PER_FINDING);
        pairs.extend(matches);
    }
    pairs
}

/// Returns each finding's tokens with their TF-IDF weights over this run's findings, scaled to a length of 1.
fn unit_vectors(concerns: &[Concern]) -> Vec<BTreeMap<String, f64>> {
    let stop_words: HashSet<&str> = STOP_WORDS.split(' ').collect();
    let mut vectors: Vec<_> = concerns.iter().map(|it| token_counts(it, &stop_words)).collect();
    let mut holders: HashMap<String, f64> = HashMap::new();
    for token in vectors.iter().flat_map(BTreeMap::keys) {
        *holders.entry(token.clone()).or_default() += 1.0;
    }
    for vector in &mut vectors {
        for (token, weight) in vector.iter_mut() {
            let rarity = 1.0 + ((1.0 + concerns.len() as f64) / (1.0 + holders[token])).ln();
            *weight = (1.0 + weight.ln()) * rarity;
        }
        let length = vector.values().map(|weight| weight * weight).sum::<f64>().sqrt();
        for weight in vector.values_mut() {
            *weight /= length;
        }
    }
    vectors
}

fn token_counts(concern: &Concern, stop_words: &HashSet<&str>) -> BTreeMap<String, f64> {
    let text = format!("{} {} {}", concern.title, concern.failure, concern.fix).to_lowercase();
    let mut counts = BTreeMap::new();
    for word in words(&text).filter(|word| word.chars().nth(1).is_some() && !stop_words.contains(word)) {
        *counts.entry(word.chars().take(STEM_CHARS).collect()).or_default() += 1.0;
    }
    counts
}
