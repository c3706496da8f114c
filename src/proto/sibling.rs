//! Reads an object by comparing it with a sibling that was read in full.
//!
//! A list is in name order, so a workload's pods come together, and they differ in a few dozen
//! strings and numbers. Bytes that equal valid JSON in the same place are valid too. So only the
//! differences need scanning, and the sibling tells where each of them belongs. Any other
//! difference gives `None`, and the object is read in full.

use super::json::{Scanner, simd};
use super::object::Object;
use super::trimmed::{Place, Span};

/// Larger objects seldom have siblings, and are not worth a copy.
pub const MAX_BYTES: usize = 64 << 10;

/// The longest end of a name in which siblings differ, such as a generated suffix.
const SUFFIX_BYTES: usize = 6;

pub struct Sibling {
    /// Compact and in ASCII, so that `members` holds exact copies of its parts.
    text: Vec<u8>,
    /// Its strings, and apart from them its members.
    fields: Object,
    members: Vec<u8>,
    /// From the start of `text`: whole values at first, and once it is used, their strings and numbers.
    spans: Vec<Span>,
    split: bool,
}

impl Sibling {
    pub fn new(text: &[u8], object: &Object, spans: Vec<Span>) -> Self {
        let mut fields = object.clone();
        Self { text: text.into(), members: std::mem::take(&mut fields.members), fields, spans, split: false }
    }

    /// The object at the start of `input`, and its length.
    pub fn read_alike(&mut self, input: &[u8]) -> Option<(Object, usize)> {
        if !self.split {
            // Splitting costs a scan, and in a stream of changes the next object is seldom related.
            let differs = simd::common_prefix(input, &self.text);
            (simd::position(&self.text, differs, b'"') - differs <= SUFFIX_BYTES).then_some(())?;
            self.spans = tokens(&self.text, &self.spans);
            self.split = true;
        }
        let old = &self.members;
        let mut object = Object { members: Vec::with_capacity(old.len() + 64), ..self.fields.clone() };
        // How far the input, the sibling's text and its members have been accounted for.
        let (mut at, mut compared, mut copied) = (0, 0, 0);
        let mut tokens = self.spans.iter();
        loop {
            let differs = compared + simd::common_prefix(&input[at..], &self.text[compared..]);
            if differs == self.text.len() {
                simd::append(&mut object.members, &old[copied..]);
                return Some((object, at + differs - compared));
            }
            // A number that has grown differs just past its end.
            let token = tokens.find(|token| token.end >= differs).filter(|token| token.start <= differs)?;
            at += token.start - compared;
            let value = like_token(&input[at..], self.text[token.start])?;
            match token.place {
                Place::Dropped => {}
                Place::Field(field) => {
                    Scanner::new(value, 0).text().ok()?.as_ref().clone_into(object.field(field))
                }
                Place::Members(offset) => {
                    simd::append(&mut object.members, &old[copied..offset]);
                    simd::append(&mut object.members, value);
                    copied = offset + token.end - token.start;
                }
            }
            (at, compared) = (at + value.len(), token.end);
        }
    }
}

/// The string or number at the start of `input`, if it is valid and of the kind that `first` begins.
#[inline(always)]
fn like_token(input: &[u8], first: u8) -> Option<&[u8]> {
    let start = *input.first()?;
    if first == b'"' && start == b'"' {
        let stop = simd::string_stop(input, 1);
        if input.get(stop) == Some(&b'"') {
            return Some(&input[..=stop]);
        }
    } else if !is_number(first) || !is_number(start) {
        return None;
    }
    let mut scanner = Scanner::new(input, 0);
    scanner.value().ok().filter(|_| !scanner.irregular)
}

fn is_number(first: u8) -> bool {
    first == b'-' || first.is_ascii_digit()
}

/// The strings, keys included, and the numbers within `values`.
fn tokens(text: &[u8], values: &[Span]) -> Vec<Span> {
    let mut tokens = Vec::with_capacity(text.len() / 8);
    for value in values {
        let mut start = value.start;
        while start < value.end {
            let first = text[start];
            let token =
                if first == b'"' || is_number(first) { like_token(&text[start..], first) } else { None };
            let end = start + token.map_or(1, <[u8]>::len);
            if token.is_some() {
                let place = match value.place {
                    Place::Members(offset) => Place::Members(offset + start - value.start),
                    place => place,
                };
                tokens.push(Span { start, end, place });
            }
            start = end;
        }
    }
    tokens
}
