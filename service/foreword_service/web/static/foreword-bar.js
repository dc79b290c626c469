// <foreword-bar for="ID">: Foreword's suggestion bar, for any text area. See docs/web.md.

const SLOTS = 3;
const TEXT_WINDOW = 512; // The service reads no more, so no more leaves the page.
const MOST_IN_FLIGHT = 3; // A browser queues requests past six, and old ones would delay new.
const TIMEOUT_MS = 5000;
const PART_OF_WORD = /^[\p{L}\p{M}'’]*$/u;
// A full stop alone may be inside "i.e." or an address, so it waits for the key after it.
const WORD_ENDING = /\.?[ ,!?]$/;
const CLOSING_MARK = /^[.,!?;:)\]}…”]/;

const STYLE = new CSSStyleSheet();
STYLE.replaceSync(`
  :host(:not([hidden])) { display: block; position: relative; }
  [part=toolbar] { display: flex; flex-direction: column; gap: .4em; }
  [part=words] { display: grid; grid-template-columns: repeat(${SLOTS}, 1fr); gap: .4em; min-height: 2.8em;
    container-type: inline-size; }
  [part=extras] { display: flex; gap: .25em; min-height: 2.5em; }
  [part=extras]:empty { display: none; }
  button { flex: 1; min-width: 0; padding: 0 .3em; border: 1px solid #8886; border-radius: .55em;
    background: #8881; color: inherit; font: inherit; overflow-wrap: anywhere; cursor: pointer;
    touch-action: manipulation; }
  [part~=word] { font-size: clamp(.65em, 46cqi / var(--letters), 1em); } /* Before it would wrap. */
  [part~=chosen] { border-color: currentColor; }
  [part~=sure] { font-weight: 700; }
  .stale { opacity: .4; transition: opacity .1s .15s; }
  [role=status] { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); }
`);

const same = (a, b) => a?.before === b.before && a.after === b.after;
const cut = (text, tail) => text.slice(0, text.length - tail.length);
const wellFormed = (text) => text.replace(/\p{Cs}/gu, "\ufffd");

function element(tag, attributes, parent) {
  const made = parent.appendChild(document.createElement(tag));
  for (const name in attributes) made.setAttribute(name, attributes[name]);
  return made;
}

/** A reply's own bar and those it looks ahead to, each with the cursor that it is for. */
function barsOf({ look_ahead, ...reply }, { before, after }) {
  const ahead = look_ahead.map(({ key, tap, ...bar }) => {
    const tapped = reply.suggestions[tap];
    const next = tapped ? `${cut(before, tapped.replaces)}${tapped.text} ` : before + key;
    return { ...reply, ...bar, before: next, after, foreseen: true };
  });
  return [{ ...reply, before, after, foreseen: false }, ...ahead];
}

/** The bar for a cursor or, until that comes, the last one that it has passed. */
function closest(bars, cursor) {
  const passed = bars.filter(({ before }) => cursor.before.startsWith(before));
  return passed.find((bar) => same(bar, cursor)) ?? passed.at(-1) ?? bars[0];
}

/** Keys beside the words. The digits stay until the number ends. */
function extrasOf({ expects, before }, language) {
  if (expects === "EXPECTATION_DATE") {
    const locale = navigator.languages.find((each) => each.startsWith(language)) ?? language;
    const today = (options) => ({ text: new Date().toLocaleDateString(locale, options) });
    return [today({ dateStyle: "long" }), today()];
  }
  const wanted = expects === "EXPECTATION_NUMBER" || /\d/.test(before.slice(-1));
  return wanted ? [..."1234567890"].map((text) => ({ text, digit: true })) : [];
}

export class ForewordBar extends HTMLElement {
  #field; #toolbar; #words; #extras; #voice; #listening;
  #token = ""; #options = {};
  #sent = 0; #answered = 0; #inFlight = 0; #asked; #status; #retry; #pause = 0;
  #known = []; #shown; #choices = []; #chosen = 0; #speech;
  #armed = false; // Tab inserts only after typing, so that someone passing through is not held.
  #composing = false; #editing = false;
  #pending; // What the last key left open: {before, after} and an `ending`, `tapped` or `corrected`.
  #stopped; // The bar at which a full stop was typed.
  #meant = new Set(); // Words whose correction was taken back.

  constructor() {
    super();
    const root = this.attachShadow({ mode: "open" });
    root.adoptedStyleSheets = [STYLE];
    this.#toolbar = element("div", { part: "toolbar", role: "toolbar", "aria-label": "Suggestions" }, root);
    this.#words = element("div", { part: "words" }, this.#toolbar);
    this.#extras = element("div", { part: "extras" }, this.#toolbar);
    this.#voice = element("div", { role: "status" }, root);
    // The field keeps the focus, and a phone its keyboard.
    this.#toolbar.onmousedown = (event) => event.preventDefault();
    this.#toolbar.onkeydown = (event) => this.#onToolbarKey(event);
  }

  connectedCallback() {
    this.#field = this.getRootNode().getElementById(this.getAttribute("for"));
    if (!this.#field) throw new Error('<foreword-bar> needs for="ID", the id of a text field.');
    this.#listening = new AbortController();
    const on = (type, listener, target = this.#field) =>
      target.addEventListener(type, listener, { signal: this.#listening.signal });
    on("keydown", (event) => this.#onKey(event));
    on("beforeinput", (event) => this.#onBeforeInput(event));
    on("input", (event) => this.#onInput(event));
    on("compositionstart", () => (this.#composing = true));
    on("compositionend", () => (this.#composing = false));
    on("blur", () => this.#arm(false));
    on("focus", () => this.#follow());
    on("selectionchange", () => this.#follow(), document);
    setTimeout(() => this.#follow()); // Once the page has set its token and options.
  }

  disconnectedCallback() {
    this.#listening?.abort();
    this.#asked = null;
  }

  get token() { return this.#token; }
  set token(token) { this.#token = token; this.refresh(); }

  /** Fields to add to each request, such as `model` or `look_ahead`. */
  get options() { return this.#options; }
  set options(options) { this.#options = options; this.refresh(); }

  /** Asks again, and drops all that was answered or asked before. */
  refresh() {
    [this.#known, this.#stopped, this.#asked, this.#answered] = [[], null, null, this.#sent];
    this.#follow();
  }

  /** Calls /v1/`path`. What it throws has the API's `status`, unless no answer came. */
  async call(path, request) {
    const service = this.getAttribute("endpoint")?.replace(/\/?$/, "/") ?? new URL(".", import.meta.url);
    // With no Content-Type, a call from another origin needs no preflight.
    const response = await fetch(`${service}v1/${path}`, {
      method: request ? "POST" : "GET",
      headers: this.#token ? { Authorization: `Bearer ${this.#token}` } : {},
      body: request && JSON.stringify(request, (_, v) => (typeof v === "string" ? wellFormed(v) : v)),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    const reply = await response.json();
    if (!response.ok) throw Object.assign(new Error(), reply.error);
    return reply;
  }

  #emit(name, detail) { this.dispatchEvent(new CustomEvent(`foreword-${name}`, { detail, bubbles: true })); }

  /** Only as much of the page's tag as is well formed: "en_US" would make `Intl` throw. */
  get #language() {
    const tag = this.#field.closest("[lang]")?.lang ?? "";
    return tag.match(/^[a-z]{2,3}(-[a-z]{2})?(?![a-z\d])/i)?.[0] ?? navigator.language;
  }

  /** Null where no word belongs. */
  get #cursor() {
    const { value, selectionStart: at, selectionEnd, type, readOnly, disabled } = this.#field;
    if (at === null || at !== selectionEnd || type === "password" || readOnly || disabled) return null;
    return { before: value.slice(0, at), after: value.slice(at) };
  }

  // Asking

  #follow() {
    if (!this.isConnected || !this.#field) return;
    const cursor = this.#cursor;
    this.#show(cursor && (closest(this.#known, cursor) ?? this.#shown));
    // Even a foreseen bar is asked for: its reply carries the next look-ahead.
    if (cursor && !same(this.#asked, cursor) && this.#inFlight < MOST_IN_FLIGHT) this.#ask(cursor);
  }

  async #ask(cursor) {
    const [sequence, started] = [++this.#sent, performance.now()];
    clearTimeout(this.#retry);
    this.#asked = cursor;
    this.#inFlight++;
    const reply = await this.call("suggest", {
      ...this.#options,
      text: [...cursor.before.slice(-2 * TEXT_WINDOW)].slice(-TEXT_WINDOW).join(""),
      text_after: cursor.after.slice(0, 96).split(/\s/)[0],
    }).catch((error) => ({ error }));
    this.#inFlight--;
    if (sequence > this.#answered && this.isConnected) {
      this.#answered = sequence;
      clearTimeout(this.#retry);
      if (reply.error) this.#fail(reply.error);
      else this.#receive(reply, cursor, performance.now() - started);
    }
    this.#follow();
  }

  #receive(reply, cursor, milliseconds) {
    [this.#pause, this.#known] = [0, barsOf(reply, cursor)];
    this.#report(reply.degraded ? "degraded" : "ready", "");
    this.#emit("reply", { reply, milliseconds });
    this.#correct();
  }

  #fail({ status, message }) {
    this.#known = [];
    this.#show(null);
    if (status === "UNAUTHENTICATED") return this.#report("unauthenticated", message);
    this.#report(status ? "refused" : "offline", status ? message : "");
    this.#pause = Math.min(2 * this.#pause || 250, 4000);
    this.#retry = setTimeout(() => this.refresh(), this.#pause * (0.5 + Math.random() / 2));
  }

  #report(state, message) {
    if (this.#status !== state + message) this.#emit("status", { state, message });
    this.#status = state + message;
  }

  // Showing

  #show(bar) {
    if (bar !== this.#shown) {
      const words = bar?.suggestions.slice(0, SLOTS) ?? [];
      const extras = bar ? extrasOf(bar, this.#language) : [];
      const choices = [...words, ...extras];
      if (choices[this.#chosen]?.text !== this.#choices[this.#chosen]?.text) this.#chosen = 0;
      [this.#shown, this.#choices] = [bar, choices];
      this.#fill(this.#words, words);
      this.#fill(this.#extras, extras);
      if (this.#armed && words.length) this.#say(words.map(({ text }) => text).join(", "), 700);
      this.#emit("show", bar);
    }
    this.#toolbar.classList.toggle("stale", this.#choices.length > 0 && !this.#place(this.#choices[0]));
    this.#mark();
  }

  /** Buttons are reused, so that a reply takes away neither the focus nor a press under way. */
  #fill(row, choices) {
    while (row.children.length > choices.length) row.lastChild.remove();
    choices.forEach((choice, at) => {
      const button = row.children[at] ?? element("button", { type: "button", dir: "auto" }, row);
      button.textContent = choice.text;
      button.style.setProperty("--letters", choice.text.length);
      button.onclick = () => this.#insert(choice);
    });
  }

  #mark() {
    this.#toolbar.querySelectorAll("button").forEach((button, at) => {
      button.tabIndex = at === this.#chosen ? 0 : -1;
      button.part = button.parentNode === this.#words ? "key word" : "key extra";
      button.part.toggle("chosen", this.#choices[at] === this.#offer);
      button.part.toggle("sure", this.#corrects(this.#choices[at]));
    });
  }

  /** What Tab would insert. Never a digit, as whoever has a Tab key has those too. */
  get #offer() {
    const choice = this.#choices[this.#chosen];
    return this.#armed && !choice?.digit ? choice : undefined;
  }

  #arm(armed) { this.#armed = armed; this.#mark(); }

  #choose(step, count) {
    this.#chosen = (this.#chosen + step + count) % count;
    this.#mark();
  }

  /** Words wait for a pause in typing, so that a screen reader does not talk over each key. */
  #say(text, delay) {
    clearTimeout(this.#speech);
    if (delay) this.#speech = setTimeout(() => this.#say(text), delay);
    else this.#voice.textContent = text;
  }

  // Editing

  #onKey(event) {
    const { key, shiftKey, ctrlKey, altKey, metaKey, isComposing, keyCode } = event;
    // While an input method composes, every key is its own. Safari tells so only by the code.
    if (isComposing || keyCode === 229 || shiftKey || ctrlKey || altKey || metaKey) return;
    if (key === "Escape") this.#arm(false);
    const count = this.#choices.filter(({ digit }) => !digit).length;
    if (key === "Tab" && this.#offer) {
      event.preventDefault();
      this.#insert(this.#offer);
    } else if (key === "ArrowDown" && count && this.#cursor?.after === "") {
      event.preventDefault();
      this.#choose(this.#armed ? 1 : 0, count);
      this.#arm(true);
      this.#say(this.#offer.text);
    }
  }

  #onToolbarKey(event) {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (event.key === "Escape") this.#field.focus();
    if (!step) return;
    event.preventDefault();
    this.#choose(step, this.#choices.length);
    this.#toolbar.querySelector("[tabindex='0']").focus();
  }

  #onBeforeInput(event) {
    const [pending, cursor, { inputType, data }] = [this.#pending, this.#cursor, event];
    if (this.#editing || event.isComposing || !event.cancelable || !cursor || !same(pending, cursor)) return;
    const typed = pending.tapped && inputType === "insertText" ? data ?? "" : "";
    const spacedInFrench = this.#language.startsWith("fr") && /^[!?;:]/.test(typed);
    if (pending.corrected && inputType === "deleteContentBackward") {
      const { text, replaces } = pending.corrected;
      this.#meant.add(replaces);
      this.#edit(text + pending.ending, "", replaces + pending.ending.slice(0, -1), "revert", 0);
      this.#say(`Restored ${replaces}`);
    } else if (CLOSING_MARK.test(typed) && !spacedInFrench) {
      this.#edit(" ", "", /^\S/.test(cursor.after) ? `${typed} ` : typed, "punctuation", 1);
    } else if (typed === " ") {
      this.#pending = null; // The tap has typed it already.
    } else return;
    event.preventDefault();
    this.#follow();
  }

  #onInput({ inputType, data, isComposing }) {
    if (this.#editing) return;
    const cursor = inputType === "insertText" && data?.length === 1 && !isComposing && this.#cursor;
    const ending = cursor && cursor.before.slice(-2).match(WORD_ENDING)?.[0];
    if (cursor && data === ".") this.#stopped = this.#barBefore(".");
    this.#pending = ending ? { ...cursor, ending } : null;
    [this.#armed, this.#chosen] = [true, 0];
    this.#correct();
    this.#follow();
  }

  #corrects(word) {
    if (!word?.apply_on_space || this.hasAttribute("no-autocorrect")) return false;
    return !this.#meant.has(word.replaces);
  }

  #barBefore(ending) {
    const { before, after } = this.#cursor;
    return [...this.#known, this.#stopped].find((bar) => same(bar, { before: cut(before, ending), after }));
  }

  /** On the key that ends a word, or on a reply that it overtook if nothing has been typed since. */
  #correct() {
    const [cursor, { ending, corrected }] = [this.#cursor, this.#pending ?? {}];
    if (!ending || corrected || !cursor || !same(this.#pending, cursor)) return;
    if (this.#composing || !this.#field.matches(":focus")) return;
    const word = this.#barBefore(ending)?.suggestions[0];
    if (!this.#corrects(word)) return;
    this.#edit(word.replaces + ending, "", word.text + ending, "correction", 0);
    this.#pending = { ...this.#cursor, ending, corrected: word };
    this.#say(`Corrected to ${word.text}`);
  }

  /** What a choice replaces now. A bar that is some letters behind still serves its own word. */
  #place({ replaces, replaces_after = "", digit }) {
    const cursor = this.#cursor;
    if (!cursor || cursor.after !== this.#shown.after) return null;
    if (digit) return { ...cursor, tail: "", head: "" };
    const stem = cut(this.#shown.before, replaces ?? "");
    const tail = cursor.before.slice(stem.length);
    if (!cursor.before.startsWith(stem) || (tail !== replaces && !PART_OF_WORD.test(tail))) return null;
    return { before: stem, after: cursor.after.slice(replaces_after.length), tail, head: replaces_after };
  }

  #insert(choice) {
    if (this.#composing) this.#field.blur(); // The only way to make an input method commit.
    this.#field.focus();
    const place = this.#place(choice);
    if (!place) return;
    const { before, after, tail, head } = place;
    const lead = !tail && !choice.digit && /[.,!?;:)…”\d]/.test(before.slice(-1)) ? " " : "";
    const space = choice.digit || CLOSING_MARK.test(after) ? "" : " ";
    this.#edit(tail, after[0] === space ? head + space : head, lead + choice.text + space, "tap", 1);
    this.#pending = space ? { ...this.#cursor, tapped: true } : null;
    [this.#armed, this.#chosen] = [true, 0];
    this.#say(`Inserted ${choice.text}`);
    this.#follow();
  }

  /** Puts `text` in place of the `tail` before the cursor and the `head` after it. */
  #edit(tail, head, text, reason, keys) {
    const field = this.#field;
    const [at, length] = [field.selectionStart, field.value.length];
    [this.#editing, this.#pending] = [true, null];
    field.setSelectionRange(at - tail.length, at + head.length);
    document.execCommand("insertText", false, text); // Deprecated, but nothing else keeps undo.
    this.#editing = false;
    this.#emit("edit", { reason, saved: field.value.length - length - keys });
  }
}

if (!customElements.get("foreword-bar")) customElements.define("foreword-bar", ForewordBar);
