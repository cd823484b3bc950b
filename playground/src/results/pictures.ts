// A picture in the results, and enlarged.

import { button, html } from "../dom";

/** The size of the page's text at which the core's pictures have their own. They grow and shrink with it. */
const PICTURE_FONT = 14;
/** A picture's text has 12 pixels. It shrinks no further than this to fit, and a wider picture scrolls. */
export const LEAST_SCALE = 11.1 / 12;

/** As an image, so that nothing in it can touch the page. `code` is the statement that drew it. */
export function picture(source: string, code: string): HTMLElement {
  const root = new DOMParser().parseFromString(source, "image/svg+xml").documentElement;
  const [width, height] = [Number(root.getAttribute("width")), Number(root.getAttribute("height"))];
  const alt = root.querySelector("title")?.textContent ?? "a picture";
  const src = `data:image/svg+xml,${encodeURIComponent(source)}`;
  const image = html("img", { src, alt, width, height });
  image.style.width = `${width / PICTURE_FONT}rem`;
  const enlarge = (): void => {
    const large = html("img", { src, alt });
    Object.assign(large.style, { minWidth: `${LEAST_SCALE * width}px`, minHeight: `${LEAST_SCALE * height}px` });
    const dialog = html("dialog", { class: "enlarged", "aria-label": alt }, html("button", {}, "Close"), large);
    dialog.addEventListener("click", () => {
      dialog.close();
    });
    dialog.addEventListener("close", () => {
      dialog.remove();
    });
    document.body.append(dialog);
    dialog.showModal();
  };
  image.addEventListener("click", enlarge);
  const save = html("a", { href: src, download: `${fileName(code.startsWith(":") ? code : alt)}.svg` }, "Save");
  const more = html("span", { class: "more" }, "Scroll sideways for the rest →");
  const caption = html("figcaption", {}, button("Enlarge", "Fill the window", enlarge), save, more);
  const figure = html("figure", {}, html("div", { class: "scrolls" }, image), caption);
  figure.style.setProperty("--least", `calc(var(--scale, 1) * ${LEAST_SCALE * width}px)`);
  return figure;
}

/** Its first words, without any comment. */
function fileName(text: string): string {
  const words = text.replace(/(\/\/|#).*/, "").match(/[\p{L}\p{N}]+/gu) ?? ["picture"];
  return words.slice(0, 6).join("-");
}
