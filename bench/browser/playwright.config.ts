import { defineConfig } from "@playwright/test";
import tests from "../../tests/browser/playwright.config.ts";

export default defineConfig({ ...tests, timeout: 900_000, workers: 1, retries: 0 });
