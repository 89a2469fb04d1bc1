// What the replay page and the board share. Text from a record is only ever set as textContent.
const [WIDTH, HEIGHT, CUT] = [1440, 1000, 946]; // the picture, and where its board ends and its panels begin
const OUTLINED = /^[ -\u024f…↻↺✓]*$/; // the browser sets text in any other script, with its own fonts
const DASHES = ["", "7 3", "2 3", "10 3 2 3", "4 4", "12 5"];

// `what` is a tag with any classes, as in "p.note".
function add(parent, what, text = "", properties = {}) {
  const [tag, ...classes] = what.split(".");
  const element = parent.appendChild(document.createElement(tag));
  if (classes.length) element.className = classes.join(" ");
  return Object.assign(element, { textContent: text }, properties);
}

const addButton = (parent, text, onclick, classes = "") => add(parent, `button${classes}`, text, { onclick, type: "button" });

function addSvg(parent, tag, attributes = {}, text = "") {
  const element = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return element;
}

function addSeat(parent, name, colour, after = " ") {
  add(parent, "i.swatch").style.background = colour;
  add(parent, "b", `${name}${after}`);
}

// Pictures. drawings.py describes the data.

function paintText(pen, data, [text, x, y, size, colour, bold]) {
  pen.fillStyle = colour;
  if (!OUTLINED.test(text)) {
    const room = [...text].reduce((sum, letter) => sum + data.glyphs[Number(bold)][letter][1], 0);
    pen.font = `${bold ? "bold " : ""}${size}px "DejaVu Sans", Verdana, sans-serif`;
    pen.direction = "ltr";
    return pen.fillText(text, x, y, (room * size) / data.em);
  }
  pen.transform(size / data.em, 0, 0, -size / data.em, x, y);
  for (const letter of text) {
    const [path, advance] = data.glyphs[Number(bold)][letter];
    pen.fill(outline(data, path));
    pen.translate(advance, 0);
  }
}

function paintShape(pen, data, [path, fill, line, lineWidth, x, y, scale, angle, mirror, opacity]) {
  pen.translate(x, y);
  pen.rotate((angle * Math.PI) / 180);
  pen.scale(scale * mirror, scale);
  pen.globalAlpha = opacity;
  if (fill) {
    pen.fillStyle = fill;
    pen.fill(outline(data, path));
  }
  if (line) {
    [pen.strokeStyle, pen.lineWidth] = [line, lineWidth];
    pen.stroke(outline(data, path));
  }
}

const outline = (data, path) => ((data.outlines ??= [])[path] ??= new Path2D(data.paths[path]));

// A layer is { data, marks }.
const layersOf = (data) => data.layers.map((marks) => ({ data, marks: marks.map((mark) => data.marks[mark]) }));

function paint(canvas, scale, layers) {
  const pen = canvas.getContext("2d");
  pen.lineCap = pen.lineJoin = "round";
  for (const { data, marks } of layers) {
    for (const mark of marks) {
      pen.save();
      pen.scale(scale, scale);
      (typeof mark[0] === "string" ? paintText : paintShape)(pen, data, mark);
      pen.restore();
    }
  }
}

function addStage(parent) {
  const scale = devicePixelRatio > 1 ? 2 : 1;
  const sized = (width) => ({ width: scale * width, height: scale * HEIGHT });
  const picture = add(add(parent, "div.stage"), "div.picture");
  const viewport = add(picture, "div.scroller");
  const scroller = add(viewport, "div.panning");
  const board = add(scroller, "div.board");
  const halves = [add(board, "canvas", "", sized(CUT)), add(add(picture, "div.panel"), "canvas", "", sized(WIDTH - CUT))];
  const [whole, backdrop] = [0, 1].map(() => Object.assign(document.createElement("canvas"), sized(WIDTH)));
  const zoom = addButton(viewport, "enlarge", () => enlarge(!isEnlarged()), ".zoom");
  const isEnlarged = () => scroller.classList.contains("is-zoomed");
  // Towards an element on the board, or else its middle.
  function enlarge(isOn, towards) {
    scroller.classList.toggle("is-zoomed", isOn);
    Object.assign(zoom, { textContent: isOn ? "shrink" : "enlarge", ariaLabel: `${isOn ? "shrink" : "enlarge"} the board` });
    const [x, y] = towards ? [towards.offsetLeft, towards.offsetTop] : [board.clientWidth / 2, board.clientHeight / 2];
    scroller.scrollTo(x - scroller.clientWidth / 2, y - scroller.clientHeight / 2);
  }
  enlarge(false);
  const inWords = add(picture, "ul.for-screen-readers", "", { ariaLabel: "the position in words" });
  let painted = []; // the first layer is the same for a whole game
  halves[0].role = "img";
  return {
    board,
    enlarge,
    canEnlarge: () => Boolean(zoom.offsetWidth),
    reveal: () => scroller.scrollIntoView({ block: "nearest" }),
    describe(lines) {
      inWords.replaceChildren();
      for (const line of lines) add(inWords, "li", line);
    },
    show(layers, description) {
      halves[0].ariaLabel = description;
      if (layers.length === painted.length && layers.every((layer, index) => layer === painted[index])) return;
      const [first, ...rest] = layers;
      if (first !== painted[0]) {
        Object.assign(backdrop.getContext("2d"), { fillStyle: "#faf6ec" }).fillRect(0, 0, backdrop.width, backdrop.height);
        paint(backdrop, scale, [first]);
      }
      whole.getContext("2d").drawImage(backdrop, 0, 0);
      paint(whole, scale, rest);
      halves.forEach((half, index) => half.getContext("2d").drawImage(whole, -index * scale * CUT, 0));
      painted = layers;
    },
  };
}

// Moving through a game. `go` takes "first", "back", "forward", "last" or a number.

function addNavigation(parent, go) {
  const nav = add(parent, "nav.row");
  const BUTTONS = { first: ["|<", "the start (Home)"], back: ["<", "back (left arrow)"], forward: [">", "on (right arrow)"], last: [">|", "the end (End)"] };
  for (const [way, [text, title]] of Object.entries(BUTTONS)) {
    Object.assign(addButton(nav, text, () => go(way), `.${way}`), { title, ariaLabel: title });
  }
  const slider = add(nav, "input.slider", "", { type: "range", min: 0, ariaLabel: "position in the game" });
  slider.oninput = () => go(Number(slider.value));
  const where = add(nav, "span.where");
  return {
    nav,
    show(number, last, word) {
      [slider.max, slider.value] = [last, number];
      where.textContent = `${word} ${number} of ${last}`;
    },
  };
}

const WAYS = { ArrowLeft: "back", ArrowRight: "forward", Home: "first", End: "last" };
const reached = (way, number, last) => Math.max(0, Math.min({ first: 0, back: number - 1, forward: number + 1, last }[way] ?? way, last));

function listenToKeys(target, keys, isActive = () => true) {
  target.addEventListener("keydown", (event) => {
    const isTyping = event.target.matches?.("select, textarea, input:not([type=range], [type=checkbox]), dialog *");
    if (!Object.hasOwn(keys, event.key) || !isActive() || isTyping || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault(); // or a slider or button that has the focus would act as well
    event.stopPropagation();
    keys[event.key]();
  });
}

// The account. A step is [round, sentences, topics].

function addAccount(parent, goToStep) {
  const telling = add(parent, "div.telling");
  const tools = add(telling, "div.row");
  const rounds = add(tools, "select.rounds", "", { ariaLabel: "go to a round" });
  rounds.add(Object.assign(new Option("go to a round", ""), { hidden: true }));
  const filter = add(tools, "select.filter", "", { ariaLabel: "show only" });
  const list = add(telling, "div.account");
  const nothing = add(tools, "span.muted.nothing", "nothing of this kind has happened", { hidden: true });
  const [steps, paragraphs] = [[], []];
  let current = null;

  function sift(first = 0) {
    steps.slice(first).forEach(([, , topics], index) => {
      paragraphs[first + index].hidden = Boolean(filter.value) && !topics.includes(filter.value);
    });
    const sections = new Set(paragraphs.slice(Math.max(first - 1, 0)).map(({ parentNode }) => parentNode));
    for (const section of sections) section.hidden = !section.querySelector("p:not([hidden])");
    nothing.hidden = paragraphs.some((paragraph) => !paragraph.hidden);
  }

  function reveal() {
    // scrollIntoView would also scroll a notebook that holds this.
    if (current && !current.hidden) list.scrollTop = current.offsetTop - Math.max(list.clientHeight - current.offsetHeight, 0) / 2;
  }

  new ResizeObserver(reveal).observe(list);
  rounds.onchange = () => rounds.value && goToStep(Number(rounds.value));
  filter.onchange = () => (sift(), reveal());
  tools.onchange = () => parent.closest(".zoogym").focus({ preventScroll: true }); // the keys are for the game again
  return {
    steps,
    paragraphs,
    // The nearest step in that direction that the filter shows, or else the same one.
    beside(step, direction) {
      let other = step + direction;
      while (paragraphs[other]?.hidden) other += direction;
      return paragraphs[other] ? other : step;
    },
    extend(first, fresh, topics) {
      if (!first) {
        const chosen = filter.value;
        filter.replaceChildren(new Option("everything", ""), ...topics.map((topic) => new Option(topic, topic, false, topic === chosen)));
      }
      steps.length = Math.min(first, steps.length);
      for (const paragraph of paragraphs.splice(first)) paragraph.remove();
      while (list.lastChild?.children.length === 1) {
        list.lastChild.remove();
        rounds.lastChild.remove();
      }
      for (const step of fresh) {
        const number = steps.length;
        if (step[0] !== steps.at(-1)?.[0]) {
          add(add(list, "section"), "h2", `round ${step[0]}`);
          rounds.add(new Option(`round ${step[0]}`, number));
        }
        steps.push(step);
        paragraphs.push(add(list.lastChild, "p", step[1].join("\n"), { onclick: () => goToStep(number) }));
      }
      sift(first);
    },
    // The position after a round's last step is in the next `round` already.
    show(step, round = steps[step][0]) {
      current?.removeAttribute("aria-current");
      current = paragraphs[step];
      current.setAttribute("aria-current", "step");
      rounds.value = [...rounds.options].findLast(({ text }) => text === `round ${round}`)?.value ?? "";
      reveal();
    },
  };
}

// The win chances, by step.

// On a low screen it stands at the side, in the place where it is added, as the picture needs the height.
function addChart({ main, aside, onLayout }, goToStep) {
  const box = add(main, "div.judged", "", { hidden: true });
  const place = aside.appendChild(document.createComment(""));
  onLayout((layout) => (layout === "low" ? place.after(box) : main.append(box)));
  const figures = add(box, "p.chances");
  const chart = addSvg(box, "svg");
  const assumption = add(box, "p.muted");
  const MARGIN = { left: 38, right: 30, top: 9, bottom: 18 };
  const ROUND_WIDTH = 96; // from one label to the next, at least
  let shown = null;
  const last = () => shown.chances.length - 1 || 1;
  let [width, height] = [0, 0]; // read once for a drawing, as each reading lays the page out
  const x = (step) => MARGIN.left + ((width - MARGIN.left - MARGIN.right) * step) / last();
  const y = (chance) => MARGIN.top + (height - MARGIN.top - MARGIN.bottom) * (1 - chance);
  const plot = (...what) => addSvg(chart, ...what);

  function draw() {
    if (!shown?.chances.length) return;
    const { chances, costliest = [], colours, steps, step } = shown;
    [width, height] = [chart.clientWidth, chart.clientHeight];
    chart.replaceChildren();
    for (const level of [0, 0.5, 1]) {
      plot("path", { d: `M${x(0)} ${y(level)}H${x(last())}`, stroke: "var(--edge)" });
      plot("text", { x: x(0) - 4, y: y(level) + 4, "text-anchor": "end" }, `${100 * level}%`);
    }
    const parts = width < 500 ? [0, 0.5, 1] : [0, 0.25, 0.5, 0.75, 1];
    let freeFrom = 0;
    for (const part of parts) {
      const [round] = steps[Math.round(part * (chances.length - 1))];
      const start = steps.findIndex((told) => told[0] === round);
      if (x(start) < freeFrom) continue;
      freeFrom = x(start) + ROUND_WIDTH;
      plot("path", { d: `M${x(start)} ${y(1)}V${y(0) + 4}`, stroke: "var(--edge)" });
      plot("text", { x: x(start), y: y(0) + 15, "text-anchor": start ? "middle" : "start" }, `round ${round}`);
    }
    const count = Math.min(chances.length, width); // a point a pixel is enough
    const drawn = Array.from({ length: count }, (_, index) => Math.round((index * (chances.length - 1)) / (count - 1 || 1)));
    colours.forEach((stroke, seat) => {
      const points = drawn.map((at) => `${x(at)},${y(chances[at][seat])}`).join(" ");
      plot("polyline", { class: "lines", fill: "none", stroke, "stroke-width": 2, "stroke-dasharray": DASHES[seat], points });
    });
    plot("path", { d: `M${x(step)} ${y(1)}V${y(0)}`, stroke: "var(--ink)" });
    const placed = [];
    costliest.forEach(({ before, chance }, rank) => {
      const cx = x(before);
      const heights = [0, -1, 1, -2, 2, -3, 3, -4, 4].map((places) => y(chance) + 17 * places);
      const isFree = (height) => height >= y(1) && height <= y(0) && placed.every(([left, top]) => Math.hypot(left - cx, top - height) > 16);
      const cy = heights.find(isFree) ?? y(chance);
      placed.push([cx, cy]);
      plot("circle", { cx, cy, r: 8, fill: "#c62828", stroke: "#fff", "data-rank": rank });
      plot("text", { x: cx, y: cy + 4, fill: "#fff", "text-anchor": "middle", "data-rank": rank }, rank + 1);
    });
  }

  Object.assign(chart, { role: "img", ariaLabel: "the win chances through the game" }).classList.add("chart");
  chart.onclick = ({ target, clientX }) => {
    const part = (clientX - chart.getBoundingClientRect().left - x(0)) / (x(last()) - x(0));
    const rank = target.dataset.rank && Number(target.dataset.rank);
    goToStep(Math.max(0, Math.min(Math.round(part * last()), shown.chances.length - 1)), rank);
  };
  new ResizeObserver(draw).observe(box);
  return {
    show(content) {
      shown = content;
      box.hidden = !content;
      if (!content) return;
      figures.replaceChildren();
      content.chances[content.step]?.forEach((chance, seat) => {
        const entry = add(figures, "span");
        addSeat(entry, content.players[seat], content.colours[seat]);
        entry.append(`${Math.round(100 * chance)}%`);
        figures.append(" ");
      });
      assumption.textContent = content.assumes;
      draw();
    },
  };
}

function layoutFor(width, height) {
  const isOnItsSide = height <= 500 && width > height;
  if (width <= 760 && !isOnItsSide) return "narrow";
  if (width <= 1080) return "medium";
  return height < 760 ? "low" : "wide";
}

function addFrame(parent) {
  const root = add(parent, "div.zoogym", "", { tabIndex: -1 });
  const frame = add(root, "div.frame");
  const listeners = [];
  function arrange() {
    const layout = layoutFor(root.clientWidth, parent === document.body ? innerHeight : Infinity);
    if (!root.clientWidth || layout === root.dataset.layout) return;
    root.dataset.layout = layout;
    for (const listener of listeners) listener(layout);
  }
  new ResizeObserver(() => requestAnimationFrame(arrange)).observe(root);
  addEventListener("resize", arrange);
  arrange();
  const onLayout = (listener) => (listeners.push(listener), listener(root.dataset.layout));
  return { root, main: add(frame, "main"), aside: add(frame, "aside"), onLayout };
}
