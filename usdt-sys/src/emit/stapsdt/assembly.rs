//! The assembly text of a site and of a semaphore; `docs/formats.md` explains each piece.
//! Symbols are quoted, which keeps them from the `named_asm_labels` lint: its danger, a label
//! defined twice, is met here by `.ifndef`.

/// A nop and its note.
#[doc(hidden)]
#[macro_export]
macro_rules! __usdt_site {
    ($probe:tt own $spec:expr) => {
        ::core::concat!(
            $crate::__usdt_arch!(check_own $spec),
            $crate::__usdt_site!($probe ::core::concat!(".ascii ", $spec, "\n")),
        )
    };
    // An undefined weak symbol is 0, so the probe has a semaphore exactly when something tests it.
    ([$provider:ident $name:ident] $spec:expr) => {
        ::core::concat!(
            $crate::__usdt_site!($provider $name $crate::__usdt_own_semaphore!($provider $name), $spec),
            ".weak ", $crate::__usdt_own_semaphore!($provider $name), "\n",
            ".hidden ", $crate::__usdt_own_semaphore!($provider $name), "\n",
        )
    };
    ([$provider:ident $name:ident $semaphore:path] $spec:expr) => {
        ::core::concat!(
            $crate::__usdt_site!($provider $name "\"{semaphore}\"", $spec),
            $crate::__usdt_define_semaphore!("\"{semaphore}\""),
            $crate::__usdt_keep!("\"{semaphore}\""),
        )
    };
    ($provider:ident $name:ident $symbol:expr, $spec:expr) => {
        ::core::concat!(
            "7872: ", $crate::__usdt_arch!(nop), "\n",
            ".pushsection .note.stapsdt,\"?\",%note\n",
            ".balign 4\n.4byte 8, 7874f - 7873f, 3\n.asciz \"stapsdt\"\n",
            "7873: .8byte 7872b, \"_.stapsdt.base\", ", $symbol, "\n",
            ".asciz \"", ::core::stringify!($provider), "\", \"", ::core::stringify!($name), "\"\n",
            $spec,
            ".byte 0\n7874: .balign 4\n.popsection\n",
            $crate::__usdt_once!("\"_.stapsdt.base\"", ".stapsdt.base,\"aG\"", ".stapsdt.base", 1, 1),
            $crate::__usdt_keep!("\"_.stapsdt.base\""),
            $crate::__usdt_keep!("7872b"),
            // This stops a linker from folding functions that differ only in their probes.
            ".reloc 7872b, ", $crate::__usdt_arch!(no_relocation), ", 7875b\n",
        )
    };
}

/// Resets the assembler's variables that the specs of one site's slots share.
#[doc(hidden)]
#[macro_export]
macro_rules! __usdt_begin_slots {
    () => {
        ".set .Lusdt.started, 0\n.set .Lusdt.spares_used, 0\n"
    };
}

/// Writes an argument's spec, by the `Place` in the upper byte of `Shape::code`.
#[doc(hidden)]
#[macro_export]
macro_rules! __usdt_first_slot {
    ($size:ident $kind:ident $wide:ident [$($narrow:ident)?] [$($constant:ident)?]) => {
        ::core::concat!(
            ".fill .Lusdt.started, 1, 0x20\n.set .Lusdt.started, 1\n",
            ".ascii \"{", ::core::stringify!($size), "}@\"\n",
            ".set .Lusdt.place, {", ::core::stringify!($kind), "} >> 8\n",
            ".if .Lusdt.place == 3\n.ascii \"", $crate::__usdt_arch!(pointee $wide), "\"\n",
            $(".elseif .Lusdt.place == 2\n.ascii \"", $crate::__usdt_arch!(immediate $constant), "\"\n",)?
            $(".elseif .Lusdt.place == 1\n.ascii \"", $crate::__usdt_arch!(register $narrow), "\"\n",)?
            ".else\n.ascii \"", $crate::__usdt_arch!(register $wide), "\"\n.endif\n",
        )
    };
}

/// Writes the spec of an argument's second slot, if it has one, with the next spare register.
#[doc(hidden)]
#[macro_export]
macro_rules! __usdt_second_slot {
    ($second:ident [$($spare:ident)*]) => {
        ::core::concat!(
            ".if {", ::core::stringify!($second), "}\n.set .Lusdt.skip, .Lusdt.spares_used\n",
            $(
                ".ifeq .Lusdt.skip\n.ascii \" {", ::core::stringify!($second), "}@",
                $crate::__usdt_arch!(register $spare),
                "\"\n.endif\n.set .Lusdt.skip, .Lusdt.skip - 1\n",
            )*
            ".set .Lusdt.spares_used, .Lusdt.spares_used + 1\n.endif\n",
        )
    };
}

/// The note with the names and types of the site just written. Each entry is the operand that has
/// an argument's `Shape::code`, then its name and its declared type.
#[doc(hidden)]
#[macro_export]
macro_rules! __usdt_signature {
    ($([$kind:ident $label:expr, $declared:expr])*) => {
        ::core::concat!(
            ".pushsection .note.usdt,\"?\",%note\n",
            ".balign 4\n.4byte 5, 7874f - 7873f, 1\n.asciz \"usdt\"\n.balign 4\n",
            "7873: .8byte 7872b\n",
            $(
                ".byte {", ::core::stringify!($kind), "} & 0xff\n",
                ".asciz \"", $label, "\", \"", $declared, "\"\n",
            )*
            "7874: .balign 4\n.popsection\n",
        )
    };
}

/// The kernel counts in the first writable mapping of the semaphore's file page. If `.probes`
/// shared a page with the end of RELRO, as it can under lld, that would be the wrong one.
#[doc(hidden)]
#[macro_export]
macro_rules! __usdt_define_semaphore {
    ($symbol:expr) => {
        ::core::concat!(
            $crate::__usdt_once!(
                "\"usdt.page\"",
                ".probes,\"awRG\"",
                "usdt.page",
                $crate::__usdt_arch!(page),
                2
            ),
            $crate::__usdt_once!($symbol, ".probes,\"awRG\"", $symbol, 2, 2),
        )
    };
}

/// Defines a symbol once in the linked file, however many objects ask for it.
#[doc(hidden)]
#[macro_export]
macro_rules! __usdt_once {
    ($symbol:expr, $section:expr, $group:expr, $alignment:expr, $size:expr) => {
        ::core::concat!(
            ".ifndef ",
            $symbol,
            "\n",
            ".pushsection ",
            $section,
            ",%progbits,",
            $group,
            ",comdat\n",
            ".weak ",
            $symbol,
            "\n.hidden ",
            $symbol,
            "\n.balign ",
            $alignment,
            "\n",
            $symbol,
            ": .zero ",
            $size,
            "\n.size ",
            $symbol,
            ", ",
            $size,
            "\n",
            ".popsection\n.endif\n",
        )
    };
}

/// A reference from a retained section. Without one, a linker that drops unused sections leaves
/// the note behind with a junk address.
#[doc(hidden)]
#[macro_export]
macro_rules! __usdt_keep {
    ($symbol:expr) => {
        ::core::concat!(
            ".pushsection .rodata.usdt.keep,\"aR?\",%progbits\n",
            ".balign 4\n7875: .4byte ",
            $symbol,
            " - .\n.popsection\n",
        )
    };
}
