"""Replies that the API and the console both send."""

import re

from starlette.responses import Response

from housebook.present.replies import encode_reply

# A printable page carries its own style, and may load and run nothing.
_DOCUMENT_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'"
)


class Json(Response):
    media_type = "application/json"

    def render(self, content: object) -> bytes:
        return encode_reply(content)


def download(content: bytes | str, name: str, media_type: str, *, inline: bool = False) -> Response:
    """A file to save, or with `inline`, a printable page to show in the browser."""
    plain_name = re.sub(r"[^A-Za-z0-9._-]", "_", name)
    headers = {
        "content-disposition": f'{"inline" if inline else "attachment"}; filename="{plain_name}"',
        "content-security-policy": _DOCUMENT_POLICY,
    }
    return Response(content, headers=headers, media_type=media_type)
