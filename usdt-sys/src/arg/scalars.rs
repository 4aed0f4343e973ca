//! Numbers and pointers as arguments.

use core::num::NonZero;
use core::ptr::{self, NonNull};
use core::time::Duration;

use super::primitive::{Kind, Sealed, Words, address_of, words};
use super::{Arg, Primitive, Shape};

/// A one-slot primitive whose bytes are the value that the tracer gets, with no padding.
pub trait Scalar: Primitive {}

macro_rules! primitive {
    ($type:ty, $shape:expr, |$value:ident| $words:expr) => {
        impl Sealed for $type {}

        impl Primitive for $type {
            const SHAPE: Shape = $shape;

            #[inline(always)]
            fn words(&self) -> Words {
                let $value = *self;
                words($words)
            }
        }

        impl Arg for $type {
            type As<'a> = Self;

            #[inline(always)]
            fn as_arg(&self) -> Self {
                *self
            }
        }
    };
}

macro_rules! scalars {
    ($($type:ty: $kind:ident, $size:expr, |$value:ident| $bits:expr;)*) => {$(
        primitive!(
            $type,
            Shape::new(Kind::$kind, $size, 0),
            |$value| [$bits as u64, 0]
        );
        impl Scalar for $type {}
    )*};
}

const WORD: isize = size_of::<usize>() as isize;

// Each with its size, negative if signed.
scalars! {
    u8: U8, 1, |value| value;
    u16: U16, 2, |value| value;
    u32: U32, 4, |value| value;
    u64: U64, 8, |value| value;
    usize: Usize, WORD, |value| value;
    i8: I8, -1, |value| value;
    i16: I16, -2, |value| value;
    i32: I32, -4, |value| value;
    i64: I64, -8, |value| value;
    isize: Isize, -WORD, |value| value;
    bool: Bool, 1, |value| value;
    char: Char, 4, |value| value;
    f32: F32, 4, |value| value.to_bits();
    f64: F64, 8, |value| value.to_bits();
}

primitive!(u128, Shape::new(Kind::U128, 8, 8), |value| [value as u64, (value >> 64) as u64]);
primitive!(i128, Shape::new(Kind::I128, 8, -8), |value| [value as u64, (value >> 64) as u64]);
primitive!(Duration, Shape::new(Kind::Duration, 8, 4), |value| {
    [value.as_secs(), value.subsec_nanos().into()]
});

/// A pointer as a number, which unlike a raw pointer keeps a future `Send` while a later argument
/// is awaited.
#[derive(Clone, Copy, Debug)]
pub struct Address(u64);

impl Address {
    #[inline(always)]
    pub fn of<T>(pointer: *const T) -> Self {
        Self(address_of(pointer))
    }
}

primitive!(Address, Shape::new(Kind::Pointer, 8, 0), |value| [value.0, 0]);

impl<T> Sealed for *const T {}

impl<T> Primitive for *const T {
    const SHAPE: Shape = Address::SHAPE;

    #[inline(always)]
    fn words(&self) -> Words {
        Address::of(*self).words()
    }
}

macro_rules! pointers {
    ($($type:ty, |$value:ident| $pointer:expr;)*) => {$(
        impl<T> Arg for $type {
            type As<'a> = Address where T: 'a;

            #[inline(always)]
            fn as_arg(&self) -> Address {
                let $value = *self;
                Address::of::<T>($pointer)
            }
        }
    )*};
}

pointers! {
    *const T, |value| value;
    *mut T, |value| value;
    NonNull<T>, |value| value.as_ptr();
    Option<NonNull<T>>, |value| value.map_or(ptr::null(), |value| value.as_ptr());
}

macro_rules! non_zero {
    ($($integer:ty)*) => {$(
        impl Arg for NonZero<$integer> {
            type As<'a> = $integer;

            #[inline(always)]
            fn as_arg(&self) -> $integer {
                self.get()
            }
        }

        impl Arg for Option<NonZero<$integer>> {
            type As<'a> = $integer;

            #[inline(always)]
            fn as_arg(&self) -> $integer {
                self.map_or(0, NonZero::get)
            }
        }
    )*};
}

non_zero!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);
