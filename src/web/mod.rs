//! The loop that feeds a watcher from a transport.

mod driver;
mod transport;

pub use driver::Driver;
pub use transport::{Connection, Input, Transport};
