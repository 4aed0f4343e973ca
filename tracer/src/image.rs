//! What there is to trace in one file, at link-time addresses.

use std::collections::BTreeMap;
use std::sync::Arc;

use usdt_notes::{Constant, Fetch, FileBytes, Kind, Memory, Operand, ProbeFile, Segment, Site};

use crate::arch::Machine;
use crate::options::Options;
use crate::problem::{Problem, ProblemKind, Warn};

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
    pub word_size: usize,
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
    /// `None` unless it is an ELF file for `machine`. `warn` hears of the sites that are in doubt.
    pub fn read(
        path: String,
        bytes: FileBytes,
        machine: &Machine,
        options: &Options,
        warn: Warn<'_>,
    ) -> Option<Self> {
        let architecture = machine.architecture;
        let mut warn = |kind, message: String| warn(Problem::in_file(kind, &path, message));
        let file = match ProbeFile::parse(&bytes) {
            Ok(file) if file.architecture() == Some(architecture) => file,
            Ok(file) if file.sites().next().is_some() => {
                let message = format!("its probes are not traced, as it is not for {architecture}");
                warn(ProblemKind::UntracedFile, message);
                return None;
            }
            Ok(_) | Err(usdt_notes::Error::NotElf) => return None,
            Err(error) => {
                warn(ProblemKind::UntracedFile, error.to_string());
                return None;
            }
        };
        let mut traps = BTreeMap::from_iter(loader_hook(&file, machine));
        for site in file.sites() {
            match site {
                Ok(site) if options.wants(&site) => {
                    if let Err((kind, problem)) =
                        add_site(&mut traps, &file, &site, machine, options)
                    {
                        let Site { provider, name, address, .. } = site;
                        warn(kind, format!("{provider}:{name} at {address:#x} {problem}"));
                    }
                }
                Ok(_) => {}
                Err(error) => warn(ProblemKind::UntracedFile, error.to_string()),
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

/// The error ends a sentence about the site. A site that is only in doubt is added all the same.
fn add_site(
    traps: &mut BTreeMap<u64, Trap>,
    file: &ProbeFile<'_>,
    site: &Site<'_>,
    machine: &Machine,
    options: &Options,
) -> Result<(), (ProblemKind, String)> {
    let Some(code) = file.code_of(site) else {
        return Err((ProblemKind::DeadSite, "is not traced: there is no code there".into()));
    };
    let Some(length) = machine.architecture.nop_length(code) else {
        let problem = "is not traced: the instruction there is no nop";
        return Err((ProblemKind::UntracedSite, problem.into()));
    };
    let semaphore = site.semaphore.filter(|&address| file.is_writable(address));
    let mut slot = 0;
    let parameters = site.parameters().into_iter().map(|parameter| {
        let is_string = parameter.slots == 1 && options.strings.contains(&slot);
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
        word_size: machine.architecture.word_size(),
    };
    let trap = traps.entry(site.address).or_insert_with(|| Trap {
        original: code[..machine.breakpoint.len()].to_vec(),
        resume: site.address.wrapping_add(length as u64),
        probes: Vec::new(),
    });
    trap.probes.push(Arc::new(probe));
    if semaphore != site.semaphore {
        return Err((
            ProblemKind::DoubtfulSite,
            "may never fire: its semaphore is not in writable memory".into(),
        ));
    }
    assumed_symbol(file, site).map_or(Ok(()), |name| {
        let doubt = format!("takes `{name}` for the global of that name; the file is stripped, so a static one cannot be ruled out");
        Err((ProblemKind::DoubtfulSite, doubt))
    })
}

fn assumed_symbol<'a>(file: &ProbeFile<'_>, site: &Site<'a>) -> Option<&'a str> {
    let mut symbols = site.slots().filter_map(|slot| match slot.understood(site.spec)? {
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
fn loader_hook(file: &ProbeFile<'_>, machine: &Machine) -> Option<(u64, Trap)> {
    // Only the loader and static programs import nothing, and no other file has the hook.
    if file.has_imports() {
        return None;
    }
    let address = file.address_of(LOADER_HOOK)?;
    let code = file.code_at(address)?;
    let (covered, later) = code.split_at_checked(machine.breakpoint.len())?;
    let step = machine.return_instruction.len();
    let found = later.chunks(step).position(|bytes| bytes == machine.return_instruction)?;
    let resume = address + (covered.len() + found * step) as u64;
    Some((address, Trap { original: covered.to_vec(), resume, probes: Vec::new() }))
}
