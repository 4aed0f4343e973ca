//! The parts of an argument spec, `[-]SIZE[f]@OPERAND`, that are the same on every architecture.

mod layout;
mod operand;
mod split;
pub(crate) mod syntax;

pub use layout::Layout;
pub use operand::{Constant, Index, Memory, Notation, Number, Operand, Symbol};
pub(crate) use split::split;
