//! Replays the store's batches as the library does, and checks that they make a lawful story.

use crate::cluster::{Item, Key, NAMES, View};
use crate::delta::expand;
use crate::setup::{Kind, Setup};
use crate::{Verdict, Violation};
use kubetide::store::Op;
use serde_json::Value;
use std::collections::BTreeMap;

const OPS: [Op; 9] = [
    Op::Added,
    Op::Modified,
    Op::Deleted,
    Op::Vanished,
    Op::Template,
    Op::Columns,
    Op::ListBegan,
    Op::ListEnded,
    Op::Cleared,
];

pub type Schemas = [Option<u32>; NAMES.len()];

#[derive(Default)]
pub struct Page {
    /// Every record so far, applied.
    pub cache: View,
    /// What listeners have heard. A list is held back until it is whole.
    pub shown: View,
    /// Which entries came from a snapshot. The store knows only their uids, and so may repeat them.
    pub from_snapshot: [bool; NAMES.len()],
    /// The number of the schema under which each entry was read, if it shows.
    pub schemas: Schemas,
    pub shown_schemas: Schemas,
    pub lists_ended: u32,
    pub has_columns: bool,
    /// The newest version reported for each uid. Cleared when the cluster goes back in time.
    pub newest: BTreeMap<u32, u64>,
    /// A list gives every row of a custom kind again, since its cells may have changed.
    may_reprint: bool,
    is_listing: bool,
    templates: BTreeMap<u64, String>,
}

fn unlawful(detail: String) -> Verdict {
    Err(Violation("events are lawful", detail))
}

impl Page {
    pub fn of(setup: &Setup) -> Self {
        Self { may_reprint: setup.kind == Kind::Widget && setup.is_table(), ..Self::default() }
    }

    pub fn restored(setup: &Setup, cache: View, schemas: Schemas) -> Self {
        let from_snapshot = cache.map(|item| item.is_some());
        Self {
            cache,
            shown: cache,
            schemas,
            shown_schemas: schemas,
            from_snapshot,
            has_columns: true,
            ..Self::of(setup)
        }
    }

    /// Versions are compared only if `in_order`.
    pub fn replay(&mut self, batch: &str, in_order: bool) -> Verdict {
        let Ok(records) = serde_json::from_str::<Vec<Vec<Value>>>(batch) else {
            return unlawful(format!("a batch is not JSON: {batch}"));
        };
        for record in records {
            match OPS.into_iter().find(|op| record[0] == *op as u64) {
                Some(op @ (Op::Added | Op::Modified | Op::Deleted | Op::Vanished)) => {
                    self.change(op, &record, in_order)?
                }
                Some(Op::Template) => {
                    _ = self.templates.insert(record[1].as_u64().unwrap(), text(&record[2]).into())
                }
                Some(Op::Columns) => self.has_columns = true,
                Some(Op::ListBegan) => self.is_listing = true,
                Some(Op::ListEnded) => (self.is_listing, self.lists_ended) = (false, self.lists_ended + 1),
                Some(Op::Cleared) => (self.is_listing, self.cache, self.schemas) = Default::default(),
                _ => return unlawful(format!("an unknown record: {record:?}")),
            }
            if !self.is_listing {
                (self.shown, self.shown_schemas) = (self.cache, self.schemas);
            }
        }
        Ok(())
    }

    fn change(&mut self, op: Op, record: &[Value], in_order: bool) -> Verdict {
        let name = (text(&record[1]), text(&record[2]));
        let Some(key): Option<Key> = NAMES.iter().position(|known| *known == name) else {
            return unlawful(format!("{op:?} for {name:?}, which never existed"));
        };
        let (old, new) = (self.cache[key], (op != Op::Vanished).then(|| self.item(record)));
        let repeats_snapshot = std::mem::take(&mut self.from_snapshot[key]) && op == Op::Modified;
        let schema = new.filter(|_| op != Op::Deleted).and_then(|_| self.label(record, "schema"));
        let reads_differently = std::mem::replace(&mut self.schemas[key], schema) != schema;
        let is_reprint = op == Op::Modified && self.is_listing && (reads_differently || self.may_reprint);
        let lawful = match (op, old, new) {
            (Op::Added, None, _) | (Op::Vanished, Some(_), _) => true,
            (Op::Modified | Op::Deleted, Some(old), Some(new)) => {
                old.uid == new.uid && (old != new || repeats_snapshot || is_reprint)
            }
            _ => false,
        };
        let newest = new.and_then(|new| self.newest.insert(new.uid, new.version));
        if !lawful || (in_order && new.is_some_and(|new| newest >= Some(new.version + u64::from(is_reprint))))
        {
            return unlawful(format!("{op:?} {name:?} as {new:?}, after {old:?} and version {newest:?}"));
        }
        self.cache[key] = new.filter(|_| op != Op::Deleted);
        Ok(())
    }

    fn label(&self, record: &[Value], name: &str) -> Option<u32> {
        let json = match record[5].as_u64() {
            Some(slot) => expand(&self.templates[&slot], text(&record[6])),
            None => text(&record[6]).into(),
        };
        json.split_once(&format!(r#""{name}":""#))?.1.split('"').next()?.parse().ok()
    }

    fn item(&self, record: &[Value]) -> Item {
        let content = self.label(record, "content");
        let (uid, version) = (text(&record[3]).parse().unwrap(), text(&record[4]).parse().unwrap());
        Item { uid, version, content: content.expect("an object lost its content") }
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}
