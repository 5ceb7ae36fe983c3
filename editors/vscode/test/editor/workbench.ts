import type { FrameLocator, Locator, Page } from "playwright-core";
import { launchChromium } from "./browser";
import type { CodeServer } from "./codeServer";

// Long enough for a first run, which builds the Lean worker.
const PATIENCE_MS = 360_000;

/** VS Code in Chromium, used as a person would use it. */
export class Workbench {
  readonly panel: FrameLocator;
  readonly statusItem: Locator;

  private constructor(readonly page: Page) {
    this.panel = page.frameLocator("iframe.webview").frameLocator("#active-frame");
    this.statusItem = page.locator('[id="mathesis.mathesis.mathesis.status"]');
  }

  static async open({ url, password }: CodeServer, folder: string): Promise<Workbench> {
    const browser = await launchChromium();
    const page = await browser.newPage({ viewport: { width: 1100, height: 720 } });
    page.setDefaultTimeout(PATIENCE_MS);
    await page.request.post(`${url}login`, { form: { password } });
    await page.goto(`${url}?folder=${encodeURIComponent(folder)}`);
    await page.locator(".explorer-item").first().waitFor();
    return new Workbench(page);
  }

  async close(): Promise<void> {
    await this.page.context().browser()?.close();
  }

  /** Reloads the window with this file and no folder. */
  async openAlone(file: string): Promise<void> {
    const { origin, host } = new URL(this.page.url());
    const payload = JSON.stringify([["openFile", `vscode-remote://${host}${file}`]]);
    await this.page.goto(`${origin}/?${new URLSearchParams({ ew: "true", payload }).toString()}`);
  }

  async openFile(name: string, line: number, column: number): Promise<void> {
    await this.pick(`${name}:${line}:${column}`, name);
    await this.page.locator(".tab.active", { hasText: name }).waitFor();
  }

  async runCommand(title: string): Promise<void> {
    await this.pick(`>${title}`, title);
  }

  async cursorAt(line: number, column: number): Promise<void> {
    await this.page.locator(".statusbar").getByText(`Ln ${line}, Col ${column}`, { exact: true }).waitFor();
  }

  async panelSays(headline: string, location?: string): Promise<void> {
    if (location) await this.panel.locator(".location", { hasText: location }).waitFor();
    await this.panel.getByRole("status").getByText(headline, { exact: true }).waitFor();
  }

  async noSorryIsLeft(): Promise<void> {
    await this.page.locator(".view-line", { hasText: "sorry" }).first().waitFor({ state: "detached" });
  }

  /** Waits for the open file to be changed and focused, and saves it. */
  async saveChange(): Promise<void> {
    const unsaved = this.page.locator(".tab.active.dirty");
    await unsaved.waitFor();
    await this.page.locator(".monaco-editor.focused").waitFor();
    await this.page.keyboard.press("ControlOrMeta+s");
    await unsaved.waitFor({ state: "detached" });
  }

  async widenSideBar(pixels: number): Promise<void> {
    const { right, bottom } = await this.page.locator(".part.sidebar").evaluate((bar) => bar.getBoundingClientRect());
    const { mouse } = this.page;
    await mouse.move(right, bottom / 2);
    await mouse.down();
    await mouse.move(right + pixels, bottom / 2);
    await mouse.up();
    await mouse.move(0, 0);
  }

  /** The settings page that is open, once it shows this setting. */
  async pageWithSetting(key: string): Promise<string> {
    const settings = this.page.locator(".settings-editor");
    await settings.locator(`[data-key="${key}"]`).waitFor();
    return settings.locator(".settings-tabs-widget .action-label.checked").innerText();
  }

  async closeTab(): Promise<void> {
    await this.page.locator(".tab.active").click({ button: "middle" });
  }

  async screenshot(name: string): Promise<void> {
    await this.page.screenshot({ path: `out/screenshots/${name}.png` });
  }

  private async pick(query: string, label: string): Promise<void> {
    await this.page.keyboard.press("F1");
    const picker = this.page.locator(".quick-input-widget");
    await picker.locator("input[type=text]").fill(query);
    await picker.locator(".label-name").getByText(label, { exact: true }).first().click();
  }
}
