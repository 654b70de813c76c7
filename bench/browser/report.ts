// Adds rows to the table that `cargo xtask bench` prints.

import fs from "node:fs";
import path from "node:path";

export const FOLDER = path.join(import.meta.dirname, "../../target/bench");

export function row(what: string, ours: string, peer: string, ratio: string, target: string): void {
  fs.appendFileSync(path.join(FOLDER, "browser.md"), `| ${[what, ours, peer, ratio, target].join(" | ")} |\n`);
}

export function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share)] ?? NaN;
}

export const ms = (time: number): string => `${time.toFixed(time < 100 ? 1 : 0)} ms`;
