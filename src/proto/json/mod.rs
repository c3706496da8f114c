//! JSON as bytes: validated in one pass, and never built into a tree.

mod error;
mod lookup;
mod scalars;
mod scan;
pub mod simd;
mod write;

pub use error::{Error, Result};
pub use lookup::{find, find_count, find_text};
pub use scan::{Key, MAX_DEPTH, Scanner};
pub use write::{push_compact, push_escaped, push_number, push_string};
