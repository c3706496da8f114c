//! Values that the rows of several kinds read from an object.

use crate::json::{entries, items, text};
use serde_json::Value;

pub fn or<'a>(text: &'a str, absent: &'a str) -> &'a str {
    if text.is_empty() { absent } else { text }
}

/// The API's counts have 32 bits, so sums of these cannot overflow.
pub fn count(value: &Value) -> i64 {
    value.as_i64().unwrap_or(0).clamp(i32::MIN.into(), i32::MAX.into())
}

/// One field of each item, between commas.
pub fn each(list: &Value, field: &str) -> String {
    items(list).iter().map(|item| text(&item[field])).collect::<Vec<_>>().join(",")
}

pub fn pairs(labels: &Value) -> String {
    entries(labels).map(|(key, value)| format!("{key}={}", text(value))).collect::<Vec<_>>().join(",")
}

/// The condition of this type in an object's status, or null.
pub fn condition<'a>(object: &'a Value, name: &str) -> &'a Value {
    items(&object["status"]["conditions"])
        .iter()
        .find(|condition| condition["type"] == name)
        .unwrap_or(&Value::Null)
}

pub fn holds(object: &Value, name: &str) -> bool {
    condition(object, name)["status"] == "True"
}

/// A workload's selector in kubectl's syntax, ordered by key.
pub fn selector_text(selector: &Value) -> String {
    let labels =
        entries(&selector["matchLabels"]).map(|(key, value)| (key, format!("{key}={}", text(value))));
    let expressions = items(&selector["matchExpressions"]).iter().map(|expression| {
        let key = text(&expression["key"]);
        let mut values: Vec<_> = items(&expression["values"]).iter().map(text).collect();
        values.sort_unstable();
        match text(&expression["operator"]) {
            "Exists" => (key, key.into()),
            "DoesNotExist" => (key, format!("!{key}")),
            operator => (key, format!("{key} {} ({})", operator.to_lowercase(), values.join(","))),
        }
    });
    let mut terms: Vec<_> = labels.chain(expressions).collect();
    terms.sort_by_key(|(key, _)| *key);
    terms.into_iter().map(|(_, term)| term).collect::<Vec<_>>().join(",")
}
