// Fits wgpu's request for a device to the browser. wgpu cannot ask for subgroups, and it takes the
// newest WebGPU for granted: it names limits that older browsers refuse, and reads `adapter.info`.

interface DeviceDescriptor {
  requiredFeatures?: string[];
  requiredLimits?: Record<string, number>;
}
interface Adapter {
  features: ReadonlySet<string>;
  limits: object;
  info?: object;
  requestDevice(this: Adapter, descriptor?: DeviceDescriptor): Promise<{ adapterInfo?: object }>;
}

const adapters = (globalThis as { GPUAdapter?: unknown }).GPUAdapter as { prototype: Adapter } | undefined;

if (adapters) {
  const { requestDevice } = adapters.prototype;
  adapters.prototype.requestDevice = async function ({ requiredFeatures = [], requiredLimits = {}, ...rest } = {}) {
    const device = await requestDevice.call(this, {
      ...rest,
      requiredFeatures: [...requiredFeatures, ...(this.features.has("subgroups") ? ["subgroups"] : [])],
      requiredLimits: Object.fromEntries(Object.entries(requiredLimits).filter(([name]) => name in this.limits)),
    });
    this.info ??= { description: "" };
    device.adapterInfo ??= this.info;
    return device;
  };
}
