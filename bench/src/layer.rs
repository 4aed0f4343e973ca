//! What `usdt-layer` costs with nothing attached, beside the same subscriber without it.

use anyhow::Result;

use crate::scratch::{Scratch, heading, least};

/// Each site's name, its turns in a batch, and its code. `n` is the turn, and `span` is enabled.
const SITES: [(&str, u64, &str); 7] = [
    ("an event left out by its level", 10_000, "debug!(n, \"step\")"),
    ("an event left out by its target", 10_000, "info!(target: \"muted\", n, \"step\")"),
    ("a `log` record left out by its level", 10_000, "log::debug!(\"step {n}\")"),
    ("a span left out by its level", 10_000, "drop(debug_span!(\"step\", n).entered())"),
    ("a logged event", 300, "info!(n, \"step\")"),
    ("entering and leaving a logged span", 10_000, "drop(span.enter())"),
    ("a logged span's whole life", 300, "drop(info_span!(\"step\", n).entered())"),
];

/// A program that times the site whose number is its second argument. It prints the best of many
/// batches, each short enough that some run undisturbed.
fn program() -> String {
    let arms = SITES.iter().enumerate().map(|(number, (_, turns, code))| {
        format!("        \"{number}\" => time({turns}, |n| {code}),\n")
    });
    format!(
        r#"#![allow(unused_variables)]
use tracing::{{debug, debug_span, info, info_span}};
use tracing_subscriber::{{EnvFilter, fmt, prelude::*, registry}};

#[inline(never)]
fn time(turns: u64, site: impl Fn(u64)) {{
    let batch = |_| {{
        let start = std::time::Instant::now();
        for n in 0..turns {{
            site(std::hint::black_box(n));
        }}
        start.elapsed().as_nanos()
    }};
    println!("{{}}", (0..200).map(batch).min().unwrap() as f64 / turns as f64);
}}

fn main() {{
    let arguments: Vec<_> = std::env::args().collect();
    let (log, filter) = (fmt::layer().with_writer(std::io::sink), EnvFilter::new("info,muted=off"));
    match arguments[1].as_str() {{
        "with" => registry().with(usdt_layer::layer(log, filter)).init(),
        _ => registry().with(log).with(filter).init(),
    }}
    let span = info_span!("request");
    match arguments[2].as_str() {{
{}        other => panic!("there is no site {{other}}"),
    }}
}}
"#,
        arms.collect::<String>()
    )
}

pub fn run(scratch: &Scratch) -> Result<()> {
    let manifest = format!(
        "[package]\nname = 'idle'\nedition = '2024'\n[workspace]\n[dependencies]\n\
         usdt-layer = {{ path = {:?} }}\nlog = '0.4'\n\
         tracing = {{ version = '0.1', default-features = false }}\n\
         tracing-subscriber = {{ version = '=0.3.24', features = ['env-filter'] }}\n",
        scratch.kit.join("layer")
    );
    scratch.write("layer/Cargo.toml", manifest)?;
    scratch.write("layer/src/main.rs", program())?;
    scratch.shell("cd layer && cargo build --release")?;
    heading(&["ns", "without the layer", "with it", "more", "ratio"]);
    for (number, (name, ..)) in SITES.iter().enumerate() {
        let [without, with] = least(15, &["without", "with"], |subscriber| {
            let script = format!("layer/target/release/idle {subscriber} {number}");
            Ok(scratch.shell(&script)?.trim().parse()?)
        })?;
        let (more, ratio) = (with - without, with / without);
        println!("| {name} | {without:.1} | {with:.1} | {more:.1} | {ratio:.2}× |");
    }
    Ok(())
}
