//! Chooses the template that each object is packed against.
//!
//! Objects whose names share a stem, such as a workload's pods, form a family. A new family
//! borrows the newest template, and gets its own once borrowing has cost more than one would.

use super::batch::{Batch, Op};
use super::delta::Template;
use super::hashing::Seeded;
use crate::proto::Object;
use std::collections::HashMap;
use xxhash_rust::xxh64::xxh64;

/// A larger object is not packed.
pub const MAX_BYTES: usize = u16::MAX as usize;
/// Past either bound all is forgotten. Objects that are already packed keep their template's text.
const MAX_FAMILIES: usize = 16_384;
const MAX_TOTAL_BYTES: usize = 16 << 20;

struct Family {
    slot: usize,
    owns_slot: bool,
    /// The bytes of the poor deltas since its template was chosen.
    waste: usize,
}

pub struct Templates {
    slots: Vec<Template>,
    total_bytes: usize,
    families: HashMap<u64, Family, Seeded>,
    delta: Vec<u8>,
}

impl Templates {
    pub fn new(seed: u64) -> Self {
        Self {
            slots: Vec::new(),
            total_bytes: 0,
            families: HashMap::with_hasher(Seeded(seed)),
            delta: Vec::new(),
        }
    }

    /// The slot and the delta for `json`, or no slot and `json` itself. A new template is
    /// announced in `batch`.
    pub fn pack<'a>(
        &'a mut self,
        object: &Object,
        json: &'a [u8],
        batch: &mut Batch,
    ) -> (Option<u64>, &'a [u8]) {
        if json.len() > MAX_BYTES {
            return (None, json);
        }
        if self.families.len() >= MAX_FAMILIES || self.total_bytes > MAX_TOTAL_BYTES {
            self.families.clear();
            self.slots.clear();
            self.total_bytes = 0;
        }
        let newest = Family { slot: self.slots.len().saturating_sub(1), owns_slot: false, waste: 0 };
        let family = self.families.entry(family_key(object)).or_insert(newest);
        self.delta.clear();
        if let Some(template) = self.slots.get(family.slot) {
            template.diff(json, &mut self.delta);
            if self.delta.len() > json.len() / 6 {
                family.waste += self.delta.len();
            }
            // A family that fits its own template poorly may fit no other, so that changes seldom.
            if family.waste <= json.len() * if family.owns_slot { 4 } else { 1 } {
                return (Some(family.slot as u64), &self.delta);
            }
        }

        let template = Template::new(json);
        self.delta.clear();
        template.diff(json, &mut self.delta);
        self.total_bytes += template.size();
        if family.owns_slot {
            self.total_bytes -= std::mem::replace(&mut self.slots[family.slot], template).size();
        } else {
            family.slot = self.slots.len();
            self.slots.push(template);
        }
        (family.owns_slot, family.waste) = (true, 0);
        batch.record(Op::Template).number(Some(family.slot as u64)).bytes(json);
        (Some(family.slot as u64), &self.delta)
    }
}

fn family_key(object: &Object) -> u64 {
    let name = object.name.as_bytes();
    let stem = name.iter().rposition(|&byte| byte == b'-').unwrap_or(name.len());
    xxh64(&name[..stem], xxh64(object.namespace.as_bytes(), 0))
}
