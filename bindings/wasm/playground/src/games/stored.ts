// A project as JSON, for links and for the browser's storage. What is read back is not trusted.

import { type Action, isRevision } from "../history.ts";
import {
  BLANK,
  type Content,
  type Files,
  isSame,
  MOST_CHARTS,
  MOST_FILES,
  MOST_TICKS,
  type Project,
} from "../project.ts";
import { fetchFiles } from "./examples.ts";

/** An unedited example file with more characters than this is left out, and fetched again. */
const LONGEST_COPY = 16_000;

/** Files of which each null stands for the same file elsewhere: in the example, or after an edit. */
type Sparse = Record<string, Content | null>;

/** `original` holds the files of the project's example. */
export function pack(project: Project, original: Files): string {
  const isLong = (content: Content) => typeof content === "string" && content.length > LONGEST_COPY;
  const long = Object.fromEntries(Object.entries(original).filter(([, own]) => isLong(own)));
  let later = project.files;
  const actions = project.actions.toReversed().map((action) => {
    if (!isRevision(action)) return action;
    const files = without(action.until.files, later);
    later = action.until.files;
    return { ...action, until: { ...action.until, files } };
  });
  const files = without(project.files, long);
  return JSON.stringify({ ...project, files, actions: actions.toReversed() });
}

export async function unpack(json: unknown): Promise<Project> {
  // Earlier versions did not write these.
  const stored = { colour: BLANK.colour, keepsPast: BLANK.keepsPast, ...Object(json) };
  if (!isStored(stored)) throw new Error("it is damaged or was cut short");
  const { example, mods, seed, charts, colour, keepsPast, tick } = stored;
  const original = Object.values(stored.files).includes(null) ? await fetchFiles(example) : {};
  const files = filled(stored.files, original);
  let later = files;
  const actions = stored.actions.toReversed().map((action) => {
    if (!isRevision(action)) return action;
    later = filled(action.until.files, later);
    return { tick: action.tick, until: { files: later, mods: action.until.mods } };
  });
  actions.reverse().sort((a, b) => a.tick - b.tick);
  return { example, files, mods, seed, charts, colour, keepsPast, actions, tick };
}

function without(files: Files, known: Files): Sparse {
  const entries = Object.entries(files);
  return Object.fromEntries(
    entries.map(([path, content]) => [path, isSame(content, known[path]) ? null : content]),
  );
}

function filled(files: Sparse, known: Files): Files {
  const entries = Object.entries(files).map(([path, content]) => {
    if (content === null && !Object.hasOwn(known, path))
      throw new Error(`the example no longer has ${path}`);
    return [path, content ?? known[path]];
  });
  return Object.fromEntries(entries);
}

const isText = (text: unknown) => typeof text === "string";
const isTexts = (list: unknown) => Array.isArray(list) && list.every(isText);
const isCount = (count: number, most: number) =>
  Number.isInteger(count) && count >= 0 && count <= most;

function isSource(value: unknown): boolean {
  const { files, mods } = Object(value);
  const contents = Object.values(Object(files));
  const isBytes = ({ base64 }: { base64: unknown }) =>
    isText(base64) && base64.length % 4 === 0 && /^[A-Za-z\d+/]*={0,2}$/.test(base64);
  return (
    typeof files === "object" &&
    contents.length > 0 &&
    contents.length <= MOST_FILES &&
    contents.every((own) => own === null || isText(own) || isBytes(Object(own))) &&
    isTexts(mods)
  );
}

function isStored(value: unknown): value is Omit<Project, "files"> & { files: Sparse } {
  const { example, seed, charts, colour, keepsPast, actions, tick } = Object(value);
  // The worker checks the rest of an order, and logs one that makes no sense.
  const isAction = (action: Action) =>
    isCount(action?.tick, MOST_TICKS) && (!isRevision(action) || isSource(action.until));
  return (
    isSource(value) &&
    isTexts([example, colour]) &&
    typeof keepsPast === "boolean" &&
    isCount(seed, Number.MAX_SAFE_INTEGER) &&
    isCount(tick, MOST_TICKS) &&
    isTexts(charts) &&
    charts.length <= MOST_CHARTS &&
    Array.isArray(actions) &&
    actions.every(isAction)
  );
}
