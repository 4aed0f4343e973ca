//! What the headers write for the architectures that need a cross compiler. The matrix checks the
//! values that arrive.

use std::collections::BTreeSet;
use std::path::Path;

use usdt_gen::{ProviderFile, dtrace};
use usdt_notes::{Operand, ProbeFile};

struct Target {
    triple: &'static str,
    /// The sizes of the slots of `TWELVE`.
    twelve: &'static str,
    /// The spec of `CONSTANTS`, up to its last operand, which has 8 bytes.
    constants: &'static str,
    /// Those of `numbers`, `text` and `structs` in the release's provider.
    released: [&'static str; 3],
}

const WIDE: &str = "-1 2 -4 -8 8 4 8 2 -8 16 -4 8";
const NARROW: &str = "-1 2 -4 -8 4 4 8 2 -4 16 -4 8";
const RELEASED_WIDE: [&str; 3] = ["1 -4 8 1 8", "8 8 8 8 8 8", "4 8 8 8"];
const RELEASED_NARROW: [&str; 3] = ["1 -4 8 1 8", "4 4 4 4 4 4", "4 8 8 4"];

const TARGETS: [Target; 5] = [
    Target {
        triple: "riscv64-linux-gnu",
        twelve: WIDE,
        constants: "-4@-7 4@-1 -8@-4294967297",
        released: RELEASED_WIDE,
    },
    Target {
        triple: "s390x-linux-gnu",
        twelve: "-8 8 -8 -8 8 8 8 8 -8 16 -8 8",
        constants: "-8@-7 8@4294967295 -8@-4294967297",
        released: ["8 -8 8 8 8", "8 8 8 8 8 8", "8 8 8 8"],
    },
    Target {
        triple: "powerpc64le-linux-gnu",
        twelve: WIDE,
        constants: "-4@i-7 4@i-1 -8@i-4294967297",
        released: RELEASED_WIDE,
    },
    Target {
        triple: "arm-linux-gnueabihf",
        twelve: NARROW,
        constants: "-4@#-7 4@#-1 -8@[",
        released: RELEASED_NARROW,
    },
    Target {
        triple: "i686-linux-gnu",
        twelve: NARROW,
        constants: "-4@$-7 4@$-1 -8@0(%",
        released: RELEASED_NARROW,
    },
];

const STRICT: &str = "-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wundef -Werror";

const TWELVE: &str = "
    #include <stdint.h>
    struct two { char a, b; };
    struct pair { int64_t x, y; };
    #define PARAMETERS signed char a, unsigned short b, int c, int64_t d, void *e, float f, \\
        double g, struct two h, long i, struct pair j, int k, uint64_t l
    #define TWELVE a, b, c, d, e, f, g, h, i, j, k, l\n";
const CONSTANTS: &str =
    "#include \"usdt.h\"\nvoid fire(void) { USDT(a, b, -7, 4294967295U, -4294967297LL); }";

impl Target {
    fn compilers(&self) -> [String; 2] {
        [format!("{}-gcc-12", self.triple), format!("clang-19 --target={}", self.triple)]
    }
}

fn each_compiler(test: impl Fn(&Target, &str)) {
    for target in &TARGETS {
        target.compilers().iter().for_each(|compiler| test(target, compiler));
    }
}

/// A folder with every kind of header that we write, and those of the release in `old`.
struct Headers(tempfile::TempDir);

impl Headers {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = |name| folder.path().join(name);
        let released = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/released/generated");
        std::os::unix::fs::symlink(released, path("old")).unwrap();
        std::fs::create_dir(path("sys")).unwrap();
        std::fs::write(path("usdt.h"), usdt_gen::header()).unwrap();
        std::fs::write(path("sys/sdt.h"), usdt_gen::sdt_header()).unwrap();
        std::fs::write(path("typed.d"), "provider typed { probe a-b(u64 n, str s); };").unwrap();
        let typed = ProviderFile::read(&path("typed.d"), &[]).unwrap().c().unwrap();
        std::fs::write(path("typed.h"), typed).unwrap();
        let provider = "provider dt { probe go(long, long long, uint64_t, size_t, char *); };";
        std::fs::write(path("dt.d"), provider).unwrap();
        let flags = ["-h".into(), "-s".into(), path("dt.d"), "-o".into(), path("dt.h")];
        dtrace::run(flags.map(Into::into), "").unwrap();
        Self(folder)
    }

    /// The object file, and what the compiler said.
    #[track_caller]
    fn compile(&self, command: &str, code: &str) -> (Vec<u8>, String) {
        std::fs::write(self.0.path().join("p.c"), format!("{code}\n")).unwrap();
        let words = Vec::from_iter(command.split_whitespace().chain(["-I.", "-c", "p.c"]));
        let compiler = duct::cmd(words[0], &words[1..]).dir(self.0.path());
        let output = compiler.stderr_capture().unchecked().run().unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success(), "{command}: {said}");
        (std::fs::read(self.0.path().join("p.o")).unwrap(), said)
    }

    #[track_caller]
    fn specs(&self, command: &str, code: &str) -> Vec<String> {
        let (object, _) = self.compile(command, code);
        let file = ProbeFile::parse(&object).unwrap();
        file.sites().map(|site| site.unwrap().spec.to_owned()).collect()
    }

    /// The sizes of each site's slots. No operand may be one that the reader does not know, or a
    /// register that is too small.
    #[track_caller]
    fn sizes(&self, command: &str, code: &str) -> Vec<String> {
        let (object, _) = self.compile(command, code);
        let file = ProbeFile::parse(&object).unwrap();
        let word_size = file.architecture().unwrap().word_size();
        let sizes = file.sites().map(Result::unwrap).map(|site| {
            let sizes = site.slots().map(|slot| {
                let layout = slot.layout.unwrap();
                let is_whole = match slot.operand {
                    Operand::Memory(_) => true,
                    Operand::Text(_) => false,
                    _ => layout.size as usize <= word_size,
                };
                assert!(is_whole, "{command}: {}", site.spec);
                layout.to_string()
            });
            Vec::from_iter(sizes).join(" ")
        });
        sizes.collect()
    }
}

#[test]
fn twelve_slots_compile_unoptimised_and_each_is_whole() {
    let headers = Headers::new();
    let code = format!(
        "#include \"usdt.h\"{TWELVE} USDT_DEFINE_SEMA(shared);
        void fire(PARAMETERS) {{
            if (USDT_IS_ACTIVE(a, b)) USDT(a, b, TWELVE);
            USDT_WITH_EXPLICIT_SEMA(shared, a, none);
        }}"
    );
    each_compiler(|target, compiler| {
        for flags in [
            "-xc -std=c99 -O0 -fPIC",
            "-xc++ -std=c++11 -O0 -fno-pic -DUSDT_CONSTANTS_IN_REGISTERS",
            "-xc++ -std=c++20 -O2 -g",
        ] {
            let command = format!("{compiler} {flags} {STRICT}");
            let mut sizes = headers.sizes(&command, &code);
            // The optimiser may move and copy sites.
            sizes.sort();
            sizes.dedup();
            assert_eq!(sizes, ["", target.twelve], "{command}");
        }
    });
}

#[test]
fn twelve_slots_compile_beside_a_pool_of_literals() {
    let code = "#include \"usdt.h\"\nvoid f(int a) { USDT(a, b, a,a,a,a,a,a,a,a,a,a,a, 2.5); }";
    let headers = Headers::new();
    each_compiler(|_, compiler| {
        let sizes = headers.sizes(&format!("{compiler} -xc++ -O0"), code).remove(0);
        assert_eq!(sizes.split(' ').count(), 12, "{compiler}");
    });
}

/// A function for POWER10 does not set register 2 up, whatever the rest of its file is built for.
#[test]
fn on_ppc64le_a_semaphore_is_found_from_the_code_alone() {
    let code = "#include \"usdt.h\"\nint on(void) { return USDT_IS_ACTIVE(a, b); }";
    let headers = Headers::new();
    let target = TARGETS.iter().find(|target| target.triple.starts_with("powerpc")).unwrap();
    for compiler in target.compilers() {
        for processor in ["power8", "power10"] {
            headers.compile(&format!("{compiler} -O2 -fPIC -mcpu={processor}"), code);
            let listing = duct::cmd!("readelf", "-rW", headers.0.path().join("p.o"));
            let relocations = listing.read().unwrap();
            assert!(
                relocations.contains("REL16_HA") && !relocations.contains("TOC"),
                "{relocations}"
            );
        }
    }
}

#[test]
fn constants_are_in_the_note_as_far_as_tracers_parse_them_or_else_not_at_all() {
    let headers = Headers::new();
    each_compiler(|target, compiler| {
        let spec = headers.specs(&format!("{compiler} -O2"), CONSTANTS).remove(0);
        assert!(spec.starts_with(target.constants), "{compiler}: {spec}");
        let command = format!("{compiler} -O2 -DUSDT_CONSTANTS_IN_REGISTERS");
        let (object, _) = headers.compile(&command, CONSTANTS);
        let site = ProbeFile::parse(&object).unwrap().sites().next().unwrap().unwrap();
        let is_constant = site.slots().map(|slot| matches!(slot.operand, Operand::Immediate(_)));
        assert_eq!(Vec::from_iter(is_constant), [false; 3], "{compiler}: {}", site.spec);
    });
}

#[test]
fn sys_sdt_h_serves_the_oldest_standards_and_assembly() {
    let headers = Headers::new();
    let code = "#define _SDT_HAS_SEMAPHORES 1
        #include <stdint.h>
        #include <sys/sdt.h>
        #ifdef __clang__
        #pragma clang diagnostic ignored \"-Woverlength-strings\"
        #endif
        extern unsigned short a_b_semaphore;
        void fire(int64_t n, long w) {
            STAP_PROBE12(a, b, n, n, n, n, n, n, n, n, n, n, n, n);
            __asm__(STAP_PROBE_ASM(a, b, STAP_PROBE_ASM_TEMPLATE(12))
                :: STAP_PROBE_ASM_OPERANDS(12, n, n, n, n, n, n, n, n, n, n, n, n + w));
        }";
    let assembly = "#include <sys/sdt.h>\n.text\nSTAP_PROBE2(a, b, -4@r0, 8@0(%r1))";
    each_compiler(|_, compiler| {
        for flags in ["-xc -std=c89 -O0", "-xc++ -std=c++98 -O2"] {
            let command = format!("{compiler} {flags} {STRICT}");
            assert_eq!(headers.sizes(&command, code), [(); 2].map(|()| ["-8"; 12].join(" ")));
        }
        let command = format!("{compiler} -xassembler-with-cpp {STRICT}");
        assert_eq!(headers.specs(&command, assembly), ["-4@r0 8@0(%r1)"], "{command}");
    });
}

#[test]
fn generated_probes_have_the_sizes_of_their_types() {
    let headers = Headers::new();
    let code = r#"#include "dt.h"
        #include "typed.h"
        void fire(int n, char *s) {
            if (DT_GO_ENABLED()) DT_GO(n, n, n, n, s);
            if (TYPED_A_B_ENABLED()) TYPED_A_B(1, s, 2);
        }"#;
    each_compiler(|target, compiler| {
        let word = if target.twelve == NARROW { 4 } else { 8 };
        let expected = [format!("-{word} -8 8 {word} {word}"), format!("8 {word} {word}")];
        for language in ["c", "c++"] {
            let command = format!("{compiler} -x{language} {STRICT}");
            assert_eq!(headers.sizes(&command, code), expected, "{command}");
        }
    });
}

#[test]
fn the_releases_headers_have_probes_after_any_of_ours_and_say_so_if_they_leave_none() {
    let headers = Headers::new();
    for target in &TARGETS {
        let [gcc, clang] = target.compilers();
        for (first, compiler) in
            [("usdt.h", &gcc), ("sys/sdt.h", &clang), ("typed.h", &clang), ("dt.h", &gcc)]
        {
            let command = format!("{compiler} -Wall -Werror -DFIRST=<{first}>");
            let sizes = headers.sizes(&command, "#include \"old/fire.c\"");
            assert_eq!(sizes[..3], target.released, "{command}");
            assert_eq!(sizes.len(), 5, "{command}");
        }
        let command = format!("{gcc} -Wall -Werror -DLAST=<typed.h>");
        let (object, said) = headers.compile(&command, "#include \"old/fire.c\"");
        assert_eq!(ProbeFile::parse(&object).unwrap().sites().count(), 0);
        assert!(said.contains("an older header"), "{command}: {said}");
    }
}

#[test]
fn a_providers_struct_has_the_same_slots_on_32_bit_targets_in_c_and_cxx() {
    let headers = Headers::new();
    let path = |name| headers.0.path().join(name);
    let provider = "
        struct span { const void *class; long lengths[1]; };
        struct framed { uint32_t i386; uint64_t value; uint32_t after; };
        union word { long number; char *text; };
        struct boxed { union word word; volatile char mark; };
        provider wide { probe all(struct span, struct framed, union word, struct boxed, off_t *); };";
    std::fs::write(path("wide.d"), provider).unwrap();
    let header = ProviderFile::read(&path("wide.d"), &[]).unwrap().c().unwrap();
    std::fs::write(path("wide.h"), header).unwrap();
    let code = "#include <sys/types.h>
        #include \"wide.h\"
        #ifdef __cplusplus
        template <typename box>
        #else
        typedef struct boxed box;
        #endif
        void fire(struct span a, struct framed b, union word c, const box *d, off_t *e) {
            WIDE_ALL(a, b, c, *d, e);
        }
        #ifdef __cplusplus
        template void fire(span, framed, word, const boxed *, off_t *);
        #endif";
    for compiler in TARGETS[3..].iter().flat_map(Target::compilers) {
        for flags in ["-O0 -std=gnu99", "-O2 -x c++ -std=c++11 -Wsign-conversion"] {
            let command = format!("{compiler} {flags} {STRICT} -Wcast-qual");
            assert_eq!(headers.sizes(&command, code), ["8 8 4 8 8 8 4"], "{command}");
        }
    }
}

#[test]
fn intel_syntax_gives_the_same_specs_on_i686() {
    let headers = Headers::new();
    let code = format!(
        "#include \"usdt.h\"{TWELVE}
        void fire(PARAMETERS) {{ if (USDT_IS_ACTIVE(a, b)) {{ USDT(a, b, TWELVE); USDT(a, c, -7, j); }} }}"
    );
    for compiler in TARGETS[4].compilers() {
        for model in ["-fPIC", "-fno-pic"] {
            let [att, intel] = ["att", "intel"].map(|syntax| {
                headers.specs(&format!("{compiler} -O2 {model} -masm={syntax}"), &code)
            });
            assert_eq!(att, intel, "{compiler} {model}");
        }
    }
}

/// The kernel writes an A32 breakpoint over any site that lies on a word.
#[test]
fn no_thumb_instruction_on_a_word_is_a_site() {
    const A32_NOP: [u8; 4] = [0x00, 0xf0, 0x20, 0xe3];
    let headers = Headers::new();
    let code = r#"#include <sys/sdt.h>
        void fire(void) {
            STAP_PROBE(a, compiled); __asm__("nop"); STAP_PROBE(a, compiled);
            __asm__(STAP_PROBE_ASM(a, by_hand, ) "nop" STAP_PROBE_ASM(a, by_hand, ));
        }"#;
    let assembly = "#include <sys/sdt.h>\n.thumb\nSTAP_PROBE(a, file)\nnop\nSTAP_PROBE(a, file)";
    for compiler in TARGETS[3].compilers() {
        for (flags, code, count) in [("-xc", code, 4), ("-xassembler-with-cpp", assembly, 2)] {
            let (object, _) = headers.compile(&format!("{compiler} -mthumb {flags}"), code);
            let file = ProbeFile::parse(&object).unwrap();
            assert_eq!(file.sites().count(), count);
            for site in file.sites().map(Result::unwrap) {
                let stays_thumb = compiler.starts_with("clang") && site.name == "by_hand";
                let is_a32 = file.code_at(site.address).unwrap().starts_with(&A32_NOP);
                let expected = if stays_thumb { (false, 2) } else { (true, 0) };
                assert_eq!((is_a32, site.address % 4), expected, "{compiler} {}", site.name);
            }
        }
    }
}

/// The words of the macros in `header` that a user might define, each defined as nonsense.
fn hostile_macros(header: &str, spared: &str) -> String {
    let code = regex::Regex::new(r#"(?s)/\*.*?\*/|"(?:\\.|[^"\\])*"|\d\w*|(\w+)"#).unwrap();
    let words = code.captures_iter(header).filter_map(|found| Some(found.get(1)?.as_str()));
    let is_free = |word: &&str| {
        word.chars().all(|letter| letter.is_ascii_lowercase())
            && !spared.split_whitespace().any(|own| own == *word)
    };
    let words = BTreeSet::from_iter(words.filter(is_free));
    assert!(words.len() > 50);
    words.iter().map(|word| format!("#define {word} @{word}@\n")).collect()
}

#[test]
fn the_users_macros_do_not_reach_into_a_site() {
    const KEYWORDS: &str = "char const defined do else enum if int long short sizeof typedef union \
        unsigned void while";
    // SystemTap's header has these too, but for the two that repeat a statement.
    const DIRECTIVES: &str =
        "ascii asciz balign comdat endif hidden ifndef popsection pushsection space weak irp endr";
    let (headers, header) = (Headers::new(), usdt_gen::sdt_header());
    let in_c = "void fire_(long long n_) { STAP_PROBE2(a_, b_, n_, 7); }";
    let in_assembly = "STAP_PROBE1(a_, b_, 4@0)";
    for (language, spared, code) in
        [("c", "", in_c), ("assembler-with-cpp", DIRECTIVES, in_assembly)]
    {
        let macros = hostile_macros(&header, &format!("{KEYWORDS} {spared} nop"));
        each_compiler(|_, compiler| {
            let [plain, hostile] = ["", &macros].map(|macros| {
                let code = format!("#include <sys/sdt.h>\n{macros}{code}");
                headers.compile(&format!("{compiler} -O2 -x{language}"), &code).0
            });
            assert!(plain == hostile, "{compiler} {language}");
        });
    }
}

#[test]
fn a_function_for_a_later_processor_can_have_a_probe_on_s390x() {
    let headers = Headers::new();
    let code = r#"#include <sys/sdt.h>
        #include "typed.h"
        __attribute__((target("arch=z15"))) void fire(int n, char *s) {
            STAP_PROBE2(a, b, n, s);
            TYPED_A_B(1, s, 2);
        }"#;
    for compiler in TARGETS[1].compilers() {
        for flags in ["-xc -O0", "-xc++ -O2"] {
            let command = format!("{compiler} {flags} {STRICT}");
            assert_eq!(headers.sizes(&command, code), ["-8 8", "8 8 8"], "{command}");
        }
    }
}

#[test]
fn packed_structs_do_not_spoil_operands_in_memory() {
    let headers = Headers::new();
    let code = "#include <sys/sdt.h>
        void fire(long long n) {
            __asm__(STAP_PROBE_ASM(a, b, STAP_PROBE_ASM_TEMPLATE(1)) :: STAP_PROBE_ASM_OPERANDS(1, n));
        }";
    for compiler in TARGETS[3..].iter().flat_map(Target::compilers) {
        let command = format!("{compiler} -xc++ -O2 -fpack-struct");
        assert_eq!(headers.sizes(&command, code), ["-8"], "{command}");
    }
}

#[test]
fn on_another_linux_each_header_says_once_that_it_has_no_probes() {
    let headers = Headers::new();
    let times_said = |command: &str, code: &str| {
        let (object, said) = headers.compile(&format!("{command} {STRICT}"), code);
        assert!(!object.windows(7).any(|window| window == b"stapsdt"), "{command}");
        said.lines()
            .filter(|line| line.contains("emits no probes") && !line.contains(" | "))
            .count()
    };
    let every =
        ["usdt.h", "sys/sdt.h", "typed.h", "dt.h"].map(|name| format!("#include <{name}>\n"));
    for compiler in ["x86_64-linux-gnu-gcc-12 -mx32", "clang-19 --target=mips64el-linux-gnuabi64"] {
        // There is no C library for these, and `sys/sdt.h` must not find the system's.
        let own = duct::cmd!(compiler.split(' ').next().unwrap(), "-print-file-name=include");
        let compiler =
            format!("{compiler} -ffreestanding -nostdinc -isystem {}", own.read().unwrap());
        for code in every.iter().chain([&every.concat()]).map(|code| format!("{code}int n;")) {
            assert_eq!(times_said(&compiler, &code), 1, "{compiler}: {code}");
        }
        for switch in ["-DUSDT_ALLOW_UNSUPPORTED", "-DUSDT_DISABLE"] {
            assert_eq!(
                times_said(&format!("{compiler} {switch}"), &(every.concat() + "int n;")),
                0
            );
        }
    }
    assert_eq!(times_said("clang-19 --target=x86_64-unknown-freebsd", CONSTANTS), 0);
}
