//! Writes objects in the form that a request accepts: whole, as metadata, or as rows of a Table.

use crate::http::Query;
use crate::kind::{Kind, Printer};
use crate::object::Versioned;
use crate::status::{Failure, Result};
use crate::table::{self, Row};
use crate::time::Millis;
use std::fmt::Write;
use std::rc::Rc;

const METADATA_TYPE: &str = r#""kind":"PartialObjectMetadata","apiVersion":"meta.k8s.io/v1","#;
const TABLE_TYPE: &str = r#""kind":"Table","apiVersion":"meta.k8s.io/v1","#;

#[derive(Clone, Copy, PartialEq)]
enum Detail {
    None,
    Metadata,
    Whole,
}

pub struct Form {
    pub kind: Rc<Kind>,
    /// How much of each object is sent.
    detail: Detail,
    is_table: bool,
    /// A Table watch describes its columns in the first event only.
    columns_sent: bool,
}

impl Form {
    pub fn whole(kind: &Rc<Kind>) -> Self {
        Self { kind: kind.clone(), detail: Detail::Whole, is_table: false, columns_sent: false }
    }

    pub fn negotiate(kind: &Rc<Kind>, accept: &str, query: &Query, is_list: bool) -> Result<Self> {
        let unacceptable = |message: &str| Err(Failure::new(406, "NotAcceptable", message));
        let (detail, is_table) = match accept.split(',').find_map(conversion) {
            Some("") => (Detail::Whole, false),
            Some("Table") => match query.text("includeObject") {
                "None" => (Detail::None, true),
                "" | "Metadata" => (Detail::Metadata, true),
                "Object" => (Detail::Whole, true),
                _ => {
                    return Err(Failure::bad_request("includeObject must be None, Metadata or Object"));
                }
            },
            Some(name) if name.ends_with("List") == is_list => (Detail::Metadata, false),
            Some(_) => {
                return unacceptable(
                    "ask for a list as PartialObjectMetadataList, and for all else without List",
                );
            }
            None => {
                return unacceptable("only the following media types are accepted: application/json");
            }
        };
        Ok(Self { detail, is_table, ..Self::whole(kind) })
    }

    /// An object on its own: the answer to a get, or the subject of an event.
    pub fn write_one(&mut self, out: &mut String, item: &Versioned, now: Millis) {
        if self.is_table {
            self.open_table(out, &self.version_member(item.version));
            self.write_item(out, item, now);
            out.push_str("]}");
        } else {
            self.write_object(out, item, true);
        }
    }

    /// The `resourceVersion` member of a list's or a Table's metadata. It is empty for a kind that has none.
    pub fn version_member(&self, version: u64) -> String {
        if self.kind.is_list_only { String::new() } else { format!(r#""resourceVersion":"{version}""#) }
    }

    /// A list up to its first item. `metadata` is the members of the list's own metadata.
    pub fn open_list(&mut self, out: &mut String, metadata: &str) {
        let Kind { api_version, list_kind, .. } = &*self.kind;
        let _ = match self.detail {
            _ if self.is_table => return self.open_table(out, metadata),
            // A custom resource's list has its members in alphabetical order, so its version comes last.
            Detail::Whole if self.kind.is_custom() => {
                write!(out, r#"{{"apiVersion":"{api_version}","items":["#)
            }
            Detail::Whole => {
                write!(
                    out,
                    r#"{{"kind":"{list_kind}","apiVersion":"{api_version}","metadata":{{{metadata}}},"items":["#
                )
            }
            _ => write!(
                out,
                r#"{{"kind":"PartialObjectMetadataList","apiVersion":"meta.k8s.io/v1","metadata":{{{metadata}}},"items":["#
            ),
        };
    }

    pub fn close_list(&self, out: &mut String, metadata: &str) {
        if self.kind.is_custom() && self.detail == Detail::Whole && !self.is_table {
            let _ = writeln!(out, r#"],"kind":"{}","metadata":{{{metadata}}}}}"#, self.kind.list_kind);
        } else {
            out.push_str("]}\n");
        }
    }

    pub fn write_item(&self, out: &mut String, item: &Versioned, now: Millis) {
        if !self.is_table {
            return self.write_object(out, item, self.kind.is_custom());
        }
        out.push_str(r#"{"cells":"#);
        match &self.kind.printer {
            Printer::Builtin(_) => table::write_cells(out, &item.object.cells, now),
            Printer::Custom(_) => table::write_cells(out, &self.row(&item.object.parse()), now),
        }
        out.push_str(r#","object":"#);
        self.write_object(out, item, true);
        out.push('}');
    }

    /// The subject of a BOOKMARK. In a Table it is a dummy row.
    pub fn write_bookmark(&mut self, out: &mut String, version: u64, ends_initial_events: bool) {
        let member = self.version_member(version);
        if self.is_table {
            self.open_table(out, &member);
            out.push_str(r#"{"cells":"#);
            table::write_cells(out, &self.row(&serde_json::Value::Null), 0);
            out.push_str(r#","object":"#);
        }
        if self.detail == Detail::None {
            out.push_str("null");
        } else {
            self.open_object(out, true);
            out.push_str(&member);
            if ends_initial_events {
                out.push_str(r#","annotations":{"k8s.io/initial-events-end":"true"}"#);
            }
            out.push_str("}}");
        }
        if self.is_table {
            out.push_str("}]}");
        }
    }

    fn row(&self, object: &serde_json::Value) -> String {
        let mut row = Row::default();
        match &self.kind.printer {
            Printer::Builtin(print) => print(object, &mut row),
            Printer::Custom(columns) => table::print_custom(columns, object, &mut row),
        }
        row.finish()
    }

    fn open_table(&mut self, out: &mut String, metadata: &str) {
        let columns = if self.columns_sent { "null" } else { &self.kind.columns };
        out.extend([
            "{",
            TABLE_TYPE,
            r#""metadata":{"#,
            metadata,
            r#"},"columnDefinitions":"#,
            columns,
            r#","rows":["#,
        ]);
        self.columns_sent = true;
    }

    fn open_object(&self, out: &mut String, with_type: bool) {
        let Kind { api_version, kind, .. } = &*self.kind;
        out.push('{');
        if self.detail == Detail::Metadata {
            out.push_str(METADATA_TYPE);
        } else if with_type {
            out.extend([r#""kind":""#, kind, r#"","apiVersion":""#, api_version, r#"","#]);
        }
        out.push_str(r#""metadata":{"#);
    }

    fn write_object(&self, out: &mut String, Versioned { version, object }: &Versioned, with_type: bool) {
        if self.detail == Detail::None {
            return out.push_str("null");
        }
        self.open_object(out, with_type);
        out.push_str(&object.metadata);
        if !self.kind.is_list_only {
            let _ = write!(out, r#","resourceVersion":"{version}""#);
        }
        out.push('}');
        if self.detail == Detail::Whole {
            out.extend([&*object.content, &*object.status]);
        }
        out.push('}');
    }
}

/// What one clause of `Accept` wants objects turned into (empty for nothing), if the server can do it.
fn conversion(clause: &str) -> Option<&str> {
    let parts = || clause.split(';').map(str::trim);
    if !matches!(parts().next()?, "" | "*/*" | "application/*" | "application/json") {
        return None;
    }
    let Some(name) = parts().find_map(|part| part.strip_prefix("as=")) else {
        return Some("");
    };
    let known = matches!(name, "Table" | "PartialObjectMetadata" | "PartialObjectMetadataList");
    (known && parts().any(|part| part == "g=meta.k8s.io") && parts().any(|part| part == "v=v1"))
        .then_some(name)
}
