//! Prints counts and histograms, as text or as JSON.

use anyhow::Result;
use serde::Serialize;
use usdt_trace::answer::Group;
use usdt_trace::question::{Asked, Bucket, Summary};

use super::Options;
use super::json::Argument;
use crate::output::json_line;

const BAR_WIDTH: u64 = 40;

#[derive(Serialize)]
struct Row<'a> {
    provider: &'a str,
    name: &'a str,
    key: Vec<Argument<'a>>,
    count: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    sum: Option<i128>,
    #[serde(skip_serializing_if = "Option::is_none")]
    min: Option<i128>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max: Option<i128>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    buckets: Vec<BucketRow>,
}

#[derive(Serialize)]
struct BucketRow {
    low: Option<i128>,
    high: i128,
    count: u64,
}

pub fn lines(groups: &[Group], asked: &Asked, options: &Options) -> Result<Vec<String>> {
    if options.json {
        return Ok(groups.iter().map(|group| json_line(&row(group))).collect::<Result<_, _>>()?);
    }
    Ok(match asked.summary {
        Summary::None => Vec::new(),
        Summary::Count => table(groups, asked, 1),
        _ if options.question.count => table(groups, asked, 4),
        _ => groups
            .iter()
            .map(|group| drawing(group, asked))
            .collect::<Vec<_>>()
            .join(&String::new()),
    })
}

fn row(group: &Group) -> Row<'_> {
    let histogram = &group.histogram;
    let bucket = |Bucket { low, high, count }| BucketRow { low, high, count };
    Row {
        provider: &group.provider,
        name: &group.name,
        key: group.key.iter().map(Argument).collect(),
        count: group.count,
        sum: histogram.least.map(|_| histogram.sum),
        min: histogram.least,
        max: histogram.greatest,
        buckets: histogram.buckets().map(bucket).collect(),
    }
}

/// The probe and the key, as an event's line has them.
fn title(group: &Group, asked: &Asked) -> String {
    let key = asked.group_by.iter().zip(&group.key);
    let key: String =
        key.map(|(name, value)| format!(" {}={value}", name.escape_debug())).collect();
    format!("{}:{}{key}", group.provider.escape_debug(), group.name.escape_debug())
}

/// The count, the least value, the mean and the greatest value.
fn figures(group: &Group) -> [String; 4] {
    let histogram = &group.histogram;
    let mean = histogram.sum / i128::from(group.count);
    let [least, mean, greatest] = [histogram.least, Some(mean), histogram.greatest]
        .map(|value| amount(value.unwrap_or(0), group));
    [group.count.to_string(), least, mean, greatest]
}

fn amount(value: i128, group: &Group) -> String {
    if group.is_time { duration(value) } else { value.to_string() }
}

/// Nanoseconds to three digits, in the unit that suits them.
pub fn duration(nanoseconds: i128) -> String {
    let units = [("s", 1e9), ("ms", 1e6), ("us", 1e3)];
    let Some((unit, size)) = units.into_iter().find(|(_, size)| nanoseconds as f64 >= *size) else {
        return format!("{nanoseconds}ns");
    };
    let count = nanoseconds as f64 / size;
    let decimals = usize::from(count < 10.0) + usize::from(count < 100.0);
    format!("{count:.decimals$}{unit}")
}

/// A row for each group, with the first `columns` of its figures.
fn table(groups: &[Group], asked: &Asked, columns: usize) -> Vec<String> {
    let heading = (["COUNT", "MIN", "MEAN", "MAX"].map(str::to_owned), "PROBE".to_owned());
    let rows = groups.iter().map(|group| (figures(group), title(group, asked)));
    let rows = Vec::from_iter([heading].into_iter().chain(rows));
    let width = |column: usize| rows.iter().map(|(figures, _)| figures[column].len()).max();
    let widths = Vec::from_iter((0..columns).flat_map(width));
    let line = |(figures, title): &([String; 4], String)| {
        let cells = figures.iter().zip(&widths).map(|(cell, width)| format!("{cell:>width$}  "));
        cells.collect::<String>() + title
    };
    rows.iter().map(line).collect()
}

fn drawing(group: &Group, asked: &Asked) -> Vec<String> {
    let [count, least, mean, greatest] = figures(group);
    let subject = match &asked.summary {
        Summary::Histogram(name) => name.escape_debug().to_string(),
        _ => "latency".to_owned(),
    };
    let title = title(group, asked);
    let heading =
        format!("{title}, {subject}: count {count}, min {least}, mean {mean}, max {greatest}");
    let range = |bucket: &Bucket| match bucket.low {
        None => "below 0".to_owned(),
        Some(low) if low + 1 == bucket.high => amount(low, group),
        Some(low) => format!("[{}, {})", amount(low, group), amount(bucket.high, group)),
    };
    let buckets = Vec::from_iter(group.histogram.buckets().map(|one| (range(&one), one.count)));
    let width = buckets.iter().map(|(range, _)| range.len()).max().unwrap_or(0);
    let most = buckets.iter().map(|&(_, count)| count).max().unwrap_or(1);
    let digits = most.to_string().len();
    let bars = buckets.iter().map(|(range, count)| {
        let bar = "#".repeat((count * BAR_WIDTH).div_ceil(most) as usize);
        format!("  {range:<width$}  {count:>digits$}  {bar}").trim_end().to_owned()
    });
    [heading].into_iter().chain(bars).collect()
}
