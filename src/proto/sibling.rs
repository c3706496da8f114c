//! Reads an object by comparing it with a sibling that was read in full.
//!
//! A list is in name order, so a workload's pods come together, and they differ in a few dozen
//! strings and numbers. Bytes that equal valid JSON in the same place are valid too. So only those
//! holes need scanning, and the sibling tells where each of them belongs. Any other difference
//! gives `None`, and the object is read in full.

use super::json::{Error, Result, Scanner, simd};
use super::trimmed::{Object, Place, Span};

/// Larger objects seldom have siblings, and are not worth a copy.
pub const MAX_BYTES: usize = 64 << 10;

/// The longest end of a name in which siblings differ, such as a generated suffix.
const SUFFIX_BYTES: usize = 6;

/// An object that differs in more places is no sibling, and would be a better one to those after it.
const MAX_HOLES: usize = 128;

/// A string or number of the sibling in which some object has differed from it.
#[derive(Clone, Copy)]
struct Hole {
    start: usize,
    end: usize,
    span: usize,
    /// Where it ends in the object being read.
    input_end: usize,
}

pub struct Sibling {
    /// Compact and in ASCII, so that `members` holds exact copies of its parts.
    text: Vec<u8>,
    /// Its strings, and apart from them its members.
    fields: Object,
    members: Vec<u8>,
    /// The values of `text`, in order.
    spans: Vec<Span>,
    holes: Vec<Hole>,
}

impl Sibling {
    pub fn new(text: &[u8], object: &Object, spans: Vec<Span>) -> Self {
        let mut fields = object.clone();
        let members = std::mem::take(&mut fields.members);
        Self { text: text.into(), fields, members, spans, holes: Vec::new() }
    }

    /// The object at the start of `input`, and its length. It is `Incomplete` if the input is alike
    /// as far as it goes.
    pub fn read_alike(&mut self, input: &[u8]) -> Option<Result<(Object, usize)>> {
        if self.holes.is_empty() {
            // Finding the holes costs a scan, and in a stream of changes the next object is seldom related.
            let differs = simd::common_prefix(input, &self.text);
            (simd::position(&self.text, differs, b'"') - differs <= SUFFIX_BYTES).then_some(())?;
        }
        match self.compare(input)? {
            Ok(length) => Some(Ok((self.fill(input)?, length))),
            Err(error) => Some(Err(error)),
        }
    }

    /// The length of the input's object, if it is this text with other values in the holes.
    #[inline(never)]
    fn compare(&mut self, input: &[u8]) -> Option<Result<usize>> {
        // How far the input and the sibling's text have been accounted for.
        let (mut at, mut compared) = (0, 0);
        for index in 0..MAX_HOLES {
            let limit = self.holes.get(index).map_or(self.text.len(), |hole| hole.start);
            let differs = compared + simd::common_prefix(&input[at..], &self.text[compared..]);
            if differs < limit {
                if at + differs - compared == input.len() {
                    return Some(Err(Error::Incomplete));
                }
                self.holes.insert(index, self.hole_at(compared, differs)?);
            }
            let Some(hole) = self.holes.get_mut(index) else {
                return Some(Ok(at + limit - compared));
            };
            at += hole.start - compared;
            at += token_length(&input[at..], self.text[hole.start])?;
            (hole.input_end, compared) = (at, hole.end);
        }
        self.holes.clear();
        None
    }

    /// The string or number that holds `differs`. `from` is outside any.
    #[inline(never)]
    fn hole_at(&self, from: usize, differs: usize) -> Option<Hole> {
        // A number that has grown differs just past its end.
        let span = self.spans.partition_point(|span| span.end < differs);
        let earliest = self.spans.get(span)?.start.max(from);
        let mut start = earliest + last_opening_quote(self.text.get(earliest..=differs)?).unwrap_or(0);
        while start <= differs {
            match token_length(&self.text[start..], self.text[start]) {
                Some(length) if start + length >= differs => {
                    return Some(Hole { start, end: start + length, span, input_end: 0 });
                }
                length => start += length.unwrap_or(1),
            }
        }
        None
    }

    /// The sibling's object, with each value that has a hole taken from the input just compared.
    fn fill(&self, input: &[u8]) -> Option<Object> {
        let old = &self.members;
        let mut object = Object { members: Vec::with_capacity(old.len() + 64), ..self.fields.clone() };
        // The end of the last hole in each text, and how much of the old members is accounted for.
        let (mut at, mut compared, mut copied) = (0, 0, 0);
        for holes in self.holes.chunk_by(|a, b| a.span == b.span) {
            let last = holes.last()?;
            let span = self.spans[last.span];
            let value = &input[at + span.start - compared..last.input_end + span.end - last.end];
            match span.place {
                Place::Dropped => {}
                Place::Field(field) => {
                    Scanner::new(value, 0).text().ok()?.as_ref().clone_into(object.field(field))
                }
                Place::Members(offset) => {
                    simd::append(&mut object.members, &old[copied..offset]);
                    simd::append(&mut object.members, value);
                    copied = offset + span.end - span.start;
                }
            }
            (at, compared) = (last.input_end, last.end);
        }
        simd::append(&mut object.members, &old[copied..]);
        Some(object)
    }
}

/// The length of the string or number that starts `input`, if it is valid and of the kind that `first` begins.
#[inline(always)]
fn token_length(input: &[u8], first: u8) -> Option<usize> {
    let start = *input.first()?;
    if first == b'"' && start == b'"' {
        let stop = simd::string_stop(input, 1);
        if input.get(stop) == Some(&b'"') {
            return Some(stop + 1);
        }
    } else if !is_number(first) || !is_number(start) {
        return None;
    }
    let mut scanner = Scanner::new(input, 0);
    scanner.value().ok().filter(|_| !scanner.irregular).map(<[u8]>::len)
}

/// The last quote that is certain to open a string. In compact JSON an escaped quote comes after a
/// backslash, and a closing one before punctuation.
fn last_opening_quote(json: &[u8]) -> Option<usize> {
    let opens = |&[before, byte, after]: &[u8; 3]| {
        byte == b'"' && before != b'\\' && !matches!(after, b',' | b':' | b']' | b'}')
    };
    json.array_windows().rposition(opens).map(|window| window + 1)
}

fn is_number(first: u8) -> bool {
    first == b'-' || first.is_ascii_digit()
}
