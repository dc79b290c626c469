// The running figures: keys saved, latency, and how often look-ahead hid it.

const TRIPS_KEPT = 15;

const put = (id, text) => (document.getElementById(id).textContent = text);
const share = (part, whole) => `${Math.round((100 * part) / whole)}%`;

export function showFigures(bar, field) {
  let [saved, written, length] = [0, 0, field.value.length];
  let [bars, foreseen, last] = [0, 0, null];
  const trips = [];

  function showSaved() {
    const count = Math.max(0, saved);
    put("saved", count);
    if (written) put("saved-share", `${share(count, written)} of the text`);
  }

  field.addEventListener("input", () => {
    written += Math.max(0, field.value.length - length);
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
    foreseen += shown.foreseen;
    put("foreseen", share(foreseen, ++bars));
  });

  bar.addEventListener("foreword-reply", ({ detail }) => {
    trips.unshift(detail.milliseconds);
    trips.splice(TRIPS_KEPT);
    const median = [...trips].sort((a, b) => a - b)[trips.length >> 1];
    put("latency", `${median.toFixed(median < 10 ? 1 : 0)} ms`);
  });
}
