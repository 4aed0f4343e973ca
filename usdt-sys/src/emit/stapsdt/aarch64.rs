//! What is particular to arm64.

/// gdb reads this constant, which is also the bits of -0.0, as one more than it is.
pub(crate) const MISREAD_CONSTANT: Option<i64> = Some(i64::MIN);

#[doc(hidden)]
#[macro_export]
macro_rules! __usdt_arch {
    // This is the largest page size that kernels use.
    (page) => { "65536" };
    (no_relocation) => { "R_AARCH64_NONE" };
    (register $operand:ident) => { ::core::concat!("{", ::core::stringify!($operand), ":x}") };
    (immediate $operand:ident) => { ::core::concat!("{", ::core::stringify!($operand), "}") };
    // bpftrace 0.17 misreads `[x0]` without an offset.
    (pointee $operand:ident) => { ::core::concat!("[{", ::core::stringify!($operand), ":x}, 0]") };
    (check_own $spec:expr) => { "" };
    (nop) => { "nop" };
    (asm $($body:tt)*) => { ::core::arch::asm!($($body)*) };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __usdt_test {
    ($symbol:expr $(, $semaphore:path)?) => {{
        #[inline(always)]
        fn __usdt_is_traced() -> bool {
            let __usdt_count: u64;
            // SAFETY: this reads two bytes that it defines itself, and changes only its output.
            unsafe {
                ::core::arch::asm!(
                    $crate::__usdt_define_semaphore!($symbol),
                    ::core::concat!("adrp {count}, ", $symbol),
                    ::core::concat!("ldrh {count:w}, [{count}, :lo12:", $symbol, "]"),
                    count = out(reg) __usdt_count,
                    $(semaphore = sym $semaphore,)?
                    options(nomem, nostack, preserves_flags),
                );
            }
            if __usdt_count == 0 {
                return false;
            }
            $crate::__private::cold();
            true
        }
        __usdt_is_traced()
    }};
}
