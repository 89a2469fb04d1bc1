// The tutor's objection, the drill under way, and a person's progress. lessons.py has their data.

function addLossChart(parent, losses) {
  const [width, height, left] = [400, 110, 36];
  const chart = addSvg(parent, "svg", { viewBox: `0 0 ${width} ${height}`, class: "losses", role: "img", "aria-label": "the loss a decision, game by game" });
  const top = Math.max(...losses) || 1;
  const x = (game) => left + 8 + ((width - left - 16) * game) / (losses.length - 1);
  const y = (loss) => 8 + (height - 30) * (1 - loss / top);
  for (const level of [0, top]) {
    addSvg(chart, "path", { d: `M${left} ${y(level)}H${width}`, stroke: "var(--edge)" });
    addSvg(chart, "text", { x: left - 4, y: y(level) + 4, "text-anchor": "end" }, level.toFixed(1));
  }
  addSvg(chart, "polyline", { points: losses.map((loss, game) => `${x(game)},${y(loss)}`).join(" "), fill: "none", stroke: "var(--accent)", "stroke-width": 2 });
  losses.forEach((loss, game) => addSvg(chart, "circle", { cx: x(game), cy: y(loss), r: 3, fill: "var(--accent)" }));
  addSvg(chart, "text", { x: left, y: height - 4 }, "first game");
  addSvg(chart, "text", { x: width, y: height - 4, "text-anchor": "end" }, "latest");
}

function addLessons(root, parent, act) {
  const drillBox = add(parent, "div.drill");
  const stopBox = add(parent, "div.stopped", "", { role: "alert" });
  let [dialog, shown] = [null, {}];

  function showStop(stop) {
    stopBox.replaceChildren();
    stopBox.hidden = !stop;
    if (!stop) return;
    add(stopBox, "p", stop.text);
    const row = add(stopBox, "div.row");
    if (stop.moves) addButton(row, "play it anyway", () => act({ do: "play", moves: stop.moves }));
    const telling = addButton(row, "show the best move", () => telling.replaceWith(stop.better));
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
    if (!people?.length) add(dialog, "p", people ? "There is no saved game of this kind with a move of yours yet." : "Going through your games…");
    people?.forEach(({ name, summary, losses, drills }, person) => {
      const section = add(dialog, "section.person");
      add(section, "h2", name);
      for (const line of summary) add(section, "p", line);
      if (losses.length > 1) addLossChart(section, losses);
      if (drills) addButton(section, `drill the ${drills > 1 ? `${drills} costliest positions` : "costliest position"}`, () => act({ do: "drill", person, number: 0 }, true));
    });
    for (const problem of problems) add(dialog, "p.muted", problem);
    add(dialog, "p.muted", `From this game and those in ${folder}. Nothing leaves this machine.`);
    addButton(dialog, "close", () => dialog.close());
    dialog.showModal();
  }

  return (lessons) => {
    for (const [part, show] of Object.entries({ stop: showStop, drill: showDrill, progress: showProgress })) {
      if (JSON.stringify(lessons[part]) !== JSON.stringify(shown[part])) show(lessons[part]);
    }
    shown = lessons;
  };
}
