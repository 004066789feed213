// Uses each lesson in a frame, and posts what it saw to the test. Firefox then needs no driver.
const frame = document.querySelector("iframe");
const post = (news) => fetch("news", { method: "POST", body: JSON.stringify(news) });
const until = async (ready) => {
  while (!ready()) await new Promise((resolve) => setTimeout(resolve, 50));
};
const slugShown = () =>
  JSON.parse(frame.contentDocument.getElementById("lesson-config")?.textContent ?? "{}").slug;
const isPainted = (slot) => slot.firstElementChild?.shadowRoot?.childElementCount > 0;

async function use({ slug, afresh, settings }) {
  if (afresh) {
    frame.src = `any/path/${slug}/index.html`;
  } else {
    const link = frame.contentDocument.createElement("a");
    link.href = `../${slug}/index.html`;
    frame.contentDocument.body.appendChild(link).click();
  }
  await until(() => slugShown() === slug && frame.contentWindow.firsttoken);
  const [page, faults] = [frame.contentDocument, []];
  frame.contentWindow.addEventListener("error", (event) => faults.push(event.message));
  page.addEventListener("securitypolicyviolation", (event) => faults.push(event.blockedURI));
  await frame.contentWindow.firsttoken.get();
  const { readouts } = await frame.contentWindow.firsttoken.set(settings);
  for (const slot of page.querySelectorAll("[data-chart]")) {
    if (!isPainted(slot)) faults.push(`no chart in ${slot.id}`);
  }
  if (page.documentElement.scrollWidth > frame.contentWindow.innerWidth) faults.push("overflows");
  return { state: page.documentElement.dataset.state, readouts, faults };
}

for (const lesson of await (await fetch("plan")).json()) {
  await post(await use(lesson).catch((error) => ({ state: String(error) })));
}
