//! What `usdt script` writes, run by the installed bpftrace.

use usdt_notes::Architecture;

use crate::sandbox::{NATIVE, Sandbox};

pub fn bpftrace_takes_odd_names_and_paths() {
    let (sandbox, path) = (Sandbox::new(), r#"it's "a" $1 {é}, x"#);
    let minus_one = if NATIVE == "x86_64" { "-4@$-1" } else { "-4@-1" };
    let probes = [("a b", "100%s", minus_one), ("a", "x\n}", "")];
    sandbox.write("written", Architecture::host().unwrap().probed_program(&probes));
    sandbox.command("install", &["written", path]).run().unwrap();
    sandbox.command("ln", &[path, "plain"]).run().unwrap();
    sandbox.write("script.bt", sandbox.usdt(&["script", path]).exits(0).stdout);
    sandbox.run("bpftrace script.bt -c ./plain").exits(0).says(&[" a b:100<25>s -1\n"]);
}
