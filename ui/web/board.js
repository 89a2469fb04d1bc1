// The interactive board. It knows no rules: board.py says what can be chosen, and `send` takes a request there.
const BUSY_MILLISECONDS = 40;
const SLOW_MILLISECONDS = 3000;
const MOST_LAYERS = 1500;
const USUAL_THRESHOLD = 5;

// `idle` is how often it looks for what another tab has done, in milliseconds; 0 for never.
function addBoard(parent, send, idle) {
  const layers = new Map();
  const chances = []; // by step
  let view = null;
  let [queue, timer, peekKey, peeked, waitingSince, hasPlayed, wanted] = [Promise.resolve(), 0, null, null, 0, false, null];

  let [hasAsked, isAsking, editedPicture, shownChoices] = [false, false, null, ""];

  const frame = addFrame(parent);
  const { root, main, aside } = frame;
  const stage = addStage(main);
  const navigation = addNavigation(main, go);
  const goToStep = (step) => act({ do: "step", step }, true);
  const icon = (canvas, key) => paint(canvas, 1, [layers.get(key)]);

  // The tools come first, so that nothing that a move changes can push them under the pointer.
  const tools = add(aside, "div.row.tools");
  const turn = add(aside, "section.turn");
  const goal = add(turn, "p.muted.goal");
  const banner = add(turn, "div.banner");
  const lessons = addLessons(root, turn, { act, draw, dropPreview: () => choices.dropPreview() });
  const prompt = add(turn, "p.prompt", "", { role: "status" });
  const standing = add(turn, "p.purse");
  const message = add(turn, "p.message", "", { role: "alert" });
  const notice = add(turn, "p.notice", "", { role: "status" });
  const stuck = add(turn, "div.row", "", { hidden: true });
  const retry = addButton(stuck, "try again", () => act({ do: "retry" }));
  addButton(stuck, "play this seat myself", () => act({ do: "take over" }));
  const choices = addChoices(turn, stage, { play, peek, icon });
  const note = add(turn, "p.note");
  const notes = add(turn, "div.muted");
  const showOffers = addOfferForm(turn, play);
  const amend = addButton(add(turn, "div.row"), "amend the position", amendPosition);
  addButton(tools, "undo", () => act({ do: "undo" })).title = "take back your last move (U)";
  const redoButton = Object.assign(addButton(tools, "redo", () => act({ do: "redo" })), { title: "put back what undo took (Y)" });
  const hintsButton = Object.assign(addButton(tools, "hints", toggleHints), { title: "win chances and the best moves (H)" });
  const reviewButton = Object.assign(addButton(tools, "review", toggleReview), { title: "find your costliest moves" });
  const tutorButton = Object.assign(addButton(tools, "tutor", toggleTutor), { title: "stop a costly move before it is played" });
  addButton(tools, "progress", () => act({ do: "progress", on: true }, true)).title = "your saved games, and drills from them";
  addButton(tools, "rules", () => openRules(root, view.guide));
  addButton(tools, "new game", askForGame);
  const hints = add(aside, "div.listed.hints");
  const chart = addChart(frame, (step, rank) => (rank === undefined ? goToStep(step) : tryAgain(view.review.moves[rank])));
  const review = add(aside, "div.listed.review");
  const recent = add(aside, "section.recent");
  const newsTitle = add(recent, "h2");
  const news = add(recent, "p.news");
  const variations = add(aside, "section.variations");
  const lines = add(variations, "div.row.lines");
  const edits = add(variations, "div.row.edits");
  const saved = add(aside, "div.muted.saved");
  const table = add(aside, "details.table");
  add(table, "summary", "players and standings");
  const players = add(table, "div");
  const settings = add(aside, "details.settings");
  add(settings, "summary", "names and settings");
  const names = addNames(settings, (seat, name) => act({ do: "rename", seat, name }, true));
  const preferences = add(settings, "div.fields");
  const threshold = addField(preferences, "the tutor stops a loss of, in points", "input", { type: "number", name: "threshold", min: 0.1, step: "any", value: USUAL_THRESHOLD });
  threshold.onchange = () => act({ do: "tutor", threshold: Number(threshold.value) }, true);
  const notation = addField(preferences, "hints in notation too", "input", { type: "checkbox", name: "notation", onchange: () => showAdvice() });
  const account = addAccount(aside, goToStep);
  const cancel = () => act({ do: "cancel editing" }, true);
  const editor = addEditor(aside, stage, { ask, show: showEdited, icon, start, cancel, leave: () => showEdited(null) });

  function learn({ drawings }) {
    if (!drawings) return;
    const fresh = layersOf(drawings);
    drawings.keys.forEach((key, index) => layers.has(key) || layers.set(key, fresh[drawings.frames[0][index]]));
  }

  // For what changes nothing on the board.
  async function ask(request) {
    const answer = await send(request);
    learn(answer);
    return answer;
  }

  // Requests go one at a time. A move holds only at the position that was seen; with `isAnywhere`, at the latest.
  function act(request, isAnywhere = false) {
    if (request.do !== "look") names.takeTyped();
    const at = view?.at;
    queue = queue.then(async () => {
      const known = [...(view?.picture ?? [])];
      const have = { known, stamp: view?.stamp, account: view?.account.key, told: account.steps.length, charted: chances.length };
      const answer = await send({ ...(typeof request === "function" ? request() : request), ...have, at: isAnywhere ? view?.at : at });
      if (answer.error && !["new", "resume", "rename"].includes(request.do)) message.textContent = answer.isStale ? "" : answer.error;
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

  function toggleTutor() {
    act({ do: "tutor", threshold: view.lessons.tutor ? null : Number(threshold.value) }, true);
  }

  function start(game) {
    return act({ do: "new", ...game }, true);
  }

  async function askForGame() {
    if (isAsking) return;
    isAsking = true;
    const answer = await send({ do: "forms" });
    isAsking = false;
    const resume = (file) => act({ do: "resume", file }, true);
    if (answer.forms) openNewGame(root, answer, view, { ask, start, resume, setUp: editor.open });
  }

  async function amendPosition() {
    const seats = view.seats.map(({ isHuman, agent }) => (isHuman ? "human" : agent));
    const asked = { game: view.game, seats, names: view.seats.map(({ givenName }) => givenName), table: view.isTable };
    message.textContent = await editor.open(asked);
  }

  function showEdited(picture, game = view.game) {
    editedPicture = picture;
    root.dataset.game = game;
    root.classList.toggle("is-editing", Boolean(picture));
    choices.show(picture ? null : view.controls);
    draw();
  }

  async function tryAgain({ line, entry }) {
    await act({ do: "try", line, entry }, true);
    stage.reveal();
  }

  async function peek(key, isTapped = false) {
    [peekKey, peeked] = [key, null];
    if (key) {
      const at = view.at;
      const answer = await ask({ do: "peek", key, at, known: view.picture });
      if (answer.error || key !== peekKey || at !== view.at) return;
      peeked = { ...answer, note: `${isTapped ? "Not played yet: tap again to play it. Shown: " : ""}${answer.note}` };
    }
    draw();
  }

  function draw() {
    const marks = lessons.marks() ?? view.hints?.marks ?? view.review?.marks ?? [];
    const keys = editedPicture ?? [...(peeked?.picture ?? [...view.picture, ...marks]), ...(peeked?.marks ?? [])];
    stage.show(keys.map((key) => layers.get(key)), editedPicture ? "the position that is being set up" : view.title);
    stage.describe(editedPicture ? [] : view.guide.holdings);
    note.textContent = peeked?.note ?? "";
  }

  function showWaiting() {
    const isSlow = view?.waitsFor && performance.now() - waitingSince > SLOW_MILLISECONDS;
    stuck.hidden = !(view?.waitsFor && (view.failure || isSlow));
    retry.hidden = !view?.failure;
    if (view?.waitsFor) prompt.textContent = view.failure ? `${view.waitsFor} has not moved` : `${view.waitsFor} is ${isSlow ? "still " : ""}thinking…`;
  }

  function showTurn(hasMoved) {
    const { controls, seats, stop, stops } = view;
    prompt.replaceChildren();
    if (controls?.seat != null) addSeat(prompt, seats[controls.seat].name, seats[controls.seat].colour, ": ");
    let remark = "";
    if (stop < stops) remark = view.wouldCorrect ? " (another entry corrects the game)" : " (another move starts a variation)";
    else if (view.waiting) remark = " (then the later entries are played again, as far as they apply)";
    prompt.append(controls ? `${controls.prompt}${remark}` : view.title);
    goal.textContent = `${view.guide.aim} It is ${view.guide.clocks}.`;
    goal.hidden = view.isOver;
    standing.textContent = controls?.standing ?? "";
    // Buttons that are made anew between a press and its release would lose the click.
    const choosable = JSON.stringify([view.at, controls?.choices]);
    if (!editedPicture && choosable !== shownChoices) choices.show(controls);
    shownChoices = choosable;
    showOffers(controls?.offers, hasMoved);
    amend.hidden = !view.canAmend;
    notes.replaceChildren();
    for (const text of controls?.notes ?? []) add(notes, "p", text);
    note.hidden = !controls?.choices.some((choice) => choice.peek || choice.children.length);
    newsTitle.textContent = seats.some((seat) => seat.isHuman) ? "Since your last move" : "Lately";
    news.replaceChildren();
    for (const [, sentences] of account.steps.slice(view.since, view.step + 1)) for (const text of sentences) add(news, "span", text);
    news.scrollTop = 0;
    recent.classList.toggle("is-empty", !news.children.length);
    table.open ||= view.isOver;
  }

  function addHint({ moves, line, notation: engineWords, icon: key, figures, reason, colour, heading }) {
    if (heading) add(hints, "h2", heading);
    const button = addButton(hints, "", (event) => play(moves, event));
    if (key) icon(add(button, "canvas", "", { width: 100, height: 100 }), key);
    const [first, ...rest] = line.split("; ");
    add(button, "b", first);
    button.append(`${["", ...rest].join("; ")}${notation.checked ? ` [${engineWords}]` : ""}: ${figures}. `);
    add(button, "i.reason", reason);
    button.style.borderLeftColor = colour;
    button.disabled = !view.controls;
    button.onpointerenter = ({ pointerType }) => pointerType === "touch" || moves.length > 1 || peek(moves[0]);
    button.onpointerleave = () => peek(null);
  }

  function showReview({ isDone, moves, seats }) {
    const heading = add(review, "div.row.heading");
    add(heading, "h2", !isDone ? "Going through the game…" : moves.length ? "The costliest moves: pick one to try it again" : "No move was clearly costly");
    addButton(heading, "close", () => act({ do: "review", on: false }, true), ".close");
    moves.forEach((move, rank) => addButton(review, `${rank + 1}. ${move.text}`, () => tryAgain(move), ".costly"));
    for (const text of seats) add(review, "p.muted", text);
  }

  function showAdvice() {
    hintsButton.ariaPressed = view.showsHints;
    hints.replaceChildren();
    view.hints?.rows.forEach(addHint);
    if (view.showsHints && view.controls && !view.chances) add(hints, "p.muted.pending", "weighing the moves…");
    hints.hidden = !hints.children.length;
    reviewButton.ariaPressed = Boolean(view.review?.isOfShownLine);
    review.replaceChildren();
    review.hidden = !view.review;
    if (view.review) showReview(view.review);
    tutorButton.ariaPressed = Boolean(view.lessons.tutor);
    if (view.lessons.tutor && root.getRootNode().activeElement !== threshold) threshold.value = view.lessons.tutor;
    lessons.show(view.lessons);
    const costliest = view.review?.isOfShownLine ? view.review.moves : [];
    const seats = { colours: view.seats.map((seat) => seat.colour), players: view.seats.map((seat) => seat.name) };
    if (view.chances || !(view.showsHints || view.review)) chart.show(view.chances && { ...view, ...seats, chances, costliest, steps: account.steps });
  }

  function showLines() {
    lines.replaceChildren();
    lines.hidden = view.lines.length < 2;
    view.lines.forEach((text, line) => {
      addButton(lines, text, () => act({ do: "entry", line, entry: 2 ** 52 }, true)).ariaPressed = line === view.line;
    });
    banner.replaceChildren();
    banner.hidden = !view.line;
    if (view.line) add(banner, "p", `You are in ${view.lines[view.line]}`);
    if (view.line) addButton(banner, "back to the game", () => act({ do: "entry", line: 0, entry: 2 ** 52 }, true));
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
    view.seats.forEach(({ name, isHuman, refuses }, seat) => {
      if (!isHuman || !view.hasOffers) return;
      const label = add(add(players, "p"), "label");
      add(label, "input", "", { type: "checkbox", checked: refuses, onchange: () => act({ do: "refuse", seat, on: !refuses }, true) });
      label.append(` ${name} refuses all offers`);
    });
  }

  function show(fresh) {
    const hasMoved = fresh.at !== view?.at;
    const isRenamed = JSON.stringify(fresh.seats) !== JSON.stringify(view?.seats);
    const active = root.getRootNode().activeElement;
    const hadFocus = root.contains(active);
    const followsTurn = active === root || active === document.body || turn.contains(active) || stage.board.contains(active) || hints.contains(active);
    if (layers.size > MOST_LAYERS && hasMoved) for (const key of layers.keys()) editedPicture || view.picture.includes(key) || layers.delete(key);
    learn(fresh);
    view = fresh;
    Object.assign(root.dataset, { at: view.at, game: view.game });
    account.extend(view.account.from, view.account.steps, view.topics);
    chances.length = Math.min(chances.length, view.chancesFrom ?? view.account.from);
    for (const seats of view.chances ?? []) chances.push(seats);
    message.textContent = view.failure;
    if (hasMoved) [peekKey, peeked, waitingSince] = [null, null, performance.now()];
    if (hasMoved || isRenamed) showTurn(hasMoved);
    if (hasMoved && followsTurn && root.dataset.usesKeys) choices.focus();
    showAdvice();
    showLines();
    showTable();
    names.show(view.at.split("-")[0], view.seats);
    navigation.show(view.stop, view.stops, "move");
    account.show(view.step, view.round);
    draw();
    // A button that was replaced has lost the focus, and in a notebook the keys would go to the cell.
    if (hadFocus && !root.contains(root.getRootNode().activeElement)) root.focus({ preventScroll: true });
    if (view.editing && !hasAsked) editor.open(view.editing);
    else if (view.asksForGame && !hasAsked) askForGame();
    hasAsked = true;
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
  const keys = {
    ...Object.fromEntries(Object.entries(WAYS).map(([key, way]) => [key, () => go(way)])),
    ...Object.fromEntries(Object.entries(letters).flatMap(([key, action]) => [[key, action], [key.toUpperCase(), action]])),
    ArrowUp: () => act({ do: "round", on: false }, true),
    ArrowDown: () => act({ do: "round", on: true }, true),
  };
  listenToKeys(keyboard, keys, () => !editor.isOpen());
  listenToKeys(keyboard, { Escape: () => (editor.isOpen() ? editor.closeChoice() : choices.close()) });
  look();
  return { root, look, showSilence };
}

