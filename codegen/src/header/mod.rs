//! Assembles `usdt.h` from its parts.

mod sdt;

use crate::provider::{MAX_ARGUMENTS, Parameter, Probe, Provider};
pub use sdt::sdt_header;

/// Each of these files defines the `USDT_ARCH_*_` macros, on its own architecture only.
/// `arch/defaults.h` lists them.
const ARCHITECTURES: [&str; 7] = [
    include_str!("arch/x86_64.h"),
    include_str!("arch/aarch64.h"),
    include_str!("arch/riscv64.h"),
    include_str!("arch/s390x.h"),
    include_str!("arch/ppc64le.h"),
    include_str!("arch/armv7.h"),
    include_str!("arch/i686.h"),
];

/// The `USDT_KIND_*_` macros. Generated headers use these names, so that this crate's Rust has no
/// kind's number.
pub(crate) const KINDS: &str = include_str!("kinds.h");
/// The templates that describe a type in C++. The [`engine`] has them, but an older one may have
/// come first, so whatever else uses them repeats them after it.
pub(crate) const TRAITS: &str = include_str!("traits_cxx.h");
/// The macros that typed probes are made of. They come after the [`engine`] and the [`TRAITS`].
pub(crate) const TYPED: &str = include_str!("typed.h");
/// What typed probes need beyond [`TYPED`] for a struct that is smaller on 32-bit targets.
pub(crate) const WIDENED: &str = include_str!("widened.h");
/// The same as [`TYPED`] for the probes of `dtrace`.
pub(crate) const CONVERTED: &str = include_str!("converted.h");
/// What a header says on Linux if it has no probes. It comes after the [`engine`].
pub(crate) const UNSUPPORTED: &str = include_str!("unsupported.h");
/// What we make of SystemTap's settings. It comes before the [`engine`].
pub(crate) const SDT_SETTINGS: &str = include_str!("sdt/settings.h");

/// The text of `usdt.h`: self-contained probe macros for C and C++.
pub fn header() -> String {
    let (manual, interface) = (include_str!("manual.h"), include_str!("interface.h"));
    format!(
        "{manual}\n#ifndef USDT_KIT_H_\n#define USDT_KIT_H_\n\n{interface}\n{}\n{UNSUPPORTED}#endif\n",
        untyped_engine()
    )
}

/// The private macros that every header of ours carries. Headers from different releases meet in
/// one file, and the first wins: change what a macro takes only under a new name and guard.
pub(crate) fn engine() -> String {
    [
        "#ifndef USDT_KIT_ENGINE_\n#define USDT_KIT_ENGINE_\n",
        include_str!("basics.h"),
        &argument_loops(),
        "#if defined(__linux__) && defined(__GNUC__) && !defined(USDT_DISABLE)\n",
        &ARCHITECTURES.join("\n"),
        "#endif\n",
        "#ifdef USDT_ARCH_PAGE_\n",
        include_str!("lowest.h"),
        "#if defined(__cplusplus) && __cplusplus < 201103L\n",
        include_str!("arguments_cxx98.h"),
        "#elif !defined(__ASSEMBLER__)\n",
        include_str!("arguments_c.h"),
        TRAITS,
        include_str!("arguments_cxx.h"),
        "#endif\n",
        include_str!("site.h"),
        "#else\n",
        include_str!("disabled.h"),
        "#endif\n#endif /* USDT_KIT_ENGINE_ */\n",
        "/* These have a guard of their own, as the header that has supplied the others may be older. */",
        "#if defined(USDT_ARCH_PAGE_) && !defined(USDT_KIT_SLOTS_)\n#define USDT_KIT_SLOTS_\n",
        include_str!("arch/defaults.h"),
        include_str!("slots.h"),
        include_str!("block.h"),
        &block_starts(),
        include_str!("note.h"),
        "#endif /* USDT_KIT_SLOTS_ */\n",
    ]
    .join("\n")
}

/// The [`engine`], for a header that has no typed probes of its own. One from the first release may
/// follow it, whose macros for those would write wrong notes where a slot is not just a word in a
/// register. Ours come first there.
pub(crate) fn untyped_engine() -> String {
    [
        &engine(),
        "#if (defined(USDT_ARCH_WIDENS_) || defined(USDT_ARCH_REGISTER_ARGUMENTS_)) && !defined(__ASSEMBLER__)",
        "#if !defined(__cplusplus) || __cplusplus >= 201103L\n",
        KINDS,
        TYPED,
        "#endif\n#endif\n",
    ]
    .join("\n")
}

/// Where each argument starts in the block of `block.h`.
fn block_starts() -> String {
    let start = |index| format!("#define USDT_START_{index}_ usdt_end_{}_\n", index - 1);
    format!("#define USDT_START_0_ 0\n{}", String::from_iter((1..MAX_ARGUMENTS).map(start)))
}

/// The C string that names a probe's own semaphore, as `USDT_IMPLICIT_` would give it. To the
/// assembler, a dash is a minus unless it is in quotes.
pub(crate) fn semaphore_symbol(provider: &Provider, probe: &Probe) -> String {
    let quote = if probe.name.contains('-') { r#"\""# } else { "" };
    format!("\"{quote}usdt.sema.{}.{}{quote}\"", provider.name, probe.name)
}

/// The C string of assembly for an argument's name and type. Neither can hold a quote, a backslash
/// or a `%`: the parser allows none.
pub(crate) fn signature_entry(parameter: &Parameter) -> String {
    let name = parameter.name.as_deref().unwrap_or_default();
    [r#"".asciz \""#, name, r#"\", \""#, &parameter.type_text(), r#"\"\n""#].concat()
}

/// The preprocessor has no loops, so each count of arguments gets a macro of its own.
fn argument_loops() -> String {
    // Counting well past the limit lets an overlong call get a clear error.
    const MAX_COUNTED: usize = 2 * MAX_ARGUMENTS;
    let names = |count| (0..count).map(|index| format!(", a{index}")).collect::<String>();
    let loops: String = (0..=MAX_COUNTED)
        .rev()
        .map(
            |count| {
                if count > MAX_ARGUMENTS { "TOO_MANY_, ".into() } else { format!("{count}_, ") }
            },
        )
        .collect();
    let mut text = format!(
        "/* USDT_EACH_(first, next, name, args...) is first(0, args[0]) next(1, args[1]) ... */\n\
         #define USDT_EACH_(first, next, ...) \\\n\
         \tUSDT_JOIN_(USDT_EACH_, USDT_COUNT_(__VA_ARGS__))(first, next, __VA_ARGS__)\n\
         #define USDT_COUNT_(...) USDT_PICK_(__VA_ARGS__, {loops}~)\n\
         #define USDT_PICK_(name{}, count, ...) count\n\
         #define USDT_EACH_0_(first, next, name)\n",
        names(MAX_COUNTED)
    );
    for count in 1..=MAX_ARGUMENTS {
        let rest: String = (1..count).map(|index| format!(" next({index}, a{index})")).collect();
        text += &format!(
            "#define USDT_EACH_{count}_(first, next, name{}) first(0, a0){rest}\n",
            names(count)
        );
    }
    text + &format!(
        "#define USDT_EACH_TOO_MANY_(...) \\\n\
         \t_Pragma(\"GCC error \\\"a probe takes at most {MAX_ARGUMENTS} arguments: pass a pointer to a struct\\\"\")\n"
    )
}
