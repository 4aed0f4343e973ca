//! Chooses a conversion by the argument's type. Method lookup tries each of these wrappers in turn
//! through `Deref`, and passes over one whose bound the type does not meet.

use core::ops::Deref;
use core::ptr;

use super::primitive::{Place, Sealed, Words};
use super::scalars::{Address, Scalar};
use super::{Arg, Primitive, Shape};

/// First choice, for constants only: a scalar goes into the note.
#[derive(Debug)]
pub struct Capture<'a, T: ?Sized>(AsArg<'a, T>);

/// Second choice: the type's own conversion.
#[derive(Debug)]
pub struct AsArg<'a, T: ?Sized>(AsAddress<'a, T>);

/// Last choice: a reference is an address, and anything else is an error.
#[derive(Debug)]
pub struct AsAddress<'a, T: ?Sized>(&'a T);

impl<'a, T: ?Sized> Capture<'a, T> {
    #[inline(always)]
    pub fn new(value: &'a T) -> Self {
        Self(AsArg(AsAddress(value)))
    }
}

impl<T: Scalar> Capture<'_, T> {
    #[inline(always)]
    pub fn constant(&self) -> Immediate<T> {
        Immediate(*self.0.0.0)
    }
}

impl<'a, T: Arg + ?Sized> AsArg<'a, T> {
    #[inline(always)]
    pub fn primitive(&self) -> T::As<'a> {
        self.0.0.as_arg()
    }

    #[inline(always)]
    pub fn constant(&self) -> T::As<'a> {
        self.primitive()
    }
}

impl<T: ?Sized> AsAddress<'_, T> {
    #[inline(always)]
    pub fn primitive(&self) -> Address
    where
        T: Reference,
    {
        self.0.address()
    }

    #[inline(always)]
    pub fn constant(&self) -> Address
    where
        T: Reference,
    {
        self.primitive()
    }
}

impl<'a, T: ?Sized> Deref for Capture<'a, T> {
    type Target = AsArg<'a, T>;

    #[inline(always)]
    fn deref(&self) -> &AsArg<'a, T> {
        &self.0
    }
}

impl<'a, T: ?Sized> Deref for AsArg<'a, T> {
    type Target = AsAddress<'a, T>;

    #[inline(always)]
    fn deref(&self) -> &AsAddress<'a, T> {
        &self.0
    }
}

/// A reference that is nothing but an address.
#[diagnostic::on_unimplemented(
    message = "a probe cannot deliver `{Self}`",
    label = "not a number, a string or a thin pointer",
    note = "pass its fields, a reference to it, or a slice's `.as_ptr()` and `.len()`",
    note = "a function needs `as *const ()`, and a byte array `[..]`",
    note = "or format it with `%` or `?` in `probe_lazy!`, or implement `usdt_sys::Arg` for it"
)]
pub trait Reference {
    fn address(&self) -> Address;
}

#[diagnostic::do_not_recommend]
impl<T> Reference for &T {
    #[inline(always)]
    fn address(&self) -> Address {
        Address::of::<T>(*self)
    }
}

#[diagnostic::do_not_recommend]
impl<T> Reference for &mut T {
    #[inline(always)]
    fn address(&self) -> Address {
        Address::of::<T>(&**self)
    }
}

#[diagnostic::do_not_recommend]
impl<R: Reference + Deref> Reference for Option<R> {
    #[inline(always)]
    fn address(&self) -> Address {
        self.as_ref().map_or(Address::of(ptr::null::<()>()), R::address)
    }
}

/// A scalar that is written into the note.
#[derive(Clone, Copy, Debug)]
pub struct Immediate<T>(T);

impl<T> Sealed for Immediate<T> {}

impl<T: Scalar> Primitive for Immediate<T> {
    const SHAPE: Shape = Shape { place: Place::Immediate, ..T::SHAPE };

    #[inline(always)]
    fn words(&self) -> Words {
        self.0.words()
    }
}

/// The number to write for the constant `value`, which was captured as `P`; 0 if it is no
/// immediate. It is an `i64` because tracers parse nothing wider.
pub const fn immediate<P: Primitive, T: ?Sized>(value: &T) -> i64 {
    if !matches!(P::SHAPE.place, Place::Immediate) {
        return 0;
    }
    assert!(size_of_val(value) == P::SHAPE.first.unsigned_abs());
    let value = ptr::from_ref(value);
    // SAFETY: `value` has the size read, as just checked, and a `Scalar` has no padding. Only
    // constant evaluation runs this, and it would reject any other bytes.
    unsafe {
        match P::SHAPE.first {
            -1 => value.cast::<i8>().read() as i64,
            -2 => value.cast::<i16>().read() as i64,
            -4 => value.cast::<i32>().read() as i64,
            1 => value.cast::<u8>().read() as i64,
            2 => value.cast::<u16>().read() as i64,
            4 => value.cast::<u32>().read() as i64,
            _ => value.cast::<i64>().read(),
        }
    }
}
