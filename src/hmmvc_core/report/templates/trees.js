/** Decision trees, whose branches are made as they are opened. See trees.py. */
function showTrees({ trees, questions }) {
  const picker = element("tree-choice");
  const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

  function branch(tree, index, answer, openLevels) {
    const [count, question, gain, yes] = tree.nodes[index];
    const lead = answer ? [make("span", { className: "answer" }, answer), " "] : [];
    const size = counted(count, tree.unit);
    if (question === undefined) {
      return make("li", { className: "leaf" }, ...lead, "A leaf ", make("small", {}, size));
    }
    const [name, words] = questions[question];
    const figures = make("small", {}, make("code", {}, name), ` ${size}, gain ${gain.toLocaleString("en")}`);
    const details = make("details", { open: openLevels > 0 }, make("summary", {}, ...lead, words, " ", figures));
    const grow = () => details.children.length > 1 || details.append(make("ul", {},
      branch(tree, yes, "yes", openLevels - 1), branch(tree, yes + 1, "no", openLevels - 1)));
    if (details.open) grow();
    details.ontoggle = grow;
    return make("li", {}, details);
  }

  const draw = (openLevels) => element("tree").replaceChildren(branch(trees[picker.value], 0, "", openLevels));
  picker.append(...trees.map(({ name, nodes }, index) => {
    const leaves = (nodes.length + 1) / 2;
    return new Option(`${name} (${leaves} ${leaves === 1 ? "leaf" : "leaves"})`, index);
  }));
  picker.onchange = () => draw(3);
  element("unfold").onclick = () => draw(Infinity);
  draw(3);
}
