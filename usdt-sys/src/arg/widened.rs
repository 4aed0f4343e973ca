//! A provider's struct as it lies on 64-bit targets. `usdt gen` has 32-bit targets pass this in its
//! place, so that a probe has the same slots on all. Users keep its output, so these names must stay.

use super::primitive::Word;

/// Words of zeros with a struct's fields copied in. Each 32-bit target that has probes is
/// little-endian, so a shorter field starts where the longer one would.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Widened<const WORDS: usize>([Word; WORDS]);

impl<const WORDS: usize> Widened<WORDS> {
    pub const ZERO: Self = Self([Word::new(0); WORDS]);

    #[inline(always)]
    pub fn with<const OFFSET: usize, T: Copy>(mut self, field: T) -> Self {
        const { assert!(OFFSET + size_of::<T>() <= size_of::<Self>()) };
        // SAFETY: the field fits, as just checked, and any bytes are a `MaybeUninit`.
        unsafe { self.0.as_mut_ptr().byte_add(OFFSET).cast::<T>().write_unaligned(field) };
        self
    }

    /// For a signed integer that has 8 bytes on 64-bit targets.
    #[inline(always)]
    pub fn with_signed<const OFFSET: usize, T: TryInto<i64>>(self, field: T) -> Self {
        // `isize` has only the fallible conversion, which cannot fail for 32 bits.
        self.with::<OFFSET, i64>(field.try_into().unwrap_or_default())
    }
}
