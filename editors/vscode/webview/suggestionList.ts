import { suggestionKey, type Suggestion } from "../shared/advice";
import { element } from "./dom";
import { send } from "./host";
import { SuggestionCard } from "./suggestionCard";

/** The suggestions in order of rank, each keeping its card from snapshot to snapshot. */
export class SuggestionList {
  readonly node = element("ol", "suggestions");
  private cards = new Map<string, SuggestionCard>();
  private searchId = "";

  show(searchId: string, suggestions: Suggestion[]): void {
    this.searchId = searchId;
    const focused = this.node.querySelector<HTMLElement>(":focus");
    const previous = this.cards;
    this.cards = new Map();
    for (const [rank, suggestion] of suggestions.entries()) {
      const key = suggestionKey(suggestion);
      const insert = () => send({ kind: "insert", searchId: this.searchId, key });
      const card = previous.get(key) ?? new SuggestionCard(insert, rank === 0);
      card.show(suggestion);
      this.cards.set(key, card);
    }
    for (const [key, card] of previous) {
      if (!this.cards.has(key)) card.node.remove();
    }
    for (const [rank, { node }] of [...this.cards.values()].entries()) {
      const occupant = this.node.children.item(rank);
      if (occupant !== node) this.node.insertBefore(node, occupant);
    }
    // Moving a node takes its focus away.
    if (!focused || !document.hasFocus()) return;
    if (focused.isConnected) focused.focus({ preventScroll: true });
    else this.focusBest();
  }

  focusBest(): void {
    this.buttons[0]?.focus({ preventScroll: true });
  }

  moveFocus(step: 1 | -1): void {
    const { buttons } = this;
    const current = buttons.findIndex((button) => button.parentElement?.contains(document.activeElement));
    buttons[current < 0 ? 0 : current + step]?.focus();
  }

  private get buttons(): HTMLElement[] {
    return [...this.node.querySelectorAll<HTMLElement>(".insert")];
  }
}
