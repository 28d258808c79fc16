import * as raw from "../pkg/ordain.js";
import { checkFreeing } from "./freeing.js";
import { onceLoaded } from "./loading.js";

export { OrdainError } from "./error.js";
export { init as default } from "./loading.js";

export const check = onceLoaded(raw.check);
export const ChangeFeed = onceLoaded(checkFreeing(raw.ChangeFeed, "this feed has"));
export const Checkpoint = checkFreeing(raw.Checkpoint, "this checkpoint has");
export const Formula = onceLoaded(checkFreeing(raw.Formula, "this formula has"));
export const Rules = onceLoaded(checkFreeing(raw.Rules, "these rules have"));
export const World = onceLoaded(checkFreeing(raw.World, "this world has"));
