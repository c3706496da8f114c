//! Which kinds are served: the built-in ones, those that CRDs add, and metrics.

use crate::builtin;
use crate::json::{items, text};
use crate::kind::{Kind, Printer, ScalePaths};
use crate::status::{Failure, Result};
use crate::table;
use serde_json::Value;
use std::rc::Rc;

pub const CRDS: &str = "customresourcedefinitions.apiextensions.k8s.io";

#[derive(Clone)]
pub struct Kinds {
    builtin: Rc<[Rc<Kind>]>,
    added: Vec<Rc<Kind>>,
}

impl Kinds {
    pub fn new() -> Self {
        Self { builtin: builtin::kinds(), added: Vec::new() }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Rc<Kind>> {
        self.builtin.iter().chain(&self.added)
    }

    pub fn by_path(&self, group: &str, version: &str, plural: &str) -> Option<Rc<Kind>> {
        self.iter().find(|k| k.plural == plural && k.group == group && k.version == version).cloned()
    }

    pub fn is_list_only(&self, resource: &str) -> bool {
        self.added.iter().any(|kind| kind.is_list_only && &*kind.resource == resource)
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

    /// Starts to serve metrics.k8s.io if this object belongs to it, as installing metrics-server would.
    pub fn add_metrics_for(&mut self, object: &Value) {
        if object["apiVersion"] == builtin::METRICS_VERSION && !self.iter().any(|kind| kind.is_list_only) {
            self.added.extend(builtin::metrics_kinds());
        }
    }

    /// Replaces the versions of a custom resource. With none, it is no longer served.
    pub fn define(&mut self, resource: &str, versions: Vec<Kind>) {
        self.added.retain(|kind| &*kind.resource != resource);
        self.added.extend(versions.into_iter().map(Rc::new));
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
        scale: scale_paths(&version["subresources"]["scale"]),
        fields: paths.map(|path| path.trim_start_matches('.').into()).collect(),
        columns,
        ..base
    }
}

fn scale_paths(declared: &Value) -> Option<ScalePaths> {
    let path = |field| text(&declared[field]).trim_start_matches('.').to_owned();
    declared.is_object().then(|| ScalePaths {
        spec_replicas: path("specReplicasPath"),
        status_replicas: path("statusReplicasPath"),
        selector: path("labelSelectorPath"),
    })
}
