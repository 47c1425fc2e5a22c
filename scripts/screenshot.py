"""Remake docs/images/console.png: a replay from the demo. It needs Chromium, as the browser tests do."""

import io
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import sync_playwright

IMAGE = Path(__file__).parents[1] / "docs" / "images" / "console.png"
OFFLINE = "--disable-background-networking --disable-component-update --disable-sync --disable-quic"


def screenshot(url: str, password: str, round_id: str) -> bytes:
    names = [os.environ.get("CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome"]
    with sync_playwright() as playwright:
        found = filter(None, map(shutil.which, [*names, playwright.chromium.executable_path]))
        chromium = next(found, None) or sys.exit("There is no Chromium. Run scripts/get_test_tools.sh.")
        browser = playwright.chromium.launch(executable_path=chromium, args=OFFLINE.split())
        page = browser.new_page(viewport={"width": 1280, "height": 850}, device_scale_factor=1.5)
        page.goto(f"{url}/rounds/{round_id}")
        page.get_by_label("User name").fill("auditor")
        page.get_by_label("Password").fill(password)
        with page.expect_navigation():
            page.get_by_role("button", name="Sign in").click()
        return page.screenshot()


def main() -> None:
    with TemporaryDirectory() as folder:
        housebook = Path(sys.executable).with_name("housebook")
        command = [str(housebook), "demo", "--serve", "--port", "0", "--json", "--dir", folder]
        quiet = os.environ | {"HOUSEBOOK_LOG_LEVEL": "warning"}
        with subprocess.Popen(command, stdout=subprocess.PIPE, env=quiet) as demo:
            try:
                said = {}
                for line in demo.stdout or ():
                    said |= json.loads(line)
                    if "url" in said:
                        break
                password = next(it["password"] for it in said["sign_ins"] if it["user"] == "auditor")
                taken = screenshot(said["url"], password, said["replay"]["round"])
            finally:
                demo.terminate()
    IMAGE.parent.mkdir(exist_ok=True)
    Image.open(io.BytesIO(taken)).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE, 2).save(IMAGE)
    print(f"Wrote {IMAGE}, of {IMAGE.stat().st_size:,} bytes.")


if __name__ == "__main__":
    main()
