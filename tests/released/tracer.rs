//! usdt-trace.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use usdt_notes::{Arch, probed_program};
use usdt_trace::{Ending, Notice, Pattern, Tracer, Value, loaded_files, try_capture};

fn program(bytes: &[u8], folder: &Path) -> PathBuf {
    // Another test may fork while we hold the file open for writing, so `cp` makes the one to run.
    let (written, path) = (folder.join("written"), folder.join("program"));
    std::fs::write(&written, bytes).unwrap();
    assert!(Command::new("cp").args([&written, &path]).status().unwrap().success());
    std::fs::set_permissions(&path, std::fs::Permissions::from_mode(0o755)).unwrap();
    path
}

fn describe(notice: Notice<'_>) -> Option<String> {
    match notice {
        Notice::Hit(mut hit) => Some(hit.event().to_string()),
        Notice::Armed { path: _, sites } => Some(format!("armed {sites}")),
        Notice::Ready { pid: _ } => Some("ready".to_owned()),
        Notice::Warning(text) => Some(text.to_owned()),
        _ => None,
    }
}

#[test]
fn notices_keep_their_order_and_their_words() {
    let folder = tempfile::tempdir().unwrap();
    let probes = [("a", "dead", ""), ("a", "live", ""), ("b", "unwanted", "")];
    let mut bytes = probed_program(Arch::host().unwrap(), &probes);
    let address = bytes.windows(8).position(|owner| owner == b"stapsdt\0").unwrap() + 8;
    bytes[address..address + 8].copy_from_slice(&1_u64.to_le_bytes());
    let (path, mut notices) = (program(&bytes, folder.path()), Vec::new());
    let tracer = Tracer::new().only(Pattern::new("a:*")).string(0).limit(16);
    let ending = tracer.spawn(Command::new(&path), |notice| {
        notices.extend(describe(notice));
        true
    });
    let path = path.canonicalize().unwrap();
    let dead = format!("{}: a:dead at 0x1 is not traced: there is no code there", path.display());
    assert_eq!(notices, ["armed 1", &dead, "ready", "a:live"]);
    assert_eq!(ending.unwrap(), Ending::Exited(Default::default()));
}

#[test]
fn a_program_is_emulated() {
    let (folder, mut notices) = (tempfile::tempdir().unwrap(), Vec::new());
    let path = program(&probed_program(Arch::Aarch64, &[("a", "b", "-4@-5")]), folder.path());
    let status = Tracer::new().emulate(Arch::Aarch64, Path::new("/"), &path, |notice| {
        notices.extend(describe(notice));
        true
    });
    assert!(status.unwrap().success());
    assert_eq!(notices, ["armed 1", "ready", "a:b -5"]);
}

#[test]
fn a_process_captures_its_own_probes_and_lists_its_files() {
    let (result, events) = try_capture(|| usdt_sys::probe_lazy!(a, b, id = 7, "x")).unwrap();
    assert!(result);
    assert_eq!(events, [("a:b", [7.into(), "x".into()])]);
    assert_eq!((&events[0]["id"], events[0].pid), (&Value::Int(7), std::process::id()));
    let own = std::env::current_exe().unwrap();
    assert!(loaded_files(std::process::id()).unwrap().iter().any(|file| file.path == own));
}
