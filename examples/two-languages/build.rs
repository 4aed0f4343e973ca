//! Generates the probes for both languages, and compiles the C.

fn main() -> Result<(), usdt_gen::Error> {
    usdt_gen::Builder::new("src/probes.d").c_source("src/native.c").bindgen().run()
}
