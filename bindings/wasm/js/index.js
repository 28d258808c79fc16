export { check, default, Formula, initSync, Rules, World } from "../pkg/ordain.js";
export { OrdainError } from "./error.js";
