// Two private modules in one bundle, so that they share their classes.
export { CacheEntry } from "../../www/lib/store/entry.js";
export { writeSnapshot } from "../../www/lib/store/snapshot.js";
