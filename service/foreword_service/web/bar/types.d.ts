// The shapes that the scripts share. predictor.proto describes those of the API.

interface Key {
  text: string;
  probability: number;
}

interface Tap {
  keys: Key[];
}

/** Anything that a tap can insert: a suggestion, a date or a digit. */
interface Choice {
  text: string;
  replaces?: string;
  replaces_after?: string;
  apply_on_space?: boolean;
  digit?: boolean;
}

interface Suggestion extends Choice {
  replaces: string;
  probability: number;
  kind: string;
  order: number;
}

interface Answer {
  suggestions: Suggestion[];
  corrections: Suggestion[];
  emoji: Suggestion[];
  phrase?: Suggestion;
  expects: string;
}

interface Reply extends Answer {
  look_ahead: (Answer & { key?: string; tap?: number })[];
  degraded: boolean;
  neural: boolean;
}

/** What `call` throws. It has the API's `status`, unless no answer came. */
interface CallError extends Error {
  status?: string;
}

/** A place in the text. `rest` is the start of `after`, if that is part of the current word. */
interface Cursor {
  before: string;
  after: string;
  rest: string;
  taps: Tap[];
}

/** The service's answer for a cursor. */
interface Bar extends Cursor, Omit<Reply, "look_ahead"> {
  foreseen: boolean;
}

interface FieldSettings {
  language: string;
  maxLength: number;
  autocorrect: boolean;
}

/** A field at one moment. `caret` is where the selection ends. */
interface Snapshot {
  text: string;
  caret: number;
  hasSelection: boolean;
}

/** Offsets count UTF-16 units, as a text field's do. */
interface Span {
  start: number;
  end: number;
}

/** `text` takes the place of a span. */
interface Change extends Span {
  text: string;
}

/** A change that the bar makes, and where it leaves the caret. */
interface Edit extends Change {
  reason: "tap" | "correction" | "revert" | "punctuation";
  caret: number;
  /** The corrections that this one was the first of. */
  readings?: Suggestion[];
}

/** The `detail` of a `foreword-edit` event. */
interface Saving {
  reason: Edit["reason"] | "undo" | "redo";
  saved: number;
}

interface HTMLElementEventMap {
  "foreword-status": CustomEvent<{ state: string; message: string }>;
  "foreword-show": CustomEvent<Bar | null>;
  "foreword-reply": CustomEvent<{ reply: Reply; milliseconds: number }>;
  "foreword-edit": CustomEvent<Saving>;
}
