// The shapes that cross between the page, the worker and Python.

type Value = string | number | boolean;
type Values = Record<string, Value>;

/** What `window.firsttoken` promises. */
interface LessonState {
  params: Values;
  readouts: Record<string, unknown>;
}

/** Written into each lesson's page by app/pages/templates/lesson.html. */
interface LessonConfig {
  slug: string;
  defaults: Values;
  preload: string[];
}

/** One redraw, from app/worker/session.py. It has either a refusal or a state. */
interface Redraw {
  refusal?: string;
  state: LessonState;
  link: Values;
  notices: string[];
  document?: unknown;
  patch?: unknown;
}

type ToWorker =
  | { type: "open"; slug: string; query: Record<string, string>; preload: string[] }
  | { type: "change"; id: number; values: string; fromDefaults: boolean };

type FromWorker =
  | { type: "loading" | "working"; share: number }
  | { type: "refused"; id: number; message: string }
  | { type: "drawn"; id: number; json: string }
  | { type: "failed"; message: string };

/** From lessons/kit/timeline.py. */
interface Playback {
  pace: [until: number, slowdown: number][];
  stops: number[];
  rest: number;
  loop: boolean;
}

/** Filled in by app/builder/scripts.py. */
declare const BUILD: {
  vendor: string;
  pyodide: object;
  downloads: Record<string, [folder: string, bytes: number]>;
};

// biome-ignore lint/suspicious/noExplicitAny: BokehJS's own types are not installed.
type BokehObject = any;
declare const Bokeh: BokehObject;

interface Window {
  firsttoken: {
    get(): Promise<LessonState>;
    set(values: Values): Promise<LessonState>;
  };
}
