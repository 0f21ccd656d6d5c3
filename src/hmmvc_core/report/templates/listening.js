const STALL_MS = 6000;
const IDLE_MS = 10 * 60 * 1000; // After so long a break, someone else may have sat down.
const SCREENS = ["welcome", "returning", "erasing", "trial", "end"];
const TAB_KEY = `hmmvc/${TEST}/tab`;

const element = (id) => document.getElementById(id);
const players = ["reference", "clip"].map(element);
const choices = [...element("scale").querySelectorAll("input")];
let sheet = null; // The present listener's trials, place and answers.
let stored = null; // That sheet as this tab last read or wrote it.
let stallTimer, idleTimer;

// Answers are kept in localStorage, which all tabs share. Who is listening is kept with the tab.

const sheetKey = (listener) => `hmmvc/${TEST}/${listener}`;

function recall(storage, key) {
  try {
    return window[storage].getItem(key);
  } catch {
    return null;
  }
}

function keep(storage, key, text) {
  try {
    window[storage].setItem(key, text);
  } catch {
    warn("This browser cannot keep your answers, so do not close or reload the page.");
  }
}

function load(listener) {
  stored = recall("localStorage", sheetKey(listener));
  sheet = JSON.parse(stored) ?? newSheet(listener);
}

/** Store the sheet, unless another tab has taken it over. Returns whether it is still ours. */
function store() {
  if (yieldToOtherTab()) return false;
  keep("localStorage", sheetKey(sheet.listener), JSON.stringify(sheet));
  keep("sessionStorage", TAB_KEY, JSON.stringify({ listener: sheet.listener, at: Date.now() }));
  stored = recall("localStorage", sheetKey(sheet.listener));
  clearTimeout(idleTimer);
  idleTimer = setTimeout(() => show("returning"), IDLE_MS);
  return true;
}

function yieldToOtherTab() {
  const latest = sheet && recall("localStorage", sheetKey(sheet.listener));
  if (!latest || latest === stored) return false;
  const message = `Listener ${sheet.listener} has gone on in another tab.`;
  leave();
  warn(message);
  return true;
}

function newSheet(listener) {
  const list = LISTS[(listener - 1) % LISTS.length];
  return {
    listener,
    session: crypto.getRandomValues(new Uint32Array(1))[0].toString(16),
    trials: Object.keys(QUESTIONS).flatMap((question) =>
      shuffled(list.filter((trial) => trial.question === question))),
    place: 0,
    revision: 0,
    made_up: false,
    answers: {},
  };
}

function shuffled(items) {
  return items.map((item) => [Math.random(), item]).sort((a, b) => a[0] - b[0]).map((x) => x[1]);
}

function goTo(place) {
  sheet.place = place;
  warn("");
  if (store()) show(place < sheet.trials.length ? "trial" : "end");
}

function resume() {
  goTo(Object.keys(sheet.answers).length);
}

function leave() {
  sheet = null;
  clearTimeout(idleTimer);
  keep("sessionStorage", TAB_KEY, "null");
  history.replaceState(null, "", location.pathname); // A link's number is no longer right.
  element("number").value = "";
  warn("");
  show("welcome");
}

function save() {
  const { trials, place, savedRevision, ...results } = sheet;
  const content = JSON.stringify({ test: TEST, ...results }, null, 1);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([content], { type: "application/json" }));
  link.download = `listener-${sheet.listener}-${sheet.session}.json`;
  link.click();
  sheet.savedRevision = sheet.revision;
  if (store()) showSaved(`Saved. Look for ${link.download} among your downloads.`);
}

// What the page shows.

function warn(message) {
  element("problem").textContent = message;
  element("problem").hidden = !message;
}

function show(screen) {
  stop();
  for (const id of SCREENS) element(id).hidden = id !== screen;
  element("identity").hidden = element("steps").hidden = !["trial", "end"].includes(screen);
  element("next").hidden = screen !== "trial";
  element("save").hidden = screen !== "end";
  document.title = sheet ? `Listener ${sheet.listener} · Listening test` : "Listening test";
  showSaved(screen === "end" ? savedStatus() : "");
  if (!sheet) return;

  const progress = `${Object.keys(sheet.answers).length} of ${sheet.trials.length} questions`;
  element("who").textContent = `Listener ${sheet.listener}`;
  element("leave").textContent = `Not listener ${sheet.listener}?`;
  element("so-far").textContent = `Listener ${sheet.listener} has answered ${progress} here.`;
  element("to-erase").textContent = `This erases listener ${sheet.listener}'s answers to ${progress}.`;
  element("back").disabled = sheet.place === 0;
  if (screen === "trial") showTrial(sheet.trials[sheet.place]);
}

const isOutOfDate = () => sheet?.savedRevision < sheet?.revision;

function savedStatus() {
  if (isOutOfDate()) return "The file that you saved is out of date. Save again, and send the newer one.";
  return sheet.savedRevision === undefined ? "Not saved yet." : "Your saved file is up to date.";
}

function showSaved(message) {
  element("saved").textContent = message;
  element("saved").hidden = !message;
  element("saved").className = isOutOfDate() ? "warning" : "note";
}

function showTrial(trial) {
  const question = QUESTIONS[trial.question];
  element("place").textContent =
    `Question ${sheet.place + 1} of ${sheet.trials.length}: ${trial.question}`;
  element("progress").value = sheet.place / sheet.trials.length;
  element("question").textContent = question.text;
  element("question").focus();
  element("advice").textContent = question.advice;
  for (const choice of choices) {
    choice.checked = sheet.answers[trial.id] === Number(choice.value);
    choice.parentElement.lastElementChild.textContent = question.scale[choice.value - 1];
  }
  for (const player of players) {
    player.hidden = !trial[player.id];
    player.classList.toggle("heard", player.hidden || trial.id in sheet.answers);
    if (!player.hidden) player.firstElementChild.src = `audio/${trial[player.id]}.wav`;
  }
  unlock();
}

function unlock() {
  const unheard = players.filter((player) => !player.classList.contains("heard"));
  const wanted = unheard.length > 1 ? "both clips" : `the ${unheard[0]?.textContent.toLowerCase()}`;
  // A message of its own would cover the scale on a small phone.
  const ready = isOutOfDate() ? "Choose one. Save again at the end." : "Choose one.";
  element("hint").textContent = unheard.length ? `Play ${wanted} to the end, then choose.` : ready;
  element("scale").disabled = unheard.length > 0;
  element("next").disabled = !choices.some((choice) => choice.checked);
}

// Playing the clips.

function stop() {
  clearTimeout(stallTimer);
  for (const player of players) {
    player.firstElementChild.pause();
    player.classList.remove("playing");
  }
}

function expectProgress() {
  clearTimeout(stallTimer);
  stallTimer = setTimeout(() => {
    stop();
    warn("The recording is not playing. Check your connection, and press its button again.");
  }, STALL_MS);
}

for (const player of players) {
  const audio = player.firstElementChild;
  player.onclick = () => {
    stop();
    warn("");
    if (audio.error || audio.readyState < audio.HAVE_ENOUGH_DATA) audio.load();
    audio.currentTime = 0;
    player.classList.add("playing");
    expectProgress();
    audio.play().catch(() => {}); // Either another click cut it short, or a message follows.
  };
  audio.ontimeupdate = () => audio.paused || expectProgress();
  audio.onended = () => {
    stop();
    player.classList.add("heard");
    unlock();
  };
  audio.onerror = () => {
    stop();
    warn("The recording did not load. Check your connection, or that the audio folder is beside " +
      "this page; a ZIP file must be unpacked first.");
  };
}

// What the listener does.

element("welcome").onsubmit = (event) => {
  event.preventDefault();
  warn("");
  load(element("number").valueAsNumber);
  if (sheet.revision) show("returning");
  else restart();
};
element("scale").onchange = (event) => {
  sheet.answers[sheet.trials[sheet.place].id] = Number(event.target.value);
  sheet.revision += 1;
  sheet.made_up ||= Boolean(navigator.webdriver); // A program is driving this browser.
  if (!store()) return;
  unlock();
  showSaved("");
};
element("trial").onsubmit = (event) => {
  event.preventDefault();
  goTo(sheet.place + 1);
};

function restart() {
  sheet = newSheet(sheet.listener);
  goTo(0);
}

element("back").onclick = () => goTo(sheet.place - 1);
element("resume").onclick = element("cancel").onclick = resume;
element("leave").onclick = element("other").onclick = leave;
element("restart").onclick = element("again").onclick = () => show("erasing");
// The second tap of a double tap must not erase anything.
element("erase").onclick = (event) => event.detail > 1 || restart();
element("save").onclick = element("save-partial").onclick = element("save-first").onclick = save;
window.onstorage = yieldToOtherTab;

// Only a reload goes on without asking. Whoever opens the page afresh may be someone else.
const tab = JSON.parse(recall("sessionStorage", TAB_KEY));
const isReload = performance.getEntriesByType("navigation")[0]?.type === "reload";
if (tab && isReload && Date.now() - tab.at < IDLE_MS) {
  load(tab.listener);
  goTo(sheet.place);
} else {
  keep("sessionStorage", TAB_KEY, "null");
  element("number").value = new URLSearchParams(location.search).get("listener") ?? "";
  show("welcome");
}
