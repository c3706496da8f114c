//! Rows for nodes, namespaces, networking, claims, configuration and events.

use super::row::BuiltinPrinter;
use super::values::{condition, count, or, pairs};
use crate::json::{entries, items, text};
use serde_json::Value;

pub const NAMESPACE: BuiltinPrinter = BuiltinPrinter {
    columns: "Name|Status|Age",
    print: |object, row| _ = row.name(object).text(text(&object["status"]["phase"])).created(object),
};

pub const CRD: BuiltinPrinter = BuiltinPrinter {
    columns: "Name|Created At:date",
    print: |object, row| _ = row.name(object).text(text(&object["metadata"]["creationTimestamp"])),
};

pub const CONFIG_MAP: BuiltinPrinter = BuiltinPrinter {
    columns: "Name|Data|Age",
    print: |object, row| {
        let keys = entries(&object["data"]).chain(entries(&object["binaryData"]));
        row.name(object).value(keys.count()).created(object);
    },
};

pub const SECRET: BuiltinPrinter = BuiltinPrinter {
    columns: "Name|Type|Data|Age",
    print: |object, row| {
        row.name(object).text(or(text(&object["type"]), "Opaque"));
        row.value(entries(&object["data"]).count()).created(object);
    },
};

pub const CLAIM: BuiltinPrinter = BuiltinPrinter {
    columns: "Name|Status|Volume|Capacity|Access Modes|StorageClass|VolumeAttributesClass|Age|+VolumeMode",
    print: |claim, row| {
        const MODES: [(&str, &str); 4] = [
            ("ReadWriteOnce", "RWO"),
            ("ReadOnlyMany", "ROX"),
            ("ReadWriteMany", "RWX"),
            ("ReadWriteOncePod", "RWOP"),
        ];
        let (spec, status) = (&claim["spec"], &claim["status"]);
        let is_deleted = !claim["metadata"]["deletionTimestamp"].is_null();
        row.name(claim).text(if is_deleted { "Terminating" } else { or(text(&status["phase"]), "Pending") });
        let granted = items(&status["accessModes"]);
        let modes = MODES.iter().filter(|(mode, _)| granted.iter().any(|given| given == mode));
        let modes: Vec<_> = modes.map(|(_, short)| *short).collect();
        match text(&spec["volumeName"]) {
            "" => row.text("").text("").text(""),
            volume => {
                row.text(volume).text(or(text(&status["capacity"]["storage"]), "0")).text(&modes.join(","))
            }
        };
        row.text(text(&spec["storageClassName"]))
            .text(or(text(&spec["volumeAttributesClassName"]), "<unset>"));
        row.created(claim).text(or(text(&spec["volumeMode"]), "Filesystem"));
    },
};

pub const NODE: BuiltinPrinter = BuiltinPrinter {
    columns: "Name|Status|Roles|Age|Version|+Internal-IP|+External-IP|+OS-Image|+Kernel-Version|+Container-Runtime",
    print: |node, row| {
        let word = match condition(node, "Ready")["status"].as_str() {
            Some("True") => "Ready",
            Some(_) => "NotReady",
            None => "Unknown",
        };
        let cordon = if node["spec"]["unschedulable"] == true { ",SchedulingDisabled" } else { "" };
        let labels = entries(&node["metadata"]["labels"]);
        let roles: Vec<_> =
            labels.filter_map(|(key, _)| key.strip_prefix("node-role.kubernetes.io/")).collect();
        let info = &node["status"]["nodeInfo"];
        row.name(node).text(&[word, cordon].concat()).or_none(&roles.join(",")).created(node);
        row.text(text(&info["kubeletVersion"]));
        for kind in ["InternalIP", "ExternalIP"] {
            let address = items(&node["status"]["addresses"]).iter().find(|address| address["type"] == kind);
            row.or_none(address.map_or("", |address| text(&address["address"])));
        }
        for field in ["osImage", "kernelVersion", "containerRuntimeVersion"] {
            row.text(or(text(&info[field]), "<unknown>"));
        }
    },
};

pub const SERVICE: BuiltinPrinter = BuiltinPrinter {
    columns: "Name|Type|Cluster-IP|External-IP|Port(s)|Age|+Selector",
    print: |service, row| {
        let (spec, kind) = (&service["spec"], or(text(&service["spec"]["type"]), "ClusterIP"));
        let mut addresses = balancers(service);
        addresses.extend(items(&spec["externalIPs"]).iter().map(text));
        let external = match kind {
            "ExternalName" => text(&spec["externalName"]).into(),
            "LoadBalancer" if addresses.is_empty() => "<pending>".into(),
            _ => addresses.join(","),
        };
        let port = |port: &Value| {
            let node_port = port["nodePort"].as_u64().map_or(String::new(), |number| format!(":{number}"));
            format!("{}{node_port}/{}", count(&port["port"]), or(text(&port["protocol"]), "TCP"))
        };
        let ports: Vec<_> = items(&spec["ports"]).iter().map(port).collect();
        row.name(service).text(kind).or_none(text(&spec["clusterIP"])).or_none(&external);
        row.or_none(&ports.join(",")).created(service).or_none(&pairs(&spec["selector"]));
    },
};

pub const INGRESS: BuiltinPrinter = BuiltinPrinter {
    columns: "Name|Class|Hosts|Address|Ports|Age",
    print: |ingress, row| {
        let spec = &ingress["spec"];
        let hosts: Vec<_> = items(&spec["rules"]).iter().filter_map(|rule| rule["host"].as_str()).collect();
        let shown = match hosts.len() {
            0..=3 => hosts.join(","),
            all => format!("{} + {} more...", hosts[..3].join(","), all - 3),
        };
        row.name(ingress).or_none(text(&spec["ingressClassName"])).text(or(&shown, "*"));
        row.text(&balancers(ingress).join(","));
        row.text(if items(&spec["tls"]).is_empty() { "80" } else { "80, 443" }).created(ingress);
    },
};

pub const EVENT: BuiltinPrinter = BuiltinPrinter {
    columns: "Last Seen|Type|Reason|Object|+Subobject|+Source|Message|+First Seen|+Count|+Name",
    print: |event, row| {
        let (about, series) = (&event["involvedObject"], &event["series"]);
        let times = [
            &series["lastObservedTime"],
            &event["lastTimestamp"],
            &event["firstTimestamp"],
            &event["eventTime"],
        ];
        let [last, first] = [&times[..], &times[2..]]
            .map(|times| times.iter().copied().find(|time| time.is_string()).unwrap_or(&Value::Null));
        let source = [
            or(text(&event["source"]["component"]), text(&event["reportingComponent"])),
            or(text(&event["source"]["host"]), text(&event["reportingInstance"])),
        ];
        let object = format!("{}/{}", text(&about["kind"]).to_lowercase(), text(&about["name"]));
        row.age(last, "<unknown>").text(text(&event["type"])).text(text(&event["reason"]));
        row.text(object.trim_end_matches('/')).text(text(&about["fieldPath"]));
        row.text(source.join(", ").trim_end_matches(", ")).text(text(&event["message"]).trim());
        row.age(first, "<unknown>")
            .value(count(series.get("count").unwrap_or(&event["count"])).max(1))
            .name(event);
    },
};

fn balancers(object: &Value) -> Vec<&str> {
    let points = items(&object["status"]["loadBalancer"]["ingress"]);
    let mut addresses: Vec<_> =
        points.iter().map(|point| or(text(&point["ip"]), text(&point["hostname"]))).collect();
    addresses.sort_unstable();
    addresses
}
