import { launchBrowser } from "../../support/browser.js";
import { eventually } from "../../support/eventually.js";
import { pod } from "../../ui/objects.js";
import { addTable, expectLive } from "../../ui/page.js";
import { startSite } from "../../ui/site.js";

/** A cause that shows a table, with `before(site, page)` and `onceLive(site)`, and gives its notices and banners. */
const textOf =
  (attributes, { before, onceLive } = {}) =>
  async (t, isListed) => {
    const browser = await launchBrowser();
    const site = await startSite(t, browser);
    t.after(() => browser.close());
    site.apply(pod("web"));
    const page = await site.open("/widget.html");
    await before?.(site, page);
    const table = await addTable(page, { resource: "pods", ...attributes });
    if (onceLive) await expectLive(table).then(() => onceLive(site));
    const read = async () =>
      (await table.locator("[part~=notice], [part~=banner]").allTextContents())
        .join(" ")
        .replace(/\s+/g, " ");
    // If it never comes, the caller shows what came instead.
    await eventually(async () => isListed(await read())).catch(() => {});
    return read();
  };

const fail = (site) => site.faults.refuse(503);

export const widget = {
  "there is no resource": textOf({ resource: null }),
  "the namespace is empty": textOf({ namespace: "" }),
  "there is no role": textOf({}, { before: (site) => site.faults.refuse(403, { resource: "pods" }) }),
  "the server is down": textOf(
    {},
    { before: (_site, page) => page.route(/\/api/, (route) => route.abort()) },
  ),
  "the login has expired": textOf({}, { before: (site) => site.faults.refuse(401) }),
  "a web server answers": textOf(
    {},
    {
      before: (_site, page) =>
        page.route(/\/api/, (route) => route.fulfill({ contentType: "text/html", body: "<p>" })),
    },
  ),
  "the server fails later": textOf({}, { onceLive: fail }),
  "one namespace is refused": textOf(
    { namespace: "default,ops" },
    { before: (site) => site.faults.refuse(403, { namespace: "ops" }) },
  ),
  "an empty table goes stale": textOf({ selector: "app=none" }, { onceLive: fail }),
  "a column is misspelt": textOf({ columns: "Name,Imgae" }),
};
