//! The values of a site's register operands. One that the note does not name is left
//! uninitialised, which costs no instruction once optimised.

use core::mem::MaybeUninit;

use super::Primitive;
use super::primitive::{MAX_SLOTS, Place};

/// An argument's 64-bit operand.
#[inline(always)]
pub fn wide<P: Primitive>(argument: &P, has_narrow_operand: bool) -> MaybeUninit<u64> {
    match P::SHAPE.place {
        Place::Immediate => MaybeUninit::uninit(),
        Place::NarrowRegister if has_narrow_operand => MaybeUninit::uninit(),
        _ => argument.words()[0],
    }
}

/// An argument's 32-bit operand.
#[inline(always)]
pub fn narrow<P: Primitive>(argument: &P) -> MaybeUninit<u32> {
    match P::SHAPE.place {
        // SAFETY: any bytes are a `MaybeUninit`. Targets with probes have the low half first.
        Place::NarrowRegister => unsafe { core::mem::transmute_copy(&argument.words()[0]) },
        _ => MaybeUninit::uninit(),
    }
}

/// The second slots of a site's arguments, in order.
#[derive(Debug)]
pub struct SecondSlots {
    pub words: [MaybeUninit<u64>; MAX_SLOTS / 2],
    used: usize,
}

impl SecondSlots {
    #[inline(always)]
    pub fn empty() -> Self {
        Self { words: [MaybeUninit::uninit(); MAX_SLOTS / 2], used: 0 }
    }

    #[inline(always)]
    pub fn with_second_slot_of<P: Primitive>(mut self, argument: &P) -> Self {
        if P::SHAPE.second != 0 {
            self.words[self.used] = argument.words()[1];
            self.used += 1;
        }
        self
    }
}
