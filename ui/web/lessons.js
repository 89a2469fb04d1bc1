// The tutor's objection, the drill under way, and a person's progress. lessons.py has their data.

function addMistakesChart(parent, shares) {
  const [width, height, left] = [400, 110, 36];
  const chart = addSvg(parent, "svg", { viewBox: `0 0 ${width} ${height}`, class: "losses", role: "img", "aria-label": "the share of mistakes, game by game" });
  const top = 10 * Math.ceil(Math.max(...shares) / 10) || 10;
  const x = (game) => left + 8 + ((width - left - 16) * game) / (shares.length - 1);
  const y = (share) => 8 + (height - 30) * (1 - share / top);
  for (const level of [0, top]) {
    addSvg(chart, "path", { d: `M${left} ${y(level)}H${width}`, stroke: "var(--edge)" });
    addSvg(chart, "text", { x: left - 4, y: y(level) + 4, "text-anchor": "end" }, `${level}%`);
  }
  addSvg(chart, "polyline", { points: shares.map((share, game) => `${x(game)},${y(share)}`).join(" "), fill: "none", stroke: "var(--accent)", "stroke-width": 2 });
  shares.forEach((share, game) => addSvg(chart, "circle", { cx: x(game), cy: y(share), r: 3, fill: "var(--accent)" }));
  addSvg(chart, "text", { x: left, y: height - 4 }, "first game");
  addSvg(chart, "text", { x: (left + width) / 2, y: height - 4, "text-anchor": "middle" }, "mistakes");
  addSvg(chart, "text", { x: width, y: height - 4, "text-anchor": "end" }, "latest");
}

// `draw` paints the board again, with what `marks` then gives.
function addLessons(root, parent, { act, draw, dropPreview }) {
  const drillBox = add(parent, "div.drill");
  const stopBox = add(parent, "div.stopped", "", { role: "alert" });
  let [dialog, shown, marks] = [null, {}, null];

  function showStop(stop) {
    stopBox.replaceChildren();
    stopBox.hidden = !stop;
    marks = null;
    if (!stop) return;
    const verdict = add(stopBox, "p");
    add(verdict, "b", "Not played: ");
    verdict.append(stop.text);
    const row = add(stopBox, "div.row");
    const title = add(stopBox, "p.muted");
    const list = add(stopBox, "ol");
    const ending = add(stopBox, "p.muted");
    const buttons = {};

    // `which` is "played", "better" or null.
    function showSequel(which) {
      const sequel = stop.sequels[which];
      for (const [name, button] of Object.entries(buttons)) button.ariaPressed = name === which;
      title.textContent = sequel ? `${which === "played" ? "Your move" : "The best move"}, and the best play after it:` : "";
      title.hidden = list.hidden = !sequel;
      list.replaceChildren();
      for (const text of sequel?.moves ?? []) add(list, "li", text);
      ending.textContent = sequel?.ending ?? "";
      marks = (sequel ?? stop).marks;
    }

    // A preview would make the move look played. On a phone, the marks and the words should both be in view.
    function reveal() {
      dropPreview();
      draw();
      for (const part of [root.querySelector(".board"), verdict]) part.scrollIntoView({ block: "nearest" });
    }

    for (const [which, label] of [["played", "show what follows"], ["better", "show the best move"]]) {
      buttons[which] = addButton(row, label, () => {
        showSequel(buttons[which].ariaPressed === "true" ? null : which);
        reveal();
      });
    }
    if (stop.mayInsist) addButton(row, "play it anyway", () => act({ do: "play anyway" }));
    showSequel(stop.shows);
    reveal();
  }

  function showDrill(drill) {
    drillBox.replaceChildren();
    drillBox.hidden = !drill;
    if (!drill) return;
    drillBox.classList.toggle("is-solved", drill.isSolved);
    add(drillBox, "h2", `Drill ${drill.number + 1} of ${drill.count}`);
    add(drillBox, "p", drill.text, { role: "status" });
    const row = add(drillBox, "div.row");
    if (drill.number + 1 < drill.count) addButton(row, "next drill", () => act({ do: "drill", number: drill.number + 1 }, true));
    addButton(row, "back to my game", () => act({ do: "leave drills" }, true));
  }

  function showProgress(progress) {
    if (dialog) dialog.onclose = null;
    dialog?.remove();
    dialog = progress && addDialog(root, "Your progress", () => act({ do: "progress", on: false }, true));
    if (!dialog) return;
    const { people, problems, folder } = progress;
    if (!people?.length) add(dialog, "p", people ? "There is no saved game with a move of yours yet." : "Going through your games…");
    people?.forEach(({ name, summary, mistakes, drills }, person) => {
      const section = add(dialog, "section.person");
      add(section, "h2", name);
      for (const line of summary) add(section, "p", line);
      if (mistakes.length > 1) addMistakesChart(section, mistakes);
      if (drills) addButton(section, `drill the ${drills > 1 ? `${drills} costliest positions` : "costliest position"}`, () => act({ do: "drill", person, number: 0 }, true));
    });
    for (const problem of problems) add(dialog, "p.muted", problem);
    add(dialog, "p.muted", `From this game and those in ${folder}. Nothing leaves this machine.`);
    addButton(dialog, "close", () => dialog.close());
    dialog.showModal();
  }

  return {
    marks: () => marks,
    show(lessons) {
      for (const [part, show] of Object.entries({ stop: showStop, drill: showDrill, progress: showProgress })) {
        if (JSON.stringify(lessons[part]) !== JSON.stringify(shown[part])) show(lessons[part]);
      }
      shown = lessons;
    },
  };
}
