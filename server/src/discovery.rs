//! The documents that tell a client which kinds are served, in the aggregated and the older form.

use crate::http::JSON;
use crate::json::merge;
use crate::kind::Kind;
use crate::kinds::Kinds;
use serde_json::{Value, json};
use std::cmp::Reverse;

const AGGREGATED: &str = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList";
const VERBS: [&str; 8] = ["create", "delete", "deletecollection", "get", "list", "patch", "update", "watch"];
const LIST_ONLY_VERBS: [&str; 2] = ["get", "list"];
const SUBRESOURCE_VERBS: [&str; 3] = ["get", "patch", "update"];

/// The document at a path, with its media type.
pub fn document(kinds: &Kinds, path: &[&str], aggregated: bool) -> Option<(&'static str, Value)> {
    let named = || group_names(kinds).into_iter().filter(|group| !group.is_empty());
    let document = match *path {
        ["api"] if aggregated => return Some((AGGREGATED, aggregate(kinds, [""].into_iter()))),
        ["apis"] if aggregated => return Some((AGGREGATED, aggregate(kinds, named()))),
        ["api"] => {
            json!({ "kind": "APIVersions", "versions": ["v1"], "serverAddressByClientCIDRs": [] })
        }
        ["apis"] => {
            let groups: Vec<_> = named().filter_map(|name| group(kinds, name)).collect();
            json!({ "kind": "APIGroupList", "apiVersion": "v1", "groups": groups })
        }
        ["apis", name] => {
            let mut group = group(kinds, name)?;
            group["kind"] = "APIGroup".into();
            group["apiVersion"] = "v1".into();
            group
        }
        ["api", version] => resource_list(kinds, "", version)?,
        ["apis", group, version] => resource_list(kinds, group, version)?,
        ["version"] => json!({ "major": "1", "minor": "34", "gitVersion": "v1.34.0+kubetide" }),
        _ => return None,
    };
    Some((JSON, document))
}

pub fn wants_aggregated(accept: &str) -> bool {
    accept
        .split(',')
        .any(|clause| AGGREGATED.split(';').all(|part| clause.split(';').any(|p| p.trim() == part)))
}

fn group_names(kinds: &Kinds) -> Vec<&str> {
    let mut names = Vec::new();
    for kind in kinds.iter() {
        if !names.contains(&kind.group.as_str()) {
            names.push(&kind.group);
        }
    }
    names
}

/// A group's versions, the preferred one first.
fn versions<'a>(kinds: &'a Kinds, group: &str) -> Vec<&'a str> {
    let mut versions: Vec<_> =
        kinds.iter().filter(|k| k.group == group).map(|k| k.version.as_str()).collect();
    versions.sort_by_key(|version| (Reverse(rank(version)), *version));
    versions.dedup();
    versions
}

/// Stable beats beta, which beats alpha; then the higher numbers win.
fn rank(version: &str) -> Option<(u8, u32, u32)> {
    let rest = version.strip_prefix('v')?;
    for (level, word) in [(0, "alpha"), (1, "beta")] {
        if let Some((major, minor)) = rest.split_once(word) {
            return Some((level, major.parse().ok()?, minor.parse().ok()?));
        }
    }
    Some((2, rest.parse().ok()?, 0))
}

fn served<'a>(kinds: &'a Kinds, group: &'a str, version: &'a str) -> impl Iterator<Item = &'a Kind> {
    kinds.iter().map(|kind| &**kind).filter(move |kind| kind.group == group && kind.version == version)
}

fn group(kinds: &Kinds, name: &str) -> Option<Value> {
    let entry = |version| json!({ "groupVersion": format!("{name}/{version}"), "version": version });
    let versions: Vec<_> = versions(kinds, name).into_iter().map(entry).collect();
    Some(json!({ "name": name, "preferredVersion": versions.first()?, "versions": versions }))
}

fn verbs(kind: &Kind) -> &'static [&'static str] {
    if kind.is_list_only { &LIST_ONLY_VERBS } else { &VERBS }
}

fn response_kind(kind: &Kind) -> Value {
    json!({ "group": kind.group, "version": kind.version, "kind": kind.kind })
}

/// The name, the response's kind and the verbs of each subresource.
fn subresources(kind: &Kind) -> Vec<(&'static str, Value, &'static [&'static str])> {
    let mut all = Vec::new();
    // Logs are served by the host, in `server/testing/logs`.
    if &*kind.resource == "pods" {
        all.push(("log", response_kind(kind), &["get"][..]));
    }
    if kind.scale.is_some() {
        let scale = json!({ "group": "autoscaling", "version": "v1", "kind": "Scale" });
        all.push(("scale", scale, &SUBRESOURCE_VERBS));
    }
    if kind.has_status {
        all.push(("status", response_kind(kind), &SUBRESOURCE_VERBS));
    }
    all
}

fn with_aliases(mut resource: Value, kind: &Kind) -> Value {
    for (field, names) in [("shortNames", &kind.short_names), ("categories", &kind.categories)] {
        if !names.is_empty() {
            resource[field] = json!(names);
        }
    }
    resource
}

fn resource_list(kinds: &Kinds, group: &str, version: &str) -> Option<Value> {
    let mut resources = Vec::new();
    for kind in served(kinds, group, version) {
        let entry = |name: &str, singular: &str, verbs: &[&str]| {
            json!({
                "name": name, "singularName": singular, "namespaced": kind.namespaced, "kind": kind.kind,
                "verbs": verbs,
            })
        };
        resources.push(with_aliases(entry(&kind.plural, &kind.singular, verbs(kind)), kind));
        for (name, response, verbs) in subresources(kind) {
            let mut resource = entry(&format!("{}/{name}", kind.plural), "", verbs);
            if response != response_kind(kind) {
                merge(&mut resource, response);
            }
            resources.push(resource);
        }
    }
    let group_version = &served(kinds, group, version).next()?.api_version;
    Some(
        json!({ "kind": "APIResourceList", "apiVersion": "v1", "groupVersion": group_version, "resources": resources }),
    )
}

fn aggregate<'a>(kinds: &Kinds, groups: impl Iterator<Item = &'a str>) -> Value {
    let item = |group: &str| {
        let version = |version| {
            let resources: Vec<_> = served(kinds, group, version).map(aggregated_resource).collect();
            json!({ "version": version, "resources": resources, "freshness": "Current" })
        };
        let metadata = if group.is_empty() { json!({}) } else { json!({ "name": group }) };
        json!({ "metadata": metadata, "versions": versions(kinds, group).into_iter().map(version).collect::<Vec<_>>() })
    };
    let items: Vec<_> = groups.map(item).collect();
    json!({ "kind": "APIGroupDiscoveryList", "apiVersion": "apidiscovery.k8s.io/v2", "metadata": {}, "items": items })
}

fn aggregated_resource(kind: &Kind) -> Value {
    let mut resource = json!({
        "resource": kind.plural, "singularResource": kind.singular, "responseKind": response_kind(kind),
        "scope": if kind.namespaced { "Namespaced" } else { "Cluster" }, "verbs": verbs(kind),
    });
    let entry =
        |(name, response, verbs)| json!({ "subresource": name, "responseKind": response, "verbs": verbs });
    let subresources: Vec<_> = subresources(kind).into_iter().map(entry).collect();
    if !subresources.is_empty() {
        resource["subresources"] = subresources.into();
    }
    with_aliases(resource, kind)
}
