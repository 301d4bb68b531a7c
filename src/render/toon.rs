//! TOON in the forms that both the official decoder and plan-marshall's reader take.
//!
//! A stock encoder will not do: plan-marshall reads `key: []` and `1e-05` as strings and `95%` as a number, has no
//! inline arrays or nested rows, and takes a string's final `\\"` for an escaped quote.

use std::borrow::Borrow;
use std::fmt::Write;

use serde_json::{Map, Number, Value};

use super::document::Document;
use super::safe;
use crate::disk::Project;
use crate::report::{Failure, Report};

const INDENT: &str = "  ";

pub fn encode(outcome: &Result<Report, Failure>, project: &Project) -> String {
    let mut out = String::new();
    if let Ok(report) = outcome
        && let Some(layout) = &report.toon_layout
    {
        object(&mut out, layout, "");
        if report.ignored > 0 {
            let _ = writeln!(out, "ignored: {}", report.ignored);
        }
        return out;
    }
    let Document { head, findings } = Document::new(outcome, project);
    object(&mut out, &head, "");
    if let Some(findings) = findings {
        out.push_str("findings");
        array(&mut out, findings.values(), INDENT);
    }
    out
}

fn object(out: &mut String, fields: &Map<String, Value>, indent: &str) {
    for (key, value) in fields {
        out.push_str(indent);
        out.push_str(key);
        match value {
            Value::Object(inner) => {
                out.push_str(":\n");
                object(out, inner, &format!("{indent}{INDENT}"));
            }
            Value::Array(items) => array(out, items.iter(), &format!("{indent}{INDENT}")),
            _ => {
                out.push_str(": ");
                cell(out, value);
                out.push('\n');
            }
        }
    }
}

/// Objects become one flat table, with every key that any row has; anything else becomes a list.
fn array(out: &mut String, items: impl ExactSizeIterator<Item = impl Borrow<Value>> + Clone, indent: &str) {
    let mut columns: Vec<String> = Vec::new();
    for item in items.clone() {
        for key in item.borrow().as_object().into_iter().flat_map(Map::keys) {
            if !columns.contains(key) {
                columns.push(key.clone());
            }
        }
    }
    let header = if columns.is_empty() {
        String::new()
    } else {
        format!("{{{}}}", columns.join(","))
    };
    let _ = writeln!(out, "[{}]{header}:", items.len());
    for item in items {
        let item = item.borrow();
        out.push_str(indent);
        if columns.is_empty() {
            out.push_str("- ");
            cell(out, item);
        }
        for (index, column) in columns.iter().enumerate() {
            if index > 0 {
                out.push(',');
            }
            match item.get(column) {
                Some(value) => cell(out, value),
                None => string(out, ""),
            }
        }
        out.push('\n');
    }
}

fn cell(out: &mut String, value: &Value) {
    match value {
        Value::Null | Value::Bool(_) => out.push_str(&value.to_string()),
        Value::Number(value) => out.push_str(&number(value)),
        Value::String(text) => string(out, text),
        Value::Array(_) | Value::Object(_) => string(out, &joined(value)),
    }
}

fn joined(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(joined).collect::<Vec<_>>().join("; "),
        Value::Object(fields) => fields
            .values()
            .filter(|value| !value.is_null())
            .map(joined)
            .collect::<Vec<_>>()
            .join(": "),
        Value::Bool(_) | Value::Number(_) => value.to_string(),
    }
}

/// A float keeps a fraction and never has an exponent.
fn number(number: &Number) -> String {
    match number.as_f64() {
        Some(float) if number.is_f64() && float.fract() == 0.0 => format!("{float}.0"),
        Some(float) if number.is_f64() => float.to_string(),
        _ => number.to_string(),
    }
}

fn string(out: &mut String, text: &str) {
    if !needs_quotes(text) {
        out.push_str(text);
        return;
    }
    out.push('"');
    for (offset, c) in text.char_indices() {
        match c {
            '\\' if offset + 1 == text.len() => safe::push_escape(out, c),
            '[' if out.ends_with("##") => safe::push_escape(out, c),
            '"' | '\\' | '\n' | '\r' | '\t' => out.extend(c.escape_default()),
            c if safe::is_hazard(c) => safe::push_escape(out, c),
            c => out.push(c),
        }
    }
    out.push('"');
}

fn needs_quotes(text: &str) -> bool {
    let is_space = |c: char| c.is_whitespace() || c == '\u{feff}';
    matches!(text, "" | "true" | "false" | "null")
        || is_number_like(text)
        || text.starts_with(is_space)
        || text.ends_with(is_space)
        || text.starts_with(['-', '#'])
        || text.contains(|c| ",:\"\\[]{}".contains(c) || safe::is_hazard(c))
}

/// Python, which plan-marshall's reader is written in, reads the digits of any script.
fn is_number_like(text: &str) -> bool {
    let folded: String = text
        .trim_end_matches('%')
        .chars()
        .map(|c| if c.is_numeric() { '0' } else { c })
        .collect();
    folded.contains('0') && folded.parse::<f64>().is_ok()
}
