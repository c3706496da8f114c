//! JSON text that is written in every way the grammar allows, and damage to it.

use fastrand::Rng;

const TEXTS: &[&str] = &[
    "a",
    "web-1",
    "x y",
    "\\\"",
    "\\\\",
    "\\/",
    "\\n",
    "\\t",
    "\\u0000",
    "\\u00e9",
    "\\ud83c\\udf0a",
    "\\uD83C\\uDF0A",
    "é",
    "✓",
    "🌊",
    "{",
    "}]",
    ",:",
    "\u{7f}",
    "0123456789abcdef",
    "sha256:9f86d081884c7d659a2feaa0c55ad015",
];
const SCALARS: &[&str] = &[
    "true",
    "false",
    "null",
    "0",
    "-0",
    "7",
    "-12",
    "1.5",
    "0.25e3",
    "1E-2",
    "2e+10",
    "1e308",
    "1e-999",
    "0e999",
    "18446744073709551616",
];
const KEYS: &[&str] =
    &["a", "b", "c", "name", "kind", "metadata", "managedFields", "items", "type", "object", "é", ""];
const DAMAGE: &[&[u8]] = &[
    b"\"",
    b"\\",
    b"{",
    b"}",
    b"[",
    b"]",
    b",",
    b":",
    b" ",
    b"\t",
    b"\x00",
    b"\x0c",
    b"0",
    b"-",
    b".",
    b"e",
    b"e999",
    b"\\u12",
    b"\\ud800",
    b"\\udc00",
    b"\\x",
    b"null",
    b"\xc3",
    b"\xff",
    b"\xed\xa0\x80",
    b"\xc0\x80",
    b"\xef\xbb\xbf",
];

pub struct Writer {
    pub rng: Rng,
    spaced: bool,
}

impl Writer {
    pub fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        Self { spaced: rng.u8(..4) == 0, rng }
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.u32(..choices.len() as u32) as usize]
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.rng.u32(..bound as u32) as usize
    }

    pub fn path(&mut self) -> Vec<&'static str> {
        let start = self.pick(&["metadata", "spec", "status"]);
        std::iter::once(start).chain((0..self.below(3)).map(|_| self.pick(&KEYS[..3]))).collect()
    }

    pub fn string(&mut self) -> String {
        format!("\"{}\"", (0..self.below(5)).map(|_| self.pick(TEXTS)).collect::<String>())
    }

    pub fn value(&mut self, depth: usize) -> String {
        match self.below(if depth == 0 { 2 } else { 5 }) {
            0 => self.pick(SCALARS).into(),
            1 => self.string(),
            2 => {
                let elements = (0..self.below(4)).map(|_| self.value(depth - 1)).collect();
                self.array(elements)
            }
            _ => {
                let members = self.members(KEYS, depth - 1);
                self.object(members)
            }
        }
    }

    /// Nested past the 63 levels that the scanner holds in one word.
    pub fn deep_value(&mut self) -> String {
        (0..self.below(120)).fold(self.value(1), |inner, _| match self.rng.bool() {
            true => self.array(vec![inner]),
            false => self.object(vec![("a", inner)]),
        })
    }

    pub fn array(&mut self, elements: Vec<String>) -> String {
        let elements: Vec<_> = elements.into_iter().map(|element| self.pad(element)).collect();
        format!("[{}]", self.pad(elements.join(",")))
    }

    /// In any order, and with a key's first letter sometimes escaped.
    pub fn object(&mut self, mut members: Vec<(&str, String)>) -> String {
        let mut written = Vec::new();
        while !members.is_empty() {
            let (key, value) = members.swap_remove(self.below(members.len()));
            let key = match key.bytes().next() {
                Some(first @ ..0x80) if self.below(8) == 0 => format!("\"\\u{first:04x}{}\"", &key[1..]),
                _ => format!("\"{key}\""),
            };
            written.push(format!("{}:{}", self.pad(key), self.pad(value)));
        }
        format!("{{{}}}", self.pad(written.join(",")))
    }

    pub fn kube_object(&mut self, name: &str, version: usize) -> String {
        let mut metadata = self.members(&["a", "b", "managedFields"], 2);
        metadata.push(("name", format!("\"{name}\"")));
        metadata.push(("uid", self.pick(&["\"u1\"", "\"u1\"", "\"u\\u00e9\""]).into()));
        metadata.push(("resourceVersion", format!("\"{version}\"")));
        if self.rng.bool() {
            metadata.push(("namespace", self.pick(&["\"n\"", "\"\"", "null"]).into()));
        }
        let mut members = self.members(&["spec", "status", "name", "managedFields"], 3);
        members.push(("metadata", self.object(metadata)));
        if self.rng.bool() {
            members.extend([("kind", "\"Pod\"".into()), ("apiVersion", "\"v1\"".into())]);
        }
        self.object(members)
    }

    /// Leaves half of the texts as they are.
    pub fn damage(&mut self, text: String) -> Vec<u8> {
        let mut bytes = text.into_bytes();
        for _ in 0..self.pick(&[0, 0, 0, 1, 1, 3]) {
            let at = self.below(bytes.len() + 1);
            let end = (at + self.pick(&[0, 0, 1, 1, 4, usize::MAX / 2])).min(bytes.len());
            let insert = if self.below(4) == 0 { b"" } else { self.pick(DAMAGE) };
            bytes.splice(at..end, insert.iter().copied());
        }
        bytes
    }

    /// `text` with some strings and numbers changed, as a workload's next pod has.
    pub fn sibling(&mut self, text: &str) -> String {
        let mut text = text.to_string();
        for _ in 0..self.below(6) {
            let old = self.pick(&["a", "1", "7", "0", "web-1", "u1", "Pod", "n", "name", "true", "\"\""]);
            let places: Vec<_> = text.match_indices(old).map(|(at, _)| at).collect();
            let new = [self.pick(TEXTS), self.pick(SCALARS), self.pick(KEYS), "", "2"];
            if !places.is_empty() {
                let at = self.pick(&places);
                text.replace_range(at..at + old.len(), self.pick(&new));
            }
        }
        text
    }

    pub fn split<'a>(&mut self, mut bytes: &'a [u8]) -> Vec<&'a [u8]> {
        let most = self.pick(&[2, 8, 64, 1024]);
        let mut chunks = Vec::new();
        while !bytes.is_empty() {
            let (chunk, rest) = bytes.split_at(self.below(most).min(bytes.len()));
            chunks.push(chunk);
            bytes = rest;
        }
        chunks
    }

    fn members(&mut self, keys: &[&'static str], depth: usize) -> Vec<(&'static str, String)> {
        let chosen: Vec<_> = keys.iter().filter(|_| self.below(keys.len()) < 3).collect();
        chosen.into_iter().map(|&key| (key, self.value(depth))).collect()
    }

    fn pad(&mut self, text: String) -> String {
        let mut space = || if self.spaced { self.pick(&["", "", " ", "\t ", "\r"]) } else { "" };
        format!("{}{text}{}", space(), space())
    }
}
