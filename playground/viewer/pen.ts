// Shapes and text on a canvas, placed by points and sized in cells.

import type { Geometry, Point } from "./geometry";

interface Lettering {
  align?: CanvasTextAlign;
  halo?: string;
}

export class Pen {
  constructor(
    readonly context: CanvasRenderingContext2D,
    readonly geometry: Geometry,
  ) {
    context.lineCap = "round";
    context.lineJoin = "round";
    context.textBaseline = "middle";
    context.imageSmoothingEnabled = false;
  }

  /** A length of so many cells, but no less than so many CSS pixels. */
  size(cells: number, leastPixels = 0): number {
    return Math.max(cells * this.geometry.unit, leastPixels * this.geometry.scale);
  }

  shifted({ x, y }: Point, cols: number, rows: number): Point {
    return { x: x + cols * this.geometry.unit, y: y + rows * this.geometry.unit };
  }

  stroke(path: Path2D, colour: string, width: number, dashes: number[] = []): void {
    this.context.strokeStyle = colour;
    this.context.lineWidth = width;
    this.context.setLineDash(dashes);
    this.context.stroke(path);
  }

  fill(path: Path2D, colour: string): void {
    this.context.fillStyle = colour;
    this.context.fill(path);
  }

  /** Long text is set smaller, to fit its cell. A halo keeps it readable where a line passes under it. */
  write(text: string, { x, y }: Point, colour: string, cells: number, { align, halo }: Lettering = {}): void {
    const { context } = this;
    const size = this.size(Math.min(cells, 1.3 / text.length));
    context.font = `600 ${size}px system-ui, sans-serif`;
    context.textAlign = align ?? "center";
    if (halo) {
      context.strokeStyle = halo;
      context.lineWidth = size / 4;
      context.setLineDash([]);
      context.strokeText(text, x, y + 0.05 * size);
    }
    context.fillStyle = colour;
    context.fillText(text, x, y + 0.05 * size);
  }
}

export function addDisc(path: Path2D, { x, y }: Point, radius: number): Path2D {
  path.moveTo(x + radius, y);
  path.arc(x, y, radius, 0, 2 * Math.PI);
  return path;
}

export function addSquare(path: Path2D, { x, y }: Point, side: number): Path2D {
  path.rect(x - side / 2, y - side / 2, side, side);
  return path;
}

export function addLine(path: Path2D, from: Point, to: Point): Path2D {
  path.moveTo(from.x, from.y);
  path.lineTo(to.x, to.y);
  return path;
}

export function addCross(path: Path2D, { x, y }: Point, reach: number): Path2D {
  addLine(path, { x: x - reach, y: y - reach }, { x: x + reach, y: y + reach });
  return addLine(path, { x: x - reach, y: y + reach }, { x: x + reach, y: y - reach });
}
