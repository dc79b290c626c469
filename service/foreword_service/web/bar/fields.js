// Text areas, inputs and `contenteditable` elements, each read and written as plain text.

const BLOCK =
  /^(ADDRESS|ARTICLE|BLOCKQUOTE|D[DLT]|DIV|FIGURE|H[1-6R]|LI|[OU]L|P|PRE|SECTION|T[DHR]|TABLE)$/;
const OBJECT = "\ufffc"; // Stands for a picture or a mention, so that no word reaches across one.

class PlainField {
  /** @param {HTMLInputElement | HTMLTextAreaElement} element */
  constructor(element) {
    this.element = element;
  }

  get maxLength() {
    return this.element.maxLength < 0 ? Infinity : this.element.maxLength;
  }

  /** Null where no word belongs. @returns {Snapshot | null} */
  read() {
    const { selectionStart, selectionEnd: caret, type, readOnly, disabled } = this.element;
    if (caret === null || type === "password" || readOnly || disabled) return null;
    return { text: this.element.value, caret, hasSelection: selectionStart !== caret };
  }

  /** @param {number} start */
  select(start, end = start) {
    this.element.setSelectionRange(start, end);
  }
}

class RichField {
  maxLength = Infinity;
  #selection = { start: Infinity, end: Infinity }; // Kept for while the focus is elsewhere.

  /** @param {HTMLElement} element */
  constructor(element) {
    this.element = element;
  }

  /** @returns {Snapshot | null} */
  read() {
    if (!this.element.isContentEditable) return null;
    const { text, places } = this.#flatten();
    const range = this.#range();
    /** @param {Node} node @param {number} offset */
    const find = (node, offset) => {
      if (node instanceof Text)
        return (places.find((each) => each.node === node)?.at ?? NaN) + offset;
      return places.find((each) => each.node === node && each.offset === offset)?.at ?? NaN;
    };
    if (range) {
      const [start, end] = [
        find(range.startContainer, range.startOffset),
        find(range.endContainer, range.endOffset),
      ];
      if (Number.isNaN(start + end)) return null;
      this.#selection = { start, end };
    }
    const { start, end } = this.#selection;
    return { text, caret: Math.min(end, text.length), hasSelection: start !== end };
  }

  /** @param {number} start */
  select(start, end = start) {
    const { places } = this.#flatten();
    /** In text if possible: at its start for the first end of a selection, else at its end.
     * @param {number} at @param {boolean} opens @returns {[Node, number]} */
    const find = (at, opens) => {
      const texts = places.filter(
        (each) => each.node instanceof Text && each.at <= at && at <= each.at + each.node.length,
      );
      // On an empty line, the innermost element: a gap further out is not on that line.
      const gaps = places.filter((each) => each.at === at);
      const place = texts.at(opens ? -1 : 0) ?? gaps.findLast(({ offset }) => !offset) ?? gaps[0];
      return place ? [place.node, place.offset + at - place.at] : [this.element, 0];
    };
    getSelection()?.setBaseAndExtent(...find(start, start < end), ...find(end, false));
  }

  caretBox() {
    return this.#range()?.getClientRects()[0];
  }

  #range() {
    const root = this.element.getRootNode();
    const [range] =
      getSelection()?.getComposedRanges({
        shadowRoots: root instanceof ShadowRoot ? [root] : [],
      }) ?? [];
    if (!range || !this.element.contains(range.startContainer)) return null;
    const live = new Range();
    live.setStart(range.startContainer, range.startOffset);
    live.setEnd(range.endContainer, range.endOffset);
    return live;
  }

  /** The text, and the offset in it of each text node and of each gap between nodes. */
  #flatten() {
    const collapses = getComputedStyle(this.element).whiteSpaceCollapse === "collapse";
    const spaces = collapses ? /[\u00a0\n\t]/g : /\u00a0/g;
    /** @type {{node: Node, offset: number, at: number}[]} */
    const places = [];
    let text = "";
    /** @param {Node} node */
    const visit = (node) => {
      places.push({ node, offset: 0, at: text.length });
      if (node instanceof Text) text += node.data.replace(spaces, " ");
      node.childNodes.forEach((child, index) => {
        const previous = child.previousSibling;
        if (previous && (BLOCK.test(child.nodeName) || BLOCK.test(previous.nodeName))) text += "\n";
        // A last <br> only holds its line open.
        if (child.nodeName === "BR") text += child.nextSibling ? "\n" : "";
        else if (child instanceof Element && child.matches("img, [contenteditable=false]"))
          text += OBJECT;
        else visit(child);
        places.push({ node, offset: index + 1, at: text.length });
      });
    };
    visit(this.element);
    return { text, places };
  }
}

/** @typedef {PlainField | RichField} Field */

/** @param {HTMLElement} element @returns {Field} */
export function fieldOf(element) {
  const isPlain = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
  return isPlain ? new PlainField(element) : new RichField(element);
}

/** The field must have the focus. @param {Field} field @param {Edit} edit */
export function write(field, { start, end, text, caret }) {
  field.select(start, end);
  // Deprecated, but nothing else keeps undo, and frameworks see it as typing.
  document.execCommand("insertText", false, text);
  field.select(caret);
}
