import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { Typist } from "./typist.js";

const corrections = {
  teh: "the",
  i: "I",
  "some thing": "something",
  "lets go": "let's go",
  lets: "let's",
  alot: "a lot",
};

describe("a tap", () => {
  // The text, the keys before the tap, the word tapped, the keys after it, and the result.
  for (const [start, first, word, then, result] of [
    ["How are |", "", "you", "", "How are you |"],
    ["How are |", "", "you", "?", "How are you?|"],
    ["How are |", "", "you", " now", "How are you now|"],
    ["How are |", "", "you", "(", "How are you (|"],
    ["How are |?", "", "you", "", "How are you|?"],
    ["How are |today", "", "you", "", "How are you |today"],
    ["How are y| today", "", "you", ",", "How are you, |today"],
    ["How are y| today", "", "you", ", ", "How are you, |today"],
    ["for the he|llo there", "", "help", "", "for the help |there"],
    ["go |home", "bac", "back", "", "go back |home"],
    ["go |home", "bx\ba", "back", "", "go back |home"],
    ["go far |home", "\bth", "farther", "", "go farther |home"],
    ["say |'hi'", "n", "now", "", "say now |'hi'"],
    ["|home", "g", "go", "ba", "go ba|home"],
    ['say |"hi"', "n", "now", "", 'say now |"hi"'],
    ['"thank y|"', "", "you", "", '"thank you|"'],
    ['😀 See "tom|', "", "tomorrow", "", '😀 See "tomorrow |'],
    ['"Thank |', "", "you", '"', '"Thank you"|'],
    ["“Thank |", "", "you", "”", "“Thank you”|"],
    ["„Danke |", "", "dir", "“", "„Danke dir“|"],
    ["'Thank |", "", "you", "' I", "'Thank you' I|"],
    ['"Hi" I |', "", "said", '"', '"Hi" I said "|'],
    ["I |", "", "said", "'so", "I said 'so|"],
    ["my |", "", "friend", "'s ", "my friend's |"],
    ["|", "", "we", "’ll", "we’ll|"],
    ["my f| car", "", "friend", "'s", "my friend's| car"],
    ["a |", "", "well", "-known", "a well-known|"],
    ["Oh |", "", "well", "- no", "Oh well - no|"],
    ["Thank |", "", "you", ":)", "Thank you :)|"],
    ["a |", "", "hundred", "%", "a hundred%|"],
    ["Thank you,|", "", "see", "", "Thank you, see |"],
    ["Thank you,|", "s", "see", "", "Thank you, see |"],
    ["Thanks 👍🏽|", "", "see", "", "Thanks 👍🏽 see |"],
    ["Thanks ❤️|", "s", "see", "", "Thanks ❤️ see |"],
    ['"Hi"|', "", "she", "", '"Hi" she |'],
    ["(|", "", "see", "", "(see |"],
    ["half-|", "f", "full", "", "half-full |"],
    ["l'|", "", "eau", "", "l'eau |"],
  ]) {
    test(`gives ${result}`, () => {
      assert.equal(new Typist(start).type(first).tap(word).type(then).marked, result);
    });
  }

  test("keeps the French space before a question mark", () => {
    assert.equal(new Typist("Ça |", { language: "fr" }).tap("va").type("?").marked, "Ça va ?|");
  });

  for (const [maxLength, result] of [
    [10, "tomorrow |"],
    [9, "tomorrow|"],
    [8, "tomorrow|"],
    [7, "tom|"],
  ]) {
    test(`fits in ${maxLength} characters, or is not made`, () => {
      assert.equal(new Typist("tom|", { maxLength }).tap("tomorrow").marked, result);
    });
  }

  for (const [keys, result] of [
    ["om", "tomorrow |"],
    ["ea", "tea|"],
    ["o a", "to a|"],
  ]) {
    test(`on a bar that is "${keys}" behind gives ${result}`, () => {
      const typist = new Typist("t|");
      const stale = [typist.suggestion("tomorrow"), typist.draft.cursor];
      assert.equal(typist.type(keys).tap("", ...stale).marked, result);
    });
  }

  test("that is undone saves no keys", () => {
    const typist = new Typist("tom|").tap("tomorrow");
    assert.equal(typist.undo(), -5);
    assert.equal(typist.type("b").marked, "tomb|");
  });
});

describe("a correction", () => {
  for (const ending of [...' \n.,!?;:)]"”…—😀']) {
    test(`is made by ${JSON.stringify(ending)}`, () => {
      assert.equal(new Typist("|", { corrections }).type(`teh${ending}`).marked, `the${ending}|`);
    });
  }

  for (const [keys, result] of [
    ["'teh' ", "'the' |"],
    ["teh's", "teh's|"],
    ["teh.com ", "teh.com |"],
    ["i.e. ", "i.e. |"],
    ["teh://", "teh://|"],
    ["teh \b", "teh|"],
    ["teh \b teh ", "teh teh |"],
    ["teh. \b", "teh.|"],
    ["teh a\b\b", "the|"],
    ["some thing \b", "some thing|"],
    ["awesome thing ", "awesome thing |"],
    ["lets \b go ", "lets go |"],
  ]) {
    test(`of ${JSON.stringify(keys)} gives ${result}`, () => {
      assert.equal(new Typist("|", { corrections }).type(keys).marked, result);
    });
  }

  for (const [keys, result] of [
    ["alot of teh time", "a lot of the time|"],
    ["teh \bran", "tehran|"],
    ["teh \b", "teh|"],
    ["teh.com", "teh.com|"],
    ["some thing is", "something is|"],
  ]) {
    test(`that comes late for ${JSON.stringify(keys)} gives ${result}`, () => {
      const typist = Object.assign(new Typist("|", { corrections }), { isSlow: true });
      assert.equal(typist.type(keys).receiveReplies().marked, result);
    });
  }

  test("that comes late follows its word, and leaves the caret where it is", () => {
    const typist = Object.assign(new Typist("so |", { corrections }), { isSlow: true });
    assert.equal(typist.type("alot ").moveTo(0).type("Oh").receiveReplies().marked, "Oh|so a lot ");
  });

  test("leaves the word after the cursor alone", () => {
    assert.equal(new Typist("|end", { corrections }).type("teh ").marked, "the |end");
  });

  test("is not made where a space splits a word", () => {
    assert.equal(new Typist("teh|ran", { corrections }).type(" ").marked, "teh |ran");
  });

  test("is not made past the field's length, or where it is turned off", () => {
    for (const setting of [{ maxLength: 5 }, { autocorrect: false }]) {
      assert.equal(new Typist("|", { corrections, ...setting }).type("alot ").marked, "alot |");
    }
  });

  test("that is undone is not made again", () => {
    const typist = new Typist("|", { corrections }).type("teh ");
    typist.undo();
    assert.equal(typist.type("\b ").marked, "teh |");
  });
});
