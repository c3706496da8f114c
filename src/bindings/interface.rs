//! Declares a JavaScript object once, for both compilers, so that a mismatch fails the build.

use wasm_bindgen::prelude::*;

/// These aliases make a Rust type's name valid in TypeScript.
#[wasm_bindgen(typescript_custom_section)]
const RUST_TYPES: &str = "
type bool = boolean;
type f64 = number;
type u16 = number;
type u32 = number;
type String = string;
type Text = string;
type Buffer = Uint8Array;
type Option<T> = T | undefined;
";

pub type Text<'a> = &'a str;
/// A view of wasm memory, which is good only during the call.
pub type Buffer<'a> = &'a mut [u8];

/// Gives an imported Rust type and a TypeScript interface of one name. A member is either
/// `get rust_name as jsName: Type;` or `fn name(argument: Type) -> Type;`.
macro_rules! interface {
    (
        $(#[$doc:meta])* $name:ident $ts_name:literal {
            $($(#[$get_doc:meta])* get $getter:ident as $field:ident: $field_type:ty;)*
            $(;$($(#[$fn_doc:meta])* fn $method:ident($($argument:ident: $argument_type:ty),*) $(-> $result:ty)?;)*)?
        }
    ) => {
        #[wasm_bindgen]
        extern "C" {
            $(#[$doc])*
            #[wasm_bindgen(typescript_type = $ts_name)]
            pub type $name;
            $($(#[$get_doc])* #[wasm_bindgen(method, getter, js_name = $field)] pub fn $getter(this: &$name) -> $field_type;)*
            $($($(#[$fn_doc])* #[wasm_bindgen(method)] pub fn $method(this: &$name, $($argument: $argument_type),*) $(-> $result)?;)*)?
        }

        #[wasm_bindgen(typescript_custom_section)]
        const DECLARATION: &str = concat!(
            "export interface ", $ts_name, " {\n",
            $("  readonly ", stringify!($field: $field_type), ";\n",)*
            $($("  readonly ", stringify!($method: ($($argument: $argument_type),*)), " => ", interface!(@result $($result)?), ";\n",)*)?
            "}"
        );
    };
    (@result) => { "void" };
    (@result $result:ty) => { stringify!($result) };
}

/// Gives a Rust enum and a TypeScript union of strings. With `for`, it must have every variant of
/// that enum, and can be made from it.
macro_rules! names {
    ($name:ident { $($variant:ident = $text:literal,)* }) => {
        #[wasm_bindgen(skip_typescript)]
        pub enum $name {
            $($variant = $text,)*
        }

        #[wasm_bindgen(typescript_custom_section)]
        const DECLARATION: &str = concat!("export type ", stringify!($name), " =", $(" | ", stringify!($text),)* ";");
    };
    ($name:ident for $source:ident { $($variant:ident = $text:literal,)* }) => {
        names!($name { $($variant = $text,)* });

        impl From<$source> for $name {
            fn from(value: $source) -> Self {
                match value {
                    $($source::$variant => Self::$variant,)*
                }
            }
        }
    };
}

pub(super) use {interface, names};
