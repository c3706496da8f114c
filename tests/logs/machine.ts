// One bundle, so that the model's faults are instances of the machine's own class.
export { Fault } from "../../www/lib/errors/fault.js";
export { Follower } from "../../www/logs/machine/follower.js";
