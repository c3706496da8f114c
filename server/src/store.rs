//! The stored objects, and a bounded history of the changes to each resource.

use crate::object::{Object, Versioned};
use crate::status::{Failure, Result};
use std::collections::{BTreeMap, VecDeque};
use std::ops::Bound;
use std::rc::Rc;

/// One write. A creation has no `before`, and a deletion no `after`.
#[derive(Clone)]
pub struct Change {
    pub version: u64,
    pub key: Rc<str>,
    pub before: Option<Versioned>,
    pub after: Option<Rc<Object>>,
}

#[derive(Clone, Default)]
struct Collection {
    objects: BTreeMap<Rc<str>, Versioned>,
    history: VecDeque<Change>,
    /// The newest change that fell out of `history`.
    forgotten: u64,
}

#[derive(Clone)]
pub struct Store {
    /// One counter for all resources, like etcd's.
    pub revision: u64,
    compacted: u64,
    history_limit: usize,
    collections: BTreeMap<Rc<str>, Collection>,
}

impl Store {
    pub fn new(revision: u64, history_limit: usize) -> Self {
        Self { revision, compacted: 0, history_limit, collections: BTreeMap::new() }
    }

    pub fn get(&self, resource: &str, key: &str) -> Option<&Versioned> {
        self.collections.get(resource)?.objects.get(key)
    }

    pub fn resources(&self) -> Vec<Rc<str>> {
        self.collections.keys().cloned().collect()
    }

    /// Stores an object, or with `None` removes it.
    pub fn write(&mut self, resource: &Rc<str>, key: Rc<str>, after: Option<Rc<Object>>) -> Change {
        self.revision += 1;
        let version = self.revision;
        let collection = self.collections.entry(resource.clone()).or_default();
        let before = match after.clone() {
            Some(object) => collection.objects.insert(key.clone(), Versioned { version, object }),
            None => collection.objects.remove(&key),
        };
        let change = Change { version, key, before, after };
        collection.history.push_back(change.clone());
        if collection.history.len() > self.history_limit {
            collection.forgotten = collection.history.pop_front().map_or(0, |oldest| oldest.version);
        }
        change
    }

    /// Like `write`, for a kind that has no versions: the revision and the history stay as they are.
    pub fn write_unversioned(&mut self, resource: &Rc<str>, key: Rc<str>, after: Option<Rc<Object>>) {
        let objects = &mut self.collections.entry(resource.clone()).or_default().objects;
        match after {
            Some(object) => objects.insert(key, Versioned { version: 0, object }),
            None => objects.remove(&key),
        };
    }

    /// Forgets the history, so that only the present revision can be resumed from.
    pub fn compact(&mut self) {
        self.compacted = self.revision;
        self.collections.values_mut().for_each(|collection| collection.history.clear());
    }

    /// The changes after a version, oldest first.
    pub fn since(&self, resource: &str, version: u64) -> Result<impl Iterator<Item = &Change>> {
        let collection = self.collections.get(resource);
        let oldest = self.compacted.max(collection.map_or(0, |collection| collection.forgotten));
        if version < oldest {
            return Err(Failure::expired(version, oldest));
        }
        Ok(collection.into_iter().flat_map(move |Collection { history, .. }| {
            history.range(history.partition_point(|change| change.version <= version)..)
        }))
    }

    /// The objects as they were at a version, in key order: those under `prefix` and past the key `after`.
    pub fn at<'a>(
        &'a self,
        resource: &str,
        version: u64,
        prefix: &str,
        after: &str,
    ) -> Result<Vec<&'a Versioned>> {
        let mut undone = BTreeMap::new();
        for change in self.since(resource, version)? {
            if change.key.starts_with(prefix) && &*change.key > after {
                undone.entry(&*change.key).or_insert(change.before.as_ref());
            }
        }
        let Some(collection) = self.collections.get(resource) else {
            return Ok(Vec::new());
        };
        let range =
            collection.objects.range::<str, _>((Bound::Excluded(after.max(prefix)), Bound::Unbounded));
        let mut found: Vec<_> = range
            .take_while(|(key, _)| key.starts_with(prefix))
            .map(|(_, current)| current)
            .filter(|current| current.version <= version)
            .collect();
        if !undone.is_empty() {
            // Two sorted runs, which the stable sort merges in linear time.
            found.extend(undone.into_values().flatten());
            found.sort_by(|a, b| a.object.key.cmp(&b.object.key));
        }
        Ok(found)
    }
}
