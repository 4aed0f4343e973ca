//! What comes from the command's own definition.

use crate::sandbox::Sandbox;

#[test]
fn the_man_page_has_every_command_and_no_hidden_one() {
    let run = Sandbox::new().run("usdt man").exits(0).says(&[
        ".TH usdt 1",
        "USDT TRACE",
        "USDT CONFORM",
        r"\-\-pairwise",
    ]);
    assert!(!run.stdout.to_lowercase().contains("harness"));
}

#[test]
fn bash_completes_a_flag() {
    let sandbox = Sandbox::new();
    let script = sandbox.run("usdt completions bash").exits(0).stdout;
    let ask = "COMP_WORDS=(usdt test --pai); COMP_CWORD=2; _usdt usdt --pai test; echo \"${COMPREPLY[@]}\"";
    assert_eq!(sandbox.write("ask", script + ask).run("bash ask").exits(0).stdout, "--pairwise\n");
}
