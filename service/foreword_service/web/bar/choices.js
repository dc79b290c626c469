// Which of a bar's suggestions are offered, and in which place.

/** @import { Draft } from "./draft.js" */
import { sameCursor, tapEdit } from "./editing.js";

export const SLOTS = 3;

/** @typedef {{words: Choice[], emoji: Choice[], extras: Choice[], sure?: Choice, phrase?: Choice, at: Cursor}} Choices */

/** Keys beside the words. The digits stay until the number ends. @param {Bar} bar @param {string} language @returns {Choice[]} */
function extrasOf({ expects, before }, language) {
  if (expects === "EXPECTATION_DATE") {
    const locale = navigator.languages.find((each) => each.startsWith(language)) ?? language;
    const today = new Date();
    return [
      today.toLocaleDateString(locale, { dateStyle: "long" }),
      today.toLocaleDateString(locale),
    ].map((text) => ({ text }));
  }
  const wanted = expects === "EXPECTATION_NUMBER" || /\d/.test(before.slice(-1));
  return wanted ? [..."1234567890"].map((text) => ({ text, digit: true })) : [];
}

/** `bar` may be some keys behind `cursor`. @param {Bar} bar @param {Cursor} cursor @param {Draft} draft @returns {Choices} */
export function choicesOf(bar, cursor, draft) {
  const { language, maxLength } = draft.settings;
  const [isCurrent, readings] = [sameCursor(bar, cursor), draft.otherReadings];
  if (readings.length && !isCurrent) return { words: readings, emoji: [], extras: [], at: cursor };

  /** @param {Choice[]} choices */
  const fitting = (choices) => choices.filter((choice) => tapEdit(choice, bar, bar, maxLength));
  const [sure] = fitting(bar.corrections.filter((each) => draft.isSure(each)));
  // Tab takes the first word and the space bar the sure one, so both are in sight.
  const [best, others] = [bar.suggestions.slice(0, 1), bar.suggestions.slice(1)];
  const ranked = fitting([
    ...readings,
    ...best,
    ...(sure ? [sure] : []),
    ...others,
    ...bar.corrections,
  ]);
  const words = ranked.filter(
    (word, at) => ranked.findIndex(({ text }) => text === word.text) === at,
  );
  // Grey text would cover whatever follows it, and the arrow key has its own work there.
  const [phrase] = bar.phrase && isCurrent && !cursor.after.trim() ? fitting([bar.phrase]) : [];
  return {
    words: words.slice(0, SLOTS),
    emoji: fitting(bar.emoji),
    extras: fitting(extrasOf(bar, language)),
    sure: words.find(({ text }) => isCurrent && text === sure?.text),
    phrase,
    at: bar,
  };
}
