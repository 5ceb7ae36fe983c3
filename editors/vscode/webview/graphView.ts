import type { Graph } from "../shared/panelState";
import { button, element, setText } from "./dom";
import { run } from "./host";

/** The goal's hypergraph, as an image: an SVG shown that way can run and load nothing. */
export class GraphView {
  private readonly toggle = button("link", () => run("toggleGraph"));
  private readonly message = element("p", "muted");
  private readonly image = element("img", "");
  private readonly picture = button("picture", () => this.toggleZoom(), this.image);
  readonly node = element("div", "graph", this.toggle, this.message, this.picture);
  private svg = "";

  constructor() {
    this.image.alt = "The goal's hypergraph";
    this.picture.title = "Switch between the fitted and the full size";
    this.picture.ariaPressed = "false";
  }

  show(graph: Graph): void {
    const open = graph.kind !== "hidden";
    setText(this.toggle, open ? "Hide hypergraph" : "Show hypergraph");
    this.toggle.ariaExpanded = String(open);
    setText(this.message, graph.kind === "failed" ? graph.message : graph.kind === "drawing" ? "Drawing…" : "");
    this.picture.hidden = graph.kind !== "drawn";
    if (graph.kind === "drawn" && graph.svg !== this.svg) {
      this.svg = graph.svg;
      this.image.src = `data:image/svg+xml;charset=utf-8,${encodeURIComponent(graph.svg)}`;
    }
  }

  private toggleZoom(): void {
    this.picture.ariaPressed = String(this.picture.ariaPressed !== "true");
  }
}
