//! The cells of one row.

use super::values::{count, or};
use crate::json::text;
use crate::time::{self, Millis};
use serde_json::Value;

/// Stands on both sides of a time, in seconds, that is sent as an age. JSON text never holds it bare.
const AGE_MARK: char = '\u{1}';

pub struct BuiltinPrinter {
    /// Names between bars. `+` before one puts it in the wide view, and `:type` may follow it.
    pub columns: &'static str,
    pub print: fn(&Value, &mut Row),
}

/// Cells as JSON text, with their ages left open, so that a row is printed once and sent at any time.
#[derive(Default)]
pub struct Row(Vec<u8>);

impl Row {
    pub fn finish(self) -> String {
        String::from_utf8(self.0).unwrap_or_default()
    }

    fn next(&mut self) -> &mut Vec<u8> {
        if !self.0.is_empty() {
            self.0.push(b',');
        }
        &mut self.0
    }

    pub(super) fn value(&mut self, value: impl Into<Value>) -> &mut Self {
        // Writing to a vector cannot fail.
        let _ = serde_json::to_writer(self.next(), &value.into());
        self
    }

    pub(super) fn text(&mut self, text: &str) -> &mut Self {
        let _ = serde_json::to_writer(self.next(), text);
        self
    }

    pub(super) fn or_none(&mut self, text: &str) -> &mut Self {
        self.text(or(text, "<none>"))
    }

    pub(super) fn count(&mut self, value: &Value) -> &mut Self {
        self.value(count(value))
    }

    pub(super) fn name(&mut self, object: &Value) -> &mut Self {
        self.text(text(&object["metadata"]["name"]))
    }

    pub(super) fn created(&mut self, object: &Value) -> &mut Self {
        self.age(&object["metadata"]["creationTimestamp"], "<unknown>")
    }

    pub(super) fn age(&mut self, timestamp: &Value, absent: &str) -> &mut Self {
        match time::seconds(text(timestamp)) {
            Some(since) => self.age_between("", since, ""),
            None => self.text(absent),
        }
    }

    /// `before` and `after` must need no escaping.
    pub(super) fn age_between(&mut self, before: &str, since: i64, after: &str) -> &mut Self {
        self.next().extend(format!("\"{before}{AGE_MARK}{since}{AGE_MARK}{after}\"").bytes());
        self
    }
}

/// Writes a finished `Row` as an array, with its ages as of `now`.
pub fn write_cells(out: &mut String, row: &str, now: Millis) {
    out.push('[');
    for (index, part) in row.split(AGE_MARK).enumerate() {
        if index % 2 == 0 {
            out.push_str(part);
        } else {
            out.push_str(&time::age((now / 1000) as i64 - part.parse().unwrap_or(0)));
        }
    }
    out.push(']');
}
