import type { SearchState } from "../shared/panelState";
import { element, section, setText } from "./dom";
import { goalText } from "./goalText";
import { GraphView } from "./graphView";
import { SuggestionList } from "./suggestionList";

const NO_GOAL_HINT = "Put the cursor on a sorry, or in a tactic block.";

/** The goal, and what the search has found for it. */
export class SearchView {
  readonly suggestions = new SuggestionList();
  private readonly message = element("p", "message");
  private readonly location = element("span", "location");
  private readonly goalBox = element("div", "box");
  private readonly graph = new GraphView();
  private readonly counterexample = element("div", "box code counterexample");
  private readonly goalSection = section(["Goal ", this.location], this.goalBox, this.graph.node);
  private readonly counterexampleSection = section(["Counterexample"], this.counterexample);
  private readonly suggestionSection = section(["Suggestions"], this.suggestions.node);
  readonly node = element("div", "search", this.message, this.goalSection, this.counterexampleSection, this.suggestionSection);
  private goal = "";

  constructor() {
    this.clear();
  }

  show(state: SearchState): void {
    // The last answer stays, faded and inert, so that the panel does not blink at each key.
    const awaited = state.advice === null && state.phase === "running";
    this.node.inert = awaited;
    if (!awaited) this.fill(state);
  }

  clear(): void {
    this.fill({ id: "", location: "", advice: null, graph: { kind: "hidden" } });
  }

  private fill({ id, location, advice, graph }: Omit<SearchState, "kind" | "phase">): void {
    setText(this.message, advice?.message ?? (advice?.status === "no_goal" ? NO_GOAL_HINT : ""));
    setText(this.location, location);
    const goal = advice?.goal ?? "";
    if (goal !== this.goal) this.goalBox.replaceChildren(goalText(goal));
    this.goal = goal;
    this.goalSection.hidden = goal === "" && graph.kind === "hidden";
    this.graph.show(graph);
    setText(this.counterexample, advice?.counterexample ?? "");
    this.counterexampleSection.hidden = !advice?.counterexample;
    this.suggestions.show(id, advice?.suggestions ?? []);
    this.suggestionSection.hidden = !advice?.suggestions.length;
  }
}
