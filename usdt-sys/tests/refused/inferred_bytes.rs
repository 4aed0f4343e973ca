//~ a slice or a vector of `i32`
fn main() {
    let numbers = vec![200, 100];
    usdt_sys::probe!(a, b, &numbers);
    println!("{}", numbers[0] + numbers[1]);
}
