// What `app/build/site.ts` supplies.

declare const BUILD_ID: string;
declare const BUILD_FILES: string[];

declare module "shaderlens-app" {
  export default function init(options: { module_or_path: URL }): Promise<unknown>;
}

declare module "shaderlens-worker" {
  export default function init(options: { module_or_path: WebAssembly.Module }): Promise<unknown>;
  export function takeRole(role: string): void;
  export function receive(json: string, attachments: unknown[]): void;
}
