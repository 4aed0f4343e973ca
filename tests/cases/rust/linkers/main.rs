// Every linker drops unused functions and, but for GNU ld, folds identical ones. Neither may leave
// a note pointing at nothing, or at another probe.
//@ variants: bfd gold lld mold
//@ linker(bfd): bfd
//@ linker(gold): gold
//@ linker(lld): lld
//@ linker(mold): mold
//@ only: O2
//@ expect: linked:step 1
//@ expect: linked:left
//@ expect: linked:right
//@ expect: linked:gated
//@ flags(!bfd): -Clink-arg=-Wl,--icf=all
//@ xfail(ppc64le, mold): build /rustlib.*unknown relocation/ -- mold 1.10 cannot link Rust's standard library for ppc64le
fn main() {
    service::live(std::hint::black_box(1));
    service::left();
    service::right();
    usdt_sys::probe_lazy!(linked, gated);
}
