//! The columns and cells of `kubectl get`.

mod cluster;
mod custom;
mod pods;
mod workloads;

pub use custom::{CustomColumn, custom, print_custom};

use crate::object::{entries, items, text};
use crate::time::{self, Millis};
use serde_json::{Value, json};

/// Stands on both sides of a time, in seconds, that is sent as an age. JSON text never holds it bare.
const AGE_MARK: char = '\u{1}';

pub struct BuiltinPrinter {
    /// Names between bars. `+` before one puts it in the wide view, and `:type` may follow it.
    pub columns: &'static str,
    pub print: fn(&Value, &mut Row),
}

pub fn builtin(kind: &str) -> BuiltinPrinter {
    match kind {
        "Pod" => pods::POD,
        "CronJob" => workloads::CRON_JOB,
        "DaemonSet" => workloads::DAEMON_SET,
        "Deployment" => workloads::DEPLOYMENT,
        "Job" => workloads::JOB,
        "ReplicaSet" => workloads::REPLICA_SET,
        "StatefulSet" => workloads::STATEFUL_SET,
        "ConfigMap" => cluster::CONFIG_MAP,
        "CustomResourceDefinition" => cluster::CRD,
        "Event" => cluster::EVENT,
        "Ingress" => cluster::INGRESS,
        "Namespace" => cluster::NAMESPACE,
        "Node" => cluster::NODE,
        "Secret" => cluster::SECRET,
        "Service" => cluster::SERVICE,
        _ => {
            BuiltinPrinter { columns: "Name|Age", print: |object, row| _ = row.name(object).created(object) }
        }
    }
}

/// The `columnDefinitions` for `BuiltinPrinter::columns`.
pub fn definitions(columns: &str) -> String {
    let definition = |column: &str| {
        let (name, kind) = column
            .trim_start_matches('+')
            .split_once(':')
            .unwrap_or((column.trim_start_matches('+'), "string"));
        let format = if name == "Name" { "name" } else { "" };
        json!({ "name": name, "type": kind, "format": format, "description": "", "priority": u8::from(column.starts_with('+')) })
    };
    Value::from_iter(columns.split('|').map(definition)).to_string()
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

    fn value(&mut self, value: impl Into<Value>) -> &mut Self {
        // Writing to a vector cannot fail.
        let _ = serde_json::to_writer(self.next(), &value.into());
        self
    }

    fn text(&mut self, text: &str) -> &mut Self {
        let _ = serde_json::to_writer(self.next(), text);
        self
    }

    fn or_none(&mut self, text: &str) -> &mut Self {
        self.text(or(text, "<none>"))
    }

    fn count(&mut self, value: &Value) -> &mut Self {
        self.value(count(value))
    }

    fn name(&mut self, object: &Value) -> &mut Self {
        self.text(text(&object["metadata"]["name"]))
    }

    fn created(&mut self, object: &Value) -> &mut Self {
        self.age(&object["metadata"]["creationTimestamp"], "<unknown>")
    }

    fn age(&mut self, timestamp: &Value, absent: &str) -> &mut Self {
        match time::seconds(text(timestamp)) {
            Some(since) => self.age_between("", since, ""),
            None => self.text(absent),
        }
    }

    /// `before` and `after` must need no escaping.
    fn age_between(&mut self, before: &str, since: i64, after: &str) -> &mut Self {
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

fn or<'a>(text: &'a str, absent: &'a str) -> &'a str {
    if text.is_empty() { absent } else { text }
}

/// The API's counts have 32 bits, so sums of these cannot overflow.
fn count(value: &Value) -> i64 {
    value.as_i64().unwrap_or(0).clamp(i32::MIN.into(), i32::MAX.into())
}

/// One field of each item, between commas.
fn each(list: &Value, field: &str) -> String {
    items(list).iter().map(|item| text(&item[field])).collect::<Vec<_>>().join(",")
}

fn pairs(labels: &Value) -> String {
    entries(labels).map(|(key, value)| format!("{key}={}", text(value))).collect::<Vec<_>>().join(",")
}

/// The condition of this type in an object's status, or null.
fn condition<'a>(object: &'a Value, name: &str) -> &'a Value {
    items(&object["status"]["conditions"])
        .iter()
        .find(|condition| condition["type"] == name)
        .unwrap_or(&Value::Null)
}

fn holds(object: &Value, name: &str) -> bool {
    condition(object, name)["status"] == "True"
}
