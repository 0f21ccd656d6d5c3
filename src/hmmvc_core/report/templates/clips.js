/** Show the chosen talkers' clips. `files` has, for each sentence, those that are not embedded. */
function showClips(files) {
  const sentences = [...document.querySelectorAll(".sentence")];
  const boxes = [...element("talkers").querySelectorAll("input")];
  const pauseAll = (except) =>
    document.querySelectorAll("audio").forEach((audio) => audio === except || audio.pause());

  function addCard(sentence, box, address) {
    const note = make("p", { className: "note" }, "Played from a file beside this page.");
    const audio = make("audio", { controls: true, preload: "metadata", src: address });
    audio.setAttribute("aria-label", `${box.dataset.label}, ${sentence.dataset.stem}`);
    audio.onerror = () => {
      note.className = "warning";
      note.textContent = `${decodeURIComponent(address)} is missing. Open this page in its run's folder.`;
    };
    const caption = make("figcaption", {}, make("b", {}, box.dataset.label));
    const card = make("figure", { className: "card clip" }, caption, audio, note);
    card.dataset.talker = box.value;
    const grid = sentence.querySelector(".grid");
    const next = [...grid.children].find((other) => Number(other.dataset.talker) > Number(box.value));
    return grid.insertBefore(card, next ?? null);
  }

  function draw() {
    pauseAll();
    const chosen = Number(element("sentence").value);
    const sentence = sentences[chosen];
    sentences.forEach((each) => (each.hidden = each !== sentence));
    for (const box of boxes) {
      const address = files[chosen][box.value];
      let card = sentence.querySelector(`[data-talker="${box.value}"]`);
      if (!card && address && box.checked) card = addCard(sentence, box, address);
      if (card) card.hidden = !box.checked;
      if (card && box.checked) card.querySelector("audio").preload = "metadata";
      box.parentElement.hidden = !card && !address;
    }
  }

  document.addEventListener("play", (event) => pauseAll(event.target), true);
  element("sentence").onchange = element("talkers").onchange = draw;
  draw();
}
