//! Makes the error for a bad argument underline that argument.
//!
//! An error from the choice of a conversion would underline the whole macro call. So the choice
//! never fails, and only settles a verdict. The function that starts it cannot take `Refused`. That
//! function is imported under an identifier from the argument, which the compiler then blames.

pub struct Accepted;
pub struct Refused;
/// A second verdict that passes keeps the compiler from inferring `Accepted` before the choice.
pub struct NeverChosen;

#[diagnostic::on_unimplemented(
    message = "a probe cannot deliver `{Self}`",
    label = "not a number, a string or a thin pointer",
    note = "pass its fields, a reference to it, or a slice's `.as_ptr()` and `.len()`",
    note = "a function needs `as *const ()`",
    note = "or format it with `%` or `?` in `probe_lazy!`, or wrap it in `usdt_sys::Json`",
    note = "or derive or implement `usdt_sys::Arg` for it"
)]
pub trait Deliverable<V> {}

#[diagnostic::on_unimplemented(
    message = "a probe cannot format `{Self}` in this way",
    label = "`%` needs `Display`, and `?` needs `Debug`"
)]
pub trait Formattable<V> {}

macro_rules! pass {
    ($($bound:ident for $verdict:ident,)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: ?Sized> $bound<$verdict> for T {}
    )*};
}

pass! {
    Deliverable for Accepted,
    Deliverable for NeverChosen,
    Formattable for Accepted,
    Formattable for NeverChosen,
}
