import { type Browser, chromium } from "playwright-core";

export function launchChromium(): Promise<Browser> {
  return chromium.launch({
    executablePath: process.env.CHROMIUM,
    args: ["--disable-gpu", "--disable-quic"],
    // A scrollbar takes room from the panel, as it does for a user.
    ignoreDefaultArgs: ["--hide-scrollbars"],
  });
}
