//! usdt-notes, and version 1 of the notes.

use usdt_notes::check::{Effect, Row, Severity, Support, check};
use usdt_notes::{
    Arch, Argument, Bank, Constant, Fetched, FileBytes, Index, Kind, Layout, Memory, Notation,
    Number, Operand, ProbeFile, Site, Stopped, Symbol, UnknownArch, arguments, probed_program,
};

use crate::compile;

#[test]
fn there_are_just_two_archs() {
    let [first, second]: [Arch; 2] = Arch::ALL;
    let alias = |arch| match arch {
        Arch::X86_64 => "amd64",
        Arch::Aarch64 => "arm64",
    };
    assert_eq!([first, second].map(|arch| alias(arch).parse().ok()), Arch::ALL.map(Some));
    assert_eq!(format!("{first:>7} {second:?} {}", second as u8), " x86_64 Aarch64 1");
    assert_eq!(Arch::host().map(Arch::name), Some(std::env::consts::ARCH));
    let error: UnknownArch = "vax".parse::<Arch>().unwrap_err();
    assert!(error.to_string().starts_with("unknown architecture \"vax\"; use x86_64 (amd64)"));
    assert_eq!(first.nop_length(&[0x90]), Some(1));
    let bank = |name| match second.register(name).unwrap().bank {
        Bank::General => 'g',
        Bank::Vector => 'v',
        Bank::Zero => 'z',
    };
    assert_eq!(["x0", "d0", "xzr"].map(bank), ['g', 'v', 'z']);
}

#[test]
fn arguments_are_built_and_taken_apart() {
    let symbol = Symbol { name: "g", relocation: None, offset: Some(8), offset_first: true };
    let memory = Memory {
        segment: None,
        base: Some("rax"),
        index: Some(Index { register: "rdx", extend: None, scale: Some(4) }),
        displacement: Some(Constant::Symbol(symbol)),
    };
    let argument = Argument {
        layout: Some(Layout { size: 4, signed: true, float: false }),
        operand: Operand::Memory(memory),
        arch: Some(Arch::X86_64),
    };
    assert_eq!(argument.to_string(), "-4@8+g(%rax,%rdx,4)");
    assert_eq!(Argument::parse("-4@8+g(%rax,%rdx,4)", argument.arch), argument);
    assert_eq!(
        Argument::parse("4@edi", argument.arch).understood(""),
        Some(Operand::Register("edi"))
    );

    let word = |Argument { layout: _, operand, arch: _ }| match operand {
        Operand::Register(_) => "register",
        Operand::Immediate(Constant::Number(Number { value: _, notation })) => match notation {
            Notation::Decimal => "decimal",
            Notation::Hex => "hex",
            Notation::Hashed => "hashed",
        },
        Operand::Immediate(Constant::Symbol(_)) => "symbol",
        Operand::Memory(_) => "memory",
        Operand::Text(_) => "text",
    };
    let spec = "8@x0 4@#1 8@[sp, 8]";
    assert_eq!(Vec::from_iter(arguments(spec, None).map(word)), ["text"; 3]);
    let parsed = arguments(spec, "arm64".parse().ok()).map(word);
    assert_eq!(Vec::from_iter(parsed), ["register", "hashed", "memory"]);
}

/// Every general register holds its own number.
struct Numbered;

impl Stopped for Numbered {
    fn general(&mut self, number: u8) -> Option<u64> {
        Some(number.into())
    }

    fn vector(&mut self, _: u8) -> Option<[u8; 16]> {
        None
    }

    fn thread_pointer(&mut self) -> Option<u64> {
        None
    }

    fn read(&mut self, _: u64, _: &mut [u8]) -> usize {
        0
    }

    fn export(&mut self, _: &str) -> Option<u64> {
        None
    }
}

#[test]
fn a_file_is_written_read_and_checked() {
    let bytes = probed_program(Arch::X86_64, &[("demo", "pair", "2@%rdi 16@%rax")]);
    let file = ProbeFile::parse(&bytes).unwrap();
    let site @ Site { provider, arch, .. } = file.sites().next().unwrap().unwrap();
    assert_eq!((provider, arch, file.arch()), ("demo", Some(Arch::X86_64), Some(Arch::X86_64)));
    assert_eq!(ProbeFile::salvage(&bytes)[0].arch, arch);
    let fetched = file.fetches(&site)[0].read(0, &mut Numbered);
    assert_eq!(fetched, Fetched { bytes: vec![5, 0], lacking: None });

    let names = ["libbpf-1.1", "bpftrace-0.27"].map(str::to_owned);
    let both = Support::built_in().only(&names).unwrap();
    assert_eq!((both.tracers().len(), both.readable_arguments(Arch::X86_64)), (2, 12));
    let support = both.only(&names[..1]).unwrap();
    let Row { arch, spec, .. } = support.rows()[0];
    assert_eq!(support.effects(&Argument::parse(spec, Some(arch))), [("libbpf-1.1", Effect::Ok)]);
    let effects = support.effects(&site.arguments().nth(1).unwrap());
    let finding = check(&file, &support).remove(0);
    assert_eq!((finding.code, &finding.tracers), ("arg-size", &effects));
    match (finding.severity, effects[0].1) {
        (Severity::Error, Effect::Refused) => {}
        (Severity::Warning, _) | (_, Effect::Ok | Effect::Untested | Effect::Wrong) => {
            panic!("{finding:?}")
        }
    }
}

#[test]
fn every_kind_of_version_1_is_read_and_a_later_version_is_passed_over() {
    let folder = tempfile::tempdir().unwrap();
    let bytes = FileBytes::open(&compile("version-1.s", &["-c"], folder.path())).unwrap();
    let file = ProbeFile::parse(&bytes).unwrap();
    let sites: Vec<_> = file.sites().map(Result::unwrap).collect();
    assert_eq!(
        sites[0].signature.unwrap().to_string(),
        "(type: item_t, u8, u16, u32, u64, usize, i8, i16, i32, i64, isize, bool, char, f32, f64, \
         ptr, cstr, struct, large: big_t, u128, i128, str, bytes, os_str, duration, halves: pair_t)"
    );
    let kinds = {
        use Kind::*;
        let singles = [Bool, Char, Float, Float, Pointer, CString, Struct, Pointer];
        let pairs = [U128, I128, Text, Bytes, Text, Duration, Struct];
        let singles = [Number; 11].into_iter().chain(singles).map(|kind| (kind, 1));
        Vec::from_iter(singles.chain(pairs.map(|kind| (kind, 2))))
    };
    assert_eq!(Vec::from_iter(sites[0].parameters().iter().map(|p| (p.kind, p.slots))), kinds);
    assert_eq!((sites[1].name, sites[1].signature), ("later", None));
}
