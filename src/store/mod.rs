//! What the cluster holds.
//!
//! The store decides what changed, packs each new version and hands it over in a batch. It keeps
//! only an index. The packed bytes live on the JavaScript heap, because wasm memory never shrinks
//! and because an event must stay readable for as long as someone holds it.

mod batch;
mod delta;
mod hashing;
mod index;
mod templates;

pub use batch::{Batch, Op};
pub(crate) use index::{Index, Put};

use crate::proto::{Cache, Likeness, Object, column_meanings};
use templates::Templates;

pub struct Store {
    index: Index,
    /// The meanings of a table's columns, or nothing.
    columns: Vec<u8>,
    templates: Templates,
    batch: Batch,
    json: Vec<u8>,
}

impl Store {
    pub fn new(seed: u64) -> Self {
        Self {
            index: Index::new(seed),
            columns: Vec::new(),
            templates: Templates::new(seed),
            batch: Batch::default(),
            json: Vec::new(),
        }
    }

    /// Notes an object that the other side of the batches already has, from a snapshot.
    pub fn restore(&mut self, namespace: &str, name: &str, uid: &str) {
        self.index.restore(namespace, name, uid);
    }

    /// Notes the column definitions of the restored objects.
    pub fn restore_columns(&mut self, json: &[u8]) {
        self.columns = column_meanings(json);
    }

    /// The changes so far.
    pub fn batch(&mut self) -> &mut Batch {
        &mut self.batch
    }

    fn write_vanished(&mut self, object: &Object) {
        self.batch.record(Op::Vanished).text(&object.namespace).text(&object.name);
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
        self.index.begin_list();
        self.batch.record(Op::ListBegan);
    }

    fn end_list(&mut self) {
        self.index
            .end_list(|namespace, name| _ = self.batch.record(Op::Vanished).bytes(namespace).bytes(name));
        self.batch.record(Op::ListEnded);
    }

    fn put(&mut self, object: &Object) {
        match self.index.put(object) {
            Put::Added => self.write(Op::Added, object),
            Put::Replaced => {
                self.write_vanished(object);
                self.write(Op::Added, object);
            }
            Put::Modified => self.write(Op::Modified, object),
            Put::Unchanged => {}
        }
    }

    fn remove(&mut self, object: &Object) {
        match self.index.remove(object) {
            Some(true) => self.write(Op::Deleted, object),
            Some(false) => self.write_vanished(object),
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
            self.index.forget_contents();
        }
        self.batch.record(Op::Columns).bytes(json);
    }

    fn forget_cells(&mut self) {
        self.index.forget_contents();
    }

    fn fits_columns(&self, json: &[u8]) -> Option<bool> {
        (!self.columns.is_empty()).then(|| self.columns == column_meanings(json))
    }

    fn count(&self) -> usize {
        self.index.count()
    }

    fn likeness(&self, object: &Object) -> Likeness {
        self.index.likeness(object)
    }

    fn holds_any_before(&self, object: &Object) -> bool {
        self.index.holds_any_before(object)
    }
}
