//! Puts off formatting until a function of its own. With the buffer, or the address of a local, in
//! the caller's frame, that frame would be set up on the untraced path too.

use core::fmt::{Debug, Display};
use core::ops::Deref;

use super::formatted::Formatted;
use super::{Arg, Primitive};

/// Holds the value itself if it is `Small`.
#[derive(Debug)]
pub struct Hold<'a, T: ?Sized>(ByReference<'a, T>);

/// Holds any other value, as method lookup gets here through `Deref`.
#[derive(Debug)]
pub struct ByReference<'a, T: ?Sized>(&'a T);

impl<'a, T: ?Sized> Hold<'a, T> {
    #[inline(always)]
    pub fn new(value: &'a T) -> Self {
        Self(ByReference(value))
    }
}

/// What can be held in a register, without the address of the caller's variable.
#[diagnostic::on_unimplemented(
    message = "the probe took this for a number, before it was known to be `{Self}`",
    note = "write out the variable's type where it is declared"
)]
pub trait Small {
    type Held<'a>
    where
        Self: 'a;

    fn held(&self) -> Self::Held<'_>;
}

macro_rules! numbers {
    ($($number:ty)*) => {$(
        impl Small for $number {
            type Held<'a> = Self;

            #[inline(always)]
            fn held(&self) -> Self {
                *self
            }
        }
    )*};
}

numbers!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize bool char f32 f64);

macro_rules! references {
    ($($reference:ty),*) => {$(
        impl<T: ?Sized> Small for $reference {
            type Held<'a> = &'a T where Self: 'a;

            #[inline(always)]
            fn held(&self) -> &T {
                self
            }
        }
    )*};
}

references!(&T, &mut T);

impl<'a, T: Small> Hold<'a, T> {
    #[inline(always)]
    pub fn held(&self) -> T::Held<'a> {
        self.0.0.held()
    }
}

impl<'a, T: ?Sized> ByReference<'a, T> {
    #[inline(always)]
    pub fn held(&self) -> &'a T {
        self.0
    }
}

impl<'a, T: ?Sized> Deref for Hold<'a, T> {
    type Target = ByReference<'a, T>;

    #[inline(always)]
    fn deref(&self) -> &ByReference<'a, T> {
        &self.0
    }
}

/// An argument of a probe that formats some of its arguments.
pub trait Deferred {
    type Finished: Arg;

    fn finish(self) -> Self::Finished;
}

/// `%value`
#[derive(Debug)]
pub struct Displayed<T: Display>(pub T);

/// `?value`
#[derive(Debug)]
pub struct Debugged<T: Debug>(pub T);

/// Any other argument.
#[derive(Debug)]
pub struct Ready<P>(P);

impl<T: Display> Deferred for Displayed<T> {
    type Finished = Formatted;

    fn finish(self) -> Formatted {
        Formatted::new(format_args!("{}", self.0))
    }
}

impl<T: Debug> Deferred for Debugged<T> {
    type Finished = Formatted;

    fn finish(self) -> Formatted {
        Formatted::new(format_args!("{:?}", self.0))
    }
}

impl<P: Primitive> Deferred for P {
    type Finished = Ready<P>;

    #[inline(always)]
    fn finish(self) -> Ready<P> {
        Ready(self)
    }
}

impl<P: Primitive> Arg for Ready<P> {
    type As<'a>
        = P
    where
        P: 'a;

    #[inline(always)]
    fn as_arg(&self) -> P {
        self.0
    }
}
