import { RecentTargets, type Target } from "./recentTargets";

/** The buttons that do something which a second click does not undo. */
const GUARDED = ".insert, .primary, .secondary";

/** A button that has just taken another target's place ignores the pointer, since a click is meant for the other. */
export class ClickGuard {
  private readonly recent = new RecentTargets();
  private readonly timers = new WeakMap<Element, number>();

  constructor() {
    const ignoreMisaimed = (event: MouseEvent) => {
      // A key's click has no count, and goes to the focus, which no change of layout moves.
      if (event.detail > 0 && (event.target as Element).closest('[aria-disabled="true"]')) event.stopPropagation();
    };
    window.addEventListener("click", ignoreMisaimed, { capture: true });
  }

  /** Every change that the user did not make must be made through this. */
  change(render: () => void): void {
    const before = clickables().map(targetOf);
    render();
    const nodes = clickables();
    const waits = this.recent.replace(before, nodes.map(targetOf), performance.now());
    for (const [index, node] of nodes.entries()) {
      if (waits[index] && node.matches(GUARDED)) this.disable(node, waits[index]);
    }
  }

  private disable(node: Element, milliseconds: number): void {
    node.ariaDisabled = "true";
    window.clearTimeout(this.timers.get(node));
    this.timers.set(node, window.setTimeout(() => (node.ariaDisabled = null), milliseconds));
  }
}

function clickables(): Element[] {
  return [...document.querySelectorAll("button, summary")].filter((node) => node.checkVisibility());
}

function targetOf(node: Element): Target {
  return { label: node.ariaLabel ?? node.textContent, box: node.getBoundingClientRect() };
}
