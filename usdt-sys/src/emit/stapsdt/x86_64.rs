//! What is particular to x86-64.

/// Tracers read every constant rightly here.
pub(crate) const MISREAD_CONSTANT: Option<i64> = None;

#[doc(hidden)]
#[macro_export]
macro_rules! __usdt_arch {
    (page) => { "4096" };
    (no_relocation) => { "R_X86_64_NONE" };
    // A register goes by its 64-bit name: the size in the spec governs, and gdb rejects `%r8b`.
    (register $operand:ident) => { ::core::concat!("{", ::core::stringify!($operand), ":r}") };
    (immediate $operand:ident) => { ::core::concat!("${", ::core::stringify!($operand), "}") };
    (pointee $operand:ident) => { ::core::concat!("0({", ::core::stringify!($operand), ":r})") };
    // Where the compiler drops `$`, an argument with no `%` must have been a constant. `seen` has
    // bit 0 for the argument's `@` and bit 1 for a `%`.
    (check_own $spec:expr) => {
        ::core::concat!(
            ".ifc \"$\",\"\"\n.set .Lusdt.seen, 0\n.irpc c,", $spec, "\n",
            ".ifc \"\\c\\c\",\"@@\"\n.set .Lusdt.seen, .Lusdt.seen | 1\n.endif\n",
            ".ifc \"\\c\\c\",\"%%\"\n.set .Lusdt.seen, .Lusdt.seen | 2\n.endif\n",
            ".ifc \"\\c\\c\",\"  \"\n", $crate::__usdt_arch!(end_of_argument), ".endif\n",
            ".endr\n", $crate::__usdt_arch!(end_of_argument), ".endif\n",
        )
    };
    (end_of_argument) => {
        ".if .Lusdt.seen == 1\n\
         .error \"in Intel syntax a spec's constants lose their dollar sign and its placeholders their percent sign: add options(att_syntax)\"\n\
         .endif\n.set .Lusdt.seen, 0\n"
    };
    (nop) => { $crate::__usdt_nop!() };
    (asm $($body:tt)*) => { ::core::arch::asm!($($body)* options(att_syntax)) };
}

#[cfg(not(feature = "nop10"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __usdt_nop {
    () => {
        "nop"
    };
}

/// The 5-byte nop will not do, as the call that kernels patch over it overwrites the red zone. Older
/// kernels would accept `0x66` in place of `0x2e`, but newer ones optimise only these exact bytes.
#[cfg(feature = "nop10")]
#[doc(hidden)]
#[macro_export]
macro_rules! __usdt_nop {
    () => {
        ".byte 0x66, 0x2e, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0"
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __usdt_test {
    ($symbol:expr $(, $semaphore:path)?) => {{
        #[inline(always)]
        fn __usdt_is_traced() -> bool {
            // SAFETY: this reads two bytes that it defines itself, and changes only the flags.
            unsafe {
                ::core::arch::asm!(
                    $crate::__usdt_define_semaphore!($symbol),
                    ::core::concat!("cmpw $0, ", $symbol, "(%rip)"),
                    "jne {traced}",
                    traced = label {
                        $crate::__private::cold();
                        return true;
                    },
                    $(semaphore = sym $semaphore,)?
                    options(att_syntax, nomem, nostack),
                );
            }
            false
        }
        __usdt_is_traced()
    }};
}
