//! What there is to trace in one file, at link-time addresses.

use std::collections::BTreeMap;
use std::sync::Arc;

use usdt_notes::{
    Arch, Constant, Fetch, FileBytes, Kind, Memory, Operand, ProbeFile, Segment, Site,
};

use crate::Tracer;
use crate::arch::machine;

/// An empty function that the dynamic loader calls whenever it has mapped or unmapped a file.
const LOADER_HOOK: &str = "_dl_debug_state";

/// One site of a probe.
#[derive(Debug)]
pub(crate) struct Probe {
    pub provider: String,
    pub name: String,
    pub fetches: Vec<Fetch>,
    pub parameters: Vec<Parameter>,
    pub semaphore: Option<u64>,
}

#[derive(Debug)]
pub(crate) struct Parameter {
    pub name: Option<String>,
    pub kind: Kind,
    pub slots: usize,
}

/// A place for a breakpoint.
#[derive(Debug)]
pub(crate) struct Trap {
    /// The bytes that the breakpoint covers.
    pub original: Vec<u8>,
    /// Where to go on, which spares running the original instruction.
    pub resume: u64,
    /// Several notes can share a `nop`. The loader's hook has none.
    pub probes: Vec<Arc<Probe>>,
}

#[derive(Debug)]
pub(crate) struct Image {
    pub path: String,
    pub segments: Vec<Segment>,
    pub traps: BTreeMap<u64, Trap>,
    bytes: FileBytes,
}

impl Image {
    /// `None` unless it is an ELF file for `arch`. `warn` hears of the sites that are in doubt.
    pub fn read(
        path: String,
        bytes: FileBytes,
        arch: Arch,
        tracer: &Tracer,
        warn: &mut dyn FnMut(String),
    ) -> Option<Self> {
        let mut warn = |problem: &dyn std::fmt::Display| warn(format!("{path}: {problem}"));
        let file = match ProbeFile::parse(&bytes) {
            Ok(file) if file.arch() == Some(arch) => file,
            Ok(file) if file.sites().next().is_some() => {
                warn(&format_args!("its probes are not traced, as it is not for {arch}"));
                return None;
            }
            Ok(_) | Err(usdt_notes::Error::NotElf) => return None,
            Err(error) => {
                warn(&error);
                return None;
            }
        };
        let mut traps = BTreeMap::from_iter(loader_hook(&file, arch));
        for site in file.sites() {
            match site {
                Ok(site) if tracer.wants(&site) => {
                    if let Err(problem) = add(&mut traps, &file, &site, tracer) {
                        let Site { provider, name, address, .. } = site;
                        warn(&format_args!("{provider}:{name} at {address:#x} {problem}"));
                    }
                }
                Ok(_) => {}
                Err(error) => warn(&error),
            }
        }
        Some(Self { segments: file.segments().to_vec(), traps, path, bytes })
    }

    pub fn probes(&self) -> impl Iterator<Item = &Arc<Probe>> {
        self.traps.values().flat_map(|trap| &trap.probes)
    }

    pub fn file(&self) -> Option<ProbeFile<'_>> {
        ProbeFile::parse(&self.bytes).ok()
    }
}

fn add(
    traps: &mut BTreeMap<u64, Trap>,
    file: &ProbeFile<'_>,
    site: &Site<'_>,
    tracer: &Tracer,
) -> Result<(), String> {
    let arch = site.arch.ok_or("is not traced: its architecture is unknown")?;
    let code = file.code_of(site).ok_or("is not traced: there is no code there")?;
    let length = arch.nop_length(code).ok_or("is not traced: the instruction there is no nop")?;
    let semaphore = site.semaphore.filter(|&address| file.is_writable(address));
    let mut slot = 0;
    let parameters = site.parameters().into_iter().map(|parameter| {
        let is_string = parameter.slots == 1 && tracer.strings.contains(&slot);
        slot += parameter.slots;
        let kind = if is_string { Kind::CString } else { parameter.kind };
        Parameter { name: parameter.name.map(str::to_owned), kind, slots: parameter.slots }
    });
    let probe = Probe {
        provider: site.provider.to_owned(),
        name: site.name.to_owned(),
        parameters: parameters.collect(),
        fetches: file.fetches(site),
        semaphore,
    };
    let trap = traps.entry(site.address).or_insert_with(|| Trap {
        original: code[..machine(arch).breakpoint.len()].to_vec(),
        resume: site.address.wrapping_add(length as u64),
        probes: Vec::new(),
    });
    trap.probes.push(Arc::new(probe));
    if semaphore != site.semaphore {
        return Err("may never fire: its semaphore is not in writable memory".into());
    }
    assumed_symbol(file, site).map_or(Ok(()), |name| {
        Err(format!("takes `{name}` for the global of that name; the file is stripped, so a static one cannot be ruled out"))
    })
}

fn assumed_symbol<'a>(file: &ProbeFile<'_>, site: &Site<'a>) -> Option<&'a str> {
    let mut symbols =
        site.arguments().filter_map(|argument| match argument.understood(site.spec)? {
            Operand::Immediate(Constant::Symbol(symbol))
            | Operand::Memory(Memory { displacement: Some(Constant::Symbol(symbol)), .. }) => {
                Some(symbol)
            }
            _ => None,
        });
    // What is reached through the GOT is no static.
    let found =
        symbols.find(|symbol| !symbol.is_got_entry() && file.address_of(symbol.name).is_some());
    found.filter(|_| file.is_stripped()).map(|symbol| symbol.name)
}

/// The thread goes on at any other return instruction, which keeps a shadow stack in step too.
fn loader_hook(file: &ProbeFile<'_>, arch: Arch) -> Option<(u64, Trap)> {
    let address = (!file.has_imports()).then(|| file.address_of(LOADER_HOOK))??;
    let (machine, code) = (machine(arch), file.code_at(address)?);
    let (covered, later) = code.split_at_checked(machine.breakpoint.len())?;
    let step = machine.return_instruction.len();
    let found = later.chunks(step).position(|bytes| bytes == machine.return_instruction)?;
    let resume = address + (covered.len() + found * step) as u64;
    Some((address, Trap { original: covered.to_vec(), resume, probes: Vec::new() }))
}
