//! Byte searches, sixteen bytes at a time.

type Block = [u8; 16];

/// The first byte from `at` on that a string cannot hold as plain ASCII, or the length.
#[inline(always)]
pub fn string_stop(bytes: &[u8], at: usize) -> usize {
    search(bytes, at, masks::stops, is_stop)
}

/// The first `byte` from `at` on, or the length.
#[inline(always)]
pub fn position(bytes: &[u8], at: usize, byte: u8) -> usize {
    search(bytes, at, |block| masks::equal(block, &[byte; 16]), |b| b == byte)
}

/// How many leading bytes `a` and `b` share.
#[inline(always)]
pub fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    let mut at = 0;
    while let (Some(x), Some(y)) = (block(a, at), block(b, at)) {
        let same = masks::equal(x, y);
        if same != u16::MAX {
            return at + same.trailing_ones() as usize;
        }
        at += 16;
    }
    while a.get(at).is_some_and(|x| Some(x) == b.get(at)) {
        at += 1;
    }
    at
}

#[inline(always)]
fn is_stop(byte: u8) -> bool {
    byte == b'"' || byte == b'\\' || !(0x20..0x80).contains(&byte)
}

#[inline(always)]
fn block(bytes: &[u8], at: usize) -> Option<&Block> {
    bytes.get(at..)?.first_chunk()
}

#[inline(always)]
fn search(bytes: &[u8], mut at: usize, wide: impl Fn(&Block) -> u16, narrow: impl Fn(u8) -> bool) -> usize {
    while let Some(block) = block(bytes, at) {
        let hits = u32::from(wide(block));
        if hits != 0 {
            return at + hits.trailing_zeros() as usize;
        }
        at += 16;
    }
    while bytes.get(at).is_some_and(|&byte| !narrow(byte)) {
        at += 1;
    }
    at
}

#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
mod masks {
    use super::Block;
    use std::arch::wasm32::*;

    #[inline(always)]
    fn load(block: &Block) -> v128 {
        // SAFETY: the reference covers the sixteen bytes read, and this load needs no alignment.
        unsafe { v128_load(block.as_ptr().cast()) }
    }

    #[inline(always)]
    pub fn stops(block: &Block) -> u16 {
        let bytes = load(block);
        let marks = v128_or(i8x16_eq(bytes, u8x16_splat(b'"')), i8x16_eq(bytes, u8x16_splat(b'\\')));
        // Compared as signed, the bytes of a multi-byte character are below a space too.
        i8x16_bitmask(v128_or(marks, i8x16_lt(bytes, i8x16_splat(0x20))))
    }

    #[inline(always)]
    pub fn equal(a: &Block, b: &Block) -> u16 {
        i8x16_bitmask(i8x16_eq(load(a), load(b)))
    }
}

#[cfg(not(all(target_arch = "wasm32", target_feature = "simd128")))]
mod masks {
    use super::{Block, is_stop};

    pub fn stops(block: &Block) -> u16 {
        (0..16).fold(0, |mask, i| mask | u16::from(is_stop(block[i])) << i)
    }

    pub fn equal(a: &Block, b: &Block) -> u16 {
        (0..16).fold(0, |mask, i| mask | u16::from(a[i] == b[i]) << i)
    }
}
