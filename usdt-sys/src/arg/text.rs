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

/// Anything that borrows as a [`Slice`].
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

/// Out of line, to keep each site small.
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

        unsized_text!($type => $type);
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

/// For arguments such as `name[..3]`.
macro_rules! unsized_text {
    ($type:ty => $slice:ty) => {
        text!([] $type => $slice);

        impl Arg for $type {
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
    [u8]: Bytes, 8, core::convert::identity;
    CStr: CStr, 0, CStr::to_bytes_with_nul;
}

#[cfg(feature = "alloc")]
mod owned {
    use alloc::{borrow::Cow, boxed::Box, ffi::CString, rc::Rc, string::String, vec::Vec};

    use super::{Arg, CStr, Text};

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
        [] Vec<u8> => [u8];
        [] Box<[u8]> => [u8];
        [] Rc<[u8]> => [u8];
        ['b] Cow<'b, [u8]> => [u8];
        [] CString => CStr;
    }

    #[cfg(feature = "std")]
    mod system {
        use std::ffi::{OsStr, OsString};
        use std::path::{Path, PathBuf};
        use std::sync::Arc;

        use super::super::{Arg, Kind, Shape, Slice, Text};

        slices!(OsStr: OsStr, 8, OsStr::as_encoded_bytes;);
        unsized_text!(Path => OsStr);
        owned_text! {
            [] OsString => OsStr;
            [] PathBuf => OsStr;
            [] Arc<str> => str;
            [] Arc<[u8]> => [u8];
        }
    }
}
