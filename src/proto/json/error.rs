//! Why some bytes gave no value.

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
