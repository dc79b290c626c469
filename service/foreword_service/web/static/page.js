// The keyboard page: the bar, and around it the connection, the model and the end of a message.

import "./foreword-bar.js";
import { showFigures } from "./figures.js";
import { Learning } from "./learning.js";
import { showRanking } from "./ranking.js";

const STATES = {
  ready: ["Connected"],
  degraded: ["Degraded"],
  offline: ["Offline", "The service is out of reach. Keep typing: suggestions return when it does."],
  refused: ["No answer"],
  unauthenticated: ["Locked"],
};

const $ = (id) => document.getElementById(id);
const [bar, message, picker] = [document.querySelector("foreword-bar"), $("message"), $("model")];
const learning = new Learning(bar, configure);
let models = [];

function configure() {
  message.lang = models.find(({ name }) => name === picker.value)?.language ?? "en";
  bar.options = { max_suggestions: 5, look_ahead: true, model: picker.value, profile_key: learning.key };
}

async function listModels() {
  const listed = await bar.call("models").catch(() => null); // The bar reports any trouble.
  if (!listed || JSON.stringify(listed.models) === JSON.stringify(models)) return;
  models = listed.models;
  const names = models.map(({ name }) => name);
  const chosen = [picker.value, "default"].find((name) => names.includes(name)) ?? names[0];
  const option = ({ name, language }) => new Option(`${name} (${language})`, name, false, name === chosen);
  picker.replaceChildren(...models.map(option));
  configure();
}

function showStatus({ detail: { state, message: reason } }) {
  const [label, advice = reason] = STATES[state];
  const locked = state === "unauthenticated";
  $("state").textContent = label;
  $("state").dataset.state = state;
  $("trouble").textContent = locked ? "" : advice;
  if (locked && bar.token) $("token-note").textContent = reason;
  if ($("sign-in").hidden === locked) {
    const wasThere = $("sign-in").contains(document.activeElement);
    $("sign-in").hidden = !locked;
    // A token that expires in mid-sentence must not draw the next keys into its field.
    if (locked && !message.value) $("token").focus();
    if (wasThere) message.focus();
  }
  if (!locked && state !== "offline") listModels();
}

async function finish() {
  const text = message.value;
  if (text.trim() && !(await learning.learn(text, picker.value))) return;
  message.focus();
  if (!text || !message.value.startsWith(text)) return;
  message.setSelectionRange(0, text.length);
  document.execCommand("delete"); // So that undo brings the message back.
  message.selectionStart = message.value.length;
}

bar.addEventListener("foreword-status", showStatus);
bar.addEventListener("foreword-show", ({ detail }) => showRanking(detail));
showFigures(bar, message);
picker.addEventListener("change", configure);
picker.addEventListener("focus", listModels);
$("finish").addEventListener("click", finish);
$("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  bar.token = $("token").value.trim();
  $("token").value = "";
});
configure();
