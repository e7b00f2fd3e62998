// Draws the frames that html.rs wrote into the page.
"use strict";

/** @typedef {[number, number, number, string, [number, string][]]} Frame The walker, closed and deadly planes, status, marks. */

/** @param {string} id */
const element = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));

/**
 * @type {{layers: number, rows: number, cols: number, glyphs: string[], goals: string, sinks: boolean, planes: string[],
 *   frames: Frame[], reached: string, order: string, cuts: {rule: string, count: number, cells: string}[]}}
 */
const data = JSON.parse(element("data").textContent ?? "");
const canvas = /** @type {HTMLCanvasElement} */ (document.getElementById("maze"));
const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
const slider = element("time");

const size = data.layers * data.rows * data.cols;
const across = Math.max(1, data.layers * (data.cols + 1) - 1);
const unit = Math.max(1, Math.min(56, Math.floor(Math.min(1000 / across, 720 / data.rows))));
const CUT_MARKS = ["×", "/", "\\", "+", "o"];

/** @type {(text: string, index: number) => number} */
const digit = (text, index) => (index < text.length ? text.charCodeAt(index) - 63 : 0);
/** @type {(plane: string, cell: number) => boolean} */
const has = (plane, cell) => ((digit(plane, Math.floor(cell / 6)) >> (cell % 6)) & 1) === 1;
/** @param {number} cell */
const layerOf = (cell) => Math.floor(cell / (data.rows * data.cols));
/** @param {number} cell */
const xOf = (cell) => layerOf(cell) * (data.cols + 1) + (cell % data.cols);
/** @param {number} cell */
const yOf = (cell) => Math.floor(cell / data.cols) % data.rows;

const cutBoxes = data.cuts.map((cut, index) => {
  const [label, box] = [document.createElement("label"), document.createElement("input")];
  box.type = "checkbox";
  box.addEventListener("input", draw);
  label.append(box, ` ${CUT_MARKS[index % CUT_MARKS.length]} pruned by ${cut.rule}: ${cut.count}`);
  element("overlays").append(label);
  return box;
});

/** @type {(cell: number, text: string, colour: string, scale: number, dx?: number, dy?: number) => void} */
function write(cell, text, colour, scale, dx = 0.5, dy = 0.53) {
  pen.font = `${unit * Math.min(scale, 1.4 / text.length)}px sans-serif`;
  pen.fillStyle = colour;
  pen.fillText(text, (xOf(cell) + dx) * unit, (yOf(cell) + dy) * unit);
}

/** @type {(cell: number, colour: string, radius: number) => void} */
function disc(cell, colour, radius) {
  pen.beginPath();
  pen.arc((xOf(cell) + 0.5) * unit, (yOf(cell) + 0.5) * unit, Math.max(5, radius * unit), 0, 7);
  pen.fillStyle = colour;
  pen.fill();
}

/** Paints a pixel a cell and scales that up, which stays quick for a million cells. @param {number} step */
function paintCells(step) {
  const [, closed, deadly] = data.frames[step];
  const sunk = new Set(data.sinks ? data.frames.slice(0, step).map((frame) => frame[0]) : []);
  const cuts = unit < 14 ? data.cuts.filter((_, index) => cutBoxes[index].checked) : [];
  const [image, showsSearch] = [new ImageData(across, data.rows), element("visited").checked];
  for (let cell = 0; cell < size; cell++) {
    const late = digit(data.order, cell) / 63;
    let colour = [242, 240, 235];
    if (has(data.reached, cell) || sunk.has(cell)) colour = [181, 220, 244];
    if (showsSearch && late > 0) colour = [250 - 150 * late, 232 - 72 * late, 110 + 120 * late];
    if (has(data.goals, cell)) colour = [230, 159, 0];
    if (has(data.planes[deadly], cell)) colour = [204, 121, 167];
    if (has(data.planes[closed], cell)) colour = [60, 64, 72];
    if (cuts.some((cut) => has(cut.cells, cell))) colour = [213, 94, 0];
    image.data.set([...colour, 255], 4 * (yOf(cell) * across + xOf(cell)));
  }
  const small = new OffscreenCanvas(across, data.rows);
  small.getContext("2d")?.putImageData(image, 0, 0);
  pen.imageSmoothingEnabled = false;
  pen.drawImage(small, 0, 0, canvas.width, canvas.height);
}

function draw() {
  const step = Number(slider.value);
  const [walker, closed, , status, marks] = data.frames[step];
  element("status").textContent = status;
  if (size === 0) return;
  pen.clearRect(0, 0, canvas.width, canvas.height);
  paintCells(step);
  pen.beginPath();
  data.frames.slice(0, step + 1).forEach(([cell], index) => {
    const isJoined = index > 0 && layerOf(data.frames[index - 1][0]) === layerOf(cell);
    if (cell >= 0) pen[isJoined ? "lineTo" : "moveTo"]((xOf(cell) + 0.5) * unit, (yOf(cell) + 0.5) * unit);
  });
  Object.assign(pen, { strokeStyle: "#0072b2", lineWidth: Math.max(2, unit / 8), lineJoin: "round", textAlign: "center", textBaseline: "middle" });
  pen.stroke();
  data.glyphs.forEach((glyph, cell) => {
    if (unit >= 9 && glyph !== ".") write(cell, glyph, has(data.planes[closed], cell) ? "#bbb" : "#222", 0.5);
  });
  data.cuts.forEach((cut, index) => {
    for (let cell = 0; unit >= 14 && cutBoxes[index].checked && cell < size; cell++) {
      if (has(cut.cells, cell)) write(cell, CUT_MARKS[index % CUT_MARKS.length], "#b34700", 0.36, 0.17 + 0.22 * index, 0.2);
    }
  });
  for (const [cell, mark] of marks) {
    disc(cell, "#f0e442", 0.38);
    write(cell, mark, "#111", 0.45);
  }
  if (walker >= 0) disc(walker, "#0072b2", 0.3);
}

/** @param {number} step */
function go(step) {
  slider.value = String(step);
  draw();
}

let timer = 0;
function togglePlay() {
  if (!timer && slider.value === slider.max) go(0);
  const stride = Math.ceil(data.frames.length / 300);
  const tick = () => (slider.value === slider.max ? togglePlay() : go(Number(slider.value) + stride));
  window.clearInterval(timer);
  timer = timer ? 0 : window.setInterval(tick, Math.max(50, Math.min(400, 8000 / data.frames.length)));
  element("play").textContent = timer ? "Pause" : "Play";
}

document.addEventListener("keydown", (event) => {
  const step = Number(slider.value);
  const target = { ArrowLeft: step - 1, ArrowRight: step + 1, Home: 0, End: data.frames.length }[event.key];
  const isOnControl = event.target instanceof Element && event.target.matches("button, [type=checkbox]");
  if (target !== undefined) go(target);
  else if (event.key === " " && !isOnControl) togglePlay();
  else return;
  event.preventDefault();
});
element("play").addEventListener("click", togglePlay);
slider.addEventListener("input", draw);
element("visited").addEventListener("input", draw);

slider.max = String(data.frames.length - 1);
Object.assign(canvas, { width: across * unit, height: data.rows * unit });
if (size === 0) canvas.remove();
draw();
