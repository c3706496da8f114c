// Playwright keeps its pages visible and loses track of one that enters the back/forward cache. These tabs
// are outside its contexts, and are driven by the DevTools protocol alone, so they live as a user's do.
import { eventually } from "../../support/eventually.js";

export async function openRealTab(t, browser, url) {
  const devtools = await browser.newBrowserCDPSession();
  const { targetId } = await devtools.send("Target.createTarget", { url });
  t.after(() => devtools.send("Target.closeTarget", { targetId }).catch(() => {}));
  const { sessionId } = await devtools.send("Target.attachToTarget", { targetId, flatten: false });
  const waiting = [];
  devtools.on("Target.receivedMessageFromTarget", ({ message }) => {
    const { id, result, error } = JSON.parse(message);
    if (error) waiting[id]?.reject(new Error(error.message));
    else waiting[id]?.resolve(result);
  });
  const send = (method, params) =>
    new Promise((resolve, reject) => {
      const message = JSON.stringify({ id: waiting.push({ resolve, reject }) - 1, method, params });
      devtools.send("Target.sendMessageToTarget", { sessionId, message }).catch(reject);
    });
  async function evaluate(expression) {
    const options = { expression, awaitPromise: true, returnByValue: true };
    const { result, exceptionDetails } = await send("Runtime.evaluate", options);
    if (exceptionDetails) throw new Error(exceptionDetails.exception?.description ?? exceptionDetails.text);
    return result.value;
  }
  const shows = (address) =>
    eventually(() =>
      evaluate(`location.href === ${JSON.stringify(address)} && document.readyState === "complete"`),
    );
  await shows(url);
  return { send, evaluate, shows, activate: () => devtools.send("Target.activateTarget", { targetId }) };
}
