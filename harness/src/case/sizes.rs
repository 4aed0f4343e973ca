//! What a `sizes:` line says of a probe's slots, in terms that hold on any architecture.

use std::str::FromStr;

use usdt_notes::{Operand, Slot};

use crate::base::text::unknown;
use crate::model::Abi;

const PLACES: [&str; 3] = ["register", "constant", "memory"];

/// A list such as `-4 1@constant word@register`.
#[derive(Clone, Debug)]
pub(crate) struct Sizes(Vec<Size>);

#[derive(Clone, Debug)]
struct Size {
    is_signed: bool,
    /// `None` stands for the size of a pointer.
    bytes: Option<usize>,
    /// One of [`PLACES`], if it matters.
    place: Option<String>,
}

impl Sizes {
    pub fn matches(&self, spec: &str, abi: Abi) -> bool {
        let slots = Vec::from_iter(usdt_notes::slots(spec, Some(abi.architecture)));
        slots.len() == self.0.len()
            && self.0.iter().zip(&slots).all(|(size, slot)| size.matches(slot, abi))
    }
}

impl Size {
    fn matches(&self, slot: &Slot<'_>, abi: Abi) -> bool {
        let bytes = self.bytes.unwrap_or(abi.word_size()).max(abi.narrowest_slot());
        let place = match slot.operand {
            Operand::Register(_) => "register",
            Operand::Immediate(_) => "constant",
            Operand::Memory(_) => "memory",
            Operand::Text(_) => "unknown",
        };
        let layout = slot.layout.map(|layout| (layout.signed, layout.size as usize));
        layout == Some((self.is_signed, bytes))
            && self.place.as_ref().is_none_or(|own| own == place)
    }
}

impl FromStr for Sizes {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.split_whitespace().map(str::parse).collect::<Result<_, _>>().map(Self)
    }
}

impl FromStr for Size {
    type Err = String;

    fn from_str(word: &str) -> Result<Self, String> {
        let (size, place) = word.split_once('@').map_or((word, None), |(a, b)| (a, Some(b)));
        if let Some(place) = place.filter(|place| !PLACES.contains(place)) {
            return Err(unknown("place", place, PLACES));
        }
        let bytes = match size.strip_prefix('-').unwrap_or(size) {
            "word" => None,
            digits => Some(digits.parse().ok().filter(|&bytes| bytes > 0).ok_or(format!(
                "`{size}` is not a size; write a number of bytes or `word`, with `-` if it is signed"
            ))?),
        };
        Ok(Self { is_signed: size.starts_with('-'), bytes, place: place.map(str::to_owned) })
    }
}

#[cfg(test)]
mod tests {
    use usdt_notes::Architecture;

    use super::*;
    use crate::host::platform::platform;

    fn matches(sizes: &str, spec: &str, arch: Architecture) -> bool {
        sizes.parse::<Sizes>().unwrap().matches(spec, platform(arch).abi())
    }

    #[test]
    fn sizes_follow_the_architecture() {
        let specs = ["-1@a 8@b 8@c", "-1@a 4@b 8@c", "-8@a 8@b 8@c", "1@a 8@b 8@c", "-1@a 8@b"];
        let architectures = [Architecture::X86_64, Architecture::I686, Architecture::S390x];
        for (index, arch) in architectures.into_iter().enumerate() {
            let matching = specs.into_iter().filter(|spec| matches("-1 word 8", spec, arch));
            assert_eq!(Vec::from_iter(matching), [specs[index]]);
        }
    }

    #[test]
    fn a_place_is_read_in_the_syntax_of_the_architecture() {
        assert!(matches("8@register 8@memory", "8@3 8@0(9)", Architecture::Ppc64le));
        assert!(matches("8@constant", "8@3", Architecture::Aarch64));
        assert!(!matches("8@constant", "8@3", Architecture::Ppc64le));
    }

    #[test]
    fn what_is_no_size_or_place_is_refused() {
        assert!("four".parse::<Sizes>().unwrap_err().contains("`four` is not a size"));
        assert!("4@*".parse::<Sizes>().unwrap_err().contains("register"));
    }
}
