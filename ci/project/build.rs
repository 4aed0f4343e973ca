fn main() -> Result<(), usdt_gen::Error> {
    usdt_gen::Builder::new("src/probes.d").run()
}
