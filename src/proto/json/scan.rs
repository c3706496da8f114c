//! A validating cursor over JSON text. It accepts what serde_json accepts.

use super::error::{Error, Result};
use super::scalars::{escape, scalar_end, unescape};
use super::simd;
use std::borrow::Cow;

/// The most nesting that a caller may allow. It bounds the scanner's own recursion.
pub const MAX_DEPTH: usize = 10_000;

pub struct Scanner<'a> {
    bytes: &'a [u8],
    at: usize,
    /// How many more containers may be opened.
    room: usize,
    /// A container has just been opened, so no comma is due.
    pub opened: bool,
    /// Whitespace or a character outside ASCII has been passed.
    pub irregular: bool,
}

pub struct Key<'a> {
    /// As written, quotes included.
    pub raw: &'a [u8],
    pub name: Cow<'a, str>,
}

impl<'a> Scanner<'a> {
    pub fn new(bytes: &'a [u8], max_depth: usize) -> Self {
        Self { bytes, at: 0, room: max_depth, opened: false, irregular: false }
    }

    pub fn position(&self) -> usize {
        self.at
    }

    pub fn since(&self, start: usize) -> &'a [u8] {
        self.bytes.get(start..self.at).unwrap_or_default()
    }

    pub fn rest(&self) -> &'a [u8] {
        self.bytes.get(self.at..).unwrap_or_default()
    }

    /// A scanner of the rest, at this depth.
    pub fn fork(&self) -> Self {
        Self::new(self.rest(), self.room)
    }

    /// Passes a value that has been validated by other means.
    pub fn pass(&mut self, length: usize) {
        self.at += length;
    }

    /// The first byte of the next token.
    pub fn peek(&mut self) -> Result<u8> {
        let (byte, at) = self.token(self.at)?;
        self.at = at;
        Ok(byte)
    }

    /// Checks that only whitespace is left.
    pub fn finish(&mut self) -> Result<()> {
        self.peek().map_or(Ok(()), |_| Err(Error::Syntax))
    }

    /// Steps into the object or array that `bracket` opens.
    pub fn enter(&mut self, bracket: u8) -> Result<()> {
        if self.peek()? != bracket {
            return Err(Error::Unexpected);
        }
        self.room = self.room.checked_sub(1).ok_or(Error::TooDeep)?;
        self.at += 1;
        self.opened = true;
        Ok(())
    }

    /// Steps to the next element, or out of the array.
    pub fn next_element(&mut self) -> Result<bool> {
        self.next_before(b']')
    }

    /// Steps to the next member's value, or out of the object.
    pub fn next_key(&mut self) -> Result<Option<Key<'a>>> {
        if !self.next_before(b'}')? {
            return Ok(None);
        }
        if self.peek()? != b'"' {
            return Err(Error::Syntax);
        }
        let raw = self.string()?;
        self.at = self.expect(self.at, b':')?;
        Ok(Some(Key { raw, name: unquote(raw)? }))
    }

    /// Reads a string. `null` counts as an empty one, as it does to Go.
    pub fn text(&mut self) -> Result<Cow<'a, str>> {
        if self.peek()? == b'"' {
            return unquote(self.string()?);
        }
        match self.value()? {
            b"null" => Ok(Cow::Borrowed("")),
            _ => Err(Error::Unexpected),
        }
    }

    /// Validates the next value and returns its text.
    pub fn value(&mut self) -> Result<&'a [u8]> {
        self.peek()?;
        let start = self.at;
        self.at = self.value_end(start, self.room)?;
        Ok(self.since(start))
    }

    fn string(&mut self) -> Result<&'a [u8]> {
        let start = self.at;
        self.at = self.string_end(start + 1)?;
        Ok(self.since(start))
    }

    fn next_before(&mut self, closing: u8) -> Result<bool> {
        let byte = self.peek()?;
        let first = std::mem::take(&mut self.opened);
        if byte == closing {
            self.at += 1;
            self.room += 1;
            return Ok(false);
        }
        if !first {
            self.at = self.expect(self.at, b',')?;
        }
        Ok(true)
    }

    /// The hot loop. Open containers are bits in `stack`, 1 for an object, above a marker bit,
    /// so it recurses only once in 63 levels.
    fn value_end(&mut self, mut at: usize, mut room: usize) -> Result<usize> {
        let mut stack: u64 = 1;
        loop {
            let (byte, start) = self.token(at)?;
            if byte == b'"' {
                at = self.string_end(start + 1)?;
            } else if byte != b'{' && byte != b'[' {
                at = scalar_end(self.bytes, start)?;
            } else if room == 0 {
                return Err(Error::TooDeep);
            } else if stack >> 63 == 1 {
                at = self.value_end(start, room)?;
            } else {
                let (next, inner) = self.token(start + 1)?;
                // In ASCII each closing bracket is two after its opening one.
                if next != byte + 2 {
                    stack = stack << 1 | u64::from(byte == b'{');
                    room -= 1;
                    at = if byte == b'{' { self.key_end(inner)? } else { inner };
                    continue;
                }
                at = inner + 1;
            }
            loop {
                if stack == 1 {
                    return Ok(at);
                }
                let (byte, start) = self.token(at)?;
                let in_object = stack & 1 == 1;
                if byte == b',' {
                    at = if in_object { self.key_end(start + 1)? } else { start + 1 };
                    break;
                }
                if byte != if in_object { b'}' } else { b']' } {
                    return Err(Error::Syntax);
                }
                (at, stack, room) = (start + 1, stack >> 1, room + 1);
            }
        }
    }

    #[inline(always)]
    fn key_end(&mut self, at: usize) -> Result<usize> {
        let at = self.expect(at, b'"')?;
        let at = self.string_end(at)?;
        self.expect(at, b':')
    }

    #[inline(always)]
    fn expect(&mut self, at: usize, wanted: u8) -> Result<usize> {
        let (byte, at) = self.token(at)?;
        if byte == wanted { Ok(at + 1) } else { Err(Error::Syntax) }
    }

    #[inline(always)]
    fn token(&mut self, mut at: usize) -> Result<(u8, usize)> {
        loop {
            let byte = *self.bytes.get(at).ok_or(Error::Incomplete)?;
            if byte > b' ' || !matches!(byte, b' ' | b'\t' | b'\n' | b'\r') {
                return Ok((byte, at));
            }
            self.irregular = true;
            at += 1;
        }
    }

    #[inline(always)]
    fn string_end(&mut self, mut at: usize) -> Result<usize> {
        loop {
            at = simd::string_stop(self.bytes, at);
            if self.bytes.get(at) == Some(&b'"') {
                return Ok(at + 1);
            }
            at = self.special_end(at)?;
        }
    }

    /// Passes an escape, or a run of multi-byte characters.
    #[inline(never)]
    fn special_end(&mut self, at: usize) -> Result<usize> {
        let rest = self.bytes.get(at..).unwrap_or_default();
        match rest {
            [] => Err(Error::Incomplete),
            [b'\\', b'"' | b'\\' | b'n', ..] => Ok(at + 2),
            [b'\\', ..] => Ok(at + escape(rest)?.1),
            [0x80..=0xFF, ..] => {
                self.irregular = true;
                let run = rest.iter().position(u8::is_ascii).ok_or(Error::Incomplete)?;
                str::from_utf8(&rest[..run]).map_or(Err(Error::Syntax), |_| Ok(at + run))
            }
            _ => Err(Error::Syntax),
        }
    }
}

fn unquote(raw: &[u8]) -> Result<Cow<'_, str>> {
    let inner = raw.get(1..raw.len() - 1).unwrap_or_default();
    match simd::plain_text(inner) {
        Some(text) => Ok(Cow::Borrowed(text)),
        None => unescape(inner).map(Cow::Owned),
    }
}
