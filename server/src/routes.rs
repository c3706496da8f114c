//! From a request's method and path to the code that answers it.

use crate::bodies::Body;
use crate::cluster::Cluster;
use crate::discovery;
use crate::form::Form;
use crate::http::{JSON, MERGE_PATCH, Query, Request};
use crate::kind::Kind;
use crate::kinds::CRDS;
use crate::list::List;
use crate::object::{Object, key};
use crate::scale;
use crate::selector::Selector;
use crate::status::{Failure, Result};
use crate::target::{Subresource, Target};
use crate::time::Millis;
use crate::watch::Watcher;
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

/// The status, the content type and the body of the answer.
pub fn route(cluster: &mut Cluster, request: &Request, now: Millis) -> Result<(u16, &'static str, Body)> {
    let (path, query) = request.target.split_once('?').unwrap_or((request.target, ""));
    let parts = path.split('/').filter(|part| !part.is_empty());
    let decoded: Vec<_> = parts.map(|part| percent_decode_str(part).decode_utf8_lossy()).collect();
    let path: Vec<&str> = decoded.iter().map(|part| &**part).collect();
    let kinds = &cluster.kinds;
    let target = match &path[..] {
        ["api", version, rest @ ..] if !rest.is_empty() => Target::parse(kinds, "", version, rest),
        ["apis", group, version, rest @ ..] if !rest.is_empty() => Target::parse(kinds, group, version, rest),
        _ if request.method != "GET" => return Err(Failure::wrong_method()),
        ["healthz" | "livez" | "readyz"] => return Ok((200, "text/plain", Body::Text("ok".into()))),
        _ => {
            let found = discovery::document(kinds, &path, discovery::wants_aggregated(request.accept));
            let (content_type, document) = found.ok_or_else(Failure::no_route)?;
            return Ok((200, content_type, Body::Text(format!("{document}\n"))));
        }
    };
    let (target, query) = (target.ok_or_else(Failure::no_route)?, Query::parse(query));
    let body = match (request.method, target.name) {
        ("GET", "") => read_collection(cluster, &target, request, &query, now)?,
        (method, _) if method != "GET" && target.kind.is_list_only => return Err(Failure::wrong_method()),
        ("DELETE", "") => delete_collection(cluster, &target, request, &query, now)?,
        _ => Body::Text(serve_object(cluster, &target, request, &query, now)? + "\n"),
    };
    Ok((if request.method == "POST" { 201 } else { 200 }, JSON, body))
}

fn read_collection(
    cluster: &Cluster,
    target: &Target,
    request: &Request,
    query: &Query,
    now: Millis,
) -> Result<Body> {
    let is_watch = query.flag("watch");
    if is_watch && target.kind.is_list_only {
        return Err(Failure::unwatchable(&target.kind));
    }
    let form = Form::negotiate(&target.kind, request.accept, query, !is_watch)?;
    let selector = Selector::parse(&target.kind, target.namespace, query)?;
    if is_watch {
        Watcher::open(&cluster.store, form, selector, query, now).map(Body::Watch)
    } else {
        query.integer("timeoutSeconds")?;
        List::open(&cluster.store, form, &selector, query).map(Body::List)
    }
}

fn delete_collection(
    cluster: &mut Cluster,
    target: &Target,
    request: &Request,
    query: &Query,
    now: Millis,
) -> Result<Body> {
    if target.kind.namespaced && target.namespace.is_empty() {
        return Err(Failure::wrong_method());
    }
    let options = delete_options(request, query)?;
    let selector = Selector::parse(&target.kind, target.namespace, query)?;
    let store = &cluster.store;
    let list = List::open(store, Form::whole(&target.kind), &selector, &Query::parse(""))?;
    let all = store.at(&target.kind.resource, store.revision, &selector.prefix, "")?;
    let selected: Vec<_> = all.into_iter().filter(|item| selector.matches(&item.object)).cloned().collect();
    for item in selected {
        cluster.delete(&target.kind, item, &options, now)?;
    }
    Ok(Body::List(list))
}

/// Carries out a request for one object, and returns the JSON of the answer.
fn serve_object(
    cluster: &mut Cluster,
    target: &Target,
    request: &Request,
    query: &Query,
    now: Millis,
) -> Result<String> {
    let Target { kind, namespace, name, subresource } = target;
    let mut form = Form::negotiate(kind, request.accept, query, false)?;
    refuse_dry_run(query.get("dryRun").is_some())?;
    let current = cluster.store.get(&kind.resource, &key(namespace, name)).cloned();
    let current = current.ok_or_else(|| Failure::not_found(kind, name));
    if *subresource == Some(Subresource::Scale) {
        return Ok(scale::serve(cluster, kind, &current?, request, now)?.to_string());
    }
    let item = match (request.method, name.is_empty()) {
        ("POST", true) if kind.namespaced != namespace.is_empty() => {
            cluster.create(target, request.json(JSON)?, now)
        }
        ("GET", false) => current,
        ("PUT", false) => cluster.replace(target, request.json(JSON)?, &current?, now),
        ("PATCH", false) => cluster.patch(target, request.json(MERGE_PATCH)?, &current?, now),
        ("DELETE", false) if subresource.is_none() => {
            let item = cluster.delete(kind, current?, &delete_options(request, query)?, now)?;
            let is_gone = cluster.store.get(&kind.resource, &item.object.key).is_none();
            if is_gone && !ANSWERS_DELETE_WITH_OBJECT.contains(&&*kind.resource) {
                return Ok(deleted_status(kind, &item.object).to_string());
            }
            Ok(item)
        }
        _ => Err(Failure::wrong_method()),
    }?;
    let mut json = String::new();
    form.write_one(&mut json, &item, now);
    Ok(json)
}

/// The kinds for which kube-apiserver answers a delete with the object. For the others it gives a Status.
const ANSWERS_DELETE_WITH_OBJECT: [&str; 15] = [
    "namespaces",
    "persistentvolumeclaims",
    "persistentvolumes",
    "pods",
    "podtemplates",
    "replicationcontrollers",
    "resourcequotas",
    "serviceaccounts",
    "services",
    "jobs.batch",
    "csidrivers.storage.k8s.io",
    "csinodes.storage.k8s.io",
    "storageclasses.storage.k8s.io",
    "volumeattachments.storage.k8s.io",
    CRDS,
];

fn deleted_status(kind: &Kind, object: &Object) -> Value {
    let mut details = json!({ "name": object.name(), "kind": kind.plural, "uid": &*object.uid });
    if !kind.group.is_empty() {
        details["group"] = kind.group.as_str().into();
    }
    json!({ "kind": "Status", "apiVersion": "v1", "metadata": {}, "status": "Success", "details": details })
}

fn delete_options(request: &Request, query: &Query) -> Result<Value> {
    let options = if request.body.is_empty() { Value::Null } else { request.json(JSON)? };
    refuse_dry_run(query.get("dryRun").is_some() || !options["dryRun"].is_null())?;
    Ok(options)
}

/// Ignoring the option would carry out a write that the caller only meant to try.
fn refuse_dry_run(asked: bool) -> Result<()> {
    if asked { Err(Failure::bad_request("the in-memory server has no dry run")) } else { Ok(()) }
}
