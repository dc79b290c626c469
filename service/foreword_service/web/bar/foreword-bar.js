// <foreword-bar for="ID">: Foreword's suggestion bar, for any text box. See docs/web.md.

/** @import { Choices } from "./choices.js" */
/** @import { Field } from "./fields.js" */
import { choicesOf } from "./choices.js";
import { Draft } from "./draft.js";
import { fieldOf, write } from "./fields.js";
import { GreyText } from "./grey-text.js";
import { Predictions } from "./predictions.js";
import { Toolbar } from "./toolbar.js";

const TIMEOUT_MS = 5000;
const DEFAULT_OPTIONS = { phrase: true, max_emoji: 1 };
const SPOKEN = { tap: "Inserted", correction: "Corrected to", revert: "Restored", punctuation: "" };

/** Only as much of the page's tag as is well formed: "en_US" would make `Intl` throw. @param {Element} element */
function languageOf(element) {
  const tag = element.closest("[lang]")?.getAttribute("lang") ?? "";
  return tag.match(/^[a-z]{2,3}(-[a-z]{2})?(?![a-z\d])/i)?.[0] ?? navigator.language;
}

export class ForewordBar extends HTMLElement {
  static observedAttributes = ["for"];

  #token = "";
  /** @type {Record<string, unknown>} */
  #options = {};
  #toolbar;
  #greyText;
  #draft = new Draft();
  /** @type {Field | null} */
  #field = null;
  #listening = new AbortController();
  #replacements = new MutationObserver(() => this.#attach());
  /** @type {Bar | null} */
  #shown = null;
  /** @type {Choices | null} */
  #choices = null;
  /** Of the touch that `type` is entering. @type {Key[]} */
  #keys = [];
  #status = "";
  #composing = false;
  #writing = false;

  #predictions = new Predictions({
    suggest: (fields) => this.call("suggest", { ...this.#requestOptions, ...fields }),
    onBars: (bars) => this.#draft.answer(bars),
    onReply: (reply, milliseconds) => {
      this.#report(reply.degraded ? "degraded" : "ready", "");
      this.#emit("reply", { reply, milliseconds });
    },
    onFailure: ({ status, message }) => {
      this.#show(null);
      if (!status) this.#report("offline", "");
      else this.#report(status === "UNAUTHENTICATED" ? "unauthenticated" : "refused", message);
    },
    onChange: () => this.#follow(),
  });

  constructor() {
    super();
    const root = this.attachShadow({ mode: "open" });
    this.#toolbar = new Toolbar(
      root,
      (choice) => this.#insert(choice),
      () => this.#field?.element.focus(),
    );
    this.#greyText = new GreyText(root, () => this.#insert(this.#choices?.phrase));
    // What a page set before this script loaded would hide the setters.
    for (const name of ["token", "options"]) {
      if (!Object.hasOwn(this, name)) continue;
      const value = Reflect.get(this, name);
      Reflect.deleteProperty(this, name);
      Reflect.set(this, name, value);
    }
  }

  connectedCallback() {
    this.#replacements.observe(this.getRootNode(), {
      childList: true,
      subtree: true,
      attributeFilter: ["id"],
    });
    this.#attach();
  }

  disconnectedCallback() {
    this.#replacements.disconnect();
    this.#attach();
  }

  attributeChangedCallback() {
    this.#attach();
  }

  get token() {
    return this.#token;
  }
  set token(token) {
    this.#token = token;
    this.refresh();
  }

  /** Fields to add to each request, such as `model` or `look_ahead`. */
  get options() {
    return this.#options;
  }
  set options(options) {
    this.#options = options;
    this.refresh();
  }

  /** Asks again, and drops all that was answered or asked before. */
  refresh() {
    this.#predictions.reset();
    queueMicrotask(() => this.#follow()); // Once, however many properties the page is setting.
  }

  /** Types for an on-screen keyboard. `keys` are those that the touch may have been meant for.
   * @param {string} text @param {Key[]} keys */
  type(text, keys = []) {
    if (!this.#focus()) return;
    this.#keys = keys;
    document.execCommand("insertText", false, text);
    this.#keys = [];
    this.#follow();
  }

  /** Corrects the last word, and any whose reply is still to come. Await it before sending the text. */
  async commit() {
    if (!this.#focus()) return;
    this.#draft.endWord();
    this.#follow();
    await this.#predictions.ask(this.#draft.unanswered);
  }

  /** Calls /v1/`path`, and throws a `CallError`. @param {string} path @param {object} [request] */
  async call(path, request) {
    const service =
      this.getAttribute("endpoint")?.replace(/\/?$/, "/") ?? new URL(".", import.meta.url);
    // With no Content-Type, a call from another origin needs no preflight.
    const response = await fetch(`${service}v1/${path}`, {
      method: request ? "POST" : "GET",
      headers: this.#token ? { Authorization: `Bearer ${this.#token}` } : {},
      body:
        request &&
        JSON.stringify(request, (_, v) => (typeof v === "string" ? v.toWellFormed() : v)),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    const reply = await response.json();
    if (!response.ok) throw Object.assign(new Error(), reply.error);
    return reply;
  }

  get #requestOptions() {
    const { maxEmoji = DEFAULT_OPTIONS.max_emoji, ...others } = this.#options ?? {};
    return { ...DEFAULT_OPTIONS, max_emoji: maxEmoji, ...others };
  }

  /** @param {string} name @param {unknown} detail */
  #emit(name, detail) {
    this.dispatchEvent(new CustomEvent(`foreword-${name}`, { detail, bubbles: true }));
  }

  /** @param {string} state @param {string} message */
  #report(state, message) {
    if (this.#status !== state + message) this.#emit("status", { state, message });
    this.#status = state + message;
  }

  // Following the field

  /** Finds the field again, as a framework may make it late or replace it at any time. */
  #attach() {
    const root = /** @type {Document | ShadowRoot} */ (this.getRootNode());
    const element = this.isConnected ? root.getElementById(this.getAttribute("for") ?? "") : null;
    if (element === (this.#field?.element ?? null)) return;
    this.#listening.abort();
    this.#listening = new AbortController();
    this.#field = element && fieldOf(element);
    this.#composing = false;
    this.#predictions.reset();
    this.#show(null);
    setTimeout(() => this.#follow()); // Once the page has set its token and options.
    if (!element) return;

    // Capturing, so that Enter corrects a word before the page's own listener sends it.
    const options = { signal: this.#listening.signal, capture: true };
    const follow = () => this.#follow();
    element.addEventListener("keydown", (event) => this.#onKey(event), options);
    // An input method selects its word just before it rewrites it: that is no move of the caret.
    element.addEventListener("beforeinput", () => this.#composing || this.#read(), options);
    element.addEventListener("input", (event) => this.#onInput(event), options);
    element.addEventListener("compositionstart", () => this.#compose(true), options);
    element.addEventListener("compositionend", () => this.#compose(false), options);
    element.addEventListener("blur", () => this.#disarm(), options);
    element.addEventListener("focus", () => setTimeout(follow), options); // A click has yet to place the caret.
    element.addEventListener("scroll", follow, options);
    document.addEventListener("selectionchange", follow, options);
    addEventListener("resize", follow, options);
  }

  /** Brings the draft up to date. False where no word belongs. */
  #read(inputType = "") {
    const [field, snapshot] = [this.#field, this.#field?.read()];
    if (!field || !snapshot || this.#writing) return false;
    const autocorrect = !this.hasAttribute("no-autocorrect");
    this.#draft.settings = {
      language: languageOf(field.element),
      maxLength: field.maxLength,
      autocorrect,
    };
    this.#draft.update(snapshot, inputType, this.#keys);
    return true;
  }

  #follow() {
    if (this.#writing) return;
    if (!this.#read()) return this.#show(null);
    const draft = this.#draft;
    draft.answer(this.#predictions.bars);
    // Any edit would end an input method's word, so those that are due wait for it.
    while (!this.#composing && this.#field?.element.matches(":focus")) {
      const edit = draft.nextEdit();
      if (!edit) break;
      this.#write(edit);
    }
    const cursor = draft.cursor;
    this.#show(cursor && (this.#predictions.closest(cursor) ?? this.#shown));
    this.#predictions.follow(cursor, draft.unanswered);
  }

  /** @param {Bar | null} bar */
  #show(bar) {
    const [draft, cursor, isNew] = [this.#draft, this.#draft.cursor, bar !== this.#shown];
    const choices = bar && cursor && choicesOf(bar, cursor, draft);
    [this.#shown, this.#choices] = [bar, choices];
    this.#toolbar.reserveEmoji(Number(this.#requestOptions.max_emoji));
    this.#toolbar.show(choices, (choice) => Boolean(choices && draft.tap(choice, choices.at)));
    const edit = this.#toolbar.armed && choices?.phrase && draft.tap(choices.phrase, choices.at);
    if (edit && cursor && this.#field) {
      const untyped = edit.text.slice(cursor.before.length - edit.start).trimEnd();
      this.#greyText.show(this.#field, cursor.before, untyped);
    } else this.#greyText.hide();
    if (isNew && choices) this.#toolbar.announce(choices);
    if (isNew) this.#emit("show", bar);
  }

  // Keys and taps

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const { key, shiftKey, ctrlKey, altKey, metaKey, isComposing, keyCode } = event;
    // While an input method composes, every key is its own. Safari tells so only by the code.
    if (isComposing || keyCode === 229 || event.defaultPrevented || !this.#field || !this.#read())
      return;
    if (key === "Enter") {
      this.#draft.endWord();
      this.#follow();
    }
    if (shiftKey || ctrlKey || altKey || metaKey) return;
    const forward = this.#field.element.matches(":dir(rtl)") ? "ArrowLeft" : "ArrowRight";
    const offer = this.#toolbar.offer;
    if (key === "Escape") this.#disarm();
    if (key === "Tab" && offer) this.#insert(offer);
    else if (key === forward && this.#greyText.isShown && this.#draft.cursor?.after.trim() === "")
      this.#insert(this.#choices?.phrase);
    else if (
      !(key === "ArrowDown" && this.#draft.cursor?.after === "" && this.#toolbar.offerNext())
    )
      return;
    event.preventDefault();
  }

  /** @param {Event} event */
  #onInput(event) {
    const inputType = event instanceof InputEvent ? event.inputType : "";
    if (!this.#read(inputType)) return;
    const isUndo = inputType === "historyUndo";
    const step = isUndo
      ? this.#draft.undone()
      : inputType === "historyRedo" && this.#draft.redone();
    if (step) {
      this.#field?.select(step.caret); // The browser leaves the word selected, for the next key to overwrite.
      this.#emit("edit", { reason: isUndo ? "undo" : "redo", saved: step.saved });
    }
    this.#toolbar.arm(true);
    queueMicrotask(() => this.#follow()); // A browser refuses an edit from within a script's edit.
  }

  /** @param {boolean} composing */
  #compose(composing) {
    this.#composing = composing;
    if (!composing) setTimeout(() => this.#follow());
  }

  #disarm() {
    this.#toolbar.arm(false);
    this.#greyText.hide();
  }

  /** False where no word belongs. */
  #focus() {
    const field = this.#field;
    if (!field?.read()) return false;
    if (this.#composing) field.element.blur(); // The only way to make an input method commit.
    field.element.focus();
    return field.element.matches(":focus") && this.#read();
  }

  /** @param {Choice | undefined} choice */
  #insert(choice) {
    const offeredAt = this.#choices?.at;
    const edit = choice && offeredAt && this.#focus() && this.#draft.tap(choice, offeredAt);
    if (!edit) return;
    this.#write(edit);
    this.#toolbar.arm(true);
    this.#follow();
  }

  /** @param {Edit} edit */
  #write(edit) {
    const field = this.#field;
    if (!field) return;
    this.#writing = true;
    write(field, edit);
    this.#writing = false;
    const snapshot = field.read();
    if (snapshot) this.#emit("edit", this.#draft.applied(edit, snapshot));
    if (SPOKEN[edit.reason]) this.#toolbar.say(`${SPOKEN[edit.reason]} ${edit.text.trim()}`);
  }
}

if (!customElements.get("foreword-bar")) customElements.define("foreword-bar", ForewordBar);
