//! The columns and cells of `kubectl get`.

mod cluster;
mod custom;
mod metrics;
mod pods;
mod row;
mod values;
mod workloads;

pub use custom::{CustomColumn, custom, print_custom};
pub use row::{BuiltinPrinter, Row, write_cells};
pub use values::{pairs, selector_text};

use serde_json::{Value, json};

pub fn builtin(kind: &str) -> BuiltinPrinter {
    match kind {
        "Pod" => pods::POD,
        "CronJob" => workloads::CRON_JOB,
        "DaemonSet" => workloads::DAEMON_SET,
        "Deployment" => workloads::DEPLOYMENT,
        "Job" => workloads::JOB,
        "ReplicaSet" => workloads::REPLICA_SET,
        "StatefulSet" => workloads::STATEFUL_SET,
        "ConfigMap" => cluster::CONFIG_MAP,
        "CustomResourceDefinition" => cluster::CRD,
        "Event" => cluster::EVENT,
        "Ingress" => cluster::INGRESS,
        "Namespace" => cluster::NAMESPACE,
        "Node" => cluster::NODE,
        "PersistentVolumeClaim" => cluster::CLAIM,
        "Secret" => cluster::SECRET,
        "Service" => cluster::SERVICE,
        "NodeMetrics" => metrics::NODE_METRICS,
        "PodMetrics" => metrics::POD_METRICS,
        _ => {
            BuiltinPrinter { columns: "Name|Age", print: |object, row| _ = row.name(object).created(object) }
        }
    }
}

/// The `columnDefinitions` for `BuiltinPrinter::columns`.
pub fn definitions(columns: &str) -> String {
    let definition = |column: &str| {
        let (name, kind) = column
            .trim_start_matches('+')
            .split_once(':')
            .unwrap_or((column.trim_start_matches('+'), "string"));
        let format = if name == "Name" { "name" } else { "" };
        json!({ "name": name, "type": kind, "format": format, "description": "", "priority": u8::from(column.starts_with('+')) })
    };
    Value::from_iter(columns.split('|').map(definition)).to_string()
}
