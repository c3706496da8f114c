//! Rows for the kinds of metrics.k8s.io.

use super::row::BuiltinPrinter;
use crate::json::{items, text};
use serde_json::Value;

const COLUMNS: &str = "Name|cpu|memory|Window";

pub const NODE_METRICS: BuiltinPrinter = BuiltinPrinter {
    columns: COLUMNS,
    print: |node, row| {
        row.name(node).text(text(&node["usage"]["cpu"])).text(text(&node["usage"]["memory"]));
        row.text(text(&node["window"]));
    },
};

pub const POD_METRICS: BuiltinPrinter = BuiltinPrinter {
    columns: COLUMNS,
    print: |pod, row| {
        row.name(pod).text(&total(pod, "cpu")).text(&total(pod, "memory")).text(text(&pod["window"]));
    },
};

/// The sum over a pod's containers. It is empty unless all are whole numbers of one unit.
fn total(pod: &Value, resource: &str) -> String {
    let amounts = || items(&pod["containers"]).iter().map(|container| text(&container["usage"][resource]));
    let unit = amounts().next().unwrap_or("").trim_start_matches(|c: char| c.is_ascii_digit());
    let sum =
        amounts().try_fold(0u64, |sum, amount| sum.checked_add(amount.strip_suffix(unit)?.parse().ok()?));
    sum.map_or(String::new(), |sum| format!("{sum}{unit}"))
}
