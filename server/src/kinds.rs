//! Which kinds are served: the built-in ones, and those that CRDs add.

use crate::object::{items, text};
use crate::status::{Failure, Result};
use crate::table::{self, CustomColumn, Row};
use serde_json::Value;
use std::rc::Rc;

pub const CRDS: &str = "customresourcedefinitions.apiextensions.k8s.io";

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
    /// What a field selector may name, besides the name and the namespace.
    pub fields: Vec<String>,
    /// A Table's `columnDefinitions`, as JSON.
    pub columns: String,
    pub printer: Printer,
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
            fields: Vec::new(),
            columns: String::new(),
            printer,
        }
    }

    pub fn is_custom(&self) -> bool {
        matches!(self.printer, Printer::Custom(_))
    }
}

#[derive(Clone)]
pub struct Kinds {
    builtin: Rc<[Rc<Kind>]>,
    custom: Vec<Rc<Kind>>,
}

impl Kinds {
    pub fn new() -> Self {
        Self { builtin: crate::builtin::kinds(), custom: Vec::new() }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Rc<Kind>> {
        self.builtin.iter().chain(&self.custom)
    }

    pub fn by_path(&self, group: &str, version: &str, plural: &str) -> Option<Rc<Kind>> {
        self.iter().find(|k| k.plural == plural && k.group == group && k.version == version).cloned()
    }

    /// The kind that an object says it is.
    pub fn of(&self, object: &Value) -> Result<Rc<Kind>> {
        let (api_version, kind) = (text(&object["apiVersion"]), text(&object["kind"]));
        if api_version.is_empty() || kind.is_empty() {
            return Err(Failure::bad_request(
                r#"an object needs apiVersion and kind, such as "v1" and "Pod""#,
            ));
        }
        self.iter().find(|k| k.kind == kind && k.api_version == api_version).cloned().ok_or_else(|| {
            let cure = match self.iter().find(|k| k.kind.eq_ignore_ascii_case(kind)) {
                Some(near) => format!("did you mean {} in {}?", near.kind, near.api_version),
                None => "apply its CustomResourceDefinition first".into(),
            };
            Failure::new(404, "NotFound", format!("the server has no kind {kind} in {api_version}: {cure}"))
        })
    }

    /// Replaces the versions of a custom resource. With none, it is no longer served.
    pub fn define(&mut self, resource: &str, versions: Vec<Kind>) {
        self.custom.retain(|kind| &*kind.resource != resource);
        self.custom.extend(versions.into_iter().map(Rc::new));
    }

    /// The served versions of a CRD.
    pub fn read_crd(&self, crd: &Value) -> Result<Vec<Kind>> {
        let (name, spec) = (text(&crd["metadata"]["name"]), &crd["spec"]);
        let (group, plural) = (text(&spec["group"]), text(&spec["names"]["plural"]));
        let versions = items(&spec["versions"]);
        let problem = if !is_word(group) || !group.contains('.') {
            "spec.group must be a domain with at least one dot"
        } else if !is_word(plural) || !is_word(text(&spec["names"]["kind"])) {
            "spec.names needs a plural and a kind"
        } else if spec["names"].get("listKind").is_some_and(|kind| !is_word(text(kind))) {
            "spec.names.listKind must be a name"
        } else if name != format!("{plural}.{group}") {
            r#"metadata.name must be spec.names.plural+"."+spec.group"#
        } else if self.builtin.iter().any(|kind| &*kind.resource == name) {
            "metadata.name belongs to a built-in kind"
        } else if !matches!(text(&spec["scope"]), "Namespaced" | "Cluster") {
            r#"spec.scope must be "Namespaced" or "Cluster""#
        } else if versions.is_empty() || !versions.iter().all(|version| is_word(text(&version["name"]))) {
            "spec.versions needs at least one version, each with a name"
        } else {
            return Ok(versions
                .iter()
                .filter(|v| v["served"] != false)
                .map(|v| custom_kind(spec, v))
                .collect());
        };
        Err(Failure::invalid("CustomResourceDefinition", name, problem))
    }
}

/// Safe to write into a path or a JSON string as it is.
fn is_word(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-".contains(&byte))
}

fn custom_kind(spec: &Value, version: &Value) -> Kind {
    let names = &spec["names"];
    let strings = |list: &Value| items(list).iter().map(|item| text(item).to_owned()).collect();
    let (columns, printer) = table::custom(items(&version["additionalPrinterColumns"]));
    let (group, name) = (text(&spec["group"]), text(&version["name"]));
    let base = Kind::new(group, name, text(&names["kind"]), text(&names["plural"]), Printer::Custom(printer));
    let paths = items(&version["selectableFields"]).iter().map(|field| text(&field["jsonPath"]));
    Kind {
        list_kind: names["listKind"].as_str().unwrap_or(&base.list_kind).into(),
        singular: names["singular"].as_str().unwrap_or(&base.singular).into(),
        short_names: strings(&names["shortNames"]),
        categories: strings(&names["categories"]),
        namespaced: spec["scope"] == "Namespaced",
        has_status: version["subresources"]["status"].is_object(),
        fields: paths.map(|path| path.trim_start_matches('.').into()).collect(),
        columns,
        ..base
    }
}
