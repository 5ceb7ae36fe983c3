import { headline } from "../shared/headline";
import { canStop, type PanelState } from "../shared/panelState";
import { button, element, setText } from "./dom";
import { run } from "./host";

/** The verdict so far, and one button that stops or repeats the search. */
export class HeaderView {
  private readonly status = element("span", "status");
  private readonly control = button("secondary", () => run(this.running ? "stop" : "searchAgain"));
  readonly node = element("header", "", element("span", "light"), this.status, this.control);
  private running = false;

  constructor() {
    this.status.role = "status";
    this.control.hidden = true;
  }

  show(state: PanelState): void {
    const { text, tone } = headline(state);
    const search = state.kind === "search" ? state : undefined;
    this.running = canStop(state);
    this.node.dataset.tone = tone;
    // A screen reader must not speak over every move of the cursor.
    this.status.ariaLive = tone === "busy" || search?.advice?.status === "no_goal" ? "off" : "polite";
    setText(this.status, text);
    setText(this.control, this.running ? "Stop" : "Search again");
    this.control.hidden = !search && !this.running;
  }
}
