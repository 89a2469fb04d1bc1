// The board's dialogs: a new game, and the rules.
const USUAL_OPPONENT = "level(3)";
const SEAT_WORDS = { human: "a person", "level(1)": "level 1, a child's", "level(8)": "level 8, champion-2" };

function addDialog(root, title, onclose = () => {}) {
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

function addOption(parent, name, value, choices) {
  const label = name.replaceAll("_", " ");
  if (choices) return addField(parent, label, "select", { name }).append(...choices.map((choice) => new Option(choice, choice, false, choice === value)));
  const kind = typeof value === "boolean" ? { type: "checkbox", checked: value } : { value, placeholder: value === "" ? "name=number, …" : "" };
  addField(parent, label, "input", { name, ...kind });
}

// `start` and `setUp` take the game as a request names it, and give what is wrong with it, if anything.
function openNewGame(root, { forms, folder }, view, { start, setUp }) {
  const dialog = addDialog(root, "A new game");
  const form = add(dialog, "form");
  const fields = add(form, "div.fields");
  const game = addField(fields, "game", "select", { name: "game" });
  const players = addField(fields, "players", "select", { name: "players" });
  const aim = add(form, "p.muted");
  const seats = add(form, "div.seating");
  const table = addField(add(form, "div.fields"), "real dice and tiles", "input", { type: "checkbox", name: "table", checked: view.isTable });
  const more = add(form, "details");
  add(more, "summary", "options, or a position as text");
  const options = add(more, "div.fields");
  const position = addField(add(more, "div.fields"), "position", "textarea", { name: "position", placeholder: "empty, or a position file's text" });
  add(form, "p.muted", `It is saved as a new file in ${folder}.${view.saved ? ` This game stays in ${view.saved}.` : ""}`);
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
      add(seats, "input", "", { name: `name ${seat}`, ariaLabel: `a name for ${placeholder}`, placeholder, value: given[seat] ?? "" });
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
    for (const [name, value] of Object.entries(chosen.options)) addOption(options, name, value, chosen.choices[name]);
    players.onchange();
  };
  game.onchange();

  async function submit(action) {
    const typed = [...options.querySelectorAll("input, select")].map((input) => [input.name, input.type === "checkbox" ? input.checked : input.value]);
    problem.textContent = await action({
      game: game.value,
      seats: values("select"),
      names: values("input"),
      options: Object.fromEntries(typed),
      table: table.checked,
      position: position.value,
    });
    if (problem.textContent) problem.scrollIntoView({ block: "nearest" });
    else dialog.close();
  }

  form.onsubmit = (event) => {
    event.preventDefault();
    submit(start);
  };
  dialog.showModal();
}
