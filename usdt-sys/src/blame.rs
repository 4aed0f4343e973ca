//! Finds the token of an argument that its error is to underline. `arg/verdict.rs` has the reason.

/// Gives the function `$function`, named by the first identifier of the tokens that can name an import.
/// If there is none, an error underlines the whole probe.
#[doc(hidden)]
#[macro_export]
macro_rules! __usdt_blame {
    ($function:ident self . $($tokens:tt)*) => { $crate::__usdt_blame!($function $($tokens)*) };
    ($function:ident $module:ident :: $($tokens:tt)*) => { $crate::__usdt_blame!($function $($tokens)*) };
    ($function:ident & $($tokens:tt)*) => { $crate::__usdt_blame!($function $($tokens)*) };
    ($function:ident * $($tokens:tt)*) => { $crate::__usdt_blame!($function $($tokens)*) };
    ($function:ident mut $($tokens:tt)*) => { $crate::__usdt_blame!($function $($tokens)*) };
    ($function:ident ($($tokens:tt)+) $($later:tt)*) => { $crate::__usdt_blame!($function $($tokens)+) };
    ($function:ident $first:tt $($later:tt)*) => { $crate::__usdt_blame_word!($function $first $first) };
    ($function:ident) => { $crate::__private::$function };
}

/// The token comes twice, since one that is matched as an `ident` takes this macro's place in errors.
#[doc(hidden)]
#[macro_export]
macro_rules! __usdt_blame_word {
    // These are the keywords with which an expression can start.
    ($function:ident self $token:tt) => { $crate::__private::$function };
    ($function:ident Self $token:tt) => { $crate::__private::$function };
    ($function:ident true $token:tt) => { $crate::__private::$function };
    ($function:ident false $token:tt) => { $crate::__private::$function };
    ($function:ident await $token:tt) => { $crate::__private::$function };
    ($function:ident if $token:tt) => { $crate::__private::$function };
    ($function:ident match $token:tt) => { $crate::__private::$function };
    ($function:ident loop $token:tt) => { $crate::__private::$function };
    ($function:ident while $token:tt) => { $crate::__private::$function };
    ($function:ident for $token:tt) => { $crate::__private::$function };
    ($function:ident let $token:tt) => { $crate::__private::$function };
    ($function:ident unsafe $token:tt) => { $crate::__private::$function };
    ($function:ident async $token:tt) => { $crate::__private::$function };
    ($function:ident move $token:tt) => { $crate::__private::$function };
    ($function:ident const $token:tt) => { $crate::__private::$function };
    ($function:ident static $token:tt) => { $crate::__private::$function };
    ($function:ident return $token:tt) => { $crate::__private::$function };
    ($function:ident break $token:tt) => { $crate::__private::$function };
    ($function:ident continue $token:tt) => { $crate::__private::$function };
    ($function:ident yield $token:tt) => { $crate::__private::$function };
    ($function:ident try $token:tt) => { $crate::__private::$function };
    ($function:ident gen $token:tt) => { $crate::__private::$function };
    ($function:ident $word:ident $token:tt) => {{
        use $crate::__private::$function as $token;
        $token
    }};
    ($function:ident $other:tt $token:tt) => { $crate::__private::$function };
}
