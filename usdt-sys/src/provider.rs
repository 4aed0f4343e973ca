//! Probes that are declared once, and fired as functions.

/// Declares probes as typed functions, so that a wrong type, a misspelt name or two sites that
/// disagree cannot compile.
///
/// ```
/// usdt_sys::provider! {
///     /// The probes of the server.
///     pub mod http {
///         /// A request was answered.
///         #[name = "request-done"]
///         fn done(id: u64, path: &str, retry: Option<u32>);
///     }
/// }
///
/// # fn main() {
/// http::done(7, "/index.html", None);
/// if http::done::enabled() {
///     http::done(8, &"/About".to_lowercase(), Some(2));
/// }
/// # }
/// ```
///
/// - The module is the provider, and each function is a probe. They are as visible as the module,
///   so other crates can fire them. Each call is a site, with the cost of a [`probe!`](crate::probe!).
/// - A parameter's type is any [`Arg`](trait@crate::Arg). Names from the enclosing module are in
///   scope, but a probe hides a module of its name: write `crate::db::Id` beside `fn db`.
/// - A reference to an `Arg` delivers the value, and so does an `Option` of one if the type has
///   an `Option` form. Any other reference delivers the address.
/// - `#[name = "..."]` on a function or on the module is its name for tracers, which may have dashes.
/// - Docs and other attributes go on the function, and `#[cfg]` also on its `enabled()`.
#[macro_export]
macro_rules! provider {
    ($($(#[$($attribute:tt)*])* $visibility:vis mod $module:ident { $($probes:tt)* })+) => {$(
        $crate::__usdt_attributes!(
            __usdt_module { $visibility mod $module { $($probes)* } }
            { name: [::core::stringify!($module)], conditions: [], others: [] }
            $([$($attribute)*])*
        );
    )+};
}

/// Sorts an item's attributes, and then hands them and the item to the macro `$then`.
#[doc(hidden)]
#[macro_export]
macro_rules! __usdt_attributes {
    ($then:ident $item:tt $sorted:tt) => {
        $crate::$then! { $sorted $item }
    };
    ($then:ident $item:tt { name: $default:tt, $($sorted:tt)* } [name = $name:literal] $($rest:tt)*) => {
        $crate::__usdt_attributes! { $then $item { name: [$name], $($sorted)* } $($rest)* }
    };
    (
        $then:ident $item:tt { name: $name:tt, conditions: [$($conditions:tt)*], others: $others:tt }
        [cfg $condition:tt] $($rest:tt)*
    ) => {
        $crate::__usdt_attributes! {
            $then $item { name: $name, conditions: [$($conditions)* #[cfg $condition]], others: $others } $($rest)*
        }
    };
    // One line of docs at a time, a long comment would reach the compiler's limit on recursion.
    (
        $then:ident $item:tt { name: $name:tt, conditions: $conditions:tt, others: [$($others:tt)*] }
        [doc = $a:tt] [doc = $b:tt] [doc = $c:tt] [doc = $d:tt] $($rest:tt)*
    ) => {
        $crate::__usdt_attributes! {
            $then $item
            { name: $name, conditions: $conditions, others: [$($others)* #[doc = $a] #[doc = $b] #[doc = $c] #[doc = $d]] }
            $($rest)*
        }
    };
    (
        $then:ident $item:tt { name: $name:tt, conditions: $conditions:tt, others: [$($others:tt)*] }
        $other:tt $($rest:tt)*
    ) => {
        $crate::__usdt_attributes! {
            $then $item { name: $name, conditions: $conditions, others: [$($others)* #$other] } $($rest)*
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __usdt_module {
    (
        { name: [$provider:expr], conditions: [$($conditions:tt)*], others: [$($others:tt)*] }
        {
            $visibility:vis mod $module:ident {
                $($(#[$($attribute:tt)*])* $(pub)? fn $function:ident $parameters:tt;)*
            }
        }
    ) => {
        $($conditions)*
        $($others)*
        $visibility mod $module {
            #[allow(clippy::wildcard_imports)]
            use super::*;

            $($crate::__usdt_attributes!(
                __usdt_function { [$provider] fn $function $parameters }
                { name: [::core::stringify!($function)], conditions: [], others: [] }
                $([$($attribute)*])*
            );)*

            const _: () = $crate::__private::check_provider($provider, [$($crate::__usdt_attributes!(
                __usdt_name_if_present {}
                { name: [::core::stringify!($function)], conditions: [], others: [] }
                $([$($attribute)*])*
            )),*]);
        }
    };
    ($($anything_else:tt)*) => {
        ::core::compile_error!(
            "a provider holds only probes, each as `fn name(parameter: Type);` with no body; write `use` before it"
        );
    };
}

/// A probe's name, or `None` if a `#[cfg]` leaves the probe out.
#[doc(hidden)]
#[macro_export]
macro_rules! __usdt_name_if_present {
    ({ name: [$name:expr], conditions: [$(#[cfg($($condition:tt)*)])*], others: $others:tt } {}) => {
        if true $(&& ::core::cfg!($($condition)*))* { ::core::option::Option::Some($name) } else { ::core::option::Option::None }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __usdt_function {
    ($sorted:tt { $provider:tt fn $function:ident($($named:ident: $type:ty,)* _: $($rest:tt)*) }) => {
        ::core::compile_error!("give each parameter of a probe a name, which tracers will show");
    };
    (
        { name: [$name:expr], conditions: [$($conditions:tt)*], others: [$($others:tt)*] }
        { [$provider:expr] fn $function:ident($($parameter:tt: $type:ty),* $(,)?) }
    ) => {
        $($conditions)*
        $($others)*
        #[inline(always)]
        #[allow(non_snake_case, clippy::too_many_arguments, clippy::needless_pass_by_value)]
        pub fn $function($($parameter: $type),*) {
            // This refuses `impl Trait`, with which two sites could disagree.
            let _: fn($($type),*);
            $crate::probe!(@named($provider, $name), $(@parameter $parameter)*);
        }

        $($conditions)*
        #[doc = ::core::concat!("Whether `", $provider, ":", $name, "` is traced.")]
        #[allow(non_snake_case)]
        pub mod $function {
            /// Whether a tracer is attached to the probe.
            #[inline(always)]
            pub fn enabled() -> bool {
                $crate::__usdt_enabled!([] $provider, $name)
            }
        }
    };
}
