import type { PanelState } from "../shared/panelState";
import { ClickGuard } from "./clickGuard";
import { element } from "./dom";
import { HeaderView } from "./headerView";
import { run, send } from "./host";
import { noticeView } from "./noticeView";
import { SearchView } from "./searchView";

const guard = new ClickGuard();
const header = new HeaderView();
const search = new SearchView(update);
const notice = element("div", "");
let shownNotice = "";
let latest: PanelState | undefined;

function update(): void {
  guard.change(() => latest && show(latest));
}

function show(state: PanelState): void {
  header.show(state);
  if (state.kind === "search") search.show(state);
  else search.hide();
  const wantedNotice = state.kind === "search" ? "" : JSON.stringify(state);
  if (wantedNotice !== shownNotice) notice.replaceChildren(...(state.kind === "search" ? [] : [noticeView(state)]));
  shownNotice = wantedNotice;
}

function handleKey(event: KeyboardEvent): void {
  if (event.ctrlKey || event.altKey || event.metaKey || event.shiftKey) return;
  if (event.key === "Escape") run("stop");
  // On the picture, the arrows scroll it.
  if (document.activeElement?.matches(".picture")) return;
  if (event.key === "ArrowDown" || event.key === "ArrowUp") {
    event.preventDefault();
    search.moveFocus(event.key === "ArrowDown" ? 1 : -1);
  }
}

document.body.append(header.node, element("main", "", notice, search.node));
window.addEventListener("message", (event: MessageEvent<PanelState>) => {
  latest = event.data;
  update();
});
window.addEventListener("keydown", handleKey);
window.addEventListener("focus", () => {
  if (document.activeElement === document.body) search.moveFocus(1, { preventScroll: true });
});
send({ kind: "ready" });
