//! The server as its host drives it.

use crate::bodies::{Bodies, BodyId, Flow};
use crate::form::Form;
use crate::kinds::Kinds;
use crate::object::{key, text};
use crate::status::Result;
use crate::store::Store;
use crate::time::Millis;
use crate::watch::Watcher;
use serde_json::Value;

/// What the server does with `sendInitialEvents`. Real servers do each of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StreamingLists {
    Supported,
    /// Answers 422, as with the feature switched off.
    Invalid,
    /// Answers 200 and then an ERROR event with code 500, as on an old etcd.
    Error,
    /// Starts a plain watch, and never marks the end of the first state.
    Ignored,
}

#[derive(Clone, Copy, Debug)]
pub struct Config {
    /// For uids and generated names.
    pub seed: u64,
    pub streaming_lists: StreamingLists,
    /// How many changes of each resource can be replayed.
    pub history: usize,
    /// The resourceVersion of the empty cluster: at least 1, since 0 means "any".
    pub first_revision: u64,
}

impl Default for Config {
    fn default() -> Self {
        Self { seed: 0, streaming_lists: StreamingLists::Supported, history: 10_000, first_revision: 1 }
    }
}

/// The cluster at one moment, like a snapshot of etcd.
#[derive(Clone)]
pub struct Backup {
    store: Store,
    kinds: Kinds,
}

pub struct Server {
    pub streaming_lists: StreamingLists,
    pub(crate) store: Store,
    pub(crate) kinds: Kinds,
    pub(crate) bodies: Bodies,
    pub(crate) random: fastrand::Rng,
}

impl Server {
    pub fn new(config: Config) -> Self {
        Self {
            streaming_lists: config.streaming_lists,
            store: Store::new(config.first_revision.max(1), config.history),
            kinds: Kinds::new(),
            bodies: Bodies::default(),
            random: fastrand::Rng::with_seed(config.seed),
        }
    }

    /// Appends the next chunk of a body, which may be empty. A watch's chunks end with whole lines.
    pub fn pull(&mut self, body: BodyId, out: &mut String, now: Millis) -> Flow {
        self.bodies.pull(body, out, now)
    }

    /// Frees a body whose reader has gone.
    pub fn disconnect(&mut self, body: BodyId) {
        self.bodies.remove(body);
    }

    /// The watches that have had something to pull since their last pull.
    pub fn take_woken(&mut self) -> Vec<BodyId> {
        self.bodies.take_woken()
    }

    /// When `tick` is next due.
    pub fn deadline(&self) -> Option<Millis> {
        self.bodies.deadline()
    }

    /// Sends the bookmarks and ends the watches that are due.
    pub fn tick(&mut self, now: Millis) {
        self.bodies.for_watchers(|watcher| watcher.tick(self.store.revision, now));
    }

    pub fn open_bodies(&self) -> usize {
        self.bodies.count()
    }

    pub fn revision(&self) -> u64 {
        self.store.revision
    }

    /// Creates or replaces an object, status included, and returns it as stored.
    ///
    /// Unlike a request, it may set the uid and the timestamps. A new uid deletes the old object first.
    pub fn apply(&mut self, mut object: Value, now: Millis) -> Result<String> {
        let kind = self.kinds.of(&object)?;
        let namespace = home(kind.namespaced, &object).to_owned();
        self.admit(&kind, &namespace, &mut object)?;
        let (metadata, uid) = (&object["metadata"], text(&object["metadata"]["uid"]));
        if let Some(old) = self.store.get(&kind.resource, &key(&namespace, text(&metadata["name"]))).cloned()
            && !uid.is_empty()
            && uid != &*old.object.uid
        {
            self.erase(&kind.resource, &old.object);
        }
        let stored = self.put(&kind, object, now)?;
        let mut json = String::with_capacity(512);
        Form::whole(&kind).write_one(&mut json, &stored, now);
        Ok(json)
    }

    /// Removes the object of this kind and name at once, whatever its finalizers. Says if there was one.
    pub fn remove(&mut self, object: &Value) -> Result<bool> {
        let kind = self.kinds.of(object)?;
        let key = key(home(kind.namespaced, object), text(&object["metadata"]["name"]));
        let Some(old) = self.store.get(&kind.resource, &key).cloned() else {
            return Ok(false);
        };
        self.erase(&kind.resource, &old.object);
        Ok(true)
    }

    /// Tells every watcher that takes bookmarks the present revision, once.
    pub fn bookmark(&mut self) {
        self.bodies.for_watchers(|watcher| watcher.bookmark(self.store.revision));
    }

    /// Forgets the history: every resourceVersion and `continue` token given so far expires.
    pub fn compact(&mut self) {
        // etcd records a compaction with a write of its own.
        self.store.revision += 1;
        self.store.compact();
    }

    /// Moves the revision on, as writes to objects that nobody watches would.
    pub fn skip_revisions(&mut self, count: u64) {
        self.store.revision += count;
    }

    pub fn backup(&self) -> Backup {
        Backup { store: self.store.clone(), kinds: self.kinds.clone() }
    }

    /// Goes back to a backup, revision and all. As in a restart, watches end and there is no history.
    pub fn restore(&mut self, backup: Backup) {
        (self.store, self.kinds) = (backup.store, backup.kinds);
        self.store.compact();
        self.bodies.for_watchers(Watcher::close);
    }
}

/// The namespace that an object belongs in, as `kubectl apply` would choose it.
fn home(namespaced: bool, object: &Value) -> &str {
    match text(&object["metadata"]["namespace"]) {
        _ if !namespaced => "",
        "" => "default",
        namespace => namespace,
    }
}
