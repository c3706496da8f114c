//! What the cluster holds.
//!
//! The store decides what changed, packs each new version and hands it over in a batch. It keeps
//! only an index. The packed bytes live on the JavaScript heap, because wasm memory never shrinks
//! and because an event must stay readable for as long as someone holds it.

mod batch;
mod delta;
mod hashing;
mod templates;

pub use batch::{Batch, Op};

use crate::proto::json::simd;
use crate::proto::{Cache, Likeness, Object, column_meanings};
use hashing::Seeded;
use std::collections::HashMap;
use templates::Templates;
use xxhash_rust::xxh64::xxh64;

/// The content of an object from a snapshot, or with outdated cells: the next list reports it again.
const UNKNOWN: u64 = 0;

#[derive(Clone, Copy)]
struct Known {
    /// A hash of the version and the content: a restored cluster can use a version twice.
    content: u64,
    uid: u64,
    /// The list in which it was last seen.
    list: u32,
}

pub struct Store {
    /// By `namespace/name`, which is also how the server orders a list.
    index: HashMap<Box<[u8]>, Known, Seeded>,
    list: u32,
    /// The meanings of a table's columns, or nothing.
    columns: Vec<u8>,
    templates: Templates,
    batch: Batch,
    json: Vec<u8>,
}

impl Store {
    pub fn new(seed: u64) -> Self {
        Self {
            index: HashMap::with_hasher(Seeded(seed)),
            list: 0,
            columns: Vec::new(),
            templates: Templates::new(seed),
            batch: Batch::default(),
            json: Vec::new(),
        }
    }

    /// Notes an object that the other side of the batches already has, from a snapshot.
    pub fn restore(&mut self, namespace: &str, name: &str, uid: &str) {
        let known = Known { content: UNKNOWN, uid: self.hash(uid), list: self.list };
        self.index.insert(key(namespace, name), known);
    }

    /// Notes the column definitions of the restored objects.
    pub fn restore_columns(&mut self, json: &[u8]) {
        self.columns = column_meanings(json);
    }

    /// The changes so far. More records may be added to them before they are taken.
    pub fn batch(&mut self) -> &mut Batch {
        &mut self.batch
    }

    fn hash(&self, text: &str) -> u64 {
        xxh64(text.as_bytes(), self.index.hasher().0)
    }

    fn describe(&self, object: &Object) -> Known {
        // Cells hold ages, so they count only for an object that has no version, as metrics have none.
        let version = match object.resource_version.as_bytes() {
            [] => &object.cells[..],
            version => version,
        };
        let content = xxh64(&object.members, xxh64(version, self.index.hasher().0));
        Known { content, uid: self.hash(&object.uid), list: self.list }
    }

    fn write(&mut self, op: Op, object: &Object) {
        self.json.clear();
        object.write_json(&mut self.json);
        let (slot, packed) = self.templates.pack(object, &self.json, &mut self.batch);
        let record = self.batch.record(op).text(&object.namespace).text(&object.name);
        record
            .text(&object.uid)
            .text(&object.resource_version)
            .number(slot)
            .bytes(packed)
            .bytes(&object.cells);
        if self.json.capacity() > templates::MAX_BYTES {
            self.json = Vec::new();
        }
    }
}

impl Cache for Store {
    fn begin_list(&mut self) {
        self.list = self.list.wrapping_add(1);
        self.batch.record(Op::ListBegan);
    }

    fn end_list(&mut self) {
        self.index.retain(|key, known| {
            if known.list != self.list {
                write_vanished(&mut self.batch, key);
            }
            known.list == self.list
        });
        self.batch.record(Op::ListEnded);
    }

    fn put(&mut self, object: &Object) {
        let new = self.describe(object);
        match self.index.insert(key(&object.namespace, &object.name), new) {
            None => self.write(Op::Added, object),
            Some(old) if old.uid != new.uid => {
                write_vanished(&mut self.batch, &key(&object.namespace, &object.name));
                self.write(Op::Added, object);
            }
            Some(old) if old.content != new.content => self.write(Op::Modified, object),
            Some(_) => {}
        }
    }

    fn remove(&mut self, object: &Object) {
        let key = key(&object.namespace, &object.name);
        match self.index.remove(&key) {
            Some(old) if old.uid == self.hash(&object.uid) => self.write(Op::Deleted, object),
            Some(_) => write_vanished(&mut self.batch, &key),
            None => {}
        }
    }

    fn clear(&mut self) {
        self.index.clear();
        self.batch.record(Op::Cleared);
    }

    fn set_columns(&mut self, json: &[u8]) {
        let meanings = column_meanings(json);
        if meanings != self.columns {
            self.columns = meanings;
            self.index.values_mut().for_each(|known| known.content = UNKNOWN);
        }
        self.batch.record(Op::Columns).bytes(json);
    }

    fn fits_columns(&self, json: &[u8]) -> Option<bool> {
        (!self.columns.is_empty()).then(|| self.columns == column_meanings(json))
    }

    fn count(&self) -> usize {
        self.index.len()
    }

    fn likeness(&self, object: &Object) -> Likeness {
        let other = self.describe(object);
        match self.index.get(&key(&object.namespace, &object.name)) {
            None => Likeness::Absent,
            Some(known) if known.uid != other.uid => Likeness::OtherUid,
            Some(known) if known.content == other.content || known.content == UNKNOWN => Likeness::Same,
            Some(_) => Likeness::OtherVersion,
        }
    }

    fn holds_any_before(&self, object: &Object) -> bool {
        let limit = key(&object.namespace, &object.name);
        self.index.keys().any(|key| *key < limit)
    }
}

fn key(namespace: &str, name: &str) -> Box<[u8]> {
    let mut key = Vec::with_capacity(namespace.len() + 1 + name.len());
    for part in [namespace, "/", name] {
        simd::append(&mut key, part.as_bytes());
    }
    key.into()
}

fn write_vanished(batch: &mut Batch, key: &[u8]) {
    let mut parts = key.splitn(2, |&byte| byte == b'/');
    let mut part = || parts.next().unwrap_or_default();
    batch.record(Op::Vanished).bytes(part()).bytes(part());
}
