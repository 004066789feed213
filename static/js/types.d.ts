// The shapes that cross between the page, the worker and Python.

type Value = string | number | boolean;
type Values = Record<string, Value>;

/** What `window.firsttoken` promises. */
interface LessonState {
  params: Values;
  readouts: Record<string, unknown>;
}

/** Written into each lesson's page by app/pages/templates/lesson/lesson.html. */
interface LessonConfig {
  slug: string;
  defaults: Values;
  preload: string[];
  /** The figure that each input belongs to. */
  owners: Record<string, string>;
  /** The inputs that hold the reader's own work. */
  kept: string[];
}

/** What the reader's own hand asks for, besides values: see `Move` in lessons/kit/moves.py. */
interface Hand {
  restart?: string;
  locked?: string[];
  keeps?: string;
  /** By input, the base64 of an uploaded file. */
  files?: Record<string, string>;
}

/** Starts a figure again at some values, and resolves to whether they were accepted. */
type Restart = (values: Values, from: HTMLElement, figure: string) => Promise<boolean>;

/** One redraw, from app/worker/session.py. It has either a refusal or a state. */
interface Redraw {
  refusal?: string;
  state: LessonState;
  link: Values;
  notices: string[];
  remark: string;
  document?: unknown;
  patch?: unknown;
}

/** A lesson at the values of a link. */
interface Opening {
  slug: string;
  query: Record<string, string>;
  preload: string[];
}

/**
 * `visit` numbers each opening, so that late news of one is not taken for news of the next.
 * `asBuilt` says that the page has the right drawing already, so the lesson can be live before Python's.
 */
type ToWorker =
  | ({ type: "open"; visit: number; asBuilt: boolean } & Opening)
  | ({ type: "prepare" } & Opening)
  | { type: "import"; slug: string }
  | { type: "close" }
  | { type: "change"; id: number; json: string; byHand: boolean };

type VisitNews =
  | { type: "opened" }
  | { type: "working"; id: number; share: number }
  | { type: "refused"; id: number; message: string }
  | { type: "sketched"; json: string }
  | { type: "drawn"; id: number; json: string };

type FromWorker =
  | (VisitNews & { visit: number })
  | { type: "loading"; share: number }
  | { type: "downloading"; ms: number }
  | { type: "failed"; message: string };

/** The panes that can be shown while a long computation goes on. */
interface Sketch {
  sketched: string[];
  patch: unknown;
}

/** From lessons/kit/timeline.py. */
interface Playback {
  pace: [until: number, slowdown: number][];
  stops: number[];
  rest: number;
  loop: boolean;
}

/** Written into each lab's page by app/pages/templates/labs/lab.html. */
interface LabConfig {
  id: string;
  starter: string;
  mostCharacters: number;
}

/** All that a lab's worker needs, which it could not fetch for itself. */
interface LabStart {
  id: string;
  vendor: string;
  wasm: ArrayBuffer;
  stdlib: ArrayBuffer;
  archives: [folder: string, zip: ArrayBuffer][];
}

/** In a lab's worker, whose script static/js/lab/python.js puts after Pyodide's. */
declare const PYODIDE: {
  loadPyodide: typeof import("pyodide").loadPyodide;
  createPyodideModule: never;
};

interface LabRun {
  source: string;
  seed: number;
  seconds: number;
}

/** From app/worker/lab.py. */
interface LabOutcome {
  checks: { passed: boolean; detail: string }[];
  mistake: { line: number | null; text: string; message: string } | null;
  printed: string;
  figure: string;
}

/** Filled in by app/builder/scripts.py. */
declare const BUILD: {
  vendor: string;
  pyodide: object;
  downloads: Record<string, [folder: string, bytes: number]>;
};
/** By lesson, the bundles that it needs besides those that all do, and the folder for each. */
declare const NEEDS: Record<string, Record<string, string>>;

// biome-ignore lint/suspicious/noExplicitAny: BokehJS's own types are not installed.
type BokehObject = any;
declare const Bokeh: BokehObject;

interface Window {
  firsttoken: {
    get(): Promise<LessonState>;
    set(values: Values): Promise<LessonState>;
  };
}
