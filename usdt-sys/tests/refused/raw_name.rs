//~ write a keyword without `r#`
fn main() {
    usdt_sys::probe!(a, r#type);
}
