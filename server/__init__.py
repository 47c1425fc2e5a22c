"""`housebook serve`: the JSON API and the console, in one process over one floor.

A request passes `guard` (who is asking), then its route in `access` (whether they may), and only then is
its body read. Routes do their work through `service.Service`, and never block the event loop.

A page is written like this, and its router is listed by `console.routes`:

    router = access.router()

    @router.post("/changes/{change}/approve")
    @allow(*approve_change.roles)    # every route says who may use it, or the app does not start
    async def approve(request: Request, change: str, request_id: Annotated[str, Form()]) -> Response:
        await approve_change(call_of(request), change, None, request_id)
        return RedirectResponse(f"/changes/{change}", 303)

- What a command can also do is declared once, in `operations/`, and `call_of(request)` is its first argument.
- `context_of(request)` has `service`, `user`, `role`, `csrf` and `id` (the id in the operational log).
- Every form posts `csrf` as a hidden field, and a script sends it as `X-CSRF-Token`. Routes check it.
- `allow(*READERS)` is managers and auditors, `allow(*EVERYONE)` whoever is signed in, and `allow()` is for
  the open paths. An upload adds `body_bytes=MAX_UPLOAD_BYTES`.
- `sessions.sign_in` and `sessions.sign_out` set and clear the cookie. A browser with no session is sent to
  `/login?next=PATH`, and `sessions.local_path` makes that value safe to redirect to.
- A `Refusal` that a route lets through is shown by `console.error_page`, with `errors.status_of` it.
- The content policy allows scripts, styles and images from `/static/` alone: no inline script, `<style>` or
  `style=`. A whole printable page, which has its own `<style>`, is sent with `replies.download`.
"""
