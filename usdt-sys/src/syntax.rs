//! Turns a probe's argument list into the uniform rows that `__usdt_emit!` takes.

/// Each row of the supply holds fresh names for one argument, since `macro_rules!` cannot make any:
/// its type parameter, then its operands. The row that is left on top once the arguments run out
/// says how the other registers are spent. Unoptimised code needs a register for every operand,
/// used or not, and x86-64 has only a dozen to give.
#[doc(hidden)]
#[macro_export]
macro_rules! __usdt_parse {
    ($mode:ident $probe:tt $($arguments:tt)*) => {
        $crate::__usdt_next!($mode $probe [] [
            [[narrow] __A0 __w0 n0 c0 size0 second0 kind0]
            [[narrow __s0] __A1 __w1 n1 c1 size1 second1 kind1]
            [[narrow __s0 __s1] __A2 __w2 n2 c2 size2 second2 kind2]
            [[narrow __s0 __s1 __s2] __A3 __w3 n3 c3 size3 second3 kind3]
            [[narrow __s0 __s1 __s2 __s3] __A4 __w4 n4 c4 size4 second4 kind4]
            [[wide __s0 __s1 __s2 __s3 __s4] __A5 __w5 n5 c5 size5 second5 kind5]
            [[wide __s0 __s1 __s2 __s3 __s4 __s5] __A6 __w6 n6 c6 size6 second6 kind6]
            [[wide __s0 __s1 __s2 __s3 __s4] __A7 __w7 n7 c7 size7 second7 kind7]
            [[wide __s0 __s1 __s2 __s3] __A8 __w8 n8 c8 size8 second8 kind8]
            [[wide __s0 __s1 __s2] __A9 __w9 n9 c9 size9 second9 kind9]
            [[wide __s0 __s1] __A10 __w10 n10 c10 size10 second10 kind10]
            [[wide __s0] __A11 __w11 n11 c11 size11 second11 kind11]
            [[wide]]
        ] $($arguments)*)
    };
}

/// Finds the next argument's name, or finishes.
#[doc(hidden)]
#[macro_export]
macro_rules! __usdt_next {
    ($mode:ident $probe:tt [$([$narrow:ident $($row:tt)*])*] [[[narrow $($spare:ident)*] $($_n:tt)*] $($_s:tt)*]) => {
        $crate::__usdt_emit!($mode $probe [$($spare)*] $([[$narrow] $($row)*])*)
    };
    ($mode:ident $probe:tt [$([$narrow:ident $($row:tt)*])*] [[[wide $($spare:ident)*] $($_n:tt)*] $($_s:tt)*]) => {
        $crate::__usdt_emit!($mode $probe [$($spare)*] $([[] $($row)*])*)
    };
    ($mode:ident $probe:tt $done:tt [[[wide]]] $($rest:tt)+) => {
        ::core::compile_error!(
            "a probe takes at most 12 arguments: pass a reference to a `#[repr(C)]` struct, or split the probe"
        )
    };
    // `usdt gen` writes these two forms. Users keep its output, so they must stay.
    ($mode:ident $probe:tt $done:tt $supply:tt @declared($name:literal, $type:literal) @by_size $value:ident $(, $($rest:tt)*)?) => {
        $crate::__usdt_row!($mode $probe $done $supply [$name, $type]
            [@as_is $crate::__private::Declared::new(&$value).by_size()] $($($rest)*)?)
    };
    ($mode:ident $probe:tt $done:tt $supply:tt @declared($name:literal, $type:literal) $($rest:tt)+) => {
        $crate::__usdt_value!($mode $probe $done $supply [$name, $type] $($rest)+)
    };
    ($mode:ident $probe:tt $done:tt $supply:tt $name:ident = $($rest:tt)+) => {
        $crate::__usdt_value!($mode $probe $done $supply [::core::stringify!($name), ""] $($rest)+)
    };
    // These two would pass for identifiers.
    ($mode:ident $probe:tt $done:tt $supply:tt true $(, $($rest:tt)*)?) => {
        $crate::__usdt_value!($mode $probe $done $supply ["", ""] true $(, $($rest)*)?)
    };
    ($mode:ident $probe:tt $done:tt $supply:tt false $(, $($rest:tt)*)?) => {
        $crate::__usdt_value!($mode $probe $done $supply ["", ""] false $(, $($rest)*)?)
    };
    ($mode:ident $probe:tt $done:tt $supply:tt $name:ident $(, $($rest:tt)*)?) => {
        $crate::__usdt_value!($mode $probe $done $supply [::core::stringify!($name), ""] $name $(, $($rest)*)?)
    };
    ($mode:ident $probe:tt $done:tt $supply:tt % $name:ident $(, $($rest:tt)*)?) => {
        $crate::__usdt_value!($mode $probe $done $supply [::core::stringify!($name), ""] % $name $(, $($rest)*)?)
    };
    ($mode:ident $probe:tt $done:tt $supply:tt ? $name:ident $(, $($rest:tt)*)?) => {
        $crate::__usdt_value!($mode $probe $done $supply [::core::stringify!($name), ""] ? $name $(, $($rest)*)?)
    };
    ($mode:ident $probe:tt $done:tt $supply:tt $($rest:tt)+) => {
        $crate::__usdt_value!($mode $probe $done $supply ["", ""] $($rest)+)
    };
}

/// Takes the next argument's value.
#[doc(hidden)]
#[macro_export]
macro_rules! __usdt_value {
    (eager $probe:tt $done:tt $supply:tt $name:tt % $($rest:tt)*) => {
        ::core::compile_error!("`%value` formats, which is too costly to do untraced: use `probe_lazy!`")
    };
    (eager $probe:tt $done:tt $supply:tt $name:tt ? $($rest:tt)*) => {
        ::core::compile_error!("`?value` formats, which is too costly to do untraced: use `probe_lazy!`")
    };
    ($mode:ident $probe:tt $done:tt $supply:tt $name:tt % $value:expr $(, $($rest:tt)*)?) => {
        $crate::__usdt_row!(formatting $probe $done $supply $name
            [@as_is $crate::__private::Displayed($crate::__private::Hold::new(&$value).held())] $($($rest)*)?)
    };
    ($mode:ident $probe:tt $done:tt $supply:tt $name:tt ? $value:expr $(, $($rest:tt)*)?) => {
        $crate::__usdt_row!(formatting $probe $done $supply $name
            [@as_is $crate::__private::Debugged($crate::__private::Hold::new(&$value).held())] $($($rest)*)?)
    };
    ($mode:ident $probe:tt $done:tt $supply:tt $name:tt const { $($body:tt)* } $(, $($rest:tt)*)?) => {
        $crate::__usdt_row!($mode $probe $done $supply $name [@const const { $($body)* }] $($($rest)*)?)
    };
    // It is parsed as an expression first: matching `-x` against `literal` would be a hard error.
    ($mode:ident $probe:tt $done:tt $supply:tt $name:tt $value:expr $(, $($rest:tt)*)?) => {
        $crate::__usdt_row!($mode $probe $done $supply $name [$value] $($($rest)*)?)
    };
}

/// Adds the argument's row.
#[doc(hidden)]
#[macro_export]
macro_rules! __usdt_row {
    ($mode:ident $probe:tt $done:tt $supply:tt $name:tt [$value:literal] $($rest:tt)*) => {
        $crate::__usdt_row!($mode $probe $done $supply $name [@const
            $crate::__private::Literal::<{ $crate::__private::literal_type(::core::stringify!($value)) }>::typed($value)
        ] $($rest)*)
    };
    (
        $mode:ident $probe:tt [$($done:tt)*]
        [[$_r:tt $type:ident $wide:ident $narrow:ident $constant:ident $($shape:ident)*] $($supply:tt)*]
        $name:tt [@const $value:expr] $($rest:tt)*
    ) => {
        $crate::__usdt_next!($mode $probe [$($done)* [
            $narrow $type $wide $($shape)* $name [$constant $value]
            $crate::__private::Capture::new(&$value).constant()
        ]] [$($supply)*] $($rest)*)
    };
    (
        $mode:ident $probe:tt [$($done:tt)*]
        [[$_r:tt $type:ident $wide:ident $narrow:ident $constant:ident $($shape:ident)*] $($supply:tt)*]
        $name:tt [@as_is $value:expr] $($rest:tt)*
    ) => {
        $crate::__usdt_next!($mode $probe [$($done)* [
            $narrow $type $wide $($shape)* $name [] $value
        ]] [$($supply)*] $($rest)*)
    };
    ($mode:ident $probe:tt $done:tt $supply:tt $name:tt [$value:expr] $($rest:tt)*) => {
        $crate::__usdt_row!($mode $probe $done $supply $name
            [@as_is $crate::__private::Capture::new(&$value).primitive()] $($rest)*)
    };
}

/// Evaluates the arguments and calls the site's `__usdt_fire`.
#[doc(hidden)]
#[macro_export]
macro_rules! __usdt_call {
    (formatting $([$type:ident $wide:ident $value:expr])*) => {
        // As one tuple, the arguments would be passed on the caller's stack.
        #[allow(clippy::too_many_arguments)]
        #[cold]
        #[inline(never)]
        fn __usdt_format<$($type: $crate::__private::Deferred),*>($($wide: $type),*) {
            __usdt_fire(($($crate::Arg::as_arg(&$type::finish($wide)),)*));
        }
        __usdt_format($($value),*);
    };
    ($mode:ident $([$type:ident $wide:ident $value:expr])*) => {
        __usdt_fire(($($value,)*));
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __usdt_check_names {
    ($provider:ident $name:ident) => {
        const _: () = $crate::__private::check_name(::core::concat!(
            ::core::stringify!($provider),
            ::core::stringify!($name),
        ));
    };
}

/// The symbol of a probe's own semaphore, the same as in `usdt.h`. No identifier has a dot, so no
/// two probes collide.
#[doc(hidden)]
#[macro_export]
macro_rules! __usdt_own_semaphore {
    ($provider:ident $name:ident) => {
        ::core::concat!(
            "\"usdt.sema.",
            ::core::stringify!($provider),
            ".",
            ::core::stringify!($name),
            "\""
        )
    };
}

/// Checks the type in a closure that never runs, as Miri has no address for a foreign static.
#[doc(hidden)]
#[macro_export]
macro_rules! __usdt_check_semaphore {
    ($semaphore:path) => {
        let _ = || -> *const $crate::Semaphore { &raw const $semaphore };
    };
}
