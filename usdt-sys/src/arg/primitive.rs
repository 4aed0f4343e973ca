//! The closed set of values that notes can describe.

use core::mem::MaybeUninit;

use crate::emit::MISREAD_CONSTANT;

/// The most arguments that tracers read.
pub const MAX_SLOTS: usize = 12;

/// A type that tracers read directly, to which every [`Arg`](crate::Arg) converts: an integer,
/// `bool`, `char`, a float, `Duration`, `*const T`, `&ByValue<T>`, or one of `&str`, `&[u8]`,
/// `&CStr` and `&OsStr`, alone or in an `Option`. It cannot be implemented outside this crate.
pub trait Primitive: Sealed + Copy {
    #[doc(hidden)]
    const SHAPE: Shape;

    /// The contents of its slots. Bits beyond a slot's size do not matter.
    #[doc(hidden)]
    fn words(&self) -> Words;

    /// Makes resident the memory that a tracer will want to read.
    #[doc(hidden)]
    #[inline(always)]
    fn touch(&self) {}
}

pub trait Sealed {}

/// The contents of two slots. They are not plain integers, as they may hold a struct's padding.
pub type Words = [MaybeUninit<u64>; 2];

#[inline(always)]
pub fn words([first, second]: [u64; 2]) -> Words {
    [MaybeUninit::new(first), MaybeUninit::new(second)]
}

/// The type of an argument, numbered as in the `.note.usdt` section. Those from 128 take two
/// slots.
#[derive(Clone, Copy, Debug)]
#[repr(u8)]
pub enum Kind {
    AsDeclared = 0,
    U8 = 1,
    U16 = 2,
    U32 = 3,
    U64 = 4,
    Usize = 5,
    I8 = 6,
    I16 = 7,
    I32 = 8,
    I64 = 9,
    Isize = 10,
    Bool = 11,
    Char = 12,
    F32 = 13,
    F64 = 14,
    Pointer = 15,
    CStr = 16,
    Struct = 17,
    DeclaredByAddress = 18,
    U128 = 128,
    I128 = 129,
    Str = 130,
    Bytes = 131,
    OsStr = 132,
    Duration = 133,
    DeclaredInHalves = 134,
}

/// Where the first slot is, numbered as `__usdt_first_slot!` expects.
#[derive(Clone, Copy, Debug)]
#[repr(u8)]
pub enum Place {
    Register = 0,
    /// A 32-bit operand if the site has one to spare, which saves the move that would widen it.
    NarrowRegister = 1,
    Immediate = 2,
    /// In memory, at the address in the register.
    Pointee = 3,
}

/// How a [`Primitive`] appears in the notes.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub kind: Kind,
    pub place: Place,
    /// The size of the first slot, negative if signed.
    pub first: isize,
    /// The size of the second slot in the same way, or 0 if there is none.
    pub second: isize,
}

impl Shape {
    pub const fn new(kind: Kind, first: isize, second: isize) -> Self {
        let place = if first.abs() <= 4 { Place::NarrowRegister } else { Place::Register };
        Self { kind, place, first, second }
    }

    /// The shape of a constant that has this value in the note.
    pub const fn of_constant(self, value: i64) -> Self {
        if is_misread(value) { Self { place: Place::Register, ..self } } else { self }
    }

    pub const fn slots(self) -> usize {
        if self.second == 0 { 1 } else { 2 }
    }

    /// The place and the kind in one operand.
    pub const fn code(self) -> u16 {
        (self.place as u16) << 8 | self.kind as u16
    }
}

/// Whether a tracer would misread this constant in a note, so that it has to go in a register.
pub const fn is_misread(constant: i64) -> bool {
    matches!(MISREAD_CONSTANT, Some(misread) if misread == constant)
}

/// The pointer's provenance is exposed, so that the optimiser assumes that the site may read what
/// it points to.
#[inline(always)]
pub fn address_of<T: ?Sized>(pointer: *const T) -> u64 {
    pointer.cast::<()>().expose_provenance() as u64
}
