//! `with!(base, field: value)` is `Type { field: value, ..base }`, which a `#[non_exhaustive]` type forbids.

macro_rules! with {
    ($base:expr, $($field:ident: $value:expr),+ $(,)?) => {{
        let mut value = $base;
        $(value.$field = $value;)+
        value
    }};
}
