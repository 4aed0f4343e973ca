//! A generated program as Rust.

use std::fmt::Write;

use super::model::{Argument, Probe, Program, Storage, Type};

pub(super) fn code(program: &Program) -> String {
    let (functions, calls): (String, String) =
        program.probes.iter().enumerate().map(function).unzip();
    format!("use std::hint::black_box;\n{functions}\nfn main() {{\n{calls}}}\n")
}

fn type_name(kind: Type) -> String {
    match kind {
        Type::Integer { bytes, is_signed } => {
            format!("{}{}", if is_signed { 'i' } else { 'u' }, 8 * bytes)
        }
        Type::Bool => "bool".into(),
        Type::Float { bytes } => format!("f{}", 8 * bytes),
        Type::Text => "&'static str".into(),
        Type::Pair => "u128".into(),
    }
}

fn value(argument: &Argument) -> String {
    let (name, bits) = (type_name(argument.kind), format!("black_box({:#x}_u64)", argument.bits));
    let wide = u128::from(!argument.bits) << 64 | u128::from(argument.bits);
    match (argument.kind, argument.storage == Storage::Constant) {
        (Type::Integer { bytes, is_signed }, true) => {
            format!("{}_{name}", argument.integer(bytes, is_signed))
        }
        (Type::Integer { .. }, false) => format!("{bits} as {name}"),
        (Type::Bool, true) => (argument.bits & 1 == 1).to_string(),
        (Type::Bool, false) => format!("{bits} & 1 == 1"),
        (Type::Float { .. }, true) => format!("{:?}_{name}", argument.float()),
        (Type::Float { .. }, false) => format!("{bits} as i16 as {name} / 8.0"),
        (Type::Text, _) => format!("&*String::from({:?}).leak()", argument.text()),
        (Type::Pair, true) => format!("{wide:#x}_u128"),
        (Type::Pair, false) => format!("black_box({wide:#x}_u128)"),
    }
}

/// The function that holds the site, and its call. It panics if a live value has changed.
fn function((number, probe): (usize, &Probe)) -> (String, String) {
    let (mut body, mut operands) = (String::new(), String::new());
    let (mut parameters, mut passed) = (Vec::new(), Vec::new());
    for (index, argument) in probe.arguments.iter().enumerate() {
        let (name, kind, value) = (format!("a{index}"), type_name(argument.kind), value(argument));
        let (shared, cell) = (name.to_uppercase(), "std::cell::Cell");
        let (setup, operand) = match argument.storage {
            Storage::Temporary | Storage::Constant => (None, value),
            Storage::Parameter => {
                parameters.push(format!("{name}: {kind}"));
                passed.push(value);
                (None, name)
            }
            Storage::Local => (Some(format!("let {name} = {value};")), name),
            Storage::Global => (
                Some(format!(
                    "static {shared}: std::sync::LazyLock<{kind}> = std::sync::LazyLock::new(|| {value});"
                )),
                format!("*{shared}"),
            ),
            Storage::ThreadLocal => (
                Some(format!(
                    "thread_local!(static {shared}: {cell}<{kind}> = {cell}::new({value}));"
                )),
                format!("{shared}.get()"),
            ),
            Storage::Member => {
                (Some(format!("let {name} = black_box((0_u64, {value}));")), format!("{name}.1"))
            }
            Storage::Element => (
                Some(format!("let {name}: [{kind}; 2] = [Default::default(), {value}];")),
                format!("{name}[black_box(1)]"),
            ),
            Storage::Heap => {
                (Some(format!("let {name} = black_box(Box::new({value}));")), format!("*{name}"))
            }
        };
        body.extend(setup.map(|statement| format!("    {statement}\n")));
        let _ = write!(operands, ", {operand}");
    }
    let live = || 0..probe.pressure;
    body.extend(live().map(|n| format!("    let live{n} = black_box({n}_u64);\n")));
    let _ = writeln!(
        body,
        "    usdt_sys::{}!(random, p{number}{operands});",
        if probe.is_gated { "probe_lazy" } else { "probe" }
    );
    body.extend(live().map(|n| format!("    assert!(black_box(live{n}) == {n});\n")));
    let inlining = if probe.is_inlined { "always" } else { "never" };
    (
        format!(
            "\n#[inline({inlining})]\nfn fire{number}({}) {{\n{body}}}\n",
            parameters.join(", ")
        ),
        format!("    fire{number}({});\n", passed.join(", ")),
    )
}
