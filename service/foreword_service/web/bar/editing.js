// The editing rules: what a tap, a correction or a mark does to the text. No DOM and no state.

const PART_OF_WORD = /^[\p{L}\p{M}'’]*$/u;
const STARTS_WITH_LETTER = /^[\p{L}\p{M}\p{N}]/u;
const ENDS_WITH_LETTER = /[\p{L}\p{M}\p{N}]$/u;
const ENDS_WORD = /^[\s.,!?;:)\]}"“”»«…—،؛؟।\p{Extended_Pictographic}]$/u;
const CLOSING_MARK = /^[.,!?;:)\]}…%،؛؟।]/;
const JOINING_MARK = /^['’/-]/;
const SPACED_IN_FRENCH = /^[!?;:%»]/;
const DOUBLE_QUOTES = /["“”„«»]/g;
const OPEN_SINGLE_QUOTE = /(?:^|[\s(])['‘](?:[^'’]|['’]\p{L})*$/u;

// What a word follows with no space. A quote is among them where it opens.
const OPENING = /(?:^|[\s([{<¿¡„/@#_-]|(?:^|[\s([{])["'“‘«»*]+|\p{L}['’])$/u;
// What no word follows without one. A full stop or a colon may be inside an address.
const SEPARATING = /(?:[,;!?…،؛؟\p{Extended_Pictographic}\p{Emoji_Modifier}\p{RI}]|\ufe0f)$/u;

// After a word, these show that it had not ended: "exampel.com", "htp://", "i.e."
const WORD_GOES_ON = /^(?:[.:'’]?[\p{L}\p{M}\p{N}]|:\/)/u;
// These show that a mark began something of its own: a dash, a smiley, a quotation.
const DASH_OR_SMILEY = /^(?:-\s|[:;]-?[()DP])/;
const QUOTATION = /^['’](?!(?:[sdmt]|ll?|re?|ve?)?(?!\p{L}))/iu;
const JOINS_ANY_WORD_BY_APOSTROPHE = /^(?:ca|fr|it|tr)\b/;

/** Enough for any rule here, so that none takes longer in a long text. @param {string} before */
const lastLine = (before) => before.slice(-1000).split("\n").at(-1) ?? "";

/** @param {string} text @param {string} tail */
export const withoutTail = (text, tail) => text.slice(0, text.length - tail.length);

/** @param {string} text @param {Change} change */
export const changed = (text, { start, end, text: put }) =>
  text.slice(0, start) + put + text.slice(end);

/** @param {Change} change */
export const growth = ({ start, end, text }) => text.length - (end - start);

/**
 * What turned `old` into `text`. Input events cannot tell: an input method rewrites whole words.
 * @param {string} old @param {string} text @param {number} caret @returns {Change}
 */
export function difference(old, text, caret) {
  let [start, kept] = [0, 0];
  const shorter = Math.min(old.length, text.length);
  const most = Math.min(shorter, text.length - caret);
  while (kept < most && old.at(-1 - kept) === text.at(-1 - kept)) kept++;
  while (start < shorter - kept && old[start] === text[start]) start++;
  return { start, end: old.length - kept, text: text.slice(start, text.length - kept) };
}

/**
 * Where a span is after a change, or null if the change touched it. Typing at its end does not.
 * @template {Span} T @param {T | null} span @param {Change} change @returns {T | null}
 */
export function moved(span, change) {
  if (!span || change.start > span.end || (change.start === span.end && change.end === span.end))
    return span;
  if (change.end >= span.start) return null;
  return { ...span, start: span.start + growth(change), end: span.end + growth(change) };
}

/** @param {string} text @param {number} at */
export const startsWord = (text, at) =>
  /^['’]?[\p{L}\p{M}\p{N}]/u.test(text.slice(at)) &&
  !/[\p{L}\p{M}\p{N}]['’]?$/u.test(lastLine(text.slice(0, at)));

/** The letters before the cursor, unless the word goes on after it. @param {Cursor} cursor */
export const finishedWord = ({ before, rest }) =>
  STARTS_WITH_LETTER.test(rest) ? "" : (before.slice(-64).match(/[\p{L}\p{M}\p{N}]+$/u)?.[0] ?? "");

/** @param {string} key @param {string} before */
export const endsWord = (key, before) =>
  ENDS_WORD.test(key) || (/^['’]$/.test(key) && OPEN_SINGLE_QUOTE.test(lastLine(before)));

/** @param {string} following What has been typed since a word seemed to end. */
export const wordGoesOn = (following) => WORD_GOES_ON.test(following);

/** Whether `text` begins with a mark that stands against the word before it. @param {string} text @param {string} before */
function attaches(text, before) {
  if (text.search(DOUBLE_QUOTES) === 0)
    return (lastLine(before).match(DOUBLE_QUOTES)?.length ?? 0) % 2 === 1;
  return CLOSING_MARK.test(text) || (JOINING_MARK.test(text) && !QUOTATION.test(text));
}

/** @param {string} following A mark that was moved up to a word, and what came next. @param {string} language */
export const standsApart = (following, language) =>
  DASH_OR_SMILEY.test(following) ||
  (QUOTATION.test(following) && !JOINS_ANY_WORD_BY_APOSTROPHE.test(language));

/**
 * What a tap does, or null if it would lose typed letters or overfill the field. `offeredAt` is
 * the cursor that the choice was made for, which the typist may have left behind.
 * @param {Choice} choice @param {Cursor} offeredAt @param {Cursor} cursor @param {number} maxLength
 * @returns {Edit | null}
 */
export function tapEdit(choice, offeredAt, { before, after, rest }, maxLength) {
  const { text, replaces = "", replaces_after: head = "", digit } = choice;
  if (after !== offeredAt.after || !rest.startsWith(head) || !offeredAt.before.endsWith(replaces))
    return null;
  const stem = digit ? before : withoutTail(offeredAt.before, replaces);
  const tail = before.slice(stem.length);
  const keepsTyped = PART_OF_WORD.test(tail) && text.startsWith(tail);
  if (!before.startsWith(stem) || (tail !== replaces && !keepsTyped)) return null;

  const needsLead = tail
    ? SEPARATING.test(stem.slice(-2))
    : !digit && !OPENING.test(lastLine(stem));
  const word = needsLead ? ` ${text}` : text;
  const following = after.slice(head.length);
  const room = maxLength - (stem.length + word.length + following.length);
  if (room < 0) return null;
  const hasSpace = !digit && following.startsWith(" ");
  // The field's last character is kept for a full stop.
  const space = hasSpace || (!digit && room > 1 && !attaches(following, stem)) ? " " : "";
  return {
    reason: "tap",
    start: stem.length,
    end: before.length + head.length + Number(hasSpace),
    text: word + space,
    caret: stem.length + word.length + space.length,
  };
}

/**
 * What takes the place of a tap's space and the `key` typed after it, or null if both stay.
 * `back` is how far before the end of that the caret belongs.
 * @param {string} key @param {Cursor} cursor Before the key. @param {string} language
 */
export function respaced(key, { before, after }, language) {
  if (key === " ") return { text: " ", back: 0 };
  if (!attaches(key, before) || (language.startsWith("fr") && SPACED_IN_FRENCH.test(key)))
    return null;
  if (!/^\S/.test(after)) return { text: key, back: 0 };
  return { text: `${key} `, back: Number(JOINING_MARK.test(key)) };
}

/**
 * The change that corrects the word ending at `end`, or null if it is no longer as it was typed.
 * @param {Suggestion} correction @param {string} text @param {number} end @returns {Change | null}
 */
export function correctionChange({ text: corrected, replaces }, text, end) {
  const start = end - replaces.length;
  const isWhole = !ENDS_WITH_LETTER.test(text.slice(Math.max(0, start - 2), start));
  return isWhole && text.slice(0, end).endsWith(replaces) ? { start, end, text: corrected } : null;
}

/** The taps of the current word, once `key` is added. @param {Tap[]} taps @param {string} key @param {Key[]} keys */
export function tapsAfter(taps, key, keys = []) {
  if (!PART_OF_WORD.test(key) || !(taps.length || keys.length)) return [];
  return [...taps, ...Array.from(key, () => ({ keys }))];
}

/** @param {Cursor | null | undefined} a @param {Cursor} b */
export const sameCursor = (a, b) =>
  a?.before === b.before &&
  a.after === b.after &&
  a.rest === b.rest &&
  JSON.stringify(a.taps) === JSON.stringify(b.taps);
