import assert from "node:assert/strict";
import { it } from "node:test";
import { as, STREAMING, versionOf } from "./client.js";
import { AGE, ROWS } from "./rows.js";

const TABLE = as("Table");

/** The table's column names, with a plus before the wide ones, and its row's cells but the name. */
function read({ columnDefinitions, rows: [{ cells }] }, name) {
  return {
    columns: columnDefinitions.map((column) => (column.priority > 0 ? "+" : "") + column.name).join("|"),
    cells: cells.filter((cell) => cell !== name).map((cell) => (/^\d+s$/.test(cell) ? AGE : cell)),
  };
}

export function tableCases(api) {
  for (const [title, { path, object, status, columns, cells }] of Object.entries(ROWS)) {
    it(`prints ${title}`, async () => {
      const namespace = await api.namespace();
      const [collection, name] = [path.replace("NS", namespace), `in-${namespace}`];
      const manifest = JSON.stringify({ ...object, metadata: { ...object.metadata, name } });
      await api.ok("POST", collection, manifest.replace('"NS"', `"${namespace}"`));
      if (status) await api.ok("PATCH", `${collection}/${name}/status`, { status });
      assert.deepEqual(read(await api.get(`${collection}/${name}`, TABLE), name), { columns, cells });
    });
  }

  it("prints a CRD's own columns", async () => {
    const column = (name, type, jsonPath, priority) => ({ name, type, jsonPath, priority });
    await api.define("dials", "Dial", {
      additionalPrinterColumns: [
        column("Size", "integer", ".spec.size"),
        column("On", "boolean", ".spec.on"),
        column("Ready", "string", '.status.conditions[?(@.type=="Ready")].status'),
        column("Team", "string", ".metadata.labels.example\\.com/team"),
        column("First", "string", ".spec.tags[0]"),
        column("Tags", "string", ".spec.tags", 1),
        column("Absent", "string", ".spec.absent"),
        column("Age", "date", ".metadata.creationTimestamp"),
      ],
    });
    const path = `/apis/example.com/v1/namespaces/${await api.namespace()}/dials`;
    const conditions = [
      { type: "Other", status: "False" },
      { type: "Ready", status: "True" },
    ];
    await api.ok("POST", path, {
      apiVersion: "example.com/v1",
      kind: "Dial",
      metadata: { name: "a", labels: { "example.com/team": "blue" } },
      spec: { size: 3, on: true, tags: ["x", "y"] },
      status: { conditions },
    });
    assert.deepEqual(read(await api.get(path, TABLE), "a"), {
      columns: "Name|Size|On|Ready|Team|First|+Tags|Absent|Age",
      cells: [3, true, "True", "blue", "x", '["x","y"]', null, AGE],
    });
  });

  it("includes as much of each object as is asked for", async () => {
    const path = await api.configMaps();
    const object = await api.ok("POST", path, { metadata: { name: "a" }, data: { n: "1" } });
    const included = async (query) => (await api.get(path + query, TABLE)).rows[0].object;
    const metadata = {
      kind: "PartialObjectMetadata",
      apiVersion: "meta.k8s.io/v1",
      metadata: object.metadata,
    };
    assert.deepEqual(await included(""), metadata);
    assert.deepEqual(await included("?includeObject=Object"), object);
    assert.equal(await included("?includeObject=None"), null);
    await api.refused(400, "GET", `${path}?includeObject=Some`, undefined, { accept: TABLE });
  });

  it("pages a table", async () => {
    const { metadata, rows } = await api.get(`${await api.configMaps({ a: {}, b: {} })}?limit=1`, TABLE);
    assert.deepEqual([rows.length, metadata.remainingItemCount, typeof metadata.continue], [1, 1, "string"]);
  });

  it("describes the columns in a watch's first event only, and marks the end on a dummy row", async () => {
    const watch = await api.watch(await api.configMaps({ a: {}, b: {} }), STREAMING, TABLE);
    const [first, second, end] = (await watch.take(3)).map((event) => event.object);
    assert.deepEqual([first.columnDefinitions.length, second.columnDefinitions], [3, null]);
    assert.equal(versionOf(second), versionOf(second.rows[0].object));
    assert.deepEqual(end.rows[0].cells, ["", 0, "<unknown>"]);
    assert.deepEqual(end.rows[0].object.metadata.annotations, { "k8s.io/initial-events-end": "true" });
    assert.equal(versionOf(end), versionOf(end.rows[0].object));
  });
}
