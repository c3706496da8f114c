// What `persist` keeps in a page's IndexedDB, read and written by the browser's own API.

/** Runs in the page: calls `work` on the object store. The connection stays open. */
async function withStore(work) {
  const done = (request) =>
    new Promise((resolve, reject) =>
      Object.assign(request, { onsuccess: () => resolve(request.result), onerror: reject }),
    );
  const opening = Object.assign(indexedDB.open("kubetide"), {
    onupgradeneeded: () => opening.result.createObjectStore("watches"),
  });
  const database = await done(opening);
  return done(work(database.transaction("watches", "readwrite").objectStore("watches")));
}

/** `work` is the source of a function from the object store to a request. */
export const inStore = (page, work) => page.evaluate(`(${withStore})(${work})`);

/** The text of each stored watch, of any version. */
export function stored(page) {
  const texts = (records) =>
    Promise.all(records.filter(({ body }) => body).map(({ body }) => new Blob([body].flat()).text()));
  return page.evaluate(`(${withStore})((store) => store.getAll()).then(${texts})`);
}

/** Stores JSON lines as a watch of that `version`. */
export function putRecord(page, key, lines, version) {
  const text = JSON.stringify(lines);
  const body =
    version === 1
      ? `new Blob([${text}])`
      : `${text}.split("\\n").map((line) => new TextEncoder().encode(line))`;
  const record = `{ version: ${version}, expiresAt: Infinity, body: ${body} }`;
  return inStore(page, `(store) => store.put(${record}, ${JSON.stringify(key)})`);
}
