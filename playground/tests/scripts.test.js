import assert from "node:assert/strict";
import { test } from "node:test";

import { address, choose, click, idle, run, textOf, visit } from "./browser.js";

/** @import { Page } from "playwright-core" */

/** What release 0.2.0 stored, and a link that it made. */
const RELEASED = {
  stored: {
    "rddsh:open": "from a link 2",
    "rddsh:links": "from a link\nfrom a link 2",
    "rddsh:link:from a link": "first = 1",
    "rddsh:link:from a link 2": "answer = 0",
    "rddsh:script:from a link 2": "answer = 42",
    "rddsh:script:an empty script": "mine = \"größe\"",
    "rddsh:script:recovery": "edited = true",
    "rddsh:history": "1 +\n1\u00002 + 2",
  },
  link: "#script=eJxLzCsuTy1SsFUwAAAUygM-",
};

/** @type {(page: Page, action: string) => Promise<void>} */
const manage = async (page, action) => {
  await click(page, "Scripts…");
  await click(page, action);
  await idle(page);
};

test("what the last release stored, and its links, open whole", async () => {
  const localStorage = Object.entries(RELEASED.stored).map(([name, value]) => ({ name, value }));
  const page = await visit({ storageState: { cookies: [], origins: [{ origin: address.slice(0, -1), localStorage }] } });
  assert.equal(await textOf(page, "Script"), "answer = 42");
  const texts = { "from a link": "first = 1", "an empty script": 'mine = "größe"', recovery: "edited = true" };
  for (const [name, text] of Object.entries(texts)) {
    await choose(page, name);
    assert.equal(await textOf(page, "Script"), text);
  }
  await page.getByRole("textbox", { name: "Prompt" }).press("ArrowUp");
  assert.equal(await textOf(page, "Prompt"), "2 + 2");
  await page.goto(address + RELEASED.link);
  await page.getByText("worked on this link before").waitFor();
  assert.equal(await textOf(page, "Script"), "answer = 42");
  await click(page, "Revert");
  assert.equal(await textOf(page, "Script"), "answer = 0");
});

test("a script is named, removed and restored, and neither Revert nor its own link loses it", async () => {
  const page = await visit();
  await run(page, "work = 1");
  await click(page, "Revert");
  await page.reload();
  await manage(page, "Restore");
  assert.equal(await textOf(page, "Script"), "work = 1");

  await manage(page, "New script");
  await run(page, "// # Week 1\nanswer = 0");
  assert.ok(await page.getByRole("button", { name: "Revert" }).isHidden());
  await click(page, "Scripts…");
  await page.getByLabel("Name", { exact: true }).fill("talk");
  await click(page, "Rename");
  assert.match(await page.getByRole("alert").innerText(), /already/);
  await page.getByLabel("Name", { exact: true }).fill("homework");
  await click(page, "Rename");

  await click(page, "Link");
  await page.goto(await page.getByLabel("The link").inputValue());
  await page.locator("option:checked", { hasText: "Week 1 (link)" }).waitFor({ state: "attached" });
  await run(page, "answer = 42");
  await choose(page, "homework");
  assert.equal(await textOf(page, "Script"), "// # Week 1\nanswer = 0");

  await manage(page, "Remove this one");
  assert.deepEqual(await page.locator("optgroup[label='Your scripts'] option").allInnerTexts(), ["Week 1 (link) (edited)"]);
  await click(page, "Undo");
  await page.reload();
  assert.equal(await page.getByLabel("Example").inputValue(), "homework");
  assert.equal(await textOf(page, "Script"), "// # Week 1\nanswer = 0");
});
