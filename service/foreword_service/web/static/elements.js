/**
 * The page's element with this id, which must be of this kind.
 * @template {HTMLElement} T @param {string} id @param {new () => T} kind
 */
export function byId(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`The page has no ${kind.name} #${id}.`);
  return found;
}

/** @param {string} id @param {string} text */
export function put(id, text) {
  byId(id, HTMLElement).textContent = text;
}
