import { expect, test } from "./helpers.ts";
import { Results, inRunWorker } from "./results.ts";
import { KERNEL } from "./shaders.ts";

/** A browser refuses a request that names a limit it does not know. */
const WITHOUT_NEWER_LIMITS = `
  for (const name of Object.keys(GPUSupportedLimits.prototype)) {
    if (/In(Vertex|Fragment)Stage$|PlusVertexBuffers$/.test(name)) delete GPUSupportedLimits.prototype[name];
  }
  const request = GPUAdapter.prototype.requestDevice;
  GPUAdapter.prototype.requestDevice = async function (descriptor) {
    const unknown = Object.keys(descriptor.requiredLimits).find((name) => !(name in this.limits));
    if (unknown) throw new DOMException("The limit " + unknown + " is not recognized.", "OperationError");
    return request.call(this, descriptor);
  };`;
const WITHOUT_INFO = "delete GPUAdapter.prototype.info; delete GPUDevice.prototype.adapterInfo;";

for (const [lack, script] of [
  ["the newer limits", WITHOUT_NEWER_LIMITS],
  ["adapter.info", WITHOUT_INFO],
]) {
  test(`a device opens in a browser without ${lack}`, async ({ app, page }) => {
    await inRunWorker(page, script);
    await app.open(`//! buffer data 8\n${KERNEL}`, "wgsl", { run: { engine: "gpu" } });
    const results = new Results(page);
    await results.ranOn("WebGPU");
    await expect(results.values("data").nth(1)).toHaveText("41");
  });
}
