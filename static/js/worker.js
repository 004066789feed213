// The worker: passes changes to Python, and redraws whenever there is something new to show.
import { boot } from "./boot.js";

/** @type {Awaited<ReturnType<Awaited<ReturnType<typeof boot>>>> | undefined} */
let session;
/** @type {Extract<ToWorker, {type: "change"}>[]} Changes that came before Python did. */
const early = [];
/** The last change accepted, and the last one drawn. */
let [wanted, drawn] = [0, -1];
let drawing = false;

/** @param {FromWorker} message */
function post(message) {
  self.postMessage(message);
}

/** @param {MessageEvent<ToWorker>} event */
self.onmessage = async ({ data }) => {
  try {
    if (data.type === "open") {
      const open = await boot(data.preload, (share) => post({ type: "loading", share }));
      session = await open(data);
    } else early.push(data);
    if (!session) return;
    for (const { id, values, fromDefaults } of early.splice(0)) {
      const refusal = session.change(values, fromDefaults);
      if (refusal) post({ type: "refused", id, message: refusal });
      else wanted = id;
    }
    await drawUntilCurrent();
  } catch (error) {
    console.error(error);
    const lines = String(error instanceof Error ? error.message : error)
      .trim()
      .split("\n");
    post({ type: "failed", message: lines[lines.length - 1] });
  }
};

async function drawUntilCurrent() {
  if (drawing) return;
  drawing = true;
  while (drawn !== wanted) {
    await takeMessages();
    const id = wanted;
    const steps = session.redraw();
    while (id === wanted && drawn !== id) {
      const { value } = steps.next();
      if (typeof value === "string") {
        post({ type: "drawn", id, json: value });
        drawn = id;
      } else {
        post({ type: "working", share: value });
        await takeMessages();
      }
    }
    steps.destroy();
  }
  drawing = false;
}

/** Lets waiting messages in, so that a newer change replaces the one in hand. */
function takeMessages() {
  return new Promise((resolve) => setTimeout(resolve));
}
