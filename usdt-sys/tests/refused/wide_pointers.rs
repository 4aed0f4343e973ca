//~ cannot deliver `&[u32]`
//~ cannot deliver `*const [u32]`
//~ cannot deliver `&dyn Send`
//~ `.as_ptr()` and `.len()`
fn main() {
    let numbers: &[u32] = &[1];
    usdt_sys::probe!(a, slice, numbers);
    usdt_sys::probe!(a, raw, &raw const *numbers);
    usdt_sys::probe!(a, object, &1 as &dyn Send);
}
