// When to ask the service, which replies to believe, and when to try again.

import { sameCursor, tapsAfter, withoutTail } from "./editing.js";

const TEXT_WINDOW = 512; // The service reads no more, so no more leaves the page.
const MOST_TAPS = 64;
const MOST_IN_FLIGHT = 3; // A browser queues requests past six, and old ones would delay new.

/** A reply's own bar and those it looks ahead to. @param {Reply} whole @param {Cursor} cursor @returns {Bar[]} */
function barsOf({ look_ahead, ...reply }, cursor) {
  const ahead = look_ahead.map(({ key = "", tap = -1, ...answer }) => {
    const tapped = reply.suggestions[tap];
    const before = tapped
      ? `${withoutTail(cursor.before, tapped.replaces)}${tapped.text} `
      : cursor.before + key;
    const taps = tapped ? [] : tapsAfter(cursor.taps, key);
    return { ...reply, phrase: undefined, ...answer, ...cursor, before, taps, foreseen: true };
  });
  return [{ ...reply, ...cursor, foreseen: false }, ...ahead];
}

/**
 * @typedef {object} Listener
 * @property {(fields: object) => Promise<Reply>} suggest Makes the call.
 * @property {(bars: Bar[]) => void} onBars Any reply, however late.
 * @property {(reply: Reply, milliseconds: number) => void} onReply The newest reply.
 * @property {(error: CallError) => void} onFailure
 * @property {() => void} onChange It is time to `follow` again.
 */

export class Predictions {
  /** From the newest reply. @type {Bar[]} */
  bars = [];
  #listener;
  /** @type {Set<{cursor: Cursor, sequence: number, done: Promise<void>}>} */
  #inFlight = new Set();
  /** @type {Cursor | null} */
  #followed = null;
  #sent = 0;
  #answered = 0;
  #dropped = 0; // Requests up to this one were made with other options.
  #pause = 0; // Before the next retry, in milliseconds. Zero while all is well.
  #retry = 0;

  /** @param {Listener} listener */
  constructor(listener) {
    this.#listener = listener;
  }

  /** Drops all that was answered or asked. */
  reset() {
    clearTimeout(this.#retry);
    [this.bars, this.#followed] = [[], null];
    this.#answered = this.#dropped = this.#sent;
  }

  /** The bar for a cursor or, until that comes, the last one that it has passed. @param {Cursor} cursor @returns {Bar | undefined} */
  closest(cursor) {
    const passed = this.bars.filter(({ before }) => cursor.before.startsWith(before));
    return passed.find((bar) => sameCursor(bar, cursor)) ?? passed.at(-1) ?? this.bars[0];
  }

  /** A slow link skips keys, but never the end of a word. @param {Cursor | null} cursor @param {Cursor[]} wordEnds */
  follow(cursor, wordEnds) {
    // Even a foreseen bar is asked for: its reply carries the next look-ahead.
    if (cursor && !sameCursor(this.#followed, cursor) && this.#inFlight.size < MOST_IN_FLIGHT) {
      clearTimeout(this.#retry);
      this.#followed = cursor;
      this.#send(cursor, true);
    }
    if (!this.#pause) this.ask(wordEnds);
  }

  /** Resolves when each is answered or has failed. @param {Cursor[]} cursors */
  async ask(cursors) {
    const current = [...this.#inFlight].filter(({ sequence }) => sequence > this.#dropped);
    const requests = cursors.map(
      (cursor) =>
        current.find((each) => sameCursor(each.cursor, cursor)) ?? this.#send(cursor, false),
    );
    await Promise.all(requests.map(({ done }) => done));
  }

  /** @param {Cursor} cursor @param {boolean} isForShow */
  #send(cursor, isForShow) {
    const [sequence, started] = [++this.#sent, performance.now()];
    /** @param {Reply} reply */
    const receive = (reply) => {
      if (sequence <= this.#dropped) return;
      const bars = barsOf(reply, cursor);
      this.#listener.onBars(bars);
      if (!isForShow || sequence <= this.#answered) return;
      clearTimeout(this.#retry);
      [this.bars, this.#answered, this.#pause] = [bars, sequence, 0];
      this.#listener.onReply(reply, performance.now() - started);
    };
    const done = this.#listener
      .suggest({
        text: [...cursor.before.slice(-2 * TEXT_WINDOW)].slice(-TEXT_WINDOW).join(""),
        text_after: cursor.rest,
        taps: cursor.taps.slice(-MOST_TAPS),
      })
      .then(receive, (error) => {
        if (sequence > this.#answered) this.#fail(error);
      })
      .finally(() => {
        this.#inFlight.delete(request);
        this.#listener.onChange();
      });
    const request = { cursor, sequence, done };
    this.#inFlight.add(request);
    return request;
  }

  /** @param {CallError} error */
  #fail(error) {
    clearTimeout(this.#retry);
    this.bars = [];
    this.#pause = Math.min(2 * this.#pause || 250, 4000);
    this.#listener.onFailure(error);
    if (error.status === "UNAUTHENTICATED") return; // Only a new token can help.
    const again = () => {
      this.#followed = null;
      this.#listener.onChange();
    };
    this.#retry = setTimeout(again, this.#pause * (0.5 + Math.random() / 2));
  }
}
