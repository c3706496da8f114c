//! What a watcher needs of the place where its objects go.

use super::object::Object;

/// How an object compares with what the cache holds under its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Likeness {
    Same,
    OtherVersion,
    OtherUid,
    Absent,
}

pub trait Cache {
    /// A full state follows. It may be begun again before it ends.
    fn begin_list(&mut self);
    /// Whatever was not put since `begin_list` is gone.
    fn end_list(&mut self);
    fn put(&mut self, object: &Object);
    fn remove(&mut self, object: &Object);
    /// The kind itself is gone.
    fn clear(&mut self);
    /// If they differ from the last, every row counts as changed when it is next put.
    fn set_columns(&mut self, json: &[u8]);
    /// Every row counts as changed when it is next put, since its cells may have.
    fn forget_cells(&mut self);

    fn count(&self) -> usize;
    /// Whether the cached rows were printed for these columns. `None` if they came with none.
    fn fits_columns(&self, json: &[u8]) -> Option<bool>;
    fn likeness(&self, object: &Object) -> Likeness;
    /// Whether a cached object would come before this one in a list.
    fn holds_any_before(&self, object: &Object) -> bool;
}
