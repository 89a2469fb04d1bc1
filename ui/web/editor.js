// Setting a position up. editing.py makes each edit, checks the result and saves it.

// `ask` sends a request and learns its drawings; `show` paints layers; `start` begins the game; `leave` is called last.
function addEditor(parent, stage, { ask, show, icon, start, cancel, leave }) {
  const box = add(parent, "section.editor", "", { hidden: true });
  add(box, "h2", "Setting a position up");
  const buttons = add(box, "div.row");
  addButton(buttons, "play from here", async () => {
    await queue;
    const refused = numbers.querySelector("[aria-invalid]");
    message.textContent = refused ? refused.nextSibling.textContent : await start(game);
    if (!message.textContent) close();
    refused?.focus();
  });
  addButton(buttons, "clear the board", () => edit("clear"));
  addButton(buttons, "cancel", async () => {
    await queue;
    await cancel();
    close();
  });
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
      addCheckedField(numbers, "to move", "select", { name: "turn" });
      for (const { label, edit: name, step } of fields) addCheckedField(numbers, label, "input", { type: "number", name, step, min: 0 });
    }
    const [turn, ...inputs] = numbers.querySelectorAll("[name]");
    turn.replaceChildren(...players.map((name, seat) => new Option(name, seat, false, seat === position.turn)));
    inputs.forEach((input, index) => {
      input.previousSibling.textContent = fields[index].label;
      if (input.name !== focused && !input.ariaInvalid) input.value = fields[index].value;
    });
  }

  let shown = null;
  function edit(words, input = null) {
    queue = queue.then(async () => {
      const answer = await ask({ do: "edit", ...game, edit: words });
      if (input) markField(input, answer.error ?? "");
      if (words === "clear") for (const field of numbers.querySelectorAll("[name]")) markField(field, "");
      message.textContent = (input ? null : answer.error) ?? answer.failure ?? "";
      if (message.textContent) message.scrollIntoView({ block: "nearest" });
      if (!answer.error) {
        shown = answer;
        game = { ...game, position: JSON.stringify(answer.position) };
        prompt.textContent = answer.controls.prompt;
        box.hidden = false;
        // A field is left by the press on a choice, which must still be there when the press ends.
        if (!input) choices.show(answer.controls, Boolean(words));
        show(answer.picture, game.game);
        numbers.querySelectorAll("[aria-invalid]").forEach(enter); // this edit may have made them lawful
      }
      if (shown) showFields(shown);
      return answer.error ?? "";
    });
    return queue;
  }

  const enter = (input) => edit(`${input.name} ${input.validity.badInput ? "?" : input.value || 0}`, input);
  numbers.onchange = ({ target }) => enter(target);
  return {
    isOpen: () => !box.hidden,
    closeChoice: choices.close,
    open(asked) {
      [game, shown] = [asked, null];
      numbers.replaceChildren();
      return edit("");
    },
  };
}
