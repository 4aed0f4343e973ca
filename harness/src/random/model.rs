//! What a generated program does, and what a tracer must therefore see.

use fastrand::Rng;

use crate::model::MOST_SLOTS;

const PROBES_PER_PROGRAM: usize = 8;
/// What bpftrace reads before 0.24 on most architectures.
const OLD_SLOTS: usize = 6;
/// What it reads on all that it has a parser for.
const FEWEST_SLOTS: usize = 5;

#[derive(Clone, Debug)]
pub(super) struct Program {
    pub language: Language,
    pub probes: Vec<Probe>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Language {
    C,
    Cxx,
    Rust,
}

#[derive(Clone, Debug)]
pub(super) struct Probe {
    pub arguments: Vec<Argument>,
    /// How many other values are live across the site.
    pub pressure: usize,
    pub is_gated: bool,
    pub is_inlined: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Argument {
    pub kind: Type,
    pub storage: Storage,
    /// The value comes from the low bits; the rest are left to dirty the register.
    pub bits: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Type {
    Integer {
        bytes: u32,
        is_signed: bool,
    },
    Bool,
    Float {
        bytes: u32,
    },
    Text,
    /// A struct of two `int16_t` in C, and a `u128` in Rust.
    Pair,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Storage {
    Temporary,
    Constant,
    Local,
    Parameter,
    Global,
    Member,
    Element,
    ThreadLocal,
    Heap,
}

impl Argument {
    fn draw(rng: &mut Rng) -> Self {
        use Storage::*;
        const STORAGE: [Storage; 9] =
            [Temporary, Constant, Local, Parameter, Global, Member, Element, ThreadLocal, Heap];
        let kind = match rng.u8(0..14) {
            0 => Type::Bool,
            1 | 2 => Type::Float { bytes: 4 << rng.u32(0..2) },
            3 => Type::Text,
            4 => Type::Pair,
            _ => Type::Integer { bytes: 1 << rng.u32(0..4), is_signed: rng.bool() },
        };
        let top = if let Type::Integer { bytes, .. } = kind { 1 << (8 * bytes - 1) } else { 1 };
        let bits = *[0, u64::MAX, top, top - 1].get(rng.u8(0..12) as usize).unwrap_or(&rng.u64(..));
        let storage = STORAGE[usize::from(rng.u8(0..9))];
        // A tracer cannot fault in the page of a literal.
        Self {
            kind,
            bits,
            storage: if (kind, storage) == (Type::Text, Constant) { Temporary } else { storage },
        }
    }

    pub fn integer(&self, bytes: u32, is_signed: bool) -> i128 {
        let (unused, bits) = (64 - 8 * bytes, self.bits << (64 - 8 * bytes));
        if is_signed { (bits.cast_signed() >> unused).into() } else { (bits >> unused).into() }
    }

    /// The value is in eighths, which both sizes of float hold exactly.
    pub fn float(&self) -> f64 {
        f64::from(self.bits as i16) / 8.0
    }

    pub fn text(&self) -> String {
        format!("text-{:x}", self.bits >> (self.bits % 61))
    }

    /// A value of an `expect:` line for each slot.
    fn expected(&self, language: Language) -> Vec<String> {
        match (self.kind, language) {
            (Type::Integer { bytes, is_signed }, _) => {
                vec![self.integer(bytes, is_signed).to_string()]
            }
            (Type::Bool, _) => vec![(self.bits & 1).to_string()],
            (Type::Float { bytes: 4 }, _) => {
                vec![format!("{{u32 {:#x}}}", (self.float() as f32).to_bits())]
            }
            (Type::Float { .. }, _) => vec![format!("{{u64 {:#x}}}", self.float().to_bits())],
            (Type::Text, Language::Rust) => {
                vec![format!("b{:?}", self.text()), self.text().len().to_string()]
            }
            (Type::Text, _) => vec![format!("{:?}", self.text())],
            (Type::Pair, Language::Rust) => vec![self.bits.to_string(), (!self.bits).to_string()],
            (Type::Pair, _) => {
                vec![format!("{{i16 {} {}}}", self.bits as i16, (self.bits >> 16) as i16)]
            }
        }
    }
}

impl Probe {
    fn draw(rng: &mut Rng, language: Language) -> Self {
        let mut probe = Self {
            arguments: Vec::new(),
            pressure: [0, 0, 4, 10, 16, 32][usize::from(rng.u8(0..6))],
            is_gated: rng.u8(0..4) == 0,
            is_inlined: rng.u8(0..4) == 0,
        };
        let most = if rng.u8(0..4) == 0 { MOST_SLOTS as usize } else { OLD_SLOTS };
        probe.arguments = (0..rng.u8(1..=most as u8)).map(|_| Argument::draw(rng)).collect();
        while probe.slots(language).len() > most {
            probe.arguments.pop();
        }
        probe
    }

    fn slots(&self, language: Language) -> Vec<String> {
        self.arguments.iter().flat_map(|argument| argument.expected(language)).collect()
    }

    fn expectations(&self, number: usize, language: Language) -> String {
        let slots = self.slots(language);
        let line = |condition: String, read: usize| {
            let values =
                slots.iter().enumerate().map(|(at, one)| if at < read { one } else { "*" });
            let values = Vec::from_iter(values).join(" ");
            format!("//@ expect{condition}: random:p{number} {values}\n")
        };
        let all = slots.len();
        if all <= FEWEST_SLOTS {
            return line(String::new(), all);
        }
        let mut lines = line(format!("(slots>={all})"), all);
        if all > OLD_SLOTS {
            lines += &line(format!("(slots>={OLD_SLOTS}, slots<{all})"), OLD_SLOTS);
        }
        lines + &line(format!("(slots<{OLD_SLOTS})"), FEWEST_SLOTS)
    }

    /// Those that are most likely to be small and still fail come first.
    fn simpler(&self) -> Vec<Self> {
        let with = |arguments| Self { arguments, ..self.clone() };
        let (all, mut simpler) = (&self.arguments, Vec::new());
        if all.len() > 1 {
            simpler.extend(all.iter().map(|&alone| with(vec![alone])));
        }
        if all.len() > 2 {
            simpler.extend((0..all.len()).map(|at| with([&all[..at], &all[at + 1..]].concat())));
        }
        if self.pressure > 0 {
            simpler
                .extend([0, self.pressure / 2].map(|pressure| Self { pressure, ..self.clone() }));
        }
        simpler.extend(self.is_gated.then(|| Self { is_gated: false, ..self.clone() }));
        simpler.extend(self.is_inlined.then(|| Self { is_inlined: false, ..self.clone() }));
        for at in (0..all.len()).filter(|&at| all[at].storage != Storage::Temporary) {
            let mut plainer = self.clone();
            plainer.arguments[at].storage = Storage::Temporary;
            simpler.push(plainer);
        }
        simpler
    }
}

impl Program {
    pub fn draw(seed: u64, index: usize) -> Self {
        let mut rng =
            Rng::with_seed(Rng::with_seed(seed).u64(..) ^ Rng::with_seed(!(index as u64)).u64(..));
        let language = [Language::C, Language::Rust, Language::Cxx][index % 3];
        Self {
            language,
            probes: (0..PROBES_PER_PROGRAM).map(|_| Probe::draw(&mut rng, language)).collect(),
        }
    }

    pub fn extension(&self) -> &'static str {
        match self.language {
            Language::C => "c",
            Language::Cxx => "cpp",
            Language::Rust => "rs",
        }
    }

    pub fn expectations(&self) -> String {
        let probes = self.probes.iter().enumerate();
        probes.map(|(number, probe)| probe.expectations(number, self.language)).collect()
    }

    /// Programs that are one step simpler.
    pub fn simpler(&self) -> Vec<Self> {
        let with = |probes| Self { probes, language: self.language };
        match &self.probes[..] {
            [only] => only.simpler().into_iter().map(|probe| with(vec![probe])).collect(),
            all => {
                let alone = all.iter().map(|probe| with(vec![probe.clone()]));
                alone
                    .chain((0..all.len()).map(|at| with([&all[..at], &all[at + 1..]].concat())))
                    .collect()
            }
        }
    }
}
