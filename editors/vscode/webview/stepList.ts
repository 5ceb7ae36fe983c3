import { suggestionKey, type Suggestion } from "../shared/advice";
import { element, section } from "./dom";
import { byRank, inPlace, type Row } from "./stepOrder";
import { SuggestionCard } from "./suggestionCard";

/** The next steps, each keeping its card for as long as its search lasts. */
export class StepList {
  private readonly list = element("ol", "suggestions");
  readonly node = section(["Next steps"], this.list);
  private rows: Row[] = [];
  private cards = new Map<string, SuggestionCard>();
  private searchId = "";
  private isHovered = false;

  constructor(onLeave: () => void) {
    this.node.className = "steps";
    this.node.addEventListener("pointerenter", () => (this.isHovered = true));
    this.node.addEventListener("pointerleave", () => {
      this.isHovered = false;
      onLeave();
    });
    // During the event, the focus has not arrived anywhere yet.
    this.node.addEventListener("focusout", () => setTimeout(onLeave));
  }

  /** Whether the user may be choosing a step, with the pointer or the keyboard. */
  get isInUse(): boolean {
    const hasFocus = document.hasFocus() && this.node.contains(document.activeElement);
    return this.rows.length > 0 && (this.isHovered || hasFocus);
  }

  startSearch(searchId: string): void {
    this.searchId = searchId;
    this.show([], true);
  }

  show(steps: Suggestion[], mayMove: boolean): void {
    const previous = this.cards;
    this.rows = mayMove ? byRank(steps) : inPlace(this.rows, steps);
    this.cards = new Map();
    for (const [index, { step, rank }] of this.rows.entries()) {
      const key = suggestionKey(step);
      const card = previous.get(key) ?? new SuggestionCard(this.searchId, step, index === 0);
      card.show(step, rank);
      this.cards.set(key, card);
      // A node that is in its place is left alone, or it would lose the focus.
      const occupant = this.list.children.item(index);
      if (occupant !== card.node) this.list.insertBefore(card.node, occupant);
    }
    for (const [key, card] of previous) {
      if (!this.cards.has(key)) card.node.remove();
    }
    this.node.hidden = this.rows.length === 0;
  }
}
