//! The tests of the `usdt` command that need root, since their tracer must run on the host. Without
//! root they are reported as ignored.

mod namespaces;
mod own_tracer;
#[allow(dead_code, reason = "the tests in `cli` use the rest")]
#[path = "../cli/sandbox.rs"]
mod sandbox;
mod script;
mod warnings;

use libtest_mimic::{Arguments, Trial};

macro_rules! trials {
    ($($module:ident::$test:ident),* $(,)?) => {
        [$(Trial::test(concat!(stringify!($module), "::", stringify!($test)), || {
            $module::$test();
            Ok(())
        })),*]
    };
}

fn main() {
    let trials = trials![
        namespaces::a_script_finds_the_files_of_a_process_in_a_container,
        namespaces::the_proc_of_another_namespace_is_refused,
        own_tracer::that_very_libbpf_is_run_and_a_change_to_its_bpf_header_shows,
        script::bpftrace_takes_odd_names_and_paths,
        warnings::an_echo_is_no_record_and_no_output,
        warnings::a_run_that_stands_still_says_what_it_waits_for,
    ];
    let is_root = nix::unistd::geteuid().is_root();
    let trials = trials.map(|trial| trial.with_ignored_flag(!is_root));
    libtest_mimic::run(&Arguments::from_args(), trials.into()).exit();
}
