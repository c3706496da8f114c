//! The `scale` subresource: an object's number of replicas, read and written as a `Scale`.

use crate::cluster::{Cluster, check_preconditions};
use crate::http::{JSON, MERGE_PATCH, Request};
use crate::json::{merge, value_at};
use crate::kind::{Kind, ScalePaths};
use crate::object::Versioned;
use crate::status::{Failure, Result};
use crate::table::{pairs, selector_text};
use crate::time::Millis;
use serde_json::{Value, json};

/// A `Scale` holds no list, so this kind of patch does to it what a merge patch does.
const STRATEGIC_PATCH: &str = "application/strategic-merge-patch+json";

/// Carries out a request for the scale of `current`, and returns the resulting `Scale`.
pub fn serve(
    cluster: &mut Cluster,
    kind: &Kind,
    current: &Versioned,
    request: &Request,
    now: Millis,
) -> Result<Value> {
    let paths = kind.scale.as_ref().ok_or_else(Failure::no_route)?;
    let mut scale = read(kind, paths, current);
    match request.method {
        "GET" => return Ok(scale),
        "PUT" => scale = request.json(JSON)?,
        "PATCH" if request.media_type() == STRATEGIC_PATCH => {
            merge(&mut scale, request.json(STRATEGIC_PATCH)?)
        }
        "PATCH" => merge(&mut scale, request.json(MERGE_PATCH)?),
        _ => return Err(Failure::wrong_method()),
    }
    let replicas = wanted_replicas(&scale, current.object.name())?;
    check_preconditions(kind, current, &scale["metadata"])?;
    let mut object = current.object.parse();
    merge(&mut object, patch_at(&paths.spec_replicas, replicas.into())?);
    Ok(read(kind, paths, &cluster.put(kind, object, now)?))
}

fn read(kind: &Kind, paths: &ScalePaths, Versioned { version, object }: &Versioned) -> Value {
    let value = object.parse();
    // A real server would have given a built-in workload one replica by default.
    let wanted = value_at(&value, &paths.spec_replicas).as_i64().unwrap_or((!kind.is_custom()).into());
    let mut scale = json!({
        "kind": "Scale",
        "apiVersion": "autoscaling/v1",
        "metadata": {
            "name": object.name(), "uid": &*object.uid, "resourceVersion": version.to_string(),
            "creationTimestamp": &*object.created,
        },
        "spec": if wanted == 0 { json!({}) } else { json!({ "replicas": wanted }) },
        "status": { "replicas": value_at(&value, &paths.status_replicas).as_i64().unwrap_or(0) },
    });
    if kind.namespaced {
        scale["metadata"]["namespace"] = object.namespace().into();
    }
    let selector = match value_at(&value, &paths.selector) {
        Value::String(text) => text.clone(),
        labels if &*kind.resource == "replicationcontrollers" => pairs(labels),
        selector => selector_text(selector),
    };
    if !selector.is_empty() {
        scale["status"]["selector"] = selector.into();
    }
    scale
}

fn wanted_replicas(scale: &Value, name: &str) -> Result<i32> {
    if scale["metadata"]["name"] != name {
        return Err(Failure::bad_request("the name of the object does not match the name on the URL"));
    }
    let given = &scale["spec"]["replicas"];
    match given.as_i64().and_then(|count| i32::try_from(count).ok()) {
        Some(count @ 0..) => Ok(count),
        None if given.is_null() => Ok(0),
        _ => Err(Failure::invalid("Scale", name, format!("spec.replicas: {given} is not a count from 0 up"))),
    }
}

/// The merge patch that sets one dotted path.
fn patch_at(path: &str, value: Value) -> Result<Value> {
    // Deeper than this, the stored object could not be parsed again.
    const MOST_LEVELS: usize = 100;
    if !path.starts_with("spec.") || path.split('.').count() > MOST_LEVELS {
        return Err(Failure::bad_request("the CRD's specReplicasPath must be a path under .spec"));
    }
    Ok(path.rsplit('.').fold(value, |inner, field| json!({ field: inner })))
}
