//! What a probe takes as an argument, and how it gets into registers.

#[doc(hidden)]
pub mod arguments;
#[cfg(target_pointer_width = "32")]
#[doc(hidden)]
pub mod block;
#[doc(hidden)]
pub mod by_size;
mod by_value;
#[doc(hidden)]
pub mod choice;
mod formatted;
#[doc(hidden)]
pub mod hold;
#[cfg(feature = "serde")]
mod json;
#[doc(hidden)]
pub mod layout;
#[doc(hidden)]
pub mod literal;
mod network;
#[doc(hidden)]
pub mod optional;
pub mod primitive;
mod reference;
mod scalars;
#[doc(hidden)]
pub mod text;
mod time;
mod verdict;
#[cfg(target_pointer_width = "32")]
#[doc(hidden)]
pub mod widened;

pub use by_value::ByValue;
pub use formatted::Formatted;
#[cfg(feature = "serde")]
pub use json::Json;
pub use primitive::{Primitive, Shape};

/// A value that a probe can deliver whole.
///
/// | Type | Slots | The tracer gets |
/// |---|---|---|
/// | integers up to 64 bits, `NonZero` of them | 1 | the value, with its size and sign |
/// | `bool`, `char` | 1 | 0 or 1; the code point |
/// | `f32`, `f64` | 1 | the bits |
/// | `u128`, `i128` | 2 | the low half, then the high half |
/// | `Duration`; `SystemTime`, since 1970 | 2 | seconds, then nanoseconds |
/// | `Ipv4Addr` | 1 | its bytes, in the network's order |
/// | other IP and socket addresses | 1 | the address of its text, which ends in NUL |
/// | thin raw pointers, `NonNull` | 1 | the address |
/// | `&str`, `&[u8]`, `String`, `Vec<u8>`, `&Path`, `&OsStr`, and references to them | 2 | the address, then the length |
/// | `[u8; N]`, [`Formatted`], `Json` | 2 | the same |
/// | `&CStr`, `CString` | 1 | the address |
/// | any other `&T` or `&mut T` that is thin | 1 | the address |
/// | `Option` of a number of up to 64 bits, `bool`, `char` or `Ipv4Addr` | 2 | the value or 0, then whether it is `Some` |
/// | `Option` of a `Duration` or `SystemTime` | 2 | `u32::MAX` nanoseconds for `None` |
/// | `Option` of text, another network address, a reference, `NonNull` or `NonZero` | as inside | zeros for `None` |
/// | [`ByValue`] | 1 | the bytes |
///
/// The macros take those other references, but they do not implement this trait, since `&String`
/// could then not be a string. Where a bound is `T: Arg`, pass a raw pointer. A reference to a
/// number or to a type of your own is an address too, as is `b"GET"`, a reference to an array:
/// the macros warn of those. Write `*id`, `*self` or `*b"GET"` for the value.
///
/// # Your own types
///
/// With the feature `derive`, `#[derive(Arg)]` serves a newtype or an enum without fields, and an
/// `Option` of it. For any other type, say which [`Primitive`] stands for the value:
///
/// ```
/// use usdt_sys::{Arg, probe};
///
/// enum Method { Get, Put }
///
/// impl Arg for Method {
///     type As<'a> = &'a str;
///
///     fn as_arg(&self) -> &str {
///         match self {
///             Self::Get => "GET",
///             Self::Put => "PUT",
///         }
///     }
/// }
///
/// let method = Method::Put;
/// probe!(http, request, method);
/// ```
#[diagnostic::on_unimplemented(
    message = "a probe cannot deliver `{Self}`",
    note = "pass its fields or a raw pointer, or derive or implement `usdt_sys::Arg` for it"
)]
pub trait Arg {
    /// What the tracer gets.
    type As<'a>: Primitive
    where
        Self: 'a;

    /// Converts the value. `probe!` calls this traced or not, so keep it cheap.
    fn as_arg(&self) -> Self::As<'_>;
}
