// The phrase after the cursor. It is drawn over the field, so that it is never part of the text.

/** @import { Field } from "./fields.js" */
import { append } from "./toolbar.js";

const TEXT_STYLES = `font-family font-size font-style font-weight font-stretch font-variant-numeric
  line-height letter-spacing word-spacing text-align text-indent text-transform tab-size direction
  padding-top padding-right padding-bottom padding-left white-space overflow-wrap word-break`.split(
  /\s+/,
);

export class GreyText {
  #overlay;
  #typed;
  #phrase;

  /** @param {ShadowRoot} root @param {() => void} onTap */
  constructor(root, onTap) {
    this.#overlay = append(root, "div", { class: "overlay", "aria-hidden": "true", hidden: "" });
    this.#typed = append(this.#overlay, "span", {});
    append(this.#overlay, "wbr", {}); // Else the phrase could pull a half-typed word to the next line.
    this.#phrase = append(this.#overlay, "span", { part: "phrase" });
    this.#phrase.onclick = onTap;
  }

  get isShown() {
    return !this.#overlay.hidden;
  }

  hide() {
    this.#overlay.hidden = true;
    this.#typed.textContent = this.#phrase.textContent = "";
  }

  /** @param {Field} field @param {string} before @param {string} text */
  show(field, before, text) {
    const [{ element }, overlay] = [field, this.#overlay];
    const [{ style }, theirs] = [overlay, getComputedStyle(element)];
    for (const name of TEXT_STYLES) style.setProperty(name, theirs.getPropertyValue(name));
    style.setProperty("--ink", theirs.color);
    overlay.hidden = false;
    this.#phrase.textContent = text;

    Object.assign(style, {
      left: 0,
      top: 0,
      width: `${element.clientWidth}px`,
      height: `${element.clientHeight}px`,
    });
    const [origin, box] = [overlay.getBoundingClientRect(), element.getBoundingClientRect()];
    style.left = `${box.left + element.clientLeft - origin.left}px`;
    style.top = `${box.top + element.clientTop - origin.top}px`;
    if ("caretBox" in field) this.#placeAt(field.caretBox(), theirs.direction);
    else this.#placeAfter(before, element);
  }

  /** A text area does not tell where its caret is, so an unseen copy of its text leads there.
   * @param {string} before @param {HTMLElement} element */
  #placeAfter(before, element) {
    const overlay = this.#overlay;
    this.#typed.textContent = before;
    if (element instanceof HTMLInputElement) {
      const line = { whiteSpace: "pre", paddingBlock: 0, lineHeight: `${element.clientHeight}px` };
      Object.assign(overlay.style, line);
    }
    overlay.scrollTo(element.scrollLeft, element.scrollTop);
  }

  /** @param {DOMRect | undefined} caret @param {string} direction */
  #placeAt(caret, direction) {
    const { style } = this.#overlay;
    const start = this.#phrase.getClientRects()[0];
    if (!caret || !start) return this.hide();
    const indent = direction === "rtl" ? start.right - caret.right : caret.left - start.left;
    style.textIndent = `calc(${style.textIndent} + ${indent}px)`;
    style.paddingTop = `calc(${style.paddingTop} + ${caret.top - start.top}px)`;
  }
}
