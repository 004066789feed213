// Copy buttons.
import { on } from "./dom.js";

const COPIED_FOR_MS = 2500;

export function startCopyButtons() {
  on("click", "[data-copy]", (button) => {
    const source = document.getElementById(button.dataset.copy ?? "");
    if (source instanceof HTMLTextAreaElement) copy(button, source.value, "all", source);
    else copy(button, source?.textContent ?? "");
  });
}

/**
 * @param {HTMLElement} button says for a moment that it has copied
 * @param {string} text
 * @param {"all" | "part"} extent
 * @param {HTMLTextAreaElement} [field] that holds the text; a prompt would lose its line breaks
 */
export async function copy(button, text, extent = "all", field = undefined) {
  const label = button.querySelector(".when-not-copied")?.textContent ?? "";
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    // There is no clipboard over plain HTTP, or in some frames.
    field?.select();
    if (!(field && document.execCommand("copy"))) {
      prompt(label, text);
      return;
    }
  }
  button.dataset.copied = extent;
  setTimeout(() => delete button.dataset.copied, COPIED_FOR_MS);
}
