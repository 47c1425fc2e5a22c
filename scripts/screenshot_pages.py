"""Save a picture of every page of the console, at a desk's width and a phone's, to look through.

python scripts/screenshot_pages.py FOLDER
"""

import re
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.browser import chromium
from support.console_pages import DESK, PHONE, busy_casino, tour


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with chromium() as browser, TemporaryDirectory() as scratch, busy_casino(Path(scratch)) as served:
        for name, page in tour(browser, served):
            stem = re.sub(r"\W+", "-", name).strip("-") or "floor"
            page.wait_for_selector("#figures:has-text('Working it out')", state="detached")
            for width, size in (("desk", DESK), ("phone", PHONE)):
                page.set_viewport_size(size)
                page.evaluate("scrollTo(0, 0)")
                page.screenshot(path=folder / f"{stem}.{width}.png", full_page=True)
            print(stem)


if __name__ == "__main__":
    main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
