//! Holds the value of `%value` or `?value` until it is formatted. With the address of a local in
//! the caller's frame, that frame would be set up on the untraced path too, so what fits a
//! register is copied. The choice works as in `choice`.

use core::fmt::{self, Debug, Display, Formatter};
use core::marker::PhantomData;

use super::choice::{Choice, Step, steps};
use super::formatted::Written;
use super::scalars::Address;
use super::verdict::{Accepted, Formattable, Refused};

steps! {
    Copied => Lent,
    Lent => Refused,
}

#[inline(always)]
pub fn hold<T: Formattable<V> + ?Sized, V>(argument: &T) -> Choice<&T, Copied, V> {
    Choice(argument, PhantomData)
}

/// What can be held in a register, without the address of the caller's variable.
#[diagnostic::on_unimplemented(
    message = "the probe took this for a number, before it was known to be `{Self}`",
    note = "write out the variable's type where it is declared"
)]
pub trait Small {
    type Held<'a>: Copy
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

impl<'a, T: Small + Display> Choice<&'a T, Copied, Accepted> {
    #[inline(always)]
    pub fn __usdt_displayed(&self) -> Written<T::Held<'a>> {
        Written(self.0.held())
    }
}

impl<'a, T: Small + Debug> Choice<&'a T, Copied, Accepted> {
    #[inline(always)]
    pub fn __usdt_debugged(&self) -> Written<Debugged<T::Held<'a>>> {
        Written(Debugged(self.0.held()))
    }
}

impl<'a, T: Display + ?Sized> Choice<&'a T, Lent, Accepted> {
    #[inline(always)]
    pub fn __usdt_displayed(&self) -> Written<&'a T> {
        Written(self.0)
    }
}

impl<'a, T: Debug + ?Sized> Choice<&'a T, Lent, Accepted> {
    #[inline(always)]
    pub fn __usdt_debugged(&self) -> Written<Debugged<&'a T>> {
        Written(Debugged(self.0))
    }
}

/// No program that calls these compiles.
impl<A> Choice<A, Refused, Refused> {
    pub fn __usdt_displayed(&self) -> Address {
        self.__usdt_primitive()
    }

    pub fn __usdt_debugged(&self) -> Address {
        self.__usdt_primitive()
    }
}

/// Displays a value as `Debug` does.
#[derive(Clone, Copy)]
pub struct Debugged<T>(T);

impl<T: Debug> Display for Debugged<T> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
