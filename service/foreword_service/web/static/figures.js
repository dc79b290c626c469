// The running figures: keys saved, latency, and how often look-ahead hid it.

/** @import { ForewordBar } from "./foreword-bar.js" */
import { put } from "./elements.js";

const TRIPS_KEPT = 15;

/** @param {number} part @param {number} whole */
const share = (part, whole) => `${Math.round((100 * part) / whole)}%`;

/** @param {ForewordBar} bar @param {HTMLTextAreaElement} field */
export function showFigures(bar, field) {
  let [saved, written, length] = [0, 0, field.value.length];
  let [bars, foreseen, last] = [0, 0, ""];
  /** @type {number[]} */
  const trips = [];

  function showSaved() {
    const count = Math.max(0, saved);
    put("saved", `${count}`);
    put("saved-share", written ? `${share(count, written)} of the text` : "so far");
  }

  field.addEventListener("input", ({ inputType }) => {
    const added = field.value.length - length;
    written = Math.max(0, written + (inputType === "historyUndo" ? added : Math.max(0, added)));
    length = field.value.length;
    showSaved();
  });

  bar.addEventListener("foreword-edit", ({ detail }) => {
    saved += detail.saved;
    showSaved();
  });

  bar.addEventListener("foreword-show", ({ detail: shown }) => {
    if (!shown || !written || shown.before === last) return; // A reply confirms a foreseen bar.
    last = shown.before;
    foreseen += Number(shown.foreseen);
    put("foreseen", share(foreseen, ++bars));
  });

  bar.addEventListener("foreword-reply", ({ detail }) => {
    trips.unshift(detail.milliseconds);
    trips.splice(TRIPS_KEPT);
    const median = [...trips].sort((a, b) => a - b)[trips.length >> 1];
    put("latency", `${median.toFixed(median < 10 ? 1 : 0)} ms`);
  });
}
