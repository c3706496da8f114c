//! The cluster's state, and the writes to it, with the few checks and defaults that every kind shares.

use crate::bodies::Bodies;
use crate::json::{entries, items, merge, set, set_default, text};
use crate::kind::Kind;
use crate::kinds::{CRDS, Kinds};
use crate::object::{Object, Versioned, key};
use crate::selector::{is_label_key, is_label_value};
use crate::status::{Failure, Result};
use crate::store::Store;
use crate::target::{Subresource, Target};
use crate::time::{Millis, timestamp};
use crate::watch::Watcher;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Map, Value, json};
use std::rc::Rc;

/// Metadata that a request cannot set.
const SERVER_OWNED: [&str; 5] =
    ["uid", "creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds", "generation"];

pub struct Cluster {
    pub store: Store,
    pub kinds: Kinds,
    pub bodies: Bodies,
    pub random: fastrand::Rng,
    /// While changes are being recorded, the resource and the key of each.
    pub recorded: Option<Vec<(Rc<str>, Rc<str>)>>,
}

impl Cluster {
    pub fn create(&mut self, target: &Target, mut object: Value, now: Millis) -> Result<Versioned> {
        let kind = &target.kind;
        self.admit(kind, target.namespace, &mut object)?;
        let name = text(&object["metadata"]["name"]);
        if self.store.get(&kind.resource, &key(target.namespace, name)).is_some() {
            return Err(Failure::already_exists(kind, name));
        }
        for field in SERVER_OWNED {
            set(&mut object["metadata"], field, Value::Null);
        }
        // A kubelet registers its node with the status filled in.
        if kind.has_status && &*kind.resource != "nodes" {
            let is_pod = &*kind.resource == "pods";
            set(&mut object, "status", if is_pod { json!({ "phase": "Pending" }) } else { Value::Null });
        }
        self.put(kind, object, now)
    }

    pub fn replace(
        &mut self,
        target: &Target,
        mut new: Value,
        old: &Versioned,
        now: Millis,
    ) -> Result<Versioned> {
        let kind = &target.kind;
        if new["metadata"]["name"] != target.name {
            return Err(Failure::bad_request("the name of the object does not match the name on the URL"));
        }
        self.admit(kind, target.namespace, &mut new)?;
        check_preconditions(kind, old, &new["metadata"])?;
        let mut stored = old.object.parse();
        if target.subresource == Some(Subresource::Status) {
            set(&mut stored, "status", new["status"].take());
            return self.put(kind, stored, now);
        }
        if kind.has_status {
            set(&mut new, "status", stored["status"].take());
        }
        for field in SERVER_OWNED {
            set(&mut new["metadata"], field, stored["metadata"][field].take());
        }
        if !new["metadata"]["deletionTimestamp"].is_null() && items(&new["metadata"]["finalizers"]).is_empty()
        {
            return Ok(self.erase(&kind.resource, &old.object));
        }
        self.put(kind, new, now)
    }

    pub fn patch(
        &mut self,
        target: &Target,
        patch: Value,
        old: &Versioned,
        now: Millis,
    ) -> Result<Versioned> {
        let mut object = old.object.parse();
        merge(&mut object, patch);
        self.replace(target, object, old, now)
    }

    pub fn delete(&mut self, kind: &Kind, old: Versioned, options: &Value, now: Millis) -> Result<Versioned> {
        check_preconditions(kind, &old, &options["preconditions"])?;
        let mut object = old.object.parse();
        let metadata = &mut object["metadata"];
        if items(&metadata["finalizers"]).is_empty() {
            return Ok(self.erase(&kind.resource, &old.object));
        }
        set_default(metadata, "deletionTimestamp", || timestamp(now).into());
        set_default(metadata, "deletionGracePeriodSeconds", || 0.into());
        self.put(kind, object, now)
    }

    /// Checks what `put` relies on, and gives the object its name and namespace.
    pub fn admit(&mut self, kind: &Kind, namespace: &str, object: &mut Value) -> Result<()> {
        for (field, wanted) in [("kind", &kind.kind), ("apiVersion", &kind.api_version)] {
            if object.get(field).is_some_and(|given| given != wanted) {
                return Err(Failure::bad_request(format!("the {field} of the object must be {wanted} here")));
            }
        }
        let Some(metadata) = object.get_mut("metadata").filter(|metadata| metadata.is_object()) else {
            return Err(Failure::invalid(&kind.kind, "", "metadata.name: name or generateName is required"));
        };
        if kind.namespaced
            && !metadata["namespace"].is_null()
            && !matches!(metadata["namespace"].as_str(), Some(given) if given.is_empty() || given == namespace)
        {
            return Err(Failure::bad_request(
                "the namespace of the object does not match the namespace of the request",
            ));
        }
        set(metadata, "namespace", if kind.namespaced { namespace.into() } else { Value::Null });
        if metadata["name"].is_null()
            && let Some(prefix) = metadata["generateName"].as_str()
        {
            metadata["name"] = self.unused_name(kind, namespace, prefix).into();
        }
        if let Some(problem) = metadata_problem(metadata) {
            return Err(Failure::invalid(&kind.kind, text(&metadata["name"]), problem));
        }
        if &*kind.resource == CRDS {
            self.kinds.read_crd(object)?;
        }
        Ok(())
    }

    /// Five letters repeat within a few thousand names, and `apply` would replace the earlier object.
    fn unused_name(&mut self, kind: &Kind, namespace: &str, prefix: &str) -> String {
        const LETTERS: &[u8] = b"bcdfghjklmnpqrstvwxz2456789";
        loop {
            let suffix = (0..5).map(|_| LETTERS[self.random.u8(..LETTERS.len() as u8) as usize] as char);
            let name: String = prefix.chars().chain(suffix).collect();
            if self.store.get(&kind.resource, &key(namespace, &name)).is_none() {
                return name;
            }
        }
    }

    /// Stores an admitted object. Like a real server, it writes nothing if nothing would change.
    pub fn put(&mut self, kind: &Kind, mut object: Value, now: Millis) -> Result<Versioned> {
        let metadata = &mut object["metadata"];
        let key = key(text(&metadata["namespace"]), text(&metadata["name"]));
        let old = self.store.get(&kind.resource, &key).cloned();
        let previous = old.as_ref().map(|old| &*old.object);
        if kind.is_list_only {
            set(metadata, "uid", Value::Null);
        } else {
            set_default(metadata, "uid", || {
                previous.map_or_else(|| uid(&mut self.random), |old| old.uid.to_string()).into()
            });
        }
        set_default(metadata, "creationTimestamp", || {
            previous.map_or_else(|| timestamp(now), |old| old.created.to_string()).into()
        });
        let mut versions = None;
        if &*kind.resource == "namespaces" {
            set_default(&mut object, "status", || json!({ "phase": "Active" }));
        } else if &*kind.resource == "secrets" {
            encode_string_data(&mut object);
        } else if &*kind.resource == CRDS {
            versions = Some(self.kinds.read_crd(&object)?);
            object["status"] = established(&object);
        }
        let object = Rc::new(Object::new(kind, object, previous));
        if let Some(old) = old.filter(|old| old.object == object) {
            return Ok(old);
        }
        if let Some(versions) = versions {
            self.redefine(&key, versions);
        }
        let version = self.commit(&kind.resource, &object.key, Some(object.clone()));
        Ok(Versioned { version, object })
    }

    /// Removes an object, and first a namespace's contents or a CRD's objects.
    pub fn erase(&mut self, resource: &Rc<str>, object: &Rc<Object>) -> Versioned {
        if &**resource == CRDS {
            self.erase_all(&object.key, "");
            self.redefine(&object.key, Vec::new());
        } else if &**resource == "namespaces" {
            for resource in self.store.resources() {
                self.erase_all(&resource, &format!("{}/", object.key));
            }
        }
        Versioned { version: self.commit(resource, &object.key, None), object: object.clone() }
    }

    /// Writes to the store, tells the watchers, and returns the version of the change.
    fn commit(&mut self, resource: &Rc<str>, key: &Rc<str>, after: Option<Rc<Object>>) -> u64 {
        if self.kinds.is_list_only(resource) {
            self.store.write_unversioned(resource, key.clone(), after);
            return 0;
        }
        let change = self.store.write(resource, key.clone(), after);
        self.bodies.dispatch(resource, &change);
        if let Some(recorded) = &mut self.recorded {
            recorded.push((resource.clone(), key.clone()));
        }
        change.version
    }

    fn erase_all(&mut self, resource: &Rc<str>, prefix: &str) {
        let found = self.store.at(resource, self.store.revision, prefix, "").unwrap_or_default();
        for item in found.into_iter().cloned().collect::<Vec<_>>() {
            self.erase(resource, &item.object);
        }
    }

    /// A changed CRD gets new storage in a real server, which ends its watches.
    fn redefine(&mut self, resource: &str, versions: Vec<Kind>) {
        self.kinds.define(resource, versions);
        self.bodies.for_watchers_of(resource, Watcher::close);
    }
}

/// A Secret's `stringData` is only for writing: its values go into `data`, over any of the same key.
fn encode_string_data(secret: &mut Value) {
    let encode = |(key, value): (&str, &Value)| (key.to_owned(), BASE64_STANDARD.encode(text(value)).into());
    let data: Map<String, Value> = entries(&secret["stringData"]).map(encode).collect();
    set(secret, "stringData", Value::Null);
    if !data.is_empty() {
        merge(secret, json!({ "data": data }));
    }
}

fn metadata_problem(metadata: &Value) -> Option<String> {
    let is_segment = |name: &str| !matches!(name, "" | "." | "..") && !name.contains(['/', '%']);
    let bad_label =
        |(key, value): &(&str, &Value)| !is_label_key(key) || !value.as_str().is_some_and(is_label_value);
    if metadata["name"].is_null() {
        Some("metadata.name: name or generateName is required".into())
    } else if !is_segment(text(&metadata["name"])) {
        Some("metadata.name: must be text, with no '/' or '%'".into())
    } else if metadata["namespace"].as_str().is_some_and(|namespace| !is_segment(namespace)) {
        Some("metadata.namespace: must have no '/' or '%'".into())
    } else if !metadata["uid"].is_null() && !metadata["uid"].is_string() {
        Some("metadata.uid: must be text".into())
    } else if !metadata["labels"].is_null() && !metadata["labels"].is_object() {
        Some("metadata.labels: must be an object".into())
    } else {
        let (key, value) = entries(&metadata["labels"]).find(bad_label)?;
        Some(format!(
            "metadata.labels: {key:?}: {value} is not a label; use up to 63 letters, digits, '-', '_' and '.'"
        ))
    }
}

pub fn check_preconditions(kind: &Kind, old: &Versioned, wanted: &Value) -> Result<()> {
    for (field, actual) in [("uid", &*old.object.uid), ("resourceVersion", &old.version.to_string())] {
        if !["", actual].contains(&text(&wanted[field])) {
            return Err(Failure::conflict(kind, old.object.name(), field));
        }
    }
    Ok(())
}

/// The status that a real server's controllers give a CRD a moment after it is made.
fn established(crd: &Value) -> Value {
    let since = &crd["metadata"]["creationTimestamp"];
    let condition = |name, reason| json!({ "type": name, "status": "True", "reason": reason, "lastTransitionTime": since });
    let conditions =
        [condition("NamesAccepted", "NoConflicts"), condition("Established", "InitialNamesAccepted")];
    json!({ "acceptedNames": crd["spec"]["names"], "conditions": conditions })
}

fn uid(random: &mut fastrand::Rng) -> String {
    let (high, low) = (random.u64(..), random.u64(..));
    let (variant, node) = (0x8000 | (low >> 50), low & 0xffff_ffff_ffff);
    format!(
        "{:08x}-{:04x}-4{:03x}-{variant:04x}-{node:012x}",
        high >> 32,
        (high >> 16) & 0xffff,
        high & 0xfff
    )
}
