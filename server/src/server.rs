//! The crate's public interface: requests, direct writes, the clock and faults.

use crate::bodies::{Bodies, Body};
use crate::cluster::Cluster;
use crate::form::Form;
use crate::http::{BodyId, Flow, JSON, Request, Response};
use crate::json::text;
use crate::kind::Kind;
use crate::kinds::Kinds;
use crate::object::{Versioned, key};
use crate::routes::route;
use crate::status::Result;
use crate::store::Store;
use crate::time::Millis;
use crate::watch::Watcher;
use serde_json::Value;
use std::rc::Rc;

#[derive(Clone, Copy, Debug)]
pub struct Config {
    /// For uids and generated names.
    pub seed: u64,
    /// How many changes of each resource can be replayed.
    pub history: usize,
    /// The resourceVersion of the empty cluster: at least 1, since 0 means "any".
    pub first_revision: u64,
}

impl Default for Config {
    fn default() -> Self {
        Self { seed: 0, history: 10_000, first_revision: 1 }
    }
}

/// The cluster at one moment, like a snapshot of etcd.
#[derive(Clone)]
pub struct Backup {
    store: Store,
    kinds: Kinds,
}

pub struct Server {
    cluster: Cluster,
}

impl Server {
    pub fn new(config: Config) -> Self {
        let cluster = Cluster {
            store: Store::new(config.first_revision.max(1), config.history),
            kinds: Kinds::new(),
            bodies: Bodies::default(),
            random: fastrand::Rng::with_seed(config.seed),
            recorded: None,
        };
        Self { cluster }
    }

    pub fn handle(&mut self, request: &Request, now: Millis) -> Response {
        let mut retry_after = None;
        let answer = route(&mut self.cluster, request, now);
        let (status, content_type, body) = answer.unwrap_or_else(|failure| {
            retry_after = failure.retry_after();
            (failure.code, JSON, Body::Text(failure.to_json() + "\n"))
        });
        let is_watch = matches!(body, Body::Watch(_));
        Response { status, content_type, retry_after, is_watch, body: self.cluster.bodies.add(body) }
    }

    /// Appends the next chunk of a body, which may be empty. A watch's chunks end with whole lines.
    pub fn pull(&mut self, body: BodyId, out: &mut String, now: Millis) -> Flow {
        self.cluster.bodies.pull(body, out, now)
    }

    /// Frees a body whose reader has gone.
    pub fn disconnect(&mut self, body: BodyId) {
        self.cluster.bodies.remove(body);
    }

    /// The watches that have had something to pull since their last pull.
    pub fn take_woken(&mut self) -> Vec<BodyId> {
        self.cluster.bodies.take_woken()
    }

    /// When `tick` is next due.
    pub fn deadline(&self) -> Option<Millis> {
        self.cluster.bodies.deadline()
    }

    /// Sends the bookmarks and ends the watches that are due.
    pub fn tick(&mut self, now: Millis) {
        self.cluster.bodies.for_watchers(|watcher| watcher.tick(self.cluster.store.revision, now));
    }

    pub fn open_bodies(&self) -> usize {
        self.cluster.bodies.count()
    }

    pub fn revision(&self) -> u64 {
        self.cluster.store.revision
    }

    /// Creates or replaces an object, status included, and returns it as stored.
    ///
    /// Unlike a request, it may set the uid and the timestamps. A new uid deletes the old object first.
    pub fn apply(&mut self, mut object: Value, now: Millis) -> Result<String> {
        self.cluster.kinds.add_metrics_for(&object);
        let kind = self.cluster.kinds.of(&object)?;
        let namespace = namespace_of(&kind, &object).to_owned();
        self.cluster.admit(&kind, &namespace, &mut object)?;
        let uid = text(&object["metadata"]["uid"]);
        if let Some(old) = self.stored(&kind, &object)
            && !uid.is_empty()
            && uid != &*old.object.uid
        {
            self.cluster.erase(&kind.resource, &old.object);
        }
        Ok(to_json(&kind, &self.cluster.put(&kind, object, now)?))
    }

    /// The stored object of this kind, namespace and name, as JSON.
    pub fn get(&self, object: &Value) -> Result<Option<String>> {
        let kind = self.cluster.kinds.of(object)?;
        Ok(self.stored(&kind, object).map(|item| to_json(&kind, &item)))
    }

    /// Removes the object of this kind and name at once, whatever its finalizers. Says if there was one.
    pub fn remove(&mut self, object: &Value) -> Result<bool> {
        let kind = self.cluster.kinds.of(object)?;
        let Some(old) = self.stored(&kind, object) else {
            return Ok(false);
        };
        self.cluster.erase(&kind.resource, &old.object);
        Ok(true)
    }

    fn stored(&self, kind: &Kind, object: &Value) -> Option<Versioned> {
        let key = key(namespace_of(kind, object), text(&object["metadata"]["name"]));
        self.cluster.store.get(&kind.resource, &key).cloned()
    }

    /// Records which objects change from now until `take_changes`.
    pub fn record_changes(&mut self) {
        self.cluster.recorded = Some(Vec::new());
    }

    /// Ends the recording. Each change is a resource, such as `deployments.apps`, and `namespace/name`.
    pub fn take_changes(&mut self) -> Vec<(Rc<str>, Rc<str>)> {
        self.cluster.recorded.take().unwrap_or_default()
    }

    /// Tells every watcher that takes bookmarks the present revision, once.
    pub fn bookmark(&mut self) {
        self.cluster.bodies.for_watchers(|watcher| watcher.bookmark(self.cluster.store.revision));
    }

    /// Forgets the history: every resourceVersion and `continue` token given so far expires.
    pub fn compact(&mut self) {
        // etcd records a compaction with a write of its own.
        self.cluster.store.revision += 1;
        self.cluster.store.compact();
    }

    /// Moves the revision on, as writes to objects that nobody watches would.
    pub fn skip_revisions(&mut self, count: u64) {
        self.cluster.store.revision += count;
    }

    pub fn backup(&self) -> Backup {
        Backup { store: self.cluster.store.clone(), kinds: self.cluster.kinds.clone() }
    }

    /// Goes back to a backup, revision and all. As in a restart, watches end and there is no history.
    pub fn restore(&mut self, backup: Backup) {
        (self.cluster.store, self.cluster.kinds) = (backup.store, backup.kinds);
        self.cluster.store.compact();
        self.cluster.bodies.for_watchers(Watcher::close);
    }
}

/// The namespace that an object belongs in, as `kubectl apply` would choose it.
fn namespace_of<'a>(kind: &Kind, object: &'a Value) -> &'a str {
    match text(&object["metadata"]["namespace"]) {
        _ if !kind.namespaced => "",
        "" => "default",
        namespace => namespace,
    }
}

fn to_json(kind: &Rc<Kind>, item: &Versioned) -> String {
    let mut json = String::with_capacity(512);
    // The time matters only to a Table.
    Form::whole(kind).write_one(&mut json, item, 0);
    json
}
