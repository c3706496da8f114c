//! Rows for the kinds that make pods.

use super::row::{BuiltinPrinter, Row};
use super::values::{count, each, holds, pairs, selector_text};
use crate::json::{items, text};
use crate::time;
use serde_json::Value;

pub const DEPLOYMENT: BuiltinPrinter = BuiltinPrinter {
    columns: "Name|Ready|Up-to-date|Available|Age|+Containers|+Images|+Selector",
    print: |object, row| {
        let status = &object["status"];
        row.name(object)
            .text(&ready(object))
            .count(&status["updatedReplicas"])
            .count(&status["availableReplicas"]);
        template(row.created(object), &object["spec"]).or_none(&selector_text(&object["spec"]["selector"]));
    },
};

pub const REPLICA_SET: BuiltinPrinter = BuiltinPrinter {
    columns: "Name|Desired:integer|Current:integer|Ready:integer|Age|+Containers|+Images|+Selector",
    print: |object, row| {
        let status = &object["status"];
        row.name(object).value(desired(object)).count(&status["replicas"]).count(&status["readyReplicas"]);
        template(row.created(object), &object["spec"]).or_none(&selector_text(&object["spec"]["selector"]));
    },
};

pub const STATEFUL_SET: BuiltinPrinter = BuiltinPrinter {
    columns: "Name|Ready|Age|+Containers|+Images",
    print: |object, row| _ = template(row.name(object).text(&ready(object)).created(object), &object["spec"]),
};

pub const DAEMON_SET: BuiltinPrinter = BuiltinPrinter {
    columns: "Name|Desired:integer|Current:integer|Ready:integer|Up-to-date:integer|Available:integer|\
              Node Selector|Age|+Containers|+Images|+Selector",
    print: |object, row| {
        let (spec, status) = (&object["spec"], &object["status"]);
        row.name(object).count(&status["desiredNumberScheduled"]).count(&status["currentNumberScheduled"]);
        row.count(&status["numberReady"])
            .count(&status["updatedNumberScheduled"])
            .count(&status["numberAvailable"]);
        row.or_none(&pairs(&spec["template"]["spec"]["nodeSelector"])).created(object);
        template(row, spec).or_none(&selector_text(&spec["selector"]));
    },
};

pub const JOB: BuiltinPrinter = BuiltinPrinter {
    columns: "Name|Status|Completions|Duration|Age|+Containers|+Images|+Selector",
    print: |job, row| {
        let (spec, status) = (&job["spec"], &job["status"]);
        let first_of = |names: &[&'static str]| names.iter().copied().find(|name| holds(job, name));
        let word = first_of(&["Complete", "Failed"])
            .or((!job["metadata"]["deletionTimestamp"].is_null()).then_some("Terminating"))
            .or(first_of(&["Suspended", "FailureTarget", "SuccessCriteriaMet"]));
        let wanted = match (spec["completions"].as_i64(), count(&spec["parallelism"])) {
            (None, parallelism @ 2..) => format!("1 of {parallelism}"),
            (completions, _) => completions.unwrap_or(1).to_string(),
        };
        row.name(job)
            .text(word.unwrap_or("Running"))
            .text(&format!("{}/{wanted}", count(&status["succeeded"])));
        match ["startTime", "completionTime"].map(|field| time::seconds(text(&status[field]))) {
            [Some(start), Some(end)] => row.text(&time::age(end - start)),
            _ => row.age(&status["startTime"], ""),
        };
        template(row.created(job), spec).or_none(&selector_text(&spec["selector"]));
    },
};

pub const CRON_JOB: BuiltinPrinter = BuiltinPrinter {
    columns: "Name|Schedule|Timezone|Suspend:boolean|Active:integer|Last Schedule|Age|+Containers|+Images|+Selector",
    print: |object, row| {
        let (spec, status) = (&object["spec"], &object["status"]);
        row.name(object).text(text(&spec["schedule"])).or_none(text(&spec["timeZone"]));
        row.text(if spec["suspend"] == true { "True" } else { "False" })
            .value(items(&status["active"]).len());
        row.age(&status["lastScheduleTime"], "<none>").created(object);
        let job = &spec["jobTemplate"]["spec"];
        template(row, job).or_none(&selector_text(&job["selector"]));
    },
};

fn desired(object: &Value) -> i64 {
    object["spec"]["replicas"].as_i64().unwrap_or(1)
}

fn ready(object: &Value) -> String {
    format!("{}/{}", count(&object["status"]["readyReplicas"]), desired(object))
}

fn template<'a>(row: &'a mut Row, spec: &Value) -> &'a mut Row {
    let containers = &spec["template"]["spec"]["containers"];
    row.text(&each(containers, "name")).text(&each(containers, "image"))
}
