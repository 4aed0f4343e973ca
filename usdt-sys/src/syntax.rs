//! Turns a probe's argument list into the rows that `__usdt_site!` takes. `docs/expansion.md`
//! walks through one call.
//!
//! Each step passes on the same four groups:
//!
//! - the probe: `{ mode: eager, provider: "http", name: "request", semaphore: [PATH] }`;
//! - the rows so far, one for each argument;
//! - their values, as the nested pairs of `Arguments`;
//! - the numbers that no argument has taken yet.

/// Finds the next argument's name, or finishes.
#[doc(hidden)]
#[macro_export]
macro_rules! __usdt_next {
    ($probe:tt $rows:tt $values:tt [$count:tt $($unused:tt)*]) => {
        $crate::__usdt_extra_registers!($count $probe $rows $values)
    };
    ($probe:tt $rows:tt $values:tt [12] $($rest:tt)+) => {
        ::core::compile_error!(
            "a probe takes at most 12 arguments: pass a reference to a `#[repr(C)]` struct, or split the probe"
        )
    };
    ($probe:tt $rows:tt $values:tt $numbers:tt $token:tt $(, $($rest:tt)*)?) => {
        $crate::__usdt_one_token!($probe $rows $values $numbers $token $token $($($rest)*)?)
    };
    ($probe:tt $rows:tt $values:tt $numbers:tt $name:ident = $($rest:tt)+) => {
        $crate::__usdt_value!($probe $rows $values $numbers [::core::stringify!($name), ""] [$($rest)+] $($rest)+)
    };
    ($probe:tt $rows:tt $values:tt $numbers:tt % $token:tt $(, $($rest:tt)*)?) => {
        $crate::__usdt_value!($probe $rows $values $numbers [$crate::__usdt_name_of!($token), ""] [% $token] % $token $(, $($rest)*)?)
    };
    ($probe:tt $rows:tt $values:tt $numbers:tt ? $token:tt $(, $($rest:tt)*)?) => {
        $crate::__usdt_value!($probe $rows $values $numbers [$crate::__usdt_name_of!($token), ""] [? $token] ? $token $(, $($rest)*)?)
    };
    // `provider!` writes this form.
    ($probe:tt $rows:tt $values:tt $numbers:tt @parameter $name:tt $($rest:tt)*) => {
        $crate::__usdt_row!($probe $rows $values $numbers [::core::stringify!($name), ""] [@converted
            $crate::__usdt_blame_word!(choose_parameter $name $name)(&$name).__usdt_primitive()
        ] $($rest)*)
    };
    // `usdt gen` writes these two forms. Users keep its output, so they must stay.
    (
        $probe:tt $rows:tt $values:tt $numbers:tt
        @declared($name:literal, $type:literal) @by_size $value:ident $(, $($rest:tt)*)?
    ) => {
        $crate::__usdt_row!($probe $rows $values $numbers [$name, $type]
            [@converted $crate::__private::Declared::new(&$value).by_size()] $($($rest)*)?)
    };
    ($probe:tt $rows:tt $values:tt $numbers:tt @declared($name:literal, $type:literal) $($rest:tt)+) => {
        $crate::__usdt_value!($probe $rows $values $numbers [$name, $type] [] $($rest)+)
    };
    ($probe:tt $rows:tt $values:tt $numbers:tt $($rest:tt)+) => {
        $crate::__usdt_value!($probe $rows $values $numbers ["", ""] [$($rest)+] $($rest)+)
    };
}

/// Takes an argument that is one token, which comes twice as for `__usdt_blame_word!`.
#[doc(hidden)]
#[macro_export]
macro_rules! __usdt_one_token {
    // These would pass for variables.
    ($probe:tt $rows:tt $values:tt $numbers:tt true $token:tt $($rest:tt)*) => {
        $crate::__usdt_row!($probe $rows $values $numbers ["", ""] [[] true] $($rest)*)
    };
    ($probe:tt $rows:tt $values:tt $numbers:tt false $token:tt $($rest:tt)*) => {
        $crate::__usdt_row!($probe $rows $values $numbers ["", ""] [[] false] $($rest)*)
    };
    // A variable is the commonest argument, so it gets its row at once.
    ($probe:tt [$($rows:tt)*] $values:tt [$number:tt $($numbers:tt)*] $name:ident $token:tt $($rest:tt)*) => {
        $crate::__usdt_next!(
            $probe
            [$($rows)* { number: $number, label: [::core::stringify!($name), ""], register: __usdt_word, constant: [] }]
            ($values, $crate::__usdt_blame_word!(choose $token $token)(&$name).__usdt_primitive())
            [$($numbers)*] $($rest)*
        )
    };
    ($probe:tt $rows:tt $values:tt $numbers:tt $other:tt $token:tt $($rest:tt)*) => {
        $crate::__usdt_value!($probe $rows $values $numbers ["", ""] [$token] $token, $($rest)*)
    };
}

/// An identifier names itself.
#[doc(hidden)]
#[macro_export]
macro_rules! __usdt_name_of {
    ($name:ident) => {
        ::core::stringify!($name)
    };
    ($other:tt) => {
        ""
    };
}

/// Takes the next argument's value. Before that come its `$label`, which is its name and its
/// declared type, and a copy of its `$tokens` for `__usdt_blame!`.
#[doc(hidden)]
#[macro_export]
macro_rules! __usdt_value {
    ({ mode: eager $($probe:tt)* } $rows:tt $values:tt $numbers:tt $label:tt $tokens:tt % $($rest:tt)*) => {
        ::core::compile_error!("`%value` formats, which is too costly to do untraced: use `probe_lazy!`")
    };
    ({ mode: eager $($probe:tt)* } $rows:tt $values:tt $numbers:tt $label:tt $tokens:tt ? $($rest:tt)*) => {
        ::core::compile_error!("`?value` formats, which is too costly to do untraced: use `probe_lazy!`")
    };
    ($probe:tt $rows:tt $values:tt $numbers:tt $label:tt [% $($tokens:tt)*] % $value:expr $(, $($rest:tt)*)?) => {
        $crate::__usdt_row!($probe $rows $values $numbers $label [@converted
            $crate::__usdt_blame!(hold $($tokens)*)(&$value).__usdt_displayed()
        ] $($($rest)*)?)
    };
    ($probe:tt $rows:tt $values:tt $numbers:tt $label:tt [? $($tokens:tt)*] ? $value:expr $(, $($rest:tt)*)?) => {
        $crate::__usdt_row!($probe $rows $values $numbers $label [@converted
            $crate::__usdt_blame!(hold $($tokens)*)(&$value).__usdt_debugged()
        ] $($($rest)*)?)
    };
    ($probe:tt $rows:tt $values:tt $numbers:tt $label:tt $tokens:tt const { $($body:tt)* } $(, $($rest:tt)*)?) => {
        $crate::__usdt_row!($probe $rows $values $numbers $label [@constant const { $($body)* }] $($($rest)*)?)
    };
    // It is parsed as an expression first: matching `-x` against `literal` would be a hard error.
    ($probe:tt $rows:tt $values:tt $numbers:tt $label:tt $tokens:tt $value:expr $(, $($rest:tt)*)?) => {
        $crate::__usdt_row!($probe $rows $values $numbers $label [$tokens $value] $($($rest)*)?)
    };
}

/// Adds the argument's row and its value. Hygiene makes each row's `__usdt_word` a new variable.
#[doc(hidden)]
#[macro_export]
macro_rules! __usdt_row {
    (
        $probe:tt [$($rows:tt)*] $values:tt [$number:tt $($numbers:tt)*] $label:tt
        [@converted $($value:tt)*] $($rest:tt)*
    ) => {
        $crate::__usdt_next!(
            $probe
            [$($rows)* { number: $number, label: $label, register: __usdt_word, constant: [] }]
            ($values, $($value)*)
            [$($numbers)*] $($rest)*
        )
    };
    (
        $probe:tt [$($rows:tt)*] $values:tt [$number:tt $($numbers:tt)*] $label:tt
        [@constant $value:expr] $($rest:tt)*
    ) => {
        $crate::__usdt_next!(
            $probe
            [$($rows)* { number: $number, label: $label, register: __usdt_word, constant: [", {}" $value] }]
            ($values, $crate::__private::choose_constant(&$value).__usdt_primitive())
            [$($numbers)*] $($rest)*
        )
    };
    ($probe:tt $rows:tt $values:tt $numbers:tt $label:tt [$tokens:tt $value:literal] $($rest:tt)*) => {
        $crate::__usdt_row!($probe $rows $values $numbers $label [@constant
            $crate::__private::Literal::<{ $crate::__private::literal_type(::core::stringify!($value)) }>::typed($value)
        ] $($rest)*)
    };
    ($probe:tt $rows:tt $values:tt $numbers:tt $label:tt [[$($tokens:tt)*] $value:expr] $($rest:tt)*) => {
        $crate::__usdt_row!($probe $rows $values $numbers $label [@converted
            $crate::__usdt_blame!(choose $($tokens)*)(&$value).__usdt_primitive()
        ] $($rest)*)
    };
}

/// By the number of arguments, the registers that a site has besides one for each. Unoptimised
/// code needs a register for every operand, used or not, and x86-64 has only a dozen to give.
/// `Layout::narrow_registers` must agree.
#[doc(hidden)]
#[macro_export]
macro_rules! __usdt_extra_registers {
    (0 $($site:tt)*) => { $crate::__usdt_target!(__usdt_site { each: ".irp register", narrow: [], second: [] } $($site)*) };
    (1 $($site:tt)*) => { $crate::__usdt_target!(__usdt_site { each: ".irp register,{},{}", narrow: [__n0], second: [__s0] } $($site)*) };
    (2 $($site:tt)*) => { $crate::__usdt_target!(__usdt_site { each: ".irp register,{},{},{},{}", narrow: [__n0 __n1], second: [__s0 __s1] } $($site)*) };
    (3 $($site:tt)*) => { $crate::__usdt_target!(__usdt_site { each: ".irp register,{},{},{},{},{},{}", narrow: [__n0 __n1 __n2], second: [__s0 __s1 __s2] } $($site)*) };
    (4 $($site:tt)*) => { $crate::__usdt_target!(__usdt_site { each: ".irp register,{},{},{},{},{},{},{},{}", narrow: [__n0 __n1 __n2 __n3], second: [__s0 __s1 __s2 __s3] } $($site)*) };
    (5 $($site:tt)*) => { $crate::__usdt_target!(__usdt_site { each: ".irp register,{},{},{},{},{}", narrow: [], second: [__s0 __s1 __s2 __s3 __s4] } $($site)*) };
    (6 $($site:tt)*) => { $crate::__usdt_target!(__usdt_site { each: ".irp register,{},{},{},{},{},{}", narrow: [], second: [__s0 __s1 __s2 __s3 __s4 __s5] } $($site)*) };
    (7 $($site:tt)*) => { $crate::__usdt_target!(__usdt_site { each: ".irp register,{},{},{},{},{}", narrow: [], second: [__s0 __s1 __s2 __s3 __s4] } $($site)*) };
    (8 $($site:tt)*) => { $crate::__usdt_target!(__usdt_site { each: ".irp register,{},{},{},{}", narrow: [], second: [__s0 __s1 __s2 __s3] } $($site)*) };
    (9 $($site:tt)*) => { $crate::__usdt_target!(__usdt_site { each: ".irp register,{},{},{}", narrow: [], second: [__s0 __s1 __s2] } $($site)*) };
    (10 $($site:tt)*) => { $crate::__usdt_target!(__usdt_site { each: ".irp register,{},{}", narrow: [], second: [__s0 __s1] } $($site)*) };
    (11 $($site:tt)*) => { $crate::__usdt_target!(__usdt_site { each: ".irp register,{}", narrow: [], second: [__s0] } $($site)*) };
    (12 $($site:tt)*) => { $crate::__usdt_target!(__usdt_site { each: ".irp register", narrow: [], second: [] } $($site)*) };
}

/// Checks the type in a closure that never runs, as Miri has no address for a foreign static.
#[doc(hidden)]
#[macro_export]
macro_rules! __usdt_check_semaphore {
    ($semaphore:path) => {
        let _ = || -> *const $crate::Semaphore { &raw const $semaphore };
    };
}
