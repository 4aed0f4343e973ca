//! The back end that emits nothing, for targets without probes. Arguments are checked and evaluated
//! all the same, so that a program builds and behaves alike everywhere.

/// No tracer reads anything here.
pub(crate) const MISREAD_CONSTANT: Option<i64> = None;

#[doc(hidden)]
#[macro_export]
macro_rules! __usdt_emit {
    (
        $mode:ident [$provider:ident $name:ident $($semaphore:path)?] $spares:tt
        $([
            $narrow:tt $type:ident $wide:ident $size:ident $second:ident $kind:ident $label:tt
            [$($constant:ident $constant_value:expr)?] $value:expr
        ])*
    ) => {{
        $crate::__usdt_check_names!($provider $name);
        #[inline(always)]
        fn __usdt_fire<$($type: $crate::Primitive),*>(_: ($($type,)*)) {
            const { $crate::__private::check_slots(&[$($type::SHAPE),*]) };
            $($crate::__usdt_check_semaphore!($semaphore);)?
            $($(let _ = const { $crate::__private::immediate::<$type, _>(&$constant_value) };)?)*
        }
        $crate::__usdt_call!($mode $([$type $wide $value])*);
    }};
}

#[doc(hidden)]
#[macro_export]
macro_rules! __usdt_test {
    ($($semaphore:tt)*) => {
        false
    };
}

/// The spec stays in the text, unassembled, so that its placeholders still use their operands.
#[doc(hidden)]
#[macro_export]
macro_rules! __usdt_site {
    ($probe:tt own $spec:expr) => {
        ::core::concat!(".if 0\n.ascii ", $spec, "\n.endif\n")
    };
}
