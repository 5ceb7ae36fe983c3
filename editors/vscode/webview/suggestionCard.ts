import type { Suggestion } from "../shared/advice";
import { button, counted, element } from "./dom";
import { goalText } from "./goalText";

/** One suggestion. Its button and its fold outlive a snapshot, so focus and a click in progress do too. */
export class SuggestionCard {
  private readonly text = element("span", "tactic code");
  private readonly insertButton: HTMLButtonElement;
  private readonly facts = element("div", "facts");
  private readonly cautions = element("div", "");
  private readonly summary = element("summary", "");
  private readonly particulars = element("div", "");
  private readonly fold = element("details", "", this.summary, this.particulars);
  readonly node: HTMLElement;
  private shown = "";

  constructor(onInsert: () => void, unfolded: boolean) {
    this.insertButton = button("insert", onInsert, this.text, element("span", "verb", "Insert"));
    this.fold.open = unfolded;
    this.node = element("li", "card", this.insertButton, this.facts, this.cautions, this.fold);
  }

  show(suggestion: Suggestion): void {
    const serialised = JSON.stringify(suggestion);
    if (serialised === this.shown) return;
    this.shown = serialised;
    const { text, goals, lemmas } = suggestion;
    const kind = suggestion.assumptions.length > 0 ? "conditional" : suggestion.kind;
    const kindName = kind === "conditional" ? "conditional proof" : kind;
    this.node.dataset.kind = kind;
    this.text.textContent = text;
    this.insertButton.ariaLabel = `Insert ${kindName}: ${text}`;
    this.facts.replaceChildren(element("span", "kind", kindName), ...figures(suggestion));
    this.cautions.replaceChildren(...cautions(suggestion));
    this.fold.hidden = goals.length + lemmas.length === 0;
    this.summary.textContent = [
      ...(goals.length > 0 ? [`${counted(goals.length, "goal")} left`] : []),
      ...(lemmas.length > 0 ? [`${counted(lemmas.length, "lemma")} used`] : []),
    ].join(", ");
    this.particulars.replaceChildren(...goals.map(goalText), ...lemmas.map(lemmaText));
  }
}

function figures({ kind, confidence, energyChange }: Suggestion): HTMLElement[] {
  if (kind === "proof") return [element("span", "", "checked by Lean's kernel")];
  const percent = Math.round(confidence * 100);
  const shown = [element("span", "", `confidence ${percent === 0 ? "<1" : percent}%`)];
  if (energyChange !== null) {
    const size = Number(Math.abs(energyChange).toPrecision(2));
    const energy = element("span", "", `energy ${size === 0 ? "unchanged" : `${energyChange < 0 ? "−" : "+"}${size}`}`);
    energy.title = "The change in the goal's energy. Lower is nearer to a proof.";
    shown.push(energy);
  }
  return shown;
}

function cautions({ assumptions, replaces }: Suggestion): HTMLElement[] {
  return Object.entries({ "Rests on": assumptions.join(", "), Replaces: replaces })
    .filter(([, text]) => text !== "")
    .map(([label, text]) => element("div", "caution", `${label} `, element("span", "code", text)));
}

function lemmaText({ name, statement }: Suggestion["lemmas"][number]): HTMLElement {
  return element("div", "lemma code", element("span", "lemmaName", name), ` : ${statement}`);
}
