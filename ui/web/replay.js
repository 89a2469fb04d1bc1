// The replay page. Its frames are the steps, and then one for each costly move.
const bytes = Uint8Array.from(atob(document.getElementById("packed").textContent), (letter) => letter.charCodeAt(0));
const data = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();

const STEP_MILLISECONDS = 600;
const layers = layersOf(data);
const lastStep = data.steps.length - 1;
const costliest = data.judgement?.costliest ?? [];
let current = 0;
let timer = null;

const frame = addFrame(document.body);
const { main, aside } = frame;
const stage = addStage(main);
const navigation = addNavigation(main, go);
const playButton = addButton(navigation.nav, "play", togglePlay, ".play");
navigation.nav.insertBefore(playButton, navigation.nav.querySelector(".forward"));

const header = add(aside, "header.result");
add(header, "h1", data.title);
const seats = add(header, "ul.seats");
data.names.forEach((name, seat) => {
  addSeat(add(seats, "li"), data.players[seat], data.colours[seat]);
  add(seats.lastChild, "span", name);
});
const help = add(header, "details.help");
add(help, "summary", "the aim, and the keys");
add(help, "p.muted", data.aim);
add(help, "p.muted", "← → a step, ↑ ↓ a round, 1 to 5 a costly move, space plays.");
const chart = addChart(frame, (step, rank) => (rank === undefined ? jump(step) : showChoice(rank)));

if (data.judgement) {
  const verdict = add(aside, "details", "", { open: true });
  add(add(verdict, "summary"), "b", costliest.length ? "The costliest moves" : "No move was clearly costly");
  const list = add(verdict, "div.listed.costliest");
  costliest.forEach(({ text }, rank) => addButton(list, `${rank + 1}. ${text}`, () => showChoice(rank)));
  const reviews = add(aside, "details.reviews");
  add(add(reviews, "summary"), "b", "Each player's losses and luck");
  for (const text of data.judgement.seats) add(reviews, "p.muted", text);
}

const account = addAccount(aside, jump);
account.extend(0, data.steps, data.topics);
for (const { step, text } of costliest) {
  account.paragraphs[step].className = "costly";
  add(account.paragraphs[step], "b", text.replace(/^round \d+: /, ""));
}

function show(step, picture = step) {
  current = step;
  stage.show(data.frames[picture].map((layer) => layers[layer]), data.steps[step][1].join("; "));
  stage.describe(step === lastStep ? data.holdings : []);
  navigation.show(step, lastStep, "step");
  account.show(step);
  chart.show(data.judgement && { ...data.judgement, colours: data.colours, players: data.players, steps: data.steps, step });
  if (window === top) history.replaceState(null, "", `#step=${step}`);
  if (timer && step === lastStep) togglePlay();
}

// What a person asks for ends the playback.
function jump(step, picture = step) {
  if (timer) togglePlay();
  show(step, picture);
}

function go(way) {
  const direction = { back: -1, forward: 1 }[way];
  jump(direction ? account.beside(current, direction) : reached(way, current, lastStep));
}

function showChoice(rank) {
  if (!costliest[rank]) return;
  jump(costliest[rank].before, lastStep + 1 + rank);
  if (window === top) stage.reveal();
}

function togglePlay() {
  if (!timer && current === lastStep) show(0);
  timer = timer ? clearInterval(timer) : setInterval(() => show(Math.min(current + 1, lastStep)), STEP_MILLISECONDS);
  playButton.textContent = timer ? "pause" : "play";
}

function roundStart(step) {
  const round = data.steps[Math.max(step, 0)][0];
  return data.steps.findIndex(([other]) => other === round);
}

function nextRound() {
  const step = data.steps.findIndex(([round]) => round > data.steps[current][0]);
  return step < 0 ? lastStep : step;
}

function showAddressed() {
  show(Math.min(Number(/^#step=(\d+)$/.exec(location.hash)?.[1] ?? 0), lastStep));
}

listenToKeys(window, {
  ...Object.fromEntries(Object.entries(WAYS).map(([key, way]) => [key, () => go(way)])),
  ...Object.fromEntries(costliest.map((_, rank) => [rank + 1, () => showChoice(rank)])),
  ArrowUp: () => jump(roundStart(current - 1)),
  ArrowDown: () => jump(nextRound()),
  " ": togglePlay,
});
addEventListener("keyup", (event) => event.key === " " && event.target.tagName === "BUTTON" && event.preventDefault());
addEventListener("hashchange", showAddressed);
showAddressed();
