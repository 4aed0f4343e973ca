//! Integers laid out as in a C struct.

use crate::model::{Abi, Observed};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Fields {
    all: Vec<Field>,
    abi: Abi,
    /// The size of the slot of a larger struct that they lie in. They need not reach its end.
    slot_size: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Field {
    offset: usize,
    signed: bool,
    size: usize,
    value: i128,
}

impl Fields {
    /// Each group has whether its type is signed, its size, and values, which must fit it.
    pub(super) fn new(groups: Vec<((bool, usize), Vec<i128>)>) -> Option<Self> {
        let fields = groups.into_iter().flat_map(|((signed, size), values)| {
            values.into_iter().map(move |value| Field { offset: 0, signed, size, value })
        });
        let unplaced = Self { all: fields.collect(), abi: Abi::default(), slot_size: None };
        let fits = |field: &Field| field.extend(field.value as u64) == field.value;
        unplaced.all.iter().all(fits).then(|| unplaced.laid_out(Abi::default()))
    }

    pub(super) fn of_bytes(bytes: &[u8], abi: Abi) -> Self {
        let all = bytes.iter().enumerate().map(|(offset, &byte)| Field::byte(offset, byte));
        Self { all: all.collect(), abi, slot_size: None }
    }

    /// The same fields where C puts them under `abi`.
    pub fn laid_out(&self, abi: Abi) -> Self {
        let mut fields = Self { all: Vec::new(), abi, ..*self };
        for &field in &self.all {
            let offset = fields.size().next_multiple_of(field.size.min(abi.widest_alignment));
            fields.all.push(Field { offset, ..field });
        }
        fields
    }

    /// The fields in each slot of a value that is passed in slots of these sizes, or `None` if it
    /// is too large for them. What the slots have beyond the value must be zeros.
    pub(super) fn spread(mut self, sizes: &[usize]) -> Option<Vec<Self>> {
        let (end, room) = (self.padded_size(), sizes.iter().sum());
        if end > room {
            return None;
        }
        self.all.extend((end..room).map(|offset| Field::byte(offset, 0)));
        let mut start = 0;
        let take_slot = |&size: &usize| {
            let slot = start..start + size;
            start = slot.end;
            let within = self.all.iter().filter(|field| slot.contains(&field.offset));
            let all = within.map(|&field| Field { offset: field.offset - slot.start, ..field });
            Self { all: all.collect(), abi: self.abi, slot_size: Some(size) }
        };
        Some(sizes.iter().map(take_slot).collect())
    }

    /// The bytes up to the end of the last field.
    pub fn size(&self) -> usize {
        self.all.last().map_or(0, |field| field.offset + field.size)
    }

    /// The size that C would give them as a struct.
    pub fn padded_size(&self) -> usize {
        let widest = self.all.iter().map(|field| field.size).max().unwrap_or(1);
        self.size().next_multiple_of(widest.min(self.abi.widest_alignment))
    }

    /// The bytes of an argument that should be these fields.
    pub fn bytes_of(&self, argument: &Observed) -> Vec<u8> {
        let size = self.slot_size.unwrap_or_else(|| self.padded_size());
        argument.value(size.next_power_of_two(), self.abi.byte_order())
    }

    pub fn matches(&self, bytes: &[u8]) -> bool {
        self.all.iter().all(|field| self.read(field, bytes) == Some(field.value))
    }

    /// `bytes` as these fields, with `?` for those that it lacks.
    pub fn show(&self, bytes: &[u8]) -> String {
        let show = |field: &Field| {
            let value = self.read(field, bytes).map_or("?".to_owned(), |value| value.to_string());
            format!("{}{} {value}", if field.signed { 'i' } else { 'u' }, 8 * field.size)
        };
        format!("{{{}}}", self.all.iter().map(show).collect::<Vec<_>>().join(", "))
    }

    fn read(&self, field: &Field, bytes: &[u8]) -> Option<i128> {
        let own = bytes.get(field.offset..field.offset + field.size)?;
        Some(field.extend(self.abi.byte_order().decode(own)))
    }
}

impl Field {
    fn byte(offset: usize, value: u8) -> Self {
        Self { offset, signed: false, size: 1, value: value.into() }
    }

    /// What the low bits of `bits` mean as this field's type.
    fn extend(&self, bits: u64) -> i128 {
        let unused = 64 - 8 * self.size;
        let raised = bits << unused;
        if self.signed {
            (raised.cast_signed() >> unused).into()
        } else {
            (raised >> unused).into()
        }
    }
}
