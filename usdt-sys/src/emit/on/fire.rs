//! The code of a probe. A macro cannot see its arguments' types, but a generic function inside it
//! can, and hands their shapes to the assembler as `const` operands.

#[doc(hidden)]
#[macro_export]
macro_rules! __usdt_emit {
    (
        $mode:ident [$provider:ident $name:ident $($semaphore:path)?] $spares:tt
        $([
            [$($narrow:ident)?] $type:ident $wide:ident $size:ident $second:ident $kind:ident
            [$label:expr, $declared:expr] [$($constant:ident $constant_value:expr)?] $value:expr
        ])*
    ) => {{
        $crate::__usdt_check_names!($provider $name);
        #[inline(always)]
        fn __usdt_fire<$($type: $crate::Primitive),*>(($($wide,)*): ($($type,)*)) {
            const { $crate::__private::check_slots(&[$($type::SHAPE),*]) };
            $($crate::__usdt_check_semaphore!($semaphore);)?
            $($crate::__usdt_touch!($mode $wide);)*
            $crate::__usdt_asm!(
                $spares = $crate::__private::Spares::empty() $(.with_second_slot_of(&$wide))*,
                ".set .Lusdt.started, 0\n.set .Lusdt.spares_used, 0\n",
                $crate::__usdt_site!([$provider $name $($semaphore)?] ::core::concat!($(
                    $crate::__usdt_first_slot!($size $kind $wide [$($narrow)?] [$($constant)?]),
                    $crate::__usdt_second_slot!($second $spares),
                )*)),
                ".pushsection .note.usdt,\"?\",%note\n",
                ".balign 4\n.4byte 5, 7874f - 7873f, 1\n.asciz \"usdt\"\n.balign 4\n",
                "7873: .8byte 7872b\n",
                $(::core::concat!(
                    ".byte {", ::core::stringify!($kind), "} & 0xff\n",
                    ".asciz \"", $label, "\", \"", $declared, "\"\n",
                ),)*
                "7874: .balign 4\n.popsection\n",
                $(
                    $size = const $type::SHAPE.first,
                    $second = const $type::SHAPE.second,
                    $kind = const $type::SHAPE$(.of_constant($crate::__private::immediate::<$type, _>(&$constant_value)))?.code(),
                    $wide = in(reg) $(if const { $crate::__private::is_misread($crate::__private::immediate::<$type, _>(&$constant_value)) } {
                        $crate::Primitive::words(&$wide)[0]
                    } else)? {
                        $crate::__private::wide(&$wide, false $(|| !::core::stringify!($narrow).is_empty())?)
                    },
                    $($narrow = in(reg) $crate::__private::narrow(&$wide),)?
                    $($constant = const $crate::__private::immediate::<$type, _>(&$constant_value),)?
                )*
                $(semaphore = sym $semaphore,)?
            );
        }
        $crate::__usdt_call!($mode $([$type $wide $value])*);
    }};
}

#[doc(hidden)]
#[macro_export]
macro_rules! __usdt_asm {
    ([$($spare:ident)*] = $spares:expr, $($body:tt)*) => {
        let [$($spare,)* ..] = $spares.words;
        // SAFETY: the only instruction is a nop. It is `readonly` and not `nomem` so that stores
        // behind a pointer argument happen before the tracer looks.
        unsafe {
            $crate::__usdt_arch!(asm $($body)* $($spare = in(reg) $spare,)*
                options(readonly, nostack, preserves_flags),);
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __usdt_touch {
    (eager $argument:ident) => {};
    ($lazy:ident $argument:ident) => {
        $crate::Primitive::touch(&$argument)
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
