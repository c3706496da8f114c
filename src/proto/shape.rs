//! Which parts of an object are kept: the `select` option as a tree.

use super::json::{Key, Result, Scanner};
use super::trimmed::Trimmed;

/// Deeper than this, a value is kept whole, which bounds the recursion.
const MAX_NESTING: usize = 128;

#[derive(Clone, Debug, Default)]
pub enum Shape {
    #[default]
    Whole,
    Fields(Vec<(String, Shape)>),
}

impl Shape {
    pub const NOTHING: Shape = Shape::Fields(Vec::new());

    /// Keeps all that is at `path`, too.
    pub fn keep<S: AsRef<str>>(&mut self, path: &[S]) {
        let mut shape = self;
        for name in path.iter().take(MAX_NESTING).map(S::as_ref) {
            let Shape::Fields(fields) = shape else { return };
            let index = fields.iter().position(|(known, _)| known == name).unwrap_or(fields.len());
            if index == fields.len() {
                fields.push((name.into(), Shape::NOTHING));
            }
            shape = &mut fields[index].1;
        }
        *shape = Shape::Whole;
    }

    pub(super) fn field(&self, name: &str) -> Option<&Shape> {
        match self {
            Shape::Whole => Some(self),
            Shape::Fields(fields) => fields.iter().find(|(known, _)| known == name).map(|(_, shape)| shape),
        }
    }

    /// Passes the value of `key`, and appends the member if this shape keeps any of it.
    ///
    /// A member that leads to nothing selected is left out. Otherwise an unselected label could
    /// make `"labels":{}` appear, and that would look like a change.
    pub(super) fn copy_member(
        &self,
        key: &Key,
        from: &mut Scanner,
        out: &mut Trimmed,
        nesting: usize,
    ) -> Result<()> {
        let Some(shape) = self.field(&key.name) else {
            return out.skip(from);
        };
        let (length, first_span) = (out.members.len(), out.spans.len());
        out.push_key(key);
        if !shape.copy(from, out, nesting)? {
            out.truncate(length, first_span);
        }
        Ok(())
    }

    /// Appends what is kept of the next value, and tells whether that is anything.
    fn copy(&self, from: &mut Scanner, out: &mut Trimmed, nesting: usize) -> Result<bool> {
        let whole = matches!(self, Shape::Whole) || nesting == MAX_NESTING;
        let bracket = from.peek()?;
        if whole || !matches!(bracket, b'{' | b'[') {
            return out.keep(from).map(|()| whole);
        }
        from.enter(bracket)?;
        out.members.push(bracket);
        let start = out.members.len();
        if bracket == b'{' {
            while let Some(key) = from.next_key()? {
                self.copy_member(&key, from, out, nesting + 1)?;
            }
            out.members.push(b'}');
            return Ok(out.members.len() > start + 1);
        }
        // Every element stays, so that indexes still line up with the full object's.
        while from.next_element()? {
            if out.members.len() > start {
                out.members.push(b',');
            }
            self.copy(from, out, nesting + 1)?;
        }
        out.members.push(b']');
        Ok(true)
    }
}
