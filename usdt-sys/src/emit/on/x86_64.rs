//! x86-64.

#[doc(hidden)]
#[macro_export]
macro_rules! __usdt_arch {
    (page) => { "4096" };
    (no_relocation) => { "R_X86_64_NONE" };
    // Always the 64-bit name: the size in the spec governs, and gdb rejects `%r8b`.
    (register $operand:ident) => { ::core::concat!("{", ::core::stringify!($operand), ":r}") };
    (immediate $operand:ident) => { ::core::concat!("${", ::core::stringify!($operand), "}") };
    (pointee $operand:ident) => { ::core::concat!("0({", ::core::stringify!($operand), ":r})") };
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

/// Not the 5-byte nop: the call that kernels patch over that one overwrites the red zone.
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
