//! The loop that feeds a watcher from a transport, and the Rust API that runs it over `fetch`.

mod driver;
#[cfg(feature = "stream")]
pub(crate) mod stream;
mod transport;

pub use driver::Driver;
pub use transport::{Connection, Input, Transport};
