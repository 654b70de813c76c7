// Time, as the run worker sees it.

export const now = () => performance.now();

const channel = new MessageChannel();
channel.port1.start();

/** Lets waiting messages in. A timer would do so too, but only every 4 ms. */
export function nextTask(): Promise<unknown> {
  channel.port2.postMessage(null);
  return new Promise((resolve) => channel.port1.addEventListener("message", resolve, { once: true }));
}

export const nextFrame = () => new Promise((resolve) => requestAnimationFrame(resolve));
