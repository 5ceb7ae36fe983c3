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
    this.picture.title = "Switch between a legible size and the whole picture";
    this.picture.ariaPressed = "false";
  }

  show(graph: Graph): void {
    const open = graph.kind !== "hidden";
    setText(this.toggle, open ? "Hide hypergraph" : "Show hypergraph");
    this.toggle.ariaExpanded = String(open);
    setText(this.message, graph.kind === "failed" ? graph.message : graph.kind === "drawing" ? "Drawing…" : "");
    this.picture.hidden = graph.kind !== "drawn";
    if (graph.kind === "drawn" && graph.svg !== this.svg) this.draw(graph.svg);
  }

  private draw(svg: string): void {
    this.svg = svg;
    const root = new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;
    // With its size given, the image takes its room now, and not once it is decoded.
    this.image.width = Number(root.getAttribute("width"));
    this.image.height = Number(root.getAttribute("height"));
    this.image.style.setProperty("--full-width", `${Number(root.getAttribute("width"))}px`);
    this.image.src = `data:image/svg+xml;charset=utf-8,${encodeURIComponent(svg)}`;
    this.picture.scrollLeft = (this.picture.scrollWidth - this.picture.clientWidth) / 2;
  }

  private toggleZoom(): void {
    this.picture.ariaPressed = String(this.picture.ariaPressed !== "true");
  }
}
