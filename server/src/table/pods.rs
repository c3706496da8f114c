//! A pod's row. Its status word is drawn from the phase and from every container.

use super::row::{BuiltinPrinter, Row};
use super::values::{condition, count, holds, or};
use crate::json::{items, text};
use crate::time;
use serde_json::Value;

pub const POD: BuiltinPrinter = BuiltinPrinter {
    columns: "Name|Ready|Status|Restarts|Age|+IP|+Node|+Nominated Node|+Readiness Gates",
    print,
};

fn print(pod: &Value, row: &mut Row) {
    let (spec, status) = (&pod["spec"], &pod["status"]);
    let initializing = init_word(pod);
    let started = initializing.is_none() || holds(pod, "Initialized");
    let containers = if started { items(&status["containerStatuses"]) } else { &[] };
    let inits = items(&status["initContainerStatuses"]).iter();
    let counted: Vec<_> = inits.filter(|init| !started || is_sidecar(pod, init)).chain(containers).collect();

    let sidecars = items(&spec["initContainers"]).iter().filter(|init| init["restartPolicy"] == "Always");
    let total = items(&spec["containers"]).len() + sidecars.count();
    let ready = containers.iter().filter(|container| is_serving(container)).count()
        + items(&status["initContainerStatuses"])
            .iter()
            .filter(|init| is_sidecar(pod, init) && is_serving(init))
            .count();
    row.name(pod).text(&format!("{ready}/{total}")).text(&status_word(pod, initializing, containers));

    let restarts: i64 = counted.iter().map(|container| count(&container["restartCount"])).sum();
    let ends =
        counted.iter().filter_map(|c| time::seconds(text(&c["lastState"]["terminated"]["finishedAt"])));
    match ends.max().filter(|_| restarts > 0) {
        Some(last) => row.age_between(&format!("{restarts} ("), last, " ago)"),
        None => row.text(&restarts.to_string()),
    };

    let gates = items(&spec["readinessGates"]);
    let passed = gates.iter().filter(|gate| holds(pod, text(&gate["conditionType"]))).count();
    row.created(pod)
        .or_none(or(text(&status["podIPs"][0]["ip"]), text(&status["podIP"])))
        .or_none(text(&spec["nodeName"]))
        .or_none(text(&status["nominatedNodeName"]))
        .or_none(&if gates.is_empty() { String::new() } else { format!("{passed}/{}", gates.len()) });
}

fn is_serving(container: &Value) -> bool {
    container["ready"] == true && container["state"]["running"].is_object()
}

fn is_sidecar(pod: &Value, status: &Value) -> bool {
    items(&pod["spec"]["initContainers"])
        .iter()
        .any(|init| init["name"] == status["name"] && init["restartPolicy"] == "Always")
}

/// Why a container is not running, if its status says.
fn trouble(container: &Value) -> Option<String> {
    let (waiting, ended) = (&container["state"]["waiting"], &container["state"]["terminated"]);
    match or(text(&waiting["reason"]), text(&ended["reason"])) {
        "" if count(&ended["signal"]) != 0 => Some(format!("Signal:{}", ended["signal"])),
        "" => ended.is_object().then(|| format!("ExitCode:{}", count(&ended["exitCode"]))),
        reason => Some(reason.into()),
    }
}

/// The word for the first init container that is not through yet.
fn init_word(pod: &Value) -> Option<String> {
    let is_through = |init: &Value| {
        let ended = &init["state"]["terminated"];
        (ended.is_object() && count(&ended["exitCode"]) == 0)
            || (is_sidecar(pod, init) && init["started"] == true)
    };
    let inits = items(&pod["status"]["initContainerStatuses"]);
    let index = inits.iter().position(|init| !is_through(init))?;
    Some(match trouble(&inits[index]).filter(|reason| reason != "PodInitializing") {
        Some(reason) => format!("Init:{reason}"),
        None => format!("Init:{index}/{}", items(&pod["spec"]["initContainers"]).len()),
    })
}

fn status_word(pod: &Value, initializing: Option<String>, containers: &[Value]) -> String {
    let (phase, reason) = (text(&pod["status"]["phase"]), text(&pod["status"]["reason"]));
    if !pod["metadata"]["deletionTimestamp"].is_null() {
        if reason == "NodeLost" {
            return "Unknown".into();
        } else if !matches!(phase, "Succeeded" | "Failed") {
            return "Terminating".into();
        }
    }
    match containers.iter().find_map(trouble).or(initializing) {
        Some(word) if word == "Completed" && containers.iter().any(is_serving) => {
            if holds(pod, "Ready") { "Running" } else { "NotReady" }.into()
        }
        Some(word) => word,
        None if condition(pod, "PodScheduled")["reason"] == "SchedulingGated" => "SchedulingGated".into(),
        None => or(reason, phase).into(),
    }
}
