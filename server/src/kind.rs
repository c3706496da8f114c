//! The description of one kind: its names, its subresources and its columns.

use crate::table::{CustomColumn, Row};
use serde_json::Value;
use std::rc::Rc;

/// One version of one kind.
pub struct Kind {
    pub group: String,
    pub version: String,
    pub api_version: String,
    pub kind: String,
    pub list_kind: String,
    pub plural: String,
    pub singular: String,
    /// `plural.group`: the name of the storage that all versions share.
    pub resource: Rc<str>,
    pub short_names: Vec<String>,
    pub categories: Vec<String>,
    pub namespaced: bool,
    pub has_status: bool,
    pub has_generation: bool,
    /// Present if the kind has the `scale` subresource.
    pub scale: Option<ScalePaths>,
    /// Served as metrics.k8s.io serves its kinds: only get and list, with no uid and no resourceVersion.
    pub is_list_only: bool,
    /// What a field selector may name, besides the name and the namespace.
    pub fields: Vec<String>,
    /// A Table's `columnDefinitions`, as JSON.
    pub columns: String,
    pub printer: Printer,
}

/// The dotted paths that an object's `Scale` is read from.
pub struct ScalePaths {
    pub spec_replicas: String,
    pub status_replicas: String,
    pub selector: String,
}

pub enum Printer {
    Builtin(fn(&Value, &mut Row)),
    Custom(Vec<CustomColumn>),
}

impl Kind {
    pub fn new(group: &str, version: &str, kind: &str, plural: &str, printer: Printer) -> Self {
        let core = group.is_empty();
        Self {
            group: group.into(),
            version: version.into(),
            api_version: if core { version.into() } else { format!("{group}/{version}") },
            kind: kind.into(),
            list_kind: format!("{kind}List"),
            plural: plural.into(),
            singular: kind.to_lowercase(),
            resource: if core { plural.into() } else { format!("{plural}.{group}").into() },
            short_names: Vec::new(),
            categories: Vec::new(),
            namespaced: true,
            has_status: false,
            has_generation: true,
            scale: None,
            is_list_only: false,
            fields: Vec::new(),
            columns: String::new(),
            printer,
        }
    }

    pub fn is_custom(&self) -> bool {
        matches!(self.printer, Printer::Custom(_))
    }
}
