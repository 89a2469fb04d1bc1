// The interactive board. It knows no rules: board.py says what can be chosen, and `send` takes a request there.
const BUSY_MILLISECONDS = 40;
const SLOW_MILLISECONDS = 3000;
const MOST_LAYERS = 1500;
const WIDEST_RING = 60;

function addField(parent, text, what, properties = {}) {
  const label = add(parent, "label");
  add(label, "span", text);
  return add(label, what, "", properties);
}

// The choices of a decision, as spots on the board and as buttons. `chosen` is the path of those that are open.
function addChoices(parent, stage, { play, peek, icon }) {
  const rows = add(parent, "div");
  const spots = add(stage.board, "div");
  let [controls, chosen, peeked, wasPeeked] = [null, [], null, false];

  function look(choice) {
    peeked = choice;
    peek((choice?.peek ? choice : chosen.findLast((open) => open.peek))?.peek);
  }

  function activate(choice, depth, event) {
    // A finger cannot hover, so its first tap only shows what a move would do.
    if (choice.move && choice.peek && event.pointerType === "touch" && !wasPeeked) return look(choice);
    if (choice.move) return play([choice.move], event);
    chosen = [...chosen.slice(0, depth), choice];
    render(depth + 1);
    look(null);
  }

  function addChoice(row, choice, depth) {
    const isFace = controls.turns && !depth;
    const button = addButton(choice.spot ? spots : row, "", (event) => activate(choice, depth, event), choice.spot ? ".spot" : "");
    if (choice.icon) icon(add(button, "canvas", "", { width: 100, height: 100 }), choice.icon);
    if (choice.spot || isFace) button.ariaLabel = button.title = choice.label;
    else button.append(choice.label);
    if (choice.spot) {
      const [x, y, radius] = choice.spot;
      Object.assign(button.style, { left: `${(100 * x) / CUT}%`, top: `${(100 * y) / HEIGHT}%`, width: `${(200 * radius) / CUT}%` });
      button.classList.toggle("area", radius > WIDEST_RING);
    }
    button.classList.add("choice", choice.move ? "plays" : "opens", ...(isFace ? ["face"] : []));
    Object.assign(button.dataset, { depth, move: choice.move });
    if (!choice.move) button.ariaPressed = chosen[depth] === choice;
    button.onpointerdown = () => (wasPeeked = peeked === choice);
    button.onpointerenter = ({ pointerType }) => pointerType === "touch" || look(choice);
    button.onpointerleave = ({ pointerType }) => pointerType === "touch" || look(null);
    button.onfocus = () => button.matches(":focus-visible") && look(choice);
    return button;
  }

  function render(focusDepth) {
    const active = parent.getRootNode().activeElement;
    const hadFocus = rows.contains(active) || spots.contains(active);
    rows.replaceChildren();
    spots.replaceChildren();
    const levels = controls ? [controls.choices, ...chosen.map((choice) => choice.children)] : [];
    const buttons = levels.map((choices, depth) => {
      const row = add(rows, "div.row.choices");
      const made = choices.map((choice) => addChoice(row, choice, depth));
      if (controls.turns && !depth && choices.length > 1) addButton(row, `${controls.turns} (R)`, turn);
      row.hidden = !row.children.length;
      return made;
    });
    if (hadFocus) (buttons[focusDepth]?.[0] ?? parent.closest(".zoogym")).focus({ preventScroll: true });
  }

  function turn() {
    if (!controls?.turns) return;
    const place = [...spots.children].indexOf(parent.getRootNode().activeElement);
    chosen = [controls.choices[(controls.choices.indexOf(chosen[0]) + 1) % controls.choices.length]];
    render(1);
    spots.children[place]?.focus({ preventScroll: true });
    if (place < 0) look(null);
  }

  return {
    turn,
    close() {
      if (!controls?.turns) chosen = chosen.slice(0, -1);
      render(chosen.length);
      look(null);
    },
    focus: () => (spots.querySelector("button") ?? rows.querySelector("button"))?.focus({ preventScroll: true }),
    show(fresh) {
      [controls, chosen, peeked] = [fresh, fresh?.turns ? fresh.choices.slice(0, 1) : [], null];
      render(-1);
    },
  };
}

// An offer is [partner, move, questions], and a question is [label, answers, the usual move].
function addOfferForm(parent, play) {
  const box = add(parent, "details.offer");
  add(box, "summary", "make an offer");
  const form = add(box, "form");
  return (offers) => {
    box.hidden = !offers?.length;
    box.open = false;
    form.replaceChildren();
    if (box.hidden) return;
    const fields = add(form, "div.fields");
    const partner = addField(fields, "to", "select", { name: "partner" });
    partner.append(...offers.map(([name, move]) => new Option(name, move)));
    partner.onchange = () => {
      while (fields.children.length > 1) fields.lastChild.remove();
      for (const [name, answers, usual] of offers[partner.selectedIndex][2]) {
        addField(fields, name, "select", { name }).append(...answers.map(([text, move]) => new Option(text, move, false, move === usual)));
      }
    };
    partner.onchange();
    add(form, "button", "send the offer");
    form.onsubmit = (event) => {
      event.preventDefault();
      play([...form.querySelectorAll("select")].map((select) => select.value));
    };
  };
}

function openNewGame(root, forms, view, start) {
  const dialog = add(root, "dialog", "", { onclose: () => dialog.remove() });
  const form = add(dialog, "form");
  add(form, "h2", "A new game");
  const fields = add(form, "div.fields");
  const game = addField(fields, "game", "select", { name: "game" });
  const players = addField(fields, "players", "select", { name: "players" });
  const [seats, options] = [add(fields, "div"), add(fields, "div")];
  const table = addField(fields, "real dice and tiles", "input", { type: "checkbox", name: "table" });
  const position = addField(fields, "position", "textarea", { name: "position", placeholder: "empty, or a position file's text" });
  const problem = add(form, "p.message", "", { role: "alert" });
  const buttons = add(form, "div.row");
  add(buttons, "button", "start");
  addButton(buttons, "cancel", () => dialog.close());

  game.append(...forms.map(({ title, game: name }) => new Option(title, name, false, name === view.game)));
  players.onchange = () => {
    const { agents } = forms[game.selectedIndex];
    const earlier = seats.children.length ? [...seats.querySelectorAll("select")].map(({ value }) => value) : view.seats.map((seat) => (seat.isHuman ? "human" : seat.name));
    seats.replaceChildren();
    for (let seat = 0; seat < Number(players.value); seat++) {
      const usual = [earlier[seat], "champion", "human"].find((name) => agents.includes(name));
      addField(seats, `player ${seat}`, "select", { name: `seat ${seat}` }).append(...agents.map((name) => new Option(name, name, false, name === usual)));
    }
  };
  game.onchange = () => {
    const { most, options: usual } = forms[game.selectedIndex];
    players.replaceChildren(...Array.from({ length: most - 1 }, (_, index) => new Option(index + 2)));
    players.value = Math.min(view.seats.length, most);
    options.replaceChildren();
    for (const [name, value] of Object.entries(usual)) {
      const kind = typeof value === "boolean" ? { type: "checkbox", checked: value } : { value, placeholder: value === "" ? "name=number, …" : "" };
      addField(options, name.replaceAll("_", " "), "input", { name, ...kind });
    }
    players.onchange();
  };
  game.onchange();
  form.onsubmit = async (event) => {
    event.preventDefault();
    const typed = [...options.querySelectorAll("input")].map((input) => [input.name, input.type === "checkbox" ? input.checked : input.value]);
    problem.textContent = await start({
      game: game.value,
      seats: [...seats.querySelectorAll("select")].map(({ value }) => value),
      options: Object.fromEntries(typed),
      table: table.checked,
      position: position.value,
    });
    if (!problem.textContent) dialog.close();
  };
  dialog.showModal();
}

// `idle` is how often it looks for what another tab has done, in milliseconds; 0 for never.
function addBoard(parent, send, idle) {
  const layers = new Map();
  let view = null;
  let [queue, timer, peekKey, peeked, waitingSince, hasPlayed, wanted] = [Promise.resolve(), 0, null, null, 0, false, null];

  const { root, main, aside } = addFrame(parent);
  const stage = addStage(main);
  const navigation = addNavigation(main, go);
  const goToStep = (step) => act({ do: "step", step }, true);
  const chart = addChart(main, goToStep);

  // The tools come first, so that nothing that a move changes can push them under the pointer.
  const tools = add(aside, "div.row.tools");
  const turn = add(aside, "section.turn");
  const prompt = add(turn, "p.prompt", "", { role: "status" });
  const message = add(turn, "p.message", "", { role: "alert" });
  const notice = add(turn, "p.notice", "", { role: "status" });
  const stuck = add(turn, "div.row", "", { hidden: true });
  const retry = addButton(stuck, "try again", () => act({ do: "retry" }));
  addButton(stuck, "play this seat myself", () => act({ do: "take over" }));
  const choices = addChoices(turn, stage, { play, peek, icon: (canvas, key) => paint(canvas, 1, [layers.get(key)]) });
  const note = add(turn, "p.note");
  const notes = add(turn, "div.muted");
  const showOffers = addOfferForm(turn, play);
  addButton(tools, "undo", () => act({ do: "undo" })).title = "take back your last move (U)";
  const redoButton = Object.assign(addButton(tools, "redo", () => act({ do: "redo" })), { title: "put back what undo took (Y)" });
  const hintsButton = Object.assign(addButton(tools, "hints", toggleHints), { title: "win chances and the best moves (H)" });
  const reviewButton = Object.assign(addButton(tools, "review", toggleReview), { title: "find your costliest moves" });
  addButton(tools, "new game", async () => {
    const { forms } = await send({ do: "forms" });
    if (forms) openNewGame(root, forms, view, (game) => act({ do: "new", ...game }, true));
  });
  const hints = add(aside, "div.listed.hints");
  const review = add(aside, "div.listed.review");
  const recent = add(aside, "section");
  const newsTitle = add(recent, "h2");
  const news = add(recent, "p.news");
  const variations = add(aside, "section.variations");
  const lines = add(variations, "div.row.lines");
  const edits = add(variations, "div.row.edits");
  const saved = add(aside, "div.muted.saved");
  const table = add(aside, "details.table");
  add(table, "summary", "players and standings");
  const players = add(table, "div");
  const account = addAccount(aside, goToStep);

  function learn({ drawings }) {
    if (!drawings) return;
    const fresh = layersOf(drawings);
    drawings.keys.forEach((key, index) => layers.has(key) || layers.set(key, fresh[drawings.frames[0][index]]));
  }

  // Requests go one at a time. A move holds only at the position that was seen; with `isAnywhere`, at the latest.
  function act(request, isAnywhere = false) {
    const at = view?.at;
    queue = queue.then(async () => {
      const known = [...(view?.picture ?? [])];
      const have = { known, stamp: view?.stamp, account: view?.account.key, told: account.steps.length };
      const answer = await send({ ...(typeof request === "function" ? request() : request), ...have, at: isAnywhere ? view?.at : at });
      if (answer.error) message.textContent = answer.isStale ? "" : answer.error;
      if (answer.at) show(answer);
      else if (!answer.error && request.do === "look") message.textContent = view.failure || (view.wasLost ? "" : message.textContent);
      if (view) view.wasLost = answer.isLost || (answer.error && request.do === "look");
      showWaiting();
      clearTimeout(timer);
      const wait = answer.isBusy || answer.isStale ? BUSY_MILLISECONDS : idle;
      if (wait && root.isConnected) timer = setTimeout(look, wait);
      return answer.error ?? "";
    });
    return queue;
  }

  const look = () => act({ do: "look" }, true);

  function play(moves, event) {
    if (event?.detail > 1 && hasPlayed) return; // the second click of a double one
    hasPlayed = true;
    act({ do: "play", moves });
  }

  function go(way) {
    const isQueued = wanted !== null;
    wanted = reached(way, wanted ?? view.stop, view.stops);
    if (isQueued) return; // a dragged slider asks only for where it is now
    act(() => {
      const stop = Math.min(wanted, view.stops);
      wanted = null;
      return { do: "stop", stop };
    }, true);
  }

  function toggleHints() {
    act({ do: "hints", on: !view.showsHints }, true);
  }

  function toggleReview() {
    act({ do: "review", on: !view.review?.isOfShownLine }, true);
  }

  async function peek(key) {
    [peekKey, peeked] = [key, null];
    if (key) {
      const at = view.at;
      const answer = await send({ do: "peek", key, at, known: view.picture });
      if (answer.error || key !== peekKey || at !== view.at) return;
      learn(answer);
      peeked = answer;
    }
    draw();
  }

  function draw() {
    const keys = [...(peeked?.picture ?? [...view.picture, ...(view.hints?.marks ?? [])]), ...(peeked?.marks ?? [])];
    stage.show(keys.map((key) => layers.get(key)), view.title);
    note.textContent = peeked?.note ?? "";
  }

  function showWaiting() {
    const isSlow = view?.waitsFor && performance.now() - waitingSince > SLOW_MILLISECONDS;
    stuck.hidden = !(view?.waitsFor && (view.failure || isSlow));
    retry.hidden = !view?.failure;
    if (view?.waitsFor) prompt.textContent = view.failure ? `${view.waitsFor} has not moved` : `${view.waitsFor} is ${isSlow ? "still " : ""}thinking…`;
  }

  function showTurn() {
    const { controls, seats, stop, stops } = view;
    prompt.replaceChildren();
    if (controls?.seat != null) addSeat(prompt, controls.seat, seats[controls.seat].colour, ": ");
    const remark = stop < stops ? " (another move starts a variation)" : "";
    prompt.append(controls ? `${controls.prompt}${remark}` : view.title, view.line ? ` [in variation ${view.line}]` : "");
    choices.show(controls);
    showOffers(controls?.offers);
    notes.replaceChildren();
    for (const text of controls?.notes ?? []) add(notes, "p", text);
    note.hidden = !controls?.choices.some((choice) => choice.peek || choice.children.length);
    newsTitle.textContent = seats.some((seat) => seat.isHuman) ? "Since your last move" : "Lately";
    news.textContent = account.steps.slice(view.since, view.step + 1).flatMap(([, sentences]) => sentences).join("\n");
    recent.hidden = !news.textContent;
    news.scrollTop = news.scrollHeight;
    table.open ||= view.isOver;
  }

  function showAdvice() {
    hintsButton.ariaPressed = view.showsHints;
    hints.replaceChildren();
    for (const { moves, line, figures, colour } of view.hints?.rows ?? []) {
      const button = addButton(hints, "", (event) => play(moves, event));
      add(button, "b", `${line} `);
      button.append(figures);
      button.style.borderLeftColor = colour;
      button.disabled = !view.controls;
    }
    hints.hidden = !hints.children.length;
    reviewButton.ariaPressed = Boolean(view.review?.isOfShownLine);
    review.replaceChildren();
    review.hidden = !view.review;
    if (view.review) {
      const { isDone, moves, seats } = view.review;
      add(review, "h2", !isDone ? "Going through the game…" : moves.length ? "The costliest moves: pick one to try it again" : "No move was clearly costly");
      for (const { text, line, entry } of moves) addButton(review, text, () => act({ do: "entry", line, entry }, true));
      for (const text of seats) add(review, "p.muted", text);
    }
    const colours = view.seats.map((seat) => seat.colour);
    if (view.chances || !view.showsHints) chart.show(view.chances && { ...view, colours, steps: account.steps });
  }

  function showLines() {
    lines.replaceChildren();
    lines.hidden = view.lines.length < 2;
    view.lines.forEach((text, line) => {
      addButton(lines, text, () => act({ do: "entry", line, entry: 2 ** 52 }, true)).ariaPressed = line === view.line;
    });
    edits.replaceChildren();
    if (view.line) addButton(edits, "make this the game", () => act({ do: "promote" }));
    if (view.line) addButton(edits, "delete this variation", () => act({ do: "delete" }));
    if (view.canRestore) addButton(edits, "restore the deleted variation", () => act({ do: "restore" }));
    edits.hidden = !edits.children.length;
    variations.hidden = lines.hidden && edits.hidden;
    redoButton.disabled = !view.canRedo;
    notice.textContent = view.notice;
    saved.textContent = `saved as ${view.saved}`;
    saved.hidden = !view.saved;
  }

  function showTable() {
    players.replaceChildren();
    add(players, "h2", view.isOver ? "The standings" : "If you agreed to stop now");
    for (const text of view.standings) add(players, "p.standing", text);
    view.seats.forEach(({ isHuman, refuses }, seat) => {
      if (!isHuman || !view.hasOffers) return;
      const label = add(add(players, "p"), "label");
      add(label, "input", "", { type: "checkbox", checked: refuses, onchange: () => act({ do: "refuse", seat, on: !refuses }, true) });
      label.append(` player ${seat} refuses all offers`);
    });
  }

  function show(fresh) {
    const hasMoved = fresh.at !== view?.at;
    const active = root.getRootNode().activeElement;
    const followsTurn = active === root || active === document.body || turn.contains(active) || stage.board.contains(active) || hints.contains(active);
    if (layers.size > MOST_LAYERS && hasMoved) for (const key of layers.keys()) view.picture.includes(key) || layers.delete(key);
    learn(fresh);
    view = fresh;
    Object.assign(root.dataset, { at: view.at, game: view.game });
    account.extend(view.account.from, view.account.steps, view.topics);
    message.textContent = view.failure;
    if (hasMoved) {
      [peekKey, peeked, waitingSince] = [null, null, performance.now()];
      showTurn();
      if (followsTurn && root.dataset.usesKeys) choices.focus();
    }
    showAdvice();
    showLines();
    showTable();
    navigation.show(view.stop, view.stops, "move");
    account.show(view.step);
    draw();
  }

  // The second click of a double one is not meant for another control that the first has brought under the pointer.
  let clicked = null;
  function guardClick(event) {
    const control = event.target.closest("button, summary, label, .account p, .chart");
    const name = control && (control.ariaLabel ?? control.textContent);
    if (event.detail <= 1) {
      clicked = name;
      hasPlayed = false;
    } else if (name !== clicked) {
      event.preventDefault();
      event.stopPropagation();
    }
  }

  // While the other end is silent, the board says why and looks it.
  function showSilence(why) {
    root.classList.toggle("is-silent", Boolean(why));
    message.textContent = why ? why(view?.saved) : "";
  }

  root.dataset.lmSuppressShortcuts = "true"; // JupyterLab's
  root.addEventListener("click", guardClick, true);
  root.addEventListener("pointerdown", () => delete root.dataset.usesKeys, true);
  const keyboard = parent === document.body ? window : root;
  keyboard.addEventListener("keydown", () => (root.dataset.usesKeys = "true"), true);
  const letters = { r: choices.turn, u: () => act({ do: "undo" }), y: () => act({ do: "redo" }), h: toggleHints, m: choices.focus };
  listenToKeys(keyboard, {
    ...Object.fromEntries(Object.entries(WAYS).map(([key, way]) => [key, () => go(way)])),
    ...Object.fromEntries(Object.entries(letters).flatMap(([key, action]) => [[key, action], [key.toUpperCase(), action]])),
    Escape: choices.close,
  });
  look();
  return { root, look, showSilence };
}

function servedBoard() {
  async function send(request) {
    try {
      const response = await fetch(location.pathname, { method: "POST", body: JSON.stringify(request) });
      return { ...(await response.json()), isStale: response.status === 409, isLost: response.status === 403 };
    } catch {
      return { error: "The server does not answer. Every move is saved: start it again with zoogym play --browser --resume FILE, and use its new address.", isLost: true };
    }
  }
  addBoard(document.body, send, 1000);
}

function silentKernel(saved) {
  const kept = saved ? ` Every move is saved: play(${JSON.stringify(saved)}) opens this game.` : "";
  return `The kernel does not answer. If it is busy, wait; if it was restarted, run this cell again.${kept}`;
}

function widgetBoard({ model, el }) {
  const waiting = new Map();
  const send = (request) => new Promise((resolve) => {
    const number = Math.random();
    const timer = setTimeout(() => board.showSilence(silentKernel), SLOW_MILLISECONDS);
    waiting.set(number, (answer) => {
      clearTimeout(timer);
      if (board.root.classList.contains("is-silent")) board.showSilence(null);
      resolve(answer);
    });
    try {
      model.send({ number, request });
    } catch {
      // A dead kernel takes no message, and the timer says so.
    }
  });
  const board = addBoard(el, send, 0);
  board.root.style.setProperty("--height", "680px");
  function receive({ number, answer }) {
    waiting.get(number)?.(answer);
    // Another view of this widget has changed the game.
    if (!waiting.delete(number) && answer.at && answer.at !== board.root.dataset.at) board.look();
  }
  model.on("msg:custom", receive);
  model.on("comm_live_update", board.look); // as when the kernel restarts
  return () => {
    model.off("msg:custom", receive);
    model.off("comm_live_update", board.look);
  };
}
