// The keyboard page: the bar, and around it the connection, the models and the end of a message.

import { byId, put } from "./elements.js";
import { showFigures } from "./figures.js";
import { ForewordBar } from "./foreword-bar.js";
import { Learning } from "./learning.js";
import { showRanking } from "./ranking.js";
import { TouchKeys } from "./touch-keys.js";

/** @type {Record<string, string[]>} */
const STATES = {
  ready: ["Connected"],
  degraded: ["Degraded"],
  offline: [
    "Offline",
    "The service is out of reach. Keep typing: suggestions return when it does.",
  ],
  refused: ["No answer"],
  unauthenticated: ["Locked"],
};

const bar = byId("bar", ForewordBar);
const message = byId("message", HTMLTextAreaElement);
const picker = byId("model", HTMLSelectElement);
const secondPicker = byId("second", HTMLSelectElement);
const signIn = byId("sign-in", HTMLFormElement);
const token = byId("token", HTMLInputElement);
const keys = byId("touch-keys", HTMLElement);
const keysButton = byId("show-keys", HTMLButtonElement);

const learning = new Learning(bar, configure);
const touchKeys = new TouchKeys(keys, bar, message);
/** @type {{name: string, language: string}[]} */
let models = [];
let isFinishing = false;

/** Chooses the first of `wanted` that is there. @param {HTMLSelectElement} select @param {HTMLOptionElement[]} options @param {string[]} wanted */
function fill(select, options, wanted) {
  select.replaceChildren(...options);
  select.value =
    wanted.find((name) => options.some(({ value }) => value === name)) ?? options[0]?.value;
}

/** @param {{name: string, language: string}} model */
const optionFor = ({ name, language }) =>
  new Option(name === language ? name : `${name} (${language})`, name);

function configure() {
  message.lang = models.find(({ name }) => name === picker.value)?.language ?? "en";
  touchKeys.layOut(message.lang);
  const others = models.filter(({ language }) => language !== message.lang);
  fill(secondPicker, [new Option("None", ""), ...others.map(optionFor)], [secondPicker.value]);
  byId("second-picker", HTMLElement).hidden = !others.length;
  bar.options = {
    model: picker.value,
    also_models: secondPicker.value ? [secondPicker.value] : [],
    profile_key: learning.key,
    max_suggestions: 5,
    max_emoji: matchMedia("(min-width: 30rem)").matches ? 2 : 1,
    look_ahead: true,
  };
}

async function listModels() {
  const listed = await bar.call("models").catch(() => null); // The bar reports any trouble.
  if (!listed || JSON.stringify(listed.models) === JSON.stringify(models)) return;
  models = listed.models;
  fill(picker, models.map(optionFor), [picker.value, "default"]);
  configure();
}

/** @param {HTMLElementEventMap["foreword-status"]} event */
function showStatus({ detail: { state, message: reason } }) {
  const [label, advice = reason] = STATES[state];
  const locked = state === "unauthenticated";
  put("state", label);
  byId("state", HTMLElement).dataset.state = state;
  put("trouble", locked ? "" : advice);
  if (locked && bar.token) put("token-note", reason);
  if (signIn.hidden === locked) {
    const wasThere = signIn.contains(document.activeElement);
    signIn.hidden = !locked;
    // A token that expires in mid-sentence must not draw the next keys into its field.
    if (locked && !message.value) token.focus();
    if (wasThere) message.focus();
  }
  if (!locked && state !== "offline") listModels();
}

/** A phone shows its own keyboard only while ours is hidden. @param {boolean} shown */
function showKeys(shown) {
  keys.hidden = !shown;
  message.inputMode = shown ? "none" : "text";
  keysButton.ariaExpanded = `${shown}`;
  keysButton.textContent = shown ? "Hide keys" : "Show keys";
}

async function finish() {
  await bar.commit();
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
secondPicker.addEventListener("change", configure);
keysButton.addEventListener("click", () => {
  showKeys(Boolean(keys.hidden));
  message.focus();
});
message.addEventListener("input", ({ data }) => {
  if (message.value === (data ?? "")) learning.beginMessage(); // Emptied, or written over.
});
byId("finish", HTMLButtonElement).addEventListener("click", async () => {
  if (isFinishing) return;
  isFinishing = true;
  await finish();
  isFinishing = false;
});
signIn.addEventListener("submit", (event) => {
  event.preventDefault();
  bar.token = token.value.trim();
  token.value = "";
});
showKeys(true);
configure();
