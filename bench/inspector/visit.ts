import { readFileSync } from 'node:fs';

const STOPWATCH = readFileSync(new URL('stopwatch.js', import.meta.url), 'utf8');

/** A new page, so that nothing comes from a cache, with real input. Each named step leaves a figure. */
export class Visit {
  times = new Map();
  bytes = new Map();

  constructor(
    readonly page,
    readonly app,
  ) {}

  async load(name, address, expected) {
    const url = new URL(address, this.app.url);
    url.hash = new URL(await this.app.signInLink()).hash;
    const content = `${STOPWATCH}\nstartStopwatch(${JSON.stringify(expected)});`;
    const script = await this.page.addInitScript({ content });
    await this.page.goto(url.href);
    await script.dispose();
    await this.#read(name);
    await this.weigh(name);
  }

  /** The pointer arrives first, as a person's does. `expected` may follow from the text that it rests on. */
  async click(name, target, expected) {
    await target.hover({ force: true });
    const wanted = typeof expected === 'function' ? expected(await this.#underPointer()) : expected;
    const { mouse } = this.page;
    await this.#time(name, () => Promise.all([mouse.down(), mouse.up()]), wanted);
  }

  async type(name, field, text, expected) {
    await field.focus();
    await field.evaluate((input) => input.select());
    await this.#time(name, () => this.page.keyboard.insertText(text), expected);
  }

  async choose(name, label, option, expected) {
    const field = this.page.locator('main .field', { has: this.page.getByText(label, { exact: true }) });
    await field.locator('button').first().click({ force: true });
    await this.click(name, this.page.locator('[role=option]', { hasText: option }).first(), expected);
  }

  /** Notes the bytes of all the API's replies since the last input. */
  async weigh(name) {
    this.bytes.set(name, await this.page.evaluate(() => globalThis.bytesSinceInput()));
  }

  async #time(name, input, expected) {
    await this.page.evaluate((wanted) => globalThis.startStopwatch(wanted), expected);
    await input();
    await this.#read(name);
  }

  async #read(name) {
    const elapsed = await this.page.evaluate(() => globalThis.elapsed);
    if (name) this.times.set(name, elapsed);
  }

  #underPointer() {
    return this.page.evaluate(() => globalThis.rowUnderPointer());
  }
}
