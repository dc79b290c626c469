// The on-screen keyboard. With each letter it tells the bar which keys the touch was near.

/** @import { ForewordBar } from "./foreword-bar.js" */

// As in foreword/keyboard.py: touches scatter around the key that was meant.
const SPREAD = 0.29; // Their standard deviation, in keys.
const MOST_KEYS = 12;
const LEAST_SHARE = 1e-4;

const QWERTY = "qwertyuiop asdfghjkl zxcvbnm";
/** @type {Record<string, string>} */
const LAYOUTS = {
  da: "qwertyuiopå asdfghjklæø zxcvbnm",
  de: "qwertzuiopü asdfghjklöä yxcvbnmß",
  es: "qwertyuiop asdfghjklñ zxcvbnm",
  fi: "qwertyuiopå asdfghjklöä zxcvbnm",
  fr: "azertyuiop qsdfghjklm wxcvbn",
  nb: "qwertyuiopå asdfghjkløæ zxcvbnm",
  ru: "йцукенгшщзх фывапролджэ ячсмитьбю",
  sv: "qwertyuiopå asdfghjklöä zxcvbnm",
};

/** The letters that explain a touch, nearest first. @param {HTMLElement[]} letters @param {MouseEvent} touch @returns {Key[]} */
function keysNear(letters, { clientX, clientY }) {
  const weighed = letters.map((letter) => {
    const { x, y, width, height } = letter.getBoundingClientRect();
    const distance = Math.hypot((clientX - x) / width - 0.5, (clientY - y) / height - 0.5);
    return { text: letter.textContent, weight: Math.exp(-(distance ** 2) / (2 * SPREAD ** 2)) };
  });
  const total = weighed.reduce((sum, { weight }) => sum + weight, 0);
  return weighed
    .map(({ text, weight }) => ({ text, probability: weight / total }))
    .filter(({ probability }) => probability >= LEAST_SHARE)
    .sort((a, b) => b.probability - a.probability)
    .slice(0, MOST_KEYS);
}

export class TouchKeys {
  #element;
  #bar;
  #field;
  /** @type {HTMLButtonElement[]} */
  #letters = [];
  #layout = "";
  #shift = this.#key("⇧", () => this.#setShift(this.#shift.ariaPressed !== "true"), "Shift");

  /** @param {HTMLElement} element @param {ForewordBar} bar @param {HTMLElement} field */
  constructor(element, bar, field) {
    this.#element = element;
    this.#bar = bar;
    this.#field = field;
    element.onmousedown = (event) => event.preventDefault(); // The field keeps the focus.
    this.layOut("en");
  }

  /** @param {string} language */
  layOut(language) {
    const layout = LAYOUTS[language] ?? QWERTY;
    if (layout === this.#layout) return;
    this.#layout = layout;
    const [top, middle, bottom] = layout
      .split(" ")
      .map((row) => [...row].map((letter) => this.#letter(letter)));
    const backspace = this.#key("⌫", () => this.#backspace(), "Backspace");
    const space = this.#key("space", () => this.#bar.type(" "));
    const [apostrophe, comma, stop, question] = [..."',.?"].map((mark) =>
      this.#key(mark, () => this.#bar.type(mark)),
    );
    for (const key of [this.#shift, backspace])
      key.style.setProperty("--span", `${(top.length - bottom.length) / 2}`);
    space.style.setProperty("--span", `${top.length - 4}`);
    const rows = [
      top,
      middle,
      [this.#shift, ...bottom, backspace],
      [apostrophe, comma, space, stop, question],
    ];
    this.#element.style.setProperty("--columns", `${top.length}`);
    this.#element.replaceChildren();
    for (const keys of rows)
      this.#element.appendChild(document.createElement("div")).append(...keys);
    this.#letters = [...top, ...middle, ...bottom];
    this.#setShift(false);
  }

  /** @param {string} text @param {(event: MouseEvent) => void} press @param {string | null} name */
  #key(text, press, name = null) {
    // Whoever has a Tab key has these too.
    const properties = {
      type: "button",
      tabIndex: -1,
      textContent: text,
      ariaLabel: name,
      onclick: press,
    };
    return Object.assign(document.createElement("button"), properties);
  }

  /** @param {string} letter */
  #letter(letter) {
    const key = this.#key(letter, (event) => {
      // A screen reader's click has no place, and is a clean hit.
      this.#bar.type(key.textContent, event.detail ? keysNear(this.#letters, event) : []);
      this.#setShift(false);
    });
    key.value = letter;
    return key;
  }

  #backspace() {
    this.#field.focus();
    document.execCommand("delete");
  }

  /** @param {boolean} shifted */
  #setShift(shifted) {
    this.#shift.ariaPressed = `${shifted}`;
    for (const key of this.#letters)
      key.textContent = shifted && key.value !== "ß" ? key.value.toUpperCase() : key.value;
  }
}
