// The replay page. Its frames are the steps, and then one for each costly move.
const bytes = Uint8Array.from(atob(document.getElementById("packed").textContent), (letter) => letter.charCodeAt(0));
const data = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();

const STEP_MILLISECONDS = 600;
const layers = layersOf(data);
const lastStep = data.steps.length - 1;
const costliest = data.judgement?.costliest ?? [];
let current = 0;
let timer = null;

const { main, aside } = addFrame(document.body);
const stage = addStage(main);
const navigation = addNavigation(main, (way) => show(reached(way, current, lastStep)));
const playButton = addButton(navigation.nav, "play", togglePlay, ".play");
navigation.nav.insertBefore(playButton, navigation.nav.querySelector(".forward"));
const chart = addChart(main, (step, rank) => (rank === undefined ? show(step) : showChoice(rank)));

const header = add(aside, "header");
add(header, "h1", data.title);
const seats = add(header, "ul.seats");
data.names.forEach((name, seat) => {
  if (!name) return;
  addSeat(add(seats, "li"), seat, data.colours[seat]);
  add(seats.lastChild, "span", name);
});
add(header, "small", "Keys: ← → a step, ↑ ↓ a round, 1 to 5 a costly move, space plays.");

if (data.judgement) {
  const verdict = add(aside, "details", "", { open: true });
  add(add(verdict, "summary"), "b", costliest.length ? "The costliest moves" : "No move was clearly costly");
  const list = add(verdict, "div.listed.costliest");
  costliest.forEach(({ text }, rank) => addButton(list, `${rank + 1}. ${text}`, () => showChoice(rank)));
  const reviews = add(aside, "details.reviews");
  add(add(reviews, "summary"), "b", "Each player's losses and luck");
  for (const text of data.judgement.seats) add(reviews, "p.muted", text);
}

const account = addAccount(aside, show);
account.extend(0, data.steps, data.topics);
for (const { step, text } of costliest) {
  account.paragraphs[step].className = "costly";
  add(account.paragraphs[step], "b", text.replace(/^round \d+: /, ""));
}

function show(step, frame = step) {
  current = step;
  stage.show(data.frames[frame].map((layer) => layers[layer]), data.steps[step][1].join("; "));
  navigation.show(step, lastStep, "step");
  account.show(step);
  chart.show(data.judgement && { ...data.judgement, colours: data.colours, steps: data.steps, step });
  if (window === top) history.replaceState(null, "", `#step=${step}`);
  if (timer && step === lastStep) togglePlay();
}

function showChoice(rank) {
  if (costliest[rank]) show(costliest[rank].before, lastStep + 1 + rank);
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
  ...Object.fromEntries(Object.entries(WAYS).map(([key, way]) => [key, () => show(reached(way, current, lastStep))])),
  ...Object.fromEntries(costliest.map((_, rank) => [rank + 1, () => showChoice(rank)])),
  ArrowUp: () => show(roundStart(current - 1)),
  ArrowDown: () => show(nextRound()),
  " ": togglePlay,
});
addEventListener("keyup", (event) => event.key === " " && event.target.tagName === "BUTTON" && event.preventDefault());
addEventListener("hashchange", showAddressed);
showAddressed();
