//! The order in which a file or a process keeps the bytes of an integer.

/// The order of an integer's bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ByteOrder {
    /// The least significant byte comes first.
    Little,
    /// The most significant byte comes first.
    Big,
}

impl ByteOrder {
    /// The unsigned integer that `bytes` hold. Of more than 8, the least significant count.
    pub fn decode(self, bytes: &[u8]) -> u64 {
        let push = |value: u64, byte: &u8| value << 8 | u64::from(*byte);
        match self {
            Self::Little => bytes.iter().rev().fold(0, push),
            Self::Big => bytes.iter().fold(0, push),
        }
    }

    /// `value` as an unsigned integer of `size` bytes, cut or extended with zeros to fit.
    pub fn encode(self, value: u64, size: usize) -> Vec<u8> {
        let mut bytes = value.to_le_bytes().to_vec();
        bytes.resize(size, 0);
        match self {
            Self::Little => {}
            Self::Big => bytes.reverse(),
        }
        bytes
    }

    pub(crate) fn of(endianness: object::Endianness) -> Self {
        match endianness {
            object::Endianness::Little => Self::Little,
            object::Endianness::Big => Self::Big,
        }
    }

    pub(crate) fn endianness(self) -> object::Endianness {
        match self {
            Self::Little => object::Endianness::Little,
            Self::Big => object::Endianness::Big,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_orders_cut_extend_and_read_back() {
        assert_eq!(ByteOrder::Little.encode(0x01_0203, 2), [3, 2]);
        assert_eq!(ByteOrder::Big.encode(0x0102, 4), [0, 0, 1, 2]);
        for order in [ByteOrder::Little, ByteOrder::Big] {
            assert_eq!(order.decode(&order.encode(u64::MAX - 1, 16)), u64::MAX - 1);
        }
    }
}
