//! A stored object: JSON text, with the labels, fields and cells that lists and watches need.

use crate::builtin::field_value;
use crate::json::{entries, text, text_at};
use crate::kind::{Kind, Printer};
use crate::table::Row;
use serde_json::Value;
use std::rc::Rc;

/// Shared by the store, the history and every response that has yet to send it.
#[derive(PartialEq)]
pub struct Object {
    /// `namespace/name`, or the name alone. Lists come in the order of this text, as they do from etcd.
    pub key: Rc<str>,
    pub uid: Box<str>,
    pub created: Box<str>,
    pub generation: u64,
    /// The members of `metadata`, without braces and without `resourceVersion`.
    pub metadata: Box<str>,
    /// The other members but `kind`, `apiVersion` and `status`, each with a comma before it.
    pub content: Box<str>,
    /// Empty, or the `status` member with a comma before it.
    pub status: Box<str>,
    /// Lines of `key=value`. A valid label holds neither separator.
    labels: Box<str>,
    /// For a built-in kind, the values of `Kind::fields`, each ended by a NUL.
    fields: Box<str>,
    /// For a built-in kind, the row that `table::write_cells` takes.
    pub cells: Box<str>,
}

/// An object as of one resourceVersion. A deletion gives the same object a new one.
#[derive(Clone)]
pub struct Versioned {
    pub version: u64,
    pub object: Rc<Object>,
}

impl Object {
    /// `value` must have valid metadata, with a uid and a creation time.
    pub fn new(kind: &Kind, mut value: Value, previous: Option<&Object>) -> Self {
        let content = members(&value, |key| !matches!(key, "kind" | "apiVersion" | "metadata" | "status"));
        let generation = match previous {
            Some(previous) => previous.generation.saturating_add(u64::from(previous.content != content)),
            None => value["metadata"]["generation"].as_u64().unwrap_or(1),
        };
        if kind.has_generation {
            value["metadata"]["generation"] = generation.into();
        }
        let (mut fields, mut row) = (String::new(), Row::default());
        // A CRD's columns and fields can change under its objects, so those are worked out when asked for.
        if let Printer::Builtin(print) = kind.printer {
            print(&value, &mut row);
            for field in &kind.fields {
                fields.extend(field_value(&value, field).split('\0').chain(["\0"]));
            }
        }
        let metadata = &value["metadata"];
        let labels = entries(&metadata["labels"]).flat_map(|(key, value)| [key, "=", text(value), "\n"]);
        Self {
            key: key(text(&metadata["namespace"]), text(&metadata["name"])).into(),
            uid: text(&metadata["uid"]).into(),
            created: text(&metadata["creationTimestamp"]).into(),
            generation,
            metadata: members(metadata, |key| key != "resourceVersion")[1..].into(),
            content,
            status: members(&value, |key| key == "status"),
            labels: labels.collect::<String>().into(),
            fields: fields.into(),
            cells: row.finish().into(),
        }
    }

    pub fn name(&self) -> &str {
        self.key.split_once('/').map_or(&self.key, |(_, name)| name)
    }

    pub fn namespace(&self) -> &str {
        self.key.split_once('/').map_or("", |(namespace, _)| namespace)
    }

    pub fn label(&self, key: &str) -> Option<&str> {
        self.labels.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix('='))
    }

    pub fn field_equals(&self, kind: &Kind, index: usize, wanted: &str) -> bool {
        if kind.is_custom() {
            text_at(&self.parse(), &kind.fields[index]).unwrap_or_default() == wanted
        } else {
            self.fields.split('\0').nth(index) == Some(wanted)
        }
    }

    /// Everything but `kind`, `apiVersion` and the resourceVersion.
    pub fn parse(&self) -> Value {
        let json = format!(r#"{{"metadata":{{{}}}{}{}}}"#, self.metadata, self.content, self.status);
        serde_json::from_str(&json).unwrap_or_default()
    }
}

pub fn key(namespace: &str, name: &str) -> String {
    if namespace.is_empty() { name.into() } else { [namespace, "/", name].concat() }
}

/// The chosen members of an object as JSON text, each with a comma before it.
fn members(object: &Value, wanted: impl Fn(&str) -> bool) -> Box<str> {
    let mut out = Vec::with_capacity(256);
    for (key, value) in entries(object).filter(|(key, _)| wanted(key)) {
        // Writing to a vector cannot fail.
        out.push(b',');
        let _ = serde_json::to_writer(&mut out, key);
        out.push(b':');
        let _ = serde_json::to_writer(&mut out, value);
    }
    // A copy of the exact size leaves the allocator no odd remainders to keep.
    std::str::from_utf8(&out).unwrap_or_default().into()
}
