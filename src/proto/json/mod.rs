//! JSON as bytes: validated in one pass, and never built into a tree.

mod lookup;
mod rare;
mod scan;
pub mod simd;
mod write;

pub use lookup::{find, find_count, find_text};
pub use scan::{Key, Scanner};
pub use write::{push_compact, push_escaped, push_number, push_string};

/// Why some bytes gave no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    /// The input ends inside a value.
    Incomplete,
    Syntax,
    /// Valid JSON, but not what the Kubernetes API sends in this place.
    Unexpected,
    TooDeep,
    TooLarge,
}

pub type Result<T> = std::result::Result<T, Error>;

/// The most nesting that a caller may allow. It bounds the scanner's own recursion.
pub const MAX_DEPTH: usize = 10_000;
