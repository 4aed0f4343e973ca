//! Expressions for the slots of one site.

use usdt_notes::check::{Effect, Support};
use usdt_notes::{Architecture, ByteOrder, Layout, ProbeFile, Reading, Site};

use super::limits::uses_libbpf;

/// How one site's slots are read.
pub struct Slots {
    all: Vec<(Layout, Result<Access, String>)>,
    architecture: Architecture,
}

enum Access {
    /// As `argN`, which bpftrace has widened already.
    Numbered,
    Note(Reading),
}

/// For each slot that all the sites of a probe have, whether each of `tracers` reads it as `argN`.
pub fn numbered(sites: &[Site<'_>], architecture: Architecture, tracers: &Support) -> Vec<bool> {
    // Where no version with the older parser has been run, nothing is known of what it misreads.
    let mut older = tracers.tracers().iter().filter(|tracer| !uses_libbpf(tracer)).peekable();
    if older.peek().is_some() && !older.any(|tracer| tracers.has_been_run(tracer, architecture)) {
        return Vec::new();
    }
    let count = sites.iter().map(|site| site.slots().count()).min().unwrap_or(0);
    let mut readable = vec![true; count.min(tracers.readable_slots(architecture))];
    for (index, slot) in sites.iter().flat_map(|site| site.slots().enumerate()) {
        match tracers.effects_of(&slot).into_iter().map(|(_, effect)| effect).max() {
            // A parser that stumbles may lose count of the slots.
            Some(Effect::Refused) => return Vec::new(),
            Some(Effect::Wrong) if index < readable.len() => readable[index] = false,
            _ => {}
        }
    }
    readable
}

impl Slots {
    pub fn new(
        file: &ProbeFile<'_>,
        site: &Site<'_>,
        architecture: Architecture,
        numbered: &[bool],
    ) -> Self {
        let each = file.fetches(site).into_iter().enumerate().map(|(index, fetch)| {
            let access = match numbered.get(index) {
                Some(true) => Ok(Access::Numbered),
                _ => fetch.in_bpftrace(architecture, site.address).map(Access::Note),
            };
            (fetch.layout, access)
        });
        Self { all: each.collect(), architecture }
    }

    pub fn byte_order(&self) -> ByteOrder {
        self.architecture.byte_order()
    }

    pub fn layout(&self, slot: usize) -> Layout {
        self.all[slot].0
    }

    fn access(&self, slot: usize) -> Result<&Access, String> {
        self.all[slot].1.as_ref().map_err(|cause| format!("arg{slot} cannot be read: {cause}"))
    }

    /// The value of a slot of up to 8 bytes, widened as its sign says.
    pub fn word(&self, slot: usize) -> Result<String, String> {
        let Layout { size, signed, float } = self.layout(slot);
        let (bits, is_signed) = (8 * size, signed && !float && size.is_power_of_two());
        Ok(match self.access(slot)? {
            _ if !(1..=8).contains(&size) => return Err(format!("arg{slot} has {size} bytes")),
            Access::Numbered => format!("arg{slot}"),
            Access::Note(Reading::At(address)) if is_signed => {
                format!("(int64)*(int{bits} *)uptr({address})")
            }
            Access::Note(Reading::At(address)) => self.bytes_at(address, 0, size),
            Access::Note(Reading::Value(value)) if size == 8 => format!("(uint64){value}"),
            Access::Note(Reading::Value(value)) if is_signed => {
                format!("(int64)(int{bits}){value}")
            }
            Access::Note(Reading::Value(value)) => {
                format!("((uint64){value} & {:#x})", (1_u64 << bits) - 1)
            }
            Access::Note(_) => return Err(format!("arg{slot} is not understood")),
        })
    }

    /// The same for an address. One that a 32-bit program has cast to `long` may be negative.
    pub fn address(&self, slot: usize) -> Result<String, String> {
        let word = self.word(slot)?;
        let is_extended = self.architecture.word_size() == 4 && self.layout(slot).signed;
        Ok(if is_extended { format!("((uint64){word} & 0xffffffff)") } else { word })
    }

    /// The first `most` words of a slot of any size.
    pub fn words(&self, slot: usize, most: usize) -> Result<Vec<String>, String> {
        let size = self.layout(slot).size;
        match self.access(slot)? {
            Access::Note(Reading::At(address)) if size > 8 => {
                let starts = (0..size).step_by(8).take(most);
                Ok(starts
                    .map(|start| self.bytes_at(address, start, (size - start).min(8)))
                    .collect())
            }
            _ => Ok(vec![self.word(slot)?]),
        }
    }

    /// Up to 8 bytes of memory as an unsigned number. Nothing behind them is read, as it may not be mapped.
    pub fn bytes_at(&self, address: &str, offset: u32, size: u32) -> String {
        let (mut parts, mut done) = (Vec::new(), 0);
        while done < size {
            let piece = 1 << (size - done).ilog2();
            let place = match offset + done {
                0 => address.to_owned(),
                offset => format!("{address} + {offset}"),
            };
            let value = format!("*(uint{} *)uptr({place})", 8 * piece);
            let value = if piece == 8 { value } else { format!("(uint64){value}") };
            let below =
                if self.byte_order() == ByteOrder::Big { size - done - piece } else { done };
            parts.push(if below == 0 { value } else { format!("({value} << {})", 8 * below) });
            done += piece;
        }
        if parts.len() == 1 { parts.remove(0) } else { format!("({})", parts.join(" | ")) }
    }

    /// The four bytes of an IPv4 address, in the order in which they are written.
    pub fn octets(&self, slot: usize) -> Result<[String; 4], String> {
        let (address, mut shifts) = (self.word(slot)?, [0, 8, 16, 24]);
        if self.byte_order() == ByteOrder::Big {
            shifts.reverse();
        }
        Ok(shifts.map(|shift| format!("(uint64){address} >> {shift} & 255")))
    }
}
