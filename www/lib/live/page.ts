// For live things that hold connections of their own, and must let go of them when the page is frozen.
export { onPageEvent, type PageEvent } from "../net/lifecycle.js";
