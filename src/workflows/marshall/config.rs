//! `marshal.json`, of which only the confidence threshold matters here.

use std::path::Path;

use super::archive::Confidence;
use crate::disk::{Files, ReadError};
use crate::report::text::shortened;
use crate::text::json::Object;

const DEFAULT_THRESHOLD: Confidence = Confidence(95.0);

/// Falls back to the default, with a warning if the file sets something unusable.
pub fn confidence_threshold(files: &dyn Files, config: &Path, warnings: &mut Vec<String>) -> Confidence {
    let configured = configured_threshold(files, config).unwrap_or_else(|cause| {
        let default = DEFAULT_THRESHOLD.0;
        warnings.push(format!(
            "cannot use marshal.json: {cause}; the confidence threshold is taken to be {default}"
        ));
        None
    });
    configured.unwrap_or(DEFAULT_THRESHOLD)
}

fn configured_threshold(files: &dyn Files, config: &Path) -> Result<Option<Confidence>, String> {
    let source = match files.source(config) {
        Err(ReadError::NotFound) => return Ok(None),
        read => read.map_err(|cause| cause.to_string())?,
    };
    let mut section = Object::parse(source.text()).map_err(|cause| cause.to_string())?;
    for key in ["plan", "phase-2-refine"] {
        let Some(inner) = section.get(key) else { return Ok(None) };
        section = inner.object().ok_or_else(|| format!("`{key}` is not an object"))?;
    }
    let Some(value) = section.get("confidence_threshold") else {
        return Ok(None);
    };
    let unusable = || format!("`confidence_threshold` is {}, not a number", shortened(value.written()));
    value
        .number()
        .map(|number| Some(Confidence(number)))
        .ok_or_else(unusable)
}
