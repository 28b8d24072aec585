"""The routes, and who may call them. No SQL comes from the page."""

import logging
import secrets
import threading
from pathlib import Path
from typing import Any

import apsw
from flask import Blueprint, Flask, Response, abort, current_app, jsonify, request
from werkzeug.exceptions import HTTPException

from sqlite_scene.database import Database, as_options
from sqlite_scene.review import decisions, queries

HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    # The token is in the address. With no-referrer, a browser would also hide the Origin.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
QUERIES = {
    query.__name__: query
    for query in (
        queries.overview,
        queries.lists,
        queries.findings,
        queries.image,
        queries.examples,
        queries.images,
        queries.balance,
        queries.detector,
    )
}
COMMANDS = {
    command.__name__: command for command in (decisions.decide, decisions.change, decisions.undo)
}

routes = Blueprint("review", __name__, static_folder="static")
of_thread = threading.local()


def database() -> Database:
    if not hasattr(of_thread, "database"):
        of_thread.database = Database(current_app.config["DATABASE"])
    found: Database = of_thread.database
    return found


@routes.get("/")
def page() -> Response:
    return routes.send_static_file("index.html")


@routes.get("/picture/<int:image_id>")
def picture(image_id: int) -> Response:
    window = {side: request.args.get(side, type=float) for side in "xywh"}
    options = as_options(
        boxes=False, format="jpeg", size=request.args.get("size", type=int), **window
    )
    response = Response(database().value("SELECT scene_draw(?, ?)", image_id, options))
    response.content_type = "image/jpeg"
    response.headers["Cache-Control"] = "private, max-age=600"
    return response


@routes.get("/<name>")
def ask(name: str) -> Response:
    return jsonify((QUERIES.get(name) or abort(404))(database(), request.args))


@routes.post("/<name>")
def tell(name: str) -> Response:
    command = COMMANDS.get(name) or abort(404)
    # The answer comes after the commit.
    with database().writing():
        answer = command(database(), request.get_json())
    return jsonify(answer)


def explain(error: Exception) -> tuple[Response, int]:
    if isinstance(error, HTTPException):
        return jsonify(error=error.description), error.code or 400
    if isinstance(error, apsw.BusyError):
        return jsonify(
            error="The database is locked by another program, so nothing was saved."
        ), 503
    is_conflict = isinstance(error, apsw.ConstraintError)
    return jsonify(error=str(error)), 409 if is_conflict else 400


def create_app(path: Path | None, token: str) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config.update(
        DATABASE=path, TRUSTED_HOSTS=["127.0.0.1", "localhost"], MAX_CONTENT_LENGTH=1 << 20
    )
    app.register_blueprint(routes, url_prefix=f"/{token}")
    app.register_error_handler(Exception, explain)
    # A grid of pictures fills the queue, which is no trouble.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)

    @app.before_request
    def guard() -> None:
        if not secrets.compare_digest(request.path.split("/")[1].encode(), token.encode()):
            abort(403, "Open the address that sqlite-scene review has printed.")
        origin = request.origin or (request.host_url[:-1] if request.method == "GET" else None)
        if origin != request.host_url[:-1]:
            abort(403, "The request came from another page.")

    @app.after_request
    def protect(response: Response) -> Any:
        response.headers.update(HEADERS)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    return app
