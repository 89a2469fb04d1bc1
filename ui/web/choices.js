// What a person can choose: spots on the board, buttons, and the form for an offer.
const WIDEST_RING = 60;
const LEAST_TARGET = 24; // pixels, for a finger

function addField(parent, text, what, properties = {}) {
  const label = add(parent, "label");
  add(label, "span", text);
  return add(label, what, "", properties);
}

function addCheckedField(...field) {
  const input = addField(...field);
  add(input.parentNode, "p.message.refusal");
  return input;
}

// What is refused stays in its field, with the reason below it, until it is put right. A list goes back by itself.
function markField(input, why) {
  input.ariaInvalid = why && !input.options ? "true" : null;
  input.nextSibling.textContent = why;
}

// The choices of a decision, as spots on the board and as buttons. `chosen` is the path of those that are open.
function addChoices(parent, stage, { play, peek, icon }) {
  const rows = add(parent, "div");
  const spots = add(stage.board, "div");
  let [controls, chosen, peeked, isFirstTouch, hasEnlarged] = [null, [], null, false, false];

  function look(choice, isTapped = false) {
    peeked = choice;
    peek((choice?.peek ? choice : chosen.findLast((open) => open.peek))?.peek, isTapped);
  }

  function activate(choice, depth, event) {
    // A finger cannot hover, so its first tap only shows what a move would do.
    if (choice.move && choice.peek && event.detail && isFirstTouch) {
      for (const button of [...rows.querySelectorAll("button"), ...spots.children]) button.classList.toggle("is-tapped", button === event.currentTarget);
      return look(choice, true);
    }
    if (choice.move) return play([choice.move], event);
    chosen = [...chosen.slice(0, depth), choice];
    render(depth + 1);
    look(null);
  }

  function addChoice(row, choice, depth) {
    const isFace = choice.isPicture;
    const button = addButton(choice.spot ? spots : row, "", (event) => activate(choice, depth, event), choice.spot ? ".spot" : "");
    if (choice.icon) icon(add(button, "canvas", "", { width: 100, height: 100 }), choice.icon);
    if (choice.spot || isFace) button.ariaLabel = button.title = choice.label;
    else button.append(choice.label);
    if (choice.spot) {
      const [x, y, radius] = choice.spot;
      Object.assign(button.style, { left: `${(100 * x) / CUT}%`, top: `${(100 * y) / HEIGHT}%`, width: `${(200 * radius) / CUT}%` });
      if (choice.caption) add(button, `span.caption.${choice.caption}`, choice.caption);
      button.classList.toggle("area", radius > WIDEST_RING);
    }
    button.classList.add("choice", choice.move ? "plays" : "opens", ...(isFace ? ["face"] : []));
    Object.assign(button.dataset, { depth, move: choice.move });
    if (!choice.move) button.ariaPressed = chosen[depth] === choice;
    // Not every browser's click says what made it.
    button.onpointerdown = ({ pointerType }) => (isFirstTouch = pointerType === "touch" && peeked !== choice);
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
    enlargeSmallSpots();
    if (hadFocus) (buttons[focusDepth]?.[0] ?? parent.closest(".zoogym")).focus({ preventScroll: true });
  }

  function enlargeSmallSpots() {
    const open = chosen.findLast(({ children }) => children.some(({ spot }) => spot))?.children ?? [];
    const isSmall = ({ spot }) => spot && (2 * spot[2] * stage.board.parentNode.clientWidth) / CUT < LEAST_TARGET;
    const needsRoom = open.some(isSmall) && stage.canEnlarge();
    if (needsRoom !== hasEnlarged) stage.enlarge(needsRoom, spots.children[spots.children.length >> 2]);
    hasEnlarged = needsRoom;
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
    dropPreview() {
      if (!controls?.turns && chosen.length) {
        chosen = [];
        render(-1);
      }
      for (const button of [...rows.querySelectorAll("button"), ...spots.children]) button.classList.remove("is-tapped");
      peeked = null;
      peek(null);
    },
    close() {
      if (!controls?.turns) chosen = chosen.slice(0, -1);
      render(chosen.length);
      look(null);
    },
    focus: () => (spots.querySelector("button") ?? rows.querySelector("button"))?.focus({ preventScroll: true }),
    // With `staysOpen`, the choices of the same names as before are open again.
    show(fresh, staysOpen = false) {
      const labels = staysOpen ? chosen.map(({ label }) => label) : [];
      [controls, chosen, peeked] = [fresh, fresh?.turns ? fresh.choices.slice(0, 1) : [], null];
      for (const label of labels) {
        const again = (chosen.at(-1)?.children ?? fresh.choices).find((choice) => choice.label === label);
        if (!again) break;
        chosen.push(again);
      }
      render(staysOpen ? chosen.length : -1);
    },
  };
}

// An offer is [partner, move, questions, faults], a question [label, answers, the usual move], a fault [moves, why].
function addOfferForm(parent, play) {
  const box = add(parent, "details.offer");
  add(box, "summary", "make an offer");
  const form = add(box, "form");
  return (offers, hasMoved) => {
    const partners = form.querySelector("[name=partner]")?.options ?? [];
    if (!hasMoved) return offers?.forEach(([name], index) => (partners[index].text = name));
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
    const sending = add(form, "div.row");
    const send = add(sending, "button", "send the offer");
    const why = add(sending, "span.why", "", { role: "status" });
    const moves = () => [...form.querySelectorAll("select")].map((select) => select.value);
    form.onchange = () => {
      const fault = offers[partner.selectedIndex][3].find(([together]) => together.every((move) => moves().includes(move)));
      why.textContent = fault?.[1] ?? "";
      send.disabled = Boolean(fault);
    };
    form.onchange();
    form.onsubmit = (event) => {
      event.preventDefault();
      if (!send.disabled) play(moves());
    };
  };
}
