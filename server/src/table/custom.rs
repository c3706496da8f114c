//! A CRD's `additionalPrinterColumns`, with the part of JSONPath that they use.

use super::row::Row;
use super::values::count;
use crate::json::{items, text};
use serde_json::{Value, json};

pub struct CustomColumn {
    kind: String,
    /// `None` for a path that is not understood: its cells are null.
    path: Option<Vec<Step>>,
}

enum Step {
    Field(String),
    Index(usize),
    All,
    /// `[?(@.field=="value")]`
    Where(String, String),
}

/// The `columnDefinitions`, and how to fill them.
pub fn custom(declared: &[Value]) -> (String, Vec<CustomColumn>) {
    let age = [json!({ "name": "Age", "type": "date", "jsonPath": ".metadata.creationTimestamp" })];
    let declared = if declared.is_empty() { &age } else { declared };
    let name = json!({ "name": "Name", "type": "string", "format": "name" });
    let definition = |column: &Value| {
        json!({
            "name": text(&column["name"]), "type": text(&column["type"]), "format": text(&column["format"]),
            "description": text(&column["description"]), "priority": count(&column["priority"]),
        })
    };
    let definitions = Value::from_iter([&name].into_iter().chain(declared).map(definition));
    let column = |column: &Value| CustomColumn {
        kind: text(&column["type"]).into(),
        path: parse(text(&column["jsonPath"])),
    };
    (definitions.to_string(), declared.iter().map(column).collect())
}

pub fn print_custom(columns: &[CustomColumn], object: &Value, row: &mut Row) {
    row.name(object);
    for column in columns {
        let found = column.path.as_ref().and_then(|path| first(object, path)).unwrap_or(&Value::Null);
        match (column.kind.as_str(), found) {
            ("date", Value::String(_)) => row.age(found, "<invalid>"),
            ("string", Value::String(text)) => row.text(text),
            ("string", other) if !other.is_null() => row.text(&other.to_string()),
            ("integer", Value::Number(number)) => {
                row.value(number.as_i64().or(number.as_f64().map(|n| n as i64)))
            }
            ("number", Value::Number(_)) | ("boolean", Value::Bool(_)) => row.value(found.clone()),
            _ => row.value(Value::Null),
        };
    }
}

/// A cell shows only the first match.
fn first<'a>(value: &'a Value, path: &[Step]) -> Option<&'a Value> {
    let Some((step, rest)) = path.split_first() else {
        return Some(value);
    };
    match step {
        Step::Field(name) => first(value.get(name)?, rest),
        Step::Index(index) => first(value.get(index)?, rest),
        Step::All => items(value).iter().find_map(|item| first(item, rest)),
        Step::Where(field, wanted) => {
            items(value).iter().filter(|item| item[field] == *wanted).find_map(|item| first(item, rest))
        }
    }
}

fn parse(mut path: &str) -> Option<Vec<Step>> {
    let mut steps = Vec::new();
    while !path.is_empty() {
        if let Some(rest) = path.strip_prefix('[') {
            let (inside, rest) = rest.split_once(']')?;
            steps.push(bracket(inside)?);
            path = rest;
        } else {
            let rest = path.strip_prefix('.')?;
            let end =
                rest.match_indices(['.', '[']).map(|(at, _)| at).find(|at| !rest[..*at].ends_with('\\'));
            let (name, rest) = rest.split_at(end.unwrap_or(rest.len()));
            steps.push(Step::Field(name.replace('\\', "")));
            path = rest;
        }
    }
    Some(steps)
}

fn bracket(inside: &str) -> Option<Step> {
    let unquoted = |text: &str| text.trim().trim_matches(['"', '\'']).replace('\\', "");
    if let Some(test) = inside.strip_prefix("?(@.") {
        let (field, value) = test.strip_suffix(')')?.split_once("==")?;
        return Some(Step::Where(field.trim().into(), unquoted(value)));
    }
    match inside {
        "*" => Some(Step::All),
        _ if inside.starts_with(['"', '\'']) => Some(Step::Field(unquoted(inside))),
        _ => inside.parse().ok().map(Step::Index),
    }
}
