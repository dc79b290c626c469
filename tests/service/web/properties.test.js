// Whatever is typed, and however late the replies, the bar changes nothing but its own word.

import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { Typist } from "./typist.js";

const corrections = { teh: "the", alot: "a lot", "so me": "some" };
const WORDS = [...Object.keys(corrections), "so", "me", "é", "tea"];
const MARKS = [..." \n.,?:)\"'-%😀\b", " ", " "];

const keys = fc.array(fc.constantFrom(...WORDS, ...MARKS), { maxLength: 6 }).map((a) => a.join(""));
const step = fc.record({
  keys,
  isSlow: fc.boolean(),
  moveTo: fc.option(fc.nat(40), { freq: 2 }),
  tapped: fc.constantFrom("tea", "some", "the other", "🍕"),
  keysBeforeTap: fc.constantFrom("", "", "t", "e", "x", " ", "\b"),
  undoes: fc.boolean(),
});
const session = fc.record({ steps: fc.array(step), maxLength: fc.constantFrom(Infinity, 12, 30) });

const unspaced = (text) => text.replaceAll(" ", "");

/** Outside `replaces` and `replaces_after`, at most a space comes on either side. */
function checkTap({ from, caret, to }, choice, offeredAt) {
  const stem = from.slice(0, offeredAt.before.length - choice.replaces.length);
  const lost = from.slice(stem.length, caret);
  assert.ok(lost === choice.replaces || choice.text.startsWith(lost), "typed letters were lost");
  const after = from.slice(caret + choice.replaces_after.length);
  const words = ["", " "].flatMap((lead) => ["", " "].map((space) => lead + choice.text + space));
  assert.ok(words.some((word) => to === stem + word + after));
}

/** A typo and its correction change places, or one space comes, goes or moves past a mark. */
function checkOther({ edit, from, to }) {
  const old = from.slice(edit.start, edit.end);
  if (edit.reason === "correction") assert.equal(edit.text, corrections[old]);
  else if (corrections[edit.text] !== old) {
    assert.equal(unspaced(to), unspaced(from));
    assert.ok(old.length <= 2 && Math.abs(to.length - from.length) <= 1);
  }
}

test("no tap, correction or undo changes anything else", () => {
  const seen = new Set();
  const property = fc.property(session, ({ steps, maxLength }) => {
    const typist = new Typist("|", { corrections, maxLength });
    for (const { keys, isSlow, moveTo, tapped, keysBeforeTap, undoes } of steps) {
      typist.isSlow = isSlow;
      typist.type(keys);
      if (moveTo !== null) typist.moveTo(Math.min(moveTo, typist.text.length));
      const [choice, offeredAt] = [typist.suggestion(tapped), typist.draft.cursor];
      typist.type(keysBeforeTap).tap("", choice, offeredAt);
      for (const made of typist.edits) {
        if (made.edit.reason === "tap") checkTap(made, choice, offeredAt);
        else checkOther(made);
        assert.ok(made.to.length <= maxLength);
        assert.ok(made.edit.caret >= 0 && made.edit.caret <= made.to.length);
        seen.add(made.edit.reason);
      }
      const last = typist.edits.at(-1);
      if (undoes && last?.to === typist.text && last.from !== last.to) {
        typist.undo();
        assert.deepEqual([typist.text, typist.caret], [last.from, last.caret]);
      }
      typist.edits = [];
    }
  });
  fc.assert(property, { seed: 1, numRuns: 5000 });
  assert.equal(seen.size, 4, "some kind of edit was never tried");
});

test("Backspace after a correction gives what was typed", () => {
  const typo = fc.constantFrom("teh", "alot", "so me");
  const property = fc.property(
    keys,
    typo,
    fc.constantFrom(..." \n.,?"),
    keys,
    (a, word, end, b) => {
      const typist = new Typist(`${a} |${b}`, { corrections }).type(word + end);
      assert.notEqual(typist.marked, `${a} ${word}${end}|${b}`);
      assert.equal(typist.type("\b").marked, `${a} ${word}|${b}`);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
