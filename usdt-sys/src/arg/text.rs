//! Strings and byte slices as arguments.

use core::ffi::CStr;

use super::primitive::{Kind, Sealed, Words, address_of, words};
use super::{Arg, Primitive, Shape};

/// No system that has probes has smaller pages.
const SMALLEST_PAGE: usize = 4096;

/// One of the borrowed forms that notes tell apart.
pub trait Slice {
    const SHAPE: Shape;

    /// All that a tracer may read.
    fn bytes(&self) -> &[u8];
}

/// The element of a byte slice. With `u8` alone, passing `vec![200, 100]` to a probe would make the
/// compiler infer that type, and change what the program computes.
#[diagnostic::on_unimplemented(
    message = "a probe cannot deliver a slice or vector of `{Self}`",
    note = "pass `.as_ptr()` and `.len()`; if they are bytes, say so where they are declared"
)]
pub trait Byte: Copy + 'static {}

impl Byte for u8 {}
impl Byte for i8 {}

/// Anything that borrows as a [`Slice`].
#[diagnostic::on_unimplemented(
    message = "the probe took this for a reference to text, before it was known to be to `{Self}`",
    note = "write out the variable's type where it is declared"
)]
pub trait Text {
    type Slice: Slice + ?Sized + 'static;

    fn slice(&self) -> &Self::Slice;
}

impl<S: Slice + ?Sized> Sealed for Option<&S> {}

impl<S: Slice + ?Sized> Primitive for Option<&S> {
    const SHAPE: Shape = S::SHAPE;

    #[inline(always)]
    fn words(&self) -> Words {
        self.map_or(words([0, 0]), |slice| slice.words())
    }

    #[inline(always)]
    fn touch(&self) {
        if let Some(slice) = self {
            slice.touch();
        }
    }
}

impl<S: Slice + ?Sized> Sealed for &S {}

impl<S: Slice + ?Sized> Primitive for &S {
    const SHAPE: Shape = S::SHAPE;

    #[inline(always)]
    fn words(&self) -> Words {
        words([address_of(self.bytes()), self.bytes().len() as u64])
    }

    #[inline(always)]
    fn touch(&self) {
        touch_pages(self.bytes());
    }
}

/// This is not inlined, which keeps each site small.
#[inline(never)]
fn touch_pages(bytes: &[u8]) {
    for byte in bytes.iter().step_by(SMALLEST_PAGE).chain(bytes.last()) {
        // SAFETY: a reference is valid for reads.
        unsafe { core::ptr::read_volatile(byte) };
    }
}

impl<T: Text + ?Sized> Text for &T {
    type Slice = T::Slice;

    #[inline(always)]
    fn slice(&self) -> &T::Slice {
        T::slice(self)
    }
}

impl<T: Text + ?Sized> Text for &mut T {
    type Slice = T::Slice;

    #[inline(always)]
    fn slice(&self) -> &T::Slice {
        T::slice(self)
    }
}

/// Implements `Arg` for types that are `Text`. A blanket impl would bar users' own.
macro_rules! text_arguments {
    ($([$($generics:tt)*] $type:ty;)*) => {$(
        impl<$($generics)*> Arg for $type {
            type As<'a> = &'a <$type as Text>::Slice where Self: 'a;

            #[inline(always)]
            fn as_arg(&self) -> Self::As<'_> {
                Text::slice(self)
            }
        }

        impl<$($generics)*> Arg for Option<$type> {
            type As<'a> = Option<&'a <$type as Text>::Slice> where Self: 'a;

            #[inline(always)]
            fn as_arg(&self) -> Self::As<'_> {
                self.as_ref().map(Text::slice)
            }
        }
    )*};
}

text_arguments! {
    ['b, T: Text + ?Sized] &'b T;
    ['b, T: Text + ?Sized] &'b mut T;
}

macro_rules! slices {
    ($($type:ty: $kind:ident, $second:literal, $bytes:path;)*) => {$(
        impl Slice for $type {
            const SHAPE: Shape = Shape::new(Kind::$kind, 8, $second);

            #[inline(always)]
            fn bytes(&self) -> &[u8] {
                $bytes(self)
            }
        }

        unsized_text!([] $type => $type);
    )*};
}

macro_rules! text {
    ([$($generics:tt)*] $type:ty => $slice:ty) => {
        impl<$($generics)*> Text for $type {
            type Slice = $slice;

            #[inline(always)]
            fn slice(&self) -> &$slice {
                self.as_ref()
            }
        }
    };
}

/// Implements `Arg` for an unsized type, which an argument such as `name[..3]` has.
macro_rules! unsized_text {
    ([$($generics:tt)*] $type:ty => $slice:ty) => {
        text!([$($generics)*] $type => $slice);

        impl<$($generics)*> Arg for $type {
            type As<'a> = &'a $slice;

            #[inline(always)]
            fn as_arg(&self) -> &$slice {
                self.slice()
            }
        }
    };
}

slices! {
    str: Str, 8, str::as_bytes;
    CStr: CStr, 0, CStr::to_bytes_with_nul;
}

impl<B: Byte> Slice for [B] {
    const SHAPE: Shape = Shape::new(Kind::Bytes, 8, 8);

    #[inline(always)]
    fn bytes(&self) -> &[u8] {
        // SAFETY: a `Byte` is `u8` or `i8`, which have one layout.
        unsafe { core::slice::from_raw_parts(self.as_ptr().cast(), self.len()) }
    }
}

unsized_text!([B: Byte] [B] => [B]);

/// Without this, `&Option<String>` would be the address of the option.
impl<T: Text> Arg for &Option<T> {
    type As<'a>
        = Option<&'a T::Slice>
    where
        Self: 'a;

    #[inline(always)]
    fn as_arg(&self) -> Self::As<'_> {
        self.as_ref().map(Text::slice)
    }
}

#[cfg(feature = "alloc")]
mod owned {
    use alloc::{borrow::Cow, boxed::Box, ffi::CString, rc::Rc, string::String, vec::Vec};

    use super::{Arg, Byte, CStr, Text};

    macro_rules! owned_text {
        ($([$($generics:tt)*] $type:ty => $slice:ty;)*) => {$(
            text!([$($generics)*] $type => $slice);
            text_arguments!([$($generics)*] $type;);
        )*};
    }

    owned_text! {
        [] String => str;
        [] Box<str> => str;
        [] Rc<str> => str;
        ['b] Cow<'b, str> => str;
        [B: Byte] Vec<B> => [B];
        [B: Byte] Box<[B]> => [B];
        [B: Byte] Rc<[B]> => [B];
        ['b, B: Byte] Cow<'b, [B]> => [B];
        [] CString => CStr;
    }

    #[cfg(feature = "std")]
    mod system {
        use std::borrow::Cow;
        use std::ffi::{OsStr, OsString};
        use std::path::{Path, PathBuf};
        use std::sync::Arc;

        use super::super::{Arg, Byte, Kind, Shape, Slice, Text};

        slices!(OsStr: OsStr, 8, OsStr::as_encoded_bytes;);
        unsized_text!([] Path => OsStr);
        owned_text! {
            [] OsString => OsStr;
            [] PathBuf => OsStr;
            [] Arc<str> => str;
            [B: Byte] Arc<[B]> => [B];
        }

        impl Text for Cow<'_, Path> {
            type Slice = OsStr;

            #[inline(always)]
            fn slice(&self) -> &OsStr {
                self.as_os_str()
            }
        }

        text_arguments!(['b] Cow<'b, Path>;);
    }
}
