// The board's dialogs: a new game, and the rules.
const USUAL_OPPONENT = "level(3)";
const SEAT_WORDS = { human: "a person", "level(1)": "level 1, a child's", "level(8)": "level 8, champion-2" };

function addDialog(root, title, onclose = () => {}) {
  root.querySelector("dialog[open]")?.close(); // so a double click leaves one
  const dialog = add(root, "dialog", "", { ariaLabel: title });
  dialog.onclose = () => {
    dialog.remove();
    onclose();
  };
  add(dialog, "h2", title);
  return dialog;
}

function openRules(root, { aim, rules }) {
  const dialog = addDialog(root, "The rules in short");
  add(add(dialog, "p"), "b", aim);
  const list = add(dialog, "ul.rules");
  for (const rule of rules) add(list, "li", rule);
  addButton(dialog, "close", () => dialog.close());
  dialog.showModal();
  dialog.scrollTop = 0;
}

function addOption(parent, { name, value, label: words, choices, usual, for_first_game: suggested }) {
  const label = suggested === null ? words : `${words} (a full game: ${usual})`;
  if (choices.length) return addField(parent, label, "select", { name }).append(...choices.map(([choice, words]) => new Option(words, choice, false, choice === value)));
  const kinds = { boolean: { type: "checkbox", checked: value }, number: { value, inputMode: "numeric" }, string: { value, placeholder: "name=number, …" } };
  addField(parent, label, "input", { name, ...kinds[typeof value] });
}

function addUnfinished(dialog, unfinished, resume) {
  const section = add(dialog, "section.unfinished");
  dialog.prepend(section);
  add(section, "h2", "Play on with an unfinished game");
  const list = add(section, "div.listed");
  const problem = add(section, "p.message", "", { role: "alert" });
  for (const { file, words } of unfinished) {
    addButton(list, words, async () => (problem.textContent = await resume(file)) || dialog.close()).title = file;
  }
}

// `start` and `setUp` take the game as a request names it. They and `resume` give what is wrong, if anything.
function openNewGame(root, { forms, unfinished, folder }, view, { ask, start, setUp, resume }) {
  const dialog = addDialog(root, "A new game");
  if (unfinished.length) addUnfinished(dialog, unfinished, resume);
  const form = add(dialog, "form");
  const fields = add(form, "div.fields");
  const game = addField(fields, "game", "select", { name: "game" });
  const players = addField(fields, "players", "select", { name: "players" });
  const mainOptions = add(fields, "div.options");
  const aim = add(form, "p.muted.aim");
  const seats = add(form, "div.seating");
  const table = addField(add(form, "div.fields"), "real dice and tiles", "input", { type: "checkbox", name: "table", checked: view.isTable });
  const more = add(form, "details");
  add(more, "summary", "more options, or a position as text");
  const options = add(more, "div.fields.options");
  const position = addField(add(more, "div.fields"), "position", "textarea", { name: "position", placeholder: "empty, or a position file's text" });
  add(more, "p.muted", `It is saved as a new file in ${folder}.${view.saved ? ` This game stays in ${view.saved}.` : ""}`);
  const problem = add(form, "p.message", "", { role: "alert" });
  const buttons = add(form, "div.row");
  add(buttons, "button", "start");
  addButton(buttons, "set a position up", () => submit(setUp));
  addButton(buttons, "cancel", () => dialog.close());

  const values = (what) => [...seats.querySelectorAll(what)].map(({ value }) => value);
  game.append(...forms.map(({ title, game: name }) => new Option(title, name, false, name === view.game)));
  players.onchange = () => {
    const { agents, names } = forms[game.selectedIndex];
    const isFirst = !seats.children.length;
    const earlier = isFirst ? view.seats.map((seat) => (seat.isHuman ? "human" : seat.agent)) : values("select");
    const given = isFirst ? view.seats.map((seat) => seat.givenName) : values("input");
    seats.replaceChildren();
    names[players.value].forEach((placeholder, seat) => {
      const usual = [earlier[seat], USUAL_OPPONENT, "human"].find((name) => agents.includes(name));
      add(seats, "input", "", { name: `name ${seat}`, ariaLabel: `a name for ${placeholder}`, placeholder, dir: "auto", value: given[seat] ?? "" });
      const agent = add(seats, "select", "", { name: `seat ${seat}`, ariaLabel: `who plays ${placeholder}` });
      agent.append(...agents.map((name) => new Option(SEAT_WORDS[name] ?? name.replace(/^level\((\d)\)$/, "level $1"), name, false, name === usual)));
    });
  };
  game.onchange = () => {
    const chosen = forms[game.selectedIndex];
    const counts = Object.keys(chosen.names);
    players.replaceChildren(...counts.map((count) => new Option(count)));
    players.value = Math.min(view.seats.length, counts.at(-1));
    aim.textContent = chosen.aim;
    options.replaceChildren();
    mainOptions.replaceChildren();
    for (const option of chosen.options) addOption(option.is_main ? mainOptions : options, option);
    players.onchange();
  };
  game.onchange();

  function asked() {
    const inputs = [...form.querySelectorAll(".options :is(input, select)")];
    const typed = inputs.map((input) => [input.name, input.type === "checkbox" ? input.checked : input.value]);
    return { game: game.value, seats: values("select"), names: values("input"), options: Object.fromEntries(typed), table: table.checked };
  }

  // A real table, or a typed position, is no first game: what was only suggested gives way to the rules' own.
  function dropSuggestions() {
    for (const { name, usual, for_first_game: suggested } of forms[game.selectedIndex].options) {
      const input = form.elements[name];
      if (suggested !== null && input.value === String(suggested) && !input.dataset.isTyped) input.value = usual;
    }
  }

  let lastChange = null;
  async function followChange({ target, type }) {
    if (target === game && type === "input") return; // its own options come with the change
    target.dataset.isTyped = "true";
    if (type === "input") problem.textContent = "";
    if (table.checked || position.value) dropSuggestions();
    const change = (lastChange = {});
    const answer = await ask({ do: "aim", ...asked(), seats: Array(Number(players.value)).fill("human"), names: [] });
    if (change === lastChange && answer.aim) aim.textContent = answer.aim;
  }
  form.oninput = form.onchange = followChange;

  let isSubmitting = false;
  async function submit(action) {
    if (isSubmitting) return;
    isSubmitting = true;
    problem.textContent = await action({ ...asked(), position: position.value });
    isSubmitting = false;
    if (problem.textContent) problem.scrollIntoView({ block: "nearest" });
    else dialog.close();
  }

  form.onsubmit = (event) => {
    event.preventDefault();
    submit(start);
  };
  dialog.showModal();
}
