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
                $spares = $crate::__private::SecondSlots::empty() $(.with_second_slot_of(&$wide))*,
                $crate::__usdt_begin_slots!(),
                $crate::__usdt_site!([$provider $name $($semaphore)?] ::core::concat!($(
                    $crate::__usdt_first_slot!($size $kind $wide [$($narrow)?] [$($constant)?]),
                    $crate::__usdt_second_slot!($second $spares),
                )*)),
                $crate::__usdt_signature!($([$kind $label, $declared])*),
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
