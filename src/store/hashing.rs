//! The hash behind the store's maps. The standard one is slower, and has no seed in wasm.

use std::hash::{BuildHasher, Hasher};
use xxhash_rust::xxh64::xxh64;

#[derive(Clone, Copy)]
pub struct Seeded(pub u64);

impl Hasher for Seeded {
    fn write(&mut self, bytes: &[u8]) {
        self.0 = xxh64(bytes, self.0);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

impl BuildHasher for Seeded {
    type Hasher = Self;

    fn build_hasher(&self) -> Self {
        *self
    }
}
