// A text field and a typist in memory, which drive a Draft as the element does.

import { Draft } from "../../../service/foreword_service/web/bar/draft.js";
import { changed } from "../../../service/foreword_service/web/bar/editing.js";

export class Typist {
  draft = new Draft();
  /** Each edit of the bar's, with the text that it was made in. */
  edits = [];
  isSlow = false;

  /** `marked` has "|" at the cursor. `corrections` maps a typo to what the service is sure of. */
  constructor(marked = "|", { corrections = {}, ...settings } = {}) {
    this.corrections = corrections;
    Object.assign(this.draft.settings, settings);
    this.#set(marked.replace("|", ""), marked.indexOf("|"));
  }

  get marked() {
    return `${this.text.slice(0, this.caret)}|${this.text.slice(this.caret)}`;
  }

  type(keys) {
    for (const key of keys) {
      const at = this.caret;
      if (key === "\b") {
        const start = Math.max(0, at - 1);
        this.#set(changed(this.text, { start, end: at, text: "" }), start, "deleteContentBackward");
      } else if (this.text.length + key.length <= this.draft.settings.maxLength) {
        const text = changed(this.text, { start: at, end: at, text: key });
        this.#set(text, at + key.length, "insertText");
      }
      if (this.isSlow) this.#applyDue();
      else this.receiveReplies();
    }
    return this;
  }

  moveTo(caret) {
    this.#set(this.text, caret);
    return this;
  }

  /** The service's suggestion of `text` at the cursor. */
  suggestion(text) {
    const { before, rest } = this.draft.cursor;
    const [replaces] = before.match(/\p{L}*$/u);
    return { text, replaces, replaces_after: replaces && rest.match(/^(?:'?\p{L})*/u)[0] };
  }

  tap(text, choice = this.suggestion(text), offeredAt = this.draft.cursor) {
    const edit = this.draft.tap(choice, offeredAt);
    if (edit) this.#apply(edit);
    return this;
  }

  receiveReplies() {
    const bars = this.draft.unanswered.map((cursor) => {
      const corrections = Object.entries(this.corrections)
        .filter(([typo]) => cursor.before.endsWith(typo))
        .map(([replaces, text]) => ({ text, replaces, apply_on_space: true }));
      return { ...cursor, corrections };
    });
    this.draft.answer(bars);
    this.#applyDue();
    return this;
  }

  /** As a browser undoes the bar's last edit. Gives the keys that are no longer saved. */
  undo() {
    const { edit, from } = this.edits.at(-1);
    this.#set(from, edit.start, "historyUndo");
    const { caret, saved } = this.draft.undone();
    this.moveTo(caret);
    return saved;
  }

  #set(text, caret, inputType) {
    Object.assign(this, { text, caret });
    this.draft.update({ text, caret, hasSelection: false }, inputType);
  }

  #applyDue() {
    for (let edit = this.draft.nextEdit(); edit; edit = this.draft.nextEdit()) this.#apply(edit);
  }

  #apply(edit) {
    const [from, caret] = [this.text, this.caret];
    Object.assign(this, { text: changed(from, edit), caret: edit.caret });
    this.draft.applied(edit, { text: this.text, caret: this.caret, hasSelection: false });
    this.edits.push({ edit, from, caret, to: this.text });
  }
}
