//~ `impl Trait` is not allowed in `fn` pointer
//~ cannot deliver `Vec<u64>`
//~ declared_badly.rs:12:17
//~ give each parameter of a probe a name
//~ have the same name
//~ with no body
//~ start with a letter
//~ take only ASCII letters, digits, `_` and `-`
usdt_sys::provider! {
    mod http {
        fn any(id: impl usdt_sys::Arg);
        fn many(ids: Vec<u64>);
        #[name = "a\"\n.error"]
        fn odd();
        fn unnamed(id: u64, _: u64);
        #[name = "odd"]
        fn first(id: u64);
        #[name = "odd"]
        fn second(id: i8);
    }

    #[name = ""]
    mod nameless {}

    mod with_body {
        fn done(id: u64) {}
    }
}

fn main() {}
