// The buttons, and the voice for screen readers.

/** @import { Choices } from "./choices.js" */
import { SLOTS } from "./choices.js";

const SPEECH_PAUSE_MS = 700;

const STYLE = new CSSStyleSheet();
STYLE.replaceSync(`
  :host(:not([hidden])) { display: block; position: relative; }
  [part=toolbar] { display: flex; flex-direction: column; gap: .4em; }
  .row { display: flex; gap: .4em; }
  [part=words] { flex: 1; display: flex; gap: .4em; min-height: 2.8em;
    container-type: inline-size; }
  /* Its width is kept while it is empty, so that no word moves under a finger. */
  [part=emojis] { display: flex; width: min(var(--emoji) * 2.4em, 30%); }
  [part=extras] { display: flex; gap: .25em; min-height: 2.5em; }
  [part=extras]:empty { display: none; }
  button { flex: 1; min-width: 0; padding: 0 .3em; border: 1px solid #8886; border-radius: .55em;
    background: #8881; color: inherit; font: inherit; overflow-wrap: anywhere; cursor: pointer;
    touch-action: manipulation; }
  /* A long word shrinks, then widens its key, and only then wraps. */
  [part~=word] { font-size: clamp(.7em, 46cqi / var(--letters), 1em);
    max-width: calc(100% / ${SLOTS});
    min-width: min(var(--letters) * .6em + .7em, 48%); }
  [part~=emoji] { padding: 0; border: 0; background: none; font-size: 1.25em; }
  [part~=chosen] { border: 1px solid; }
  [part~=sure] { font-weight: 700; text-decoration: underline; text-underline-offset: .2em; }
  [aria-disabled=true] { opacity: .4; transition: opacity .1s .15s; }
  [role=status] { position: absolute; width: 1px; height: 1px; overflow: hidden;
    clip-path: inset(50%); }
  .overlay { position: absolute; z-index: 1; box-sizing: border-box; overflow: hidden;
    color: transparent; pointer-events: none; user-select: none; }
  [part=phrase] { color: color-mix(in srgb, var(--ink) 62%, transparent); }
  @media (pointer: coarse) { [part=phrase] { pointer-events: auto; } }
`);

/** @param {ParentNode} parent @param {string} tag @param {Record<string, string>} attributes */
export function append(parent, tag, attributes) {
  const made = parent.appendChild(document.createElement(tag));
  for (const name in attributes) made.setAttribute(name, attributes[name]);
  return made;
}

export class Toolbar {
  #element;
  #rows;
  #voice;
  #onTap;
  /** In the order of the buttons. @type {Choice[]} */
  #choices = [];
  #chosen = 0;
  #armed = false;
  #speech = 0;

  /** @param {ShadowRoot} root @param {(choice: Choice) => void} onTap @param {() => void} onLeave */
  constructor(root, onTap, onLeave) {
    root.adoptedStyleSheets = [STYLE];
    this.#onTap = onTap;
    this.#element = append(root, "div", {
      part: "toolbar",
      role: "toolbar",
      "aria-label": "Suggestions",
    });
    const row = append(this.#element, "div", { class: "row" });
    this.#rows = {
      word: append(row, "div", { part: "words" }),
      emoji: append(row, "div", { part: "emojis" }),
      extra: append(this.#element, "div", { part: "extras" }),
    };
    this.#voice = append(root, "div", { role: "status" });
    // The field keeps the focus, and a phone its keyboard.
    root.addEventListener("mousedown", (event) => event.preventDefault());
    this.#element.onkeydown = (event) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (event.key === "Escape") onLeave();
      if (!step) return;
      event.preventDefault();
      this.#choose(step, this.#choices.length);
      this.#buttons[this.#chosen].focus();
    };
  }

  /** Tab inserts only after typing, so that someone passing through is not held. */
  get armed() {
    return this.#armed;
  }

  /** What Tab would insert. Never a digit, as whoever has a Tab key has those too. */
  get offer() {
    const choice = this.#choices[this.#chosen];
    const isUnasked = this.#chosen === 0 && this.#buttons[0]?.part.contains("emoji");
    return this.#armed && !choice?.digit && !isUnasked ? choice : undefined;
  }

  /** @param {boolean} armed */
  arm(armed) {
    this.#armed = armed;
    if (armed) this.#chosen = 0;
    this.#mark();
  }

  /** Offers the next choice to Tab. False if there is none. */
  offerNext() {
    const count = this.#choices.filter(({ digit }) => !digit).length;
    if (!count) return false;
    const step = Number(this.#armed);
    this.#armed = true;
    this.#choose(step, count);
    this.say(this.#choices[this.#chosen].text);
    return true;
  }

  /** @param {number} count */
  reserveEmoji(count) {
    this.#rows.emoji.style.setProperty("--emoji", `${count}`);
    this.#rows.emoji.style.display = count ? "" : "none";
  }

  /** @param {Choices | null} choices @param {(choice: Choice) => boolean} isUsable */
  show(choices, isUsable) {
    const { words = [], emoji = [], extras = [], sure } = choices ?? {};
    const all = [...words, ...emoji, ...extras];
    if (all[this.#chosen]?.text !== this.#choices[this.#chosen]?.text) this.#chosen = 0;
    this.#choices = all;
    this.#fill("word", words);
    this.#fill("emoji", emoji);
    this.#fill("extra", extras);
    this.#buttons.forEach((button, at) => {
      button.ariaDisabled = `${!isUsable(all[at])}`;
      button.part.toggle("sure", all[at] === sure);
      button.title = all[at] === sure ? "Space applies this correction" : "";
    });
    this.#mark();
  }

  /** @param {string} text */
  say(text) {
    clearTimeout(this.#speech);
    this.#voice.textContent = text;
  }

  /** Waits for a pause in typing, so that a screen reader does not talk over each key. @param {Choices} choices */
  announce({ words, sure, phrase }) {
    const spoken = words.map((word) =>
      word === sure ? `Space corrects to ${word.text}` : word.text,
    );
    if (phrase) spoken.push(`Arrow key for ${phrase.text}`);
    clearTimeout(this.#speech);
    if (this.#armed && spoken.length)
      this.#speech = setTimeout(() => this.say(spoken.join(", ")), SPEECH_PAUSE_MS);
  }

  get #buttons() {
    return this.#element.querySelectorAll("button");
  }

  /** Buttons are reused, so that a reply takes away neither the focus nor a press under way.
   * @param {"word" | "emoji" | "extra"} kind @param {Choice[]} choices */
  #fill(kind, choices) {
    const row = this.#rows[kind];
    while (row.children.length > choices.length) row.lastChild?.remove();
    while (row.children.length < choices.length)
      append(row, "button", { type: "button", dir: "auto", part: `key ${kind}` });
    row.querySelectorAll("button").forEach((button, at) => {
      const { text } = choices[at];
      if (button.textContent !== text) button.textContent = text;
      button.style.setProperty("--letters", `${text.length}`);
      button.onclick = () => this.#onTap(choices[at]);
    });
  }

  /** @param {number} step @param {number} count */
  #choose(step, count) {
    this.#chosen = (this.#chosen + step + count) % count;
    this.#mark();
  }

  #mark() {
    const offer = this.offer;
    this.#buttons.forEach((button, at) => {
      button.tabIndex = at === this.#chosen ? 0 : -1;
      button.part.toggle("chosen", this.#choices[at] === offer);
    });
  }
}
