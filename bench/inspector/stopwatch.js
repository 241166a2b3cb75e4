// Runs in the page. It times from an input to the paint of the first frame that shows what was expected.

/** `all` asks it of every element that `at` selects, and otherwise one will do. Nothing may be loading. */
function isShown(expected) {
  const holds = ({ at, text = '', all }) => {
    const found = [...document.querySelectorAll(at)];
    const hasText = (element) => element.textContent.includes(text);
    return found.some(hasText) && (!all || found.every(hasText));
  };
  return expected.every(holds) && !document.querySelector('main [data-loading]');
}

/** A message that is posted from an animation frame arrives once that frame is painted. */
function painted() {
  return new Promise((resolve) =>
    requestAnimationFrame(() => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = () => resolve(performance.now());
      port2.postMessage(0);
    }),
  );
}

function shown(expected) {
  return new Promise((resolve, reject) => {
    const observer = new MutationObserver(() => {
      if (!isShown(expected)) return;
      observer.disconnect();
      resolve();
    });
    observer.observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
    setTimeout(() => reject(new Error(`The page never showed ${JSON.stringify(expected)}.`)), 30_000);
  });
}

let inputAt = 0;
for (const type of ['pointerdown', 'beforeinput']) {
  addEventListener(
    type,
    (event) => {
      inputAt = event.timeStamp;
    },
    true,
  );
}

/** With no input, `elapsed` counts from the start of the page's load. */
globalThis.startStopwatch = (expected) => {
  if (isShown(expected)) throw new Error(`The page shows ${JSON.stringify(expected)} before the input.`);
  globalThis.elapsed = shown(expected)
    .then(painted)
    .then((at) => at - inputAt);
};

/** Once the list has had the time to notice the pointer. */
globalThis.rowUnderPointer = async () => {
  await painted();
  return document.querySelector('.rows-item:hover').textContent;
};

performance.setResourceTimingBufferSize(100_000);

/** It waits a moment for what a view asks for after its first paint. */
globalThis.bytesSinceInput = async () => {
  await new Promise((resolve) => setTimeout(resolve, 50));
  return performance
    .getEntriesByType('resource')
    .filter(({ name, startTime }) => startTime >= inputAt && new URL(name).pathname.startsWith('/v1/'))
    .reduce((sum, { decodedBodySize }) => sum + decodedBodySize, 0);
};
