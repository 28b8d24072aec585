"""Gives Datasette the restricted extension, and shows PNG and JPEG values as pictures."""

import base64
from typing import Any

from datasette import hookimpl
from markupsafe import Markup

import sqlite_scene

SIGNATURES = {b"\x89PNG\r\n\x1a\n": "image/png", b"\xff\xd8\xff": "image/jpeg"}
# Pictures are put in the page itself, which may have a hundred. A larger one stays a link.
LARGEST_PICTURE = 2_000_000


@hookimpl
def prepare_connection(conn: sqlite_scene.Connection, datasette: Any) -> None:
    settings = datasette.plugin_config("sqlite-scene") or {}
    sqlite_scene.load(conn, restricted=True, pictures=settings.get("pictures"))


@hookimpl
def render_cell(value: object) -> Markup | None:
    if not isinstance(value, bytes) or len(value) > LARGEST_PICTURE:
        return None
    for signature, media_type in SIGNATURES.items():
        if value.startswith(signature):
            tag = Markup('<img src="data:{};base64,{}" alt="picture" style="max-width: 40rem">')
            return tag.format(media_type, base64.b64encode(value).decode())
    return None
