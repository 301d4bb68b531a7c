//! The JSON Schema of `plan-doctor.toml`, for editors.

use clap::ValueEnum;
use serde_json::{Value, json};

use super::config::{FILE_NAME, ProfileChoice, VERSION};
use crate::report::{Rule, Threshold};

pub fn config_schema(rules: &[&'static Rule]) -> Value {
    let mut ids: Vec<&str> = rules.iter().map(|rule| rule.id).collect();
    ids.sort_unstable();
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": FILE_NAME,
        "type": "object",
        "additionalProperties": false,
        "properties": {
            "version": {"description": "The version of this format", "const": VERSION},
            "profile": {"description": "The workflow that wrote .planning/", "enum": words::<ProfileChoice>()},
            "fail_on": {"description": "The lowest level that fails a run", "enum": words::<Threshold>()},
            "exclude": {"description": "Globs of what is not searched", "type": "array", "items": {"type": "string"}},
            "rules": {
                "description": "Levels that replace the rules' own",
                "type": "object",
                "propertyNames": {"$ref": "#/definitions/rule"},
                "additionalProperties": {"enum": ["off", "info", "warning", "error"]},
            },
            "ignore": {
                "description": "Findings to hide",
                "type": "array",
                "items": {
                    "type": "object",
                    "additionalProperties": false,
                    "required": ["rule", "reason"],
                    "properties": {
                        "rule": {"$ref": "#/definitions/rule"},
                        "path": {"description": "A glob; without it, every path", "type": "string"},
                        "reason": {"type": "string", "pattern": "\\S"},
                    },
                },
            },
        },
        "definitions": {"rule": {"enum": ids}},
    })
}

/// The configuration takes the same words as the flag does.
fn words<T: ValueEnum>() -> Vec<String> {
    T::value_variants()
        .iter()
        .filter_map(T::to_possible_value)
        .map(|word| word.get_name().to_owned())
        .collect()
}
