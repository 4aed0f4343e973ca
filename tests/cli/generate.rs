//! `usdt gen`. The matrix's `providers` cases check the values that its output delivers.

use crate::sandbox::Sandbox;

const IN_D: &str = "
typedef struct pair { int64_t x; int64_t y; } pair;
typedef char letter_t;
enum mode { READ = -1, WRITE };

provider http {
    /* A request began. */
    probe request__start(uint64_t id, const char *path, pair range, const pair *next);
    probe loop(bool type, float, letter_t, enum mode self); /* Names that Rust keeps. */
};";

const FROM_C: &str = r#"
#include "p.h"
#include "p.h"
void fire(unsigned short id, pair *p) {
    if (HTTP_REQUEST_START_ENABLED()) HTTP_REQUEST_START(id, "/", *p, p);
    HTTP_LOOP(true, 1, 'x', WRITE);
}
"#;

const FROM_RUST: &str = r#"
//! Docs.
#![deny(warnings, missing_docs)]
#![forbid(unsafe_code)]
mod p;
/// Docs.
#[inline(never)]
pub fn fire(id: u64, pair: &p::types::pair) {
    if p::http::request__start_enabled() { p::http::request__start(id, c"/", *pair, pair); }
    p::http::r#loop(true, 1.0, 0, p::types::WRITE);
}"#;

const RUSTC: &str =
    "rustc --edition=2024 --crate-type=lib --emit=obj -Ccodegen-units=1 -L. --extern=usdt_sys";
const STRICT: &str = "-c -O2 -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror";
const COMPILERS: [&str; 4] =
    ["gcc-12 -std=c99", "clang-19 -std=c99", "g++-12 -std=c++11", "clang-19 -xc++ -std=c++20"];

fn generated(name: &str, provider: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(name, provider).run(&format!("usdt gen {name} --lang c -o p.h")).exits(0);
    sandbox.run(&format!("usdt gen {name} --lang rust -o p.rs")).exits(0);
    sandbox
}

/// All that a tracer learns of each probe, but for the registers.
fn described(sandbox: &Sandbox, file: &str) -> Vec<String> {
    let describe = |row: serde_json::Value| {
        let slots = row["args"]
            .as_array()
            .unwrap()
            .iter()
            .map(|slot| format!(" {}{}", slot["signed"], slot["size"]));
        format!(
            "{} {} {}{}",
            row["signature"],
            row["parameters"],
            row["semaphore"].is_null(),
            slots.collect::<String>()
        )
    };
    let mut rows: Vec<_> =
        sandbox.usdt(&["list", "--json", file]).exits(0).rows().into_iter().map(describe).collect();
    rows.sort();
    // The optimiser may copy a site.
    rows.dedup();
    rows
}

#[test]
fn a_struct_that_may_move_later_arguments_on_32_bit_targets_gets_a_warning() {
    let provider = "#include <time.h>
        typedef struct { union { int number; void *text; }; char tag; } either;
        typedef struct { void *start; size_t length; } span;
        provider a {
            probe known(span s, mode_t mode, int after);
            probe at_the_end(int before, either e);
            probe nested(either e, int after);
            probe included(struct timespec t, int after);
            probe ambiguous(struct item i, int after);
        };
        struct item { void *next; char mark; };
        typedef long item;";
    let run = Sandbox::new().write("p.d", provider).run("usdt gen p.d --lang c -o p.h").exits(0);
    let starts = Vec::from_iter(run.stderr.lines().map(|line| line.split(" is ").next().unwrap()));
    let expected = [(7, "either"), (8, "struct timespec"), (9, "struct item")];
    let start = |(line, name)| format!("warning: p.d:{line}: the layout of `{name}`");
    assert_eq!(starts, expected.map(start));
}

#[test]
fn c_and_rust_write_the_same_notes_and_comments_become_docs() {
    let sandbox = generated("p.d", IN_D);
    sandbox.write("c.c", FROM_C).write("rust.rs", FROM_RUST).build_usdt_sys();
    sandbox.run(&format!("{RUSTC} -O rust.rs")).exits(0);
    for compiler in COMPILERS {
        sandbox.run(&format!("{compiler} {STRICT} c.c")).exits(0);
        assert_eq!(described(&sandbox, "c.o"), described(&sandbox, "rust.o"), "{compiler}");
        sandbox.run(&format!("{compiler} {STRICT} -DUSDT_DISABLE c.c")).exits(0);
        assert_eq!(described(&sandbox, "c.o"), [""; 0]);
    }
    let signature =
        "http:request__start(id: uint64_t, path: const char *, range: pair, next: const pair *)";
    sandbox.run("usdt list rust.o").says(&[signature]);
    assert!(
        sandbox.read("p.h").contains(" * A request began.\n")
            && sandbox.read("p.rs").contains("/// Names that Rust keeps.\n")
    );
}

#[test]
fn a_name_with_dashes_has_one_semaphore_in_both_languages() {
    let sandbox = generated("p.d", "provider db { probe query-start-2(int id); };");
    let toml = generated("p.toml", "provider = 'db'\n[probes.query-start-2]\nid = 'int'");
    assert_eq!(sandbox.read("p.rs"), toml.read("p.rs"));
    let c = "#include \"p.h\"\nvoid f(int); void f(int n) { if (DB_QUERY_START_2_ENABLED()) DB_QUERY_START_2(n); }\n";
    let rust = "include!(\"p.rs\"); pub fn f() { if db::query_start_2::enabled() { db::query_start_2(1) } }";
    sandbox.write("c.c", c).write("rust.rs", rust).build_usdt_sys();
    let builds = COMPILERS.map(|compiler| (format!("{compiler} {STRICT} c.c"), "c.o"));
    for (build, object) in builds.into_iter().chain([(format!("{RUSTC} rust.rs"), "rust.o")]) {
        sandbox.run(&build).exits(0);
        sandbox.run(&format!("usdt list {object}")).says(&["db:query-start-2(id: int)"]);
        sandbox.run(&format!("nm {object}")).says(&["W usdt.sema.db.query-start-2\n"]);
    }
    sandbox.write("clash.d", "provider db { probe a-b(); probe a_b(); };");
    sandbox.run("usdt gen clash.d --lang rust").exits(2).says(&["would both be `DB_A_B"]);
    sandbox.write("cut.d", "provider db { probe a-(); };");
    sandbox.run("usdt gen cut.d --lang c").exits(2).says(&["expected the rest of the name"]);
}

#[test]
fn awkward_types_have_one_layout_in_both_languages() {
    let provider = "
        typedef uint8_t u8;
        typedef short uint_t;
        typedef struct opaque opaque_t;
        typedef unsigned char uuid[16];
        typedef struct { int a; } two[2], *handle;
        typedef struct { string a, b; u8 n; } strings;
        typedef struct { two pair; uint_t p; handle h; } wrapped;
        struct bits { int a : 1; };
        provider p { probe a(strings, wrapped, opaque_t *, uuid, struct bits *, void (*)(int), int) };";
    let sandbox = generated("p.d", provider);
    let c = "#include \"p.h\"\n#ifdef __cplusplus\n#include <atomic>\nstd::atomic<int> n;\n#else\n_Atomic int n;\n#endif\n\
        typedef char same[sizeof(strings) == 24 && sizeof(wrapped) == 24 ? 1 : -1];\n\
        void g(int); void f(strings s, wrapped w, opaque_t *o, uuid u, struct bits *b) { P_A(s, w, o, u, b, g, n); }\n";
    let rust = "include!(\"p.rs\"); const _: () = assert!(size_of::<types::strings>() == 24 && size_of::<types::wrapped>() == 24);
        const _: () = assert!(core::mem::offset_of!(types::wrapped, p) == 8 && size_of::<types::uint_t>() == 2);";
    sandbox.write("c.c", c).write("rust.rs", rust).build_usdt_sys();
    sandbox.run(&format!("{RUSTC} rust.rs")).exits(0);
    for compiler in COMPILERS {
        sandbox.run(&format!("{compiler} -c c.c")).exits(0);
    }
}

#[test]
fn toml_says_the_same_as_d() {
    let toml = "provider = 'db'\n[structs.pair]\ny = 'long'\nx = 'u8[2]'\n\n# Begins.\n[probes.query]\nz = 'u64'\na = 'const pair *'\n[probes.end]\n";
    let d = "typedef struct pair { long y; u8 x[2]; } pair;\nprovider db {\n// Begins.\nprobe query(u64 z, const pair *a);\nprobe end();\n};";
    let (from_toml, from_d) = (
        generated("p.toml", &format!("\u{feff}{}", toml.replace('\n', "\r\n"))),
        generated("p.d", d),
    );
    assert!(
        from_toml.read("p.h") == from_d.read("p.h")
            && from_toml.read("p.rs") == from_d.read("p.rs")
    );
    assert!(from_toml.read("p.rs").contains(
        "/// Begins.\n    #[inline(always)]\n    pub fn query(z: u64, a: *const super::types::pair)"
    ));
}

#[test]
fn a_wrong_count_or_type_does_not_compile_even_without_warnings() {
    let sandbox = generated("p.d", IN_D);
    for compiler in COMPILERS {
        let compile = |arguments: &str| {
            let code = format!(
                "#include \"p.h\"\nvoid f(pair *p, int *n) {{ HTTP_REQUEST_START({arguments}); }}"
            );
            sandbox.write("c.c", code).run(&format!("{compiler} -w -c c.c"))
        };
        compile("*n, NULL, *p, NULL").exits(0);
        for wrong in [
            "1, \"\", *p",
            "1, \"\", *p, p, 5",
            "n, \"\", *p, p",
            "1.5, \"\", *p, p",
            "1, 2, *p, p",
            "1, n, *p, p",
            "1, \"\", p, p",
            "1, \"\", *p, n",
        ] {
            assert_eq!(compile(wrong).status, 1, "{compiler}: {wrong}");
        }
    }
    sandbox.write("rust.rs", FROM_RUST.replace("c\"/\"", "7")).build_usdt_sys();
    sandbox.run(&format!("{RUSTC} rust.rs")).exits(1).says(&["expected `&CStr`"]);
}

#[test]
fn too_many_slots_do_not_compile() {
    let sandbox = generated(
        "p.d",
        "typedef struct { long x, y; } P; provider p { probe wide(P, P, P, P, P, P, int); };",
    );
    sandbox.write("c.c", "#include \"p.h\"\nvoid f(P p) { P_WIDE(p, p, p, p, p, p, 1); }");
    sandbox.run("gcc-12 -c c.c").exits(1).says(&["a probe has 12 slots"]);
}

#[test]
fn comments_stay_comments() {
    let hostile =
        "// a */ #error out /* b *\\\n// / c ??/\n// ```\n//     panic!()\n// \u{202e} \\\n";
    let sandbox = generated("p.d", &format!("{hostile}provider p {{\n{hostile}probe a();\n}};"));
    sandbox.write("c.c", "#include \"p.h\"\nvoid f(void) { P_A(); }").build_usdt_sys();
    for command in ["usdt gen p.d --lang c -o p.h", "usdt dtrace -h -s p.d"] {
        sandbox.run(command).exits(0);
        sandbox.run(&format!("gcc-12 -std=c99 {STRICT} c.c")).exits(0);
    }
    sandbox.run(&format!("{RUSTC} -Dwarnings p.rs")).exits(0);
    sandbox
        .run("rustdoc --test --edition=2024 -L. --extern=usdt_sys p.rs")
        .exits(0)
        .says(&["running 0 tests"]);
}

#[test]
fn conditions_are_evaluated_and_includes_passed_on() {
    let sandbox = Sandbox::new();
    sandbox.write("p.d", "#ifndef __P_D\n#define __P_D\n#include <sys/time.h>\nprovider p {\n#if defined(A) && A > 1\nprobe high();\n#elif A\nprobe low();\n#elifndef B\nprobe off(struct timeval);\n#endif\n};\n#endif");
    for (flags, expected) in [
        (" -DA=2", [true, false, false]),
        (" -DA", [false, true, false]),
        ("", [false, false, true]),
    ] {
        let header = sandbox
            .run(&format!("usdt gen p.d --lang c{flags}"))
            .exits(0)
            .says(&["#include <sys/time.h>"])
            .stdout;
        assert_eq!(["P_HIGH(", "P_LOW(", "P_OFF("].map(|name| header.contains(name)), expected);
    }
    sandbox.run("usdt gen p.d --lang rust").exits(2).says(&[
        "p.d:10:11",
        "the layout of `timeval`",
        "bindgen",
    ]);
}

#[test]
fn every_form_that_dtrace_reads_gives_a_header() {
    let sandbox = Sandbox::new();
    sandbox
        .write("p.d", crate::dtrace::EVERY_FORM)
        .write("types.h", "typedef short Foreign;")
        .run("usdt gen p.d --lang c -o p.h")
        .exits(0);
    let code = "#include \"p.h\"\nvoid g(int a, int b);\nvoid f(char **v, conn_t *c) { APP_ACCEPT(c); APP_MANY(1, 2, 3, 4, 5, (struct late *)0, WRITE, g, v, 10); }";
    sandbox.write("c.c", code).run(&format!("gcc-12 {STRICT} c.c")).exits(0);
    assert!(described(&sandbox, "c.o")[1].ends_with("false8 false4 false8 false8 true2"));
}

#[test]
fn what_cannot_be_generated_is_an_error_at_its_place() {
    for (name, text, place, cause) in [
        ("p.d", "#if 1\nprovider p { probe a(); };", "1:2", "no `#endif`"),
        ("p.d", "#endif", "1:2", "no `#if`"),
        ("p.d", "#ifdef __x86_64__\n#endif", "1:8", "depends on the compiler"),
        (
            "p.d",
            "#define T(x) x\nprovider p { probe a(T(int)); };",
            "2:22",
            "macro with parameters",
        ),
        ("p.d", "#include \"a\\\"b\"", "1:2", "a header's name"),
        ("p.d", "provider p { probe a(long double); };", "1:22", "not a type that C and Rust"),
        ("p.d", "provider p { probe a(int x, int x); };", "1:29", "has this name"),
        (
            "p.d",
            "struct s { int a : 1; };\nprovider p { probe a(struct s); };",
            "2:22",
            "bit-fields",
        ),
        ("p.d", "enum e { ALL = ~0u };\nprovider p { probe a(enum e); };", "2:22", "beyond `int`"),
        ("p.d", "#ifndef __x86_64__\n#endif", "1:9", "depends on the compiler"),
        ("p.d", "#pragma pack(1)", "1:2", "packing"),
        ("p.toml", "provider = 'p'\n[probe.a]", "2:2", "unknown field `probe`"),
        ("p.toml", "provider = 'p\"'\n[probes.a]", "1:12", "a name takes"),
        ("p.toml", "provider = 'p'\n[probes.a]\nx = 'int; int y'", "3:5", "expected a type"),
        ("p.toml", "provider = 'p'\n[probes.a]\nx = 1", "3:5", "expected a string"),
    ] {
        let sandbox = Sandbox::new();
        sandbox
            .write(name, text)
            .run(&format!("usdt gen {name} --lang rust -o out"))
            .exits(2)
            .says(&[&format!("{name}:{place}: "), cause]);
        assert!(!sandbox.path("out").exists());
    }
}
