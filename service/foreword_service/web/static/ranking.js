// The panel of the top five: each word's chance, and where it came from.

const percent = new Intl.NumberFormat("en", { style: "percent", maximumSignificantDigits: 2 }).format;
const rounded = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 2 }).format;

const chance = (p) => (p >= 0.001 || !p ? percent(p) : `1 in ${rounded(1 / p)}`);

function source({ kind, order }) {
  const from = ["your words", "common word"][order] ?? `${order}-gram`;
  if (kind !== "KIND_CORRECTION") return from;
  return order > 1 ? `correction, ${from}` : "correction";
}

function caption(bar) {
  if (!bar) return "Nothing to suggest just now.";
  if (bar.degraded) return "Degraded: part of the model is out of reach.";
  if (!bar.suggestions.length) return "No word fits here.";
  return `Each word’s chance after the words before it, and its source${bar.neural ? ", with the neural model" : ""}.`;
}

export function showRanking(bar) {
  const suggestions = bar?.suggestions ?? [];
  const best = Math.max(...suggestions.map(({ probability }) => probability));
  const rows = suggestions.map((suggestion) => {
    const { text, probability, kind } = suggestion;
    const row = document.getElementById("rank").content.firstElementChild.cloneNode(true);
    row.classList.toggle("correction", kind === "KIND_CORRECTION");
    row.querySelector(".word").textContent = text;
    row.querySelector(".source").textContent = source(suggestion);
    row.querySelector(".chance").textContent = chance(probability);
    // Against the best, as after a few letters every chance is too small to see.
    row.querySelector(".track span").style.width = `${(100 * probability) / best}%`;
    return row;
  });
  document.getElementById("ranking").replaceChildren(...rows);
  document.getElementById("ranking-note").textContent = caption(bar);
}
