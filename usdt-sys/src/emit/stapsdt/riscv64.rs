//! What is particular to riscv64.

use crate::emit::quirks::Quirks;

pub(crate) const QUIRKS: Quirks = Quirks {
    // gdb reads this constant, which is also the bits of -0.0, as one more than it is.
    misread_constant: Some(i64::MIN),
    ..Quirks::NONE
};

#[doc(hidden)]
#[macro_export]
macro_rules! __usdt_target {
    ($then:ident $($rest:tt)*) => {
        $crate::$then!(
            {
                nop: "7872: nop",
                no_relocation: ".reloc 7872b, R_RISCV_NONE, 7875b",
                check_own_spec: [],
                options: [],
                class: reg,
                pointee: r#".ascii "@0(\register)""#,
                // The misread constant goes on to the register.
                immediate: ".elseif .Lusdt.place == 2 && \\constant != 1 << 63\n.ascii \"\\constant\""
            }
            $($rest)*
        )
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __usdt_page_size {
    () => {
        ".set .Lusdt.page_size, 4096"
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __usdt_test {
    ($($semaphore:tt)*) => {
        $crate::__usdt_load_count!(by_name reg "7877: auipc {0}, %pcrel_hi(\"\\symbol\")\nlhu {0}, %pcrel_lo(7877b)({0})" $($semaphore)*)
    };
}
