//! The kinds that a cluster serves before any CRD is installed.

use crate::json::text_at;
use crate::kind::{Kind, Printer, ScalePaths};
use crate::table::{self, BuiltinPrinter};
use std::rc::Rc;

/// apiVersion, kind, plural, short name and traits. The traits are `n` (namespaced), `s` (has a status
/// subresource), `r` (has a scale subresource), `g` (counts generations), `a` (is in the category `all`)
/// and `l` (can only be listed).
const KINDS: &str = "\
v1 ConfigMap configmaps cm n
v1 Endpoints endpoints ep n
v1 Event events ev n
v1 LimitRange limitranges limits n
v1 Namespace namespaces ns s
v1 Node nodes no s
v1 PersistentVolumeClaim persistentvolumeclaims pvc ns
v1 PersistentVolume persistentvolumes pv s
v1 Pod pods po nsga
v1 PodTemplate podtemplates - ng
v1 ReplicationController replicationcontrollers rc nsrga
v1 ResourceQuota resourcequotas quota ns
v1 Secret secrets - n
v1 ServiceAccount serviceaccounts sa n
v1 Service services svc nsa
apps/v1 ControllerRevision controllerrevisions - n
apps/v1 DaemonSet daemonsets ds nsga
apps/v1 Deployment deployments deploy nsrga
apps/v1 ReplicaSet replicasets rs nsrga
apps/v1 StatefulSet statefulsets sts nsrga
autoscaling/v2 HorizontalPodAutoscaler horizontalpodautoscalers hpa nsa
batch/v1 CronJob cronjobs cj nsga
batch/v1 Job jobs - nsga
certificates.k8s.io/v1 CertificateSigningRequest certificatesigningrequests csr s
networking.k8s.io/v1 IngressClass ingressclasses - g
networking.k8s.io/v1 Ingress ingresses ing nsg
networking.k8s.io/v1 NetworkPolicy networkpolicies netpol ng
policy/v1 PodDisruptionBudget poddisruptionbudgets pdb nsg
rbac.authorization.k8s.io/v1 ClusterRoleBinding clusterrolebindings - -
rbac.authorization.k8s.io/v1 ClusterRole clusterroles - -
rbac.authorization.k8s.io/v1 RoleBinding rolebindings - n
rbac.authorization.k8s.io/v1 Role roles - n
storage.k8s.io/v1 CSIDriver csidrivers - -
storage.k8s.io/v1 CSINode csinodes - -
storage.k8s.io/v1 StorageClass storageclasses sc -
storage.k8s.io/v1 VolumeAttachment volumeattachments - s
admissionregistration.k8s.io/v1 MutatingWebhookConfiguration mutatingwebhookconfigurations - g
admissionregistration.k8s.io/v1 ValidatingWebhookConfiguration validatingwebhookconfigurations - g
apiextensions.k8s.io/v1 CustomResourceDefinition customresourcedefinitions crd,crds sg
scheduling.k8s.io/v1 PriorityClass priorityclasses pc g
coordination.k8s.io/v1 Lease leases - n
node.k8s.io/v1 RuntimeClass runtimeclasses - -
discovery.k8s.io/v1 EndpointSlice endpointslices - ng";

pub const METRICS_VERSION: &str = "metrics.k8s.io/v1beta1";
const METRICS_KINDS: &str = "\
metrics.k8s.io/v1beta1 NodeMetrics nodes - l
metrics.k8s.io/v1beta1 PodMetrics pods - nl";

thread_local! {
    // Built once: the simulator makes a server for each of a million seeds.
    static ALL: Rc<[Rc<Kind>]> = KINDS.lines().filter_map(describe).map(Rc::new).collect();
}

pub fn kinds() -> Rc<[Rc<Kind>]> {
    ALL.with(Rc::clone)
}

pub fn metrics_kinds() -> impl Iterator<Item = Rc<Kind>> {
    METRICS_KINDS.lines().filter_map(describe).map(|kind| Rc::new(Kind { singular: String::new(), ..kind }))
}

fn describe(line: &str) -> Option<Kind> {
    let [api_version, kind, plural, short, traits] = line.split(' ').collect::<Vec<_>>()[..] else {
        return None;
    };
    let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
    let BuiltinPrinter { columns, print } = table::builtin(kind);
    Some(Kind {
        short_names: short.split(',').filter(|name| *name != "-").map(String::from).collect(),
        categories: traits.contains('a').then(|| "all".into()).into_iter().collect(),
        namespaced: traits.contains('n'),
        has_status: traits.contains('s'),
        has_generation: traits.contains('g'),
        scale: traits.contains('r').then(|| ScalePaths {
            spec_replicas: "spec.replicas".into(),
            status_replicas: "status.replicas".into(),
            selector: "spec.selector".into(),
        }),
        is_list_only: traits.contains('l'),
        fields: selectable_fields(kind).split_whitespace().map(String::from).collect(),
        columns: table::definitions(columns),
        ..Kind::new(group, version, kind, plural, Printer::Builtin(print))
    })
}

/// What a field selector may name, besides the name and the namespace.
fn selectable_fields(kind: &str) -> &'static str {
    match kind {
        "Pod" => {
            "spec.nodeName spec.restartPolicy spec.schedulerName spec.serviceAccountName spec.hostNetwork \
             status.phase status.podIP status.nominatedNodeName"
        }
        "Event" => {
            "involvedObject.kind involvedObject.namespace involvedObject.name involvedObject.uid \
             involvedObject.apiVersion involvedObject.resourceVersion involvedObject.fieldPath reason \
             reportingComponent source type"
        }
        "Secret" => "type",
        "Service" => "spec.clusterIP spec.type",
        "Namespace" => "status.phase",
        "Node" => "spec.unschedulable",
        "ReplicaSet" | "ReplicationController" => "status.replicas",
        "Job" => "status.successful",
        "CertificateSigningRequest" => "spec.signerName",
        _ => "",
    }
}

/// The value that a field selector compares with. Some fields are aliases, and some have a default.
pub fn field_value(object: &serde_json::Value, field: &str) -> String {
    let (path, absent) = match field {
        "source" => ("source.component", ""),
        "status.successful" => ("status.succeeded", "0"),
        "status.replicas" => (field, "0"),
        "spec.hostNetwork" | "spec.unschedulable" => (field, "false"),
        _ => (field, ""),
    };
    text_at(object, path).unwrap_or_else(|| absent.into())
}
