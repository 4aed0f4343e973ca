//~ `%value` formats
//~ `?value` formats
//~ use `probe_lazy!`
fn main() {
    usdt_sys::probe!(a, b, %1);
    usdt_sys::probe!(a, b, named = ?1);
}
