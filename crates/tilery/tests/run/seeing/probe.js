// Uses the page as a reader would, and leaves what it saw in the document.
{
  const all = (selector) => [...document.querySelectorAll(selector)];
  const text = (selector) => document.querySelector(selector).innerText;
  const click = (element) => element.dispatchEvent(new MouseEvent("click", { bubbles: true }));
  const press = (key) => document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  const type = (selector, value) => Object.assign(document.querySelector(selector), { value }).dispatchEvent(new Event("input"));
  const numbers = () => all("#list .entry").map((entry) => Number(entry.firstChild.textContent));
  const seen = {};
  const boxes = () => all(".node rect").map((box) => box.getBoundingClientRect());
  const touch = (a, b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  seen.boxes = boxes().length;
  seen.overlap = boxes().some((a, _, others) => others.some((b) => touch(a, b)));
  click(all(".node.dispatch")[0]);
  seen.clicked = text("#details");
  press("j");
  seen.next = text("#details");
  const width = boxes()[0].width;
  press("+");
  seen.zoom = boxes()[0].width / width;
  press("s");
  seen.byTime = numbers();
  press("s");
  type("#search", "TWIN");
  seen.found = numbers();
  press("m");
  seen.memory = text("#memory");
  seen.slices = all(".slice").length;
  type("#sizes input", "1000");
  seen.resized = text("#memory");
  press("b");
  seen.boundaries = text("#boundaries");
  const paper = () => getComputedStyle(document.body).backgroundColor;
  seen.papers = [paper(), (press("t"), paper())];
  seen.foreign = all("img, marquee").length + ("attacked" in window);
  seen.scripts = document.scripts.length;
  const output = Object.assign(document.createElement("output"), { textContent: new TextEncoder().encode(JSON.stringify(seen)).join() });
  document.body.append(output);
}
