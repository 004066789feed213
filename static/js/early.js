// Runs before the first paint, so that nothing wrong is ever shown: not the other theme, not the
// prose of an embed or a hidden control, and not default numbers for a link that asks for others.
import { html, readJson } from "./dom.js";
import { CHOICES, option } from "./options.js";
import { restrict } from "./restrict.js";
import { recall } from "./storage.js";

const query = new URLSearchParams(location.search);
html.dataset.script = "";

const theme = [option("theme"), recall("theme") ?? ""].find((t) => CHOICES.theme.includes(t));
if (theme) html.dataset.theme = theme;

/** @type {LessonConfig | null} */
const config = readJson("lesson-config");
if (config) {
  // A page with no origin of its own may not start a worker.
  if (location.protocol === "file:") html.dataset.barred = "file";
  else if (window.origin === "null") html.dataset.barred = "sandbox";

  if (["1", "true"].includes(option("embed"))) {
    html.dataset.embed = window.parent === window ? "" : "framed";
  }
  if (option("size") === "projector") html.dataset.size = "projector";
  const differs = Object.entries(config.defaults).some(([name, value]) =>
    query.getAll(name).some((given) => given !== String(value)),
  );
  if (differs && !html.dataset.barred) html.dataset.stale = "link";

  const parsing = new MutationObserver(restrict);
  parsing.observe(html, { childList: true, subtree: true });
  document.addEventListener(
    "readystatechange",
    () => {
      parsing.disconnect();
      restrict();
    },
    { once: true },
  );
}
