// A field's text, and what the editing rules need to remember about how it was typed. No DOM.
//
// Each key lands first and is put right afterwards, as a phone's keys cannot be cancelled.

import {
  changed,
  correctionChange,
  difference,
  endsWord,
  finishedWord,
  growth,
  moved,
  respaced,
  sameCursor,
  standsApart,
  startsWord,
  tapEdit,
  tapsAfter,
  wordGoesOn,
} from "./editing.js";

const MOST_ENDED_WORDS = 20;
const MOST_REMEMBERED_EDITS = 50;
const TYPING = /^insert(Text|CompositionText|FromComposition|LineBreak|Paragraph)$/;

/** @param {string} text */
const wordsOf = (text) => text.toLowerCase().split(" ");

export class Draft {
  /** @type {FieldSettings} */
  settings = { language: "en", maxLength: Infinity, autocorrect: true };
  /** @type {Snapshot} */
  #now = { text: "", caret: 0, hasSelection: false };
  /** @type {Tap[]} */
  #taps = [];
  /** The text from a word that the typist is writing in front of. It is no part of the new word. */
  #nextWord = "";
  /** Words to correct. They get their `readings` when the service answers.
   * @type {(Span & {cursor: Cursor, readings?: Suggestion[]})[]} */
  #ended = [];
  /** What the last key calls for. @type {(Change & {reason: Edit["reason"], back: number}) | null} */
  #due = null;
  /** The last edit, while the next keys may yet take it back.
   * @type {(Span & {edit: Edit, replaced: string}) | null} */
  #last = null;
  /** @type {{cursor: Cursor | null, readings: Choice[]} | null} */
  #reverted = null;
  /** Words whose correction was taken back. @type {Set<string>} */
  #meant = new Set();
  /** @type {{edit: Edit, from: Snapshot, to: string, saved: number, isUndone: boolean}[]} */
  #history = [];

  /** Null while text is selected. @returns {Cursor | null} */
  get cursor() {
    const { text, caret, hasSelection } = this.#now;
    if (hasSelection) return null;
    const after = text.slice(caret);
    const rest = after === this.#nextWord ? "" : after.slice(0, 96).split(/\s/)[0];
    return { before: text.slice(0, caret), after, rest, taps: this.#taps };
  }

  /** The cursors at which words ended that the service has yet to judge. */
  get unanswered() {
    return this.#ended.filter(({ readings }) => !readings).map(({ cursor }) => cursor);
  }

  /** What else may have been meant, straight after Backspace has restored a word. */
  get otherReadings() {
    const cursor = this.cursor;
    return cursor && this.#reverted && sameCursor(this.#reverted.cursor, cursor)
      ? this.#reverted.readings
      : [];
  }

  /** Whether ending the word would apply this. @param {Choice | undefined} correction */
  isSure(correction) {
    if (!correction?.apply_on_space || !this.settings.autocorrect) return false;
    return !wordsOf(correction.replaces ?? "").some((word) => this.#meant.has(word));
  }

  /**
   * Takes in what anyone but the bar has done. `keys` are those that a touch may have meant.
   * @param {Snapshot} snapshot @param {string} inputType @param {Key[]} keys
   */
  update(snapshot, inputType = "", keys = []) {
    const [old, cursor] = [this.#now, this.cursor];
    if (snapshot.text === old.text) {
      if (snapshot.caret !== old.caret) [this.#taps, this.#last] = [[], null];
      this.#now = snapshot;
      return;
    }
    const change = difference(old.text, snapshot.text, snapshot.caret);
    const isAtCaret = cursor && change.end === old.caret;
    const isTyped = isAtCaret && TYPING.test(inputType) && change.start === change.end;
    const isBackspace = isAtCaret && inputType === "deleteContentBackward" && growth(change) === -1;
    if (isTyped && [...change.text].length === 1) this.#onKey(change.text, cursor);
    if (isBackspace) this.#onBackspace();
    if (!isTyped || this.#last?.edit.reason === "tap") this.#last = null;
    if (isTyped) this.#taps = tapsAfter(this.#taps, change.text, keys);
    else this.#taps = isBackspace ? this.#taps.slice(0, -1) : [];
    if (startsWord(old.text, change.end)) this.#nextWord = old.text.slice(change.end);
    this.#move(change, snapshot, isBackspace || (isTyped && this.#due?.end === snapshot.caret));
  }

  /** Marks the word at the cursor for correction. */
  endWord() {
    const cursor = this.cursor;
    const word = cursor && finishedWord(cursor);
    const end = this.#now.caret;
    if (!word || !this.settings.autocorrect || this.#last?.end === end) return;
    const others = this.#ended.filter((each) => each.end !== end).slice(1 - MOST_ENDED_WORDS);
    this.#ended = [...others, { start: end - word.length, end, cursor }];
  }

  /** @param {Bar[]} bars */
  answer(bars) {
    for (const word of this.#ended)
      word.readings ??= bars.find((bar) => sameCursor(bar, word.cursor))?.corrections;
  }

  /** @param {Choice} choice @param {Cursor} offeredAt */
  tap(choice, offeredAt) {
    const cursor = this.cursor;
    return cursor && tapEdit(choice, offeredAt, cursor, this.settings.maxLength);
  }

  /** Hands out the next edit that is due. The caller makes it and reports to `applied`. @returns {Edit | null} */
  nextEdit() {
    const { text, caret, hasSelection } = this.#now;
    if (hasSelection) return null;
    const due = this.#due ?? this.#retraction() ?? this.#correction();
    this.#due = null;
    if (!due) return null;
    if (text.length + growth(due) > this.settings.maxLength) return this.nextEdit();
    const { back, ...edit } = due;
    if (caret === due.end) return { ...edit, caret: caret + growth(due) - back };
    return { ...edit, caret: caret > due.end ? caret + growth(due) : Math.min(caret, due.start) };
  }

  /** @param {Edit} edit @param {Snapshot} snapshot The field after it. @returns {Saving} */
  applied(edit, snapshot) {
    const from = this.#now;
    const saved = snapshot.text.length - from.text.length - Number(edit.reason === "tap");
    this.#history = this.#history
      .filter(({ isUndone }) => !isUndone)
      .slice(1 - MOST_REMEMBERED_EDITS);
    this.#history.push({ edit, from, to: snapshot.text, saved, isUndone: false });
    if (snapshot.text !== changed(from.text, edit)) {
      this.update(snapshot); // The page has had its own say.
      return { reason: edit.reason, saved };
    }
    if (edit.end >= from.caret) this.#taps = [];
    this.#move(edit, snapshot);
    const replaced = from.text.slice(edit.start, edit.end);
    const isFinal = edit.reason === "revert" || edit.text === " ";
    this.#last = isFinal
      ? null
      : { start: edit.start, end: edit.start + edit.text.length, edit, replaced };
    if (this.#reverted) this.#reverted.cursor ??= this.cursor;
    return { reason: edit.reason, saved };
  }

  /** Call after the browser's undo. If that took back edits of the bar's: where the caret was, and the keys lost. */
  undone() {
    const at = this.#history.findLastIndex(
      ({ from, isUndone }) => !isUndone && from.text === this.#now.text,
    );
    if (at < 0) return null;
    let saved = 0;
    for (const step of this.#history.slice(at).filter(({ isUndone }) => !isUndone)) {
      step.isUndone = true;
      saved -= step.saved;
      if (step.edit.readings) this.#keep(step.edit.readings[0].replaces);
    }
    return { caret: this.#history[at].from.caret, saved };
  }

  /** Call after the browser's redo. If that made an edit of the bar's again: as for `undone`. */
  redone() {
    const step = this.#history.find(({ to, isUndone }) => isUndone && to === this.#now.text);
    if (!step) return null;
    step.isUndone = false;
    return { caret: step.edit.caret, saved: step.saved };
  }

  /** @param {Change} change @param {Snapshot} snapshot @param {boolean | null} causedDue */
  #move(change, snapshot, causedDue = false) {
    this.#now = snapshot;
    this.#ended = this.#ended.flatMap((word) => moved(word, change) ?? []);
    this.#last = moved(this.#last, change);
    if (!causedDue) this.#due = moved(this.#due, change);
  }

  /** @param {string} key @param {Cursor} cursor */
  #onKey(key, cursor) {
    const at = cursor.before.length;
    const followsOwnSpace = this.#last?.end === at && this.#last.edit.text.endsWith(" ");
    const spacing = followsOwnSpace && respaced(key, cursor, this.settings.language);
    if (spacing)
      this.#due = { reason: "punctuation", start: at - 1, end: at + key.length, ...spacing };
    else if (endsWord(key, cursor.before)) this.endWord();
  }

  #onBackspace() {
    const { start = 0, end = 0, edit, replaced = "" } = this.#last ?? {};
    const ending = this.#now.text.slice(end, this.#now.caret);
    if (!edit?.readings || !/^\.?[^\p{L}\p{N}]$/u.test(ending)) return;
    this.#keep(replaced);
    this.#due = { reason: "revert", start, end, text: replaced, back: 0 };
    const left = ending.slice(0, -1);
    const readings = edit.readings.map(({ text, replaces }) => ({
      text: text + left,
      replaces: replaces + left,
    }));
    this.#reverted = { cursor: null, readings };
  }

  /** @param {string} typed */
  #keep(typed) {
    for (const word of wordsOf(typed)) this.#meant.add(word);
  }

  /** @param {number} end */
  #typedSince(end) {
    const { text, caret } = this.#now;
    return text.slice(end, Math.min(end + 8, caret < end ? Infinity : caret));
  }

  /** Takes back the last edit, if the keys since have shown that it came too soon. */
  #retraction() {
    if (!this.#last) return null;
    const { start, end, edit, replaced } = this.#last;
    const revert = { reason: /** @type {const} */ ("revert"), start, back: 0 };
    if (edit.reason === "correction" && wordGoesOn(this.#typedSince(end))) {
      this.#last = null;
      return { ...revert, end, text: replaced };
    }
    if (
      edit.reason === "punctuation" &&
      standsApart(this.#typedSince(start), this.settings.language)
    ) {
      this.#last = null;
      return { ...revert, end: start + 1, text: replaced };
    }
    return null;
  }

  #correction() {
    for (const word of this.#ended) {
      const { end, readings } = word;
      if (!readings) continue;
      this.#ended = this.#ended.filter((each) => each !== word);
      if (!this.isSure(readings[0]) || wordGoesOn(this.#typedSince(end))) continue;
      const change = correctionChange(readings[0], this.#now.text, end);
      if (change)
        return { ...change, reason: /** @type {const} */ ("correction"), readings, back: 0 };
    }
    return null;
  }
}
