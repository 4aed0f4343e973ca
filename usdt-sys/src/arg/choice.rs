//! Chooses a conversion by the argument's type. Method lookup goes from one step to the next
//! through `Deref`, and passes over a step whose bound the type does not meet.

use core::marker::PhantomData;
use core::ops::Deref;
use core::ptr;

use super::optional::Optional;
use super::primitive::{Place, Sealed, Words};
use super::scalars::{Address, Scalar};
use super::verdict::{Accepted, Deliverable, Refused};
use super::{Arg, Primitive, Shape};

/// A reference to an argument, at one step of the choice. The step that is chosen settles the verdict `V`.
#[repr(transparent)]
pub struct Choice<A, Step, V>(pub(super) A, pub(super) PhantomData<(Step, V)>);

pub trait Step {
    type Next;
}

impl<A, S: Step, V> Deref for Choice<A, S, V> {
    type Target = Choice<A, S::Next, V>;

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        // SAFETY: both types are transparent wrappers of `A`.
        unsafe { &*(self as *const Self as *const Self::Target) }
    }
}

/// Declares each step, and the one that is tried after it.
macro_rules! steps {
    ($($step:ident => $next:ty,)*) => {$(
        pub struct $step;

        impl Step for $step {
            type Next = $next;
        }
    )*};
}
pub(super) use steps;

steps! {
    InTheNote => OwnForm,
    PointeesForm => OwnForm,
    OwnForm => ArrayAddress,
    ArrayAddress => AddressOfValue,
    AddressOfValue => AddressOfReference,
    AddressOfReference => PlainAddress,
    PlainAddress => Refused,
}

/// Starts the choice for any expression.
#[inline(always)]
pub fn choose<T: Deliverable<V> + ?Sized, V>(argument: &T) -> Choice<&T, OwnForm, V> {
    Choice(argument, PhantomData)
}

/// Starts it for a literal or a `const` block.
#[inline(always)]
pub fn choose_constant<T: Deliverable<V> + ?Sized, V>(argument: &T) -> Choice<&T, InTheNote, V> {
    Choice(argument, PhantomData)
}

/// Starts it for a parameter of a declared probe, where a reference stands for its value.
#[inline(always)]
pub fn choose_parameter<T: Deliverable<V> + ?Sized, V>(
    argument: &T,
) -> Choice<&T, PointeesForm, V> {
    Choice(argument, PhantomData)
}

impl<T: Scalar> Choice<&T, InTheNote, Accepted> {
    #[inline(always)]
    pub fn primitive(&self) -> Immediate<T> {
        Immediate(*self.0)
    }
}

impl<'a, T: Arg> Choice<&'a &T, PointeesForm, Accepted> {
    #[inline(always)]
    pub fn primitive(&self) -> T::As<'a> {
        T::as_arg(self.0)
    }
}

impl<'a, T: Optional> Choice<&'a Option<&T>, PointeesForm, Accepted> {
    #[inline(always)]
    pub fn primitive(&self) -> T::As<'a> {
        T::as_optional_arg(*self.0)
    }
}

impl<'a, T: Arg + ?Sized> Choice<&'a T, OwnForm, Accepted> {
    #[inline(always)]
    pub fn primitive(&self) -> T::As<'a> {
        self.0.as_arg()
    }
}

/// Without this step, `&[1, 2]` would be taken for bytes before it is known to hold `i32`s.
impl<R: Reference<Target = [E; N]>, E: WiderThanByte, const N: usize>
    Choice<&R, ArrayAddress, Accepted>
{
    #[inline(always)]
    pub fn primitive(&self) -> Address {
        self.0.address()
    }
}

/// Declares a step that delivers an address where a value may be meant.
macro_rules! doubtful_address {
    ($step:ident where $($bounds:tt)*) => {
        impl<R: Reference> Choice<&R, $step, Accepted> where $($bounds)* {
            #[deprecated = "an argument of this probe is a reference, so the tracer gets an \
                address. For the value write `*argument`, or `argument.copied()` for an `Option`. \
                For the address write `core::ptr::from_ref(argument)`, or \
                `argument.map(NonNull::from)`"]
            #[inline(always)]
            pub fn primitive(&self) -> Address {
                self.0.address()
            }
        }
    };
}

doubtful_address!(AddressOfValue where R::Target: Arg);
doubtful_address!(AddressOfReference where R::Target: Reference<Target: Arg>);

impl<R: Reference> Choice<&R, PlainAddress, Accepted> {
    #[inline(always)]
    pub fn primitive(&self) -> Address {
        self.0.address()
    }
}

impl<A> Choice<A, Refused, Refused> {
    /// No program that calls this compiles.
    pub fn primitive(&self) -> Address {
        unreachable!()
    }
}

#[diagnostic::on_unimplemented(
    message = "the probe took this for an array of wider numbers, before it was known to hold `{Self}`",
    note = "write out the array's type where it is declared"
)]
pub trait WiderThanByte {}

macro_rules! wider_than_byte {
    ($($integer:ty)*) => { $(impl WiderThanByte for $integer {})* };
}

wider_than_byte!(u16 u32 u64 u128 usize i16 i32 i64 i128 isize);

/// A reference that is nothing but an address, or an `Option` of one.
pub trait Reference {
    type Target;

    fn address(&self) -> Address;
}

impl<T> Reference for &T {
    type Target = T;

    #[inline(always)]
    fn address(&self) -> Address {
        Address::of::<T>(*self)
    }
}

impl<T> Reference for &mut T {
    type Target = T;

    #[inline(always)]
    fn address(&self) -> Address {
        Address::of::<T>(&**self)
    }
}

impl<R: Reference + Deref> Reference for Option<R> {
    type Target = <R as Reference>::Target;

    #[inline(always)]
    fn address(&self) -> Address {
        match self {
            Some(reference) => reference.address(),
            None => Address::of(ptr::null::<()>()),
        }
    }
}

/// A scalar that is written into the note.
#[derive(Clone, Copy)]
pub struct Immediate<T>(T);

impl<T> Sealed for Immediate<T> {}

impl<T: Scalar> Primitive for Immediate<T> {
    const SHAPE: Shape = Shape { place: Place::Immediate, ..T::SHAPE };

    #[inline(always)]
    fn words(self) -> Words {
        self.0.words()
    }
}
