// The built site in a real Chromium, for the tests of one file.

import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { readFile } from "node:fs/promises";
import process from "node:process";
import { after, afterEach } from "node:test";

import { context } from "esbuild";
import { chromium } from "playwright-core";

/** @import { BrowserContextOptions, Locator, Page } from "playwright-core" */

const server = await context({});
const { port } = await server.serve({ servedir: "site", host: "127.0.0.1" });
export const address = `http://127.0.0.1:${port}/`;

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execSync("command -v chromium", { encoding: "utf8" }).trim(),
  args: ["--disable-gpu", "--disable-quic"],
});

/** Uncaught errors, and requests for anything but the site's own files. @type {string[]} */
const faults = [];

afterEach(async () => {
  await Promise.all(browser.contexts().map((visitor) => visitor.close()));
  assert.deepEqual(faults.splice(0), []);
});

after(async () => {
  await browser.close();
  await server.dispose();
});

/** A visitor with nothing stored. @type {(options?: BrowserContextOptions, url?: string) => Promise<Page>} */
export const visit = async (options = {}, url = address) => {
  const visitor = await browser.newContext(options);
  visitor.on("weberror", (error) => faults.push(String(error.error())));
  visitor.on("request", (request) => {
    const isOwn = request.url().startsWith(address) && request.method() === "GET" && !request.url().includes("?");
    if (!isOwn && !/^(data|blob):/.test(request.url())) faults.push(request.url());
  });
  const page = await visitor.newPage();
  await page.goto(url);
  await idle(page);
  return page;
};

/** @type {(page: Page) => Promise<void>} */
export const idle = (page) => page.locator("#results[aria-busy=false]").waitFor({ timeout: 90_000 });

/** @type {(page: Page, name: string | RegExp) => Promise<void>} */
export const click = (page, name) => page.getByRole("button", { name, exact: true }).click();

/** @type {(page: Page, script: string) => Promise<void>} */
export const start = async (page, script) => {
  await page.getByRole("textbox", { name: "Script" }).fill(script);
  await page.keyboard.press("Control+Enter");
};

/** @type {(page: Page, script: string) => Promise<void>} */
export const run = async (page, script) => {
  await start(page, script);
  await idle(page);
};

/** Gives what the entry showed. @type {(page: Page, entry: string) => Promise<Locator>} */
export const enter = async (page, entry) => {
  const cell = page.locator(".cell").nth(await page.locator(".cell").count());
  await page.getByRole("textbox", { name: "Prompt" }).fill(entry);
  await page.keyboard.press("Enter");
  await cell.waitFor();
  await idle(page);
  return cell.locator(".shown");
};

/** @type {(page: Page, entry: string) => Promise<string>} */
export const answer = async (page, entry) => (await enter(page, entry)).innerText();

/** @type {(page: Page, name: string) => Promise<string>} */
export const textOf = async (page, name) =>
  (await page.getByRole("textbox", { name }).locator(".cm-line").allTextContents()).join("\n");

/** @type {(page: Page, name: string) => Promise<void>} */
export const choose = async (page, name) => {
  await page.getByLabel("Example").selectOption(name);
  await idle(page);
};

/** @type {(page: Page, link: Locator) => Promise<{ name: string, bytes: Buffer }>} */
export const downloaded = async (page, link) => {
  const [download] = await Promise.all([page.waitForEvent("download"), link.click()]);
  return { name: download.suggestedFilename(), bytes: await readFile(await download.path()) };
};

/** Whether all of it is within the part of the results that can be seen. @type {(locator: Locator) => Promise<boolean>} */
export const isInSight = (locator) =>
  locator.evaluate((element) => {
    const [inner, outer] = [element.getBoundingClientRect(), element.closest("#results")?.getBoundingClientRect()];
    if (!outer || inner.height === 0) return false;
    return inner.top > outer.top - 2 && inner.bottom < outer.bottom + 2 && inner.right < outer.right + 2;
  });

export const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true };
