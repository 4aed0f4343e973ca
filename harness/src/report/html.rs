//! One page with the whole grid. It has no script, and loads nothing.

use std::collections::HashMap;
use std::fmt::Write;

use super::details::details;
use super::summary::Summary;
use crate::base::text::{distinct, printable};
use crate::model::{Outcome, Verdict};

pub(super) fn escaped(text: &str) -> String {
    let text = printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    text.replace('"', "&quot;")
}

fn row_of(outcome: &Outcome) -> String {
    format!("{}{}", outcome.case, outcome.setting_text())
}

fn column_of(outcome: &Outcome) -> [&str; 4] {
    [&outcome.arch, &outcome.compiler, &outcome.opt, &outcome.tracer]
}

/// The report for `outcomes`: a row for each case, and a cell that opens for each outcome.
pub fn html(outcomes: &[Outcome]) -> String {
    let mut columns = distinct(outcomes.iter().map(column_of));
    let levels: [Vec<_>; 4] =
        std::array::from_fn(|level| distinct(columns.iter().map(|column| column[level])));
    columns.sort_by_key(|column| {
        [0, 1, 2, 3].map(|level| levels[level].iter().position(|name| *name == column[level]))
    });
    let mut page = format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <meta name=\"viewport\" content=\"width=device-width\">\n<title>usdt test</title>\n<style>\n{}</style>\n\
         <h1>usdt test</h1>\n<pre>{}</pre>\n<p>",
        include_str!("style.css"),
        escaped(&Summary::of(outcomes).to_string()),
    );
    for verdict in [Verdict::Pass, Verdict::Fail, Verdict::Xfail, Verdict::Xpass, Verdict::Skip] {
        let _ =
            write!(page, "<span class=\"key {0}\">{1}</span> {0} ", verdict.name(), mark(verdict));
    }
    page += "</p>\n<table>\n<thead>\n";
    for level in 0..4 {
        page += "<tr><td></td>";
        for span in columns.chunk_by(|a, b| a[..=level] == b[..=level]) {
            let _ = write!(
                page,
                "<th colspan=\"{}\"><span>{}</span></th>",
                span.len(),
                escaped(span[0][level])
            );
        }
        page += "</tr>\n";
    }
    page += "</thead>\n";
    let positions: HashMap<_, _> =
        outcomes.iter().enumerate().map(|(at, one)| ((row_of(one), column_of(one)), at)).collect();
    for row in distinct(outcomes.iter().map(row_of)) {
        let _ = write!(page, "<tr><th>{}</th>", escaped(&row));
        for column in &columns {
            let link = positions.get(&(row.clone(), *column)).map(|&at| {
                let (verdict, title) = (outcomes[at].verdict, escaped(&outcomes[at].title()));
                format!(
                    "<a class=\"{}\" href=\"#c{at}\" title=\"{title}\">{}</a>",
                    verdict.name(),
                    mark(verdict)
                )
            });
            let _ = write!(page, "<td>{}</td>", link.unwrap_or_default());
        }
        page += "</tr>\n";
    }
    page += "</table>\n";
    page.extend(outcomes.iter().enumerate().map(panel));
    page + "</html>\n"
}

/// A sign for each verdict serves those who cannot tell the colours apart.
fn mark(verdict: Verdict) -> char {
    match verdict {
        Verdict::Pass => '✓',
        Verdict::Fail => '✗',
        Verdict::Xfail => '~',
        Verdict::Xpass => '!',
        Verdict::Skip => '–',
    }
}

fn panel((index, outcome): (usize, &Outcome)) -> String {
    let tools = [&outcome.compiler_version, &outcome.tracer_version, &outcome.machine];
    let mut fields =
        vec![("Reason", outcome.reason.clone().unwrap_or_default()), ("Failure", details(outcome))];
    // A failure's details have the notes and the tools.
    if outcome.failure.is_none() {
        fields.push(("Warnings", outcome.warnings.join("\n")));
        fields.push(("Specs", outcome.notes.join("\n")));
        fields.push(("Tools", tools.into_iter().flatten().cloned().collect::<Vec<_>>().join("\n")));
    }
    fields.extend([("Output", outcome.output.clone()), ("Command", outcome.repeat.clone())]);
    let shown = fields.iter().filter(|(_, text)| !text.is_empty());
    let list: String = shown
        .map(|(name, text)| format!("<dt>{name}</dt><dd><pre>{}</pre></dd>", escaped(text)))
        .collect();
    let (verdict, cached) =
        (outcome.verdict.name(), if outcome.cached == Some(true) { ", cached" } else { "" });
    format!(
        "<section id=\"c{index}\"><a href=\"#closed\">close</a><h2>{}: {verdict}{cached}</h2><dl>{list}</dl></section>\n",
        escaped(&outcome.title())
    )
}
