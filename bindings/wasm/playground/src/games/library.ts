// Which game is open: an example, a link, or one that is kept in this browser. The address names
// it, and a game is kept from its first change on.

import { confirm } from "../dialog.ts";
import { byId, el, fill, patch, prose, toast } from "../dom.ts";
import { rounded } from "../format.ts";
import { BLANK, type Files, MANIFEST, type Project } from "../project.ts";
import { nameOf } from "./download.ts";
import { exampleNamed, examples, fetchFiles, projectOf } from "./examples.ts";
import { decode, encode } from "./link.ts";
import * as storage from "./storage.ts";
import { pack, unpack } from "./stored.ts";

/** The start of a fragment that names a kept game. */
const KEPT = "kept=";
/** A running game is written this often. A page that is closed or hidden writes it at once. */
const SAVING_MILLISECONDS = 300;

const NEW_GAME: Files = {
  "rules.ord": `# Declare what the world is made of, and then the rules that run in every tick.

kind Town {
  name: key
  people: int = 100
}

setup { spawn Town { name = "First" } }

rule grow {
  Town { people += 2% }
}
`,
  [MANIFEST]: 'name = "my-game"\nversion = "0.1.0"\n',
};

const when = new Intl.DateTimeFormat("en", { dateStyle: "medium", timeStyle: "short" });

/** Where a project came from. One from a link or from files has neither. */
interface Origin {
  kept?: storage.Kept;
  example?: string;
}

export class Library {
  isLoading = false;
  private readonly menu = byId<HTMLSelectElement>("examples");
  /** The files of the example that the project began as. */
  private original: Files = {};
  private kept?: storage.Kept;
  /** The name of the example that was opened as it is, or else "". */
  private example = "";
  /** The project as it was opened or last written. */
  private saved?: Project;
  private timer?: ReturnType<typeof setTimeout>;
  /** Counts loads, so that a slow load cannot replace a later one. */
  private visits = 0;

  constructor(
    private readonly current: () => Project,
    private readonly onOpen: (project: Project) => void,
  ) {
    this.menu.onchange = () => {
      location.hash = this.menu.value;
    };
    addEventListener("hashchange", ({ newURL }) => {
      // The open game may have been written since, which puts its own address back.
      history.replaceState(null, "", newURL);
      this.visit();
    });
    addEventListener("storage", () => this.drawMenu());
    addEventListener("pagehide", () => this.save());
    document.addEventListener("visibilitychange", () => this.save());
    addEventListener("beforeunload", (event) => this.save() || event.preventDefault());
  }

  /** Opens the game that the address names, or else the last one that was worked on. */
  async visit(): Promise<void> {
    if (!(await this.mayLeave())) return this.drawMenu();
    const own = ++this.visits;
    const [latest] = storage.list();
    const fragment = location.hash.slice(1) || (latest ? KEPT + latest.id : examples[0].name);
    this.isLoading = true;
    document.body.ariaBusy = "true";
    try {
      const { project, ...origin } = await load(fragment).catch((error) => {
        toast(`This link could not be opened: ${error.message}.`);
        return load(examples[0].name);
      });
      const original = exampleNamed(project.example) ? await fetchFiles(project.example) : {};
      if (own === this.visits) this.open(project, original, origin);
    } catch (error) {
      toast(`The example could not be loaded: ${(error as Error).message}.`);
    }
  }

  /** Starts a game of these files. The game that was open stays in the menu. */
  async create(files = NEW_GAME): Promise<void> {
    if (!(await this.mayLeave())) return;
    this.visits++;
    history.pushState(null, "");
    this.open({ ...BLANK, files }, {}, {});
    this.write();
  }

  async remove(): Promise<void> {
    const text = "Its files and orders are removed from this browser for good.";
    if (!this.kept || !(await confirm(`Delete ${this.kept.title}?`, text, "Delete it"))) return;
    storage.remove(this.kept);
    this.saved = undefined;
    location.replace("#");
  }

  async share(): Promise<void> {
    const link = new URL(location.href);
    try {
      link.hash = await encode(this.current(), this.original);
    } catch (error) {
      return toast(`There is no link: ${(error as Error).message}. Download it instead.`);
    }
    try {
      await navigator.clipboard.writeText(link.href);
      toast("Link copied. It opens this game at this tick.");
    } catch {
      history.replaceState(null, "", link);
      toast("The address of this page now holds the game. Copy it to share it.");
    }
  }

  /** Notes that the project may have changed. */
  touch(): void {
    if (!this.isChanged || this.timer !== undefined) return;
    // A write that gives the game a new address happens at once, because a reload needs that address.
    if (storage.isOwn(this.kept)) this.timer = setTimeout(() => this.save(), SAVING_MILLISECONDS);
    else this.save();
  }

  private get isChanged(): boolean {
    return this.saved !== undefined && this.saved !== this.current();
  }

  /** Returns whether the project is safe. */
  private save(): boolean {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (this.isChanged) this.write();
    return !this.saved || byId("unsaved").hidden === true;
  }

  private write(): void {
    const project = this.current();
    const name = nameOf(project.files);
    const title = (name === nameOf(this.original) && exampleNamed(project.example)?.title) || name;
    this.saved = project;
    try {
      this.kept = storage.write(this.kept, title, project.tick, pack(project, this.original));
      byId("unsaved").hidden = true;
      const address = `#${KEPT}${this.kept.id}`;
      // While a game loads, the address already names that one.
      if (!this.isLoading && location.hash !== address) history.replaceState(null, "", address);
    } catch {
      byId("unsaved").hidden = false;
    }
    this.drawMenu();
  }

  private async mayLeave(): Promise<boolean> {
    const wasLoading = this.isLoading;
    this.isLoading = true;
    const isSafe = this.save();
    this.isLoading = wasLoading;
    const text = "This browser could not keep it. Download it first, or its changes are lost.";
    return isSafe || confirm("Leave this game?", text, "Leave it");
  }

  private open(project: Project, original: Files, origin: Origin): void {
    // The game that was open may have changed while this one loaded.
    this.save();
    Object.assign(this, { original, saved: project, isLoading: false });
    [this.kept, this.example] = [origin.kept, origin.example ?? ""];
    byId("unsaved").hidden = true;
    const example = exampleNamed(this.example);
    const about = example ? [el("b", {}, `${example.title}. `), ...prose(example.about)] : [];
    const credit = exampleNamed(project.example)?.credit;
    fill(byId("about"), ...about, credit && el("small", {}, ` ${credit}`));
    this.onOpen(project);
    this.drawMenu();
  }

  private drawMenu(): void {
    const option = (value: string, text: string) => el("option", { value }, text);
    const own = storage.list().map(({ id, title, tick, time }) => {
      const isOpen = id === this.kept?.id;
      const state = isOpen ? "saved" : `tick ${rounded(tick)}, ${when.format(time)}`;
      return option(KEPT + id, `${title} (${state})`);
    });
    const given = examples.map(({ name, title }) => option(name, title));
    patch(
      this.menu,
      el("option", { value: "", hidden: true }, "Shared game"),
      el("optgroup", { label: "Examples" }, ...given),
      own.length > 0 && el("optgroup", { label: "Your games, in this browser" }, ...own),
    );
    this.menu.value = this.kept ? KEPT + this.kept.id : this.example;
    byId("delete").hidden = !this.kept;
  }
}

async function load(fragment: string): Promise<Origin & { project: Project }> {
  const example = exampleNamed(fragment);
  if (example) return { project: await projectOf(example), example: example.name };
  if (!fragment.startsWith(KEPT)) return { project: await decode(fragment) };
  const kept = storage.read(fragment.slice(KEPT.length));
  if (!kept)
    throw new Error("this browser does not have that game. Share makes a link that travels");
  return { project: await unpack(JSON.parse(kept.json)), kept };
}
