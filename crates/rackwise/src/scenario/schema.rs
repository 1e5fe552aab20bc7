//! The JSON schema of scenarios, for editors and validators.

use serde_json::{Map, Value, json};

use super::setting::{self, Kind, Setting};
use super::{FORMAT_VERSION, MAX_RUNS};
use crate::studies::AnyStudy;

/// The schema, in draft 7, which editors of TOML understand.
pub fn schema() -> Value {
    let mut properties = json!({
        "version": { "description": "The version of this format", "const": FORMAT_VERSION },
        "title": { "description": "The report's title", "type": "string" },
        "seed": { "description": "The root of all random choices [default: 1]", "type": "integer", "minimum": 0 },
        "table": { "description": "The table to print [default: summary]", "type": "string" },
        "trials": { "description": "Run each point this often with other seeds, and give 95% intervals", "type": "integer", "minimum": 1, "maximum": MAX_RUNS },
    });
    for study in setting::commands().get_subcommands() {
        let settings = Setting::all_of(study);
        let keys: Map<String, Value> = settings
            .iter()
            .flat_map(|it| it.keys.iter().map(|key| (key.clone(), of_setting(it))))
            .collect();
        properties[study.get_name()] = json!({
            "description": study.get_about().map(ToString::to_string),
            "type": "object",
            "properties": keys,
            "required": settings.iter().filter(|it| it.is_required).map(Setting::key).collect::<Vec<_>>(),
            "additionalProperties": false,
        });
    }
    let quantity = json!({ "type": ["number", "string"] });
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "A rackwise scenario",
        "type": "object",
        "properties": properties,
        "additionalProperties": false,
        "oneOf": AnyStudy::NAMES.iter().map(|name| json!({ "required": [name] })).collect::<Vec<_>>(),
        "definitions": {
            "range": {
                "type": "object",
                "properties": { "from": quantity, "to": quantity, "step": quantity, "times": quantity, "count": { "type": "integer", "minimum": 2 } },
                "required": ["from", "to"],
                "minProperties": 3,
                "maxProperties": 3,
                "additionalProperties": false,
            },
        },
    })
}

fn of_setting(setting: &Setting) -> Value {
    let one = match setting.kind {
        Kind::Flag => json!({ "type": "boolean" }),
        Kind::Count => json!({ "type": "integer", "minimum": 0 }),
        Kind::Real => json!({ "type": "number" }),
        Kind::Quantity(..) => json!({ "type": ["number", "string"] }),
        Kind::Source | Kind::Text if setting.choices.is_empty() => json!({ "type": "string" }),
        Kind::Source | Kind::Text => json!({ "enum": setting.choices }),
    };
    let value = if setting.takes_list {
        json!({ "anyOf": [one, { "type": "array", "items": one }] })
    } else {
        one
    };
    let list = json!({ "type": "array", "items": value, "minItems": 1 });
    let each = json!({ "type": "object", "properties": { "each": list }, "required": ["each"], "additionalProperties": false });
    let is_numeric = matches!(setting.kind, Kind::Count | Kind::Real | Kind::Quantity(..));
    let forms: Vec<Value> = [value, list, each]
        .into_iter()
        .chain(is_numeric.then(|| json!({ "$ref": "#/definitions/range" })))
        .collect();
    json!({ "description": setting.help, "anyOf": forms })
}
