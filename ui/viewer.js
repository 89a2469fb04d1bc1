// The replay page. page.py describes the data. Text from a record is only ever set as textContent.
const byId = (id) => document.getElementById(id);
const bytes = Uint8Array.from(atob(byId("packed").textContent), (letter) => letter.charCodeAt(0));
const data = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();

const STEP_MILLISECONDS = 600;
const DASHES = ["", "7 3", "2 3", "10 3 2 3", "4 4", "12 5"];
const lastStep = data.steps.length - 1;
let current = 0;
let timer = null;

function add(parent, tag, text = "") {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  return element;
}

// The picture.

const board = byId("board");
const [width, height] = [board.width, board.height];
const zoom = devicePixelRatio > 1 ? 2 : 1;
[board.width, board.height] = [zoom * width, zoom * height];
const outlines = [];
const outline = (index) => (outlines[index] ??= new Path2D(data.paths[index]));

function paintText(pen, [text, x, y, size, colour, bold]) {
  pen.transform(size / data.em, 0, 0, -size / data.em, x, y);
  pen.fillStyle = colour;
  for (const letter of text) {
    const [path, advance] = data.glyphs[Number(bold)][letter];
    pen.fill(outline(path));
    pen.translate(advance, 0);
  }
}

function paintShape(pen, [path, fill, line, lineWidth, x, y, scale, angle, mirror, opacity]) {
  pen.translate(x, y);
  pen.rotate((angle * Math.PI) / 180);
  pen.scale(scale * mirror, scale);
  pen.globalAlpha = opacity;
  if (fill) {
    pen.fillStyle = fill;
    pen.fill(outline(path));
  }
  if (line) {
    [pen.strokeStyle, pen.lineWidth] = [line, lineWidth];
    pen.stroke(outline(path));
  }
}

function paint(pen, layers) {
  pen.lineCap = pen.lineJoin = "round";
  for (const mark of layers.flatMap((layer) => data.layers[layer]).map((index) => data.marks[index])) {
    pen.save();
    pen.scale(zoom, zoom);
    (typeof mark[0] === "string" ? paintText : paintShape)(pen, mark);
    pen.restore();
  }
}

const backdrop = board.cloneNode();
paint(backdrop.getContext("2d"), data.frames[0].slice(0, 1));

// The account.

const account = byId("account");
const paragraphs = data.steps.map(([round, sentences], step) => {
  if (step === 0 || round !== data.steps[step - 1][0]) add(add(account, "section"), "h2", `round ${round}`);
  const paragraph = add(account.lastChild, "p", sentences.join("\n"));
  paragraph.onclick = () => show(step);
  return paragraph;
});
data.names.forEach((name, seat) => {
  if (!name) return;
  const item = add(byId("seats"), "li");
  add(item, "b", `player ${seat} `).style.color = data.colours[seat];
  add(item, "span", name);
});

// The judge's chart and verdicts.

const chart = byId("chart");
const MARGIN = { left: 36, right: 100, top: 10, bottom: 18 };
const chartX = (step) => MARGIN.left + ((chart.clientWidth - MARGIN.left - MARGIN.right) * step) / (lastStep || 1);
const chartY = (chance) => MARGIN.top + (chart.clientHeight - MARGIN.top - MARGIN.bottom) * (1 - chance);

function plot(tag, attributes, text = "") {
  const element = chart.appendChild(document.createElementNS(chart.namespaceURI, tag));
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return element;
}

function drawChart() {
  const { chances, costliest, judge } = data.judgement;
  const right = chartX(lastStep || 1);
  chart.replaceChildren();
  for (const level of [0, 0.5, 1]) {
    plot("path", { d: `M${chartX(0)} ${chartY(level)}H${right}`, stroke: "#d9d3c4" });
    plot("text", { x: chartX(0) - 4, y: chartY(level) + 4, "text-anchor": "end" }, `${100 * level}%`);
  }
  for (const step of new Set([0, 0.25, 0.5, 0.75, 1].map((part) => Math.round(part * lastStep)))) {
    plot("text", { x: chartX(step), y: chartY(0) + 14, "text-anchor": "middle" }, `round ${data.steps[step][0]}`);
  }
  data.colours.forEach((stroke, seat) => {
    const look = { fill: "none", stroke, "stroke-width": 2, "stroke-dasharray": DASHES[seat] };
    plot("polyline", { ...look, points: chances.map(([step, seats]) => `${chartX(step)},${chartY(seats[seat])}`).join(" ") });
    plot("path", { ...look, d: `M${right + 16} ${MARGIN.top + 17 * seat + 4}h28` });
    plot("text", { x: right + 48, y: MARGIN.top + 17 * seat + 8 }, `player ${seat}`);
  });
  plot("path", { id: "cursor", d: `M${chartX(current)} ${chartY(1)}V${chartY(0)}`, stroke: "#22272e" });
  costliest.forEach(({ step, chance }, rank) => {
    const [x, y] = [chartX(step), chartY(chance)];
    plot("circle", { cx: x, cy: y, r: 8, fill: "#c62828", stroke: "#fff", "data-step": step });
    plot("text", { x, y: y + 4, fill: "#fff", "text-anchor": "middle", "data-step": step }, rank + 1);
  });
  const [, nearest] = chances.findLast(([step]) => step <= current) ?? chances[0];
  const shares = nearest.map((chance, seat) => `player ${seat} ${Math.round(100 * chance)}%`);
  byId("chances").textContent = `win chances by ${judge}: ${shares.join(", ")}`;
}

if (data.judgement) {
  const { costliest } = data.judgement;
  byId("judged").hidden = byId("verdict").hidden = false;
  byId("verdict").firstChild.textContent = costliest.length ? "The costliest moves" : "No move was clearly costly";
  for (const { step, text } of costliest) {
    add(byId("costliest"), "li", text).onclick = () => show(step);
    paragraphs[step].className = "costly";
    add(paragraphs[step], "b", text.replace(/^round \d+: /, ""));
  }
  chart.onclick = ({ target, clientX }) => {
    const part = (clientX - chart.getBoundingClientRect().left - chartX(0)) / (chartX(lastStep || 1) - chartX(0));
    show(Number(target.dataset.step ?? Math.round(part * lastStep)));
  };
  addEventListener("resize", drawChart);
}

// Moving about.

function show(step) {
  paragraphs[current].removeAttribute("aria-current");
  current = Math.max(0, Math.min(step, lastStep));
  const pen = board.getContext("2d");
  pen.drawImage(backdrop, 0, 0);
  paint(pen, data.frames[current].slice(1));
  board.ariaLabel = data.steps[current][1].join("; ");
  byId("slider").value = current;
  byId("where").textContent = `step ${current} of ${lastStep}`;
  paragraphs[current].setAttribute("aria-current", "step");
  // scrollIntoView would also scroll a notebook that holds this page.
  const offset = paragraphs[current].getBoundingClientRect().top - account.getBoundingClientRect().top;
  account.scrollTop += offset - account.clientHeight / 2;
  if (data.judgement) drawChart();
  if (timer && current === lastStep) togglePlay();
}

function togglePlay() {
  if (!timer && current === lastStep) show(0);
  timer = timer ? clearInterval(timer) : setInterval(() => show(current + 1), STEP_MILLISECONDS);
  byId("play").textContent = timer ? "pause" : "play";
}

function roundStart(step) {
  const round = data.steps[Math.max(step, 0)][0];
  return data.steps.findIndex(([other]) => other === round);
}

function nextRound() {
  const step = data.steps.findIndex(([round]) => round > data.steps[current][0]);
  return step < 0 ? lastStep : step;
}

const KEYS = {
  ArrowLeft: () => show(current - 1),
  ArrowRight: () => show(current + 1),
  ArrowUp: () => show(roundStart(current - 1)),
  ArrowDown: () => show(nextRound()),
  Home: () => show(0),
  End: () => show(lastStep),
  " ": togglePlay,
};
addEventListener("keydown", (event) => {
  const pressesButton = event.key === " " && event.target.tagName === "BUTTON";
  if (!Object.hasOwn(KEYS, event.key) || pressesButton || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault(); // or a slider that has the focus would move as well
  KEYS[event.key]();
});
const BUTTONS = { first: "Home", back: "ArrowLeft", play: " ", forward: "ArrowRight", last: "End" };
for (const [id, key] of Object.entries(BUTTONS)) byId(id).onclick = KEYS[key];
byId("slider").max = lastStep;
byId("slider").oninput = (event) => show(Number(event.target.value));
show(0);
