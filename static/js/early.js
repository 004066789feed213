// Runs before the first paint, so that nothing wrong is ever shown: not the other theme, not the
// prose of an embed or a hidden control, and not default numbers for a link that asks for others.
import { html, readJson } from "./dom.js";
import { setFlags } from "./flags.js";
import { restrict } from "./restrict.js";

setFlags();

if (readJson("lesson-config")) {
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
