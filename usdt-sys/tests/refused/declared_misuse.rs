//~ expected `u64`, found `&str`
//~ cannot find function `dnoe`
//~ could not find `dnoe` in `http`
//~ takes 1 argument but 2 arguments were supplied
usdt_sys::provider! { mod http { fn done(id: u64); } }

fn main() {
    http::done("7");
    http::dnoe(7);
    http::dnoe::enabled();
    http::done(7, 8);
}
