//! The server, the writes to it, and an independent record of what a watch ought to show.

use crate::Time;
use crate::setup::{Kind, Selector, Setup, pick};
use fastrand::Rng;
use kubetide_server::{Backup, Server};
use serde_json::{Value, json};
use std::collections::BTreeMap;

/// The server's clock reads this at the start of a run.
pub const EPOCH: u64 = 1_800_000_000_000;
/// How long a watch runs on after a change to its CRD.
pub const OLD_WATCHES_LAST: Time = 1000;
/// In the order of their keys. A `Key` is an index here.
pub const NAMES: [(&str, &str); 8] =
    [("a-b", "p"), ("a-b", "q"), ("a", "p"), ("a", "q"), ("a", "r"), ("a", "s"), ("a", "t"), ("b", "p")];

pub type Key = usize;
/// What each name holds, as far as the query selects it.
pub type View = [Option<Item>; NAMES.len()];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Item {
    pub uid: u32,
    pub version: u64,
    /// Written into the object, and never used twice: a restored cluster does use versions twice.
    pub content: u32,
}

/// The CRD's schema. Its number shows in a label of most objects as they are read, like a default.
#[derive(Clone, Copy, Default)]
pub struct Schema {
    pub number: u32,
    /// A watch from an earlier version gets 410.
    pub first_revision: u64,
    pub since: Time,
}

#[derive(Clone, Default)]
struct State {
    /// Of every object, selected or not.
    uids: [Option<u32>; NAMES.len()],
    view: View,
    has_crd: bool,
}

pub struct Cluster {
    pub server: Server,
    state: State,
    /// Each view that was once true, and until when.
    past: BTreeMap<View, Time>,
    /// What a watch would replay since the last restore: version, name and new state.
    pub log: Vec<(u64, Key, Option<Item>)>,
    /// How many restores there have been, and when the last was.
    pub era: u32,
    pub restored_at: Time,
    /// The revision of the last write to the kind.
    pub last_write: u64,
    pub schema: Schema,
    empty: Backup,
    backup: Option<(Backup, State)>,
    writes: u32,
    setup: Setup,
}

impl Cluster {
    pub fn new(setup: &Setup) -> Self {
        let server = Server::new(setup.server);
        let (state, past, log) = Default::default();
        let empty = server.backup();
        let mut cluster = Self {
            server,
            state,
            past,
            log,
            era: 0,
            restored_at: 0,
            last_write: 0,
            schema: Schema::default(),
            empty,
            backup: None,
            writes: 0,
            setup: setup.clone(),
        };
        cluster.install_crd(0);
        cluster
    }

    pub fn view(&self) -> &View {
        &self.state.view
    }

    /// The last moment at which this was what the cluster held.
    pub fn true_until(&self, view: &View, now: Time) -> Option<Time> {
        if view == self.view() { Some(now) } else { self.past.get(view).copied() }
    }

    /// Creates, changes or deletes something.
    pub fn churn(&mut self, rng: &mut Rng, now: Time) {
        let key = rng.usize(..NAMES.len());
        self.writes += 1;
        match rng.u8(..10) {
            _ if self.setup.kind == Kind::Widget && !self.state.has_crd => self.write_elsewhere(now),
            0 => self.write_elsewhere(now),
            1 | 2 if self.state.uids[key].is_some() => self.remove(key, now),
            3 => {
                self.remove(key, now);
                self.put(key, true, now);
            }
            _ => self.put(key, pick(rng, &[true, true, false]), now),
        }
    }

    fn write_elsewhere(&mut self, now: Time) {
        self.apply(
            json!({ "apiVersion": "v1", "kind": "Secret", "metadata": { "name": "s" }, "n": self.writes }),
            now,
        );
    }

    /// Creates or changes one object, which the query selects.
    #[cfg(test)]
    pub fn change(&mut self, key: Key, now: Time) {
        self.writes += 1;
        self.put(key, true, now);
    }

    fn put(&mut self, key: Key, inside: bool, now: Time) {
        let (uid, content) = (*self.state.uids[key].get_or_insert(self.writes), self.writes);
        let side = if inside { "in" } else { "out" };
        let mut object = self.identity(key);
        object["metadata"]["uid"] = uid.to_string().into();
        object["metadata"]["labels"] = json!({ "content": content.to_string(), "side": side });
        // The first objects have a value of their own, so a check seldom sees the default.
        if key > 2 {
            object["metadata"]["labels"]["schema"] = "default".into();
        }
        if self.setup.kind == Kind::Event {
            object["reason"] = side.into();
        } else {
            // Characters of several bytes, for the network to split.
            object["spec"] = json!({ "nodeName": side, "text": "é🌊" });
        }
        if self.setup.padding > 0 {
            object["metadata"]["annotations"] = json!({ "padding": "x".repeat(self.setup.padding) });
        }
        self.apply(object, now);
        let selected = (inside || self.setup.selector == Selector::None)
            && (NAMES[key].0 == "a" || !self.setup.one_namespace);
        self.record(key, selected.then_some(Item { uid, version: self.server.revision(), content }), now);
    }

    fn remove(&mut self, key: Key, now: Time) {
        if self.state.uids[key].take().is_some() {
            assert!(self.server.remove(&self.identity(key)).unwrap());
            self.record(key, None, now);
        }
    }

    fn record(&mut self, key: Key, item: Option<Item>, now: Time) {
        self.last_write = self.server.revision();
        if self.state.view[key] != item {
            self.past.insert(self.state.view, now);
            self.state.view[key] = item;
            self.log.push((self.server.revision(), key, item));
        }
    }

    fn identity(&self, key: Key) -> Value {
        let (api_version, kind) = match self.setup.kind {
            Kind::Pod => ("v1", "Pod"),
            Kind::Event => ("v1", "Event"),
            Kind::Widget => ("example.com/v1", "Widget"),
        };
        json!({ "apiVersion": api_version, "kind": kind, "metadata": { "namespace": NAMES[key].0, "name": NAMES[key].1 } })
    }

    fn apply(&mut self, object: Value, now: Time) {
        self.server.apply(object, EPOCH + now).unwrap();
    }

    pub fn install_crd(&mut self, now: Time) {
        if self.setup.kind == Kind::Widget && !std::mem::replace(&mut self.state.has_crd, true) {
            self.apply(crd(), now);
        }
    }

    pub fn delete_crd(&mut self, now: Time) {
        if std::mem::take(&mut self.state.has_crd) {
            (0..NAMES.len()).for_each(|key| self.remove(key, now));
            assert!(self.server.remove(&crd()).unwrap());
        }
    }

    pub fn change_schema(&mut self, now: Time) {
        self.server.skip_revisions(1);
        self.last_write = self.server.revision();
        self.schema = Schema { number: self.schema.number + 1, first_revision: self.last_write, since: now };
    }

    pub fn take_backup(&mut self) {
        self.backup = Some((self.server.backup(), self.state.clone()));
    }

    /// Goes back to the last backup, or to an empty cluster.
    pub fn restore(&mut self, to_empty: bool, now: Time) {
        let backup = self.backup.clone().filter(|_| !to_empty);
        let (backup, state) = backup.unwrap_or_else(|| (self.empty.clone(), State::default()));
        self.server.restore(backup);
        self.past.insert(self.state.view, now);
        self.state = state;
        self.log.clear();
        (self.last_write, self.schema.first_revision) = (self.server.revision(), 0);
        (self.era, self.restored_at) = (self.era + 1, now);
    }
}

fn crd() -> Value {
    let version = json!({ "name": "v1", "selectableFields": [{ "jsonPath": ".spec.nodeName" }] });
    let names = json!({ "plural": "widgets", "kind": "Widget" });
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": { "name": "widgets.example.com" },
        "spec": { "group": "example.com", "scope": "Namespaced", "names": names, "versions": [version] },
    })
}
