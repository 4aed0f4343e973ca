//! What is particular to x86-64.

/// Tracers read every constant rightly here.
pub(crate) const MISREAD_CONSTANT: Option<i64> = None;

// A register is written by its 64-bit name, as `asm!` does by default: the size in the spec
// governs, and gdb rejects `%r8b`.
#[doc(hidden)]
#[macro_export]
macro_rules! __usdt_target {
    ($then:ident $($rest:tt)*) => {
        $crate::$then!(
            {
                nop: $crate::__usdt_nop!(),
                no_relocation: ".reloc 7872b, R_X86_64_NONE, 7875b",
                pointee: r#".ascii "@0(\register)""#,
                immediate: ".elseif .Lusdt.place == 2\n.ascii \"$\\constant\"",
                options: [att_syntax]
            }
            $($rest)*
        )
    };
}

#[cfg(not(feature = "nop10"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __usdt_nop {
    () => {
        "7872: nop"
    };
}

/// The 5-byte nop will not do, as the call that kernels patch over it overwrites the red zone. Older
/// kernels would accept `0x66` in place of `0x2e`, but newer ones optimise only these exact bytes.
#[cfg(feature = "nop10")]
#[doc(hidden)]
#[macro_export]
macro_rules! __usdt_nop {
    () => {
        "7872: .byte 0x66, 0x2e, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0"
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __usdt_page_size {
    () => {
        ".set .Lusdt.page_size, 4096"
    };
}

/// Where the compiler drops `$`, an argument with no `%` must have been a constant. `seen` has bit
/// 0 for the argument's `@` and bit 1 for a `%`.
#[doc(hidden)]
#[macro_export]
macro_rules! __usdt_check_own_spec {
    (@end_of_argument) => {
        ".if .Lusdt.seen == 1\n\
         .error \"in Intel syntax a spec's constants lose their dollar sign and its placeholders their percent sign: add options(att_syntax)\"\n\
         .endif\n.set .Lusdt.seen, 0\n"
    };
    ($spec:expr) => {
        ::core::concat!(
            ".ifc \"$\",\"\"\n.set .Lusdt.seen, 0\n.irpc c,", $spec, "\n",
            ".ifc \"\\c\\c\",\"@@\"\n.set .Lusdt.seen, .Lusdt.seen | 1\n.endif\n",
            ".ifc \"\\c\\c\",\"%%\"\n.set .Lusdt.seen, .Lusdt.seen | 2\n.endif\n",
            ".ifc \"\\c\\c\",\"  \"\n", $crate::__usdt_check_own_spec!(@end_of_argument), ".endif\n",
            ".endr\n", $crate::__usdt_check_own_spec!(@end_of_argument), ".endif\n",
        )
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __usdt_test {
    ($with_symbol:expr $(, $semaphore:path)?) => {
        'test: {
            // SAFETY: this reads two bytes that it defines itself, and changes only the flags.
            unsafe {
                ::core::arch::asm!(
                    $crate::__usdt_page_size!(),
                    $with_symbol,
                    $crate::__usdt_text!(semaphore),
                    "cmpw $0, \"\\symbol\"(%rip)\n.endr\njne {}",
                    label { break 'test true },
                    $(semaphore = sym $semaphore,)?
                    options(att_syntax, nomem, nostack),
                );
            }
            false
        }
    };
}
