// Hands the viewer's sliders to the style sheet, which does the rest, and lets a pointer move them.

document.getElementById("print")?.addEventListener("click", () => window.print());

const viewer = document.getElementById("viewer");
if (viewer) {
  const slider = (name) => viewer.querySelector(`[name=${name}]`);
  const show = () => {
    for (const { name, value } of viewer.querySelectorAll("[type=range]")) {
      viewer.style.setProperty(`--${name}`, value / 100);
    }
  };
  viewer.addEventListener("input", show);
  show();

  for (const frame of viewer.querySelectorAll(".frame")) {
    const follow = (event) => {
      if (event.buttons !== 1) return;
      const { left, top, width, height } = frame.getBoundingClientRect();
      const across = (100 * (event.clientX - left)) / width;
      if (viewer.querySelector("[value=wipe]").checked) {
        slider("mix").value = across;
      } else {
        slider("across").value = across;
        slider("down").value = (100 * (event.clientY - top)) / height;
      }
      show();
    };
    frame.addEventListener("pointerdown", follow);
    frame.addEventListener("pointermove", follow);
  }
}
