// The board's two homes: a page of our own server, and a notebook's cell.

function servedBoard() {
  async function send(request) {
    try {
      const response = await fetch(location.pathname, { method: "POST", body: JSON.stringify(request) });
      return { ...(await response.json()), isStale: response.status === 409, isLost: response.status === 403 };
    } catch {
      return { error: "The server does not answer. Every move is saved: start zoogym play --browser again. Its page lists your unfinished games, and --resume FILE opens one that you saved elsewhere.", isLost: true };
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
