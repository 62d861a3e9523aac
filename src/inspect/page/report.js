// Shows the JSON that report.c writes. Text from it only ever becomes text nodes. The two long
// lists hold just the rows in view, so a kernel's size doesn't slow the page.
"use strict";

const ROW_HEIGHT = 18;
const MOST_SHOWN_CHARACTERS = 2000;
const CHART = {
  left: 40,
  right: 76,
  top: 8,
  bottom: 20
};
const GRAPH = {
  width: 184,
  boxWidth: 88,
  boxHeight: 22,
  pitch: 38
};
const FIGURES = [
  ["instructions", "instructions"],
  ["code_bytes", "bytes"],
  ["vgprs", "VGPRs"],
  ["sgprs", "SGPRs"],
  ["simd", "lanes"],
  ["grfs", "GRFs"],
  ["lds_bytes", "LDS"],
  ["scratch_bytes", "scratch"],
  ["max_waves", "waves"],
];

const byId = id => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const state = {
  kernel: null,
  line: 0,
  place: null,
  source: 0,
  hoveredPlace: null,
  hoveredLine: -1
};

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

function shape(tag, attributes, ...children) {
  const node = document.createElementNS(byId("cfg").namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function fill(parent, children) {
  parent.replaceChildren();
  for (const child of children) parent.append(child);
}

function track(start, length) {
  const bar = element("i", "");
  bar.style.left = `${100 * start}%`;
  bar.style.width = `${100 * length}%`;
  return element("span", "track", bar);
}

const hex = number => number.toString(16);
const baseName = path => path.slice(path.lastIndexOf("/") + 1);
const samePlace = (a, b) => Boolean(a && b) && a[0] === b[0] && a[1] === b[1];

// How many of the sorted numbers are at most `value`.
function countUpTo(sorted, value) {
  let low = 0;
  for (let high = sorted.length; low < high;) {
    const middle = (low + high) >> 1;
    if (sorted[middle] <= value)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

// What follows from a kernel's data.

function countLive(kernel, file) {
  const counts = new Int32Array(kernel.lines.length + 1);
  for (const turns of kernel.ranges.slice(file.first, file.first + file.count))
    turns.forEach((line, index) => {
      counts[line] += index % 2 ? -1 : 1;
    });
  for (let line = 1; line < counts.length; line++) counts[line] += counts[line - 1];
  return counts;
}

function indexKernel(kernel) {
  kernel.lines = kernel.lines.map(
      ([address, text, place, names, written]) => ({address, text, place, names, written}));
  let first = 0;
  for (const file of kernel.files) {
    file.first = first;
    first += file.count;
    file.live = countLive(kernel, file);
    file.peak = file.live.reduce((a, b) => Math.max(a, b));
  }
  kernel.blockStarts = kernel.blocks.map(block => block.first);
  kernel.writers = kernel.ranges.map(() => []);
  kernel.linesAt = new Map();
  kernel.lines.forEach((line, index) => {
    for (const register of line.written) kernel.writers[register].push(index);
    const key = String(line.place);
    if (!kernel.linesAt.has(key)) kernel.linesAt.set(key, []);
    kernel.linesAt.get(key).push(index);
  });
}

const linesAt = place => state.kernel.linesAt.get(String(place)) || [];
const blockOf = line => countUpTo(state.kernel.blockStarts, line) - 1;

// The last line before the chosen one that writes the register. If there is none, the value is
// from the launch (-1), or has come round a loop.
function writerOf(register) {
  const writers = state.kernel.writers[register];
  const isInput = state.kernel.ranges[register][0] === 0;
  return writers[countUpTo(writers, state.line - 1) - 1] ?? (isInput ? -1 : writers[0] ?? -1);
}

function variableIn(register) {
  const writer = state.kernel.lines[writerOf(register)];
  if (!writer) return {text: "(at launch)", isNamed: false};
  const names = (writer.names ?? "_").split(", ");
  const name = names.length === 1            ? names[0] :
      names.length === writer.written.length ? names[writer.written.indexOf(register)] :
                                               "_";
  if (name !== "_") return {text: name, isNamed: true};
  return {
    text: writer.place ? `(line ${writer.place[1]})` : `(at ${hex(writer.address)})`,
    isNamed: false
  };
}

// The source and the assembly.

class List {
  constructor(node, {makeRow, marksOf, onClick, onHover}) {
    Object.assign(this, {node, makeRow, marksOf, count: 0});
    this.spacer = element("div", "");
    this.rows = element("div", "rows");
    node.append(this.spacer, this.rows);
    const indexOf = event => event.target.closest(".row")?.index ?? -1;
    node.addEventListener("scroll", () => this.draw());
    node.addEventListener("click", event => indexOf(event) >= 0 && onClick(indexOf(event)));
    node.addEventListener("mouseover", event => onHover(indexOf(event)));
    node.addEventListener("mouseleave", () => onHover(-1));
  }

  setCount(count) {
    this.count = count;
    this.spacer.style.height = `${count * ROW_HEIGHT}px`;
    this.rows.style.top = "0";
    this.rows.replaceChildren();
  }

  reveal(index) {
    const top = index * ROW_HEIGHT, {scrollTop, clientHeight} = this.node;
    if (top < scrollTop || top + ROW_HEIGHT > scrollTop + clientHeight)
      this.node.scrollTop = top - clientHeight / 2;
    this.draw();
  }

  draw() {
    const first = Math.max(Math.floor(this.node.scrollTop / ROW_HEIGHT) - 8, 0);
    const length =
        Math.min(Math.ceil(this.node.clientHeight / ROW_HEIGHT) + 16, this.count - first);
    this.rows.style.top = `${first * ROW_HEIGHT}px`;
    fill(
        this.rows,
        Array.from(
            {length},
            (_, offset) => Object.assign(this.makeRow(first + offset), {index: first + offset})));
    this.mark();
  }

  mark() {
    for (const row of this.rows.children)
      for (const [name, isOn] of Object.entries(this.marksOf(row.index)))
        row.classList.toggle(name, isOn);
  }
}

const sourceList = new List(byId("source"), {
  makeRow(index) {
    const lines = linesAt([state.source, index + 1]), {live} = state.kernel.files[0];
    const peak = element(
        "span", "count file0",
        lines.length ? lines.reduce((most, line) => Math.max(most, live[line]), 0) : "");
    const text = data.sources[state.source].lines[index].slice(0, MOST_SHOWN_CHARACTERS);
    const row = element(
        "div", lines.length ? "row" : "row unused", element("span", "number", index + 1), peak,
        element("span", "text", text));
    if (lines.length)
      row.title = `${lines.length} instructions, up to ${peak.textContent} live registers`;
    return row;
  },
  marksOf: index => ({
    chosen: samePlace(state.place, [state.source, index + 1]),
    hovered: samePlace(state.hoveredPlace, [state.source, index + 1]),
  }),
  onClick: index => choosePlace([state.source, index + 1]),
  onHover: index => hover(index < 0 ? null : [state.source, index + 1], -1),
});

const assemblyList = new List(byId("assembly"), {
  makeRow(index) {
    const {kernel} = state, line = kernel.lines[index];
    const [, opcode, operands] = line.text.match(/^(\s*(?:\(\S*\)\s*)?\S*)(.*)$/s);
    return element(
        "div", kernel.blockStarts[blockOf(index)] === index ? "row starts-block" : "row",
        element("span", "number", hex(line.address)),
        ...kernel.files.map((file, id) => element("span", `count file${id}`, file.live[index])),
        element("span", "opcode", opcode), operands, element("span", "names", line.names ?? ""));
  },
  marksOf: index => ({
    chosen: index === state.line,
    linked: samePlace(state.place, state.kernel.lines[index].place),
    hovered: index === state.hoveredLine ||
        samePlace(state.hoveredPlace, state.kernel.lines[index].place),
  }),
  onClick: chooseLine,
  onHover: index => hover(state.kernel.lines[index]?.place ?? null, index),
});

function showSource(index) {
  state.source = byId("file").selectedIndex = index;
  const source = data.sources[index];
  source.lines ??= source.text ? source.text.split(/\r\n|\r|\n/) : [];
  sourceList.setCount(source.lines.length);
  sourceList.spacer.replaceChildren(
      source.text ? "" : element("div", "empty", `Give --source ${source.name} to see its text.`));
  sourceList.draw();
}

// The chart.

function chartArea() {
  const {clientWidth, clientHeight} = byId("chart"), {kernel} = state;
  const most = Math.max(...kernel.files.map(file => Math.max(file.allocated, file.peak)), 1);
  const step = kernel.steps.find(candidate => candidate.registers >= kernel.files[0].allocated);
  const top = Math.max(most, step?.registers <= 1.6 * most ? step.registers : 0) * 1.04;
  const width = clientWidth - CHART.left - CHART.right, bottom = clientHeight - CHART.bottom;
  return {
    width,
    bottom,
    top,
    right: CHART.left + width,
    x: line => CHART.left + line / Math.max(kernel.lines.length, 1) * width,
    y: count => bottom - count / top * (bottom - CHART.top),
  };
}

// Where lines outnumber pixels, a column shows the highest of its lines, so no peak is lost.
function drawCounts(context, area, counts, isFilled) {
  const total = state.kernel.lines.length, columns = Math.min(total, Math.floor(area.width));
  context.beginPath();
  context.moveTo(area.x(0), area.bottom);
  for (let column = 0; column < columns; column++) {
    const from = Math.floor(column * total / columns),
          to = Math.floor((column + 1) * total / columns);
    const y = area.y(counts.subarray(from, to).reduce((a, b) => Math.max(a, b)));
    context.lineTo(area.x(from), y);
    context.lineTo(area.x(to), y);
  }
  context.stroke();
  context.lineTo(area.right, area.bottom);
  context.globalAlpha = isFilled ? 0.16 : 0;
  context.fill();
  context.globalAlpha = 1;
}

function drawLevels(context, area, useColour) {
  const {steps, files} = state.kernel;
  const levels =
      steps.filter(step => step.registers <= area.top)
          .map(step => [step.registers, `${step.waves} wave${step.waves > 1 ? "s" : ""}`]);
  if (!(levels.at(-1)?.[0] >= files[0].allocated)) levels.push([files[0].allocated, "allocated"]);
  let lastLabel = -Infinity;
  for (const [registers, label] of levels.reverse()) {
    const y = Math.round(area.y(registers));
    useColour("edge");
    context.fillRect(CHART.left, y, area.width, 1);
    if (y - lastLabel < 11) continue;
    lastLabel = y;
    useColour("faint");
    context.textAlign = "right";
    context.fillText(registers, CHART.left - 6, y + 4);
    context.textAlign = "left";
    context.fillText(label, area.right + 8, y + 4);
  }
}

function drawChart() {
  const canvas = byId("chart"), context = canvas.getContext("2d"), {kernel} = state;
  const area = chartArea(), style = getComputedStyle(canvas);
  const useColour = name => {
    context.fillStyle = context.strokeStyle = style.getPropertyValue(`--${name}`);
  };
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = `11px ${style.fontFamily}`;
  context.lineWidth = 1.4;
  drawLevels(context, area, useColour);
  kernel.files.forEach((file, id) => {
    useColour(id ? "scalar" : "lane");
    drawCounts(context, area, file.live, !id);
  });
  useColour("warn");
  const width = Math.max(area.x(1) - area.x(0), 1);
  for (const line of state.place ? linesAt(state.place) : [])
    context.fillRect(area.x(line), area.bottom + 2, width, 3);
  useColour("ink");
  const x = area.x(state.line + 0.5);
  context.fillRect(x - 0.5, CHART.top, 1, area.bottom - CHART.top);
  context.textAlign = x > area.width * 0.85 ? "right" : x < area.width * 0.15 ? "left" : "center";
  context.fillText(
      kernel.files.map(file => `${file.live[state.line]} ${file.title}`).join(", "), x,
      area.bottom + 16);
}

// The live ranges and the graph.

function rangeRow(file, id, register) {
  const {ranges, lines} = state.kernel, turns = ranges[register];
  const passed = countUpTo(turns, state.line);
  if (passed % 2 === 0) return [];
  const from = turns[passed - 1], to = turns[passed], variable = variableIn(register);
  const row = element(
      "div", `range file${id}`, element("span", "", file.prefix + (register - file.first)),
      element("span", variable.isNamed ? "name" : "name temporary", variable.text),
      track(from / lines.length, (to - from) / lines.length));
  row.title = `Live from ${hex(lines[from].address)} to ${
      hex(lines[to - 1].address)}. Click for its last write.`;
  row.addEventListener("click", () => chooseLine(Math.max(writerOf(register), 0)));
  return [row];
}

function drawRanges() {
  const {files, lines} = state.kernel;
  byId("chosen").textContent = lines.length ? `at ${hex(lines[state.line].address)}` : "";
  byId("ranges").style.setProperty("--now", `${100 * state.line / lines.length}%`);
  fill(
      byId("ranges"),
      files.flatMap(
          (file, id) =>
              Array
                  .from(
                      {length: file.count}, (_, number) => rangeRow(file, id, file.first + number))
                  .flat()));
}

const blockTop = number => 10 + number * GRAPH.pitch;

// Edges that skip ahead bow to the right, and those that go back to the left.
function edgeShapes(from, to, kind) {
  const middle = GRAPH.width / 2;
  if (to === from + 1) {
    const y = blockTop(to);
    return [
      shape("path", {class: kind, d: `M${middle} ${blockTop(from) + GRAPH.boxHeight}V${y - 4}`}),
      shape(
          "polygon",
          {class: kind, points: `${middle},${y} ${middle - 4},${y - 6} ${middle + 4},${y - 6}`})
    ];
  }
  const side = to > from ? 1 : -1, x = middle + side * GRAPH.boxWidth / 2;
  const start = blockTop(from) + GRAPH.boxHeight - 5, end = blockTop(to) + 6, back = x + side * 6;
  const bow = x + side * Math.min(20 + 9 * Math.log2(Math.abs(to - from) + 1), 60);
  return [
    shape("path", {class: kind, d: `M${x} ${start}C${bow} ${start} ${bow} ${end} ${back} ${end}`}),
    shape("polygon", {class: kind, points: `${x},${end} ${back},${end - 4} ${back},${end + 4}`})
  ];
}

function drawGraph() {
  const {blocks} = state.kernel, graph = byId("cfg");
  graph.setAttribute("width", GRAPH.width);
  graph.setAttribute("height", blockTop(blocks.length));
  fill(graph, blocks.flatMap((block, number) => {
    const size = block.end - block.first;
    block.node = shape(
        "g", {}, shape("title", {}, `${size} instructions`), shape("rect", {
          x: (GRAPH.width - GRAPH.boxWidth) / 2,
          y: blockTop(number),
          rx: 5,
          width: GRAPH.boxWidth,
          height: GRAPH.boxHeight
        }),
        shape("text", {x: GRAPH.width / 2, y: blockTop(number) + 15}, `B${number} · ${size}`));
    block.node.addEventListener("click", () => chooseLine(block.first));
    return [
      block.node,
      ...block.succs.flatMap(to => edgeShapes(number, to, block.divergent ? "divergent" : ""))
    ];
  }));
}

function markBlock() {
  const number = blockOf(state.line), frame = byId("cfg").parentNode, top = blockTop(number);
  byId("cfg").querySelector(".chosen")?.classList.remove("chosen");
  state.kernel.blocks[number]?.node.classList.add("chosen");
  if (top < frame.scrollTop || top + GRAPH.boxHeight > frame.scrollTop + frame.clientHeight)
    frame.scrollTop = top - frame.clientHeight / 2;
}

// The findings.

function placeButton(place) {
  if (!place) return "";
  const button = element("button", "place", `line\u00a0${place[1]}`);
  button.title = `${data.sources[place[0]].name}:${place[1]}`;
  button.addEventListener("click", () => choosePlace(place));
  return button;
}

// Findings of one topic share a card, unless they have tables.
function drawFindings() {
  const cards = [];
  let open = null;
  for (const {topic, text, place, shares} of state.kernel.findings) {
    if (topic !== open || shares.length)
      cards.push(element("div", `card ${topic}`, element("h3", "", topic)));
    open = shares.length ? null : topic;
    cards.at(-1).append(element("p", "", text, " ", placeButton(place)));
    for (const share of shares)
      cards.at(-1).append(element(
          "div", "share", element("b", "", share.count), element("span", "", share.text),
          track(0, share.count / shares[0].count), placeButton(share.place)));
  }
  fill(byId("findings"), cards);
}

// Choosing.

function hover(place, line) {
  Object.assign(state, {hoveredPlace: place, hoveredLine: line});
  sourceList.mark();
  assemblyList.mark();
}

function choose(line, place) {
  Object.assign(state, {line, place});
  if (place && place[0] !== state.source) showSource(place[0]);
  if (place) sourceList.reveal(place[1] - 1);
  sourceList.mark();
  assemblyList.reveal(line);
  drawChart();
  drawRanges();
  markBlock();
}

function chooseLine(line) {
  const {lines} = state.kernel, inside = Math.max(Math.min(line, lines.length - 1), 0);
  choose(inside, lines[inside]?.place ?? null);
}

// Choosing a place again goes on to its next run of instructions.
function choosePlace(place) {
  const starts = linesAt(place).filter((line, index, all) => all[index - 1] !== line - 1);
  const next = samePlace(place, state.place) ? countUpTo(starts, state.line) % starts.length : 0;
  choose(starts[next] ?? state.line, place);
}

function chooseKernel(index) {
  const kernel = state.kernel = data.kernels[index];
  if (!kernel.linesAt) indexKernel(kernel);
  document.title = `${kernel.name} · Cruller report`;
  fill(
      byId("figures"),
      FIGURES.filter(([key]) => key in kernel)
          .map(
              ([key, title]) => element(
                  "div", "", element("dt", "", title),
                  element("dd", "", kernel[key].toLocaleString("en")))));
  fill(
      byId("legend"),
      kernel.files.map(
          (file, id) => element(
              "span", `file${id}`, `━ ${file.title}: at most ${file.peak} of ${file.allocated}`)));
  drawFindings();
  drawGraph();
  assemblyList.setCount(kernel.lines.length);
  if (data.sources.length) showSource(state.source);
  chooseLine(kernel.files[0].live.indexOf(kernel.files[0].peak));
}

function setTheme(isDark) {
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
  byId("theme").textContent = isDark ? "Light" : "Dark";
  if (state.kernel) drawChart();
}

function followPointer(event) {
  if (event.buttons & 1)
    chooseLine(
        Math.floor((event.offsetX - CHART.left) / chartArea().width * state.kernel.lines.length));
}

function start() {
  const darkness = matchMedia("(prefers-color-scheme: dark)");
  setTheme(darkness.matches);
  darkness.addEventListener("change", () => setTheme(darkness.matches));
  byId("theme").addEventListener(
      "click", () => setTheme(document.documentElement.dataset.theme !== "dark"));
  byId("subject").textContent = `${baseName(data.name)} for ${data.target}`;
  fill(byId("kernel"), data.kernels.map(kernel => new Option(kernel.name)));
  fill(
      byId("file"),
      data.sources.map(
          source => Object.assign(new Option(baseName(source.name)), {title: source.name})));
  byId("file").hidden = !data.sources.length;
  if (!data.sources.length)
    sourceList.spacer.append(
        element("div", "empty", "This binary has no line table. Build it with -g."));
  byId("kernel").addEventListener("change", event => chooseKernel(event.target.selectedIndex));
  byId("file").addEventListener("change", event => showSource(event.target.selectedIndex));
  byId("chart").addEventListener("pointerdown", followPointer);
  byId("chart").addEventListener("pointermove", followPointer);
  byId("assembly").addEventListener("keydown", event => {
    const step = {ArrowDown: 1, ArrowUp: -1}[event.key];
    if (!step) return;
    event.preventDefault();
    chooseLine(state.line + step);
  });
  addEventListener("resize", () => choose(state.line, state.place));
  chooseKernel(0);
}

start();
