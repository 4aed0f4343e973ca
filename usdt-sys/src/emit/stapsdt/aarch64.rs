//! What is particular to arm64.

/// gdb reads this constant, which is also the bits of -0.0, as one more than it is.
pub(crate) const MISREAD_CONSTANT: Option<i64> = Some(i64::MIN);

#[doc(hidden)]
#[macro_export]
macro_rules! __usdt_target {
    ($then:ident $($rest:tt)*) => {
        $crate::$then!(
            {
                nop: "7872: nop",
                no_relocation: ".reloc 7872b, R_AARCH64_NONE, 7875b",
                // bpftrace 0.17 misreads `[x0]` without an offset.
                pointee: r#".ascii "@[\register, 0]""#,
                // `MISREAD_CONSTANT` goes on to the register.
                immediate: ".elseif .Lusdt.place == 2 && \\constant != 1 << 63\n.ascii \"\\constant\"",
                options: []
            }
            $($rest)*
        )
    };
}

/// This is the largest that kernels use.
#[doc(hidden)]
#[macro_export]
macro_rules! __usdt_page_size {
    () => {
        ".set .Lusdt.page_size, 65536"
    };
}

/// There is only one syntax here.
#[doc(hidden)]
#[macro_export]
macro_rules! __usdt_check_own_spec {
    ($spec:expr) => {
        ""
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __usdt_test {
    ($with_symbol:expr $(, $semaphore:path)?) => {{
        let __usdt_count: u64;
        // SAFETY: this reads two bytes that it defines itself, and changes only its output.
        unsafe {
            ::core::arch::asm!(
                $crate::__usdt_page_size!(),
                $with_symbol,
                $crate::__usdt_text!(semaphore),
                "adrp {0}, \"\\symbol\"\nldrh {0:w}, [{0}, :lo12:\"\\symbol\"]\n.endr",
                out(reg) __usdt_count,
                $(semaphore = sym $semaphore,)?
                options(nomem, nostack, preserves_flags),
            );
        }
        __usdt_count != 0
    }};
}
