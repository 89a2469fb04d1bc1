// Setting a position up. The page holds it, and editing.py makes each edit and checks the result.

// `ask` sends a request and learns its drawings; `show` paints layers; `start` begins the game; `leave` is called last.
function addEditor(parent, stage, { ask, show, icon, start, leave }) {
  const box = add(parent, "section.editor", "", { hidden: true });
  add(box, "h2", "Setting a position up");
  const buttons = add(box, "div.row");
  addButton(buttons, "play from here", async () => {
    await queue;
    message.textContent = await start(game);
    if (!message.textContent) close();
  });
  addButton(buttons, "cancel", close);
  const prompt = add(box, "p");
  const message = add(box, "p.message", "", { role: "alert" });
  const choices = addChoices(box, stage, { play: ([words]) => edit(words), peek: () => {}, icon });
  const numbers = add(box, "div.fields");
  let [game, queue] = [null, Promise.resolve()];

  function close() {
    choices.show(null);
    box.hidden = true;
    leave();
  }

  function showFields({ fields, players, position }) {
    const focused = parent.getRootNode().activeElement?.name;
    const names = ["turn", ...fields.map(({ edit: name }) => name)];
    if (names.join() !== [...numbers.querySelectorAll("[name]")].map(({ name }) => name).join()) {
      numbers.replaceChildren();
      addField(numbers, "to move", "select", { name: "turn" });
      for (const { label, edit: name, step } of fields) addField(numbers, label, "input", { type: "number", name, step, min: 0 });
    }
    const [turn, ...inputs] = numbers.querySelectorAll("[name]");
    turn.replaceChildren(...players.map((name, seat) => new Option(name, seat, false, seat === position.turn)));
    inputs.forEach((input, index) => {
      input.previousSibling.textContent = fields[index].label;
      if (input.name !== focused || message.textContent) input.value = fields[index].value;
    });
  }

  let shown = null;
  function edit(words) {
    queue = queue.then(async () => {
      const answer = await ask({ do: "edit", ...game, edit: words });
      message.textContent = answer.error?.replace(/^position: /, "") ?? "";
      if (!answer.error) {
        shown = answer;
        game = { ...game, position: JSON.stringify(answer.position) };
        prompt.textContent = answer.controls.prompt;
        choices.show(answer.controls, Boolean(words));
        show(answer.picture, game.game);
      }
      if (shown) showFields(shown);
      return answer.error ?? "";
    });
    return queue;
  }

  numbers.onchange = ({ target }) => edit(`${target.name} ${target.value || 0}`);
  return {
    isOpen: () => !box.hidden,
    closeChoice: choices.close,
    async open(asked) {
      [game, shown] = [asked, null];
      const problem = await edit("");
      box.hidden = Boolean(problem);
      return problem;
    },
  };
}
