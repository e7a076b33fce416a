// The queue: diffs that unfold in place, and tick boxes that compose a command. Nothing here writes.

async function unfold(link) {
  const holder = link.closest("div");
  let review = holder.querySelector(".review");
  if (review) {
    review.hidden = !review.hidden;
  } else {
    const response = await fetch(link.href);
    review = new DOMParser().parseFromString(await response.text(), "text/html").querySelector(".review");
    if (!holder.querySelector(".review")) holder.appendChild(review);
  }
  link.setAttribute("aria-expanded", !review.hidden);
}

for (const link of document.querySelectorAll(".unfold")) {
  link.setAttribute("aria-expanded", false);
  link.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    // The proposal's own page says what went wrong.
    unfold(link).catch(() => location.assign(link.href));
  });
}

const composer = document.querySelector(".composer");
if (composer) {
  const boxes = [...document.querySelectorAll(".proposal input")];
  const { all, invert, verb, command, copy } = composer.elements;
  const copyLabel = copy.textContent;

  const compose = () => {
    const ids = boxes.filter((box) => box.checked).map((box) => box.value).reverse();
    command.value = ids.length ? `hindlog memory ${verb.value} ${ids.join(" ")}` : "";
    copy.disabled = !ids.length;
    copy.textContent = copyLabel;
  };
  const tick = (wanted) => {
    for (const box of boxes) box.checked = wanted(box);
    compose();
  };

  all.addEventListener("click", () => tick(() => true));
  invert.addEventListener("click", () => tick((box) => !box.checked));
  copy.addEventListener("click", () => {
    command.select(); // If the browser refuses the clipboard, the command is ready to copy by hand.
    navigator.clipboard.writeText(command.value).then(() => (copy.textContent = copy.dataset.done), () => {});
  });
  composer.addEventListener("submit", (event) => event.preventDefault());
  document.addEventListener("change", compose);
  addEventListener("pageshow", compose); // Going back restores the ticks.
  for (const element of [composer, ...boxes]) element.hidden = false;
}
