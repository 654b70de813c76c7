// wgpu cannot ask a browser for subgroups, so the request is added here wherever the adapter has them.

interface Adapter {
  features: ReadonlySet<string>;
  requestDevice(this: Adapter, descriptor?: { requiredFeatures?: string[] }): Promise<unknown>;
}

const adapters = (globalThis as { GPUAdapter?: unknown }).GPUAdapter as { prototype: Adapter } | undefined;

if (adapters) {
  const { requestDevice } = adapters.prototype;
  adapters.prototype.requestDevice = function (descriptor = {}) {
    const added = this.features.has("subgroups") ? ["subgroups"] : [];
    return requestDevice.call(this, { ...descriptor, requiredFeatures: [...(descriptor.requiredFeatures ?? []), ...added] });
  };
}
