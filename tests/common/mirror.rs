//! The other side of the store's batches, written apart from the TypeScript one.

#[path = "delta.rs"]
mod delta;

use delta::expand;
use kubetide::store::Op;
use serde_json::Value;
use std::collections::{BTreeMap, HashMap};

#[derive(Default)]
pub struct Mirror {
    /// By `namespace/name`.
    pub objects: BTreeMap<String, Value>,
    pub cells: BTreeMap<String, Value>,
    pub columns: Option<Value>,
    /// Such as `ADDED a`.
    pub events: Vec<String>,
    /// The bytes of every template and packed object so far.
    pub packed_bytes: usize,
    templates: HashMap<u64, String>,
}

impl Mirror {
    pub fn apply(&mut self, batch: &str) {
        assert!(batch.is_ascii());
        for record in serde_json::from_str::<Vec<Vec<Value>>>(batch).unwrap() {
            let is = |op: Op| record[0] == op as u64;
            let text = |field: usize| record[field].as_str().unwrap();
            if is(Op::Template) {
                self.packed_bytes += text(2).len();
                self.templates.insert(record[1].as_u64().unwrap(), text(2).into());
            } else if is(Op::Columns) {
                self.columns = serde_json::from_str(text(1)).ok();
            } else if is(Op::Cleared) {
                self.objects.clear();
            } else if is(Op::Deleted) || is(Op::Vanished) {
                assert!(self.objects.remove(&format!("{}/{}", text(1), text(2))).is_some());
                self.events.push(format!("DELETED {}", text(2)));
            } else if is(Op::Added) || is(Op::Modified) {
                let key = format!("{}/{}", text(1), text(2));
                let object = self.unpack(&record);
                self.cells.insert(key.clone(), serde_json::from_str(text(7)).unwrap_or_default());
                let known = self.objects.insert(key, object).is_some();
                assert!(is(Op::Modified) || !known, "{} was added twice", text(2));
                self.events.push(format!("{} {}", if is(Op::Added) { "ADDED" } else { "MODIFIED" }, text(2)));
            }
        }
    }

    fn unpack(&mut self, record: &[Value]) -> Value {
        let packed = record[6].as_str().unwrap();
        self.packed_bytes += packed.len();
        let json = record[5].as_u64().map_or(packed.into(), |slot| expand(&self.templates[&slot], packed));
        let mut object: Value = serde_json::from_str(&json).unwrap();
        for (field, value) in ["namespace", "name", "uid", "resourceVersion"].into_iter().zip(&record[1..]) {
            if value != "" {
                object["metadata"][field] = value.clone();
            }
        }
        object
    }
}
