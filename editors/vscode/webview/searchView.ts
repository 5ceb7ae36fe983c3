import type { SearchState } from "../shared/panelState";
import { element, section, setText } from "./dom";
import { goalText } from "./goalText";
import { GraphView } from "./graphView";
import { StepList } from "./stepList";
import { VerdictView } from "./verdictView";

/**
 * The goal, and what the search has found for it. A step's card stays where it appeared until the
 * search has ended and the user has left the steps. Only then are they sorted, once.
 */
export class SearchView {
  private readonly location = element("span", "location");
  private readonly goalBox = element("div", "box");
  private readonly graph = new GraphView();
  private readonly goalSection = section(["Goal ", this.location], this.goalBox, this.graph.node);
  private readonly verdict = new VerdictView();
  private readonly steps: StepList;
  readonly node: HTMLElement;
  private searchId = "";
  private goal = "";
  private isSettled = false;

  constructor(onLeaveSteps: () => void) {
    this.steps = new StepList(onLeaveSteps);
    this.node = element("div", "search", this.goalSection, this.verdict.node, this.steps.node);
    this.hide();
  }

  show(state: SearchState): void {
    // The last answer stays, faded and inert, so that the panel does not blink at each key.
    const awaited = state.advice === null && state.phase === "running";
    this.node.inert = awaited;
    if (!awaited) this.fill(state);
  }

  hide(): void {
    this.node.hidden = true;
  }

  /** Moves the focus among the suggestions. From outside them, it goes to the first. */
  moveFocus(step: 1 | -1, options?: FocusOptions): void {
    const buttons = [...this.node.querySelectorAll<HTMLElement>(".insert, .primary:not([hidden])")];
    const current = buttons.findIndex((button) => button.closest(".card")?.contains(document.activeElement));
    buttons[current < 0 ? 0 : current + step]?.focus(options);
  }

  private fill(state: SearchState): void {
    const { id, location, advice, phase, graph } = state;
    if (id !== this.searchId) {
      this.searchId = id;
      this.isSettled = false;
      this.steps.startSearch(id);
    }
    this.node.hidden = false;
    this.isSettled ||= phase !== "running" && !this.steps.isInUse;
    this.steps.show(advice?.suggestions.filter(({ kind }) => kind === "step") ?? [], this.isSettled);
    const mayResize = this.isSettled || this.steps.node.hidden;
    this.verdict.show(state, mayResize);
    if (mayResize || advice?.goal) this.showGoal(advice?.goal ?? "");
    setText(this.location, location);
    this.goalSection.hidden = this.goal === "" && graph.kind === "hidden";
    this.graph.show(graph);
  }

  private showGoal(goal: string): void {
    if (goal !== this.goal) this.goalBox.replaceChildren(goalText(goal));
    this.goal = goal;
  }
}
