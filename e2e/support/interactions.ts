import { expect, signIn } from './inspector.ts';

/** Runs in the page, and gives the list that it goes on filling. */
function record() {
  const MODIFIERS = ['Shift', 'Control', 'Alt', 'Meta', 'AltGraph', 'CapsLock'];
  const EDITING = ['Backspace', 'Delete', 'ArrowLeft', 'ArrowRight', 'Home', 'End'];
  const made = [];
  /** The field whose typing is the last entry, until its Enter or any other interaction. */
  let typingIn;
  let isAnswering = false;

  const isField = (target) =>
    target.matches?.('textarea, input:not([type=checkbox], [type=radio], [type=file])');
  const nameOf = (target) =>
    (target.ariaLabel || target.labels?.[0]?.textContent || target.textContent || '').slice(0, 60);

  function add(interaction) {
    typingIn = undefined;
    made.push(interaction);
  }

  function type(field) {
    if (typingIn !== field) add(`type in "${nameOf(field)}"`);
    typingIn = field;
  }

  function pointerdown({ target }) {
    if (isField(target)) type(target);
    else add(`click "${nameOf(target.closest('a, button, label, [role]') ?? target)}"`);
  }

  function keydown({ target, key, ctrlKey, metaKey }) {
    if (MODIFIERS.includes(key)) return;
    const isChord = ctrlKey || metaKey;
    const edits = isChord ? /^[av]$/.test(key) : key.length === 1 || EDITING.includes(key);
    if (isField(target) && edits) type(target);
    else if (key === 'Enter' && !isChord && typingIn === target) typingIn = undefined;
    // "g" and the letter of a screen are one shortcut.
    else if (made.at(-1) === 'press g' && key.length === 1) made.push(`${made.pop()} ${key}`);
    else add(`press ${isChord ? 'Ctrl ' : ''}${key}`);
  }

  const input = ({ target }) => isField(target) && type(target);
  const popstate = () => add('go back or forward');
  const counters = { pointerdown, keydown, input, popstate, click() {}, drop() {} };

  function hear(event) {
    if (event.isTrusted) {
      counters[event.type](event);
      isAnswering = true;
      setTimeout(() => {
        isAnswering = false;
      });
    } else if (!isAnswering) {
      // The app may answer a real event with one of its own. Any other comes from the story, and is not free.
      add(`scripted ${event.type}`);
    }
  }

  for (const name of Object.keys(counters)) window.addEventListener(name, hear, { capture: true });
  return made;
}

/**
 * Opens the app as a person does, at its start, and counts from there. One interaction is a click, a key or
 * a shortcut, or typing into one field with the click into it and its Enter. The count lives in the page, so
 * a story that loads another address loses it, and fails.
 */
export async function openAndCount(page, app) {
  await signIn(page, app);
  const made = await page.evaluateHandle(record);
  const list = () => made.jsonValue();
  return {
    list,
    async expectAtMost(most) {
      const all = await list();
      expect(all.length, `Interactions: ${all.join(', then ')}`).toBeLessThanOrEqual(most);
    },
  };
}

/** A new person, with the verbs of `httpAs`. It stands in for `app` in `signIn` and `openAndCount`. */
export async function addPerson(app, name, role) {
  const { id, token } = await app.owner.post('/people', { name, role });
  const verbs = app.as(token);
  const signInLink = async () => (await verbs.post('/sign-in/links', {})).signIn;
  return { id, name, ...verbs, url: app.url, signInLink };
}
