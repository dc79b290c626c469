// Usage: node firefox.js PROGRAM. Drives one page of Firefox for firefox.py: each line that comes
// in is a call as JSON, and each line that goes out is its result.

import { createInterface } from "node:readline";
import { launch } from "puppeteer-core";

await using browser = await launch({ browser: "firefox", executablePath: process.argv[2] });
const page = await browser.newPage();
page.on("pageerror", (error) => {
  console.error(error);
  process.exitCode = 1;
});

const calls = {
  goto: (url) => page.goto(url).then(() => null),
  evaluate: (script) => page.evaluate(script),
  addInitScript: (script) => page.evaluateOnNewDocument(script),
  type: (text) => page.keyboard.type(text),
  async press(chord) {
    const control = process.platform === "darwin" ? "Meta" : "Control";
    const keys = chord.replace("ControlOrMeta", control).split("+");
    for (const key of keys) await page.keyboard.down(key);
    for (const key of keys.toReversed()) await page.keyboard.up(key);
  },
  tap: (word) => page.locator(`foreword-bar >>> button::-p-text(${word})`).click(),
};

for await (const line of createInterface({ input: process.stdin })) {
  const [name, argument] = JSON.parse(line);
  console.log(JSON.stringify((await calls[name](argument)) ?? null));
}
