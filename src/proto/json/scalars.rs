//! Escapes, numbers and the three words.
//!
//! serde_json could read the rare ones, but it would be a tenth of the wasm.

use super::error::{Error, Result};

/// The first digits of the least number that rounds past the largest double, which is about 1.8e308.
const OVERFLOW_DIGITS: &[u8] = b"17976931348623158079";
const OVERFLOW_EXPONENT: i32 = 308;

fn byte_at(bytes: &[u8], at: usize) -> Result<u8> {
    bytes.get(at).copied().ok_or(Error::Incomplete)
}

/// The character that the escape at the start of `text` stands for, and the escape's length.
pub fn escape(text: &[u8]) -> Result<(char, usize)> {
    let (code, length) = match byte_at(text, 1)? {
        mark @ (b'"' | b'\\' | b'/') => (mark.into(), 2),
        b'b' => (8, 2),
        b't' => (9, 2),
        b'n' => (10, 2),
        b'f' => (12, 2),
        b'r' => (13, 2),
        _ => match code_unit(text, 0)? {
            high @ 0xD800..0xDC00 => match code_unit(text, 6)? {
                low @ 0xDC00..0xE000 => (0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00), 12),
                _ => return Err(Error::Syntax),
            },
            unit => (unit, 6),
        },
    };
    Ok((char::from_u32(code).ok_or(Error::Syntax)?, length))
}

/// The text that the inside of a string stands for.
pub fn unescape(inside: &[u8]) -> Result<String> {
    let (mut text, mut rest) = (Vec::new(), inside);
    while let [byte, after @ ..] = rest {
        if *byte == b'\\' {
            let (character, length) = escape(rest)?;
            text.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
            rest = rest.get(length..).unwrap_or_default();
        } else {
            text.push(*byte);
            rest = after;
        }
    }
    String::from_utf8(text).map_err(|_| Error::Syntax)
}

/// The value of the `\uXXXX` at `at`.
fn code_unit(bytes: &[u8], at: usize) -> Result<u32> {
    let digits = word_end(bytes, at, b"\\u")?;
    (digits..digits + 4).try_fold(0, |unit, i| {
        Ok(unit << 4 | char::from(byte_at(bytes, i)?).to_digit(16).ok_or(Error::Syntax)?)
    })
}

fn word_end(bytes: &[u8], at: usize, word: &[u8]) -> Result<usize> {
    for (i, &wanted) in word.iter().enumerate() {
        if byte_at(bytes, at + i)? != wanted {
            return Err(Error::Syntax);
        }
    }
    Ok(at + word.len())
}

/// Where the number or the word at `at` ends.
#[inline(never)]
pub fn scalar_end(bytes: &[u8], at: usize) -> Result<usize> {
    match byte_at(bytes, at)? {
        b't' => word_end(bytes, at, b"true"),
        b'f' => word_end(bytes, at, b"false"),
        b'n' => word_end(bytes, at, b"null"),
        _ => number_end(bytes, at),
    }
}

/// A number that touches the end of the input may go on, so it is incomplete.
fn number_end(bytes: &[u8], start: usize) -> Result<usize> {
    let first = start + usize::from(byte_at(bytes, start)? == b'-');
    let point = if byte_at(bytes, first)? == b'0' { first + 1 } else { digits_end(bytes, first)? };
    let digits = if byte_at(bytes, point)? == b'.' { digits_end(bytes, point + 1)? } else { point };
    let (mut end, mut exponent) = (digits, 0);
    if byte_at(bytes, digits)? | 0x20 == b'e' {
        let sign = byte_at(bytes, digits + 1)?;
        let from = digits + 1 + usize::from(matches!(sign, b'+' | b'-'));
        end = digits_end(bytes, from)?;
        let add_digit = |sum: i32, digit: &u8| sum.saturating_mul(10).saturating_add((digit - b'0').into());
        exponent = bytes[from..end].iter().fold(0, add_digit) * if sign == b'-' { -1 } else { 1 };
    }
    let first_exponent = exponent.saturating_add((point - first - 1) as i32);
    // `JSON.parse` would quietly make it Infinity.
    if first_exponent >= OVERFLOW_EXPONENT && overflows(&bytes[first..digits], first_exponent) {
        return Err(Error::Syntax);
    }
    Ok(end)
}

/// Whether a number is too large for a double. Its first digit stands for a multiple of 10 to `first_exponent`.
#[cold]
fn overflows(mantissa: &[u8], first_exponent: i32) -> bool {
    let digits = || mantissa.iter().filter(|byte| byte.is_ascii_digit());
    let Some(zeros) = digits().position(|&digit| digit != b'0') else { return false };
    let by_exponent = (first_exponent - zeros as i32).cmp(&OVERFLOW_EXPONENT);
    by_exponent.then_with(|| digits().skip(zeros).cmp(OVERFLOW_DIGITS)).is_ge()
}

fn digits_end(bytes: &[u8], start: usize) -> Result<usize> {
    let mut at = start;
    while byte_at(bytes, at)?.is_ascii_digit() {
        at += 1;
    }
    if at == start { Err(Error::Syntax) } else { Ok(at) }
}
