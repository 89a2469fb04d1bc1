// The players' names. One is taken as it is typed, and at the latest before anything else is done.
const TYPING_MILLISECONDS = 300;

// `rename` takes a seat and its name, and gives what is wrong with that, if anything.
function addNames(parent, rename) {
  const fields = add(parent, "div.fields", "", { onchange: takeTyped });
  let [typedIn, timer, shownGame] = [null, 0, null];

  fields.oninput = ({ target }) => {
    clearTimeout(timer);
    [typedIn, timer] = [target, setTimeout(takeTyped, TYPING_MILLISECONDS)];
  };

  async function takeTyped() {
    const input = typedIn;
    typedIn = null;
    if (input) markField(input, await rename(Number(input.dataset.seat), input.value));
  }

  function show(game, seats) {
    if (game !== shownGame) {
      fields.replaceChildren();
      for (const seat of seats.keys()) addCheckedField(fields, "", "input", { name: `name ${seat}`, placeholder: "another name", dir: "auto" }).dataset.seat = seat;
    }
    shownGame = game;
    fields.querySelectorAll("input").forEach((input, seat) => {
      const { name, givenName, agent } = seats[seat];
      input.previousSibling.textContent = `\u2068${name}\u2069 (${agent})`;
      if (input !== parent.getRootNode().activeElement && !input.ariaInvalid) input.value = givenName;
    });
  }

  return { show, takeTyped };
}
