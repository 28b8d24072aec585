"""Opens a report in a real browser."""

import html
import json
import re
import shutil
import subprocess

import pytest
from support import one

TICK_ALL = """
for (const card of all("article:has(input)"))
  (card.querySelector(".%s") ?? card.querySelector("input")).click();
return document.getElementById("sql").value;
"""


def run_in_report(folder, db, body, **options):
    """Runs the body of a function on a database's report, and returns its result."""
    if not shutil.which("chromium"):
        pytest.skip("Chromium is not installed")
    page = folder / "report.html"
    probe = f"""<script>addEventListener("load", () => {{
        const all = (query) => [...document.querySelectorAll(query)];
        const result = JSON.stringify((() => {{ {body} }})());
        document.body.replaceChildren(document.createElement("output"));
        document.body.firstChild.textContent = result;
    }});</script>"""
    page.write_text(one(db, "SELECT scene_report('m', ?)", json.dumps(options)) + probe, "utf-8")
    browser = ["chromium", "--headless", "--no-sandbox", "--disable-background-networking"]
    browser += [f"--user-data-dir={folder}/profile", "--dump-dom", page.as_uri()]
    dom = subprocess.run(browser, capture_output=True, check=True, timeout=120).stdout.decode()
    return json.loads(html.unescape(re.search("<output>(.*)</output>", dom, re.DOTALL)[1]))
