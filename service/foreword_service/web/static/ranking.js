// The panel of the top five: each word's chance, and where it came from.

import { byId, put } from "./elements.js";

const percent = new Intl.NumberFormat("en", { style: "percent", maximumSignificantDigits: 2 })
  .format;
const rounded = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 2 })
  .format;

/** @param {number} p */
const chance = (p) => (p >= 0.001 || !p ? percent(p) : `1 in ${rounded(1 / p)}`);

/** @param {Suggestion} suggestion */
function source({ kind, order }) {
  const from = ["your words", "common word"][order] ?? `${order}-gram`;
  if (kind !== "KIND_CORRECTION") return from;
  return order > 1 ? `correction, ${from}` : "correction";
}

/** @param {Bar | null} bar */
function caption(bar) {
  if (!bar) return "Nothing to suggest just now.";
  if (bar.degraded) return "Degraded: part of the model is out of reach.";
  if (!bar.suggestions.length) return "No word fits here.";
  return `Each word’s chance after the words before it, and its source${bar.neural ? ", with the neural model" : ""}.`;
}

/** @param {Bar | null} bar */
export function showRanking(bar) {
  const suggestions = bar?.suggestions ?? [];
  const best = Math.max(...suggestions.map(({ probability }) => probability));
  const rows = suggestions.map((suggestion) => {
    const { text, probability, kind } = suggestion;
    const row = document.importNode(byId("rank", HTMLTemplateElement).content.children[0], true);
    const [word, origin, figure, , filled] = row.querySelectorAll("span");
    row.classList.toggle("correction", kind === "KIND_CORRECTION");
    word.textContent = text;
    origin.textContent = source(suggestion);
    figure.textContent = chance(probability);
    // Against the best, as after a few letters every chance is too small to see.
    filled.style.width = `${(100 * probability) / best}%`;
    return row;
  });
  byId("ranking", HTMLElement).replaceChildren(...rows);
  put("ranking-note", caption(bar));
}
