//~ `impl Trait` is not allowed in `fn` pointer
//~ cannot deliver `Vec<u64>`
//~ declared_badly.rs:9:17
//~ start with a letter
//~ take only ASCII letters, digits, `_` and `-`
usdt_sys::provider! {
    mod http {
        fn any(id: impl usdt_sys::Arg);
        fn many(ids: Vec<u64>);
        #[name = "a\"\n.error"]
        fn odd();
        #[name = ""]
        fn nameless();
    }
}

fn main() {}
