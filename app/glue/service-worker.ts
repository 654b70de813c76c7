// Keeps the site working offline. Each build lives in a folder named by its hash, so a page can only
// ever be given its own worker. The page itself comes from the network when there is one.

interface ExtendableEvent extends Event {
  waitUntil(work: Promise<unknown>): void;
}
interface FetchEvent extends Event {
  request: Request;
  respondWith(response: Promise<Response>): void;
}
interface Scope {
  registration: ServiceWorkerRegistration;
  clients: { claim(): Promise<void> };
  skipWaiting(): Promise<void>;
  addEventListener(type: "install" | "activate", listener: (event: ExtendableEvent) => void): void;
  addEventListener(type: "fetch", listener: (event: FetchEvent) => void): void;
}

const worker = self as unknown as Scope;
const root = worker.registration.scope;
// Other sites may share this origin, and so its caches.
const cachePrefix = `shaderlens ${root} `;
const cacheName = cachePrefix + BUILD_ID;
const NETWORK_PATIENCE_MS = 3000;

worker.addEventListener("install", (event) => event.waitUntil(install()));
worker.addEventListener("activate", (event) => event.waitUntil(activate()));
worker.addEventListener("fetch", (event) => {
  const { request } = event;
  const path = request.url.split(/[?#]/)[0];
  if (request.mode === "navigate" && (path === root || path === `${root}index.html`)) {
    event.respondWith(page(request));
  } else if (request.url.startsWith(`${root}build/`)) {
    event.respondWith(caches.match(request, { ignoreVary: true }).then((kept) => kept ?? fetch(request)));
  }
});

async function install() {
  const response = await fetch(root, { cache: "no-cache" });
  if (!(await response.clone().text()).includes(BUILD_ID)) throw new Error("the site changed during the download");
  const cache = await caches.open(cacheName);
  await cache.addAll(BUILD_FILES.map((file) => `build/${BUILD_ID}/${file}`));
  await cache.put(root, response);
  await worker.skipWaiting();
}

/** Keeps the last whole build before this one as well, for the tabs that still run it. */
async function activate() {
  const others = (await caches.keys()).filter((name) => name.startsWith(cachePrefix) && name !== cacheName);
  // An install stores the page last, so one that failed has left a cache without it.
  const pages = await Promise.all(others.map((name) => caches.match(root, { cacheName: name, ignoreVary: true })));
  const previous = others[pages.findLastIndex(Boolean)];
  await Promise.all(others.filter((name) => name !== previous).map((name) => caches.delete(name)));
  await worker.clients.claim();
}

async function page(request: Request): Promise<Response> {
  const kept = await caches.match(root, { cacheName, ignoreVary: true });
  if (!kept) return fetch(request);
  // A browser's own cache could hold a page whose build is gone from the server.
  const fresh = fetch(root, { cache: "no-cache" }).then(
    (response) => (response.ok && !response.redirected ? response : kept),
    () => kept,
  );
  return Promise.race([fresh, new Promise<Response>((resolve) => setTimeout(resolve, NETWORK_PATIENCE_MS, kept))]);
}

export type { Scope };
