//! The cache that a Rust watch gives its watcher: it keeps an index, and queues typed events.

use super::decode::deserialize;
use super::event::{Event, ObjectRef};
use crate::proto::{Cache, Likeness, Object};
use crate::store::{Index, Put};
use serde_core::de::DeserializeOwned;
use std::collections::{BTreeMap, VecDeque};

/// The objects that did not deserialize, each with the reason.
pub type Misfits = BTreeMap<ObjectRef, String>;

pub struct Changes<K> {
    pub queue: VecDeque<Event<K>>,
    /// The program lacks the present state of these.
    pub misfits: Misfits,
    /// Those of the list that is arriving. They take the place of the others when it ends.
    listed_misfits: Option<Misfits>,
    index: Index,
}

impl<K> Changes<K> {
    pub fn new(seed: u64) -> Self {
        Self {
            queue: VecDeque::new(),
            misfits: Misfits::new(),
            listed_misfits: None,
            index: Index::new(seed),
        }
    }
}

impl<K: DeserializeOwned> Cache for Changes<K> {
    fn begin_list(&mut self) {
        self.index.begin_list();
        self.listed_misfits = Some(Misfits::new());
        self.queue.push_back(Event::Init);
    }

    fn end_list(&mut self) {
        self.index.end_list(|_, _| {});
        self.misfits = self.listed_misfits.take().unwrap_or_default();
        self.queue.push_back(Event::InitDone);
    }

    fn put(&mut self, object: &Object) {
        let key = key(object);
        let in_list = self.listed_misfits.is_some();
        match self.index.put(object) {
            Put::Unchanged if !in_list => return,
            Put::Replaced if !in_list => self.queue.push_back(Event::Delete(key.clone(), None)),
            _ => {}
        }
        let misfits = self.listed_misfits.as_mut().unwrap_or(&mut self.misfits);
        match deserialize(object) {
            Ok(typed) => {
                misfits.remove(&key);
                self.queue.push_back(if in_list {
                    Event::InitApply(key, typed)
                } else {
                    Event::Apply(key, typed)
                });
            }
            Err(why) => _ = misfits.insert(key, why),
        }
    }

    fn remove(&mut self, object: &Object) {
        let Some(has_same_uid) = self.index.remove(object) else { return };
        let key = key(object);
        self.misfits.remove(&key);
        let last = has_same_uid.then(|| deserialize(object).ok()).flatten();
        self.queue.push_back(Event::Delete(key, last));
    }

    /// The program sees an empty list.
    fn clear(&mut self) {
        if self.index.count() > 0 {
            self.begin_list();
            self.end_list();
        }
    }

    // A Rust watch asks for no Table.
    fn set_columns(&mut self, _: &[u8]) {}

    fn forget_cells(&mut self) {}

    fn fits_columns(&self, _: &[u8]) -> Option<bool> {
        Some(true)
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

fn key(object: &Object) -> ObjectRef {
    ObjectRef::new(&object.name).within(&object.namespace)
}
