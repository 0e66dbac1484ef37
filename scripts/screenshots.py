"""Run notebooks in JupyterLab and save what a learner would see, a page at a time.

    python scripts/screenshots.py notebooks/00_welcome.ipynb --out screenshots [--dark]

It works on copies, prints each file that it saves, and fails if a cell or a view shows an error.
"""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tests.browser.lab import Notebook, find_chromium, open_notebook, start_browser, start_lab

WIDTH, HEIGHT = 1000, 1500
SCROLLER = "document.querySelector('.jp-NotebookPanel .jp-WindowedPanel-outer')"
LIVE_VIEWS_IN_SIGHT = """[...document.querySelectorAll(".course-view")].filter((view) => {
  if (!view.querySelector(".course-bridge")) return false;
  const box = view.getBoundingClientRect(), page = SCROLLER.getBoundingClientRect();
  return box.bottom > page.top + 5 && box.top < page.bottom - 5;
})""".replace("SCROLLER", SCROLLER)
# Where this page ends: above the first picture or view that its lower edge would cut.
PAGE_LENGTH = """(() => {
  const page = SCROLLER.getBoundingClientRect();
  const cut = [...SCROLLER.querySelectorAll("img, .course-view")]
    .map((element) => element.getBoundingClientRect())
    .find((box) => box.top > page.top + 200 && box.top < page.bottom && box.bottom > page.bottom);
  return cut ? cut.top - page.top - 10 : page.height - 40;
})()""".replace("SCROLLER", SCROLLER)
FREEZE = """() => {
  const request = window.requestAnimationFrame, held = [];
  window.requestAnimationFrame = (callback) => held.push(callback);
  window.thaw = () => { window.requestAnimationFrame = request; held.forEach((f) => request(f)); };
}"""


def let_views_play(notebook: Notebook, seconds: float) -> None:
    """Play the live views in sight with drawing off, which is far faster, then draw them."""
    page = notebook.page
    if not page.evaluate(f"{LIVE_VIEWS_IN_SIGHT}.length"):
        return
    started = "(view) => !/Waiting for the kernel|starting;/.test(view.textContent)"
    page.wait_for_function(f"{LIVE_VIEWS_IN_SIGHT}.every({started})", polling=100)
    page.wait_for_timeout(1000 * seconds)
    # A view that comes back into sight asks for a frame, even when it is paused.
    page.evaluate(f"""async () => {{
      const views = {LIVE_VIEWS_IN_SIGHT};
      const texts = views.map((view) => view.querySelector(".course-status-text"));
      const pause = () => new Promise((done) => setTimeout(done, 200));
      views.forEach((view) => (view.style.transform = "translateX(-9999px)"));
      await new Promise(requestAnimationFrame).then(pause);
      gl.skip = false;
      texts.forEach((text) => (text.textContent = "Waiting for the kernel"));
      views.forEach((view) => (view.style.transform = ""));
    }}""")
    page.wait_for_function(f"{LIVE_VIEWS_IN_SIGHT}.every({started})", polling=100)


def photograph(notebook: Notebook, stem: Path, seconds: float) -> list[str]:
    """Save the pages of one notebook, and return the errors that it shows."""
    page = notebook.page
    page.evaluate("gl.skip = true")
    notebook.run_all()
    page.wait_for_function("!document.body.innerText.includes('Loading widget')", polling=200)
    page.wait_for_timeout(2000)
    top, number = 0, 1
    while True:
        page.evaluate(f"gl.skip = true; {SCROLLER}.scrollTop = {top}")
        page.wait_for_timeout(300)
        let_views_play(notebook, seconds)
        file = stem.with_name(f"{stem.name}_{number:02}.png")
        page.evaluate(FREEZE)  # Or the screenshot waits behind every frame of a playing view.
        page.screenshot(path=file)
        page.evaluate("gl.skip = true; thaw()")
        print(file, flush=True)
        last_cell = f"[...{SCROLLER}.querySelectorAll('.jp-Cell')].at(-1)"
        end = f"{SCROLLER}.getBoundingClientRect().bottom"
        if page.evaluate(f"{last_cell}.getBoundingClientRect().bottom <= {end} + 1"):
            break
        top, number = top + page.evaluate(PAGE_LENGTH), number + 1
    shown = [text for text in page.locator(".course-error").all_text_contents() if text]
    return [*notebook.errors(), *shown, *notebook.script_errors]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("notebooks", nargs="+", type=Path, metavar="NOTEBOOK")
    parser.add_argument("--out", type=Path, required=True, help="the folder for the pictures")
    parser.add_argument("--dark", action="store_true", help="use JupyterLab's dark theme")
    parser.add_argument("--play", type=float, default=3, help="seconds that each live view plays")
    options = parser.parse_args()
    for path in options.notebooks:
        if path.suffix != ".ipynb" or not path.is_file():
            parser.error(f"{path} is not a notebook. Give the path of an .ipynb file.")
    if find_chromium() is None:
        parser.error("There is no chromium on PATH. Install it, then try again.")
    options.out.mkdir(parents=True, exist_ok=True)
    settings = {
        "apputils-extension/themes": {"theme": f"JupyterLab {'Dark' if options.dark else 'Light'}"},
        "notebook-extension/tracker": {"windowingMode": "none"},
    }
    failed = False
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        home, copies = Path(scratch), Path(scratch) / "copies"
        copies.mkdir()
        with (
            start_lab(copies, home, workspace=False, settings=settings) as lab,
            start_browser() as browser,
        ):
            for path in options.notebooks:
                folder = copies / path.resolve().parent.name
                folder.mkdir(exist_ok=True)
                shutil.copy(path, folder)
                for needed in "figures", "my_engine":
                    if (path.parent / needed).is_dir():
                        shutil.copytree(path.parent / needed, folder / needed, dirs_exist_ok=True)
                name = f"{folder.name}_{path.stem}{'_dark' if options.dark else ''}"
                address = f"{folder.name}/{path.name}"
                with open_notebook(browser, lab, address, width=WIDTH, height=HEIGHT) as notebook:
                    for error in photograph(notebook, options.out / name, options.play):
                        print(f"{path}: {error}", file=sys.stderr)
                        failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
