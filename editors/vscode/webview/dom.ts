/** Strings become text nodes here, never markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

export function button(className: string, onClick: () => void, ...children: (Node | string)[]): HTMLButtonElement {
  const node = element("button", className, ...children);
  node.addEventListener("click", onClick);
  return node;
}

export function section(heading: (Node | string)[], ...children: Node[]): HTMLElement {
  return element("section", "", element("h2", "", ...heading), ...children);
}

/** Leaves equal text alone, which keeps a selection and does not wake a screen reader. */
export function setText(node: HTMLElement, text: string): void {
  if (node.textContent !== text) node.textContent = text;
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
