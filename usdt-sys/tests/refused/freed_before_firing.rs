//~ cannot move out of `text` because it is borrowed
fn main() {
    let text = String::from("freed");
    usdt_sys::probe!(a, b, text, std::mem::size_of_val(&text.into_boxed_str()));
}
