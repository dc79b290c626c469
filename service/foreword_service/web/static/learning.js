// The learning switch and "Forget me". Nothing is made or stored until the switch is turned on.

/** @import { ForewordBar } from "./foreword-bar.js" */
import { byId } from "./elements.js";

const STORED = "foreword.profile.v1";
const ON = "On. Each message that you finish teaches the service your words.";
const OFF = "Off. Nothing that you type is stored.";

const toggle = byId("learn", HTMLInputElement);
const note = byId("learning-note", HTMLElement);
const forget = byId("forget", HTMLButtonElement);

function randomId() {
  const bytes = crypto.getRandomValues(new Uint8Array(32));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** @returns {{key: string, on: boolean} | null} */
function load() {
  try {
    return JSON.parse(localStorage.getItem(STORED) ?? "null");
  } catch {
    return null; // The browser forbids storage, which matters only once the switch is turned on.
  }
}

/** @param {CallError} error */
function explain(error) {
  if (error.name === "SecurityError") return "This browser does not let the page keep your key.";
  return error.status ? error.message : "The service is out of reach; try again.";
}

export class Learning {
  #bar;
  #onChange;
  #profile = load(); // The key outlasts "off", as only it can erase the profile.
  #busy = false;
  #messageId = randomId(); // A retry sends the same, as the first try may have arrived.

  /** @param {ForewordBar} bar @param {() => void} onChange */
  constructor(bar, onChange) {
    this.#bar = bar;
    this.#onChange = onChange;
    toggle.addEventListener("change", () => this.#attempt(() => this.#turn(toggle.checked)));
    forget.addEventListener("click", () => this.#profile && this.#attempt(() => this.#forget()));
    addEventListener("storage", () => this.#attempt(async () => undefined)); // Another tab has changed it.
    this.#show();
  }

  get key() {
    return this.#profile?.on ? this.#profile.key : "";
  }

  beginMessage() {
    this.#messageId = randomId();
  }

  /** False if the message should have been learned, and was not. @param {string} text @param {string} model */
  async learn(text, model) {
    if (!this.key) return true;
    return this.#attempt(async () => {
      await this.#bar.call("learn", {
        profile_key: this.key,
        text,
        model,
        request_id: this.#messageId,
      });
      this.beginMessage();
      return "Learned. A new word is suggested once you have used it twice.";
    });
  }

  /** @param {boolean} on */
  async #turn(on) {
    const key = this.#profile?.key ?? randomId();
    // Stores nothing, and fails with the service's own words if it has no Redis.
    if (on) await this.#bar.call("export-profile", { profile_key: key });
    localStorage.setItem(STORED, JSON.stringify({ key, on }));
  }

  async #forget() {
    await this.#bar.call("forget", { profile_key: this.#profile?.key });
    localStorage.removeItem(STORED);
    return "Forgotten. Your words and your key are gone.";
  }

  /** One at a time. @param {() => Promise<string | void>} action Gives the note to show. */
  async #attempt(action) {
    if (this.#busy) return false;
    this.#busy = true;
    let [outcome, failed] = ["", false];
    try {
      outcome = (await action()) ?? "";
    } catch (error) {
      [outcome, failed] = [explain(/** @type {CallError} */ (error)), true];
    }
    [this.#busy, this.#profile] = [false, load()];
    this.#show(outcome, failed);
    this.#onChange();
    return !failed;
  }

  #show(outcome = "", failed = false) {
    const paused = this.#profile && "Off. What was learned is kept until you choose “Forget me”.";
    toggle.checked = Boolean(this.key);
    forget.ariaDisabled = `${!this.#profile}`;
    note.textContent = outcome || (this.key ? ON : (paused ?? OFF));
    note.classList.toggle("failed", failed);
  }
}
