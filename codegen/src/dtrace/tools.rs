//! Runs the user's preprocessor and compiler. Their complaints go straight to standard error.

use std::ffi::OsString;
use std::path::Path;

use super::options::Options;
use crate::error::{Error, Result};
use crate::provider::lexer::is_hash_comment;

fn run(words: &[OsString], input: String) -> Result<Vec<u8>> {
    let output =
        duct::cmd(&words[0], &words[1..]).stdin_bytes(input).stdout_capture().unchecked().run();
    let program = words[0].display();
    let output = output.map_err(|error| Error::Other(format!("cannot run {program}: {error}")))?;
    if output.status.success() {
        Ok(output.stdout)
    } else {
        Err(Error::Other(format!("{program} failed ({})", output.status)))
    }
}

pub(super) fn preprocess(text: &str, options: &Options) -> Result<String> {
    let cpp =
        std::env::var("CPP").ok().filter(|cpp| !cpp.trim().is_empty()).unwrap_or("cpp".to_owned());
    // A shell would split `C:\Program Files\cpp.exe` at the space, and drop its backslashes.
    let cpp = if Path::new(&cpp).is_file() { Some(vec![cpp]) } else { shlex::split(&cpp) };
    let cpp = cpp
        .filter(|words| !words.is_empty())
        .ok_or_else(|| Error::Other("CPP is not a command that a shell could split".to_owned()))?;
    let folder = Path::new(".").join(options.source.parent().unwrap_or(Path::new("")));
    let words = cpp.into_iter().map(OsString::from).chain(["-iquote".into(), folder.into()]);
    let words: Vec<_> =
        words.chain(options.cpp_flags.clone()).chain(["-xc".into(), "-".into()]).collect();
    // cpp would refuse `# text`, but such a line may also close a block comment.
    let lines = text
        .lines()
        .map(|line| if is_hash_comment(line) && !line.contains("*/") { "" } else { line });
    let input = lines.flat_map(|line| [line, "\n"]).collect();
    let output = run(&words, input)
        .map_err(|error| Error::Other(format!("{}: {error}", options.source.display())))?;
    Ok(String::from_utf8_lossy(&output).into_owned())
}

pub(super) fn compile(source: &str, host: &str) -> Result<Vec<u8>> {
    let scratch = tempfile::tempdir().map_err(Error::file("write", &std::env::temp_dir()))?;
    let mut build = cc::Build::new();
    // `cc` must add no flags: they would be for this machine, and `CC` may be for another.
    build.host(host).target(host).opt_level(0).debug(false).no_default_flags(true).warnings(false);
    build
        .out_dir(scratch.path())
        .shell_escaped_flags(true)
        .cargo_metadata(false)
        .cargo_warnings(false);
    let compiler = build.try_get_compiler().map_err(|error| Error::Other(error.to_string()))?;
    if compiler.is_like_msvc() {
        let message = "-G needs a compiler that takes gcc's flags; name one, such as clang, in CC";
        return Err(Error::Other(message.to_owned()));
    }
    let compiler = compiler.to_command();
    let object = scratch.path().join("semaphores.o");
    // Debug information would name the working folder. Under LTO, these definitions would meet the
    // header's weak ones in a single assembly file.
    let ours = ["-g0", "-fno-lto", "-c", "-xc", "-", "-o"]
        .map(OsString::from)
        .into_iter()
        .chain([object.clone().into()]);
    let theirs =
        [compiler.get_program()].into_iter().chain(compiler.get_args()).map(OsString::from);
    run(&theirs.chain(ours).collect::<Vec<_>>(), source.to_owned())?;
    std::fs::read(&object).map_err(Error::file("read", &object))
}
