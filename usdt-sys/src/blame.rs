//! Finds the token of an argument that its error is to underline. `arg/verdict.rs` has the reason.

/// Calls the function `$check` under the first identifier of the tokens that can name an import.
/// If there is none, an error underlines the whole probe.
#[doc(hidden)]
#[macro_export]
macro_rules! __usdt_blame {
    ($check:ident self . $($tokens:tt)*) => { $crate::__usdt_blame!($check $($tokens)*) };
    ($check:ident $module:ident :: $($tokens:tt)*) => { $crate::__usdt_blame!($check $($tokens)*) };
    ($check:ident & $($tokens:tt)*) => { $crate::__usdt_blame!($check $($tokens)*) };
    ($check:ident * $($tokens:tt)*) => { $crate::__usdt_blame!($check $($tokens)*) };
    ($check:ident mut $($tokens:tt)*) => { $crate::__usdt_blame!($check $($tokens)*) };
    ($check:ident ($($tokens:tt)+) $($later:tt)*) => { $crate::__usdt_blame!($check $($tokens)+) };
    ($check:ident $first:tt $($later:tt)*) => { $crate::__usdt_blame_word!($check $first $first) };
    ($check:ident) => { $crate::__private::$check() };
}

/// The token comes twice, since one that is matched as an `ident` takes this macro's place in errors.
#[doc(hidden)]
#[macro_export]
macro_rules! __usdt_blame_word {
    // These are the keywords with which an expression can start.
    ($check:ident self $token:tt) => {
        $crate::__private::$check()
    };
    ($check:ident Self $token:tt) => {
        $crate::__private::$check()
    };
    ($check:ident true $token:tt) => {
        $crate::__private::$check()
    };
    ($check:ident false $token:tt) => {
        $crate::__private::$check()
    };
    ($check:ident await $token:tt) => {
        $crate::__private::$check()
    };
    ($check:ident if $token:tt) => {
        $crate::__private::$check()
    };
    ($check:ident match $token:tt) => {
        $crate::__private::$check()
    };
    ($check:ident loop $token:tt) => {
        $crate::__private::$check()
    };
    ($check:ident while $token:tt) => {
        $crate::__private::$check()
    };
    ($check:ident for $token:tt) => {
        $crate::__private::$check()
    };
    ($check:ident let $token:tt) => {
        $crate::__private::$check()
    };
    ($check:ident unsafe $token:tt) => {
        $crate::__private::$check()
    };
    ($check:ident async $token:tt) => {
        $crate::__private::$check()
    };
    ($check:ident move $token:tt) => {
        $crate::__private::$check()
    };
    ($check:ident const $token:tt) => {
        $crate::__private::$check()
    };
    ($check:ident static $token:tt) => {
        $crate::__private::$check()
    };
    ($check:ident return $token:tt) => {
        $crate::__private::$check()
    };
    ($check:ident break $token:tt) => {
        $crate::__private::$check()
    };
    ($check:ident continue $token:tt) => {
        $crate::__private::$check()
    };
    ($check:ident yield $token:tt) => {
        $crate::__private::$check()
    };
    ($check:ident try $token:tt) => {
        $crate::__private::$check()
    };
    ($check:ident gen $token:tt) => {
        $crate::__private::$check()
    };
    ($check:ident $word:ident $token:tt) => {
        ({
            use $crate::__private::$check as $token;
            $token
        })()
    };
    ($check:ident $other:tt $token:tt) => {
        $crate::__private::$check()
    };
}
