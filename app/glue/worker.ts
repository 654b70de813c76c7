// A worker's entry point. Its name is its role. The page first sends the compiled module.

import init, { receive, takeRole } from "shaderlens-worker";
import { reportFailure } from "./port.ts";
// oxlint-disable-next-line import/no-unassigned-import -- It extends WebGPU as it loads.
import "./adapter.ts";

addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  reportFailure(event.reason);
});
addEventListener("error", (event) => {
  event.preventDefault();
  reportFailure(event.error ?? event.message);
});
addEventListener("message", async ({ data }) => {
  if (data instanceof WebAssembly.Module) {
    await init({ module_or_path: data });
    takeRole(self.name);
  } else {
    receive(data.json, data.attachments);
  }
});
