//! Reading and editing JSON values. A value of the wrong type reads as an absent one.

use serde_json::{Map, Value};

/// A string's text. Anything else reads as empty, as an unset field does in the API.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or("")
}

pub fn value_at<'a>(object: &'a Value, dotted_path: &str) -> &'a Value {
    dotted_path.split('.').fold(object, |value, key| &value[key])
}

/// What is at a dotted path, as a field selector would write it.
pub fn text_at(object: &Value, path: &str) -> Option<String> {
    match value_at(object, path) {
        Value::Null => None,
        Value::String(text) => Some(text.clone()),
        other => Some(other.to_string()),
    }
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn entries(value: &Value) -> impl Iterator<Item = (&str, &Value)> {
    value.as_object().into_iter().flat_map(Map::iter).map(|(key, value)| (key.as_str(), value))
}

/// Sets a member of an object. Null removes it.
pub fn set(object: &mut Value, field: &str, value: Value) {
    if let Some(members) = object.as_object_mut() {
        match value {
            Value::Null => members.remove(field),
            _ => members.insert(field.into(), value),
        };
    }
}

pub fn set_default(object: &mut Value, field: &str, default: impl FnOnce() -> Value) {
    if object.get(field).is_none_or(|value| value.is_null() || value == "") {
        set(object, field, default());
    }
}

/// A JSON merge patch, as RFC 7386 defines it.
pub fn merge(target: &mut Value, patch: Value) {
    let Value::Object(members) = patch else {
        return *target = patch;
    };
    if !target.is_object() {
        *target = Value::Object(Map::new());
    }
    for (field, value) in members {
        match value {
            Value::Null => set(target, &field, value),
            _ => merge(&mut target[field], value),
        }
    }
}
